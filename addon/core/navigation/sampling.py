"""Points spread over the navmesh, on a grid or along its boundary."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, lengths, spread, unit
from .baking.raster import Slicer
from .mesh import NavMesh, NavPoints
from .tracing import trace

# Metres that points keep inside the boundary, so that a straight walk from one to the next stays on the floor.
BOUNDARY_INSET = 0.002


class Blocks(NamedTuple):
    """A filter on a grid, by squares of `cells` cells a side. `wanted` gets their centres (n, 2) in metres."""

    cells: int
    wanted: Callable[[Floats], Mask]


def grid_points(
    mesh: NavMesh, triangles: Ints, size: float, blocks: Blocks | None = None, corners: Floats | None = None
) -> NavPoints:
    """The centres of a world-aligned grid's cells, once for each of `triangles` that they lie in.

    `corners` may name a piece of each triangle, to stand in for the whole.
    """
    slicer = Slicer((mesh.corners[triangles] if corners is None else corners) / size - 0.5, 1)
    first = np.ceil(slicer.first).astype(np.int64)
    owner, row = spread(first, np.ceil(slicer.last).astype(np.int64) - first)
    start, end = (np.ceil(x).astype(np.int64) for x in slicer.chords(owner, row.astype(float), 0))
    if blocks:
        cells = blocks.cells
        chord, block = spread(start // cells, np.where(end > start, (end - 1) // cells - start // cells + 1, 0))
        kept = blocks.wanted((np.column_stack([block, row[chord] // cells]) + 0.5) * cells * size)
        chord, block = chord[kept], block[kept]
        owner, row = owner[chord], row[chord]
        start, end = np.maximum(start[chord], block * cells), np.minimum(end[chord], (block + 1) * cells)
    chord, column = spread(start, end - start)
    triangle, xy = triangles[owner[chord]], (np.column_stack([column, row[chord]]) + 0.5) * size
    heights = mesh.heights(triangle, xy).clip(mesh.low[triangle, 2], mesh.high[triangle, 2])
    return NavPoints(np.column_stack([xy, heights]), triangle)


def points_along_boundary(mesh: NavMesh, walls: Ints, spacing: float) -> NavPoints:
    """Points just inside the boundary: at the start of each of `walls`, and along it at most `spacing` apart."""
    start, end = mesh.ends(walls)
    counts = np.ceil(lengths(end - start) / spacing).astype(np.intp)
    wall, step = spread(np.zeros(len(walls), np.intp), counts)
    points = start[wall] + (end - start)[wall] * (step / counts[wall])[:, None]
    inward = _inward(mesh, walls)[wall]
    at_corner = step == 0
    arriving = np.zeros(len(mesh.vertices), np.intp)
    arriving[mesh.triangles.ravel()[mesh.next_side[mesh.walls]]] = mesh.walls
    inward[at_corner] += _inward(mesh, arriving[mesh.triangles.ravel()[walls[wall[at_corner]]]])
    return trace(mesh, mesh.nav_points(walls[wall] // 3, points), points + unit(inward) * BOUNDARY_INSET).stops


def _inward(mesh: NavMesh, walls: Ints) -> Floats:
    start, end = mesh.ends(walls)
    return unit(np.column_stack([start[:, 1] - end[:, 1], end[:, 0] - start[:, 0], np.zeros(len(walls))]))
