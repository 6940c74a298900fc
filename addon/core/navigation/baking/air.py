"""The air of one tile: the stretches of each column that are high enough for a crouch."""

import numpy as np

from ...arrays import Floats, Ints
from .grid import LIMIT_TOLERANCE, Grid
from .raster import COLUMN, HEIGHT_BITS, HEIGHT_QUANTUM, ZERO_HEIGHT, Fragments, quanta


class Air:
    """Spans of air, in order. Each runs from the key `floors[i]`, walkable or not, to the key `ceilings[i]`.

    The span over a column runs on through any empty ones, up to the lowest fragment of the next.
    """

    def __init__(self, fragments: Fragments, grid: Grid) -> None:
        self._stride, self._width = fragments.stride, grid.width
        self.least = quanta(grid.agent.least_height - LIMIT_TOLERANCE)
        found = np.flatnonzero(fragments.ceiling - fragments.highest >= self.least)
        self.floors = np.append(-COLUMN, fragments.highest[found])
        self.ceilings = np.append(fragments.bottom[0], fragments.ceiling[found])
        cells = grid.width * self._stride
        ending = np.bincount((self.ceilings >> HEIGHT_BITS).clip(max=cells), minlength=cells + 1)
        self._firsts = np.cumsum(ending) - ending

    def columns(self, x: Floats | Ints, y: Floats | Ints) -> Ints:
        """The key at the foot of the column that holds each point, in cells. Past the margin it is the nearest."""
        x, y = (along.astype(np.int64).clip(0, self._width - 1) for along in (x, y))
        keys: Ints = (y * self._stride + x) << HEIGHT_BITS
        return keys

    def reaching(self, heads: Ints) -> Ints:
        """For each key, the lowest span in its column whose ceiling is at least that high."""
        # A column has few spans, so stepping up it beats a search of them all.
        shape, heads = heads.shape, heads.ravel()
        spans = self._firsts.take(heads >> HEIGHT_BITS)
        for _ in range(2):
            spans += self.ceilings.take(spans) < heads
        low = np.flatnonzero(self.ceilings.take(spans) < heads)
        while len(low):
            spans[low] = higher = spans.take(low) + 1
            low = low[self.ceilings.take(higher) < heads.take(low)]
        found: Ints = spans.reshape(shape)
        return found

    def over(self, floors: Ints) -> Ints:
        """The span that starts at each key of a floor."""
        return np.searchsorted(self.floors, floors)

    def points(self, spans: Ints) -> Floats:
        """The middle (..., 3) of each span's floor, with X and Y in cells and Z in metres."""
        cell, height = np.divmod(self.floors[spans], COLUMN)
        y, x = np.divmod(cell, self._stride)
        return np.stack([x + 0.5, y + 0.5, (height - ZERO_HEIGHT) * HEIGHT_QUANTUM], axis=-1)
