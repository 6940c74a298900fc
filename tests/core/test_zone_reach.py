"""A zone stands for every place on its floor, however large it is and however little of it a sense touches."""

import math

import numpy as np
import pytest

from addon.core.snapshot import Cone, Hearing, Strip
from support.sketch import Sketch, scatter_boxes


@pytest.fixture
def field(level):
    level.floor((-32, 32), (-10, 42))
    level.zone("Field", (-30, 30), (10, 40))
    return level


@pytest.mark.parametrize(("reach", "sees"), [(10.3, True), (9.6, False)])
@pytest.mark.parametrize(
    "sense",
    [lambda far: Strip(range=far, width=0.02, shape="round"), lambda far: Cone(range=far, angle=0.5)],
    ids=["strip", "cone"],
)
def test_a_thin_beam_that_just_reaches_it_sees_into_it(field, sense, reach, sees):
    field.observer(sense(reach), at=(3.1, 0, 0), eye_height=1.2)
    assert field.verdict("hidden", "Guard", "Field").passed != sees


@pytest.mark.parametrize("mode", ["path", "straight"])
@pytest.mark.parametrize(("reach", "hears"), [(1.01, True), (0.99, False)])
def test_hearing_is_measured_to_its_nearest_point(field, mode, reach, hears):
    field.observer(Hearing(range=reach, mode=mode), at=(3.1, 9, 0))
    assert field.verdict("unheard", "Guard", "Field").passed != hears


def test_sound_comes_down_a_vent_into_its_middle(field):
    field.box("Gallery", (0, 4), (20, 24), (2.8, 3))
    field.link((2.2, 22.1, 3), (2.2, 22.1, 0), sound_only=True)
    field.observer(Hearing(range=3.05), at=(2.2, 22.1, 3))
    assert not field.verdict("unheard", "Guard", "Field").passed
    assert field.verdict("unreachable", "Guard", "Field").passed


@pytest.mark.parametrize(
    ("start", "end", "length"),
    [
        ("Outside", "Field", 1),
        ("Field", "Outside", 1),
        ("Inside", "Field", 0),
        ("Road", "Field", 2),
        ("Field", "Patch", 0),
    ],
)
def test_a_walk_ends_at_its_nearest_point(field, start, end, length):
    field.target("Outside", (3.1, 9, 0))
    field.target("Inside", (3.1, 25, 0))
    field.zone("Road", (-28, 7), (-8, 8))
    field.zone("Patch", (0, 2), (20, 22))
    assert field.verdict("reachable", start, end, limit=length + 0.02).passed
    assert not length or not field.verdict("reachable", start, end, limit=length - 0.02).passed


@pytest.mark.parametrize("seed", range(3))
def test_no_route_between_two_zones_is_shorter_than_the_rules_walk(seed):
    random, level = np.random.default_rng(seed), Sketch().floor((-12, 12), (-12, 12))
    scatter_boxes(level, random, 10, reach=3.5)
    level.zone("South", (-5, 5), (-11, -7))
    level.zone("North", (-5, 5), (7, 11))
    for one, other in random.uniform(-5, 5, (300, 2)):
        level.route((one, -7, 0), (other, 7, 0))
    shortest = min(route.length or math.inf for route in level.bake().routes)
    level.routes = []
    assert level.verdict("reachable", "South", "North", limit=shortest + 0.03).passed
    assert not level.verdict("reachable", "South", "North", limit=13.99).passed
