"""Faces are read where Blender draws them, however they were made."""

import random

import bpy
import bmesh
import numpy as np
import pytest
from scene.building import add_nodes, collection, curve, layer, mesh, placer, scatter, wall
from scene.reading import BOTH, assert_same_triangles, blocks, box_of, drawn_by_blender, read, read_file, reopened

from addon.core.geometry.triangles import flatten, normals

POINTS = [(0, 0, 0), (5, 0, 0), (0, 7, 1)]


def modified(stage):
    made = wall(stage)
    made.modifiers.new("Array", "ARRAY").count = 3
    made.modifiers.new("Smooth", "SUBSURF")
    return made


def text(stage):
    data = bpy.data.curves.new("Sign", "FONT")
    data.body, data.extrude = "TL", 0.1
    return stage.place("Sign", data)


def metaballs(stage):
    data = bpy.data.metaballs.new("Blob")
    data.elements.new()
    return stage.place("Blob", data)


def swept_curve(stage):
    def build(node, geometry):
        return node("CurveToMesh", Curve=geometry, Profile_Curve=node("CurvePrimitiveCircle"))

    return add_nodes(curve(stage, "Pipe", POINTS), build)


def instancing_on(kind):
    def make(stage):
        carrier = mesh(stage, "Carrier", POINTS, [(0, 1, 2)])
        carrier.instance_type, carrier.show_instancer_for_viewport = kind, False
        wall(stage).parent = carrier
        return carrier

    return make


def particles(stage):
    ground = stage.floor()
    ground.modifiers.new("Rocks", "PARTICLE_SYSTEM")
    settings = ground.particle_systems[0].settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 5, "OBJECT", wall(stage)
    return ground


def shape_keyed(stage):
    made = wall(stage)
    made.shape_key_add()
    bent = made.shape_key_add()
    bent.data[0].co.x, bent.value = -9, 1
    return made


MAKERS = {
    "modifiers": modified,
    "shape keys": shape_keyed,
    "curve": lambda stage: curve(stage, "Rail", POINTS, bevel=0.2),
    "text": text,
    "metaballs": metaballs,
    "nodes on a curve": swept_curve,
    "scattered geometry": lambda stage: scatter(stage, "Scatter", POINTS),
    "scattered object": lambda stage: scatter(stage, "Scatter", POINTS, modified(stage)),
    "scattered text": lambda stage: scatter(stage, "Scatter", POINTS, text(stage)),
    "scattered scatter": lambda stage: scatter(stage, "Scatter", POINTS, scatter(stage, "Inner", POINTS)),
    "scattered prefab": lambda stage: scatter(stage, "Scatter", POINTS, collection("Kit", wall(stage), text(stage))),
    "on vertices": instancing_on("VERTS"),
    "on faces": instancing_on("FACES"),
    "particles": particles,
}


def nest(stage, times):
    for depth in range(times):
        kit = collection(f"Kit {depth}", *stage.scene.objects)
        kit.instance_offset = (1, 2, 0.5)
        placer(stage, f"Copy {depth}", kit, (3, 0, 0)).rotation_euler = (0.1, 0.2, 0.3)
        placer(stage, f"Mirror {depth}", kit, (0, -20, 0)).scale = (-1, 2, 1)


@pytest.mark.parametrize(
    ("maker", "depth"), [(maker, depth) for maker in MAKERS for depth in (0, 2) if (maker, depth) != ("metaballs", 2)]
)
def test_faces_are_those_that_blender_draws(stage, maker, depth):
    made = MAKERS[maker](stage)
    made.location, made.rotation_euler = (4, 5, 6), (0.3, 0, 1)
    nest(stage, depth)
    assert_same_triangles(reopened(stage).parts, drawn_by_blender())


@pytest.mark.parametrize("way", ["eye", "collection's eye", "disabled", "collection disabled"])
@pytest.mark.parametrize("depth", [0, 1])
@pytest.mark.parametrize("maker", ["modifiers", "curve", "scattered geometry"])
def test_hidden_and_disabled_objects_keep_their_place_and_modifiers(stage, maker, depth, way):
    MAKERS[maker](stage).location = (4, 5, 6)
    nest(stage, depth)
    expected = drawn_by_blender()
    group = collection("Group", *stage.scene.objects, parent=stage.scene.collection, blocks_sight=True)
    layer("Group").hide_viewport = way == "collection's eye"
    group.hide_viewport = way == "collection disabled"
    for obj in group.objects:
        obj.hide_set(way == "eye")
        obj.hide_viewport = way == "disabled"
    assert_same_triangles(reopened(stage).parts, expected)


@pytest.mark.parametrize("seed", range(12))
def test_any_nesting_of_prefabs_and_scatters_is_read_as_drawn(stage, seed):
    chance, kits = random.Random(seed), []
    for number in range(4):
        members = [wall(stage), scatter(stage, "Scatter", POINTS[:2], chance.choice([None, *kits]))]
        members += [placer(stage, "Copy", kit) for kit in chance.sample(kits, min(len(kits), 2))]
        for member in members:
            member.location, member.rotation_euler = ([chance.uniform(-3, 3) for _ in "xyz"] for _ in range(2))
            member.hide_viewport = number < 3 and chance.random() < 0.2
        if number < 3:
            chance.shuffle(members)
            kits.append(collection("Kit", *members[1:]))
            collection("Inner", members[0], parent=kits[-1]).hide_viewport = chance.random() < 0.3
    assert_same_triangles(reopened(stage).parts, drawn_by_blender())


