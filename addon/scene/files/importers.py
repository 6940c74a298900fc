"""Runs Blender's importers with the options that a bake needs, and turns their failures into plain errors."""

import locale
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ...core.errors import SightlineError
from ...core.snapshot import BakeWarning
from . import checks, fixups, materials
from .exported_level import restore_export
from .usd_purposes import import_with_purposes
from .usd_units import metres_per_unit

_AXES = {"y": {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}, "z": {"forward_axis": "Y", "up_axis": "Z"}}


def import_level(path: Path, up: str | None) -> list[BakeWarning]:
    """Imports a file into the current scene, which must be empty. Returns warnings of what may have been misread."""
    warnings = IMPORTERS[path.suffix.lower()](path, up) or []
    if not bpy.data.objects:
        raise SightlineError(f"Blender found nothing in it. It is empty, damaged or not really {path.suffix}.")
    fixups.resize_empties()
    materials.make_viewport_colours_opaque()
    return warnings


def run_operator(operator: Any, path: Path, **options: Any) -> None:
    """Runs an operator that reads `path`, without the options that this Blender lacks. Raises if it fails."""
    known = _options_of(operator)
    try:
        if "FINISHED" in operator(filepath=str(path), **{name: options[name] for name in options.keys() & known}):
            return
        cause = "no cause given"
    except RuntimeError as error:
        cause = _cause(str(error).replace(str(path), path.name))
    hint = "" if re.search("(?i)extension|support|missing resource", cause) else " It may be damaged or cut short."
    raise SightlineError(f"Blender {bpy.app.version_string} cannot read it ({cause}).{hint}")


def _options_of(operator: Any) -> set[str]:
    try:
        return set(operator.get_rna_type().properties.keys())
    except KeyError:
        raise SightlineError("this Blender has no importer for it. Enable that add-on, or convert the level.") from None


def _cause(report: str) -> str:
    """The cause in an importer's error report: its first line, or the last line of a Python traceback."""
    lines = [line for line in report.splitlines() if line.strip() and not line.startswith(("Location:", " "))] or [""]
    return (lines[-1] if "Traceback" in report else lines[0]).removeprefix("Error: ").rstrip(". ")


def _gltf(path: Path, _up: str | None) -> list[BakeWarning]:
    importer = bpy.ops.import_scene.gltf
    scenes, shown = checks.gltf_scenes(path)
    if len(scenes) > 1 and "import_scene_as_collection" not in _options_of(importer):
        raise SightlineError(
            f"it holds {len(scenes)} scenes, which Blender {bpy.app.version_string} would pile into one. "
            "Export the active scene only, or use Blender 4.5 or newer."
        )
    scene: Any = bpy.context.scene
    scene.name = shown or scene.name
    run_operator(importer, path, import_pack_images=False, disable_bone_shape=True, import_scene_as_collection=False)
    if scenes and (orphans := scene.view_layers[0].layer_collection.children.get("Orphan Nodes")):
        orphans.exclude = True
    fixups.play_gltf_animations()
    return restore_export(scene)


def _fbx(path: Path, _up: str | None) -> list[BakeWarning]:
    run_operator(bpy.ops.import_scene.fbx, path, use_custom_props=True, use_image_search=False)
    materials.mend_inverted_opacity()
    materials.link_greyscale_masks()
    return list(fixups.play_fbx_animations())


def _obj(path: Path, up: str | None) -> None:
    checks.check_obj(path)
    # Maya and 3ds Max write each object as a group.
    run_operator(bpy.ops.wm.obj_import, path, use_split_groups=not checks.obj_names_objects(path), **_AXES[up or "y"])
    materials.read_mtl_transparency(path)
    materials.link_greyscale_masks()


def _stl(path: Path, up: str | None) -> None:
    checks.check_stl(path)
    run_operator(bpy.ops.wm.stl_import, path, **_AXES[up or "z"])


def _usd(path: Path, _up: str | None) -> None:
    importer = bpy.ops.wm.usd_import
    converts_units = "apply_unit_conversion_scale" in _options_of(importer)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, _utf8_file_names():
        if path.suffix.lower() == ".usdz" != path.suffix:  # USD knows a package by its lower-case suffix only.
            path = Path(shutil.copy(path, Path(folder, f"{path.stem}.usdz")))
        run_import = partial(
            run_operator,
            importer,
            path,
            scale=1.0 if converts_units else metres_per_unit(path),
            import_textures_mode="IMPORT_PACK",
            # Otherwise each prototype is left at the origin, disabled, where its hulls and markers would count.
            support_scene_instancing=False,
        )
        import_with_purposes(path, run_import)
        checks.check_usd_references(path)
        fixups.restore_usd_objects(path)


def _utf8_file_names() -> ExitStack:
    """On Windows, USD reads the name of a binary file in the C locale's encoding, though Blender gives it UTF-8."""
    restore = ExitStack()
    if sys.platform == "win32":
        restore.callback(locale.setlocale, locale.LC_CTYPE, locale.setlocale(locale.LC_CTYPE))
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
    return restore


IMPORTERS: dict[str, Callable[[Path, str | None], list[BakeWarning] | None]] = {
    ".glb": _gltf,
    ".gltf": _gltf,
    ".fbx": _fbx,
    ".obj": _obj,
    ".stl": _stl,
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), _usd),
}
