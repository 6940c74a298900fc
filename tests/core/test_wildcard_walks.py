"""A walking rule between many places gives what measuring every pair gives, and measures few."""

import itertools
import math

import numpy as np
import pytest

from addon.core.navigation.walkers import Walker
from addon.core.rules.walking import _WalkRule
from support.sketch import Sketch, turned

pytestmark = pytest.mark.one_blender


@pytest.mark.parametrize(
    ("seed", "settings"),
    list(enumerate([{}, {"jumps": True}, {"stance": "crouch"}, {"jumps": True, "stance": "crouch"}])),
)
def test_a_wildcard_rule_agrees_with_every_pair(seed, settings, monkeypatch):
    random, level = np.random.default_rng(seed), Sketch(turned(seed * 23)).floor((-8, 8), (-5, 5))
    level.box("Fence", (-3.1, -2.9), (-5, 3), (0, 0.8))
    level.box("Beam", (2.5, 3.5), (-3, 5), (1.4, 3))
    level.link((1, 4, 0), (5, 4, 0), two_way=False)
    for number, x in enumerate((-6, -6, 0, 6, 6)):
        x, y = x + random.uniform(-1, 1), random.uniform(-4, 4)
        if number % 2:
            level.zone(f"Place {number}", (x - 0.4, x + 0.4), (y - 0.4, y + 0.4))
        else:
            level.target(f"Place {number}", (x, y, 0))
    for limit in (99, 10):
        level.rule("reachable", "Place*", "Place*", limit=limit, **settings)
    measured, length = [], _WalkRule._length
    monkeypatch.setattr(_WalkRule, "_length", lambda rule, *pair: measured.append(pair) or length(rule, *pair))
    found = level.bake().rules
    assert [rule.passed for rule in found] == [True, False]
    assert len(set(measured)) <= 8

    monkeypatch.setattr(Walker, "at_most", lambda _, starts, ends: itertools.repeat(np.full(len(ends), math.inf)))
    assert [(rule.message, rule.witness) for rule in level.bake().rules] == [
        (own.message, own.witness) for own in found
    ]
    assert len(set(measured)) == 20
