"""Patrols that are laid as points: their keys, and what Blender's own tools do to them."""

import math
import subprocess
import sys
from itertools import pairwise

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler, Vector

from addon import api
from addon.core.errors import SightlineError
from addon.scene.fcurves import curves_of
from addon.scene.patrols.design import PatrolDesign, Stop, points_of
from addon.scene.patrols.record import digest_of
from addon.ui.patrols.schedule import straight_walks, timed

ops = bpy.ops.sightline
CORNERS = [(-6, -6, 0), (6, -6, 0), (6, 0, 0)]


def pose(owner, frame):
    """Where it is, and its +Y."""
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    return np.array([owner.matrix_world.translation, (owner.matrix_world.to_3x3() @ Vector((0, 1, 0))).normalized()])


def track(owner, frames=range(1, 700, 23)):
    poses = np.array([pose(owner, frame) for frame in frames])
    bpy.context.scene.frame_set(1)
    return poses


def places(walker):
    bpy.context.view_layer.update()
    return np.array([point.matrix_world.translation for point in points_of(walker)])


def keys(owner):
    return digest_of(owner, sweep=False)


def stale(**options):
    return [
        each["message"] for each in api.bake(frames="current", **options).data["warnings"] if "patrol" in each["code"]
    ]


def lay(corners, scale=1.0):
    for corner in corners:
        ops.add_patrol_point(location=Vector(corner) * scale)


def passes(walker, place, within=0.06):
    last = bpy.context.scene.sightline.frame_end
    return np.linalg.norm(track(walker, range(1, last, 6))[:, 0] - place, axis=1).min() < within


@pytest.fixture
def guard(stage, select, settled):
    stage.floor(16)
    stage.target("Player", (-6, 6, 0))
    stage.observer("Guard", CORNERS[0], cone_range=3)
    walker = select("Guard")
    lay(CORNERS[1:])
    settled()
    return walker


@pytest.fixture
def shown(settled):
    return lambda name="Guard": next(each for each in settled().display.patrols if each.name == name)


spots = st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.just(0))
stops = st.builds(Stop, spots, st.sampled_from([0.0, 0.2, 3.0]), st.none() | st.floats(-3, 3))


@given(st.lists(stops, min_size=1, max_size=5, unique_by=lambda stop: stop.position), st.floats(0.5, 6), st.booleans())
def test_a_loop_keeps_its_speed_holds_each_facing_for_its_wait_and_ends_as_it_began(own, speed, back):
    design = PatrolDesign(tuple(own), speed, back, True, None, 24.0, 1, False, (), ())
    patrol = timed(design, straight_walks(design))
    assert patrol.seconds * 24 == pytest.approx(round(patrol.seconds * 24))
    assert patrol.positions[0][1] == patrol.positions[-1][1] and patrol.headings[-1][0] == patrol.seconds
    times, headings = np.array(patrol.headings).T
    assert math.remainder(headings[-1] - headings[0], math.tau) == pytest.approx(0, abs=1e-5)
    for (before, start), (after, end) in pairwise(patrol.positions):
        assert after > before
        assert start == end or math.dist(start, end) / (after - before) == pytest.approx(speed, rel=0.02)
    for stop, arrival in zip((own[at] for at in design.order[1:]), patrol.arrivals, strict=False):
        there = [time for time, place in patrol.positions if place == stop.position and time >= arrival - 1e-3]
        assert there[0] == pytest.approx(arrival, abs=3e-3)
        if stop.facing is not None:
            during = np.arange(arrival, arrival + stop.wait + 1.01, 0.005)
            off = (np.interp(during, times, headings) - stop.facing + math.pi) % math.tau - math.pi
            assert (abs(off) < 0.02).sum() * 0.005 >= max(stop.wait - 0.01, 0.005)


def test_a_laid_patrol_is_drawn_with_its_times_and_loops_for_ever(guard, stage, overlay, settled):
    seconds = (12 + 6 + math.hypot(12, 6)) / 1.4 + 3
    frames = math.ceil(seconds * 24)
    settings = stage.scene.sightline
    assert (settings.use_frames, settings.frame_start, settings.frame_end) == (True, 1, frames + 1)
    assert pose(guard, 1 + 24 * 5) == pytest.approx(np.array([(1, -6, 0), (1, 0, 0)]), abs=0.01)
    assert track(guard, range(1 + 40 * frames, 700 + 40 * frames, 23)) == pytest.approx(track(guard), abs=0.01)
    labels = [label.text for label in overlay()["patrol", "Guard"].labels]
    assert labels == [
        f"1: loops in {frames / 24:.1f} s, waits 1 s",
        "2: at 8.6 s, waits 1 s",
        "3: at 13.9 s, waits 1 s",
    ]
    assert {marker["name"] for marker in api.bake(frames="current").data["markers"]} == {"Guard", "Player"}
    assert not stale()


