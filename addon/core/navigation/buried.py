"""Finds the markers that are off the navmesh because they are inside a solid or sunk under a floor."""

import numpy as np

from ..arrays import Floats, cross_2d, dots, lengths, raised
from ..geometry.collision import Collision
from ..geometry.solids import SOLID
from ..geometry.triangles import normals
from .box_index import BoxIndex
from .navigator import Navigator
from .snapping import MOST_DROP

# Metres under a floor within which a marker is sunk. It is deeper where nothing lies below that it might be meant for.
DEEPEST, DEEPEST_OVER_NOTHING = MOST_DROP, 2 * MOST_DROP
# Clear of the floor, and aside by an odd amount, so that a line straight up meets no edge of a level made on a grid.
_NUDGE = np.array([0.000137, 0.000291, 0.05])
_FAR = 1000.0


def burials(points: Floats, navigator: Navigator, collision: Collision) -> list[str | None]:
    """For a marker at each point that is off the navmesh, words such as `inside "Crate"`, or None if it is free."""
    feet, knees = (_solids_around(raised(points + _NUDGE, lift), collision) for lift in (0, navigator.agent.climb))
    solids = [low or high for low, high in zip(feet, knees, strict=True)]
    return [
        floor or (solid and f'inside "{solid}"')
        for floor, solid in zip(_floors_above(points, navigator, collision), solids, strict=True)
    ]


def _floors_above(points: Floats, navigator: Navigator, collision: Collision) -> list[str | None]:
    """For each point, words that say how far it is under which floor, or None."""
    starts, movement = points + _NUDGE, collision.movement
    over = movement.first_hit(starts, raised(starts, DEEPEST_OVER_NOTHING))
    deepest = np.where(movement.blocked(starts, raised(starts, -_FAR)), DEEPEST, DEEPEST_OVER_NOTHING)
    depths = np.full(len(points), np.inf)
    for lift in np.arange(1.0, DEEPEST_OVER_NOTHING + 1):
        landed = navigator.snap(raised(points, lift))
        offsets = landed.points - points
        covered = over.found | (lengths(offsets[:, :2]) < 0.001)
        sunk = (landed.triangles >= 0) & covered & (offsets[:, 2] > navigator.agent.climb)
        depths = np.minimum(depths, np.where(sunk, offsets[:, 2], np.inf))
    return [
        f"{depth:.1f} m under the top of " + (f'"{name}"' if name else "the navmesh") if depth <= most else None
        for depth, most, name in zip(depths.tolist(), deepest.tolist(), over.names(), strict=True)
    ]


def _solids_around(points: Floats, collision: Collision) -> list[str | None]:
    """For each point, the name of a closed solid that holds it: one that a line straight up leaves but never enters."""
    names: list[str | None] = [None] * len(points)
    for batch, present in collision.store.batches():
        near = batch.triangles_within(points.min(axis=0), np.append(points.max(axis=0)[:2], np.inf))
        near = near[present[batch.soup.part[near]] & (batch.shell_kinds[near] == SOLID)]
        if not len(near):
            continue
        point, triangle = BoxIndex(batch.triangle_low[near], batch.triangle_high[near]).pairs(points)
        corners, parts = batch.soup.corners[near[triangle]], batch.soup.part[near[triangle]]
        normal = normals(corners)
        facing = np.sign(normal[:, 2])
        sides = cross_2d(corners[:, [1, 2, 0]] - corners, points[point, None] - corners) * facing[:, None]
        crossed = (sides > 0).all(axis=1) & (dots(normal, corners[:, 0] - points[point]) * facing > 0)
        pairs, pair = np.unique(point[crossed] * len(batch.parts) + parts[crossed], return_inverse=True)
        for inside in pairs[np.bincount(pair, facing[crossed], len(pairs)) > 0].tolist():
            names[inside // len(batch.parts)] = batch.names[inside % len(batch.parts)]
    return names
