"""Simulated input in a real Blender window. The steps and their assertions are in `scenarios`."""

import json
from pathlib import Path

import pytest

from tools.window import run

SCENARIOS = Path(__file__).with_name("scenarios.py")
SCREEN = (1200, 760)


def test_a_new_user_adds_drags_undoes_and_exports(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:first_five_minutes", tmp_path, SCREEN)
    assert (tmp_path / "level-report" / "report.html").is_file()


def test_why_look_through_esc_and_every_panel_work(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:asking_why", tmp_path, SCREEN)
    assert (tmp_path / "level.baseline.json").is_file()


def test_an_unmarked_level_shows_its_floor_gets_a_start_and_says_how_to_get_to_a_spot(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:where_the_player_goes", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_playback_keeps_the_frame_bake_and_a_change_of_view_layer_is_seen(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:playing", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_the_frame_range_catches_up_after_a_drag_and_disturbs_nothing(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:catching_up", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_a_patrol_is_laid_in_six_clicks_and_then_moved_copied_and_undone(window, blender, tmp_path):
    run(blender, f"{SCENARIOS.with_name('patrol_scenarios.py')}:laying_a_patrol", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_with_live_off_a_rename_is_out_of_date_and_export_bakes_it(window, blender, tmp_path):
    run(blender, f"{SCENARIOS}:live_off", tmp_path, SCREEN)
    report = json.loads((tmp_path / "level-report" / "report.json").read_text(encoding="utf-8"))
    assert [row["detected"] for row in report["detections"]] == [True]


@pytest.mark.parametrize(
    "scenario",
    [
        "simulation_nodes",
        "cloth_during_a_frame_range",
        "a_job_that_starts_during_a_step",
        "renders",
        "placing_during_a_bake",
    ],
)
def test_the_session_waits_for_blenders_own_jobs_and_then_catches_up(window, blender, tmp_path, scenario):
    run(blender, f"{SCENARIOS.with_name('job_scenarios.py')}:{scenario}", tmp_path, (800, 600))
    assert (tmp_path / "finished").is_file()


@pytest.mark.parametrize("scenario", ["slicing", "own_clipping_and_local_view", "over_a_map"])
def test_the_overlay_is_readable_and_keeps_to_what_a_view_shows(window, blender, tmp_path, scenario):
    run(blender, f"{SCENARIOS.with_name('slicer_scenarios.py')}:{scenario}", tmp_path, (1000, 700))
    assert (tmp_path / "finished").is_file()


@pytest.mark.parametrize("scenario", ["placing", "clicking_figures"])
def test_markers_are_placed_until_esc_and_selected_by_their_figures(window, blender, tmp_path, scenario):
    run(blender, f"{SCENARIOS.with_name('mouse_scenarios.py')}:{scenario}", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_a_click_finds_the_floor_under_a_face_that_is_level_with_it(window, blender, tmp_path):
    run(blender, f"{SCENARIOS.with_name('slicer_scenarios.py')}:through_what_lies_on_the_floor", tmp_path, (800, 600))
    assert (tmp_path / "finished").is_file()


def test_f3_finds_every_operator_and_the_shortcuts_are_optional(window, blender, tmp_path):
    run(blender, f"{SCENARIOS.with_name('menu_scenarios.py')}:searching", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_the_list_shows_the_whole_of_a_long_name(window, blender, tmp_path):
    run(blender, f"{SCENARIOS.with_name('menu_scenarios.py')}:long_names", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()


def test_no_message_moves_the_tab(window, blender, tmp_path):
    run(blender, f"{SCENARIOS.with_name('menu_scenarios.py')}:messages", tmp_path, SCREEN)
    assert (tmp_path / "finished").is_file()
