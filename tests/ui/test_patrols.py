import math
from itertools import pairwise

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector

from addon.ui.patrols.timing import Leg, timed_patrol

ops = bpy.ops.sightline


def poses(owner, frames):
    """Per frame, where it stands and which way it faces."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append((owner.matrix_world.translation[:], (owner.matrix_world.to_3x3() @ Vector((0, 1, 0)))[:]))
    return np.array(found).transpose(1, 0, 2)


corners = st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.just(0))


@given(st.lists(st.tuples(corners, st.sampled_from([0, 0.2, 3])), min_size=1, max_size=6), st.floats(0.5, 6))
def test_a_plan_keeps_its_speed_and_faces_the_way_that_it_walks(stops, speed):
    stops = [((9, 9, 0), 0), *stops, ((9, 9, 0), 1)]
    patrol = timed_patrol([Leg([start, end], pause) for (start, _), (end, pause) in pairwise(stops)], speed, loop=True)
    length = sum(math.dist(start, end) for (start, _), (end, _) in pairwise(stops))
    assert patrol.seconds == pytest.approx(length / speed + sum(pause for _, pause in stops))
    times, headings = np.array(patrol.headings).T
    assert math.remainder(headings[-1] - headings[0], math.tau) == pytest.approx(0, abs=1e-9)
    for (before, start), (after, end) in pairwise(patrol.positions):
        if start != end:
            heading = np.interp((before + after) / 2, times, headings)
            step = np.subtract(end, start)[:2] / math.dist(start, end)
            assert (-math.sin(heading), math.cos(heading)) == pytest.approx(step, abs=1e-5)


def test_a_patrol_between_waypoints_goes_round_the_wall_pauses_and_repeats(yard, select):
    yard.place("Post 2", at=(3, 1, 0))
    yard.place("Post 10", at=(3, 6, 0))["pause"] = 2
    guard = select("Post 10", "Post 2", "Guard")
    ops.make_patrol(speed=2, pause=0.5)
    last = yard.scene.sightline.frame_end
    places, _ = poses(guard, range(1, last + 1))
    assert places[0] == pytest.approx((3, 1, 0), abs=0.05)
    assert not ((abs(places[:, 1] - 3.1) < 0.3) & (places[:, 0] > 1.4) & (places[:, 0] < 5.1)).any()
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1) * 24
    assert steps.max() == pytest.approx(2, rel=0.01)
    assert (np.linalg.norm(places - (3, 6, 0), axis=1) < 0.05).sum() == pytest.approx(48, abs=2)
    assert poses(guard, [last + 19])[0][0] == pytest.approx(places[19], abs=0.1)


def test_a_patrol_follows_the_middle_of_a_thick_curve_under_a_turned_parent(yard, select):
    bpy.ops.curve.primitive_bezier_circle_add(radius=3, location=(-4, -4, 0))
    bpy.context.object.name, bpy.context.object.data.bevel_depth = "Beat", 0.5
    guard, squad = bpy.data.objects["Guard"], yard.place("Squad", at=(2, 1, 0))
    guard.parent, squad.rotation_euler.z = squad, 1.0
    select("Beat", "Guard")
    ops.make_patrol(pause=0)
    places, facing = poses(guard, range(1, 700, 9))
    spokes = places - (-4, -4, 0)
    assert np.linalg.norm(spokes, axis=1) == pytest.approx(3, abs=0.03)
    assert abs((spokes * facing).sum(axis=1)).max() < 0.3


def test_a_patrol_spares_a_guard_that_shares_its_action(yard, select):
    guard, twin = bpy.data.objects["Guard"], yard.observer("Twin")
    guard.keyframe_insert("location", frame=1)
    twin.animation_data_create().action = guard.animation_data.action
    select("Player", "Guard")
    ops.make_patrol()
    assert not poses(twin, [30])[0].any()
    assert poses(guard, [30])[0].any()


def test_waypoints_that_no_walk_joins_are_named_and_nothing_is_keyed(yard, select):
    yard.place("Far Post", at=(40, 0, 0))
    guard = select("Far Post", "Player", "Guard")
    with pytest.raises(RuntimeError, match='"Far Post" and "Player"'):
        ops.make_patrol()
    assert guard.animation_data is None


def test_the_ghost_stands_at_its_wait_and_arrives_as_the_timeline_plays(stage, settled, overlay):
    stage.box("Corridor", (-8, -1, -0.2), (8, 1, 0))
    guard = stage.observer("Guard", (0, -4, 0), cone_range=9, cone_angle=40)
    for frame, turn in ((72, 0), (76, math.pi)):
        guard.rotation_euler.z = turn
        guard.keyframe_insert("rotation_euler", frame=frame)
    stage.target("Player", (-6, 0, 0))
    stage.target("Goal", (6, 0, 0))
    ops.add_route(start="Player", end="Goal", stealth=True)
    stage.scene.sightline.use_frames, stage.scene.sightline.frame_end = True, 80
    ops.bake()

    def ghost_x(frame):
        stage.scene.frame_set(frame)
        return overlay()["ghost", "Player to Goal"].marks[0].vertices[:, 0].mean()

    assert ghost_x(1) == pytest.approx(-6, abs=0.1)
    assert ghost_x(70) < -1
    assert ghost_x(250) == pytest.approx(6, abs=0.1)
    assert sum(wait.seconds for wait in settled().overall_result.routes[0].waits) > 1
    assert any("Wait" in label.text for label in overlay()["route", "Player to Goal"].labels)
