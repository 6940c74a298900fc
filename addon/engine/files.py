"""Where an export goes, and which files it must not replace."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..core.errors import SightlineError
from ..core.settings.config_file import SUFFIX, beside
from ..report.atomic import check_writable
from ..scene.files.loading import FORMATS, config_path, level_path
from .config import HEADING
from .glb import GENERATOR


class ExportPaths(NamedTuple):
    glb: Path
    config: Path


def export_paths(scene: Any, folder: Path, config: Path | None) -> ExportPaths:
    """Raises `SightlineError` if writing there would replace a file of the user's, or change how a level bakes."""
    check_writable(folder)
    level = level_path(scene)
    stem = level.stem if level else bpy.path.clean_name(scene.name)
    paths = ExportPaths(folder / f"{stem}.glb", folder / f"{stem}{SUFFIX}")
    sources = (paths.glb, level, "the level itself"), (paths.config, config or config_path(scene), "its config file")
    for path, own, words in sources:
        if own and path.exists() and own.exists() and path.samefile(own):
            raise _refusal(f"would replace {words}, {own}")
    for other in folder.iterdir() if folder.is_dir() else ():
        is_namesake = other.stem.casefold() == stem.casefold() and other.suffix.lower() in FORMATS
        if is_namesake and other.name.casefold() != paths.glb.name.casefold():
            raise _refusal(f"would write {paths.config.name} beside {other}, which would then be baked with it")
    for path, mark in ((paths.glb, f'{{"asset":{{"generator":"{GENERATOR}"'), (beside(paths.glb), HEADING)):
        if os.path.lexists(path) and mark.encode() not in _start_of(path):
            raise _refusal(f"would replace {path}, which is not an earlier export")
    return paths


def _refusal(cause: str) -> SightlineError:
    return SightlineError(f"The export {cause}. Choose another folder.")


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(128)
    except OSError as error:
        raise SightlineError(f"Cannot write to {path}: {error.strerror}.") from None
