"""Array type aliases, and the small numpy helpers that the core shares."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Vec3 = tuple[float, float, float]

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def vec3(point: Any) -> Vec3:
    return (float(point[0]), float(point[1]), float(point[2]))


def lengths(vectors: Floats) -> Floats:
    """Length along the last axis; several times faster than `np.linalg.norm`."""
    return np.sqrt(dots(vectors, vectors))


def along(polyline: Floats) -> Floats:
    """The distance along a polyline from its start to each of its points."""
    return np.concatenate([[0], np.cumsum(lengths(np.diff(polyline, axis=0)))])


def interpolated(at: ArrayLike, marks: ArrayLike, points: Floats) -> Floats:
    """The points of a polyline at each of `at`. `marks` has the distance or the time of each of its own `points`."""
    return np.column_stack([np.interp(np.asarray(at), np.asarray(marks), column) for column in points.T])


def true_runs(mask: Mask) -> Ints:
    """The start and stop (n, 2) of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def cross_2d(a: Floats, b: Floats) -> Floats:
    """The cross product's Z: positive where `b` is left of `a`. (`np.cross` refuses 2-D vectors on numpy 2.5.)"""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Expands many ranges at once. Returns, for each element, the index of its range and its value."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def rows_of(columns: Sequence[NDArray[Any]], which: Ints | Mask | slice) -> list[NDArray[Any]]:
    """The same rows of each of some arrays; several times faster than indexing each."""
    if isinstance(which, slice):
        return [column[which] for column in columns]
    indices = np.flatnonzero(which) if which.dtype == bool else which
    return [column.take(indices, 0) for column in columns]


def group_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    first = np.ones(len(keys), dtype=bool)
    first[1:] = keys[1:] != keys[:-1]
    return np.flatnonzero(first)


def sorting_order(keys: Ints) -> Ints:
    """The stable order of the keys. numpy sorts many of 16 bits ten times as fast, so wider ones go 16 at a time."""
    if len(keys) <= 500 or keys.dtype.kind != "i" or (span := int(keys.max()) - int(keys.min())) >> 48:
        return np.argsort(keys, kind="stable")
    keys = keys.astype(np.int64, copy=False) - keys.min()
    order = np.argsort(keys.astype(np.uint16), kind="stable")
    for shift in range(16, span.bit_length(), 16):
        order = order[np.argsort((keys >> shift).astype(np.uint16)[order], kind="stable")]
    return order


def distinct(keys: Ints) -> Ints:
    """The distinct keys, sorted; faster than `np.unique`."""
    keys = keys[sorting_order(keys)]
    return keys[group_starts(keys)]


def least_per_group(keys: Ints, values: Floats) -> Ints:
    """For each distinct key, in order, the index of its smallest value; the earliest on a tie."""
    if not len(keys):
        return np.zeros(0, dtype=np.intp)
    order = sorting_order(keys)
    starts, ordered = group_starts(keys[order]), values[order]
    least = np.repeat(np.minimum.reduceat(ordered, starts), np.diff(starts, append=len(keys)))
    winners = order[ordered == least]
    first: Ints = winners[group_starts(keys[winners])]
    return first


def least_by_key(keys: Ints, values: Floats, count: int) -> Floats:
    """For each key below `count`, its smallest value, or infinity."""
    least = np.full(count, np.inf)
    np.minimum.at(least, keys, values)
    return least


def components(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` nodes, the lowest node that the edges `first`-`second` join it to."""
    label = np.arange(count)
    while True:
        first, second = label[first], label[second]
        apart = first != second
        if not apart.any():
            return label
        first, second = first[apart], second[apart]
        label[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(jumped := label[label], label):
            label = jumped


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` items, `size` at a time."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def batches_by_total(sizes: Ints, most: int) -> Iterator[slice]:
    """Slices that cover items of these `sizes`. Each comes to at most `most`, or else is one item."""
    ends, start = np.cumsum(sizes), 0
    while start < len(sizes):
        stop = max(int(np.searchsorted(ends, ends[start] - sizes[start] + most, side="right")), start + 1)
        yield slice(start, stop)
        start = stop


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where each of some runs begins, if they are laid end to end."""
    return np.cumsum(sizes, dtype=np.int64) - np.asarray(sizes, np.int64)


def evenly_spread(count: int, most: int) -> Ints:
    """At most `most` indices below `count`, from the first to the last."""
    indices: Ints = np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
    return indices


def groups(keys: NDArray[Any]) -> list[Ints]:
    """The indices that share each distinct key, in the keys' order."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, group_starts(keys[order])[1:]) if len(keys) else []


def distinct_rows(rows: Floats) -> tuple[Floats, Ints]:
    """The distinct rows, sorted, and which of them each row is."""
    order = np.lexsort(rows.T[::-1])
    new = np.ones(len(rows), bool)
    new[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    number = np.empty(len(rows), np.intp)
    number[order] = np.cumsum(new) - 1
    return rows[order[new]], number


def row_numbers(columns: Sequence[Ints]) -> Ints:
    """For rows of whole numbers, given by column, which of the sorted distinct rows each is. It sorts only once."""
    keys: Any = 0
    size = 1
    for column in columns:
        if not len(column):
            return np.zeros(0, np.intp)
        span = int(column.max()) - int(column.min()) + 1
        if size * span >> 62:
            keys, column = (np.unique(own, return_inverse=True)[1] for own in (keys, column))
            size = span = len(column)
        keys, size = keys * span + (column.astype(np.int64) - column.min()), size * span
    order, numbers = sorting_order(keys), np.empty(len(keys), np.intp)
    numbers[order] = np.cumsum(np.diff(keys[order], prepend=keys[order[0]]) != 0)
    return numbers


def first_of_each(rows: Floats) -> Ints:
    """The index at which each distinct row first appears, in the rows' sorted order."""
    return np.unique(distinct_rows(rows)[1], return_index=True)[1]


def dots(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    product: Floats = a[..., 0] * b[..., 0]
    for axis in range(1, a.shape[-1]):
        product += a[..., axis] * b[..., axis]
    return product


def unit(vectors: Floats) -> Floats:
    """The vectors scaled to length 1 along the last axis; zero stays zero."""
    scaled: Floats = vectors / np.maximum(lengths(vectors), 1e-30)[..., None]
    return scaled


def raised(points: Floats, height: float | Floats) -> Floats:
    """A copy of the points, moved up by `height`."""
    copy = np.array(points, dtype=float)
    copy[..., 2] += height
    return copy


def overlapping(lows: Floats, highs: Floats, low: Floats, high: Floats) -> Mask:
    """Which of many boxes touch one box, which may have fewer axes than they do."""
    touches = np.ones(len(lows), bool)
    for axis in range(len(low)):
        touches &= (lows[:, axis] <= high[axis]) & (highs[:, axis] >= low[axis])
    return touches


def mixed(numbers: Ints) -> Ints:
    """A hash of each unsigned 64-bit number."""
    for _ in range(2):
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return numbers
