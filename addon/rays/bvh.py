"""Rays through Blender's own `BVHTree`: the same answers as Embree, slower, and there on every platform."""

from typing import cast

import bpy  # noqa: F401 (outside Blender, `mathutils` imports only after `bpy`)
import numpy as np
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats, Ints, Mask


class BvhCaster:
    """A `Caster` that tests one ray at a time against the triangles `corners` (n, 3, 3)."""

    def __init__(self, corners: Floats) -> None:
        vertices = corners.reshape(-1, 3).tolist()
        triangles = np.arange(len(vertices)).reshape(-1, 3).tolist()
        self._tree = cast(BVHTree, BVHTree.FromPolygons(vertices, triangles, all_triangles=True))

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        hits = map(self._tree.ray_cast, origins.tolist(), directions.tolist(), distances.tolist())
        return np.array([-1 if hit[2] is None else hit[2] for hit in hits], dtype=np.int32)

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        return self.first_hit(origins, directions, distances) >= 0
