"""Keyframing a patrol."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
from bpy import props
from mathutils import Matrix, Vector

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError
from ...scene.properties.values import metres_per_unit
from .. import keyframes
from ..live import scheduler
from ..patrols import keys
from ..patrols.timing import Leg, Patrol, origin_keys, timed_patrol
from .base import EDITS, Operator, editable_object, editable_scene, object_mode, role_in_force


def _guides(context: Any) -> list[Any]:
    """The curve or waypoints to follow: the rest of the selection, by name, with `Post 2` before `Post 10`."""
    own = {context.object, *context.object.children_recursive}
    guides = (other for other in context.selected_objects if other not in own)
    return sorted(guides, key=lambda other: re.sub(r"\d+", lambda digits: digits[0].zfill(12), other.name))


def _walker_and_guides(context: Any) -> str | None:
    walks = context.object and role_in_force(context, context.object) in ("observer", "target")
    if walks and len(context.selected_objects) > context.object.select_get():
        return None
    return "Select a curve or some waypoints, and last the observer or target that is to walk"


class SIGHTLINE_OT_make_patrol(Operator):
    """Keyframe the active marker to walk a selected curve, or from one selected waypoint to the next in order of name \
along the navmesh. This replaces its location and rotation keys"""

    bl_idname, bl_label, bl_options = "sightline.make_patrol", "Make Patrol", EDITS
    needs = (object_mode, editable_scene, _walker_and_guides, editable_object)
    speed: props.FloatProperty(name="Speed (m/s)", description="Metres a second", default=1.4, min=0.01, soft_max=10)
    pause: props.FloatProperty(
        name="Pause", default=1.0, min=0, soft_max=10, unit="TIME_ABSOLUTE",
        description="Seconds at each waypoint or end of the curve. A waypoint's own custom property `pause` wins",
    )  # fmt: skip
    loop: props.BoolProperty(name="Loop", description="Return to the start, and repeat", default=True)

    def run(self, context: Any) -> str:
        scene, walker, guides = context.scene, context.object, _guides(context)
        if not guides:
            raise SightlineError("Select a curve or some waypoints as well.")
        keys.refuse_steered(walker)
        feet = _feet(context, walker)
        by_curve = len(guides) == 1 and guides[0].type == "CURVE"
        legs = self._along_curve(context, guides[0]) if by_curve else self._between_waypoints(context, guides, feet)
        patrol = timed_patrol(legs, self.speed, self.loop)
        last_frame = math.ceil(_key(context, walker, feet, patrol, self.loop))
        keys.cover_frames(scene, last_frame)
        return f'"{walker.name}" patrols for {patrol.seconds:.1f} s, from frame {scene.frame_start} to {last_frame}'

    def _along_curve(self, context: Any, curve: Any) -> list[Leg]:
        corners, closed = _curve_corners(curve, metres_per_unit(context.scene))
        if closed:
            return [Leg([*corners, corners[0]], self.pause)]
        return [Leg(corners, self.pause), *([Leg(corners[::-1], self.pause)] if self.loop else [])]

    def _between_waypoints(self, context: Any, guides: list[Any], feet: Any) -> list[Leg]:
        """The legs along the navmesh between waypoints. A single one is walked to from where the walker stands."""
        scale = metres_per_unit(context.scene)
        stops = guides if len(guides) > 1 else [context.object, *guides]
        queries, legs = scheduler.session_of(context.scene).now(context.scene).queries, []
        for start, end in pairwise([*stops, stops[0]] if self.loop else stops):
            ends = (feet if stop == context.object else stop.matrix_world.translation * scale for stop in (start, end))
            walk = queries.walk(*map(vec3, ends))
            if not walk.corners:
                raise SightlineError(f'No walk joins "{start.name}" and "{end.name}". {walk.message}')
            pause = end.get("pause", self.pause)
            if not isinstance(pause, int | float) or not 0 <= pause < math.inf:
                raise SightlineError(f'"{end.name}": pause must be a number of seconds, 0 or more.')
            legs.append(Leg(walk.corners, pause))
        return legs


def _feet(context: Any, walker: Any) -> Any:
    """Where the walker stands, in metres: at the feet of its body, or else at its origin."""
    has_body = walker.data or walker.instance_collection
    feet = has_body and keys.feet_of(walker, scheduler.session_of(context.scene).now(context.scene).snapshot)
    return Vector(feet) if feet else walker.matrix_world.translation * metres_per_unit(context.scene)


def _curve_corners(curve: Any, scale: float) -> tuple[list[Vec3], bool]:
    """The curve's one spline as a polyline in metres, and whether it is closed."""
    if len(curve.data.splines) != 1:
        raise SightlineError(f'"{curve.name}" must have one spline to be a patrol, and has {len(curve.data.splines)}.')
    # A copy without thickness, whose mesh is the centre line.
    line = curve.data.copy()
    line.bevel_mode, line.bevel_depth, line.extrude, line.offset, line.dimensions = "ROUND", 0, 0, 0, "3D"
    holder: Any = bpy.data.objects.new(curve.name, line)
    try:
        corners = [vec3(curve.matrix_world @ vertex.co * scale) for vertex in holder.to_mesh().vertices]
    finally:
        bpy.data.batch_remove([holder, line])
    if len(corners) < 2:
        raise SightlineError(f'"{curve.name}" has too few points to be a patrol.')
    return corners, curve.data.splines[0].use_cyclic_u


def _key(context: Any, walker: Any, feet: Any, patrol: Patrol, loop: bool) -> float:
    """Keyframes the walker's location and rotation, keeping its tilt. Returns the frame of the last key."""
    scene = context.scene
    scale, fps = metres_per_unit(scene), scene.render.fps / scene.render.fps_base
    parent = walker.parent.matrix_world @ walker.matrix_parent_inverse if walker.parent else Matrix()
    to_local = parent.inverted_safe()
    ahead = walker.matrix_world.to_3x3() @ keys.forward_axis(walker)
    to_y = Matrix.Rotation(math.atan2(ahead.x, ahead.y), 3, "Z")
    facing_y = to_y @ walker.matrix_world.to_3x3().normalized()
    origins = origin_keys(patrol, vec3(to_y @ (walker.matrix_world.translation * scale - feet)))
    walker.rotation_mode = "XYZ"
    turns: list[Any] = []
    for _, heading in patrol.headings:
        turn = (to_local.to_3x3().normalized() @ Matrix.Rotation(heading, 3, "Z") @ facing_y).to_euler("XYZ")
        # A matrix forgets whole turns.
        expected = turns[0].z + heading - patrol.headings[0][1] if turns else turn.z
        turn.z = expected + math.remainder(turn.z - expected, math.tau)
        turns.append(turn)

    def frames(timed: Sequence[tuple[float, object]]) -> list[float]:
        return [scene.frame_start + seconds * fps for seconds, _ in timed]

    locations = [(to_local @ (Vector(position) / scale))[:] for _, position in origins]
    keyframes.replace(walker, "location", frames(origins), locations, "REPEAT" if loop else None)
    keyframes.replace(walker, "rotation_euler", frames(patrol.headings), turns, "REPEAT_OFFSET" if loop else None)
    walker.update_tag(refresh={"TIME"})
    return frames(patrol.positions)[-1]


CLASSES = (SIGHTLINE_OT_make_patrol,)
