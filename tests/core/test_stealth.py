"""The earliest undetected arrival."""

import math

import numpy as np
import pytest

from addon.core.snapshot import Cone, Hearing, Strip
from support.sketch import Sketch, scatter_boxes


def waits(route):
    steps = np.diff(route.schedule, axis=0)
    return steps[~steps[:, 1:].any(axis=1), 0]


def replayed(level, route, **settings):
    """The timeline of a target that keeps to the schedule."""
    times, *columns = np.transpose(route.schedule)
    level.routes, level.frames = [], max(level.frames, math.ceil(times[-1] * 24) + 1)
    level.target(
        "Walker", lambda frame: level.own([np.interp((frame - 1) / 24, times, c) for c in columns]), **settings
    )
    return level.bake().timeline


def patrol(start, end, period, last):
    def share(frame):
        return 1 - abs(1 - 2 * (min(frame, last) / period % 1))

    def at(frame):
        return start + (end - start) * share(frame)

    return {"at": at, "facing": lambda frame: (end - start) * (1 if min(frame, last) / period % 1 < 0.5 else -1)}


def patrol_scene(seed):
    random, level = np.random.default_rng(seed), Sketch().floor((-9, 9), (-4, 4))
    scatter_boxes(level, random, 4, reach=3)
    level.frames = 120
    for number in range(3):
        sense = random.choice(
            [Cone(range=random.uniform(3, 6), angle=100), Strip(range=8, width=random.uniform(0.05, 2))]
        )
        ends = random.uniform((-4, -4, 0), (4, 4, 0), (2, 3))
        level.observer(sense, Hearing(range=1.5), name=f"Guard {number}", **patrol(*ends, random.uniform(60, 200), 120))
    settings = {"stance": str(random.choice(["stand", "crouch"])), "running": bool(random.integers(2))}
    return level, level.walk((-8.5, 0, 0), (8.5, 0, 0), stealth=True, **settings), settings


def test_found_routes_replay_without_one_detection():
    detours = 0
    for level, route, settings in map(patrol_scene, range(10)):
        if route.status == "complete":
            steps = np.diff(route.schedule, axis=0)
            assert (np.linalg.norm(steps[:, 1:], axis=1) <= 4 * steps[:, 0] + 1e-6).all()
            assert replayed(level, route, **settings) == ()
            detours += route.seconds > 17.5 / 4
    assert detours >= 4


def test_with_still_guards_it_is_the_shortest_hidden_path(yard):
    yard.observer(Cone(range=4, angle=360))
    route, shortest = yard.walk((-8, 0, 0), (8, 0, 0), stealth=True), 2 * math.sqrt(48) + 4 * math.pi / 3
    assert shortest <= route.length <= shortest * 1.03
    assert (len(waits(route)), route.seconds) == (0, pytest.approx(route.length / 4))


@pytest.fixture
def corridor(level):
    return level.floor((-10, 10), (-1, 1))


def test_it_waits_once_for_a_guard_to_leave(corridor):
    corridor.frames = 200
    corridor.observer(Strip(range=8, width=4), at=lambda frame: (0, -5 if frame <= 120 else -50, 0))
    route = corridor.walk((-8, 0, 0), (8, 0, 0), stealth=True)
    assert len(waits(route)) == 1
    assert route.seconds == pytest.approx(5 + 10.25 / 4, abs=0.2)


def test_it_ducks_into_an_alcove_as_a_guard_goes_by(corridor):
    corridor.floor((-6, -4), (1, 5))
    corridor.frames = 300
    corridor.observer(Cone(range=2, angle=360), at=lambda frame: (6 - frame / 12, 0, 0))
    route = corridor.walk((-8, 0, 0), (9, 0, 0), stealth=True)
    assert corridor.own(route.corners)[:, 1].max() > 1.2
    assert replayed(corridor, route) == ()


@pytest.mark.parametrize("width", [4, 0.02])
def test_the_guard_who_shuts_the_way_is_named(corridor, width):
    corridor.observer(Strip(range=8, width=width), name="Sentry", at=(0.07, -5, 0))
    corridor.observer(Cone(range=2), name="Bystander", at=(-5, -5, 0))
    corridor.rule("stealth_route", route="Sneak")
    corridor.route((-8, 0, 0), (8, 0, 0), name="Sneak", stealth=True, stance="point" if width < 1 else "stand")
    result = corridor.bake()
    (route,), (verdict,) = result.routes, result.rules
    assert (route.status, route.length, route.stopped_by) == ("no_safe_route", None, "Sentry")
    assert -width / 2 - 0.7 < corridor.own(route.furthest_safe)[0] < 0.07 - width / 2
    assert not verdict.passed
    assert '"Sentry"' in verdict.message


def test_a_crouch_gets_past_behind_low_cover(corridor):
    corridor.observer(Strip(range=8, width=4), at=(0, -5, 0))
    corridor.box("Parapet", (-4, 4), (-1.2, -1), (0, 1.2))
    assert corridor.walk((-8, 0, 0), (8, 0, 0), stealth=True).status == "no_safe_route"
    assert corridor.walk((-8, 0, 0), (8, 0, 0), stealth=True, stance="crouch").length == pytest.approx(16, abs=0.05)


def test_only_a_running_route_keeps_out_of_earshot(yard):
    yard.observer(Hearing(range=4))
    assert yard.walk((-8, 1, 0), (8, 1, 0), stealth=True).length == pytest.approx(16, abs=0.01)
    assert yard.walk((-8, 0, 0), (8, 0, 0), stealth=True, running=True).length == pytest.approx(18.3, abs=0.3)


def test_it_takes_a_link_or_a_long_way_round(level):
    level.floor((-10, 10), (-1, 1)).floor((-10, -8), (1, 40)).floor((8, 10), (1, 40)).floor((-8, 8), (38, 40))
    level.observer(Cone(range=3, angle=360))
    assert level.walk((-6, 0, 0), (6, 0, 0), stealth=True).length == pytest.approx(97, abs=1.5)
    level.link((-9, 8, 0), (9, 8, 0))
    assert level.walk((-6, 0, 0), (6, 0, 0), stealth=True).length == pytest.approx(37.7, abs=1)


def test_a_long_way_round_beats_a_longer_wait():
    level = Sketch().floor((-3, 28), (-6, 6))
    level.box("Wall", (-3, -1), (0, 0.3))
    level.box("Wall", (1, 26), (0, 0.3))
    level.frames = 500
    level.observer(Cone(range=2.5, angle=360), at=lambda frame: (0, 0, 50 * (frame == 500)))
    assert level.walk((0, -5, 0), (0, 5, 0), stealth=True).seconds == pytest.approx(53.8 / 4, rel=0.03)


def test_a_narrow_lane_between_two_guards_is_found_on_a_large_floor():
    level = Sketch().floor((-50, 50), (-50, 50))
    for side in (1, -1):
        at = 0.13 + side / 2, 0, 1.6
        level.observer(Strip(range=150, width=6), name=str(side), at=at, facing=(side, 0, 0), eye_height=0)
    assert level.walk((-25, -49, 0), (-25, 49, 0), stealth=True).length == pytest.approx(110.6, rel=0.03)


def test_a_start_in_plain_view_is_no_safe_route(yard):
    yard.observer(Cone(range=4, angle=360))
    route = yard.walk((1, 0, 0), (8, 0, 0), stealth=True)
    assert (route.status, route.stopped_by) == ("no_safe_route", "Guard")
    assert "at the start" in route.message
