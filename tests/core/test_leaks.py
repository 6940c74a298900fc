"""Can anywhere in one zone see anywhere in another?"""

import numpy as np
import pytest

from addon.core.rules.leak_gap import framing_objects, leak_gap
from addon.core.snapshot import Cone
from support.sketch import Sketch, turned


def spawns(level):
    level.floor((-10, 10), (-13, 13))
    level.zone("A", (-2, 2), (-12, -10))
    level.zone("B", (-2, 2), (10, 12))
    return level


def slit(level, x, width, y=0.0, depth=0.2):
    level.box("West", (-10, x), (y, y + depth))
    level.box("East", (x + width, 10), (y, y + depth))


def peephole(level, x, z, size, depth=0.2):
    slit(level, x, size, depth=depth)
    level.box("Sill", (x, x + size), (0, depth), (0, z))
    level.box("Lintel", (x, x + size), (0, depth), (z + size, 3))


def random_spawns(seed):
    random = np.random.default_rng(seed)
    return spawns(Sketch(turned(random.uniform(0, 360), random.uniform(-200, 200, 3)))), random


@pytest.mark.parametrize("seed", range(6))
def test_a_5_mm_slit_is_found_and_its_walls_are_named(seed):
    level, random = random_spawns(seed)
    x = random.uniform(-1.9, 1.9)
    slit(level, x, 0.005, depth=random.choice([0.02, 0.2, 2]))
    verdict = level.verdict("hidden", "A", "B")
    start, end = level.own(verdict.witness)
    assert not verdict.passed
    assert set(verdict.objects) == {"West", "East"}
    assert start[1] <= -10 and end[1] >= 10
    assert x <= np.interp(0, (start[1], end[1]), (start[0], end[0])) <= x + 0.005


@pytest.mark.parametrize("seed", range(6))
def test_a_peephole_is_found(seed):
    level, random = random_spawns(seed)
    peephole(level, random.uniform(-1.9, 1.9), random.uniform(0.6, 1.58), 0.01, depth=random.choice([0.05, 0.3]))
    assert not level.verdict("hidden", "A", "B").passed


@pytest.mark.parametrize("seed", range(4))
def test_two_slits_in_line_are_found(seed):
    level, random = random_spawns(seed)
    for y in (-4, 4):
        slit(level, random.uniform(-0.5, 0.5), 0.01, y, depth=0.02)
    assert not level.verdict("hidden", "A", "B").passed


def test_a_slit_is_found_in_a_wall_of_two_thousand_bricks(level):
    spawns(level)
    for column in range(-50, 50):
        for row in range(20):
            gap = 0.005 * ((column, row) == (3, 8))
            level.box(
                f"Brick {column} {row}",
                (column * 0.2 + gap, column * 0.2 + 0.2),
                (0, 0.1),
                (row * 0.15, row * 0.15 + 0.15),
            )
    assert "Brick 3 8" in level.verdict("hidden", "A", "B").objects


@pytest.mark.parametrize(
    "build", [lambda level: slit(level, 0.3, 0), lambda level: peephole(level, 0, 1.8, 0.5)], ids=["butted", "high"]
)
def test_a_pass_counts_its_rays_and_claims_no_proof(level, build):
    build(spawns(level))
    verdict = level.verdict("hidden", "A", "B")
    assert verdict.passed
    assert verdict.rays > 10_000
    assert f"{verdict.rays:,} rays found no leak" in verdict.message


def test_the_same_level_gives_the_same_witness(level):
    slit(spawns(level), 0.3, 0.005)
    assert level.verdict("hidden", "A", "B") == level.verdict("hidden", "A", "B")


@pytest.mark.parametrize(("cone", "leaks"), [(Cone(range=30), True), (Cone(range=15), False)])
def test_an_observer_sees_into_a_zone_only_within_its_shape(level, cone, leaks):
    slit(spawns(level), 0.31, 0.005, depth=0.05)
    level.observer(cone, at=(0, -9, 0))
    assert level.verdict("hidden", "Guard", "B").passed != leaks


@pytest.mark.parametrize(("x", "leaks"), [(0, True), (6, False)])
def test_a_zone_sees_a_target_through_a_slit(level, x, leaks):
    slit(spawns(level), 0.3, 0.005, depth=0.05)
    level.target("Flag", (x, 9, 0))
    assert level.verdict("hidden", "A", "Flag").passed != leaks


def test_a_door_that_opens_later_leaks_in_that_frame(level):
    slit(spawns(level), 0, 1)
    level.frames = 30
    level.moving_box("Door", (-0.2, 1.2), (0, 0.2), (0, 3), lambda frame: (0.3 * (frame >= 20), 0, 0))
    verdict = level.verdict("hidden", "A", "B")
    assert (verdict.passed, verdict.frame) == (False, 20)


