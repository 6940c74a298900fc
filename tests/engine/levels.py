"""Random levels, made of all that glTF would lose or change. Each feature adds to a `Level`."""

import json
import math
import random

import bpy
from mathutils import Matrix
from scene import rigs
from scene.building import add_nodes, collection, key, material, mesh, placer, scatter
from scene.shading import shaded
from scene.test_frames import carried, driven, on_a_bone, on_a_path, tracking

ODD_NAMES = [
    'a "b" \\ c',
    "Wache Ö 守衛 🙂",
    "x" * 63,
    "Gate.001",
    "G[1]*",
    " edge ",
    "Door-noimp",
    "Cart_wheel",
    "A/B:C",
]


class Level:
    """A yard with two guards and some targets, and its config file."""

    def __init__(self, stage, seed):
        self.stage, self.random, self.config, self.bake = stage, random.Random(seed), "", {}
        stage.floor(16)
        self.guard = stage.observer("Guard", self.spot(), cone_range=12.0, cone_angle=200.0, hearing_range=7.0)
        stage.observer("Sniper", self.spot(), (*self.spot()[:2], -0.5), strip_range=14.0, strip_width=5.0)
        for number in range(6):
            stance = self.random.choice(["stand", "crouch", "point"])
            stage.target(f"Player {number}", self.spot(), stance=stance, running=number % 2 == 0)
        for expect in ("hidden", "unheard", "reachable"):
            self.entry("rule", name=expect, expect=expect, to="Player*", **{"from": "Guard"})

    def spot(self):
        return self.random.uniform(-7, 7), self.random.uniform(-7, 7), 0

    def wall(self, name, **settings):
        made = self.stage.box(name, (-1.2, -0.1, 0), (1.2, 0.1, self.random.uniform(1, 3)), **settings)
        made.location.xy, made.rotation_euler.z = self.spot()[:2], self.random.uniform(0, math.tau)
        return made

    def entry(self, section, **values):
        self.config += f"[[{section}]]\n{_lines(values)}"

    def save(self):
        bake = {"exposure": False, "sightlines": 0, "angles": 0, "fixes": False, **self.bake}
        return self.stage.save(config=f"[bake]\n{_lines(bake)}{self.config}")


def _lines(values):
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())


def settings_from_everywhere(level):
    collection("Hedges", level.wall("Hedge"), parent=level.stage.scene.collection, blocks_movement=False)
    placer(level.stage, "Fence", collection("Fence kit", level.wall("Slats")), blocks_sight=False)
    window = level.wall("Window")
    material("Frame", window)
    material("Pane", window, blocks_sight=False)
    material("Paint", window, role="ignore")
    for face, slot in zip(window.data.polygons, (0, 1, 2, 1, 0, 0), strict=True):
        face.material_index = slot
    level.wall("Curtain")
    level.entry("geometry", name="Curt*", blocks_movement=False, one_sided=True)
    level.entry(
        "observer", name="Sniper", eye_height=0.7, strip_shape="round", hearing_range=5, hearing_mode="straight"
    )
    level.entry("observer", name="Made", position=level.spot(), direction=[1, 2, 0.3], cone_range=9)
    level.entry("target", name="Made too", position=level.spot(), running=True, loudness=2)
    level.config += "[agent]\nradius = 0.35\njump = 1.3\n"


def guesses(level):
    for name in ("Trigger door", "playerclip", "Water", "Rock_LOD1", "Prop-noimp", "Pillar", "Sky"):
        level.wall(name)
    level.wall("UCX_Pillar").hide_viewport = True
    level.wall("Rail-colonly").display_type = "WIRE"
    level.wall("Helper").display_type = "WIRE"
    level.wall("Disabled").hide_viewport = True
    level.wall("Hidden").hide_set(True)
    level.wall("Not a-navmesh", role="none", blocks_sight=True, blocks_movement=True)
    level.wall("Solid-noimp", blocks_sight=True, blocks_movement=True)
    shaded("Clear", level.wall("Shop front"), Alpha=0.1)
    level.bake["collision_sight"] = level.random.random() < 0.5


def one_sided_and_noisy(level):
    corners = [(-2, 3, 0), (2, 3, 0), (2, 3, 2), (-2, 3, 2)]
    mesh(level.stage, "Two ways", corners, [(0, 1, 2), (2, 1, 0)], one_sided=True)
    level.wall("Mirror", one_sided=True).scale.y = -1
    level.stage.box("Gravel", (-8, -8, 0), (0, 8, 0.05), noise=2.5)
    mesh(level.stage, "Puddle", [(0, -8, 0.2), (8, -8, 0.2), (8, 8, 0.2)], [(0, 1, 2)], role="ignore", noise=0.3)


