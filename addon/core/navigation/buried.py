"""Finds the markers that are off the navmesh because they are inside a solid or sunk under a floor."""

from collections.abc import Container

import numpy as np

from ..arrays import Floats, lengths, raised
from ..geometry.collision import Collision
from .navigator import Navigator
from .snapping import MOST_DROP

# Metres under a floor within which a marker is sunk. It is deeper where nothing lies below that it might be meant for.
DEEPEST, DEEPEST_OVER_NOTHING = MOST_DROP, 2 * MOST_DROP
# Clear of the floor, and aside by an odd amount, so that a line straight up meets no edge of a level made on a grid.
_NUDGE = np.array([0.000137, 0.000291, 0.05])
_FAR = 1000.0


def burials(points: Floats, navigator: Navigator, collision: Collision, moved: Container[str] = ()) -> list[str | None]:
    """For a marker at each point that is off the navmesh, words such as `inside "Crate"`, or None if it is free.

    `collision` is that of some frame, by which the solids called `moved` have left where they were in the first.
    """
    feet, knees = (navigator.shells.solids_around(raised(points + _NUDGE, lift)) for lift in (0, navigator.agent.climb))
    solids = [low or high for low, high in zip(feet, knees, strict=True)]
    return [
        floor or (f'inside "{solid}"' if solid and solid not in moved else None)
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
