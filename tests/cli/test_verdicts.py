"""Every file and the summary say the same as the exit code."""

import json
import re
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import bpy
import pytest

import addon
from addon.cli import main
from addon.scene.properties import groups

NO_MAPS = "[bake]\nexposure = false\nsightlines = 0\nangles = 0\nfixes = false\n"


def cases(folder):
    """By name, how each case ended: None, "failure" or "error"."""
    root = ElementTree.parse(folder / "junit.xml").getroot()
    found = {
        case.get("name"): next((end.tag for end in case if end.tag != "system-out"), None)
        for case in root.iter("testcase")
    }
    ends = list(found.values())
    counts = [len(ends), ends.count("failure"), ends.count("error")]
    assert [int(root.get(key)) for key in ("tests", "failures", "errors")] == counts
    return found


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    if not path.is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows does only in developer mode")


def state(page):
    return re.search(r'<header class="verdict (\w+)"', page.read_text(encoding="utf-8"))[1]


def data(folder):
    return json.loads((folder / "report.json").read_bytes())


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Bakes one level into `out`, checks that all outputs agree, and returns the exit code and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words, out="out"):
        capfd.readouterr()
        code, printed = main(["bake", *map(str, words), "--out", out]), "".join(capfd.readouterr())
        if code != 2:
            folder = tmp_path / out
            ends = set(cases(folder).values())
            failed = ["failure" in ends, not data(folder)["passed"], state(folder / "report.html") == "failed"]
            assert ends
            assert [*failed, "\nFailed: " in printed] == [code == 1] * 4
        return code, printed

    return run


@pytest.fixture
def timed(level, stage):
    groups.register()
    settings = stage.scene.sightline
    settings.use_frames, settings.frame_start, settings.frame_end = True, 3, 9
    return level()


@pytest.mark.parametrize(
    ("flags", "config", "baked"),
    [
        ([], "", "frames 3 to 9"),
        ([], 'frames = "2:6:2"', "frames 2 to 6"),
        (["--frames", "4:5"], 'frames = "2:6:2"', "frames 4 to 5"),
        (["--frames", "current"], 'frames = "2:6:2"', "frame 1"),
    ],
)
def test_frames_come_from_the_flag_then_the_config_file_then_the_panel(timed, run, flags, config, baked):
    timed.with_suffix(".sightline.toml").write_text(NO_MAPS + config)
    assert f"1 target, {baked}\n" in run(timed, *flags)[1]


def test_the_api_takes_the_frames_in_the_same_order(timed):
    lasts = [addon.bake(timed, frames=frames).data["frames"]["last"] for frames in (None, "current", range(4, 6))]
    assert lasts == [9, 1, 5]


@pytest.mark.parametrize(("flags", "lasts"), [([], [9, 6]), (["--frames", "current"], [1, 1])])
def test_each_level_of_a_batch_has_its_own_frames(timed, stage, sightline, tmp_path, flags, lasts):
    stage.save("other", NO_MAPS + 'frames = "2:6"')
    assert sightline("bake", "*.blend", "--jobs", "2", "--out", "out", *flags).returncode == 0
    assert [data(tmp_path / "out" / name)["frames"]["last"] for name in ("level", "other")] == lasts


def test_a_bake_that_checked_nothing_is_not_green_and_fails_only_strict(level, stage, run, tmp_path):
    path = stage.save("bare", NO_MAPS)
    code, printed = run(path, out="before")
    assert (code, state(tmp_path / "before" / "report.html"), "Passed" in printed) == (0, "unchecked", False)
    code, printed = run(path, "--strict")
    assert code == 1
    assert "Failed: --strict refuses a bake with no rule and no baseline." in printed
    assert run(path, "--strict", "--baseline", "before")[0] == 0
    assert cases(tmp_path / "out")["No line opened since the baseline"] is None
    assert addon.bake(path, strict=True).failures == ["Not checked: The level has no rule and no baseline."]


def test_a_baseline_with_no_line_to_compare_is_not_green(stage, run, tmp_path):
    stage.floor(4)
    run(stage.save(config=NO_MAPS), out="before")
    assert "Passed" not in run("level.blend", "--baseline", "before")[1]
    assert state(tmp_path / "out" / "report.html") == "unchecked"


def test_strict_fails_on_a_warning_and_names_it(level, stage, run):
    assert run(level(), "--strict")[0] == 0
    stage.observer("Blind", (2, 2, 0))
    assert run(level())[0] == 0
    code, printed = run("level.blend", "--strict")
    assert code == 1
    assert re.search('Failed: --strict refuses 1 warning.\n  Warning: .*"Blind"', printed)


def test_rules_that_came_or_went_are_listed_and_a_removed_one_is_in_the_headline(level, run, tmp_path):
    run(level(), out="before")
    config = tmp_path / "level.sightline.toml"
    config.write_text(config.read_text().replace("Watch", "Look"))
    code, printed = run("level.blend", "--baseline", "before")
    changes = [{"change": "added", "name": "Look"}, {"change": "removed", "name": "Watch"}]
    assert (code, data(tmp_path / "out")["baseline"]["rules"]) == (0, changes)
    assert "but 1 rule was removed." in printed
    assert 'The rule "Watch" was removed.' in (tmp_path / "out" / "junit.xml").read_text()


