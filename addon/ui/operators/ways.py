"""The operators that show where a player can go, and how one gets to a spot."""

from typing import Any

from bpy import props

from ...core.arrays import vec3
from ...scene.properties.values import metres_per_unit
from ..drawing.options import Focus
from ..live import scheduler
from ..viewport import camera, picking
from .base import Operator
from .inspecting import show

_HINT = "Click the spot that a player should get to.   Enter: the 3D cursor.   Esc: cancel"


class SIGHTLINE_OT_show_playable_floor(Operator):
    """Draw the floor that a player can get to. It needs no markers"""

    bl_idname, bl_label, bl_options = "sightline.show_playable_floor", "Show Playable Floor", {"UNDO"}

    def run(self, context: Any) -> None:
        settings = context.scene.sightline_view
        settings.floor, settings.floor_by_island, settings.show_overlay = "navmesh", False, True
        scheduler.session_of(context.scene).bake_current_frame()


class SIGHTLINE_OT_show_way(Operator):
    """Draw the way from a start to a spot, with its jumps, drops and leaps, or say why no player gets there"""

    bl_idname, bl_label = "sightline.show_way", "How Does a Player Get Here?"
    location: props.FloatVectorProperty(
        name="Location", description="The spot. Unset: the 3D cursor", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    pick: props.BoolProperty(name="Pick", description="Click the spot", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Any) -> str | None:
        scene, session = context.scene, scheduler.session_of(context.scene)
        spot = self.location if self.properties.is_property_set("location") else scene.cursor.location
        focus = Focus.on_way_to(vec3(spot * metres_per_unit(scene)))
        if self.pick:
            # The view stays, for the next click, and the timer does any baking.
            if session.outdated or not session.result or session.result.pending:
                session.bake_current_frame()
            session.focus_on(scene, focus)
            return None
        session.now(scene)
        show(context, focus)
        return session.display.explanation and " ".join(session.display.explanation.sentences)

    def invoke(self, context: Any, _event: Any) -> Any:
        if not (self.pick and context.area and context.area.type == "VIEW_3D"):
            return self.execute(context)
        picking.begin(context, self, _HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if picking.is_navigation(event):
            return {"PASS_THROUGH"}
        if event.value != "PRESS":
            return {"RUNNING_MODAL"}
        if event.type == "LEFTMOUSE" and picking.is_over_scene(context, event):
            region = picking.region_under(context, event)
            spot = picking.under_pixel(context, region, picking.mouse_pixel(region, event)[:])
            if spot is None:
                return {"RUNNING_MODAL"}
            self.location = spot
        elif event.type in (*picking.CANCEL_KEYS, "LEFTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        elif event.type not in picking.CONFIRM_KEYS:
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.execute(context) if self.poll(context) else {"CANCELLED"}

    def cancel(self, context: Any) -> None:
        picking.end(context)


class SIGHTLINE_OT_frame_way(Operator):
    """Frame this in the viewport"""

    bl_idname, bl_label, bl_options = "sightline.frame_way", "Show", {"INTERNAL"}
    move: props.IntProperty(name="Move", description="Its place on the way, from 1. 0 is the whole way", min=0)

    def run(self, context: Any) -> None:
        explanation = scheduler.session_of(context.scene).display.explanation
        if explanation and explanation.way:
            chosen = dict(enumerate(explanation.way.moves, 1)).get(self.move)
            camera.frame(context, (chosen.start, chosen.end) if chosen else explanation.points)


CLASSES = (SIGHTLINE_OT_show_playable_floor, SIGHTLINE_OT_show_way, SIGHTLINE_OT_frame_way)
