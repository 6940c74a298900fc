"""The top of the tab: adding markers, baking, exporting, and what the session is doing."""

from typing import TYPE_CHECKING, Any

from ...scene.properties.imported import has_imported
from ...scene.properties.values import newer_format
from ..live import blender_jobs, scheduler
from ..live.status import range_status, status
from .menus import SIGHTLINE_MT_place
from .widgets import Panel, button, paragraph, side_by_side

if TYPE_CHECKING:
    from ..live.session import Session


class SIGHTLINE_PT_main(Panel):
    bl_label = "Sightline"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return True

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if blender_jobs.depsgraph_taken():
            paragraph(layout, blender_jobs.WAITING, "TIME")
            return
        if message := newer_format(context.scene):
            paragraph(layout, message, "ERROR")
            return
        session = scheduler.existing_session(context.scene)
        buttons = side_by_side(layout)
        buttons.scale_y = 1.3
        button(buttons, "add_observer", "Add Observer", pick=True)
        row = buttons.row(align=True)
        button(row, "add_target", "Add Target", pick=True)
        row.menu(SIGHTLINE_MT_place.__name__, text="", icon="DOWNARROW_HLT")
        _baking(layout, context, session)
        if error := session and (session.error or session.current_frame.rule_error or session.frame_range.error):
            paragraph(layout.box(), error, "ERROR", alert=True)
        elif advice := _next_step(session):
            paragraph(layout.box(), advice, "INFO")
        if session and session.floor_guessed:
            _guessed_floor(layout.box(), context)
        elif not session and context.scene.sightline_view.floor == "none":
            button(layout, "show_playable_floor", icon="MESH_GRID")
        if has_imported(context.scene):
            _imported_settings(layout.box())
        if session and session.notice:
            paragraph(layout, session.notice)
        if session and session.report_page:
            layout.operator("wm.url_open", text="Open Report", icon="URL").url = session.report_page.as_uri()
        if not session or session.unmarked:
            button(layout, "open_demo", icon="FILE_BLEND")


def _baking(layout: Any, context: Any, session: "Session | None") -> None:
    """Draws Live, Bake, Export and the status. Progress takes the place of two buttons, so that nothing jumps."""
    state = session and status(session)
    state = None if state and state.of_range else state
    buttons = side_by_side(layout)
    row = buttons.row(align=True)
    if state and state.share is not None:
        row.progress(factor=state.share, text=f"{state.share:.0%}")
        button(row, "cancel", "", "X")
    else:
        row.prop(context.scene.sightline_view, "live", toggle=True)
        button(row, "bake")
    wider = buttons.row(align=True)
    wider.scale_x = 1.25
    button(wider, "export_report")
    if session and session.has_frame_range:
        _frame_range(layout.row(align=True), session)
    if state and state.share is None and not (session and session.error):
        paragraph(layout, state.text, "ERROR")


def _frame_range(row: Any, session: "Session") -> None:
    """Draws how current the frame range is. It is always one line, so that no field moves while it is being edited."""
    state, result = range_status(session), session.range_result
    if state and state.share is not None:
        row.progress(factor=state.share, text="Updating frames" if result else "Baking frames")
        button(row, "cancel", "", "X")
    elif state:
        row.label(text="Frames out of date" if result else "Frames not baked", icon="FILE_REFRESH")
    elif result:
        row.active = False
        row.label(text=f"Frames {result.snapshot.frames[0].number}–{result.snapshot.frames[-1].number} are up to date")


def _guessed_floor(box: Any, context: Any) -> None:
    paragraph(box, "The playable floor is a guess. Say where players start.", "QUESTION")
    column = box.column(align=True)
    if context.scene.sightline_view.floor == "none":
        button(column, "show_playable_floor", icon="MESH_GRID")
    button(column, "add_player_start", icon="PLAY")


def _imported_settings(box: Any) -> None:
    paragraph(box, "An imported file brought rules, routes or settings that are not in use.", "ERROR")
    row = box.row(align=True)
    button(row, "use_imported_settings", "Use Them")
    button(row, "discard_imported_settings", "Discard")


def _next_step(session: "Session | None") -> str | None:
    if not session or session.unmarked:
        return "Click Add Observer, then click the floor where a guard should stand."
    if not session.result:
        return None
    snapshot = session.result.snapshot
    if snapshot.zones or snapshot.routes or snapshot.rules:
        return None
    if snapshot.observers and not snapshot.targets:
        return "Now add a target. It takes the colour of the sense that finds it."
    return "Now add an observer to look for the target." if snapshot.targets and not snapshot.observers else None


CLASSES = (SIGHTLINE_PT_main,)