def test_the_keys_follow_a_point_a_wait_a_facing_the_speed_and_a_wall_and_then_settle(guard, stage, settled):
    second = points_of(guard)[1]
    second.location.y, second.rotation_euler.z = -3, math.pi
    second.sightline.patrol_point.wait, second.sightline.patrol_point.use_facing = 4, True
    guard.sightline.patrol.speed = 1
    settled()
    for seconds in (13.5, 16.8):
        assert pose(guard, 1 + 24 * seconds) == pytest.approx(np.array([(6, -3, 0), (0, -1, 0)]), abs=0.01)
    assert stage.scene.sightline.frame_end > 24 * 35
    stage.box("Wall", (-0.2, -7, 0), (0.2, -2, 3))
    session, walked = settled(), track(guard, range(1, 900, 3))[:, 0]
    assert not ((abs(walked[:, 0]) < 0.4) & (abs(walked[:, 1] + 4.5) < 2.6)).any()
    before, edited = keys(guard), settled()._revisions.edited
    for frame in (40, 300):
        stage.scene.frame_set(frame)
        settled()
    assert (keys(guard), session._revisions.edited) == (before, edited)


def test_with_no_walk_it_says_so_and_keeps_its_keys_until_there_is_one(guard, stage, shown, overlay):
    before, wall = keys(guard), stage.box("Wall", (-0.2, -9, 0), (0.2, 9, 3))
    assert shown().problem.startswith("No walk joins points 1 and 2.")
    assert "Guard: no walk from 1 to 2" in [label.text for label in overlay()["patrol", "Guard"].labels]
    assert keys(guard) == before and "No walk joins" in stale()[0]
    wall.location.y, points_of(guard)[2].location.x = -5, 30
    assert shown().problem == "Point 3 is not on the walkable floor." and keys(guard) == before
    points_of(guard)[2].location.x = 6
    assert not shown().problem and keys(guard) != before and not stale()


def test_a_point_inside_a_block_is_not_lifted_onto_it(guard, stage, shown):
    stage.box("Block", (-8, 5, 0), (-4, 9, 3))
    points_of(guard)[2].location = (-6, 7, 0)
    assert shown().problem == "Point 3 is not on the walkable floor."


def test_it_walks_through_an_animated_door_whatever_the_frame(guard, stage, settled, shown):
    before, prefab = keys(guard), bpy.data.collections.new("Gate")
    door, post = stage.box("Door", (-0.2, -9, 0), (0.2, 9, 3)), stage.box("Post", (2, -6.5, 0), (3, -5.5, 3))
    for frame, height in ((1, 1.5), (50, 6)):
        door.location.z = height
        door.keyframe_insert("location", frame=frame)
    post.location.y += 12
    for frame in (1, 25, 50):
        stage.scene.frame_set(frame)
        assert not shown().problem and keys(guard) == before
    # In a prefab, only the door is left out.
    for part in (door, post):
        stage.scene.collection.objects.unlink(part)
        prefab.objects.link(part)
    post.location.y -= 12
    gate = stage.place("Gate")
    gate.instance_type, gate.instance_collection = "COLLECTION", prefab
    stage.scene.frame_set(1)
    assert not shown().problem and len(shown().walks[0]) > 2 and not stale()


def test_keys_edited_by_hand_stay_until_asked(guard, shown):
    curves_of(guard).find("location", index=1).keyframe_points[1].co.y = -5
    edited, points_of(guard)[2].location.y = keys(guard), 3
    assert shown().state == "own_keys" and keys(guard) == edited and stale()
    ops.update_patrol()
    assert not shown().state and passes(guard, (6, 3, 0))


def test_the_keys_of_make_patrol_stay_until_asked_and_a_copy_of_them_moves(yard, select, settled, shown):
    guard = select("Player", "Guard")
    ops.make_patrol()
    before, walked = keys(guard), track(guard)
    select("Guard")
    settled()
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.object
    bpy.context.view_layer.update()
    copy.location.x -= 3
    copy.rotation_euler.z += math.pi
    settled()
    assert track(copy) == pytest.approx(walked * (-1, -1, 1) + [(-3, 0, 0), (0, 0, 0)], abs=1e-3)
    select("Guard")
    lay([(-4, -4, 0)])
    assert keys(guard) == before and shown().state == "own_keys"
    ops.update_patrol()
    assert passes(guard, (-4, -4, 0))


