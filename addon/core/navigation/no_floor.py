"""Why a point is off the navmesh: which object took its floor away."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Mask, cross_2d, raised, unit
from ..geometry.batch import PartBatch
from ..geometry.triangles import normals
from .box_index import BoxIndex
from .navigator import Navigator
from .snapping import MOST_DROP

# Metres that a ray keeps clear of the face that it starts on.
LEEWAY = 0.02
# Metres below a point within which a floor is still named.
FURTHEST_FLOOR = 50.0
_AROUND = np.array([(math.cos(turn), math.sin(turn), 0) for turn in np.arange(8) * math.tau / 8])


def no_floor_causes(points: Floats, navigator: Navigator, ignored: PartBatch | None = None) -> list[str | None]:
    """For each point that is off the navmesh, a clause that names the object at fault; None if there is none.

    `ignored` has the parts that block nothing, which the navigator's collision does not hold.
    """
    if not len(points):
        return []
    causes: list[str | None] = [None] * len(points)
    for index, cause in _causes(points, navigator, ignored):
        causes[index] = causes[index] or cause
    return causes


def _causes(points: Floats, navigator: Navigator, ignored: PartBatch | None) -> Iterator[tuple[int, str]]:
    """Points' indices with their causes, the likeliest first. A point may have several."""
    agent, solid = navigator.agent, navigator.collision.movement
    knees = raised(points, agent.climb + LEEWAY)
    for index, name in enumerate(navigator.shells.solids_around(knees)):
        if name is not None:
            yield index, f'it is inside "{name}"'

    ground = solid.first_hit(knees, raised(points, -FURTHEST_FLOOR))
    floors, drops = ground.names(), ground.distance - agent.climb - LEEWAY
    stands = ground.found & (drops <= MOST_DROP + LEEWAY)
    batches = [
        *navigator.collision.store.batches(),
        *([(ignored, np.ones(len(ignored.parts), bool))] if ignored else []),
    ]
    for batch, present in batches:
        for index, name in _passable_floors(points[~stands], batch, present, agent.climb + LEEWAY):
            yield int(np.flatnonzero(~stands)[index]), f'"{name}" under it does not block movement, so it is not floor'

    feet = raised(points, np.where(stands, -drops, 0))
    roof = solid.first_hit(raised(feet, LEEWAY), raised(feet, agent.height))
    slopes = np.degrees(np.arccos(abs(unit(normals(ground.corners()))[:, 2]).clip(max=1)))
    rooms = navigator.shells.rooms_around(raised(feet, -LEEWAY))
    around = knees.repeat(len(_AROUND), axis=0)
    beside = solid.first_hit(around, around + np.tile(_AROUND, (len(points), 1)) * 2 * navigator.snapper.reach)
    walls, distances = (column.reshape(len(points), -1) for column in (beside.names(), beside.distance))
    for index, (floor, ceiling, room) in enumerate(zip(floors, roof.names(), roof.distance + LEEWAY, strict=True)):
        wall = walls[index, distances[index].argmin()]
        if not stands[index]:
            if ceiling is not None:
                yield index, f'it is {room:.2f} m under "{ceiling}"'
            elif floor is not None:
                yield index, f'it is {drops[index]:.1f} m above "{floor}", and may hover only {MOST_DROP:g} m'
        elif navigator.mesh.authored:
            yield index, f'the level\'s own navmesh does not cover "{floor}" there'
        elif slopes[index] > agent.slope + 0.01:
            yield index, f'"{floor}" slopes at {slopes[index]:.0f}°, and the agent manages {agent.slope:g}°'
        elif ceiling is not None:
            yield index, f'there is {room:.2f} m of headroom under "{ceiling}", and the agent needs {agent.height:g} m'
        elif rooms[index] == floor:
            yield index, f'it stands on the lid of the room "{floor}", which is a ceiling and not floor'
        elif wall is not None:
            yield index, f'there is too little room beside "{wall}" for a radius of {agent.radius:g} m'
        else:
            yield index, f'the top of "{floor}" is too narrow for a radius of {agent.radius:g} m'


def _passable_floors(points: Floats, batch: PartBatch, present: Mask, above: float) -> Iterator[tuple[int, str]]:
    """Each point that stands on, or wades in, a face that does not block movement, and the name of that face's part."""
    if not len(points):
        return
    found: list[tuple[float, str, int]] = []
    parts = present & batch.parts_with(lambda surface: not surface.blocks_movement)

    def is_near(low: Floats, high: Floats) -> Mask:
        return np.isin(np.arange(len(low)), BoxIndex(low, high).pairs(points)[1])

    for own in batch.search(is_near, parts) if parts.any() else ():
        near = own.select(np.flatnonzero(~batch.where(lambda surface: surface.blocks_movement, own.triangles)))
        point, triangle = BoxIndex(near.low, near.high).pairs(points)
        offsets = near.corners[triangle] - points[point, None]
        weights = cross_2d(offsets[:, [1, 2, 0]], offsets[:, [2, 0, 1]])
        under = np.flatnonzero(((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (weights.sum(axis=1) != 0))
        rise = (weights[under] * offsets[under, :, 2]).sum(axis=1) / weights[under].sum(axis=1)
        fits = (rise <= above) & (rise >= -MOST_DROP)
        names = batch.names[batch.part_of(near.triangles[triangle[under[fits]]])]
        found += zip(abs(rise[fits]).round(3).tolist(), names, point[under[fits]].tolist(), strict=True)
    for _, name, index in sorted(found):
        yield index, name
