"""Shortest walks, links, and why a route fails."""

import itertools
import math

import numpy as np
import pytest

from addon.core.arrays import along
from addon.core.errors import SightlineError
from addon.core.navigation.graph import WalkGraph
from addon.core.navigation.mesh import NO_NAV_POINTS, NavMesh
from addon.core.navigation.outline import Outline
from addon.core.navigation.search import shortest_walks, walks_within
from addon.core.navigation.visibility import NavVisibility
from addon.core.snapshot import Cone, Hearing, Strip
from support.sketch import Sketch, rows, turned

SIZE = 9
# Squares of hilly ground along one cell of a maze.
FINE = 4


def random_maze(random):
    """Open cells of a grid. None meets another only at a corner, where the reference would slip through."""
    open_ = random.random((SIZE, SIZE)) > 0.25
    while True:
        a, b, c, d = open_[:-1, :-1], open_[1:, 1:], open_[1:, :-1], open_[:-1, 1:]
        if not len(pinches := np.argwhere((a == b) & (c == d) & (a != c))):
            return open_
        x, y = pinches[0]
        open_[x : x + 2, y : y + 2] = True


def is_clear(start, end, open_):
    """Cuts the segment at every grid line, and looks whether each piece lies in or on an open cell."""
    cuts = [0, 1] + [
        (line - a) / (b - a) for a, b in zip(start, end, strict=True) if a != b for line in range(SIZE + 1)
    ]
    cuts = sorted(cut for cut in cuts if 0 <= cut <= 1)
    padded = np.pad(open_, 1)
    for low, high in itertools.pairwise(cuts):
        x, y = np.add(start, np.subtract(end, start) * (low + high) / 2)
        if not any(padded[int(x + 1 + dx), int(y + 1 + dy)] for dx in (-1e-9, 1e-9) for dy in (-1e-9, 1e-9)):
            return False
    return True


def plain_shortest(points, open_):
    """Floyd and Warshall over a visibility graph of the points and the corners of closed cells."""
    padded = np.pad(open_, 1).astype(int)
    corners = np.argwhere(padded[:-1, :-1] + padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:] == 3)
    nodes = [*points, *corners.tolist()]
    far = np.zeros((len(nodes), len(nodes)))
    for (i, a), (j, b) in itertools.combinations(enumerate(nodes), 2):
        far[i, j] = far[j, i] = math.dist(a, b) if is_clear(a, b, open_) else math.inf
    for via in range(len(nodes)):
        far = np.minimum(far, far[:, [via]] + far[[via]])
    return far


@pytest.mark.parametrize("cuts", [1, 4], ids=["coarse", "with many inner vertices"])
@pytest.mark.parametrize("seed", range(6))
def test_routes_and_hearing_match_a_plain_visibility_graph(seed, cuts):
    random = np.random.default_rng(seed)
    open_, level = random_maze(random), Sketch(turned(seed * 17, (5, -3, 2)))
    cells = np.argwhere(open_.repeat(cuts, 0).repeat(cuts, 1))
    vertices = [((x + dx) / cuts, (y + dy) / cuts, 0) for x, y in cells for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]
    level.mesh(
        "Maze",
        vertices,
        [np.roll(np.arange(4), random.integers(2)) + 4 * i for i in range(len(cells))],
        into=level.navmesh,
    )
    points = (random.choice(np.argwhere(open_), 8) + random.choice([0, 0.5, random.random()], (8, 2))).tolist()
    pairs = list(itertools.combinations(range(len(points)), 2))
    for start, end in pairs:
        level.route((*points[start], 0), (*points[end], 0))
    level.observer(Hearing(range=99), at=(*points[0], 0))
    for number, point in enumerate(points):
        level.target(str(number), (*point, 0), running=True)
    result, far = level.bake(), plain_shortest(points, open_)
    lengths = [math.inf if route.length is None else route.length for route in result.routes]
    assert lengths == pytest.approx([far[pair] for pair in pairs], abs=1e-4)
    heard = [math.inf if row.path_length is None else row.path_length for row in result.detections()]
    assert heard == pytest.approx(far[0, : len(points)].tolist(), abs=1e-4)


def ground_length(start, end, heights):
    """Cuts the segment at every side of a grid's triangles, whose diagonals rise in X and Y."""
    cuts = [0, 1]
    for a, b in ((start[0], end[0]), (start[1], end[1]), (start[0] - start[1], end[0] - end[1])):
        cuts += [
            (line / FINE - a) / (b - a) for line in range(math.ceil(min(a, b) * FINE), math.ceil(max(a, b) * FINE))
        ]
    xy = np.add(start, np.outer(sorted(cuts), np.subtract(end, start)))
    return along(np.column_stack([xy, height_at(xy, heights)]))[-1]


def height_at(xy, heights):
    cell = (xy * FINE).astype(int).clip(0, SIZE * FINE - 1)
    (x, y), (u, v) = cell.T, (xy * FINE - cell).T
    corner = np.where(u > v, heights[x + 1, y], heights[x, y + 1])
    return heights[x, y] * (1 - np.maximum(u, v)) + corner * abs(u - v) + heights[x + 1, y + 1] * np.minimum(u, v)


