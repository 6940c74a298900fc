"""Takes what never moves out of an object that moves in part, such as a level whose door is a shape key."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Mask, lengths
from ...geometry.triangles import normals
from ...snapshot import Mesh, Part

# The share of a mesh's area that must stay put. A figure that only bends is better left whole, and closed.
LEAST_STEADY = 0.6
# Metres. Exporters key what stands still too, with rounding errors.
_STILL = 1e-4


def split_steady(placings: Sequence[Part]) -> tuple[Part, dict[Part, Part]] | None:
    """The copies or the faces that are alike in all placings of a part, and the rest of each. None if too few are."""
    first = placings[0]
    if len({(part.matrices.shape, part.mesh.vertices.shape, part.surfaces) for part in placings}) > 1:
        return None
    if all(part.mesh.key == first.mesh.key for part in placings):
        steady = np.all([abs(part.matrices - first.matrices).max(axis=(1, 2)) <= _STILL for part in placings], axis=0)
        if steady.all() or not steady.any():
            return None
        rest = {part: replace(part, matrices=part.matrices[~steady]) for part in placings}
        return replace(first, matrices=first.matrices[steady]), rest
    moved, triangles = np.zeros(len(first.mesh.vertices), bool), first.mesh.triangles
    for part in placings:
        if abs(part.matrices - first.matrices).max() > _STILL or not np.array_equal(part.mesh.triangles, triangles):
            return None
        moved |= abs(part.mesh.vertices - first.mesh.vertices).max(axis=1) > _STILL
    steady, areas = ~moved[triangles].any(axis=1), lengths(normals(first.mesh.vertices[triangles]))
    if steady.all() or areas[steady].sum() < LEAST_STEADY * areas.sum():
        return None
    return _only(first, steady), {part: _only(part, ~steady) for part in placings}


def _only(part: Part, faces: Mask) -> Part:
    used, corners = np.unique(part.mesh.triangles[faces], return_inverse=True)
    mesh = Mesh(part.mesh.vertices[used], corners.reshape(-1, 3).astype(part.mesh.triangles.dtype))
    return replace(part, mesh=mesh, surface_ids=None if part.surface_ids is None else part.surface_ids[faces])
