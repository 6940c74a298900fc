"""Stores the exposure map in report.json, and compares a later map with it.

Squares are stored by their position in world space, so that they can be compared after the navmesh has changed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Ints, Mask
from ...core.result import Exposure, FloorGrid
from .packing import pack

_NO_FLOOR = -1
_HEIGHT_STEP = 0.1
# In height steps: more than a rebake moves a floor, and less than the headroom between two.
_SAME_FLOOR = 5


class Squares(NamedTuple):
    """The squares of one size in a floor grid, row by row.

    `indices` are their indices in the grid. A square spans [column, column + 1] × `cell` metres.
    """

    cell: float
    indices: Ints
    columns: Ints
    rows: Ints


class GridLayer(NamedTuple):
    """The squares of one size in a stored exposure map. The fields after `cell` are the packed columns, in order."""

    cell: float
    columns: Ints
    rows: Ints
    heights: Ints
    states: Ints


@dataclass(frozen=True, eq=False)
class FloorChange:
    """Which squares of a floor grid give less cover than in the baseline, and which more. New floor is neither.

    `before` has each square's cover in the baseline, and `exposure` is the later bake's.
    """

    exposure: Exposure
    before: Ints

    @property
    def grid(self) -> FloorGrid:
        return self.exposure.grid

    @property
    def exposed(self) -> Mask:
        return self._change > 0

    @property
    def hidden(self) -> Mask:
        return self._change < 0

    @cached_property
    def _change(self) -> Ints:
        return np.where(self.before == _NO_FLOOR, 0, self.exposure.cover_states().astype(int) - self.before)


def squares(grid: FloorGrid) -> Iterator[Squares]:
    """The squares of a floor grid, grouped by size, smallest first."""
    for size in np.unique(grid.sizes).tolist():
        indices = np.flatnonzero(grid.sizes == size)
        columns, rows = _cells(grid, size, indices)
        order = np.argsort(_cell_keys(columns, rows), kind="stable")
        yield Squares(size, indices[order], columns[order], rows[order])


def encode_grid(exposure: Exposure) -> list[dict[str, Any]]:
    """The `grid` of report.json: for each size of square, the packed columns, rows, heights and cover states."""
    heights, states = _heights(exposure.grid), exposure.cover_states()
    return [
        {
            # Finer than the report's other numbers, since it is multiplied by thousands of columns.
            "cell": round(cell, 9),
            "places": len(indices),
            "data": pack(columns, rows, heights[indices], states[indices]),
        }
        for cell, indices, columns, rows in squares(exposure.grid)
    ]


def floor_change(earlier: Sequence[GridLayer], exposure: Exposure) -> FloorChange:
    """Compares the cover state of each square with the one stored in the baseline's layers, `earlier`."""
    before = np.full(len(exposure.grid.points), _NO_FLOOR)
    for layer in earlier:
        before = np.where(before == _NO_FLOOR, _look_up(layer, exposure.grid), before)
    return FloorChange(exposure, before)


def _look_up(layer: GridLayer, grid: FloorGrid) -> Ints:
    """For each square of `grid`, the stored cover state at its position and nearest its height, or `_NO_FLOOR`."""
    cells, numbers = np.unique(_cell_keys(layer.columns, layer.rows), return_inverse=True)
    wanted = _cell_keys(*_cells(grid, layer.cell, slice(None)))
    cell = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    keys, wanted_keys = _cell_keys(layer.heights, numbers), _cell_keys(_heights(grid), cell)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    above = np.searchsorted(keys, wanted_keys).clip(max=len(keys) - 1)
    below = (above - 1).clip(0)
    nearest = np.where(abs(keys[above] - wanted_keys) <= abs(keys[below] - wanted_keys), above, below)
    found = (cells[cell] == wanted) & (abs(keys[nearest] - wanted_keys) <= _SAME_FLOOR)
    return np.where(found, layer.states[order[nearest]], _NO_FLOOR)


def _cells(grid: FloorGrid, cell: float, indices: Ints | slice) -> tuple[Ints, Ints]:
    columns, rows = np.floor(grid.points[indices, :2] / cell).astype(np.int64).T
    return columns, rows


def _cell_keys(minor: Ints, major: Ints) -> Ints:
    """One integer for each pair, which sorts by `major` and then by `minor`."""
    keys: Ints = major.astype(np.int64) * 2**32 + minor
    return keys


def _heights(grid: FloorGrid) -> Ints:
    heights: Ints = np.rint(grid.points[:, 2] / _HEIGHT_STEP).astype(np.int64)
    return heights
