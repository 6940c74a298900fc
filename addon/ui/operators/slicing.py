"""The operator that turns the storey slicer on and off, and takes it from storey to storey."""

from typing import Any

import bpy
from bpy import props

from ...core.errors import SightlineError
from ...core.settings.table import MARKER_ROLES
from ...scene.properties.values import metres_per_unit
from ..drawing.options import slice_band
from ..live import scheduler
from ..units import Units
from .base import Operator, editable_scene, role_in_force

_ACTIONS = (
    ("toggle", "Slice Storey", "Show one storey of the level, without what is above and below it, or all of it again"),
    ("up", "Storey Above", "Slice the next storey up"),
    ("down", "Storey Below", "Slice the next storey down"),
    ("active", "Storey of Active Object", "Slice the storey that the active object is on"),
)
# Metres. A band whose top is this near a storey's counts as that storey.
_SAME_TOP = 0.25


class SIGHTLINE_OT_slice_storey(Operator):
    """Show one storey of the level, without what is above and below it"""

    bl_idname, bl_label, bl_options = "sightline.slice_storey", "Slice Storey", {"UNDO"}
    needs = (editable_scene,)
    action: props.EnumProperty(name="Action", items=_ACTIONS, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return next(tooltip for action, _, tooltip in _ACTIONS if action == properties.action)

    def run(self, context: Any) -> str | None:
        from ..drawing.storey_bands import storey_at, storeys_of

        scene, settings = context.scene, context.scene.sightline_view
        if not self._needs_storeys(settings):
            settings.use_slice = not settings.use_slice
            return None
        session, scale = scheduler.session_of(scene), metres_per_unit(scene)
        if not (storeys := storeys_of(session.now(scene))):
            raise SightlineError(
                "No floor is walkable, so there are no storeys. Check the agent's size and the unit scale."
            )
        owner, band = context.object, slice_band(scene)
        marked = owner and owner.select_get() and role_in_force(context, owner) in MARKER_ROLES
        if band and self.action == "up":
            chosen = next((each for each in storeys if each.top > band[1] + _SAME_TOP), storeys[-1])
        elif band and self.action == "down":
            chosen = next((each for each in reversed(storeys) if each.top < band[1] - _SAME_TOP), storeys[0])
        elif marked or (owner and self.action == "active"):
            chosen = storey_at(storeys, owner.matrix_world.translation.z * scale)
        else:
            chosen = max(storeys, key=lambda each: each.indoors)
        settings.slice_bottom, settings.slice_top = chosen.bottom / scale, chosen.top / scale
        settings.use_slice = True
        return f"The floor at {Units.of(scene)(chosen.floor)}: {storeys.index(chosen) + 1} of {len(storeys)} from below"

    def invoke(self, context: Any, _event: Any) -> Any:
        """Lets the timer bake the floor first if need be, so that Esc can cancel that."""
        if bpy.app.background or not self._needs_storeys(context.scene.sightline_view) or _has_floor(context.scene):
            return self.execute(context)
        scheduler.session_of(context.scene).bake_current_frame()
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        session = scheduler.existing_session(context.scene)
        if event.type != "TIMER" or (session and session.busy):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.execute(context) if _has_floor(context.scene) and self.poll(context) else {"CANCELLED"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)

    def _needs_storeys(self, settings: Any) -> bool:
        """Turning the slicer back on keeps the band that it had."""
        return bool(self.action != "toggle" or not (settings.use_slice or settings.is_property_set("slice_top")))


def _has_floor(scene: Any) -> bool:
    session = scheduler.existing_session(scene)
    return bool(session and session.result and not (session.outdated or session.result.pending))


CLASSES = (SIGHTLINE_OT_slice_storey,)