def plain_shortest_over_hills(points, open_, heights):
    """As `plain_shortest`, over the ground. A leg may only graze a corner: hills could make others shorter."""
    closed = ~np.pad(open_, 1)
    rising, falling = closed[:-1, :-1].astype(int) + closed[1:, 1:], closed[1:, :-1].astype(int) + closed[:-1, 1:]
    nodes = [(point, 0) for point in points.tolist()]
    nodes += [((x, y), 1 if rising[x, y] else -1) for x, y in np.argwhere(rising + falling == 1).tolist()]
    far = np.where(np.eye(len(nodes)), 0, math.inf)
    for (i, (a, at_a)), (j, (b, at_b)) in itertools.combinations(enumerate(nodes), 2):
        slant = (b[0] - a[0]) * (b[1] - a[1])
        if slant * at_a <= 0 and slant * at_b <= 0 and is_clear(a, b, open_):
            far[i, j] = far[j, i] = ground_length(a, b, heights)
    for via in range(len(points), len(nodes)):
        far = np.minimum(far, far[:, [via]] + far[[via]])
    return far[: len(points), : len(points)]


def grid_mesh(vertices, open_):
    """A navmesh of the `open_` cells of a grid of vertices (x, y, 3), with two triangles to each in turn."""
    first, row = np.argwhere(open_) @ (vertices.shape[1], 1), vertices.shape[1]
    triangles = first[:, None] + (0, row, row + 1, 0, row + 1, 1)
    return NavMesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3), authored=True)


def walks_between_all(mesh, points, search, monkeypatch):
    """The metres between each two points: by routes, by walks to many, and along the polylines of those walks."""
    with monkeypatch.context() as patch:
        patch.setattr(NavVisibility, "_is_worth_outline", lambda *_: search == "outline")
        patch.setattr("addon.core.navigation.visibility.AIMED_PAIRS", math.inf if search == "aimed" else -math.inf)
        graph, count = WalkGraph(NavVisibility(mesh), (), NO_NAV_POINTS), len(points.points)
        found = np.full((3, count, count), math.inf)
        for row, walks in enumerate(walks_within(graph, points, np.full(count, 99.0), points)):
            found[1, row, walks.goals] = walks.lengths
            found[2, row, walks.goals] = [along(walks.polyline(index))[-1] for index in range(len(walks.goals))]
        routes = shortest_walks(graph, *map(points.select, np.indices((count, count)).reshape(2, -1)))
        found[0].flat = [math.inf if route is None else along(route)[-1] for route in routes]
    return found


def random_points(mesh, random, count):
    triangles = random.choice(len(mesh.triangles), count)
    return mesh.nav_points(
        triangles, np.einsum("ij,ijk->ik", random.dirichlet([1] * 3, count), mesh.corners[triangles])
    )


@pytest.mark.one_blender
@pytest.mark.parametrize("seed", range(4))
def test_walks_over_hills_match_a_plain_search(seed, monkeypatch):
    random = np.random.default_rng(seed)
    open_, heights = random_maze(random), random.uniform(0, 0.3, (SIZE * FINE + 1,) * 2)
    mesh = grid_mesh(np.dstack([*np.indices(heights.shape) / FINE, heights]), open_.repeat(FINE, 0).repeat(FINE, 1))
    points = random_points(mesh, random, 10)
    far = plain_shortest_over_hills(points.points[:, :2], open_, heights)
    for search in ("navmesh", "outline", "aimed"):
        assert walks_between_all(mesh, points, search, monkeypatch) == pytest.approx(np.array([far] * 3), abs=1e-4)


@pytest.mark.one_blender
@pytest.mark.parametrize("seed", range(3))
def test_the_outline_keeps_storeys_apart(seed, monkeypatch):
    random = np.random.default_rng(seed)
    radius, angle = np.meshgrid(np.linspace(1, 7, 13), np.linspace(0, 5 * np.pi, 61), indexing="ij")
    ramp = np.dstack([radius * np.cos(angle), radius * np.sin(angle), angle / 2 + random.uniform(0, 0.2, angle.shape)])
    mesh = grid_mesh(ramp, random.random((12, 60)) > 0.02)
    points = random_points(mesh, random, 20)
    assert len(Outline(NavVisibility(mesh).sides).sides.mesh.triangles) < len(mesh.triangles) / 3
    far = walks_between_all(mesh, points, "navmesh", monkeypatch)[0]
    for search in ("outline", "aimed"):
        assert walks_between_all(mesh, points, search, monkeypatch) == pytest.approx(np.array([far] * 3), abs=1e-4)


def test_a_route_has_only_its_true_corners(yard):
    yard.box("Wall", (-0.1, 0.1), (-10, 3))
    route = yard.walk((-3, 0, 0), (3, 0, 0))
    corners = yard.own(route.corners)
    assert corners[[0, -1]] == pytest.approx(np.array([(-3, 0, 0), (3, 0, 0)]), abs=1e-3)
    assert np.hypot(corners[1:-1, 0], corners[1:-1, 1] - 3).max() < 0.6
    assert route.seconds == pytest.approx(route.length / 4)
    assert len(yard.walk((-3, 0, 0), (-8, 7, 0)).corners) == 2


