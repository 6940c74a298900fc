"""The base of the operators that add a marker, and placing one with the mouse."""

from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ..live import scheduler
from ..viewport import picking
from .base import EDITS, Operator, editable_scene, object_mode, select_only

_UNLISTED: Any = {"HIDDEN", "SKIP_SAVE"}


class _Placement:
    """The properties that say where a new marker goes."""

    location: props.FloatVectorProperty(
        name="Location", description="Where it stands. Unset: at the 3D cursor", subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )  # fmt: skip
    heading: props.FloatProperty(
        name="Heading", description="Its turn about Z. At 0 it faces +Y", subtype="ANGLE", options={"SKIP_SAVE"}
    )
    pick: props.BoolProperty(name="Pick", description="Place it with the mouse, and more until Esc", options=_UNLISTED)
    again: props.BoolProperty(name="Again", description="It follows one that was just placed", options=_UNLISTED)


class AddMarker(_Placement, Operator):
    """Adds a marker at once. With `pick`, it then follows the mouse over the floor until a click.

    That click ends the operator, so that it is one undo step, and starts another. The next marker exists only while
    the mouse is over the scene, and so is in no undo step until it is placed.
    """

    bl_options = EDITS
    needs = (object_mode, editable_scene)
    drag_hint = "drag to aim"

    def make(self, context: Any) -> Any:
        """Makes and returns the marker's object, which `run` then positions."""
        raise NotImplementedError

    def usual_place(self, context: Any) -> Any:
        """Where the marker goes if no location is given."""
        return context.scene.cursor.location

    def drag(self, _context: Any, marker: Any, start: Vector, end: Vector) -> None:
        """Fits the marker to a drag over the floor. It aims, unless a subclass does otherwise."""
        marker.rotation_euler.z = picking.heading_towards(start, end)

    def next_values(self, _context: Any) -> dict[str, object]:
        """The arguments for the next marker: those of this one, but for its place."""
        own = (name for name in self.properties.keys() if name not in _Placement.__annotations__)  # noqa: SIM118
        return {name: getattr(self, name) for name in own}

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
        self._marker: Any = None
        # The pixel and the point of the floor at which the button went down.
        self._pressed: tuple[Vector, Vector] | None = None
        if not self.again:
            region = picking.main_region(context)
            if not self._show_marker(
                context, picking.under_pixel(context, region, (region.width / 2, region.height / 2))
            ):
                return {"CANCELLED"}
        ending = "Esc or right-click: done" if self.again else "Enter: leave it here.   Esc: cancel"
        what = "another" if self.again else "it"
        picking.begin(context, self, f"Click the floor to place {what}, or {self.drag_hint}.   {ending}")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        pressed, clicked = event.value == "PRESS", (event.type, event.value) == ("LEFTMOUSE", "PRESS")
        if picking.is_navigation(event):
            return {"PASS_THROUGH"}
        if pressed and event.type in (*picking.CANCEL_KEYS, *picking.CONFIRM_KEYS):
            return self._end(context, keep=event.type in picking.CONFIRM_KEYS and not self.again)
        if self._pressed:
            self._follow_drag(context, event)
            return self._place(context) if (event.type, event.value) == ("LEFTMOUSE", "RELEASE") else {"RUNNING_MODAL"}
        undoing = pressed and event.type == "Z" and (event.ctrl or event.oskey)
        if self.again and (undoing or not picking.is_over_scene(context, event)):
            self._remove_marker(context)
            if not clicked:
                return {"PASS_THROUGH"} if undoing or event.type == "MOUSEMOVE" else {"RUNNING_MODAL"}
        if not picking.is_over_scene(context, event):
            # A click here is on the next button.
            return self._end(context, keep=not self.again) | {"PASS_THROUGH"} if clicked else {"RUNNING_MODAL"}
        if clicked or event.type == "MOUSEMOVE":
            return self._follow_mouse(context, event, clicked)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        picking.end(context)

    def _follow_mouse(self, context: Any, event: Any, clicked: bool) -> set[str]:
        self._region = picking.region_under(context, event)
        pixel = picking.mouse_pixel(self._region, event)
        floor = picking.under_pixel(context, self._region, pixel[:])
        if floor is None:
            return {"RUNNING_MODAL"}
        if self._marker:
            self._marker.location = floor
        elif not (self.poll(context) and self._show_marker(context, floor)):  # An undo may have changed the mode.
            return self._end(context, keep=False)
        if clicked:
            self._pressed = pixel, floor
        return {"RUNNING_MODAL"}

    def _follow_drag(self, context: Any, event: Any) -> None:
        assert self._pressed
        pressed_at, start = self._pressed
        end = picking.dragged_to(self._region, pressed_at, picking.mouse_pixel(self._region, event), start)
        if end is not None:
            self.drag(context, self._marker, start, end)

    def _show_marker(self, context: Any, floor: Vector | None) -> bool:
        if floor is not None:
            self.location = floor
        self._selection, self._active = context.selected_objects, context.object
        if "FINISHED" in self.execute(context):
            self._marker = context.object
        return self._marker is not None

    def _place(self, context: Any) -> set[str]:
        """Ends with the marker where it is, and starts on the next."""
        status = self._end(context, keep=True)
        start: Any = getattr(bpy.ops.sightline, self.bl_idname.partition("_OT_")[2])  # type: ignore[attr-defined]
        start("INVOKE_DEFAULT", pick=True, again=True, **self.next_values(context))
        return status

    def _end(self, context: Any, keep: bool) -> set[str]:
        self.cancel(context)
        if not keep:
            self._remove_marker(context)
            return {"CANCELLED"}
        # For the redo panel, and so that Repeat Last does not wait for the mouse.
        self.location, self.heading, self.again = self._marker.location, self._marker.rotation_euler.z, False
        return {"FINISHED"}

    def _remove_marker(self, context: Any) -> None:
        if not (marker := self._marker):
            return
        self._marker = None
        bpy.data.batch_remove([marker, *marker.children, *filter(None, [marker.data])])
        for earlier in self._selection:
            earlier.select_set(True)
        context.view_layer.objects.active = self._active
