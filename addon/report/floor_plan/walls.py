"""Finds the walls of a floor plan, by cutting the geometry at fixed heights above each storey's floor."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, group_starts, least_per_group, lengths
from ...core.geometry.triangles import TriangleSoup, bounds, normals
from .storeys import Storeys

CENTIMETRES = 100
# Metres above the floor: what crosses the first hides a standing player, what crosses only the second is low cover.
# Not round numbers, so that they miss the vertices of levels built on a grid.
_EYE, _KNEE = 1.603, 0.603
_STEEPEST_FLOOR = np.cos(np.radians(50))
_MOST_SEGMENTS = 80_000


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

    def cut(self, soup: TriangleSoup) -> list[Walls]:
        """The walls of each storey."""
        normal = normals(soup.corners)
        blocking = soup.where(lambda surface: surface.blocks_sight or surface.blocks_movement)
        steep = (abs(normal[:, 2]) < _STEEPEST_FLOOR * lengths(normal)) & blocking
        corners, opaque = soup.corners[steep], soup.where(lambda surface: surface.blocks_sight)[steep]
        low, high = (ends[:, 0] for ends in bounds(corners[..., 2:]))
        storeys = []
        for lowest, highest in self._floor_heights:
            near = (high > lowest.min() + _KNEE) & (low < highest.max() + _EYE)
            solid, clear = (self._over(corners[near & kind], lowest, highest) for kind in (opaque, ~opaque))
            walls, cover = _section(*solid, _EYE), _section(*solid, _KNEE)
            cover = cover[~np.isin(_hashes(cover), _hashes(walls))]
            storeys.append(Walls(walls, cover, _section(*clear, _KNEE)))
        return storeys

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
    return _widened(heights, np.fmin).ravel(), _widened(heights, np.fmax).ravel()


def _widened(heights: Floats, pick: np.ufunc) -> Floats:
    """Spreads heights by two cells, over the strip that the navmesh leaves along walls, then into all other gaps."""
    for _ in range(2):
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


def _section(xy: Floats, heights: Floats, cut_height: float) -> Ints:
    """The segments (n, 4), in centimetres, along which the triangles cross `cut_height`."""
    above = heights > cut_height
    crossed = above != np.roll(above, -1, axis=1)
    # A triangle has no crossed edge or two, so these come in pairs.
    triangle, corner = np.nonzero(crossed)
    start, end = (triangle, corner), (triangle, (corner + 1) % 3)
    share = (cut_height - heights[start]) / (heights[end] - heights[start])
    segments = (xy[start] + share[:, None] * (xy[end] - xy[start])).reshape(-1, 2, 2)
    return _thinned(_joined(segments[lengths(segments[:, 1] - segments[:, 0]) > 1e-6]))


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


def _thinned(segments: Floats) -> Ints:
    """The segments (n, 4) in whole centimetres, each once; on a coarser grid if there are too many to draw quickly."""
    snap = 1
    while True:
        snapped = np.rint(segments.reshape(-1, 4) * CENTIMETRES / snap).astype(np.int64) * snap
        snapped = snapped[(snapped[:, :2] != snapped[:, 2:]).any(axis=1)]
        hashes = _hashes(snapped)
        order = np.argsort(hashes, kind="stable")
        kept: Ints = snapped[np.sort(order[group_starts(hashes[order])])]
        if len(kept) <= _MOST_SEGMENTS:
            return kept
        snap *= 3


def _hashes(segments: Ints) -> Ints:
    """A hash of each segment. It overflows by design; a chance match would only drop a line from a picture."""
    hashes: Ints = segments @ np.array([1, 1_000_003, 1_000_003**2 + 7, 1_000_003**3 + 11])
    return hashes
