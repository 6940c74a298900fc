"""The operators that add observers, targets, a player start, zones and links."""

import math
from itertools import product
from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ...core.settings import table
from ...scene.properties.values import metres_per_unit
from .. import presets
from ..live import scheduler
from ..viewport import picking
from .base import EDITS, Operator, editable_scene, new_object, object_mode, select_only

# Metres. A zone starts a little below its origin, so that it holds the floor that it is put on.
EMPTY_RADIUS, LINK_LENGTH, ZONE_DEPTH = 0.3, 2.0, 0.2
BODY_HEIGHTS = {"stand": 1.7, "crouch": 1.0}
_BOX_FACES = ((0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5))
_HINT = "Click the floor to place it, and drag to aim.   Enter: leave it here.   Esc: cancel"


class _Placement:
    """The properties that say where a new marker goes."""

    location: props.FloatVectorProperty(
        name="Location", description="Where it stands. Unset: at the 3D cursor", subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )  # fmt: skip
    heading: props.FloatProperty(
        name="Heading", description="Its turn about Z. At 0 it faces +Y", subtype="ANGLE", options={"SKIP_SAVE"}
    )
    pick: props.BoolProperty(
        name="Pick", description="Place it with the mouse", options={"HIDDEN", "SKIP_SAVE"}
    )  # fmt: skip


