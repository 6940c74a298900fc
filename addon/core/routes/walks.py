"""The shortest walk between two points as a route, or the reason why there is none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, along, lengths, unit, vec3
from ..navigation.gaps import Gaps
from ..navigation.mesh import NavPoints
from ..navigation.navigator import Navigator
from ..navigation.search import shortest_walks
from ..result import RouteResult

# Metres, and radians: a shorter leg or a slighter bend does not make a corner.
LEAST_LEG, LEAST_BEND = 1e-4, 1e-5


def completed_route(route: RouteResult, polyline: Floats, speed: float) -> RouteResult:
    """`route` marked complete, with the corners, length and time of a walk along the polyline."""
    inner = polyline[1:-1][lengths(np.diff(polyline[:-1], axis=0)) > LEAST_LEG]
    corners = np.concatenate([polyline[:1], inner[lengths(inner - polyline[-1]) > LEAST_LEG], polyline[-1:]])
    bends = lengths(np.diff(unit(np.diff(corners, axis=0)), axis=0)) > LEAST_BEND
    corners = corners[np.concatenate([[True], bends, [True]])]
    length, length_xy = (float(along(points)[-1]) for points in (corners, corners[:, :2]))
    points = tuple((x, y, z) for x, y, z in corners.tolist())
    return replace(route, status="complete", length=length, length_xy=length_xy, seconds=length / speed, corners=points)


def shortest_routes(
    blanks: Sequence[RouteResult], starts: NavPoints, ends: NavPoints, navigator: Navigator, gaps: Gaps, speed: float
) -> Iterator[RouteResult]:
    """Each of `blanks` filled in with its shortest walk, or why it has none. `starts` and `ends` are snapped."""
    for index, (blank, polyline) in enumerate(zip(blanks, shortest_walks(navigator.graph, starts, ends), strict=True)):
        start, end = starts.select(slice(index, index + 1)), ends.select(slice(index, index + 1))
        if polyline is not None:
            yield completed_route(blank, polyline, speed)
        elif off := [word for word, point in (("start", start), ("end", end)) if point.triangles[0] < 0]:
            message = f"Its {' and its '.join(off)} {'is' if len(off) == 1 else 'are'} not on the navmesh."
            yield replace(blank, status="off_navmesh", message=message)
        else:
            gap = gaps.between(start, end)
            where = ", ".join(f"{round(value, 1) + 0.0:g}" for value in vec3(np.add(gap.start, gap.end) / 2))
            message = f"No walk joins its ends. Their floors come closest at ({where}), where {gap.message}."
            yield replace(
                blank, status="unreachable", message=message, gap=replace(gap, message=_sentence(gap.message))
            )


def _sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."
