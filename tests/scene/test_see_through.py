"""How much a material lets through, and how it counts for that."""

import random

import bpy
import numpy as np
import pytest
from scene.building import material, wall
from scene.reading import BOTH, MOVEMENT, NEITHER, SIGHT, blocks, content, following, read, reopened
from scene.shading import feed, group, math, mix, net, node, shaded, texture, wires, with_nodes
from scene.test_exported import through_fbx

from addon import api
from addon.scene.index import images
from addon.scene.index.shader_links import Socket
from addon.scene.index.shader_values import ShaderValues

OPAQUE, CLEAR, PARTLY, UNKNOWN = (BOTH, None), (MOVEMENT, "does not block"), (BOTH, "partly"), (BOTH, "may be")
SOLID, GLASS, TRANSPARENT, NOISE = map(node, ("BsdfDiffuse", "BsdfGlass", "BsdfTransparent", "TexNoise"))


def counted(snapshot):
    """What the wall blocks, and the words by which its warning says how it was counted."""
    messages = [warning.message for warning in snapshot.warnings if warning.code == "see_through"]
    said = [words for words in ("does not block", "partly", "may be") for message in messages if words in message]
    assert len(said) == len(messages) < 2
    return blocks(snapshot, "Wall"), said[0] if said else None


def alpha(value):
    return node("BsdfPrincipled", {"Alpha": value})


SHADERS = {
    "plain": (alpha(1), OPAQUE),
    "a third": (alpha(1 / 3), CLEAR),
    "over a third": (alpha(0.34), PARTLY),
    "transmission": (node("BsdfPrincipled", {"Transmission Weight": 0.7}), CLEAR),
    "half of each": (node("BsdfPrincipled", {"Transmission Weight": 0.5, "Alpha": 0.5}), CLEAR),
    # The glTF and OBJ importers make glass fully metallic unless the file says otherwise.
    "imported glass": (node("BsdfPrincipled", {"Transmission Weight": 1, "Metallic": 1}), CLEAR),
    "glass": (GLASS, CLEAR),
    "refraction": (node("BsdfRefraction"), CLEAR),
    "black transparent": (node("BsdfTransparent", {0: (0, 0, 0, 1)}), OPAQUE),
    "mostly transparent": (mix(0.2, TRANSPARENT, SOLID), CLEAR),
    "mostly solid": (mix(0.8, TRANSPARENT, SOLID), PARTLY),
    "glow": (node("AddShader", {0: TRANSPARENT, 1: node("Emission")}), CLEAR),
    "by Fresnel": (mix(node("Fresnel"), TRANSPARENT, SOLID), CLEAR),
    "casts no shadow": (mix(node("LightPath", output="Is Shadow Ray"), SOLID, TRANSPARENT), OPAQUE),
    "noise between solids": (mix(NOISE, SOLID, alpha(1)), OPAQUE),
    "noise between glasses": (mix(NOISE, GLASS, TRANSPARENT), CLEAR),
    "noise as alpha": (alpha(NOISE), UNKNOWN),
    "a faint noise": (alpha(math("MULTIPLY", NOISE, 0.2)), CLEAR),
    "by height": (alpha(math("LESS_THAN", node("NewGeometry"), 5)), UNKNOWN),
    "a colour as the surface": (node("RGB"), OPAQUE),
    "rerouted": (node("NodeReroute", {0: node("NodeReroute", {0: GLASS})}), CLEAR),
    "a muted mix": (mix(1, SOLID, GLASS, mute=True), OPAQUE),
    "muted math": (alpha(math("ADD", math("ADD", 0.1, 0), 0.9, mute=True)), CLEAR),
    "in a group": (group(lambda: GLASS), CLEAR),
    "nested inputs": (group(lambda _, b: group(alpha, math("MULTIPLY", b, 0.5)), 1, 0.4), CLEAR),
    "an opaque input": (group(alpha, 1), OPAQUE),
    "mapped": (alpha(node("MapRange", {0: 0.9, 3: 1, 4: 0})), CLEAR),
    "clamped": (alpha(node("Clamp", {0: 1, 2: 0.2})), CLEAR),
    "mixed numbers": (alpha(node("Mix", {0: 0.9, 2: 1, 3: 0})), CLEAR),
}


@pytest.mark.parametrize("name", SHADERS)
def test_the_nodes_that_lead_to_the_output_decide(stage, name):
    shader, expected = SHADERS[name]
    GLASS(with_nodes("Paint", wall(stage), Surface=shader).node_tree)
    assert counted(read()) == expected


