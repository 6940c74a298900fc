"""The viewport's two draw callbacks. They paint what the session has prepared, and compute nothing."""

from typing import TYPE_CHECKING, Any

import bpy

from ..live import blender_jobs, scheduler
from ..units import Units
from . import hud, painter, slicer
from .shown_layers import shown_layers

if TYPE_CHECKING:
    from ..live.session import Session

# The layers whose lines must show on any floor map.
_RIMMED = ("route", "links", "section", "row", "witness", "failures", "way", "patrol")
_handles: list[object] = []


def paint_scene(scene: Any, pixel_size: float = 1.0, space: Any = None, view: Any = None) -> None:
    """Paints the scene's marks in the current view, which is an offscreen one if there is no `space` and `view`."""
    if session := scheduler.existing_session(scene):
        scale, editing = Units.of(scene).scale, bpy.context.mode.startswith("EDIT")
        has_map = scene.sightline_view.floor != "none"
        marks: list[painter.ShownMark] = []
        for name, layer, planes in shown_layers(session.display, space, view, scale):
            stale, faded = session.is_stale(layer.stage), session.display.fades(name)
            rimmed = has_map and name[0] in _RIMMED and not faded
            shown = (mark for mark in layer.marks if not mark.only_on or _is_drawn_solid(mark.only_on))
            marks += (painter.ShownMark(mark, stale, faded, planes, rimmed, editing) for mark in shown)
        painter.paint(marks, scene.sightline_view.colour_of, scale, pixel_size)


def _is_drawn_solid(name: str) -> bool:
    data: Any = bpy.data
    owner = data.objects.get(name)
    return bool(owner and owner.data and owner.visible_get() and owner.display_type in ("SOLID", "TEXTURED"))


def visible_session(context: Any) -> "Session | None":
    """The scene's session if this viewport shows the overlay, or else None. A bake of Blender's hides it."""
    if blender_jobs.depsgraph_taken():
        return None
    session = scheduler.existing_session(context.scene)
    shown = session and context.scene.sightline_view.show_overlay and context.space_data.overlay.show_overlays
    return session if shown else None


def _draw_in_scene() -> None:
    context: Any = bpy.context
    space, view = context.space_data, context.region_data
    if blender_jobs.depsgraph_taken():
        return
    slicer.note(context.scene, space, view)
    if session := visible_session(context):
        at_rest = session.result and not (session.busy or session.error)
        if at_rest and space.local_view and not session.display.local_views.of(space):
            scheduler.refresh(context.scene)  # It was in Local View already when its workspace came up.
        paint_scene(context.scene, context.preferences.system.ui_scale, space, view)


def _draw_on_screen() -> None:
    if session := visible_session(bpy.context):
        hud.draw(bpy.context, session)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw_in_scene, (), "WINDOW", "POST_VIEW"))
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw_on_screen, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    painter.release()
