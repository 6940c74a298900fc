import bpy
import pytest

from addon import extension
from addon.core.errors import SightlineError
from addon.ui.live import scheduler
from addon.ui.live.status import status

ALL_WELL = {"Player": "cone", "Runner": "hearing"}


def drawn(session):
    return {name[1] for name in session.display.picture.layers if name[0] == "shape"}


def test_moving_a_guard_a_target_or_a_wall_changes_the_answer(yard, detected):
    objects = bpy.data.objects
    assert detected() == ALL_WELL
    objects["Wall"].location.x = -2
    assert detected() == {"Lurker": "cone", "Runner": "hearing"}
    objects["Runner"].location.y = -9
    assert detected() == {"Lurker": "cone"}
    objects["Guard"].rotation_euler.z = 3.14
    objects["Guard"].location.y = -1
    assert detected() == {"Runner": "cone"}


def test_a_keyed_setting_follows_the_timeline(yard, detected):
    settings = bpy.data.objects["Guard"].sightline
    for frame, reach in ((1, 9), (10, 2)):
        settings.cone_range = reach
        settings.keyframe_insert("cone_range", frame=frame)
    for frame, seen in ((1, True), (10, False), (2, True)):
        yard.scene.frame_set(frame)
        assert ("Player" in detected()) == seen


def test_a_drag_redraws_only_the_guard_that_moved(yard, overlay):
    yard.observer("Sentry", (-6, -6, 0), cone_range=4)
    before = dict(overlay())
    bpy.data.objects["Guard"].location.x += 0.2
    redrawn = [name for name, layer in overlay().items() if layer is not before.get(name)]
    assert ("shape", "Guard", "cone") in redrawn
    assert not [name for name in redrawn if "Sentry" in name]


def test_a_change_of_selection_bakes_nothing_but_changes_the_detail(yard, settled, select):
    result = settled().result
    select("Guard")
    assert settled().result is result
    assert settled().display.options.selected == {"Guard"}


def test_a_renamed_or_deleted_marker_leaves_no_drawing_behind(yard, settled):
    assert drawn(settled()) == {"Guard"}
    bpy.data.objects["Guard"].name = "Warden"
    assert drawn(settled()) == {"Warden"}
    bpy.data.objects.remove(bpy.data.objects["Warden"])
    assert drawn(settled()) == set()


def test_undo_and_redo_bring_back_the_answer(yard, detected):
    bpy.ops.ed.undo_push(message="Built")
    assert detected() == ALL_WELL
    bpy.data.objects["Guard"].sightline.cone_range = 1
    bpy.ops.ed.undo_push(message="Shortened")
    assert "Player" not in detected()
    bpy.ops.ed.undo()
    assert detected() == ALL_WELL
    bpy.ops.ed.redo()
    assert "Player" not in detected()


def test_loading_a_file_or_disabling_the_extension_drops_the_session(yard, settled):
    path = yard.save()
    settled()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert scheduler.existing_session(bpy.context.scene) is None
    settled()
    extension.unregister()
    assert scheduler.existing_session(bpy.context.scene) is None
    assert not [each for each in bpy.app.handlers.depsgraph_update_post if "addon" in each.__module__]


def test_a_scene_whose_last_marker_is_gone_stops_being_read(stage, settled):
    floor, guard = stage.floor(), stage.observer(cone_range=5)
    settled()
    bpy.data.objects.remove(guard)
    settled()
    floor.location.x = 1
    bpy.context.view_layer.update()
    assert scheduler.existing_session(stage.scene) is None


def test_with_live_off_an_edit_only_marks_the_result_stale(yard, settled, detected):
    settled()
    yard.scene.sightline_view.live = False
    assert not settled().is_stale("sight")
    bpy.data.objects["Player"].location.y = -8
    assert detected() == ALL_WELL
    assert settled().is_stale("sight") and "Out of date" in status(settled()).text
    bpy.ops.sightline.bake()
    assert "Player" not in detected() and status(settled()) is None


def test_a_bake_over_frames_outlives_scrubbing_and_selecting_but_not_an_edit(yard, settled, select):
    settings = yard.scene.sightline
    settings.use_frames, settings.frame_end = True, 5
    bpy.ops.sightline.bake()
    yard.scene.frame_set(3)
    select("Player")
    assert len(settled().overall_result.snapshot.frames) == 5 and not settled().range_outdated
    bpy.data.objects["Player"].name = "Hero"
    assert settled().range_outdated


def test_a_cancelled_bake_leaves_the_frame_and_delivers_nothing(yard, settled):
    settings, session, delivered = yard.scene.sightline, settled(), []
    settings.use_frames, settings.frame_end = True, 20_000
    yard.scene.frame_set(7)
    session.request(yard.scene, delivered.append)
    while not session.frame_range.reading.progress.share:
        session.step(yard.scene, 0)
    bpy.ops.sightline.cancel()
    assert not settled().baking and not delivered
    assert yard.scene.frame_current == 7


