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
_NAVIGATION |= {f"NUMPAD_{key}" for key in (*range(1, 10), "PERIOD")}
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
    return "WINDOW" in under and not under & {"UI", "HEADER", "HUD", "TOOLS", "TOOL_HEADER"}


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
        owner = owner.original
        # An instance goes by its instancer, which the scene does not give.
        may_be_out = space.local_view and not (owner.matrix_world == matrix and owner.visible_get(viewport=space))
        # Nor does it give a second face in one place, such as the floor that a zone stands on.
        may_be_on_floor = abs(normal.z) >= LEVEL_ENOUGH and not (normal.dot(direction) < 0 and _is_marker(owner))
        if not (may_be_out or _is_intangible(owner, of_markers)):
            yield point, normal
        elif (may_be_out or may_be_on_floor) and not context.mode.startswith("EDIT"):
            found = _surfaces_by_object(space, depsgraph, point - nudge, nudge, of_markers)
            ahead = (face for face in found if (face[0] - end).dot(direction) <= 0)
            yield from sorted(ahead, key=lambda face: (face[0] - start).dot(direction))
            return
        start = point + nudge


def _surfaces_by_object(
    space: Any, depsgraph: Any, start: Vector, nudge: Vector, of_markers: bool
) -> Iterator[tuple[Vector, Vector]]:
    """As `_surfaces`, along `nudge` and in no order.

    It asks each object in turn, which is many times slower, and gets no answer from one in Edit Mode.
    """
    for each in depsgraph.object_instances:
        holder = each.parent if each.is_instance else each.object
        if each.object.type != "MESH" or (space.local_view and not holder.original.visible_get(viewport=space)):
            continue
        inverse = each.matrix_world.inverted_safe()
        origin, step = inverse @ start, inverse.to_3x3() @ nudge
        for _ in range(_MOST_SURFACES):
            found, point, normal, _ = each.object.ray_cast(origin, step)
            if not found or _is_intangible(each.object.original, of_markers):
                break
            yield each.matrix_world @ point, (normal @ inverse.to_3x3()).normalized()
            origin = point + step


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
    """Whether picking passes through an object: it is shown as wire or bounds, or is part of a marker."""
    return owner.display_type in ("WIRE", "BOUNDS") or (not of_markers and _is_marker(owner))


def _is_marker(owner: Any) -> bool:
    """Whether an object is a marker, or under one."""
    while owner and role_of(owner) not in MARKER_ROLES:
        owner = owner.parent
    return owner is not None
