"""All the floor that a player could stand on: the navmesh, crouch-high floor and perches, and what connects them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask, Vec3, batches, components, least_per_group, lengths, row_numbers, rows_of
from ...result import Gap
from ...snapshot import Agent, Link
from ..baking.grid import GRID_SHIFT, HEIGHT_TOLERANCE, LOW, PERCH, STANDING, Grid
from ..baking.raster import HEIGHT_QUANTUM
from ..baking.tile import NO_MOVES, Extras, Moves
from ..box_index import BoxIndex
from ..gaps import closest_gap
from ..mesh import NavMesh, NavPoints, baked_mesh
from ..navigator import Navigator
from ..snapping import Snapper
from .connections import LINK, STEP, Connections, each_way, of_links, of_moves
from .islands import IslandGraph

# Cells by which a simplified outline may pass inside the centre of a cell that it keeps.
OUTLINE_SLACK = 1.5
POINTS_AT_ONCE = 20_000
_SQUARE = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
_SQUARE_TWINS = np.array([-1, -1, 3, 2, -1, -1])


class WholeFloor:
    """One `mesh` of the navmesh's triangles, then those of crouch-high floor, then a square for each place on a perch.

    The three do not join, except through `connections`. `kinds` has `STANDING`, `LOW` or `PERCH` for each triangle.
    A point on the standing navmesh is a point on this mesh as well.
    """

    def __init__(self, standing: Navigator, links: Sequence[Link], tiles: Sequence[Extras]) -> None:
        self.standing, self.agent = standing, standing.agent
        moves = NO_MOVES.plus(*(tile.moves for tile in tiles))
        low = baked_mesh([tile.low for tile in tiles if tile.low], self.agent)
        ends, floors = self._ends_on(low, moves)
        # A top can be wide enough for a few cells of navmesh, but not for a triangle. That makes it a perch too.
        off = ends.triangles < 0
        lost = off & (floors == LOW)
        kept = ~(lost[::2] | lost[1::2])
        perched = np.flatnonzero(off & kept.repeat(2))
        places = np.concatenate([ends.points.take(perched, 0), *(tile.perches for tile in tiles)])
        places, place = _distinct_cells(places, Grid(self.agent))
        places = places.round(6)
        counts = len(standing.mesh.triangles), len(low.triangles), 2 * len(places)
        self.kinds = np.array([STANDING, LOW, PERCH], np.int8).repeat(counts)
        self.mesh = _joined(standing.mesh, low, places, Grid(self.agent).cell)
        self.places = self.mesh.nav_points(sum(counts[:2]) + 2 * np.arange(len(places)), places)
        ends.points[perched], ends.triangles[perched] = rows_of(self.places, place[: len(perched)])

        found = of_moves(moves, ends.points.reshape(-1, 2, 3), ends.triangles.reshape(-1, 2), kept, self.agent)
        self.connections = found.plus(self._links(links)) if links else found
        self._graphs: dict[tuple[bool, bool], IslandGraph] = {}

    @cached_property
    def island_kinds(self) -> Ints:
        kinds = np.zeros(self.mesh.islands.max(initial=-1) + 1, np.int8)
        kinds[self.mesh.islands] = self.kinds
        return kinds

    @cached_property
    def tops(self) -> Ints:
        """Per island, a number that the places on one perch share, and that any other island has to itself."""
        pairs = self.mesh.islands[self.connections.triangles[self.connections.kinds == STEP]]
        return components(len(self.island_kinds), *pairs[(self.island_kinds[pairs] == PERCH).all(axis=1)].T)

    @cached_property
    def seams(self) -> Mask:
        """Which connections only step onto or off crouch-high floor. The navmesh for a crouch has no need of them."""
        kinds = self.kinds[self.connections.triangles]
        seams: Mask = (self.connections.kinds == STEP) & (kinds == LOW).any(axis=1) & (kinds != PERCH).all(axis=1)
        return seams

    def usable(self, *, crouch: bool = True, jumps: bool = True) -> Mask:
        """Which connections a player can take, with or without crouching and moves."""
        if crouch and jumps:
            return np.ones(len(self.connections.kinds), bool)
        own, kinds = self.connections, self.kinds[self.connections.triangles]
        walked = self.seams | (own.kinds == LINK) & (kinds != PERCH).all(axis=1)
        usable: Mask = (walked | jumps) & (~own.crouched & (kinds != LOW).all(axis=1) | crouch)
        return usable

    def graph(self, *, crouch: bool = True, jumps: bool = True) -> IslandGraph:
        """The islands, joined by the `usable` connections."""
        if (crouch, jumps) not in self._graphs:
            pairs = self.mesh.islands[self.connections.triangles.compress(self.usable(crouch=crouch, jumps=jumps), 0)]
            self._graphs[crouch, jumps] = IslandGraph(len(self.island_kinds), pairs)
        return self._graphs[crouch, jumps]

    def islands_at(self, nav_points: NavPoints) -> Ints:
        """The islands of those of the points that are on the floor."""
        islands: Ints = self.mesh.islands[nav_points.triangles[nav_points.triangles >= 0]]
        return islands

    def snap(self, points: Floats | Sequence[Vec3], *, crouch: bool = True) -> NavPoints:
        """Where a marker at each point stands: on the navmesh if it can, or else on other floor."""
        snapped = self.standing.snap(points)
        if self.mesh is not self.standing.mesh and len(off := np.flatnonzero(snapped.triangles < 0)):
            others = self._snapper.snap(snapped.points[off], self.standing.collision.movement)
            found = (others.triangles >= 0) & (crouch | (self.kinds[others.triangles] != LOW))
            snapped.points[off[found]], snapped.triangles[off[found]] = others.select(found)
        return snapped

    def nearest(self, points: Floats | Sequence[Vec3]) -> NavPoints:
        """Where a marker at each point stands, on whichever floor is nearest."""
        return self._snapper.snap(np.array(points, dtype=float).reshape(-1, 3), self.standing.collision.movement)

    def triangles_under(self, moves: Moves) -> Ints:
        """For `each_way` of some moves that are not among its own, the triangle (n, 2) at each end, or -1."""
        triangles = self.nearest(moves.ends.reshape(-1, 3)).triangles.reshape(-1, 2)
        return each_way(triangles, moves.two_way).astype(np.intp)

    def gap(self, start: Ints, end: Ints, navigator: Navigator, *, crouch: bool) -> Gap:
        """Where what a player gets to from the islands `start` comes closest to what leads on to `end`."""
        graph, islands = self.graph(crouch=crouch), self.mesh.islands
        return closest_gap(self.mesh, graph.reached_from(start)[islands], graph.leading_to(end)[islands], navigator)

    @cached_property
    def _snapper(self) -> Snapper:
        return self.standing.snapper if self.mesh is self.standing.mesh else Snapper(self.mesh, self.agent)

    def _ends_on(self, low: NavMesh, moves: Moves) -> tuple[NavPoints, Ints]:
        """The moves' ends on the navmesh or on `low`, where they are on either, and the kind of floor of each."""
        points, floors, mesh = moves.ends.reshape(-1, 3), moves.floors.ravel(), self.standing.mesh
        ends = NavPoints(points.copy(), np.full(len(points), -1))
        for own_mesh, first, wanted in (
            (low, len(mesh.triangles), floors == LOW),
            # An authored navmesh may cover what would be a perch.
            (mesh, 0, (floors != PERCH) | mesh.authored),
        ):
            own = np.flatnonzero(wanted & (ends.triangles < 0))
            # Many moves share an end.
            cells, cell = _distinct_cells(points.take(own, 0), Grid(self.agent))
            found = self.standing.snap(cells) if own_mesh.authored else located(cells, own_mesh, self.agent)
            found = NavPoints(*rows_of(found, cell))
            on = found.triangles >= 0
            ends.points[own[on]], ends.triangles[own[on]] = found.points[on], found.triangles[on] + first
        return ends, floors

    def _links(self, links: Sequence[Link]) -> Connections:
        links = [link for link in links if not link.sound_only]
        points, triangles = self.snap([end for link in links for end in (link.start, link.end)])
        on = (triangles >= 0).reshape(-1, 2).all(axis=1)
        two_way = np.array([link.two_way for link in links], bool)
        return of_links(points.reshape(-1, 2, 3)[on], triangles.reshape(-1, 2)[on], two_way[on])


