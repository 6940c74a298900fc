"""Routes and rules that are added in the panel are named after what they say, until a name is typed."""

import bpy
import pytest

from addon import api
from addon.core.settings.table import EXPECTATIONS
from support.exporting import export_glb

ops = bpy.ops.sightline


def add_rule(**values):
    ops.add_rule(auto_name=True, **values)
    return bpy.context.scene.sightline.rules[-1]


def test_each_kind_of_rule_says_what_it_expects(stage):
    assert {kind: add_rule(expect=kind, start="A", end="B").name for kind in EXPECTATIONS} == {
        "hidden": "A never sees B",
        "seen": "A sees B",
        "unheard": "A never hears B",
        "heard": "A hears B",
        "reachable": "A can reach B",
        "unreachable": "A cannot reach B",
        "max_sightline": "No sightline over 50 m",
        "stealth_route": "Every stealth route goes undetected",
        "fair": "Fair to B within 2 s",
        "first_contact": "No contact before 10 s",
    }


@pytest.mark.parametrize(
    ("expect", "name"),
    [("hidden", "Nobody sees anyone"), ("seen", "Someone sees everyone"), ("unreachable", "Nobody can reach anything")],
)
def test_a_wildcard_reads_as_the_rule_takes_it(stage, expect, name):
    assert add_rule(expect=expect).name == name


def test_a_made_name_follows_each_edit_and_a_typed_one_stays(stage):
    rule = add_rule(start="A {0}", end="B")
    rule.expect, rule.limit, rule.jumps = "reachable", 12.3, True
    assert rule.name == "A {0} can reach B within 12.3 m, with jumps"
    rule.expect = "seen"
    rule.name = ""
    assert rule.name == "A {0} sees B"
    rule.name = "Mine"
    rule.end = "C"
    assert (rule.name, rule.auto_name) == ("Mine", False)
    rule.auto_name = True
    assert rule.name == "A {0} sees C"
    assert add_rule(expect="seen", start="A {0}", end="C").name == "A {0} sees C (2)"


def test_a_renamed_marker_renames_its_route_and_the_rule_about_that(yard, settled):
    ops.add_route(start="Lurker", end="Runner", stealth=True, auto_name=True)
    add_rule(expect="stealth_route")
    settled()
    bpy.data.objects["Lurker"].name = "Thief"
    session = settled()
    assert not session.current_frame.rule_error
    assert [route.name for route in session.result.routes] == ["Thief to Runner"]
    assert [rule.name for rule in session.result.rules] == ["Thief to Runner goes undetected"]


def test_a_rule_follows_its_route_when_that_is_given_a_name(stage):
    ops.add_route(start="A", end="B", stealth=True, auto_name=True)
    rule = add_rule(expect="stealth_route")
    stage.scene.sightline.routes[0].name = "Heist"
    assert (rule.route, rule.name) == ("Heist", "Heist goes undetected")


@pytest.mark.parametrize("removed", [0, 1])
@pytest.mark.parametrize("edit", [{"name": "Stroll"}, {"end": "C"}, {"name": ""}])
def test_a_rule_whose_route_was_removed_does_not_go_over_to_another(stage, removed, edit):
    """It would hold or fail by a route that it was never about, where it should be an error."""
    for _ in range(2):
        ops.add_route(start="A", end="B", stealth=True, auto_name=True)
    routes, rule = stage.scene.sightline.routes, add_rule(expect="stealth_route")
    rule.route = gone = routes[removed].name
    routes.remove(removed)
    for name, value in edit.items():
        setattr(routes[0], name, value)
    assert rule.route == gone and gone not in routes


def test_a_numbered_row_does_not_take_the_name_of_a_removed_one(stage):
    """A baseline would compare it with the other, and the config file's entry for the other would replace it."""
    for stealth in (False, True):
        ops.add_route(start="A", end="B", stealth=stealth, auto_name=True)
    routes = stage.scene.sightline.routes
    routes.remove(0)
    routes[0].jumps = True
    assert (routes[0].name, routes[0].auto_name) == ("A to B (2)", True)


def test_a_scripts_rows_keep_their_plain_names(stage):
    for _ in range(2):
        ops.add_rule(start="A", end="B")
        ops.add_route(start="A", end="B")
    settings = stage.scene.sightline
    settings.rules[0].end = settings.routes[0].end = "C"
    assert (settings.rules.keys(), settings.routes.keys()) == (["Rule", "Rule 2"], ["A to B", "A to B 2"])


def test_a_made_name_comes_through_gltf_as_it_is_and_goes_on_following(yard):
    for _ in range(2):
        add_rule(start="Guard", end="Lurker")
    yard.scene.sightline.rules.remove(0)
    api.bake(export_glb(yard))
    (rule,) = bpy.context.scene.sightline.rules
    assert rule.name == "Guard never sees Lurker (2)"
    rule.end = "Player"
    assert rule.name == "Guard never sees Player"