def test_a_zone_that_ends_at_the_next_storey_leaves_that_storey_out(level):
    level.floor((-10, 10), (-13, 13))
    level.box("Wall", (-10, 10), (0, 0.2), (0, 2))
    level.box("Gallery", (-10, 10), (-13, -9), (2.8, 3))
    level.box("Gallery", (-10, 10), (9, 13), (2.8, 3))
    level.zone("A", (-2, 2), (-12, -10), (0, 3))
    level.zone("B", (-2, 2), (10, 12), (0, 3))
    assert level.verdict("hidden", "A", "B").passed


def test_a_zone_with_no_floor_cannot_pass(level):
    spawns(level).zone("Sky", (-2, 2), (-2, 2), (5, 8))
    verdict = level.verdict("hidden", "A", "Sky")
    assert not verdict.passed
    assert 'no navmesh inside "Sky"' in verdict.message


@pytest.mark.parametrize(("width", "depth"), [(0.005, 0.02), (0.005, 2), (0.03, 0.2), (0.2, 0.5), (0.9, 0.1)])
def test_a_slit_is_measured_from_wall_to_wall_however_the_line_slants(width, depth):
    level, random = random_spawns(int(1000 * width))
    x = random.uniform(-1.5, 0.5)
    slit(level, x, width, depth=depth)
    gap = level.verdict("hidden", "A", "B").gap
    assert gap.width == pytest.approx(width, rel=0.02, abs=0.0003)
    assert 0 < gap.open_width <= gap.width
    sides = dict(zip(gap.objects, level.own((gap.start, gap.end)), strict=True))
    assert (sides["West"][0], sides["East"][0]) == pytest.approx((x, x + width), abs=0.002)
    assert all(-0.002 <= side[1] <= depth + 0.002 for side in sides.values())


def test_a_line_through_a_windows_corner_gives_the_windows_width_and_staggered_walls_what_is_open():
    level = Sketch(turned(0, (0, 0, 0)))
    level.floor((-10, 10), (-13, 13))
    peephole(level, 0, 1, 0.5)
    level.box("Near", (4, 6), (-8, -7.8))
    level.box("Far", (6.04, 8), (-5, -4.8))
    sight = level.bake().queries.collisions.first.sight
    assert leak_gap(np.array([(0.01, -3, 1.01), (0.01, 3, 1.01)]), sight).width == pytest.approx(0.5, abs=0.01)
    staggered = leak_gap(np.array([(6.01, -10, 1.5), (6.01, -2, 1.5)]), sight)
    assert staggered.open_width == pytest.approx(0.04, abs=0.001) and staggered.width > 2.7
    assert leak_gap(np.array([(3.99, -10, 1.5), (3.99, -2, 1.5)]), sight) is None


def test_a_floor_a_ceiling_or_a_wall_beside_the_ends_of_a_line_is_no_gap():
    level = Sketch(turned(0, (0, 0, 0)))
    level.floor((-10, 10), (-13, 13))
    level.box("Ceiling", (-10, 10), (-13, 13), (2.4, 2.6))
    level.box("Side", (-0.2, 0), (-13, 13))
    level.box("Near", (0, 0.05), (0, 0.1))
    level.box("Far", (0.15, 3), (0, 0.1))
    sight = level.bake().queries.collisions.first.sight
    from_the_ceiling = np.array([(6, -8, 2.3), (6, 8, 0.1)])
    assert leak_gap(from_the_ceiling, sight) is None
    assert framing_objects(from_the_ceiling, sight) == ()
    # This one ends nearer to a wall than it passes to either side of the slit.
    gap = leak_gap(np.array([(0.19, -8, 1.6), (0.01, 8, 1)]), sight)
    assert (gap.width, sorted(gap.objects)) == (pytest.approx(0.1, abs=0.002), ["Far", "Near"])


def test_a_line_that_only_grazes_a_corner_is_not_said_to_pass_through_a_gap():
    level = Sketch(turned(0, (0, 0, 0)))
    level.floor((-10, 10), (-13, 13))
    level.box("Wall", (-10, 1.98), (0, 0.1), (0, 6))
    level.zone("A", (-2, 2), (-10, -8))
    level.zone("B", (-2, 2), (8, 10))
    verdict = level.verdict("hidden", "A", "B")
    assert verdict.gap is None
    assert verdict.message.endswith('past "Wall".')


def test_a_leak_through_a_doorway_names_both_its_sides():
    level = Sketch(turned(0, (0, 0, 0)))
    level.floor((-10, 10), (-13, 13))
    slit(level, 0, 1.2, depth=0.1)
    # Each line between the zones is off the doorway's middle, but grazes nothing.
    level.zone("A", (0.2, 0.4), (-10, -8))
    level.zone("B", (0.2, 0.4), (8, 10))
    assert set(level.verdict("hidden", "A", "B").objects) == {"East", "West"}
