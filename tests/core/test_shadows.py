"""Shadows spare rays, and change no answer."""

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.senses.bodies import bodies_at
from addon.core.senses.shadows import Shadows
from addon.core.senses.sight import detected_from
from addon.core.snapshot import BakeOptions, Cone, Strip
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned


def cluttered(random):
    """Boxes, glass, and bent sheets that face any way, of which some are one-sided."""
    level = Sketch(turned(random.uniform(0, 360), (120.3, -45.1, 8))).floor()
    scatter_boxes(level, random, 8, reach=7)
    level.box("Glass", (-9, 9), (-8, -7.9), blocks_sight=False)
    for number in range(8):
        corners = np.array([(0, 0, 0), (3, 0, 0), (3, 0, 3), (0, 0, 3)]) + random.normal(0, number % 4 / 2, (4, 3))
        pose = turned(random.uniform(0, 360), (*random.uniform(-7, 7, 2), 0))
        level.mesh(f"Sheet {number}", corners, [(0, 1, 2, 3)], pose, one_sided=number > 4)
    return level


@pytest.mark.parametrize("seed", range(4))
def test_a_point_that_a_shadow_hides_is_blocked(seed):
    random = np.random.default_rng(seed)
    level, spared = cluttered(random), 0
    sight = Baker(blender_backend()).start(level.snapshot()).collisions.first.sight
    heights, sides = np.array([1.65, 1.4, 0.1]), np.array([0, 0.25, 0])
    for _ in range(8):
        eye = np.array(level.world(random.uniform((-9, -9, 0.2), (9, 9, 4))))
        centres = random.uniform((-10, -10, 0), (10, 10, 1), (500, 3)) + level.pose[:3, 3]
        halves = random.uniform(0, 0.4, (500, 3))
        point, box = np.nonzero(Shadows(eye, centres, sight).hide(centres.T, halves.T, heights, sides))
        turn = random.uniform(0, 2 * np.pi, len(box))
        ends = centres[box] + halves[box] * random.choice([-1, 1], (len(box), 3))
        ends += np.column_stack([sides[point] * np.cos(turn), sides[point] * np.sin(turn), heights[point]])
        assert sight.blocked(eye, ends).all()
        spared += len(box)
    assert spared > 1000


@pytest.mark.one_blender
@pytest.mark.parametrize("seed", range(3))
def test_every_square_of_the_map_is_what_a_ray_to_each_body_point_gives(seed):
    random = np.random.default_rng(seed)
    level, sense = (
        cluttered(random),
        (Cone(range=20, angle=200), Cone(range=20, min_visibility=0.4), Strip(range=19, width=12))[seed],
    )
    level.observer(sense, at=(0, -9.5, 0))
    level.options = BakeOptions(sightlines=0)
    snapshot, baker = level.snapshot(), Baker(blender_backend())
    exposure, collision = finish(baker.bake(snapshot)).exposure, baker.start(snapshot).collisions.first
    (guard,), points = snapshot.observers, exposure.grid.points
    eyes, axes = np.tile(guard.eye, (len(points), 1)), np.tile(guard.axes, (len(points), 1, 1))
    for stance in ("stand", "crouch"):
        seen = detected_from(eyes, axes, sense, bodies_at(points, stance, collision), np.arange(len(points)), collision)
        assert 100 < seen.sum() < len(points) - 100
        assert np.array_equal(exposure.count(stance) > 0, seen)
