"""Asking why: showing one answer, selecting what is to blame, and looking through an observer's eye."""

from typing import Any

from bpy import props

from ...core.errors import SightlineError
from ...core.names import suggestion
from ..drawing.options import Focus
from ..live import scheduler
from ..viewport import camera
from .base import Operator, active_observer, object_mode, select_only

_KINDS = {
    "pair": "Frame the pair, and draw each ray or the walk between them",
    "rule": "Frame the line that breaks this rule, in the frame where it does",
    "route": "Frame this route, or the place where it fails",
    "lane": "Frame this sightline",
    "change": "Frame the line that changed",
    "none": "Stop showing it",
    "lane_change": "Frame the lane that changed",
}


def show(context: Any, focus: Focus | None) -> bool:
    """Puts an answer in focus and frames it, or with None clears the focus. False if there is no such answer."""
    scene, session = context.scene, scheduler.session_of(context.scene)
    session.focus_on(scene, focus)
    if explanation := session.display.explanation:
        if explanation.frame not in (None, scene.frame_current):
            scene.frame_set(explanation.frame)
        camera.frame(context, explanation.points)
    scheduler.redraw()
    return explanation is not None or focus is None


def _can_look(context: Any) -> str | None:
    session = scheduler.existing_session(context.scene)
    if not camera.viewport(context):
        return "There is no 3D viewport"
    if camera.looking_through() or (session and context.object and session.observer_of(context.object.name)):
        return None
    return active_observer(context) or "Bake first"


class SIGHTLINE_OT_show(Operator):
    """Frame one answer in the viewport, and draw the reason for it"""

    bl_idname, bl_label = "sightline.show", "Show"
    kind: props.EnumProperty(name="Kind", items=[(kind, kind.title(), about) for kind, about in _KINDS.items()])
    name: props.StringProperty(name="Name", description="Of the observer, rule or route; or a lane's rank, from 1")
    sense: props.StringProperty(name="Sense", description="For a pair or a change")
    target: props.StringProperty(name="Target", description="For a pair or a change")

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return _KINDS[properties.kind]

    def run(self, context: Any) -> None:
        names = (self.name, self.sense, self.target) if self.kind in ("pair", "change") else (self.name,)
        focus = Focus("row", ("sightlines", self.name)) if self.kind == "lane" else Focus(self.kind, names)
        if not show(context, None if self.kind == "none" else focus):
            raise SightlineError(f"The last bake has no {self.kind} to show for {', '.join(names)}.")


class SIGHTLINE_OT_show_row(Operator):
    """Frame this in the viewport"""

    bl_idname, bl_label, bl_options = "sightline.show_row", "Show", {"INTERNAL"}
    stage: props.StringProperty(name="Stage", description="The stage whose section has the row")
    rank: props.IntProperty(name="Rank", description="The row's place in the section, from 1. 0 stops showing it")

    def run(self, context: Any) -> None:
        camera.go_back()
        show(context, Focus("row", (self.stage, str(self.rank))) if self.rank else None)


class SIGHTLINE_OT_look_along(Operator):
    """Put the view at one end of the line that is shown, facing the other. Click again to go back"""

    bl_idname, bl_label, bl_options = "sightline.look_along", "Look Through", {"INTERNAL"}
    end: props.IntProperty(name="End", description="0 for the line's start, and 1 for its end", min=0, max=1)

    def run(self, context: Any) -> None:
        session, space = scheduler.session_of(context.scene), camera.viewport(context)
        row = session.display.explanation and session.display.explanation.row
        if camera.looking_through() == camera.ENDS[self.end]:
            camera.go_back()
        elif space and row and row.line:
            camera.look_along(space, session, row.line, self.end)
            scheduler.refresh(context.scene)
        else:
            raise SightlineError("Pick a line in a 3D viewport's Map Review first.")


class SIGHTLINE_OT_select(Operator):
    """Select this object"""

    bl_idname, bl_label, bl_options = "sightline.select", "Select", {"UNDO"}
    needs = (object_mode,)
    name: props.StringProperty(name="Name", description="An object or marker, as the results name it")

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f'Select "{properties.name}"'

    def run(self, context: Any) -> None:
        session, objects = scheduler.existing_session(context.scene), context.view_layer.objects
        owner = objects.get(session.owners.get(self.name, self.name) if session else self.name)
        if owner is None:
            raise SightlineError(
                f'No object in this view layer is "{self.name}".{suggestion(self.name, objects.keys())}'
            )
        if not owner.visible_get() or owner.hide_select:
            raise SightlineError(f'"{owner.name}" is hidden or unselectable. Find it in the Outliner.')
        select_only(context, owner)


class SIGHTLINE_OT_look_through(Operator):
    """Put the view at the active observer's eye. Click again to go back"""

    bl_idname, bl_label = "sightline.look_through", "Look Through"
    needs = (_can_look,)

    def run(self, context: Any) -> None:
        if camera.looking_through():
            camera.go_back()
            return
        session = scheduler.session_of(context.scene)
        observer = session.observer_of(context.object.name)
        assert observer
        camera.look_through(camera.viewport(context), session, observer)
        scheduler.refresh(context.scene)


class SIGHTLINE_OT_escape(Operator):
    """Cancel the bake, or else go back from an observer's eye, or else stop showing one answer"""

    bl_idname, bl_label, bl_options = "sightline.escape", "Escape", {"INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        """True only if there is something to leave, so that Esc keeps its usual work, such as stopping playback."""
        session = scheduler.existing_session(context.scene)
        if not session or (context.screen and context.screen.is_animation_playing):
            return False
        return bool(session.activity or session.catching_up or camera.looking_through() or session.display.explanation)

    def run(self, context: Any) -> None:
        session = scheduler.session_of(context.scene)
        if session.activity or not (camera.looking_through() or session.display.explanation):
            session.cancel()
        elif camera.looking_through():
            camera.go_back()
        else:
            show(context, None)


CLASSES = (
    SIGHTLINE_OT_escape,
    SIGHTLINE_OT_show,
    SIGHTLINE_OT_show_row,
    SIGHTLINE_OT_select,
    SIGHTLINE_OT_look_through,
    SIGHTLINE_OT_look_along,
)
