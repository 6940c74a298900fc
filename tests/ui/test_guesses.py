"""The list of guesses, and the clicks that settle them."""

import bpy
import pytest
from scene.building import collection, material, placer, wall

from addon.scene.properties.values import stored_values
from addon.ui.wording import guess_sentence


def glass(name, *objects, alpha=0.1):
    made = material(name, *objects)
    made.use_nodes = True
    made.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = alpha
    return made


@pytest.fixture
def listed(settled):
    return lambda: [(row.guess.name, len(row.objects)) for row in settled().display.listing.guesses.rows]


def blocks(session, name):
    entry = session.display.listing.intake_of[name]
    return entry.blocks_sight, entry.blocks_movement


def test_doubts_come_first_and_a_shared_material_has_one_row(yard, listed, settled):
    glass("Pane", *(wall(yard, f"Window {at}", 7 + at / 2) for at in range(3)))
    wall(yard, "Trigger", -6)
    wall(yard, "Navmesh", -7)
    assert listed() == [("Navmesh", 1), ("Pane", 3), ("Trigger", 1)]
    assert [guess_sentence(row.guess) for row in settled().display.listing.guesses.rows] == [
        "Taken as solid, though named like a navmesh. If overruled, it is the navmesh.",
        "See-through: it does not block sight.",
        "A trigger, by its name: it blocks nothing.",
    ]
    yard.scene.sightline_view.guess_search = "see"
    assert [[row.guess.name for row in rows] for rows in settled().display.listing.guesses_found] == [["Pane"]]
    bpy.ops.sightline.select_guess(kind="material", name="Pane")
    assert {each.name for each in bpy.context.selected_objects} == {"Window 0", "Window 1", "Window 2"}


@pytest.mark.parametrize("overrule", [False, True])
@pytest.mark.parametrize(
    ("kind", "name"),
    [("object", name) for name in ("Trigger", "Clip", "Sky", "UCX_Rock", "Rock_LOD1", "Navmesh", "A-navmesh")]
    + [("material", name) for name in ("water", "tools/toolsplayerclip", "Glass", "collision")],
)
def test_one_click_settles_a_guess_and_only_overruling_changes_the_bake(yard, listed, settled, kind, name, overrule):
    thing = wall(yard, name if kind == "object" else "Thing")
    holder = thing if kind == "object" else material(name, thing)
    before = blocks(settled(), thing.name)
    assert listed() == [(name, 1)]
    bpy.ops.sightline.settle_guess(kind=kind, name=name, overrule=overrule)
    assert listed() == []
    assert stored_values(holder)
    assert (blocks(settled(), thing.name) != before) == overrule


def test_overruling_glass_hides_the_player_and_ends_the_warning_until_it_is_undone(yard, detected, settled, listed):
    glass("Pane", wall(yard, "Window"))
    assert "Player" in detected()
    assert "see_through" in [warning.code for warning in settled().result.warnings]
    bpy.ops.ed.undo_push()
    bpy.ops.sightline.settle_guess("EXEC_DEFAULT", True, kind="material", name="Pane", overrule=True)
    assert "Player" not in detected()
    assert "see_through" not in [warning.code for warning in settled().result.warnings]
    bpy.ops.ed.undo()
    assert "Player" in detected()
    assert listed() == [("Pane", 1)]


def test_a_guess_inside_a_prefab_is_stored_once_on_its_own_object(yard, listed):
    trigger = wall(yard, "Trigger")
    prefab = collection("Door", trigger)
    doors = [placer(yard, f"Door {at}", prefab, (at, 0, 0)) for at in range(2)]
    assert listed() == [("Trigger", 2)]
    bpy.ops.sightline.settle_guess(name="Trigger")
    assert stored_values(trigger) == {"blocks_sight": False, "blocks_movement": False}
    assert not any(map(stored_values, doors))
    assert listed() == []


def test_confirm_all_settles_one_convention(yard, listed):
    for at in range(12):
        wall(yard, f"UCX_Rock_{at}")
    wall(yard, "Trigger")
    bpy.ops.sightline.confirm_guesses(convention="collision")
    assert listed() == [("Trigger", 1)]


def test_linked_data_is_refused_with_an_entry_that_works_in_the_config_file(yard, listed, detected):
    name, library = 'Pane "A" [old]', str(yard.folder / "kit.blend")
    made = glass(name)
    bpy.data.libraries.write(library, {made})
    bpy.data.materials.remove(made)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.materials = [name]
    wall(yard, "Window").data.materials.append(linked.materials[0])
    with pytest.raises(RuntimeError, match=r"linked from kit\.blend") as refusal:
        bpy.ops.sightline.settle_guess(kind="material", name=name, overrule=True)
    assert "Player" in detected()
    yard.save(config=str(refusal.value).partition("config file:")[2])
    bpy.ops.sightline.bake()
    assert listed() == []
    assert "Player" not in detected()


def test_a_name_without_a_guess_is_refused(yard):
    with pytest.raises(RuntimeError, match='no guess about the object "Wall"'):
        bpy.ops.sightline.settle_guess(name="Wall")
