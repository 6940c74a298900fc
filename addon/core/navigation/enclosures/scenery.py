"""Scenery: shells that no marker, zone, link or route end can get to, and that therefore need no navmesh."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from ...arrays import Floats, Ints, Mask, batches, components, distinct, lengths, overlapping, raised, unit
from ...geometry.batch import Found
from ...geometry.mesh_shells import OUTWARD
from ...geometry.shells import shells_of
from ...geometry.triangles import normals
from ..box_index import touching_pairs
from .kinds import ShellKinds
from .places import Places

# Metres. A room higher than this, with this many square metres of other floor in it, is a sky.
HIGHEST_ROOM, LEAST_OWN_FLOOR = 30.0, 100.0
# Metres that a walker may drop onto the floor of a lower room.
DEEPEST_DROP = 4.0
# Metres. Geometry with less empty space than this between it and the level is never distant.
NEAREST_SCENERY = 50.0
MOST_CLUSTER_CELLS = 200_000
_ALL = np.full(3, -np.inf), np.full(3, np.inf)


class Backdrops:
    """Finds the rooms that are only a backdrop round the level, such as a sky box, whose bottom is not floor."""

    def __init__(self, kinds: ShellKinds, least_upness: float) -> None:
        self._table, self._upness = kinds.table, least_upness
        self._floors: dict[int, tuple[Floats, Floats]] = {}
        for row in kinds.rooms:
            may_be = row in kinds.enclosing or (row in kinds.hollow and self._is_high(row))
            if may_be and self._table.blocks_some[row] and row not in kinds.roofed:
                floor = self._floor_of(row)
                if not self._is_reached(row, floor, kinds):
                    self._floors[row] = floor

    def unreached(self, places: Places) -> Ints:
        """The rows of the backdrops on whose floor nothing has been put."""
        return np.array([row for row, floor in self._floors.items() if not self._is_used(floor, places)], np.intp)

    def _is_high(self, row: int) -> bool:
        return bool(self._table.high[row, 2] - self._table.low[row, 2] > HIGHEST_ROOM)

    def _floor_of(self, row: int) -> tuple[Floats, Floats]:
        """The bounds of the triangles of a room that could be stood on, grown by a step."""
        up, step, boxes = -1 if self._table.facing[row] == OUTWARD else 1, self._table.agent.climb + 0.01, []
        for found in self._table.triangles(row):
            floor = unit(normals(found.corners))[:, 2] * up >= self._upness
            boxes.append((found.low[floor] - step, found.high[floor] + step))
        low, high = map(np.concatenate, zip(*boxes, strict=True))
        return low, high

    def _is_reached(self, row: int, floor: tuple[Floats, Floats], kinds: ShellKinds) -> bool:
        """Whether a room's floor may be part of the level: other floor leads to it, or there is hardly any other."""
        table = self._table
        others = table.blocks_some & table.touching(row) & ~table.around(row)
        if row in kinds.enclosing and not self._floats_in(row, others):
            areas = (lengths(normals(found.corners)).sum() / 2 for found in self._floors_of(others, kinds))
            if not any(area >= LEAST_OWN_FLOOR for area in accumulate(areas)):
                return True
        if self._is_high(row):
            box = floor[0].min(axis=0, initial=np.inf), floor[1].max(axis=0, initial=-np.inf)
            return any(_any_touch(found.low, found.high, *floor) for found in self._floors_of(others, kinds, box))
        return _any_touch(raised(table.low[others], -max(DEEPEST_DROP, table.agent.drop)), table.high[others], *floor)

    def _floors_of(self, shells: Mask, kinds: ShellKinds, box: tuple[Floats, Floats] = _ALL) -> Iterator[Found]:
        """In batches, the triangles of some shells that could be stood on, and that touch a box."""
        for batch, present, rows in self._table.batches():
            for found in batch.within(*box, present):
                row = rows[shells_of(batch).of(found.triangles)]
                yield found.select(np.flatnonzero(shells[row] & kinds.floors(found.corners, row, self._upness)))

    def _floats_in(self, row: int, others: Mask) -> bool:
        return bool(self._table.low[others, 2].min(initial=np.inf) > self._table.low[row, 2] + DEEPEST_DROP)

    @staticmethod
    def _is_used(floor: tuple[Floats, Floats], places: Places) -> bool:
        near = _any_touch(raised(places.points, -places.most_drop), places.points, *floor)
        return (near and _any_touch(places.feet, places.feet, *floor)) or _any_touch(*places.zone_boxes, *floor)


