"""What blocks sight and movement, and which source has the last word."""

from collections import Counter
from dataclasses import astuple

import bpy
import pytest
from scene.building import add_nodes, collection, flagged, layer, material, placer, scatter, wall
from scene.reading import BOTH, MOVEMENT, NEITHER, SIGHT, blocks, box_of, entry, read, reopened, warned

from addon.core.errors import SightlineError
from addon.core.geometry.triangles import flatten
from addon.core.snapshot import Surface


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (MOVEMENT, "UCX_Fence UBX_a_01 usp_b UCP_c.002 a-colonly b_COLONLY c$convcolonly.001 UCX_d_LOD1 g-colonly2"),
        (NEITHER, "a_LOD1 b_lod12.001 c-noimp d_NoImp e$noimp f-navmesh"),
        (BOTH, "a_LOD0 b_LOD00 c-col d-convcol MyUCX_e UCXf colonly h_LOD navmesh noimp-i"),
    ],
)
def test_engine_names_decide_what_has_no_setting(stage, flags, names):
    for name in names.split():
        wall(stage, name)
    snapshot = read()
    assert {name: blocks(snapshot, name) for name in names.split()} == dict.fromkeys(names.split(), flags)


@pytest.mark.parametrize(
    ("hull", "render"),
    [("UCX_Wall", "Wall"), ("ubx_wall_03.001", "WALL.002"), ("UCX_Wall_01", "Wall_01"), ("UCX_Wall_00", "Wall_LOD0")],
)
def test_a_hull_takes_over_movement_from_the_mesh_it_is_named_after(stage, hull, render):
    for name in (hull, render, "Wallpaper"):
        wall(stage, name)
    snapshot = read()
    assert [blocks(snapshot, name) for name in (hull, render, "Wallpaper")] == [MOVEMENT, SIGHT, BOTH]


def test_a_hull_that_is_not_in_the_level_takes_over_nothing(stage):
    wall(stage)
    collection("Old", wall(stage, "UCX_Wall"), parent=stage.scene.collection)
    layer("Old").exclude = True
    placer(stage, "Copy", collection("Kit", wall(stage, "UCX_Wall_01")))
    assert blocks(read(), "Wall") == BOTH


def test_sight_can_use_collision_meshes(stage):
    names = ("Wall", "UCX_Wall", "Clip-colonly", "Crate")
    for name in names:
        wall(stage, name)
    stage.scene.sightline.bake.collision_sight = True
    snapshot = read()
    assert [blocks(snapshot, name) for name in names] == [NEITHER, BOTH, BOTH, BOTH]


def test_cutters_and_outlines_do_not_block_but_a_hull_shown_as_wire_does(stage):
    cut = wall(stage)
    cut.modifiers.new("Door", "BOOLEAN").object = stage.box("Door", (-1, 1, -1), (0, 3, 2))
    windows = cut.modifiers.new("Windows", "BOOLEAN")
    windows.operand_type = "COLLECTION"
    windows.collection = collection(
        "Cutters", stage.box("Window", (1, 1, 1), (1.5, 3, 2)), parent=stage.scene.collection
    )
    wall(stage, "Wire").display_type = wall(stage, "UCX_Clip").display_type = "WIRE"
    wall(stage, "Bounds").display_type = "BOUNDS"
    snapshot = read()
    assert {part.name for part in snapshot.parts} == {"Wall", "UCX_Clip"}
    assert entry(snapshot, "Window").why == "a Boolean cutter"


@pytest.mark.parametrize(
    ("name", "settings", "config", "flags"),
    [
        ("Wall", {}, None, NEITHER),
        ("Wall", {"role": "none"}, None, NEITHER),
        ("Wall-colonly", {}, None, MOVEMENT),
        ("Wall", {"blocks_sight": False}, None, MOVEMENT),
        ("Wall", {"blocks_movement": True}, None, BOTH),
        ("Wall", {}, '[[geometry]]\nname = "W*"\nblocks_movement = false', SIGHT),
    ],
)
def test_a_disabled_object_counts_only_as_a_collision_mesh_or_with_a_setting(stage, name, settings, config, flags):
    wall(stage, name, **settings).hide_viewport = True
    assert blocks(reopened(stage, config), name) == flags


