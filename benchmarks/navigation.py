"""The navmesh bake, routes and walking distances, beside Recast and Detour."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import bpy
import numpy as np

from addon.core.arrays import Floats
from addon.core.cache import Cache
from addon.core.geometry.backend import Backend
from addon.core.geometry.collision import Collision
from addon.core.geometry.raycast import CasterStore
from addon.core.geometry.store import GeometryStore
from addon.core.geometry.triangles import flatten
from addon.core.navigation.navigation import bake_navigation
from addon.core.navigation.navigator import Navigator
from addon.core.navigation.sampling import grid_points
from addon.core.navigation.search import shortest_walks, walks_within
from addon.core.progress import finish
from addon.core.snapshot import Mesh, Snapshot
from addon.rays.backend import blender_backend
from addon.scene.files.loading import open_level
from addon.scene.reader import ReadOptions, SceneReader

from .figures import Figure, seconds
from .recast import AGENT, Recast
from .town import Town

ROUTES, PLACES = 200, 10_000
_WORKS = (
    ("Navmesh bake", "Recast", 2.5),
    ("Navmesh bake with no moves or crouch", "Recast", 2),
    ("One route", "Detour", 100),
    ("Walks to 10,000 places", "Detour", 2),
)


def figures(levels: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        peer = Recast(Path(folder))
        for name, size in (("10k", (1, 1)), ("100k", (5, 2)), ("1M", (10, 10))):
            yield from _level(f"town {name}", Town(*size).snapshot(), None, peer)
        yield from _scenery()
        real = []
        for name, snapshot, ends in _real_levels(levels) if levels else ():
            real.append(list(_level(name, snapshot, ends, peer)))
            yield from real[-1]
    for (work, against, most), column in zip(_WORKS, zip(*real, strict=True), strict=False):
        ours, theirs = (geometric_mean(times) for times in zip(*((f.ours, f.peer) for f in column), strict=True))
        yield Figure(f"**{work}, geometric mean of the real levels**", ours, against, theirs, most)


def _scenery() -> Iterator[Figure]:
    """The navmesh of a 20 m lot with distant scenery round it, beside that of the lot alone."""
    backend = blender_backend()

    def timed(shape: str | None, size: float = 0.0, inward: bool = False) -> float:
        town = Town(1, 1)
        town.observers(2, cone_range=9.0)
        operators: Any = bpy.ops.mesh
        if shape == "cube":
            operators.primitive_cube_add(size=size)
        elif shape == "sphere":
            operators.primitive_uv_sphere_add(radius=size / 2)
        elif shape == "mountain":
            operators.primitive_cone_add(radius1=size / 2, depth=size / 4, location=(size, 0, size / 8))
        if inward:
            added: Any = bpy.context.object
            added.data.flip_normals()
        snapshot = town.snapshot()
        return seconds(lambda: _cold_navigator(snapshot, backend))

    alone = timed(None)
    for shape, size, inward in (*product(("cube", "sphere"), (1000, 4000), (False, True)), ("mountain", 1000, False)):
        work = f"Navmesh bake, a lot and a {size // 1000} km {'inward ' * inward}{shape}"
        yield Figure(work, timed(shape, size, inward), "The lot alone", alone, 1.5)


def _cold_navigator(snapshot: Snapshot, backend: Backend) -> Navigator:
    # New meshes, so that nothing learnt about them in an earlier run is used again.
    meshes = {mesh: Mesh(mesh.vertices, mesh.triangles) for mesh in {part.mesh for part in snapshot.parts}}
    store = GeometryStore.of([replace(part, mesh=meshes[part.mesh]) for part in snapshot.parts])
    collision = Collision(store, CasterStore(backend))
    navigation = finish(bake_navigation(snapshot, collision, backend.triangulate, Cache()))
    # The stage's time includes joining the moves up.
    navigation.floor.graph()
    return navigation.standing


def _real_levels(folder: Path) -> Iterator[tuple[str, Snapshot, Floats]]:
    """Each subfolder with a Z-up `level.obj` to bake, and a `paths.json` of routes with a `status`."""
    for paths in sorted(folder.glob("*/paths.json")):
        routes = json.loads(paths.read_text(encoding="utf-8"))
        if "status" in routes[0]:
            snapshot = finish(SceneReader().read(open_level(paths.with_name("level.obj"), "z", None), ReadOptions()))
            yield paths.parent.name, snapshot, np.array([(route["start"], route["end"]) for route in routes])


def _level(name: str, snapshot: Snapshot, ends: Floats | None, peer: Recast) -> Iterator[Figure]:
    snapshot, backend = replace(snapshot, agent=AGENT), blender_backend()

    def bake() -> Navigator:
        return _cold_navigator(snapshot, backend)

    def walking_only() -> Navigator:
        agent = replace(AGENT, jump=0, drop=0, leap=0, crouch_height=0)
        return _cold_navigator(replace(snapshot, agent=agent), backend)

    baked, random = bake(), np.random.default_rng(0)
    mesh = baked.mesh
    # In a real level, where its routes are: the largest island may be a roof.
    stood_on = [0] if ends is None else mesh.islands[baked.snap(ends[:, 0]).triangles]
    island = np.flatnonzero(mesh.islands == np.bincount(stood_on).argmax())
    nav_points = grid_points(mesh, island, float(np.sqrt(mesh.areas[island].sum() / PLACES / 1.1)))
    nav_points = nav_points.select(random.permutation(len(nav_points.points))[:PLACES])
    pairs = random.choice(nav_points.points, (ROUTES, 2)) if ends is None else ends

    def fresh() -> Navigator:
        """With no graph, so that each run pays for building it."""
        return Navigator(mesh, AGENT, baked.collision, (), baked.shells)

    def routes() -> None:
        navigator = fresh()
        list(shortest_walks(navigator.graph, navigator.snap(pairs[:, 0]), navigator.snap(pairs[:, 1])))

    def distances() -> None:
        navigator = fresh()
        list(
            walks_within(
                navigator.graph,
                navigator.snap(nav_points.points[:1]),
                np.array([1e9]),
                navigator.snap(nav_points.points),
            )
        )

    fan = np.stack([nav_points.points[[0] * len(nav_points.points)], nav_points.points], axis=1)
    theirs = peer.seconds(flatten(baked.collision.store.base.parts).corners, pairs, fan)
    for (work, against, most), ours, its, count in zip(
        _WORKS, (bake, walking_only, routes, distances), (theirs[0], *theirs), (1, 1, len(pairs), 1), strict=True
    ):
        yield Figure(
            f"{work}, {name}", seconds(ours) / count, against, its / count, None if against == "Recast" else most
        )
