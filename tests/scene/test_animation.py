"""What counts as animated, and reading on past the baked frames for a stealth route."""

import math

import bpy
import numpy as np
import pytest
from scene.building import add_nodes, collection, key, material, placer, scatter, wall
from scene.reading import box_of, following, read
from scene.test_frames import carried, driven, keyed, on_a_bone, on_a_path, tracking

from addon import api
from addon.scene.fcurves import curves_of

ROUTE = """
[bake]
exposure = false
sightlines = 0
[[route]]
name = "Sneak"
from = [-8, 0, 0]
to = [8, 0, 0]
stealth = true
"""


def unbaked(snapshot):
    return [warning.object for warning in snapshot.warnings if warning.code == "animation_not_baked"]


def in_a_strip(stage, obj):
    keyed(stage, obj)
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Walk", 30, animation.action)
    animation.action = None


def by_a_setting(_stage, obj):
    key(material("Smoke", obj), '["sightline_blocks_sight"]', {1: True, 5: False})


def by_scene_time(_stage, obj):
    add_nodes(obj, lambda _node, geometry: geometry).modifiers[0].node_group.nodes.new("GeometryNodeInputSceneTime")


def waving(_stage, obj):
    obj.modifiers.new("Wave", "WAVE")


@pytest.mark.parametrize(
    ("move", "end"),
    [
        *((move, 11) for move in (keyed, on_a_path, tracking, on_a_bone, carried)),
        (in_a_strip, 40),
        (by_a_setting, 5),
        *((move, math.inf) for move in (driven, by_scene_time, waving)),
    ],
)
def test_one_frame_of_an_animated_level_is_warned_of(stage, move, end):
    move(stage, wall(stage))
    assert unbaked(read()) == unbaked(read(frames=range(3, 4))) == ["Wall"]
    snapshot = read(frames=range(1, 3))
    assert (unbaked(snapshot), snapshot.settled_at) == ([], end)


def test_so_is_what_a_prefab_or_a_scatter_copies(stage):
    keyed(stage, door := wall(stage))
    placer(stage, "Copy", collection("Kit", door))
    assert unbaked(read()) == ["Copy"]
    bpy.data.objects.remove(bpy.data.objects["Copy"])
    scatter(stage, "Scatter", [(0, 0, 0)], door)
    assert unbaked(read()) == ["Scatter"]


def test_what_cannot_change_a_bake_is_not_warned_of(stage):
    keyed(stage, stage.place("Camera", bpy.data.cameras.new("Camera")))
    keyed(stage, wall(stage, "Banner", role="ignore"))
    key(wall(stage), "color", {1: (1, 0, 0, 1), 9: (0, 1, 0, 1)})
    key(stage.observer(), "location", {1: (1, 2, 0), 9: (1, 2, 0)})
    assert unbaked(read()) == []


def test_the_warning_follows_edits(stage):
    cart = wall(stage).parent = stage.place("Cart")
    with following() as reader:
        assert unbaked(read(reader)) == []
        keyed(stage, cart)
        assert unbaked(read(reader)) == ["Wall"]
        cart.animation_data_clear()
        cart.location.x += 1
        assert unbaked(read(reader)) == []


@pytest.mark.parametrize("frames", [range(1, 21), range(1, 21, 19), range(20, 21)])
def test_rigid_bodies_are_simulated_whichever_frames_are_baked(stage, frames):
    crate = bpy.context.view_layer.objects.active = stage.box("Crate", (0, 0, 10), (1, 1, 11))
    bpy.ops.rigidbody.object_add()
    snapshot = read(frames=frames)
    assert box_of(snapshot.parts + snapshot.frames[-1].moving_parts, crate.name)[2] == pytest.approx(7, abs=0.3)


@pytest.fixture
def sneak(stage):
    """Bakes a 16 m route whose middle a guard watches, except in the frames between each pair in `away`."""
    stage.box("Floor", (-10, -1, -0.2), (10, 1, 0))
    guard = stage.observer(at=(0, -5, 0), strip_range=8.0, strip_width=4.0)

    def bake(frames, *away, loop=False, config=""):
        guard.animation_data_clear()
        places = {frame: (0, -50 if index % 2 else -5, 0) for index, frame in enumerate((1, *away))}
        key(guard, "location", places)
        for curve in curves_of(guard):
            for point in curve.keyframe_points:
                point.interpolation = "CONSTANT"
            if loop:
                curve.modifiers.new("CYCLES")
        return api.bake(stage.save(config=ROUTE + config), frames=frames).route("Sneak")

    return bake


@pytest.mark.parametrize("frames", [range(1, 3), range(1, 49), range(1, 400), range(1, 400, 150)])
def test_the_route_is_the_same_whichever_frames_are_baked(sneak, frames):
    route = sneak(frames, 241)
    assert route["seconds"] == pytest.approx(10 + 10.2 / 4, abs=0.2)
    assert ("read on" in (route["message"] or "")) == (frames[-1] < 304)


