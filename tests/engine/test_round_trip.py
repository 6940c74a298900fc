"""Baking an export gives the level's own answers, or says why it cannot."""

import json
from pathlib import Path

import bpy
import pytest
from engine.exporting import assert_alike, export, level_in
from engine.levels import random_level
from scene import test_stealth_replay as yard
from scene.building import collection, key, placer

from addon import SightlineError, bake
from addon.core.progress import finish
from addon.engine import geometry
from addon.engine.export import export_scene
from addon.samples import demo_path
from addon.scene.files.loading import open_level
from addon.scene.reader import ReadOptions

ANSWERS = ("passed", "frames", "agent", "detections", "timeline")
OF_A_ROUTE = ("status", "length", "seconds", "slack", "start_share")


def assert_same_bake(level, folder=None):
    own, again = bake(level), bake(export(level, folder))
    assert_alike(*(level_in(report._findings.result.snapshot) for report in (again, own)), 1e-4)
    ours, theirs = (
        {
            **{name: report.data[name] for name in ANSWERS},
            "arrivals": [[one["team"], one["to"], one["seconds"]] for one in report.data["arrivals"]],
            "rules": {rule["name"]: rule["outcome"] for rule in report.data["rules"]},
            "routes": [[route[name] for name in OF_A_ROUTE] for route in report.data["routes"]],
            "warnings": {warning["code"] for warning in report.data["warnings"]},
        }
        for report in (again, own)
    )
    assert_alike(ours, theirs, 0.02)
    return own


@pytest.mark.parametrize("seed", range(3))
def test_a_random_level_bakes_the_same_after_an_export(stage, seed):
    assert_same_bake(random_level(stage, seed))


@pytest.mark.one_blender
def test_so_does_the_demo(tmp_path):
    assert assert_same_bake(demo_path(), tmp_path).passed


@pytest.mark.one_blender
def test_a_stealth_route_gets_the_frames_that_it_reads_past_the_range(stage):
    yard.build(stage, 2)
    own = assert_same_bake(stage.save(config=f'{yard.CONFIG}frames = "3:12:3"\n{yard.ROUTE}'))
    assert own.route("Sneak")["seconds"] > 4


@pytest.fixture
def pacing(stage):
    """A guard that comes round a wall for ever, with the first 20 frames in the scene's range."""
    stage.floor(12)
    stage.box("Wall", (-2, 2, 0), (2, 2.2, 3))
    stage.target("Player", (0, 4, 0))
    guard = stage.observer(cone_range=9.0, cone_angle=360.0)
    yard.looping(guard, "location", {1: (0, 0, 0), 15: (5.5, 0, 0), 29: (0, 0, 0)})
    stage.scene.frame_end = 20
    stage.scene.frame_set(3)
    return stage


def test_a_level_with_no_range_keeps_its_frame_and_still_takes_its_animation_along(pacing):
    level = pacing.save(config=yard.CONFIG)
    assert not assert_same_bake(level).sees("Guard", "Player")
    own, again = (bake(file, frames=range(2, 21)) for file in (level, export(level)))
    assert own.sees("Guard", "Player") and again.data["timeline"] == own.data["timeline"]


def test_frames_that_were_not_exported_are_refused_unless_nothing_moves_in_them(pacing):
    level = pacing.save(config=yard.CONFIG)
    with pytest.raises(SightlineError, match="holds frames 3 to 3"):
        bake(export(level, frames=range(3, 4)), frames=range(3, 5))
    glb = export(level)
    for frames in (range(1, 22), range(0, 5)):
        with pytest.raises(SightlineError, match="holds frames 1 to 20"):
            bake(glb, frames=frames)
    with glb.with_suffix(".sightline.toml").open("a") as config:
        config.write(yard.ROUTE.replace("8", "5"))
    with pytest.raises(SightlineError, match=r"for a stealth route.*holds frames 1 to 20"):
        bake(glb, frames=range(1, 21))

    bpy.ops.wm.open_mainfile(filepath=str(pacing.folder / "level.blend"))
    (guard := bpy.data.objects["Guard"]).animation_data_clear()
    key(guard, "location", {1: (0, 0, 0), 15: (5.5, 0, 0)})
    level = pacing.save(config=yard.CONFIG)
    own, again = (bake(file, frames=range(1, 60)) for file in (level, export(level, frames=range(1, 5))))
    assert own.sees("Guard", "Player") and again.data["timeline"] == own.data["timeline"]


