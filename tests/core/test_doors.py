"""Hearing and stealth routes on the floor of each frame: doors, bridges and lifts."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.navigation.baking import tiles
from addon.core.navigation.moving.body_collision import touches
from addon.core.snapshot import Agent, Hearing, Mesh, Strip
from support.sketch import Sketch, detected, scatter_boxes, turned


def keyed(keys):
    """A shift for each frame, linear between {frame: shift}."""
    return lambda frame: [np.interp(frame, list(keys), column) for column in np.transpose(list(keys.values()))]


def up(keys):
    return keyed({frame: (0, 0, z) for frame, z in keys.items()})


def heard(level):
    return {entry.target: entry.frames for entry in level.bake().timeline}


def sneak(level, start=(-8, 0, 0), end=(8, 0, 0), **settings):
    return level.walk(start, end, stealth=True, **settings)


def at_x(level, route, x):
    """The time at which a route that runs along X gets to `x`."""
    rows = np.array(route.schedule)
    return np.interp(x, level.own(rows[:, 1:])[:, 0], rows[:, 0])


@pytest.fixture
def corridor(level):
    return level.floor((-10, 10), (-1, 1))


@pytest.fixture
def doorway(yard):
    """A wall along y = 2 with a doorway 2 m wide, and a guard who listens 2 m south of it."""
    yard.box("West", (-10, -1), (2, 2.2))
    yard.box("East", (1, 10), (2, 2.2))
    yard.observer(Hearing(range=9))
    return yard


def door(level, keys):
    level.moving_box("Door", (-1, 1), (2.05, 2.15), (0, 3), keyed(keys))


@pytest.fixture
def shaft(level):
    """A floor, a lift and, 4 m up, a landing. The lift comes down by 2 s, leaves at 4 s and is back up at 6 s."""
    level.floor((-10, -1), (-1, 1)).box("Landing", (1, 10), (-1, 1), (3.8, 4))
    level.moving_box("Lift", (-1, 1), (-1, 1), (-0.2, 0), up({1: 4, 49: 0, 97: 0, 145: 4}))
    level.frames = 200
    return level


def test_a_runner_is_heard_only_while_the_door_is_open(doorway):
    door(doorway, {5: (0, 0, 0), 6: (2.5, 0, 0), 12: (2.5, 0, 0), 13: (0, 0, 0)})
    doorway.target("Runner", (0, 5, 0), running=True)
    doorway.frames = 20
    assert heard(doorway) == {"Runner": ((6, 12),)}


def test_sound_passes_a_sliding_door_once_a_body_would(doorway):
    door(doorway, {1: (0, 0, 0), 21: (2, 0, 0)})
    doorway.target("Runner", (0, 5, 0), running=True)
    doorway.frames = 21
    ((first, last),) = heard(doorway)["Runner"]
    assert 0.6 <= (first - 1) / 10 <= 0.9 and last == 21


def test_a_rising_gate_lets_sound_from_a_crouch_through_first(doorway):
    doorway.moving_box("Gate", (-1, 1), (2.05, 2.15), (0, 3), up({1: 0, 11: 2.5}))
    doorway.target("Upright", (0, 5, 0), running=True)
    doorway.target("Crouched", (0, 5, 0), running=True, stance="crouch")
    doorway.frames = 11
    assert heard(doorway) == {"Crouched": ((6, 11),), "Upright": ((9, 11),)}


@pytest.mark.parametrize(
    ("start", "end"), [("Guard", "Runner"), ("Guard", "Room"), ("Post", "Runner"), ("Post", "Room")]
)
def test_a_rule_of_silence_fails_in_the_one_frame_that_the_door_is_open(doorway, start, end):
    doorway.target("Runner", (0, 5, 0), running=True)
    doorway.zone("Room", (-2, 2), (4, 6))
    doorway.zone("Post", (-2, 2), (-2, 1))
    doorway.frames = 12
    door(doorway, {1: (0, 0, 0), 6: (0.3, 0, 0), 7: (2.5, 0, 0), 8: (0.3, 0, 0)})
    assert doorway.verdict("unheard", start, end).frame == 7
    doorway.frames = 6
    verdict = doorway.verdict("unheard", start, end)
    assert verdict.passed and "to stay as in frame" not in verdict.message


def test_the_map_of_hearing_takes_in_the_room_behind_a_door_that_opens(doorway):
    doorway.options = replace(doorway.options, exposure=True)
    doorway.target("Runner", (0, 5, 0))
    door(doorway, {10: (0, 0, 0), 20: (2.5, 0, 0)})

    def behind(frames):
        doorway.frames = frames
        exposure = doorway.bake().exposure
        return (doorway.own(exposure.grid.points[exposure.count("heard") > 0])[:, 1] > 3).sum()

    assert (behind(10), behind(30) > 500) == (0, True)


def test_a_docked_lift_joins_its_landing(shaft):
    shaft.observer(Hearing(range=9), at=(-4, 0, 0))
    shaft.target("Rider", up({1: 4, 49: 0, 97: 0, 145: 4}), running=True)
    ((first, last),) = heard(shaft)["Rider"]
    assert (first, last) == (pytest.approx(45, abs=1), pytest.approx(101, abs=1))
    verdict = shaft.verdict("unheard", "Guard", "Rider")
    assert (verdict.outcome, verdict.frame) == ("fails", first)


@pytest.fixture
def baked_tiles(monkeypatch):
    """The column and row of each tile of navmesh that gets baked."""
    origins, bake_tile = [], tiles.bake_tile

    def counted(batches, origin, grid, triangulate):
        origins.extend([tuple((origin + grid.margin) // grid.tile)] if triangulate else [])
        return bake_tile(batches, origin, grid, triangulate)

    monkeypatch.setattr(tiles, "bake_tile", counted)
    return origins


def test_only_the_tile_of_a_door_is_baked_again_and_only_when_its_effect_changes(baked_tiles):
    level = Sketch(turned(0, (12, 12, 0))).floor((-10, 60), (-10, 10))
    level.box("West", (-10, -1), (2, 2.2))
    level.box("East", (1, 60), (2, 2.2))
    level.observer(Hearing(range=9))
    level.target("Runner", (0, 5, 0), running=True)
    level.bake(skip=("fixes", "exposure"))
    first = len(baked_tiles)
    # Up and down three times, beside a fan that is never in the same place and a door that nobody is near.
    level.moving_box("Gate", (-1, 1), (2.05, 2.15), (0, 3), lambda frame: (0, 0, 1.5 - 1.5 * math.cos(frame / 10)))
    level.moving_box("Fan", (-1, 1), (-1, 1), (5, 5.1), lambda frame: (frame / 100, 0, 0))
    level.moving_box("Far door", (49, 51), (-3, -2.9), (0, 3), lambda frame: (frame / 100, 0, 0))
    level.frames = 190
    baked_tiles.clear()
    assert len(heard(level)["Runner"]) == 3
    # Once without anything that moves, and then the gate's while only a crouch fits under it, and while it is open.
    assert sorted(baked_tiles[first:]) == [(0, 0), (0, 0), (0, 0), (2, 0)]


def test_hearing_in_each_frame_is_that_of_a_bake_of_that_frame_alone():
    compared = changes = 0
    for seed in range(3):
        random, level = np.random.default_rng(seed), Sketch(turned(0, (12, 12, 0))).floor((-6, 6), (-6, 6))
        scatter_boxes(level, random, 3, reach=4)
        for number in range(2):
            shifts = random.uniform((-4, -3, 0), (4, 3, 0), (6, 3))
            level.moving_box(f"Wall {number}", (-4, 4), (0, 0.1), (0, 3), lambda frame, own=shifts: own[frame - 1])
        level.observer(Hearing(range=8), at=(0, -4.5, 0))
        for number, at in enumerate(random.uniform((-5, -3, 0), (5, 5, 0), (12, 3))):
            level.target(f"Runner {number}", at, running=True)
        level.frames = 6
        spans, movers, before = heard(level), level.movers, None
        level.frames = 1
        for frame in range(1, 7):
            level.movers = [(part, keyed({1: shift(frame)})) for part, shift in movers]
            alone = level.bake()
            near_limit = {row.target for row in alone.detections() if abs((row.path_length or 0) - 8) < 0.1}
            now = {name for name, own in spans.items() if any(first <= frame <= last for first, last in own)}
            assert now - near_limit == detected(alone) - near_limit
            compared, changes, before = compared + len(now), changes + (before not in (None, now)), now
    assert compared > 30 and changes > 8


def test_a_route_waits_for_a_gate_and_says_so(corridor):
    corridor.moving_box("Gate", (-0.1, 0.1), (-1, 1), (0, 3), up({120: 0, 121: 3}))
    corridor.frames = 200
    route = sneak(corridor)
    assert route.seconds == pytest.approx(5 + 8.4 / 4, abs=0.1)
    assert [(wait.cause, round(wait.seconds)) for wait in route.waits] == [("Gate", 3)]
    assert 'wait for "Gate"' in route.message
    assert corridor.walk((-8, 0, 0), (8, 0, 0)).status == "unreachable"


@pytest.mark.parametrize("thickness", [0.01, 3])
def test_a_gate_that_has_shut_is_named(corridor, thickness):
    corridor.moving_box("Gate", (0, thickness), (-2, 2), (0, 3), up({20: 3, 21: 0}))
    corridor.frames = 30
    route = sneak(corridor)
    assert (route.status, route.stopped_by, route.least_seen) == ("no_safe_route", "Gate", None)
    assert corridor.walk((-8, 0, 0), (8, 0, 0)).status == "complete"


def test_a_gate_that_shuts_behind_the_walker_limits_its_slack(corridor):
    corridor.moving_box("Gate", (-0.1, 0.1), (-1, 1), (0, 3), up({97: 3, 98: 0}))
    corridor.frames = 120
    route = sneak(corridor)
    assert (route.slack, route.tightest.cause) == (pytest.approx(4 - 8.4 / 4, abs=0.05), "Gate")
    assert route.start_share == pytest.approx(1.9 / 5, abs=0.05)


def test_a_thin_door_is_not_stepped_over_on_a_large_floor():
    level = Sketch().floor((-60, 60), (-60, 60))
    level.moving_box("Barrier", (0.3, 0.32), (-61, 61), (0, 3), up({480: 0, 481: 3}))
    level.frames = 490
    assert at_x(level, sneak(level, (-50, -50, 0), (50, 50, 0)), 0.3) >= 20


def test_a_crouch_gets_under_a_gate_that_is_half_open(corridor):
    corridor.moving_box("Gate", (-0.1, 0.1), (-1, 1), (0, 3), up({1: 0, 24: 1.3}))
    corridor.frames = 30
    assert sneak(corridor).status == "no_safe_route"
    assert sneak(corridor, stance="crouch").seconds == pytest.approx(4, abs=0.05)


def test_a_door_that_barely_moves_leaves_a_narrow_doorway_open(corridor):
    corridor.box("Jamb", (-0.1, 0.1), (0.45, 1))
    corridor.moving_box("Door", (-0.05, 0.05), (-1.5, -0.45), (0, 3), keyed({1: (0, 0, 0), 9: (0, -0.01, 0)}))
    corridor.frames = 10
    assert sneak(corridor, (-3, 0.6, 0), (3, -0.6, 0)).seconds == pytest.approx(6.15 / 4, abs=0.05)


def test_a_route_rides_a_lift(shaft):
    route = sneak(shaft, end=(8, 0, 4))
    assert route.seconds == pytest.approx(6 + 7.2 / 4, abs=0.2)
    assert {wait.cause for wait in route.waits} == {"Lift"} and 'rides "Lift"' in route.message
    rows = np.array(route.schedule)
    on_board = rows[(rows[:, 0] >= 4) & (rows[:, 0] <= 6)]
    points = shaft.own(on_board[:, 1:])
    assert points[:, 2] == pytest.approx(2 * (on_board[:, 0] - 4), abs=0.11) and (abs(points[:, :2]) < 1).all()
    assert (route.slack, route.tightest.cause) == (pytest.approx(1.7, abs=0.35), "Lift")


def test_a_route_starts_or_ends_on_a_lift(shaft):
    assert sneak(shaft, (0, 0, 4), (-8, 0, 0)).seconds == pytest.approx(4, abs=0.1)
    assert sneak(shaft, (-4, 0, 0), (0, 0, 0)).seconds == pytest.approx(2.3, abs=0.15)


def test_a_guard_who_watches_the_shaft_stops_the_ride(shaft):
    shaft.observer(Strip(range=8, width=3, height=0.5), at=(0, -5, 2.5), eye_height=0)
    route = sneak(shaft, end=(8, 0, 4))
    assert (route.status, route.stopped_by) == ("no_safe_route", "Guard")
    assert 0.5 < route.least_seen.seconds < 1.2


def test_nobody_rides_through_a_ceiling(shaft):
    shaft.box("Ceiling", (-1, 1), (-1, 1), (2.5, 2.6))
    assert sneak(shaft, end=(8, 0, 4)).status == "unreachable"


@pytest.mark.parametrize(
    ("keys", "seconds"), [({96: -9, 97: 0}, 4 + 9.3 / 4), ({40: 0, 41: -9}, None), ({70: 0, 71: -9}, 4)]
)
def test_a_bridge_is_crossed_only_while_it_is_there(level, keys, seconds):
    level.floor((-10, -1), (-1, 1)).floor((1, 10), (-1, 1))
    level.moving_box("Bridge", (-1, 1), (-1, 1), (-0.2, 0), up(keys))
    level.frames = 120
    route = sneak(level)
    assert (route.seconds, route.stopped_by) == (
        (pytest.approx(seconds, abs=0.1), None) if seconds else (None, "Bridge")
    )


def test_a_bridge_of_loose_planks_is_floor(level):
    level.floor((-10, -1), (-1, 1)).floor((1, 10), (-1, 1))
    for number, x in enumerate(np.arange(-1, 0.9, 0.25)):
        level.moving_box(f"Plank {number}", (x, x + 0.25), (-1, 1), (-0.05, 0), up({24: -9, 25: 0}))
    level.frames = 30
    assert sneak(level).seconds == pytest.approx(4, abs=0.1)


def test_a_bridge_is_taken_if_it_is_shorter_than_the_way_round(level):
    level.floor((-10, -1), (-1, 9)).floor((1, 10), (-1, 9)).floor((-1, 1), (7, 9))
    level.moving_box("Bridge", (-1, 1), (-1, 1), (-0.2, 0), up({24: -9, 25: 0}))
    level.frames = 30
    assert sneak(level).seconds == pytest.approx(4, abs=0.1)


def test_a_ferry_is_ridden_and_with_jumps_it_need_not_dock(level):
    level.floor((-10, -5), (-1, 1)).floor((6.5, 10), (-1, 1))
    level.moving_box("Ferry", (-5, -3), (-1, 1), (-0.2, 0), keyed({49: (0, 0, 0), 97: (8, 0, 0)}))
    level.frames = 110
    assert sneak(level).status == "unreachable"
    route = sneak(level, jumps=True)
    assert ([move.kind for move in route.moves], route.seconds) == (["leap"], pytest.approx(4.9, abs=0.2))


def test_a_level_that_is_all_one_moving_floor_is_walked_while_it_rests(level):
    level.moving_box("Deck", (-10, 10), (-3, 3), (-0.2, 0), up({120: 0, 130: -1}))
    level.frames = 130
    assert sneak(level).seconds == pytest.approx(4, abs=0.03)


def test_a_runner_waits_for_a_door_to_shut_on_a_listener(doorway):
    doorway.box("Fence", (-10, 10), (4, 4.2))
    door(doorway, {120: (2.5, 0, 0), 121: (0, 0, 0)})
    doorway.frames = 130
    doorway.observer(Hearing(range=6))
    route = sneak(doorway, (-9, 3, 0), (9, 3, 0), running=True)
    assert at_x(doorway, route, 0) > 5.5 and route.waits[0].cause == "Guard"


def test_over_an_authored_navmesh_a_route_still_waits_and_a_rule_says_that_sound_does_not(corridor):
    corridor.mesh(
        "Nav", [(-9, -0.7, 0), (9, -0.7, 0), (9, 0.7, 0), (-9, 0.7, 0)], [(0, 1, 2, 3)], into=corridor.navmesh
    )
    corridor.moving_box("Gate", (-0.1, 0.1), (-1, 1), (0, 3), up({120: 0, 121: 3}))
    corridor.frames = 130
    assert sneak(corridor).waits[0].cause == "Gate"
    corridor.observer(Hearing(range=2), at=(0, 5, 0))
    corridor.target("Runner", (5, 0, 0), running=True)
    assert 'does not change as "Gate" moves' in corridor.verdict("unheard", "Guard", "Runner").message


def test_a_cylinder_touches_what_a_dense_sampling_of_the_triangle_does():
    random, agent, found = np.random.default_rng(3), Agent(), 0
    weights = random.dirichlet([0.4] * 3, 6000)
    for corners in random.uniform((-1, -1, -1), (1, 1, 3), (60, 1, 3, 3)):
        feet, points = random.uniform(-1, 1, (40, 3)), weights @ corners[0]
        offsets = points - feet[:, None]
        across, up_ = np.hypot(offsets[..., 0], offsets[..., 1]), offsets[..., 2]
        surely, maybe = (
            ((across < agent.radius + e) & (up_ > 0.4 - e) & (up_ < 1.8 + e)).any(axis=1) for e in (0, 0.08)
        )
        touched = touches(corners, feet, agent.radius, 0.4, 1.8)
        assert (surely <= touched).all() and (touched <= maybe).all()
        found += touched.sum()
    assert 200 < found < 2000


@pytest.fixture
def cellar(level):
    """A floor with a hole 2 m square, 3 m over another."""
    for x, y in (((-6, -1), (-3, 3)), ((1, 6), (-3, 3)), ((-1, 1), (1, 3)), ((-1, 1), (-3, -1))):
        level.box("Deck", x, y, (2.8, 3))
    return level.floor((-6, 6), (-3, 3))


def test_a_drop_waits_for_a_hatch_and_fails_at_one_that_has_shut(cellar):
    cellar.frames = 130
    cellar.moving_box("Hatch", (-1, 1), (-1, 1), (2.9, 3), keyed({120: (0, 0, 0), 121: (0, 30, 0)}))
    assert sneak(cellar, (-4, 0, 3), (4, 0, 0), jumps=True).seconds > 5.5
    cellar.movers.clear()
    cellar.moving_box("Hatch", (-1, 1), (-1, 1), (2.9, 3), keyed({2: (0, 30, 0), 3: (0, 0, 0)}))
    assert sneak(cellar, (-4, 0, 3), (4, 0, 0), jumps=True).status == "no_safe_route"


def test_a_walker_is_seen_as_it_falls(cellar):
    assert sneak(cellar, (-4, 0, 3), (4, 0, 0), jumps=True).status == "complete"
    cellar.observer(Strip(range=9, width=20, height=0.3), at=(0, -4, 2.3), eye_height=0)
    assert sneak(cellar, (-4, 0, 3), (4, 0, 0), jumps=True).stopped_by == "Guard"


@pytest.mark.parametrize("pieces", [1, 8])
def test_narrow_beams_that_fill_a_gap_carry_sound_and_a_walker(level, pieces):
    width = 0.3 if pieces == 1 else 0.25
    level.floor((-10, 0), (-1, 1)).floor((width * pieces, 10), (-1, 1))
    for number in range(pieces):
        level.moving_box(f"Beam {number}", (number * width, (number + 1) * width), (-1, 1), (-3, 0), up({9: 3, 10: 0}))
    level.observer(Hearing(range=9), at=(-3, 0, 0))
    level.target("Runner", (4, 0, 0), running=True)
    level.frames = 12
    assert heard(level) == {"Runner": ((10, 12),)}
    assert sneak(level, (-1, 0, 0)).status == "complete"


def test_a_listener_under_something_that_was_set_down_leaves_a_rule_unchecked(yard):
    yard.moving_box("Container", (-2, 2), (-2, 2), (0, 3), up({2: 9, 3: 0}))
    yard.observer(Hearing(range=5))
    yard.target("Runner", lambda frame: (9 if frame < 4 else 3, 0, 0), running=True)
    yard.frames = 5
    verdict = yard.verdict("unheard", "Guard", "Runner")
    assert (verdict.outcome, 'inside "Container" in frame 4' in verdict.message) == ("unchecked", True)


def test_a_runner_on_a_bridge_that_arrives_in_a_zone_is_heard(level):
    level.floor((-10, -1), (-1, 1)).floor((9, 12), (-1, 1)).zone("Far side", (0, 12), (-1, 1))
    level.moving_box("Bridge", (-1, 9), (-1, 1), (-0.2, 0), up({9: -9, 10: 0}))
    level.observer(Hearing(range=4), at=(-3, 0, 0))
    level.frames = 12
    assert level.verdict("unheard", "Guard", "Far side").frame == 10


@pytest.mark.parametrize("mode", ["straight", "path"])
@pytest.mark.parametrize(("leaves", "frame"), [(5, None), (11, 10)])
def test_nobody_is_heard_on_a_bridge_before_it_has_arrived(level, mode, leaves, frame):
    level.floor((-30, -1), (-1, 1)).floor((9, 12), (-1, 1)).zone("Far side", (-1, 12), (-1, 1))
    level.moving_box("Bridge", (-1, 9), (-1, 1), (-0.2, 0), up({9: -9, 10: 0}))
    level.observer(Hearing(range=4, mode=mode), at=lambda number: (-3 if number < leaves else -25, 0, 0))
    level.frames = 12
    assert level.verdict("heard", "Guard", "Far side").passed == bool(frame)
    assert level.verdict("unheard", "Guard", "Far side").frame == frame


@pytest.fixture
def ferry(level):
    level.floor((-10, -5), (-1, 1)).floor((5, 10), (-1, 1))
    level.moving_box("Ferry", (-5, -3), (-1, 1), (-0.2, 0), keyed({49: (0, 0, 0), 97: (8, 0, 0)}))
    level.frames = 110
    return level


def test_a_rider_needs_room_for_a_body_in_its_stance(ferry):
    ferry.box("Arch", (0, 0.2), (-2, 2), (1.7, 3))
    route = sneak(ferry)
    assert (route.status, 'as "Ferry" does' in route.message) == ("unreachable", True)
    assert [ride.lift for ride in sneak(ferry, stance="crouch").rides] == ["Ferry"]
    for y in np.arange(-2, 2, 0.45):
        ferry.box("Bar", (1, 1.02), (y, y + 0.02), (0.1, 3))
    assert sneak(ferry, stance="crouch").status == "unreachable"


@pytest.mark.parametrize(
    ("height", "lintel", "status"), [(0.35, 3, "complete"), (0.35, 1.9, "no_safe_route"), (0.48, 3, "no_safe_route")]
)
def test_a_slab_that_parks_in_the_way_is_a_step_only_if_it_is_low_and_leaves_headroom(corridor, height, lintel, status):
    corridor.box("Lintel", (0, 0.3), (-2, 2), (lintel, 4))
    corridor.moving_box("Slab", (-1, 1), (-2, 2), (0, height), keyed({2: (0, 30, 0), 3: (0, 0, 0)}))
    corridor.frames = 9
    assert sneak(corridor).status == status


def test_a_lift_that_turns_back_without_a_rest_is_boarded(level):
    level.floor((-10, -1), (-1, 1)).box("Landing", (1, 10), (-1, 1), (1.8, 2))
    level.moving_box("Lift", (-1, 1), (-1, 1), (-0.2, 0), up({1: 2, 97: 0, 193: 2, 289: 0}))
    level.frames = 240
    assert sneak(level, end=(8, 0, 2)).seconds == pytest.approx(7.6 + 7.4 / 4, abs=0.2)


def test_a_pontoon_that_bobs_is_floor_all_the_time(level):
    level.floor((-10, -1), (-1, 1)).floor((1, 10), (-1, 1))
    level.moving_box("Pontoon", (-1, 1), (-1, 1), (-0.3, 0), lambda frame: (0, 0, 0.08 * math.sin((frame - 1) / 15)))
    level.frames = 200
    route = sneak(level)
    assert (route.seconds, route.slack, route.rides) == (pytest.approx(4, abs=0.1), None, ())


def test_a_start_beside_a_shut_door_steps_aside(corridor):
    corridor.moving_box("Gate", (-0.1, 0.1), (-1, 1), (0, 3), up({120: 0, 121: 3}))
    corridor.frames = 130
    assert sneak(corridor, (0.3, 0, 0)).seconds == pytest.approx(7.55 / 4, abs=0.05)


@pytest.mark.parametrize("copies", [False, True])
def test_what_stays_put_in_an_object_that_moves_in_part_is_always_floor(level, copies):
    """The level is one object, in which a gate rises after 5 s, and a flag never stops."""
    level.frames = 150
    still = level.snapshot()
    cube = level.box("Level", (0, 1), (0, 1), (0, 1), into=[])

    def parts(frame):
        boxes = (
            ((-10, -1, -0.2), (20, 2, 0.2)),
            ((0, -1, 3 * (frame > 120)), (0.1, 2, 3)),
            ((frame / 99, 0, 7), (1, 0.1, 1)),
        )
        matrices = np.array([turned(0, low) @ np.diag([*size, 1]) for low, size in boxes])
        if copies:
            return (replace(cube, matrices=level.pose @ matrices),)
        vertices = np.concatenate([cube.mesh.vertices @ own[:3, :3].T + own[:3, 3] for own in matrices])
        return (replace(cube, mesh=Mesh(vertices, np.concatenate([cube.mesh.triangles + 8 * at for at in range(3)]))),)

    frames = tuple(replace(frame, moving_parts=parts(frame.number)) for frame in still.frames)
    level.route((-8, 0, 0), (8, 0, 0), stealth=True)
    level.snapshot = lambda: replace(still, frames=frames, routes=tuple(level.routes))
    assert level.bake().routes[0].seconds == pytest.approx(5 + 8.3 / 4, abs=0.1)


@pytest.mark.parametrize(("drift", "seconds"), [(0.15, pytest.approx(4, abs=0.03)), (9, None)])
def test_a_deck_that_sways_is_walked_on_and_one_that_sails_says_why_not(level, drift, seconds):
    level.moving_box("Deck", (-10, 10), (-3, 3), (-0.2, 0), lambda frame: (0, drift * math.sin((frame - 1) / 90), 0))
    level.frames = 100
    route = sneak(level)
    assert (route.seconds, "walked on only at rest" in route.message) == (seconds, seconds is None)