def test_points_are_inserted_reordered_duplicated_and_deleted(guard, select, settled):
    select(points_of(guard)[0].name)
    ops.add_patrol_point()
    assert places(guard)[1] == pytest.approx((0, -6, 0), abs=0.01)
    ops.move_patrol_point(by=2)
    assert places(guard)[:, 0] == pytest.approx([-6, 6, 6, 0], abs=0.01)
    ops.remove_patrol_point()
    select(points_of(guard)[1].name)
    bpy.ops.object.duplicate()
    bpy.context.object.location = (3, -3, 0)
    settled()
    assert places(guard)[:, 0] == pytest.approx([-6, 6, 3, 6]) and passes(guard, (3, -3, 0))
    select(points_of(guard)[1].name)
    bpy.ops.object.delete()
    guard.name, points_of(guard)[0].name = "Sentry", "Gate"
    settled()
    assert not passes(guard, (6, -6, 0), 1) and len(bpy.data.objects) == 6
    select("Sentry")
    bpy.ops.object.delete()
    settled()
    assert {each.name for each in bpy.data.objects} == {"Floor", "Player"}


def test_removing_a_patrol_leaves_the_guard_at_its_start(guard, stage):
    stage.scene.frame_set(90)
    ops.remove_patrol()
    assert pose(guard, 200)[0] == pytest.approx(CORNERS[0], abs=0.01) and len(bpy.data.objects) == 3


@pytest.mark.parametrize(
    ("how", "with_points"), [("copy", False), ("linked", True), ("linked", False), ("paste", False)]
)
def test_a_copy_gets_a_patrol_of_its_own(guard, stage, select, settled, how, with_points):
    before, walked, own = keys(guard), track(guard), points_of(guard)
    stage.scene.frame_set(100)
    select(*(point.name for point in own if with_points), "Guard")
    if how == "paste":
        bpy.ops.view3d.copybuffer()
        bpy.ops.view3d.pastebuffer()
        settled()
    else:
        bpy.ops.object.duplicate(linked=how == "linked")
    bpy.context.view_layer.update()
    for chosen in bpy.context.selected_objects:
        chosen.location.y += 5
    settled()
    copy = bpy.data.objects["Guard.001"]
    assert places(copy) == pytest.approx(np.add(CORNERS, (0, 5, 0)), abs=1e-3)
    assert track(copy) == pytest.approx(walked + np.array([(0, 5, 0), (0, 0, 0)]), abs=0.01)
    points_of(copy)[1].location.x = 2
    settled()
    assert passes(copy, (2, -1, 0)) and not stale()
    assert keys(guard) == before and points_of(guard) == own and places(guard) == pytest.approx(np.array(CORNERS))


def test_what_is_dragged_off_the_floor_lands_on_it_but_points_do_not_follow_a_floor_away(guard, stage, settled, shown):
    stage.box("Cellar", (-8, -8, -4.2), (8, 8, -4))
    settled()
    points_of(guard)[1].location, points_of(guard)[2].location.z = (4, -5, -1.5), 5
    settled()
    landed = np.array([CORNERS[0], (4, -5, 0), CORNERS[2]])
    assert places(guard) == pytest.approx(landed, abs=0.02) and not stale()
    guard.location += Vector((0, 2, 3))
    settled()
    assert places(guard) == pytest.approx(landed + np.array((0, 2, 0)), abs=0.02) and passes(guard, (4, -3, 0))
    bpy.data.objects["Floor"].location.x = 40
    assert shown().problem and not places(guard)[:, 2].round(1).any()


def test_turning_the_guard_turns_its_patrol(guard, settled):
    points_of(guard)[1].location.x = points_of(guard)[2].location.x = 0
    settled()
    guard.rotation_euler.z += math.pi / 4
    settled()
    assert places(guard)[2] == pytest.approx((-6, -6 + math.hypot(6, 6), 0), abs=0.01) and not stale()


