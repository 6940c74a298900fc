"""What the bake makes walkable, and where markers stand on it."""

import math
from dataclasses import replace

import numpy as np
import pytest

from addon.core.errors import SightlineError
from addon.core.snapshot import Agent, BakeOptions
from support.sketch import Sketch, scatter_boxes, turned


@pytest.mark.parametrize("seed", range(12))
def test_a_gap_of_two_radii_and_three_cells_passes_and_one_under_two_radii_never_does(seed):
    random = np.random.default_rng(seed)
    agent = Agent(radius=random.uniform(0.15, 0.6), cell_size=random.choice([0.05, 0.1, 0.2]))
    pose, depth = (
        turned(random.choice([0, 45, random.uniform(0, 90)]), random.uniform(-30, 30, 3)),
        random.choice([0.01, 0.3, 1.5]),
    )
    for width, status in (
        (2 * agent.radius + 3 * agent.cell_size, "complete"),
        (2 * agent.radius - 0.005, "unreachable"),
    ):
        door, plank = Sketch(pose).floor((-4, 4), (-3, 3)), Sketch(pose)
        door.box("Left", (-depth, depth), (-3, -width / 2))
        door.box("Right", (-depth, depth), (width / 2, 3))
        plank.floor((-4, -depth - 0.3), (-3, 3)).floor((depth + 0.3, 4), (-3, 3)).floor(
            (-2, 2), (-width / 2, width / 2)
        )
        for level in (door, plank):
            level.agent = agent
            assert level.walk((-3, 0, 0), (3, 0, 0)).status == status


@pytest.mark.parametrize("radius", [0, 0.1, 0.25])
def test_a_small_agent_passes_a_diagonal_gap_wherever_it_lies_on_the_grid(radius):
    half = radius + 0.3
    for shift in np.linspace(0, 0.2, 9):
        door = Sketch(turned(45, (shift, 0, 0))).floor((-4, 4), (-3, 3))
        door.agent = Agent(radius=radius, cell_size=0.2)
        door.box("Left", (-1, 1), (-3, -half))
        door.box("Right", (-1, 1), (half, 3))
        assert door.walk((-3, 0, 0), (3, 0, 0)).status == "complete"


@pytest.mark.parametrize("seed", range(4))
def test_a_walk_keeps_its_radius_from_every_box(seed):
    level, random = Sketch().floor(), np.random.default_rng(seed)
    scatter_boxes(level, random, 14, reach=6)
    corners = np.array(level.walk((-9, -9, 0), (9, 9, 0)).corners)
    points = np.linspace(corners[:-1], corners[1:], 60).reshape(-1, 3)
    for box in level.parts[1:]:
        own = (points - box.matrices[0, :3, 3]) @ box.matrices[0, :3, :3]
        outside = np.maximum(abs(own[:, :2]) - box.mesh.vertices[:, :2].max(axis=0), 0)
        assert np.linalg.norm(outside, axis=1).min() >= 0.3 - level.agent.cell_size / 2


@pytest.mark.parametrize(("degrees", "status"), [(44, "complete"), (46, "unreachable")])
def test_slope(level, degrees, status):
    top = 3 * math.tan(math.radians(degrees))
    level.ribbon([(-2, 0), (0, 0), (3, top), (5, top)])
    assert level.walk((-1, 0, 0), (4, 0, top)).status == status


@pytest.mark.parametrize(("height", "status"), [(0.4, "complete"), (0.42, "unreachable")])
def test_climb(yard, height, status):
    yard.box("Platform", (0, 10), (-10, 10), (0, height))
    assert yard.walk((-3, 0, 0), (3, 0, height)).status == status


@pytest.mark.parametrize(("climb", "slope", "cell"), [(0, 45, 0.1), (0.25, 60, 0.25), (0.4, 80, 0.3)])
def test_a_steep_slope_limit_does_not_raise_the_climb(yard, climb, slope, cell):
    yard.agent = Agent(climb=climb, slope=slope, cell_size=cell)
    yard.box("Platform", (0, 10), (-10, 10), (0, climb + 0.02))
    assert yard.walk((-3, 0, 0), (3, 0, climb + 0.02)).gap.cause == "step_too_high"


