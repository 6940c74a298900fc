"""Give Role on a character."""

import math

import bpy
import pytest
from mathutils import Matrix
from scene.building import collection, placer
from scene.reading import read
from scene.rigs import LIMBS, MIXAMO, attach, boxes, rig

TURN = Matrix.Rotation(math.radians(90), 4, "Z")


def assert_faces(select, name, forward):
    select(name)
    bpy.ops.sightline.set_role(role="observer")
    snapshot = read()
    (guard,) = snapshot.observers
    assert [*guard.forward, *guard.up, *guard.eye] == pytest.approx([*forward, 0, 0, 1, 0, 0, 1.6], abs=0.01)
    assert (snapshot.warnings, snapshot.parts) == ((), ())


@pytest.mark.parametrize("name", ["Rig", "Skin", "Root"])
@pytest.mark.parametrize("own_axes", [Matrix(), MIXAMO, TURN, TURN @ MIXAMO, TURN @ TURN])
def test_a_rig_faces_across_its_shoulders(stage, select, own_axes, name):
    attach(rig(stage, own_axes), stage.place("Root")).parent.matrix_world = TURN
    assert_faces(select, name, (1, 0, 0))


def test_a_mirrored_rig_faces_the_same_way(stage, select):
    rig(stage).scale.x = -1
    assert_faces(select, "Rig", (0, -1, 0))


@pytest.mark.parametrize("own_axes", [Matrix(), MIXAMO])
def test_a_rig_without_sides_faces_as_most_do(stage, select, own_axes):
    for bone in rig(stage, own_axes).data.bones:
        bone.name = "Bone"
    assert_faces(select, "Rig", (0, -1, 0))


def test_a_prefab_of_a_rig(stage, select):
    placer(stage, "Guard", collection("Figure", rig(stage, MIXAMO), bpy.data.objects["Skin"]))
    assert_faces(select, "Guard", (0, -1, 0))


@pytest.mark.parametrize(("own_axes", "forward"), [(Matrix(), (0, 1, 0)), (MIXAMO, (0, -1, 0))])
def test_a_plain_mesh_keeps_its_default_unless_an_importer_stood_it_up(stage, select, own_axes, forward):
    boxes(stage, "Statue", LIMBS.values(), own_axes)
    assert_faces(select, "Statue", forward)


def test_a_forward_that_is_set_stays(stage, select):
    rig(stage, forward="-X")
    assert_faces(select, "Rig", (-1, 0, 0))


@pytest.mark.parametrize("own_axes", [Matrix(), MIXAMO])
@pytest.mark.parametrize("kind", ["fbx", "gltf"])
def test_a_rig_that_an_importer_made(stage, select, kind, own_axes):
    if kind == "gltf" and bpy.app.version < (4, 3):
        pytest.skip("bpy 4.2 crashes at exit after a glTF export")
    rig(stage, own_axes)
    path = str(stage.folder / ("rig.fbx" if kind == "fbx" else "rig.glb"))
    getattr(bpy.ops.export_scene, kind)(filepath=path)
    bpy.data.batch_remove(bpy.data.objects)
    getattr(bpy.ops.import_scene, kind)(filepath=path)
    assert_faces(select, "Rig", (0, -1, 0))
