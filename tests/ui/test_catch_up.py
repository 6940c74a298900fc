"""After an edit, the frame range is baked again unasked, and is visibly stale until then."""

import bpy
import pytest

from addon.ui.live import catch_up, scheduler
from addon.ui.live.status import status
from addon.ui.panels.verdicts import Verdicts

ops = bpy.ops.sightline
OVER_TIME = ("timeline", "routes", "rules")


def tick():
    """What the timer does once."""
    scene = bpy.context.scene
    session = scheduler.session_of(scene)
    scheduler._step(scene, session)
    return session


def rest():
    """Ticks until there is nothing left to do."""
    for _ in range(2000):
        if not (session := tick()).busy:
            return session
    raise AssertionError("It never comes to rest.")


def until_reading():
    while not ((session := tick()).frame_range.reading.running and session.frame_range.reading.progress.share):
        assert session.busy
    return session


def move_wall(x=0):
    bpy.data.objects["Wall"].location.x = x


def holds(session):
    return session.range_result.rules[0].passed


@pytest.fixture
def visits():
    """The frames that the scene is set to."""
    frames = []
    bpy.app.handlers.frame_change_post.append(note := lambda scene, *_: frames.append(scene.frame_current))
    yield frames
    bpy.app.handlers.frame_change_post.remove(note)


@pytest.fixture(autouse=True)
def level(stage, monkeypatch):
    """A guard who paces behind a wall that hides the player, with a rule that says so."""
    monkeypatch.setattr(catch_up, "PAUSE", 0.0)
    stage.floor(10)
    stage.box("Wall", (-3, 2, 0), (3, 2.2, 3))
    stage.target("Player", (0, 4, 0))
    guard = stage.observer("Guard", cone_range=9)
    for frame, x in ((5, 2), (1, -2)):
        guard.location.x = x
        guard.keyframe_insert("location", frame=frame)
    stage.scene.sightline.use_frames, stage.scene.sightline.frame_end = True, 5
    ops.add_rule(expect="hidden", start="Guard", end="Player")
    assert holds(rest())
    return stage


def test_a_stale_pass_never_looks_fresh_and_the_current_frame_comes_first():
    move_wall(-3)
    while (session := tick()).range_outdated:
        verdicts = Verdicts(bpy.context, "rules")
        assert all(map(session.is_stale, OVER_TIME)) and status(session)
        assert (verdicts.summary()[0], verdicts.icon(session.range_result.rules[0])) == ("Out of date", "FILE_REFRESH")
        assert not (session.frame_range.running and (session.outdated or session.result.pending))
    assert not holds(rest()) and status(session) is None and not any(map(session.is_stale, OVER_TIME))


def test_the_timer_offers_the_markers_names_to_the_panels_fields():
    assert bpy.context.window_manager.sightline_lists.markers.keys() == ["Guard", "Player"]


def test_it_waits_until_edits_pause(monkeypatch, visits):
    monkeypatch.setattr(catch_up, "PAUSE", 1000.0)
    move_wall(-3)
    assert rest().range_outdated and not visits
    assert status(rest()).text == "Frames out of date: updating"


def test_it_does_not_set_itself_off_and_neither_does_scrubbing_or_selecting(level, select, visits):
    hull = level.box("UBX_Hull", (4, 4, 0), (5, 5, 1))
    hull.keyframe_insert("location")
    hull.hide_viewport = True
    assert not rest().range_outdated
    visits.clear()
    select("Wall")
    rest()
    level.scene.frame_set(3)
    assert not rest().range_outdated and not rest().catching_up and visits == [3]


def test_a_script_that_writes_a_setting_in_each_frame_does_not_start_it_again(level):
    def widen(scene, *_):
        bpy.data.objects["Guard"].sightline.cone_angle = 80 + scene.frame_current

    bpy.app.handlers.frame_change_pre.append(widen)
    try:
        level.scene.frame_set(1)
        frames = rest().range_result.snapshot.frames
    finally:
        bpy.app.handlers.frame_change_pre.remove(widen)
    assert [frame.observers[0].senses[0].angle for frame in frames] == [81, 82, 83, 84, 85]