@pytest.mark.parametrize("turn", [0, 10, 30, 45, 60])
@pytest.mark.parametrize(("climb", "slope", "cell"), [(0, 45, 0.1), (0.25, 45, 0.25), (0.4, 80, 0.1)])
def test_a_low_climb_does_not_break_a_ramp(turn, climb, slope, cell):
    level, run = Sketch(turned(turn)).floor((-6, 0), (-3, 3)), 3 / math.tan(math.radians(slope - 1))
    level.agent = Agent(climb=climb, slope=slope, cell_size=cell)
    vertices = [(x, y, z) for y in (-3, 3) for x, z in ((0, 0), (run + 6, 0), (run + 6, 3), (run, 3))]
    level.mesh("Ramp", vertices, [(0, 1, 2, 3), (7, 6, 5, 4), (0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0)])
    assert level.walk((-3, 0, 0), (run + 3, 0, 3)).length == pytest.approx(6 + math.hypot(run, 3), rel=0.04)


@pytest.mark.parametrize(("room", "status"), [(1.8, "complete"), (1.78, "unreachable")])
def test_headroom(yard, room, status):
    yard.box("Beam", (-0.2, 0.2), (-10, 10), (room, 3))
    assert yard.walk((-3, 0, 0), (3, 0, 0)).status == status


def test_stairs_count_as_a_ramp(yard):
    for step in range(12):
        yard.box("Step", (step * 0.3, 7), (-1, 1), (step * 0.2, step * 0.2 + 0.2))
    assert yard.walk((-2, 0, 0), (6, 0, 2.4)).length == pytest.approx(2 + math.hypot(3.6, 2.4) + 2.4, rel=0.02)


def test_a_spiral_is_climbed_turn_by_turn(level):
    angles = np.linspace(0, 6 * math.pi, 109)
    vertices = [(r * math.cos(a), r * math.sin(a), a / math.tau * 3) for a in angles for r in (2, 4)]
    level.mesh("Spiral", vertices, [(i, i + 1, i + 3, i + 2) for i in range(0, len(vertices) - 2, 2)])
    route = level.walk((0, 3, 0.75), (0, 3, 6.75))
    assert route.length_xy == pytest.approx(2 * math.tau * 2.3 + 0.65, rel=0.02)
    assert route.length == pytest.approx(math.hypot(route.length_xy, 6), rel=0.02)


def test_a_bridge_and_the_road_under_it_stay_apart(yard):
    yard.box("Bridge", (-10, 10), (-1, 1), (2.5, 2.7))
    assert yard.walk((0, -5, 0), (0, 5, 0)).length == pytest.approx(10, rel=1e-4)
    assert yard.walk((-5, 0, 2.7), (5, 0, 2.7)).length == pytest.approx(10, rel=1e-4)
    assert yard.walk((0, 0, 0), (0, 0, 2.7)).status == "unreachable"


def test_loose_triangles_wound_any_way_are_one_floor(level):
    random = np.random.default_rng(0)
    for x in range(8):
        for face in ([(x, -2, 0), (x + 1, -2, 0), (x + 1, 2, 0)], [(x, -2, 0), (x + 1, 2, 0), (x, 2, 0)]):
            level.mesh("Shard", face, [random.permutation(3)])
    assert level.walk((1, -1, 0), (7, 1, 0)).length == pytest.approx(math.hypot(6, 2), rel=1e-4)


@pytest.mark.parametrize("mirror", [1, -1])
def test_nothing_is_walkable_inside_a_solid_but_a_room_is(yard, mirror):
    yard.box("Solid", (2, 8), (2, 8), (-0.1, 4), matrix=np.diag([mirror, 1, 1, 1]))
    yard.box("Room", (-3, 3), (-8, -2), (-0.1, 4), inward=True)
    assert yard.walk((4 * mirror, 4, 0), (6 * mirror, 6, 0)).status == "off_navmesh"
    assert yard.walk((-2, -5, 0), (2, -5, 0)).status == "complete"


