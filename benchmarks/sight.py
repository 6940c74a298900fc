"""Detection and the exposure map, beside `BVHTree`, `scene.ray_cast` and raw `embreex`."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from mathutils.bvhtree import BVHTree

from addon.core.analyses.exposure import exposure
from addon.core.arrays import Floats, lengths, unit
from addon.core.bake import Baker
from addon.core.cache import Cache
from addon.core.context import BakeContext
from addon.core.geometry.collision import Collision
from addon.core.geometry.raycast import CasterStore
from addon.core.geometry.store import GeometryStore
from addon.core.geometry.triangles import flatten
from addon.core.progress import finish
from addon.core.result import Exposure
from addon.core.senses.bodies import bodies_at
from addon.core.senses.detector import SightDetector
from addon.core.senses.shapes import inside, reach
from addon.core.snapshot import Cone, Observer
from addon.rays.backend import blender_backend

from .figures import Figure, seconds
from .town import Town

RAY_CAST_SAMPLE = 100


def figures() -> Iterator[Figure]:
    yield from _detection()
    yield _exposure()


def _detection() -> Iterator[Figure]:
    """The peer is handed the rays that are in the cones, for free."""
    town = Town(6, 4)
    town.observers(200, cone_range=150, cone_angle=120)
    town.targets(3000)
    snapshot = town.snapshot()
    origins = np.array([target.position for target in snapshot.targets])
    rays = [_rays(observer, origins, ("stand",), shaped=True) for observer in snapshot.observers]
    rays = [own for own in rays if len(own[2])]
    corners = flatten(snapshot.parts).corners

    backend = blender_backend()
    collision = Collision(GeometryStore.of(snapshot.parts), CasterStore(backend))

    def ours() -> None:
        next(step for step in Baker(backend).bake(snapshot) if step.partial)

    def build_tree() -> Any:
        vertices = corners.reshape(-1, 3).tolist()
        return BVHTree.FromPolygons(vertices, np.arange(len(vertices)).reshape(-1, 3).tolist(), all_triangles=True)

    tree = build_tree()

    def loop() -> None:
        for eye, directions, distances in rays:
            origin = eye.tolist()
            for direction, distance in zip(directions.tolist(), distances.tolist(), strict=True):
                tree.ray_cast(origin, direction, distance)

    def scene_loop() -> None:
        graph = bpy.context.evaluated_depsgraph_get()
        for eye, directions, distances in rays[:RAY_CAST_SAMPLE]:
            town.scene.ray_cast(graph, eye, directions[0], distance=distances[0])

    time, work = seconds(ours), "Detection, 200 observers × 3,000 targets, 240k triangles"
    looping = seconds(loop)
    yield Figure(work, time, "`BVHTree` loop", seconds(build_tree) + looping, 1 / 7)
    warm = seconds(lambda: finish(SightDetector().results(snapshot.frames[0], collision)))
    yield Figure("The same, with both trees already built", warm, "`BVHTree` loop", looping)
    total = sum(len(distances) for _, _, distances in rays)
    yield Figure(
        "The same, from cold",
        time,
        f"`scene.ray_cast`, scaled up from {RAY_CAST_SAMPLE} rays",
        seconds(scene_loop, 2) * total / RAY_CAST_SAMPLE,
    )


def _exposure() -> Figure:
    """Both sides start with their tree built. Ours also lays out the places and makes the rays."""
    town = Town(10, 10)
    town.observers(16, cone_range=30, cone_angle=120)
    backend = blender_backend()
    context = Baker(backend).start(town.snapshot())
    finish(context.bake_navmesh())

    def mapped() -> Exposure:
        fresh = BakeContext(context.snapshot, context.collisions, backend, Cache())
        fresh.navigation = context.navigation
        found = finish(exposure(fresh))
        assert found
        return found

    places = mapped().grid.points
    scene = EmbreeScene(robust=True)
    TriangleMesh(scene, flatten(context.snapshot.parts).corners.astype(np.float32))
    peer = 0.0
    for observer in context.snapshot.observers:
        eye, directions, distances = (part.astype(np.float32) for part in _rays(observer, places, ("stand", "crouch")))
        origins = np.tile(eye, (len(distances), 1))
        peer += seconds(lambda: scene.run(origins, directions, dists=distances, query="OCCLUDED"))  # noqa: B023
    ours = seconds(mapped)
    return Figure("Exposure map, 16 observers, 1M triangles", ours, "raw `embreex`", peer, 1)


def _rays(
    observer: Observer, origins: Floats, stances: tuple[str, ...], shaped: bool = False
) -> tuple[Floats, Floats, Floats]:
    """The eye, and a direction and distance for every body point in range; if `shaped`, only for those in the cone."""
    eye, (cone,) = np.array(observer.eye), observer.senses
    assert isinstance(cone, Cone)
    near = origins[lengths(origins - eye) <= reach(cone) + 2]
    points = [
        bodies_at(near, stance, None).points(np.arange(len(near)), eye[:, None]).reshape(3, -1).T for stance in stances
    ]
    offsets = np.concatenate(points) - eye
    offsets = offsets[inside(offsets @ observer.axes.T, cone) if shaped else lengths(offsets) <= cone.range]
    return eye, unit(offsets), lengths(offsets)
