"""The operators that add observers, targets, a player start, zones and links."""

import math
import re
from itertools import product
from string import ascii_uppercase
from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ...core.errors import SightlineError
from ...core.settings import table
from ...scene.properties.values import metres_per_unit
from .. import presets
from ..live import scheduler
from .base import new_object
from .placing import AddMarker

# Metres. A zone starts a little below its origin, so that it holds the floor that it is put on.
EMPTY_RADIUS, LINK_LENGTH, ZONE_DEPTH = 0.3, 2.0, 0.2
BODY_HEIGHTS = {"stand": 1.7, "crouch": 1.0}
_BOX_FACES = ((0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5))
# Metres. The narrowest zone that a drag makes.
_THINNEST = 0.2


class SIGHTLINE_OT_add_observer(AddMarker):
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


class SIGHTLINE_OT_add_target(AddMarker):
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


class SIGHTLINE_OT_add_player_start(AddMarker):
    """Add a standing target for the playable floor to start from: on the guessed floor, or else at the 3D cursor"""

    bl_idname, bl_label = "sightline.add_player_start", "Add Player Start"

    def usual_place(self, context: Any) -> Any:
        floor = None if self.pick else scheduler.session_of(context.scene).now(context.scene).playable
        if floor and floor.guessed and floor.start:
            return Vector(floor.start) / metres_per_unit(context.scene)
        return super().usual_place(context)

    def make(self, context: Any) -> Any:
        return _target(context, "Player Start", "stand", running=False)


class SIGHTLINE_OT_add_zone(AddMarker):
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
    size: props.FloatVectorProperty(
        name="Size", description="Its width and depth. Unset: the preset's", size=2, subtype="XYZ_LENGTH",
        unit="LENGTH", min=0, options={"SKIP_SAVE"},
    )  # fmt: skip
    drag_hint = "drag from corner to corner"

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        if properties.team:
            return f"Add a zone that the team {properties.team} sets out from"
        return f"Add {presets.ZONE_PRESETS[properties.preset].tooltip}"

    def make(self, context: Any) -> Any:
        preset = presets.ZONE_PRESETS[self.preset]
        if not self.properties.is_property_set("size"):
            self.size = [preset.width / metres_per_unit(context.scene)] * 2
        if not all(map(math.isfinite, self.size)):
            raise SightlineError("size must be two real numbers.")
        box = bpy.data.meshes.new(preset.label)
        box.from_pydata(self._corners(context), [], _BOX_FACES)
        zone = new_object(context, self.name or (f"{self.team} Spawn" if self.team else preset.label), box)
        zone.display_type, zone.hide_render, zone.sightline.role = "WIRE", True, "zone"
        presets.fill(zone.sightline, preset.values)
        if self.team:
            zone.sightline.team = self.team
            _show_teams(context.scene)
        return zone

    def drag(self, context: Any, marker: Any, start: Vector, end: Vector) -> None:
        marker.location, self.size = (start + end) / 2, (abs(end.x - start.x), abs(end.y - start.y))
        for vertex, corner in zip(marker.data.vertices, self._corners(context), strict=True):
            vertex.co = corner

    def next_values(self, context: Any) -> dict[str, object]:
        name = next_site(context) if re.fullmatch("Site [A-Z]", self.name) else self.name
        return {"name": name, "team": self.team, "preset": self.preset}

    def _corners(self, context: Any) -> list[tuple[float, float, float]]:
        scale = metres_per_unit(context.scene)
        x, y = (max(side, _THINNEST / scale) / 2 for side in self.size)
        return list(product((-x, x), (-y, y), (-ZONE_DEPTH / scale, presets.ZONE_PRESETS[self.preset].height / scale)))


class SIGHTLINE_OT_add_link(AddMarker):
    """Add a jump, ladder, drop or vent that joins two places. Move its child to set the far end"""

    bl_idname, bl_label = "sightline.add_link", "Add Link"

    def make(self, context: Any) -> Any:
        link = _empty(context, "Link")
        far_end = _empty(context, f"{link.name} End")
        far_end.parent, far_end.location.y = link, LINK_LENGTH / metres_per_unit(context.scene)
        link.sightline.role = "link"
        return link


def next_site(context: Any) -> str:
    """The first of "Site A", "Site B" and so on that the scene does not have."""
    return next((name for letter in ascii_uppercase if (name := f"Site {letter}") not in context.scene.objects), "Site")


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
    """Shows an empty as an arrow up through its drawn figure, so that it shows when selected, and a box selects it."""
    empty.empty_display_type, empty.empty_display_size = "SINGLE_ARROW", height / metres_per_unit(context.scene)


CLASSES = (
    SIGHTLINE_OT_add_observer,
    SIGHTLINE_OT_add_target,
    SIGHTLINE_OT_add_player_start,
    SIGHTLINE_OT_add_zone,
    SIGHTLINE_OT_add_link,
)
