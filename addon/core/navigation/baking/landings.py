"""Landings: the floors that the middle of a body comes to, straight ahead of a take-off."""

import math
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ...arrays import Floats, Ints, Mask, batches, rows_of
from .air import Air
from .grid import LIMIT_TOLERANCE, Grid
from .raster import COLUMN, quanta
from .take_offs import TakeOffs

# Cells. A heading that stays on its own floor for so long is left to a take-off farther on.
MOST_RUN_UP = 4
# Few enough to stay in the processor's cache.
CELLS_AT_ONCE = 60_000
# Quanta. Heights are held in 32 bits, and any past this is out of reach.
FARTHEST = 1 << 29
# Cells and radians by which a take-off is varied, to get through a doorway that it just misses.
ASIDE, TURNS = np.arange(-2, 3), np.radians([-20, -10, 0, 10, 20])

_Rows = TypeVar("_Rows", Ints, Mask)


class Landings(NamedTuple):
    """Pairs of a `take_off` and the `span` of air on whose floor it lands, `length` cells ahead.

    Heights are quanta above the take-off: `height` is the landing's, and `top` the highest ground on the way.
    `sloped` (n, 2) is how much of the way from each end up to `top` is walked on a slope, and so is not jumped.
    `hole` (n, 2) has the first and last cell of the way with nothing to step on, or is zero.
    """

    take_off: Ints
    span: Ints
    length: Ints
    height: Ints
    top: Ints
    sloped: Ints
    hole: Ints

    def select(self, which: Ints | Mask) -> "Landings":
        return Landings._make(rows_of(self, which))


