"""Finds which of many points, seen from above, lie in each of many boxes."""

import math

import numpy as np

from ..arrays import Floats, Ints, spread


class PointIndex:
    """A spatial index of one or more points: strips along X with as many points each, sorted by their X."""

    def __init__(self, points: Floats) -> None:
        by_y, size = np.argsort(points[:, 1]), math.isqrt(len(points))
        x, y = points[by_y, 0], points[by_y, 1]
        self._bottoms, self._tops = y[::size], np.append(y[size - 1 : -1 : size], y[-1])
        self._left, self._width = x.min(), x.max() - x.min()
        keys = self._keys(np.arange(len(x)) // size, x)
        order = np.argsort(keys)
        self._sorted, self._numbers = keys[order], by_y[order]

    def pairs(self, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """The point index and box index of every pair in which the box holds the point, and of some that are near."""
        box, first, counts = self._ranges(low, high)
        owner, entry = spread(first, counts)
        return self._numbers[entry], box[owner]

    def boxes_in_use(self, low: Floats, high: Floats) -> Ints:
        """The boxes that `pairs` would list."""
        box, _, counts = self._ranges(low, high)
        return np.flatnonzero(np.bincount(box, counts, len(low)))

    def _ranges(self, low: Floats, high: Floats) -> tuple[Ints, Ints, Ints]:
        first = np.searchsorted(self._tops, low[:, 1])
        box, strip = spread(first, np.searchsorted(self._bottoms, high[:, 1], side="right") - first)
        first = np.searchsorted(self._sorted, self._keys(strip, low[box, 0]))
        return box, first, np.searchsorted(self._sorted, self._keys(strip, high[box, 0]), side="right") - first

    def _keys(self, strip: Ints, x: Floats) -> Floats:
        keys: Floats = strip * (self._width + 3) + np.minimum(np.maximum(x - self._left, -1), self._width + 1)
        return keys
