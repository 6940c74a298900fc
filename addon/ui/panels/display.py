"""The Overlay panel: what the overlay draws, and in which colours."""

from typing import Any

import bpy

from ..drawing.options import LAYERS
from ..live import scheduler
from ..view_settings import INKS
from .widgets import ClosedPanel, button, form


def _toggles(layout: Any, settings: Any) -> None:
    layout.active = settings.show_overlay
    grid = layout.grid_flow(columns=2, even_columns=True, align=True)
    for name, layer in LAYERS.items():
        if not layer.stage:  # Those are under Map Review, with their sections.
            grid.prop(settings, f"show_{name}")
    form(layout).prop(settings, "detail")


class SIGHTLINE_PT_display(ClosedPanel):
    bl_label = "Overlay"

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.sightline_view, "show_overlay", text="")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.sightline_view
        _toggles(layout.column(), settings)
        column = form(layout).column(align=True)
        for ink in INKS:
            column.prop(settings, f"shown_colour_{ink}")
        button(layout, "use_default_colours", icon="PREFERENCES")
        column = layout.column(align=True)
        button(column, "write_colours", icon="BRUSH_DATA")
        button(column, "restore_colours", icon="LOOP_BACK")


class SIGHTLINE_PT_overlays(bpy.types.Panel):
    """The same toggles, in the viewport's own Overlays popover."""

    bl_space_type, bl_region_type, bl_parent_id, bl_label = "VIEW_3D", "HEADER", "VIEW3D_PT_overlay", "Sightline"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return scheduler.existing_session(context.scene) is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.sightline_view, "show_overlay")
        _toggles(layout.column(), context.scene.sightline_view)


CLASSES = (SIGHTLINE_PT_display, SIGHTLINE_PT_overlays)
