"""The playable floor: what it holds, the guess, and the zones, sightlines and ways on it."""

import math

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.navigation.baking import tiles
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions, Cone
from addon.rays.backend import blender_backend
from support.sketch import Sketch

YARD = 19.4**2


def heights(level):
    """The distinct heights of the playable floor, perches too."""
    floor = level.bake().playable
    return sorted(set((level.own(floor.vertices[floor.triangles[floor.playable, 0]])[:, 2].round(1) + 0.0).tolist()))


def spawns(level):
    level.floor((-10, 10), (-15, 15))
    level.box("Wall", (-10, 10), (-0.1, 0.1), (0, 2))
    level.zone("A", (-9, 9), (-14, -8), (-1, 3))
    level.zone("B", (-9, 9), (8, 14), (-1, 3))


def test_it_is_what_can_be_got_to_and_no_more(yard):
    for x, height in ((-8, 0.9), (-6, 1.8), (5, 2.2)):
        yard.box("Crate", (x, x + 2), (0, 2), (0, height))
    yard.box("Pit", (10, 15), (-10, 10), (-3.2, -3))
    yard.box("Too deep", (-15, -10), (-10, 10), (-5.2, -5))
    yard.target("Player", (0, -5, 0))
    assert heights(yard) == [-3, 0, 0.9, 1.8]
    yard.link((4, 1, 0), (6, 1, 2.2), sound_only=True)
    assert 2.2 not in heights(yard)
    yard.link((4, 1, 0), (6, 1, 2.2))
    assert 2.2 in heights(yard)


@pytest.mark.parametrize("start", ["observer", "zone", "route", "later"])
def test_any_marker_zone_or_route_end_is_a_start(yard, start):
    yard.box("Tower", (0, 4), (0, 4), (0, 6))
    yard.target("Player", (-5, 0, 0))
    assert heights(yard) == [0]
    if start == "observer":
        yard.observer(Cone(range=1), at=(2, 2, 6))
    elif start == "zone":
        yard.zone("Top", (1, 3), (1, 3), (5.5, 8))
    elif start == "route":
        yard.route("Player", (2, 2, 6))
    else:
        yard.frames = 2
        yard.target("Player", lambda frame: (2, 2, 6) if frame == 2 else (-5, 0, 0))
    assert heights(yard) == [0, 6]


def test_a_lift_makes_its_landings_playable(yard):
    yard.box("Landing", (2, 10), (-10, 10), (0, 6))
    yard.target("Player", (-5, 0, 0))
    yard.frames = 7
    yard.moving_box("Lift", (0, 2), (-1, 1), (-0.1, 0.1), lambda frame: (0, 0, frame - 1))
    assert 6 in heights(yard)
    assert "once a door or a lift has moved" in yard.bake().queries.way_to(yard.world((5, 0, 6))).message


def test_a_door_that_rises_is_no_lift(level):
    level.floor((0, 20), (0, 4)).frames = 6
    level.box("Wall", (0, 20), (4, 5), (-0.2, 4))
    level.moving_box("Door", (9.9, 10.1), (0, 4), (0, 3), lambda frame: (0, 0, frame - 1))
    level.target("Player", (1, 2, 0))
    assert (heights(level), level.bake().playable.area) == ([0], pytest.approx(2 * 9.3 * 3.4, rel=0.03))


def test_a_door_on_a_ledge_opens_a_drop(level):
    level.floor((0, 20), (-3, 3)).frames = 3
    level.box("Top", (-5, 0), (-3, 3))
    level.moving_box("Door", (-0.2, 0), (-3, 3), (3, 9), lambda frame: (0, 0, 9 * (frame > 2)))
    level.target("Player", (-3, 0, 3))
    assert heights(level) == [0, 3]
    assert 'stand on "Door" only as in frame 1' in level.verdict("max_sightline", limit=50).message


def test_a_camera_on_a_pole_is_no_start(yard):
    yard.box("Pole", (0, 0.1), (0, 0.1))
    yard.target("Player", (-5, 0, 0))
    yard.observer(Cone(range=5), at=(0.05, 0.05, 3.1), eye_height=0)
    assert heights(yard) == [0]
    yard.observer(Cone(range=5), at=(0.05, 0.05, 3))
    assert heights(yard) == [0, 3]


@pytest.mark.parametrize(("width", "tops"), [(0.5, [0.4]), (0.7, [0.4]), (0.5, [0.4, 0.75]), (0.5, [0.35, 0.7])])
def test_a_small_top_that_is_a_step_up_keeps_its_height(yard, width, tops):
    for number, top in enumerate(tops):
        yard.box("Block", (0, width), (0.9 * width * number, 0.9 * width * (number + 1)), (0, top))
    yard.target("Player", (-5, 0, 0))
    floor = yard.bake().playable
    assert yard.own(floor.vertices[floor.triangles[floor.playable, 0]])[:, 2].max() == pytest.approx(tops[-1], abs=0.01)


