"""The shells of a whole level in one table, and what lies inside each."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Mask, batches, cross_2d
from ...geometry.collision import Collision
from ...geometry.solids import OPEN
from ...geometry.store import PartBatch, overlapping
from ...geometry.triangles import bounds
from ...snapshot import Agent
from ..box_index import BoxIndex

# Metres by which a point must be inside a shell to count as inside, and by which a sample is moved into its own.
INSIDE_MARGIN, SAMPLE_INSET = 0.002, 0.02
# Square metres that one triangle counts for at most, so that a ground plane does not outweigh the level on it.
LARGEST_TRIANGLE = 1000.0
# Points are shifted by this, so that a vertical line through a round coordinate meets no edge.
_SHIFT = np.array([1.3717e-6, 0.7193e-6])


class _Columns(NamedTuple):
    """What the table holds of each shell, beside `Shells`."""

    hashes: Ints
    area: Floats
    blocks_some: Mask
    blocks_movement: Mask
    blocks_sight: Mask


_columns: WeakKeyDictionary[PartBatch, _Columns] = WeakKeyDictionary()
_interiors: WeakKeyDictionary[PartBatch, dict[int, "_Interior"]] = WeakKeyDictionary()


class ShellTable:
    """Every shell of a level, with the columns of `Shells`. No answer may depend on the order of the rows.

    `blocks_movement` and `blocks_sight` say that all of a shell's faces do, and `blocks_some` that any blocks movement.
    """

    def __init__(self, collision: Collision, agent: Agent) -> None:
        self.store, self.agent = collision.store, agent
        self._batches = [batch for batch, _ in self.store.batches()]
        kept = [np.flatnonzero(present[batch.shells.part]) for batch, present in self.store.batches()]
        self._batch, self._shell = np.arange(len(kept)).repeat([len(own) for own in kept]), np.concatenate(kept)

        def column(of: Callable[[PartBatch], NDArray[Any]]) -> NDArray[Any]:
            return np.concatenate([of(batch).take(own, 0) for batch, own in zip(self._batches, kept, strict=True)])

        self.low, self.high = column(lambda batch: batch.shells.low), column(lambda batch: batch.shells.high)
        self.facing, self.count = column(lambda batch: batch.shells.facing), column(lambda batch: batch.shells.count)
        self.volume, self.share = column(lambda batch: batch.shells.volume), column(lambda batch: batch.shells.share)
        self.hashes, self.area = column(lambda batch: _of(batch).hashes), column(lambda batch: _of(batch).area)
        self.blocks_some = column(lambda batch: _of(batch).blocks_some)
        self.blocks_movement = column(lambda batch: _of(batch).blocks_movement)
        self.blocks_sight = column(lambda batch: _of(batch).blocks_sight)
        self._width = column(lambda batch: batch.shells.width)

    def __len__(self) -> int:
        return len(self._shell)

    @cached_property
    def roomy(self) -> Mask:
        """Which shells are closed, and high and wide enough for the agent to stand in."""
        high = self.high[:, 2] - self.low[:, 2] >= self.agent.height - INSIDE_MARGIN
        roomy: Mask = (self.facing != OPEN) & high & (self._width >= 2 * self.agent.radius)
        return roomy

    def batches(self) -> Iterator[tuple[PartBatch, Mask, Ints]]:
        """Each batch, which of its parts are present, and the row of each of its shells (-1 if it is not present)."""
        for (batch, present), rows in zip(self.store.batches(), self._rows, strict=True):
            yield batch, present, rows

    def name(self, row: int) -> str:
        batch = self._batches[self._batch[row]]
        return str(batch.names[batch.shells.part[self._shell[row]]])

    def triangles(self, row: int) -> tuple[PartBatch, Ints]:
        batch = self._batches[self._batch[row]]
        return batch, batch.shells.triangles(self._shell[row])

    def within(self, row: int, margin: float = SAMPLE_INSET) -> Mask:
        """Which shells' bounds lie within this one's, grown by `margin`."""
        return overlapping(self.high, self.low, self.low[row] - margin, self.high[row] + margin)

    def around(self, row: int) -> Mask:
        """Which shells' bounds hold this one's."""
        return overlapping(self.low, self.high, self.high[row] - SAMPLE_INSET, self.low[row] + SAMPLE_INSET)

    def touching(self, row: int, margin: float = 0.0) -> Mask:
        return overlapping(self.low, self.high, self.low[row] - margin, self.high[row] + margin)

    def chords(self, row: int, points: Floats) -> tuple[Mask, Floats, Floats]:
        """Whether each point is inside a closed shell, and the heights of the shell's faces next below and above it."""
        inside, below, above = np.zeros(len(points), bool), np.full(len(points), -np.inf), np.full(len(points), np.inf)
        near = np.flatnonzero(overlapping(points, points, self.low[row, :2], self.high[row, :2]))
        if len(near):
            batch, triangles = self.triangles(row)
            known, shell = _interiors.setdefault(batch, {}), int(self._shell[row])
            if shell not in known:
                known[shell] = _Interior(batch.soup.corners.take(triangles, 0))
            for some in batches(len(near), 4096):
                inside[near[some]], below[near[some]], above[near[some]] = known[shell].chords(points[near[some]])
        return inside, below, above

    def holds(self, row: int, points: Floats) -> Mask:
        """Whether each point is inside a closed shell."""
        inside = overlapping(points, points, self.low[row], self.high[row])
        inside[inside] = self.chords(row, points[inside])[0]
        return inside

    def samples(self, rows: Ints, count: int) -> tuple[Floats, Floats]:
        """Points (n, count, 3) on each shell, moved a little towards its middle, and their shares of its area."""
        points, areas, steps = np.zeros((len(rows), count, 3)), np.zeros((len(rows), count)), np.arange(count)
        # Steps of these two irrational numbers spread any run of points evenly over a triangle.
        out, across = np.sqrt((steps * 0.7548777 + 0.5) % 1), (steps * 0.5698403 + 0.5) % 1
        weights = np.column_stack([1 - out, out * across, out * (1 - across)])
        for index, batch in enumerate(self._batches):
            own = self._batch[rows] == index
            shells, shell = batch.shells, self._shell[rows[own], None]
            triangles = shells.order[shells.first[shell] + (2 * steps + 1) * shells.count[shell] // (2 * count)]
            points[own] = (batch.soup.corners[triangles] * weights[:, :, None]).sum(axis=2)
            areas[own] = shells.areas[triangles]
        inward = (self.low[rows] + self.high[rows])[:, None] / 2 - points
        # Along each axis, or the top of a wide slab would stay on the face that it shares with another.
        points += inward.clip(-SAMPLE_INSET, SAMPLE_INSET)
        return points, areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-30)

    @cached_property
    def _rows(self) -> list[Ints]:
        found = [np.full(len(batch.shells.count), -1) for batch in self._batches]
        for index, rows in enumerate(found):
            own = np.flatnonzero(self._batch == index)
            rows[self._shell[own]] = own
        return list(found)


