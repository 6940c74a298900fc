"""Finds the walls of a floor plan, by cutting the geometry at fixed heights above each storey's floor."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask, group_starts, least_per_group, lengths
from ...core.geometry.batch import PartBatch
from ...core.geometry.triangles import normals, section
from .storeys import Storeys

CENTIMETRES = 100
# Metres above the floor: what crosses the first hides a standing player, what crosses only the second is low cover.
# Not round numbers, so that they miss the vertices of levels built on a grid.
_EYE, _KNEE = 1.603, 0.603
_STEEPEST_FLOOR = np.cos(np.radians(50))
_MOST_SEGMENTS = 80_000
# Triangles. For fewer, sorting them into chunks costs more than it saves.
_MOST_UNSORTED = 1_000_000
# Cells. A box that reaches no further from its middle is compared with the floor near it, and not the whole storey's.
_AROUND = 1


class Walls(NamedTuple):
    """One storey's walls, low cover and barriers, each as segments (n, 4) in whole centimetres: x0, y0, x1, y1.

    `barriers` stop movement but not sight.
    """

    walls: Ints
    cover: Ints
    barriers: Ints


class WallCutter:
    """Cuts triangles at eye and knee height above each storey's floor, to give its `Walls`."""

    def __init__(self, storeys: Storeys) -> None:
        self._grid = storeys.samples.grid
        self._floor_heights = [_floor_heights(storeys, storey) for storey in range(len(storeys))]
        shape = self._grid.shape
        self._heights_around = [
            (_widened(lowest.reshape(shape), np.fmin, _AROUND), _widened(highest.reshape(shape), np.fmax, _AROUND))
            for lowest, highest in self._floor_heights
        ]

    def cut(self, batch: PartBatch) -> list[Walls]:
        """The walls of each storey."""
        storeys = [[_Section(_EYE), _Section(_KNEE), _Section(_KNEE)] for _ in self._floor_heights]
        everything = map(batch.found, batch.triangles_of(np.arange(len(batch.copies.size))))
        for found in batch.search(self._may_cross) if batch.copies.size.sum() > _MOST_UNSORTED else everything:
            normal = normals(found.corners)
            steep = abs(normal[:, 2]) < _STEEPEST_FLOOR * lengths(normal)
            opaque = batch.where(lambda surface: surface.blocks_sight, found.triangles)
            clear = batch.where(lambda surface: surface.blocks_movement, found.triangles) & ~opaque
            for (lowest, highest), (walls, cover, barriers) in zip(self._floor_heights, storeys, strict=True):
                near = steep & (found.high[:, 2] > lowest.min() + _KNEE) & (found.low[:, 2] < highest.max() + _EYE)
                solid = self._over(found.corners[near & opaque], lowest, highest)
                walls.add(*solid)
                cover.add(*solid)
                barriers.add(*self._over(found.corners[near & clear], lowest, highest))
        return [
            Walls(walls, cover[~np.isin(_hashes(cover), _hashes(walls))], barriers)
            for walls, cover, barriers in (map(_Section.segments, sections) for sections in storeys)
        ]

    def _may_cross(self, low: Floats, high: Floats) -> Mask:
        """Which boxes may hold a triangle that some storey's cuts cross."""
        small = (high - low)[:, :2].max(axis=1) <= 2 * _AROUND * self._grid.cell
        cells, crosses = self._grid.cells_of((low + high) / 2), np.zeros(len(low), bool)
        for least, most in self._heights_around:
            under, over = np.where(small, least.take(cells), least.min()), np.where(small, most.take(cells), most.max())
            crosses |= (high[:, 2] > under + _KNEE) & (low[:, 2] <= over + _EYE)
        return crosses

    def _over(self, corners: Floats, lowest: Floats, highest: Floats) -> tuple[Floats, Floats]:
        """The triangles in XY (n, 3, 2), and their corners' heights (n, 3) over the floor.

        One between two floors, such as the side of a terrace, is listed over each.
        """
        cells = self._grid.cells_of(corners)
        below, above = lowest[cells], highest[cells]
        split = (above - below) @ np.ones(3) > 3 * _KNEE
        heights = np.concatenate([corners[..., 2] - below, (corners[..., 2] - above)[split]])
        return np.concatenate([corners[..., :2], corners[split, :, :2]]), heights


def _floor_heights(storeys: Storeys, storey: int) -> tuple[Floats, Floats]:
    """The heights of the storey's lowest and highest floor in or near each cell."""
    floor = storeys.floor_of(storey)
    heights = np.full(floor.grid.shape, np.nan)
    np.fmax.at(heights.reshape(-1), floor.cells, floor.heights)
    if not len(floor.cells):
        heights[:] = storeys.cuts[storey - 1] if storey else 0.0
    # By two cells, over the strip that the navmesh leaves along walls.
    return _widened(heights, np.fmin, 2).ravel(), _widened(heights, np.fmax, 2).ravel()


