"""Finds which of many boxes, seen from above, hold each of many points."""

import numpy as np

from ..arrays import Floats, Ints, spread


class BoxIndex:
    """A spatial index of boxes, as grids of several cell sizes. Each box is on one where it covers at most 5 × 5."""

    def __init__(self, low: Floats, high: Floats) -> None:
        self._low, self._high = np.ascontiguousarray(low[:, :2].T), np.ascontiguousarray(high[:, :2].T)
        rank = np.ceil(np.log2(np.maximum((self._high - self._low).max(axis=0), 0.01)) / 2)
        self._grids: list[tuple[float, Ints, Ints]] = []
        for own_rank in np.unique(rank):
            cell, boxes = float(4.0 ** (own_rank - 1)), np.flatnonzero(rank == own_rank)
            first, last = (np.floor(bound[:, boxes] / cell).astype(np.int64) for bound in (self._low, self._high))
            across, along = last - first + 1
            owner, offset = spread(np.zeros(len(boxes), np.intp), across * along)
            dy, dx = np.divmod(offset, across[owner])
            keys = _cell_keys(first[0, owner] + dx, first[1, owner] + dy)
            order = np.argsort(keys, kind="stable")
            self._grids.append((cell, keys[order], boxes[owner[order]]))

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """The point index and box index of every pair in which the box holds the point."""
        x, y = points[:, 0], points[:, 1]
        found: list[tuple[Ints, Ints]] = [(np.zeros(0, np.intp), np.zeros(0, np.intp))]
        for cell, keys, boxes in self._grids:
            wanted = _cell_keys(np.floor(x / cell).astype(np.int64), np.floor(y / cell).astype(np.int64))
            first = np.searchsorted(keys, wanted)
            point, entry = spread(first, np.searchsorted(keys, wanted, side="right") - first)
            found.append((point, boxes[entry]))
        point, box = map(np.concatenate, zip(*found, strict=True))
        x, y = x[point], y[point]
        holds = (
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


def _cell_keys(x: Ints, y: Ints) -> Ints:
    return (y << 32) + x