def test_a_bad_setting_is_a_message_and_mending_it_resumes(yard, settled, detected):
    session, guard = settled(), bpy.data.objects["Guard"]
    guard["sightline_cone_rnage"] = 5
    guard.update_tag()
    with pytest.raises(SightlineError, match=r"Guard.*cone_range"):
        settled()
    assert session.is_stale("sight")
    del guard["sightline_cone_rnage"]
    guard.update_tag()
    assert detected() == ALL_WELL and not session.error


def test_a_rule_that_names_a_deleted_marker_spares_the_picture_but_fails_the_bake(yard, settled, detected):
    bpy.ops.sightline.add_rule(start="Guard", end="Lurker")
    bpy.data.objects.remove(bpy.data.objects["Lurker"])
    assert detected() == ALL_WELL
    assert "Lurker" in settled().current_frame.rule_error
    with pytest.raises(RuntimeError, match="Lurker"):
        bpy.ops.sightline.bake()


def test_a_file_from_a_newer_sightline_is_left_alone(yard, settled):
    yard.scene.sightline.version = 99
    with pytest.raises(SightlineError, match="newer Sightline"):
        settled()
    with pytest.raises(RuntimeError, match="newer Sightline"):
        bpy.ops.sightline.add_observer()
    assert yard.scene.sightline.version == 99


def test_the_list_puts_detections_first_and_obeys_its_filters(yard, settled, select):
    def listed():
        return [(row.sense, row.target) for row in settled().display.listing.rows]

    view = yard.scene.sightline_view
    assert listed()[:2] == [("cone", "Player"), ("hearing", "Runner")]
    view.search = "WALL blocked"
    assert listed() == [("cone", "Lurker")]
    view.search, view.selected_only, view.detected_only = "", True, True
    select("Runner")
    assert listed() == [("hearing", "Runner")]


def test_clicking_a_result_shows_each_ray_and_the_blocker_can_be_selected(yard, settled, overlay):
    rows = [(row.sense, row.target) for row in settled().display.listing.rows]
    bpy.context.window_manager.sightline_lists.result = rows.index(("cone", "Lurker"))
    explanation = settled().display.explanation
    assert {ray.state for ray in explanation.rays} == {"blocked"}
    assert all(ray.hit[1] == pytest.approx(3, abs=0.01) for ray in explanation.rays)
    assert [label.text for label in overlay()["why",].labels] == ["Wall"]
    bpy.ops.sightline.select(name=explanation.objects[0])
    assert [each.name for each in bpy.context.selected_objects] == ["Wall"]


@pytest.mark.parametrize("by_row", [False, True])
def test_a_long_sightline_is_shown_by_its_rank(yard, settled, by_row):
    yard.scene.sightline_view.show_lanes = True
    second = settled().result.answers["sightlines"][1]
    if by_row:
        bpy.ops.sightline.show_row(stage="sightlines", rank=2)
    else:
        bpy.ops.sightline.show(kind="lane", name="2")
    assert settled().display.explanation.witness[:2] == (second.start, second.end)
    with pytest.raises(RuntimeError, match="no lane to show for 99"):
        bpy.ops.sightline.show(kind="lane", name="99")


def test_a_failed_rule_shows_its_witness_in_the_frame_where_it_fails(yard, overlay):
    lurker, settings = bpy.data.objects["Lurker"], yard.scene.sightline
    for frame, x in ((4, 4), (5, 0)):
        lurker.location.x = x
        lurker.keyframe_insert("location", frame=frame)
    settings.use_frames, settings.frame_end = True, 6
    bpy.ops.sightline.add_rule(start="Guard", end="Lurker")
    bpy.ops.sightline.bake()
    bpy.ops.sightline.show(kind="rule", name="Rule")
    assert yard.scene.frame_current == 5
    assert overlay()["witness",].marks
    bpy.ops.sightline.show(kind="none")
    for frame, labels in ((5, ['Failed rule: "Rule"']), (2, [])):
        yard.scene.frame_set(frame)
        assert [label.text for label in overlay()["failures",].labels] == labels


def test_rules_and_routes_follow_a_renamed_marker(yard, settled):
    bpy.ops.sightline.add_rule(expect="seen", start="Guard", end="Player")
    bpy.ops.sightline.add_route(start="Player", end="Lurker")
    settled()
    bpy.data.objects["Player"].name = "Thief"
    result, settings = settled().result, yard.scene.sightline
    assert (settings.rules[0].end, settings.routes[0].start) == ("Thief", "Thief")
    assert result.rules[0].passed and result.routes[0].length


@pytest.mark.parametrize("expect", ["max_sightline", "stealth_route"])
def test_changing_a_rules_kind_leaves_the_picture_live(yard, detected, expect):
    bpy.ops.sightline.add_rule(start="Guard", end="Player")
    yard.scene.sightline.rules[0].expect = expect
    assert "Player" in detected()


def test_a_frame_range_that_is_not_baked_says_so(yard, settled):
    yard.scene.sightline.use_frames = True
    assert "frame range" in status(settled()).text


def test_a_hidden_marker_counts_but_is_not_drawn(yard, overlay, detected):
    assert ("shape", "Guard", "cone") in overlay()
    bpy.data.objects["Guard"].hide_set(True)
    bpy.context.view_layer.update()
    assert ("shape", "Guard", "cone") not in overlay()
    assert "Player" in detected()
