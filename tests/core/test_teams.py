"""Arrivals, first contact, their maps and their rules. The speed is 4 m/s."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.analyses import arrival_maps, arrivals, contacts
from addon.core.arrays import along, raised
from addon.core.bake import Baker
from addon.core.errors import SightlineError
from addon.core.navigation.player.travel import Travel
from addon.core.navigation.sampling import grid_points
from addon.core.navigation.search import walks_within
from addon.core.progress import finish
from addon.core.snapshot import Agent
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned
from support.variants import first_everywhere

WALKING = Agent(jump=0, drop=0, leap=0, crouch_height=0)


def times(result):
    return {(row["team"], row["to"]): row["seconds"] for row in arrivals.entry(result.answers["arrivals"])}


def contact(result):
    (found,) = contacts.entry(result.answers["contacts"])
    return found


def context_of(sketch):
    context = Baker(blender_backend()).start(sketch.snapshot())
    finish(context.bake_navmesh())
    return context


@pytest.fixture
def ring(level):
    """A 2 m corridor round a block. The north way between the spawns is the shorter."""
    level.floor((-12, 12), (-10, 6))
    level.box("Block", (-10, 10), (-8, 4))
    level.target("Red", (-11, 0, 0), team="Red")
    level.target("Blue", (11, 0, 0), team="Blue")
    level.target("Flag", (-2, 5, 0))
    return level


def test_each_team_is_timed_and_each_lane_has_its_contact(ring):
    result = ring.bake()
    corner = math.hypot(0.7, 4.3)
    assert times(result) == pytest.approx(
        {("Red", "Flag"): (corner + 8.3) / 4, ("Blue", "Flag"): (corner + 12.3) / 4}, 0.02
    )
    assert result.answers["arrivals"].places[0].sentence == "Flag: Red 3.1 s, Blue 4.1 s; Red leads by 1.0 s."
    first = contact(result)
    (south,) = first["later"]
    assert (first["seconds"], south["seconds"]) == pytest.approx((1, 2), abs=0.05)
    assert ring.own(first["from"])[[0, 2]] == pytest.approx((11, 1.6), abs=0.5)
    assert [ring.own(way[0])[0] for way in first["ways"]] == pytest.approx([11, -11], abs=0.01)


def test_a_team_sets_out_from_anywhere_in_any_of_its_spawns(yard):
    yard.zone("West", (-9, -5), (-8, 8), team="Red")
    yard.target("East", (9, 9, 0), team="Red")
    yard.zone("Site", (-1, 1), (-4, -3))
    yard.zone("Overlapping", (-7, -6), (0, 1))
    yard.zone("Round", (8, 9.5), (8, 9.5))
    yard.target("Inside", (-7, 0, 0))
    yard.target("Near", (6, 5, 0))
    yard.target("Afloat", (0, 0, 30))
    expected = {"Site": 1, "Overlapping": 0, "Round": 0, "Inside": 0, "Near": 1.25, "Afloat": math.inf}
    assert {place: seconds for (_, place), seconds in times(yard.bake()).items()} == pytest.approx(expected, abs=0.01)


def test_teams_drop_take_links_and_crouch_but_do_not_climb(yard):
    yard.box("Ledge", (0, 10), (-10, 10), (0, 3))
    yard.box("Wall with a vent", (-10, 0), (4, 5), (1.3, 9))
    yard.box("Wall above", (0, 10), (4, 5), (3, 9))
    yard.target("High", (6, 0, 3), team="High")
    yard.target("Low", (-8, 0, 0), team="Low")
    for name, at in {"Pit": (-3, 0, 0), "Nest": (8, 0, 3), "Beyond": (-8, 8, 0)}.items():
        yard.target(name, at)
    found = times(yard.bake())
    assert (found["Low", "Nest"], found["Low", "Beyond"]) == (math.inf, pytest.approx(2, abs=0.05))
    assert 9.4 / 4 < found["High", "Pit"] < 12.2 / 4
    yard.link((-1, 0, 0), (1, 0, 3))
    assert times(yard.bake())["Low", "Nest"] == pytest.approx((14 + math.hypot(2, 3)) / 4, abs=0.02)


@pytest.mark.parametrize("seed", first_everywhere(range(3)))
def test_travel_agrees_with_the_exact_search(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(seed * 31)).floor()
    scatter_boxes(level, random, 12)
    level.ribbon([(-4, 0), (0, 2.5), (3, 2.5), (8, 0)])
    level.agent = WALKING
    context = context_of(level)
    mesh, navigator = context.navigator.mesh, context.navigator
    places = grid_points(mesh, np.arange(len(mesh.triangles)), 0.7)
    start = places.select(random.choice(np.flatnonzero(mesh.islands[places.triangles] == 0), 1))
    exact, (walks,) = (
        np.full(len(places.points), np.inf),
        walks_within(navigator.graph, start, np.array([99.0]), places),
    )
    exact[walks.goals] = walks.lengths
    finish((travel := Travel(context.navigation.travel_nodes, start)).search())
    walked = np.array([along(way)[-1] if len(way) else np.inf for way in travel.ways_to(places)])
    for metres in (travel.to(places), walked):
        assert (np.isfinite(metres) == np.isfinite(exact)).all()
        errors = metres[walks.goals] - walks.lengths
        # The manual promises a tenth of a second.
        assert errors.min() > -0.1 and errors.max() < 0.4 and np.median(abs(errors)) < 0.01


def brute_force(level, spacing):
    """The first contact's seconds, checked against exact walks, and the least of every pair of points on a grid."""
    found, context = contact(level.bake()), context_of(level)
    navigator, sight = context.navigator, context.collisions.first.sight
    places = grid_points(navigator.mesh, np.arange(len(navigator.mesh.triangles)), spacing)
    spawns = navigator.snap([target.position for target in context.snapshot.targets])
    eyes = np.array([found["from"], found["to"]])
    assert not sight.blocked(eyes[:1], eyes[1:]).any()
    ends = walks_within(navigator.graph, spawns, np.full(2, 99.0), navigator.snap(raised(eyes, -1.6)))
    exact = max(walks.lengths[walks.goals == end][0] for end, walks in enumerate(ends))
    assert found["seconds"] == pytest.approx(exact / 4, abs=0.05)
    one, other = walks_within(navigator.graph, spawns, np.full(2, exact + 1), places)
    least, there = math.inf, raised(places.points[other.goals], 1.6)
    for eye, metres in zip(raised(places.points[one.goals], 1.6), one.lengths, strict=True):
        least = min(least, max(metres, other.lengths[~sight.blocked(eye, there)].min(initial=np.inf)))
    return found["seconds"], least / 4