def test_an_unchecked_rule_is_told_from_a_failed_one(stage, run, tmp_path):
    code, printed = run(stage.save(config='rule = [{name = "Short", expect = "max_sightline", limit = 5}]'))
    assert code == 1
    assert "Failed: 1 of 1 rule could not be checked.\n  Short (not checked): " in printed
    assert ElementTree.parse(tmp_path / "out" / "junit.xml").find(".//failure").get("type") == "unchecked"


@pytest.mark.parametrize("end", ["[0, 3, 0]", "[50, 0, 0]"])
def test_a_failed_stealth_route_with_no_rule_is_in_the_headline(level, run, tmp_path, end):
    config = level().with_suffix(".sightline.toml")
    route = f'\n[[route]]\nname = "Sneak"\nfrom = [0, -3, 0]\nto = {end}\nstealth = true\n'
    config.write_text(config.read_text() + route)
    code, printed = run("level.blend")
    assert (code, state(tmp_path / "out" / "report.html")) == (0, "warning")
    assert 'Passed: the rule holds, but the stealth route "Sneak" is ' in printed
    config.write_text(config.read_text() + '[[rule]]\nname = "Way"\nexpect = "stealth_route"\nroute = "Sn*"')
    assert "Failed: 1 of 2 rules failed.\n" in run("level.blend")[1]


@pytest.mark.parametrize(
    ("name", "renamed", "code"),
    [("other", ["Guard", "Player"], 2), ("other", ["Guard"], 0), ("level", ["Guard", "Player"], 0)],
)
def test_the_baseline_of_another_level_is_refused(level, stage, run, name, renamed, code):
    run(level(), out="before")
    for marker in renamed:
        bpy.data.objects[marker].name = f"Other {marker}"
    found, printed = run(stage.save(name, NO_MAPS), "--baseline", "before")
    assert (found, "baseline is of another level" in printed) == (code, code == 2)


def test_a_level_without_markers_may_have_a_baseline_of_any_name(level, stage, run):
    run(level(), out="before")
    for marker in ("Guard", "Player"):
        bpy.data.objects.remove(bpy.data.objects[marker])
    assert run(stage.save("other", NO_MAPS), "--baseline", "before")[0] == 0


@pytest.mark.parametrize(
    ("baseline", "warned"),
    [("out", True), ("out/../out/report.json", True), ("folder", True), ("file.json", True), ("out/kept.json", False)],
)
def test_a_baseline_that_the_report_replaces_is_warned_of(level, run, tmp_path, baseline, warned):
    run(level())
    if not baseline.startswith("out"):
        link(tmp_path / "folder", "out")
        link(tmp_path / "file.json", Path("folder", "report.json"))
    (tmp_path / "out" / "kept.json").write_bytes((tmp_path / "out" / "report.json").read_bytes())
    code, printed = run("level.blend", "--baseline", baseline, "--strict")
    assert (code, "outside --out" in printed) == (int(warned), warned)
    assert [warning["code"] for warning in data(tmp_path / "out")["warnings"]] == ["baseline_in_out"] * warned


def test_exit_2_leaves_no_green_junit_and_keeps_the_earlier_report(level, run, tmp_path):
    run(level())
    earlier = data(tmp_path / "out")
    assert run("level.blend", "--config", "nothing.toml")[0] == 2
    assert (list(cases(tmp_path / "out").values()), data(tmp_path / "out")) == (["error"], earlier)
    assert "nothing.toml" in (tmp_path / "out" / "junit.xml").read_text()


def test_a_batch_tells_namesakes_apart_and_keeps_each_levels_words(level, stage, sightline, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    level("a/level")
    stage.save("b/level", NO_MAPS)
    out, words = tmp_path / "out", ("bake", "*/level.blend", "--jobs", "2", "--out", "out")
    done = sightline(*words)
    assert (done.returncode, state(out / "index.html")) == (0, "unchecked")
    assert "2 levels: 1 had nothing to check, 1 passed." in done.stdout
    names = [ElementTree.parse(file).find(".//testcase").get("classname") for file in sorted(out.glob("*/junit.xml"))]
    assert names == ["a-level", "b-level"]

    (out / "b-level" / "report.json").unlink()
    done = sightline(*words, "--baseline", "out", "--frames", "1:2", "--strict")
    assert (done.returncode, state(out / "index.html")) == (1, "failed")
    for said in ("Note: The baseline covers frame 1", "outside --out", "no rule and no baseline", "1 had no baseline"):
        assert said in done.stdout
        assert said in (out / "index.html").read_text(encoding="utf-8")

    assert sightline(*words, "--baseline", "nowhere").returncode == 2
    assert [list(cases(out / name).values()) for name in names] == [["error"]] * 2


def test_in_a_batch_another_levels_baseline_gives_an_error_case(level, stage, run, sightline, tmp_path):
    run(level(), out="before/other")
    for marker in ("Guard", "Player"):
        bpy.data.objects[marker].name = f"Other {marker}"
    done = sightline("bake", stage.save("other"), "--jobs", "1", "--baseline", "before", "--out", "out")
    assert (done.returncode, "baseline is of another level" in done.stderr) == (2, True)
    assert list(cases(tmp_path / "out" / "other").values()) == ["error"]
