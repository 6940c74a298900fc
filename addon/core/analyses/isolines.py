"""Lines of equal value across a floor grid, such as contours."""

import numpy as np

from ..arrays import Floats, Ints, least_per_group, rows_of, spread
from ..result import FloorGrid

# Squares side by side are on one floor if their heights differ by no more than a side and this many metres.
MOST_STEP = 0.5


def grid_triangles(grid: FloorGrid) -> Ints:
    """Triangles (n, 3) between the centres of neighbouring squares. The squares must be of one size."""
    size, heights = grid.sizes[0], grid.points[:, 2]
    column, row = np.floor(grid.points[:, :2] / size).astype(np.int64).T
    keys, own = (row << 32) + column, np.arange(len(heights))
    order = np.argsort(keys, kind="stable")

    def beside(step: int) -> Ints:
        first, stop = (np.searchsorted(keys[order], keys + step, side) for side in ("left", "right"))
        square, at = spread(first, stop - first)
        rise, found = abs(heights[order[at]] - heights[square]), np.full(len(keys), -1)
        best = least_per_group(square, rise)
        best = best[rise[best] <= size + MOST_STEP]
        found[square[best]] = order[at[best]]
        return found

    triangles = np.concatenate([np.column_stack([own, beside(way), beside(way << 32)]) for way in (1, -1)])
    whole: Ints = triangles[triangles.min(axis=1) >= 0]
    return whole


def zero_lines(corners: Floats, values: Floats) -> Floats:
    """The segments (m, 2, 3) along which finite `values` (n, 3) at the `corners` (n, 3, 3) of triangles pass zero."""
    above = values > 0
    triangle, side = np.nonzero(above != above[:, [1, 2, 0]])
    (start, first), (end, second) = (
        rows_of((corners.reshape(-1, 3), values.ravel()), 3 * triangle + own) for own in (side, (side + 1) % 3)
    )
    segments: Floats = (start + (end - start) * (first / (first - second))[:, None]).reshape(-1, 2, 3)
    return segments
