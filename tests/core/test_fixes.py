"""Suggested fixes. Each is built into the sketch as a designer would, and judged by a cold bake."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.rules.fixes import search
from addon.core.rules.fixes.boxes import Box
from addon.core.rules.fixes.floor import FloorFinder, cut_off
from addon.core.snapshot import Cone
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned

SLOW = ("exposure", "openness", "lane_survey")


def fixes(level):
    return level.bake(SLOW).answers["fixes"]


def built(level, boxes):
    for box in boxes:
        place = np.linalg.inv(level.pose) @ turned(box.heading, box.centre)
        level.box("Fix", *((-side / 2, side / 2) for side in box.size), matrix=place)
    return level.bake((*SLOW, "fixes"))


def spawns(pose=None, gap=None):
    level = Sketch(pose).floor((-7, 7), (-9, 9))
    level.zone("A", (-2, 2), (-8, -6))
    level.zone("B", (-2, 2), (6, 8))
    level.rule("hidden", "A", "B")
    if gap is not None:
        level.box("West", (-7, gap[0]), (-0.1, 0.1))
        level.box("East", (gap[1], 7), (-0.1, 0.1))
    return level


def hall(pose=None, width=4, limit=18):
    level = Sketch(pose).floor((0, 24), (0, width))
    level.target("A", (1, 1, 0))
    level.target("B", (23, 1, 0))
    level.rule("max_sightline", limit=limit)
    return level


@pytest.mark.parametrize("seed", range(6))
def test_in_a_random_leaky_scene_the_boxes_make_the_rule_hold_and_keep_the_floor_joined(seed):
    random = np.random.default_rng(seed)
    pose = turned(random.uniform(0, 360), random.uniform(-100, 100, 3))
    if seed % 3 == 0:
        level = hall(pose, random.uniform(3, 6), random.uniform(14, 22))
    elif seed % 3 == 1:
        level = spawns(pose, random.uniform(-1.5, 0) + np.array([0, random.uniform(1, 2.5)]))
    else:
        scatter_boxes(level := spawns(pose), random, 3, reach=3.5)
    before = level.bake(SLOW)
    boxes = before.answers["fixes"]["rule 0"].boxes
    level.route("A", "B")
    after = built(level, boxes)
    assert (before.rules[0].outcome, after.rules[0].outcome, after.routes[0].status) == ("fails", "holds", "complete")
    stood_on = sum((box.size[0] + 0.8) * (box.size[1] + 0.8) for box in boxes)
    assert after.playable.area >= before.playable.area - stood_on


def test_a_slit_is_plugged_with_one_small_box_square_to_its_wall():
    (box,) = fixes(spawns(turned(20), (0.3, 0.35)))["rule 0"].boxes
    assert np.prod(box.size) < 0.4 and box.heading == pytest.approx(20, abs=0.1)


def test_a_patrol_is_kept_from_seeing_a_target_in_every_frame():
    yard = Sketch(turned(37)).floor()
    yard.frames = 9
    yard.observer(Cone(range=20), at=lambda frame: (frame - 5, -5, 0))
    yard.target("Player", (0, 5, 0))
    yard.rule("hidden", "Guard", "Player")
    assert built(yard, fixes(yard)["rule 0"].boxes).rules[0].passed


def test_a_leak_that_opens_only_in_a_later_frame_is_closed():
    level = spawns(gap=(0, 0.4))
    level.frames = 2
    level.moving_box("Shutter", (-0.1, 0.5), (-0.2, 0.2), (0, 3), lambda frame: (3 * (frame - 1), 0, 0))
    assert built(level, fixes(level)["rule 0"].boxes).rules[0].passed


def test_a_fix_breaks_no_rule_that_held():
    yard = Sketch(turned(37)).floor()
    yard.observer(Cone(range=20), at=(0, -5, 0))
    yard.target("Player", (0, 5, 0))
    yard.target("Decoy", (0, 8, 0))
    yard.rule("hidden", "Guard", "Player")
    assert fixes(yard)["rule 0"].boxes
    yard.rule("seen", "Guard", "Decoy")
    assert fixes(yard)["rule 0"] == search.Fix()


def test_nothing_is_suggested_where_only_closing_the_one_way_would_do():
    assert fixes(hall(width=0.9))["rule 0"] == search.Fix()


def test_nothing_is_suggested_against_a_sense_that_sees_through_walls():
    yard = Sketch(turned(37)).floor()
    yard.observer(Cone(range=20, occlusion=False), at=(0, -5, 0))
    yard.target("Player", (0, 5, 0))
    yard.rule("hidden", "Guard", "Player")
    assert fixes(yard)["rule 0"] == search.Fix()


def test_a_box_among_crates_gives_no_player_a_view_from_its_top():
    level = hall()
    for x in range(4, 22, 3):
        level.box("Crate", (x, x + 1), (0, 1), (0, 0.95))
    assert built(level, fixes(level)["rule 0"].boxes).rules[0].passed


def test_rules_past_the_bound_say_that_they_were_not_searched(monkeypatch):
    monkeypatch.setattr(search, "MOST_EFFORT", 1)
    level = spawns(gap=(0.3, 0.5))
    level.rule("hidden", "B", "A")
    assert [(bool(fix.boxes), fix.searched) for fix in fixes(level).values()] == [(True, True), (False, False)]


@pytest.mark.parametrize(("width", "starts", "is_cut"), [(4.2, 2, True), (4.2, 1, True), (2.0, 2, False)])
def test_a_wall_across_a_hall_cuts_floor_off_even_with_a_start_on_each_side(width, starts, is_cut):
    level = Sketch().floor((0, 12), (0, 4))
    for number in range(starts):
        level.target(f"Start {number}", (1 + 10 * number, 1, 0))
    context = Baker(blender_backend()).start(level.snapshot())
    trial = context.plus([Box((6, 2, 1), (width, 0.2, 2), 90).part()], context.cache.copy())
    for each in (context, trial):
        finish(each.bake_navmesh())
    assert bool(len(cut_off(FloorFinder(context.playable), trial))) == is_cut


def test_a_warm_baker_suggests_what_a_cold_one_does():
    level, baker = spawns(gap=(-1, 0.5)), Baker(blender_backend())
    finish(baker.bake(level.snapshot(), SLOW))
    level.box("Crate", (0, 1), (2, 3), (0, 1.2))
    warm, cold = finish(baker.bake(level.snapshot(), SLOW)), level.bake(SLOW)
    assert warm.answers["fixes"] == cold.answers["fixes"] and warm.answers["fixes"]["rule 0"].boxes
    assert warm.playable.area == cold.playable.area


def test_no_fix_is_looked_for_if_that_is_switched_off():
    level = spawns(gap=(0.3, 0.5))
    level.options = replace(level.options, fixes=False)
    assert fixes(level) == {}


def test_a_sightline_that_the_first_search_leaves_just_short_still_fails_the_rule(monkeypatch):
    for name, value in (("NUDGE_ROUNDS", 0), ("RIM_EYES", 20), ("FLOOR_EYES", 3)):
        monkeypatch.setattr(f"addon.core.analyses.sightlines.{name}", value)
    level = hall(limit=23.5)
    level.options = replace(level.options, sightlines=1)
    result = level.bake((*SLOW, "fixes"))
    assert result.answers["sightlines"][0].length < 23.5 < math.dist(*result.rules[0].witness) < math.hypot(23.4, 3.4)
