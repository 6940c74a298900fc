"""The places in a zone at which a runner may be heard best, if its floor is not equally loud all over."""

import numpy as np

from ..arrays import Floats, Ints, distinct_rows, evenly_spread, lengths, spread
from ..geometry.collision import has_noise
from ..geometry.triangles import bounds, normals
from ..navigation.mesh import NO_NAV_POINTS, NavPoints
from ..navigation.navigator import Navigator
from ..navigation.zones import ZoneFloor
from ..senses.floor_noise import WADED
from ..senses.surroundings import Surroundings
from .floor_by_effect import parts_by_zones

SAMPLES, MOST_EDGE_POINTS, MOST_STATES = 2000, 4000, 48
# Metres between the points along an edge, and from the edge to the points on either side of it.
EDGE_SPACING, ASIDE = 0.05, 0.005


def noise_places(floor: ZoneFloor, surroundings: Surroundings) -> NavPoints:
    """Points all over a zone's floor, and to both sides of each edge at which its noise may change."""
    if not surroundings:
        return NO_NAV_POINTS
    low, high = floor.bounds
    states = list(dict.fromkeys(surroundings.within(low, high).zones))
    pieces = [np.zeros((0, 3, 3))] + [
        part.corners
        for index in evenly_spread(len(states), MOST_STATES)
        for part, _ in parts_by_zones(floor, states[index], lambda feet, effects: effects.noise(feet)[0][:, None])
    ]
    if floors := surroundings.floors:
        firsts = np.unique(floors.variant, return_index=True)[1]
        batches = [*floors.still.store.batches()] + [
            own
            for frame in firsts[evenly_spread(len(firsts), MOST_STATES)]
            for own in [*floors.at(frame).store.batches()][1 + len(floors.still.store.extras) :]
        ]
        for batch, present in batches:
            noisy = present & batch.parts_with(has_noise)
            pieces += [found.corners for found in batch.within(low - WADED, high + WADED, noisy)]
    corners = np.concatenate(pieces)
    if not len(corners):
        return NO_NAV_POINTS
    corners = distinct_rows(corners[abs(normals(corners)[:, 2]) > 1e-9].reshape(-1, 9))[0].reshape(-1, 3, 3)
    middles = np.add(*bounds(corners))[evenly_spread(len(corners), MOST_EDGE_POINTS)] / 2
    return floor.sample_points(SAMPLES).plus(floor.under(np.concatenate([middles, _beside_edges(corners, low, high)])))


def audible_part(
    listeners: ZoneFloor, floor: ZoneFloor, surroundings: Surroundings, navigator: Navigator, frames: Ints
) -> tuple[ZoneFloor | NavPoints, int]:
    """The floor, or if some of it is silent, the other points of it that sound leads to; and which of `frames`."""
    silent = any(not zone.noise for zone in surroundings.every_zone)
    if not (silent or (surroundings.floors and 0 in surroundings.floors.noises)):
        return floor, int(frames[0])
    if not len((places := noise_places(floor, surroundings)).points):
        return floor, int(frames[0])
    places = places.select(navigator.graph.reaches(listeners.triangles, places, sound=True))
    for frame in frames[np.sort(np.unique(surroundings.frame_states[frames], return_index=True)[1])].tolist():
        if (audible := surroundings.noise(places.points, np.full(len(places.points), frame)) > 0).any():
            return places.select(audible), frame
    return NO_NAV_POINTS, 0


def _beside_edges(corners: Floats, low: Floats, high: Floats) -> Floats:
    """Points to both sides of the triangles' edges, as far as those are in a box that is seen from above."""
    start, span = corners.reshape(-1, 3), (corners[:, [1, 2, 0]] - corners).reshape(-1, 3)
    planes = (np.array([low - ASIDE, high + ASIDE])[:, None] - start) / np.where(span == 0, 1e-30, span)
    enter, leave = planes.min(axis=0)[:, :2].max(axis=1).clip(0, 1), planes.max(axis=0)[:, :2].min(axis=1).clip(0, 1)
    start, span = (start + span * enter[:, None])[enter < leave], (span * (leave - enter)[:, None])[enter < leave]
    sizes = lengths(span)
    counts = np.ceil(sizes / max(sizes.sum() / MOST_EDGE_POINTS, EDGE_SPACING)).astype(np.intp)
    edge, step = spread(np.zeros(len(counts), np.intp), counts)
    points = distinct_rows(start[edge] + span[edge] * (step / counts[edge])[:, None])[0]
    points = points[evenly_spread(len(points), 2 * MOST_EDGE_POINTS)]
    return np.concatenate([np.add(points, (x, y, 0)) for x in (-ASIDE, ASIDE) for y in (-ASIDE, ASIDE)])
