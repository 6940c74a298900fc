"""Each kind of rule passes and fails when it should, with a sentence and a witness."""

import pytest

from addon.core.errors import SightlineError
from addon.core.snapshot import Cone, Hearing


@pytest.fixture
def post(yard):
    yard.observer(Cone(range=12), Hearing(range=4))
    yard.box("Screen", (-1, 1), (2, 2.1))
    yard.box("Roof", (-10, -6), (-10, -6))
    yard.target("Screened", (0, 5, 0), running=True)
    yard.target("Landmark", (5, 6, 0))
    yard.target("Runner", (0, -3, 0), running=True)
    yard.target("Up", (-8, -8, 3))
    yard.zone("Near", (2, 4), (-1, 1))
    yard.zone("Far", (6, 9), (-9, -6))
    yard.zone("Rooftop", (-10, -6), (-10, -6), (2.5, 5))
    return yard


@pytest.mark.parametrize(
    ("rule", "limit", "passed", "words"),
    [
        (("hidden", "Guard", "Screened"), None, True, '"Screened" is not seen from "Guard"'),
        (("hidden", "G*", "*n*"), None, False, '"Guard" sees "Landmark" from 7.8 m away'),
        (("hidden", "Guard", "Far"), None, True, "not seen"),
        (("hidden", "Near", "Far"), None, False, 'Someone in "Near" sees into "Far"'),
        (("seen", "Guard", "Landmark"), None, True, "is seen"),
        (("seen", "Guard", "Screened"), None, False, 'has "Screen" in the way'),
        (("seen", "Far", "Runner"), None, True, "is seen"),
        (("unheard", "Guard", "Screened"), None, True, "not heard"),
        (("unheard", "Guard", "Runner"), None, False, '"Guard" hears "Runner" from 3.0 m away'),
        (("unheard", "Guard", "Near"), None, False, 'hears a runner in "Near"'),
        (("unheard", "Guard", "Far"), None, True, "not heard"),
        (("unheard", "Rooftop", "Runner"), None, True, "not heard"),
        (("unheard", "Far", "Runner"), None, False, "hears"),
        (("heard", "Guard", "Runner"), None, True, "is heard"),
        (("heard", "Guard", "Landmark"), None, False, "out of range"),
        (("reachable", "Screened", "Landmark"), 6, True, "at most 5.1 m"),
        (("reachable", "Screened", "Landmark"), 5, False, "5.1 m, over the limit of 5 m"),
        (("reachable", "Near", "Far"), 5.5, True, "at most 5.4 m"),
        (("reachable", "Guard", "Up"), None, False, "the step"),
        (("unreachable", "Guard", "Rooftop"), None, True, "No walk leads"),
        (("unreachable", "Guard", "Far"), None, False, "by a walk of 8.5 m"),
        (("max_sightline",), 30, True, "the limit is 30 m"),
        (("max_sightline",), 20, False, "over the limit of 20 m"),
    ],
)
def test_verdict(post, rule, limit, passed, words):
    verdict = post.verdict(*rule, limit=limit)
    assert (verdict.passed, verdict.witness is None) == (passed, passed)
    assert words in verdict.message


def test_a_sightline_that_a_door_opens_later_breaks_the_limit(level):
    level.floor((-2, 2), (-30, 30))
    level.frames = 3
    level.moving_box("Door", (-3, 3), (0, 0.2), (0, 3), lambda frame: (0, 0, 5 * (frame == 3)))
    verdict = level.verdict("max_sightline", limit=40)
    assert (verdict.passed, verdict.frame) == (False, 3)


def test_the_witness_runs_from_the_eye_to_a_point_that_is_seen(post):
    start, end = post.own(post.verdict("hidden", "Guard", "Landmark").witness)
    assert (*start, *end) == pytest.approx((0, 0, 1.6, 5, 6, 1.65))


@pytest.mark.parametrize(
    ("rule", "settings", "words"),
    [
        (("hidden", "Guard", "Landmrak"), {}, 'Did you mean "Landmark"'),
        (("hidden", "Runner", "Landmark"), {}, "matches no observer or zone"),
        (("reachable", "Far", "Far"), {}, "both match only"),
        (("stealth_route",), {"route": "Rush"}, "needs stealth = true"),
        (("stealth_route",), {"route": "Sneak"}, "matches no route"),
    ],
)
def test_a_rule_that_could_never_fail_is_refused(post, rule, settings, words):
    post.route("Runner", "Landmark", name="Rush")
    with pytest.raises(SightlineError, match=words):
        post.verdict(*rule, **settings)