class _Add(_Placement, Operator):
    """Adds a marker at once. With `pick`, it then follows the mouse over the floor until a click."""

    bl_options = EDITS
    needs = (object_mode, editable_scene)

    def make(self, context: Any) -> Any:
        """Makes and returns the marker's object, which `run` then positions."""
        raise NotImplementedError

    def usual_place(self, context: Any) -> Any:
        """Where the marker goes if no location is given."""
        return context.scene.cursor.location

    def run(self, context: Any) -> None:
        if not self.properties.is_property_set("location"):
            self.location = self.usual_place(context)
        marker = self.make(context)
        marker.location, marker.rotation_euler.z = self.location, self.heading
        select_only(context, marker)
        scheduler.session_of(context.scene)

    def invoke(self, context: Any, _event: Any) -> Any:
        if not (self.pick and context.area and context.area.type == "VIEW_3D"):
            return self.execute(context)
        region = picking.main_region(context)
        if middle := picking.under_pixel(context, region, (region.width / 2, region.height / 2)):
            self.location = middle
        self._selection, self._active = context.selected_objects, context.object
        if "FINISHED" not in self.execute(context):
            return {"CANCELLED"}
        self._marker = context.object
        self._pressed_at: Vector | None = None
        picking.begin(context, self, _HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        region, pressed = picking.main_region(context), event.value == "PRESS"
        pixel = picking.mouse_pixel(region, event)
        if picking.is_navigation(event):
            return {"PASS_THROUGH"}
        if pressed and event.type in picking.CANCEL_KEYS:
            self._remove_marker(context)
            return {"CANCELLED"}
        if pressed and event.type in picking.CONFIRM_KEYS:
            return self._confirm(context)
        if self._pressed_at is not None:
            if (heading := picking.dragged_heading(region, self._pressed_at, pixel, self._marker.location)) is not None:
                self._marker.rotation_euler.z = heading
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                return self._confirm(context)
        elif picking.is_over_scene(context, event):
            if event.type in ("MOUSEMOVE", "LEFTMOUSE") and (floor := picking.under_pixel(context, region, pixel[:])):
                self._marker.location = floor
            if pressed and event.type == "LEFTMOUSE":
                self._pressed_at = pixel
        elif pressed and event.type == "LEFTMOUSE":  # The designer has gone on to the next button.
            return self._confirm(context) | {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        picking.end(context)

    def _confirm(self, context: Any) -> set[str]:
        self.cancel(context)
        self.location, self.heading = self._marker.location, self._marker.rotation_euler.z
        return {"FINISHED"}

    def _remove_marker(self, context: Any) -> None:
        self.cancel(context)
        bpy.data.batch_remove([self._marker, *self._marker.children])
        for earlier in self._selection:
            earlier.select_set(True)
        context.view_layer.objects.active = self._active


class SIGHTLINE_OT_add_observer(_Add):
    """Add a guard, a camera or anything else that sees or hears"""

    bl_idname, bl_label = "sightline.add_observer", "Add Observer"
    preset: props.EnumProperty(name="Preset", items=presets.ITEMS, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f"Add an observer. {presets.PRESETS[properties.preset].tooltip}"

    def make(self, context: Any) -> Any:
        preset = presets.PRESETS[self.preset]
        observer = _empty(context, "Guard" if self.preset in ("thief", "unreal") else preset.label)
        observer.rotation_euler.x = -math.radians(preset.tilt)
        presets.apply(observer, preset)
        if not preset.tilt:
            _show_as_arrow(context, observer, observer.sightline.eye_height)
        return observer


class SIGHTLINE_OT_add_target(_Add):
    """Add a player, or anything else that can be seen or heard"""

    bl_idname, bl_label = "sightline.add_target", "Add Target"
    stance: props.EnumProperty(
        name="Stance",
        items=[("stand", "Stand", "A standing body"), ("crouch", "Crouch", "A crouched body"), ("point", "Point", "")],
        options={"SKIP_SAVE"},
    )
    running: props.BoolProperty(name="Running", description="Only a running target is heard", options={"SKIP_SAVE"})

    def make(self, context: Any) -> Any:
        return _target(context, "Runner" if self.running else "Target", self.stance, self.running)


class SIGHTLINE_OT_add_player_start(_Add):
    """Add a standing target for the playable floor to start from: on the guessed floor, or else at the 3D cursor"""

    bl_idname, bl_label = "sightline.add_player_start", "Add Player Start"

    def usual_place(self, context: Any) -> Any:
        floor = None if self.pick else scheduler.session_of(context.scene).now(context.scene).playable
        if floor and floor.guessed and floor.start:
            return Vector(floor.start) / metres_per_unit(context.scene)
        return super().usual_place(context)

    def make(self, context: Any) -> Any:
        return _target(context, "Player Start", "stand", running=False)


class SIGHTLINE_OT_add_zone(_Add):
    """Add a box that stands for every place on its floor, such as a spawn, for use in rules"""

    bl_idname, bl_label = "sightline.add_zone", "Add Zone"
    name: props.StringProperty(
        name="Name", description="Empty: the preset's, or the team's Spawn", options={"SKIP_SAVE"}
    )
    team: props.StringProperty(name="Team", description=table.ZONE["team"].help, options={"SKIP_SAVE"})
    preset: props.EnumProperty(
        name="Preset",
        items=[(key, each.label, f"Add {each.tooltip}") for key, each in presets.ZONE_PRESETS.items()],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        if properties.team:
            return f"Add a zone that the team {properties.team} sets out from"
        return f"Add {presets.ZONE_PRESETS[properties.preset].tooltip}"

    def make(self, context: Any) -> Any:
        preset = presets.ZONE_PRESETS[self.preset]
        sides = (-preset.width / 2, preset.width / 2)
        extent = product(sides, sides, (-ZONE_DEPTH, preset.height))
        corners = [Vector(corner) / metres_per_unit(context.scene) for corner in extent]
        box = bpy.data.meshes.new(preset.label)
        box.from_pydata(corners, [], _BOX_FACES)
        zone = new_object(context, self.name or (f"{self.team} Spawn" if self.team else preset.label), box)
        zone.display_type, zone.hide_render, zone.sightline.role = "WIRE", True, "zone"
        presets.fill(zone.sightline, preset.values)
        if self.team:
            zone.sightline.team = self.team
            _show_teams(context.scene)
        return zone


class SIGHTLINE_OT_add_link(_Add):
    """Add a jump, ladder, drop or vent that joins two places. Move its child to set the far end"""

    bl_idname, bl_label = "sightline.add_link", "Add Link"

    def make(self, context: Any) -> Any:
        link = _empty(context, "Link")
        far_end = _empty(context, f"{link.name} End")
        far_end.parent, far_end.location.y = link, LINK_LENGTH / metres_per_unit(context.scene)
        link.sightline.role = "link"
        return link


def _show_teams(scene: Any) -> None:
    """Switches on the answers about teams, unless the designer has set those switches already."""
    view = scene.sightline_view
    for name, value in {"show_arrivals": True, "show_contacts": True, "floor": "arrival"}.items():
        if not view.is_property_set(name) or getattr(view, name) == "none":
            setattr(view, name, value)


def _target(context: Any, name: str, stance: str, running: bool) -> Any:
    target = _empty(context, name)
    presets.fill(target.sightline, {"role": "target", "stance": stance, "running": running})
    if stance in BODY_HEIGHTS:
        _show_as_arrow(context, target, BODY_HEIGHTS[stance])
    return target


def _empty(context: Any, name: str) -> Any:
    empty = new_object(context, name, None)
    empty.empty_display_type, empty.empty_display_size = "SPHERE", EMPTY_RADIUS / metres_per_unit(context.scene)
    return empty


def _show_as_arrow(context: Any, empty: Any, height: float) -> None:
    """Shows an empty as an arrow up through its drawn figure, since the figure itself cannot be clicked."""
    empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", height / metres_per_unit(context.scene)


CLASSES = (
    SIGHTLINE_OT_add_observer,
    SIGHTLINE_OT_add_target,
    SIGHTLINE_OT_add_player_start,
    SIGHTLINE_OT_add_zone,
    SIGHTLINE_OT_add_link,
)