def test_unkeyed_changes_the_frame_and_the_camera_stay(level):
    scene, guard = level.scene, bpy.data.objects["Guard"]
    marked, chosen = (level.place(name, bpy.data.cameras.new(name)) for name in ("Marked", "Chosen"))
    scene.timeline_markers.new("Cut", frame=1).camera = marked
    guard.keyframe_insert("sightline.cone_angle")
    scene.frame_set(3, subframe=0.5)
    scene.camera, guard.location.y, guard.sightline.cone_angle = chosen, 3, 170
    session = rest()
    assert (scene.frame_current_final, scene.camera, guard.location.y, guard.sightline.cone_angle) == (
        3.5,
        chosen,
        3,
        170,
    )
    assert holds(session) and not session.range_outdated, "the range is that of the keys"
    assert [row.detected for row in session.result.detections()] == [True]


def test_a_new_edit_starts_it_again(level):
    level.scene.sightline.frame_end = 20_000
    until_reading()
    level.scene.sightline.frame_end = 4
    move_wall(-3)
    assert len(rest().range_result.snapshot.frames) == 4 and not holds(rest())


@pytest.mark.parametrize("stop", [ops.cancel, ops.escape])
def test_once_cancelled_it_waits_for_the_next_edit(level, select, visits, stop):
    level.scene.sightline.frame_end = 20_000
    until_reading()
    stop()
    visits.clear()
    select("Wall")
    rest()
    level.scene.frame_set(2)
    assert status(rest()).text == "Bake to update the frame range" and visits == [2]
    level.scene.sightline.frame_end = 4
    assert status(rest()) is None


def test_esc_leaves_an_answer_before_it_cancels(level):
    ops.show(kind="pair", name="Guard", sense="cone", target="Player")
    level.scene.sightline.frame_end = 20_000
    session = until_reading()
    ops.escape()
    assert session.display.focus is None and session.frame_range.running


def test_switching_live_off_stops_it_and_switching_it_on_resumes(level):
    level.scene.sightline.frame_end = 20_000
    until_reading()
    level.scene.sightline_view.live = False
    assert not rest().frame_range.running
    level.scene.sightline.frame_end = 4
    assert rest().range_outdated
    level.scene.sightline_view.live = True
    assert len(rest().range_result.snapshot.frames) == 4


def test_it_waits_for_object_mode(select, visits):
    select("Wall")
    bpy.ops.object.mode_set(mode="EDIT")
    move_wall(-3)
    assert status(rest()).text == "Frames out of date: waiting for Object Mode" and not visits
    bpy.ops.object.mode_set(mode="OBJECT")
    assert not holds(rest())


def test_a_fault_is_met_once_and_leaves_the_current_frame_alone(level, select, visits):
    level.scene.sightline.rules[0].end = "Nobody"
    session = rest()
    assert "Nobody" in session.frame_range.error and session.is_stale("rules") and not session.is_stale("sight")
    visits.clear()
    select("Wall")
    assert "Could not bake the frame range" in status(rest()).text and not visits
    level.scene.sightline.rules[0].end = "Player"
    assert status(rest()) is None and not session.frame_range.error


def test_the_map_over_time_is_baked_only_while_it_is_shown(level):
    assert "exposure" not in rest().range_result.answers
    level.scene.sightline_view.floor = "watched"
    session = rest()
    assert session.range_result.exposure.frames == 5 and session.display.picture.legend.swatches
    move_wall(-3)
    assert tick().floor_is_stale and not rest().floor_is_stale


def test_a_click_takes_over_and_gets_every_stage(level):
    move_wall(-3)
    while not tick().frame_range.running:
        pass
    ops.bake()
    assert "lane_survey" in rest().range_result.answers and not holds(rest())


def test_a_patrol_that_is_keyed_anew_is_an_edit_like_any_other(level, select, visits):
    def furthest_ahead():
        return max(frame.observers[1].position[1] for frame in rest().range_result.snapshot.frames)

    level.observer("Walker", (-4, -4, 0), cone_range=1)
    level.scene.sightline.frame_end, level.scene.sightline.frame_step = 100, 10
    select("Walker")
    ops.add_patrol_point(location=(4, -4, 0))
    assert furthest_ahead() == pytest.approx(-4, abs=0.1)
    level.box("Crate", (-1, -6, 0), (1, -2, 3))
    assert furthest_ahead() > -2
    visits.clear()
    assert status(rest()) is None and not visits
