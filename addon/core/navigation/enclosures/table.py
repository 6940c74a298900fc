"""The shells of a whole level in one table, and what lies inside each."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Mask, batches, lengths, overlapping
from ...geometry.batch import Found, PartBatch
from ...geometry.collision import Collision
from ...geometry.mesh_shells import OPEN
from ...geometry.shells import shells_of
from ...geometry.triangles import normals
from ...snapshot import Agent
from .interior import INSIDE_MARGIN, Interior

# Metres by which a sample is moved into its own shell.
SAMPLE_INSET = 0.02
# The interiors that are kept for each batch. A forest has one for every tree.
MOST_INTERIORS = 500

_interiors: WeakKeyDictionary[PartBatch, dict[int, Interior]] = WeakKeyDictionary()


class ShellTable:
    """Every shell of a level, with the columns of `Shells`. No answer may depend on the order of the rows."""

    def __init__(self, collision: Collision, agent: Agent) -> None:
        self.store, self.agent = collision.store, agent
        self._batches = [batch for batch, _ in self.store.batches()]
        kept = [np.flatnonzero(present[shells_of(batch).part]) for batch, present in self.store.batches()]
        self._batch, self._shell = np.arange(len(kept)).repeat([len(own) for own in kept]), np.concatenate(kept)

        def column(name: str) -> NDArray[Any]:
            columns = (getattr(shells_of(batch), name) for batch in self._batches)
            return np.asfortranarray(np.concatenate([each[own] for each, own in zip(columns, kept, strict=True)]))

        self.low, self.high, self.facing, self.count = map(column, ("low", "high", "facing", "count"))
        self.volume, self.share, self.hashes, self.area = map(column, ("volume", "share", "hashes", "area"))
        self.blocks_some, self.blocks_movement = column("blocks_some"), column("blocks_movement")
        self.blocks_sight, self._width = column("blocks_sight"), column("width")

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
        return str(batch.names[shells_of(batch).part[self._shell[row]]])

    def triangles(self, row: int) -> Iterator[Found]:
        """A shell's triangles, in batches."""
        batch = self._batches[self._batch[row]]
        return map(batch.found, shells_of(batch).triangles(self._shell[row]))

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
            batch, shell = self._batches[self._batch[row]], int(self._shell[row])
            known = _interiors.setdefault(batch, {})
            interior = known[shell] = known.pop(shell) if shell in known else Interior(batch, shell)
            if len(known) > MOST_INTERIORS:
                del known[next(iter(known))]
            for some in (near[own] for own in batches(len(near), 4096)):
                inside[some], below[some], above[some] = interior.chords(batch, points[some])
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
            shells, shell = shells_of(batch), self._shell[rows[own], None]
            corners = batch.corners(shells.nth(shell, (2 * steps + 1) * shells.count[shell] // (2 * count)).ravel())
            points[own] = (corners.reshape(-1, count, 3, 3) * weights[:, :, None]).sum(axis=2)
            areas[own] = lengths(normals(corners)).reshape(-1, count)
        inward = (self.low[rows] + self.high[rows])[:, None] / 2 - points
        # Along each axis, or the top of a wide slab would stay on the face that it shares with another.
        points += inward.clip(-SAMPLE_INSET, SAMPLE_INSET)
        return points, areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-30)

    @cached_property
    def _rows(self) -> list[Ints]:
        found = [np.full(len(shells_of(batch).count), -1) for batch in self._batches]
        for index, rows in enumerate(found):
            own = np.flatnonzero(self._batch == index)
            rows[self._shell[own]] = own
        return list(found)
