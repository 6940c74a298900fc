"""In random scenes, every rule that holds agrees with a plain check that shares no code with the bake.

The scenes are boxes on a flat floor. Sight is a test of segments against boxes, and a walk is a flood over a fine grid.
"""

import heapq
import math
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from addon.core.snapshot import Cone, Hearing
from support.sketch import Sketch, turned
from support.variants import first_everywhere

HALF, CELL, FRAMES, RADIUS = 7.0, 0.125, 20, 0.3
# Metres by which the reference makes a box larger or smaller, so that it disagrees only with a clear mistake.
SIGHT_MARGIN, WALK_MARGIN = 0.02, 0.2
SPINE = np.outer([1.65, 1.2, 0.85, 0.45, 0.1], (0, 0, 1))
AXIS = np.arange(-HALF + CELL / 2, HALF, CELL)
GRID = np.stack(np.meshgrid(AXIS, AXIS, [0.0], indexing="ij"), axis=-1)[:, :, 0]
STEPS = [(x, y) for x, y in product(range(-1, 2), repeat=2) if x or y]


class Box(NamedTuple):
    low: np.ndarray
    high: np.ndarray
    matrix: np.ndarray

    def own(self, points):
        return (points - self.matrix[:3, 3]) @ self.matrix[:3, :3]

    def blocks(self, starts, ends, margin):
        start, way = self.own(starts), self.own(ends) - self.own(starts) + 1e-12
        one, other = (self.low - margin - start) / way, (self.high + margin - start) / way
        return np.maximum(np.minimum(one, other).max(axis=-1), 0) < np.minimum(np.maximum(one, other).min(axis=-1), 1)

    def distance(self, points):
        own = self.own(points)[..., :2]
        return np.linalg.norm(own - own.clip(self.low[:2], self.high[:2]), axis=-1)


