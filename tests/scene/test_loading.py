"""Every format opens, and a file that cannot is refused with the cause."""

import json
import subprocess
import sys

import bpy
import pytest
from scene.building import collection, key, material, placer, wall
from scene.reading import MOVEMENT, blocks, box_of, read, read_file

from addon.core.errors import SightlineError

WALL = [-2, 1.9, 0, 2, 2.1, 3]
EXPORTS = {
    "blend": "wm.save_as_mainfile(filepath=PATH)",
    "glb": "export_scene.gltf(filepath=PATH, export_extras=True, export_cameras=True)",
    "gltf": "export_scene.gltf(filepath=PATH, export_extras=True, export_cameras=True, export_format='GLTF_SEPARATE')",
    "fbx": "export_scene.fbx(filepath=PATH, use_custom_props=True)",
    "obj": "wm.obj_export(filepath=PATH)",
    "stl": "wm.stl_export(filepath=PATH)",
    **dict.fromkeys(["usd", "usda", "usdc", "usdz"], "wm.usd_export(filepath=PATH)"),
}
WITH_SETTINGS = ["blend", "glb", "gltf", "fbx", "usda", "usdc"]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """One level in each format. Another process writes them, since `bpy` 4.2 crashes at exit after a glTF export."""
    from addon.scene.properties import groups
    from support.stage import Stage

    groups.register()
    stage = Stage(tmp_path_factory.mktemp("exported"))
    material("Glass", wall(stage), blocks_sight=False)
    stage.observer(at=(1, 0, 0), facing=(1, 1, 0), cone_range=9.5, cone_occlusion=False)
    stage.place("Lens", bpy.data.cameras.new("Lens"), (0, 0, 3), role="observer").rotation_euler = (1.2, 0, 0.5)
    key(stage.target(running=True, stance="crouch"), "location", {1: (0, 5, 0), 25: (8, 5, 0)})
    key(stage.target("Sentry"), "location", {1: (0, 5, 0), 25: (-8, 5, 0)})
    lines = ["import bpy, os", f"bpy.ops.wm.open_mainfile(filepath={str(stage.save('source'))!r})"]
    for suffix, call in EXPORTS.items():
        lines.append("bpy.ops." + call.replace("PATH", repr(str(stage.folder / f"level.{suffix}"))))
    subprocess.run([sys.executable, "-c", "\n".join([*lines, "os._exit(0)"])], check=True, timeout=120)
    return stage.folder


@pytest.mark.parametrize("suffix", EXPORTS)
def test_every_format_opens_in_any_letter_case_from_any_folder(exported, tmp_path, suffix):
    path = tmp_path / "мои карты [1] #2 100%" / f"地图 v1.2.{suffix.upper()}"
    path.parent.mkdir()
    path.write_bytes((exported / f"level.{suffix}").read_bytes())
    path.with_name("level.bin").write_bytes((exported / "level.bin").read_bytes())
    path.with_name("地图 V1.2.Sightline.TOML").write_text("[agent]\nradius = 0.7")
    snapshot = read_file(path)
    assert (box_of(snapshot.parts), snapshot.name, snapshot.agent.radius) == (WALL, "地图 v1.2", 0.7)


@pytest.mark.parametrize("suffix", WITH_SETTINGS)
def test_markers_survive_an_export(exported, suffix):
    source, snapshot = read_file(exported / "source.blend"), read_file(exported / f"level.{suffix}")
    for ours, theirs in zip(snapshot.observers, source.observers, strict=True):
        assert (ours.name, ours.senses) == (theirs.name, theirs.senses)
        assert [*ours.eye, *ours.forward, *ours.up] == pytest.approx(
            [*theirs.eye, *theirs.forward, *theirs.up], abs=1e-4
        )
    assert [(target.name, target.running, target.stance) for target in snapshot.targets[:1]] == [
        ("Player", True, "crouch")
    ]


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_every_objects_animation_survives_an_export(exported, suffix):
    last = read_file(exported / f"level.{suffix}", frames=range(1, 31, 29)).frames[-1]
    assert [target.position[0] for target in last.targets] == pytest.approx([8, -8], abs=1e-3)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_setting_on_a_material_survives_an_export(exported, suffix):
    assert blocks(read_file(exported / f"level.{suffix}"), "Wall") == MOVEMENT


@pytest.mark.parametrize(("suffix", "up", "top"), [("obj", "z", 1), ("obj", "y", 2), ("stl", "y", 1), ("glb", "z", 2)])
def test_up_turns_only_the_formats_that_do_not_say(exported, suffix, up, top):
    box = box_of(read_file(exported / f"level.{suffix}", up).parts)
    assert box[3 + top] - box[top] == 3


def test_the_groups_of_an_obj_without_objects_keep_their_names(tmp_path):
    (path := tmp_path / "level.obj").write_text("v 0 0 0\nv 5 0 0\nv 0 5 0\ng Wall\nf 1 2 3\ng UCX_Gate\nf 3 2 1\n")
    assert blocks(read_file(path), "UCX_Gate") == MOVEMENT


USD = """#usda 1.0
(
    metersPerUnit = 0.01
    upAxis = "Y"
)
def Xform "Level" {
    def Mesh "Wall" {
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 0, 0), (400, 0, 0), (0, 300, 0)]
    }
    %s
}
"""


def test_a_usd_file_states_its_units_and_its_up(tmp_path):
    (path := tmp_path / "level.usda").write_text(USD % "")
    assert box_of(read_file(path).parts) == [0, 0, 0, 4, 0, 3]
    assert box_of(read_file(path, unit_scale=2).parts) == [0, 0, 0, 8, 0, 6]


