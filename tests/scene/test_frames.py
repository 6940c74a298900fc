"""Reading a range of frames."""

from dataclasses import replace

import bpy
import pytest
from scene.building import collection, curve, key, material, placer, scatter, wall
from scene.reading import box_of, content, read, reopened

from addon.core.errors import SightlineError

FRAMES = range(1, 12, 2)


def keyed(stage, obj):
    key(obj, "location", {1: (0, 0, 0), 11: (10, 0, 0)})


def on_a_path(stage, obj):
    path = curve(stage, "Path", [(0, 0, 0), (10, 0, 0), (10, 10, 0)])
    key(path.data, "eval_time", {1: 0, 11: 100})
    follow = obj.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = path, True


def tracking(stage, obj):
    key(lure := stage.place("Lure"), "location", {1: (5, 5, 0), 11: (-5, 5, 0)})
    obj.constraints.new("DAMPED_TRACK").target = lure


def on_a_bone(stage, obj):
    rig = bpy.context.view_layer.objects.active = stage.place("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Arm").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    key(rig.pose.bones["Arm"], "location", {1: (0, 0, 0), 11: (10, 0, 0)})
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", "Arm"


def driven(stage, obj):
    obj.driver_add("location", 0).driver.expression = "frame / 2"


def carried(stage, obj):
    obj.parent = stage.place("Cart")
    keyed(stage, obj.parent)


def assert_equals_frame_by_frame(snapshot, frames=FRAMES):
    for number, frame in zip(frames, snapshot.frames, strict=True):
        bpy.context.scene.frame_set(number)
        alone = read()
        assert replace(frame, moving_parts=()) == alone.frames[0]
        assert sorted(p.key for p in snapshot.parts + frame.moving_parts) == sorted(p.key for p in alone.parts)


@pytest.mark.parametrize("state", ["shown", "hidden", "disabled", "in a prefab"])
@pytest.mark.parametrize("move", [keyed, on_a_path, tracking, on_a_bone, driven, carried])
def test_what_moves_is_read_in_every_frame_and_the_rest_once(stage, move, state):
    for obj in (stage.observer(), wall(stage, "Door", blocks_sight=True)):
        move(stage, obj)
        obj.hide_set(state == "hidden")
        obj.hide_viewport = state == "disabled"
    stage.floor()
    if state == "in a prefab":
        placer(stage, "Copy", collection("Kit", *stage.scene.objects))
    snapshot = reopened(stage, frames=FRAMES)
    assert len({frame.observers for frame in snapshot.frames}) == len(FRAMES)
    assert len({part.key for frame in snapshot.frames for part in frame.moving_parts}) == len(FRAMES)
    assert [box_of([part]) for part in snapshot.parts] == [[-10, -10, -0.2, 10, 10, 0]]
    assert_equals_frame_by_frame(snapshot)


@pytest.mark.parametrize("disabled", [False, True])
def test_settings_can_be_keyed_in_the_panel_and_as_custom_properties(stage, disabled):
    guard, runner = stage.observer(), stage.target()
    key(guard.sightline, "cone_range", {1: 4, 11: 14})
    key(guard.sightline.senses.add(), "range", {1: 1, 11: 2})
    key(runner, '["sightline_running"]', {1: False, 7: True})
    key(wall(stage).sightline, "blocks_sight", {1: True, 5: False})
    guard.hide_viewport = runner.hide_viewport = disabled
    frames = reopened(stage, frames=FRAMES).frames
    assert [[sense.range for sense in frames[at].observers[0].senses] for at in (0, -1)] == [[4, 1], [14, 2]]
    assert [frame.targets[0].running for frame in frames] == [False] * 3 + [True] * 3
    assert [frame.moving_parts[0].surfaces[0].blocks_sight for frame in frames] == [True] * 2 + [False] * 4


def test_a_setting_keyed_on_a_material_or_on_the_scene_is_read_in_the_baked_frame(stage):
    key(material("Smoke", wall(stage)), '["sightline_blocks_sight"]', {1: True, 5: False})
    frames = reopened(stage, frames=FRAMES).frames
    assert [frame.moving_parts[0].surfaces[0].blocks_sight for frame in frames] == [True] * 2 + [False] * 4