def maze(seed):
    """Two spawns, and between them a wall with two gaps and many boxes."""
    random, level = np.random.default_rng(seed), Sketch(turned(seed * 23)).floor((-16, 16), (-10, 10))
    scatter_boxes(level, random, 16)
    slit, door = random.uniform(-8, 0), random.uniform(3, 8)
    for x, gaps in ((-12, (-8, 10)), (12, (-10, 8)), (0, (-10, slit)), (0, (slit + 0.15, door)), (0, (door + 1.5, 10))):
        level.box("Wall", (x - 0.1, x + 0.1), gaps)
    level.agent = WALKING
    level.target("A", (-14, random.uniform(-6, 6), 0), team="A")
    level.target("B", (14, random.uniform(-6, 6), 0), team="B")
    return level


@pytest.mark.parametrize("seed", first_everywhere(range(4)))
def test_first_contact_agrees_with_a_brute_force_search(seed):
    found, least = brute_force(maze(seed), 0.3)
    assert found <= least + 0.05


def test_teams_that_cannot_meet_may_still_see_each_other_and_those_that_cannot_have_no_contact(yard):
    yard.box("Glass", (-0.1, 0.1), (-10, 10), blocks_sight=False)
    yard.box("Screen", (-1, -0.8), (-10, 6))
    yard.target("Red", (-2, 0, 0), team="Red")
    yard.target("Blue", (9, 0, 0), team="Blue")
    assert 1.2 < contact(yard.bake())["seconds"] < 1.6
    yard.box("Wall", (1, 1.2), (-10, 10))
    yard.rule("first_contact", limit=99)
    result = yard.bake()
    assert [contact(result)[field] for field in ("seconds", "from", "to")] == [None] * 3
    assert (result.rules[0].outcome, result.rules[0].message[:17]) == ("holds", "No line was found")
    (row,) = contacts.section(result.answers["contacts"]).rows
    assert row.caption == "No line was found between Blue and Red, however long they walk."


@pytest.mark.parametrize("heights", first_everywhere([(1.3, 1.9), (0, 5)]))
def test_a_line_through_two_narrow_openings_far_apart_is_found(heights):
    level = Sketch(turned(11)).floor((-60, 60), (-60, 60))
    for x in (-15, 15):
        for y, z in (
            ((-60, 20), (0, 5)),
            ((20.15, 60), (0, 5)),
            ((20, 20.15), (-1, heights[0])),
            ((20, 20.15), (heights[1], 6)),
        ):
            level.box("Wall", (x - 0.1, x + 0.1), y, z)
    level.agent = WALKING
    level.target("Red", (-40, 0, 0), team="Red")
    level.target("Blue", (40, 0, 0), team="Blue")
    assert contact(level.bake())["seconds"] == pytest.approx(5, abs=0.25)


