"""The shortest walk between two points as a route, or the reason why there is none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Vec3, along, lengths, unit, vec3
from ..navigation.baking.grid import LOW, PERCH
from ..navigation.player.ways import Way
from ..navigation.walkers import Walker
from ..result import Gap, RouteResult

# Metres, and radians: a shorter leg or a slighter bend does not make a corner.
LEAST_LEG, LEAST_BEND = 1e-4, 1e-5


def completed_route(route: RouteResult, way: Way, speed: float) -> RouteResult:
    """`route` marked complete, with the corners, moves, length and time of a way."""
    fixed = {end for move in way.moves for end in (move.start, move.end)}
    cuts = [at for at, point in enumerate(way.polyline[1:-1].tolist(), 1) if tuple(point) in fixed] if fixed else []
    pieces = (_corners(way.polyline[first : last + 1]) for first, last in pairwise([0, *cuts, len(way.polyline) - 1]))
    corners = np.concatenate([way.polyline[:1], *(piece[1:] for piece in pieces)])
    if fixed:
        corners = corners[np.append(True, np.diff(corners, axis=0).any(axis=1))]
    length, length_xy = (float(along(points)[-1]) for points in (corners, corners[:, :2]))
    points = tuple((x, y, z) for x, y, z in corners.tolist())
    found = replace(route, status="complete", length=length, length_xy=length_xy, seconds=length / speed)
    return replace(found, corners=points, moves=way.moves)


def _corners(polyline: Floats) -> Floats:
    """The ends of a polyline, and the points at which it bends."""
    inner = polyline[1:-1][lengths(np.diff(polyline[:-1], axis=0)) > LEAST_LEG]
    corners = np.concatenate([polyline[:1], inner[lengths(inner - polyline[-1]) > LEAST_LEG], polyline[-1:]])
    bends = lengths(np.diff(unit(np.diff(corners, axis=0)), axis=0)) > LEAST_BEND
    kept: Floats = corners[np.concatenate([[True], bends, [True]])]
    return kept


def shortest_routes(blanks: Sequence[RouteResult], walker: Walker, speed: float) -> Iterator[RouteResult]:
    """Each of `blanks` filled in with its shortest way, or why it has none."""
    starts, ends = walker.snap([blank.start for blank in blanks]), walker.snap([blank.end for blank in blanks])
    for index, (blank, way) in enumerate(zip(blanks, walker.ways(starts, ends), strict=True)):
        start, end = starts.select(slice(index, index + 1)), ends.select(slice(index, index + 1))
        if way is not None:
            yield completed_route(blank, way, speed)
        elif off := [word for word, point in (("start", start), ("end", end)) if point.triangles[0] < 0]:
            message = f"Its {' and its '.join(off)} {'is' if len(off) == 1 else 'are'} not on the navmesh."
            message += other_floor([getattr(blank, word) for word in off], walker)
            yield replace(blank, status="off_navmesh", message=message)
        else:
            yield unreachable_route(blank, walker.gap(start, end), "No walk joins its ends. Their floors come closest")


def unreachable_route(route: RouteResult, gap: Gap, opening: str) -> RouteResult:
    """`route` marked unreachable, with a message that goes on from `opening` to say where the gap is and why."""
    where = ", ".join(f"{round(value, 1) + 0.0:g}" for value in vec3(np.add(gap.start, gap.end) / 2))
    message = f"{opening} at ({where}), where {gap.message}."
    return replace(route, status="unreachable", message=message, gap=replace(gap, message=_sentence(gap.message)))


def other_floor(points: list[Vec3], walker: Walker) -> str:
    """A sentence if any of the points, which are off a walker's floor, is on crouch-high floor or on a perch."""
    floor = walker.navigation.floor
    triangles = floor.snap(points).triangles
    kinds = floor.kinds[triangles[triangles >= 0]]
    if LOW in kinds and not walker.crouch:
        return " Only a crouch fits there: set the stance to crouch."
    return " That is a perch, which only a move gets to: turn on jumps." if PERCH in kinds and not walker.jumps else ""


def _sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."
