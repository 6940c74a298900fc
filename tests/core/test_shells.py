"""Which closed meshes are solids, rooms or scenery, and what a marker without a floor is told."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.geometry.triangles import flatten, normals
from addon.core.progress import finish
from addon.core.snapshot import Cone, Hearing
from addon.rays.backend import blender_backend
from addon.report.floor_plan.plan import floor_plan_of
from support.sketch import Sketch, detected, scatter_boxes, turned

YARD = 19.4**2
GUESSED = ("floor_guessed", None)
either_facing = pytest.mark.parametrize("inward", [False, True], ids=["outward", "inward"])


def ball(level, name, radius, inward=False, rings=16, dome=False, **more):
    turns, tilts = np.arange(32) * math.tau / 32, np.linspace(0, math.pi / (1 + dome), rings + 1)
    across = np.round(np.sin(tilts), 12)
    vertices = [
        (r * math.cos(a), r * math.sin(a), math.cos(t)) for r, t in zip(across, tilts, strict=True) for a in turns
    ]
    quads = [(i, i + 32, j + 32, j) for i in range(32 * rings) for j in [i - i % 32 + (i + 1) % 32]]
    level.mesh(name, np.array(vertices) * radius, [quad[::-1] if inward else quad for quad in quads], **more)


def prism(level, name, outline, low, high, inward=False):
    """`outline` is anticlockwise, and can be seen whole from its first corner."""
    n = len(outline)
    faces = [
        (0, *range(n - 1, 0, -1)),
        tuple(range(n, 2 * n)),
        *((i, (i + 1) % n, (i + 1) % n + n, i + n) for i in range(n)),
    ]
    level.mesh(
        name, [(*xy, z) for z in (low, high) for xy in outline], [(f[0], *f[:0:-1]) if inward else f for f in faces]
    )


def duel(level, z=0.0):
    level.observer(Cone(range=9), Hearing(range=9), at=(0, 0, z))
    level.target("Player", (0, 4, z), running=True)


def join(level):
    corners = level.own(flatten(level.parts).corners.reshape(-1, 3))
    level.parts = []
    level.mesh("Joined", corners, np.arange(len(corners)).reshape(-1, 3))


def area(result):
    return normals(result.navmesh.vertices[result.navmesh.triangles])[:, 2].sum() / 2


def warned(result):
    return {(warning.code, warning.object) for warning in result.warnings}


def sky(level, shape, size, inward):
    if shape == "cube":
        level.box("Backdrop", *[(-size, size)] * 3, inward=inward)
    else:
        ball(level, "Backdrop", size, inward)


@either_facing
@pytest.mark.parametrize("markers", [True, False])
@pytest.mark.parametrize(("shape", "size"), [("cube", 25), ("cube", 2000), ("sphere", 40), ("sphere", 2000)])
def test_a_sky_leaves_the_yard_as_it_is(yard, shape, size, inward, markers):
    if markers:
        duel(yard)
    bare = floor_plan_of(yard.bake()).extent.level
    sky(yard, shape, size, inward)
    result = yard.bake()
    assert area(result) == pytest.approx(YARD, rel=0.01)
    guessed = set() if markers else {GUESSED}
    assert warned(result) == guessed | (set() if inward else {("hollow_shell", "Backdrop")})
    assert floor_plan_of(result).extent.level == pytest.approx(bare)


@pytest.mark.parametrize("joined", [False, True])
def test_nested_shells_are_all_rooms(yard, joined):
    ball(yard, "Inner", 40)
    yard.box("Outer", *[(-300, 300)] * 3)
    ball(yard, "Outermost", 900, inward=True)
    if joined:
        join(yard)
    result = yard.bake()
    assert area(result) == pytest.approx(YARD, rel=0.01)
    assert {name for _, name in warned(result) - {GUESSED}} == ({"Joined"} if joined else {"Inner", "Outer"})


def test_only_the_instance_that_holds_the_markers_is_a_room(yard):
    hut = yard.box("Hut", (-3, 3), (-2, 6), (0, 3), into=[])
    yard.parts.append(replace(hut, matrices=np.array([yard.pose @ turned(0, (x, 0, 0)) for x in (-6.5, 0)])))
    duel(yard)
    assert detected(yard.bake(), "hearing") == {"Player"}
    assert yard.walk((-6.5, 0, 0), (-6.5, 3, 0)).status == "off_navmesh"


def test_a_plain_cube_with_a_wall_through_it_is_a_room_without_a_lid(level):
    level.box("Cube", (-6, 6), (-6, 6), (0, 3))
    level.box("Wall", (-7, 2), (1.9, 2.1), (-0.1, 3.2))
    assert level.walk((0, 0, 0), (0, 4, 0)).length == pytest.approx(6.25, abs=0.1)
    duel(level)
    result = level.bake()
    assert warned(result) == {("hollow_shell", "Cube")}
    assert area(result) < 11.4**2


def test_the_roof_of_a_hollow_building_is_floor_if_it_is_used(yard):
    yard.box("House", (-4, 4), (-3, 6), (0, 3))
    duel(yard)
    assert yard.walk((-2, 0, 3), (2, 0, 3)).status == "complete"


def test_what_is_only_within_a_shells_bounds_is_not_inside_it(yard):
    prism(yard, "Corner", [(-11, -11), (11, -11), (11, -5), (-5, -5), (-5, 11), (-11, 11)], -1, 5)
    duel(yard)
    assert warned(yard.bake()) == set()
    assert yard.walk((-8, -8, 0), (-8, 0, 0)).status == "off_navmesh"


def test_a_slab_with_markers_and_rocks_sunk_into_it_stays_solid(level):
    level.box("Terrain", (-10, 10), (-10, 10), (-6, 0))
    for x in range(-8, 9, 4):
        level.box("Rock", (x, x + 1), (-6, -5), (-2, 0.3))
    duel(level, z=-0.3)
    result = level.bake()
    assert (warned(result), detected(result, "hearing")) == (set(), {"Player"})


@pytest.mark.parametrize(("steps", "rise"), [(10, 0.3), (5, 0.9)])
def test_stairs_of_overlapping_boxes_are_no_rooms(yard, steps, rise):
    for step in range(steps):
        yard.box(f"Step {step}", (0.6 * step, 10), (-10, 10), (0, rise * (step + 1)))
    yard.route((-4, 0, 0), (8, 0, steps * rise), jumps=True)
    result = yard.bake()
    assert (warned(result), result.routes[0].status) == (set(), "complete")


def test_a_wall_with_both_markers_in_it_is_no_room(yard):
    yard.box("Wall", (-0.2, 0.2), (-5, 5))
    duel(yard)
    assert warned(yard.bake()) == {
        ("eye_inside_geometry", "Guard"),
        ("off_navmesh", "Guard"),
        ("off_navmesh", "Player"),
        GUESSED,
    }


def test_a_block_that_hides_a_detailed_prop_or_its_own_copy_stays_solid(yard):
    for _ in range(2):
        yard.box("Block", (-4, 4), (-4, 4), (-0.1, 4))
    ball(yard, "Statue", 1, matrix=turned(0, (0, 0, 2)))
    assert yard.walk((-3, -3, 0), (3, -3, 0)).status == "off_navmesh"


@pytest.mark.parametrize("joined", [False, True])
def test_an_inward_mesh_in_an_outward_one_is_a_room_cut_out_of_it(level, joined):
    level.box("Rock", (-12, 12), (-12, 12), (-3, 6))
    level.box("Cave", (-3, 3), (-3, 6), (0, 3), inward=True)
    level.box("Crate", (1, 2), (1, 2), (0, 1))
    if joined:
        join(level)
    duel(level)
    result = level.bake()
    assert (warned(result), detected(result, "hearing")) == (set(), {"Player"})
    assert level.walk((-9, 0, -3), (-9, 5, -3)).status == "off_navmesh"


def test_a_level_that_is_inside_out_bakes_as_it_would_the_right_way_out(level):
    areas = []
    for inward in (False, True):
        level.parts = []
        for x in (-12, -4, 4):
            level.box("Ground", (x, x + 8), (-5, 5), (-3, 0), inward=inward)
        level.box("Platform", (8, 12), (-5, 5), (0, 2.5), inward=inward)
        vertices = [(x, y, z) for y in (-2, 2) for x, z in ((0, 0), (8, 0), (8, 2.5))]
        faces = [(0, 1, 2), (5, 4, 3), (0, 3, 4, 1), (1, 4, 5, 2), (2, 5, 3, 0)]
        level.mesh("Ramp", vertices, [face[::-1] if inward else face for face in faces])
        assert level.walk((-10, 0, 0), (10, 0, 2.5)).length == pytest.approx(12 + math.hypot(8, 2.5), rel=0.01)
        areas.append(area(level.bake()))
    assert areas[1] == pytest.approx(areas[0], rel=1e-3)


def test_the_lid_of_an_inward_room_is_not_floor(level):
    level.box("Room", (-5, 5), (-5, 5), inward=True)
    level.box("Next room", (5, 15), (-5, 5), inward=True)
    assert level.own(level.bake().navmesh.vertices)[:, 2].max() == pytest.approx(0, abs=0.01)
    duel(level)
    assert level.walk((-2, 0, 3), (2, 0, 3)).status == "off_navmesh"


@either_facing
def test_the_bottom_of_a_large_shell_is_floor_if_it_can_be_walked_onto(yard, inward):
    yard.box("Backdrop", (-40, 40), (-40, 40), (-0.3, 80), inward=inward)
    duel(yard)
    assert area(yard.bake()) == pytest.approx(79.4**2, rel=0.01)


def test_the_bottom_of_a_sky_box_is_floor_only_if_something_is_put_on_it(yard):
    yard.box("Backdrop", (-40, 40), (-40, 40), (-1.5, 80), inward=True)
    duel(yard)
    assert area(yard.bake()) == pytest.approx(YARD, rel=0.01)
    assert yard.walk((20, 0, -1.5), (30, 0, -1.5)).status == "complete"


def test_distant_scenery_of_any_shape_is_left_out(yard):
    ball(yard, "Dome", 2000, dome=True)
    ring = [
        (r * math.cos(a), r * math.sin(a), z) for a in np.arange(49) * math.tau / 48 for r, z in ((600, 0), (900, 150))
    ]
    yard.mesh("Mountains", ring, [(i, i + 1, i + 3, i + 2) for i in range(0, 96, 2)])
    yard.box("Prop", (300, 320), (0, 20))
    duel(yard)
    result = yard.bake()
    assert (area(result), warned(result)) == (pytest.approx(YARD, rel=0.01), set())


@pytest.mark.parametrize("put", ["marker", "later marker", "zone", "link", "route", "causeway", "nothing on any floor"])
def test_far_floor_is_baked_if_anything_could_get_to_it(yard, put):
    yard.box("Outpost", (300, 320), (-10, 10), (-0.2, 0))
    duel(yard, z=5 if put == "nothing on any floor" else 0)
    yard.frames = 2
    {
        "marker": lambda: yard.target("Scout", (310, 0, 0)),
        "later marker": lambda: yard.target("Scout", lambda frame: (310 * (frame - 1), 0, 0)),
        "zone": lambda: yard.zone("Far", (100, 305), (-2, 2)),
        "link": lambda: yard.link((0, 0, 0), (310, 0, 0)),
        "route": lambda: yard.route("Player", (310, 0, 0)),
        "causeway": lambda: [yard.box("Slab", (x, x + 10), (-1, 1), (-0.2, 0)) for x in range(10, 300, 10)],
    }.get(put, list)()
    assert yard.own(yard.bake().navmesh.vertices)[:, 0].max() == pytest.approx(319.7, abs=0.1)


def test_a_drag_rebakes_only_if_a_shell_changes_its_kind_and_equals_a_cold_bake():
    level, baker = Sketch().floor((-20, 20), (-20, 20)), Baker(blender_backend())
    scatter_boxes(level, np.random.default_rng(0), 20)
    level.box("House", (11, 19), (11, 19))
    level.box("Prop", (300, 310), (0, 10))
    sky(level, "cube", 1000, False)
    level.target("Player", (15, 15, 0))
    navmeshes = []
    for at in ((-15, 0, 0), (-15, 5, 0), (13, 13, 0), (14, 13, 0), (305, 5, 3), (-15, 0, 0)):
        level.observer(Hearing(range=9), at=at)
        live, cold = finish(baker.bake(level.snapshot())), level.bake()
        assert live.warnings == cold.warnings
        assert np.array_equal(live.navmesh.vertices, cold.navmesh.vertices)
        navmeshes.append(live.navmesh)
    assert [navmeshes[i] is navmeshes[i + 1] for i in range(5)] == [True, False, True, False, False]


def test_an_edit_far_from_a_tile_can_change_its_shell():
    level, baker = Sketch().floor(), Baker(blender_backend())
    level.box("Hall", (-60, 60), (-60, 60), (-0.2, 10))
    for step in range(3):
        assert area(finish(baker.bake(level.snapshot()))) == area(level.bake())
        level.box("Outside", (62 + 30 * step, 90 + 30 * step), (0, 30), (-1, 0))
    assert warned(level.bake()) == {GUESSED}


@pytest.mark.parametrize("seed", range(4))
def test_the_solid_round_a_point_is_that_of_a_plain_test(seed):
    level, random = Sketch().floor(), np.random.default_rng(seed)
    scatter_boxes(level, random, 12)
    points = random.uniform((-8, -8, 0.1), (8, 8, 3.5), (2000, 3))
    inside = np.zeros(len(points), bool)
    for box in level.parts[1:]:
        own = (points - box.matrices[0, :3, 3]) @ box.matrices[0, :3, :3]
        inside |= ((own > box.mesh.bounds[0]) & (own < box.mesh.bounds[1] - (0, 0, 0.002))).all(axis=1)
    found = level.bake().queries.runners.navigation.standing.shells.solids_around(points)
    assert inside.any() and [name is not None for name in found] == inside.tolist()


def test_a_level_without_geometry_is_warned_of(level):
    assert warned(level.bake()) == {("no_geometry", None)}


def test_an_eye_is_inside_a_block_but_not_under_a_plane_or_in_a_sky(yard):
    yard.mesh("Roof", [(-50, -50, 3), (50, -50, 3), (50, 50, 3), (-50, 50, 3)], [(0, 1, 2, 3)])
    ball(yard, "Sky", 14.5, blocks_movement=False)
    yard.box("Inside out", (4, 4.4), (-1, 1), inward=True)
    yard.box("Bush", (-5, -3), (-1, 1), (0, 2), blocks_movement=False)
    block = yard.box("Bottomless", (-1, 1), (4, 6), (0, 2.5), into=[])
    yard.mesh("Bottomless", block.mesh.vertices, np.delete(block.mesh.triangles, [8, 9], axis=0))
    for name, at in {"Free": (0, 0, 0), "A": (4.2, 0, 0), "B": (-4, 0, 0), "C": (0, 5, 0)}.items():
        yard.observer(Cone(range=5), name=name, at=at)
    assert {name for code, name in warned(yard.bake()) if code != "off_navmesh"} == {"A", "B", "C"}


@pytest.mark.parametrize(
    ("build", "z", "words"),
    [
        (lambda level: level.box("It", (-2, 2), (-2, 2)), 0, 'inside "It"'),
        (lambda level: level.box("It", (-2, 2), (-2, 2), (1.2, 1.5)), 0, '1.20 m of headroom under "It"'),
        (lambda level: level.ribbon([(-2, 0), (2, 6)], "It"), 3, '"It" slopes at 56°'),
        (lambda level: level.box("It", (-0.2, 0.2), (-2, 2)), 3, 'top of "It" is too narrow'),
        (lambda level: level.box("It", (-2, 2), (-2, 2)), 6, '3.0 m above "It"'),
        (lambda level: level.box("It", (-11, 11), (-11, 11), (-1, 4), inward=True), 4, 'lid of the room "It"'),
        (lambda level: [level.box("It", (x, x + 1), (-3, 3)) for x in (-1.2, 0.2)], 0, 'beside "It"'),
        (
            lambda level: level.box("It", (-2, 2), (-2, 2), (0, 3), blocks_sight=False, blocks_movement=False),
            3,
            '"It" under it does not block movement',
        ),
    ],
)
def test_a_marker_without_floor_is_told_what_took_it_away(yard, build, z, words):
    build(yard)
    yard.target("Player", (0, 0, z))
    yard.target("Friend", (8, 8, 0))
    yard.link((8, 8, 0), (0, 0, z))
    assert [words in warning.message for warning in yard.bake().warnings] == [True, True]


def test_a_zone_without_floor_is_told_what_took_it_away(yard):
    yard.box("Vault", (-3, 3), (-3, 3))
    yard.zone("Spawn", (-1, 1), (-1, 1))
    yard.target("Player", (8, 8, 0))
    assert [warning.message for warning in yard.bake().warnings] == [
        'There is no navmesh inside the zone "Spawn": it is inside "Vault".'
    ]
