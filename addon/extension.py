"""What Blender runs when the extension is enabled and disabled."""

from contextlib import ExitStack
from typing import Any

import bpy

from .cli import blender_command
from .scene.properties import groups
from .ui import gizmos, keymaps, operators, panels, preferences, view_settings
from .ui.live import scheduler
from .ui.panels import menus
from .ui.viewport import camera, overlay, slicer

_PARTS = (
    groups,
    view_settings,
    scheduler,
    camera,
    slicer,
    operators,
    keymaps,
    preferences,
    menus,
    panels,
    gizmos,
    overlay,
)
_undo = ExitStack()


def register() -> None:
    """Registers every module, or none: if one fails, those before it are unregistered."""
    with ExitStack() as undo:
        for part in _PARTS:
            part.register()
            undo.callback(part.unregister)
        utils: Any = bpy.utils
        undo.callback(utils.unregister_cli_command, utils.register_cli_command("sightline", blender_command))
        _undo.push(undo.pop_all())


def unregister() -> None:
    _undo.close()
