"""Triangles cut into fragments: one for each cell that a triangle touches, with the heights that it spans there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...arrays import Floats, Ints, Mask, group_starts, lengths, spread
from ...geometry.triangles import normals
from ..enclosures.kinds import SHEET, SOLID
from .grid import LIMIT_TOLERANCE, Grid, Triangles

# A key is a cell's number above a height in whole quanta, so sorting keys sorts each column from the bottom up.
HEIGHT_QUANTUM = 1e-4
HEIGHT_BITS = 37
ZERO_HEIGHT = 1 << (HEIGHT_BITS - 2)
COLUMN = 1 << HEIGHT_BITS
# At a crest, a cell takes the height of the plateau that only touches it, which is this many cells up the slope.
CREST_CELLS = 1.5


def quanta(metres: float) -> int:
    """A height in whole units of `HEIGHT_QUANTUM`."""
    return round(metres / HEIGHT_QUANTUM)


class Slicer:
    """Cuts triangles across one axis. Their corners are sorted along it: first, middle, last."""

    def __init__(self, corners: Floats, axis: int) -> None:
        order = np.argsort(corners[:, :, axis], axis=1) + 3 * np.arange(len(corners))[:, None]
        self._values = np.ascontiguousarray(corners.reshape(-1, 3).take(order, 0).transpose(2, 1, 0))
        self.first, self._middle, self.last = self._values[axis]
        spans = np.stack([self.last - self.first, self._middle - self.first, self.last - self._middle])
        self._per_span = np.divide(1, spans, out=np.zeros_like(spans), where=spans > 1e-12)

    def strips(self, which: Ints, width: int) -> tuple[Ints, Ints, Ints]:
        """Each whole-numbered strip below `width` that a triangle touches: triangle, strip, and count per triangle."""
        first = np.maximum(np.floor(self.first[which]), 0).astype(np.intp)
        counts = np.maximum(np.minimum(np.floor(self.last[which]), width - 1).astype(np.intp) - first + 1, 0)
        owner, strip = spread(first, counts)
        return which[owner], strip, counts

    def extents(self, triangle: Ints, strip: Ints, axes: tuple[int, ...]) -> list[tuple[Floats, Floats]]:
        """For each of `axes`, the lowest and highest value that each triangle has within its strip."""
        first, middle, last = self.first[triangle], self._middle[triangle], self.last[triangle]
        start, end = np.maximum(strip, first), np.minimum(strip + 1, last)
        long, before, after = (per_span[triangle] for per_span in self._per_span)
        on_long = (start - first) * long, (end - last) * long
        # The short sides bend at the middle corner: where the strip starts and ends, and nearest to the bend.
        start, end = start - middle, end - middle
        on_short = [
            (np.minimum(at, 0) * before, np.maximum(at, 0) * after)
            for at in (start, end, np.minimum(np.maximum(start, 0), end))
        ]
        extents = []
        for axis in axes:
            a, b, c = (values[triangle] for values in self._values[axis])
            rise, rise_before, rise_after = c - a, b - a, c - b
            low, high = a + on_long[0] * rise, c + on_long[1] * rise
            low, high = np.minimum(low, high), np.maximum(low, high)
            for share_before, share_after in on_short:
                value = b + share_before * rise_before + share_after * rise_after
                np.minimum(low, value, out=low)
                np.maximum(high, value, out=high)
            extents.append((low, high))
        return extents

    def chords(self, triangle: Ints, at: Floats, axis: int) -> tuple[Floats, Floats]:
        """Where each triangle starts and ends along `axis` on the line `at`; an empty range if it misses the line."""
        first, middle = self.first[triangle], self._middle[triangle]
        long, before, after = (per_span[triangle] for per_span in self._per_span)
        a, b, c = (values[triangle] for values in self._values[axis])
        on_long = a + (at - first) * long * (c - a)
        on_short = b + (at - middle) * np.where(at < middle, before * (b - a), after * (c - b))
        low, high = np.minimum(on_long, on_short), np.maximum(on_long, on_short)
        return low, np.where((at >= first) & (at < self.last[triangle]), high, low)


@dataclass(frozen=True, eq=False)
class Fragments:
    """The fragments of one tile, sorted by `bottom`. That and `top` are keys of a cell and a height.

    `entering` is 1 where going up through a cell's centre enters a solid, -1 on leaving.
    `source` numbers what each was cut from. `step` is per source: the quanta that can be stepped from it.
    `extents` gives the bounds (4, n) of sources in the cells at X and Y, and may overshoot the cell.
    """

    bottom: Ints
    top: Ints
    source: Ints
    walkable: Mask
    entering: Ints
    step: Ints
    stride: int
    extents: Callable[[Ints, Ints, Ints], Floats]

    @cached_property
    def highest(self) -> Ints:
        """Per fragment, the highest top so far. Any air above it starts there."""
        return np.maximum.accumulate(self.top)

    @cached_property
    def ceiling(self) -> Ints:
        """Per fragment, the bottom of the next, which under an open sky is in a later column."""
        return np.append(self.bottom[1:], np.iinfo(np.int64).max)

    @cached_property
    def highest_walkable(self) -> Ints:
        return np.maximum.accumulate(self.top * self.walkable)

    def in_columns(self, wanted: Mask) -> "Fragments":
        """The fragments of some columns alone. `wanted` has an entry for each cell's number."""
        own = np.flatnonzero(wanted[self.bottom >> HEIGHT_BITS])
        columns = ("bottom", "top", "source", "walkable", "entering")
        return replace(self, **{name: getattr(self, name)[own] for name in columns})

    def bounds_within(self, low: Ints, high: Ints, *, walkable: bool = False) -> Floats:
        """For ranges of keys in one column each, the box (4, n) round the fragments that reach into them, or NaN."""
        first = np.searchsorted(self.bottom, high & ~(COLUMN - 1))
        owner, fragment = spread(first, np.searchsorted(self.bottom, high, side="right") - first)
        reaches = (self.top[fragment] >= low[owner]) & (self.walkable[fragment] | (not walkable))
        owner, union = owner[reaches], np.full((4, len(low)), np.nan)
        if len(owner):
            boxes, starts = self.boxes(fragment[reaches]), group_starts(owner)
            union[:2, owner[starts]] = np.minimum.reduceat(boxes[:2], starts, axis=1)
            union[2:, owner[starts]] = np.maximum.reduceat(boxes[2:], starts, axis=1)
        return union

    def boxes(self, which: Ints | slice) -> Floats:
        """The bounds (4, n), in cells, of each fragment within its cell: least X, least Y, most X, most Y."""
        y, x = np.divmod(self.bottom[which] >> HEIGHT_BITS, self.stride)
        cell = np.stack([x, y, x, y])
        boxes: Floats = np.minimum(np.maximum(self.extents(self.source[which], x, y), cell), cell + 1)
        return boxes


