"""Whether a body, as an upright cylinder, touches some triangles, and which of them it stands on."""

import numpy as np

from ...arrays import Floats, Ints, Mask, batches, cross_2d, dots, least_per_group, overlapping
from ...geometry.triangles import bounds, clipped, normals
from ..box_index import BoxIndex
from ..snapping import UP

POINTS_AT_ONCE = 2048


def touches(corners: Floats, feet: Floats, radius: float, low: float, high: float) -> Mask:
    """Whether a cylinder, from `low` to `high` over each of `feet`, meets the triangles or is inside their solid."""
    found = np.zeros(len(feet), bool)
    for some in batches(len(feet), POINTS_AT_ONCE):
        point, triangle = _pairs(corners, feet[some], radius)
        local, own = corners[triangle] - feet[some][point, None], found[some]
        least, most = (heights[:, 2] for heights in bounds(local))
        beside = np.flatnonzero((least < high) & (most > low))
        pieces, above = clipped(local[beside], -UP, -low)
        pieces, below = clipped(pieces, UP, high)
        own[point[beside[above[below]]][_within(pieces, radius)]] = True
        over, heights, upward = _over_origin(local)
        facing, is_above = np.where(upward, 1, -1), heights > low
        tops, bottoms = (np.bincount(point[over], facing * side, len(own)) for side in (is_above, ~is_above))
        own |= (tops > 0) & (bottoms < 0)
    return found


def highest_under(corners: Floats, points: Floats, below: float, above: float) -> tuple[Ints, Floats]:
    """For each point, the highest triangle from `below` under it to `above` over it, or -1, and how far over it is."""
    point, triangle = _pairs(corners, points, 0.0)
    over, heights, _ = _over_origin(corners[triangle] - points[point, None])
    fits = np.flatnonzero((heights >= -below) & (heights <= above))
    best = fits[least_per_group(point[over[fits]], -heights[fits])]
    triangles, rises = np.full(len(points), -1), np.zeros(len(points))
    triangles[point[over[best]]], rises[point[over[best]]] = triangle[over[best]], heights[best]
    return triangles, rises


def _pairs(corners: Floats, points: Floats, margin: float) -> tuple[Ints, Ints]:
    """The pairs of a point and a triangle whose box is within `margin` of it, seen from above."""
    low, high = bounds(corners)
    least, most = points[:, :2].min(axis=0, initial=np.inf), points[:, :2].max(axis=0, initial=-np.inf)
    near = np.flatnonzero(overlapping(low, high, least - margin, most + margin))
    point, box = BoxIndex(low[near] - margin, high[near] + margin).pairs(points)
    return point, near[box]


def _holds_origin(corners: Floats) -> Mask:
    turns = cross_2d(corners, corners[:, [1, 2, 0]])
    # An upright triangle holds nothing, or it would hold all of its line.
    holds: Mask = ((turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)) & (abs(turns.sum(axis=1)) > 1e-9)
    return holds


def _over_origin(corners: Floats) -> tuple[Ints, Floats, Mask]:
    """The triangles that the Z axis passes through, the height at which it does, and whether each faces up."""
    over = np.flatnonzero(_holds_origin(corners))
    normal = normals(corners[over])
    return over, dots(normal, corners[over, 0]) / normal[:, 2], normal[:, 2] > 0


def _within(corners: Floats, radius: float) -> Mask:
    """Whether each triangle comes within `radius` of the Z axis."""
    starts = corners[..., :2]
    sides = starts[:, [1, 2, 0]] - starts
    nearest = starts + sides * (-dots(starts, sides) / np.maximum(dots(sides, sides), 1e-30)).clip(0, 1)[..., None]
    within: Mask = (dots(nearest, nearest) < radius**2).any(axis=1) | _holds_origin(corners)
    return within
