"""Moves in random levels of boxes, against plain geometry."""

import math
from itertools import permutations

import numpy as np
import pytest

from addon.core.snapshot import Agent
from support.sketch import Sketch, turned

AGENT = Agent()
# Metres that cells may be off by.
SLACK = 0.2


def pillars(seed):
    """Boxes, as (low, high), that stand apart over a void. Some are too narrow for the navmesh."""
    random, boxes = np.random.default_rng(seed), []
    while len(boxes) < 14:
        low = random.uniform(18, 32, 2)
        size = random.uniform(1.2, 4, 2) if len(boxes) % 3 else random.uniform(0.25, 0.6, 2)
        box = np.append(low, -9), np.append(low + size, random.choice([0, 0.3, 0.7, 0.9, 1.5, 2.2, 4.5, 5.2]))
        if all(apart(box, other) > 0.7 for other in boxes):
            boxes.append(box)
    return boxes


def apart(one, other):
    return math.hypot(*np.maximum(np.maximum(one[0] - other[1], other[0] - one[1]), 0)[:2])


def distances(points, box):
    return np.linalg.norm((points - points.clip(*box))[..., :2], axis=-1)


def baked(seed, boxes):
    level = Sketch(turned(25 * seed))
    for low, high in boxes:
        level.box("Box", *zip(low, high, strict=True))
    floor = level.bake().playable
    return level.own(floor.moves), floor.move_tops


def has_clear_line(one, other, boxes):
    """Whether some short line between two tops keeps well clear of every other box."""
    near = np.clip((other[0] + other[1]) / 2, *one).clip(*other)
    line = np.linspace(near.clip(*one), near, 30)
    return all(distances(line, box).min() > 1 for box in boxes if box is not one and box is not other)


@pytest.mark.parametrize("seed", range(40))
def test_moves_are_found_between_the_pillars_that_are_near_enough_and_no_others(seed):
    boxes = pillars(seed)
    moves, _ = baked(seed, boxes)
    found = set(map(tuple, np.argmin([distances(moves, box) for box in boxes], axis=0).tolist()))
    for (i, one), (j, other) in permutations(enumerate(boxes), 2):
        gap, fits = apart(one, other), -AGENT.drop <= other[1][2] - one[1][2] <= AGENT.jump
        if not fits or gap > AGENT.leap + SLACK:
            assert (i, j) not in found
        elif gap < AGENT.leap - SLACK and has_clear_line(one, other, boxes):
            assert (i, j) in found, (one, other, gap)


@pytest.mark.parametrize("seed", range(12))
def test_a_crouched_body_has_room_all_along_every_move(seed):
    random, boxes = np.random.default_rng(seed), [(np.array([16.0, 16, -1]), np.array([34.0, 34, 0]))]
    for _ in range(45):
        low = np.append(random.uniform(18, 30, 2), random.choice([0, 0, 0, 0.8, 1.5, 2.2, 3]))
        boxes.append((low, low + np.append(random.choice([0.05, 0.4, 1.5, 3], 2), random.choice([0.1, 0.8, 1, 2.5]))))
    moves, tops = baked(seed, boxes)
    assert len(moves) > 100
    over = moves.copy()
    over[..., 2] = tops[:, None]
    legs = (moves[:, 0], over[:, 0]), (over[:, 0], over[:, 1]), (over[:, 1], moves[:, 1])
    feet = np.concatenate([np.linspace(start, end, 40) for start, end in legs])
    for box in boxes:
        beside = (feet[..., 2] + AGENT.climb + 0.11 < box[1][2]) & (
            feet[..., 2] + AGENT.crouch_height - 0.11 > box[0][2]
        )
        assert distances(feet[beside], box).min(initial=1) > AGENT.radius - 1.5 * AGENT.cell_size
    assert (tops - moves[:, 0, 2]).max() <= AGENT.jump + SLACK * 2 and (
        tops - moves[:, 1, 2]
    ).max() <= AGENT.drop + SLACK * 2


@pytest.mark.parametrize("seed", range(4))
def test_a_route_with_jumps_is_nearly_the_shortest_through_all_the_moves(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(25 * seed)).floor((-12, 12), (-8, 8))
    for x in (-7, -2, 3, 7):
        y = random.uniform(-10, -6)
        level.box("Wall", (x, x + random.uniform(1.5, 2.5)), (y, y + 15), (0, 0.8))
    start, end = (-11, random.uniform(-6, 6), 0), (11, random.uniform(-6, 6), 0)
    level.route(start, end, jumps=True)
    result = level.bake()
    route, moves = result.routes[0], result.playable.moves
    # The same moves as links, which the visibility graph searches exactly.
    for ends in level.own(moves):
        level.link(*ends, two_way=False)
    shortest = level.walk(start, end)
    assert route.moves and shortest.length - 0.01 <= route.length <= shortest.length * 1.03