def test_a_disabled_hull_follows_its_disabled_parent(stage):
    parent, hull = stage.place("Door", at=(10, 0, 0)), wall(stage, "UCX_Gate")
    hull.parent = parent
    parent.hide_viewport = hull.hide_viewport = True
    assert box_of(reopened(stage).parts) == [8, 1.9, 0, 12, 2.1, 3]


def test_a_disabled_placer_places_nothing(stage):
    kit = collection("Kit", wall(stage, "UCX_Gate"), stage.observer())
    placer(stage, "Post", kit).hide_viewport = True
    snapshot = reopened(stage)
    assert (snapshot.parts, snapshot.observers, entry(snapshot, "Post").why) == ((), (), "disabled in viewports")


def test_an_excluded_collection_never_counts_and_its_mistakes_do_not_matter(stage):
    inside = (wall(stage, blocks_sight=True), stage.observer(cone_rnage=3), wall(stage, "UCX_Gate"))
    collection("Old", *inside, parent=stage.scene.collection)
    layer("Old").exclude = True
    snapshot = reopened(stage, '[[geometry]]\nname = "Wall"\nblocks_sight = true')
    assert (snapshot.parts, snapshot.observers) == ((), ())
    assert "excluded" in entry(snapshot, "Wall").why


def test_an_object_counts_if_any_of_its_collections_does(stage):
    shared = wall(stage)
    collection("Old", shared, parent=stage.scene.collection)
    collection("Off", parent=stage.scene.collection).objects.link(shared)
    stage.scene.collection.objects.link(shared)
    layer("Old").exclude = bpy.data.collections["Off"].hide_viewport = True
    assert blocks(reopened(stage), "Wall") == BOTH


SOURCES = ["config", "material", "panel", "property", "collection", "outer collection"]


@pytest.mark.parametrize("value", [True, False])
@pytest.mark.parametrize("first", SOURCES)
def test_the_first_source_that_sets_a_flag_decides(stage, first, value):
    made = wall(stage, "Wall_LOD1" if value else "Wall")
    outer = collection("Outer", parent=stage.scene.collection)
    owners = {
        "material": material("Paint", made),
        "property": made,
        "collection": collection("Inner", made, parent=outer),
        "outer collection": outer,
    }
    config = None
    for source in SOURCES[SOURCES.index(first) :]:
        flag = value == (source == first)
        if source == "config":
            config = f'[[geometry]]\nname = "Wall*"\nblocks_sight = {str(flag).lower()}'
        elif source == "panel":
            made.sightline.blocks_sight = flag
        else:
            flagged(owners[source], blocks_sight=flag)
    name = made.name
    assert blocks(reopened(stage, config), name) == (value, not value)


@pytest.mark.parametrize("config", [None, '[[geometry]]\nmaterial = "Gl*"\nblocks_sight = false'])
def test_a_material_decides_for_its_own_faces_only(stage, config):
    house = wall(stage)
    material("Brick", house)
    material("Glass", house, **({} if config else {"blocks_sight": 0}))
    house.data.polygons[2].material_index = 1
    snapshot = reopened(stage, config)
    soup = flatten(snapshot.parts)
    assert Counter(soup.surfaces[each] for each in soup.surface_ids) == {Surface(): 10, Surface(blocks_sight=False): 2}
    assert '"Glass"' in entry(snapshot, "Wall").why


def test_a_material_linked_to_the_object_spares_the_other_users_of_its_mesh(stage):
    brick = wall(stage)
    material("Brick", brick)
    slot = stage.place("Pane", brick.data).material_slots[0]
    slot.link = "OBJECT"
    slot.material = material("Glass", blocks_sight=False)
    snapshot = read()
    assert (blocks(snapshot, "Wall"), blocks(snapshot, "Pane")) == (BOTH, MOVEMENT)


def test_a_material_set_by_nodes_decides(stage):
    glass = material("Glass", blocks_sight=False)
    for made in (wall(stage), scatter(stage, "Scatter", [(0, 0, 0)])):
        add_nodes(made, lambda node, geometry: node("SetMaterial", Geometry=geometry, Material=glass))
    snapshot = read()
    assert (blocks(snapshot, "Wall"), blocks(snapshot, "Scatter")) == (MOVEMENT, MOVEMENT)