class Scene:
    """A wall across a yard, with a doorway whose door opens for a frame or two, and a fan that never stops."""

    def __init__(self, seed):
        random = self.random = np.random.default_rng(seed)
        level = self.level = Sketch(turned(random.uniform(0, 360), random.uniform(-50, 50, 3))).floor(
            *[(-HALF, HALF)] * 2
        )
        level.frames, self.boxes = FRAMES, []
        gap, self.opens = random.uniform(-4, 4), random.integers(2, FRAMES + 6) + np.arange(2)
        width = random.choice([0.3, 1.4])
        self._add((-9, -0.1, 0), (gap, 0.1, 3))
        self._add((gap + width, -0.1, 0), (9, 0.1, 3))
        for _ in range(4):
            half = random.uniform((0.4, 0.1), (2.0, 0.5))
            place = turned(random.uniform(0, 180), (*random.uniform(-5, 5, 2), 0))
            self._add((*-half, 0), (*half, random.choice([1.1, 3.0])), place)
        self.door = Box(np.array([gap - 0.1, -0.05, 0]), np.array([gap + width + 0.1, 0.05, 3]), np.eye(4))
        self.fan = Box(np.array([0, 3, 1.4]), np.array([0.2, 3.2, 1.8]), np.eye(4))
        for name, box, shift in (("Door", self.door, self._lift), ("Fan", self.fan, self._sway)):
            level.movers.append((level.box(name, *np.transpose(box[:2]), into=[], blocks_movement=False), shift))
        self.cone, self.hearing = Cone(range=random.uniform(5, 16), angle=170), Hearing(range=random.uniform(2, 12))
        start, end = self._free_point(-1), self._free_point(-1)
        self.guard = lambda frame: start + (end - start) * (frame > FRAMES // 2)
        level.observer(self.cone, self.hearing, at=self.guard)
        self.targets = {f"Runner {n}": self._free_point(side) for n, side in enumerate((1, 1, -1))}
        self.sunk = {name for name in self.targets if random.random() < 0.15}
        for name, place in self.targets.items():
            level.target(name, place - (0, 0, 0.7 * (name in self.sunk)), running=True)
        self.zones = {"North": self._free_point(1), "South": self._free_point(-1)}
        for name, (x, y, _) in self.zones.items():
            level.zone(name, (x - 0.7, x + 0.7), (y - 0.7, y + 0.7), (-0.5, 0.9))

    def _add(self, low, high, matrix=None):
        self.boxes.append(Box(np.array(low), np.array(high), np.eye(4) if matrix is None else matrix))
        self.level.box(f"Box {len(self.boxes)}", *np.transpose([low, high]), matrix=matrix)

    def _lift(self, frame):
        return (0, 0, 4.0 * (frame in self.opens))

    def _sway(self, frame):
        return (frame / 50, 0, 0)

    def _free_point(self, side):
        return self.random.choice(GRID[self.free(2 * WALK_MARGIN) & (GRID[..., 1] * side > 1)])

    def free(self, margin):
        clearance = np.min([HALF - abs(GRID).max(axis=-1), *(box.distance(GRID) for box in self.boxes)], axis=0)
        return clearance >= RADIUS + margin

    def clear(self, starts, ends, frame, margin):
        fan = self.fan._replace(matrix=turned(0, self._sway(frame)))
        boxes = [*self.boxes, fan, self.door._replace(matrix=turned(0, self._lift(frame)))]
        return ~np.any([box.blocks(starts, ends, margin) for box in boxes], axis=0)

    def places(self, name, frame=1, margin=WALK_MARGIN):
        if name not in self.zones:
            return np.array([self.guard(frame) if name == "Guard" else self.targets[name]])
        return GRID[self.free(margin) & (abs(GRID - self.zones[name]).max(axis=-1) < 0.7 - margin / 2)]

    def sees(self, start, end):
        for frame in {1, FRAMES, *self.opens[self.opens <= FRAMES]}:
            eyes = self.places(start, frame)[::3, None] + (0, 0, 1.6)
            points = (self.places(end)[::3, None] + SPINE - (0, 0, 0.7 * (end in self.sunk))).reshape(-1, 3)
            seen = self.clear(eyes, points, frame, SIGHT_MARGIN) & (points[:, 2] > 0.05)
            if start == "Guard":
                distance = np.linalg.norm(points - eyes, axis=-1)
                seen &= (distance < self.cone.range - 0.01) & ((points - eyes)[..., 1] > distance * math.cos(1.48))
            if seen.any():
                return True
        return False

    def walk(self, start, end, margin, frame=1):
        """Metres by steps between neighbouring squares, which is at most 9% over the straight way."""
        free = np.pad(self.free(margin), 1).tolist()
        squares = ((self.places(name, frame, margin)[:, :2] + HALF) // CELL + 1 for name in (start, end))
        starts, ends = (set(map(tuple, own.astype(int).tolist())) for own in squares)
        waiting = [(0.0, square) for square in sorted(starts)]
        while waiting:
            metres, (x, y) = heapq.heappop(waiting)
            if (x, y) in ends:
                return metres
            if free[x][y]:
                free[x][y] = False
                for dx, dy in STEPS:
                    if free[x + dx][y + dy]:
                        heapq.heappush(waiting, (metres + CELL * math.hypot(dx, dy), (x + dx, y + dy)))
        return math.inf

    def hears(self, start, end):
        reach = self.hearing.range if start == "Guard" else 1000
        return any(self.walk(start, end, WALK_MARGIN, frame) < reach for frame in (1, FRAMES))

    def longest_line(self):
        eyes = np.add(GRID[self.free(WALK_MARGIN)][::29], (0, 0, 1.6))
        lengths = np.linalg.norm(eyes - eyes[:, None], axis=-1)
        frames = {1, *self.opens[self.opens <= FRAMES]}
        return max(lengths[self.clear(eyes[:, None], eyes, frame, 0.1)].max() for frame in frames)

    def agrees(self, rule):
        """False if the rule is clearly broken."""
        match rule.expect:
            case "hidden":
                return not self.sees(rule.start, rule.end)
            case "unheard":
                return not self.hears(rule.start, rule.end)
            case "heard":
                least = min(self.walk(rule.start, rule.end, -WALK_MARGIN / 2, frame) for frame in (1, FRAMES))
                return least <= (self.hearing.range * 1.09 + 0.3 if rule.start == "Guard" else 1000)
            case "unreachable":
                return self.walk(rule.start, rule.end, WALK_MARGIN) == math.inf
            case "reachable":
                return self.walk(rule.start, rule.end, -WALK_MARGIN / 2) <= rule.limit * 1.09 + 0.3
            case "max_sightline":
                return self.longest_line() <= rule.limit

    def agrees_on_seen(self, witness):
        """Whether a `seen` rule's line, which is the failed `hidden` rule's, is really clear."""
        start, end = self.level.own(witness.witness)
        return bool(self.clear(start, end, witness.frame, -SIGHT_MARGIN))


@pytest.mark.parametrize("seed", first_everywhere((*range(6), 9, 13)))
def test_every_rule_that_holds_agrees_with_the_reference(seed):
    scene = Scene(seed)
    level, pairs = scene.level, [("Guard", name) for name in (*scene.targets, "North")]
    pairs += [("South", "North"), ("South", "Runner 0")]
    for pair in pairs:
        for expect in ("hidden", "seen", "unheard", "heard", "unreachable"):
            level.rule(expect, *pair)
        level.rule("reachable", *pair, limit=float(scene.random.uniform(4, 16)))
    level.rule("max_sightline", limit=scene.longest_line() - 0.01)
    level.rule("max_sightline", limit=20.0)
    results = dict(zip(level.rules, level.bake().rules, strict=True))
    hidden = {(rule.start, rule.end): result for rule, result in results.items() if rule.expect == "hidden"}
    for rule, result in results.items():
        if result.passed:
            agrees = scene.agrees_on_seen(hidden[rule.start, rule.end]) if rule.expect == "seen" else scene.agrees(rule)
            assert agrees, result.message
        if rule.expect not in ("hidden", "seen", "max_sightline"):
            assert result.checked == (rule.end not in scene.sunk), result.message
    assert len({rule.expect for rule, result in results.items() if result.passed}) >= 4
