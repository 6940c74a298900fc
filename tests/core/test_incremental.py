"""A baker that has baked before redoes only what changed. `test_cache` checks its answers."""

from dataclasses import replace

import numpy as np

from addon.core.bake import STAGES, Baker
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions, Cone, Hearing, Strip
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned


def busy_level(random):
    level = Sketch().floor((-14, 14), (-14, 14))
    scatter_boxes(level, random, 24, reach=12)
    for number in range(4):
        level.observer(
            Cone(range=8, angle=200), Strip(range=9), Hearing(range=6), name=f"Guard {number}", at=place(random)
        )
    for number in range(12):
        level.target(f"Target {number}", place(random), running=number % 2 == 0)
    level.zone("Spawn", (-13, -11), (-13, -11))
    level.route("Target 0", "Guard 0")
    level.rule("hidden", "Guard*", "Spawn")
    level.rule("unheard", "Guard*", "Target*")
    level.options = BakeOptions(exposure_cell=0.5, sightlines=0)
    return level


def place(random):
    return (*random.uniform(-13, 13, 2), 0)


def test_moving_one_guard_leaves_every_other_answer_as_it_was():
    level, baker = busy_level(np.random.default_rng(0)), Baker(blender_backend())
    before = finish(baker.bake(level.snapshot()))
    level.observer(Cone(range=8), name="Guard 3", at=(1, 1, 0))
    after = finish(baker.bake(level.snapshot()))
    assert [found in before.senses for found in after.senses] == [True] * 9 + [False]
    assert after.navmesh is before.navmesh
    assert after.exposure.by_observer["Guard 0"] is before.exposure.by_observer["Guard 0"]


def test_moving_one_wall_rebakes_only_the_tiles_under_it():
    fills, backend = [], blender_backend()
    baker = Baker(replace(backend, triangulate=lambda *outline: fills.append(1) or backend.triangulate(*outline)))
    level = Sketch().floor((0, 100), (0, 50))
    for number in range(40):
        level.box("Wall", (0, 2), (0, 0.2), matrix=turned(0, (6 + number % 8 * 12, 5 + number // 8 * 10, 0)))
    finish(baker.bake(level.snapshot()))
    cold, level.parts[1] = len(fills), replace(level.parts[1], matrices=turned(30, (9, 9, 0))[None])
    finish(baker.bake(level.snapshot()))
    assert 0 < len(fills) - cold <= cold / 8


def test_each_stage_is_shown_as_it_finishes():
    steps = list(Baker(blender_backend()).bake(busy_level(np.random.default_rng(0)).snapshot()))
    partials = [step for step in steps if step.partial]
    assert [step.stage for step in partials] == list(STAGES)[:-1]
    assert all(step.stage not in step.partial.pending and "fixes" in step.partial.pending for step in partials)
    assert all(0 <= step.share <= 1 for step in steps)
