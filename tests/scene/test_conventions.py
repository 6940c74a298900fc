"""What names say about faces, where conventions meet, and how a guess is confirmed or overruled."""

import bpy
import pytest
from scene.building import collection, flagged, material, placer, scatter, wall
from scene.reading import BOTH, MOVEMENT, NEITHER, SIGHT, blocks, entry, read, reopened, warned
from scene.shading import net, shaded, texture

from addon.core.geometry.triangles import flatten
from addon.core.snapshot import Surface

NAMES = {
    NEITHER: "trigger|tools/toolstrigger|Trigger_Alarm|TriggerAlarm|BP_TriggerBox.001|trigger_once|HINT|common/skip|"
    "TOOLS\\TOOLSAREAPORTAL|Area Portal|Occluder (2)|M_Water|*water1|MI_Water_01.003|Hut|Water.001|Dupli|2",
    MOVEMENT: "clip|tools/toolsplayerclip|PlayerClip|tools_toolsclip|ToolsInvisible|SM_Clip_07",
    SIGHT: "sky|sky4|SM_Sky_Sphere|SMSkyDome|SkyBox.001|tools/toolsskybox|SM_SkySphere_LOD0",
    BOTH: "Water tower|Waterfall|Skybridge|Skyscraper_01|Triggerfish|Gun trigger|Paper_clip|Clipboard|No_clip|"
    "Pool w/ water|water/bridge|Tools|Toolshed|Skipper|Water塔|SM_|007|Grass",
}


@pytest.mark.parametrize("owner", ["object", "material"])
@pytest.mark.parametrize("flags", NAMES)
def test_a_whole_name_decides(stage, flags, owner):
    fbx_copy = "Hut|Water.001|Dupli|2"
    names = NAMES[flags].removesuffix(f"|{fbx_copy}").split("|") + [fbx_copy] * (flags == NEITHER)
    walls = {name: wall(stage, name if owner == "object" else "Brush") for name in names}
    for name in names if owner == "material" else ():
        material(name, walls[name])
    snapshot = read()
    assert {name: blocks(snapshot, made.name) for name, made in walls.items()} == dict.fromkeys(names, flags)


@pytest.mark.parametrize(
    ("name", "flags"),
    [("A-occonly", NEITHER), ("A-occ", BOTH), ("A-colonly_01", MOVEMENT), ("A-noimp2", NEITHER), ("A-colonlyB", BOTH)],
)
def test_godots_suffixes_may_have_digits_after_them(stage, name, flags):
    wall(stage, name)
    assert blocks(read(), name) == flags


def test_nothing_below_a_noimp_parent_counts_unless_it_is_set_to(stage):
    group = stage.place("Group")
    group.parent = stage.place("Sketch-noimp.001")
    wall(stage)
    below = [wall(stage, "Slab"), wall(stage, "UCX_Wall"), wall(stage, "Kept", blocks_sight=True)]
    below += [placer(stage, "Hut", collection("Kit", wall(stage, "Side"))), scatter(stage, "Rocks", [(0, 0, 0)])]
    for made in below:
        made.parent = group
    snapshot = read()
    assert [blocks(snapshot, made.name) for made in below] == [NEITHER, NEITHER, SIGHT, NEITHER, NEITHER]
    assert blocks(snapshot, "Wall") == BOTH


@pytest.mark.parametrize("place", [None, placer, scatter])
def test_a_materials_name_decides_for_its_own_faces(stage, place):
    house = wall(stage)
    for index, name in enumerate(["Brick", "tools/toolsclip", "sky1", "water"]):
        material(name, house)
        house.data.polygons[index].material_index = index
    if place:
        kit = collection("Kit", house)
        placer(stage, "Copy", kit) if place is placer else scatter(stage, "Copy", [(0, 0, 0)], kit)
    soup = flatten(read().parts)
    found = [soup.surfaces[each] for each in soup.surface_ids]
    assert [found.count(Surface(*flags)) for flags in (BOTH, MOVEMENT, SIGHT)] == [6, 2, 2]


@pytest.mark.parametrize(
    ("name", "paint", "alpha", "flags"),
    [
        ("UCX_Pond", "Water", 1, MOVEMENT),
        ("Clip", "Trigger", 1, MOVEMENT),
        ("Wall_LOD1", "Clip", 1, NEITHER),
        ("Water", "Stone", 1, NEITHER),
        ("Sky", "Clouds", 0.1, NEITHER),
        ("Trigger-colonly", "Stone", 1, MOVEMENT),
    ],
)
def test_where_conventions_meet_the_objects_comes_first(stage, name, paint, alpha, flags):
    shaded(paint, wall(stage, name), Alpha=alpha)
    assert blocks(read(), name) == flags


def test_a_clip_brush_may_be_shown_as_wire_but_a_cutter_may_not_be_a_clip_brush(stage):
    wall(stage, "Clip").display_type = "WIRE"
    wall(stage).modifiers.new("Cut", "BOOLEAN").object = stage.box("Clip.001", (-1, 1, -1), (0, 3, 2))
    snapshot = read()
    assert (blocks(snapshot, "Clip"), blocks(snapshot, "Clip.001")) == (MOVEMENT, NEITHER)


