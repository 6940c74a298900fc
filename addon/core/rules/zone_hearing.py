"""Finds whether an observer or a zone ever hears a zone, or a zone a target, along the floor of each frame."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, overlapping, raised, vec3
from ..geometry.collision import CollisionFrames
from ..geometry.triangles import bounds
from ..navigation.baking.grid import HEIGHT_TOLERANCE
from ..navigation.mesh import NO_NAV_POINTS, NavPoints
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.moving.movers import ABSENT
from ..navigation.navigator import Navigator
from ..navigation.zones import ZoneFloor, walk_between, walk_ends
from ..progress import Progress, Work
from ..senses.body_samples import BodySamples
from ..senses.floor_hearing import FloorHearing
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..snapshot import Target, Zone
from .encounters import Encounter, name_of, nearest, witness
from .noise_places import audible_part, noise_places

# The points by which a zone's floor is found on the navmesh of another frame.
ZONE_SAMPLES = 400


def observer_hears(
    tracks: Sequence[Track], floor: ZoneFloor, stance: str, floors: FloorFrames, collisions: CollisionFrames
) -> Work[Encounter | None]:
    """An encounter in which one of an observer's senses hears a runner in a zone, whose floor is for that stance."""
    navigator = floors.first.of_stance(stance)
    for track in (track for track in tracks if track.listens):
        ears = distinct_rows(track.origins)[0]
        places = walk_ends(floor, np.concatenate([ears, navigator.snap(ears).points]), navigator)
        places = places.plus(noise_places(floor, track.surroundings))
        if floors.changes:
            # What moves may cut the zone off at its edge, or bring a listener into it.
            places = places.plus(floor.sample_points(ZONE_SAMPLES))
        fixed, places = len(places.points), places.plus(_on_lifts(floor.zone, floors, stance))
        samples = BodySamples(places, navigator)
        if floors.has_only_obstacles:
            bare, poses = floors.bare.of_stance(stance), track.poses(collisions)
            if not any(map(len, samples.heard(track, poses, 1.0, bare))):
                continue
        for frames, heard in FloorHearing(track, floors, stance).sweep(samples, collisions):
            points = places.points[heard]
            for frame in frames.tolist() if len(heard) else ():
                if len(standing := points[(heard < fixed) | _has_lift(points, frame, floors)]):
                    runner = Target(floor.zone.name, nearest(standing, track.origins[frame]))
                    return witness(track, runner, frame, collisions)
            yield Progress(frames[0] / len(track.senses))
    return None


def zone_hears(
    start: ZoneFloor, end: ZoneFloor | Sequence[Target], stance: str, floors: FloorFrames, noise: Surroundings
) -> Work[Encounter | None]:
    """An encounter along the shortest walk to a runner, since a zone hears wherever a walk leads."""
    frames = np.arange(len(floors.times))
    if floors.has_only_obstacles and not _walk(start, end, frames, floors.bare.of_stance(stance), floors, noise):
        return None
    every = np.full((len(frames), len(floors.movers)), floors.changes)
    for navigation, own in floors.each(floors.places(frames, every)):
        if found := _walk(start, end, own, navigation.of_stance(stance), floors, noise):
            return found
        yield Progress(own[0] / len(frames))
    return None


def _walk(
    start: ZoneFloor,
    end: ZoneFloor | Sequence[Target],
    frames: Ints,
    navigator: Navigator,
    floors: FloorFrames,
    noise: Surroundings,
) -> Encounter | None:
    """An encounter in one of the `frames` that have this navigator."""
    runner: ZoneFloor | NavPoints
    if not (start := _on(start, navigator, floors)):
        return None
    if isinstance(end, ZoneFloor):
        if not (floor := _on(end, navigator, floors)):
            return None
        runner, frame = audible_part(start, floor, noise, navigator, frames)
        if isinstance(runner, NavPoints) and not len(runner.points):
            return None
    else:
        frames = frames[[end[frame].running and end[frame].loudness_here > 0 for frame in frames.tolist()]]
        nav_points = navigator.snap([end[frame].position for frame in frames])
        heard = navigator.graph.reaches(start.triangles, nav_points, sound=True)
        if not heard.any():
            return None
        first = int(heard.argmax())
        runner, frame = nav_points.select(slice(first, first + 1)), int(frames[first])
    if not (walk := walk_between(start, runner, navigator, sound=True)):
        return None
    return Encounter(start.zone.name, name_of(end), frame, (vec3(walk.start.points[0]), vec3(walk.end.points[0])))


def _on(floor: ZoneFloor, navigator: Navigator, floors: FloorFrames) -> ZoneFloor:
    """A zone's floor on the navmesh of some frame: all that joins what it holds in the first, or lies on a lift."""
    if floor.mesh is navigator.mesh:
        return floor
    own = ZoneFloor(floor.zone, navigator.mesh, navigator.agent)
    found = navigator.snap(floor.sample_points(ZONE_SAMPLES).points).triangles
    held = np.isin(own.islands, navigator.mesh.islands[found[found >= 0]])
    for lift in floors.lifts:
        held |= _over(own, lift.low.min(axis=0), lift.high.max(axis=0))
    return own.only(held)


def _on_lifts(zone: Zone, floors: FloorFrames, stance: str) -> NavPoints:
    """Points in a zone on the lifts that stop there. They are off the navmesh of the first frame."""
    points, reach = [NO_NAV_POINTS.points], np.array(zone.half_size) @ abs(np.array(zone.axes)) + 1
    stops = {lift: lift.stops(floors.times, lambda _: True) for lift in floors.lifts}
    near = {
        lift: own
        for lift, own in stops.items()
        if overlapping(lift.low, lift.high, zone.centre - reach, zone.centre + reach).any()
    }
    for row in distinct_rows(np.column_stack(list(near.values())))[0].astype(int).tolist() if near else ():
        places = dict(zip(near, row, strict=True))
        navigator = floors.at(tuple(places.get(mover, 0) for mover in floors.movers)).of_stance(stance)
        own = ZoneFloor(zone, navigator.mesh, navigator.agent)
        on_lift = [_over(own, lift.low[at], lift.high[at]) for lift, at in places.items() if at != ABSENT]
        if on_lift and (own := own.only(np.any(on_lift, axis=0))):
            points += [own.sample_points(ZONE_SAMPLES).points, own.boundary_points.points]
    found = np.concatenate(points)
    return NavPoints(found, np.full(len(found), -1))


def _has_lift(points: Floats, frame: int, floors: FloorFrames) -> Mask:
    """Which points are within a step of a lift's bounds in a frame."""
    agent, found = floors.first.standing.agent, np.zeros(len(points), bool)
    step, frames = agent.climb + HEIGHT_TOLERANCE, np.full(len(points), frame)
    for lift in floors.lifts:
        found |= lift.in_box(raised(points, -step), frames, 2 * step, agent.radius)
    return found


def _over(floor: ZoneFloor, low: Floats, high: Floats) -> Mask:
    """Which pieces of a zone's floor touch a box, or lie just above it."""
    return overlapping(*bounds(floor.corners), low, raised(high, HEIGHT_TOLERANCE))
