"""The part of the active object's panel that lays and edits its patrol."""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.settings.patrols import SWEEP, WALK
from ...core.wording import listed
from ...scene.patrols.design import kind_of
from .widgets import baked, button, form, paragraph, setting, side_by_side

if TYPE_CHECKING:
    from ..drawing.patrols import ShownPatrol

# The last frame that Blender's timeline has.
_LAST_FRAME = 1048574
_STATES = {
    "own_keys": ('"{}" plays keys that were edited by hand or made otherwise. They are kept.', "Replace Keys"),
    "outdated": ('The keys of "{}" are out of date.', "Update Keys"),
}


def draw_patrol(layout: Any, context: Any, owner: Any) -> None:
    """Draws the patrol that an observer or target has, or that a point is of."""
    session, kind = baked(context), kind_of(owner)
    patrols = session.display.patrols if session else ()
    shown = next((each for each in patrols if owner.name == each.name or owner.name in each.points), None)
    data: Any = bpy.data
    walker = shown and data.objects.get(shown.name)
    if not (session and shown and walker and kind):
        if kind == "point":
            paragraph(layout, "A point that is in no patrol.", quiet=True)
        else:
            row = side_by_side(layout)
            button(row, "lay_patrol", icon="CON_FOLLOWPATH")
            button(row, "add_sweep", icon="DRIVER_ROTATIONAL_DIFFERENCE")
        return
    box, sweeps = layout.box(), shown.design.sweep
    header, body = box.panel("sightline_patrol")
    title = ("Sweep" if sweeps else "Patrol") + (f": {shown.timing.seconds:.1f} s" if shown.timing else "")
    header.label(text=title, icon="DRIVER_ROTATIONAL_DIFFERENCE" if sweeps else "CON_FOLLOWPATH")
    header.operator("sightline.remove_patrol", text="", icon="X", emboss=False)
    if body:
        if walker != owner:
            button(body, "select", walker.name, "RESTRICT_SELECT_OFF", name=walker.name)
        if not sweeps:
            _points(body, shown, owner)
        column = form(body)
        for name in SWEEP if sweeps else WALK:
            if name != "straight" or not shown.design.rides:
                setting(column, walker.sightline.patrol, name, {})
        last = shown.design.start + round(shown.timing.seconds * shown.design.fps) - 1 if shown.timing else 0
        if last > context.scene.frame_end:
            extend = body.operator("wm.context_set_int", text="Extend Timeline to Loop", icon="TIME")
            extend.data_path, extend.value = "scene.frame_end", min(last, _LAST_FRAME)
        moving = session.result.snapshot.animated_parts if session.result and shown.design.on_floor else ()
        if names := sorted({name for name, _ in moving}):
            paragraph(body, f"It does not go round what is animated: {listed(names)}.", quiet=True)
        if shown.design.rides and not sweeps:
            paragraph(body, "Its parent is animated, so it walks in straight lines.", quiet=True)
    _trouble(box, shown, walker)


def _points(layout: Any, shown: "ShownPatrol", active: Any) -> None:
    data: Any = bpy.data
    column = layout.column(align=True)
    for number, name in enumerate(shown.points, 1):
        if not (point := data.objects.get(name)):
            continue
        split = column.split(factor=0.15, align=True)
        split.operator("sightline.select", text=str(number), depress=point == active).name = name
        row, own = split.row(align=True), point.sightline.patrol_point
        row.prop(own, "wait")
        row.prop(own, "use_facing", text="", icon="EMPTY_SINGLE_ARROW")
        if own.use_facing:
            row.prop(point, "rotation_euler", index=2, text="")
        else:
            facing = row.row(align=True)
            facing.active = False
            facing.prop(own, "use_facing", text="As It Walks", emboss=False, toggle=True)
    row = layout.row(align=True)
    button(row, "lay_patrol", "Add Points")
    if active.name in shown.points:
        button(row, "add_patrol_point", "", "ADD")
        button(row, "remove_patrol_point", "", "REMOVE")
        button(row, "move_patrol_point", "", "TRIA_UP", by=-1)
        button(row, "move_patrol_point", "", "TRIA_DOWN", by=1)


def _trouble(layout: Any, shown: "ShownPatrol", walker: Any) -> None:
    if shown.problem:
        kept = " It keeps its last keys." if walker.animation_data else ""
        paragraph(layout, shown.problem + kept, "ERROR", alert=True)
    elif shown.state:
        text, label = _STATES[shown.state]
        paragraph(layout, text.format(shown.name), "ERROR")
        button(layout, "update_patrol", label, "FILE_REFRESH")
