"""Joins the objects of an authored navmesh into one surface."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, group_starts, lengths
from ...geometry.solids import OPEN, OUTWARD
from ...geometry.store import PartBatch
from ...snapshot import Agent, Part
from ..mesh import NavMesh
from ..stitching import AUTHORED, split_edges, weld
from .overlaps import without_overlaps
from .seams import close_steps, gap_fillers, risers_under


def authored_mesh(parts: Sequence[Part], agent: Agent) -> NavMesh:
    """The navmesh of modelled faces, wound either way. Of a closed slab, only the top counts."""
    corners, owner = _faces(parts)
    area, thin = _xy_areas(corners)
    risers = corners[thin]
    corners, owner = np.where((area < 0)[:, None, None], corners[:, ::-1], corners)[~thin], owner[~thin]
    several = len(np.unique(owner)) > 1
    if several:
        corners, owner, covers = without_overlaps(corners, owner, agent.climb)
        risers = np.concatenate([risers, risers_under(covers, agent.climb)])
    vertices, triangles, source = _stitched(corners)
    if several and len(fillers := gap_fillers(vertices, triangles, owner[source])):
        vertices, triangles, _ = _stitched(np.concatenate([vertices[triangles], fillers]))
    if len(risers):
        vertices, triangles = close_steps(vertices, triangles, risers, agent.climb)
        triangles = triangles[~_xy_areas(vertices[triangles])[1]]
        triangles, _ = split_edges(vertices, triangles, np.ones(len(vertices), bool), AUTHORED)
    return NavMesh(vertices, triangles, authored=True)


def _faces(parts: Sequence[Part]) -> tuple[Floats, Ints]:
    """The triangles that count, and for each a number for the object, or the instance, that it is on."""
    batch = PartBatch(parts)
    part, shells = batch.soup.part, batch.shells
    sizes = np.array([len(own.mesh.triangles) for own in batch.parts], np.intp)
    starts = group_starts(part)
    place = np.arange(len(part)) - starts.repeat(np.diff(starts, append=len(part)))
    owner = np.cumsum(place % sizes[part] == 0) - 1
    facing = shells.facing[shells.of_triangle]
    counts = (facing == OPEN) | (np.where(facing == OUTWARD, shells.upness, -shells.upness) > 1e-4)
    return batch.soup.corners[counts], owner[counts]


def _stitched(corners: Floats) -> tuple[Floats, Ints, Ints]:
    """Vertices, anticlockwise triangles that share them and have no T-junctions, and the source of each triangle."""
    vertices, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    everywhere = np.ones(len(vertices), bool)
    triangles = weld(vertices, everywhere, AUTHORED)[triangles.reshape(-1, 3)]
    area, thin = _xy_areas(vertices[triangles])
    kept = np.flatnonzero((area > 0) & ~thin)
    kept = kept[np.sort(np.unique(np.sort(triangles[kept], axis=1), axis=0, return_index=True)[1])]
    triangles, source = split_edges(vertices, triangles[kept], everywhere, AUTHORED)
    return vertices, triangles, kept[source]


def _xy_areas(corners: Floats) -> tuple[Floats, Mask]:
    """Twice each triangle's signed area seen from above, and whether it is too thin to count."""
    sides = corners[:, [1, 2, 0], :2] - corners[..., :2]
    area = cross_2d(sides[:, 0], sides[:, 1])
    return area, abs(area) <= AUTHORED.xy / 10 * lengths(sides).max(axis=1)