def faces(triangles: Triangles, grid: Grid) -> tuple[Floats, Mask]:
    """Unit normals, and which triangles can be stood on. An open sheet has no wrong side, so either may be up."""
    normal = normals(triangles.corners)
    normal /= np.maximum(lengths(normal), 1e-30)[:, None]
    upness = np.where(triangles.kinds == SHEET, abs(normal[:, 2]), normal[:, 2])
    return normal, (upness >= grid.least_upness) & ~triangles.scenery


def cut_up(triangles: Triangles, origin: Ints, grid: Grid) -> Fragments:
    """The fragments in the square of `grid.width` cells that starts at cell `origin`."""
    normal, walkable = faces(triangles, grid)
    corners = triangles.corners.copy()
    corners[..., :2] = grid.to_cells(corners[..., :2]) - origin
    corners[..., 2] = corners[..., 2] / HEIGHT_QUANTUM + (ZERO_HEIGHT + 0.5)
    upright = abs(normal[:, 2]) < 1e-6
    rise = normal[:, :2] * (-grid.cell / HEIGHT_QUANTUM / np.where(upright, np.inf, normal[:, 2]))[:, None]
    at_first_centre = corners[:, 0, 2] + np.einsum("ij,ij->i", rise, 0.5 - corners[:, 0, :2])
    entering = np.where((triangles.kinds == SOLID) & (normal[:, 2] != 0), np.where(normal[:, 2] < 0, 1, -1), 0)
    raster = _Raster(
        Slicer(corners, 1), Slicer(corners, 0), grid.width, rise, at_first_centre, entering.astype(np.int8)
    )

    gentle = abs(normal[:, 2]) >= grid.least_upness
    half_span = np.where(upright, np.inf, abs(rise).sum(axis=1) / 2)
    step = np.maximum(CREST_CELLS * abs(rise).sum(axis=1), quanta(grid.agent.climb)) + quanta(LIMIT_TOLERANCE)
    step = step.clip(max=COLUMN >> 4).astype(np.int64)
    # Of faces at one height the last counts, and that must not depend on the order of the triangles.
    layers = np.flatnonzero(gentle)[np.argsort(step[gentle], kind="stable")]
    pieces = raster.cut(layers, None), raster.cut(np.flatnonzero(~gentle), half_span)
    bottom, top, triangle, crossing = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(bottom, kind="stable")
    triangle = triangle[order]
    extents = partial(_extents, raster.rows, raster.columns)
    return Fragments(
        bottom[order], top[order], triangle, walkable[triangle], crossing[order], step, raster.stride, extents
    )


