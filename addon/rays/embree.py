"""Rays through Embree, from the `embreex` wheel."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore import EmbreeDevice
from embreex.rtcore_scene import EmbreeScene

from ..core.arrays import Floats, Ints, Mask, batches

# Fewer rays than this do not repay the start of a thread.
RAYS_PER_THREAD = 2_000
MOST_THREADS = min(os.cpu_count() or 1, 16)
# One for all scenes. Each would otherwise make its own, and Embree crashes once there are about a thousand.
_DEVICE = EmbreeDevice()


class EmbreeCaster:
    """A `Caster` for the triangles `corners` (n, 3, 3). It splits large batches of rays between threads."""

    def __init__(self, corners: Floats) -> None:
        self._scene = EmbreeScene(_DEVICE, robust=True)
        TriangleMesh(self._scene, corners)
        # The first query builds the tree, which two threads must not race to do.
        ray = np.ones((1, 3), np.float32)
        self._scene.run(ray, ray)

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        return self._run(origins, directions, distances, "INTERSECT")

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        return self._run(origins, directions, distances, "OCCLUDED") >= 0

    def _run(self, origins: Floats, directions: Floats, distances: Floats, query: str) -> Ints:
        def run(rays: slice) -> Ints:
            hits: Ints = self._scene.run(origins[rays], directions[rays], dists=distances[rays], query=query)
            return hits

        threads = min(len(origins) // RAYS_PER_THREAD, MOST_THREADS)
        if threads < 2:
            return run(slice(None))
        own, *others = batches(len(origins), -(-len(origins) // threads))
        with ThreadPoolExecutor(len(others)) as pool:
            pending = pool.map(run, others)
            return np.concatenate([run(own), *pending])
