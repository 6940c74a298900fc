"""A rule holds only for what was looked at, and its sentence states the limits."""

import re

import pytest

from addon.core.snapshot import Cone, Hearing, Strip


@pytest.fixture
def post(yard):
    yard.observer(Hearing(range=10))
    yard.zone("Spawn", (-8, -6), (-8, -6))
    return yard


@pytest.mark.parametrize("expect", ["unheard", "heard", "unreachable", "reachable"])
@pytest.mark.parametrize("start", ["Guard", "Spawn"])
@pytest.mark.parametrize(
    ("at", "words"),
    [
        ((0, 3, -0.6), 'sunk under "Floor"'),
        ((0, 3, -3.5), 'sunk under "Floor"'),
        ((5, 5, 0), 'inside "Crate"'),
        ((-5, 5, 0), 'sunk under "Deck"'),
    ],
)
def test_a_buried_end_is_unchecked(post, expect, start, at, words):
    post.box("Crate", (4, 6), (4, 6))
    post.box("Deck", (-7, -3), (3, 7), (0.9, 1))
    post.target("Player", at, running=True)
    verdict = post.verdict(expect, start, "Player")
    assert (verdict.outcome, verdict.passed) == ("unchecked", False)
    assert f'"Player" is {words}' in verdict.message


@pytest.mark.parametrize("expect", ["unheard", "unreachable"])
@pytest.mark.parametrize("at", [(0, 3, 8), (30, 0, 0), (0, 3, -20), (5, 5, 1.2)])
def test_an_end_with_no_floor_near_it_is_unreachable_and_the_sentence_says_so(post, expect, at):
    post.box("Post", (4.9, 5.1), (4.9, 5.1), (0, 1.2))
    post.target("Player", at, running=True)
    verdict = post.verdict(expect, "Guard", "Player")
    assert (verdict.outcome, 'Off the navmesh: "Player".' in verdict.message) == ("holds", True)


def test_a_buried_listener_counts_unless_it_hears_in_a_straight_line(yard):
    yard.target("Player", (0, 8, 0), running=True)
    for mode, outcome in (("path", "unchecked"), ("straight", "holds")):
        yard.observer(Hearing(range=5, mode=mode), at=(0, 0, -0.7))
        assert yard.verdict("unheard", "Guard", "Player").outcome == outcome


