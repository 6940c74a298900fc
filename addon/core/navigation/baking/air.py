"""The air of one tile: the stretches of each column that are high enough for a crouch."""

from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask
from .grid import LIMIT_TOLERANCE, Grid
from .raster import COLUMN, HEIGHT_BITS, HEIGHT_QUANTUM, ZERO_HEIGHT, Fragments, quanta

SKY = np.iinfo(np.int64).max


class KeyIndex:
    """Sorted keys, of which the last is `SKY`, and where each column's begin."""

    def __init__(self, keys: Ints, grid: Grid) -> None:
        self._keys = keys
        self._firsts = np.bincount((keys[:-1] >> HEIGHT_BITS) + 1, minlength=(grid.width + 1) ** 2).cumsum()

    def at_or_above(self, wanted: Ints) -> Ints:
        """For each wanted key, the first that is at least as high."""
        # A column has few keys, so stepping up it beats a search of them all.
        shape, wanted = wanted.shape, wanted.ravel()
        # With "wrap", numpy takes twice as fast.
        found = self._firsts.take(wanted >> HEIGHT_BITS, mode="wrap")
        while 4 * np.count_nonzero(short := self._keys.take(found, mode="wrap") < wanted) > len(wanted):
            found += short
        low = np.flatnonzero(short)
        while len(low):
            found[low] = higher = found.take(low) + 1
            low = low.compress(self._keys.take(higher) < wanted.take(low))
        indices: Ints = found.reshape(shape)
        return indices


class Air:
    """Spans of air, in order. Each runs from the key `floors[i]` to the key `ceilings[i]`.

    The span over a column runs on through any empty ones, up to the lowest fragment of the next. A floor is `walkable`
    if it can be stood on and is not inside a solid. `step` is how many quanta can be stepped from it.
    """

    def __init__(self, fragments: Fragments, grid: Grid) -> None:
        self.stride, self._grid = fragments.stride, grid
        self.least = quanta(grid.agent.least_height - LIMIT_TOLERANCE)
        highest, bottom = np.maximum.accumulate(fragments.top), fragments.bottom
        # The fragment under each span. The first span, under them all, has none.
        under = np.flatnonzero(np.concatenate([[True], bottom[1:] - highest[:-1] >= self.least, [True]])) - 1
        self.floors, self.ceilings = highest.take(under), bottom.take(under + 1, mode="clip")
        self.floors[0], self.ceilings[-1] = -COLUMN, SKY

        # Anything up to a step above a walkable face, such as a rail or a kerb, is stood on too.
        faces, others = np.flatnonzero(fragments.walkable), np.flatnonzero(~fragments.walkable.take(under))
        ground = under.copy()
        ground[others] = faces[np.searchsorted(faces, under[others]) - 1]
        self.step = fragments.step.take(fragments.source.take(ground))
        self.walkable: Mask = (self.floors - fragments.top.take(ground) <= self.step) & (ground <= under)
        self.walkable[0] = False
        if fragments.entering.any():
            depth = np.cumsum(fragments.entering, dtype=np.int32)[under]
            depth[0] = 0
            # Each column starts afresh, since the top of a solid may be left out if it is out of reach overhead.
            skies = np.flatnonzero((self.floors ^ self.ceilings) >> HEIGHT_BITS != 0)
            self.walkable[1:] &= depth[1:] <= depth[skies[:-1]].repeat(np.diff(skies))

    def columns(self, x: Floats | Ints, y: Floats | Ints) -> Ints:
        """The key at the foot of the column that holds each point, in cells. Past the margin it is the nearest."""
        x, y = (along.astype(np.int32).clip(0, self._grid.width - 1) for along in (x, y))
        keys: Ints = (y * self.stride + x).astype(np.int64) << HEIGHT_BITS
        return keys

    def reaching(self, heads: Ints) -> Ints:
        """For each key, the lowest span in its column whose ceiling is at least that high."""
        return self._by_ceiling.at_or_above(heads)

    def points(self, spans: Ints) -> Floats:
        """The middle (..., 3) of each span's floor, with X and Y in cells and Z in metres."""
        cell, height = np.divmod(self.floors[spans], COLUMN)
        y, x = np.divmod(cell, self.stride)
        return np.stack([x + 0.5, y + 0.5, (height - ZERO_HEIGHT) * HEIGHT_QUANTUM], axis=-1)

    @cached_property
    def _by_ceiling(self) -> KeyIndex:
        return KeyIndex(self.ceilings, self._grid)
