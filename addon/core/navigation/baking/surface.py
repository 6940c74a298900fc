"""Triangles that fill the outlines and follow the ground.

All sheets of a tile are laid side by side in one plane, the atlas, and triangulated in one call.
"""

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, group_starts, least_per_group, spread
from ...geometry.backend import Triangulate
from ...geometry.triangles import normals
from .contours import Contours
from .floors import SOUTH, Floors
from .grid import HEIGHT_TOLERANCE, Grid, Patch
from .raster import Slicer
from .sheets import Sheets

# The ground is compared with the triangles at every so many cells.
SAMPLE_STRIDE = 3
MOST_HEIGHT_ROUNDS = 12
_ATLAS_COLUMNS = 32


def build_patch(
    contours: Contours, floors: Floors, sheets: Sheets, heights: Floats, origin: Ints, grid: Grid, fill: Triangulate
) -> Patch:
    """One tile's navmesh in world space: its contours filled, with inner vertices where the ground needs them."""
    pitch = (grid.width // SAMPLE_STRIDE + 2) * SAMPLE_STRIDE
    sheet_count = int(contours.sheet.max()) + 1
    shifts = np.zeros((sheet_count, 3))
    shifts[:, 1], shifts[:, 0] = np.divmod(np.arange(sheet_count), _ATLAS_COLUMNS)
    shifts *= pitch
    outline, triangles = _fill_outlines(contours, shifts, fill)

    sampled = _sampled_floors(floors, sheets, grid)
    samples = np.column_stack([floors.x[sampled], floors.y[sampled], heights[sampled]]) + shifts[sheets.sheet[sampled]]
    points = np.concatenate([outline.points, samples])
    sheet = np.concatenate([contours.sheet[outline.source], sheets.sheet[sampled]])
    used, triangles = np.unique(_follow_ground(outline, triangles, points, sheet, fill), return_inverse=True)

    vertices = points[used] - shifts[sheet[used]]
    vertices[:, :2] = grid.to_world(vertices[:, :2] + (origin + 0.5))
    on_seam = np.concatenate([contours.on_seam[outline.source], np.zeros(len(samples), bool)])
    return Patch(vertices, triangles.reshape(-1, 3), on_seam[used])


class _Outline:
    """The chosen points of the contours, in the atlas. Edge i runs from point i to point `after[i]`."""

    def __init__(self, contours: Contours, shifts: Floats) -> None:
        self.source, self.source_after = contours.stretches()
        self.points = contours.points[self.source] + shifts[contours.sheet[self.source]]
        loop = contours.loop[self.source]
        closes = np.append(loop[1:] != loop[:-1], True)
        self.after = np.where(closes, np.searchsorted(loop, loop), np.arange(len(loop)) + 1)
        self.before = np.argsort(self.after)

    def fill(self, points: Floats, used: Ints, fill: Triangulate) -> Ints:
        """The triangles inside the outline, over the `used` points. Any that are not its own must lie inside it."""
        own = used[used < len(self.after)]
        edges = np.column_stack([np.arange(len(own)), np.searchsorted(own, self.after[own])])
        triangles = used[fill(points[used, :2], edges)]
        corner = triangles.max(axis=1)
        on_outline = corner < len(self.after)
        corner = corner[on_outline]
        at = points[corner, :2]
        inward = points[triangles[on_outline], :2].mean(axis=1) - at
        ahead, behind = points[self.after[corner], :2] - at, points[self.before[corner], :2] - at
        past_ahead, short_of_behind = cross_2d(ahead, inward) > 0, cross_2d(inward, behind) > 0
        inside = ~on_outline
        inside[on_outline] = np.where(
            cross_2d(ahead, behind) > 0, past_ahead & short_of_behind, past_ahead | short_of_behind
        )
        filling: Ints = triangles[inside]
        return filling

    def broken(self, triangles: Ints) -> Mask:
        """The edges that do not have a triangle on their left alone, as where simplifying made two cross."""
        start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
        left, right = np.zeros((2, len(self.after)), bool)
        left[start[self.after[start] == end]] = True
        right[end[self.after[end] == start]] = True
        broken: Mask = ~left | right
        return broken


def _fill_outlines(contours: Contours, shifts: Floats, fill: Triangulate) -> tuple[_Outline, Ints]:
    """The outline and the triangles that fill it, with traced points put back wherever simplified edges cross.

    The traced outlines never cross, so this always ends in a clean fill.
    """
    while True:
        outline = _Outline(contours, shifts)
        triangles = outline.fill(outline.points, np.arange(len(outline.points)), fill)
        broken = outline.broken(triangles)
        halves, _ = contours.refine(outline.source[broken], outline.source_after[broken], np.full(broken.sum(), 1e-6))
        if not len(halves):
            return outline, triangles


def _sampled_floors(floors: Floors, sheets: Sheets, grid: Grid) -> Ints:
    """Floors on a coarser grid, well inside their sheets."""
    on_grid = np.zeros(grid.width, bool)
    on_grid[grid.margin + 2 : grid.margin + grid.tile - 1 : SAMPLE_STRIDE] = True
    floor = np.flatnonzero(on_grid[floors.x] & on_grid[floors.y])
    sheet = sheets.sheet[floor]
    inner = (sheet >= 0) & (sheets.slack[floor] >= 0.75) & (sheet == sheets.sheet[floors.links[SOUTH][floor]])
    sampled: Ints = floor[inner]
    return sampled


def _follow_ground(outline: _Outline, triangles: Ints, points: Floats, sheet: Ints, fill: Triangulate) -> Ints:
    """Adds the worst-fitting sample of each triangle as a vertex, until all samples are near enough."""
    is_vertex = np.arange(len(points)) < len(outline.points)
    samples = np.flatnonzero(~is_vertex)
    # By row, then column.
    samples = samples[
        np.argsort(points[:, 1][samples] * (points[:, 0].max() + 1) + points[:, 0][samples], kind="stable")
    ]
    finished, fitting = [], np.zeros(0, np.int64)
    for _ in range(MOST_HEIGHT_ROUNDS):
        # A triangle that is still there from the last round missed no sample.
        keys = np.sort(triangles, axis=1) @ len(points) ** np.arange(3, dtype=np.int64)
        new, fitting = triangles[~np.isin(keys, fitting, assume_unique=True)], keys
        worst = samples[_worst_samples(points.take(new, 0), points.take(samples, 0))]
        if not len(worst):
            break
        is_vertex[worst] = True
        rough = np.bincount(sheet[worst], minlength=sheet.max() + 1).astype(bool)[sheet]
        finished.append(triangles[~rough[triangles[:, 0]]])
        triangles = outline.fill(points, np.flatnonzero(is_vertex & rough), fill)
        samples = samples[rough[samples] & ~is_vertex[samples]]
    return np.concatenate([*finished, triangles])


def _worst_samples(corners: Floats, samples: Floats) -> Ints:
    """Per triangle, the sample that it misses by most, if by too much. `samples` are sorted by row, then column."""
    if not len(samples) or not len(corners):
        return np.zeros(0, np.intp)
    rows, slicer = samples[group_starts(samples[:, 1].astype(np.intp)), 1], Slicer(corners, 1)
    first = np.searchsorted(rows, slicer.first)
    triangle, row = spread(first, np.searchsorted(rows, slicer.last) - first)
    row_span = max(samples[:, 0].max(), corners[..., 0].max()) + 1
    keys = samples[:, 1] * row_span + samples[:, 0]
    low, high = (np.searchsorted(keys, rows[row] * row_span + x) for x in slicer.chords(triangle, rows[row], 0))
    chord, sample = spread(low, high - low)
    triangle = triangle[chord]
    normal = normals(corners)
    normal /= np.maximum(normal[:, 2:], 1e-12)
    plane_offset = np.einsum("ij,ij->i", normal, corners[:, 0])
    error = abs(np.einsum("ij,ij->i", normal.take(triangle, 0), samples.take(sample, 0)) - plane_offset[triangle])
    off = np.flatnonzero(error > HEIGHT_TOLERANCE)
    worst: Ints = sample[off[least_per_group(triangle[off], -error[off])]]
    return worst
