"""Floors: the heights in each column at which the agent's centre line could stand, and the steps between them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from .air import SKY, Air, KeyIndex
from .grid import BLUR, LIMIT_TOLERANCE, Grid
from .raster import COLUMN, HEIGHT_BITS, HEIGHT_QUANTUM, ZERO_HEIGHT, quanta

EAST, NORTH, WEST, SOUTH = range(4)


@dataclass(frozen=True, eq=False)
class Floors:
    """The floors of one tile, like Recast's compact spans. `x` and `y` are in cells, and `z` in metres.

    `links[side, floor]` is the floor that a step to that side reaches, or `none`.

    `span` is the air over it. `step` is how many quanta it may differ from the next: a climb, or more on a slope.
    `none` is one more floor at the end of every array, linked only to itself, so that lookups need no guard.
    """

    key: Ints
    x: Ints
    y: Ints
    z: Floats
    links: Ints
    span: Ints
    step: Ints

    @property
    def none(self) -> int:
        return len(self.key) - 1

    def points(self, which: Ints) -> Floats:
        """The centres (n, 3) of some floors, with X and Y in cells."""
        return np.column_stack([self.x[which] + 0.5, self.y[which] + 0.5, self.z[which]])

    def near(self, floors: Mask, steps: int) -> Mask:
        """Which floors are at most so many steps from any of `floors`."""
        near, few = floors.copy(), 2 * np.count_nonzero(floors) < len(floors)
        own = np.flatnonzero(floors[:-1] == few)
        beside = self.links.take(own, 1)
        front = beside[~floors[beside]] if few else own[floors[beside].any(axis=0)]
        near[self.none], slot = True, np.zeros(len(near), np.intp)
        for _ in range(steps):
            near[front] = True
            front = self.links.take(front, 1).ravel()
            front = front[~near[front]]
            slot[front] = np.arange(len(front))
            front = front[slot[front] == np.arange(len(front))]
        near[self.none] = False
        return near


def find_floors(air: Air, grid: Grid, columns: Mask | None = None) -> Floors:
    """The walkable floors of the air that have headroom, linked to their neighbours.

    `columns` has an entry for each cell's number, if only some are wanted.
    """
    headroom = quanta(grid.agent.height - LIMIT_TOLERANCE)
    wanted = air.walkable & (air.ceilings - headroom >= air.floors)
    span = np.append(np.flatnonzero(wanted if columns is None else wanted & columns[air.floors >> HEIGHT_BITS]), 0)
    key, step, none = air.floors.take(span), air.step.take(span), len(span) - 1
    ceiling = np.minimum(air.ceilings.take(span), key | (COLUMN - 1))
    key[none], step[none], ceiling[none] = 0, 0, SKY
    # Only the lowest floor next door whose ceiling clears the agent's head can be the one stepped onto.
    by_ceiling, heads, each = KeyIndex(ceiling, grid), key + headroom, np.arange(len(key))
    links, spare = np.full((4, len(key)), none), ceiling - heads
    for side, back, cells in ((EAST, WEST, 1), (NORTH, SOUTH, air.stride)):
        there = by_ceiling.at_or_above(heads + cells * COLUMN)
        rise = key.take(there) - key - cells * COLUMN
        there[(abs(rise) > np.maximum(step, step.take(there))) | (rise > spare)] = there[none] = none
        links[side], links[back][there] = there, each
    links[:, none] = none
    cell = key >> HEIGHT_BITS
    y = cell // air.stride
    z = ((key & (COLUMN - 1)) - ZERO_HEIGHT) * HEIGHT_QUANTUM
    return Floors(key, cell - y * air.stride, y, z, links, span, step)


def ground_heights(floors: Floors, grid: Grid) -> Floats:
    """The floors' heights with steps blurred, so that stairs count as a ramp."""
    z, links, none = floors.z.copy(), floors.links, floors.none
    near = np.zeros(len(z), bool)
    for side in (EAST, NORTH):
        steps = np.flatnonzero((abs(z[links[side]] - z) > grid.slope_rise) & (links[side] != none))
        near[steps] = near[links[side][steps]] = True
    if not near.any():
        return z
    for _ in range(BLUR - 1):
        near[links[:, np.flatnonzero(near)]] = True
    blurred = np.flatnonzero(near[:none])
    for side, back in ((EAST, WEST), (NORTH, SOUTH)):
        total, count, ahead, behind = z[blurred], np.ones(len(blurred)), blurred, blurred
        for _ in range(BLUR):
            ahead, behind = links[side][ahead], links[back][behind]
            # Taken in pairs, so that a ramp beside a wall keeps its height.
            both = (ahead != none) & (behind != none)
            total, count = total + (z[ahead] + z[behind]) * both, count + 2 * both
        z[blurred] = total / count
    return z
