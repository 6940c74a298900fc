"""Who is detected in which frames."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import Cone, Hearing, Strip
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes


def spans(level):
    return {(entry.sense, entry.target): entry.frames for entry in level.bake().timeline}


def passing_guard(yard, **settings):
    """The strip covers the target in frames 42 to 61."""
    yard.frames = 101
    yard.observer(Strip(range=9, **settings), at=lambda frame: (-5.15 + frame / 10, 0, 0))
    yard.target("Player", (0, 5, 1), stance="point")
    return yard


def test_a_rule_names_the_first_frame_that_breaks_it(yard):
    verdict = passing_guard(yard).verdict("hidden", "Guard", "Player")
    assert (verdict.frame, yard.own(verdict.witness)[0, 0]) == (42, pytest.approx(-0.95))
    assert "in frame 42" in verdict.message
    assert yard.verdict("seen", "Guard", "Player").passed


@pytest.mark.parametrize(("reaction", "frames"), [(0, ((42, 61),)), (0.5, ((54, 61),)), (1, None)])
def test_a_glimpse_shorter_than_the_reaction_time_does_not_count(yard, reaction, frames):
    assert spans(passing_guard(yard, reaction_time=reaction)).get(("strip", "Player")) == frames


def test_a_target_once_seen_is_held_out_to_the_lose_range(yard):
    yard.frames = 18
    yard.observer(Cone(range=3, lose_range=6))
    yard.target("Player", lambda frame: (0, 0.5 + abs(frame - 9), 1.6), stance="point")
    assert spans(yard) == {("cone", "Player"): ((7, 14),)}


def test_a_sliding_door_and_keyed_settings_are_followed(yard):
    yard.frames = 20
    yard.observer(lambda frame: Cone(range=9) if frame != 15 else None, Hearing(range=9))
    yard.moving_box("Door", (-1.05, 1.05), (2, 2.1), (0, 3), lambda frame: (frame / 10, 0, 0))
    yard.target("Player", (0, 5, 1.6), stance="point", running=lambda frame: 3 <= frame <= 6)
    assert spans(yard) == {("cone", "Player"): ((11, 14), (16, 20)), ("hearing", "Player"): ((3, 6),)}


@pytest.mark.parametrize("seed", range(3))
def test_the_timeline_agrees_with_baking_each_frame_alone(seed):
    random, level = np.random.default_rng(seed), Sketch().floor()
    scatter_boxes(level, random, 8)
    level.frames = 24
    paths = random.uniform((-9, -9, 0), (9, 9, 0), (7, 2, 3))
    moves = [lambda frame, a=a, b=b: a + (b - a) * min(frame / 20, 1) for a, b in paths]
    for number in range(2):
        level.observer(
            Cone(range=10, angle=140),
            Hearing(range=8),
            name=f"Guard {number}",
            at=moves[number],
            facing=moves[number + 1],
        )
    for number, move in enumerate(moves[2:]):
        level.target(f"Target {number}", move, running=True)
    result, baker, alone = level.bake(), Baker(blender_backend()), set()
    for frame in result.snapshot.frames:
        found = finish(baker.bake(replace(result.snapshot, frames=(frame,)))).detections()
        alone |= {(row.observer, row.sense, row.target, frame.number) for row in found if row.detected}
    assert len(alone) > 20
    assert alone == {
        (e.observer, e.sense, e.target, n) for e in result.timeline for a, b in e.frames for n in range(a, b + 1)
    }


def test_scenery_that_moves_in_each_of_1100_frames_does_not_crash_the_ray_caster():
    level = Sketch().floor()
    level.frames = 1100
    level.observer(Cone(range=9))
    level.target("Player", (0, 5, 0))
    level.moving_box("Door", (-3, 3), (2, 2.2), (0, 3), lambda frame: (0, 0, frame / 1000 - 3 * (frame == 1100)))
    assert [entry.frames[-1][1] for entry in level.bake().timeline] == [1100]