def _of(batch: PartBatch) -> _Columns:
    if batch not in _columns:
        shells, soup = batch.shells, batch.soup
        movement = soup.where(lambda surface: surface.blocks_movement)
        sight = soup.where(lambda surface: surface.blocks_sight and not surface.one_sided)
        _columns[batch] = _Columns(
            mixed(batch.hashes[shells.part] + shells.number.astype(np.uint64)),
            shells.reduced(np.add, np.minimum(shells.areas, LARGEST_TRIANGLE) * movement).astype(float),
            shells.reduced(np.logical_or, movement).astype(bool),
            shells.reduced(np.logical_and, movement).astype(bool),
            shells.reduced(np.logical_and, sight).astype(bool),
        )
    return _columns[batch]


def mixed(numbers: Ints) -> Ints:
    """A hash of each unsigned 64-bit number."""
    for _ in range(2):
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return numbers


class _Interior:
    """The inside of one closed shell, found along vertical lines."""

    def __init__(self, corners: Floats) -> None:
        self._corners = corners
        self._index = BoxIndex(*bounds(corners))

    def chords(self, points: Floats) -> tuple[Mask, Floats, Floats]:
        xy = points[:, :2] + _SHIFT
        point, triangle = self._index.pairs(xy)
        corners = self._corners[triangle]
        offsets = corners[..., :2] - xy[point, None]
        weights = cross_2d(offsets[:, [1, 2, 0]], offsets[:, [2, 0, 1]])
        met = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
        point, weights, corners = point[met], weights[met], corners[met]
        heights = (weights * corners[..., 2]).sum(axis=1) / weights.sum(axis=1)
        over = heights > points[point, 2]
        below, above = np.full(len(points), -np.inf), np.full(len(points), np.inf)
        np.maximum.at(below, point[~over], heights[~over])
        np.minimum.at(above, point[over], heights[over])
        winding = np.bincount(point, np.sign(weights[:, 0]) * over, len(points))
        clear = np.minimum(points[:, 2] - below, above - points[:, 2]) > INSIDE_MARGIN
        return (winding != 0) & clear, below, above
