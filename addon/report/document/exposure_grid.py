"""The exposure map as a baseline keeps it: by place in the world, so that it outlives the navmesh it was made on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    """The places of one size, row by row. `members` index the places; a square spans [column, column + 1] × cell."""

    cell: float
    members: Ints
    columns: Ints
    rows: Ints


class GridLayer(NamedTuple):
    """The stored places of one size. The fields after `cell` are the packed columns, in order."""

    cell: float
    columns: Ints
    rows: Ints
    heights: Ints
    states: Ints


@dataclass(frozen=True, eq=False)
class FloorChange:
    """Per place: it gives less cover than in the baseline, or more. Floor that is new counts as neither."""

    places: FloorGrid
    exposed: Mask
    hidden: Mask


def squares(places: FloorGrid, among: Mask | None = None) -> Iterator[Squares]:
    for size in np.unique(places.sizes).tolist():
        same = places.sizes == size
        members = np.flatnonzero(same if among is None else same & among)
        if len(members):
            columns, rows = _cells(places, size, members)
            order = np.argsort(_cell_keys(columns, rows), kind="stable")
            yield Squares(size, members[order], columns[order], rows[order])


def encode_grid(exposure: Exposure) -> list[dict[str, Any]]:
    heights, states = _heights(exposure.places), exposure.cover_states()
    return [
        {
            # Finer than the report's other numbers, since it is multiplied by thousands of columns.
            "cell": round(cell, 9),
            "places": len(members),
            "data": pack(columns, rows, heights[members], states[members]),
        }
        for cell, members, columns, rows in squares(exposure.places)
    ]


def floor_change(earlier: Sequence[GridLayer], exposure: Exposure) -> FloorChange:
    before = np.full(len(exposure.places.points), _NO_FLOOR)
    for layer in earlier:
        before = np.where(before == _NO_FLOOR, _look_up(layer, exposure.places), before)
    now, known = exposure.cover_states(), before != _NO_FLOOR
    return FloorChange(exposure.places, exposed=known & (now > before), hidden=known & (now < before))


def _look_up(layer: GridLayer, places: FloorGrid) -> Ints:
    """Per place, the state of the layer's square under it that is nearest in height."""
    cells, numbers = np.unique(_cell_keys(layer.columns, layer.rows), return_inverse=True)
    wanted = _cell_keys(*_cells(places, layer.cell, slice(None)))
    cell = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    keys, wanted_keys = _cell_keys(layer.heights, numbers), _cell_keys(_heights(places), cell)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    above = np.searchsorted(keys, wanted_keys).clip(max=len(keys) - 1)
    below = (above - 1).clip(0)
    nearest = np.where(abs(keys[above] - wanted_keys) <= abs(keys[below] - wanted_keys), above, below)
    found = (cells[cell] == wanted) & (abs(keys[nearest] - wanted_keys) <= _SAME_FLOOR)
    return np.where(found, layer.states[order[nearest]], _NO_FLOOR)


def _cells(places: FloorGrid, cell: float, members: Ints | slice) -> tuple[Ints, Ints]:
    columns, rows = np.floor(places.points[members, :2] / cell).astype(np.int64).T
    return columns, rows


def _cell_keys(minor: Ints, major: Ints) -> Ints:
    keys: Ints = major.astype(np.int64) * 2**32 + minor
    return keys


def _heights(places: FloorGrid) -> Ints:
    heights: Ints = np.rint(places.points[:, 2] / _HEIGHT_STEP).astype(np.int64)
    return heights
