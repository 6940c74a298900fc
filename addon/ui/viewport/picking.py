"""Finding the floor that the designer is pointing at. Points are in the scene's units."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ...core.settings.table import MARKER_ROLES
from ...scene.properties.values import metres_per_unit, role_of
from ..drawing.planes import cut_segments, inside
from . import slicer

UP = Vector((0, 0, 1))
# The least upward part of a floor's normal.
LEVEL_ENOUGH = 0.6
# Metres that a marker stands off a wall that was pointed at.
WALL_CLEARANCE = 0.5
# Pixels that the mouse must move, with the button down, before it aims.
AIM_THRESHOLD = 12
CANCEL_KEYS, CONFIRM_KEYS = ("ESC", "RIGHTMOUSE"), ("RET", "NUMPAD_ENTER", "SPACE")
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}
_MOST_SURFACES = 64
# The length of a ray, in the scene's units.
_FARTHEST = 1e9


def begin(context: Any, operator: Any, hint: str) -> None:
    """Hands the mouse to an operator's `modal`, with a crosshair and a hint in the header, until `end`."""
    context.area.header_text_set(hint)
    context.window.cursor_modal_set("CROSSHAIR")
    context.window_manager.modal_handler_add(operator)


def end(context: Any) -> None:
    if context.area:
        context.area.header_text_set(None)
    context.window.cursor_modal_restore()


def is_navigation(event: Any) -> bool:
    """Whether an event moves the view, which goes on working while the designer picks."""
    return bool(event.type in _NAVIGATION or (event.alt and event.type == "LEFTMOUSE"))


def main_region(context: Any) -> Any:
    """The area's last main region, which in a quad view is the one in perspective."""
    return [region for region in context.area.regions if region.type == "WINDOW"][-1]


def mouse_pixel(region: Any, event: Any) -> Vector:
    return Vector((event.mouse_x - region.x, event.mouse_y - region.y))


def dragged_to(region: Any, pressed_at: Vector, pixel: Vector, origin: Vector) -> Vector | None:
    """Where a drag from `origin` has got to, at the height of that. None while the drag is too short."""
    return on_plane(region, pixel[:], origin, UP) if (pixel - pressed_at).length > AIM_THRESHOLD else None


def heading_towards(origin: Vector, aim: Vector) -> float:
    """The turn about Z from +Y."""
    return math.atan2(origin.x - aim.x, aim.y - origin.y)


def is_over_scene(context: Any, event: Any) -> bool:
    under = {region.type for region in _regions_under(context, event)}
    return "WINDOW" in under and not under & {"UI", "HEADER", "HUD"}


def region_under(context: Any, event: Any) -> Any:
    """The view that the mouse is over, of the four in a quad view, or else the main one."""
    return next((each for each in _regions_under(context, event) if each.type == "WINDOW"), main_region(context))


def _regions_under(context: Any, event: Any) -> list[Any]:
    return [
        region
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
    ]


def under_pixel(context: Any, region: Any, pixel: Sequence[float]) -> Vector | None:
    """The floor at a pixel of a viewport, or at the foot of the wall there; over a void, at the 3D cursor's height.

    Faces seen from behind come second: they are the outer shell of a level, which its designer looks through.
    """
    start, direction = mouse_ray(region, pixel)
    for point, normal in _fronts_first(_surfaces(context, region, start, direction), direction):
        if abs(normal.z) >= LEVEL_ENOUGH and direction.z < 0:
            return point
        near_side = -normal if normal.dot(direction) > 0 else normal
        clear = point + near_side * WALL_CLEARANCE / metres_per_unit(context.scene)
        if below := next(_surfaces(context, region, clear, -UP), None):
            return below[0]
    if slicer.planes_of(context.space_data, region.data):  # The floor there may only be cut away.
        return None
    at_cursor_height = on_plane(region, pixel, context.scene.cursor.location, UP)
    return at_cursor_height if at_cursor_height and (at_cursor_height - start).dot(direction) > 0 else None


def is_shown(context: Any, region: Any, point: Any) -> bool:
    """Whether a point is within what the slicer or Alt+B leaves of a viewport."""
    return bool(inside(point[:], slicer.planes_of(context.space_data, region.data)))