def test_a_marker_under_an_authored_navmesh_is_buried(level):
    level.mesh("Nav", [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [(0, 1, 2, 3)], into=level.navmesh)
    level.observer(Hearing(range=10))
    level.target("Player", (0, 3, -1), running=True)
    assert level.verdict("unheard", "Guard", "Player").outcome == "unchecked"


@pytest.mark.parametrize(("place", "outcome"), [((0, 2, -0.7), "unchecked"), ((8, 8, -0.7), "holds")])
def test_sinking_in_a_later_frame_counts_within_earshot(yard, place, outcome):
    yard.frames = 4
    yard.observer(Hearing(range=4))
    yard.target("Player", lambda frame: place if frame == 3 else (0, 8, 0), running=True)
    verdict = yard.verdict("unheard", "Guard", "Player")
    assert (verdict.outcome, verdict.frame) == (outcome, 3 if outcome == "unchecked" else None)


@pytest.mark.parametrize(
    ("expect", "sense"),
    [("hidden", Hearing(range=9)), ("seen", Hearing(range=9)), ("unheard", Cone(range=9)), ("heard", Strip(range=9))],
)
def test_a_rule_about_a_sense_that_nobody_has_is_unchecked(yard, expect, sense):
    yard.observer(sense)
    yard.observer(name="Guard 2", at=(2, 0, 0))
    yard.target("Player", (0, 3, 0), running=True)
    verdict = yard.verdict(expect, "Guard*", "Player")
    assert (verdict.outcome, '"Guard" and "Guard 2" have no' in verdict.message) == ("unchecked", True)


def test_a_sense_that_comes_on_later_or_that_one_of_several_has_is_enough(yard):
    yard.frames = 2
    yard.observer(lambda frame: Hearing(range=1) if frame == 2 else None)
    yard.observer(name="Guard 2", at=(2, 0, 0))
    yard.target("Player", (0, 5, 0))
    verdict = yard.verdict("unheard", "Guard*", "Player")
    assert verdict.outcome == "holds"
    assert '"Guard 2" has no hearing. "Player" makes no sound' in verdict.message


def test_a_name_that_two_markers_have_is_unchecked(post):
    post.target("Spawn", (0, 3, 0))
    assert post.verdict("unreachable", "Guard", "Spawn").outcome == "unchecked"


def test_a_stealth_route_is_unchecked_past_a_buried_listener_or_from_a_buried_start(yard):
    yard.observer(Hearing(range=30), at=(0, 0, -0.7))
    yard.route((-8, 0, 0), (8, 0, 0), "Run", stealth=True, running=True)
    yard.route((-8, 0, -0.7), (8, 0, 0), "Dig", stealth=True)
    yard.route((-8, 0, 0), (8, 0, 0), "Creep", stealth=True)
    verdicts = [yard.verdict("stealth_route", route=name) for name in ("Run", "Dig", "Creep")]
    assert [verdict.outcome for verdict in verdicts] == ["unchecked", "unchecked", "holds"]
    assert "No observer has a sense that could detect it." in verdicts[2].message


def test_a_walk_says_that_it_keeps_to_the_first_frame(yard):
    yard.frames = 2
    yard.moving_box("Gate", (-11, 11), (0, 0.2), (0, 3), lambda frame: (0, 0, 5 * (frame - 1)))
    yard.target("North", lambda frame: (frame, 5, 0))
    yard.target("South", (0, -5, 0))
    message = yard.verdict("unreachable", "North", "South").message
    assert message.endswith('It takes "North" to stand as in frame 1. Walks take "Gate" to stay as in frame 1.')


def test_a_rule_and_a_route_say_which_point_of_a_zone_they_measure_to(yard):
    yard.target("Player", (0, 0, 0))
    yard.zone("Exit", (5, 9), (-2, 2))
    yard.route("Player", "Exit")
    yard.rule("reachable", "Player", "Exit", limit=6)
    result = yard.bake()
    assert (result.routes[0].length, result.routes[0].message) == (
        pytest.approx(7, abs=0.001),
        'Measured to the middle of "Exit".',
    )
    assert result.rules[0].message.endswith('5.0 m; the limit is 6 m. Measured to the nearest point of "Exit".')


@pytest.mark.parametrize("fan_height", [1.5, 6])
def test_a_door_that_opens_for_one_frame_breaks_the_sightline_limit_whatever_else_moves(level, fan_height):
    level.floor((-1.5, 1.5), (-25, 25))
    level.frames = 60
    level.moving_box("Door", (-3, 3), (0, 0.2), (0, 3), lambda frame: (0, 0, 5 if frame == 23 else frame / 100))
    level.moving_box("Fan", (0, 0.3), (9, 9.3), (fan_height, fan_height + 0.3), lambda frame: (frame / 60, 0, 0))
    verdict = level.verdict("max_sightline", limit=49)
    assert (verdict.outcome, verdict.frame) == ("fails", 23)
    assert re.search(r"in any of 60 frames is 49\.[45] m", level.verdict("max_sightline", limit=50).message)


def test_a_peephole_that_opens_for_one_frame_is_found_though_a_fan_spins_between_the_zones(yard):
    yard.frames = 200
    yard.zone("A", (-2, 2), (-9, -7))
    yard.zone("B", (-2, 2), (7, 9))
    for name, x, z in (("West", (-11, 0.3), (0, 3)), ("East", (0.32, 11), (0, 3)), ("Sill", (0.3, 0.32), (0, 1.3))):
        yard.box(name, x, (0, 0.6), z)
    yard.moving_box("Shutter", (0.3, 0.32), (0, 0.6), (1.3, 3), lambda frame: (0, 0, 0.02 * (frame == 12)))
    yard.moving_box("Fan", (-2, -1.8), (3, 3.2), (1, 1.2), lambda frame: (frame / 1000, 0, 0))
    assert yard.verdict("hidden", "A", "B").frame == 12


@pytest.mark.parametrize("thickness", [0.2, 1.5])
def test_a_sunken_target_is_seen_where_it_sticks_out(level, thickness):
    level.box("Floor", (-10, 10), (-10, 10), (-thickness, 0))
    level.observer(Cone(range=10))
    level.target("Player", (0, 3, -0.8))
    assert level.verdict("hidden", "Guard", "Player").outcome == "fails"


def test_a_rule_says_when_the_markers_make_a_block_a_room(yard):
    yard.box("Hut", (-3, 3), (-3, 3))
    yard.box("Wall", (-9, 9), (5, 5.2))
    yard.observer(Hearing(range=20))
    yard.target("Player", (1, 1, 0))
    yard.zone("Gate", (6, 8), (-2, 2))
    assert 'is inside "Hut", taken for a room' in yard.verdict("unreachable", "Player", "Gate").message


def test_a_patrol_is_not_buried_in_a_door_that_has_opened(yard):
    yard.frames = 3
    yard.moving_box("Door", (-2, 2), (-0.6, 0.6), (0, 3), lambda frame: (0, 0, 4 * (frame > 1)))
    yard.observer(Hearing(range=9), at=lambda frame: (0, 0 if frame == 2 else -15, 0))
    yard.target("Player", (0, 8, 0), running=True)
    assert (yard.verdict("unheard", "Guard", "Player").outcome, yard.bake().rules[0].frame) == ("fails", 2)
    yard.target("Player", (0, 9.5, 0), running=True)
    assert 'Off the navmesh in some frames: "Guard"' in yard.verdict("unheard", "Guard", "Player").message


@pytest.mark.parametrize("sunk", [0, 1.5])
def test_a_sightline_is_found_to_the_floor_behind_two_shut_doors(level, sunk):
    level.floor((-1.5, 1.5), (-25, 25))
    level.frames = 3
    level.target("Player", (0, -20, 0))
    for y in (0, 10):
        level.moving_box(f"Door {y}", (-3, 3), (y, y + 0.2), (-sunk, 3), lambda frame: (0, 0, 6 * (frame == 2)))
    verdict = level.verdict("max_sightline", limit=49)
    assert (verdict.outcome, verdict.frame) == ("fails", 2)


@pytest.mark.parametrize("half", [0.2, 1.5])
@pytest.mark.parametrize(("expect", "start"), [("unheard", "Guard"), ("unheard", "Spawn"), ("unreachable", "Spawn")])
def test_an_end_in_a_block_with_no_bottom_is_buried(post, half, expect, start):
    corners = [(5 + x, 5 + y, z) for x in (-half, half) for y in (-half, half) for z in (0, 3)]
    post.mesh("Pillar", corners, [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3)])
    post.target("Player", (5, 5, 0), running=True)
    assert '"Player" is inside "Pillar"' in post.verdict(expect, start, "Player").message


