"""The operators that suggest a fix for a failed rule, and build it."""

import math
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props

from ...core.errors import SightlineError
from ...core.wording import plural
from ...scene.properties.values import metres_per_unit
from ..drawing.options import Focus
from ..live import scheduler
from ..viewport import camera
from .base import Operator, editable_scene, object_mode, select_only
from .inspecting import show

if TYPE_CHECKING:
    from ...core.rules.fixes.search import Fix
    from ..live.session import Session


def current_fix(session: "Session", rule: str) -> "Fix | None":
    """A rule's fix, if one has been looked for in the level as it is now."""
    result = session.overall_result
    return result.answers.get("fixes", {}).get(rule) if result and not session.doubt("fixes") else None


class SIGHTLINE_OT_suggest_fix(Operator):
    """Look for a few boxes that make this rule hold and cut no floor off, and show them. They are checked by baking"""

    bl_idname, bl_label = "sightline.suggest_fix", "Suggest a Fix"
    name: props.StringProperty(name="Name", description="Of a Hidden or Max Sightline rule that fails")

    def run(self, context: Any) -> str | None:
        scene, session, focus = context.scene, scheduler.session_of(context.scene), Focus("fix", (self.name,))
        waits = bpy.app.background or not self.options.is_invoke
        if waits:
            session.finish(scene)
        show(context, focus)
        if not current_fix(session, self.name):
            if session.has_frame_range:
                session.request(scene, lambda _: "")
            else:
                session.bake_current_frame()
        if not waits:
            return None
        session.finish(scene)
        if not (fix := current_fix(session, self.name)):
            show(context, None)
            raise SightlineError(
                f'No Hidden or Max Sightline rule called "{self.name}" fails, or Suggest Fixes is off.'
            )
        return fix.sentence


class SIGHTLINE_OT_frame_fix(Operator):
    """Frame this box in the viewport"""

    bl_idname, bl_label, bl_options = "sightline.frame_fix", "Show", {"INTERNAL"}
    name: props.StringProperty(name="Name", description="Of the rule")
    number: props.IntProperty(name="Number", description="The box's place in the fix, from 1", min=1, default=1)

    def run(self, context: Any) -> None:
        fix = current_fix(scheduler.session_of(context.scene), self.name)
        for box in fix.boxes[self.number - 1 : self.number] if fix else ():
            camera.frame(context, [tuple(corner) for corner in box.corners.tolist()])


class SIGHTLINE_OT_build_fix(Operator):
    """Add the suggested boxes to the level, as ordinary meshes"""

    bl_idname, bl_label, bl_options = "sightline.build_fix", "Build Fix", {"UNDO"}
    needs = (object_mode, editable_scene)
    name: props.StringProperty(name="Name", description="Of the rule")

    def run(self, context: Any) -> str:
        from ...core.rules.fixes.boxes import CORNERS, FACES

        scene, session = context.scene, scheduler.session_of(context.scene)
        session.finish(scene)
        if not ((fix := current_fix(session, self.name)) and fix.boxes):
            raise SightlineError(f'The rule "{self.name}" has no fix for the level as it is. Press Suggest a Fix.')
        scale, made = metres_per_unit(scene), []
        for box in fix.boxes:
            mesh = bpy.data.meshes.new("Fix")
            mesh.from_pydata((CORNERS * box.size / scale).tolist(), [], FACES)
            owner: Any = bpy.data.objects.new("Fix", mesh)
            owner.location, owner.rotation_euler.z = [each / scale for each in box.centre], math.radians(box.heading)
            # Not in the active collection, whose settings may keep it from blocking.
            scene.collection.objects.link(owner)
            made.append(owner)
        show(context, None)
        select_only(context, made[0])
        for owner in made:
            owner.select_set(True)
        return f"Added {plural(len(made), 'object')}"


CLASSES = (SIGHTLINE_OT_suggest_fix, SIGHTLINE_OT_frame_fix, SIGHTLINE_OT_build_fix)
