"""The panel shows each rule's own verdict, for the frames that the command bakes, and no tick that may be untrue."""

import json

import bpy
import pytest

from addon.scene.properties.values import GROUP_IS_SEPARATE
from addon.ui.live.status import status
from addon.ui.panels.verdicts import Verdicts
from support.exporting import export_glb
from support.simulation import simulated_wall

ops = bpy.ops.sightline


@pytest.fixture
def level(yard):
    yard.scene.sightline.bake.exposure, yard.scene.sightline.bake.sightlines = False, 0
    return yard


def add_rule(expect, end, name="Rule"):
    ops.add_rule(expect=expect, start="Guard", end=end)
    row = bpy.context.scene.sightline.rules[-1]
    row.name = name
    return row


def icons(stage="rules"):
    verdicts = Verdicts(bpy.context, stage)
    return ["LOCKED" if row.replaced else verdicts.icon(row.found) for row in verdicts.rows()]


def header(stage="rules"):
    return Verdicts(bpy.context, stage).summary()[0]


def step_out_in_frame_5(name="Lurker"):
    marker = bpy.data.objects[name]
    for frame, x in ((4, 4), (5, -1), (6, 4)):
        marker.location.x = x
        marker.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)


def test_namesake_rules_each_show_their_own_result(level, settled):
    add_rule("hidden", "Player").enabled = False
    add_rule("seen", "Player")
    add_rule("hidden", "Player")
    add_rule("hidden", "Lurker", "Rule 2")
    add_rule("seen", "Lurker", "")
    session = settled()
    assert icons() == ["BLANK1", "CHECKMARK", "ERROR", "CHECKMARK", "ERROR"] and header() == "2 failed"
    verdicts = Verdicts(bpy.context, "rules")
    assert not verdicts.of_config()
    ops.show(kind="rule", name=verdicts.rows()[2].found.name)
    assert session.display.explanation.witness[1][:2] == pytest.approx((-2, 5), abs=0.5)


def test_namesake_routes_each_show_their_own_result(level, settled):
    level.target("Stray", (500, 0, 0))
    for end in ("Lurker", "Stray"):
        ops.add_route(start="Player", end=end)
        level.scene.sightline.routes[-1].name = "Way"
    settled()
    assert icons("routes") == ["CHECKMARK", "ERROR"]


def test_a_rule_that_the_config_file_replaces_shows_no_result_of_its_own(level, settled):
    add_rule("hidden", "Player")
    level.save(config='[[rule]]\nname = "Rule"\nexpect = "seen"\nfrom = "Guard"\nto = "Player"')
    settled()
    assert icons() == ["LOCKED"] and [found.expect for found in Verdicts(bpy.context, "rules").of_config()] == ["seen"]


def test_a_row_does_not_inherit_the_result_of_a_removed_namesake(level, settled):
    add_rule("seen", "Player")
    add_rule("seen", "Lurker")
    settled()
    level.scene.sightline_view.live, level.scene.sightline.active_rule = False, 0
    ops.remove_rule()
    settled()
    assert icons() == ["BLANK1"]


def test_an_unchecked_rule_is_neither_failed_nor_holding(level, settled, overlay):
    level.place("Roof", at=(0, 0, 40), role="zone")
    add_rule("hidden", "Roof")
    ops.bake()
    assert (icons(), header()) == (["QUESTION"], "1 unchecked")
    assert settled().notice == "Baked frame 1: 1 rule could not be checked"
    assert [(label.text, label.ink) for label in overlay()["failures",].labels] == [('Not checked: "Rule"', "cover")]


def test_a_failed_stealth_route_is_in_the_notice(level, settled):
    ops.add_route(start="Lurker", end="Player", stealth=True)
    ops.bake()
    assert settled().notice == "Baked frame 1: 1 stealth route did not get through"


def test_with_live_off_an_edit_takes_the_ticks_away(level, settled):
    add_rule("hidden", "Lurker")
    ops.add_route(start="Player", end="Lurker")
    level.scene.sightline_view.live = False
    ops.bake()
    assert (header(), header("routes"), icons()) == ("1 OK", "1 OK", ["CHECKMARK"])
    bpy.data.objects["Wall"].location.y = -9
    settled()
    assert (header(), header("routes"), icons()) == ("Out of date", "Out of date", ["FILE_REFRESH"])


