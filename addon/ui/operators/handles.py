"""Dragging a handle. It is an operator, so that it undoes, cancels and snaps like any other drag."""

import math
from typing import Any

from bpy import props

from ...core.errors import SightlineError
from ...core.settings import table
from ...scene.fcurves import curves_of
from ...scene.properties.groups import notify
from ...scene.properties.values import value_in_force
from ..live import scheduler
from ..units import Units
from ..viewport import picking
from ..viewport.handles import LEAST, Handle, handles_of, measure
from .base import Operator, active_observer, editable_object

# Metres or degrees: the usual step, and the step with Ctrl held.
_STEPS = {"range": (0.01, 1.0), "width": (0.01, 0.5), "angle": (0.1, 5.0)}
_FINE = 0.1


def active_handles(context: Any) -> list[Handle]:
    """The handles of the active object's senses. Empty unless it is an observer in the last bake."""
    session, owner = scheduler.existing_session(context.scene), context.object
    observer = session and owner and session.observer_of(owner.name)
    return list(handles_of(owner, observer, session.configured(owner))) if session and observer else []


class SIGHTLINE_OT_drag_handle(Operator):
    bl_idname, bl_label, bl_options = "sightline.drag_handle", "Adjust Sense", {"UNDO", "INTERNAL", "BLOCKING"}
    needs = (active_observer, editable_object)
    path: props.StringProperty()
    side: props.IntProperty()

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        handle = _find(context, properties)
        return f"Drag to set the {handle.kind}'s {handle.setting}. Ctrl snaps, and Shift is finer" if handle else ""

    def run(self, _context: Any) -> None:
        raise SightlineError("A handle is dragged with the mouse. From a script, set the sense's property.")

    def invoke(self, context: Any, event: Any) -> Any:
        if not (handle := _find(context, self)):
            return {"CANCELLED"}
        group_path, _, self._name = handle.path.rpartition(".")
        self._handle, self._group = handle, context.object.path_resolve(group_path)
        self._observer = scheduler.session_of(context.scene).observer_of(context.object.name)
        self._was_set = self._group.is_property_set(self._name)
        self._value = self._first = value_in_force(self._group, self._name)
        self._pointed = self._measure(context, event)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            if not self._was_set:
                self._group.property_unset(self._name)
                notify(context.object)
            else:
                setattr(self._group, self._name, self._first)
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._auto_key(context)
            self.cancel(context)
            return {"FINISHED"}
        if event.type == "MOUSEMOVE":
            self._follow(context, event)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if context.area:
            context.area.header_text_set(None)

    def _measure(self, context: Any, event: Any) -> float | None:
        start, direction = picking.mouse_ray(context.region, (event.mouse_region_x, event.mouse_region_y))
        assert self._observer
        return measure(self._handle, self._observer, start * Units.of(context.scene).scale, direction)

    def _follow(self, context: Any, event: Any) -> None:
        before, self._pointed = self._pointed, self._measure(context, event)
        if before is None or self._pointed is None:
            return
        kind, setting = self._handle.kind, self._handle.setting
        # A full angle jumps by two turns as the mouse passes behind the eye.
        change = math.remainder(self._pointed - before, 720) if setting == "angle" else self._pointed - before
        self._value += change * (_FINE if event.shift else 1)
        step = _STEPS[setting][event.ctrl]
        value = min(max(round(self._value / step) * step, LEAST[setting]), table.SENSES[kind][setting].high)
        setattr(self._group, self._name, value)
        shown = (
            f"{value:.1f}° (half angle {value / 2:.1f}°)"
            if setting == "angle"
            else Units.of(context.scene).exactly(value)
        )
        context.area.header_text_set(f"{kind.capitalize()} {setting}: {shown}")

    def _auto_key(self, context: Any) -> None:
        """Keys the value if auto keying is on and it is animated already, as Blender does for a button."""
        keyed = any(curve.data_path == self._handle.path for curve in curves_of(context.object))
        if keyed and context.tool_settings.use_keyframe_insert_auto:
            context.object.keyframe_insert(self._handle.path)


def _find(context: Any, properties: Any) -> Handle | None:
    wanted = (properties.path, properties.side)
    return next((handle for handle in active_handles(context) if (handle.path, handle.side) == wanted), None)


CLASSES = (SIGHTLINE_OT_drag_handle,)
