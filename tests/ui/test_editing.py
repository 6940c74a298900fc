import math

import bpy
import numpy as np
import pytest

from addon.core.settings.presets import AGENT_PRESETS
from addon.core.snapshot import Agent
from addon.scene.fcurves import curves_of
from addon.ui.presets import PRESETS, fill

ops = bpy.ops.sightline


def senses(session, name):
    (observer,) = (each for each in session.result.snapshot.observers if each.name == name)
    return {sense.name: sense for sense in observer.senses}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_sees_a_target_that_stands_in_front_of_it(stage, detected, preset):
    stage.floor()
    ops.add_observer(preset=preset, location=(1, 1, 0), heading=math.radians(90))
    ops.add_target(location=(-5, 1, 0))
    assert list(detected()) == ["Target"]


def test_a_new_marker_is_selected_and_stands_at_the_cursor(yard):
    yard.scene.cursor.location = (1, 2, 3)
    ops.add_target(stance="crouch")
    assert bpy.context.selected_objects == [bpy.context.object]
    assert bpy.context.object.location[:] == (1, 2, 3)


def test_a_new_zone_and_link_have_their_size_in_metres_whatever_the_unit(stage, settled):
    stage.scene.unit_settings.scale_length = 0.01
    ops.add_zone()
    ops.add_link(location=(100, 0, 0))
    snapshot = settled().result.snapshot
    assert snapshot.zones[0].half_size == pytest.approx((2, 2, 1.2))
    assert snapshot.links[0].end == pytest.approx((1, 2, 0))


def test_a_marker_is_not_added_to_a_hidden_collection(stage):
    stage.scene.collection.children.link(bpy.data.collections.new("Hidden"))
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Hidden"]
    layer.active_layer_collection.hide_viewport = True
    ops.add_observer()
    assert bpy.context.object.visible_get()


def test_an_object_made_an_observer_gets_senses_only_if_it_has_none(stage, select, settled):
    stage.place("Bare")
    stage.place("Tuned", strip_range=7)
    select("Bare", "Tuned")
    ops.set_role(role="observer")
    assert set(senses(settled(), "Bare")) == {"cone", "hearing"}
    assert set(senses(settled(), "Tuned")) == {"strip"}


def test_taking_a_role_away_also_takes_the_custom_property(yard, select, detected):
    select("Player")
    ops.set_role(role="none")
    assert "Player" not in detected()


def test_a_preset_replaces_all_earlier_senses(yard, select, settled):
    select("Guard")
    ops.apply_preset(preset="thief")
    assert len(senses(settled(), "Guard")) == 5
    ops.apply_preset(preset="unreal")
    (cone,) = senses(settled(), "Guard").values()
    assert (cone.range, cone.angle, cone.lose_range) == (30, 180, 35)


def test_a_preset_leaves_the_eye_of_a_real_camera_at_its_lens(stage, select, settled):
    stage.place("Lens", bpy.data.cameras.new("Lens"), role="observer")
    select("Lens")
    ops.apply_preset(preset="camera")
    assert settled().result.snapshot.observers[0].eye_height == 0


def test_copied_settings_give_the_very_same_senses(yard, select, settled):
    yard.observer("Other", (5, -5, 0), strip_range=20)
    select("Guard")
    ops.add_sense(kind="cone")
    select("Other", "Guard")
    ops.copy_settings()
    assert senses(settled(), "Other") == senses(settled(), "Guard")
    assert set(senses(settled(), "Other")) == {"cone", "cone 2", "hearing"}


def test_removing_a_sense_leaves_the_keys_of_the_next_with_it(yard, select, settled):
    guard = select("Guard")
    for reach in (3, 4):
        ops.add_sense(kind="cone")
        guard.sightline.senses[-1].range = reach
        guard.sightline.senses[-1].keyframe_insert("range")
    ops.remove_sense(index=0)
    ops.remove_sense(kind="hearing")
    yard.scene.frame_set(2)
    assert {name: sense.range for name, sense in senses(settled(), "Guard").items()} == {"cone": 9, "cone 3": 4}


def test_an_agent_preset_sizes_the_agent_and_can_be_taken_back(yard, settled):
    ops.agent_preset(preset="godot")
    assert settled().result.snapshot.agent.climb == 0.25
    ops.agent_preset(preset="sightline")
    assert settled().result.snapshot.agent.climb == 0.4