def test_crouch_high_floor_counts_for_the_area_and_a_perch_does_not(yard):
    yard.box("Deck", (0, 6), (0, 6), (1.3, 2.5))
    yard.box("Post", (-5.2, -5), (-5.2, -5), (0, 0.8))
    yard.target("Player", (-8, 0, 0))
    yard.options = BakeOptions(sightlines=0)
    result = yard.bake()
    floor = result.playable
    assert floor.area == result.exposure.floor_area == pytest.approx(YARD - 0.6, rel=0.01)
    assert (floor.playable & floor.low).any() and (floor.playable & floor.perch).any() and not floor.guessed


@pytest.mark.parametrize("width", [0.1, 0.3, 0.6, 0.7, 0.75, 0.8, 0.9, 1, 1.2])
@pytest.mark.parametrize(("height", "holds"), [(0.9, False), (1.4, True)])
def test_a_boost_on_a_top_of_any_width_sees_over_a_wall(level, width, height, holds):
    spawns(level)
    level.box("Barrel", (0, width), (-10, width - 10), (0, height))
    assert level.verdict("hidden", "A", "B").passed == level.verdict("hidden", "B", "A").passed == holds


def test_a_guard_sees_someone_on_a_perch_in_a_zone(level):
    spawns(level)
    level.observer(Cone(range=40), at=(0, -10, 0))
    assert level.verdict("hidden", "Guard", "B").passed
    level.box("Barrel", (5, 5.4), (10, 10.4), (0, 0.9))
    assert level.verdict("hidden", "Guard", "B").outcome == "fails"


def test_a_ledge_along_a_wall_is_no_perch_if_the_body_does_not_fit(level):
    spawns(level)
    level.box("Back wall", (-10, 10), (-14, -13))
    level.box("Trim", (-10, 10), (-13, -12.9), (0, 0.9))
    assert level.verdict("hidden", "A", "B").passed


def test_a_zone_says_what_floor_it_leaves_out(level):
    spawns(level)
    level.box("Crate", (0, 2), (-12, -10), (0, 2.2))
    rule = level.verdict("hidden", "A", "B")
    assert rule.passed and 'm² of floor in "A" was left out, as no player gets there' in rule.message
    level.target("Sniper", (1, -11, 2.2))
    assert level.verdict("hidden", "A", "B").outcome == "fails"


@pytest.mark.parametrize(("top", "expected"), [(3, [0]), (6, [0, 2.5])])
def test_the_main_floor_of_a_zone_round_a_hut_is_inside_it(level, top, expected):
    level.floor((-3, 3), (-3, 3))
    level.box("Roof", (-3, 3), (-3, 3), (2.3, 2.5))
    for side in ((-3, -2.7), (2.7, 3)):
        level.box("Wall", side, (-3, 3), (0, 2.3))
        level.box("Wall", (-3, 3), side, (0, 2.3))
    level.zone("Hut", (-3, 3), (-3, 3), (-1, top))
    assert heights(level) == expected


def test_a_zone_that_holds_only_the_top_of_a_wall_is_not_checked(level):
    spawns(level)
    level.zone("Air", (-5, 5), (-1, 1), (1.5, 4))
    assert level.verdict("hidden", "Air", "B").outcome == "unchecked"


def test_someone_in_a_crawl_space_sees_out_and_not_through_its_roof(yard):
    yard.box("Deck", (-9, -3), (-9, 9), (1.2, 1.3))
    yard.zone("Under", (-8, -5), (-2, 2), (-0.5, 1))
    yard.zone("Out", (5, 8), (-2, 2))
    assert yard.verdict("hidden", "Under", "Out").outcome == "fails"
    yard.box("Skirt", (-3.1, -3), (-10, 10), (0, 1.3))
    assert yard.verdict("hidden", "Under", "Out").passed


def test_the_longest_sightline_may_stand_on_one_barrel_in_a_large_level(level):
    level.floor((0, 120), (0, 60))
    for x in range(20, 120, 20):
        level.box("Wall", (x, x + 0.2), (0, 60), (0, 1.9))
        level.link((x - 1, 5, 0), (x + 1, 5, 0))
    level.target("Player", (5, 5, 0))
    assert level.verdict("max_sightline", limit=70).passed
    for x in (3, 115):
        level.box("Barrel", (x, x + 0.4), (30, 30.4), (0, 0.6))
        level.box("Step", (x, x + 0.4), (29.6, 30), (0, 0.25))
    assert level.verdict("max_sightline", limit=70).outcome == "fails"


def test_max_sightline_says_what_it_did_not_search(yard):
    yard.box("Deck", (0, 6), (0, 6), (1.3, 2.5))
    message = yard.verdict("max_sightline", limit=50).message
    assert all(words in message for words in ("is a guess", "29 m² of floor that no player gets to", "crouch-high"))