@pytest.mark.parametrize("source", ["object", "material", "collection", "config"])
def test_any_setting_beats_a_convention(stage, source):
    made = wall(stage, "Trigger")
    owners = {"object": made, "material": material("Water", made)}
    owners["collection"] = collection("All", made, parent=stage.scene.collection)
    if source != "config":
        flagged(owners[source], blocks_sight=True)
    config = '[[geometry]]\nname = "Trigger"\nblocks_sight = true' if source == "config" else None
    assert blocks(reopened(stage, config), "Trigger") == SIGHT


@pytest.mark.parametrize("source", ["object", "material", "collection"])
def test_one_sided_decides_nothing_else(stage, source):
    walls = [wall(stage), wall(stage, "Off"), wall(stage, "Sky")]
    walls[1].hide_viewport = True
    owners = {"object": walls, "material": [material("Paint", *walls)]}
    owners["collection"] = [collection("All", *walls, parent=stage.scene.collection)]
    for owner in owners[source]:
        flagged(owner, one_sided=True)
    surfaces = {part.name: part.surfaces for part in read().parts}
    assert surfaces == {"Wall": (Surface(*BOTH, one_sided=True),), "Sky": (Surface(*SIGHT, one_sided=True),)}


def unrendered(made):
    made.hide_render = True
    return made


GUESSES = {
    "collision": (lambda stage: wall(stage, "UCX_Gate"), "object", "UCX_Gate", MOVEMENT, BOTH),
    "navmesh": (lambda stage: wall(stage, "A-navmesh"), "object", "A-navmesh", NEITHER, BOTH),
    "sky": (lambda stage: material("Sky", wall(stage)), "material", "Sky", SIGHT, BOTH),
    "trigger": (
        lambda stage: placer(stage, "Hut", collection("Kit", wall(stage, "Trigger"))),
        "object", "Trigger", NEITHER, BOTH,
    ),
    "water": (lambda stage: placer(stage, "Water", collection("Kit", wall(stage))), "object", "Water", NEITHER, BOTH),
    "see_through": (lambda stage: shaded("Pane", wall(stage), Alpha=0.1), "material", "Pane", MOVEMENT, BOTH),
    "partly_see_through": (lambda stage: shaded("Pane", wall(stage), Alpha=0.6), "material", "Pane", BOTH, MOVEMENT),
    "unmeasured": (lambda stage: shaded("Net", wall(stage), Alpha=texture(None)), "material", "Net", BOTH, MOVEMENT),
    "maybe_glass": (lambda stage: material("WindowGlass", wall(stage)), "material", "WindowGlass", BOTH, MOVEMENT),
    "maybe_navmesh": (lambda stage: wall(stage, "NavMesh"), "object", "NavMesh", BOTH, NEITHER),
    "maybe_collision": (lambda stage: wall(stage, "Collision"), "object", "Collision", BOTH, MOVEMENT),
    "unrendered_box": (lambda stage: unrendered(wall(stage)), "object", "Wall", BOTH, NEITHER),
}  # fmt: skip


@pytest.mark.parametrize("way", ["confirm", "overrule"])
@pytest.mark.parametrize("convention", GUESSES)
def test_the_settings_that_a_guess_offers_settle_it(stage, convention, way):
    build, kind, name, guessed, overruled = GUESSES[convention]
    build(stage)
    before = read()
    (row,) = before.intake
    (guess,) = row.guesses
    assert (guess.convention, guess.kind, guess.name, guess.doubt) == (convention, kind, name, guessed == BOTH)
    assert (blocks(before, row.object), guess.why in row.why) == (guessed, True)
    for setting, value in getattr(guess, way):
        setattr(getattr(bpy.data, f"{kind}s")[name].sightline, setting, value)
    after = read()
    assert blocks(after, row.object) == (guessed if way == "confirm" else overruled)
    assert (entry(after, row.object).guesses, warned(after)) == ((), set())
    assert bool(after.navmesh_parts) == ((convention, way) in (("navmesh", "confirm"), ("maybe_navmesh", "overrule")))


def test_a_guess_offers_only_the_settings_that_it_decided(stage):
    wall(stage, "Water", blocks_sight=True)
    shaded("Fern", wall(stage, "Card"), Alpha=texture(net(1)))
    snapshot = read()
    assert [guess.confirm for guess in entry(snapshot, "Water").guesses] == [(("blocks_movement", False),)]
    assert [guess.convention for guess in entry(snapshot, "Card").guesses] == ["see_through", "foliage"]


def test_a_small_box_that_is_disabled_in_renders_is_in_no_doubt(stage):
    box = unrendered(stage.box("Box", (0, 0, 0), (1, 1, 1)))
    assert entry(read(), "Box").guesses == ()
    box.scale = (3, 3, 3)
    assert len(entry(read(), "Box").guesses) == 1
