"""Several levels in one call."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon.cli.arguments import parse
from addon.cli.levels import expand, folder_names


def test_a_broken_level_stops_no_other_and_the_worst_code_wins(level, sightline, tmp_path):
    level("good")
    level("bad #1", expect="hidden")
    (tmp_path / "broken.blend").write_bytes(b"not a level")
    done = sightline("bake", "*.blend", "--jobs", "2", "--out", "out")
    assert done.returncode == 2
    assert "broken.blend" in done.stderr
    assert "3 levels: 1 could not be baked, 1 failed, 1 passed." in done.stdout
    verdicts = {
        path.parent.name: json.loads(path.read_bytes())["passed"] for path in tmp_path.glob("out/*/report.json")
    }
    assert verdicts == {"good": True, "bad #1": False}
    assert "3 levels" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert 'href="../index.html"' in (tmp_path / "out" / "good" / "report.html").read_text(encoding="utf-8")


def test_each_level_is_compared_with_its_own_earlier_report(level, stage, sightline, tmp_path):
    screen = stage.box("Screen", (-1, 1, 0), (1, 1.1, 3))
    assert sightline("bake", level("old", expect="hidden"), "--jobs", "1", "--out", "before").returncode == 0
    screen.location.x = 3
    done = sightline("bake", level("old"), level("new"), "--jobs", "2", "--baseline", "before")
    assert done.returncode == 1
    assert "old: Failed: 1 line opened since the baseline." in done.stdout
    assert "new: Passed: the rule holds.\n  The baseline has no report of this level" in done.stdout


def test_a_new_namesake_cannot_switch_a_baseline_off(sightline, tmp_path):
    for name in ("level", "other"):
        (tmp_path / "before" / name).mkdir(parents=True)
        (tmp_path / "before" / name / "report.json").touch()
    done = sightline("bake", "a/level.blend", "b/level.blend", "other.blend", "--baseline", "before")
    assert done.returncode == 2
    assert '"a-level"' in done.stderr


def test_a_baseline_that_fits_no_level_is_refused(sightline):
    done = sightline("bake", "a.blend", "b.blend", "--baseline", "report.json")
    assert done.returncode == 2
    assert "--out folder of an earlier run" in done.stderr


def test_every_flag_reaches_the_process_of_each_level():
    words = "--config c.toml --frames -10:10:5 --unit-scale 0.01 --up Z --scene=-odd --images --strict --verbose"
    given_to_all = parse(["bake", "a.blend", *words.split()], in_blender=False)
    assert given_to_all.frames == range(-10, 11, 5)
    assert parse(["bake", "a.blend", *given_to_all.shared_flags()], in_blender=False) == given_to_all


def test_wildcards_are_expanded_unless_a_file_has_that_name_and_no_level_counts_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.glb", "b.glb", "[a].glb"):
        Path(name).touch()
    assert [str(path) for path in expand(["[a].glb", "?.glb", "./a.glb", "*.fbx"])] == [
        "[a].glb",
        "a.glb",
        "b.glb",
        "*.fbx",
    ]


@pytest.mark.parametrize(
    ("levels", "names"),
    [
        ("maps/dock.blend maps/yard.glb", "dock yard"),
        ("dock/level.blend yard/level.blend", "dock-level yard-level"),
        ("dock.blend dock.glb", "dock-blend dock-glb"),
    ],
)
def test_a_folder_is_named_after_as_little_of_the_path_as_tells_it_apart(levels, names):
    assert folder_names([Path(level) for level in levels.split()]) == names.split()


@given(
    st.sets(st.from_regex(r"([aA]/|a-a/){0,2}(a|A|a-a|a-1|\.\.|index\.html)\.(glb|obj)", fullmatch=True), min_size=1)
)
def test_every_level_gets_a_folder_of_its_own_inside_the_output(levels):
    names = folder_names([Path(level) for level in sorted(levels)])
    assert len({name.casefold() for name in names} - {"..", ".", "index.html"}) == len(levels)
