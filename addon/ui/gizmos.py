"""The gizmos that set the active observer's range, angle and width."""

from functools import cache
from typing import Any

import bpy
from mathutils import Matrix

from ..scene.properties.values import metres_per_unit
from .operators.handles import SIGHTLINE_OT_drag_handle, active_handles
from .registry import for_classes
from .viewport import camera, overlay

# The (radius, height) pairs of each handle, turned about the way that it moves.
_PROFILES = {
    "range": [(0, -0.5), (0.62, -0.5), (0, 1.3)],
    "angle": [(0, -1.0), (0.55, 0), (0, 1.0)],
    "width": [(0, -0.4), (0.55, -0.4), (0.55, 0.4), (0, 0.4)],
}
_OPTIONS: Any = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}
SIZE = 0.125
RIM_COLOUR, RIM_SCALE = (0.05, 0.05, 0.05), 1.3


class SIGHTLINE_GT_handle(bpy.types.Gizmo):
    bl_idname = "SIGHTLINE_GT_handle"
    __slots__ = ("setting",)
    setting: str

    def draw(self, _context: Any) -> None:
        """Draws the handle over a dark rim, since it often lies on a footprint of its own colour."""
        shape, colour = _shape(self.setting), self.color[:]
        self.color = RIM_COLOUR
        self.draw_custom_shape(shape, matrix=self.matrix_world @ Matrix.Scale(RIM_SCALE, 4))
        self.color = colour
        self.draw_custom_shape(shape)

    def draw_select(self, _context: Any, select_id: Any = 0) -> None:
        self.draw_custom_shape(
            _shape(self.setting), matrix=self.matrix_world @ Matrix.Scale(1.6, 4), select_id=select_id
        )


class SIGHTLINE_GGT_senses(bpy.types.GizmoGroup):
    bl_idname, bl_label = "SIGHTLINE_GGT_senses", "Sightline Handles"
    bl_space_type, bl_region_type = "VIEW_3D", "WINDOW"
    bl_options = _OPTIONS

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = overlay.visible_session(context)
        owner = session and context.object
        if not (session and owner and context.mode == "OBJECT" and context.scene.sightline_view.show_handles):
            return False
        usable = owner.select_get() and owner.visible_get() and not owner.library and not camera.looking_through()
        return bool(usable and session.observer_of(owner.name))

    def setup(self, _context: Any) -> None:
        """Does nothing, but Blender requires it. `draw_prepare` makes the gizmos as they are needed."""

    def draw_prepare(self, context: Any) -> None:
        handles, scale = active_handles(context), metres_per_unit(context.scene)
        gizmos: Any = self.gizmos
        while len(gizmos) < len(handles):
            made = gizmos.new(SIGHTLINE_GT_handle.bl_idname)
            made.scale_basis, made.alpha, made.use_draw_modal = SIZE, 1.0, True
            made.color_highlight, made.alpha_highlight = (1, 1, 1), 1.0
        for spare in gizmos[len(handles) :]:
            spare.hide = True
        for gizmo, handle in zip(gizmos, handles, strict=False):
            gizmo.hide, gizmo.setting = False, handle.setting
            gizmo.color = context.scene.sightline_view.colour_of(handle.kind)
            gizmo.matrix_basis = Matrix.LocRotScale(
                handle.place / scale, handle.direction.to_track_quat("Z", "Y"), None
            )
            if not gizmo.is_modal:
                drag = gizmo.target_set_operator(SIGHTLINE_OT_drag_handle.bl_idname)
                drag.path, drag.side = handle.path, handle.side


@cache
def _shape(setting: str) -> Any:
    from .drawing.marks import lathe

    return bpy.types.Gizmo.new_custom_shape("TRIS", lathe(_PROFILES[setting], 16).reshape(-1, 3).tolist())


register, _unregister_classes = for_classes([SIGHTLINE_GT_handle, SIGHTLINE_GGT_senses])


def unregister() -> None:
    _unregister_classes()
    _shape.cache_clear()
