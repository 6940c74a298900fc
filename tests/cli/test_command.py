"""One level, through the real command."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

from addon.cli import commands, main
from support import ROOT

FILES = {"report.json", "detections.csv", "report.html", "junit.xml", "timings.json"}


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_level_that_passes_exits_0_with_five_files_and_nothing_but_a_summary(level, sightline, tmp_path):
    done = sightline("bake", level())
    assert done.returncode == 0
    assert re.fullmatch(r"(\w+: \d+%\n)*", done.stderr)
    assert content(tmp_path / "sightline-report").keys() == FILES
    lines = done.stdout.splitlines()
    assert lines[0] == "level: 1 observer, 1 target, frame 1"
    assert lines[-2] == "Passed: the rule holds."
    assert lines[-1].endswith("report.html")
    assert len(lines) < 8


def test_a_failed_rule_exits_1_and_is_named_even_if_the_console_cannot_spell_it(level, sightline, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = sightline("bake", level("경비", expect="hidden"))
    assert done.returncode == 1
    assert "Failed: 1 of 1 rule failed.\n  Watch: " in done.stdout


@pytest.mark.parametrize("flags", [[], ["second.blend"]], ids=["one level", "a batch"])
def test_an_embree_that_does_not_work_is_noted_once_and_fails_no_level(level, sightline, tmp_path, monkeypatch, flags):
    # The command starts in this folder, so Python finds this package first.
    (tmp_path / "embreex").mkdir()
    (tmp_path / "embreex" / "__init__.py").touch()
    monkeypatch.delenv("SIGHTLINE_CASTER", raising=False)
    level("second")
    done = sightline("bake", level(), *flags, "--strict")
    assert done.returncode == 0
    assert len(re.findall(r"note: Bakes are slower, since Embree does not work here \(.+ libraries", done.stderr)) == 1


def test_an_opened_line_exits_1(level, stage, tmp_path):
    path = level()
    stage.box("Screen", (-1, 1, 0), (1, 1.1, 3))
    screened = level("screened", expect="hidden")
    assert main(["bake", str(screened), "--out", str(tmp_path / "before")]) == 0
    assert main(["bake", str(path), "--out", str(tmp_path / "after"), "--baseline", str(tmp_path / "before")]) == 1


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["nowhere.blend"], "nowhere.blend"),
        (["level.blend", "--config", "nothing.toml"], "nothing.toml"),
        (["level.blend", "--baseline", "level.sightline.toml"], "level.sightline.toml"),
        (["level.blend", "--scene", "Sceen"], "Sceen"),
        (["level.blend", "--frames", "9:1"], "9:1"),
        (["level.blend", "--frames", "1:99999999999999999999"], "--frames"),
        (["level.blend", "--unit-scale", "nan"], "--unit-scale"),
        (["level.blend", "--out", "level.blend"], "not a folder"),
    ],
)
def test_a_refusal_exits_2_names_the_cause_and_keeps_the_earlier_report(level, monkeypatch, capfd, words, named):
    folder = level().parent
    monkeypatch.chdir(folder)
    (folder / "sightline-report").mkdir()
    (folder / "sightline-report" / "report.json").write_bytes(b"earlier")
    capfd.readouterr()
    assert main(["bake", *words]) == 2
    printed = capfd.readouterr()
    assert named in printed.err
    assert "Traceback" not in printed.err
    assert printed.out == ""
    assert content(folder / "sightline-report") == {"report.json": b"earlier"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_csv_held_open_exits_2_and_keeps_the_earlier_report_but_for_its_green_junit(level, tmp_path, capfd):
    out = tmp_path / "out"
    assert main(["bake", str(level()), "--out", str(out)]) == 0
    earlier = content(out)
    with (out / "detections.csv").open("rb"):
        assert main(["bake", str(level(expect="hidden")), "--out", str(out)]) == 2
    assert "detections.csv: another program has it open" in capfd.readouterr().err
    assert content(out) == {**earlier, "junit.xml": (out / "junit.xml").read_bytes()}
    assert b"another program has it open" in (out / "junit.xml").read_bytes()


@pytest.mark.parametrize("verbose", [False, True])
def test_a_fault_of_ours_exits_2_with_a_traceback_only_on_request(monkeypatch, capfd, tmp_path, verbose):
    monkeypatch.setattr(commands, "bake", lambda *_, **__: 1 / 0)
    assert main(["demo", "--out", str(tmp_path), *["--verbose"] * verbose]) == 2
    message = capfd.readouterr().err
    assert "ZeroDivisionError" in message
    assert ("Traceback" in message) == verbose


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_polite_kill_exits_2_and_writes_nothing(level, start, tmp_path, number):
    # Reading a pipe holds the command at a known point.
    os.mkfifo(tmp_path / "baseline.json")
    process = start("bake", level(), "--baseline", "baseline.json")
    with (tmp_path / "baseline.json").open("wb"):
        process.send_signal(number)
    assert process.communicate(timeout=60) == ("", "sightline: error: Interrupted.\n")
    assert process.returncode == 2
    assert not (tmp_path / "sightline-report").exists()


def test_an_interrupt_that_blender_swallows_still_stops_the_bake(level, tmp_path):
    script = """
import contextlib, signal
from addon import api, cli
opened = api._scene_to_bake
def swallowing(*arguments):
    with contextlib.suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    return opened(*arguments)
api._scene_to_bake = swallowing
cli.run()
"""
    command = [sys.executable, "-c", script, "bake", level(), "--out", tmp_path / "out"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (2, "sightline: error: Interrupted.\n")


def test_a_closed_stdout_does_not_change_the_exit_code(level, tmp_path):
    if sys.platform == "win32":
        python = [Path(sys.executable).with_name("pythonw.exe")]
    else:
        python = ["sh", "-c", 'exec "$@" >&-', "sh", sys.executable]
    command = [*python, "-m", "addon", "bake", level(), "--out", tmp_path]
    assert subprocess.run(command, cwd=ROOT, timeout=120).returncode == 0


def test_the_version_is_the_manifests(capfd):
    assert main(["--version"]) == 0
    assert f'version = "{capfd.readouterr().out.split()[1]}"' in (ROOT / "blender_manifest.toml").read_text()


def test_inside_blender_the_open_file_is_the_level_but_the_start_up_scene_is_not(level, tmp_path, capfd):
    assert main(["bake", "--out", str(tmp_path / "out")], in_blender=True) == 2
    assert "No level is open" in capfd.readouterr().err
    bpy.ops.wm.open_mainfile(filepath=str(level(expect="hidden")))
    assert main(["bake", "--out", str(tmp_path / "out")], in_blender=True) == 1


def test_help_needs_no_blender_and_gives_the_exit_codes(sightline, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = sightline("bake", "--help")
    assert done.returncode == 0
    assert "2 could not bake" in " ".join(done.stdout.split())
    assert " bpy\n" not in done.stderr