def bending_wall(stage):
    flag = stage.box("Flag", (3, 3, 0), (4, 3.1, 2))
    flag.shape_key_add()
    (wave := flag.shape_key_add()).data[0].co.z += 1
    key(wave, "value", {1: 0.0, 20: 1.0})
    return "shapes over the frames"


def sentry_who_leaves(stage):
    tower = placer(stage, "Tower", collection("Kit", stage.observer("Sentry", cone_range=5.0)))
    for path in ("hide_viewport", "hide_render"):
        key(tower, path, {1: False, 15: True})
    return '"Tower/Sentry" is in only one'


@pytest.mark.parametrize("frames", [None, range(2, 6)])
@pytest.mark.parametrize("add_trouble", [bending_wall, sentry_who_leaves])
def test_frames_that_no_bake_reads_do_not_stop_an_export(stage, monkeypatch, add_trouble, frames):
    monkeypatch.setattr(geometry, "MOST_SHAPES", 5)
    stage.floor(6)
    stage.target("Player", (0, 4, 0))
    key(stage.observer(cone_range=9.0), "location", {1: (0, 0, 0), 20: (3, 0, 0)})
    cause, stage.scene.frame_end = add_trouble(stage), 20
    stage.scene.frame_set(3)
    level = stage.save(config=yard.CONFIG + ('frames = "2:5"\n' if frames else ""))
    assert assert_same_bake(level).sees("Guard", "Player")
    done = finish(export_scene(open_level(level), stage.folder / "game", ReadOptions(frames=frames)))
    assert cause in done.warnings[-1].message and "Only the baked frames" in done.warnings[-1].message
    with pytest.raises(SightlineError, match="This export holds frames"):
        bake(done.paths.glb, frames=range(3, 10))


@pytest.mark.one_blender
def test_an_export_of_an_export_is_the_same_level(stage):
    assert_same_bake(export(random_level(stage, 0)), stage.folder / "again")


def test_an_export_without_its_config_file_says_so(pacing):
    glb = export(pacing.save(config=yard.CONFIG), frames=range(1, 3))
    glb.with_suffix(".sightline.toml").unlink()
    assert "export_without_config" in {warning["code"] for warning in bake(glb).data["warnings"]}


def test_an_export_that_was_imported_by_hand_says_so(pacing):
    glb = export(pacing.save(config=yard.CONFIG))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(glb))
    bpy.ops.wm.save_as_mainfile(filepath=str(by_hand := pacing.folder / "by hand.blend"))
    for file in (by_hand, glb):
        codes = {warning["code"] for warning in bake(file).data["warnings"]}
        assert ("export_imported_by_hand" in codes) == (file == by_hand)


def test_a_rule_that_holds_on_an_export_that_was_imported_by_hand_says_so_itself(pacing):
    glb = export(pacing.save(config=yard.CONFIG))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(glb))
    (config := pacing.folder / "rule.toml").write_text('[[rule]]\nexpect = "max_sightline"\nlimit = 900\n')
    for level in (None, glb):
        (rule,) = bake(level, config=config).data["rules"]
        assert rule["passed"] and ("File > Import" in rule["message"]) == (level is None)


def test_a_stored_export_still_gives_the_timeline_that_its_level_gave():
    glb = Path(__file__).with_name("fixtures") / "format-1.glb"
    assert bake(glb).data["timeline"] == json.loads(glb.with_suffix(".timeline.json").read_text())
