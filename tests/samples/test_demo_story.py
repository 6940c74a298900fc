"""The demo shows what samples/README.md says that it shows."""

from itertools import pairwise

import pytest

from addon import bake
from addon.samples import demo_path
from samples.compound import STOREY, TOWER_DECK
from samples.demo import LAST_FRAME

STEALTH_ROUTE = "Sneak to the radio"


@pytest.fixture(scope="module")
def report():
    return bake(demo_path(), frames=range(1, LAST_FRAME + 1, 2))


@pytest.fixture(scope="module")
def first_frame():
    return bake(demo_path(), frames="current")


def detection(report, *key):
    (row,) = (row for row in report.data["detections"] if (row["observer"], row["kind"], row["target"]) == key)
    return row


@pytest.mark.parametrize(("baked", "codes"), [("report", []), ("first_frame", ["animation_not_baked"])])
def test_every_rule_holds_and_only_a_single_frame_needs_a_warning(baked, codes, request):
    report = request.getfixturevalue(baked)
    assert len(report.data["rules"]) == 7
    assert report.failures == []
    assert [warning["code"] for warning in report.data["warnings"]] == codes


@pytest.mark.parametrize(
    ("observer", "kind", "target", "reason", "blocker"),
    [
        ("Gate Guard", "cone", "Thief", "detected", None),
        ("Gate Guard", "cone", "Lookout", "occluded", "Gate Crates"),
        ("Sniper", "strip", "Scout", "detected", None),
        ("Sniper", "strip", "Saboteur", "occluded", "Container"),
        ("Gate Guard", "hearing", "Runner", "detected", None),
        ("Gate Guard", "hearing", "Courier", "too_far", None),
    ],
)
def test_each_sense_detects_one_intruder_and_misses_another(report, observer, kind, target, reason, blocker):
    row = detection(report, observer, kind, target)
    assert (row["reason"], row["blocker"]) == (reason, blocker)


def test_the_runner_is_heard_round_a_wall_and_seen_by_nobody(report):
    row = detection(report, "Gate Guard", "hearing", "Runner")
    assert row["path_length"] > row["distance"] + 1
    assert not report.sees("*", "Runner")


def test_the_courier_would_be_heard_in_a_straight_line_but_the_walk_is_clearly_too_long(report):
    row = detection(report, "Gate Guard", "hearing", "Courier")
    assert row["distance"] < 10 < row["path_length"]
    assert not row["marginal"]


@pytest.mark.parametrize("patrol", ["Yard Guard", "Camera"])
def test_a_patrol_sees_the_thief_for_part_of_its_round(report, patrol):
    (entry,) = (row for row in report.data["timeline"] if (row["observer"], row["target"]) == (patrol, "Thief"))
    assert 0 < sum(last - first for first, last in entry["frames"]) < 200


def test_patrols_watch_more_floor_over_their_rounds_and_sentries_do_not(report, first_frame):
    still, moving = (
        {row["name"]: row["stand_area"] for row in baked.data["exposure"]["observers"]}
        for baked in (first_frame, report)
    )
    assert {name for name in still if moving[name] > 1.1 * still[name]} == {"Yard Guard", "Balcony Guard", "Camera"}


def waits(route):
    """The seconds and place of each stop."""
    steps = pairwise(route["schedule"])
    return [(after[0] - before[0], before[1:]) for before, after in steps if before[1:] == after[1:]]


def test_the_stealth_route_waits_once_in_the_service_yard_and_ends_upstairs(report):
    route = report.route(STEALTH_ROUTE)
    ((seconds, (x, _, _)),) = waits(route)
    assert seconds > 1 and x < -8
    assert route["schedule"][-1][3] == pytest.approx(STOREY, abs=0.1)


def test_the_stealth_route_needs_no_wait_while_the_camera_looks_away(first_frame):
    assert waits(first_frame.route(STEALTH_ROUTE)) == []


def test_there_is_no_way_past_a_camera_that_stays_on_the_door():
    route = bake(demo_path(), frames=range(61, 62)).route(STEALTH_ROUTE)
    assert (route["status"], route["stopped_by"]) == ("no_safe_route", "Camera")


def test_the_rush_on_the_tower_is_seen_and_goes_up_the_ladder(report):
    route = report.route("Rush the tower")
    assert route["exposed_length"] > 3
    heights = [corner[2] for corner in route["corners"]]
    assert max(upper - lower for lower, upper in pairwise(heights)) == pytest.approx(TOWER_DECK, abs=0.2)
