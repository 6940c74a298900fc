"""Samples the floor's heights on a coarse grid, to find the storeys and the height at which to cut walls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Ints, Mask, spread
from ...core.geometry.triangles import normals

_MOST_CELLS_ACROSS = 400
_SMALLEST_CELL = 0.5
# More than any height in metres, so that cell × this + height sorts by cell, then by height.
_CELL_STRIDE = 4e6
# Metres. A marker may be sunk into the floor by a step.
_SUNK = 0.5


@dataclass(frozen=True, eq=False)
class SampleGrid:
    """A grid in XY of square cells, `cell` metres wide and numbered row by row. `shape` is (rows, columns)."""

    origin: Floats
    cell: float
    shape: tuple[int, int]

    def cells_of(self, points: Floats) -> Ints:
        """The cell nearest to each point (..., 2 or 3)."""
        columns, rows = (
            ((points[..., axis] - self.origin[axis]) / self.cell).clip(0, self.shape[1 - axis] - 1).astype(np.intp)
            for axis in range(2)
        )
        cells: Ints = rows * self.shape[1] + columns
        return cells


@dataclass(frozen=True, eq=False)
class FloorSamples:
    """The height of each floor over the centre of each cell, sorted by cell and then by height."""

    grid: SampleGrid
    cells: Ints
    heights: Floats

    def only(self, which: Mask) -> "FloorSamples":
        return FloorSamples(self.grid, self.cells[which], self.heights[which])

    def under(self, points: Floats) -> Ints:
        """For each point (n, 3), the index of the highest sample below it in its cell or one beside it, or -1."""
        if not len(self.cells):
            return np.full(len(points), -1)
        beside = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)]) * self.grid.cell
        cells = self.grid.cells_of(points[:, None, :2] + beside)
        found = np.searchsorted(self._keys, cells * _CELL_STRIDE + points[:, 2:] + _SUNK) - 1
        found[(found < 0) | (self.cells[found] != cells)] = -1
        highest = np.where(found < 0, -np.inf, self.heights[found]).argmax(axis=1)
        samples: Ints = found[np.arange(len(points)), highest]
        return samples

    @cached_property
    def _keys(self) -> Floats:
        return self.cells * _CELL_STRIDE + self.heights


def sample_floor(corners: Floats, area: Floats) -> FloorSamples:
    """Samples the triangles `corners` (n, 3, 3) within the rectangle `area`."""
    size = area[1] - area[0]
    cell = max(float(size.max()) / _MOST_CELLS_ACROSS, _SMALLEST_CELL)
    grid = SampleGrid(area[0], cell, (int(size[1] / cell) + 1, int(size[0] / cell) + 1))
    # In these units the centres of cells lie on whole numbers.
    local = (corners - np.append(area[0] + cell / 2, 0)) / np.array([cell, cell, 1])
    normal = normals(local)
    flat = abs(normal[:, 2]) > 1e-9
    local, normal = local[flat], normal[flat]
    triangle, columns, rows = _covered(local[..., :2], grid.shape)
    anchor, rise = local[triangle, 0], (-normal[:, :2] / normal[:, 2:])[triangle]
    heights = anchor[:, 2] + (columns - anchor[:, 0]) * rise[:, 0] + (rows - anchor[:, 1]) * rise[:, 1]
    cells = rows * grid.shape[1] + columns
    order = np.argsort(cells * _CELL_STRIDE + heights, kind="stable")
    return FloorSamples(grid, cells[order], heights[order])


def _covered(corners: Floats, shape: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
    """Every (triangle, column, row) where a triangle (n, 3, 2) covers a whole-numbered point, by scanlines."""
    ys = corners[..., 1]
    triangle, rows = _whole_numbers(ys.min(axis=1), ys.max(axis=1), shape[0])
    first, second = corners, np.roll(corners, -1, axis=1)
    # Every edge runs upwards, so that both its triangles round alike and leave no gap.
    rising = first[..., 1:] <= second[..., 1:]
    start, edge = np.where(rising, first, second)[triangle], np.where(rising, second - first, first - second)[triangle]
    share = (rows[:, None] - start[..., 1]) / np.where(edge[..., 1] == 0, 1e-30, edge[..., 1])
    xs, crossed = start[..., 0] + share.clip(0, 1) * edge[..., 0], (share >= 0) & (share <= 1)
    left, right = np.where(crossed, xs, np.inf).min(axis=1), np.where(crossed, xs, -np.inf).max(axis=1)
    line, columns = _whole_numbers(left, right, shape[1])
    return triangle[line], columns, rows[line]


def _whole_numbers(low: Floats, high: Floats, limit: int) -> tuple[Ints, Ints]:
    """Every (range index, whole number) below `limit` in the ranges [low, high).

    The ranges are half open, so that two triangles never share a number.
    """
    first, stop = (np.ceil(end).clip(0, limit).astype(np.intp) for end in (low, high))
    return spread(first, (stop - first).clip(0))
