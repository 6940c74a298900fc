"""The demo shows what samples/README.md says that it shows."""

from itertools import pairwise

import bpy
import pytest

from addon import bake
from addon.samples import demo_path
from addon.scene.files.loading import open_level
from samples.compound import STOREY, TOWER_DECK
from samples.demo import LAST_FRAME

STEALTH_ROUTE = "Sneak to the radio"
# The frames in which the yard door is shut, and one in which it is open and the camera is on it.
SHUT, WATCHED = (range(25, 66), range(109, 266)), 85


@pytest.fixture(scope="module")
def report():
    return bake(demo_path(), frames=range(1, LAST_FRAME + 1, 2))


@pytest.fixture(scope="module")
def first_frame():
    return bake(demo_path(), frames="current")


def without(name, frames):
    """A bake of the demo with one object deleted."""
    open_level(demo_path(), None, None)
    bpy.data.objects.remove(bpy.data.objects[name])
    return bake(frames=frames)


def detection(report, *key):
    (row,) = (row for row in report.data["detections"] if (row["observer"], row["kind"], row["target"]) == key)
    return row


@pytest.mark.parametrize(("baked", "codes"), [("report", []), ("first_frame", ["animation_not_baked"])])
def test_every_rule_holds_and_only_a_single_frame_needs_a_warning(baked, codes, request):
    report = request.getfixturevalue(baked)
    assert len(report.data["rules"]) == 9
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


def test_every_patrol_and_the_door_end_the_range_where_they_began():
    scene, poses = open_level(demo_path(), None, None), []
    for frame in (1, LAST_FRAME):
        scene.frame_set(frame)
        poses.append([value for placed in scene.objects for row in placed.matrix_world for value in row])
    assert poses[1] == pytest.approx(poses[0], abs=1e-3)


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


def test_the_stealth_route_waits_for_the_door_then_in_the_dark_for_the_camera_and_ends_upstairs(report):
    route = report.route(STEALTH_ROUTE)
    (for_door, (outside, _, _)), (for_camera, (x, y, _)) = waits(route)
    assert for_door > 1 and outside < -8
    assert for_camera > 1 and -8 < x < -6 and y < -3.85
    assert [wait["cause"] for wait in route["waits"]] == ["Yard Door", "Camera"]
    assert 'wait for "Yard Door"' in route["message"]
    assert route["schedule"][-1][3] == pytest.approx(STOREY, abs=0.1)


def test_the_stealth_route_needs_no_wait_while_the_door_is_open_and_the_camera_looks_away(first_frame):
    assert waits(first_frame.route(STEALTH_ROUTE)) == []


def test_the_porter_is_heard_only_while_the_door_is_open(report):
    (entry,) = (row for row in report.data["timeline"] if row["target"] == "Porter")
    heard = {frame for first, last in entry["frames"] for frame in range(first, last + 1)}
    assert (entry["observer"], entry["kind"]) == ("Gate Guard", "hearing")
    assert {1, WATCHED, LAST_FRAME} <= heard
    assert all(map(heard.isdisjoint, SHUT))


@pytest.mark.one_blender
def test_without_the_dark_corner_the_player_misses_the_doors_first_opening(report):
    shut_again = (SHUT[1].start - 1) / 24
    lit = without("Dark Corner", range(1, LAST_FRAME + 1, 48))
    inside, inside_if_lit = (
        next(seconds for seconds, x, _, _ in baked.route(STEALTH_ROUTE)["schedule"] if x > -7.7)
        for baked in (report, lit)
    )
    assert inside < shut_again < inside_if_lit


def test_there_is_no_way_past_a_camera_that_stays_on_the_door():
    route = bake(demo_path(), frames=range(WATCHED, WATCHED + 1)).route(STEALTH_ROUTE)
    assert (route["status"], route["stopped_by"]) == ("no_safe_route", "Camera")


def test_the_bush_hides_the_spy_and_its_leaves_alone_do_not(report):
    row = detection(report, "Gate Guard", "cone", "Spy")
    assert (row["reason"], row["concealed_by"]) == ("concealed", "Bush")
    assert not report.sees("*", "Spy")
    bare = without("Bush", "current")
    assert detection(bare, "Gate Guard", "cone", "Spy")["visibility"] == 1
    assert [rule["name"] for rule in bare.data["rules"] if not rule["passed"]] == ["The bush hides the spy"]


def test_the_bush_does_not_hide_a_spy_who_stands_up():
    open_level(demo_path(), None, None).objects["Spy"].sightline.stance = "stand"
    assert bake(frames="current").sees("Gate Guard", "Spy")


def test_no_observer_ever_sees_the_players_start(report):
    assert not report.sees("*", "Player")


def test_the_rush_on_the_tower_is_seen_and_goes_up_the_ladder(report):
    route = report.route("Rush the tower")
    assert route["exposed_length"] > 3
    heights = [corner[2] for corner in route["corners"]]
    assert max(upper - lower for lower, upper in pairwise(heights)) == pytest.approx(TOWER_DECK, abs=0.2)