@pytest.mark.parametrize(
    ("z", "status"), [(1.99, "complete"), (2.1, "off_navmesh"), (-0.39, "complete"), (-0.5, "off_navmesh")]
)
def test_a_marker_may_hover_two_metres_or_sink_one_step(yard, z, status):
    assert yard.walk((0, 0, z), (5, 0, 0)).status == status


def test_a_marker_snaps_neither_through_a_wall_nor_through_a_floor(yard):
    yard.box("Partition", (-0.01, 0.01), (-5, 5))
    yard.box("Block", (0.3, 3), (-5, 5))
    yard.box("Shelf", (-6.2, -5.8), (-5, 5), (1.85, 1.9))
    assert yard.walk((0.05, 0, 0), (-3, 0, 0)).status == "off_navmesh"
    assert yard.walk((-0.05, 0, 0), (-3, 0, 0)).status == "complete"
    assert yard.walk((-6, 0, 1.9), (-3, 0, 0)).status == "off_navmesh"


@pytest.mark.parametrize("below", [0.6, 1.9])
def test_a_marker_over_a_hairline_joint_stands_on_the_tiles(level, below):
    level.floor((-4, -0.001), (-4, 4)).floor((0.001, 4), (-4, 4))
    level.box("Ground", (-6, 6), (-6, 6), (-3, -below))
    assert level.walk((0, -2, 0), (0, 2, 0)).length == pytest.approx(4, abs=1e-3)


def test_a_vast_plain_and_a_stray_object_cost_little(level):
    level.mesh(
        "Plain",
        [(-1000, -1000, 0), (1000, -1000, 0), (1000, 1000, 0), (-1000, 1000, 0)],
        [(0, 1, 2, 3)],
        matrix=np.linalg.inv(level.pose) @ turned(0, level.pose[:3, 3]),
    )
    level.box("Stray", (40_000, 40_002), (0, 2))
    level.route((-600, 5, 0), (600, 5, 0))
    result = level.bake()
    assert result.routes[0].length == pytest.approx(1200, rel=1e-5)
    assert len(result.navmesh.triangles) < 10_000


def test_too_many_cells_are_refused_by_name():
    level = Sketch()
    level.agent = replace(level.agent, cell_size=0.01)
    level.mesh("Slope", [(0, 0, 0), (400, 0, 0), (400, 400, 0), (0, 400, 0)], [(0, 1, 2, 3)])
    level.mesh("Roof", [(0, 0, 5), (400, 0, 5), (400, 400, 5), (0, 400, 5)], [(0, 1, 2, 3)])
    with pytest.raises(SightlineError, match="cell_size"):
        level.bake()


def test_an_authored_navmesh_is_welded_but_not_eroded(level):
    level.mesh("Hall", [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)], [(0, 1, 2, 3)], into=level.navmesh)
    level.mesh("Plank", [(4.0004, 1, 0), (9, 1, 0), (9, 1.1, 0), (4.0004, 1.1, 0)], [(3, 2, 1, 0)], into=level.navmesh)
    level.mesh("Touching", [(4, 4, 0), (6, 4, 0), (6, 6, 0)], [(0, 1, 2)], into=level.navmesh)
    assert level.walk((4, 4 - 0.5, 0), (9, 1.1, 0)).length == pytest.approx(2.4 + 5, abs=1e-3)
    assert level.walk((1, 1, 0), (5.8, 4.5, 0)).status == "unreachable"


@pytest.mark.parametrize("thickness", [0.3, 1])
def test_of_an_authored_slab_only_the_top_counts(level, thickness):
    level.box("Slab", (0, 4), (0, 4), (-thickness, 0), into=level.navmesh, blocks_sight=False, blocks_movement=False)
    floor = level.bake().navmesh
    assert level.own(floor.vertices[floor.triangles].reshape(-1, 3))[:, 2] == pytest.approx([0] * 6)


def test_a_level_with_nothing_in_it_bakes(level):
    level.options = BakeOptions()
    level.target("Player", (0, 0, 0))
    level.route("Player", (1, 0, 0))
    result = level.bake()
    assert (result.routes[0].status, result.exposure.floor_area, result.answers["sightlines"]) == ("off_navmesh", 0, ())