def test_only_the_active_output_and_live_links_count(stage):
    tree = with_nodes("Paint", wall(stage), Surface=alpha(math("ADD", 0, 0))).node_tree
    spare = tree.nodes.new("ShaderNodeOutputMaterial")
    feed(spare.inputs[0], SOLID)
    assert counted(read()) == CLEAR
    tree.nodes["Math"].outputs[0].links[0].is_muted = True
    assert counted(read()) == OPAQUE
    feed(spare.inputs[0], GLASS)
    spare.is_active_output = True
    assert counted(read()) == CLEAR


MASKS = {
    "a sparse net": (lambda: texture(net(1)), CLEAR),
    "a dense net": (lambda: texture(net(5)), PARTLY),
    "no holes": (lambda: texture(net(8)), OPAQUE),
    "no alpha channel": (lambda: texture(net(1, alpha=False)), OPAQUE),
    "greyscale": (lambda: texture(net(1, alpha=False), "Color"), CLEAR),
    "inverted": (lambda: node("Invert", {1: texture(net(5, alpha=False), "Color")}), CLEAR),
    "one channel": (lambda: node("SeparateColor", {0: texture(net(1, alpha=False), "Color")}, 1), CLEAR),
    "ramped": (lambda: node("ValToRGB", {0: texture(net(1))}), CLEAR),
    "clipped as glTF is": (lambda: math("SUBTRACT", 1, math("LESS_THAN", texture(net(1)), 0.5)), CLEAR),
    "times vertex alpha": (lambda: math("MULTIPLY", texture(net(1)), node("VertexColor", output=1)), CLEAR),
    "no image": (lambda: texture(None), UNKNOWN),
}


@pytest.mark.parametrize("name", MASKS)
def test_a_texture_is_measured(stage, name):
    mask, expected = MASKS[name]
    shaded("Paint", wall(stage), Alpha=mask())
    assert counted(reopened(stage)) == expected


def test_an_image_on_disk_is_read_once_and_a_missing_one_is_named(stage, monkeypatch):
    image = net(1, stage.folder / "net.png")
    shaded("Paint", wall(stage), Alpha=texture(image))
    shaded("Other", Alpha=texture(image))
    reads, original = [], images._read
    monkeypatch.setattr(images, "_read", lambda image: (reads.append(image.name), original(image))[1])
    assert (counted(read()), counted(read()), reads, image.has_data) == (CLEAR, CLEAR, ["net.png"], False)
    (stage.folder / "net.png").unlink()
    assert counted(read()) == UNKNOWN
    assert '"net.png"' in read().warnings[0].message


@pytest.mark.parametrize(
    ("name", "width", "flags"),
    [
        ("Tall grass", 1, NEITHER),
        ("M_OakLeaves01", 5, SIGHT),
        ("foliage/ivy", 5, SIGHT),
        ("Grass", 8, BOTH),
        ("Ambush net", 1, MOVEMENT),
    ],
)
def test_foliage_is_a_cut_out_with_a_word_for_it(stage, name, width, flags):
    shaded(name, wall(stage), Alpha=texture(net(width)))
    assert blocks(read(), "Wall") == flags


@pytest.mark.parametrize(
    ("surface", "flags"), [(None, NEITHER), (TRANSPARENT, NEITHER), (GLASS, MOVEMENT), (SOLID, BOTH)]
)
def test_a_volume_blocks_nothing_unless_it_has_a_surface(stage, surface, flags):
    with_nodes("Haze", wall(stage), Volume=node("VolumePrincipled"), **({"Surface": surface} if surface else {}))
    assert blocks(read(), "Wall") == flags