@pytest.mark.parametrize("key", AGENT_PRESETS)
def test_an_agent_preset_sets_what_its_source_gives_and_says_which_moves_it_leaves(yard, settled, capfd, key):
    own = {"jump": 0.7, "drop": 2.5, "leap": 1.25, "crouch_height": 1.2}
    fill(yard.scene.sightline.agent, own)
    ops.agent_preset(preset=key)
    given, agent = AGENT_PRESETS[key].values, settled().result.snapshot.agent
    assert {name: getattr(agent, name) for name in own | given} == own | given
    tooltip = ops.agent_preset.get_rna_type().properties["preset"].enum_items[key].description
    report = capfd.readouterr().out
    for name, value in own.items():
        words = name.replace("_", " ")
        assert (words in tooltip) == (f"{words} {value} m" in report) == (name not in given)


def test_the_agent_presets_of_the_release_keep_their_numbers_and_sightlines_undoes_any(yard, settled):
    items = ops.agent_preset.get_rna_type().properties["preset"].enum_items
    assert [items[key].value for key in ("sightline", "unity", "godot", "recast")] == [0, 1, 2, 3]
    for key in reversed(AGENT_PRESETS):
        ops.agent_preset(preset=key)
    assert settled().result.snapshot.agent == Agent()


def test_a_new_rule_and_route_join_the_selected_markers(yard, select, settled):
    select("Guard", "Lurker")
    ops.add_rule()
    ops.add_route()
    (rule,), (route,) = settled().result.rules, settled().result.routes
    assert rule.passed and "Lurker" in rule.message
    assert (route.name, route.status) == ("Guard to Lurker", "complete")
    ops.remove_rule()
    ops.remove_route()
    assert not settled().result.rules and not settled().result.routes


@pytest.mark.parametrize(
    ("operator", "reason"),
    [
        ("set_role", "Select an object"),
        ("apply_preset", "Select an observer"),
        ("copy_settings", "Select the objects to copy to"),
        ("make_patrol", "Select a curve"),
        ("remove_rule", "Choose a rule"),
        ("export_map", "Choose a floor map"),
        ("accept_baseline", "Save the level"),
        ("cancel", "Nothing is being baked"),
    ],
)
def test_a_disabled_button_says_why(stage, operator, reason):
    with pytest.raises(RuntimeError, match=reason):
        getattr(ops, operator)()


def test_a_length_is_keyed_in_metres_whatever_the_scenes_units(yard, select):
    yard.scene.unit_settings.scale_length = 0.01
    guard = select("Guard")
    bpy.ops.sightline.key_setting(path="sightline.cone_range")
    (curve,) = curves_of(guard)
    assert (curve.data_path, curve.evaluate(1)) == ("sightline.cone_range", 9)
    bpy.ops.sightline.key_setting(path="sightline.cone_range")
    assert not len(curves_of(guard))


def test_a_zone_takes_its_size_in_the_scenes_units(stage, settled):
    stage.scene.unit_settings.scale_length = 0.01
    ops.add_zone(size=(700, 0))
    assert settled().result.snapshot.zones[0].half_size == pytest.approx((3.5, 0.1, 1.2))


def test_the_player_preset_sees_all_round_at_any_distance_and_is_drawn_within_the_level(stage, detected, overlay):
    stage.floor(40)
    stage.box("Wall", (3, -5, 0), (3.2, 5, 3))
    ops.add_observer(preset="player")
    for name, place in {"Behind": (0, -5000, 0), "Above": (0, 0, 90), "Hidden": (9, 0, 0)}.items():
        stage.target(name, place)
    assert set(detected()) == {"Behind", "Above"}
    for layer in ("shape", "footprint"):
        assert 19.5 < max(abs(mark.vertices).max() for mark in overlay()[layer, "Player", "cone"].marks) < 30
    corners = overlay()["footprint", "Player", "cone"].marks[0].vertices.reshape(-1, 3, 3)
    area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2
    # The floor, less the wall's shadow: a trapezium out to x = 12, and then the whole width.
    assert area == pytest.approx(40 * 40 - (10 + 40) / 2 * 9 - 8 * 40, rel=0.02)


def test_every_time_has_its_unit(stage):
    ops.add_observer(preset="thief")
    ops.add_route()
    own, level = bpy.context.object.sightline, stage.scene.sightline
    times = [
        group.bl_rna.properties[name]
        for group in (own, own.senses[0], own.patrol, own.patrol_point, level.routes[0])
        for name, setting in group.settings.items()
        if setting.unit == "s"
    ]
    assert {"wait", "time_limit", "pause"} < {each.identifier for each in times}
    assert {each.unit for each in times} == {"TIME_ABSOLUTE"}