def walled(yard):
    for side in ((-11, -10), (10, 11)):
        yard.box("Wall", side, (-11, 11), (0, 6))
        yard.box("Wall", (-11, 11), side, (0, 6))


def sheet(level, name, size, z, up=True):
    corners = [(-size, -size, z), (size, -size, z), (size, size, z), (-size, size, z)]
    level.mesh(name, corners, [(0, 1, 2, 3) if up else (3, 2, 1, 0)])


@pytest.mark.parametrize(
    "scenery",
    [
        lambda level: None,
        lambda level: level.box("Roof", (-30, 30), (-30, 30), (6, 6.2)),
        lambda level: sheet(level, "Ceiling", 30, 6, up=False),
        lambda level: sheet(level, "Sea", 60, -20),
    ],
    ids=["wall tops", "roof", "back face", "sea"],
)
def test_the_guess_is_the_floor_with_the_detail(yard, scenery):
    walled(yard)
    scenery(yard)
    result = yard.bake()
    assert (result.playable.area, result.playable.guessed) == (pytest.approx(YARD, rel=0.02), True)
    assert [warning.code for warning in result.warnings] == ["floor_guessed"]
    yard.target("Start", tuple(yard.own(result.playable.start)))
    marked = yard.bake()
    assert (marked.playable.area, marked.playable.guessed, marked.warnings) == (result.playable.area, False, ())


def test_a_flipped_ground_plane_is_still_guessed(level):
    sheet(level, "Ground", 10, 0, up=False)
    for x in (-6, 0, 6):
        level.box("Block", (x, x + 3), (0, 3), (0, 5))
    assert heights(level) == [0]


def test_a_level_with_no_floor_has_nothing_to_guess(level):
    level.box("Wall", (0, 0.1), (-5, 5))
    result = level.bake()
    assert (result.playable.area, result.playable.guessed, result.warnings) == (0, False, ())
    assert result.queries.way_to((0, 0, 0)).status == "off_navmesh"


def test_the_way_to_a_spot_shows_the_boost(yard):
    yard.box("Roof", (4, 10), (-10, 10), (0, 1.8))
    yard.target("Player", (-8, 0, 0))
    spot = yard.world((8, -8, 1.8))
    way = yard.bake().queries.way_to(spot)
    assert way.status == "unreachable" and "a jump of 1.8 m; the agent's is 1.0 m" in way.message
    yard.box("Barrel", (3, 3.5), (7, 7.5), (0, 0.9))
    way = yard.bake().queries.way_to(spot)
    assert [move.kind for move in way.moves] == ["jump", "jump"] and math.dist(way.corners[-1], spot) < 0.01
    assert math.dist(yard.own(way.moves[0].end), (3.25, 7.25, 0.9)) < 0.4
    assert way.message == f'A player gets here from "Player" in {way.length:.1f} m, with 2 jumps.'


def test_the_way_to_a_spot_is_on_foot_if_it_can_be(yard):
    yard.box("Wall", (-0.1, 0.1), (-10, 8), (0, 0.9))
    yard.box("Deck", (4, 8), (-4, 4), (1.3, 2.5))
    yard.target("Player", (-3, 0, 0))
    queries = yard.bake().queries
    assert queries.way_to(yard.world((3, 0, 0))).message.endswith("on foot.")
    assert queries.way_to(yard.world((6, 0, 0))).message.endswith("with a crouch.")
    assert "No player can stand here" in queries.way_to(yard.world((6, 0, 20))).message


def test_an_authored_navmesh_that_is_too_large_for_moves_says_so(yard, monkeypatch):
    yard.box("Crate", (0, 1), (0, 1), (0, 1))
    yard.mesh("Navmesh", [(-9, -9, 0), (9, -9, 0), (9, -1, 0), (-9, -1, 0)], [(0, 1, 2, 3)], into=yard.navmesh)
    yard.target("Player", (0, -5, 0))
    yard.rule("max_sightline", limit=50)
    monkeypatch.setattr(tiles, "MAX_CELLS", 1000)
    result = yard.bake()
    assert [warning.code for warning in result.warnings] == ["moves_not_searched"]
    assert "too large to search for jumps" in result.rules[0].message


def test_an_edit_finds_the_moves_of_the_tiles_near_it_alone(monkeypatch):
    level, baker, baked = Sketch().floor((2, 100), (2, 20)), Baker(blender_backend()), []
    for x in (10, 40, 65, 90):
        level.box(f"Crate {x}", (x, x + 2), (10, 12), (0, 0.8))
    before = finish(baker.bake(level.snapshot())).playable.moves
    bake_tile = tiles.bake_tile
    monkeypatch.setattr(tiles, "bake_tile", lambda *arguments: baked.append(1) or bake_tile(*arguments))
    level.box("New", (15, 17), (10, 12), (0, 0.8))
    after = finish(baker.bake(level.snapshot())).playable.moves
    assert len(baked) == 1 and len(after) > len(before)
    assert np.array_equal(after, level.bake().playable.moves)
