"""Reading a scene, and what an edit costs beside a cold bake and beside the last release."""

import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import bpy
import numpy as np

import addon.extension
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.rays.backend import blender_backend
from addon.scene.reader import ReadOptions, SceneReader
from addon.ui.live.session import Session

from . import release
from .figures import Figure, seconds
from .town import Town

EDITS = 15
SENSES = {"cone_range": 25, "cone_angle": 100, "hearing_range": 10}


def figures() -> Iterator[Figure]:
    addon.extension.register()
    try:
        town = Town(10, 10)
        yield Figure(
            "Read 60,000 instances, 1M triangles",
            seconds(town.snapshot),
            "`to_mesh` per instance",
            seconds(_read_each, 2),
            0.25,
        )
        guard = town.observers(50, **SENSES)[0]
        town.targets(500)
        started = time.perf_counter()
        finish(Baker(blender_backend()).bake(town.snapshot()))
        whole = time.perf_counter() - started
        first, full = _drag(town, guard)
        old_drag, old_navmesh = release.measure(release.EDITING)
        sight, navmesh, playable = _move_wall(town, guard)
        yield Figure("Drag one of 50 observers: colours and shapes", first, "the release's drag", old_drag, 1 / 6)
        yield Figure("The same, with footprint and hearing", full, "the release's drag", old_drag, 1)
        yield Figure("Move one wall: reading and sight", sight, "a cold bake", whole, 0.03)
        yield Figure("Then the navmesh", navmesh, "the release's navmesh", old_navmesh, 0.25)
        yield Figure("Then hearing and the playable floor", playable, "the release's navmesh", old_navmesh)
    finally:
        addon.extension.unregister()


def _read_each() -> None:
    """The usual way: each instance's own mesh, copied out in bulk and moved into place."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        source: Any = instance.object
        if source.type == "MESH":
            mesh, matrix = source.to_mesh(), np.array(instance.matrix_world)
            vertices, triangles = (
                np.empty(3 * len(mesh.vertices), np.float32),
                np.empty(3 * len(mesh.loop_triangles), np.int32),
            )
            mesh.vertices.foreach_get("co", vertices)
            mesh.loop_triangles.foreach_get("vertices", triangles)
            (vertices.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).take(triangles, 0)
            source.to_mesh_clear()


def _edits(moved: Any, note: Callable[[Any, Any], object]) -> Iterator[float]:
    """Nudges an object again and again. Yields the seconds spent in `note`; Blender's own update is not ours."""
    layer: Any = bpy.context.view_layer
    spent = []

    def handler(scene: Any, depsgraph: Any) -> None:
        started = time.perf_counter()
        note(scene, depsgraph)
        spent.append(time.perf_counter() - started)

    handlers: Any = bpy.app.handlers.depsgraph_update_post
    handlers.append(handler)
    try:
        for _ in range(EDITS):
            spent.clear()
            moved.location.x += 0.07
            layer.update()
            yield sum(spent)
    finally:
        handlers.remove(handler)


def _drag(town: Town, guard: Any) -> list[float]:
    """The seconds until the viewport has new colours and shapes, and until it has all. It steps as the timer does."""
    guard.select_set(True)
    session = Session()
    session.finish(town.scene)
    shape, times = ("shape", guard.name, "cone"), []
    for noting in _edits(guard, lambda scene, depsgraph: session.note_updates(scene, depsgraph, False)):
        picture, started = session.display.picture, time.perf_counter() - noting
        old = picture.layers[shape]
        while picture.layers[shape] is old or not picture.only_slow_left:
            session.step(town.scene, 0)
        first = time.perf_counter() - started
        while session.busy:
            session.step(town.scene, 0)
        times.append((first, time.perf_counter() - started))
    return [median(column) for column in zip(*times, strict=True)]


def _move_wall(town: Town, guard: Any) -> list[float]:
    """The seconds until sight is done, from then to the navmesh, and from then to the playable floor."""
    walls = [wall for wall in town.scene.objects if wall.name.startswith("Wall")]
    wall = min(walls, key=lambda wall: (wall.location - guard.location).length)
    reader, baker = SceneReader(), Baker(blender_backend())

    def until_playable(started: float) -> list[float]:
        ends = {}
        for step in baker.bake(finish(reader.read(town.scene, ReadOptions()))):
            ends[step.stage] = time.perf_counter()
            if step.partial and step.partial.playable:
                break
        return [ends["sight"] - started, ends["navmesh"] - ends["sight"], ends["playable"] - ends["navmesh"]]

    until_playable(0)
    edits = _edits(wall, lambda _, depsgraph: reader.note_updates(depsgraph))
    times = [until_playable(time.perf_counter() - noting) for noting in edits]
    return [median(column) for column in zip(*times, strict=True)]
