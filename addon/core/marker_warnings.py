"""Warnings about markers that are probably not where, or what, their designer meant."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from .arrays import Vec3, batches, dots, raised, unit, vec3
from .context import BakeContext
from .geometry.batch import PartBatch
from .geometry.collision import Collision
from .geometry.triangles import normals
from .navigation.baking.grid import LOW
from .navigation.navigator import Navigator
from .navigation.no_floor import no_floor_causes
from .navigation.snapping import MOST_DROP
from .snapshot import BakeWarning, Hearing, Link, Observer, Part, Target, Zone

# A block need not be closed. An eye is inside one if all of these directions meet a face, and most a back face. They
# spiral over the upper hemisphere, starting level, so that some pass under a roof.
_TURNS = np.arange(24)
_RISES = np.maximum(_TURNS - 11.5, 0) / 12
_DIRECTIONS = np.column_stack([np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS), _RISES / np.sqrt(1 - _RISES**2)])
INSIDE_SHARE = 0.7
INSIDE_REACH = 15.0
# Eyes that are cached together, so that a drag looks again from only a few.
_EYES_AT_ONCE = 8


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
    for some in batches(len(observers), _EYES_AT_ONCE):
        eyes = tuple(observer.eye for observer in observers[some])
        around = context.cache.call(_around, eyes, context.navigator, context.collisions.first)
        for observer, (solid, block) in zip(observers[some], around, strict=True):
            if solid is not None or (block is not None and not _sees_a_marker(observer, context)):
                name = block if solid is None else solid
                message = f'The eye of "{observer.name}" is inside "{name}", which blocks its view.'
                yield BakeWarning("eye_inside_geometry", observer.name, message)


def _around(
    points: tuple[Vec3, ...], navigator: Navigator, collision: Collision
) -> list[tuple[str | None, str | None]]:
    """For each eye, the name of the solid that it is in, and that of a block which shuts it in and is not its room."""
    eyes, shells = np.array(points), navigator.shells
    starts, rays = eyes.repeat(len(_DIRECTIONS), axis=0), np.tile(unit(_DIRECTIONS) * INSIDE_REACH, (len(eyes), 1))
    hits = collision.sight.first_hit(starts, starts + rays)
    from_behind = (dots(normals(hits.corners()), rays) > 0).reshape(-1, len(_DIRECTIONS))
    names = hits.names().reshape(from_behind.shape)
    shut_in = hits.found.reshape(from_behind.shape).all(axis=1) & (from_behind.mean(axis=1) >= INSIDE_SHARE)
    blocks: list[str | None] = [None] * len(eyes)
    for index in np.flatnonzero(shut_in):
        ((name, _),) = Counter(names[index, from_behind[index]]).most_common(1)
        if shells.rooms_around(eyes[[index]])[0] != name:
            blocks[index] = name
    return list(zip(shells.solids_around(eyes, sight=True), blocks, strict=True))


def _sees_a_marker(observer: Observer, context: BakeContext) -> bool:
    """Whether there is a clear line from its eye to another marker, as there is in a room that is open somewhere."""
    others = [marker.position for marker in context.snapshot.frames[0].markers if marker.name != observer.name]
    ends = raised(np.array(others).reshape(-1, 3), context.snapshot.agent.climb)
    return not context.collisions.first.sight.blocked(np.array(observer.eye), ends).all()


def _off_navmesh(context: BakeContext) -> Iterator[BakeWarning]:
    """Warns of markers, links and zones off the navmesh. Cameras and silent points may hang in the air."""
    snapshot, navigator = context.snapshot, context.navigator
    walkers = [
        observer
        for observer in snapshot.observers
        if observer.eye_height > 0 or any(isinstance(s, Hearing) and s.mode == "path" for s in observer.senses)
    ]
    markers: list[Observer | Target] = [
        walkers[index] for index in np.flatnonzero(navigator.snap([o.position for o in walkers]).triangles < 0)
    ]
    off_mesh = (snapshot.targets[index] for index in np.flatnonzero(context.hearing_targets.nav_points.triangles < 0))
    targets = [target for target in off_mesh if target.running or target.stance in ("stand", "crouch")]
    if crouched := [target for target in targets if target.stance == "crouch"]:
        floor = context.navigation.floor
        triangles = floor.snap([target.position for target in crouched]).triangles.tolist()
        low = {
            target.name for target, on in zip(crouched, triangles, strict=True) if on >= 0 and floor.kinds[on] == LOW
        }
        targets = [target for target in targets if target.name not in low]
    markers += targets
    links, zones = navigator.loose_links, [floor.zone for floor in context.zones.values() if not floor]
    points = [marker.position for marker in markers]
    points += [link.start if navigator.snap([link.start]).triangles[0] < 0 else link.end for link in links]
    points += [_floor_point(zone, context) for zone in zones]
    causes = iter(context.cache.call(_causes, tuple(points), navigator, snapshot.passable_parts))
    for marker in markers:
        cause = next(causes) or f"there is no walkable floor beside it or within {MOST_DROP:g} m below it"
        yield BakeWarning("off_navmesh", marker.name, f'"{marker.name}" is off the navmesh: {cause}.')
    for link in links:
        message = f'An end of the link "{link.name}" is off the navmesh, so {_use_of(link, context)}'
        yield BakeWarning("off_navmesh", link.name, ": ".join(filter(None, (message, next(causes)))) + ".")
    for zone in zones:
        message = f'There is no navmesh inside the zone "{zone.name}"'
        yield BakeWarning("off_navmesh", zone.name, ": ".join(filter(None, (message, next(causes)))) + ".")


def _use_of(link: Link, context: BakeContext) -> str:
    """What becomes of a link that is off the navmesh. It may end on crouch-high floor or on a perch."""
    lands = not link.sound_only and (context.navigation.floor.snap([link.start, link.end]).triangles >= 0).all()
    return "only a player who crouches or jumps uses it" if lands else "it is not used"


def _floor_point(zone: Zone, context: BakeContext) -> Vec3:
    """Where a zone's floor would be, under its centre: on the geometry there, or else at the box's bottom."""
    centre = np.array([zone.centre])
    depth = float(np.array(zone.half_size) @ abs(np.array(zone.axes))[:, 2])
    ground = context.collisions.first.movement.first_hit(centre, raised(centre, -depth))
    return vec3(raised(centre, -ground.distance)[0])


def _causes(points: tuple[Vec3, ...], navigator: Navigator, passable: tuple[Part, ...]) -> list[str | None]:
    return no_floor_causes(np.array(points), navigator, PartBatch(passable)) if points else []
