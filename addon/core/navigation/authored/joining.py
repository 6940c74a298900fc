"""Joins the objects of an authored navmesh into one surface."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, lengths, unit
from ...geometry.batch import PartBatch
from ...geometry.mesh_shells import OPEN, OUTWARD
from ...geometry.shells import shells_of
from ...geometry.triangles import normals
from ...snapshot import Agent, Part
from ..mesh import NavMesh
from ..stitching import AUTHORED, Tolerance, split_edges, weld
from .overlaps import CUT, without_overlaps
from .seams import close_steps, gap_fillers, risers_under

MOST_ROUNDS = 5


def authored_mesh(parts: Sequence[Part], agent: Agent) -> NavMesh:
    """The navmesh of modelled faces, wound either way. Of a closed slab, only the top counts."""
    corners, owner = _faces(parts)
    area, thin = _xy_areas(corners)
    risers = corners[thin]
    corners, owner = np.where((area < 0)[:, None, None], corners[:, ::-1], corners)[~thin], owner[~thin]
    vertices, triangles, source = _stitched(corners, AUTHORED)
    tolerance = AUTHORED
    if len(np.unique(owner)) > 1:
        fillers = gap_fillers(vertices, triangles, owner[source])
        fillers = fillers[_xy_areas(fillers)[0] > 1e-9]
        # Fillers may overlap each other, so each has an owner of its own.
        owner = np.concatenate([owner[source], owner.max() + 1 + np.arange(len(fillers))])
        corners, covers = without_overlaps(np.concatenate([vertices[triangles], fillers]), owner, agent.climb)
        tolerance = CUT
        vertices, triangles, _ = _stitched(corners, tolerance)
        if len(covers):
            vertices, triangles = close_steps(vertices, triangles, risers_under(covers, agent.climb), agent.climb, CUT)
            triangles, _ = _without_t_junctions(vertices, triangles, CUT)
    if len(risers):
        vertices, triangles = close_steps(vertices, triangles, risers, agent.climb, AUTHORED)
        triangles, _ = _without_t_junctions(vertices, triangles, tolerance)
    return NavMesh(vertices, triangles, authored=True)


def _faces(parts: Sequence[Part]) -> tuple[Floats, Ints]:
    """The triangles that count, and for each a number for the object, or the instance, that it is on."""
    batch = PartBatch(parts)
    triangles, shells = np.arange(batch.copies.size.sum()), shells_of(batch)
    corners, facing = batch.corners(triangles), shells.facing[shells.of(triangles)]
    counts = (facing == OPEN) | (unit(normals(corners))[:, 2] * np.where(facing == OUTWARD, 1, -1) > 1e-4)
    return corners[counts], batch.copies.locate(triangles[counts])[0]


def _stitched(corners: Floats, tolerance: Tolerance) -> tuple[Floats, Ints, Ints]:
    """Vertices, anticlockwise triangles that share them and have no T-junctions, and the source of each triangle."""
    vertices, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    triangles = weld(vertices, np.ones(len(vertices), bool), tolerance)[triangles.reshape(-1, 3)]
    return vertices, *_without_t_junctions(vertices, triangles, tolerance)


def _without_t_junctions(vertices: Floats, triangles: Ints, tolerance: Tolerance) -> tuple[Ints, Ints]:
    """The distinct triangles that have an area, split at their T-junctions, and the source of each."""
    source: Ints = np.arange(len(triangles))
    # Welding or splitting a sliver can turn it over. Without it there are new T-junctions.
    for rounds_left in reversed(range(MOST_ROUNDS)):
        area, thin = _xy_areas(vertices[triangles], tolerance)
        kept = np.flatnonzero((area > 0) & ~thin)
        kept = kept[np.sort(np.unique(np.sort(triangles[kept], axis=1), axis=0, return_index=True)[1])]
        triangles, source = triangles[kept], source[kept]
        if rounds_left:
            triangles, before = split_edges(vertices, triangles, np.ones(len(vertices), bool), tolerance)
            source = source[before]
            if len(triangles) == len(kept):
                break
    return triangles, source


def _xy_areas(corners: Floats, tolerance: Tolerance = AUTHORED) -> tuple[Floats, Mask]:
    """Twice each triangle's signed area seen from above, and whether it is too thin to count."""
    sides = corners[:, [1, 2, 0], :2] - corners[..., :2]
    area = cross_2d(sides[:, 0], sides[:, 1])
    return area, abs(area) <= tolerance.xy / 10 * lengths(sides).max(axis=1)