def test_a_usd_file_whose_reference_is_missing_is_refused(tmp_path):
    (path := tmp_path / "level.usda").write_text(USD % 'def "House" (references = @./house.usda@) {}')
    with pytest.raises(SightlineError, match=r"house\.usda"):
        read_file(path)


@pytest.mark.parametrize("share", [0.01, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("suffix", [suffix for suffix in EXPORTS if suffix != "obj"])
def test_a_truncated_file_is_refused_by_name(exported, tmp_path, suffix, share):
    whole = (exported / f"level.{suffix}").read_bytes()
    (path := tmp_path / f"cut.{suffix}").write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(SightlineError, match=rf"cut\.{suffix}: ") as refusal:
        read_file(path)
    assert "Traceback" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.blend", None, "cannot read"),
        ("empty.glb", b"", "empty"),
        ("level.max", b"x", r"\.fbx"),
        ("pointer.blend", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("words.obj", b"not a mesh", "not really"),
        ("cut.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2", "cut short"),
        ("points.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\n", "no faces"),
        (
            "cut.stl",
            b"solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n" * 2,
            "cut short",
        ),
        ("text.fbx", b"; FBX 7.4.0 project file\n" * 9, "ASCII"),
        ("future.blend", b"BLENDER17-01v0999" + bytes(99), "9.99"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SightlineError, match=f"{name}: .*{cause}"):
        read_file(tmp_path / name)


def test_a_gltf_needs_its_buffer_and_its_extensions(exported, tmp_path):
    document = json.loads((exported / "level.gltf").read_text())
    (path := tmp_path / "level.gltf").write_text(json.dumps(document))
    with pytest.raises(SightlineError, match=r"level\.bin"):
        read_file(path)
    path.write_text(json.dumps({**document, "extensionsRequired": ["EXT_odd"], "extensionsUsed": ["EXT_odd"]}))
    with pytest.raises(SightlineError, match="EXT_odd"):
        read_file(path)


def test_only_one_scene_of_a_gltf_is_read(exported, tmp_path):
    document = json.loads((exported / "level.gltf").read_text())
    nodes = {node["name"]: at for at, node in enumerate(document["nodes"])}
    scenes = [{"name": "Cast", "nodes": [nodes["Guard"]]}, {"name": "Set", "nodes": [nodes["Wall"]]}]
    (path := tmp_path / "level.gltf").write_text(json.dumps({**document, "scenes": scenes, "scene": 1}))
    path.with_name("level.bin").write_bytes((exported / "level.bin").read_bytes())
    if bpy.app.version < (4, 5, 0):
        with pytest.raises(SightlineError, match="2 scenes"):
            read_file(path)
        return
    counts = [(len(s.parts), len(s.observers)) for s in (read_file(path), read_file(path, scene="Cast"))]
    assert counts == [(1, 0), (0, 1)]


def test_another_scene_is_read_at_its_own_frame(stage):
    key(door := wall(stage), "location", {1: (0, 2, 1.5), 10: (0, 2, 11.5)})
    stage.scene.frame_set(1)
    other = bpy.data.scenes.new("Later")
    other.collection.objects.link(door)
    other.frame_current = 10
    assert box_of(read_file(stage.save(), scene="Later").parts)[2] == 10


def test_the_view_layer_that_was_active_is_read(stage):
    collection("Walls", wall(stage), parent=stage.scene.collection)
    gameplay = stage.scene.view_layers.new("Gameplay")
    gameplay.layer_collection.children["Walls"].exclude = True
    bpy.data.window_managers[0].windows[0].view_layer = gameplay
    path = stage.save()
    bpy.ops.wm.read_homefile(use_empty=True)
    assert read_file(path).parts == ()


def test_an_unknown_scene_is_refused_with_the_nearest_name(stage):
    bpy.data.scenes.new("Night")
    with pytest.raises(SightlineError, match=r'"Nihgt"\. Did you mean "Night"'):
        read_file(stage.save(), scene="Nihgt")


@pytest.mark.parametrize("fault", ["is missing", "no longer holds"])
def test_a_missing_library_or_linked_object_is_refused(stage, fault):
    library = stage.folder / "kit.blend"
    bpy.data.libraries.write(str(library), {collection("Kit", wall(stage))})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.collections = ["Kit"]
    placer(stage, "Copy", linked.collections[0])
    path = stage.save()
    library.unlink()
    if fault == "no longer holds":
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.data.libraries.write(str(library), {wall(stage)})
    with pytest.raises(SightlineError, match=rf'"Kit".*kit\.blend, which {fault}'):
        read_file(path)


def test_scripts_in_a_level_do_not_run_even_where_the_user_allows_them(stage):
    mark = stage.folder / "ran"
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(mark)!r}, 'w').close()")
    script.use_module = True
    wall(stage).driver_add("location", 0).driver.expression = f"open({str(mark)!r}, 'w').close() or 1"
    path, paths = stage.save(), bpy.context.preferences.filepaths
    before, paths.use_scripts_auto_execute = paths.use_scripts_auto_execute, True
    mark.unlink(missing_ok=True)
    try:
        read_file(path, frames=range(1, 3))
    finally:
        paths.use_scripts_auto_execute = before
    assert not mark.exists()


def test_the_option_beats_the_panels_config_file_which_beats_the_one_beside_the_level(stage):
    stage.save(config="[agent]\nradius = 1")
    for radius in (2, 3):
        (stage.folder / f"{radius}.toml").write_text(f"[agent]\nradius = {radius}")
    assert read().agent.radius == 1
    stage.scene.sightline.config = "//2.toml"
    assert (read().agent.radius, read(config=stage.folder / "3.toml").agent.radius) == (2, 3)
    with pytest.raises(SightlineError, match=r"gone\.toml: cannot read"):
        read(config=stage.folder / "gone.toml")