def instances(level):
    stage = level.stage
    sentry = stage.observer("Sentry", (0, 1, 0), cone_range=6.0)
    kit = collection("Kit", stage.box("Post", (0, 0, 0), (0.5, 0.5, 2)), sentry)
    for number in range(2):
        placer(stage, f"Tower {number}", kit, level.spot(), cone_angle=100.0 + 50 * number).rotation_euler.z = number
    scatter(stage, "Crates", [level.spot() for _ in range(12)])


def mirrors_and_shear(level):
    level.wall("Mirrored").scale = (-1, 2, 1)
    level.wall("Flat").scale.y = 0
    parent = level.stage.place("Stretch")
    parent.scale = (1.1, 0.6, -1 if level.random.random() < 0.5 else 1)
    level.wall("Sheared").parent = parent
    turning = level.wall("Turning")
    turning.parent = parent
    key(turning, "rotation_euler", {1: (0, 0, 0), 9: (0, 0.2, 3)})
    level.stage.observer("Leaning", level.spot(), (1, 1, 0.4), cone_range=8.0, cone_vertical_angle=40.0).parent = parent


def characters(level):
    stage = level.stage
    rig = rigs.rig(stage, rigs.MIXAMO)
    rigs.attach(stage.observer("Head", (0, -0.1, 1.7), (0, -1, 0), cone_range=9.0), rig, "Head")
    key(rig, "location", {1: (0, 0, 0), 12: level.spot()})
    body = [((3, 3, 0), (3.4, 3.4, 1.8))]
    aside = Matrix.Translation((3.8, 3, 1))
    rigs.boxes(stage, "Off centre", body, aside, role="observer", eye_height=0.5, cone_range=8.0, hearing_range=6.0)
    rigs.boxes(stage, "Pointed", body, aside, role="target", stance="point", running=True).location.y = -3
    stage.box("Sunk", (-5, -5, -0.9), (-4.5, -4.5, 0.9), role="observer", cone_range=9.0)
    camera = stage.place("Camera", bpy.data.cameras.new("Camera"), (0, -7, 3), role="observer", cone_range=15.0)
    camera.rotation_euler.x = 1.2


def surface_targets(level):
    key(
        level.stage.box("Chest", (1, 1, 0), (1.6, 1.5, 0.5), role="target"),
        "rotation_euler",
        {1: (0, 0, 0), 9: (0, 1, 2)},
    )
    level.wall("Banner", role="target").scale = (2.5, 1, 1.5)
    truck = level.wall("Truck", role="target", blocks_sight=True)
    rigs.attach(level.wall("Trailer"), truck)
    key(truck, "location", {1: truck.location[:], 12: (*level.spot()[:2], 1)})
    level.stage.box("Barrel", (-2, 2, 0), (-1.5, 2.5, 0.9), role="target", blocks_sight=True)


def zones_and_links(level):
    stage = level.stage
    for name, team in (("Red spawn", 'Red "1"'), ("Blue spawn", "Blå")):
        stage.place(name, at=level.spot(), role="zone", team=team).empty_display_size = 1.5
    mesh(stage, "Site", [(0, 0, 0), (3, 0, 0), (3, 2, 0)], [(0, 1, 2)], role="zone", noise=2.0).rotation_euler.z = 1
    dusk = stage.place("Dusk", at=level.spot(), role="zone", crouch_visibility=0.0)
    dusk.scale = (4, -3, 2)
    key(dusk, "location", {1: level.spot(), 10: level.spot()})
    key(dusk, '["sightline_visibility"]', {1: 0.2, 8: 0.9})
    level.entry("zone", name="Guard", min=[-2, -2, 0], max=[0, 1, 2])
    stage.box("Roof", (4, 4, 2.8), (8, 8, 3))
    stage.place("Top", at=(2, 2, 3)).parent = stage.place("Ladder", at=(3, 3, 0), role="link", two_way=False)
    level.entry("link", to=[6, 6, 3], sound_only=True, **{"from": [-6, -6, 0]})
    level.entry("route", name="Up", to=[6, 6, 3], jumps=True, **{"from": "Red spawn"})
    level.entry("rule", expect="fair", to="Site", limit=1)
    level.entry("rule", expect="first_contact", limit=2)


def authored_navmesh(level):
    for name, x, settings in (("West-navmesh", -7, {}), ("East", 0, {"role": "navmesh", "noise": 1.5})):
        mesh(level.stage, name, [(x, -7, 0.1), (x + 7, -7, 0.1), (x + 7, 7, 0.1), (x, 7, 0.1)], [range(4)], **settings)


