"""The outline of the floor on which a runner is heard."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, lengths, overlapping, rows_of
from ..navigation.search import walks_within
from ..snapshot import Hearing, Observer
from .hearing import HearingTargets
from .surroundings import Surroundings

# The floor is cut into pieces this many times smaller than the range, and distance is taken as linear over each.
PIECES_PER_RANGE = 10
RING_SEGMENTS = 96
# Where noise carries further, there are at most this many pieces to that distance.
MOST_PIECES = 30
# Pieces in which the noise changes are made half as large this many times.
REFINEMENTS = 4


def hearing_outline(
    observer: Observer, sense: Hearing, runners: HearingTargets, surroundings: Surroundings, frame: int
) -> Floats:
    """The outline as segments (n, 2, 3): where the range runs out, and the navmesh's edge where that comes first."""
    furthest, straight = sense.range * surroundings.most_noise, sense.mode == "straight"
    surroundings = surroundings.within(np.subtract(observer.position, furthest), np.add(observer.position, furthest))
    if straight and not surroundings:
        angles = np.linspace(0, 2 * np.pi, RING_SEGMENTS + 1)
        ring = observer.position + sense.range * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        return np.stack([ring[:-1], ring[1:]], axis=1)
    navigator = runners.navigation.standing
    mesh, ear = navigator.mesh, runners.ears(navigator, [observer.position])
    centre, radius = np.array(observer.position) if straight else ear.points[0], sense.range * surroundings.most_noise
    size = max(sense.range / PIECES_PER_RANGE, radius / MOST_PIECES)
    near = np.flatnonzero(overlapping(mesh.low, mesh.high, centre - radius, centre + radius))
    near = near[_within(mesh.low[near], mesh.high[near], centre, radius)]
    if not len(near) or (ear.triangles[0] < 0 and not straight):
        return np.zeros((0, 2, 3))
    if not straight:
        joined = navigator.graph.islands_from(mesh.islands[ear.triangles[0]], sound=True)
        near = near[np.isin(mesh.islands[near], list(joined))]

    def noise_at(points: Floats) -> Floats:
        return surroundings.noise(points, np.full(len(points), frame))

    pieces = _pieces(mesh.corners[near], near, mesh.twin.reshape(-1, 3)[near] < 0, centre, radius, size)
    corners, triangle, is_wall = _refined(pieces, centre, radius, size, noise_at) if surroundings else pieces

    points, number = distinct_rows(corners.reshape(-1, 3))
    owner = np.zeros(len(points), np.intp)
    owner[number] = triangle.repeat(3)
    distance, limits = lengths(points - centre), sense.range * noise_at(points)
    if not straight:
        cutoff = limits[distance <= limits].max(initial=sense.range) + 1.5 * size
        (walks,) = walks_within(navigator.graph, ear, np.array([cutoff]), mesh.nav_points(owner, points))
        distance = np.maximum(distance, cutoff)
        distance[walks.goals] = walks.lengths
    return _outline(corners, np.where(limits > 0, distance - limits, size)[number].reshape(-1, 3), is_wall)


def _refined(
    pieces: tuple[Floats, Ints, Mask], centre: Floats, radius: float, size: float, noise_at: Callable[[Floats], Floats]
) -> tuple[Floats, Ints, Mask]:
    """The pieces, with those whose corners differ in noise cut smaller."""
    done = []
    for _ in range(REFINEMENTS):
        points, number = distinct_rows(pieces[0].reshape(-1, 3))
        if not (mixed := np.ptp(noise_at(points)[number].reshape(-1, 3), axis=1) > 0).any():
            break
        (corners, triangle, is_wall), size = rows_of(pieces, mixed), size / 2
        done.append(rows_of(pieces, ~mixed))
        pieces = _pieces(corners, triangle, is_wall, centre, radius, size)
    corners, triangle, is_wall = map(np.concatenate, zip(*done, pieces, strict=True))
    return corners, triangle, is_wall


def _within(low: Floats, high: Floats, centre: Floats, radius: float) -> Mask:
    return lengths(np.clip(centre, low, high) - centre) <= radius


def _pieces(
    corners: Floats, triangle: Ints, is_wall: Mask, centre: Floats, radius: float, size: float
) -> tuple[Floats, Ints, Mask]:
    """Halves each triangle's longest side until none is over `size`, dropping what falls outside the radius."""
    # Pieces run along the last axis, where numpy is quickest: `xyz` is (corner, axis, n) and `walls` (side, n).
    xyz, walls, done = np.ascontiguousarray(corners.transpose(1, 2, 0)), is_wall.T, []
    while len(triangle):
        sides = lengths((xyz[[1, 2, 0]] - xyz).swapaxes(1, 2))
        small = sides.max(axis=0) <= size
        done.append((xyz.compress(small, 2), triangle[small], walls.compress(small, 1)))
        large = np.tile(np.flatnonzero(~small), 2)
        order, half = (sides.take(large, 1).argmax(axis=0) + np.arange(3)[:, None]) % 3, len(large) // 2
        xyz = xyz.take((3 * order[:, None] + np.arange(3)[:, None]) * len(triangle) + large)
        walls = walls[order, large]
        xyz[1, :, :half] = xyz[0, :, half:] = (xyz[0, :, :half] + xyz[1, :, :half]) / 2
        walls[1, :half] = walls[2, half:] = False
        kept = _within(xyz.min(axis=0).T, xyz.max(axis=0).T, centre, radius)
        xyz, triangle, walls = xyz.compress(kept, 2), triangle[large[kept]], walls.compress(kept, 1)
    xyz, triangle, walls = (np.concatenate(column, axis=-1) for column in zip(*done, strict=True))
    return xyz.transpose(2, 0, 1), triangle, walls.T


def _outline(corners: Floats, excess: Floats, is_wall: Mask) -> Floats:
    """The segments round the corners whose `excess` over the range is at most 0, by marching triangles."""
    shown = np.flatnonzero((excess <= 0).any(axis=1) & ((excess > 0) | is_wall).any(axis=1))
    corners, excess, is_wall = corners[shown], excess[shown], is_wall[shown]
    ahead, excess_ahead = corners[:, [1, 2, 0]], excess[:, [1, 2, 0]]
    heard, heard_ahead = excess <= 0, excess_ahead <= 0
    crosses = heard != heard_ahead
    share = np.divide(excess, excess - excess_ahead, out=np.zeros_like(excess), where=crosses)
    crossing = corners + (ahead - corners) * share[..., None]
    walls = np.stack(
        [np.where(heard[..., None], corners, crossing), np.where(heard_ahead[..., None], ahead, crossing)], axis=2
    )
    return np.concatenate([crossing[crosses].reshape(-1, 2, 3), walls[is_wall & (heard | heard_ahead)]])
