"""Lays a lattice over the fixed floor, and over the stops of lifts."""

import math
from collections import defaultdict

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, distinct_rows, evenly_spread, lengths, overlapping
from ..navigation.box_index import BoxIndex
from ..navigation.mesh import NavMesh, NavPoints
from ..navigation.moving.movers import Mover
from ..navigation.navigator import Navigator
from ..navigation.player.connections import Connections
from ..navigation.sampling import Blocks, grid_points, points_along_boundary
from ..navigation.tracing import SAME_FLOOR, trace
from .lattice import START, Lattice
from .rides import Ride, can_be_ridden, spot_tracks
from .route_floors import FIXED, LiftStop, RouteEnd, RouteFloors

FINEST_SPACING = 0.25
MOST_GRID_NODES, MOST_FINE_NODES = 10_000, 50_000
# The spots on one lift at which it can be ridden.
MOST_SPOTS = 24
# In spacings: far enough for a knight's move, which gives sixteen directions and lengths within 3% of straight.
LONGEST_STEP = 2.3


def lattice_between(
    ends: tuple[RouteEnd, RouteEnd], floors: RouteFloors, times: Floats, limit: float, watched: Floats | None = None
) -> Lattice:
    """A lattice over the floor that a walk of at most `limit` metres from start to goal could touch.

    Round any `watched` points its nodes are closer together.
    """
    builder = _Builder(floors, ends, limit)
    steps = builder.add_fixed_floor(watched)
    for index in range(len(floors.stops)):
        steps += builder.add_stop(index)
    tails, heads = np.concatenate(steps).T
    order, rides = np.argsort(tails, kind="stable"), builder.rides(times)
    return Lattice(
        floors, builder.nodes, builder.stops, tails[order], heads[order], rides, builder.spacing, builder.covers_all
    )


