"""The outline of the floor on which a runner is heard."""

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, lengths
from ..geometry.triangles import bounds
from ..navigation.navigator import Navigator
from ..navigation.search import walks_within
from ..snapshot import Hearing, Observer

# The floor is cut into pieces this many times smaller than the range, and distance is taken as linear over each.
PIECES_PER_RANGE = 10
RING_SEGMENTS = 96


def hearing_outline(observer: Observer, sense: Hearing, navigator: Navigator) -> Floats:
    """The outline as segments (n, 2, 3): where the range runs out, and the navmesh's edge where that comes first."""
    if sense.mode == "straight":
        angles = np.linspace(0, 2 * np.pi, RING_SEGMENTS + 1)
        ring = observer.position + sense.range * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        return np.stack([ring[:-1], ring[1:]], axis=1)
    mesh, ear, size = navigator.mesh, navigator.snap([observer.position]), sense.range / PIECES_PER_RANGE
    if ear.triangles[0] < 0:
        return np.zeros((0, 2, 3))
    near = np.flatnonzero(_within(mesh.low, mesh.high, ear.points[0], sense.range))
    near = near[
        np.isin(mesh.islands[near], list(navigator.graph.islands_from(mesh.islands[ear.triangles[0]], sound=True)))
    ]
    corners, triangle, is_wall = _pieces(
        mesh.corners[near], near, mesh.twin.reshape(-1, 3)[near] < 0, ear.points[0], sense.range, size
    )

    points, number = distinct_rows(corners.reshape(-1, 3))
    owner = np.zeros(len(points), np.intp)
    owner[number] = triangle.repeat(3)
    cutoff = sense.range + 1.5 * size
    (walks,) = walks_within(navigator.graph, ear, np.array([cutoff]), mesh.nav_points(owner, points))
    distance = np.full(len(points), cutoff)
    distance[walks.goals] = walks.lengths
    return _outline(corners, distance[number].reshape(-1, 3) - sense.range, is_wall)


def _within(low: Floats, high: Floats, centre: Floats, radius: float) -> Mask:
    return lengths(np.clip(centre, low, high) - centre) <= radius


def _pieces(
    corners: Floats, triangle: Ints, is_wall: Mask, centre: Floats, radius: float, size: float
) -> tuple[Floats, Ints, Mask]:
    """Halves each triangle's longest side until none is over `size`, dropping what falls outside the radius."""
    done = []
    while len(corners):
        sides = lengths(corners[:, [1, 2, 0]] - corners)
        small = sides.max(axis=1) <= size
        done.append((corners[small], triangle[small], is_wall[small]))
        rows, order = np.flatnonzero(~small)[:, None], (sides[~small].argmax(axis=1)[:, None] + np.arange(3)) % 3
        corners, is_wall = np.tile(corners[rows, order], (2, 1, 1)), np.tile(is_wall[rows, order], (2, 1))
        half = len(rows)
        corners[:half, 1] = corners[half:, 0] = (corners[:half, 0] + corners[:half, 1]) / 2
        is_wall[:half, 1] = is_wall[half:, 2] = False
        kept = _within(*bounds(corners), centre, radius)
        corners, triangle, is_wall = corners[kept], np.tile(triangle[~small], 2)[kept], is_wall[kept]
    corners, triangle, is_wall = map(np.concatenate, zip(*done, strict=True))
    return corners, triangle, is_wall


def _outline(corners: Floats, excess: Floats, is_wall: Mask) -> Floats:
    """The segments round the corners whose `excess` over the range is at most 0, by marching triangles."""
    ahead, excess_ahead = corners[:, [1, 2, 0]], excess[:, [1, 2, 0]]
    heard, heard_ahead = excess <= 0, excess_ahead <= 0
    crosses = heard != heard_ahead
    share = np.divide(excess, excess - excess_ahead, out=np.zeros_like(excess), where=crosses)
    crossing = corners + (ahead - corners) * share[..., None]
    walls = np.stack(
        [np.where(heard[..., None], corners, crossing), np.where(heard_ahead[..., None], ahead, crossing)], axis=2
    )
    return np.concatenate([crossing[crosses].reshape(-1, 2, 3), walls[is_wall & (heard | heard_ahead)]])
