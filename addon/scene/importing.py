"""Blender's importers, each asked for what a bake needs, and their failures put into words."""

import mmap
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import SightlineError

_AXES = {"y": {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}, "z": {"forward_axis": "Y", "up_axis": "Z"}}


def import_level(path: Path, up: str | None) -> None:
    """Into the current scene, which is empty."""
    IMPORTERS[path.suffix.lower()](path, up)
    if not bpy.data.objects:
        raise SightlineError(f"Blender found nothing in it. It is empty, damaged or not really {path.suffix}.")


def run_operator(operator: Any, **options: Any) -> None:
    """Leaves out the options that this version of Blender does not have."""
    try:
        known = operator.get_rna_type().properties
    except KeyError:
        raise SightlineError("this Blender has no importer for it. Enable that add-on, or convert the level.") from None
    try:
        outcome = operator(**{name: value for name, value in options.items() if name in known})
    except RuntimeError as error:
        raise SightlineError(f"Blender {bpy.app.version_string} cannot read it: {_cause(str(error))}") from None
    if "FINISHED" not in outcome:
        raise SightlineError(f"Blender {bpy.app.version_string} cannot read it. It may be damaged or cut short.")


def _cause(report: str) -> str:
    """An importer that fails in Python reports its whole traceback, whose last line is the cause."""
    lines = [line for line in report.splitlines() if line.strip() and not line.startswith(("Location:", " "))]
    cause = (lines[-1] if "Traceback" in report else " ".join(lines)).replace("Error: ", "", "Traceback" not in report)
    return cause.rstrip(". ") + "."


def _gltf(path: Path, _up: str | None) -> None:
    run_operator(bpy.ops.import_scene.gltf, filepath=str(path), import_pack_images=False, disable_bone_shape=True)


def _fbx(path: Path, _up: str | None) -> None:
    run_operator(bpy.ops.import_scene.fbx, filepath=str(path), use_custom_props=True, use_image_search=False)


def _obj(path: Path, up: str | None) -> None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        has_objects = bool(re.search(rb"(?m)^o[ \t]", content))
    # Maya and 3ds Max write each object as a group.
    run_operator(bpy.ops.wm.obj_import, filepath=str(path), use_split_groups=not has_objects, **_AXES[up or "y"])


def _stl(path: Path, up: str | None) -> None:
    run_operator(bpy.ops.wm.stl_import, filepath=str(path), **_AXES[up or "z"])


def _usd(path: Path, _up: str | None) -> None:
    run_operator(bpy.ops.wm.usd_import, filepath=str(path))


IMPORTERS: dict[str, Callable[[Path, str | None], None]] = {
    ".glb": _gltf,
    ".gltf": _gltf,
    ".fbx": _fbx,
    ".obj": _obj,
    ".stl": _stl,
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _usd),
}