def test_instances_take_the_settings_and_the_name_of_what_places_them(stage):
    kit = collection("Kit", wall(stage, blocks_sight=True))
    outer = collection("Outer", placer(stage, "Inner", kit, blocks_movement=False))
    placer(stage, "Plain", kit)
    placer(stage, "Hedge", kit, blocks_sight=False)
    placer(stage, "Nested", outer)
    placer(stage, "Far_LOD2", collection("Low", wall(stage, "Slab")))
    collection("Foliage", scatter(stage, "Grass", [(0, 0, 0)]), parent=stage.scene.collection, blocks_movement=False)
    scatter(stage, "Bushes", [(0, 0, 0)], kit, blocks_sight=False)
    expected = {
        "Plain": BOTH,
        "Hedge": MOVEMENT,
        "Nested": SIGHT,
        "Far_LOD2": NEITHER,
        "Grass": SIGHT,
        "Bushes": MOVEMENT,
    }
    snapshot = read()
    assert {name: blocks(snapshot, name) for name in expected} == expected


@pytest.mark.parametrize("scattered", [False, True])
def test_names_decide_inside_a_prefab_too(stage, scattered):
    kit = collection("Kit", wall(stage, y=1), wall(stage, "UCX_Wall", y=2), wall(stage, "Wall_LOD1", y=3))
    scatter(stage, "Copy", [(0, 0, 0)], kit) if scattered else placer(stage, "Copy", kit)
    flags = {box_of([part])[4]: astuple(*part.surfaces)[:2] for part in read().parts}
    assert flags == {1.1: SIGHT, 2.1: MOVEMENT}


def test_hiding_the_source_of_a_scatter_does_not_hide_its_copies(stage):
    source = wall(stage)
    scatter(stage, "Scatter", [(0, 0, 0)], source)
    source.hide_viewport = True
    snapshot = reopened(stage)
    assert (blocks(snapshot, "Wall"), blocks(snapshot, "Scatter")) == (NEITHER, BOTH)


def test_a_role_and_being_carried_by_a_marker_beat_every_flag(stage):
    rig = stage.place("Rig")
    rig.parent = stage.observer()
    wall(stage, "Rifle", blocks_sight=True).parent = rig
    wall(stage, "Crate", role="target", blocks_movement=True)
    wall(stage, "Shelf").parent = wall(stage, "Sketch", role="ignore")
    assert [part.name for part in read().parts] == ["Shelf"]


def test_the_config_file_can_give_and_take_a_role(stage):
    wall(stage, role="ignore")
    wall(stage, "Ground")
    config = '[[geometry]]\nname = "Wall"\nrole = "none"\n[[geometry]]\nname = "Gr*"\nrole = "navmesh"'
    snapshot = reopened(stage, config)
    assert [[part.name for part in parts] for parts in (snapshot.parts, snapshot.navmesh_parts)] == [
        ["Wall"],
        ["Ground"],
    ]


def test_a_navmesh_counts_by_role_name_or_material_even_if_disabled(stage):
    wall(stage, "A", role="navmesh").hide_viewport = wall(stage, "B-navmesh").hide_viewport = True
    mixed = wall(stage, "C")
    material("Stone", mixed)
    material("Walkable", mixed, role="navmesh")
    mixed.data.polygons[0].material_index = 1
    sizes = {part.name: len(part.mesh.triangles) for part in reopened(stage).navmesh_parts}
    assert sizes == {"A": 12, "B-navmesh": 12, "C": 2}


def test_a_see_through_material_is_reported_until_it_is_settled(stage):
    glass = material("Glass", wall(stage), wall(stage, "UCX_Gate"), wall(stage, "Frosted", blocks_sight=True))
    assert warned(read()) == set()
    glass.diffuse_color[3] = 0.3
    assert warned(read()) == {("see_through", "Wall")}
    glass.sightline.one_sided = True
    assert warned(read()) == {("see_through", "Wall")}
    glass.sightline.blocks_sight = True
    assert warned(read()) == set()


@pytest.mark.parametrize("kind", ["Object", "Material", "Collection"])
def test_a_bad_setting_names_its_owner_and_the_nearest_name(stage, kind):
    made = wall(stage, "Object")
    owners = (made, material("Material", made), collection("Collection", made, parent=stage.scene.collection))
    flagged(next(owner for owner in owners if owner.name == kind), block_sight=False)
    with pytest.raises(SightlineError, match=f'{kind} "{kind}".*block_sight.*blocks_sight'):
        read()
