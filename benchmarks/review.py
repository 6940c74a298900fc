"""Reviewing each real level with two teams and four zones: a whole bake, and dragging a spawn."""

import json
import math
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from .figures import Figure
from .scaling import _apart


def figures(levels: Path | None) -> Iterator[Figure]:
    for paths in sorted(levels.glob("*/paths.json")) if levels else ():
        if '"status"' in paths.read_text(encoding="utf-8"):
            total, navmesh, drag = _apart(_review, paths)
            name = paths.parent.name
            yield Figure(f"Whole bake with teams, {name}", total, "5 × navmesh + 10 s", 5 * navmesh + 10, 1)
            yield Figure(f"Drag a spawn, to a new arrival map, {name}", drag, "a cold navmesh", navmesh, 0.5)


def _review(paths: Path) -> tuple[float, float, float]:
    """The seconds of the whole bake, of its navmesh, and from a nudge of a spawn to the new picture of the map."""
    import bpy

    import addon.extension
    from addon import api
    from addon.scene.files.loading import open_level
    from addon.ui.live.session import Session

    from .editing import _edits

    addon.extension.register()
    scene: Any = open_level(paths.with_name("level.obj"), "z", None)
    routes = [route for route in json.loads(paths.read_text(encoding="utf-8")) if route["status"] == "complete"]
    longest = max(routes, key=lambda route: route["optimal_xy"])
    spawns = longest["start"], longest["end"]
    sites = sorted((route["start"] for route in routes), key=lambda at: max(math.dist(at, own) for own in spawns))[:2]
    operators: Any = bpy.ops
    for team, at in zip(("", "", "Blue", "Red"), (*sites, *spawns), strict=True):
        operators.sightline.add_zone(team=team, location=at)
    with tempfile.TemporaryDirectory() as folder:
        api.bake().write(folder)
        timings = json.loads(Path(folder, "timings.json").read_text(encoding="utf-8"))

    session, times = Session(), []
    session.finish(scene)
    for noting in _edits(scene.objects["Red Spawn"], lambda own, graph: session.note_updates(own, graph, False)):
        layers, started = session.display.picture.layers["floor",], time.perf_counter() - noting
        while session.display.picture.layers["floor",] is layers:
            session.step(scene, 0)
        times.append(time.perf_counter() - started)
    addon.extension.unregister()
    return timings["total"], timings["navmesh"], median(times)
