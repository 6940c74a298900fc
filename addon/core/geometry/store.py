"""A level's triangles, stored in batches so that an edit rebuilds only the parts that it changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, overlapping
from ..snapshot import Part
from .batch import PartBatch
from .instancing import instanced_meshes
from .triangles import triangle_count

# Past this share of edited triangles, starting afresh is cheaper than patching.
MOST_PATCHED = 0.15


@dataclass(frozen=True, eq=False)
class GeometryStore:
    """A level's geometry: the parts of `base` that are still `present`, and all the parts of `extras`.

    `instanced` has the keys of the meshes that every batch keeps as instances.
    """

    base: PartBatch
    present: Mask
    instanced: frozenset[bytes]
    extras: tuple[PartBatch, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "GeometryStore":
        instanced = instanced_meshes(parts)
        base = PartBatch(parts, instanced)
        return cls(base, np.ones(len(base.parts), bool), instanced)

    def edited(self, parts: Sequence[Part]) -> "GeometryStore":
        """A store of `parts` that reuses this one's base batch, unless too much of it has changed."""
        wanted, had = {part.key for part in parts}, {part.key for part in self.base.parts}
        present = np.array([part.key in wanted for part in self.base.parts], dtype=bool)
        added = [part for part in parts if part.key not in had]
        removed = [self.base.parts[index] for index in np.flatnonzero(~present)]
        touched = triangle_count(added + removed)
        if touched > MOST_PATCHED * self.base.copies.size.sum() or instanced_meshes(parts) != self.instanced:
            return GeometryStore.of(parts)
        return GeometryStore(self.base, present, self.instanced).plus(added)

    def plus(self, parts: Sequence[Part]) -> "GeometryStore":
        """The store with more parts. Those that move from frame to frame may repeat meshes of their own."""
        if not parts:
            return self
        return replace(self, extras=(*self.extras, PartBatch(parts, self.instanced | instanced_meshes(parts))))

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