def located(points: Floats, mesh: NavMesh, agent: Agent) -> NavPoints:
    """The points of a baked mesh for the centres of cells that it keeps. Unlike snapping, this needs no rays."""
    found = NavPoints(points.copy(), np.full(len(points), -1))
    if not len(points):
        return found
    aside, rise = OUTLINE_SLACK * Grid(agent).cell, min(agent.climb + 2 * HEIGHT_TOLERANCE, agent.least_height / 2)
    rise += Grid(agent).slope_rise
    index = BoxIndex(mesh.low - aside, mesh.high + aside)
    lowest, highest = mesh.low[:, 2] - rise, mesh.high[:, 2] + rise
    for some in batches(len(points), POINTS_AT_ONCE):
        point, triangle = index.pairs(points[some])
        point = point + some.start
        height = points[:, 2][point]
        point, triangle = rows_of((point, triangle), (lowest[triangle] <= height) & (highest[triangle] >= height))
        point, triangle = rows_of((point, triangle), mesh.may_be_within(aside, triangle, points.take(point, 0)))
        nearest = mesh.nearest_in(triangle, points.take(point, 0))
        offsets = nearest - points.take(point, 0)
        fits = np.flatnonzero((lengths(offsets[:, :2]) <= aside) & (abs(offsets[:, 2]) <= rise))
        best = fits[least_per_group(point[fits], lengths(offsets[fits] * (1, 1, 0.1)))]
        found.points[point[best]], found.triangles[point[best]] = mesh.nav_points(triangle[best], nearest[best])
    return found


def _joined(standing: NavMesh, low: NavMesh, places: Floats, cell: float) -> NavMesh:
    if not len(low.triangles) and not len(places):
        return standing
    squares = (4 * np.arange(len(places))[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    vertices = np.concatenate([standing.vertices, low.vertices, (places[:, None] + _SQUARE * cell).reshape(-1, 3)])
    firsts = len(standing.vertices), len(standing.vertices) + len(low.vertices)
    triangles = np.concatenate([standing.triangles, low.triangles + firsts[0], squares + firsts[1]])
    across = _SQUARE_TWINS + 6 * np.arange(len(places))[:, None] * (_SQUARE_TWINS >= 0)
    sides = len(standing.twin), len(standing.twin) + len(low.twin)
    twin = [own + first * (own >= 0) for own, first in zip((low.twin, across.ravel()), sides, strict=True)]
    return NavMesh(vertices, triangles, authored=standing.authored, twin=np.concatenate([standing.twin, *twin]))


def _distinct_cells(centres: Floats, grid: Grid) -> tuple[Floats, Ints]:
    """The distinct ones, sorted, among the centres of some cells' floors, and which of them each is."""
    x, y = (np.floor(centres[:, axis] / grid.cell + GRID_SHIFT[axis]) for axis in range(2))
    number = row_numbers([whole.astype(np.int64) for whole in (x, y, np.rint(centres[:, 2] / HEIGHT_QUANTUM))])
    one = np.zeros(number.max(initial=-1) + 1, np.intp)
    one[number] = np.arange(len(number))
    return centres.take(one, 0), number
