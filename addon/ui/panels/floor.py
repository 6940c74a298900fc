"""The Floor panel: the navmesh, the floor maps and the way to a spot."""

from typing import TYPE_CHECKING, Any

from ..units import Units
from ..wording import numbered_moves
from . import headings
from .results import select_buttons
from .widgets import Panel, baked, button, is_narrow, labelled_value, paragraph

if TYPE_CHECKING:
    from ..live.focus import Explanation
    from ..live.session import Session

MOST_MOVES = 20


class SIGHTLINE_PT_floor(Panel):
    bl_label, bl_parent_id = "Floor", headings.REVIEW

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline_view, baked(context)
        row = layout.row(align=True)
        row.prop(settings, "floor", text="")
        if session and session.display.map_is_by_observer:
            row.prop(settings, "floor_selected_only", text="", icon="RESTRICT_SELECT_OFF")
        if settings.floor == "navmesh":
            row.prop(settings, "floor_by_island", toggle=True)
        if settings.floor == "reached":
            layout.prop(settings, "seconds", slider=True)
        if session and settings.floor != "none":
            _legend(layout, context.scene, session)
        if settings.floor == "navmesh":
            button(layout, "make_navmesh", icon="MESH_GRID")
        elif settings.floor not in ("none", "change"):
            row = layout.row(align=True)
            button(row, "export_map", "PNG", "IMAGE_DATA")
            button(row, "make_map_mesh", "Mesh", "VPAINT_HLT")
        button(layout, "show_way", "How to Get Here?" if is_narrow() else None, "EYEDROPPER", pick=True)
        if session and (explanation := session.display.explanation) and explanation.way:
            box = layout.box()
            box.active = not session.is_stale("playable")
            _way(box, context.scene, explanation)
        row = layout.row(align=True)
        button(row, "show_overlook", "What Sees This?" if is_narrow() else None, "EYEDROPPER", pick=True)
        if session and session.display.options.floor_choice[1]:
            row.operator("sightline.show", text="", icon="X").kind = "none"
        layout.prop(settings, "show_moves")


def _way(box: Any, scene: Any, explanation: "Explanation") -> None:
    """Draws the way to the spot in focus, with a button that frames each move, or says why there is none."""
    way = explanation.way
    assert way
    header = box.row(align=True)
    header.label(text="The way here" if way.corners else "No way here", icon="CHECKMARK" if way.corners else "ERROR")
    header.operator("sightline.frame_way", text="", icon="ZOOM_SELECTED", emboss=False).move = 0
    header.operator("sightline.show", text="", icon="X", emboss=False).kind = "none"
    paragraph(box, way.message)
    column = box.column(align=True) if way.moves else None
    for number, text in enumerate(numbered_moves(way.moves[:MOST_MOVES], Units.of(scene)), 1):
        button(column, "frame_way", text, move=number)
    if way.moves[MOST_MOVES:]:
        paragraph(box, f"And {len(way.moves) - MOST_MOVES} more.", quiet=True)
    if explanation.objects:
        select_buttons(box, explanation.objects)


def _legend(layout: Any, scene: Any, session: "Session") -> None:
    """Draws the map's areas as text while the viewport's legend is off, or says why there is no map."""
    _, swatches, why_empty = session.display.picture.legend
    if not swatches:
        paragraph(layout, "Working…" if session.busy or session.catching_up else why_empty, "INFO", quiet=True)
    elif not scene.sightline_view.show_legend:
        column = layout.column(align=True)
        column.active = not session.floor_is_stale
        for swatch in swatches:
            labelled_value(column, swatch.text, swatch.value)


CLASSES = (SIGHTLINE_PT_floor,)
