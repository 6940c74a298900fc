"""Takes a patrol along when its walker is moved or turned by hand, which Blender would undo in the next frame."""

import math
from typing import Any, NamedTuple

import numpy as np
from mathutils import Euler, Matrix, Vector

from ...core.arrays import Vec3, vec3
from ...scene.fcurves import own_action
from ...scene.patrols.design import is_close, plan_to_world, points_of, rows_of, world_matrix
from ...scene.patrols.finder import FoundPatrol
from ...scene.patrols.record import patrol_curves
from ...scene.properties.overrides import is_editable
from ...scene.properties.values import metres_per_unit
from . import keys, points

# Scene units and radians. An object nearer than this to its keys is on them.
_ON_KEYS = 1e-3


class _Pose(NamedTuple):
    location: Any
    rotation: Any


def carry(found: FoundPatrol, scene: Any) -> bool:
    """Moves the points, the record and the keys by as much as the walker is off its keys. False if it is on them."""
    walker, design, record = found
    # A new parent or a new origin also changes its location, though it has not moved.
    if not (record and is_close((record.design.space, record.design.body), (design.space, design.body))):
        return False
    if not (keyed := _pose_left(walker, scene, sweep=bool(design.sweep))):
        return False
    rotation, rest = keys.own_rotation(walker), Matrix(record.rest)
    if design.sweep:
        keys.write(walker, record._replace(rest=rows_of(rest @ keyed.rotation.transposed() @ rotation)))
        return True
    space = Matrix(design.space)
    axes = space.to_3x3().normalized()
    turn = _turn(axes @ rotation @ keyed.rotation.transposed() @ axes.inverted_safe())
    before, after = (space @ (location + walker.delta_location) for location in (keyed.location, walker.location))
    move = Matrix.Translation(after) @ Matrix.Rotation(turn, 4, "Z") @ Matrix.Translation(-before)
    _move_points(found, scene, move)

    def moved(position: Vec3) -> Vec3:
        return vec3(move @ Vector(position))

    stops = tuple(
        stop._replace(
            position=moved(stop.position),
            facing=None if stop.facing is None else math.remainder(stop.facing + turn, math.tau),
        )
        for stop in record.design.stops
    )
    # What is left of the rotation, once the turn is taken out, is a new tilt.
    tilt = keyed.rotation.transposed() @ axes.inverted_safe() @ Matrix.Rotation(-turn, 3, "Z") @ axes @ rotation
    walks = tuple(tuple(map(moved, walk)) for walk in record.walks)
    design = record.design._replace(stops=stops)
    keys.write(walker, record._replace(design=design, walks=walks, rest=rows_of(rest @ tilt), carried=True))
    return True


def carry_keys(walker: Any, scene: Any, found: FoundPatrol | None) -> bool:
    """As `carry`, for a copy whose keys were made otherwise. They are moved as they are, and turned about its Z."""
    curves = {(curve.data_path, curve.array_index): curve for curve in patrol_curves(walker, sweep=False)}
    needed = [("location", 0), ("location", 1), ("location", 2)]
    if not (curves.keys() >= set(needed) and (keyed := _pose_left(walker, scene, sweep=False))):
        return False
    times = [[key.co.x for key in curves[name].keyframe_points] for name in needed[:2]]
    turns = ("rotation_euler", 2) in curves and times[0] == times[1] and walker.rotation_mode == "XYZ"
    turn = _turn(keys.own_rotation(walker) @ keyed.rotation.transposed()) if turns else 0.0
    if abs(turn) < _ON_KEYS and _is_at(walker.location, keyed.location):
        return False
    move = Matrix.Translation(walker.location) @ Matrix.Rotation(turn, 4, "Z") @ Matrix.Translation(-keyed.location)
    if found:
        space = Matrix(found.design.space)
        _move_points(found, scene, space @ move @ space.inverted_safe())
    own_action(walker.animation_data)
    curves = {(curve.data_path, curve.array_index): curve for curve in patrol_curves(walker, sweep=False)}
    for field in ("co", "handle_left", "handle_right"):
        values = {name: _read(curve, field) for name, curve in curves.items()}
        x, y, z = (values[name][1::2] for name in needed)
        if turn:
            x[:], y[:] = move[0][0] * x + move[0][1] * y, move[1][0] * x + move[1][1] * y
            values["rotation_euler", 2][1::2] += turn
        for column, shift in zip((x, y, z), move.translation[:], strict=True):
            column += shift
        for name, curve in curves.items():
            curve.keyframe_points.foreach_set(field, values[name])
    walker.animation_data.action.update_tag()
    walker.update_tag(refresh={"TIME"})
    return True


def _pose_left(walker: Any, scene: Any, *, sweep: bool) -> _Pose | None:
    """Where the keys have the walker in this frame, if it is somewhere else and nothing but a hand can be the cause."""
    animation, render = walker.animation_data, scene.render
    mixed = animation.action_influence < 1 or animation.action_blend_type != "REPLACE" or animation.use_tweak_mode
    curves = patrol_curves(walker, sweep=sweep)
    driven = {driver.data_path for driver in animation.drivers} & {curve.data_path for curve in curves}
    if mixed or driven or render.frame_map_old != render.frame_map_new or not walker.visible_get():
        return None
    values = {"location": walker.location.copy(), "rotation_euler": Vector(walker.rotation_euler)}
    for curve in curves:
        if curve.data_path in values and not (curve.mute or (curve.group and curve.group.mute)):
            values[curve.data_path][curve.array_index] = curve.evaluate(scene.frame_current_final)
    if _is_at(walker.location, values["location"]) and _is_at(walker.rotation_euler, values["rotation_euler"]):
        return None
    return _Pose(values["location"], Euler(values["rotation_euler"]).to_matrix())


def _is_at(one: Any, other: Any) -> bool:
    return bool(np.allclose(one[:], other[:], rtol=1e-6, atol=_ON_KEYS))


def _turn(rotation: Any) -> float:
    """The part of a rotation that is about Z, in radians."""
    return math.atan2(rotation[1][0] - rotation[0][1], rotation[0][0] + rotation[1][1])


def _move_points(found: FoundPatrol, scene: Any, move: Any) -> None:
    """Moves the points, but for those that the designer has moved along with the walker."""
    walker, design, record = found
    to_world = Matrix.Scale(1 / metres_per_unit(scene), 4) @ plan_to_world(walker, scene, rides=design.rides)
    recorded = record.design.stops if record else ()
    for point, stop in zip(points_of(walker), design.stops, strict=False):
        if is_editable(point) and (not point.select_get() or any(is_close(stop, old) for old in recorded)):
            points.place(point, to_world @ move @ to_world.inverted_safe() @ world_matrix(point))


def _read(curve: Any, field: str) -> Any:
    values = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get(field, values)
    return values