def test_a_level_detour_beats_a_hump(level):
    level.floor((-10, -4), (-1, 5)).floor((4, 10), (-1, 5)).floor((-4, 4), (2, 5))
    level.ribbon([(-4, 0), (0, 3.5), (4, 0)])
    route = level.walk((-9, 0, 0), (9, 0, 0))
    assert route.length == pytest.approx(route.length_xy, abs=0.01)


def test_a_ladder_is_taken_only_when_it_is_shorter(yard):
    yard.box("Wall", (-0.1, 0.1), (-10, 5))
    yard.link((-1, -5, 0), (1, -5, 0))
    assert yard.walk((-1, -6, 0), (1, -6, 0)).length == pytest.approx(4, abs=0.01)
    assert yard.walk((-1, 6, 0), (1, 6, 0)).length == pytest.approx(2, abs=0.01)


def test_a_drop_leads_one_way(yard):
    yard.box("Roof", (2, 10), (-10, 10))
    yard.link((3, 0, 3), (-1, 0, 0), two_way=False)
    assert yard.walk((6, 0, 3), (-5, 0, 0)).length == pytest.approx(12, abs=0.01)
    assert yard.walk((-5, 0, 0), (6, 0, 3)).gap.cause == "one_way"


def test_a_vent_carries_sound_alone(yard):
    yard.box("Wall", (-0.1, 0.1), (-10, 10))
    yard.link((-1, 0, 0), (1, 0, 0), sound_only=True)
    yard.observer(Hearing(range=7), at=(-3, 0, 0))
    yard.target("Player", (3, 0, 0), running=True)
    yard.route("Guard", "Player")
    result = yard.bake()
    assert (rows(result)["Player"].path_length, result.routes[0].status) == (pytest.approx(6, abs=0.01), "unreachable")


def test_a_link_that_ends_in_the_air_is_named(yard):
    yard.link((0, 0, 0), (0, 0, 9), name="Rope")
    yard.target("Player", (0, 0, 0))
    assert [(notice.code, notice.object) for notice in yard.bake().warnings] == [("off_navmesh", "Rope")]


def step(level):
    level.floor().box("Obstacle", (0, 10), (-10, 10), (0, 0.7))


def fence(level):
    level.floor().box("Obstacle", (-0.05, 0.05), (-10, 10), (0, 0.9))


def door(level):
    level.floor().box("Obstacle", (-0.1, 0.1), (-10, 1.75))
    level.box("Obstacle", (-0.1, 0.1), (2.25, 10))


def beam(level):
    level.floor().box("Obstacle", (-0.5, 0.5), (-10, 10), (1.5, 3))


def slope(level):
    level.ribbon([(-5, 0), (-0.5, 0), (0.5, 1.5), (5, 1.5)], "Obstacle")


def chasm(level):
    level.floor((-10, -0.5)).floor((0.5, 10))


def wall(level):
    level.floor().box("Obstacle", (-0.1, 0.1), (-10, 10))


@pytest.mark.parametrize(
    ("build", "height", "cause", "words"),
    [
        (step, 0.7, "step_too_high", "0.70 m high"),
        (fence, 0, "step_too_high", "0.9"),
        (door, 0, "gap_too_narrow", "0.5"),
        (beam, 0, "ceiling_too_low", "1.50 m of headroom"),
        (slope, 1.5, "too_steep", "56°"),
        (chasm, 0, "no_floor", "no floor for"),
        (wall, 0, "wall", "stands in the way"),
    ],
)
def test_an_unreachable_route_says_where_and_why(level, build, height, cause, words):
    build(level)
    route = level.walk((-3, 0, 0), (3, 0, height))
    assert (route.gap.cause, route.gap.blocker) == (cause, None if cause == "no_floor" else "Obstacle")
    assert words in route.message
    assert -1 < level.own(route.gap.start)[0] < 0 < level.own(route.gap.end)[0] < 1


def test_the_exposed_stretch_of_a_route_is_measured(yard):
    yard.observer(Strip(range=9, width=4), at=(0, -5, 0))
    yard.observer(Cone(range=3, angle=360), name="Far off", at=(0, 8, 0))
    route = yard.walk((-8, 0, 0), (8, 0, 0))
    # A shoulder leads the body into the strip.
    assert route.exposed_length == pytest.approx(4 + 2 * 0.23, abs=0.06)
    assert route.exposed_seconds == pytest.approx(route.exposed_length / 4)
    assert yard.own(route.exposed[0])[[0, -1], 0] == pytest.approx([-2.23, 2.23], abs=0.05)


@pytest.mark.parametrize(("end", "words"), [("Plyer A", 'Did you mean "Player A"'), ("Player*", "matches 2 markers")])
def test_a_route_must_name_one_marker(yard, end, words):
    yard.target("Player A", (0, 0, 0))
    yard.target("Player B", (1, 0, 0))
    with pytest.raises(SightlineError, match=words):
        yard.walk((5, 5, 0), end)