def test_a_body_in_centimetres_under_a_tilted_parent_walks_on_its_feet(stage, select, settled):
    stage.scene.unit_settings.scale_length = 0.01
    stage.box("Floor", (-800, -800, -20), (800, 800, 0))
    body = stage.box("Guard", (-20, -20, 0), (20, 20, 180), role="observer", cone_range=5, forward="-X")
    for vertex in body.data.vertices:
        vertex.co.y += 100
    squad = stage.place("Squad", at=(100, 0, 50))
    squad.rotation_euler, squad.scale = (1.2, 0.3, 0.5), (2, 2, 2)
    bpy.context.view_layer.update()
    body.parent, body.matrix_parent_inverse = squad, squad.matrix_world.inverted()
    body.rotation_mode = "QUATERNION"
    select("Guard")
    lay([(5, 1, 0), (5, 5, 0)], scale=100)

    def stands(frame):
        stage.scene.frame_set(frame)
        (observer,) = settled().result.snapshot.observers
        return np.array([observer.position, observer.forward])

    assert stands(25) == pytest.approx(np.array([(1.4, 1, 0), (1, 0, 0)]), abs=0.02)
    assert stands(105)[0] == pytest.approx((5, 1, 0), abs=0.02)
    squad.location.y -= 200
    settled()
    assert stands(25)[0] == pytest.approx((1.4, -1, 0), abs=0.02) and not stale()


@pytest.mark.parametrize("root", ["Rig", "Root"])
def test_a_rigged_guard_walks_on_its_feet_and_keeps_its_own_animation(stage, select, settled, root):
    stage.floor(16)
    rig = stage.place("Rig", bpy.data.armatures.new("Rig"), (0, 0, 1))
    skin = stage.box("Skin", (-0.2, -0.2, -1), (0.2, 0.2, 0.8))
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig, rig
    if root == "Root":
        rig.parent, rig.location.z = stage.place("Root", at=(0, 0, 1)), 0
    guard = select(root)
    guard["sightline_role"], guard["sightline_cone_range"], guard["alert"] = "observer", 5, 0.0
    guard.keyframe_insert('["alert"]', frame=1)
    lay([(5, 0, 0)])
    stage.scene.frame_set(25)
    assert settled().result.snapshot.observers[0].position == pytest.approx((1.4, 0, 0), abs=0.02)
    ops.remove_patrol()
    assert [curve.data_path for curve in curves_of(guard)] == ['["alert"]']


def test_a_new_origin_leaves_the_body_on_its_path(stage, select, settled):
    stage.floor(16)
    stage.box("Guard", (-0.2, -0.2, 0), (0.2, 0.2, 1.8), role="observer", cone_range=5)
    guard = select("Guard")
    lay([(5, 0, 0)])
    stage.scene.cursor.location = (1, 1, 0)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    settled()
    stage.scene.frame_set(25)
    assert settled().result.snapshot.observers[0].position == pytest.approx((1.4, 0, 0), abs=0.02)
    assert places(guard) == pytest.approx(np.array([(0, 0, 0), (5, 0, 0)]), abs=0.01)


@pytest.mark.parametrize("hidden", ["eye", "disabled", "never"])
def test_a_change_of_frame_is_never_taken_for_a_move(guard, stage, settled, hidden):
    before = keys(guard)
    for frame, hide in ((60, True), (130, True), (130, False), (200, False)):
        guard.hide_set(hide and hidden == "eye")
        guard.hide_viewport, stage.scene.frame_current = hide and hidden == "disabled", frame
        guard.select_set(True)
        settled()
    assert keys(guard) == before and places(guard) == pytest.approx(np.array(CORNERS))


def test_points_that_have_no_one_place_are_named(guard, stage, shown, settled):
    before, point = keys(guard), points_of(guard)[1]
    stage.scene.frame_set(50)
    point.parent = guard
    assert shown().problem.startswith("Point 2 is animated") and keys(guard) == before and stale()
    point.parent, point.location.x = None, 1e30
    with pytest.raises(SightlineError, match="km away"):
        settled()


def test_a_guard_on_an_animated_parent_patrols_on_it(guard, stage, settled, shown):
    ship, walked = stage.place("Ship"), track(guard)
    guard.parent = ship
    settled()
    for frame in (1, 2):
        ship.location.z = 3 * (frame - 1)
        ship.keyframe_insert("location", frame=frame)
    stage.scene.frame_set(1)
    before = settled() and keys(guard)
    stage.scene.frame_set(30)
    assert shown().design.rides and keys(guard) == before and not stale()
    assert track(guard)[1:, 0] == pytest.approx(walked[1:, 0] + (0, 0, 3), abs=0.02)


def test_it_keeps_its_speed_at_another_frame_rate_and_start(guard, stage, settled):
    stage.scene.render.fps, stage.scene.frame_start = 60, 101
    settled()
    assert pose(guard, 101 + 60 * 5)[0] == pytest.approx((1, -6, 0), abs=0.01)
    assert stage.scene.sightline.frame_end > 101 + 60 * 25


