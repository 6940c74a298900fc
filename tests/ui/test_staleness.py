"""Every edit marks the results out of date, with Live on or off, and nothing else does."""

import bpy
import pytest

from addon.scene.fcurves import curves_of
from addon.ui.live.status import status

ops = bpy.ops.sightline


def rename(name, new):
    return lambda: setattr(bpy.data.objects[name], "name", new)


def make_glass():
    material = bpy.data.materials["Brick"]
    material["sightline_blocks_sight"] = False
    material.update_tag()


EDITS = {
    "rename": rename("Wall", "UCX_Wall"),
    "material property": make_glass,
    "material setting": lambda: setattr(bpy.data.materials["Brick"].sightline, "blocks_sight", False),
    "wire": lambda: setattr(bpy.data.objects["Wall"], "display_type", "WIRE"),
    "exclude": lambda: setattr(bpy.context.view_layer.layer_collection.children["Walls"], "exclude", True),
    "move": lambda: setattr(bpy.data.objects["Wall"], "location", (0, -9, 0)),
    "rename a disabled hull": rename("UBX_Crate", "UBX_Barrel"),
    "rename a marker": rename("Player", "Hero"),
}


@pytest.fixture
def level(yard, settled):
    """The yard, saved, with a baseline that it has just been compared with."""
    wall, walls = bpy.data.objects["Wall"], bpy.data.collections.new("Walls")
    wall.data.materials.append(bpy.data.materials.new("Brick"))
    yard.scene.collection.children.link(walls)
    yard.scene.collection.objects.unlink(wall)
    walls.objects.link(wall)
    yard.box("UBX_Crate", (-9, -9, 0), (-8, -8, 1)).hide_viewport = True
    yard.scene.sightline.bake.exposure, yard.scene.sightline.bake.sightlines = False, 0
    yard.save()
    return yard


def baked(level, settled, *, live, frames):
    level.scene.sightline.use_frames, level.scene.sightline.frame_end = frames, 3
    level.scene.sightline_view.live = live
    ops.accept_baseline()
    ops.compare_baseline()
    assert status(settled()) is None and not settled().comparison_outdated
    return settled()


def after_a_click(session, scene):
    """The result that Export, Accept or Compare would be given."""
    results = []
    session.request(scene, lambda result: results.append(result) or "")
    session.finish(scene)
    (result,) = results
    return result


@pytest.mark.parametrize("edit", EDITS)
def test_with_live_off_any_edit_marks_the_result_out_of_date_and_bakes_nothing(level, settled, edit):
    before = baked(level, settled, live=False, frames=False).result
    EDITS[edit]()
    session = settled()
    assert session.result is before
    assert status(session).text == "Out of date: bake again" and session.is_stale("sight")
    assert session.comparison_outdated


@pytest.mark.parametrize("scrubbed", [False, True])
@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_any_edit_marks_the_frame_range_out_of_date_and_a_click_bakes_it_again(level, settled, edit, live, scrubbed):
    before = baked(level, settled, live=live, frames=True).range_result
    if scrubbed:
        level.scene.frame_set(2)
    EDITS[edit]()
    assert settled().range_outdated and settled().is_stale("rules")
    result = after_a_click(settled(), level.scene)
    assert (result.snapshot.intake, result.snapshot.parts) != (before.snapshot.intake, before.snapshot.parts)
    assert status(settled()) is None


def test_a_rename_just_before_a_change_of_frame_is_not_missed(level, settled):
    baked(level, settled, live=True, frames=True)
    EDITS["rename"]()
    bpy.context.view_layer.update()
    level.scene.frame_set(2)
    assert settled().range_outdated


@pytest.mark.parametrize("frames", [False, True])
@pytest.mark.parametrize("live", [False, True])
def test_selecting_colouring_and_changing_the_view_leave_every_result_current(level, settled, select, live, frames):
    baked(level, settled, live=live, frames=frames)
    select("Guard")
    assert settled().display.options.selected == {"Guard"}
    bpy.data.objects["Wall"].color = (1, 0, 0, 1)
    level.scene.sightline_view.show_names = True
    session = settled()
    assert status(session) is None and not (session.is_stale("sight") or session.comparison_outdated)


def test_with_live_off_scrubbing_dates_only_the_current_frames_result(level, settled, select):
    baked(level, settled, live=False, frames=True)
    level.scene.frame_set(2)
    settled()
    select("Guard")
    assert settled().is_stale("sight") and not settled().range_outdated
    level.scene.frame_set(1)
    select("Player")
    assert status(settled()) is None


