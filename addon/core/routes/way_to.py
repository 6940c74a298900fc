"""How a player gets to a spot, from any start."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Vec3, vec3
from ..navigation.baking.grid import LOW
from ..navigation.mesh import NavPoints
from ..navigation.navigation import Navigation
from ..navigation.no_floor import no_floor_causes
from ..navigation.player.connections import LINK
from ..navigation.player.missing_move import with_missing_move
from ..navigation.player.playable import PlayableFloor
from ..navigation.player.ways import connection_costs, exact_way
from ..navigation.starts import Starts
from ..result import RouteResult
from ..wording import plural, series
from .walks import completed_route, unreachable_route

# Metres that a player would sooner walk than make one more move, or crouch once more.
DETOUR = 1000.0


@dataclass(frozen=True, eq=False)
class WaysFromStarts:
    """Finds ways over the playable floor that begin at any of its starts."""

    navigation: Navigation
    playable: PlayableFloor
    starts: Starts
    speed: float

    def to(self, point: Vec3) -> RouteResult:
        """The way with the fewest moves, and a message that describes it or says why there is none."""
        floor, starts = self.playable.whole, self.starts.points
        blank, goal = RouteResult("", "off_navmesh", point, point), floor.nearest([point])
        if goal.triangles[0] < 0 or not len(starts.points):
            (cause,) = no_floor_causes(np.array([point], float), floor.standing)
            return replace(blank, message=f"No player can stand here: {cause or 'there is no floor'}.")
        own = floor.connections
        costs = connection_costs(floor, floor.usable(), DETOUR) + DETOUR / 2 * own.crouched
        reached = floor.graph().reached_from(floor.islands_at(starts))[floor.islands_at(goal)].any()
        if not (rough := self.navigation.rough_ways.find(starts, goal, costs) if reached else None):
            return self._none(replace(blank, status="unreachable"), goal)
        taken = rough.connections[rough.connections >= 0]
        crouches = bool(own.crouched[taken].any() or LOW in floor.kinds[[*own.triangles[taken, 0], *goal.triangles]])
        navigator = self.navigation.of_stance("crouch" if crouches else "stand")
        way = exact_way(rough, starts, goal, costs, floor, navigator)
        route = completed_route(replace(blank, start=vec3(way.polyline[0])), way, self.speed)
        means = [plural(count, kind) for kind, count in Counter(move.kind for move in way.moves).items()]
        means += ["a link"] * bool((own.kinds[taken] == LINK).any()) + ["a crouch"] * crouches
        how = series(means)
        start = f'"{name}"' if (name := self.starts.names[way.start]) else "the guessed start"
        message = f"A player gets here from {start} in {way.length:.1f} m, {f'with {how}' if how else 'on foot'}."
        return replace(route, message=message)

    def _none(self, blank: RouteResult, goal: NavPoints) -> RouteResult:
        floor = self.playable.whole
        if self.playable.holds[goal.triangles[0]]:
            return replace(blank, message="A player gets here only once a door or a lift has moved.")
        here, there = floor.islands_at(self.starts.points), floor.islands_at(goal)
        gap = floor.gap(here, there, floor.standing, crouch=True)
        gap = with_missing_move(gap, here, there, floor, crouch=True, jumps=True)
        return unreachable_route(blank, gap, "No player gets here. The playable floor comes closest")
