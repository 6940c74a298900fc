"""Finding the floor that the designer is pointing at. Points are in the scene's units."""

from collections.abc import Sequence
from typing import Any

from bpy_extras import view3d_utils
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ..scene.facts import role_of
from ..scene.stored import metres_per_unit

UP = Vector((0, 0, 1))
# The least upward part of a floor's normal.
LEVEL_ENOUGH = 0.6
# Metres that a marker stands off a wall that was pointed at.
WALL_CLEARANCE = 0.5
_MOST_SKIPPED = 16


def under_pixel(context: Any, region: Any, pixel: Sequence[float]) -> Vector | None:
    """The floor at a pixel of a viewport, or at the foot of the wall there; over a void, at the 3D cursor's height."""
    start, direction = mouse_ray(region, pixel)
    hit = _first_surface(context, start, direction)
    if hit is None:
        point = on_plane(region, pixel, context.scene.cursor.location, UP)
        return point if point and (point - start).dot(direction) > 0 else None
    point, normal = hit
    if abs(normal.z) >= LEVEL_ENOUGH and direction.z < 0:
        return point
    clear = point + normal * WALL_CLEARANCE / metres_per_unit(context.scene)
    below = _first_surface(context, clear, -UP)
    return below[0] if below else clear


def on_plane(region: Any, pixel: Sequence[float], origin: Vector, normal: Vector) -> Vector | None:
    start, direction = mouse_ray(region, pixel)
    point: Vector | None = intersect_line_plane(start, start + direction, origin, normal)
    return point


def mouse_ray(region: Any, pixel: Sequence[float]) -> tuple[Vector, Vector]:
    return (
        view3d_utils.region_2d_to_origin_3d(region, region.data, pixel),
        view3d_utils.region_2d_to_vector_3d(region, region.data, pixel),
    )


def _first_surface(context: Any, start: Vector, direction: Vector) -> tuple[Vector, Vector] | None:
    """The point, and the normal on the near side. Markers and wire objects are passed through."""
    depsgraph, nudge = context.evaluated_depsgraph_get(), direction * 0.002 / metres_per_unit(context.scene)
    for _ in range(_MOST_SKIPPED):
        found, point, normal, _, owner, _ = context.scene.ray_cast(depsgraph, start, direction)
        if not found:
            break
        if not _is_intangible(owner.original):
            return point, -normal if normal.dot(direction) > 0 else normal
        start = point + nudge
    return None


def _is_intangible(owner: Any) -> bool:
    if owner.display_type in ("WIRE", "BOUNDS"):
        return True
    while owner and role_of(owner) not in ("observer", "target", "zone", "link"):
        owner = owner.parent
    return owner is not None
