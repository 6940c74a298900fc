"""Entries in Blender's own menus, and the Esc key."""

from typing import Any

import bpy

from ..operators.editing import ROLES
from ..presets import PRESETS, ZONE_PRESETS
from ..registry import for_classes

_keys: list[tuple[Any, Any]] = []


def _draw_markers(layout: Any, pick: bool) -> None:
    def entry(operator: str, text: str, icon: str, **values: object) -> None:
        button = layout.operator(f"sightline.{operator}", text=text, icon=icon)
        for name, value in {"pick": pick, **values}.items():
            setattr(button, name, value)

    layout.operator_context = "INVOKE_REGION_WIN"
    for key, preset in PRESETS.items():
        entry("add_observer", preset.label, preset.icon, preset=key)
    layout.separator()
    entry("add_target", "Target", ROLES["target"][2])
    entry("add_target", "Crouched Target", ROLES["target"][2], stance="crouch")
    entry("add_target", "Runner", "ARMATURE_DATA", running=True)
    entry("add_player_start", "Player Start", "PLAY")
    layout.separator()
    for key, zone in ZONE_PRESETS.items():
        entry("add_zone", zone.label, zone.icon, preset=key)
    for team in ("Red", "Blue"):
        entry("add_zone", f"{team} Spawn", "COMMUNITY", team=team)
    entry("add_link", "Link", ROLES["link"][2])


class SIGHTLINE_MT_add(bpy.types.Menu):
    """Add a marker at the 3D cursor"""

    bl_label = "Sightline"

    def draw(self, _context: Any) -> None:
        _draw_markers(self.layout, pick=False)


class SIGHTLINE_MT_place(bpy.types.Menu):
    """Place another kind of observer or target, a zone or a link"""

    bl_label = "Add Marker"

    def draw(self, _context: Any) -> None:
        _draw_markers(self.layout, pick=True)


def _in_add_menu(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu(SIGHTLINE_MT_add.__name__, icon="HIDE_OFF")


def _in_export_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator("sightline.export_report", text="Sightline Report (.html, .json)")


_ENTRIES = {"VIEW3D_MT_add": _in_add_menu, "TOPBAR_MT_file_export": _in_export_menu}
_register_classes, _unregister_classes = for_classes([SIGHTLINE_MT_add, SIGHTLINE_MT_place])


def register() -> None:
    _register_classes()
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)
    manager: Any = bpy.context.window_manager
    if keys := manager.keyconfigs.addon:
        keymap = keys.keymaps.new(name="Screen")
        _keys.append((keymap, keymap.keymap_items.new("sightline.escape", "ESC", "PRESS")))


def unregister() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    _unregister_classes()
