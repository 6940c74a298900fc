"""Jumps, drops and leaps, crouch-high floor, and the routes and rules that use them."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from addon.core.snapshot import Agent, BakeOptions, Cone, Hearing, Strip
from support.sketch import Sketch, detected, rows, turned


def status(level, start, end, **settings):
    return level.walk(start, end, **settings).status


def platform(yard, height):
    yard.box("Platform", (0, 10), (-10, 10), (0, height))
    return (-3, 0, 0), (3, 0, height)


def chasm(level, gap, rise=0):
    level.box("West", (-10, -gap / 2), (-3, 3), (-0.2, 0))
    level.box("East", (gap / 2, 10), (-3, 3), (rise - 0.2, rise))
    return (-5, 0, 0), (5, 0, rise)


def duct(yard, headroom=1.3):
    yard.box("West", (-10, -0.6), (-1, 1))
    yard.box("East", (0.6, 10), (-1, 1))
    yard.box("Lintel", (-0.6, 0.6), (-0.5, 0.5), (headroom, 3))
    return (0, -4, 0), (0, 4, 0)


@pytest.mark.parametrize(
    ("height", "up", "down"),
    [(0.5, True, True), (1, True, True), (1.02, False, True), (4, False, True), (4.02, False, False)],
)
def test_a_ledge_is_jumped_and_dropped_up_to_the_limit(yard, height, up, down):
    low, high = platform(yard, height)
    assert (status(yard, low, high, jumps=True) == "complete", status(yard, high, low, jumps=True) == "complete") == (
        up,
        down,
    )
    assert status(yard, high, low) == "unreachable"


@pytest.mark.parametrize(("gap", "crossed"), [(0.3, True), (1.97, True), (2.15, False)])
def test_a_leap_is_measured_from_edge_to_edge(level, gap, crossed):
    route = level.walk(*chasm(level, gap), jumps=True)
    assert (route.status == "complete") == crossed
    if crossed:
        assert [(move.kind, move.size) for move in route.moves] == [("leap", pytest.approx(gap - 0.06, abs=0.07))]
        assert route.length == pytest.approx(10, rel=0.02)


@pytest.mark.parametrize(("off", "up", "down"), [("jump", False, True), ("drop", True, False), ("leap", True, True)])
def test_a_move_of_zero_is_off(yard, off, up, down):
    low, high = platform(yard, 0.8)
    yard.agent = Agent(**{off: 0})
    assert (status(yard, low, high, jumps=True) == "complete", status(yard, high, low, jumps=True) == "complete") == (
        up,
        down,
    )


def test_each_move_of_a_route_runs_from_one_corner_to_the_next(yard):
    yard.box("Block", (-2, 2), (-10, 10), (0, 0.9))
    route = yard.walk((-6, 0, 0), (6, 0, 0), jumps=True)
    assert [(move.kind, move.size) for move in route.moves] == [
        ("jump", pytest.approx(0.9)),
        ("drop", pytest.approx(0.9)),
    ]
    assert {(move.start, move.end) for move in route.moves} <= set(pairwise(route.corners))
    assert route.length == pytest.approx(sum(math.dist(*leg) for leg in pairwise(route.corners)))
    assert 12 < route.length < 13.2


def test_a_route_with_jumps_makes_none_that_gains_nothing(yard):
    yard.box("Crate", (-0.7, 0.7), (-0.7, 0.7), (0, 1))
    walked, route = yard.walk((-6, 0, 0), (6, 0, 0)), yard.walk((-6, 0, 0), (6, 0, 0), jumps=True)
    assert (route.moves, route.corners) == ((), walked.corners)


@pytest.mark.parametrize("thickness", [0, 0.05, 0.3, 0.7, 0.8, 0.9])
@pytest.mark.parametrize(("height", "crossed"), [(0.9, True), (1.2, False)])
def test_a_low_wall_is_crossed_however_thick(yard, thickness, height, crossed):
    if thickness:
        yard.box("Wall", (0, thickness), (-10, 10), (0, height))
    else:
        yard.mesh("Fence", [(0, -10, 0), (0, 10, 0), (0, 10, height), (0, -10, height)], [(0, 1, 2, 3)])
    assert (status(yard, (-3, 0, 0), (3, 0, 0), jumps=True) == "complete") == crossed


@pytest.mark.parametrize(
    ("opening", "wide", "standing", "crouched"),
    [(2, 1.2, True, True), (1.3, 1.2, False, True), (0.9, 1.2, False, False), (2, 0.5, False, False)],
)
def test_a_window_needs_room_for_the_body(yard, opening, wide, standing, crouched):
    for y in ((-10, -wide / 2), (wide / 2, 10)):
        yard.box("Wall", (-0.1, 0.1), y, (0, 4))
    for z in ((0, 0.9), (0.9 + opening, 4)):
        yard.box("Frame", (-0.1, 0.1), (-wide / 2, wide / 2), z)
    found = [status(yard, (-3, 0, 0), (3, 0, 0), jumps=True, stance=stance) for stance in ("stand", "crouch")]
    assert [each == "complete" for each in found] == [standing, crouched]


@pytest.mark.parametrize(("railing", "crossed"), [(0.9, True), (1.1, False)])
def test_a_drop_over_a_railing_is_a_jump_first(yard, railing, crossed):
    low, high = platform(yard, 3)
    yard.box("Railing", (0, 0.05), (-10, 10), (3, 3 + railing))
    assert (status(yard, high, low, jumps=True) == "complete") == crossed


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("height", [0.8, 3])
def test_a_move_goes_through_the_narrowest_doorway_that_a_walk_does(seed, height):
    random = np.random.default_rng(seed)
    level = Sketch(turned(random.choice([0, 45, random.uniform(0, 90)]), (*random.uniform(25, 26, 2), 0)))
    level.floor((-4, 4), (-3, 3)).box("Dock", (0, 4), (-3, 3), (0, height))
    for y in ((-3, -0.45), (0.45, 3)):
        level.box("Wall", (0, 0.2), y, (0, 6))
    ends = (-3, 0, 0), (3, 0, height)
    assert status(level, *(ends if height < 1 else ends[::-1]), jumps=True) == "complete"


@pytest.mark.parametrize("width", [0.1, 0.6, 0.65, 0.7, 0.75, 0.8])
def test_a_beam_of_any_width_is_walked_with_no_leap(level, width):
    start, end = chasm(level, 8)
    level.box("Beam", (-4, 4), (0, width), (-0.2, 0))
    level.agent = Agent(leap=0)
    route = level.walk(start, end, jumps=True)
    assert (route.status, route.moves) == ("complete", ())


@pytest.mark.parametrize(
    ("eave", "up", "down"), [(0.95, True, True), (1.1, False, True), (3.95, False, True), (4.1, False, False)]
)
def test_a_sloped_roof_is_jumped_onto_at_its_eave(level, eave, up, down):
    level.floor((-6, 6), (-1, 1)).ribbon([(0, 0), (0, eave), (4, eave + 2)])
    low, high = (-3, 0, 0), (3, 0, eave + 1.5)
    found = status(level, low, high, jumps=True), status(level, high, low, jumps=True)
    assert [each == "complete" for each in found] == [up, down]


def test_no_leap_through_glass_or_drop_through_a_roof(level):
    start, end = chasm(level, 1.5)
    level.box("Glass", (-0.01, 0.01), (-5, 5), (-1, 4), blocks_sight=False)
    level.box("Cellar", (-9, -2), (-2, 2), (-3.2, -3))
    assert status(level, start, end, jumps=True) == status(level, start, (-5, 0, -3), jumps=True) == "unreachable"


def test_a_chain_of_posts_and_a_beam_are_a_way(level):
    start, end = chasm(level, 8)
    for x in (-2.5, -0.7):
        level.box("Post", (x, x + 0.3), (-0.15, 0.15), (-5, 0))
    assert status(level, start, end, jumps=True) == "unreachable"
    level.box("Beam", (1, 4), (-0.1, 0.1), (-0.2, 0))
    route = level.walk(start, end, jumps=True)
    assert (route.status, route.length) == ("complete", pytest.approx(10, rel=0.05))
    assert status(level, start, end) == "unreachable"


@pytest.mark.parametrize("along", [25.2, 25.6, 26.1])
def test_a_leap_across_the_seam_between_two_tiles(level, along):
    level.box("West", (15, along - 0.9), (24, 27), (-0.2, 0))
    level.box("East", (along + 0.9, 35), (24, 27), (-0.2, 0))
    assert status(level, (20, 25.5, 0), (30, 25.5, 0), jumps=True) == "complete"


@pytest.mark.parametrize("out", [0.4, 0.62])
def test_a_leap_across_the_corner_of_a_bare_tile(out):
    level, near, far = Sketch().floor((-60, 60), (-60, 60)), 25.62 - out, 25.62 + out
    level.box("One", (near - 2, near), (far, far + 2), (0, 6))
    level.box("Other", (far, far + 2), (near - 2, near), (0, 6))
    assert status(level, (near - 1, far + 1, 6), (far + 1, near - 1, 6), jumps=True) == "complete"


def test_moves_join_an_authored_navmesh(yard):
    low, high = platform(yard, 0.8)
    for x, z in (((-9.5, -0.4), 0.1), ((0.4, 9.5), 0.9)):
        corners = [(x[0], -9, z), (x[1], -9, z), (x[1], 9, z), (x[0], 9, z)]
        yard.mesh("Navmesh", corners, [(0, 1, 2, 3)], into=yard.navmesh)
    assert (status(yard, low, high), status(yard, low, high, jumps=True)) == ("unreachable", "complete")


@pytest.mark.parametrize(
    ("build", "move", "size", "words"),
    [
        (lambda level: platform(level.floor(), 1.3), "jump", 1.3, "a jump of 1.3 m; the agent's is 1.0 m"),
        (lambda level: platform(level.floor(), 1.04), "jump", 1.04, "a jump of 1.04 m; the agent's is 1.00 m"),
        (lambda level: platform(level.floor(), 6)[::-1], "drop", 6, "a drop of 6.0 m; the agent's is 4.0 m"),
        (lambda level: chasm(level, 3.5), "leap", 3.5, "; the agent's is 2.0 m"),
        (lambda level: duct(level.floor(), 0.8), "crouch", 0.8, "a crouch of 0.8 m; the agent's is 1.1 m"),
        (lambda level: duct(level.floor()), "crouch", 1.3, "set the stance to crouch"),
    ],
)
@pytest.mark.parametrize("jumps", [False, True])
def test_an_unreachable_route_names_the_move_that_it_needs(level, build, move, size, words, jumps):
    route = level.walk(*build(level), jumps=jumps)
    assert (route.status, route.gap.move, route.gap.move_size) == (
        "unreachable",
        move,
        pytest.approx(size, abs=0.14 if move == "leap" else 0.02),
    )
    assert words in route.message and words in route.gap.message


def test_a_route_that_only_lacks_jumps_says_so(yard):
    assert "a jump of 0.8 m, which the agent can make: turn on jumps" in yard.walk(*platform(yard, 0.8)).message


def test_no_move_is_named_for_a_wall_up_to_the_ceiling(level):
    level.box("Room", (-10, 10), (-5, 5), (0, 3), inward=True)
    level.box("Wall", (-0.1, 0.1), (-5, 5))
    gap = level.walk((-3, 0, 0), (3, 0, 0), jumps=True).gap
    assert (gap.cause, gap.move) == ("wall", None)


def test_a_crouch_takes_a_duct_at_its_own_speed(yard):
    yard.agent = Agent(crouch_speed=2)
    route = yard.walk(*(ends := duct(yard)), stance="crouch")
    assert (route.length, route.seconds) == pytest.approx((8, 4), rel=0.001)
    assert status(yard, *ends) == "unreachable"
    assert "Only a crouch fits there" in yard.walk(ends[0], (0, 0, 0)).message
    yard.agent = Agent(crouch_height=0)
    assert status(yard, *ends, stance="crouch") == "unreachable"


def test_the_navmesh_is_the_same_with_moves_and_without(yard):
    duct(yard)
    yard.box("Crate", (3, 5), (3, 5), (0, 0.8))
    with_moves = yard.bake().navmesh
    yard.agent = Agent(jump=0, drop=0, leap=0, crouch_height=0)
    without = yard.bake().navmesh
    assert with_moves.vertices[with_moves.triangles] == pytest.approx(without.vertices[without.triangles])


@pytest.mark.parametrize("frames", [1, 3])
def test_a_crouched_runner_under_a_deck_is_heard(yard, frames):
    yard.frames, yard.options = frames, BakeOptions(sightlines=0)
    yard.box("Deck", (0, 8), (-4, 4), (1.3, 1.5))
    yard.observer(Hearing(range=8), at=(-3, 0, 0))
    yard.target("Crouched", (4, 0, 0), running=True, stance="crouch")
    yard.target("Standing", (4, 1, 0), running=True)
    yard.rule("unheard", "Guard", "Crouched")
    yard.zone("Under", (3, 5), (-1, 1), (-0.5, 1))
    yard.rule("unheard", "Guard", "Under")
    result = yard.bake()
    assert (rows(result)["Crouched"].path_length, rows(result)["Standing"].reason) == (
        pytest.approx(7, abs=0.01),
        "off_navmesh",
    )
    assert [(warning.code, warning.object) for warning in result.warnings] == [("off_navmesh", "Standing")]
    assert [rule.outcome for rule in result.rules] == ["fails", "fails"]
    assert [entry.target for entry in result.timeline] == ["Crouched"] * (frames > 1)
    assert set(result.queries.hearing_paths(result.senses[0])) == {"Crouched"}
    heard = yard.own(result.exposure.grid.points[result.exposure.count("heard") > 0])
    assert heard[abs(heard[:, 1]) < 1, 0].max() == pytest.approx(5, abs=0.25)


def test_hearing_never_uses_a_move(yard):
    low, high = platform(yard, 0.8)
    yard.observer(Hearing(range=20), at=low)
    yard.target("Player", high, running=True)
    yard.route(low, high, jumps=True)
    assert (detected(yard.bake()), rows(yard.bake())["Player"].reason) == (set(), "unreachable")


@pytest.mark.parametrize("zones", [False, True])
def test_walking_rules_use_moves_only_when_asked_and_say_so(yard, zones):
    for name, (x, y, z) in zip("AB", platform(yard, 0.8), strict=True):
        if zones:
            yard.zone(name, (x - 1, x + 1), (y - 1, y + 1))
        else:
            yard.target(name, (x, y, z))
    held = yard.verdict("unreachable", "A", "B")
    assert held.passed and "can get there with jumps, which this rule does not count" in held.message
    assert yard.verdict("unreachable", "A", "B", jumps=True).outcome == "fails"
    assert "turn on jumps" in yard.verdict("reachable", "A", "B").message
    length = 4.4 if zones else 6.4
    assert [yard.verdict("reachable", "A", "B", jumps=True, limit=length + more).passed for more in (-0.2, 0.2)] == [
        False,
        True,
    ]


def test_walking_rules_crouch_only_when_asked_and_say_so(yard):
    for name, at in zip("AB", duct(yard), strict=True):
        yard.target(name, at)
    assert "can get there with a crouch" in yard.verdict("unreachable", "A", "B").message
    assert yard.verdict("unreachable", "A", "B", stance="crouch").outcome == "fails"
    yard.zone("Duct", (-0.5, 0.5), (-0.3, 0.3), (-0.5, 1))
    assert yard.verdict("unreachable", "A", "Duct").outcome == "unchecked"
    assert yard.verdict("reachable", "A", "Duct", stance="crouch", limit=3.8).passed


@pytest.mark.parametrize("stance", ["stand", "crouch"])
def test_a_stealth_route_jumps_a_wall_away_from_the_guard(yard, stance):
    yard.box("Wall", (-0.1, 0.1), (-10, 10), (0, 0.9))
    yard.box("Shelf", (7, 9), (7, 9), (1.3, 1.4))
    yard.observer(Cone(range=4, angle=360), at=(2, 0, 0))
    route = yard.walk((-7, 0, 0), (8, 0, 0), stealth=True, jumps=True, stance=stance)
    assert route.status == "complete" and route.moves
    assert {(move.start, move.end) for move in route.moves} <= set(pairwise(route.corners))
    assert all(abs(yard.own(move.start)[1]) > 2.5 for move in route.moves)


def test_a_body_in_a_jump_is_as_high_as_it_gets(yard):
    yard.agent = replace(yard.agent, radius=0.2)
    yard.box("Wall", (-0.02, 0.02), (-10, 10), (0, 0.95))
    yard.observer(Strip(range=30, width=0.1, height=0.8, occlusion=False), at=(0, -12, 0), eye_height=2.4)
    assert yard.walk((-3, 0, 0), (3, 0, 0), jumps=True).exposed_length > 0
    assert status(yard, (-3, 0, 0), (3, 0, 0), jumps=True, stealth=True) == "no_safe_route"


def test_a_stealth_route_crosses_perches_when_the_guard_has_gone(level):
    start, end = chasm(level, 3.6)
    level.box("Post", (-0.2, 0.2), (-0.2, 0.2), (-5, 0))
    level.frames = 60
    level.observer(Strip(range=30, width=1), at=lambda frame: (0, -12 if frame < 50 else 20, 0))
    route = level.walk(start, end, stealth=True, jumps=True)
    assert (route.status, [move.kind for move in route.moves]) == ("complete", ["leap", "leap"])
    assert np.interp(49 / 24 - 0.1, *np.transpose([(row[0], level.own(row[1:])[0]) for row in route.schedule])) < -0.5


def test_a_runner_who_may_walk_a_beam_is_said_to_be_unheard_there(level):
    start, end = chasm(level, 8)
    level.box("Beam", (-4, 4), (0, 0.2), (-0.2, 0))
    level.agent = Agent(leap=0)
    level.observer(Hearing(range=20), at=(0, 2, -1))
    level.box("Ledge", (-2, 2), (1, 3), (-1.2, -1))
    level.route(start, end, name="Sneak", stealth=True, running=True, jumps=True)
    rule = level.verdict("stealth_route", route="Sneak")
    assert rule.passed and "A runner on a perch" in rule.message


def test_a_navmesh_with_no_geometry_under_it_is_said_to_have_no_moves(level):
    for name, x in (("A", -5.8), ("B", 0.8)):
        level.mesh(
            "Navmesh", [(x, -2, 0), (x + 5, -2, 0), (x + 5, 2, 0), (x, 2, 0)], [(0, 1, 2, 3)], into=level.navmesh
        )
        level.target(name, (x + 2, 0, 0))
    rule = level.verdict("unreachable", "A", "B", jumps=True)
    assert rule.passed and "no geometry under it" in rule.message
    level.agent = Agent(jump=0, drop=0, leap=0)
    assert "no geometry under it" not in level.verdict("unreachable", "A", "B", jumps=True).message
