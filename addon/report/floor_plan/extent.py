"""Finds the rectangle that the floor plan shows, leaving out a 2 km ground plane or an object lost 40 km away."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.geometry.store import PartBatch, overlapping
from ...core.result import Result

_MOST_POINTS = 60_000
# Metres. Geometry beyond an empty stretch longer than this, and than the level's width so far, is left out.
_EMPTY_STRETCH = 60.0
# The map opens on the markers alone if the level is this many times wider than they are.
_MUCH_WIDER = 4.0
_MOST_REACH = 40.0
_MARGIN = 1.0
# A level narrower than this has next to no geometry, so the map frames the markers and their senses instead.
_NARROWEST = 8.0
# Metres. A backdrop is at least this far beyond the navmesh on every side, and above it.
_BACKDROP_GAP = 2.0


class Extent(NamedTuple):
    """The rectangle round the whole `level`, and the one that the page's map shows on `opening`.

    Each is (2, 2): its lowest and highest X and Y, in metres.
    """

    level: Floats
    opening: Floats


def points_of_interest(result: Result) -> Floats:
    """The positions (n, 3) of the markers, over a sample of the frames, and of the routes' ends and corners."""
    snapshot = result.snapshot
    frames = snapshot.frames[:: max(len(snapshot.frames) // 20, 1)]
    points = [observer.position for frame in frames for observer in frame.observers]
    points += [target.position for frame in frames for target in frame.targets]
    points += [zone.centre for zone in snapshot.zones]
    points += [end for link in snapshot.links for end in (link.start, link.end)]
    points += [point for route in result.routes for point in (route.start, *(route.corners or ()), route.end)]
    return np.array(points, dtype=float).reshape(-1, 3)


def is_backdrop(batch: PartBatch, floor: Floats) -> Mask:
    """Per triangle, whether it is on a shell, such as a sky box, that stands clear round and over the `floor`."""
    found = np.zeros(len(batch.soup.part), bool)
    if len(floor):
        low, high = floor.min(axis=(0, 1)) - _BACKDROP_GAP, floor.max(axis=(0, 1)) + _BACKDROP_GAP
        shells = batch.shells
        around = (shells.low[:, :2] <= low[:2]).all(axis=1) & (shells.high >= high).all(axis=1)
        for shell in np.flatnonzero(around):
            points = batch.soup.corners[shells.triangles(shell)].reshape(-1, 3)
            found[shells.triangles(shell)] = not overlapping(points, points, low, high).any()
    return found


def level_extent(corners: Floats, result: Result) -> Extent:
    """The extent of a level, from its triangles `corners` (n, 3, 3) and its markers and routes."""
    geometry = corners[:: len(corners) * 3 // _MOST_POINTS + 1, :, :2].reshape(-1, 2)
    markers = points_of_interest(result)[:, :2]
    if not len(markers):
        level = _around(_cluster(geometry, _central_point(geometry)), _MARGIN)
        return Extent(level, level)
    markers = _cluster(markers, _central_point(markers), stretch=10 * _EMPTY_STRETCH)
    level = _around(_cluster(geometry, markers), _MARGIN)
    reach = max((sense.range for observer in result.snapshot.observers for sense in observer.senses), default=0.0)
    near = _around(markers, min(reach, _MOST_REACH) + 5 * _MARGIN)
    if _width(level) < _NARROWEST:
        return Extent(near, near)
    return Extent(level, near if _width(level) > _MUCH_WIDER * _width(near) else level)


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
