"""Setting and unsetting the eye height of an observer with a body. Set, it counts from the origin, not the feet."""

from typing import Any

from ...scene.properties import groups
from ...scene.properties.values import metres_per_unit, stored_value
from ..live import scheduler
from .base import Operator, active_observer, editable_object


class SIGHTLINE_OT_switch_eye_height(Operator):
    bl_idname, bl_label, bl_options = "sightline.switch_eye_height", "Eye Height", {"UNDO", "INTERNAL"}
    needs = (active_observer, editable_object)

    @classmethod
    def description(cls, context: Any, _properties: Any) -> str:
        if stored_value(context.object, "eye_height") is None:
            return "Set the eye's height. It then counts from the origin, and starts at the height that it has now"
        return "Unset this, so that the eye is at a standing height above the feet"

    def run(self, context: Any) -> None:
        owner, session = context.object, scheduler.session_of(context.scene)
        if stored_value(owner, "eye_height") is not None:
            self.report_keys(groups.unset(owner, "eye_height"))
            return
        session.now(context.scene)
        if observer := session.observer_of(owner.name):
            origin = owner.matrix_world.translation * metres_per_unit(context.scene)
            owner.sightline.eye_height = observer.eye[2] - origin.z


CLASSES = (SIGHTLINE_OT_switch_eye_height,)
