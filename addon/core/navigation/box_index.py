"""Finds which of many boxes, seen from above, hold each of many points."""

import numpy as np

from ..arrays import Floats, Ints, group_starts, sorting_order, spread


class _Level:
    """Some boxes on one grid: for each cell that any of them covers, those that do."""

    def __init__(self, cell: float, boxes: Ints, low: Floats, high: Floats) -> None:
        first, last = (np.floor(bound.take(boxes, 1) / cell).astype(np.int64) for bound in (low, high))
        self._cell, self._first = cell, first.min(axis=1)
        # One more each way, to stand for all that is outside.
        self._size = last.max(axis=1) - self._first + 2
        (x, y), (across, along) = first - self._first[:, None], last - first + 1
        box, row = spread(y, along)
        entry, keys = spread(row * self._size[0] + x[box], across[box])
        order = sorting_order(keys)
        self._boxes, keys = boxes[box].astype(np.int32)[entry[order]], keys[order]
        starts = group_starts(keys)
        self._keys, self._starts = keys[starts], np.append(starts, len(keys))

    def pairs(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """Each point, with each box that covers its cell."""
        column, row = (
            (np.floor(along / self._cell).astype(np.int64) - first).clip(-1, size - 1)
            for along, first, size in zip((x, y), self._first, self._size, strict=True)
        )
        wanted = row * self._size[0] + column
        cell = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
        first = self._starts[cell]
        point, entry = spread(first, (self._starts[cell + 1] - first) * (self._keys[cell] == wanted))
        return point, self._boxes[entry]


class BoxIndex:
    """A spatial index of boxes, as grids of several cell sizes. Each box is on one where it covers at most 5 × 5."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._low, self._high = np.ascontiguousarray(low[:, :2].T), np.ascontiguousarray(high[:, :2].T)
        rank = np.ceil(np.log2(np.maximum((self._high - self._low).max(axis=0), 0.01)) / 2)
        self._levels = [
            _Level(float(4.0 ** (own - 1)), np.flatnonzero(rank == own), self._low, self._high)
            for own in np.unique(rank)
        ]

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """The point index and box index of every pair in which the box holds the point."""
        x, y = np.ascontiguousarray(points[:, :2].T)
        found = [(np.zeros(0, np.intp), np.zeros(0, np.intp)), *(level.pairs(x, y) for level in self._levels)]
        point, box = map(np.concatenate, zip(*found, strict=True))
        x, y = x[point], y[point]
        holds = np.flatnonzero(
            (x >= self._low[0][box]) & (x <= self._high[0][box]) & (y >= self._low[1][box]) & (y <= self._high[1][box])
        )
        return point[holds], box[holds]


def touching_pairs(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> tuple[Ints, Ints]:
    """The indices of every pair of a box and an `other` box that touch, on all of their axes."""
    boxes = (low, high), (other_low, other_high)
    sizes = [(most - least)[:, :2].max(axis=1) for least, most in boxes]
    found = []
    # The centre of the smaller box of a pair is in the larger one, grown by half its size.
    for large, is_larger in ((0, np.greater_equal), (1, np.greater)):
        (least, most), grow = boxes[large], sizes[large][:, None] / 2 + 1e-9
        small, box = BoxIndex(least - grow, most + grow).pairs(np.add(*boxes[1 - large]) / 2)
        kept = is_larger(sizes[large][box], sizes[1 - large][small])
        found.append((small[kept], box[kept]) if large else (box[kept], small[kept]))
    one, other = map(np.concatenate, zip(*found, strict=True))
    touch = ((low[one] <= other_high[other]) & (high[one] >= other_low[other])).all(axis=1)
    return one[touch], other[touch]