def worth_following(take_offs: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> TakeOffs:
    """The take-offs that face neither a wall nor more floor, as most do."""
    step = quanta(grid.agent.climb + LIMIT_TOLERANCE)
    span, ground = _ahead(take_offs, max(math.ceil(grid.clearance) + 2, MOST_RUN_UP), air)
    runs_on = (stood_on.take(span) & (abs(ground) <= step))[: MOST_RUN_UP + 1].all(axis=0)
    open_ = _is_climbed(_highest_yet(ground), grid).all(axis=0) & ~runs_on
    return take_offs.select(open_)


def find_landings(take_offs: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> Landings:
    """The first place on each floor ahead of each take-off. `stood_on` marks the spans whose floor can be landed on."""
    found = []
    for some in list(batches(len(take_offs.key), CELLS_AT_ONCE // grid.longest_move)) or [slice(0, 0)]:
        own = _landings(take_offs.select(some), stood_on, air, grid)
        found.append(own._replace(take_off=own.take_off + some.start))
    return Landings._make(np.concatenate(column).astype(np.int64) for column in zip(*found, strict=True))


def _landings(take_offs: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> Landings:
    agent, step = grid.agent, quanta(grid.agent.climb + LIMIT_TOLERANCE)
    span, ground = _ahead(take_offs, grid.longest_move, air)
    top, changes = _highest_yet(ground), abs(ground[1:] - ground[:-1])
    deepest = quanta(max(agent.drop, agent.jump, agent.climb) + grid.slope_rise * _run_up(grid))
    lands = stood_on.take(span) & ~_highest_yet(~_is_climbed(top, grid)) & (ground >= top - deepest)
    # Floor that runs on under a ledge is landed on only where all of the body is past that.
    heads = ground + np.int32(air.least)
    for back in range(1, math.ceil(agent.radius / grid.cell) + 2):
        lands[back:] &= ground[:-back] < heads[back:]
    first = lands[1:] & ~(lands[:-1] & (changes <= max(step, quanta(grid.slope_rise))))
    length, ray = np.divmod(np.flatnonzero(first) + len(take_offs.key), max(len(take_offs.key), 1))
    height, top = ground[length, ray], top[length, ray]
    cells = np.arange(len(ground), dtype=np.int32)[:, None]
    hole = (ground.take(ray, 1) < np.minimum(height, 0) - np.int32(step)) & (cells < length.astype(np.int32))
    last = (hole * cells).max(axis=0)
    ends = np.column_stack([(len(cells) - 1 - (hole * cells[::-1]).max(axis=0)) * (last > 0), last])
    sloped = _sloped(ground, changes > quanta(math.sqrt(2) * grid.slope_rise), length, ray, top, grid)
    return Landings(ray, span[length, ray], length, height, top, sloped, ends)


def _highest_yet(rows: _Rows) -> _Rows:
    """The running maximum down the rows; several times faster than `np.maximum.accumulate`."""
    highest = rows.copy()
    for before, row in pairwise(highest):
        np.maximum(before, row, out=row)
    return highest


def cells_ahead(take_offs: TakeOffs, distances: Floats | Ints) -> tuple[Floats, Floats]:
    """X and Y, in cells, at some distances along each take-off's heading."""
    x, y, heading = take_offs.x + 0.5, take_offs.y + 0.5, take_offs.heading
    return x + distances * np.cos(heading), y + distances * np.sin(heading)


def _run_up(grid: Grid) -> int:
    """Cells from the navmesh to the edge of its floor."""
    return math.ceil(grid.clearance) + 1


def _is_climbed(top: Ints, grid: Grid) -> Mask:
    """By cell ahead and take-off, whether the highest ground so far may be within a jump, with a slope's help."""
    jump, slope = quanta(max(grid.agent.jump, grid.agent.climb)), quanta(grid.slope_rise)
    climbed: Mask = top <= jump + slope * _run_up(grid)
    climbed[1:] &= top[1:] - top[:-1] <= jump + slope
    return climbed


def _sloped(ground: Ints, broken: Mask, length: Ints, ray: Ints, top: Ints, grid: Grid) -> Ints:
    """The `sloped` of `Landings`. A jump onto a roof is to its eave, though the navmesh is higher up.

    The ground is `broken` where it changes by more than a slope from one cell to the next.
    """
    cells, reach = np.arange(len(ground), dtype=np.int32)[:, None], _run_up(grid)
    lip = np.where(broken[:reach], cells[:-1][:reach], reach).min(axis=0)
    first = np.minimum(lip[ray], length)
    last = np.maximum(_highest_yet(broken * cells[1:])[length - 1, ray], np.maximum(length - reach, first))
    past_lip = _highest_yet(np.where(cells < lip, np.int32(-FARTHEST), ground))
    between = np.maximum(past_lip[last, ray], ground[first, ray])
    sloped: Ints = (top - between)[:, None] + np.column_stack(
        [ground[first, ray], ground[last, ray] - ground[length, ray]]
    )
    return sloped


def beside(take_offs: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> tuple[TakeOffs, Ints]:
    """Take-offs a little to either side of these, and a little turned; and the one that each is from."""
    aside, turn = (own.reshape(-1, 1) for own in np.meshgrid(ASIDE, TURNS))
    shifted = cells_ahead(take_offs._replace(heading=take_offs.heading + math.pi / 2), aside)
    x, y = (along.ravel().astype(np.intp).clip(0, grid.width - 1) for along in shifted)
    source = np.tile(np.arange(len(take_offs.key)), len(aside))
    feet = air.columns(x, y) + (take_offs.key[source] & (COLUMN - 1))
    span = air.reaching(feet + air.least)
    on = stood_on[span] & (abs(air.floors[span] - feet) <= quanta(grid.agent.climb))
    others = TakeOffs(span, air.floors[span], x, y, (take_offs.heading + turn).ravel(), take_offs.fans[source])
    return others.select(on), source[on]


def _ahead(take_offs: TakeOffs, cells: int, air: Air) -> tuple[Ints, Ints]:
    """By cell ahead and take-off: the span that a body would be in, and its floor's quanta above the take-off."""
    heads = air.columns(*cells_ahead(take_offs, np.arange(cells + 1.0)[:, None]))
    np.add(heads, (take_offs.key & (COLUMN - 1)) + air.least, out=heads)
    span = air.reaching(heads)
    ground = (air.floors.take(span) - heads).clip(-FARTHEST, FARTHEST).astype(np.int32)
    return span, ground + np.int32(air.least)
