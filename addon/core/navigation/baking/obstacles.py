"""Finds the triangles that block movement in a square, placing only those, a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ...arrays import Floats, Mask, overlapping
from ...geometry.batch import Found
from ...geometry.shells import shells_of
from ...snapshot import Surface
from ..enclosures.kinds import SOLID, ShellKinds
from .grid import Grid, Triangles
from .plains import touching

# A block with more triangles than this is taken for no plain, and goes to its tiles in batches.
MOST_GATHERED = 50_000
NO_TRIANGLES = Triangles(np.zeros((0, 3, 3)), np.zeros(0, np.int8), np.zeros(0, bool), *np.zeros((2, 0, 3)))


def triangles_in(kinds: ShellKinds, low: Floats, high: Floats, *, without: str | None = None) -> Iterator[Triangles]:
    """In batches, the triangles that block movement and may touch the square from `low` to `high`."""
    agent = kinds.table.agent
    for (batch, present, rows), reach in zip(kinds.table.batches(), kinds.reaches(), strict=True):
        parts = present & batch.parts_with(_blocks_movement)
        ceilings = None if reach is None else reach + (agent.highest_rise + agent.height)
        for found in batch.within(low, high, parts & (batch.names != without) if without else parts, ceilings):
            kept = batch.where(_blocks_movement, found.triangles) & may_touch(found, low, high)
            triangles, corners, lows, highs = found if kept.all() else found.select(np.flatnonzero(kept))
            shell = rows[shells_of(batch).of(triangles)]
            flipped, scenery = np.flatnonzero(kinds.flipped[shell]), kinds.scenery[shell]
            corners[flipped] = corners[flipped, ::-1]
            if reach is not None:
                scenery |= lows[:, 2] > reach[batch.copies.locate(triangles)[0]] + agent.highest_rise
            if len(shell):
                yield Triangles(corners, kinds.for_walking[shell], scenery, lows, highs)


def _blocks_movement(surface: Surface) -> bool:
    return surface.blocks_movement


def gathered(batches: Iterator[Triangles], grid: Grid) -> tuple[Triangles | None, Iterable[Triangles]]:
    """The triangles as one batch, without far scenery, or None if they are too many for that; and in batches."""
    first, count = [NO_TRIANGLES], 0
    for own in batches:
        first.append(own)
        if (count := count + len(own.kinds)) > MOST_GATHERED:
            return None, chain(first[1:], batches)
    whole = _without_far_scenery(Triangles(*map(np.concatenate, zip(*first, strict=True))), grid)
    return whole, [whole]


def _without_far_scenery(triangles: Triangles, grid: Grid) -> Triangles:
    """The triangles, less the scenery that is far above or below all others. A solid has to stay whole."""
    if not triangles.scenery.any():
        return triangles
    others, agent = ~triangles.scenery, grid.agent
    if not others.any():
        return triangles.select(np.zeros(0, np.intp))
    low, high, reach = triangles.low[:, 2], triangles.high[:, 2], agent.height + max(agent.climb, agent.jump)
    near = (high >= low[others].min() - reach) & (low <= high[others].max() + reach)
    return triangles.select(np.flatnonzero(near | (triangles.kinds == SOLID)))


def may_touch(triangles: Found | Triangles, low: Floats, high: Floats) -> Mask:
    """Which triangles may touch the square from `low` to `high`."""
    near, span = overlapping(triangles.low, triangles.high, low, high), triangles.high - triangles.low
    # Only a large triangle can have its bounds on the square and lie far from it.
    large = np.flatnonzero(near & (np.minimum(span[:, 0], span[:, 1]) > (high[0] - low[0]) / 8))
    near[large] = touching(triangles.corners[large, :, :2], low, high)
    return near
