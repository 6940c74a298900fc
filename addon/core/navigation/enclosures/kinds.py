"""What each shell of a level is to a walker."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Mask, groups, mixed, overlapping, unit
from ...geometry.mesh_shells import INWARD, OPEN, OUTWARD
from ...geometry.shells import shells_of
from ...geometry.triangles import normals
from ..box_index import BoxIndex
from .table import ShellTable

SHEET, SOLID, ROOM = 0, 1, 2
"""A triangle is floor on either side; or it bounds a solid, or a cavity in one; or it bounds a room."""


class Reach(Protocol):
    """For each batch, the highest floor near each copy, or infinity for one that is baked whole."""

    reach: list[Floats]


@dataclass(frozen=True)
class ShellKinds:
    """Rows of the table, in rising order, by what they are. Any other closed shell is a solid, whichever way it faces.

    `rooms` have no inside to be buried in. A cavity is a room cut out of a solid, and is not among them. Of the rooms,
    `enclosing` ones hold most of the level, and the roof of `roofed` ones is floor too. `unreached` shells are scenery.
    `overhead` says how high a player may get near each instance, in a level that has very many.
    """

    table: ShellTable
    rooms: tuple[int, ...] = ()
    cavities: tuple[int, ...] = ()
    enclosing: tuple[int, ...] = ()
    roofed: tuple[int, ...] = ()
    unreached: tuple[int, ...] = ()
    overhead: Reach | None = field(default=None, kw_only=True)

    def with_scenery(self, rows: Ints) -> "ShellKinds":
        return replace(self, unreached=tuple(sorted({*self.unreached, *rows.tolist()}))) if len(rows) else self

    def with_overhead(self, overhead: Reach) -> "ShellKinds":
        return replace(self, overhead=overhead)

    @cached_property
    def for_walking(self) -> Ints:
        """Per shell, `SHEET`, `SOLID` or `ROOM`. One with a face that does not block movement is not closed."""
        closed = (self.table.facing != OPEN) & self.table.blocks_movement & ~self._mask(self.roofed)
        return np.where(closed, np.where(self._mask(self.rooms), ROOM, SOLID), SHEET).astype(np.int8)

    @cached_property
    def flipped(self) -> Mask:
        """Per shell, whether it faces the other way from a shell of its kind."""
        flipped: Mask = self.table.facing == np.where(self._mask(self.rooms + self.cavities), OUTWARD, INWARD)
        return flipped

    @cached_property
    def scenery(self) -> Mask:
        return self._mask(self.unreached)

    @cached_property
    def hollow(self) -> list[int]:
        """The rooms that face outward, and would otherwise keep a walker out."""
        table = self.table
        return [row for row in self.rooms if table.facing[row] == OUTWARD and table.blocks_movement[row]]

    def reaches(self) -> Sequence[Floats | None]:
        """`Overhead.reach` of each batch, or None."""
        return self.overhead.reach if self.overhead else [None] * (1 + len(self.table.store.extras))

    def floors(self, corners: Floats, rows: Ints, least_upness: float) -> Mask:
        """Which triangles, each of the shell in its row, slope and face so that they could be stood on."""
        upness = unit(normals(corners))[:, 2] * np.where(self.flipped[rows], -1, 1)
        gentle: Mask = np.where(self.for_walking[rows] == SHEET, abs(upness), upness) >= least_upness
        return gentle

    def key_within(self, low: Floats, high: Floats) -> int:
        """A hash of the parts whose bounds touch the box, and of their shells' kinds; 0 if there are none."""
        lows, highs, hashes = self._decided
        return (self.table.store.key_within(low, high) + int(hashes[overlapping(lows, highs, low, high)].sum())) % 2**64

    def holds_obstacle(self, low: Floats, high: Floats) -> bool:
        """Whether a whole solid, or a whole shell that is higher than it is wide, lies in a square."""
        return bool((overlapping(self.table.high, self.table.low, low, high) & self._obstacles).any())

    def solids_around(self, points: Floats, *, sight: bool = False) -> NDArray[np.object_]:
        """The name of the solid that each point is inside, or None. It blocks movement, or else `sight`."""
        rows, index = self._sight_solids if sight else self._solids
        depth, names = np.zeros(len(points), int), np.full(len(points), None, dtype=object)
        table, cavities = self.table, set(self.cavities)
        point, entry = index.pairs(points)
        row = rows[entry]
        near = (table.low[row, 2] < points[point, 2]) & (table.high[row, 2] > points[point, 2])
        point, row = point[near], row[near]
        # The smallest comes last, and gives its name.
        for own in sorted(groups(row), key=lambda own: (-table.volume[row[own[0]]], table.hashes[row[own[0]]])):
            shell = int(row[own[0]])
            inside = point[own][table.holds(shell, points[point[own]])]
            depth[inside] += -1 if shell in cavities else 1
            if shell not in cavities:
                names[inside] = table.name(shell)
        names[depth <= 0] = None
        return names

    def rooms_around(self, points: Floats) -> NDArray[np.object_]:
        """The name of the smallest room or cavity that each point is inside, or None."""
        names, table = np.full(len(points), None, dtype=object), self.table
        for row in sorted(self.rooms + self.cavities, key=lambda row: (-table.volume[row], table.hashes[row])):
            names[table.holds(row, points)] = table.name(row)
        return names

    @cached_property
    def _obstacles(self) -> Mask:
        size = self.table.high - self.table.low
        upright = self.table.blocks_movement & (size[:, 2] > size[:, 0]) & (size[:, 2] > size[:, 1])
        obstacles: Mask = (upright | (self.for_walking == SOLID)) & ~self.scenery
        return obstacles

    @cached_property
    def _solids(self) -> tuple[Ints, BoxIndex]:
        return self._indexed(self.table.blocks_movement)

    @cached_property
    def _sight_solids(self) -> tuple[Ints, BoxIndex]:
        return self._indexed(self.table.blocks_sight | self._mask(self.cavities))

    def _indexed(self, blocking: Mask) -> tuple[Ints, BoxIndex]:
        rows = np.flatnonzero(blocking & (self.table.facing != OPEN) & ~self._mask(self.rooms))
        return rows, BoxIndex(self.table.low[rows], self.table.high[rows])

    @cached_property
    def _decided(self) -> tuple[Floats, Floats, Ints]:
        """The bounds and a hash of each shell whose kind depends on more than itself."""
        lists = self.rooms, self.cavities, self.roofed, self.unreached
        kind = np.packbits([self._mask(rows) for rows in lists], axis=0)[0].astype(np.uint64)
        for (batch, _, rows), reach in zip(self.table.batches(), self.reaches(), strict=True):
            if reach is not None:
                heights = reach[shells_of(batch).copy[rows >= 0]]
                kind[rows[rows >= 0]] += mixed(heights.view(np.uint64) + np.uint64(1)) * (heights < np.inf)
        rows = np.flatnonzero((kind > 0) & self.table.blocks_some)
        return (
            np.asfortranarray(self.table.low[rows]),
            np.asfortranarray(self.table.high[rows]),
            mixed(self.table.hashes[rows] + kind[rows]),
        )

    def _mask(self, rows: tuple[int, ...]) -> Mask:
        mask = np.zeros(len(self.table), bool)
        mask[list(rows)] = True
        return mask
