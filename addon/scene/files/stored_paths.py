"""Paths that are stored in a .blend file, which may have been saved on another system."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from ...core.errors import SightlineError


def local_path(stored: str, library: Any = None) -> Path:
    """The path on this system. It may start with `//`, for the folder of the .blend file or `library`, or with `~`."""
    if stored.startswith("//"):
        stored = stored.replace("\\", "/")
    elif os.name != "nt" and not stored.startswith("/"):
        if PureWindowsPath(stored).anchor:
            raise SightlineError(
                f"{stored} is a path on a Windows machine. Choose it again, as a relative path (//) to suit both."
            )
        stored = stored.replace("\\", "/")
    # Not `Path.expanduser`, which raises for a name such as "~old".
    return Path(os.path.expanduser(bpy.path.abspath(stored, library=library)))  # noqa: PTH111
