"""Finds whether an observer or a zone ever hears a zone, or a zone a target, along the floor of each frame."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints, distinct_rows, vec3
from ..geometry.collision import CollisionFrames
from ..navigation.mesh import NavPoints
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.navigator import Navigator
from ..navigation.zones import ZoneFloor, walk_between, walk_ends
from ..progress import Progress, Work
from ..senses.body_samples import BodySamples
from ..senses.earshot import Earshot
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..snapshot import Target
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
        samples = BodySamples(places, navigator)
        if floors.has_only_obstacles:
            bare, poses = floors.bare.of_stance(stance), track.poses(collisions)
            if not any(map(len, samples.heard(track, poses, 1.0, bare))):
                continue
        for frames, heard in Earshot(track, floors, stance).sweep(samples, collisions):
            if len(heard):
                runner = Target(floor.zone.name, nearest(places.points[heard], track.origins[frames[0]]))
                return witness(track, runner, int(frames[0]), collisions)
            yield Progress(frames[0] / len(track.senses))
    return None


def zone_hears(
    start: ZoneFloor, end: ZoneFloor | Sequence[Target], stance: str, floors: FloorFrames, noise: Surroundings
) -> Work[Encounter | None]:
    """An encounter along the shortest walk to a runner, since a zone hears wherever a walk leads."""
    frames = np.arange(len(floors.times))
    if floors.has_only_obstacles and not _walk(start, end, frames, floors.bare.of_stance(stance), noise):
        return None
    every = np.full((len(frames), len(floors.movers)), floors.changes)
    for navigation, own in floors.each(floors.places(frames, every)):
        if found := _walk(start, end, own, navigation.of_stance(stance), noise):
            return found
        yield Progress(own[0] / len(frames))
    return None


def _walk(
    start: ZoneFloor, end: ZoneFloor | Sequence[Target], frames: Ints, navigator: Navigator, noise: Surroundings
) -> Encounter | None:
    """An encounter in one of the `frames` that have this navigator."""
    runner: ZoneFloor | NavPoints
    if not (start := _on(start, navigator)):
        return None
    if isinstance(end, ZoneFloor):
        if not (floor := _on(end, navigator)):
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


def _on(floor: ZoneFloor, navigator: Navigator) -> ZoneFloor:
    """A zone's floor on the navmesh of some frame: all that joins what it holds in the first."""
    if floor.mesh is navigator.mesh:
        return floor
    own, found = (
        ZoneFloor(floor.zone, navigator.mesh, navigator.agent),
        navigator.snap(floor.sample_points(ZONE_SAMPLES).points),
    )
    return own.only(np.isin(own.islands, navigator.mesh.islands[found.triangles[found.triangles >= 0]]))
