"""Whether a body, as an upright cylinder, touches some triangles, and which of them it stands on."""

import numpy as np

from ...arrays import Floats, Ints, Mask, batches, cross_2d, dots, evenly_spread, least_per_group, lengths
from ...geometry.triangles import bounds, clipped, normals
from ..point_index import PointIndex
from ..snapping import UP

POINTS_AT_ONCE, MOST_LANDMARKS = 1024, 400


def touches(corners: Floats, feet: Floats, radius: float, low: float, high: float, *, solid: bool = True) -> Mask:
    """Whether a cylinder, from `low` to `high` over each of `feet`, meets the triangles, or is inside their `solid`."""
    found = np.zeros(len(feet), bool)
    if not len(corners):
        return found
    landmarks, (least, most) = corners[evenly_spread(len(corners), MOST_LANDMARKS), 0], bounds(corners)
    for some in batches(len(feet), POINTS_AT_ONCE):
        # A dense mesh has thousands of triangles near each point, and a few of its vertices settle most points.
        offsets = landmarks - feet[some, None]
        found[some] = ((lengths(offsets[..., :2]) < radius) & (offsets[..., 2] > low) & (offsets[..., 2] < high)).any(1)
        rest = some.start + np.flatnonzero(~found[some])
        point, triangle = _pairs(least, most, feet[rest], radius)
        own = feet[rest[point]]
        aside = lengths((own.clip(least[triangle], most[triangle]) - own)[:, :2])
        beside = np.flatnonzero(
            (aside < radius) & (least[triangle, 2] < own[:, 2] + high) & (most[triangle, 2] > own[:, 2] + low)
        )
        pieces, above = clipped(corners[triangle[beside]] - own[beside, None], -UP, -low)
        pieces, below = clipped(pieces, UP, high)
        found[rest[point[beside[above[below]]][_within(pieces, radius)]]] = True
        over, heights, upward = _over_origin(corners[triangle[aside == 0]] - own[aside == 0, None])
        point, facing, is_above = point[aside == 0][over], np.where(upward, 1, -1), heights > low
        tops, bottoms = (np.bincount(point, facing * side, len(rest)) for side in (is_above, ~is_above))
        found[rest] |= (tops > 0) & (bottoms < 0) & solid
    return found


def highest_under(corners: Floats, points: Floats, below: float, above: float) -> tuple[Ints, Floats]:
    """For each point, the highest triangle from `below` under it to `above` over it, or -1, and how far over it is."""
    point, triangle = _pairs(*bounds(corners), points, 0.0)
    over, heights, _ = _over_origin(corners[triangle] - points[point, None])
    fits = np.flatnonzero((heights >= -below) & (heights <= above))
    best = fits[least_per_group(point[over[fits]], -heights[fits])]
    triangles, rises = np.full(len(points), -1), np.zeros(len(points))
    triangles[point[over[best]]], rises[point[over[best]]] = triangle[over[best]], heights[best]
    return triangles, rises


def _pairs(low: Floats, high: Floats, points: Floats, margin: float) -> tuple[Ints, Ints]:
    """The pairs of a point and a box that may be within `margin` of it, seen from above."""
    if not len(points):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    return PointIndex(points).pairs(low - margin, high + margin)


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
