"""Closes the seams of an authored navmesh: narrow gaps between its objects, and the risers of its steps."""

import numpy as np

from ...arrays import Floats, Ints, Mask, components, cross_2d, dots, lengths, unit
from ...geometry.triangles import bounds
from ..box_index import BoxIndex, touching_pairs
from ..stitching import AUTHORED, Tolerance, split_sides, twins, vertices_on_open_sides
from .overlaps import TIE

# Metres between two objects that still join. A little over 2 cm, since Blender's coordinates have 32 bits.
WIDEST_GAP = 0.0205
# The cosine of the widest angle at which two sides face each other.
FACING = 0.7


def gap_fillers(vertices: Floats, triangles: Ints, owner: Ints) -> Floats:
    """Triangles (n, 3, 3) that fill the narrow gaps between open sides of different owners."""
    sides = np.flatnonzero(twins(triangles) < 0)
    start, end = (vertices[triangles[sides // 3, (sides + turn) % 3]] for turn in range(2))
    low, high, heading = np.minimum(start, end), np.maximum(start, end), unit((end - start)[:, :2])
    one, other = touching_pairs(low - WIDEST_GAP, high + WIDEST_GAP, low, high)
    facing = (owner[sides[one] // 3] < owner[sides[other] // 3]) & (dots(heading[one], heading[other]) < -FACING)
    one, other = one[facing], other[facing]
    origin, step, heading = start[one], (end - start)[one], heading[one]
    length = lengths(step[:, :2])

    def measured(points: Floats) -> Floats:
        """Metres along the first side, out from it, and above it."""
        offset = points - origin
        along = dots(offset[:, :2], heading)
        return np.array([along, cross_2d(offset, heading), offset[:, 2] - step[:, 2] * along / length])

    # The stretch of the other side, as shares of it from its end, over which all three are within their limits.
    at_end, change = measured(end[other]), measured(start[other]) - measured(end[other])
    least = np.array([[0], [-AUTHORED.xy], [-WIDEST_GAP]])
    most = np.array([length, *np.full((2, len(one)), WIDEST_GAP)])
    crossings = (np.array(np.broadcast_arrays(least, most)) - at_end) / np.where(change == 0, 1e-30, change)
    first, last = crossings.min(axis=0).max(axis=0).clip(0, 1), crossings.max(axis=0).min(axis=0).clip(0, 1)
    near, far = (end[other] + (start - end)[other] * share[:, None] for share in (first, last))
    beside_near, beside_far = (origin + step * (measured(point)[0] / length)[:, None] for point in (near, far))
    quads = np.stack([beside_far, beside_near, near, far], axis=1)[(last - first) * change[0] > 2 * AUTHORED.xy]
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def close_steps(
    vertices: Floats, triangles: Ints, risers: Floats, climb: float, same: Tolerance
) -> tuple[Floats, Ints]:
    """The floors joined wherever an upright triangle in `risers` leads from the edge of one to the edge of another.

    A riser has no area from above, so the two floors meet halfway up it. `same` says which points are one.
    """
    tolerance = Tolerance(same.xy, climb + AUTHORED.height)
    # First, each edge gets a vertex of its own wherever a riser or the other floor has one over or under it.
    ends = len(vertices) + np.arange(3 * len(risers))
    vertices = np.concatenate([vertices, risers.reshape(-1, 3)])
    for loose in (ends, None):
        for _ in range(3):
            everywhere = np.ones(len(vertices), bool)
            side, vertex, points = vertices_on_open_sides(vertices, triangles, everywhere, tolerance, loose)
            steps = abs(points[:, 2] - vertices[vertex, 2]) > AUTHORED.height
            steps[steps] = _on_any((points[steps] + vertices[vertex[steps]]) / 2, risers)
            if not steps.any():
                break
            side, points = side[steps], points[steps]
            once = np.append(True, (np.diff(side) != 0) | (lengths(np.diff(points, axis=0)) > same.xy))
            triangles, _ = split_sides(triangles, side[once], len(vertices) + np.arange(once.sum()))
            vertices = np.concatenate([vertices, points[once]])
    sides = np.flatnonzero(twins(triangles) < 0)
    rim = np.unique(triangles[sides // 3, sides % 3])
    points = vertices[rim]
    one, other = BoxIndex(points - same.xy, points + same.xy).pairs(points)
    joined = (one < other) & (abs(points[one, 2] - points[other, 2]) <= tolerance.height)
    joined[joined] = _on_any((points[one[joined]] + points[other[joined]]) / 2, risers)
    merged = components(len(vertices), rim[one[joined]], rim[other[joined]])
    heights = np.bincount(merged, vertices[:, 2])[merged] / np.bincount(merged)[merged]
    return np.column_stack([vertices[:, :2], heights]), merged[triangles]


def risers_under(corners: Floats, climb: float) -> Floats:
    """Upright triangles that hang from every side of the triangles, down to any floor cut away under them."""
    start, end = corners.reshape(-1, 3), corners[:, [1, 2, 0]].reshape(-1, 3)
    down = np.array([0, 0, -climb - TIE])
    return np.concatenate([np.stack([start, end, end + down], 1), np.stack([start, end + down, start + down], 1)])


def _on_any(points: Floats, corners: Floats) -> Mask:
    """Whether each point lies on any of the upright triangles."""
    low, high = bounds(corners)
    margin = 2 * AUTHORED.xy
    point, triangle = BoxIndex(low - margin, high + margin).pairs(points)
    offsets = corners[triangle] - points[point, None]
    sides = (offsets[:, [1, 2, 0]] - offsets)[..., :2]
    heading = unit(sides[np.arange(len(sides)), lengths(sides).argmax(axis=1)])[:, None]
    # In the triangle's own plane, with the point as the origin.
    flat = np.stack([dots(offsets[..., :2], heading), offsets[..., 2]], axis=2)
    depth = cross_2d(flat, flat[:, [1, 2, 0]]) / np.maximum(lengths(flat[:, [1, 2, 0]] - flat), 1e-30)
    on = ((depth >= -margin).all(axis=1) | (depth <= margin).all(axis=1)) & (low[triangle, 2] <= points[point, 2])
    on &= (abs(cross_2d(offsets, heading)).max(axis=1) <= margin) & (high[triangle, 2] >= points[point, 2])
    return np.bincount(point[on], minlength=len(points)) > 0