def first_opaque_face(context: Any, region: Any, pixel: Sequence[float]) -> Vector | None:
    """The point at a pixel behind which a viewport shows nothing, which may be on a marker's body. None in X-ray."""
    shading, (start, direction) = context.space_data.shading, mouse_ray(region, pixel)
    if shading.type == "WIREFRAME" or (shading.type == "SOLID" and shading.show_xray):
        return None
    culled = shading.type == "SOLID" and shading.show_backface_culling
    faces = _surfaces(context, region, start, direction, of_markers=True)
    return next((point for point, normal in faces if not (culled and normal.dot(direction) > 0)), None)


def floors_under_pixel(context: Any, region: Any, pixel: Sequence[float]) -> list[Vector]:
    """Every floor that the ray through a pixel meets, the nearest first."""
    surfaces = _surfaces(context, region, *mouse_ray(region, pixel))
    return [point for point, normal in surfaces if normal.z >= LEVEL_ENOUGH]


def pixel_of(region: Any, point: Vector) -> Vector | None:
    """Where a point is in a viewport. None if it is behind the view."""
    return view3d_utils.location_3d_to_region_2d(region, region.data, point)


def on_plane(region: Any, pixel: Sequence[float], origin: Vector, normal: Vector) -> Vector | None:
    """Where the ray through a pixel meets a plane. None if they are parallel."""
    start, direction = mouse_ray(region, pixel)
    point: Vector | None = intersect_line_plane(start, start + direction, origin, normal)
    return point


def mouse_ray(region: Any, pixel: Sequence[float]) -> tuple[Vector, Vector]:
    """The origin and direction of the ray through a pixel."""
    return (
        view3d_utils.region_2d_to_origin_3d(region, region.data, pixel),
        view3d_utils.region_2d_to_vector_3d(region, region.data, pixel),
    )


def _surfaces(
    context: Any, region: Any, start: Vector, direction: Vector, of_markers: bool = False
) -> Iterator[tuple[Vector, Vector]]:
    """The point and normal of each face that a viewport shows along a ray. Those of markers count only if asked."""
    depsgraph, nudge = context.evaluated_depsgraph_get(), direction * 0.002 / metres_per_unit(context.scene)
    space, ray = context.space_data, np.array([[start, start + direction * _FARTHEST]], float)
    if not len(ray := cut_segments(ray, slicer.planes_of(space, region.data))):
        return
    start, end = map(Vector, ray[0].tolist())
    for _ in range(_MOST_SURFACES):
        found, point, normal, _, owner, matrix = context.scene.ray_cast(depsgraph, start, direction)
        if not found or (point - end).dot(direction) > 0:
            return
        if not _is_intangible(owner.original, of_markers) and _is_in_local_view(
            space, depsgraph, owner.original, matrix
        ):
            yield point, normal
        start = point + nudge


def _is_in_local_view(space: Any, depsgraph: Any, owner: Any, matrix: Any) -> bool:
    """Whether a viewport shows the copy of an object that is at `matrix`. An instance goes by its instancer."""
    if not space.local_view or (owner.matrix_world == matrix and owner.visible_get(viewport=space)):
        return True
    copies = (each for each in depsgraph.object_instances if each.is_instance and each.matrix_world == matrix)
    return any(each.parent.original.visible_get(viewport=space) for each in copies)


def _fronts_first(surfaces: Iterator[tuple[Vector, Vector]], direction: Vector) -> Iterator[tuple[Vector, Vector]]:
    """The surfaces that face the ray, and then those seen from behind.

    It is lazy, since each ray is slow in a large scene and the first is nearly always enough.
    """
    backs = []
    for point, normal in surfaces:
        if normal.dot(direction) > 0:
            backs.append((point, normal))
        else:
            yield point, normal
    yield from backs


def _is_intangible(owner: Any, of_markers: bool) -> bool:
    """Whether picking passes through an object: it is shown as wire or bounds, or is a marker or under one."""
    if owner.display_type in ("WIRE", "BOUNDS"):
        return True
    while owner and role_of(owner) not in MARKER_ROLES:
        owner = owner.parent
    return owner is not None and not of_markers
