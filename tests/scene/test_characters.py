"""Markers that have a body, and markers that are parented to one."""

import math

import bpy
import pytest
from mathutils import Matrix
from scene.building import collection, flagged, key, placer, scatter
from scene.reading import BOTH, NEITHER, blocks, content, following, read, reopened, warned
from scene.rigs import LIMBS, MIXAMO, attach, boxes, densify, rig
from scene.test_large_targets import bake

from addon.scene.evaluate.meshes import GeometryReader

FAR = Matrix.Translation((30, -20, 7))
HIPS = Matrix.Translation((0, 0, 0.9))
ORIGINS = [Matrix(), HIPS, FAR, MIXAMO, FAR @ Matrix.Rotation(1, 4, (1, 2, 3)) @ Matrix.Scale(-3, 4)]


def near(*point, within=0.01):
    return pytest.approx(point, abs=within)


@pytest.mark.parametrize("origin", ORIGINS)
def test_a_mesh_stands_at_its_feet_wherever_its_origin_is(stage, origin):
    boxes(stage, "Guard", LIMBS.values(), origin, role="observer")
    boxes(stage, "Player", LIMBS.values(), origin, role="target", stance="crouch")
    (guard,), (player,) = read().observers, read().targets
    assert (guard.position, guard.eye, player.position) == (near(0, 0, 0), near(0, 0, 1.6), near(0, 0, 0))


@pytest.mark.parametrize("parented", [True, False])
@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("holder", ["Rig", "Skin", "Root"])
def test_a_rig_stands_at_the_feet_of_its_skins_and_none_of_them_blocks(stage, origin, parented, holder):
    armature = attach(rig(stage, origin, parented), stage.place("Root", at=(5, 5, 5)))
    boxes(stage, "Hat", [((-0.2, -0.2, 1.5), (0.2, 0.2, 1.9))]).modifiers.new("", "ARMATURE").object = armature
    flagged(bpy.data.objects[holder], role="observer")
    snapshot = read()
    assert (snapshot.observers[0].eye, snapshot.parts) == (near(0, 0, 1.6), ())


@pytest.mark.parametrize("cuts", [0, 12])
def test_a_weapon_and_a_raised_arm_hardly_move_the_feet(stage, cuts):
    pike, arm = ((0.3, -3, 1.2), (0.4, 0, 1.3)), ((0.2, -0.05, 1.4), (0.3, 0.05, 4))
    spear = (-0.42, -0.02, 0), (-0.38, 0.02, 2.5)
    densify(boxes(stage, "Guard", [*LIMBS.values(), pike, arm, spear], FAR, role="observer"), cuts)
    assert read().observers[0].position == near(0, 0, 0, within=0.05)


def test_legs_that_are_children_count_but_a_cone_of_light_does_not(stage):
    torso = boxes(stage, "Guard", [LIMBS["Hips"]], HIPS, role="observer")
    attach(boxes(stage, "Legs", [LIMBS["LeftLeg"], LIMBS["RightLeg"]]), torso)
    attach(stage.box("Beam", (-3, 0, -2), (3, 9, 1)), torso)
    assert read().observers[0].position == near(0, 0, 0)


def test_a_set_eye_height_and_a_point_keep_to_the_origin(stage):
    boxes(stage, "Guard", LIMBS.values(), FAR, role="observer", eye_height=0.5)
    boxes(stage, "Player", LIMBS.values(), HIPS, role="target", stance="point")
    (guard,), (player,) = read().observers, read().targets
    assert (guard.position, guard.eye) == (near(0, 0, 0), near(30, -20, 7.5))
    assert (player.position, player.origin) == (near(0, 0, 0), near(0, 0, 0.9))


def test_sensors_lamps_cameras_and_empties_stay_at_their_origin(stage):
    stage.box("Sensor", (-0.1, -0.2, 2.9), (0.1, 0.2, 3.1), role="observer", eye_height=0.0)
    stage.box("Lamp", (-0.2, -0.2, 2.8), (0.2, 0.2, 3.2), role="target", stance="point")
    attach(rig(stage), stage.place("Camera", bpy.data.cameras.new(""), (0, 0, 3), role="observer"))
    attach(stage.box("Post", (-0.1, -0.1, 0), (0.1, 0.1, 3)), stage.observer("Empty", (0, 0, 3)))
    assert [marker.position for marker in read().frames[0].markers] == [near(0, 0, 3, within=1e-6)] * 4


def test_prefabs_and_scattered_copies_stand_at_their_feet(stage):
    post = collection("Post", rig(stage, MIXAMO @ FAR, role="observer"), bpy.data.objects["Skin"])
    placer(stage, "East", post, (10, 0, 0))
    placer(stage, "Hero", collection("Figure", boxes(stage, "Body", LIMBS.values(), FAR)), (0, 5, 0), role="target")
    post.instance_offset = bpy.data.collections["Figure"].instance_offset = (1, 0, 0)
    scatter(stage, "Crowd", [(0, -4, 0)], collection("One", boxes(stage, "Man", LIMBS.values(), HIPS, role="target")))
    positions = [marker.position for marker in read().frames[0].markers]
    assert positions == [near(9, 0, 0), near(0, -4, 0), near(-1, 5, 0)]


