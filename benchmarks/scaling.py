"""Whole bakes, each in a process of its own: how time and memory grow, and what enabling the extension costs."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from . import release
from .figures import Figure

_Value = TypeVar("_Value")


class Case(NamedTuple):
    columns: int = 5
    rows: int = 2
    detail: int = 1
    observers: int = 10
    frames: int = 1


GROWTHS = (
    ("area", Case(), Case(columns=10, rows=10)),
    ("triangles", Case(), Case(detail=10)),
    ("observers", Case(), Case(observers=100)),
    ("frames", Case(frames=100), Case(frames=1000)),
)


def figures(levels: Path | None) -> Iterator[Figure]:
    costs = {case: _apart(_bake_town, case) for case in dict.fromkeys(case for _, *cases in GROWTHS for case in cases)}
    for noun, small, large in GROWTHS:
        yield Figure(f"Ten times the {noun}: time", costs[large][0], "a tenth", costs[small][0], 12)
        yield Figure(f"Ten times the {noun}: memory", costs[large][1], "a tenth", costs[small][1], 12, "MB")
    (old,) = release.measure(release.FRAMES)
    yield Figure("Exposure over 1,000 frames, the whole bake", costs[Case(frames=1000)][0], "the release", old, 0.5)
    yield Figure("Peak memory, 1M triangles on 200 × 200 m", costs[GROWTHS[0][2]][1], "the limit", 1500, 1, "MB")
    (single, _), (many, memory) = _apart(_bake_patrols, 1), _apart(_bake_patrols, 1000)
    yield Figure("The demo with 10 guards, 2 doors, 1,000 frames and a stealth route", many, "one frame", single, 15)
    yield Figure("The same: memory", memory, "the limit", 1000, 1, "MB")
    for paths in sorted(levels.glob("*/paths.json")) if levels else ():
        if '"status"' in paths.read_text(encoding="utf-8"):
            total, navmesh = _apart(_bake_level, paths.with_name("level.obj"))
            yield Figure(f"Whole bake with maps, {paths.parent.name}", total, "5 × navmesh + 5 s", 5 * navmesh + 5, 1)
    enabling, starting = _apart(_enable)
    yield Figure("Enabling the extension", enabling, "starting `bpy`", starting)


def _apart(function: Callable[..., _Value], *arguments: object) -> _Value:
    # Importing `bpy` adds Blender's script folders to the path, and in a new process those would shadow it.
    path, sys.path = sys.path, [folder for folder in sys.path if "bpy" not in Path(folder).parts]
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(function, *arguments).result()
    finally:
        sys.path = path


def _megabytes(field: str) -> float:
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1000


def _cost(frames: int) -> tuple[float, float]:
    """The seconds to read and bake the open scene, and the peak memory above what Blender holds with it open."""
    import bpy

    from addon import api

    bpy.context.evaluated_depsgraph_get()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, started = _megabytes("VmRSS"), time.perf_counter()
    api.bake(frames=range(1, frames + 1))
    return time.perf_counter() - started, _megabytes("VmHWM") - before


def _bake_town(case: Case) -> tuple[float, float]:
    from .editing import SENSES
    from .town import Town

    town = Town(case.columns, case.rows, case.detail)
    guards = town.observers(case.observers, **SENSES)
    town.targets(50)
    if case.frames > 1:
        town.patrol(guards, case.frames)
    return _cost(case.frames)


def _bake_patrols(frames: int) -> tuple[float, float]:
    _open_busy_demo()
    return _cost(frames)


def _open_busy_demo() -> None:
    """Copies the demo's patrols, each with a head start, until there are ten guards, and hangs a door in its gate.

    Everything loops. Gate Guard listens at both doors, whose loops differ in length.
    """
    import bpy

    from addon.samples import demo_path
    from addon.scene.files.loading import open_level
    from samples.furnishing import sliding_door

    scene: Any = open_level(demo_path(), None, None)
    observers = [guard for guard in scene.objects if guard.sightline.role == "observer"]
    patrols = [guard for guard in observers if guard.animation_data]
    for number in range(10 - len(observers)):
        copy = patrols[number % len(patrols)].copy()
        copy.animation_data.action = copy.animation_data.action.copy()
        scene.collection.objects.link(copy)
        for key in (key for curve in copy.animation_data.action.fcurves for key in curve.keyframe_points):
            for point in (key.co, key.handle_left, key.handle_right):
                point.x += 7 * (number + 1)
    gate = sliding_door().place("Gate", (0, -12.5, 0), heading=90)
    gate.scale.y = 2.7
    for frame, x in ((1, 4), (41, 4), (65, 0), (137, 0), (161, 4)):
        gate.location.x = x
        gate.keyframe_insert("location", index=0, frame=frame)
    for action in bpy.data.actions:
        for curve in (curve for curve in action.fcurves if not curve.modifiers):
            curve.modifiers.new("CYCLES")
        action.update_tag()  # Or Blender goes on playing its copy without the modifier.


def _bake_level(path: Path) -> tuple[float, float]:
    import json
    import tempfile

    from addon import api

    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "guards.toml")
        starts = [route["start"] for route in json.loads(path.with_name("paths.json").read_text(encoding="utf-8"))[:8]]
        guard = '[[observer]]\nname = "Guard {}"\nposition = {}\ncone_range = 25\nhearing_range = 10\n'
        config.write_text("".join(guard.format(*numbered) for numbered in enumerate(starts)), encoding="utf-8")
        api.bake(path, up="z", config=config).write(folder)
        timings = json.loads(Path(folder, "timings.json").read_text(encoding="utf-8"))
    return timings["total"], timings["navmesh"]


def _enable() -> tuple[float, float]:
    started = time.perf_counter()
    import bpy  # noqa: F401

    loaded = time.perf_counter()
    import addon.extension

    addon.extension.register()
    if "embreex" in sys.modules:
        raise SystemExit("Enabling the extension imported Embree.")
    return time.perf_counter() - loaded, loaded - started