@pytest.mark.parametrize("panel_range", [False, True])
def test_the_config_files_frames_are_those_in_force(level, settled, panel_range):
    step_out_in_frame_5()
    add_rule("hidden", "Lurker")
    level.scene.sightline.use_frames, level.scene.sightline.frame_end = panel_range, 2
    level.save(config='[bake]\nframes = "3:7:2"')
    assert status(settled()).text == "Bake to check the frame range" and header() == "Not baked"
    ops.export_report(folder=str(level.folder / "out"))
    (rule,) = json.loads((level.folder / "out" / "report.json").read_text(encoding="utf-8"))["rules"]
    assert not rule["passed"] and header() == "1 failed"
    assert [frame.number for frame in settled().range_result.snapshot.frames] == [3, 5, 7]


def test_with_live_off_a_bad_config_file_leaves_no_message_behind(level, settled):
    level.scene.sightline_view.live = False
    ops.bake()
    level.save(config='[bake]\nframes = "9:1"')
    level.scene.sightline_view.show_names = True
    assert status(settled()).text == "Out of date: bake again"
    with pytest.raises(RuntimeError, match="LAST must not come before FIRST"):
        ops.bake()


def test_the_frame_ranges_warnings_are_listed(level, settled):
    lift = level.place("Lift", role="zone")
    for frame in (1, 3):
        lift.location.x = frame
        lift.keyframe_insert("location", frame=frame)
    level.scene.frame_end = 3
    ops.use_frame_range()
    ops.bake()
    assert len(settled().range_result.snapshot.frames) == 3
    assert [(each.code, from_range) for each, from_range in settled().display.warnings] == [("held_still", True)]


def test_the_warning_of_one_frame_shows_only_without_a_range(level, settled):
    step_out_in_frame_5()
    level.scene.sightline.import_warnings = json.dumps([["animation_not_baked", None, "Only one frame."]])
    assert {each.code for each, _ in settled().display.warnings} == {"animation_not_baked"}
    ops.use_frame_range()
    assert not settled().display.warnings


@pytest.mark.skipif(bpy.app.version < (4, 3, 0), reason="there it looks like a mere change of frame")
def test_a_simulation_bake_that_a_script_waits_for_is_an_edit(level, settled, select):
    wall = simulated_wall(level)
    level.scene.frame_end = 3
    level.save()
    ops.use_frame_range()
    ops.bake()
    select(wall.name)
    bpy.ops.object.simulation_nodes_cache_bake(selected=True)
    assert settled().range_outdated and not settled().outdated


def import_by_hand(level):
    """Exports the level with a rule and an agent, and imports it into a new file."""
    add_rule("hidden", "Player", "Theirs")
    level.scene.sightline.agent.radius = 0.25
    path = export_glb(level)
    bpy.ops.wm.read_homefile(use_empty=True)
    return lambda: bpy.ops.import_scene.gltf(filepath=str(path))


def test_a_glb_that_is_imported_by_hand_brings_its_rules(level, settled):
    import_by_hand(level)()
    ops.bake()
    assert settled().notice.endswith("1 rule failed") and settled().result.snapshot.agent.radius == 0.25
    assert not settled().display.warnings


@pytest.mark.skipif(not GROUP_IS_SEPARATE, reason="Blender 4's importer writes over the panel")
@pytest.mark.parametrize(("choice", "rules"), [("use", ["Mine", "Theirs"]), ("discard", ["Mine"])])
def test_imported_settings_wait_where_the_scene_has_its_own(level, settled, choice, rules):
    do_import = import_by_hand(level)
    add_rule("seen", "Player", "Mine")
    do_import()
    assert [each.code for each in settled().result.warnings] == ["imported_settings"]
    getattr(ops, f"{choice}_imported_settings")()
    assert [rule.name for rule in settled().result.rules] == rules and not settled().result.warnings
