"""Walkers: how a route or a rule gets about, in its stance and with or without moves."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, batches, least_by_key, vec3
from ..result import Gap, Move
from .baking.grid import LOW, PERCH, STANDING
from .closest_walk import ClosestWalk, thinned, together, walks_at_most
from .gaps import Gaps
from .mesh import NavPoints
from .navigation import Navigation
from .player.connections import LINK, Connections
from .player.missing_move import with_missing_move
from .player.playable import PlayableFloor
from .player.ways import Way, connection_costs, find_way, on_navmesh_of
from .search import shortest_walks
from .zones import ZoneFloor, walk_between

# The points of a zone that stand for it in a search to many places.
POINTS_PER_ZONE = 24
STARTS_AT_ONCE = 16


class Walker:
    """Walks on the navmesh for standing, or else on that for a `crouch`, and takes links.

    Its navmesh points are those of its own `snap` and `zone`.
    """

    jumps = False

    def __init__(self, navigation: Navigation, crouch: bool) -> None:
        self.navigation, self.crouch = navigation, crouch
        self.navigator = navigation.of_stance("crouch" if crouch else "stand")
        self._gaps, self._known = Gaps(self.navigator), dict[tuple[int, ...], Gap]()

    def snap(self, points: Floats | list[Vec3]) -> NavPoints:
        return self.navigator.snap(points)

    def zone(self, zone: ZoneFloor, playable: PlayableFloor) -> ZoneFloor:
        """The part of a zone's floor that it can use."""
        navigator = self.navigator
        if navigator is self.navigation.standing:
            return zone.only(zone.kinds == STANDING)
        own = ZoneFloor(zone.zone, navigator.mesh, navigator.agent)
        return own.only(playable.holds_on(navigator)[own.triangles])

    def reaches(self, triangles: Ints, ends: NavPoints) -> Mask:
        """Whether any way leads to each end from any of the triangles. Those of -1 lead nowhere."""
        return self.navigator.graph.reaches(triangles, ends, sound=False)

    def ways(self, starts: NavPoints, ends: NavPoints) -> Iterator[Way | None]:
        """For each start and its end, the shortest way, or None."""
        return (None if walk is None else Way(walk) for walk in shortest_walks(self.navigator.graph, starts, ends))

    def closest(self, start: ZoneFloor | NavPoints, end: ZoneFloor | NavPoints) -> ClosestWalk | None:
        """The shortest way from any of one zone or set of points to any of another, or None."""
        return walk_between(start, end, self.navigator, sound=False)

    def at_most(
        self, starts: Sequence[ZoneFloor | NavPoints], ends: Sequence[ZoneFloor | NavPoints]
    ) -> Iterator[Floats]:
        """For each start, the metres of some way to each end, or infinity. It is close to the shortest.

        It searches once from each start, and only from a few points of a zone.
        """
        goals = [self._few_points(end) for end in ends]
        for some in batches(len(starts), STARTS_AT_ONCE):
            yield from self._at_most([self._few_points(start) for start in starts[some]], goals)

    def gap(self, start: NavPoints, end: NavPoints) -> Gap:
        """The gap between two single points that no way joins. It caches, since many routes may fail at one."""
        floor = self.navigation.floor
        here, there = (floor.islands_at(self.on_floor(point)) for point in (start, end))
        if not (len(here) and len(there)):
            return self._gaps.between(start, end)
        if (key := (*here.tolist(), *there.tolist())) not in self._known:
            gap = self._plain_gap(start, end)
            self._known[key] = with_missing_move(gap, here, there, floor, crouch=self.crouch, jumps=self.jumps)
        return self._known[key]

    def on_floor(self, points: NavPoints) -> NavPoints:
        """Its navmesh points as points on all the floor of a player."""
        return points if self.navigator is self.navigation.standing else self.navigation.floor.nearest(points.points)

    def on_navmesh(self, points: NavPoints) -> NavPoints:
        """Its navmesh points as points on the navmesh of `navigator`. Those on a perch are off that."""
        return points

    def navmesh_reached(self, start: NavPoints) -> Ints:
        """The triangles of the navmesh of `navigator` that it can get to from a point."""
        graph, islands = self.navigator.graph, self.navigator.mesh.islands
        return np.flatnonzero(np.isin(islands, list(graph.islands_from(int(islands[start.triangles[0]]), sound=False))))

    @cached_property
    def connections(self) -> Connections | None:
        """The moves and steps that it may take, with their ends on the navmesh of `navigator`, or off it on a perch."""
        return None

    def moves_along(self, polyline: Floats) -> dict[int, Move]:
        """By the index of each leg of a polyline that is a move, that move."""
        return {}

    def _plain_gap(self, start: NavPoints, end: NavPoints) -> Gap:
        return self._gaps.between(start, end)

    def _at_most(self, starts: list[NavPoints], ends: list[NavPoints]) -> Iterator[Floats]:
        yield from walks_at_most(self.navigator.graph, starts, ends)

    def _few_points(self, place: ZoneFloor | NavPoints) -> NavPoints:
        return thinned(place.mesh, place.boundary_points, POINTS_PER_ZONE)[0] if isinstance(place, ZoneFloor) else place


