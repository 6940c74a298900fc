"""Selecting a marker by a click on its drawn figure, with whichever buttons the user's keymap selects with."""

from typing import Any

import bpy
from bpy import props
from mathutils import Vector

from ..viewport import figure_picking
from .base import select_only

# The keymaps in which Blender selects with a click. The Tweak tool's comes before the viewport's, and has its own.
KEYMAPS = ("3D View", "3D View Tool: Tweak")
_MODIFIERS = ("shift", "ctrl", "alt", "oskey")


def _selecting(context: Any, keymap: str, event: Any) -> Any:
    """The properties with which a keymap would run Blender's own selection for an event, or None."""
    for item in context.window_manager.keyconfigs.user.keymaps[keymap].keymap_items:
        same_button = item.active and (item.type, item.value) == (event.type, event.value)
        selects = same_button and item.idname == "view3d.select" and item.key_modifier == "NONE"
        if selects and all(getattr(item, key) in (-1, getattr(event, key)) for key in _MODIFIERS):  # -1 is either.
            return item.properties
    return None


class SIGHTLINE_OT_click_figure(bpy.types.Operator):
    """Select the marker whose figure is under the mouse. Any other click is left to Blender"""

    bl_idname, bl_label, bl_options = "sightline.click_figure", "Select", {"UNDO", "INTERNAL"}
    keymap: props.EnumProperty(items=[(name, name, "") for name in KEYMAPS])

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT" and context.region_data)

    def invoke(self, context: Any, event: Any) -> Any:
        how = _selecting(context, self.keymap, event)
        if how is None or how.enumerate or how.center:
            return {"PASS_THROUGH"}
        if not (owner := figure_picking.object_under(context, (event.mouse_region_x, event.mouse_region_y))):
            return {"PASS_THROUGH"}
        if how.deselect or (how.toggle and owner.select_get() and owner == context.view_layer.objects.active):
            owner.select_set(False)
        elif how.toggle or how.extend:
            _add_to_selection(context, owner)
        elif event.value == "PRESS":
            # As in Blender, a drag from here moves it, and the rest of the selection too if it is part of that.
            (_add_to_selection if owner.select_get() else select_only)(context, owner)
            self._button, self._pressed_at = event.type, Vector((event.mouse_x, event.mouse_y))
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        else:
            select_only(context, owner)
        return {"FINISHED"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == self._button and event.value == "RELEASE":
            select_only(context, context.view_layer.objects.active)
            return {"FINISHED"}
        moved = (Vector((event.mouse_x, event.mouse_y)) - self._pressed_at).length
        if moved > context.preferences.inputs.drag_threshold_mouse * context.preferences.system.ui_scale:
            bpy.ops.transform.translate("INVOKE_DEFAULT", release_confirm=True)
            return {"FINISHED"}
        return {"RUNNING_MODAL"}


def _add_to_selection(context: Any, owner: Any) -> None:
    owner.select_set(True)
    context.view_layer.objects.active = owner


CLASSES = (SIGHTLINE_OT_click_figure,)
