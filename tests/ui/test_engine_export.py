"""The button Export for Engine."""

import json

import bpy
import pytest
from scene.test_untouched import state, workbench  # noqa: F401 (a fixture)

import addon
from addon.scene.properties.values import value_in_force

ops = bpy.ops.sightline


def test_it_exports_the_scene_as_it_stands_and_leaves_it_so(workbench):  # noqa: F811
    workbench.target()
    before, own = state(), addon.bake().data
    assert ops.export_engine(folder=str(workbench.folder)) == {"FINISHED"}
    assert state() == before
    assert "UNDO" not in ops.export_engine.bl_options
    again = addon.bake(workbench.folder / "Scene.glb").data
    assert again["markers"] == own["markers"] and again["detections"] == own["detections"] != []


def test_a_laid_patrol_is_exported_beside_the_level_and_the_bake_on_show_stays_current(yard, select, settled):
    yard.place("Post 1", at=(3, 1, 0))
    yard.place("Post 2", at=(3, 6, 0))
    select("Post 1", "Post 2", "Guard")
    ops.make_patrol(speed=6, pause=0.2)
    level = yard.save(config="[bake]\nexposure = false\nsightlines = 0\nangles = 0")
    ops.bake()
    ops.export_engine()
    assert not settled().range_outdated
    own, again = (addon.bake(file).data for file in (level, yard.folder / "level-export" / "level.glb"))
    assert len(own["timeline"]) > 1 and again["timeline"] == own["timeline"]


def test_a_refusal_is_a_message(yard):
    yard.save()
    with pytest.raises(RuntimeError, match="Choose another folder"):
        ops.export_engine(folder="//")


def test_the_panel_keeps_the_choices_of_a_file_that_godot_wrote_back(stage, settled):
    senses = [{"kind": 1.0, "range": 4.0, "shape": 1.0}]
    nodes = [{"name": "Guard", "extras": {"sightline": {"role": 1.0, "senses": senses}}}]
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes}
    (file := stage.folder / "back.gltf").write_text(json.dumps(document))
    bpy.context.view_layer.update()
    bpy.ops.import_scene.gltf(filepath=str(file))
    bpy.context.view_layer.update()
    # Drawing the panel reads these, and Blender 4 then deletes a value of the wrong type.
    panel = bpy.data.objects["Guard"].sightline
    assert value_in_force(panel, "role") == "observer" and all(row.shape for row in panel.senses)
    (guard,) = settled().result.snapshot.observers
    assert [(sense.kind, sense.shape) for sense in guard.senses] == [("strip", "round")]
