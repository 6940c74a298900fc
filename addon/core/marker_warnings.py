"""Warnings about markers that are probably not where, or what, their designer meant."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from .arrays import dots, unit
from .context import BakeContext
from .geometry.triangles import normals
from .navigation.snapping import MOST_DROP
from .snapshot import BakeWarning, Hearing, Observer

# An eye is inside something if most of these directions, spiralling over the upper hemisphere, meet a back face.
_TURNS = np.arange(12)
_RISES = (_TURNS + 0.5) / len(_TURNS)
_DIRECTIONS = np.column_stack([np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS), _RISES / np.sqrt(1 - _RISES**2)])
INSIDE_SHARE = 0.7
INSIDE_REACH = 200.0


def marker_warnings(context: BakeContext) -> Iterator[BakeWarning]:
    observers = context.snapshot.observers
    one_frame = len(context.snapshot.frames) == 1
    sensing = {o.name for o in observers if o.senses} if one_frame else context.tracks_by_observer.keys()
    for observer in observers:
        if observer.name not in sensing:
            message = f'"{observer.name}" has no cone, strip or hearing with a range, so it detects nothing.'
            yield BakeWarning("no_senses", observer.name, message)
    yield from _eyes_inside_geometry(
        [o for o in observers if any(getattr(s, "occlusion", False) for s in o.senses)], context
    )
    yield from _off_navmesh(context)


def _eyes_inside_geometry(observers: list[Observer], context: BakeContext) -> Iterator[BakeWarning]:
    eyes = np.array([observer.eye for observer in observers]).reshape(-1, 3).repeat(len(_DIRECTIONS), axis=0)
    rays = np.tile(unit(_DIRECTIONS) * INSIDE_REACH, (len(observers), 1))
    hits = context.collisions.first.sight.first_hit(eyes, eyes + rays)
    from_behind = (dots(normals(hits.corners()), rays) > 0).reshape(-1, len(_DIRECTIONS))
    names = hits.names().reshape(from_behind.shape)
    for index in np.flatnonzero(from_behind.mean(axis=1) >= INSIDE_SHARE):
        ((around, _),), name = Counter(names[index, from_behind[index]]).most_common(1), observers[index].name
        yield BakeWarning(
            "eye_inside_geometry", name, f'The eye of "{name}" is inside "{around}", which blocks its view.'
        )


def _off_navmesh(context: BakeContext) -> Iterator[BakeWarning]:
    """Warns of markers, links and zones off the navmesh. Cameras and silent points may hang in the air."""
    snapshot, navigator = context.snapshot, context.navigator
    walkers = [
        observer
        for observer in snapshot.observers
        if observer.eye_height > 0 or any(isinstance(s, Hearing) and s.mode == "path" for s in observer.senses)
    ]
    names = [walkers[i].name for i in np.flatnonzero(navigator.snap([o.position for o in walkers]).triangles < 0)]
    off_mesh = (snapshot.targets[index] for index in np.flatnonzero(context.hearing_targets.nav_points.triangles < 0))
    names += [target.name for target in off_mesh if target.running or target.stance in ("stand", "crouch")]
    for name in names:
        message = (
            f'"{name}" is off the navmesh: there is no walkable floor beside it or within {MOST_DROP:g} m below it.'
        )
        yield BakeWarning("off_navmesh", name, message)
    for link in navigator.loose_links:
        yield BakeWarning(
            "off_navmesh", link.name, f'An end of the link "{link.name}" is off the navmesh, so it is not used.'
        )
    for name, floor in context.zones.items():
        if not floor:
            yield BakeWarning("off_navmesh", name, f'There is no navmesh inside the zone "{name}".')