def test_a_click_uses_the_frame_ranges_result_again_while_it_holds(level, settled):
    before = baked(level, settled, live=False, frames=True).range_result
    assert after_a_click(settled(), level.scene).snapshot is before.snapshot


@pytest.mark.parametrize("frames", [False, True])
def test_a_click_takes_in_what_a_script_changed_without_telling_blender(level, settled, frames):
    session = baked(level, settled, live=False, frames=frames)
    bpy.data.materials["Brick"]["sightline_blocks_sight"] = False
    assert "Lurker" in {row.target for row in after_a_click(session, level.scene).detections() if row.detected}


def move_a_later_key_of_a_disabled_hull(scene):
    curve = curves_of(bpy.data.objects["UBX_Crate"])[0]
    curve.keyframe_points[-1].co.y = 5
    curve.update()


UNREPORTED = {
    "a later key of a disabled hull": move_a_later_key_of_a_disabled_hull,
    "a rename with a change of frame": lambda scene: (EDITS["rename"](), scene.frame_set(3)),
    "a move with a change of frame": lambda scene: (EDITS["move"](), scene.frame_set(3)),
    "an untagged material": lambda _: bpy.data.materials["Brick"].__setitem__("sightline_blocks_sight", False),
}


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("edit", UNREPORTED)
def test_a_click_takes_in_an_edit_that_the_current_frame_does_not_show(level, settled, edit, live):
    for frame in (1, 2, 3):
        bpy.data.objects["UBX_Crate"].keyframe_insert("location", frame=frame)
    before = baked(level, settled, live=live, frames=True).range_result.snapshot
    level.scene.frame_set(2)
    settled()
    UNREPORTED[edit](level.scene)
    after = after_a_click(settled(), level.scene).snapshot
    assert (after.parts, after.frames) != (before.parts, before.frames)
    assert settled().comparison_outdated and not settled().range_outdated


@pytest.mark.parametrize("frames", [False, True])
def test_a_second_click_does_not_drop_the_first(level, settled, frames):
    session = baked(level, settled, live=True, frames=frames)
    session.request(level.scene, lambda _: "Exported")
    session.request(level.scene, lambda _: "Compared")
    assert settled().notice == "Exported. Compared"


def test_with_live_off_a_bad_setting_dates_the_result_and_is_named_only_by_a_bake(level, settled):
    baked(level, settled, live=False, frames=False)
    bpy.data.materials["Brick"]["sightline_blocks_sight"] = "maybe"
    bpy.data.materials["Brick"].update_tag()
    assert status(settled()).text == "Out of date: bake again"
    with pytest.raises(RuntimeError, match="maybe"):
        ops.bake()


def test_an_edit_during_a_bake_of_the_frame_range_delivers_nothing(level, settled):
    level.scene.sightline.use_frames, level.scene.sightline.frame_end = True, 20_000
    session, delivered = settled(), []
    session.request(level.scene, delivered.append)
    while not session.frame_range.reading.progress.share:
        session.step(level.scene, 0)
    EDITS["rename"]()
    assert "edited during the bake" in settled().notice and not delivered


def fade_a_disabled_hull(_scene):
    bpy.data.materials["Hull"].node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.1


SLIPPED_IN = {**UNREPORTED, "the material of a disabled hull": fade_a_disabled_hull}


@pytest.fixture
def animated(level):
    """The level with a walking guard, a blinking door, and a disabled hull that has keys and a material."""
    hull, guard, door = (
        bpy.data.objects["UBX_Crate"],
        bpy.data.objects["Guard"],
        level.box("Door", (7, 7, 0), (8, 8, 2)),
    )
    hull.data.materials.append(bpy.data.materials.new("Hull"))
    if not bpy.data.materials["Hull"].node_tree:
        bpy.data.materials["Hull"].use_nodes = True
    door.data.materials.append(bpy.data.materials.new("Blink"))
    for frame in (1, 2, 3):
        guard.location.x = door.data.materials[0].diffuse_color[0] = frame / 10
        door.data.materials[0].keyframe_insert("diffuse_color", frame=frame)
        hull.keyframe_insert("location", frame=frame)
        guard.keyframe_insert("location", frame=frame)
    return level


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("edit", SLIPPED_IN)
def test_an_edit_that_blender_does_not_report_dates_the_frame_range_and_scrubbing_does_not(
    animated, settled, edit, live
):
    baked(animated, settled, live=live, frames=True)
    animated.scene.frame_set(40)
    settled()
    animated.scene.frame_current = 2
    assert not settled().range_outdated
    SLIPPED_IN[edit](animated.scene)
    assert settled().range_outdated and settled().doubt("rules") == "Out of date"
