"""The paths of the export folders and the baseline, with their defaults."""

from pathlib import Path
from typing import Any

import bpy

from ...core.errors import SightlineError
from ...scene.files.stored_paths import local_path


def resolve(path: str) -> Path:
    """A Blender path, which may start with `//` or `~`, as an absolute one."""
    if path.startswith("//") and not bpy.data.filepath:
        raise SightlineError(f"{path} is relative to the .blend file, which has not been saved yet.")
    return local_path(path).absolute()


def folder_for(kind: str, scene: Any) -> str:
    """The "report" or "export" folder: the one last used, else beside the level, or under home if it is unsaved."""
    if stored := getattr(scene.sightline_view, f"{kind}_folder"):
        return str(stored)
    if bpy.data.filepath:
        return f"//{Path(bpy.data.filepath).stem}-{kind}"
    return str(Path.home() / f"sightline-{kind}")


def baseline(scene: Any) -> Path | None:
    """The baseline's file: the one chosen, or else one beside the level. None if that is unsaved."""
    if chosen := scene.sightline_view.baseline:
        path = resolve(chosen)
        return path / "report.json" if path.is_dir() else path
    return Path(bpy.data.filepath).with_suffix(".baseline.json") if bpy.data.filepath else None
