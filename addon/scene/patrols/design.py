"""What a designer has asked of a patrol: its points and settings, as plain values."""

import math
from typing import Any, NamedTuple

from mathutils import Matrix

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError
from ...core.limits import MAX_COORDINATE
from ..fcurves import curves_of
from ..properties.values import GROUP, metres_per_unit, value_in_force

Rows = tuple[tuple[float, ...], ...]


class Stop(NamedTuple):
    """A point of a patrol. `facing` is a turn about Z from +Y, in radians."""

    position: Vec3
    wait: float
    facing: float | None


class PatrolDesign(NamedTuple):
    """All that a patrol's keys are made from, apart from the level. It is the same in every frame.

    Places are in metres, in the world or, if the walker `rides` an animated parent, on that. `space` takes the
    walker's own location there. `sweep` is the angle, seconds and pause of one that only turns. `body` changes when the
    walker's front or feet may have.
    """

    stops: tuple[Stop, ...]
    speed: float
    back_and_forth: bool
    straight: bool
    sweep: tuple[float, float, float] | None
    fps: float
    start: int
    rides: bool
    space: Rows
    body: tuple[str | float, ...]

    @property
    def order(self) -> list[int]:
        """The index of each stop as it is come to, from the first round to the first again."""
        there = list(range(len(self.stops)))
        return [*there, *(there[-2:0:-1] if self.back_and_forth else ()), *there[:1]]

    @property
    def on_floor(self) -> bool:
        """Whether its walks are found on the navmesh."""
        return not (self.sweep or self.straight or self.rides)


def kind_of(obj: Any) -> str | None:
    """`walk` or `sweep` for an object with a patrol, `point` for a point of one, and else None."""
    # Merely reading a group would create it.
    if not obj.is_property_set(GROUP):
        return None
    group = obj.sightline
    if group.is_property_set("patrol") and group.patrol.kind in ("walk", "sweep"):
        return str(group.patrol.kind)
    return "point" if group.is_property_set("patrol_point") and group.patrol_point.tag else None


def points_of(walker: Any) -> list[Any]:
    """A patrol's points in order. One that was deleted stays in the file while it is listed, but in no collection."""
    listed = (row.object for row in walker.sightline.patrol.points)
    return [point for point in listed if point and not is_deleted(point)]


def is_deleted(point: Any) -> bool:
    return not point.users_collection


def design_of(walker: Any, scene: Any, *, rides: bool) -> PatrolDesign:
    patrol, to_plan = walker.sightline.patrol, plan_to_world(walker, scene, rides=rides).inverted_safe()
    to_plan = to_plan @ Matrix.Scale(metres_per_unit(scene), 4)
    sweeps, stops = patrol.kind == "sweep", []
    for point in () if sweeps else points_of(walker):
        placed, own = to_plan @ world_matrix(point), point.sightline.patrol_point
        if not all(abs(number) <= MAX_COORDINATE for row in placed for number in row):
            raise SightlineError(f'"{point.name}" is over {MAX_COORDINATE / 1000:.0f} km away, or at no real place.')
        facing = math.atan2(-placed[0][1], placed[1][1]) if own.use_facing else None
        stops.append(Stop(vec3(placed.translation), own.wait, facing))
    return PatrolDesign(
        tuple(stops),
        patrol.speed,
        patrol.back_and_forth,
        patrol.straight,
        (patrol.angle, patrol.seconds, patrol.pause) if sweeps else None,
        scene.render.fps / scene.render.fps_base,
        scene.frame_start,
        rides,
        rows_of(to_plan @ parent_matrix(walker)),
        () if sweeps else _body(walker, scene),
    )


def _body(walker: Any, scene: Any) -> tuple[str | float, ...]:
    """What decides a walker's front and feet, as far as that is the same in every frame."""
    scale = () if any(curve.data_path == "scale" for curve in curves_of(walker)) else walker.scale
    is_rigid = walker.type == "MESH" and not (walker.modifiers or walker.data.shape_keys)
    corners = (*walker.bound_box[0], *walker.bound_box[6]) if is_rigid else ()
    return (value_in_force(walker.sightline, "forward"), 1 / metres_per_unit(scene), *scale, *corners)


def plan_to_world(walker: Any, scene: Any, *, rides: bool) -> Any:
    """The matrix that takes a design's places to the world, in metres, in the current frame."""
    if not rides:
        return Matrix()
    location, rotation, _ = parent_matrix(walker).decompose()
    return Matrix.LocRotScale(location * metres_per_unit(scene), rotation, None)


def parent_matrix(obj: Any) -> Any:
    """The matrix that takes an object's own location to the world."""
    if not obj.parent:
        return Matrix()
    if obj.parent_type in ("OBJECT", "ARMATURE"):
        return world_matrix(obj.parent) @ obj.matrix_parent_inverse
    return obj.matrix_world @ obj.matrix_basis.inverted_safe()


def world_matrix(obj: Any) -> Any:
    """An object's world matrix. Blender's own is wrong for one that is disabled, or that a script has just moved."""
    return obj.matrix_world if obj.constraints or obj.rigid_body else parent_matrix(obj) @ obj.matrix_basis


def rows_of(matrix: Any) -> Rows:
    return tuple(tuple(row) for row in matrix)


def is_close(one: object, other: object) -> bool:
    """Whether two values, or nested tuples of them, are equal but for rounding."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(is_close, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-6, abs_tol=5e-4)
    return one == other
