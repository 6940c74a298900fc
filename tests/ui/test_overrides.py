"""Edits to a library override do what they do to any object, and are still there when the file is opened again."""

import bpy
import pytest

from addon.core.settings import table
from addon.core.settings.senses import senses_of
from addon.scene.properties import groups
from addon.scene.properties.values import can_remove, stored_values

ops = bpy.ops.sightline


def senses(owner):
    return {sense.name: sense for sense in senses_of(stored_values(owner))}


def overridden(stage):
    """Links the file's guard into a new level in centimetres, and returns its override, selected."""
    library = stage.save("guards")
    bpy.ops.wm.read_homefile(use_empty=True)
    stage.scene.unit_settings.scale_length = 0.01
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Guard"]
    stage.scene.collection.objects.link(linked.objects[0])
    own = linked.objects[0].override_hierarchy_create(stage.scene, bpy.context.view_layer, do_fully_editable=True)
    own.select_set(True)
    bpy.context.view_layer.objects.active = own
    return own


def reopened(stage):
    bpy.ops.wm.open_mainfile(filepath=str(stage.save()))
    return bpy.data.objects["Guard", None]


def on_a_plain_guard(edit):
    """The senses that an edit leaves a guard of this file with."""
    ops.add_observer(preset="thief")
    edit()
    return senses(bpy.context.object)


def test_every_length_can_be_edited_in_centimetres(stage):
    ops.add_observer(preset="thief")
    guard = overridden(stage)
    ops.add_sense(kind="cone")

    def lengths(owner):
        every = (owner.sightline, *owner.sightline.senses)
        return [(group, name) for group in every for name, setting in group.settings.items() if setting.unit == "m"]

    for number, (group, name) in enumerate(lengths(guard), 1):
        shown = groups.shown(group, name)
        assert not group.is_property_readonly(shown), name
        setattr(group, shown, 10 * number)
    assert not guard.sightline.senses[-1].is_property_readonly("name")
    stored = [getattr(group, name) for group, name in lengths(reopened(stage))]
    assert len(stored) > 30 and stored == pytest.approx([number / 10 for number in range(1, len(stored) + 1)])


def copy_from_a_new(preset):
    guard = bpy.context.object
    ops.add_observer(preset=preset)
    bpy.context.object.name = "Source"
    guard.select_set(True)
    ops.copy_settings()
    bpy.context.view_layer.objects.active = guard


EDITS = {
    "another preset": lambda: ops.apply_preset(preset="sniper"),
    "and back": lambda: (ops.apply_preset(preset="turret"), ops.apply_preset(preset="thief")),
    "copy": lambda: copy_from_a_new("camera"),
    "copy the same": lambda: copy_from_a_new("thief"),
    "remove a main sense": lambda: ops.remove_sense(kind="hearing"),
    "remove an extra sense": lambda: ops.remove_sense(index=1),
    "add and remove": lambda: (ops.add_sense(kind="cone"), ops.add_sense(kind="cone"), ops.remove_sense(index=3)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_operator_leaves_an_override_the_senses_that_it_leaves_any_object(stage, edit):
    expected = on_a_plain_guard(EDITS[edit])
    bpy.ops.wm.read_homefile(use_empty=True)
    ops.add_observer(preset="thief")
    guard = overridden(stage)
    EDITS[edit]()
    assert senses(guard) == expected
    assert senses(reopened(stage)) == expected


def test_a_linked_custom_property_is_overruled_or_else_named(stage, capfd):
    ops.add_observer()
    bpy.context.object["sightline_strip_range"] = 4.0
    bpy.context.object["sightline_senses"] = [{"kind": "cone", "name": "far", "range": 40}]
    guard = overridden(stage)
    ops.apply_preset(preset="camera")
    assert "keeps the senses that custom properties give it" in capfd.readouterr().out
    assert set(senses(guard)) == set(senses(reopened(stage))) == {"cone", "far"}


def test_no_role_lasts_and_a_linked_setting_offers_no_unset(stage):
    ops.add_observer()
    bpy.context.object.sightline.blocks_sight = True
    guard = overridden(stage)
    guard.sightline.one_sided = True
    assert can_remove(guard, "one_sided") and not can_remove(guard, "blocks_sight")
    ops.set_role(role=table.NO_ROLE)
    assert stored_values(reopened(stage))["role"] == table.NO_ROLE


def test_a_linked_object_in_the_selection_is_named(stage, capfd):
    ops.add_observer()
    linked = overridden(stage).override_library.reference
    if linked not in stage.scene.objects.values():
        stage.scene.collection.objects.link(linked)
    linked.select_set(True)
    ops.apply_preset(preset="sniper")
    assert 'Linked from another file, and left as before: "Guard"' in capfd.readouterr().out


def test_the_lists_of_an_overridden_scene_are_refused(stage):
    ops.add_rule()
    stage.scene.name = "Theirs"
    library = stage.save("scenes")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.scenes = ["Theirs"]
    operators = (ops.add_rule, ops.add_route, ops.agent_preset)
    assert all(operator.poll() for operator in operators)
    if not (scene := linked.scenes[0].override_create()):
        pytest.skip("This Blender makes no override of a scene")
    with bpy.context.temp_override(scene=scene):
        assert not any(operator.poll() for operator in (*operators, ops.remove_rule))