class Jumper(Walker):
    """A walker that also makes moves, and stands on perches. Its navmesh points are on all the floor of a player."""

    jumps = True

    def __init__(self, navigation: Navigation, crouch: bool) -> None:
        super().__init__(navigation, crouch)
        self._floor, self._graph = navigation.floor, navigation.floor.graph(crouch=crouch)
        self._costs = connection_costs(self._floor, self._floor.usable(crouch=crouch))

    def snap(self, points: Floats | list[Vec3]) -> NavPoints:
        return self._floor.nearest(points) if self.crouch else self._floor.snap(points, crouch=False)

    def zone(self, zone: ZoneFloor, playable: PlayableFloor) -> ZoneFloor:
        return zone.only((zone.kinds != LOW) | self.crouch)

    def reaches(self, triangles: Ints, ends: NavPoints) -> Mask:
        islands, reached = self._floor.mesh.islands, ends.triangles >= 0
        reached[reached] = self._graph.reached_from(islands[triangles[triangles >= 0]])[self._floor.islands_at(ends)]
        return reached

    def ways(self, starts: NavPoints, ends: NavPoints) -> Iterator[Way | None]:
        walks = super().ways(self.on_navmesh(starts), self.on_navmesh(ends))
        for index, walk in enumerate(walks):
            way = self._way(starts.select(slice(index, index + 1)), ends.select(slice(index, index + 1)))
            yield min(filter(None, (walk, way)), key=lambda own: round(own.length, 6), default=None)

    def closest(self, start: ZoneFloor | NavPoints, end: ZoneFloor | NavPoints) -> ClosestWalk | None:
        walk = None
        if not self.crouch:
            own = [_standing_part(each, self._floor.kinds) for each in (start, end)]
            walk = super().closest(*own) if all(len(each.triangles) for each in own) else None
        way = self._way(*(self._entrances(each, other) for each, other in ((start, end), (end, start))))
        if way is None or (walk and walk.length <= way.length):
            return walk
        return ClosestWalk(way.length, self.snap(way.polyline[:1]), self.snap(way.polyline[-1:]))

    def on_floor(self, points: NavPoints) -> NavPoints:
        return points

    def on_navmesh(self, points: NavPoints) -> NavPoints:
        return on_navmesh_of(self.navigator, points, self._floor)

    def navmesh_reached(self, start: NavPoints) -> Ints:
        reached = self._graph.reached_from(self._floor.islands_at(start))
        return np.flatnonzero(PlayableFloor(self._floor, reached.tobytes()).holds_on(self.navigator))

    @cached_property
    def connections(self) -> Connections:
        own = self._floor.connections
        perched = (self._floor.kinds[own.triangles] == PERCH).any(axis=1)
        own = own.select(np.isfinite(self._costs) & (perched | (own.kinds != LINK) & ~self._floor.seams))
        ends = self.on_navmesh(NavPoints(own.ends.reshape(-1, 3), own.triangles.ravel()))
        return own._replace(ends=ends.points.reshape(-1, 2, 3), triangles=ends.triangles.reshape(-1, 2))

    def moves_along(self, polyline: Floats) -> dict[int, Move]:
        legs = enumerate(zip(map(vec3, polyline[:-1]), map(vec3, polyline[1:]), strict=True))
        return {leg: self.connections.move(self._moves[ends]) for leg, ends in legs if ends in self._moves}

    @cached_property
    def _moves(self) -> dict[tuple[Vec3, Vec3], int]:
        ends, moves = self.connections.ends.tolist(), np.flatnonzero(self.connections.kinds >= 0).tolist()
        return {(tuple(ends[index][0]), tuple(ends[index][1])): index for index in moves}

    def _way(self, starts: NavPoints, ends: NavPoints) -> Way | None:
        starts, ends = starts.select(starts.triangles >= 0), ends.select(self.reaches(starts.triangles, ends))
        if not len(ends.points):
            return None
        return find_way(self.navigation.rough_ways, starts, ends, self._costs, self._floor, self.navigator)

    def _at_most(self, starts: list[NavPoints], ends: list[NavPoints]) -> Iterator[Floats]:
        goals, owner = together(ends)
        on_navmesh = self.on_navmesh(goals)
        walks = super()._at_most(
            [self.on_navmesh(own) for own in starts], [on_navmesh.select(owner == end) for end in range(len(ends))]
        )
        for start, walked in zip(starts, walks, strict=True):
            if (reached := self.reaches(start.triangles, goals)).any():
                origins = start.select(start.triangles >= 0)
                costs = self.navigation.rough_ways.costs_to(origins, goals.select(reached), owner[reached], self._costs)
                yield np.minimum(walked, least_by_key(owner[reached], costs, len(ends)))
            else:
                yield walked

    def _entrances(self, place: ZoneFloor | NavPoints, other: ZoneFloor | NavPoints) -> NavPoints:
        """The points of a place at which a way to or from the `other` may end."""
        if not isinstance(place, ZoneFloor):
            return place
        others = other.boundary_points if isinstance(other, ZoneFloor) else other
        inside = place.under(np.concatenate([self._floor.connections.ends.reshape(-1, 3), others.points]))
        return place.boundary_points.plus(inside)

    def _plain_gap(self, start: NavPoints, end: NavPoints) -> Gap:
        floor = self._floor
        return floor.gap(floor.islands_at(start), floor.islands_at(end), self.navigator, crouch=self.crouch)


def _standing_part(place: ZoneFloor | NavPoints, kinds: Ints) -> ZoneFloor | NavPoints:
    """The part of a place that is on the standing navmesh."""
    standing = kinds[place.triangles] == STANDING
    return place.only(standing) if isinstance(place, ZoneFloor) else place.select(standing)
