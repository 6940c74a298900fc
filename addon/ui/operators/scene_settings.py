"""The operators that switch the frame range on, and that deal with the settings of an imported file."""

from typing import Any

from ...scene.properties import groups
from ...scene.properties.imported import has_imported, move_to_panel
from ...scene.properties.values import GROUP
from .base import Operator, editable_scene


def _imported(context: Any) -> str | None:
    return None if has_imported(context.scene) else "No imported settings are waiting"


class SIGHTLINE_OT_use_frame_range(Operator):
    """Switch the frame range on. It is the timeline's, unless you have set another"""

    bl_idname, bl_label, bl_options = "sightline.use_frame_range", "Use Frame Range", {"UNDO"}
    needs = (editable_scene,)

    def run(self, context: Any) -> None:
        scene, settings = context.scene, context.scene.sightline
        if not (settings.is_property_set("frame_start") or settings.is_property_set("frame_end")):
            settings.frame_start, settings.frame_end = scene.frame_start, scene.frame_end
        settings.use_frames = True


class SIGHTLINE_OT_use_imported_settings(Operator):
    """Add the imported file's routes and rules, and take its agent, bake settings and frame range over the panel's"""

    bl_idname, bl_label, bl_options = "sightline.use_imported_settings", "Use Imported Settings", {"UNDO"}
    needs = (editable_scene, _imported)

    def run(self, context: Any) -> None:
        move_to_panel(context.scene)
        groups.notify(context.scene)


class SIGHTLINE_OT_discard_imported_settings(Operator):
    """Keep the panel as it is, and delete the routes, rules and settings that the imported file brought"""

    bl_idname, bl_label, bl_options = "sightline.discard_imported_settings", "Discard Imported Settings", {"UNDO"}
    needs = (editable_scene, _imported)

    def run(self, context: Any) -> None:
        del context.scene[GROUP]
        groups.notify(context.scene)


CLASSES = (SIGHTLINE_OT_use_frame_range, SIGHTLINE_OT_use_imported_settings, SIGHTLINE_OT_discard_imported_settings)
