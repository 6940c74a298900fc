"""The shortest walk from any of many points on the navmesh to any of many others."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, first_of_each, least_by_key, lengths
from .graph import WalkGraph
from .mesh import NO_NAV_POINTS, NavMesh, NavPoints
from .search import walks_within

# Every start is walked to every end, so long lists are thinned for a first look.
MOST_POINTS = 200


class ClosestWalk(NamedTuple):
    """The length in metres of the shortest walk between two sets of points, and the point of each that it joins."""

    length: float
    start: NavPoints
    end: NavPoints


def closest_walk(graph: WalkGraph, starts: NavPoints, ends: NavPoints, *, sound: bool) -> ClosestWalk | None:
    """The shortest walk from any of `starts` to any of `ends`, or None if there is none."""
    starts, ends = _joined(graph, starts, ends, sound)
    if not len(starts.points):
        return None
    if len(starts.points) <= MOST_POINTS and len(starts.points) * len(ends.points) <= MOST_POINTS**2:
        return _best(graph, starts, ends, sound)
    (few_starts, start_spacing), (few_ends, end_spacing) = (
        thinned(graph.mesh, own, MOST_POINTS) for own in (starts, ends)
    )
    rough = _best(graph, few_starts, few_ends, sound)
    near_starts, near_ends = _near(starts, rough.start, start_spacing), _near(ends, rough.end, end_spacing)
    return _best(graph, near_starts, near_ends, sound)


def walks_at_most(graph: WalkGraph, starts: Sequence[NavPoints], ends: Sequence[NavPoints]) -> Floats:
    """The metres (starts, ends) of a walk between each two sets of points, or infinity. It searches once from each."""
    goals, owner = together(ends)
    wanted = [graph.reaches(own.triangles, goals, sound=False) for own in starts]
    found, left = np.full((len(starts), len(ends)), np.inf), [index for index, own in enumerate(wanted) if own.any()]
    furthest = [lengths(goals.points[wanted[index]] - starts[index].points[0]).max() for index in left]
    cutoffs = 1.5 * np.array(furthest) + 1
    while left:
        origins, places = together([starts[index] for index in left])
        for index, walks in zip(
            left, walks_within(graph, origins, cutoffs, goals, sound=False, places=places), strict=True
        ):
            found[index] = least_by_key(owner[walks.goals], walks.lengths, len(ends))
        again = [np.isinf(found[index, owner[wanted[index]]]).any() for index in left]
        left, cutoffs = list(compress(left, again)), cutoffs[again] * 3
        assert np.isfinite(cutoffs).all()
    return found


def together(places: Sequence[NavPoints]) -> tuple[NavPoints, Ints]:
    """The points of all the places that are on the navmesh, and the index of each one's place."""
    points = NavPoints(*map(np.concatenate, zip(NO_NAV_POINTS, *places, strict=True)))
    place = np.arange(len(places)).repeat([len(own.points) for own in places])
    return points.select(points.triangles >= 0), place[points.triangles >= 0]


def _joined(graph: WalkGraph, starts: NavPoints, ends: NavPoints, sound: bool) -> tuple[NavPoints, NavPoints]:
    """The starts from which a walk leads to some end, and the ends to which one leads from some start."""
    starts, ends = starts.select(starts.triangles >= 0), ends.select(ends.triangles >= 0)
    from_islands, to_islands = graph.mesh.islands[starts.triangles], graph.mesh.islands[ends.triangles]
    wanted = set(to_islands.tolist())
    reached = {island: graph.islands_from(island, sound=sound) & wanted for island in set(from_islands.tolist())}
    return (
        starts.select(np.isin(from_islands, [island for island, others in reached.items() if others])),
        ends.select(np.isin(to_islands, [other for others in reached.values() for other in others])),
    )


def _best(graph: WalkGraph, starts: NavPoints, ends: NavPoints, sound: bool) -> ClosestWalk:
    """The shortest walk over all pairs. One must exist, since the cut-off grows until one is found."""
    cutoff = 1.5 * float(lengths(starts.points[:, None] - ends.points).min()) + 1
    while True:
        found = walks_within(graph, starts, np.full(len(starts.points), cutoff), ends, sound=sound)
        best = [
            (float(walks.lengths.min()), start, int(walks.goals[walks.lengths.argmin()]))
            for start, walks in enumerate(found)
            if len(walks.goals)
        ]
        if best:
            length, start, end = min(best)
            return ClosestWalk(length, starts.select(slice(start, start + 1)), ends.select(slice(end, end + 1)))
        cutoff *= 3
        assert math.isfinite(cutoff)


def thinned(mesh: NavMesh, every: NavPoints, most: int) -> tuple[NavPoints, float]:
    """About `most` of the points, one for each island in each cell of a grid, and the cell's size."""
    islands, size = mesh.islands[every.triangles], 0.1
    most += len(np.unique(islands))
    while (
        len(kept := first_of_each(np.column_stack([(every.points - every.points.min(axis=0)) // size, islands]))) > most
    ):
        size *= 1.5
    return every.select(kept), size


def _near(every: NavPoints, centre: NavPoints, spacing: float) -> NavPoints:
    """`centre`, and the nearest of the points within three spacings of it."""
    distance = lengths(every.points - centre.points)
    nearest = np.argsort(distance, kind="stable")[:MOST_POINTS]
    return every.select(nearest[distance[nearest] <= 3 * spacing]).plus(centre)
