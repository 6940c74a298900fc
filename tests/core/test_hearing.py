"""A runner is heard if the walk to them is complete and short enough."""

import numpy as np
import pytest

from addon.core.snapshot import Hearing
from support.sketch import detected, rows


@pytest.fixture
def walled(yard):
    """The walk from (-1, 0) to (1, 0) is about 11.2 m."""
    yard.box("Wall", (-0.1, 0.1), (-5, 5))
    yard.target("runner", (1, 0, 0), running=True)
    return yard


@pytest.mark.parametrize(
    ("hearing", "reason", "marginal"),
    [(13, "detected", False), (11.6, "detected", True), (11, "too_far", True), (2.5, "too_far", False)],
)
def test_the_walk_decides_and_a_close_call_is_marked(walled, hearing, reason, marginal):
    walled.observer(Hearing(range=hearing), at=(-1, 0, 0))
    row = rows(walled.bake())["runner"]
    assert (row.reason, row.marginal) == (reason, marginal)
    assert (row.distance, row.path_length) == (pytest.approx(2), pytest.approx(11.25, rel=0.02))


def test_straight_hearing_ignores_walls(walled):
    walled.observer(Hearing(range=2, mode="straight"), at=(-1, 0, 0))
    row = rows(walled.bake())["runner"]
    assert (row.reason, row.path_length) == ("detected", None)


def test_loudness_scales_the_range(yard):
    yard.observer(Hearing(range=4))
    yard.target("loud", (0, 7, 0), running=True, loudness=2)
    yard.target("quiet", (0, 3, 0), running=True, loudness=0.5)
    yard.target("out of range", (0, 7, 0), running=True)
    assert {name: row.reason for name, row in rows(yard.bake()).items()} == {"loud": "detected", "quiet": "too_far"}


def test_no_path_is_not_a_short_path(yard):
    yard.observer(Hearing(range=30), at=(-1, 8, 0))
    yard.box("Wall", (-0.1, 0.1), (-10, 10))
    yard.target("cut off", (1, 8, 0), running=True)
    yard.target("in the void", (-1, 14, 0), running=True)
    yard.target("walking", (-2, 8, 0))
    reasons = {name: row.reason for name, row in rows(yard.bake()).items()}
    assert reasons == {"cut off": "unreachable", "in the void": "off_navmesh", "walking": "silent"}


def test_the_path_that_is_drawn_is_the_one_that_was_measured(walled):
    walled.observer(Hearing(range=13), at=(-1, 0, 0))
    result = walled.bake()
    (found,) = result.senses
    path = result.queries.hearing_paths(found)["runner"]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() == pytest.approx(found.path_lengths[0])


def test_the_outline_lies_where_hearing_runs_out(walled):
    walled.observer(Hearing(range=8), at=(-1, 0, 0))
    result = walled.bake()
    (found,) = result.senses
    outline = walled.own(result.queries.hearing_outline(found.observer, found.sense).mean(axis=1))
    off_the_wall = outline[abs(outline[:, 0]) > 0.5]
    assert (off_the_wall[:, 0] > 0).any()
    for number, point in enumerate(off_the_wall):
        walled.target(f"on the line {number}", point, running=True)
    result = walled.bake()
    walks = [row.path_length or 8 for name, row in rows(result).items() if name != "runner"]
    assert walks == pytest.approx([8] * len(walks), abs=0.2)
    assert len(detected(result)) > 20
