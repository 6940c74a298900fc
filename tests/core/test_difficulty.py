"""How hard a stealth route is, and the least-seen way when there is no safe one."""

import numpy as np
import pytest

from addon.core.snapshot import Cone, Hearing, Strip

BEAM = Strip(range=8, width=4)
# Seconds to cross the beam, which a body's shoulders make about 0.5 m wider.
CROSSING = pytest.approx(4.45 / 4, abs=0.04)


@pytest.fixture
def corridor(level):
    return level.floor((-10, 10), (-1, 1))


def watcher(level, away=(), x=0, name="Guard"):
    """Watches 4 m of the corridor from the side, except between each pair of seconds."""

    def at(frame):
        return x, -50 if any(first <= (frame - 1) / 24 < last for first, last in away) else -5, 0

    level.observer(BEAM, at=at, name=name)


def sneak(level, start=(-8, 0, 0), end=(8, 0, 0), **settings):
    return level.walk(start, end, stealth=True, **settings)


def test_the_slack_is_what_the_gap_leaves_and_the_tightest_spot_is_the_far_edge(corridor):
    watcher(corridor, [(5, 9)])
    corridor.frames = 300
    route = sneak(corridor)
    assert route.slack == pytest.approx(4 - 4.5 / 4, abs=0.15)
    assert route.tightest.cause == "Guard" and corridor.own(route.tightest.point)[0] == pytest.approx(2.2, abs=0.1)
    assert [wait.cause for wait in route.waits] == ["Guard"]
    # It must be past the beam by 9 s, and that is 10.25 m from the start.
    assert route.start_share == pytest.approx((9 - 10.25 / 4) / 12.5, abs=0.03)


def test_a_guard_who_never_comes_back_leaves_no_limit(corridor):
    watcher(corridor, [(5, 99)])
    corridor.frames = 200
    route = sneak(corridor)
    assert (route.slack, route.tightest, route.start_share) == (None, None, 1)


def test_with_one_frame_there_is_no_limit_and_no_share(corridor):
    corridor.observer(Cone(range=1), at=(3, -4, 0))
    corridor.observer(name="Far", at=(0, 9, 0))
    route = sneak(corridor)
    assert (route.slack, route.start_share, route.waits) == (None, None, ())
    nearest = route.nearest_guard
    assert (nearest.name, nearest.distance, nearest.time) == ("Guard", pytest.approx(4), pytest.approx(2.75, abs=0.02))


def test_nobody_can_start_while_the_start_is_watched(corridor):
    watcher(corridor, [(0, 3), (6, 99)], x=-8)
    corridor.frames = 241
    route = sneak(corridor)
    assert route.slack == pytest.approx(3 - 2.25 / 4, abs=0.08)
    assert route.start_share == pytest.approx((10 - 3 - 2.25 / 4) / 10, abs=0.04)


def test_the_nearest_guard_is_where_he_is_at_the_time(yard):
    yard.observer(at=lambda frame: (0, 5 - (frame - 1) / 24, 0))
    yard.frames = 97
    # The walker is at (4t - 8, 0), and he is at (0, 5 - t).
    assert sneak(yard).nearest_guard.distance == pytest.approx(12 / 17**0.5, abs=0.03)


def test_nobody_squeezes_past_a_guard_but_a_camera_is_walked_under(level):
    level.floor((-10, 10), (-0.6, 0.6)).observer()
    route = sneak(level)
    assert (route.status, route.stopped_by, route.least_seen) == ("no_safe_route", "Guard", None)
    assert '"Guard" blocks it' in route.message
    level.observer(at=(0, 0, 1.5), eye_height=0)
    assert sneak(level).length == pytest.approx(16)


def test_it_goes_round_a_guard_by_two_radii(yard):
    yard.observer(Hearing(range=4))
    route = sneak(yard)
    assert 0.6 <= route.nearest_guard.distance < 0.95 and 16.04 < route.length < 16.15


def test_a_guard_on_the_storey_above_is_not_in_the_way(level):
    level.floor((-10, 10), (-0.6, 0.6)).box("Deck", (-2, 2), (-2, 2), (1.9, 2))
    level.observer(at=(0, 0, 2))
    assert sneak(level).length == pytest.approx(16)


def test_a_route_to_a_guard_may_reach_him(corridor):
    corridor.observer(Cone(range=5), facing=(1, 0, 0))
    assert sneak(corridor, end="Guard").length == pytest.approx(8, abs=0.01)


def test_the_least_seen_way_past_a_guard_who_stays(corridor):
    watcher(corridor)
    way = sneak(corridor).least_seen
    assert (way.seconds, way.seen_by, len(way.corners)) == (CROSSING, ("Guard",), 2)
    (stretch,) = way.exposed
    assert corridor.own(stretch)[[0, -1], 0] == pytest.approx([-2.2, 2.2], abs=0.1)


def test_the_least_seen_way_crosses_a_cone_where_it_is_narrow(level):
    level.floor((-10, 10), (1, 9)).observer(Cone(range=20, angle=90, vertical_angle=170))
    way = sneak(level, (-9.5, 8, 0), (9.5, 8, 0)).least_seen
    assert way.seconds == pytest.approx((2 * 1.35 + 0.5) / 4, abs=0.15)
    assert level.own(way.corners)[:, 1].min() < 1.5


def test_the_least_seen_way_waits_for_the_guard_who_leaves(corridor):
    watcher(corridor, [(6, 99)], x=-3, name="Leaves")
    watcher(corridor, x=3, name="Stays")
    corridor.frames = 160
    way = sneak(corridor).least_seen
    assert (way.seconds, way.seen_by) == (CROSSING, ("Stays",))
    assert way.schedule[-1][0] == pytest.approx(6 + 13.25 / 4, abs=0.3)


def test_the_least_seen_way_uses_a_gap_that_is_too_short_and_waits_for_a_gate(corridor):
    watcher(corridor, [(5, 5.5)])
    corridor.moving_box("Gate", (5, 5.1), (-1, 1), (0, 3), lambda frame: (0, 0, 3 * (frame > 240)))
    corridor.frames = 250
    way = sneak(corridor).least_seen
    assert way.seconds == pytest.approx(4.4 / 4 - 11 / 24, abs=0.1)
    rows = np.array(way.schedule)
    assert corridor.own(rows[rows[:, 0] <= 10, 1:])[:, 0].max() < 4.75 < rows[-1, 0]


def test_a_start_in_view_still_has_a_least_seen_way(corridor):
    watcher(corridor, x=-8)
    assert sneak(corridor).least_seen.seconds == pytest.approx(2.2 / 4, abs=0.08)