def _any_touch(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> bool:
    """Whether any box touches any `other` box."""
    if not len(other_low):
        return False
    near = np.flatnonzero(overlapping(low, high, other_low.min(axis=0), other_high.max(axis=0)))
    return any(
        len(touching_pairs(low[near[some]], high[near[some]], other_low, other_high)[0])
        for some in batches(len(near), 4096)
    )


class Clusters:
    """Groups a level's shells into clusters that have at least `NEAREST_SCENERY` of empty space between them.

    The boxes that the shells fill are marked on a coarse grid, whose lines run only where a box begins or ends.
    """

    def __init__(self, kinds: ShellKinds, least_upness: float) -> None:
        self._row, low, high = _filled_boxes(kinds, least_upness)
        self._count = 0
        if not len(low):
            return
        # Most levels lie on one ground.
        widest = (high[:, 0] - low[:, 0] + high[:, 1] - low[:, 1]).argmax()
        if overlapping(low, high, low[widest] - NEAREST_SCENERY, high[widest] + NEAREST_SCENERY).all():
            return
        self._cell = NEAREST_SCENERY / 2
        while True:
            first, last = self._cells(low - NEAREST_SCENERY / 2), self._cells(high + NEAREST_SCENERY / 2) + 1
            self._lines = [distinct(np.append(first[:, axis], last[:, axis])) for axis in range(3)]
            if np.prod([float(len(lines)) for lines in self._lines]) <= MOST_CLUSTER_CELLS:
                break
            self._cell *= 2
        starts, ends = self._places(first), self._places(last)
        self._labels = _labelled(starts, ends, tuple(len(lines) for lines in self._lines))
        self._cluster = self._labels[tuple(starts.T)]
        self._count = len(np.unique(self._cluster))

    def distant(self, places: Places) -> Ints:
        """The rows of the shells that are only in clusters where nothing has been put. None, if all are."""
        if self._count < 2:
            return np.zeros(0, np.intp)
        # Before the first line is -1, the last place along each axis, which is always empty.
        used = [self._labels[tuple(self._places(self._cells(places.points)).T)]]
        for first, last in zip(*(self._places(self._cells(ends)) for ends in places.zone_boxes), strict=True):
            used.append(self._labels[tuple(map(slice, first.clip(0), last + 1))].ravel())
        near = np.zeros(self._labels.size + 1, bool)
        near[np.concatenate(used)] = True
        row, cluster = self._members
        return np.setdiff1d(row[~near[cluster]], row[near[cluster]]) if near[cluster].any() else np.zeros(0, np.intp)

    @cached_property
    def _members(self) -> tuple[Ints, Ints]:
        """Each distinct pair of a shell and a cluster that it is in."""
        return np.divmod(np.unique(self._row * self._labels.size + self._cluster), self._labels.size)

    def _cells(self, points: Floats) -> Ints:
        cells: Ints = np.floor(points / self._cell).astype(np.int64)
        return cells

    def _places(self, cells: Ints) -> Ints:
        """The index into `_labels` of each cell."""
        return np.column_stack(
            [np.searchsorted(lines, cells[:, axis], side="right") - 1 for axis, lines in enumerate(self._lines)]
        )


def _filled_boxes(kinds: ShellKinds, least_upness: float) -> tuple[Ints, Floats, Floats]:
    """Rows, each with a box that it fills: a small shell's bounds, or those of a large one's gentle triangles."""
    table = kinds.table
    counts = table.blocks_some & ~kinds.scenery
    large = counts & ((table.high - table.low).max(axis=1) > NEAREST_SCENERY)
    small = np.flatnonzero(counts & ~large)
    found: list[tuple[Ints, Floats, Floats]] = [(small, table.low[small], table.high[small])]
    for row in np.flatnonzero(large).tolist():
        for own in table.triangles(row):
            gentle = abs(unit(normals(own.corners))[:, 2]) >= least_upness
            found.append((np.full(gentle.sum(), row), own.low[gentle], own.high[gentle]))
    row, low, high = map(np.concatenate, zip(*found, strict=True))
    return row, low, high


def _labelled(first: Ints, last: Ints, shape: tuple[int, ...]) -> Ints:
    """A grid with a number for each connected group of the boxes from `first` up to `last`, and -1 elsewhere."""
    size = int(np.prod(shape))
    depth = np.zeros(size, np.int64)
    for corner in np.ndindex(2, 2, 2):
        at = np.ravel_multi_index(tuple(np.where(corner, last, first).T), shape)
        depth += (-1) ** sum(corner) * np.bincount(at, minlength=size)
    filled = depth.reshape(shape).cumsum(axis=0).cumsum(axis=1).cumsum(axis=2).ravel() > 0
    here = np.flatnonzero(filled).repeat(3)
    there = here + np.tile([shape[1] * shape[2], shape[2], 1], len(here) // 3)
    return np.where(filled, components(size, here[filled[there]], there[filled[there]]), -1).reshape(shape)
