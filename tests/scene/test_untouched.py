"""However a read ends, the scene is as it was."""

import bpy
import pytest
from scene.building import collection, key, layer, material, scatter, wall
from scene.reading import read

from addon.core.errors import SightlineError
from addon.scene.reader import ReadOptions, SceneReader


@pytest.fixture
def workbench(stage):
    """A scene in the middle of being worked on."""
    key(guard := stage.observer(), "location", {1: (0, 0, 0), 50: (9, 0, 0)})
    key(guard.sightline, "cone_range", {1: 5, 50: 9})
    key(hull := wall(stage, "UCX_Gate"), "location", {1: (0, 0, 0), 50: (9, 0, 0)})
    hull.hide_viewport = True
    scatter(stage, "Scatter", [(0, 0, 0)]).hide_set(True)
    collection("Off", wall(stage, "Clip-colonly"), wall(stage), parent=stage.scene.collection).hide_viewport = True
    collection("Shut", scatter(stage, "Rocks", [(0, 0, 0)]), parent=stage.scene.collection)
    layer("Shut").hide_viewport = True
    material("Stone", floor := stage.floor())
    stage.scene.frame_set(7, subframe=0.5)
    # Neither is keyed yet, so a change of frame would lose them.
    guard.location.y, guard.sightline.cone_range = 3, 20
    floor.select_set(True)
    bpy.context.view_layer.objects.active = floor
    bpy.ops.object.mode_set(mode="EDIT")
    return stage


def state():
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    view_layer.update()
    return {
        "frame": scene.frame_current_final,
        "active": view_layer.objects.active,
        "objects": [
            (
                o.name,
                o.mode,
                o.select_get(),
                o.hide_get(),
                o.hide_viewport,
                o.visible_get(),
                o.location[:],
                list(o.keys()),
            )
            for o in bpy.data.objects
        ],
        "range": bpy.data.objects["Guard"].sightline.cone_range,
        "groups": [owner.is_property_set("sightline") for owner in (*bpy.data.objects, *bpy.data.materials)],
        "collections": [
            (c.collection.hide_viewport, c.hide_viewport, c.exclude) for c in view_layer.layer_collection.children
        ],
        "data": [len(kind) for kind in (bpy.data.meshes, bpy.data.materials, bpy.data.scenes)],
        "handlers": list(bpy.app.handlers.frame_change_post),
        "dirty": bpy.data.is_dirty,
    }


@pytest.mark.parametrize("frames", [None, range(1, 30)])
def test_a_finished_read_changes_nothing(workbench, frames):
    before = state()
    assert {part.name for part in read(frames=frames).parts} >= {"Scatter", "Rocks", "Clip-colonly"}
    assert state() == before


def test_the_scene_is_as_it_was_between_steps_and_after_cancelling(workbench):
    before, work = state(), SceneReader().read(workbench.scene, ReadOptions(frames=range(1, 40_000)))
    for _ in range(3):
        next(work)
        assert state() == before
    work.close()
    assert state() == before


def test_a_failed_read_changes_nothing(workbench):
    key(workbench.target(), '["sightline_loudness"]', {10: 1.0, 20: -5.0})
    before = state()
    with pytest.raises(SightlineError, match="loudness"):
        read(frames=range(1, 30))
    assert state() == before
