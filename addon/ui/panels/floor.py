"""The Floor panel: the navmesh, the floor maps, and the analyses' sections."""

from typing import TYPE_CHECKING, Any

from ..drawing.options import LAYERS
from . import section
from .widgets import Panel, baked, button, labelled_value, paragraph

if TYPE_CHECKING:
    from ..live.session import Session


class SIGHTLINE_PT_floor(Panel):
    bl_label = "Floor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline_view, baked(context)
        row = layout.row(align=True)
        row.prop(settings, "floor", text="")
        if session and session.display.map_is_by_observer:
            row.prop(settings, "floor_selected_only", text="", icon="RESTRICT_SELECT_OFF")
        if session and settings.floor != "none":
            _legend(layout, context.scene, session)
        if settings.floor == "navmesh":
            button(layout, "make_navmesh", icon="MESH_GRID")
        elif settings.floor not in ("none", "change"):
            row = layout.row(align=True)
            button(row, "export_map", "PNG", "IMAGE_DATA")
            button(row, "make_map_mesh", "Mesh", "VPAINT_HLT")
        for name, layer in LAYERS.items():
            if layer.stage:
                layout.prop(settings, f"show_{name}")
            if session and (found := session.display.sections.get(layer.stage)):
                column = layout.column()
                column.active = not session.is_stale(layer.stage)
                section.draw(column, context, layer.stage, found)


def _legend(layout: Any, scene: Any, session: "Session") -> None:
    """Draws the map's areas as text while the viewport's legend is off, or says why there is no map."""
    _, swatches, why_empty = session.display.picture.legend
    if not swatches:
        paragraph(layout, "Working…" if session.busy else why_empty, "INFO", quiet=True)
    elif not scene.sightline_view.show_legend:
        column = layout.column(align=True)
        for swatch in swatches:
            labelled_value(column, swatch.text, swatch.value)


CLASSES = (SIGHTLINE_PT_floor,)
