"""The entries in Blender's own menus. F3 searches those, so every operator that is not internal is in one."""

from typing import Any

import bpy

from ..operators.editing import ROLES
from ..presets import PRESETS, ZONE_PRESETS
from ..registry import for_classes
from .verdicts import active_rule_name
from .widgets import baked, button


class _Menu(bpy.types.Menu):
    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        self.draw_entries(layout, context)

    def draw_entries(self, layout: Any, context: Any) -> None:
        raise NotImplementedError


def _draw_markers(layout: Any, pick: bool) -> None:
    for key, preset in PRESETS.items():
        button(layout, "add_observer", preset.label, preset.icon, pick=pick, preset=key)
    layout.separator()
    button(layout, "add_target", "Target", ROLES["target"][2], pick=pick)
    button(layout, "add_target", "Crouched Target", ROLES["target"][2], pick=pick, stance="crouch")
    button(layout, "add_target", "Runner", "ARMATURE_DATA", pick=pick, running=True)
    button(layout, "add_player_start", "Player Start", "PLAY", pick=pick)
    layout.separator()
    for key, zone in ZONE_PRESETS.items():
        button(layout, "add_zone", zone.label, zone.icon, pick=pick, preset=key)
    for team in ("Red", "Blue"):
        button(layout, "add_zone", f"{team} Spawn", "COMMUNITY", pick=pick, team=team)
    button(layout, "add_link", "Link", ROLES["link"][2], pick=pick)


def _buttons(layout: Any, *operators: str) -> None:
    """Draws a group of operators under their own labels."""
    layout.separator()
    for operator in operators:
        button(layout, operator)


class SIGHTLINE_MT_add(_Menu):
    """Add a marker at the 3D cursor"""

    bl_label = "Sightline"

    def draw_entries(self, layout: Any, _context: Any) -> None:
        _draw_markers(layout, pick=False)


class SIGHTLINE_MT_place(_Menu):
    """Place another kind of observer or target, a zone or a link"""

    bl_label = "Place Marker"

    def draw_entries(self, layout: Any, _context: Any) -> None:
        _draw_markers(layout, pick=True)


class SIGHTLINE_MT_select(_Menu):
    """Select an observer, a target or a zone by its name"""

    bl_label = "Sightline Marker"

    def draw_entries(self, layout: Any, context: Any) -> None:
        names = context.window_manager.sightline_lists.markers.keys() if baked(context) else ()
        for name in names:
            layout.operator("sightline.select", text=name, translate=False).name = name
        if not names:
            layout.label(text="No markers yet")


class SIGHTLINE_MT_patrol(_Menu):
    bl_label = "Patrol"

    def draw_entries(self, layout: Any, _context: Any) -> None:
        button(layout, "lay_patrol")
        button(layout, "add_sweep")
        button(layout, "make_patrol", "Make Patrol from Selection")
        _buttons(layout, "add_patrol_point", "remove_patrol_point")
        button(layout, "move_patrol_point", "Make Patrol Point Earlier", by=-1)
        button(layout, "move_patrol_point", "Make Patrol Point Later", by=1)
        _buttons(layout, "update_patrol", "remove_patrol")


class SIGHTLINE_MT_object(_Menu):
    """Edit the selected markers"""

    bl_label = "Sightline"

    def draw_entries(self, layout: Any, context: Any) -> None:
        button(layout, "add_observer", pick=True)
        button(layout, "add_target", pick=True)
        layout.menu(SIGHTLINE_MT_place.__name__)
        layout.separator()
        layout.operator_menu_enum("sightline.set_role", "role")
        layout.operator_menu_enum("sightline.apply_preset", "preset")
        layout.operator_menu_enum("sightline.add_sense", "kind")
        layout.operator_menu_enum("sightline.remove_sense", "kind")
        button(layout, "copy_settings", "Copy Settings to Selected")
        layout.menu(SIGHTLINE_MT_patrol.__name__)
        layout.separator()
        session, column = baked(context), layout.column()
        rows = session.display.listing.guesses.by_object.get(context.object.name) if session and context.object else ()
        about = {name: getattr(rows[0].guess, name) for name in ("kind", "name", "convention")} if rows else {}
        column.enabled = bool(rows)
        button(column, "settle_guess", "Confirm Guess", overrule=False, **about)
        button(column, "settle_guess", "Overrule Guess", overrule=True, **about)
        _buttons(layout, "write_colours", "restore_colours")