def all_kinds_of_animation(level):
    for number, move in enumerate((on_a_path, driven, carried, on_a_bone, tracking)):
        move(level.stage, level.stage.observer(f"Mover {number}", level.spot(), cone_range=8.0, cone_angle=150.0))
    key(level.guard, "location", {1: level.spot(), 10: level.spot()})
    animation = level.guard.animation_data
    animation.nla_tracks.new().strips.new("Walk", 3, animation.action)
    animation.action = None


def keyed_settings(level):
    key(level.guard, '["sightline_cone_range"]', {1: 12.0, 5: 0.0, 7: 0.0, 11: 6.0})
    extra = bpy.data.objects["Sniper"].sightline.senses.add()
    extra.name, extra.kind = level.random.choice(["cone", "hearing", "corner of the eye"]), "cone"
    key(extra, "range", {1: 0.0, 9: 9.0})
    key(bpy.data.objects["Player 0"].sightline, "stance", {1: "stand", 6: "crouch"})
    key(bpy.data.objects["Player 1"].sightline, "running", {1: False, 4: True})
    key(material("Smoke", level.wall("Screen")), '["sightline_blocks_sight"]', {1: True, 5: False})
    key(level.wall("Shutter"), "hide_viewport", {1: True, 4: False, 9: True})
    dark = collection("Dark", level.stage.place("Blackout", role="zone", visibility=0.0))
    key(placer(level.stage, "Power cut", dark, level.spot()), "hide_viewport", {1: True, 6: False})


def doors_and_lifts(level):
    stage = level.stage
    key(door := level.wall("Door"), "location", {2: door.location[:], 10: (*door.location[:2], 5)})
    key(stage.box("Lift", (5, -8, 0), (8, -5, 0.1)), "location", {1: (6.5, -6.5, 0), 11: (6.5, -6.5, 2)})
    gate = level.wall("Gate")
    key(gate, "rotation_euler", {1: (0, 0, 0), 12: (0, 0, 7)})
    placer(stage, "Gatehouse", collection("Gate kit", gate, level.wall("Jamb")))
    tarp = level.wall("Tarp")
    tarp.shape_key_add()
    raised = tarp.shape_key_add()
    raised.data[1].co.z += 1
    key(raised, "value", {3: 0.0, 8: 1.0})

    def growing(node, _geometry):
        line = node("MeshLine")
        line.id_data.links.new(line.id_data.nodes.new("GeometryNodeInputSceneTime").outputs[1], line.node.inputs[0])
        return node("InstanceOnPoints", Points=line, Instance=node("MeshCube"))

    add_nodes(mesh(stage, "Stack", [(0, 0, 0)]), growing).location = level.spot()


def odd_names(level):
    for number, name in enumerate(ODD_NAMES):
        level.stage.target(name, level.spot()) if number % 2 == level.random.randrange(2) else level.wall(name)
    level.entry("rule", name='Say "no"\\\n\t[[rule]] # 守 🙂', expect="max_sightline", limit=50)
    for library in ("east", "west"):
        prop, spy = level.wall("Prop"), level.stage.target("Spy", level.spot())
        bpy.data.libraries.write(path := str(level.stage.folder / f"{library}.blend"), {prop, spy})
        bpy.data.batch_remove([prop, spy])
        with bpy.data.libraries.load(path, link=True) as (_, linked):
            linked.objects = ["Prop", "Spy"]
        for obj in linked.objects:
            level.stage.scene.collection.objects.link(obj)


def other_units(level):
    """Last, since it scales all that is there."""
    root = level.stage.place("Centimetres")
    root.scale = (100, 100, 100)
    for obj in level.stage.scene.objects:
        if not (obj.parent or obj.library or obj == root):
            obj.parent = root
    level.stage.scene.unit_settings.scale_length = 0.01


FEATURES = (
    settings_from_everywhere, guesses, one_sided_and_noisy, instances, mirrors_and_shear, characters, surface_targets,
    zones_and_links, authored_navmesh, all_kinds_of_animation, keyed_settings, doors_and_lifts, odd_names, other_units,
)  # fmt: skip


def random_level(stage, seed):
    """The file of a level with about a third of the features. Any three seeds in a row have them all."""
    level = Level(stage, seed)
    order = random.Random(seed // 3).sample(range(len(FEATURES)), len(FEATURES))
    for index in sorted(order[seed % 3 :: 3]):
        FEATURES[index](level)
    scene = stage.scene
    scene.render.fps, scene.render.fps_base = level.random.choice([(24, 1), (30, 1.001), (60, 1), (5, 1)])
    scene.frame_end = 14
    scene.frame_set(level.random.randint(1, 12))
    if frames := level.random.choice(["1:12", "-2:9", "4:13:3", "6:6"] + [""] * (seed > 2)):
        level.bake["frames"] = frames
    return level.save()