def test_a_spawn_on_a_post_sees_from_up_there(yard):
    yard.agent = Agent(jump=0.6)
    yard.box("Wall", (-0.1, 0.1), (-10, 10), (0, 2))
    yard.box("Post", (-8.2, -7.8), (-0.2, 0.2), (0, 0.95))
    yard.target("Red", (-8, 0, 0.95), team="Red")
    yard.target("Blue", (8, 0, 0), team="Blue")
    assert contact(yard.bake())["seconds"] < 0.1


def test_teams_see_each_other_in_a_crawlspace(yard):
    yard.box("Ceiling", (-10, 10), (-10, 10), (1.3, 9))
    yard.target("Red", (-8, 0, 0), team="Red")
    yard.target("Blue", (8, 0, 0), team="Blue")
    found = contact(yard.bake())
    assert (found["seconds"], yard.own(found["from"])[2]) == pytest.approx((0, 0.9), abs=0.02)


def test_the_maps_split_the_floor_and_show_what_is_reached(yard):
    yard.target("Red", (-6, 0, 0), team="Red team")
    yard.target("Blue", (2, 0, 0), team="Blue")
    found = yard.bake().answers["arrival_map"]
    first = arrival_maps.first_there(found)
    assert [each.label for each in first.legend] == ["Nobody", "Blue", "Red team"]
    assert first.areas == pytest.approx([0, 11.7 * 19.4, 7.7 * 19.4], rel=0.03)
    contours, meeting = (yard.own(own.segments.reshape(-1, 3)) for own in first.lines)
    assert abs(meeting[:, 0] + 2).max() < 0.05 and np.ptp(meeting[:, 1]) > 18
    seconds = np.minimum(*(np.hypot(contours[:, 0] - x, contours[:, 1]) for x in (-6, 2))) / 4
    assert abs(seconds - seconds.round()).max() < 0.03 and {1, 2} <= set(seconds.round())
    reached = arrival_maps.reached(found)
    assert reached.at(0.5).areas[1:] == pytest.approx([4 * math.pi, 4 * math.pi, 0], rel=0.05)
    assert reached.at(99).areas[:3] == [0, 0, 0]


def test_the_rules_on_timing(ring):
    for limit in (0.5, 1.5):
        ring.rule("fair", None, "*", limit=limit)
    for limit in (1.5, 0.9, 0.5):
        ring.rule("first_contact", limit=limit)
    unfair, fair, soon, close, late = ring.bake().rules
    assert [rule.outcome for rule in (unfair, fair, soon, close, late)] == ["fails", "holds", "fails", "holds", "holds"]
    assert unfair.message.startswith('At "Flag", "Red" arrives 1.0 s before "Blue"')
    assert soon.witness and "0.25 s sooner" in close.message and "sooner" not in late.message


def test_a_place_that_a_team_never_gets_to_is_not_fair(ring):
    ring.target("Roof", (0, 0, 3))
    result = ring.verdict("fair", None, "Roof", limit=99)
    assert (result.outcome, result.message) == ("fails", 'No way leads to "Roof" for "Blue" and "Red".')
    with pytest.raises(SightlineError, match="without a team"):
        ring.verdict("fair", None, "Red", limit=1)


@pytest.mark.parametrize(
    ("team", "at", "cause"),
    [("Red", (11, 0, 0), "needs two teams"), ("Blue", (0, 0, 0), "inside"), ("Blue", (40, 0, 0), "no floor")],
)
def test_a_rule_is_unchecked_without_two_teams_on_the_floor(ring, team, at, cause):
    ring.target("Blue", at, team=team)
    ring.rule("fair", None, "Flag", limit=99)
    ring.rule("first_contact", limit=0.1)
    result = ring.bake()
    assert [(rule.outcome, cause in rule.message) for rule in result.rules] == [("unchecked", True)] * 2
    assert ("spawn_off_floor" in {warning.code for warning in result.warnings}) == (team == "Blue")


def test_a_rule_that_holds_says_that_a_door_stays_shut(ring):
    ring.frames = 2
    ring.moving_box("Door", (-0.1, 0.1), (4, 6), (0, 3), lambda frame: (0, 0, 5 * (frame - 1)))
    result = ring.verdict("first_contact", limit=1.5)
    assert result.passed and '"Door" to stay as in frame 1' in result.message


def test_moving_a_spawn_gives_a_cold_bakes_answers_and_keeps_the_other_teams_ways(ring):
    baker = Baker(blender_backend())
    before = finish(baker.bake(ring.snapshot()))
    ring.target("Red", (-11, -5, 0), team="Red")
    ring.agent = replace(ring.agent, speed=5)
    warm, cold = finish(baker.bake(ring.snapshot())), ring.bake()
    assert times(warm) == times(cold) != times(before)
    assert contact(warm)["seconds"] == contact(cold)["seconds"]
    assert (warm.answers["arrival_map"].seconds == cold.answers["arrival_map"].seconds).all()
    assert warm.answers["arrivals"].teams[0].spawns is before.answers["arrivals"].teams[0].spawns
