"""Scenes of production size, each beside a plain twin. The command bakes them, and memory is its whole peak."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .figures import Figure
from .scaling import _apart

NO_MAPS = "[bake]\nexposure = false\nsightlines = 0\n"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def figures() -> Iterator[Figure]:
    hills, forest = _bake("hills", 1000, maps=False), _bake("hills", 1000, 50_000, maps=False)
    yield Figure("50,000 trees on 1 km of hills, maps off", forest.seconds, "the bare hills", hills.seconds, 4)
    yield Figure("The same: memory", forest.megabytes, "the limit", 2500, 1, "MB")
    yield Figure("The same with maps on", _bake("hills", 1000, 50_000).seconds, "maps off", forest.seconds, 3)
    yield Figure("One prop of 4M triangles: memory", _bake("statue").megabytes, "the limit", 1500, 1, "MB")
    village = _bake("village")
    yield Figure("A 1 km backdrop round a village", _bake("backdrop").seconds, "the village", village.seconds, 2)
    few, many = (_bake("zones", count, maps=False) for count in (4, 40))
    yield Figure("`reachable` over 40 zones", many.seconds, "4 zones", few.seconds, 5)
    single, extras = _bake("extras", 10), _bake("extras", 10, frames=240)
    yield Figure("Ten rigged extras of 20,000 triangles, 240 frames", extras.seconds, "one frame", single.seconds)
    yield Figure("The same: memory", extras.megabytes, "one frame", single.megabytes, unit="MB")


def _bake(scene: str, *sizes: int, maps: bool = True, frames: int = 1) -> Cost:
    """The seconds to read, bake and report a scene of `heavy_scenes`."""
    with tempfile.TemporaryDirectory() as folder:
        level = Path(folder, "level.blend")
        config = _apart(_save, level, scene, *sizes)
        level.with_suffix(".sightline.toml").write_text(config + NO_MAPS * (not maps), encoding="utf-8")
        command = sys.executable, "-m", "addon", "bake", level, "--out", folder, "--frames", f"1:{frames}"
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"The bake of {scene} failed.")
        return Cost(json.loads(Path(folder, "timings.json").read_bytes())["total"], usage.ru_maxrss * 1024 / 1e6)


def _save(path: Path, scene: str, *sizes: int) -> str:
    import bpy

    from . import heavy_scenes

    bpy.ops.wm.read_homefile(use_empty=True)
    config: str = getattr(heavy_scenes, scene)(*sizes)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return config
