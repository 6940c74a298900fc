"""Skipping stages, and asking for one out of turn."""

import pytest

from addon.core.bake import Baker
from addon.core.errors import SightlineError
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions, Cone
from addon.core.stages import STAGES
from addon.rays.backend import blender_backend


@pytest.fixture
def post(yard):
    yard.options = BakeOptions(exposure_cell=1.0, sightlines=2)
    yard.observer(Cone(range=5))
    yard.target("Player", (0, 3, 0))
    yard.route("Player", (5, -5, 0), name="Sneak", stealth=True)
    yard.rule("stealth_route", route="Sneak")
    yard.rule("max_sightline", limit=10)
    return yard


def bake(level, skip=()):
    return finish(Baker(blender_backend()).bake(level.snapshot(), skip))


def test_only_optional_stages_can_be_skipped(post):
    result = bake(post, skip=STAGES)
    assert list(result.answers) == ["sight", "navmesh", "hearing", "playable", "patrols"] and not result.pending
    assert (result.routes, result.exposure, result.rules) == ((), None, ())


def test_a_rule_gets_what_it_needs_from_a_stage_that_was_skipped(post):
    rules = bake(post, skip=STAGES.keys() - {"rules"}).rules
    assert rules == bake(post).rules
    assert [rule.passed for rule in rules] == [False, False]


def test_a_misspelt_name_is_refused_after_hearing_and_before_the_slow_stages(post):
    post.rule("hidden", "Guard", "Plaeyr")
    finished = []
    with pytest.raises(SightlineError, match="Plaeyr"):
        finish(
            Baker(blender_backend()).bake(post.snapshot()), lambda step: step.partial and finished.append(step.stage)
        )
    assert finished == ["sight", "navmesh", "hearing", "playable", "patrols"]
    assert bake(post, skip={"rules"}).routes
