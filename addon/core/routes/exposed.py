"""The stretches of a route on which the walker is seen, setting out in the first frame."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Mask, along, interpolated, true_runs, vec3
from ..result import RouteResult
from .walk_detector import SAMPLE_SPACING, WalkDetector

MOST_SAMPLES = 20_000


def with_exposure(routes: Sequence[RouteResult], detector: WalkDetector) -> list[RouteResult]:
    """The routes with their exposed stretches, length and seconds filled in. All must be complete."""
    if not detector.tracks:
        return [replace(route, exposed_length=0.0, exposed_seconds=0.0) for route in routes]
    speed, times = detector.speed, detector.times
    cuts = [
        np.linspace(0, route.length or 0, min(int((route.length or 0) / SAMPLE_SPACING), MOST_SAMPLES) + 2)
        for route in routes
    ]
    middles = [(own[:-1] + own[1:]) / 2 for own in cuts]
    points = np.concatenate([_bodies_at(route, own) for route, own in zip(routes, middles, strict=True)])
    frames = np.searchsorted((times[:-1] + times[1:]) / 2, np.concatenate(middles) / speed)
    seen = np.split(detector.causes_at(points, frames) >= 0, np.cumsum([len(own) for own in middles])[:-1])
    return [_with_stretches(route, own, mask, speed) for route, own, mask in zip(routes, cuts, seen, strict=True)]


def _points_at(route: RouteResult, distances: Floats) -> Floats:
    corners = np.array(route.corners)
    return interpolated(distances, along(corners), corners)


def _bodies_at(route: RouteResult, distances: Floats) -> Floats:
    """Where the walker's feet are at some distances along a route: in a move, as high as they get."""
    points, corners = _points_at(route, distances), route.corners or ()
    tops, bends = {(move.start, move.end): move.top for move in route.moves}, along(np.array(corners))
    for leg, ends in enumerate(pairwise(corners)) if tops else ():
        if ends in tops:
            points[(distances > bends[leg]) & (distances < bends[leg + 1]), 2] = tops[ends]
    return points


def _with_stretches(route: RouteResult, cuts: Floats, seen: Mask, speed: float) -> RouteResult:
    """The route with its exposure. `cuts` are metres along it, and `seen` has an entry between each two."""
    spans = cuts[true_runs(seen)]
    bends = along(np.array(route.corners))
    stretches = (np.concatenate([[start], bends[(bends > start) & (bends < end)], [end]]) for start, end in spans)
    exposed = tuple(tuple(map(vec3, _points_at(route, distances))) for distances in stretches)
    length = float((spans[:, 1] - spans[:, 0]).sum())
    return replace(route, exposed=exposed, exposed_length=length, exposed_seconds=length / speed)