@pytest.mark.parametrize(
    ("paint", "expected"),
    [(material, CLEAR), (shaded, CLEAR), (lambda *named: shaded(*named, Roughness=NOISE), PARTLY)],
)
def test_the_viewport_colour_decides_for_a_blockout_only(stage, paint, expected):
    paint("Paint", wall(stage)).diffuse_color[3] = 0.2
    assert counted(read()) == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_random_tree_lets_through_what_plain_arithmetic_says(stage, seed):
    chance = random.Random(seed)
    operations = {"MULTIPLY": np.multiply, "SUBTRACT": np.subtract, "MAXIMUM": np.maximum, "LESS_THAN": np.less}

    def number(depth):
        if not depth:
            width, value = chance.randrange(9), chance.random()
            return chance.choice([(value, value), (texture(net(width)), wires(width)[..., 3])])
        name, (a, x), (b, y) = chance.choice(sorted(operations)), number(depth - 1), number(depth - 1)
        return math(name, a, b, use_clamp=True), np.clip(1.0 * operations[name](x, y), 0, 1)

    def shader(depth):
        share, value = number(chance.randrange(3))
        if not depth:
            return chance.choice([alpha(share), group(alpha, share)]), 1 - value
        (a, x), (b, y) = shader(depth - 1), shader(depth - 1)
        return mix(share, a, b), (1 - value) * x + value * y

    surface, expected = shader(2)
    output = with_nodes("Paint", Surface=surface).node_tree.get_output_node("ALL")
    measured = ShaderValues().through(Socket(output.inputs[0])).mean(axis=(1, 2))
    assert measured == pytest.approx([np.mean(expected)] * 2, abs=0.01)


@pytest.mark.parametrize("disabled", [False, True])
def test_edits_to_a_material_its_group_and_its_image_give_the_cold_result(stage, disabled):
    made = wall(stage, **({"blocks_movement": True} if disabled else {}))
    made.hide_viewport = disabled
    image = net(1, stage.folder / "net.png")
    inner = group(lambda: alpha(math("ADD", texture(image), 0)), name="Inner")
    tree = with_nodes("Paint", made, Surface=mix(0, group(lambda: inner), SOLID)).node_tree
    share, added = tree.nodes["Mix Shader"].inputs[0], bpy.data.node_groups["Inner"].nodes["Math"].inputs[1]
    edits = [
        (lambda: None, CLEAR),
        (lambda: feed(share, 1), OPAQUE),
        (lambda: feed(share, 0), CLEAR),
        (lambda: feed(added, 1), OPAQUE),
        (lambda: feed(added, 0), CLEAR),
        (lambda: (net(5, stage.folder / "net.png"), image.reload()), PARTLY),
        (lambda: image.pixels.foreach_set(wires(8).ravel()), OPAQUE),
        (lambda: (image.pixels.foreach_set(wires(1).ravel()), image.pack()), CLEAR),
        (lambda: setattr(image, "alpha_mode", "NONE"), OPAQUE),
        (lambda: bpy.data.images.remove(image), UNKNOWN),
    ]
    with following() as reader:
        for step, (edit, expected) in enumerate(edits):
            edit()
            # Blender reports no change of pixels by a script, so that shows only with the next click.
            if step in (6, 7):
                stage.place("Newcomer")
            bpy.context.view_layer.update()
            live = read(reader)
            assert (step, counted(live), content(live)) == (step, expected, content(read()))


def test_a_pane_that_fades_blocks_only_while_it_is_opaque(stage):
    socket = shaded("Paint", wall(stage)).node_tree.nodes["Principled BSDF"].inputs["Alpha"]
    for frame, value in {1: 1, 2: 0}.items():
        socket.default_value = value
        socket.keyframe_insert("default_value", frame=frame)
    frames = read(frames=range(1, 3)).frames
    assert [part.surfaces[0].blocks_sight for frame in frames for part in frame.moving_parts] == [True, False]


@pytest.mark.parametrize(("floor", "expected"), [(False, OPAQUE), (True, CLEAR)])
def test_an_fbx_in_which_nothing_would_show_is_opaque(stage, floor, expected):
    material("Paint", wall(stage)).use_nodes = True
    bpy.data.materials["Paint"].node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0
    if floor:
        stage.floor()
    assert counted(through_fbx(stage)) == expected


def test_a_rule_that_holds_names_a_material_that_may_be_see_through(stage):
    material("Frosted glass", wall(stage))
    stage.observer(cone_range=9)
    stage.target(at=(0, 5, 0))
    level = stage.save(config='[[rule]]\nname = "Safe"\nexpect = "hidden"\nfrom = "*"\nto = "*"')
    assert '"Frosted glass" may be see-through' in api.bake(level).rule("Safe")["message"]


def test_a_marker_on_water_is_told_what_it_stands_on(stage):
    stage.box("Bed", (-9, -9, -5), (9, 9, -4))
    stage.box("Water", (-9, -9, -4), (9, 9, 0))
    stage.target()
    guess, warning = api.bake(stage.save()).data["warnings"]
    assert guess["code"] == "floor_guessed"
    assert '"Water" under it does not block movement' in warning["message"]