class _Builder:
    """Adds nodes to `nodes` and `stops`. Its methods return steps as pairs (n, 2) of those."""

    def __init__(self, floors: RouteFloors, ends: tuple[RouteEnd, RouteEnd], limit: float) -> None:
        self.floors, self._ends, self._mesh = floors, ends, floors.walker.navigator.mesh
        self._foci, self._limit = np.concatenate([end.point.points for end in ends])[:, :2], limit
        self._triangles = _fixed_floor_reached(floors, ends[START])
        boxes = (corners for stop in floors.stops for corners in (stop.low, stop.high))
        corners = np.concatenate([self._mesh.corners[self._triangles].reshape(-1, 3), *boxes])
        self.covers_all, self.spacing = bool(self._within(corners).all()), FINEST_SPACING
        start, goal = (
            floors.walker.on_navmesh(end.point) if end.stop == FIXED else NavPoints(end.point.points, np.array([-1]))
            for end in ends
        )
        self.nodes, self.stops = start.plus(goal), np.array([end.stop for end in ends])
        # The spots at which each lift is ridden, and the node of each at each of its stops, or -1.
        self._spots: dict[Mover, tuple[Ints, Floats]] = {}
        self._riders: dict[tuple[Mover, int], Ints] = {}

    def __len__(self) -> int:
        return len(self.nodes.points)

    def add_fixed_floor(self, watched: Floats | None) -> list[Ints]:
        walker, navigator = self.floors.walker, self.floors.walker.navigator
        self.spacing, grid = self._grid(self._triangles)
        pairs = self._add(navigator.link_ends).reshape(-1, 2)
        walked, two_way = (
            np.array([(not own.sound_only, own.two_way) for own in navigator.links], bool).reshape(-1, 2).T
        )
        steps = [pairs[walked], pairs[walked & two_way, ::-1], self._add_connections(walker.connections)]
        self._add(self._rim(self._mesh, self._triangles).plus(grid))
        steps.append(self._neighbours(navigator, self.nodes))
        if watched is not None:
            self.spacing, fine = self._fine_grid(self._triangles, watched)
            self._add(fine)
            steps.append(self._neighbours(navigator, self.nodes, len(self) - len(fine.points)))
        return steps

    def add_stop(self, index: int) -> list[Ints]:
        """Adds the nodes on and round the lifts at a stop, and joins them to each other and to the fixed floor."""
        stop, first = self.floors.stops[index], len(self)
        navigator, steps = stop.walker.navigator, [self._add_connections(stop.walker.connections, index)]
        for node, end in enumerate(self._ends):
            if end.stop == index:
                (own,) = self._add(stop.walker.on_navmesh(end.point), index)
                steps.append(np.array([(node, own), (own, node)]))
        spacing, nodes = self._stop_nodes(stop)
        self._add(nodes, index)
        start = self._ends[START].point.points[: int(self._ends[START].stop == index)]
        for lift, place in stop.places.items():
            if lift not in self._spots or not len(self._spots[lift][0]):
                triangles, weights = lift.spots_under(np.concatenate([start, nodes.points]), place)
                some = evenly_spread(len(triangles), MOST_SPOTS)
                self._spots[lift] = triangles[some], weights[some]
            on, located = _located(lift.carried(self._spots[lift], place), navigator)
            self._riders[lift, index] = np.full(len(self._spots[lift][0]), -1)
            self._riders[lift, index][on] = self._add(located, index)
        fixed = np.flatnonzero((self.stops == FIXED) & (self.nodes.triangles >= 0))
        margin = LONGEST_STEP * spacing + navigator.agent.leap * stop.walker.jumps
        beside = fixed[stop.holds(self.nodes.points[fixed], margin)]
        on, located = _located(self.nodes.points[beside], navigator)
        pairs = self._neighbours(navigator, located.plus(self.nodes.select(slice(first, None))), len(on), spacing)
        return [*steps, np.append(beside[on], np.arange(first, len(self)))[pairs]]

    def rides(self, times: Floats) -> dict[int, list[tuple[Ride, int]]]:
        """`Lattice.rides`, once every stop has been added."""
        rides = defaultdict(list)
        for trip in self.floors.trips:
            starts, goals = (self._riders[trip.lift, stop] for stop in trip.stops)
            if not len(starts) == len(goals) > 0:
                continue
            tracks, during = spot_tracks(trip, self._spots[trip.lift]), times[trip.frames[0] : trip.frames[1] + 1]
            spots = np.flatnonzero((starts >= 0) & (goals >= 0))
            spots = spots[can_be_ridden(tracks[spots], during, trip.lift, self.floors.walker)]
            tracks[:, 0], tracks[:, -1] = self.nodes.points[starts], self.nodes.points[goals]
            for spot in spots:
                rides[int(starts[spot])].append((Ride(trip.lift.name, trip.frames[0], tracks[spot]), int(goals[spot])))
        return dict(rides)

    def _add(self, nodes: NavPoints, stop: int = FIXED) -> Ints:
        """Adds nodes, and returns their indices."""
        self.nodes, self.stops = self.nodes.plus(nodes), np.append(self.stops, np.full(len(nodes.points), stop))
        return np.arange(len(self) - len(nodes.points), len(self))

    def _add_connections(self, connections: Connections | None, stop: int = FIXED) -> Ints:
        """Adds a node at each end of the connections within the limit, and returns them as pairs (n, 2) of nodes."""
        if connections is None:
            return np.zeros((0, 2), np.intp)
        ends = connections.ends.swapaxes(0, 1)
        wanted = self._within(ends[0]) & self._within(ends[1])
        if stop != FIXED:
            wanted &= self.floors.stops[stop].holds(ends[0]) | self.floors.stops[stop].holds(ends[1])
        near = connections.select(wanted)
        points, node = distinct_rows(near.ends.reshape(-1, 3))
        triangles = np.zeros(len(points), np.intp)
        triangles[node] = near.triangles.ravel()
        return self._add(NavPoints(points, triangles), stop)[node].reshape(-1, 2)

    def _stop_nodes(self, stop: LiftStop) -> tuple[float, NavPoints]:
        """A spacing, and nodes on the floor that differs at a stop."""
        mesh, area = stop.walker.navigator.mesh, (stop.high - stop.low)[:, :2].prod(axis=1).sum()
        spacing = max(self.spacing, math.sqrt(area / MOST_GRID_NODES))
        low, high = stop.low.min(axis=0), stop.high.max(axis=0)
        triangles = np.flatnonzero(overlapping(mesh.low, mesh.high, low, high))
        blocks = Blocks(4, lambda centres: overlapping(centres, centres, low[:2] - 2 * spacing, high[:2] + 2 * spacing))
        nodes = self._rim(mesh, triangles, spacing).plus(grid_points(mesh, triangles, spacing, blocks))
        return spacing, nodes.select(stop.holds(nodes.points))

    def _rim(self, mesh: NavMesh, triangles: Ints, spacing: float = 0.0) -> NavPoints:
        walls = mesh.walls[np.isin(mesh.walls // 3, triangles)]
        rim = points_along_boundary(mesh, walls, 2 * (spacing or self.spacing))
        return rim.select(self._within(rim.points))

    def _within(self, points: Floats, margin: float = 0.0) -> Mask:
        """Whether each point is in the ellipse that a walk of `limit` metres can reach, widened by `margin`."""
        within: Mask = lengths(points[:, None, :2] - self._foci).sum(axis=1) <= self._limit + 2 * margin
        return within

    def _grid(self, triangles: Ints) -> tuple[float, NavPoints]:
        """The spacing that gives up to about `MOST_GRID_NODES` nodes within the limit, and those nodes."""

        def grid(spacing: float) -> NavPoints:
            nodes = grid_points(
                self._mesh, triangles, spacing, Blocks(16, lambda centres: self._within(centres, 12 * spacing))
            )
            return nodes.select(self._within(nodes.points))

        trial = max(math.sqrt(min(self._mesh.areas[triangles].sum(), self._limit**2) / MOST_GRID_NODES), FINEST_SPACING)
        spacing = max(trial * math.sqrt(len(grid(trial).points) / MOST_GRID_NODES), FINEST_SPACING)
        return spacing, grid(spacing)

    def _fine_grid(self, triangles: Ints, watched: Floats) -> tuple[float, NavPoints]:
        """A finer spacing, and its nodes near the `watched` points."""
        near = BoxIndex(watched - 2 * self.spacing, watched + 2 * self.spacing)

        def wanted(centres: Floats) -> Mask:
            return np.bincount(near.pairs(centres)[0], minlength=len(centres)) > 0

        def grid(spacing: float) -> NavPoints:
            return grid_points(self._mesh, triangles, spacing, Blocks(round(self.spacing / spacing), wanted))

        spacing = self.spacing * min(math.sqrt(len(grid(self.spacing).points) / MOST_FINE_NODES), 1)
        spacing = max(spacing, FINEST_SPACING, self.spacing / 16)
        return spacing, grid(spacing)

    def _neighbours(self, navigator: Navigator, nodes: NavPoints, first: int = 0, spacing: float = 0.0) -> Ints:
        """The steps (n, 2), both ways, between the pairs of `nodes` of which the later is number `first` or after."""
        points, reach = nodes.points, LONGEST_STEP * (spacing or self.spacing)
        index, found = BoxIndex(points - reach, points + reach), [np.zeros((0, 2), np.intp)]
        for some in batches(len(points), 4096):
            one, other = index.pairs(points[some])
            one = one + some.start
            offset = points[other] - points[one]
            near = (
                (one < other) & (other >= first) & (lengths(offset[:, :2]) <= reach) & (abs(offset[:, 2]) <= 4 * reach)
            )
            one, other = one[near], other[near]
            perched = nodes.triangles[one] < 0, nodes.triangles[other] < 0
            joined = perched[0] & perched[1] & (lengths(points[other] - points[one]) <= navigator.agent.cell_size)
            on = ~(perched[0] | perched[1])
            joined[on] = trace(navigator.mesh, nodes.select(one[on]), points[other[on]]).reached
            found.append(np.column_stack([one[joined], other[joined]]))
        pairs = np.concatenate(found)
        return np.concatenate([pairs, pairs[:, ::-1]])


def _fixed_floor_reached(floors: RouteFloors, start: RouteEnd) -> Ints:
    """The triangles of the fixed floor that a walker can get to from the start, or from beside any stop."""
    walker, mesh, agent = floors.walker, floors.walker.navigator.mesh, floors.walker.navigator.agent
    origins, margin = [start.point] if start.stop == FIXED else [], max(agent.leap, agent.drop) * walker.jumps
    for stop in floors.stops:
        beside = np.flatnonzero(overlapping(mesh.low, mesh.high, stop.low.min(0) - margin, stop.high.max(0) + margin))
        beside = beside[np.argsort(-mesh.areas[beside], kind="stable")]
        middles = mesh.corners[beside[np.unique(mesh.islands[beside], return_index=True)[1]]].mean(axis=1)
        origins += [walker.snap(middle[None]) for middle in middles]
    reached = [walker.navmesh_reached(origin) for origin in origins if origin.triangles[0] >= 0]
    triangles: Ints = np.unique(np.concatenate([np.zeros(0, np.intp), *reached]))
    return triangles


def _located(points: Floats, navigator: Navigator) -> tuple[Ints, NavPoints]:
    """The indices of the points that are on a navmesh, and those points on it."""
    finite = np.flatnonzero(np.isfinite(points[:, 0]))
    snapped = navigator.snap(points[finite])
    offsets = snapped.points - points[finite]
    on = (
        (snapped.triangles >= 0)
        & (lengths(offsets[:, :2]) <= SAME_FLOOR)
        & (abs(offsets[:, 2]) <= navigator.agent.climb)
    )
    return finite[on], snapped.select(on)
