"""Opening a level file, and finding its config file."""

import json
from dataclasses import astuple
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import SightlineError
from ...core.names import suggestion
from ...core.settings.config_file import beside
from ...core.settings.setting import located
from ...core.snapshot import BakeWarning
from ..properties import groups
from ..properties.imported import adopt_imported, has_imported, move_to_panel
from ..properties.values import GROUP
from .checks import check_blend
from .importers import IMPORTERS, import_level, run_operator
from .stored_paths import local_path

FORMATS = (".blend", *IMPORTERS)
_UNUSED_SETTINGS = BakeWarning(
    "imported_settings",
    None,
    "An imported file brought rules, routes or settings that are not in use, so this bake has not checked them. "
    "Use or discard them at the top of the Sightline tab.",
)


def open_level(path: Path, up: str | None = None, scene_name: str | None = None) -> bpy.types.Scene:
    """Opens or imports a level in place of whatever Blender has open, and returns its scene. Its scripts do not run."""
    groups.register()
    with located(str(path)):
        _check_readable(path)
        if path.suffix.lower() == ".blend":
            _open_blend(path.absolute())
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
            warnings = json.dumps([astuple(warning) for warning in import_level(path.absolute(), up)])
            data: Any = bpy.data
            for scene in data.scenes:
                move_to_panel(scene)
                scene.sightline.imported_from, scene.sightline.import_warnings = str(path.absolute()), warnings
        scene = _scene_named(scene_name)
        adopt_imported(scene)
        return scene


def level_path(scene: Any) -> Path | None:
    """The file that the scene was opened or imported from."""
    imported_from = scene.sightline.imported_from if scene.is_property_set(GROUP) else ""
    path = bpy.data.filepath or imported_from
    return Path(path) if path else None


def import_warnings(scene: Any) -> tuple[BakeWarning, ...]:
    """The warnings that `open_level` stored on an imported scene, and one for imported settings that are not in use."""
    stored = scene.sightline.import_warnings if scene.is_property_set(GROUP) else ""
    warnings = tuple(BakeWarning(*fields) for fields in json.loads(stored or "[]"))
    return (*warnings, _UNUSED_SETTINGS) if has_imported(scene) else warnings


def config_path(scene: Any) -> Path | None:
    """The config file that the panel names, or else the one beside the level if there is one."""
    if scene.is_property_set(GROUP) and (chosen := scene.sightline.config):
        return local_path(chosen, scene.library)
    level = level_path(scene)
    return path if level and (path := beside(level)).exists() else None


def _open_blend(path: Path) -> None:
    try:
        # The file's window says which view layer is the active one.
        run_operator(bpy.ops.wm.open_mainfile, path, load_ui=bpy.app.background, use_scripts=False)
    except SightlineError:
        check_blend(path)
        raise


def _check_readable(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except (OSError, ValueError) as error:
        raise SightlineError(f"cannot read the level ({getattr(error, 'strerror', None) or error}).") from None
    if path.suffix.lower() not in FORMATS:
        raise SightlineError(f"not a kind of level that Sightline reads. Those are {', '.join(FORMATS)}.")
    if not start:
        raise SightlineError("the file is empty.")
    if start.startswith(b"version https://git-lfs"):
        raise SightlineError("this is a Git LFS pointer, not the level itself. Run git lfs pull.")


def _scene_named(name: str | None) -> bpy.types.Scene:
    if name is None:
        return bpy.context.scene or bpy.data.scenes[0]
    scenes = {scene.name: scene for scene in reversed(bpy.data.scenes[:])}
    if name not in scenes:
        hint = suggestion(name, scenes) or f" Its scenes are: {', '.join(sorted(scenes))}."
        raise SightlineError(f'there is no scene named "{name}".{hint}')
    if scenes[name] != bpy.context.scene:
        # Objects that scenes share were saved as the active scene's frame had them.
        scenes[name].frame_set(scenes[name].frame_current)
    return scenes[name]