@pytest.mark.parametrize("frames", [range(1, 11), range(1, 45), range(1, 94), range(43, 140, 48)])
def test_a_gap_too_short_to_cross_is_not_lengthened_by_the_end_frame_or_the_step(sneak, frames):
    route = sneak(frames, 43, 49, loop=True, config="time_limit = 20")
    assert (route["status"], "20 s" in route["message"], route["schedule"]) == ("out_of_time", True, None)


def test_a_guard_who_comes_back_after_the_last_frame_is_waited_for(sneak):
    times, x, *_ = np.transpose(sneak(range(1, 10), 2, 20, 200)["schedule"])
    assert np.interp(199 / 24, times, x) < -2


@pytest.mark.parametrize(
    ("loop", "expected"), [(False, (pytest.approx(70 - 10.25 / 4, abs=0.1), None)), (True, (None, 60))]
)
def test_the_slack_is_read_on_for_and_says_how_far_if_the_level_loops(sneak, loop, expected):
    route = sneak(range(1, 10), 2, 1 + 24 * 70, loop=loop)
    assert (route["slack"], route["slack_at_least"], route["start_share"]) == (*expected, 1)


def test_a_gate_that_opens_after_the_last_frame_is_waited_for(stage, sneak):
    key(stage.box("Gate", (4, -1, 0), (4.1, 1, 3)), "location", {720: (4.05, 0, 1.5), 721: (4.05, 0, 9)})
    route = sneak(range(1, 10), 2)
    assert (route["seconds"], route["waits"][0]["cause"]) == (pytest.approx(31.1, abs=0.1), "Gate")


def test_a_wall_that_never_moves_is_not_waited_for(stage, sneak):
    stage.box("Wall", (4, -1, 0), (4.1, 1, 3))
    assert sneak(range(1, 10), 2, 900, loop=True)["gap"]["blocker"] == "Wall"


def test_frames_that_only_tell_the_slack_cannot_stop_a_bake(sneak, monkeypatch):
    monkeypatch.setattr("addon.scene.limits.MAX_FRAMES", 300)
    route = sneak(range(1, 10), 2, 900)
    assert (route["status"], route["slack"]) == ("complete", None) and 3 < route["slack_at_least"] < 5


def test_a_way_that_opens_too_late_is_out_of_time(sneak):
    assert sneak(range(1, 10), 241, config="time_limit = 11")["status"] == "out_of_time"


def test_a_guard_who_stays_for_good_leaves_no_safe_route(sneak):
    route = sneak(range(1, 10), 5, 7)
    assert (route["status"], route["stopped_by"]) == ("no_safe_route", "Guard")


def test_with_one_frame_everything_stands_still(sneak):
    assert sneak("current", 5)["status"] == "no_safe_route"


def test_a_walk_that_is_too_long_is_out_of_time_in_one_frame_too(sneak):
    assert "shortest walk takes 4.0 s" in sneak(range(9, 10), 5, config="time_limit = 3")["message"]


def test_a_blocker_that_appears_later_counts_as_animated(stage):
    key(wall(stage), "hide_viewport", {1: True, 200: False})
    stage.scene.frame_set(1)
    assert (unbaked(read()), read(frames=range(1, 3)).settled_at) == (["Wall"], 200)


def test_keyed_alpha_counts_as_animated_and_keyed_roughness_does_not(stage):
    (paint := material("Paint", wall(stage))).use_nodes = True
    for name, expected in (("Roughness", []), ("Alpha", ["Wall"])):
        key(paint.node_tree.nodes["Principled BSDF"].inputs[name], "default_value", {1: 1, 9: 0})
        assert unbaked(read()) == expected


def test_time_stretching_moves_the_end_of_the_animation(stage, sneak):
    stage.scene.render.frame_map_new = 300
    assert sneak(range(1, 10), 60)["seconds"] == pytest.approx(179 / 24 + 10.2 / 4, abs=0.2)


def test_a_listener_who_sinks_after_the_last_baked_frame_leaves_a_run_unchecked(stage):
    stage.floor()
    key(stage.observer(hearing_range=9.0, at=(0, 9, 0)), "location", {29: (0, 9.5, 0), 30: (0, 4, -0.7)})
    level = stage.save(config=ROUTE + 'running = true\n[[rule]]\nname = "Run"\nexpect = "stealth_route"\nroute = "*"')
    assert api.bake(level, frames=range(1, 10)).rule("Run")["outcome"] == "unchecked"


def test_a_rule_on_a_zone_that_moves_says_that_it_was_held_still(stage):
    stage.floor()
    stage.observer(hearing_range=3.0)
    key(stage.box("Cab", (6, -1, -1), (8, 1, 2), role="zone"), "location", {1: (7, 0, 0.5), 5: (2, 0, 0.5)})
    rule = '[[rule]]\nname = "Quiet"\nexpect = "unheard"\nfrom = "Guard"\nto = "Cab"\n'
    message = api.bake(stage.save(config=ROUTE + rule), frames=range(1, 6)).rule("Quiet")["message"]
    assert '"Cab" moves, but is taken to stay as in frame 1.' in message
