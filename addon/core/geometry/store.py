"""A level's triangles, stored in batches so that an edit rebuilds only the parts that it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, group_starts
from ..snapshot import Part
from .solids import Shells, find_shells
from .triangles import bounds, flatten, triangle_count

# Past this share of edited triangles, starting afresh is cheaper than patching.
MOST_PATCHED = 0.15


class PartBatch:
    """Parts flattened into one triangle soup. `low`, `high`, `names` and `hashes` have one entry per part."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = [part for part in parts if len(part.mesh.triangles) and len(part.matrices)]
        self.soup = flatten(self.parts)
        self.names = np.array([part.name for part in self.parts], dtype=object)
        self.hashes = np.frombuffer(b"".join(part.key[:8] for part in self.parts), dtype=np.uint64)
        self.triangle_low, self.triangle_high = bounds(self.soup.corners)
        self.low, self.high = np.zeros((2, len(self.parts), 3))
        if self.parts:
            starts = group_starts(self.soup.part)
            self.low[self.soup.part[starts]] = np.minimum.reduceat(self.triangle_low, starts)
            self.high[self.soup.part[starts]] = np.maximum.reduceat(self.triangle_high, starts)

    @cached_property
    def shells(self) -> Shells:
        return find_shells(self.parts, self.soup, self.triangle_low, self.triangle_high)

    def triangles_within(self, low: Floats, high: Floats) -> Ints:
        """The triangles whose bounds touch the box."""
        near = np.flatnonzero(overlapping(self.low, self.high, low, high)[self.soup.part])
        return near[overlapping(self.triangle_low.take(near, 0), self.triangle_high.take(near, 0), low, high)]


@dataclass(frozen=True, eq=False)
class GeometryStore:
    """A level's geometry: the parts of `base` that are still `present`, and all the parts of `extras`."""

    base: PartBatch
    present: Mask
    extras: tuple[PartBatch, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "GeometryStore":
        base = PartBatch(parts)
        return cls(base, np.ones(len(base.parts), bool))

    def edited(self, parts: Sequence[Part]) -> "GeometryStore":
        """A store of `parts` that reuses this one's base batch, unless too much of it has changed."""
        wanted, had = {part.key for part in parts}, {part.key for part in self.base.parts}
        present = np.array([part.key in wanted for part in self.base.parts], dtype=bool)
        added = [part for part in parts if part.key not in had]
        touched = added + [self.base.parts[index] for index in np.flatnonzero(~present)]
        if triangle_count(touched) > MOST_PATCHED * len(self.base.soup.part):
            return GeometryStore.of(parts)
        return GeometryStore(self.base, present).plus(added)

    def plus(self, parts: Sequence[Part]) -> "GeometryStore":
        return replace(self, extras=(*self.extras, PartBatch(parts))) if parts else self

    def batches(self) -> Iterator[tuple[PartBatch, Mask]]:
        """Each batch, and which of its parts are present."""
        yield self.base, self.present
        for extra in self.extras:
            yield extra, np.ones(len(extra.parts), bool)

    def key_within(self, low: Floats, high: Floats) -> int:
        """A hash of the parts whose bounds touch the box; 0 if there are none."""
        sums = (
            int(batch.hashes[present & overlapping(batch.low, batch.high, low, high)].sum())
            for batch, present in self.batches()
        )
        return sum(sums) % 2**64

    @cached_property
    def key(self) -> int:
        return self.key_within(np.full(3, -np.inf), np.full(3, np.inf))


def overlapping(lows: Floats, highs: Floats, low: Floats, high: Floats) -> Mask:
    """Which of many boxes touch one box, which may have fewer axes than they do."""
    touches = np.ones(len(lows), bool)
    for axis in range(len(low)):
        touches &= (lows[:, axis] <= high[axis]) & (highs[:, axis] >= low[axis])
    return touches
