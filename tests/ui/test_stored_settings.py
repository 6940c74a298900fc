"""The panel shows the value that the bake uses, wherever it is stored, and its buttons act on that value."""

import random

import bpy
import pytest

from addon.scene.properties.groups import shown
from addon.scene.properties.values import can_remove, custom_property_senses, role_of

ops = bpy.ops.sightline
# How to store a setting in each place, the lowest priority first.
PLACES = {
    "data": lambda obj, name, value: obj.data.__setitem__(f"sightline_{name}", value),
    "capitals": lambda obj, name, value: obj.__setitem__(f"Sightline_{name.title()}", value),
    "panel": lambda obj, name, value: setattr(obj.sightline, name, value),
}


def camera(stage, name="Camera", data=None, place="data", **settings):
    made = stage.place(name, data or bpy.data.cameras.new(name), (0, 0, 3))
    for setting, value in settings.items():
        PLACES[place](made, setting, value)
    return made


def in_panel(obj, name):
    return getattr(obj.sightline, shown(obj.sightline, name))


def ranges(session):
    return {each.name: [sense.range for sense in each.senses] for each in session.result.snapshot.observers}


@pytest.mark.parametrize("seed", range(8))
def test_the_panel_and_the_bake_take_the_value_from_the_first_place_that_has_one(stage, settled, seed):
    chance, obj = random.Random(seed), camera(stage, role="observer", cone_range=12)
    expected = {"cone_range": 12, "cone_angle": 90, "eye_height": 0}
    for store in PLACES.values():
        for name in chance.sample(sorted(expected), chance.randrange(3)):
            expected[name] = chance.randrange(1, 80)
            store(obj, name, expected[name])
    (observer,) = settled().result.snapshot.observers
    assert (observer.senses[0].range, observer.senses[0].angle, observer.eye_height) == tuple(expected.values())
    assert {name: in_panel(obj, name) for name in expected} == expected


@pytest.mark.parametrize("place", PLACES)
def test_no_role_takes_the_role_away(stage, settled, select, place):
    obj = camera(stage, place=place, role="observer", cone_range=12)
    assert role_of(obj) == "observer" and ranges(settled()) == {"Camera": [12]}
    select("Camera")
    ops.set_role(role="none")
    assert role_of(obj) is None and ranges(settled()) == {}
    assert not can_remove(obj, "role")


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    ("operator", "arguments", "after"),
    [
        ("set_role", {"role": "none"}, None),
        ("remove_sense", {"kind": "strip"}, [12, 3]),
        ("apply_preset", {"preset": "unreal"}, [30]),
    ],
)
def test_a_button_acts_on_what_the_data_holds_but_spares_others_that_share_it(
    stage, settled, select, shared, operator, arguments, after
):
    obj = camera(stage, role="observer", cone_range=12, strip_range=20, senses=[{"kind": "cone", "range": 3}])
    others = {camera(stage, "Twin", obj.data).name: [12, 20, 3]} if shared else {}
    assert custom_property_senses(obj) == ({"kind": "cone", "range": 3},)
    settled()
    select("Camera")
    getattr(ops, operator)(**arguments)
    assert ranges(settled()) == {**({"Camera": after} if after else {}), **others}


def test_copying_settings_replaces_those_on_the_data(stage, settled, select):
    camera(stage, role="observer", strip_range=20, senses=[{"kind": "cone", "range": 3}])
    stage.observer("Guard", cone_range=7)
    select("Camera", "Guard")
    ops.copy_settings()
    assert ranges(settled()) == {"Camera": [7], "Guard": [7]}


def test_a_flag_on_a_mesh_is_shown_and_can_be_unset_unless_the_mesh_is_shared(yard, detected, select):
    wall = select("Wall")
    wall.data["sightline_blocks_sight"] = False
    assert "Lurker" in detected() and in_panel(wall, "blocks_sight") is False
    twin = yard.place("Twin", wall.data, (0, -9, 0))
    assert not can_remove(wall, "blocks_sight")
    bpy.data.objects.remove(twin)
    ops.reset_setting(setting="blocks_sight")
    assert "Lurker" not in detected() and in_panel(wall, "blocks_sight") is True


def test_one_bad_setting_does_not_hide_the_others_from_the_panel(stage):
    obj = camera(stage, role="observer", cone_range=12, cone_angle="wide")
    assert (role_of(obj), in_panel(obj, "cone_range"), in_panel(obj, "cone_angle")) == ("observer", 12, 90)


@pytest.mark.parametrize("place", ["data", "capitals"])
def test_adding_a_sense_keeps_those_that_custom_properties_give(stage, settled, select, place):
    camera(stage, place=place, role="observer", cone_range=12, senses=[{"kind": "strip", "range": 5}])
    select("Camera")
    for _ in range(2):
        ops.add_sense(kind="cone")
    assert sorted(ranges(settled())["Camera"]) == [5, 7.5, 7.5, 12]
