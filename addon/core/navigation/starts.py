"""Starts: the places on the floor from which a player can get to the rest."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..snapshot import Observer, Snapshot, Target
from .baking.grid import PERCH
from .mesh import NavPoints
from .player.floor import WholeFloor
from .zones import ZoneFloor


class Starts(NamedTuple):
    """Points on the floor, and the name of the marker, zone or route that each is from."""

    points: NavPoints
    names: list[str]


def starts_of(snapshot: Snapshot, floor: WholeFloor, targets: NavPoints, zones: Iterable[ZoneFloor]) -> Starts:
    """The markers in every frame, the ends of routes and each zone's main floor, where they are on the floor.

    `targets` are the first frame's, snapped to the navmesh already, which spares doing it again for thousands.
    """
    first, known = snapshot.frames[0], targets.triangles >= 0
    markers = [*first.observers, *(first.targets[index] for index in np.flatnonzero(~known))]
    markers += [marker for frame in snapshot.frames[1:] for marker in frame.markers]
    named = {end: route.name for route in snapshot.routes for end in (route.start, route.end) if isinstance(end, tuple)}
    named |= {marker.position: marker.name for marker in markers}
    others = floor.snap(list(named))
    # A camera on a pole is no player on a perch.
    mounted = {marker.name for marker in markers if _has_no_body(marker)}
    for index, name in enumerate(named.values()):
        if name in mounted and others.triangles[index] >= 0 and floor.kinds[others.triangles[index]] == PERCH:
            others.triangles[index] = -1
    points = targets.select(known).plus(others)
    names = [first.targets[index].name for index in np.flatnonzero(known).tolist()] + list(named.values())
    # A box that holds nothing but the top of a wall is in the wrong place.
    for zone in (zone for zone in zones if (zone.kinds != PERCH).any()):
        for island in zone.main_islands:
            points = points.plus(zone.middle_of(island))
            names.append(zone.zone.name)
    on = np.flatnonzero(points.triangles >= 0)
    return Starts(points.select(on), [names[index] for index in on.tolist()])


def _has_no_body(marker: Observer | Target) -> bool:
    return not marker.eye_height if isinstance(marker, Observer) else marker.stance == "point" and not marker.running
