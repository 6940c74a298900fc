"""The operator that maps what sees a spot."""

from typing import Any

from bpy import props

from ...core.arrays import vec3
from ...scene.properties.values import metres_per_unit
from ..drawing.options import Focus
from ..live import scheduler
from ..viewport import picking
from .base import Operator

_HINT = "Point at the floor to see what overlooks it.   Click: keep this spot.   Esc: end"
# Seconds for which a move of the mouse may redraw the map. The timer does the rest.
_DRAW_SLICE = 0.1


class SIGHTLINE_OT_show_overlook(Operator):
    """Colour all the floor from which a player on a spot is seen, by range. It needs no observer"""

    bl_idname, bl_label = "sightline.show_overlook", "What Sees This Spot?"
    location: props.FloatVectorProperty(
        name="Location", description="The spot. Unset: the 3D cursor", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    pick: props.BoolProperty(name="Pick", description="Follow the mouse", options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: Any) -> str | None:
        scene, session = context.scene, scheduler.session_of(context.scene)
        spot = self.location if self.properties.is_property_set("location") else scene.cursor.location
        _show_map(scene)
        session.now(scene)
        _point_at(scene, spot)
        session.finish(scene)
        legend = session.display.picture.legend
        return legend.why_empty or None

    def invoke(self, context: Any, _event: Any) -> Any:
        if not (self.pick and context.area and context.area.type == "VIEW_3D"):
            return self.execute(context)
        scene, session = context.scene, scheduler.session_of(context.scene)
        self._before = scene.sightline_view.floor, session.display.focus
        _show_map(scene)
        if not scene.sightline_view.live:
            session.bake_current_frame()
        picking.begin(context, self, _HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if picking.is_navigation(event):
            return {"PASS_THROUGH"}
        clicked = event.type == "LEFTMOUSE" and event.value == "PRESS"
        over_scene = picking.is_over_scene(context, event)
        if (clicked or event.type == "MOUSEMOVE") and over_scene and self.poll(context):
            region = picking.region_under(context, event)
            spot = picking.under_pixel(context, region, picking.mouse_pixel(region, event)[:])
            if spot is None:
                return {"RUNNING_MODAL"}
            _point_at(context.scene, spot)
        if (clicked and over_scene) or (event.type in picking.CONFIRM_KEYS and event.value == "PRESS"):
            self.cancel(context)
            return {"FINISHED"}
        if clicked or (event.type in picking.CANCEL_KEYS and event.value == "PRESS"):
            self.cancel(context)
            context.scene.sightline_view.floor, scheduler.session_of(context.scene).display.focus = self._before
            scheduler.refresh(context.scene)
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        picking.end(context)


def _show_map(scene: Any) -> None:
    scene.sightline_view.floor, scene.sightline_view.show_overlay = "overlooks", True


def _point_at(scene: Any, spot: Any) -> None:
    session = scheduler.session_of(scene)
    session.focus_on(scene, Focus.on_way_to(vec3(spot * metres_per_unit(scene)))._replace(kind="spot"))
    session.display.draw(_DRAW_SLICE)
    scheduler.redraw()


CLASSES = (SIGHTLINE_OT_show_overlook,)
