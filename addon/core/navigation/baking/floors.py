"""Floors: the heights in each column at which the agent's centre line could stand, and the steps between them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask, group_starts
from .grid import BLUR, LIMIT_TOLERANCE, Grid
from .raster import COLUMN, HEIGHT_BITS, HEIGHT_QUANTUM, ZERO_HEIGHT, Fragments, quanta

EAST, NORTH, WEST, SOUTH = range(4)


@dataclass(frozen=True, eq=False)
class Floors:
    """The floors of one tile, like Recast's compact spans. `x` and `y` are in cells, and `z` in metres.

    `links[side, floor]` is the floor that a step to that side reaches, or `none`.

    `step` is how many quanta it may differ from the next: the agent's climb, or more on a slope.
    `none` is one more floor at the end of every array, linked only to itself, so that lookups need no guard.
    """

    key: Ints
    x: Ints
    y: Ints
    z: Floats
    links: Ints
    step: Ints

    @property
    def none(self) -> int:
        return len(self.key) - 1

    def points(self, which: Ints) -> Floats:
        """The centres (n, 3) of some floors, with X and Y in cells."""
        return np.column_stack([self.x[which] + 0.5, self.y[which] + 0.5, self.z[which]])

    def near(self, floors: Mask, steps: int) -> Mask:
        """Which floors are at most so many steps from any of `floors`."""
        near, others = floors.copy(), np.flatnonzero(~floors[:-1])
        front = others[floors[self.links.take(others, 1)].any(axis=0)]
        near[self.none], slot = True, np.zeros(len(near), np.intp)
        for _ in range(steps):
            near[front] = True
            front = self.links.take(front, 1).ravel()
            front = front[~near[front]]
            slot[front] = np.arange(len(front))
            front = front[slot[front] == np.arange(len(front))]
        near[self.none] = False
        return near


def find_floors(fragments: Fragments, grid: Grid) -> Floors:
    """The walkable tops of fragments that have headroom and are not inside a solid, linked to their neighbours."""
    headroom = quanta(grid.agent.height - LIMIT_TOLERANCE)
    top, above = fragments.highest, fragments.ceiling
    found = np.flatnonzero(above - top >= headroom)
    ground = np.maximum.accumulate(np.arange(len(top), dtype=np.int32) * fragments.walkable)[found]
    step = fragments.step[fragments.source[ground]]
    # Anything up to a step above a walkable face, such as a rail or a kerb, is stood on too.
    kept = (top[found] - fragments.highest_walkable[found] <= step) & ~_inside_solid(fragments, found)
    found, step = found[kept], step[kept]

    key = top[found]
    ceiling = np.minimum(above[found], key | (COLUMN - 1))
    links = np.full((4, len(key) + 1), len(key))
    for side, back, cells in ((EAST, WEST, 1), (NORTH, SOUTH, fragments.stride)):
        here, there = _steps(key, ceiling, cells * COLUMN, headroom, step)
        links[side][here], links[back][there] = there, here
    key = np.append(key, 0)
    cell = key >> HEIGHT_BITS
    y = cell // fragments.stride
    z = ((key & (COLUMN - 1)) - ZERO_HEIGHT) * HEIGHT_QUANTUM
    return Floors(key, cell - y * fragments.stride, y, z, links, np.append(step, 0))


def _inside_solid(fragments: Fragments, found: Ints) -> Mask:
    if not fragments.entering.any():
        return np.zeros(len(found), bool)
    # Each column starts afresh, since the top of a solid is left out if it is out of reach overhead.
    depth, first = np.cumsum(fragments.entering, dtype=np.int32), group_starts(fragments.bottom >> HEIGHT_BITS)
    before = (depth[first] - fragments.entering[first]).repeat(np.diff(first, append=len(depth)))
    inside: Mask = (depth > before)[found]
    return inside


def _steps(key: Ints, ceiling: Ints, shift: int, headroom: int, step: Ints) -> tuple[Ints, Ints]:
    """The pairs of floors that a step joins, from one column to the one whose keys are `shift` higher.

    Only the lowest floor next door whose ceiling clears the agent's head can be the one stepped onto.
    """
    shifted = key + shift
    there = np.minimum(np.searchsorted(ceiling, shifted + headroom), len(key) - 1)
    height = key[there]
    fits = abs(height - shifted) <= np.maximum(step, step[there])
    fits &= (ceiling + shift - height >= headroom) & (ceiling[there] >= shifted + headroom)
    here = np.flatnonzero(fits)
    return here, there[here]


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