def _widened(heights: Floats, pick: np.ufunc, cells: int) -> Floats:
    """Spreads heights by some cells, then into all other gaps."""
    for _ in range(cells):
        padded = np.pad(heights, 1, constant_values=np.nan)
        across = pick(pick(padded[:, :-2], padded[:, 1:-1]), padded[:, 2:])
        heights = pick(pick(across[:-2], across[1:-1]), across[2:])
    return _filled(heights)


def _filled(heights: Floats) -> Floats:
    """The heights with each NaN replaced by a height from nearby, found on ever coarser grids."""
    gaps = np.isnan(heights)
    if not gaps.any():
        return heights
    rows, columns = heights.shape
    even = np.pad(heights, ((0, rows % 2), (0, columns % 2)), mode="edge")
    coarse = _filled(np.fmax(np.fmax(even[::2, ::2], even[1::2, ::2]), np.fmax(even[::2, 1::2], even[1::2, 1::2])))
    return np.where(gaps, coarse.repeat(2, axis=0).repeat(2, axis=1)[:rows, :columns], heights)


class _Section:
    """The segments along which triangles cross one height above the floor."""

    def __init__(self, height: float) -> None:
        self._height, self._snap = height, 1
        self._found: list[Floats] = [np.zeros((0, 2, 2))]

    def add(self, xy: Floats, heights: Floats) -> None:
        segments = section(np.dstack([xy, heights]), self._height)[..., :2]
        segments = segments[lengths(segments[:, 1] - segments[:, 0]) > 1e-6]
        self._found.append(segments if self._snap == 1 else self._snapped(segments).reshape(-1, 2, 2) / CENTIMETRES)
        if sum(map(len, self._found)) > 5 * _MOST_SEGMENTS:
            self._found = [self.segments().reshape(-1, 2, 2) / CENTIMETRES]

    def segments(self) -> Ints:
        """The segments (n, 4) in whole centimetres. If they are too many to draw, short ones go on a coarser grid."""
        joined = _joined(np.concatenate(self._found))
        while len(kept := self._snapped(joined)) > _MOST_SEGMENTS:
            self._snap *= 2
        return kept

    def _snapped(self, segments: Floats) -> Ints:
        """The segments that have a length once they are snapped, each once."""
        snap = np.where(lengths(segments[:, 1] - segments[:, 0]) * CENTIMETRES < 2 * self._snap, self._snap, 1)[:, None]
        snapped = np.rint(segments.reshape(-1, 4) * CENTIMETRES / snap).astype(np.int64) * snap
        snapped = snapped[(snapped[:, :2] != snapped[:, 2:]).any(axis=1)]
        hashes = _hashes(snapped)
        order = np.argsort(hashes, kind="stable")
        kept: Ints = snapped[np.sort(order[group_starts(hashes[order])])]
        return kept


def _joined(segments: Floats) -> Floats:
    """Makes one segment of each run that lies along one line, so that a finely meshed wall costs no more."""
    if not len(segments):
        return segments
    step = segments[:, 1] - segments[:, 0]
    # The odd bias keeps walls along the axes away from the angle at which direction flips.
    angle = (np.arctan2(step[:, 1], step[:, 0]) + 0.1) % np.pi - 0.1
    local, cos, sin = segments - segments[0, 0], np.cos(angle)[:, None], np.sin(angle)[:, None]
    along, aside = local[..., 0] * cos + local[..., 1] * sin, (local[..., 1] * cos - local[..., 0] * sin)[:, 0]
    line = np.unique(np.rint(aside * CENTIMETRES) * 1e4 + np.rint(angle * 1e3), return_inverse=True)[1]
    along += line[:, None] * (along.max() - along.min() + 1)
    order = np.argsort(along.min(axis=1), kind="stable")
    along, segments = along[order], segments[order]
    apart = along.min(axis=1)[1:] > np.maximum.accumulate(along.max(axis=1))[:-1] + 1 / CENTIMETRES
    run = np.repeat(np.cumsum(np.append(False, apart)), 2)
    first, last = (least_per_group(run, sign * along.ravel()) for sign in (1, -1))
    return segments.reshape(-1, 2).take(np.column_stack([first, last]), axis=0)


def _hashes(segments: Ints) -> Ints:
    """A hash of each segment. It overflows by design; a chance match would only drop a line from a picture."""
    hashes: Ints = segments @ np.array([1, 1_000_003, 1_000_003**2 + 7, 1_000_003**3 + 11])
    return hashes