class SIGHTLINE_MT_stealth(_Menu):
    bl_label = "Guards and Stealth"

    def draw_entries(self, layout: Any, _context: Any) -> None:
        button(layout, "look_through", "Look Through Observer")
        layout.separator()
        button(layout, "add_route", auto_name=True)
        button(layout, "add_route", "Add Stealth Route", auto_name=True, stealth=True)
        button(layout, "remove_route")
        _buttons(layout, "use_frame_range")


class SIGHTLINE_MT_review(_Menu):
    bl_label = "Map Review"

    def draw_entries(self, layout: Any, context: Any) -> None:
        layout.prop_menu_enum(context.scene.sightline_view, "floor", text="Floor Map")
        button(layout, "show_playable_floor")
        button(layout, "show_way", pick=True)
        button(layout, "show_overlook", pick=True)
        _buttons(layout, "export_map", "make_map_mesh", "make_navmesh")


class SIGHTLINE_MT_gating(_Menu):
    bl_label = "Gating"

    def draw_entries(self, layout: Any, context: Any) -> None:
        button(layout, "add_rule", auto_name=True)
        button(layout, "remove_rule")
        name, column = active_rule_name(context), layout.column()
        column.enabled = bool(name)
        button(column, "show", "Show Witness", kind="rule", name=name)
        button(column, "suggest_fix", name=name)
        button(column, "build_fix", "Build Suggested Fix", name=name)
        layout.separator()
        button(layout, "compare_baseline", "Compare with Baseline")
        button(layout, "accept_baseline", "Accept as Baseline")


class SIGHTLINE_MT_view(_Menu):
    """Bake, review and gate the level"""

    bl_label = "Sightline"

    def draw_entries(self, layout: Any, context: Any) -> None:
        layout.prop(context.scene.sightline_view, "live")
        for operator in ("bake", "cancel", "export_report", "export_engine"):
            button(layout, operator)
        layout.separator()
        for job in (SIGHTLINE_MT_stealth, SIGHTLINE_MT_review, SIGHTLINE_MT_gating):
            layout.menu(job.__name__)
        _buttons(layout, "toggle_overlay", "use_default_colours")
        layout.operator_menu_enum("sightline.slice_storey", "action", text="Storey")
        layout.separator()
        layout.operator_menu_enum("sightline.agent_preset", "preset")
        button(layout, "use_imported_settings")
        button(layout, "discard_imported_settings")
        _buttons(layout, "open_demo")


def _submenu(kind: type) -> Any:
    def entry(menu: Any, _context: Any) -> None:
        menu.layout.separator()
        menu.layout.menu(kind.__name__, icon="HIDE_OFF")

    return entry


def _in_export_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator("sightline.export_report", text="Sightline Report (.html, .json)")
    menu.layout.operator("sightline.export_engine", text="Sightline Level for Engine (.glb)")


ENTRIES = {
    "VIEW3D_MT_view": _submenu(SIGHTLINE_MT_view),
    "VIEW3D_MT_select_object": _submenu(SIGHTLINE_MT_select),
    "VIEW3D_MT_add": _submenu(SIGHTLINE_MT_add),
    "VIEW3D_MT_object": _submenu(SIGHTLINE_MT_object),
    "TOPBAR_MT_file_export": _in_export_menu,
}
CLASSES = _Menu.__subclasses__()
_register_classes, _unregister_classes = for_classes(CLASSES)


def register() -> None:
    _register_classes()
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    _unregister_classes()
