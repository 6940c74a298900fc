"""What imported materials let through, and how the parts of a USD file that are not rendered count."""

import base64
import json
import struct

import bpy
import pytest
from scene.building import wall
from scene.reading import BOTH, MOVEMENT, NEITHER, SIGHT, blocks, read_file, warned
from scene.shading import net, shaded, texture

from addon.scene.files.checks import usd_module

KNOWS_PRIMS = bpy.app.version >= (4, 4, 0) and usd_module("Usd")


@pytest.mark.parametrize(
    ("statements", "flags", "warns"),
    [
        ("Kd 1 1 1", BOTH, False),
        ("d 0.2", MOVEMENT, True),
        ("Tr 0.8", MOVEMENT, True),
        ("d 1\nTr 1", BOTH, False),
        ("d 1.0\nTr 0.0\nTf 1.0 1.0 1.0\nillum 2", BOTH, False),
        ("illum 4\nTf 1.00 1.00 1.00", BOTH, False),
        ("illum 4\nTf 0.10 0.10 0.10", MOVEMENT, True),
        ("illum 7\nTf 0.9 0.9 0.9", MOVEMENT, True),
        ("Pr 0.1\nTf 1 1 1", MOVEMENT, True),
        ("map_d net.png", MOVEMENT, True),
        ("map_d grey.png", MOVEMENT, True),
        ("map_Kd grey.png\nmap_d grey.png", BOTH, False),
        ("map_d gone.png", BOTH, True),
        ("map_Kd gone.png", BOTH, False),
    ],
)
def test_an_mtl_file_means_what_its_exporter_meant(stage, statements, flags, warns):
    net(1, stage.folder / "net.png")
    net(1, stage.folder / "grey.png", alpha=False)
    (stage.folder / "my paints.mtl").write_text(f"newmtl Old paint\n{statements}\n")
    text = "mtllib my paints.mtl\no Wall\nv 0 0 0\nv 4 0 0\nv 0 3 0\nusemtl Old paint\nf 1 2 3\n"
    (path := stage.folder / "level.obj").write_text(text)
    snapshot = read_file(path)
    assert (blocks(snapshot, "Wall"), bool(warned(snapshot))) == (flags, warns)


def test_a_tool_texture_counts_though_its_mtl_file_is_missing(tmp_path):
    text = "mtllib gone.mtl\no Wall\nv 0 0 0\nv 4 0 0\nv 0 3 0\nusemtl tools/toolsclip\nf 1 2 3\n"
    (path := tmp_path / "level.obj").write_text(text)
    assert blocks(read_file(path), "Wall") == MOVEMENT


FAINT, NET, GONE = (
    {"pbrMetallicRoughness": colour}
    for colour in ({"baseColorFactor": [1, 1, 1, 0.1]}, *({"baseColorTexture": {"index": index}} for index in (0, 1)))
)


@pytest.mark.parametrize(
    ("paint", "flags", "warns"),
    [
        (FAINT, BOTH, False),
        (NET, BOTH, False),
        (GONE, BOTH, False),
        (FAINT | {"alphaMode": "BLEND"}, MOVEMENT, True),
        (NET | {"alphaMode": "BLEND"}, MOVEMENT, True),
        (NET | {"alphaMode": "MASK"}, MOVEMENT, True),
        (NET | {"alphaMode": "MASK", "name": "Leaves"}, NEITHER, True),
        (NET | {"alphaMode": "BLEND", "extensions": {"KHR_materials_unlit": {}}}, MOVEMENT, True),
        (GONE | {"alphaMode": "MASK"}, BOTH, True),
        ({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}, MOVEMENT, True),
    ],
)
def test_a_gltf_material_counts_by_its_alpha_mode_and_transmission(stage, paint, flags, warns):
    net(1, stage.folder / "net.png")
    corners = base64.b64encode(struct.pack("<9f", 0, 0, 0, 4, 0, 0, 0, 3, 0)).decode()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Wall", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
        "materials": [paint],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [{"uri": "net.png"}, {"uri": "gone.png"}],
    }
    (path := stage.folder / "level.gltf").write_text(json.dumps(document))
    snapshot = read_file(path)
    assert (blocks(snapshot, "Wall"), bool(warned(snapshot))) == (flags, warns)


