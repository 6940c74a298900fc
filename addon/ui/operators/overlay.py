"""The operators that switch the overlay, and that give it the colours of the preferences."""

from typing import Any

from ..view_settings import INKS
from .base import Operator, editable_scene


def _own_colours(context: Any) -> str | None:
    settings = context.scene.sightline_view
    return None if any(settings.is_property_set(f"colour_{ink}") for ink in INKS) else "The scene sets no colour"


class SIGHTLINE_OT_toggle_overlay(Operator):
    """Show or hide all that Sightline draws in the viewport"""

    bl_idname, bl_label = "sightline.toggle_overlay", "Toggle Sightline Overlay"

    def run(self, context: Any) -> None:
        context.scene.sightline_view.show_overlay ^= True


class SIGHTLINE_OT_use_default_colours(Operator):
    """Forget this scene's own colours, so that those of the add-on's preferences are used"""

    bl_idname, bl_label, bl_options = "sightline.use_default_colours", "Use Default Colours", {"UNDO"}
    needs = (editable_scene, _own_colours)

    def run(self, context: Any) -> None:
        for ink in INKS:
            context.scene.sightline_view.property_unset(f"colour_{ink}")


CLASSES = (SIGHTLINE_OT_toggle_overlay, SIGHTLINE_OT_use_default_colours)
