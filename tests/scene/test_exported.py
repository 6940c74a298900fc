"""A level means the same after a trip through an exporter, or says that it may not."""

import bpy
import pytest
from scene.building import collection, key, placer, wall
from scene.reading import MOVEMENT, NEITHER, SIGHT, blocks, box_of, read_file, warned

from addon.scene.files.checks import usd_module


def through_fbx(stage, **options):
    bpy.ops.export_scene.fbx(filepath=str(stage.folder / "level.fbx"), use_custom_props=True)
    return read_file(stage.folder / "level.fbx", **options)


def through_usd(stage, **options):
    bpy.ops.wm.usd_export(filepath=str(stage.folder / "level.usda"), export_animation="frames" in options)
    return read_file(stage.folder / "level.usda", **options)


@pytest.mark.parametrize("trip", [through_fbx, through_usd])
def test_a_zone_made_from_an_empty_keeps_its_scale(stage, trip):
    stage.place("Spawn", role="zone").scale = (2, 3, 1)
    assert trip(stage).zones[0].half_size == pytest.approx((2, 3, 1))


@pytest.mark.parametrize("named", [True, False])
def test_each_object_in_an_fbx_plays_the_action_named_after_it_or_warns(stage, named):
    for number, (name, x) in enumerate({"G1": 8, "G10": -8}.items()):
        guard = stage.observer(name, cone_range=1)
        key(guard, "location", {1: (x, 0, 0), 9: (x, 5, 0)})
        guard.animation_data.action.name = f"Patrol {name if named else number}"
    snapshot = through_fbx(stage)
    if named:
        assert [guard.position[0] for guard in snapshot.observers] == pytest.approx([8, -8])
    ambiguous = set() if named else {("ambiguous_animation", name) for name in ("G1", "G10")}
    assert warned(snapshot) == {("animation_not_baked", "G1"), *ambiguous}


def test_collision_names_hold_inside_an_fbx_prefab(stage):
    placer(stage, "Hut", collection("Kit", wall(stage), wall(stage, "UCX_Wall_01")))
    snapshot = through_fbx(stage)
    found = {row.object.split("|")[1]: blocks(snapshot, row.object) for row in snapshot.intake if "|" in row.object}
    assert found == {"Wall": SIGHT, "UCX_Wall_01": MOVEMENT}


@pytest.mark.skipif(not usd_module("Usd"), reason="this Blender lacks USD's Python modules")
def test_a_usd_mesh_with_children_keeps_its_name_settings_and_animation(stage):
    stage.scene.frame_end = 5
    glass = wall(stage, "Glass Door", blocks_sight=False)
    stage.box("Knob", (-1, -1, -1), (1, 1, 1)).parent = glass
    guard = stage.box("Guard", (-1, -1, 0), (1, 1, 2), role="observer")
    wall(stage, "Hat").parent = guard
    key(guard, "location", {1: (0, 0, 1), 5: (4, 0, 1)})
    wall(stage, "Tree_LOD1.001")
    snapshot = through_usd(stage, frames=range(1, 6, 4))
    assert [blocks(snapshot, name) for name in ("Glass Door", "Hat", "Tree_LOD1.001")] == [MOVEMENT, NEITHER, NEITHER]
    assert box_of(snapshot.parts, "Glass Door") == [-2, 1.9, 0, 2, 2.1, 3]
    assert box_of(snapshot.parts, "Knob") == [-1, 1, 0.5, 1, 3, 2.5]
    assert [(seen.name, seen.position[0]) for frame in snapshot.frames for seen in frame.observers] == [
        ("Guard", 0),
        ("Guard", pytest.approx(4)),
    ]