def test_a_door_keyed_to_vanish_blocks_only_while_it_is_there(stage):
    key(wall(stage), "hide_viewport", {1: False, 5: True, 9: False})
    snapshot = reopened(stage, frames=FRAMES)
    assert [len(frame.moving_parts) for frame in snapshot.frames] == [1, 1, 0, 0, 1, 1]


def test_what_counts_though_disabled_keeps_moving_while_it_is_keyed_so(stage):
    for obj in (stage.observer(), wall(stage, "UCX_Door")):
        keyed(stage, obj)
        key(obj, "hide_viewport", {1: True, 9: False})
    bpy.data.objects["UCX_Door"].modifiers.new("Array", "ARRAY")
    frames = reopened(stage, frames=range(1, 12, 5)).frames
    assert [frame.observers[0].position[0] for frame in frames] == pytest.approx([0, 5, 10])
    assert [box_of(frame.moving_parts)[3] for frame in frames] == [6, 11, 16]


def test_a_deforming_mesh_and_a_moving_scatter_are_followed(stage):
    key(wall(stage).modifiers.new("Array", "ARRAY"), "count", {1: 1, 11: 6})
    keyed(stage, scatter(stage, "Scatter", [(0, 0, 0), (0, 5, 0)]))
    assert_equals_frame_by_frame(reopened(stage, frames=FRAMES))


def test_a_deforming_mesh_stores_its_faces_once_and_is_refused_by_what_it_stores(stage, monkeypatch):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=30, y_subdivisions=30)
    bpy.context.object.modifiers.new("Wave", "WAVE")
    keyed(stage, wall(stage))
    frames = read(frames=range(1, 11)).frames
    meshes = [part.mesh for frame in frames for part in frame.moving_parts if part.name == "Grid"]
    assert (len({mesh.key for mesh in meshes}), len({id(mesh.triangles) for mesh in meshes})) == (10, 1)
    monkeypatch.setattr("addon.scene.limits.MAX_FRAME_BYTES", 12 * 31**2 * 15)
    read(frames=range(1, 11))
    with pytest.raises(SightlineError, match=r'change shape.*"Grid" takes the most'):
        read(frames=range(1, 21))


def test_what_is_keyed_but_stands_still_is_still(stage):
    key(wall(stage), "location", {20: (0, 0, 0), 30: (5, 0, 0)})
    snapshot = read(frames=FRAMES)
    assert (len(snapshot.parts), {frame.moving_parts for frame in snapshot.frames}) == (1, {()})


def test_one_frame_asked_for_equals_that_frame_being_current(stage):
    keyed(stage, stage.observer())
    keyed(stage, wall(stage))
    asked = read(frames=range(7, 8))
    stage.scene.frame_set(7)
    assert content(asked) == content(replace(read(), timed=True))


def test_time_follows_the_scenes_frame_rate(stage):
    stage.scene.render.fps, stage.scene.render.fps_base = 30, 2
    snapshot = read(frames=range(10, 41, 30))
    assert snapshot.seconds[1] == 2


def test_an_animated_zone_is_held_still_with_a_warning(stage):
    key(stage.place("Lift", role="zone"), "location", {1: (0, 0, 0), 5: (0, 0, 4)})
    stage.place("Spawn", role="zone")
    snapshot = read(frames=FRAMES)
    assert snapshot.zones[0].centre == (0, 0, 0)
    assert [(notice.code, notice.object) for notice in snapshot.warnings] == [("held_still", "Lift")]


@pytest.mark.parametrize(
    ("settings", "warns"), [({}, True), ({"visibility": 0.0}, False), ({"visibility": 0.0, "team": "Red"}, True)]
)
def test_a_zone_that_appears_later_warns_unless_it_only_changes_a_range(stage, settings, warns):
    site = stage.place("Site", role="zone", **settings)
    key(placer(stage, "Late", collection("Kit", site)), "hide_viewport", {1: True, 5: False})
    warnings = [(notice.code, notice.object) for notice in read(frames=FRAMES).warnings]
    assert warnings == [("held_still", "Late/Site")] * warns


def test_a_marker_that_comes_and_goes_is_refused(stage):
    key(placer(stage, "Post", collection("Kit", stage.observer())), "hide_viewport", {1: False, 5: True})
    with pytest.raises(SightlineError, match=r'"Post/Guard".*frames 1 and 5'):
        read(frames=FRAMES)
