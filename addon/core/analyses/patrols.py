"""The walks between the points of each patrol, and whether its keys still follow them.

They are found on the floor of the level without what is animated, so they are the same in every frame.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Vec3, along, interpolated, lengths
from ..cache import Cache
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.navigation import Navigation
from ..navigation.walkers import Walker
from ..progress import Progress, Work
from ..result import RouteResult
from ..routes.walks import shortest_routes
from ..snapshot import PATROL_WARNING, BakeWarning, Patrol

# Metres. A walk that stays this close to the keyed one is the same, so that an edit nearby does not rewrite the keys.
SAME_WALK = 0.05
# Metres above and below a point that was moved at which a floor is looked for.
_HEIGHTS = np.append(0.0, np.arange(-15, 16, 1.5))


class PatrolPlan(NamedTuple):
    """The corners of each walk of a patrol; none for one that cannot be walked, which `problem` then names."""

    walks: tuple[tuple[Vec3, ...], ...] = ()
    problem: str = ""
    as_keyed: bool = True


class _StillCache(Cache):
    """The cache of the navmesh without what is animated. In the bake's own, the two would replace each other."""


def patrols(context: BakeContext) -> Work[dict[str, PatrolPlan]]:
    """The plan of each patrol by its walker's name, with a warning for each whose keys are out of date."""
    snapshot, plans = context.snapshot, {}
    navigation = context.navigation
    if snapshot.animated_parts and any(patrol.stops for patrol in snapshot.patrols):
        own = context.cache.call(_StillCache)
        own.start_bake()
        still = own.call(_without, context.collisions.first, snapshot.animated_parts)
        navigation = yield from context.navigation_of(still, own)
        own.finish_bake()
    for done, patrol in enumerate(snapshot.patrols):
        yield Progress(done / len(snapshot.patrols))
        stops = context.cache.call(_landed, navigation, patrol) if patrol.outdated else patrol.stops
        routes = [context.cache.call(_walk, navigation, *ends) for ends in pairwise(stops)]
        plan = plans[patrol.name] = _plan(patrol, routes)
        if cause := plan.problem or patrol.outdated or ("" if plan.as_keyed else "The level has changed along it."):
            message = f'The keys of "{patrol.name}" do not follow its patrol, and were baked as they are. {cause}'
            context.warnings.append(BakeWarning(PATROL_WARNING, patrol.name, message))
    return plans


def _without(collision: Collision, left_out: frozenset[tuple[str, str]]) -> Collision:
    parts = (batch.parts[at] for batch, present in collision.store.batches() for at in np.flatnonzero(present))
    return collision.only([part for part in parts if (part.name, part.source) not in left_out])


def _landed(navigation: Navigation, patrol: Patrol) -> tuple[Vec3, ...]:
    """The stops, with each that is off the floor moved straight up or down onto one, if there is any.

    A drag in a slanting view also changes a point's height. Of several floors, that of the keyed walk is the likeliest.
    """
    keyed, landed = [corner for walk in patrol.keyed for corner in walk], []
    standing = navigation.standing
    walked = standing.snap(keyed[:1] or patrol.stops).triangles
    for stop in patrol.stops:
        tried = standing.snap(stop + _HEIGHTS[:, None] * (0, 0, 1))
        # Not onto the roof over a block that it is inside.
        usable = standing.graph.reaches(walked, tried, sound=False) if (walked >= 0).any() else tried.triangles >= 0
        floors = tried.points[usable, 2]
        if tried.triangles[0] < 0 and len(floors):
            usual = min(keyed, key=lambda corner: math.dist(corner[:2], stop[:2]), default=stop)[2]
            landed.append((*stop[:2], float(floors[abs(floors - usual).argmin()])))
        else:
            landed.append(stop)
    return tuple(landed)


def _walk(navigation: Navigation, start: Vec3, end: Vec3) -> RouteResult:
    return next(shortest_routes([RouteResult("", "off_navmesh", start, end)], Walker(navigation, crouch=False), 1.0))


def _plan(patrol: Patrol, routes: Sequence[RouteResult]) -> PatrolPlan:
    if patrol.problem:
        return PatrolPlan((), patrol.problem, False)
    walks = tuple(route.corners or () for route in routes)
    for route, (first, second) in zip(routes, pairwise(patrol.numbers), strict=True):
        if route.gap:
            return PatrolPlan(walks, f"No walk joins points {first} and {second}. {route.gap.message}", False)
        if not route.corners:
            number = first if "start" in route.message.partition(".")[0] else second
            return PatrolPlan(walks, f"Point {number} is not on the walkable floor.", False)
    return PatrolPlan(walks, "", len(walks) == len(patrol.keyed) and all(map(_is_same, walks, patrol.keyed)))


def _is_same(first: Sequence[Vec3], second: Sequence[Vec3]) -> bool:
    """Whether two polylines are close together at every share of their lengths."""
    lines = [np.array(line) for line in (first, second)]
    shares = [walked / max(walked[-1], 1e-9) for walked in map(along, lines)]
    at = np.concatenate(shares)
    one, other = (interpolated(at, own, line) for own, line in zip(shares, lines, strict=True))
    return bool(lengths(one - other).max() <= SAME_WALK)
