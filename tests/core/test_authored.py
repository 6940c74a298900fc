"""How the objects of an authored navmesh join, and where markers stand on it."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.arrays import components
from addon.core.geometry.triangles import normals
from addon.core.snapshot import BakeOptions
from support.sketch import Sketch, turned


def sheet(level, x, y, z=0.0, **more):
    heights = np.broadcast_to(z, 2)
    corners = [(x[i], y[j], heights[i]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
    level.mesh("Sheet", corners, [(0, 1, 2, 3)], into=level.navmesh, **more)


def area(floor):
    return normals(floor.vertices[floor.triangles])[:, 2].sum() / 2


@pytest.mark.parametrize("hall", [(-1, 1), (-5, 5), (-0.5, 8)], ids=["narrow", "as wide", "staggered"])
@pytest.mark.parametrize("gap", [-3, -0.1, -0.005, -0.0007, 0, 0.0007, 0.0012, 0.005, 0.02, 0.03])
def test_objects_join_if_they_overlap_or_lie_within_two_centimetres(level, gap, hall):
    sheet(level, (-10, 0), (-5, 5))
    sheet(level, (gap, 10), hall)
    assert level.walk((-5, 0, 0), (5, 0, 0)).length == (pytest.approx(10, abs=1e-3) if gap <= 0.02 else None)
    shared = -gap * (min(hall[1], 5) - hall[0]) * (gap <= 0.02)
    assert area(level.bake().navmesh) == pytest.approx(100 + (10 - gap) * (hall[1] - hall[0]) - shared, abs=0.06)


@pytest.mark.parametrize(("rise", "joins"), [(0.004, True), (0.05, True), (-0.3, True), (0.6, False), (3, False)])
def test_overlapping_objects_join_within_a_step(level, rise, joins):
    sheet(level, (-10, 1), (-5, 5))
    sheet(level, (0, 10), (-1, 1), rise)
    assert level.walk((-5, 0, 0), (5, 0, rise)).length == (pytest.approx(10, abs=0.02) if joins else None)


def test_a_ramp_may_start_in_the_middle_of_a_floor(level):
    sheet(level, (-10, 10), (-5, 5))
    sheet(level, (0, 6), (-1, 1), (0, 3))
    sheet(level, (5.9, 10), (-5, 5), 3)
    assert level.walk((-5, 0, 0), (8, 0, 3)).length == pytest.approx(7 + math.hypot(6, 3), rel=0.01)
    assert level.walk((8, -4, 0), (8, 4, 0)).length == pytest.approx(8, rel=0.01)


@pytest.mark.parametrize("one_object", [True, False])
@pytest.mark.parametrize(("low", "riser", "high"), [(5, 1, 1), (1, 1, 5), (5, 5, 1), (5, 1, 5), (5, 5, 5)])
@pytest.mark.parametrize("rise", [0.3, 0.5])
def test_a_riser_joins_wherever_it_meets_an_edge(level, low, riser, high, rise, one_object):
    faces = [
        [(-5, -low, 0), (0, -low, 0), (0, low, 0), (-5, low, 0)],
        [(0, -riser, 0), (0, -riser, rise), (0, riser, rise), (0, riser, 0)],
        [(0, -high, rise), (5, -high, rise), (5, high, rise), (0, high, rise)],
    ]
    for own in [faces] if one_object else [[face] for face in faces]:
        noise = np.random.default_rng(len(level.navmesh)).normal(0, 1e-5, (4 * len(own), 3))
        level.mesh("Step", np.reshape(own, (-1, 3)) + noise, np.arange(4 * len(own)).reshape(-1, 4), into=level.navmesh)
    assert level.walk((-3, 0, 0), (3, 0, rise)).length == (pytest.approx(6, abs=0.02) if rise < 0.4 else None)


def test_a_step_without_a_riser_or_a_slit_in_one_object_does_not_join(level):
    corners = [(x + dx, y, 0) for x in (-4, 0.01) for dx, y in ((0, -1), (4, -1), (4, 1), (0, 1))]
    level.mesh("Slit", corners, [(0, 1, 2, 3), (4, 5, 6, 7)], into=level.navmesh)
    sheet(level, (-8, -4), (-1, 1), 0.3)
    assert len(np.unique(level.bake().navmesh.islands)) == 3


@pytest.mark.parametrize("seed", range(20))
def test_random_objects_make_the_area_and_islands_of_their_union(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(seed * 23, (50, -20, 3)))
    points = np.stack(np.meshgrid(*[np.arange(-12, 12, 0.04)] * 2), axis=-1).reshape(-1, 2) + 0.0123
    covered = []
    for _ in range(12):
        # Every other level is on a grid, so that sides and corners coincide.
        if seed % 2:
            half, pose = random.uniform(0.5, 3, 2), turned(random.uniform(0, 90), (*random.uniform(-6, 6, 2), 0))
        else:
            half, pose = random.integers(1, 4, 2), turned(0, (*random.integers(-6, 7, 2), 0))
        sheet(level, (-half[0], half[0]), (-half[1], half[1]), random.choice([0, 0, 0.003, 0.1]), matrix=pose)
        covered.append((abs((points - pose[:2, 3]) @ pose[:2, :2]) < half).all(axis=1))
    floor, covered = level.bake().navmesh, np.array(covered)
    assert area(floor) == pytest.approx(covered.any(axis=0).sum() * 0.04**2, rel=0.003)
    most = len(np.unique(components(12, *np.nonzero(covered.astype(np.float32) @ covered.T))))
    assert len(np.unique(floor.islands)) <= most


@pytest.mark.parametrize("geometry", [True, False])
@pytest.mark.parametrize(("height", "status"), [(0.6, "complete"), (0.65, "off_navmesh")])
def test_a_marker_may_stand_sixty_centimetres_under_it(level, geometry, height, status):
    if geometry:
        level.floor()
    sheet(level, (-9, 9), (-9, 9), height)
    assert level.walk((-3, 0, 0), (3, 0, 0)).status == status


def test_eyes_on_a_floating_navmesh_do_not_see_over_a_wall(yard):
    yard.box("Wall", (-10, 10), (-0.1, 0.1), (0, 1.9))
    for y in ((-9, -0.5), (0.5, 9)):
        sheet(yard, (-9, 9), y, 0.5)
        yard.zone(f"Zone {len(yard.zones)}", (-2, 2), y, (0, 0.25))
    yard.options = BakeOptions(exposure=False)
    assert yard.verdict("hidden", "Zone 0", "Zone 1").passed


def test_a_navmesh_that_is_sunk_into_its_floor_stays_where_it_is(yard):
    sheet(yard, (-9, 9), (-9, 9), -0.05)
    assert yard.own(yard.bake().navmesh.vertices)[:, 2] == pytest.approx([-0.05] * 4)


@pytest.mark.parametrize("seed", range(6))
def test_cuts_leave_no_slit_for_a_walk_to_go_round(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(seed * 23, (50, -20, 3)))
    for _ in range(10):
        pose = turned(random.choice([0, random.uniform(0, 90)]), (*random.integers(-5, 6, 2), 0))
        sheet(level, (-2, 2), (-1, 1), matrix=pose)
    for x, y in ((-9, -9), (-9, 0), (0, -9), (0, 0)):
        sheet(level, (x, x + 9), (y, y + 9))
    # As Blender's coordinates are.
    level.navmesh = [replace(part, matrices=part.matrices + random.normal(0, 1e-6, (4, 4))) for part in level.navmesh]
    ends = random.uniform(-8, 8, (40, 2, 3)) * (1, 1, 0)
    for start, end in ends:
        level.route(start, end)
    lengths = sorted(route.length for route in level.bake().routes)
    assert lengths == pytest.approx(sorted(math.dist(*pair) for pair in ends), abs=2e-3)
