"""The Python API, as a studio's own tests use it."""

import json

import bpy
import pytest

import addon as sightline


@pytest.fixture
def yard(stage):
    stage.floor()
    stage.observer("Guard 1", cone_range=10, hearing_range=5)
    stage.observer("Guard 2", (5, 0, 0), facing=(1, 0, 0), strip_range=4)
    stage.target("Player", (0, 4, 0))
    stage.target("Runner", (0, -3, 0), running=True)
    return stage


def test_a_report_answers_who_sees_and_hears_whom(yard):
    report = sightline.bake(yard.save())
    assert [report.sees(guard, "Player") for guard in ("Guard 1", "Guard 2", "Guard*")] == [True, False, True]
    assert [report.hears("*", target) for target in ("Player", "Runner")] == [False, True]
    assert not report.sees("*", "Runner")


def test_a_sighting_in_any_baked_frame_counts(yard):
    player = bpy.data.objects["Player"]
    for frame, place in ((1, (0, 4, 0)), (5, (8, 0, 0))):
        player.location = place
        player.keyframe_insert("location", frame=frame)
    yard.scene.frame_set(1)
    assert not sightline.bake().sees("Guard 2", "Player")
    assert sightline.bake(frames=range(1, 6)).sees("Guard 2", "Player")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda report: report.sees("Guard", "Plyer"), 'No target matches "Plyer". Did you mean "Player"'),
        (lambda report: report.hears("Player", "Player"), 'No observer matches "Player"'),
        (lambda report: report.route("Rush"), 'no route named "Rush"'),
        (lambda report: report.rule("Safe"), 'no rule named "Safe"'),
    ],
)
def test_a_misspelt_check_cannot_pass(level, ask, message):
    with pytest.raises(sightline.SightlineError, match=message):
        ask(sightline.bake(level()))


def test_nothing_is_written_until_asked_and_data_is_what_is_written(level, tmp_path):
    path = level(expect="hidden")
    before = set(tmp_path.iterdir())
    report = sightline.bake(str(path))
    assert set(tmp_path.iterdir()) == before
    assert not report.passed
    assert report.failures == [f"Watch: {report.rule('Watch')['message']}"]
    report.write(str(tmp_path / "out"))
    assert report.data == json.loads((tmp_path / "out" / "report.json").read_bytes())


def test_a_misspelt_format_is_refused_and_nothing_is_written(level, tmp_path):
    with pytest.raises(TypeError, match="'imags'"):
        sightline.bake(level(expect="hidden")).write(tmp_path / "out", imags=True)
    assert not (tmp_path / "out").exists()


def test_progress_names_each_stage(level):
    stages = {}
    sightline.bake(level(), on_progress=stages.__setitem__)
    assert "navmesh" in stages
    assert all(0 <= share <= 1 for share in stages.values())


@pytest.mark.parametrize(
    "options", [{"frames": range(0)}, {"frames": range(9, 1, -1)}, {"frames": (1, 9)}, {"unit_scale": 0}, {"up": "x"}]
)
def test_an_impossible_option_is_refused_by_name(options):
    with pytest.raises(sightline.SightlineError, match=next(iter(options)).replace("_", ".")):
        sightline.bake(**options)
