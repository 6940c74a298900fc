"""Finds how high a player may get at each tall instance, so that the crowns of a forest need not be baked.

Every gentle face of anything else is taken for floor that a player can reach, and so is every marked place. From those,
an instance is climbed face by face. That errs only towards too much floor.
"""

import math
from collections.abc import Iterator
from copy import copy, deepcopy

import numpy as np

from ...arrays import Floats, Ints, Mask, batches_by_total, offsets_of, overlapping, spread
from ...geometry.batch import Found, PartBatch
from ...geometry.shells import shells_of
from ...progress import Progress, Work
from ..box_index import touching_pairs
from .kinds import ShellKinds

# Triangles of tall instances, counting every copy. With fewer, they are baked whole.
LEAST_TRIANGLES = 3_000_000
# Metres. Heights are rounded up to this, so that a small edit changes few of them.
HEIGHT_STEP = 0.25
MOST_CELLS = 4_000_000


class _HighestFloor:
    """The highest floor in each cell of a grid over a rectangle."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._cell = 2.0 ** max(math.ceil(math.log2(np.prod(high - low + 1) / MOST_CELLS) / 2), 0)
        self._first = np.floor(low / self._cell)
        self._shape = (np.floor(high / self._cell) - self._first + 1).astype(np.intp)
        self.heights = np.full(self._shape.prod(), -np.inf)

    def add(self, low: Floats, high: Floats) -> None:
        """Adds floors at the top of some boxes."""
        tops = np.ceil(high[:, 2] / HEIGHT_STEP) * HEIGHT_STEP
        for some, box, cell in self._cells(low, high):
            higher = tops[some][box] > self.heights[cell]
            np.maximum.at(self.heights, cell[higher], tops[some][box[higher]])

    def under(self, low: Floats, high: Floats, pick: np.ufunc = np.maximum) -> Floats:
        """The highest, or another `pick`, of the heights in the columns of each box, which must touch the rectangle."""
        found = (
            pick.reduceat(self.heights[cell], offsets_of(np.bincount(box))) for _, box, cell in self._cells(low, high)
        )
        return np.concatenate([np.zeros(0), *found])

    def _cells(self, low: Floats, high: Floats) -> Iterator[tuple[slice, Ints, Ints]]:
        """For some of the boxes at a time, every pair of one of those and a cell that it covers."""
        first, last = (np.floor(bound[:, :2] / self._cell) - self._first for bound in (low, high))
        first, stop = first.clip(0, self._shape).astype(np.intp), (last + 1).clip(0, self._shape).astype(np.intp)
        sides = stop - first
        for some in batches_by_total(sides[:, 0] * sides[:, 1], 200_000):
            box, x = spread(first[some, 0], sides[some, 0])
            column, y = spread(first[some, 1][box], sides[some, 1][box])
            yield some, box[column], x[column] * self._shape[1] + y


class Overhead:
    """How high a player may get near the instances of a level.

    `reach` has an array for each batch of its store. It gives the highest floor within a leap of each copy, or infinity
    for one that is baked whole.
    """

    def __init__(self, kinds: ShellKinds, least_upness: float, tall: list[Mask]) -> None:
        self._kinds, self._upness, self._tall, agent = kinds, least_upness, tall, kinds.table.agent
        self._batches = list(kinds.table.batches())
        self._leap, self._rise = agent.leap + 4 * agent.radius, agent.highest_rise
        copies = [(batch.copies, own) for (batch, _, _), own in zip(self._batches, tall, strict=True)]
        low = np.concatenate([each.low[own, :2] for each, own in copies]).min(axis=0) - self._leap
        high = np.concatenate([each.high[own, :2] for each, own in copies]).max(axis=0) + self._leap
        self._area, self._floor = (low, high), _HighestFloor(low, high)
        self.reach = [np.where(own, -np.inf, np.inf) for own in tall]

    @classmethod
    def of(cls, kinds: ShellKinds, least_upness: float) -> Work["Overhead | None"]:
        """From the geometry alone. None if the level has too few tall instances for it to matter."""
        table, tall, count = kinds.table, [], 0
        for batch, present, _ in table.batches():
            copies = batch.copies
            solid = (present & batch.parts_with(lambda surface: surface.blocks_movement))[
                copies.part
            ] & copies.instanced
            tall.append(solid & (copies.high[:, 2] - copies.low[:, 2] > table.agent.height + table.agent.highest_rise))
            count += copies.size[tall[-1]].sum()
        if count < LEAST_TRIANGLES:
            return None
        found = cls(kinds, least_upness, tall)
        yield from found._add_other_floors()
        yield from found._climb()
        return found

    def entered(self, low: Floats, high: Floats) -> tuple[tuple[int, int], ...]:
        """The batch and number of each copy with a floor that is in reach only from the top of one of some boxes."""
        near = np.flatnonzero(overlapping(low, high, *self._area))
        near = near[high[near, 2] > self._floor.under(low[near], high[near], np.minimum)]
        found: list[tuple[int, int]] = []
        for index, (batch, _, rows) in enumerate(self._batches if len(near) else ()):
            tall, reach = np.flatnonzero(np.isfinite(self.reach[index])), self.reach[index]
            box, own = touching_pairs(low[near, :2], high[near, :2], *self._around(batch, tall))
            higher = reach.copy()
            np.maximum.at(higher, tall[own], high[near[box], 2])
            for floors in self._floors(batch, rows, np.flatnonzero(higher > reach), higher + self._rise):
                owner = batch.copies.locate(floors.triangles)[0]
                found += [
                    (index, own) for own in np.unique(owner[floors.low[:, 2] > reach[owner] + self._rise]).tolist()
                ]
        return tuple(sorted(set(found)))

    def with_whole(self, copies: tuple[tuple[int, int], ...]) -> Work["Overhead"]:
        """This, if a player can get to the top of some copies, as `entered` lists them."""
        if not copies:
            return self
        other = copy(self)
        other.reach, other._floor = deepcopy((self.reach, self._floor))
        for index, own in copies:
            placed = self._batches[index][0].copies
            other._floor.add(placed.low[[own]], placed.high[[own]])
        yield from other._climb()
        return other

    def _add_other_floors(self) -> Work[None]:
        """Adds the floors of all but the tall instances. A low instance counts as a box."""
        for (batch, present, rows), tall in zip(self._batches, self._tall, strict=True):
            copies = batch.copies
            solid = (present & batch.parts_with(lambda surface: surface.blocks_movement))[copies.part] & ~tall
            self._floor.add(copies.low[solid & copies.instanced], copies.high[solid & copies.instanced])
            for floors in self._floors(batch, rows, np.flatnonzero(solid & ~copies.instanced)):
                self._floor.add(floors.low, floors.high)
                yield Progress(0.0)

    def _climb(self) -> Work[None]:
        """Adds the floors of tall instances that are in reach of other floor, until there are no more."""
        climbing = True
        while climbing:
            climbing = False
            for index, (batch, _, rows) in enumerate(self._batches):
                reach = self.reach[index]
                copies = np.flatnonzero(reach < np.inf)
                highest = self._floor.under(*self._around(batch, copies))
                # With no floor anywhere near, it may be the ground itself.
                whole = (highest == -np.inf) | (highest + self._rise >= batch.copies.high[copies, 2])
                highest[whole] = np.inf
                risen = copies[highest > reach[copies]]
                reach[copies], climbing = highest, climbing or bool(len(risen))
                for floors in self._floors(batch, rows, risen, reach + self._rise):
                    self._floor.add(floors.low, floors.high)
                    yield Progress(0.0)

    def _around(self, batch: PartBatch, copies: Ints) -> tuple[Floats, Floats]:
        return batch.copies.low[copies, :2] - self._leap, batch.copies.high[copies, :2] + self._leap

    def _floors(self, batch: PartBatch, rows: Ints, copies: Ints, ceilings: Floats | None = None) -> Iterator[Found]:
        """In batches, the triangles of some copies that could be stood on, and that start below their `ceilings`."""
        for found in batch.search_in(copies, lambda low, high: overlapping(low, high, *self._area), ceilings):
            row = rows[shells_of(batch).of(found.triangles)]
            floor = self._kinds.floors(found.corners, row, self._upness) & ~self._kinds.scenery[row]
            yield found.select(np.flatnonzero(floor & batch.where(lambda own: own.blocks_movement, found.triangles)))
