"""The add-on's preferences: the colours of scenes that have none of their own, and the optional shortcuts."""

import sys
from typing import Any

import bpy
import rna_keymap_ui
from bpy import props

from . import keymaps
from .live import scheduler
from .view_settings import EXTENSION, INKS, colour_property, preferences

# Blender keeps property callbacks for ever; see the same line in `scene.properties.groups`.
_THIS_MODULE = sys.modules[__name__]


def _redraw(_own: Any, _context: Any) -> None:
    scheduler.redraw()


def _switch_shortcuts(own: Any, _context: Any) -> None:
    keymaps.use_shortcuts(own.use_shortcuts)


class SightlinePreferences(bpy.types.AddonPreferences):
    bl_idname = EXTENSION
    use_shortcuts: props.BoolProperty(
        name="Shortcuts", description="Add keys for the most used commands to the 3D viewport", update=_switch_shortcuts
    )

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text="Default colours. One that a scene sets in its Overlay panel wins.")
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True)
        grid.use_property_split, grid.use_property_decorate = True, False
        for ink in INKS:
            grid.prop(self, f"colour_{ink}")
        layout.prop(self, "use_shortcuts")
        keys, column = context.window_manager.keyconfigs.user, layout.column()
        for keymap, item in keymaps.user_shortcuts(keys) if self.use_shortcuts else ():
            column.context_pointer_set("keymap", keymap)
            rna_keymap_ui.draw_kmi([], keys, keymap, item, column, 0)


SightlinePreferences.__annotations__ |= {f"colour_{ink}": colour_property(ink, update=_redraw) for ink in INKS}


def register() -> None:
    bpy.utils.register_class(SightlinePreferences)
    if own := preferences():
        keymaps.use_shortcuts(own.use_shortcuts)


def unregister() -> None:
    bpy.utils.unregister_class(SightlinePreferences)
