"""A setting that is removed or replaced takes its keys and drivers with it, and nobody else's."""

import bpy
import pytest

from addon.scene.fcurves import curves_of

ops = bpy.ops.sightline
PATHS = {"panel": "sightline.cone_range", "flat": '["sightline_cone_range"]'}


def key(block, path, values=(3.0, 7.0)):
    """Keys a number in frames 1 and 5."""
    for frame, value in zip((1, 5), values, strict=True):
        if path.startswith("["):
            block[path[2:-2]] = value
        else:
            holder, _, name = path.rpartition(".")
            setattr(block.path_resolve(holder), name, value)
        block.keyframe_insert(path, frame=frame)


def drive(block, path):
    block.driver_add(path).driver.expression = "frame + 2"


def push_down(block):
    animation = block.animation_data
    strip = animation.nla_tracks.new().strips.new("Alert", 1, animation.action)
    animation.action = None
    return strip


def key_in_a_strip(block, path):
    key(block, path)
    push_down(block)


@pytest.fixture
def guard(stage, select):
    stage.observer("Guard", cone_range=9.0)
    return select("Guard")


@pytest.fixture
def ranges(stage, settled):
    """The ranges of an observer's senses in frame 5, after a visit to another."""

    def in_frame_5(name="Guard"):
        stage.scene.frame_set(2)
        stage.scene.frame_set(5)
        observer = next(each for each in settled().result.snapshot.observers if each.name == name)
        return {sense.name: sense.range for sense in observer.senses}

    return in_frame_5


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("animate", [key, drive, key_in_a_strip])
def test_a_removed_sense_stays_away_and_a_new_one_is_still(guard, ranges, capfd, animate, path):
    animate(guard, PATHS[path])
    assert ranges() == {"cone": 7}
    ops.remove_sense(kind="cone")
    assert ranges() == {} and "removed too" in capfd.readouterr().out
    guard["sightline_cone_range"] = 4.0
    guard.update_tag()
    assert ranges() == {"cone": 4}


@pytest.mark.parametrize("animate", [key, drive, key_in_a_strip])
def test_a_preset_replaces_keyed_senses_and_the_eye_that_it_sets(guard, ranges, animate):
    ops.add_sense(kind="cone")
    for path in ("strip_range", "eye_height", "senses[0].range"):
        animate(guard, f"sightline.{path}")
    ops.apply_preset(preset="thief")
    assert ranges() == {"cone": 12, "hearing": 12, "focus": 22, "peripheral": 5, "sixth sense": 1.5}
    assert guard.sightline.eye_height == 7
    ops.apply_preset(preset="camera")
    assert ranges() == {"cone": 12} and guard.sightline.eye_height == 3


def test_copied_settings_replace_keyed_ones(stage, guard, ranges, select):
    key(guard, PATHS["panel"])
    stage.observer("Model", strip_range=20)
    select("Guard", "Model")
    ops.copy_settings()
    assert ranges() == {"strip": 20}


@pytest.mark.parametrize("animate", [key, drive, key_in_a_strip])
def test_later_senses_keep_their_own_animation(guard, ranges, animate):
    for _ in range(3):
        ops.add_sense(kind="cone")
    key(guard, "sightline.senses[0].range", (1.0, 2.0))
    animate(guard, "sightline.senses[1].range")
    ops.remove_sense(index=0)
    assert ranges() == {"cone": 9, "cone 3": 7, "cone 4": 7.5}


@pytest.mark.parametrize("in_strips", [False, True])
def test_others_that_share_the_action_keep_it_and_the_guard_keeps_its_walk(stage, guard, ranges, in_strips):
    key(guard, PATHS["panel"])
    guard.keyframe_insert("location", frame=1)
    guard.location.x = 2
    guard.keyframe_insert("location", frame=5)
    twin = guard.copy()
    twin.name = "Twin"
    stage.scene.collection.objects.link(twin)
    twin.select_set(False)
    for each in (guard, twin) if in_strips else ():
        push_down(each)
    ops.remove_sense(kind="cone")
    stage.scene.frame_set(1)
    assert guard.location.x == 0
    assert (ranges(), ranges("Twin"), guard.location.x) == ({}, {"cone": 7}, 2)


@pytest.mark.parametrize("shared", [False, True])
def test_a_sense_that_is_keyed_on_a_cameras_data_goes_even_in_a_frame_where_it_is_off(stage, select, ranges, shared):
    lens = bpy.data.cameras.new("Lens")
    for name in ("Guard", "Twin")[: 1 + shared]:
        stage.place(name, lens, role="observer")
    key(lens, PATHS["flat"], (0.0, 7.0))
    stage.scene.frame_set(1)
    select("Guard")
    ops.remove_sense(kind="cone")
    assert ranges() == {}
    assert ranges("Twin") == {"cone": 7} if shared else not curves_of(lens)


@pytest.mark.parametrize(("role", "left"), [("none", 1), ("target", 1), ("observer", 2)])
def test_a_role_that_is_left_takes_the_keys_of_its_settings(guard, role, left):
    key(guard, PATHS["panel"])
    guard.keyframe_insert("location", index=0)
    ops.set_role(role=role)
    assert len(curves_of(guard)) == left and "location" in {curve.data_path for curve in curves_of(guard)}


def test_a_new_kind_keeps_only_the_keys_of_the_settings_that_it_has(guard):
    ops.add_sense(kind="cone")
    for name in ("range", "angle"):
        key(guard, f"sightline.senses[0].{name}")
    guard.sightline.senses[0].kind = "strip"
    assert [curve.data_path for curve in curves_of(guard)] == ["sightline.senses[0].range"]


def test_an_added_sense_takes_over_no_keys(stage, guard, ranges):
    ops.add_sense(kind="cone")
    key(guard, "sightline.senses[0].range")
    guard.sightline.senses.clear()
    key(guard, "sightline.strip_range", (0.0, 7.0))
    stage.scene.frame_set(1)
    ops.add_sense(kind="strip")
    assert ranges() == {"cone": 9, "strip": 7, "strip 2": 15}


def test_keys_that_cannot_be_removed_are_named(guard, capfd):
    key_in_a_strip(guard, PATHS["panel"])
    animation = guard.animation_data
    animation.nla_tracks.active = animation.nla_tracks[0]
    animation.nla_tracks[0].strips[0].select = True
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "NLA_EDITOR"
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.nla.tweakmode_enter()
    assert animation.use_tweak_mode
    ops.remove_sense(kind="cone")
    assert '"Guard" still has keys' in capfd.readouterr().out


@pytest.mark.parametrize("animate", [key, drive])
def test_an_override_loses_the_linked_keys_and_names_a_linked_driver(stage, guard, capfd, animate):
    guard.sightline.cone_range = 9
    animate(guard, PATHS["panel"])
    library = stage.save("guards")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Guard"]
    stage.scene.collection.objects.link(linked.objects[0])
    own = linked.objects[0].override_hierarchy_create(stage.scene, bpy.context.view_layer)
    bpy.context.view_layer.objects.active = own
    ops.remove_sense(kind="cone")
    assert ("in a linked file" in capfd.readouterr().out) == (animate is drive)
    assert not curves_of(own) and len(curves_of(linked.objects[0])) == (animate is key)
