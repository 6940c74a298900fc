"""Constrained Delaunay triangulation, by Blender."""

import bpy  # noqa: F401 (outside Blender, `mathutils` imports only after `bpy`)
import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ..core.arrays import Floats, Ints

_WHOLE_HULL = 0
_MERGE_DISTANCE = 1e-7


def triangulate(points: Floats, edges: Ints) -> Ints:
    """Triangles (t, 3) over the hull of `points` (n, 2) that keep `edges` (m, 2). Those at a crossing are left out."""
    _, _, faces, sources, _, _ = delaunay_2d_cdt(points.tolist(), edges.tolist(), [], _WHOLE_HULL, _MERGE_DISTANCE)
    # A vertex with no source is one that Blender added where two edges cross.
    source = np.array([indices[0] if indices else -1 for indices in sources])
    triangles: Ints = source[np.array(faces, dtype=np.intp).reshape(-1, 3)]
    whole: Ints = triangles[(triangles >= 0).all(axis=1)]
    return whole