def test_a_body_that_fits_under_a_floor_is_not_buried(post):
    post.box("Storey", (3, 9), (3, 9), (3, 3.2))
    post.box("Vent", (-9, -3), (3, 9), (1.2, 1.3))
    post.observer(Hearing(range=5), name="Camera", at=(6, 6, 2.6), eye_height=0)
    post.target("Player", (-6, 6, 0), stance="crouch", running=True)
    verdict = post.verdict("unheard", "Camera", "Player")
    assert verdict.outcome == "holds", verdict.message


@pytest.mark.parametrize("faces", [6, 5], ids=["closed", "no bottom"])
def test_nobody_is_buried_in_a_room_that_faces_outward(yard, faces):
    corners = [(x, y, z) for x in (-4, 4) for y in (-4, 4) for z in (0, 6)]
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3), (0, 2, 6, 4)]
    yard.mesh("Room", corners, quads[:faces])
    yard.box("Crate", (1, 3), (1, 3), (0, 1.5))
    for name, at in {"Player": (-2, -2, 0), "Up": (2, 2, 1.5), "Up in the air": (-2, 2, 3)}.items():
        yard.target(name, at)
    assert yard.verdict("unreachable", "Player", "Up*").outcome == "holds"


def test_a_rule_says_when_an_end_is_shut_in_a_block_that_is_inside_out(post):
    post.box("Pillar", (4, 7), (4, 7), inward=True)
    post.target("Player", (5, 5, 0), running=True)
    assert '"Player" is alone in "Pillar"' in post.verdict("unheard", "Guard", "Player").message
