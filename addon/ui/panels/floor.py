"""Maps on the floor, the navmesh, and the longest sightlines."""

from typing import TYPE_CHECKING, Any

from ...scene.properties.groups import frame_range, value_in_force
from ..units import Units
from .widgets import Panel, baked, button, figure, paragraph

if TYPE_CHECKING:
    from ..live.session import Session

_BY_OBSERVER = ("exposure", "count", "heard")


class SIGHTLINE_PT_floor(Panel):
    bl_label = "Floor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline_view, baked(context)
        row = layout.row(align=True)
        row.prop(settings, "floor", text="")
        if settings.floor in _BY_OBSERVER:
            row.prop(settings, "floor_selected_only", text="", icon="RESTRICT_SELECT_OFF")
        if session and settings.floor != "none":
            _legend(layout, context.scene, session)
        if settings.floor == "navmesh":
            button(layout, "make_navmesh", icon="MESH_GRID")
        elif settings.floor not in ("none", "change"):
            row = layout.row(align=True)
            button(row, "export_map", "PNG", "IMAGE_DATA")
            button(row, "make_map_mesh", "Mesh", "VPAINT_HLT")
        layout.prop(settings, "show_lanes")
        if settings.show_lanes and session and session.result:
            grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
            grid.active = not session.is_stale("sightlines")
            for rank, lane in enumerate(session.result.sightlines[:30], 1):
                button(grid, "show", Units.of(context.scene)(lane.length), kind="lane", name=str(rank))


def _legend(layout: Any, scene: Any, session: "Session") -> None:
    """The viewport has the colours; this has the figures, for when its legend is off."""
    swatches = session.display.picture.legend.swatches
    if not swatches:
        paragraph(layout, "Working…" if session.busy else _why_no_map(scene, session), "INFO", quiet=True)
    elif not scene.sightline_view.show_legend:
        column = layout.column(align=True)
        for swatch in swatches:
            figure(column, swatch.text, swatch.figure)


def _why_no_map(scene: Any, session: "Session") -> str:
    floor, result = scene.sightline_view.floor, session.result
    assert result
    if session.is_stale("exposure"):
        return "Bake to see it."
    if not (result.navmesh and len(result.navmesh.triangles)):
        return "No floor is walkable. Check the agent's size and the scene's unit scale."
    if floor == "change":
        return "The floor has not changed." if session.display.comparison else "Compare with a baseline first."
    if floor != "openness" and not value_in_force(scene.sightline.bake, "exposure"):
        return "Exposure Map is off, under Agent."
    if floor == "openness" and not value_in_force(scene.sightline.bake, "sightlines"):
        return "Openness needs Sightlines above 0, under Agent."
    if floor == "watched":
        return "Bake to see it." if frame_range(scene) else "Turn on Frame Range under Time, then bake."
    if not result.snapshot.observers and floor != "openness":
        return "Add an observer first."
    return "No observer hears anything." if floor == "heard" else "Bake to see it."


CLASSES = (SIGHTLINE_PT_floor,)
