"""Landings: the floors that the middle of a body comes to, straight ahead of a take-off."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, batches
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
        return Landings._make(column[which] for column in self)


def worth_following(take_offs: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> TakeOffs:
    """The take-offs that face neither a wall nor more floor, as most do."""
    step = quanta(grid.agent.climb + LIMIT_TOLERANCE)
    span, ground = _ahead(take_offs, max(math.ceil(grid.clearance) + 2, MOST_RUN_UP), air)
    runs_on = (stood_on[span] & (abs(ground) <= step))[: MOST_RUN_UP + 1].all(axis=0)
    open_ = _is_climbed(np.maximum.accumulate(ground, axis=0), grid).all(axis=0) & ~runs_on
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
    top = np.maximum.accumulate(ground, axis=0)
    deepest = quanta(max(agent.drop, agent.jump, agent.climb) + grid.slope_rise * _run_up(grid))
    lands = stood_on[span] & np.logical_and.accumulate(_is_climbed(top, grid), axis=0) & (ground >= top - deepest)
    # Floor that runs on under a ledge is landed on only where all of the body is past that.
    heads = ground + np.int32(air.least)
    for back in range(1, math.ceil(agent.radius / grid.cell) + 2):
        lands[back:] &= ground[:-back] < heads[back:]
    first = lands[1:] & ~(lands[:-1] & (abs(np.diff(ground, axis=0)) <= max(step, quanta(grid.slope_rise))))
    length, ray = np.nonzero(first)
    length += 1
    height, top, ground = ground[length, ray], top[length, ray], ground[:, ray]
    hole = (ground < np.minimum(height, 0) - step) & (np.arange(len(ground))[:, None] < length)
    ends = np.column_stack([hole.argmax(axis=0), len(hole) - 1 - hole[::-1].argmax(axis=0)]) * hole.any(axis=0)[:, None]
    return Landings(ray, span[length, ray], length, height, top, _sloped(ground, length, top, grid), ends)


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
    climbed: Mask = (top <= jump + slope * _run_up(grid)) & (np.diff(top, axis=0, prepend=top[:1]) <= jump + slope)
    return climbed


def _sloped(ground: Ints, length: Ints, top: Ints, grid: Grid) -> Ints:
    """The `sloped` of `Landings`. A jump onto a roof is to its eave, though the navmesh is higher up."""
    cells, each, reach = np.arange(len(ground))[:, None], np.arange(len(length)), _run_up(grid)
    broken = (abs(np.diff(ground, axis=0)) > quanta(math.sqrt(2) * grid.slope_rise)) & (cells[:-1] < length)
    first = np.where(broken, cells[:-1], reach).min(axis=0).clip(max=np.minimum(reach, length))
    last = np.maximum(np.where(broken, cells[1:], 0).max(axis=0), np.maximum(length - reach, first))
    between = np.where((cells >= first) & (cells <= last), ground, ground[first, each]).max(axis=0)
    lips = np.column_stack([ground[first, each], ground[last, each] - ground[length, each]])
    sloped: Ints = (top - between)[:, None] + lips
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
    return TakeOffs(air.floors[span], x, y, (take_offs.heading + turn).ravel(), take_offs.fans[source]).select(
        on
    ), source[on]


def _ahead(take_offs: TakeOffs, cells: int, air: Air) -> tuple[Ints, Ints]:
    """By cell ahead and take-off: the span that a body would be in, and its floor's quanta above the take-off."""
    feet = air.columns(*cells_ahead(take_offs, np.arange(cells + 1)[:, None])) + (take_offs.key & (COLUMN - 1))
    span = air.reaching(feet + air.least)
    return span, (air.floors[span] - feet).clip(-FARTHEST, FARTHEST).astype(np.int32)
