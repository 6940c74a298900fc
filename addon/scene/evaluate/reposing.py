"""Follows a dense mesh from frame to frame by its vertices, which is ten times faster than reading its faces."""

from typing import Any

import numpy as np

from ...core.arrays import frozen
from ...core.snapshot import Mesh
from .meshes import ObjectGeometry

_DENSE = 1000


def is_dense(mesh: Mesh) -> bool:
    """Whether a mesh has so many vertices that its feet are found from those alone."""
    return len(mesh.vertices) > _DENSE


def reposed(obj: Any, before: ObjectGeometry | None) -> ObjectGeometry | None:
    """A dense mesh's earlier faces on the vertices that it has now. None if it must be read in full."""
    if not (before and before.mesh and is_dense(before.mesh) and obj.type == "MESH") or obj.data.is_editmode:
        return None
    if len(obj.data.vertices) != len(before.mesh.vertices):
        return None
    vertices = np.empty(before.mesh.vertices.shape, np.float32)
    obj.data.attributes["position"].data.foreach_get("vector", vertices.ravel())
    if not np.isfinite(vertices).all():
        return None
    return before._replace(mesh=Mesh(frozen(vertices), before.mesh.triangles))