def _extents(rows: Slicer, columns: Slicer, triangle: Ints, x: Ints, y: Ints) -> Floats:
    ((x_low, x_high),), ((y_low, y_high),) = rows.extents(triangle, y, (0,)), columns.extents(triangle, x, (1,))
    return np.stack([x_low, y_low, x_high, y_high])


@dataclass(frozen=True, eq=False)
class _Raster:
    """Cuts one tile's triangles into fragments. X and Y are in cells, and heights in quanta."""

    rows: Slicer
    columns: Slicer
    width: int
    rise: Floats
    at_first_centre: Floats
    entering: Ints

    @property
    def stride(self) -> int:
        """Cell numbers per row: one more than the width, so that the end of a row does not neighbour the next."""
        return self.width + 1

    def cut(self, which: Ints, half_span: Floats | None) -> tuple[Ints, Ints, Ints, Ints]:
        """The `bottom`, `top`, `triangle` and `entering` of the fragments of the triangles `which`.

        Gentle faces have no `half_span`: each is a thin layer at the height of the cell's centre.
        """
        triangle, y, _ = self.rows.strips(which, self.width)
        (x_low, x_high), (z_low, z_high) = self.rows.extents(triangle, y, (0, 2))
        first = np.maximum(np.floor(x_low), 0).astype(np.intp)
        counts = np.maximum(np.minimum(np.floor(x_high), self.width - 1).astype(np.intp) - first + 1, 0)
        x = np.arange(counts.sum()) + (first - np.cumsum(counts) + counts).repeat(counts)
        at_row_start = self.at_first_centre[triangle] + self.rise[triangle, 1] * y
        centre = at_row_start.repeat(counts) + self.rise[triangle, 0].repeat(counts) * x
        z_low, z_high, owner = z_low.repeat(counts), z_high.repeat(counts), triangle.repeat(counts)
        column = ((y * self.stride).repeat(counts) + x).astype(np.int64) << HEIGHT_BITS
        if half_span is None:
            bottom = top = column + np.minimum(np.maximum(centre, z_low), z_high).astype(np.int64)
        else:
            across_low, across_high = self._column_heights(which, owner, x)
            half = half_span[owner]
            z_low, z_high = np.maximum(z_low, across_low), np.minimum(z_high, across_high)
            bottom = column + np.minimum(np.maximum(centre - half, z_low), z_high).astype(np.int64)
            top = np.maximum(column + np.minimum(centre + half, z_high).clip(0).astype(np.int64), bottom)
        return bottom, top, owner, self._crossings(triangle, y, counts, x)

    def _column_heights(self, which: Ints, owner: Ints, x: Ints) -> tuple[Floats, Floats]:
        """The lowest and highest that each fragment's triangle is in its strip of X.

        Together with the heights in the row, these bound a wall's heights in a cell without clipping to it.
        """
        triangle, strip, counts = self.columns.strips(which, self.width)
        ((low, high),) = self.columns.extents(triangle, strip, (2,))
        offset = np.zeros(len(self.entering), np.intp)
        offset[which] = np.cumsum(counts) - counts - np.maximum(np.floor(self.columns.first[which]), 0)
        at = offset[owner] + x
        return low.take(at, mode="clip"), high.take(at, mode="clip")

    def _crossings(self, triangle: Ints, y: Ints, counts: Ints, x: Ints) -> Ints:
        """Per fragment, its triangle's `entering` if that covers the cell's centre, or else 0."""
        entering = self.entering[triangle]
        if not entering.any():
            return np.zeros(len(x), np.int8)
        low, high = (np.ceil(end - 0.5).astype(np.intp) for end in self.rows.chords(triangle, y + 0.5, 0))
        crossing: Ints = entering.repeat(counts) * ((x >= low.repeat(counts)) & (x < high.repeat(counts)))
        return crossing
