"""Darkness, bushes, crouch ranges and noise: in detections, rules, fixes and routes."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import Cone, Hearing, Strip
from addon.rays.backend import blender_backend
from support.sketch import Sketch, detected, rows

ROUND = Cone(range=10, angle=360)


def causes(result):
    return {name: row.concealed_by or row.reason for name, row in rows(result).items()}


def test_concealed_names_its_cause_and_is_the_reason_only_of_what_would_be_seen(yard):
    yard.observer(replace(ROUND, crouch_range=5))
    yard.zone("Dusk", (-9, -1), (-9, 9), (0, 3), visibility=0.9)
    yard.zone("Dark", (-9, 0.5), (-9, 0.5), (0, 3), visibility=0.0)
    yard.zone("Site", (-9, 9), (-9, 9))
    yard.box("Wall", (-6, -4), (-2.1, -2))
    yard.target("at arm's length", (0, -0.1, 0))
    yard.target("behind the wall", (-7, -3, 0))
    yard.target("crouched", (0, 7, 0), stance="crouch")
    yard.target("crouched at dusk", (-2, 7, 0), stance="crouch")
    yard.target("far at dusk", (-4, 8.5, 0))
    yard.target("near at dusk", (-2, 7, 0))
    assert causes(yard.bake()) == {
        "at arm's length": "Dark",
        "behind the wall": "occluded",
        "crouched": "cone_crouch_range",
        "crouched at dusk": "cone_crouch_range",
        "far at dusk": "Dusk",
        "near at dusk": "detected",
    }


def test_a_crouch_range_never_extends_the_range_but_a_floodlight_does(yard):
    yard.observer(Cone(range=3, angle=360, crouch_range=9))
    yard.zone("Floodlight", (5, 9), (-9, 9), visibility=3.0)
    yard.target("unlit", (-6, 0, 0), stance="crouch")
    yard.target("lit", (8, 0, 0), stance="crouch")
    assert detected(yard.bake()) == {"lit"}


def test_a_zone_holds_the_feet_on_its_bottom_but_not_those_on_the_storey_above(yard):
    yard.observer(ROUND, eye_height=6)
    yard.box("Deck", (2, 5), (-2, 2), (2.8, 3))
    yard.zone("Cellar", (-5, 5), (-2, 2), (0, 3), visibility=0.0)
    yard.target("below", (-3, 0, 0))
    yard.target("above", (3, 0, 3))
    assert causes(yard.bake()) == {"below": "Cellar", "above": "detected"}


@pytest.mark.parametrize(("visibility", "last"), [(1.0, 6), (0.75, 4), (0.0, 2)])
def test_a_held_crouch_stays_seen_out_to_the_lose_range_times_the_visibility(visibility, last):
    yard = Sketch().floor()
    yard.frames = 8
    yard.observer(Cone(range=10, crouch_range=4.6, lose_range=8.5))
    yard.zone("Dusk", (-2, 2), (4.5, 10), visibility=visibility)
    yard.target("Player", lambda frame: (0, 2 + frame, 0), stance="crouch")
    assert [entry.frames for entry in yard.bake().timeline] == [((1, last),)]


def test_the_noise_underfoot_is_that_of_the_highest_face_times_the_zone(yard):
    yard.observer(Hearing(range=2))
    yard.box("Grating", (3, 9), (-9, 9), (-0.2, 0), noise=4.0)
    yard.box("Rug", (3, 9), (1, 3), (0, 0.02))
    yard.box("Puddle", (-9, -3), (-1, 1), (0.01, 0.011), noise=4.0, blocks_movement=False, blocks_sight=False)
    yard.box("Felt", (-1, 1), (0.5, 2), (0, 0.01), noise=0.0)
    yard.zone("Rain", (3, 9), (-3, -1), noise=0.25)
    places = {"grating": (5, 0, 0), "rug": (5, 2, 0.02), "puddle": (-5, 0, 0), "felt": (0, 1, 0.01), "rain": (5, -2, 0)}
    for name, at in places.items():
        yard.target(name, at, running=True)
    assert causes(yard.bake()) == {"grating": "detected", "puddle": "detected", "felt": "Felt"}


def test_a_quiet_platform_covers_a_loud_floor_only_while_it_is_there():
    yard = Sketch().floor()
    yard.frames = 3
    yard.observer(Hearing(range=2, mode="straight"))
    yard.box("Grating", (3, 9), (-9, 9), (-0.2, 0), noise=4.0)
    yard.moving_box("Cart", (4, 6), (-1, 1), (0, 0.1), lambda frame: (0, 5 * (frame != 2), 0))
    yard.target("Runner", (5, 0, 0.1), running=True)
    assert [entry.frames for entry in yard.bake().timeline] == [((1, 1), (3, 3))]


@pytest.fixture
def post():
    yard = Sketch().floor()
    yard.observer(ROUND, Hearing(range=3), at=(0, -5, 0))
    yard.zone("Post", (-1, 1), (-6, -4))
    yard.zone("Site", (-3, 3), (0, 3))
    return yard


@pytest.mark.parametrize("start", ["Guard", "Post"])
@pytest.mark.parametrize(
    ("effects", "east", "holds"),
    [
        ({"visibility": 0.0}, 3, True),
        ({"visibility": 0.0}, 2.98, False),
        ({"crouch_visibility": 0.0}, 3, False),
        ({"visibility": 0.0, "crouch_visibility": 1.0}, 3, False),
    ],
    ids=["dark", "a lit sliver", "a bush", "only a crouch is seen"],
)
def test_a_zone_is_hidden_only_if_all_of_it_is_dark_to_every_stance(post, start, effects, east, holds):
    post.zone("Dark", (-3, east), (0, 3), **effects)
    verdict = post.verdict("hidden", start, "Site")
    assert verdict.passed == holds
    assert ('That holds only thanks to "Dark".' in verdict.message) == holds


def test_dusk_hides_a_zone_from_a_cone_but_not_from_a_zone(post):
    post.zone("Dusk", (-3, 3), (0, 3), visibility=0.4)
    assert post.verdict("hidden", "Guard", "Site").passed
    assert not post.verdict("hidden", "Post", "Site").passed
    assert post.verdict("seen", "Guard", "Site").message.endswith('"Site" would be, but for "Dusk".')


@pytest.mark.parametrize("start", ["Guard", "Post"])
@pytest.mark.parametrize(("dark", "holds"), [((-3, 1), False), ((-3, 3), True)])
def test_a_slit_leaks_only_into_the_light(level, start, dark, holds):
    level.floor()
    level.observer(Strip(range=12, width=8), at=(2, -5, 0))
    level.zone("Post", (1.9, 2.1), (-5.1, -4.9))
    level.zone("Site", (-3, 3), (0, 3))
    level.zone("Dark", dark, (0, 3), visibility=0.0)
    level.box("West", (-10, 2), (-1.1, -1))
    level.box("East", (2.01, 10), (-1.1, -1))
    assert level.verdict("hidden", start, "Site").passed == holds


def test_a_crouch_range_hides_a_crawlspace():
    yard = Sketch().floor()
    yard.box("Deck", (-4, 4), (1, 8), (1.3, 1.5))
    yard.zone("Under", (-2, 2), (3, 6), (-0.2, 1))
    yard.observer(Cone(range=15, crouch_range=4), at=(0, -5, 0))
    assert "That holds only thanks to a crouch range." in yard.verdict("hidden", "Guard", "Under").message


def test_a_rule_that_the_walls_keep_does_not_thank_the_dark(post):
    post.zone("Dark", (-3, 3), (0, 3), visibility=0.0)
    post.target("Player", (0, 2, 0))
    for start in ("Guard", "Post"):
        assert post.verdict("hidden", start, "Player").message.count('thanks to "Dark"') == 1
    post.box("Wall", (-10, 10), (-1.1, -1))
    for end in ("Player", "Site"):
        assert "thanks" not in (verdict := post.verdict("hidden", "Guard", end)).message
        assert verdict.passed


@pytest.mark.parametrize("kind", ["zone", "floor"])
def test_a_loud_patch_in_the_middle_of_a_zone_is_heard(post, kind):
    assert post.verdict("unheard", "Guard", "Site").passed
    if kind == "zone":
        post.zone("Shards", (1.01, 1.04), (1.51, 1.54), noise=3.0)
    else:
        post.box("Shards", (1.01, 1.04), (1.51, 1.54), (0, 0.01), noise=3.0, blocks_movement=False)
    verdict = post.verdict("unheard", "Guard", "Site")
    assert not verdict.passed
    assert verdict.witness[1][:2] == pytest.approx((1.025, 1.525), abs=0.02)


@pytest.mark.parametrize(("east", "holds"), [(3, True), (2.9, False)])
def test_only_silence_keeps_a_zone_from_hearing_another(post, east, holds):
    post.zone("Snow", (-3, east), (0, 3), noise=0.0)
    verdict = post.verdict("unheard", "Post", "Site")
    assert (verdict.passed, 'thanks to "Snow"' in verdict.message) == (holds, holds)


def test_a_suggested_fix_covers_only_the_lit_part(post):
    post.zone("Dark", (-3, 2), (0, 3), visibility=0.0)
    post.rule("hidden", "Guard", "Site")
    (box,) = post.bake(skip=()).answers["fixes"]["rule 0"].boxes
    assert max(box.size[:2]) < 3
    assert box.centre[0] > 0


def test_routes_are_exposed_only_in_the_light_and_a_runner_keeps_off_the_gravel():
    yard = Sketch().floor()
    yard.observer(Cone(range=30, angle=360), at=(0, -9, 0))
    yard.zone("Dark", (-10, 2), (-10, 10), visibility=0.0)
    assert yard.walk((-8, 0, 0), (8, 0, 0)).exposed_length == pytest.approx(6, abs=0.1)
    yard.observer(Hearing(range=3), at=(0, -9, 0))
    yard.box("Gravel", (-2, 2), (-4, 3), (-0.2, 0), noise=5.0)
    route = yard.walk((-8, 0, 0), (8, 0, 0), stealth=True, running=True)
    assert route.status == "complete"
    assert np.interp(0, *np.array(route.corners).T[:2]) >= 3


def test_edits_to_zones_give_a_cold_bake_s_answers_and_leave_the_navmesh_and_far_observers_alone():
    yard, baker, random = Sketch().floor((-10, 60)), Baker(blender_backend()), np.random.default_rng(3)
    yard.options = replace(yard.options, exposure=True, exposure_cell=1.0)
    yard.observer(Cone(range=4, angle=360, crouch_range=2), Hearing(range=3))
    yard.observer(Cone(range=4), name="Far", at=(55, 0, 0))
    for number, place in enumerate(random.uniform(-9, 9, (30, 2))):
        yard.target(f"T{number}", (*place, 0), stance=("stand", "crouch")[number % 2], running=True)
    results = []
    for x, (visibility, noise) in zip(random.uniform(-9, 0, 6), random.choice([0, 0.5, 3], (6, 2)), strict=True):
        yard.zones = []
        yard.zone("Shade", (x, x + 9), (-9, 9), visibility=visibility, noise=noise)
        warm, cold = finish(baker.bake(yard.snapshot())), yard.bake()
        assert list(warm.detections()) == list(cold.detections())
        assert all(np.array_equal(warm.exposure.count(n), cold.exposure.count(n)) for n in ("stand", "crouch", "heard"))
        results.append(warm)
    assert len({id(result.navmesh) for result in results}) == 1
    assert len({id(result.exposure.by_observer["Far"]) for result in results}) == 1