@pytest.mark.parametrize("suffix", ["fbx", "usdc", "usdz"])
def test_materials_count_the_same_after_an_export(stage, suffix):
    shaded("Stone", wall(stage))
    shaded("Pane", wall(stage, "Window"), **{"Alpha": 0.1, "Transmission Weight": 0.9})
    shaded("Net", wall(stage, "Fence"), Alpha=texture(net(1, stage.folder / "net.png")))
    shaded("tools/toolsskybox", wall(stage, "Brush"))
    export = bpy.ops.export_scene.fbx if suffix == "fbx" else bpy.ops.wm.usd_export
    export(filepath=str(stage.folder / f"level.{suffix}"))
    snapshot = read_file(stage.folder / f"level.{suffix}")
    found = [blocks(snapshot, name) for name in ("Wall", "Window", "Fence", "Brush")]
    assert found == [BOTH, MOVEMENT, MOVEMENT, SIGHT]


INVISIBLE = 'token visibility = "invisible"'
GUIDE, PROXY, RENDER = (f'uniform token purpose = "{purpose}"' for purpose in ("guide", "proxy", "render"))


def prim(kind, name, *lines, metadata=""):
    if kind == "Mesh":
        shape = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]"
        lines = (*lines, shape, "point3f[] points = [(0, 0, 0), (4, 0, 0), (0, 3, 0)]")
    return "\n".join([f'def {kind} "{name}" ({metadata}) {{', *lines, "}"])


def from_usd(folder, *prims):
    (folder / "level.usda").write_text("#usda 1.0\n(metersPerUnit = 1)\n" + prim("Xform", "Level", *prims))
    snapshot = read_file(folder / "level.usda")
    return {row.object: blocks(snapshot, row.object) for row in snapshot.intake}


@pytest.mark.parametrize("hidden", [INVISIBLE, GUIDE, PROXY])
@pytest.mark.parametrize("inherited", [False, True])
def test_a_usd_hull_counts_though_it_is_not_rendered(tmp_path, hidden, inherited):
    hull = prim("Scope", "Hulls", hidden, prim("Mesh", "UCX_Wall")) if inherited else prim("Mesh", "UCX_Wall", hidden)
    assert from_usd(tmp_path, prim("Mesh", "Wall"), hull) == {"Wall": SIGHT, "UCX_Wall": MOVEMENT}


def test_other_usd_prims_that_are_not_rendered_are_listed_and_block_nothing(tmp_path):
    tree = prim("Xform", "Tree", prim("Mesh", "Low", PROXY), prim("Mesh", "High", RENDER))
    found = from_usd(tmp_path, prim("Mesh", "Old", INVISIBLE), prim("Xform", "A", prim("Mesh", "Aid", GUIDE)), tree)
    assert found == {"Old": NEITHER, "Aid": NEITHER, "Low": NEITHER, "High": BOTH}


@pytest.mark.skipif(not KNOWS_PRIMS, reason="this Blender does not say which prim an object is")
def test_a_lone_usd_proxy_is_solid_and_a_collider_is_known_by_its_schema_or_its_parent(tmp_path):
    found = from_usd(
        tmp_path,
        prim("Mesh", "Rock", PROXY),
        prim("Mesh", "Fence", GUIDE, metadata='prepend apiSchemas = ["PhysicsCollisionAPI"]'),
        prim("Xform", "UCX_Gate", INVISIBLE, prim("Mesh", "Cube")),
    )
    assert found == {"Rock": BOTH, "Fence": MOVEMENT, "UCX_Gate": MOVEMENT}


@pytest.mark.skipif(not KNOWS_PRIMS, reason="this Blender does not say which prim an object is")
def test_an_object_keeps_its_name_through_usd_whatever_its_mesh_is_called(stage):
    names = {"Wall": SIGHT, "UCX_Wall": MOVEMENT, "Gate-colonly": MOVEMENT, "Sky box": SIGHT}
    for name in names:
        wall(stage, name).data.name = "Cube"
    bpy.ops.wm.usd_export(filepath=str(stage.folder / "level.usda"))
    snapshot = read_file(stage.folder / "level.usda")
    assert {row.object: blocks(snapshot, row.object) for row in snapshot.intake} == names
