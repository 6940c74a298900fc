"""Finds the markers that no walk can reach because they are inside a solid or sunk under a floor."""

import math
from collections.abc import Container

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, dots, evenly_spread, lengths, raised
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..geometry.triangles import normals
from .navigator import Navigator
from .snapping import MOST_DROP

# Metres under a floor within which a marker is sunk, if nothing lies below it that it might be meant for.
DEEPEST = 2 * MOST_DROP
# Metres within which a block's sides are looked for, and how many of the eight ways must meet one. A block that is too
# narrow for a navmesh of its own is looked for nearer, so that a room is not taken for one.
BLOCK_REACH, NARROW_REACH, LEAST_SIDES = 8.0, 1.2, 6
_AROUND = np.array([(math.cos(turn), math.sin(turn), 0) for turn in (np.arange(8) + 0.3) * math.tau / 8])
_CLEARANCE, _FAR = 0.05, 1000.0


def burials(
    points: Floats, heights: Floats, navigator: Navigator, collision: Collision, moved: Container[str] = ()
) -> list[str | None]:
    """For a body of each height at each point off the navmesh, words such as `inside "Crate"`, or None if it is free.

    `collision` is that of some frame, by which the solids called `moved` have left where they were in the first.
    """
    starts, shells = raised(points, _CLEARANCE), navigator.shells
    found = (shells.solids_around(starts), shells.solids_around(raised(starts, heights.clip(0, navigator.agent.climb))))
    solids = (
        next(filter(None, names), None)
        for names in zip(*found, _blocks_around(starts, collision.movement, NARROW_REACH), strict=True)
    )
    return [
        floor or (f'inside "{solid}"' if solid and solid not in moved else None)
        for floor, solid in zip(_floors_above(starts, heights, navigator, collision.movement), solids, strict=True)
    ]


def block_around_island(point: Floats, island: int, others: Floats, navigator: Navigator) -> str | None:
    """The name of a block with no bottom face that holds a point (3,) and its island, but not all `others`.

    Such a block is not closed, so the navmesh forms inside it.
    """
    mesh, movement = navigator.mesh, navigator.collision.movement
    (name,) = _blocks_around(raised(point[None], navigator.agent.climb), movement, BLOCK_REACH)
    if not name or navigator.shells.rooms_around(raised(point[None], _CLEARANCE))[0] == name:
        return None
    if all(_seen_from_inside(others, raised(others, _FAR), movement) == name):
        return None
    own = np.flatnonzero(mesh.islands == island)
    middles = raised(mesh.corners[own[evenly_spread(len(own), 64)]].mean(axis=1), _CLEARANCE)
    return name if all(_seen_from_inside(middles, raised(middles, _FAR), movement) == name) else None


def _seen_from_inside(starts: Floats, ends: Floats, movement: RayScene) -> NDArray[np.object_]:
    """For each segment, the name of what it meets first, if it meets that from behind."""
    hits = movement.first_hit(starts, ends)
    return np.where(dots(normals(hits.corners()), ends - starts) > 0, hits.names(), np.array(None))


def _blocks_around(points: Floats, movement: RayScene, reach: float) -> list[str | None]:
    """For each point, the object whose back faces lie over it and on most sides of it, or None."""
    tops, starts = _seen_from_inside(points, raised(points, _FAR), movement), points.repeat(len(_AROUND), axis=0)
    sides = _seen_from_inside(starts, starts + np.tile(_AROUND, (len(points), 1)) * reach, movement)
    shut_in = (sides.reshape(-1, len(_AROUND)) == tops[:, None]).sum(axis=1) >= LEAST_SIDES
    return [top if shut else None for top, shut in zip(tops, shut_in, strict=True)]


def _floors_above(points: Floats, heights: Floats, navigator: Navigator, movement: RayScene) -> list[str | None]:
    """For each body, words that name the floor that it is sunk under, or None."""
    climb = navigator.agent.climb
    over, below = (movement.first_hit(points, raised(points, far)) for far in (DEEPEST, -_FAR))
    deepest = np.where(below.found, heights - _CLEARANCE, DEEPEST)
    to_navmesh = np.full(len(points), np.inf)
    for lift in np.arange(1.0, DEEPEST + 1):
        landed = navigator.snap(raised(points, lift))
        offsets = landed.points - points
        above = (landed.triangles >= 0) & (over.found | (lengths(offsets[:, :2]) < 0.001)) & (offsets[:, 2] > climb)
        to_navmesh = np.minimum(to_navmesh, np.where(above, offsets[:, 2], np.inf))
    # One that stands on something is sunk only under real floor, and not under any low ceiling.
    stands = below.found & (below.distance <= climb) & (normals(below.corners())[:, 2] > 0)
    in_geometry = over.found & (over.distance <= deepest) & (~stands | np.isfinite(to_navmesh))
    return [
        f'sunk under "{name}"' if sunk else "sunk under the navmesh" if under else None
        for name, sunk, under in zip(over.names(), in_geometry, to_navmesh <= deepest, strict=True)
    ]