def test_a_mirrored_object_keeps_its_faces_outward(stage):
    stage.box("Crate", (-1, -1, -1), (1, 1, 1)).scale = (-1, 1, 1)
    corners = flatten(read().parts).corners
    assert ((normals(corners) * corners.mean(axis=1)).sum(axis=1) > 0).all()


def test_unit_scale_moves_geometry_and_markers_but_not_settings(stage):
    stage.box("Wall", (0, 0, 0), (400, 20, 300))
    stage.observer(at=(100, 0, 0), cone_range=9)
    stage.scene.unit_settings.scale_length = 0.01
    snapshot = read()
    assert box_of(snapshot.parts) == [0, 0, 0, 4, 0.2, 3]
    assert (snapshot.observers[0].eye, snapshot.observers[0].senses[0].range) == ((1, 0, 1.6), 9)
    assert box_of(read(unit_scale=0.02).parts) == [0, 0, 0, 8, 0.4, 6]


def test_edit_mode_is_read_as_edited_and_left_on(stage):
    edited = bpy.context.view_layer.objects.active = wall(stage)
    stage.place("Twin", edited.data, (10, 0, 1.5))
    placer(stage, "Copy", collection("Kit", stage.place("Triplet", edited.data)), (20, 0, 1.5))
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(edited.data).verts:
        vertex.co.z += 10
    bmesh.update_edit_mesh(edited.data)
    snapshot = read()
    assert [box_of(snapshot.parts, name)[5] for name in ("Wall", "Twin", "Copy")] == [13, 13, 13]
    assert edited.mode == "EDIT"


def test_each_scene_is_a_level_of_its_own(stage):
    wall(stage)
    other, moved = bpy.data.scenes.new("Night"), wall(stage, "UCX_Gate", y=8)
    stage.scene.collection.objects.unlink(moved)
    other.collection.objects.link(moved)
    moved.hide_viewport, other.unit_settings.scale_length = True, 2
    path = stage.save()
    assert [part.name for part in read_file(path).parts] == ["Wall"]
    assert box_of(read_file(path, scene="Night").parts) == [-4, 15.8, 0, 4, 16.2, 6]


def test_a_background_scene_is_part_of_the_level(stage):
    backdrop = bpy.data.scenes.new("Backdrop")
    collection("Town", wall(stage), scatter(stage, "Scatter", POINTS), parent=backdrop.collection)
    stage.scene.background_set = backdrop
    assert_same_triangles(reopened(stage).parts, drawn_by_blender())


def link_kit(stage):
    """Leaves a scene with nothing in it but a linked collection to use."""
    hull = wall(stage, "UCX_Wall")
    hull.hide_viewport = True
    hull.modifiers.new("Array", "ARRAY")
    guard = stage.observer()
    guard.sightline.cone_range = 7
    bpy.data.libraries.write(str(stage.folder / "kit.blend"), {collection("Kit", wall(stage), hull, guard)})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(stage.folder / "kit.blend"), link=True) as (_, linked):
        linked.collections = ["Kit"]
    return linked.collections[0]


def test_a_linked_prefab_brings_its_hulls_and_its_settings(stage):
    placer(stage, "Post", link_kit(stage), (0, 10, 0))
    snapshot = reopened(stage)
    assert blocks(snapshot, "Post") == BOTH
    assert box_of([part for part in snapshot.parts if part.surfaces[0].blocks_movement]) == [-2, 11.9, 0, 6, 12.1, 3]
    assert [(observer.name, observer.senses[0].range) for observer in snapshot.observers] == [("Post/Guard", 7)]


def test_a_library_override_keeps_its_own_place_and_settings(stage):
    linked = link_kit(stage)
    stage.scene.collection.children.link(linked)
    kit = linked.override_hierarchy_create(stage.scene, bpy.context.view_layer, do_fully_editable=True)
    if linked in stage.scene.collection.children[:]:
        stage.scene.collection.children.unlink(linked)
    guard = kit.objects["Guard"]
    guard.location.x, guard.sightline.cone_range = 3, 12
    (observer,) = reopened(stage).observers
    assert (observer.name, observer.position, observer.senses[0].range) == ("Guard", (3, 0, 0), 12)


def test_a_linked_object_is_told_from_its_local_namesake(stage):
    kit = link_kit(stage)
    stage.scene.collection.children.link(kit)
    stage.observer(cone_range=3)
    assert [observer.name for observer in reopened(stage).observers] == ["Guard", "Guard (kit.blend)"]


def test_copies_of_a_mesh_share_it_and_nothing_can_be_written_to(stage):
    stage.place("Twin", wall(stage).data, (10, 0, 0))
    first, second = read().parts
    assert first.mesh is second.mesh
    for array, kind in ((first.mesh.vertices, np.float32), (first.matrices, np.float64)):
        assert array.dtype == kind
        assert not array.flags.writeable