def test_a_sweep_keeps_its_tilt_pauses_at_its_ends_and_follows_a_turn(stage, select, settled):
    stage.floor(10)
    ops.add_observer(preset="camera", location=(0, 0, 0), heading=1.0)
    camera = bpy.context.object
    ops.add_sweep(angle=120, seconds=4, pause=1)

    def looks(seconds, heading):
        expected = Euler((-math.radians(25), 0, heading)).to_matrix() @ Vector((0, 1, 0))
        return pose(camera, 1 + 24 * seconds)[1] == pytest.approx(expected[:], abs=1e-3)

    half = math.radians(60)
    assert (
        looks(0, 1) and looks(2, 1 + half) and looks(3, 1 + half) and looks(7.5, 1 - half) and looks(101, 1 + half / 2)
    )
    settled()
    camera.rotation_euler.z -= 1
    camera.location.x = 2
    settled()
    camera.sightline.patrol.angle = 60
    settled()
    assert looks(2.5, half / 2) and camera.location.x == 2 and not stale()
    ops.remove_patrol()
    assert looks(2.5, 0)


def test_keys_that_are_out_of_date_are_in_the_verdict_and_stay_when_the_file_opens(guard, stage, shown, select):
    ops.add_rule(expect="hidden", start="Guard", end="Player")
    stage.scene.sightline_view.live, before = False, keys(guard)
    points_of(guard)[2].location.y = 3
    assert shown().state == "outdated" and keys(guard) == before
    stage.scene.sightline_view.live = True
    stage.scene.sightline.frame_step = 50
    report = api.bake(stage.save(), strict=True)
    assert not report.passed and 'patrol keys of "Guard" are out of date' in report.data["rules"][0]["message"]
    guard = select("Guard")
    assert shown().state == "outdated" and keys(guard) == before
    stage.scene.sightline_view.live = False
    ops.bake()
    assert passes(guard, (6, 3, 0)) and not stale()
    stage.box("Wall", (-0.2, -7, 0), (0.2, -2, 3))
    assert "The level has changed" in stale()[0]


def test_a_linked_patrol_is_left_alone_and_an_override_can_be_changed(guard, stage, select, settled, shown):
    squad = bpy.data.collections.new("Squad")
    stage.scene.collection.children.link(squad)
    for member in (guard, *points_of(guard)):
        squad.objects.link(member)
    library = stage.save("library")
    stage.__init__(stage.folder)
    stage.floor(16)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Squad"]
    stage.scene.collection.children.link(squad := wanted.collections[0])
    linked = select("Guard")
    before = settled() and keys(linked)
    stage.box("Wall", (-0.2, -7, 0), (0.2, -2, 3))
    assert shown().state == "outdated" and keys(linked) == before and not ops.update_patrol.poll()
    own = squad.override_hierarchy_create(stage.scene, bpy.context.view_layer, do_fully_editable=True)
    if squad in stage.scene.collection.children[:]:
        stage.scene.collection.children.unlink(squad)
    points_of(own.objects["Guard"])[2].location.y = 3
    assert not shown().state and keys(linked) == before
    assert not stale(level=stage.save()) and pose(bpy.context.scene.objects["Guard"], 440)[0][1] > 2


_PLAIN_BLENDER = """
import bpy, os
def place(frame):
    bpy.context.scene.frame_set(frame)
    print("AT", *bpy.data.objects["Guard"].matrix_world.translation, flush=True)
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("level.blend"))
place(121 + 9 * {frames})
bpy.ops.export_scene.gltf(filepath=os.path.abspath("level.glb"), export_extras=True)
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.import_scene.gltf(filepath=os.path.abspath("level.glb"))
# Each action is an animation of its own, and the importer may start only the first.
animation = bpy.data.objects["Guard"].animation_data
animation.action = animation.nla_tracks[0].strips[0].action
if hasattr(animation, "action_slot"):
    animation.action_slot = animation.nla_tracks[0].strips[0].action_slot
for frame in (121, 1, 1 + {frames}):
    place(frame)
os._exit(0)
"""


def test_the_keys_play_and_export_without_the_extension(guard, stage, select):
    script = _PLAIN_BLENDER.format(frames=stage.scene.sightline.frame_end - 1)
    select(stage.observer("Camera", cone_range=3).name)
    ops.add_sweep()
    stage.save()
    run = subprocess.run([sys.executable, "-c", script], cwd=stage.folder, capture_output=True, text=True, timeout=120)
    found = np.array([line.split()[1:] for line in run.stdout.splitlines() if line.startswith("AT")], float)
    assert found == pytest.approx(np.array([(1, -6, 0), (1, -6, 0), CORNERS[0], CORNERS[0]]), abs=0.01), run.stderr
    assert not stale(level=stage.folder / "level.glb")