@pytest.mark.parametrize("holder", ["Rig", "Skin"])
def test_the_feet_follow_root_motion(stage, holder):
    hips = rig(stage).pose.bones["Hips"]
    flagged(bpy.data.objects[holder], role="observer")
    key(hips, "location", {frame: (frame, 0, 0) for frame in range(12)})
    positions = [frame.observers[0].position for frame in read(frames=range(12)).frames]
    assert positions == [near(frame, 0, 0) for frame in range(12)]


def test_a_dense_skin_is_followed_without_reading_its_faces_in_every_frame(stage, monkeypatch):
    hips = rig(stage, MIXAMO @ FAR, role="observer").pose.bones["Hips"]
    densify(bpy.data.objects["Skin"])
    key(hips, "location", {0: (0, 0, 0), 11: (900, 40, 0)})
    reads, full_read = [], GeometryReader._read
    monkeypatch.setattr(GeometryReader, "_read", lambda *arguments: reads.append(1) or full_read(*arguments))
    frames = read(frames=range(12)).frames
    assert len(reads) <= 3
    assert math.dist(frames[0].observers[0].position, frames[-1].observers[0].position) == pytest.approx(9, abs=0.05)
    for frame in frames:
        stage.scene.frame_set(frame.number)
        assert frame.observers == read().observers


def test_only_a_body_that_faces_up_by_default_is_warned_of(stage):
    rig(stage, MIXAMO, role="observer")
    stage.observer("Empty", facing=(0, 0, -1))
    stage.place("Camera", bpy.data.cameras.new(""), role="observer")
    assert warned(read()) == {("facing_vertical", "Rig")}
    assert warned(reopened(stage, '[[observer]]\nname = "Rig"\nforward = "+Y"')) == set()


@pytest.mark.parametrize("parented", [True, False])
@pytest.mark.parametrize("way", ["armature", "bone", "socket", "helmet", "skin", "prefab"])
def test_a_rig_does_not_block_a_marker_on_it(stage, way, parented):
    armature = rig(stage, MIXAMO, parented)
    helmet = attach(stage.box("Helmet", (-0.2, -0.2, 1.5), (0.2, 0.2, 1.9)), armature, "Head")
    parent = {
        "socket": attach(stage.place("Socket"), armature, "Head"),
        "helmet": helmet,
        "skin": bpy.data.objects["Skin"],
    }.get(way, armature)
    eye = stage.observer(at=(0, 0, 1.65), eye_height=0.0)
    eye = placer(stage, "Eyes", collection("Eye", eye)) if way == "prefab" else eye
    attach(eye, parent, "Head" if way == "bone" else None)
    snapshot = read()
    assert (snapshot.observers[0].eye, snapshot.parts) == (near(0, 0, 1.65), ())


@pytest.mark.parametrize("heading", [0, 45])
@pytest.mark.parametrize(
    ("size", "height", "expected"),
    [
        ((0.5, 0.3, 1.8), 1.65, NEITHER),
        ((1, 1, 2), 0, NEITHER),
        ((1.8, 0.3, 1.8), 1.65, NEITHER),
        ((0.5, 0.5, 1.2), 1.2, BOTH),
        ((1.5, 1.5, 2.3), 0, BOTH),
        ((1, 1, 8), 1.6, BOTH),
        ((0.8, 0.8, 0.2), 0.1, BOTH),
    ],
)
def test_a_parent_mesh_is_a_character_by_its_size(stage, size, height, expected, heading):
    parent = stage.box("Parent", (-size[0] / 2, -size[1] / 2, 0), (size[0] / 2, size[1] / 2, size[2]))
    parent.data.transform(Matrix.Rotation(math.radians(heading), 4, "Z"))
    attach(stage.observer(at=(0, 0, height)), parent)
    attach(stage.box("Trim", (-0.1, -0.1, 0), (0.1, 0.1, 0.1)), parent)
    assert [blocks(read(), name) for name in ("Parent", "Trim")] == [expected] * 2
    post = collection("Post", *stage.scene.objects)
    placer(stage, "Copy", post, (9, 0, 0))
    assert blocks(read(), "Copy") == expected


def test_a_figure_of_several_meshes_is_a_character_in_any_unit(stage):
    stage.scene.unit_settings.scale_length = 0.01
    body = stage.box("Body", (-25, -15, 0), (25, 15, 145))
    attach(stage.box("Head", (-10, -10, 150), (10, 10, 180)), body)
    attach(stage.observer(at=(0, 0, 165)), body)
    assert read().parts == ()


def test_a_lift_on_a_bone_still_blocks_and_so_does_a_locker_that_is_set_to(stage):
    lift = attach(stage.box("Lift", (-2, -2, 0), (2, 2, 3)), rig(stage), "Hips")
    attach(stage.observer(at=(1, 1, 0)), lift)
    locker = stage.box("Locker", (5, 0, 0), (5.7, 0.7, 2), blocks_sight=True, blocks_movement=True)
    attach(stage.target(at=(5.3, 0.3, 0)), locker)
    assert [blocks(read(), name) for name in ("Lift", "Locker", "Skin")] == [BOTH] * 3


