import re

import bpy
import pytest
import zstandard

from addon.samples import demo_path
from addon.scene.properties import groups
from samples import arena, demo

each_sample = pytest.mark.parametrize("sample", [demo, arena], ids=["demo", "arena"])


def stored(group):
    """The panel settings that are set, with their lists and sub-groups."""
    names = [prop.identifier for prop in group.bl_rna.properties if not prop.identifier.startswith(("shown_", "rna_"))]
    for name in filter(group.is_property_set, names):
        value = getattr(group, name)
        if isinstance(value, bpy.types.PropertyGroup):
            yield from stored(value)
        elif isinstance(value, bpy.types.bpy_prop_collection):
            yield from (dict(stored(row)) for row in value)
        else:
            yield name, value


def describe_file():
    """What the open file holds: things to compare exactly, and numbers to compare nearly."""
    scene = bpy.context.scene
    exact = {owner.name: list(stored(owner.sightline)) for owner in (scene, *bpy.data.materials)}
    numbers = {("colour", material.name): list(material.diffuse_color) for material in bpy.data.materials}
    for placed in scene.objects:
        exact["object", placed.name] = (placed.parent and placed.parent.name, list(stored(placed.sightline)))
    for mesh in bpy.data.meshes:
        exact["faces", mesh.name] = sorted(mesh.materials[face.material_index].name for face in mesh.polygons)
        numbers["vertices", mesh.name] = [value for vertex in mesh.vertices for value in vertex.co]
    for frame in range(scene.frame_start, scene.frame_end, 12):
        scene.frame_set(frame)
        for placed in scene.objects:
            numbers[frame, placed.name] = [value for row in placed.matrix_world for value in row]
    return exact, numbers


def test_the_demo_script_saves_where_the_extension_looks():
    assert demo_path().resolve() == demo.PATH


@each_sample
def test_the_committed_file_is_what_its_script_makes(sample):
    groups.register()
    sample.build()
    made_exact, made_numbers = describe_file()
    bpy.ops.wm.open_mainfile(filepath=str(sample.PATH))
    exact, numbers = describe_file()
    assert exact == made_exact
    assert numbers == {key: pytest.approx(values, abs=1e-4) for key, values in made_numbers.items()}


@each_sample
def test_the_file_is_small_opens_in_the_oldest_blender_and_names_no_machines_folder(sample):
    assert sample.PATH.stat().st_size < 200_000
    with sample.PATH.open("rb") as file:
        content = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read()
    assert content.startswith(b"BLENDER-v402")
    assert re.findall(rb"\0(?:/|[A-Z]:\\)\w{3,}[/\\][ -~]*", content) == []
