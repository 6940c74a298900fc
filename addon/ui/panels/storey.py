"""The Storey panel: the slicer's switch, its arrows and its band."""

from typing import Any

from ..viewport import slicer
from .widgets import ClosedPanel, button, form, paragraph


class SIGHTLINE_PT_storey(ClosedPanel):
    """All but the heights is in its header, so that it can stay closed."""

    bl_label = "Slice Storey"

    def draw_header(self, context: Any) -> None:
        icon = "CHECKBOX_HLT" if context.scene.sightline_view.use_slice else "CHECKBOX_DEHLT"
        layout: Any = self.layout
        layout.operator("sightline.slice_storey", text="", icon=icon, emboss=False).action = "toggle"

    def draw_header_preset(self, _context: Any) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        button(row, "slice_storey", "", "TRIA_DOWN", action="down")
        button(row, "slice_storey", "", "TRIA_UP", action="up")
        layout.separator()

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, space = context.scene.sightline_view, context.space_data
        column = form(layout).column(align=True)
        column.active = settings.use_slice
        column.prop(settings, "slice_top")
        column.prop(settings, "slice_bottom")
        button(layout, "slice_storey", "Storey of Active Object", "RESTRICT_SELECT_OFF", action="active")
        layout.prop(space.shading, "show_shadows", text="Shadows")
        if (why := slicer.obstacle(context.scene, space, space.region_3d)) not in (None, slicer.SHADOWS):
            paragraph(layout, why, "ERROR")


CLASSES = (SIGHTLINE_PT_storey,)
