"""Making, placing and removing the points of a patrol. Each is an empty that the walker lists."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import bpy
from mathutils import Matrix

from ...scene.patrols.design import parent_matrix, points_of, world_matrix
from ...scene.properties import groups
from ...scene.properties.overrides import is_editable
from ...scene.properties.values import metres_per_unit

# Metres.
RADIUS = 0.25


def is_local(obj: Any) -> bool:
    """Whether its list of points can change, which an override's cannot."""
    return not (obj.library or obj.override_library)


def add(walker: Any, scene: Any, location: Any, index: int) -> Any:
    """Makes a point at a place in the world, as number `index` from 0. It has the walker's parent and collection."""
    point: Any = bpy.data.objects.new("Waypoint", None)
    point.empty_display_type, point.empty_display_size = "SPHERE", RADIUS / metres_per_unit(scene)
    # The role keeps a wildcard in the config file from making a marker of it.
    point.sightline.role, point.show_in_front = "ignore", True
    link_beside(point, walker, scene)
    give_parent(point, walker, Matrix.Translation(location))
    retag(point)
    listed = [row.object for row in walker.sightline.patrol.points]
    set_points(walker, [*listed[:index], point, *listed[index:]])
    return point


def link_beside(point: Any, walker: Any, scene: Any) -> None:
    next(filter(is_local, walker.users_collection), scene.collection).objects.link(point)


def give_parent(point: Any, walker: Any, world: Any) -> None:
    """Puts a point under the walker's parent, with this world matrix."""
    point.parent = walker.parent
    if walker.parent:
        point.parent_type, point.parent_bone = walker.parent_type, walker.parent_bone
        point.parent_vertices, point.matrix_parent_inverse = walker.parent_vertices, walker.matrix_parent_inverse
    point.matrix_basis = parent_matrix(walker).inverted_safe() @ world


def place(point: Any, world: Any) -> None:
    point.matrix_basis = parent_matrix(point).inverted_safe() @ world


def put_on_floor(walker: Any, scene: Any, heights: Sequence[float]) -> None:
    """Moves each point straight up or down to its floor, whose height is in metres, unless it is about there."""
    scale = metres_per_unit(scene)
    for point, height in zip(points_of(walker), heights, strict=False):
        world = world_matrix(point)
        rise = height / scale - world.translation.z
        if abs(rise) * scale > RADIUS and is_editable(point) and not (point.constraints or point.animation_data):
            place(point, Matrix.Translation((0, 0, rise)) @ world)


def retag(point: Any) -> None:
    """Gives a point a tag of its own. A copy keeps the tag, which tells what it is a copy of."""
    point.sightline.patrol_point.tag = uuid4().hex
    groups.notify(point)


def set_points(walker: Any, points: Sequence[Any]) -> None:
    rows = walker.sightline.patrol.points
    rows.clear()
    for point in points:
        rows.add().object = point
    groups.notify(walker)


def delete(points: Sequence[Any]) -> None:
    """Deletes points, but for any that the designer has hung something from."""
    bpy.data.batch_remove([point for point in points if is_local(point) and not point.children])