def test_an_armature_may_be_the_child_of_its_own_skin(stage):
    attach(rig(stage, parented=False, role="observer"), bpy.data.objects["Skin"])
    assert read().parts == ()


def test_edits_to_a_character_give_what_a_new_reader_gives(stage):
    body = stage.box("Body", (-0.25, -0.15, 0), (0.25, 0.15, 1.8))
    attach(stage.box("Hat", (-0.1, -0.1, 1.8), (0.1, 0.1, 1.9)), body)
    eye = attach(stage.observer(at=(0, 0, 1.6)), body)
    armature = rig(stage, parented=False, role="target")
    skin = bpy.data.objects["Skin"].modifiers[0]
    edits = [
        (eye, "location", (3, 0, 0)),
        (eye, "location", (0, 0, 0)),
        (body, "scale", (5, 5, 5)),
        (body, "scale", (1, 1, 1)),
        (armature.pose.bones["Hips"], "location", (2, 0, 0)),
        (skin, "object", None),
        (skin, "object", armature),
        (eye, "parent", None),
    ]
    with following() as reader:
        before = content(read(reader))
        for owner, name, value in edits:
            setattr(owner, name, value)
            now = content(read(reader))
            assert now == content(read()) != before
            before = now


def test_an_ear_on_a_head_bone_keeps_its_floor(stage):
    stage.floor()
    attach(stage.observer(at=(0, 0, 1.65), eye_height=0.0, hearing_range=9), rig(stage, MIXAMO), "Head")
    stage.target(running=True)
    result = bake(read())
    assert ([row.path_length for row in result.detections()], result.warnings) == ([pytest.approx(5, abs=0.01)], ())


@pytest.mark.parametrize("half", [0.5, 1, 2])
def test_a_cube_added_at_floor_level_stands_on_the_floor(stage, half):
    stage.floor()
    for name, role, y in (("Guard", "observer", 0), ("Player", "target", 5)):
        corners = (-half, y - half, -half), (half, y + half, half)
        boxes(stage, name, [corners], Matrix.Translation((0, y, 0)), role=role)
    snapshot = bake(read()).snapshot
    assert (snapshot.observers[0].eye, snapshot.targets[0].position) == (near(0, 0, 1.6), near(0, 5, 0))


def test_a_body_on_its_feet_is_not_lifted_onto_a_table_that_it_overlaps(stage):
    stage.floor()
    stage.box("Table", (-1, -1, 0.7), (1, 1, 0.8))
    boxes(stage, "Guard", LIMBS.values(), HIPS, role="observer")
    assert bake(read()).snapshot.observers[0].eye == near(0, 0, 1.6)


@pytest.mark.parametrize("skinned", [False, True])
def test_a_lift_that_an_armature_moves_blocks_though_a_marker_is_on_the_armature(stage, skinned):
    armature = rig(stage)
    bpy.data.objects.remove(bpy.data.objects["Skin"])
    lift = attach(stage.box("Lift", (-2, -2, -0.2), (2, 2, 0)), armature, None if skinned else "Hips")
    if skinned:
        lift.modifiers.new("", "ARMATURE").object = armature
    attach(stage.box("Pike", (0, 0, 0), (0.05, 0.05, 3)), armature, "Hips")
    attach(stage.observer(), armature, "Hips")
    assert [blocks(read(), name) for name in ("Lift", "Pike")] == [BOTH, NEITHER]


def test_a_giant_does_not_block_the_eye_in_its_head(stage):
    armature = rig(stage)
    attach(stage.observer(at=(0, 0, 1.65), eye_height=0.0), armature, "Head")
    armature.scale = (5, 5, 5)
    assert read().parts == ()


@pytest.mark.parametrize(("x", "expected"), [(0, NEITHER), (4, BOTH)])
def test_a_marker_beside_an_armature_is_not_blocked_by_a_skin_that_it_is_inside(stage, x, expected):
    root = stage.place("Root")
    attach(rig(stage), root)
    attach(stage.observer(at=(x, 0, 1.65), eye_height=0.0), root)
    assert blocks(read(), "Skin") == expected


@pytest.mark.parametrize(("size", "at"), [((1, 0.06, 2.1), (0.3, 0, 1)), ((2, 0.2, 2), (0, 0.2, 0))])
def test_a_door_or_a_barricade_with_a_marker_on_it_is_no_person(stage, size, at):
    door = stage.box("Door", (-size[0] / 2, -size[1] / 2, 0), (size[0] / 2, size[1] / 2, size[2]))
    attach(stage.target(at=at), door)
    assert blocks(read(), "Door") == BOTH


@pytest.mark.parametrize(("height", "eye"), [(1.65, 1.65), (0, 1.6)])
def test_an_eye_at_a_head_needs_no_eye_height(stage, height, eye):
    attach(stage.observer(at=(0, 0, height)), rig(stage), "Head")
    assert read().observers[0].eye == near(0, 0, eye)
