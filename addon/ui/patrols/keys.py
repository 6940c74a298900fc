"""Writes and removes the keys of an editable patrol."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError
from ...core.snapshot import Snapshot
from ...scene.fcurves import curves_of, own_action
from ...scene.patrols.design import PatrolDesign, design_of, is_close, plan_to_world, rows_of
from ...scene.patrols.finder import FoundPatrol
from ...scene.patrols.record import KeyRecord, Walks, has_own_keys, patrol_curves, record_of, store
from ...scene.properties import groups
from ...scene.properties.values import value_in_force
from .. import keyframes
from . import points
from .schedule import straight_walks, timed
from .timing import origin_keys

# Radians between two keys of a turn. Under a tilted parent, a turn about Z is no straight line in Euler angles.
_UPRIGHT_STEP, _TILTED_STEP = math.radians(170), math.radians(4)


def refuse_steered(walker: Any) -> None:
    if steering := next((each for each in walker.constraints if each.enabled and each.type == "FOLLOW_PATH"), None):
        raise SightlineError(f'"{walker.name}" already moves by its constraint "{steering.name}". Disable that first.')


def feet_of(walker: Any, snapshot: Snapshot) -> Vec3 | None:
    """Where a walker with a body stands, in metres."""
    markers = snapshot.frames[0].markers if walker.data or walker.instance_collection or walker.children else ()
    return next((marker.position for marker in markers if marker.name == walker.name), None)


def cover_frames(scene: Any, last_frame: int) -> None:
    """Turns on the frame range, and extends it to this frame."""
    settings = scene.sightline
    if not settings.use_frames:
        settings.frame_start, settings.frame_end, settings.use_frames = scene.frame_start, last_frame, True
    settings.frame_end = max(settings.frame_end, last_frame)


def last_frame(record: KeyRecord) -> int:
    return record.design.start + round(timed(record.design, record.walks).seconds * record.design.fps)


def rekey(found: FoundPatrol, walks: Walks, scene: Any, snapshot: Snapshot, *, afresh: bool = False) -> KeyRecord:
    """Keys a patrol along these walks. The frame range goes on covering its loop, unless it was cut short by hand.

    The walker is measured only the first time, or `afresh`, since an animated body stands differently in each frame.
    """
    walker, design, old = found
    if design.on_floor:
        points.put_on_floor(walker, scene, [walk[0][2] for walk in walks])
        design = design_of(walker, scene, rides=False)
    else:
        walks = straight_walks(design)
    if old and (design.sweep or not afresh) and is_close(old.design.body, design.body):
        rest, offset = old.rest, old.offset
    else:
        rest, offset = _measured(walker, design, scene, feet_of(walker, snapshot))
    record = KeyRecord(design, walks, rest, offset, bool(walker.parent))
    write(walker, record)
    walker.sightline.patrol.was_keyed = True
    settings = scene.sightline
    if not scene.library and (not old or (settings.use_frames and settings.frame_end >= last_frame(old))):
        cover_frames(scene, last_frame(record))
    return record


def write(walker: Any, record: KeyRecord) -> None:
    """Replaces the walker's keys with those of a record, and puts it where they have it."""
    design = record.design
    patrol, space = timed(design, record.walks), Matrix(design.space)
    _drop_curves(walker, sweep=bool(design.sweep))
    if walker.rotation_mode != "XYZ":
        walker.rotation_mode = "QUATERNION"  # Only a change to or from this keeps the rotation.
        walker.rotation_mode = "XYZ"
    axes = space.to_3x3().normalized()
    rest = axes @ Matrix(record.rest) if design.sweep else Matrix(record.rest)
    step = _UPRIGHT_STEP if abs(axes[2][2]) > 0.99999 else _TILTED_STEP
    headings = patrol.headings[:1]
    for before, after in pairwise(patrol.headings):
        headings += map(tuple, np.linspace(before, after, 2 + int(abs(after[1] - before[1]) / step))[1:].tolist())
    turn = walker.rotation_euler
    turns: list[Any] = []
    for _, heading in headings:
        turns.append(turn := (axes.inverted_safe() @ Matrix.Rotation(heading, 3, "Z") @ rest).to_euler("XYZ", turn))
    frames = [design.start + seconds * design.fps for seconds, _ in headings]
    keyframes.replace(walker, "rotation_euler", frames, turns, "REPEAT_OFFSET")
    if not design.sweep:
        origins, to_own = origin_keys(patrol, record.offset), space.inverted_safe()
        frames = [design.start + seconds * design.fps for seconds, _ in origins]
        locations = [to_own @ Vector(position) - walker.delta_location for _, position in origins]
        keyframes.replace(walker, "location", frames, locations, "REPEAT")
    store(walker, record)
    walker.update_tag(refresh={"TIME"})
    groups.notify(walker)


def remove(walker: Any) -> None:
    """Takes the patrol off a walker, which stays as it was in the first frame. Keys of the designer's own stay too."""
    record = record_of(walker)
    if record:
        own_action(walker.animation_data)
        if not has_own_keys(walker, record, sweep=bool(record.design.sweep)):
            for curve in patrol_curves(walker, sweep=bool(record.design.sweep)):
                getattr(walker, curve.data_path)[curve.array_index] = curve.evaluate(record.design.start)
            _drop_curves(walker, sweep=bool(record.design.sweep))
        store(walker, None)
        if not curves_of(walker):
            walker.animation_data.action = None
    patrol = walker.sightline.patrol
    patrol.points.clear()
    patrol.was_keyed, patrol.kind = False, "none"


def forward_axis(walker: Any) -> Any:
    """The unit vector, in its own space, that a walker faces along."""
    sign, letter = value_in_force(walker.sightline, "forward")
    return Vector([(-1 if sign == "-" else 1) * (name == letter) for name in "XYZ"])


def own_rotation(walker: Any) -> Any:
    """An object's rotation as a matrix, without its parent's. Its own matrix would mix in a negative scale."""
    if walker.rotation_mode == "QUATERNION":
        return walker.rotation_quaternion.normalized().to_matrix()
    if walker.rotation_mode == "AXIS_ANGLE":
        return Quaternion(walker.rotation_axis_angle[1:], walker.rotation_axis_angle[0]).to_matrix()
    return Euler(walker.rotation_euler, walker.rotation_mode).to_matrix()


def _measured(walker: Any, design: PatrolDesign, scene: Any, feet: Vec3 | None) -> tuple[Any, Vec3]:
    """The `rest` and `offset` of a record, from how the walker stands now."""
    if design.sweep:
        return rows_of(own_rotation(walker)), (0.0, 0.0, 0.0)
    space = Matrix(design.space)
    placed = space @ walker.matrix_basis
    ahead = placed.to_3x3() @ forward_axis(walker)
    to_y = Matrix.Rotation(math.atan2(ahead.x, ahead.y), 3, "Z")
    to_plan = plan_to_world(walker, scene, rides=design.rides).inverted_safe()
    offset = to_y @ (placed.translation - to_plan @ Vector(feet)) if feet else Vector()
    return rows_of(to_y @ space.to_3x3().normalized() @ own_rotation(walker)), vec3(offset)


def _drop_curves(walker: Any, *, sweep: bool) -> None:
    own_action(walker.animation_data)
    for curve in patrol_curves(walker, sweep=sweep):
        curves_of(walker).remove(curve)
