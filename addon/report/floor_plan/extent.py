"""Finds the rectangles that the floor plan shows, leaving out a 2 km ground plane or an object lost 40 km away."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.geometry.batch import PartBatch
from ...core.result import Result

_MOST_POINTS = 60_000
# Metres. Geometry beyond an empty stretch longer than this, and than the level's width so far, is left out.
_EMPTY_STRETCH = 60.0
# Metres. A playable floor that is wider is cut down to where the geometry is, and the map may open on the markers.
_VAST = 240.0
# It does if the level is this many times wider than they are.
_MUCH_WIDER = 4.0
_MOST_REACH = 40.0
# Metres. It takes in the walls, which stand the agent's radius beyond the floor.
_MARGIN = 1.5
# A level narrower than this has next to no geometry, so the map frames the markers and their senses instead.
_NARROWEST = 8.0


class Extent(NamedTuple):
    """Three rectangles, each (2, 2): its lowest and highest X and Y, in metres.

    `level` goes round the playable floor and the markers, and `whole` round the scenery too. The page's map shows
    `opening` at first.
    """

    level: Floats
    opening: Floats
    whole: Floats


def level_extent(floor: Floats, scenery: PartBatch, result: Result) -> Extent:
    """The extent of a level, from its `scenery` and the triangles (n, 3, 3) of its playable `floor`."""
    markers, floor = _points_of_interest(result)[:, :2], floor[..., :2].reshape(-1, 2)
    count = scenery.copies.size.sum()
    geometry = scenery.corners(np.arange(0, count, count * 3 // _MOST_POINTS + 1))[..., :2].reshape(-1, 2)
    if len(markers):
        seeds = markers = _cluster(markers, _central_point(markers), stretch=10 * _EMPTY_STRETCH)
    else:
        seeds = _central_point(floor if len(floor) else geometry)
    level = built = _around(_cluster(geometry if len(geometry) else floor, seeds), _MARGIN)
    if len(floor):
        level = _around(np.vstack([floor, markers]), _MARGIN)
        if _width(level) > _VAST and _width(built) >= _NARROWEST:
            level = level.clip(*built)
    opening = level
    if len(markers):
        reach = max((sense.range for observer in result.snapshot.observers for sense in observer.senses), default=0.0)
        near = _around(markers, min(reach, _MOST_REACH) + 3 * _MARGIN)
        if _width(level) < _NARROWEST:
            level = opening = near
        elif _width(level) > max(_VAST, _MUCH_WIDER * _width(near)):
            opening = near
    return Extent(level, opening, _around(np.vstack([level, built]), 0))


def _points_of_interest(result: Result) -> Floats:
    """The positions (n, 3) of the markers, over a sample of the frames, and of the routes' ends and corners."""
    snapshot = result.snapshot
    frames = snapshot.frames[:: max(len(snapshot.frames) // 20, 1)]
    points = [observer.position for frame in frames for observer in frame.observers]
    points += [target.position for frame in frames for target in frame.targets]
    points += [zone.centre for zone in snapshot.zones]
    points += [end for link in snapshot.links for end in (link.start, link.end)]
    points += [point for route in result.routes for point in (route.start, *(route.corners or ()), route.end)]
    return np.array(points, dtype=float).reshape(-1, 3)


def _central_point(points: Floats) -> Floats:
    """The point (1, 2) nearest to the median of `points`; the origin if there are none."""
    if not len(points):
        return np.zeros((1, 2))
    return points[[abs(points - np.quantile(points, 0.5, axis=0, method="lower")).sum(axis=1).argmin()]]


def _cluster(points: Floats, seeds: Floats, stretch: float = _EMPTY_STRETCH) -> Floats:
    """The seeds and the points round them, out to the first long stretch with no points in it."""
    low, high = box = _around(seeds, 0)
    distances = np.maximum(low - points, points - high).max(axis=1).clip(0)
    steps = np.sort(np.append(distances, 0))
    gaps = np.flatnonzero(np.diff(steps) > np.maximum(stretch, 2 * steps[:-1] + _width(box)))
    return np.vstack([seeds, points[distances <= steps[gaps[0] if len(gaps) else -1]]])


def _around(points: Floats, margin: float) -> Floats:
    """The bounding rectangle (2, 2) of the points, grown by `margin`."""
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _width(box: Floats) -> float:
    return float((box[1] - box[0]).max())
