"""The top of the tab: adding markers, baking, exporting, and what the session is doing."""

from typing import Any

from ...scene.properties.imported import has_imported
from ...scene.properties.values import newer_format
from ..live import blender_jobs, scheduler
from . import status
from .menus import SIGHTLINE_MT_place
from .widgets import Panel, button, paragraph, side_by_side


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
        _baking(layout, context)
        status.draw(layout, session)
        if not session or session.unmarked:
            column = layout.column(align=True)
            if session and session.floor_guessed and context.scene.sightline_view.floor != "none":
                button(column, "add_player_start", icon="PLAY")
            else:
                button(column, "show_playable_floor", icon="MESH_GRID")
            button(column, "open_demo", icon="FILE_BLEND")
        if has_imported(context.scene):
            _imported_settings(layout.box())


def _baking(layout: Any, context: Any) -> None:
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(context.scene.sightline_view, "live", toggle=True)
    button(row, "bake")
    exports = side_by_side(column)
    button(exports, "export_report")
    button(exports, "export_engine")


def _imported_settings(box: Any) -> None:
    paragraph(box, "An imported file brought rules, routes or settings that are not in use.", "ERROR")
    row = box.row(align=True)
    button(row, "use_imported_settings", "Use Them")
    button(row, "discard_imported_settings", "Discard")


CLASSES = (SIGHTLINE_PT_main,)
