"""Finds whether a marker or zone ever sees another, and if so when and along which line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, groups, lengths, vec3
from ..geometry.collision import Collision, CollisionFrames
from ..navigation.navigator import Navigator
from ..navigation.zones import ZoneFloor
from ..progress import Progress, Work
from ..result import LeakGap
from ..senses.bodies import bodies_of
from ..senses.body_samples import BodySamples
from ..senses.large_bodies import LargeBody
from ..senses.shapes import inside
from ..senses.sight import body_rays
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..snapshot import Cone, Hearing, Sight, Strip, Target
from .leak_gap import framing_objects, leak_gap
from .leaks import Accept, LeakResult, find_leak
from .line_ends import BODY_HEIGHTS, EYE_HEIGHTS, AimedZoneVolume, LineEnd, Points, ZoneVolume
from .lit_floor import lit_parts, lit_samples, lit_volumes, only_crouched

ZONE_SAMPLES = 800
# Full searches for a leak, shared between the placings of all the moving objects.
MOST_EXTRA_SEARCHES = 12


class Encounter(NamedTuple):
    """One case of `start` seeing or hearing `end`. `frame` is an index; `objects` border the gap that `line` passes."""

    start: str
    end: str
    frame: int
    line: tuple[Vec3, Vec3]
    sense: str | None = None
    objects: tuple[str, ...] = ()
    gap: LeakGap | None = None


def find_encounter(
    start: ZoneFloor | tuple[Track, ...],
    end: ZoneFloor | tuple[Target, ...],
    navigator: Navigator,
    collisions: CollisionFrames,
    surroundings: Surroundings,
) -> Work[tuple[Encounter | None, int]]:
    """An encounter in which `start` sees `end`, if there is one, and how many rays were cast to find a leak.

    `start` is a zone or an observer's senses, and `end` a zone or a target in each frame. At least one is a zone, and
    any zone has a floor. `surroundings` are for a zone to see by, since a sense has its own.
    """
    search = _EncounterSearch(navigator, collisions, surroundings)
    if isinstance(start, ZoneFloor):
        found = yield from search.zone_sees(start, end)
    else:
        assert isinstance(end, ZoneFloor)
        found = yield from search.observer_sees([track for track in start if not track.listens], end)
    return found, search.rays


def witness(track: Track, target: Target, frame: int, collisions: CollisionFrames) -> Encounter:
    """The encounter, with its witness line, for a detection that is already known."""
    observer, sense = track.observers[frame], track.senses[frame]
    assert sense
    if isinstance(sense, Hearing):
        return Encounter(observer.name, target.name, frame, (observer.position, target.position), sense.name)
    rays = body_rays(observer, sense, target, collisions.at(frame))
    end = next((ray.end for ray in rays if ray.state == "clear"), rays[0].end)
    return Encounter(observer.name, target.name, frame, (observer.eye, end), sense.name)


def body_points(target: Target, eye: Floats, collision: Collision) -> Floats:
    """The points (n, 3) of a target that an eye looks for."""
    ((_, body),), which = bodies_of([target], collision), np.zeros(1, np.intp)
    points = body.points(which, eye[:, None])[..., 0].T
    through_wall = collision.sight.crossed(body.spines(which)[..., 0].T, points)
    between = [large.points_from(eye) for large in body.large if large]
    return np.concatenate([points[body.counts[:, 0] & ~through_wall], *between])


class _EncounterSearch:
    """Searches for an encounter, with a method for each pairing of zone and marker. `rays` counts leak rays."""

    def __init__(self, navigator: Navigator, collisions: CollisionFrames, surroundings: Surroundings) -> None:
        self._navigator, self._collisions, self._surroundings = navigator, collisions, surroundings
        self.rays = 0

    def zone_sees(self, start: ZoneFloor, end: ZoneFloor | Sequence[Target]) -> Work[Encounter | None]:
        eyes, names = ZoneVolume(start, EYE_HEIGHTS), (start.zone.name, name_of(end))
        views = list(self._zone_bodies(eyes, end) if isinstance(end, ZoneFloor) else self._target_bodies(eyes, end))
        frames = list(dict.fromkeys(frame for frame, _ in views))
        efforts = dict(zip(frames, self._efforts(frames), strict=True))
        for frame, bodies in views:
            cover = None if isinstance(end, ZoneFloor) else end[frame].cover
            if found := (yield from self._leak(*names, frame, eyes, bodies, efforts[frame], cover=cover)):
                return found
        return None

    def observer_sees(self, tracks: Sequence[Track], floor: ZoneFloor) -> Work[Encounter | None]:
        collisions, zone, bodies = self._collisions, floor.zone.name, ZoneVolume(floor, BODY_HEIGHTS)
        by_light = cache(lambda light: BodySamples(lit_samples(floor, light, ZONE_SAMPLES), self._navigator))
        for track in tracks:
            poses, samples = track.poses(collisions), by_light(track.surroundings)
            for stance, skip in (("stand", only_crouched(floor, samples.nav_points, track)), ("crouch", None)):
                sweep = samples.seen(track, poses, stance, collisions, skip)
                for done, (frames, seen) in enumerate(zip(poses, sweep, strict=True)):
                    if len(seen):
                        frame = int(frames[0])
                        target = Target(zone, nearest(samples.nav_points.points[seen], track.origins[frame]), stance)
                        (visibility,) = track.surroundings.visibility(np.array([target.position]), stance, frames[:1])
                        target = replace(target, visibility=float(visibility))
                        return self._with_objects(witness(track, target, frame, collisions))
                    yield Progress(done / len(poses))
        for track in tracks:
            near = _in_reach(track, bodies, [int(frames[0]) for frames in track.poses(collisions, 0.25)])
            for frame, effort in zip(near, self._efforts(near), strict=True):
                sense = track.senses[frame]
                # A sliver of a body does not satisfy a sense that needs a share of it.
                if isinstance(sense, Strip) or (isinstance(sense, Cone) and not sense.min_visibility):
                    eye, axes = Points(track.origins[[frame]]), track.axes[frame]
                    for part in lit_parts(floor, track.surroundings.zones_at(frame), sense):
                        aimed, accept = AimedZoneVolume(*part, eye.hull[0], axes), partial(in_shape, axes, part.sense)
                        if found := (
                            yield from self._leak(track.observer, zone, frame, eye, aimed, effort / 4, accept)
                        ):
                            return found._replace(sense=track.sense)
        return None

    def _zone_bodies(self, eyes: ZoneVolume, floor: ZoneFloor) -> Iterator[tuple[int, LineEnd]]:
        """The bodies in a zone, once for each state of the scenery between the two zones and of the light in it."""
        light, volumes = self._surroundings.within(*floor.bounds), cache(partial(lit_volumes, floor))
        for frames in self._alike_frames(np.concatenate([eyes.hull, ZoneVolume(floor, BODY_HEIGHTS).hull])):
            firsts = {light.zones_at(frame): frame for frame in frames[::-1].tolist()}
            for effects, frame in sorted(firsts.items(), key=lambda item: item[1]):
                yield from ((frame, bodies) for bodies in volumes(effects))

    def _target_bodies(self, eyes: ZoneVolume, targets: Sequence[Target]) -> Iterator[tuple[int, LineEnd]]:
        """A target's body points, once for each state of the scenery and of the target."""
        hull = np.concatenate([_corners(target) for target in set(targets)])
        for frames in self._alike_frames(np.concatenate([eyes.hull, hull - 2, hull + 2])):
            firsts = {targets[frame]: frame for frame in frames[::-1].tolist() if targets[frame].visibility}
            for target, frame in sorted(firsts.items(), key=lambda item: item[1]):
                yield frame, Points(body_points(target, eyes.hull.mean(axis=0), self._collisions.at(frame)))

    def _alike_frames(self, hull: Floats) -> list[Ints]:
        """Frame indices, grouped by having the same moving parts within the bounds of `hull`."""
        collisions = self._collisions
        low, high = (np.tile(corner, (len(collisions.variant), 1)) for corner in (hull.min(axis=0), hull.max(axis=0)))
        return sorted(groups(collisions.moving_keys(low, high)), key=lambda frames: int(frames[0]))

    def _efforts(self, frames: Sequence[int]) -> list[float]:
        """The share of a full search that each frame gets. The first gets a whole one, and the rest three between them.

        Each moving object adds up to three for its own placings, so a door is not searched less for a fan that spins.
        """
        extra = np.zeros(len(frames))
        for firsts in self._collisions.placings(frames):
            np.maximum.at(extra, firsts[1:], min(3 / len(firsts), 1.0))
        efforts = np.maximum(extra * min(MOST_EXTRA_SEARCHES / max(extra.sum(), 1), 1), min(3 / max(len(frames), 1), 1))
        return [1.0, *efforts[1:].tolist()][: len(frames)]

    def _leak(
        self,
        start: str,
        end: str,
        frame: int,
        eyes: LineEnd,
        bodies: LineEnd,
        effort: float,
        accept: Accept | None = None,
        cover: str | None = None,
    ) -> Work[Encounter | None]:
        collision = self._collisions.at(frame).without(cover)
        search: LeakResult = yield from find_leak(eyes, bodies, collision, effort, accept, seed=frame)
        self.rays += search.rays
        if search.line is None:
            return None
        return self._with_objects(Encounter(start, end, frame, (vec3(search.line[0]), vec3(search.line[1]))), cover)

    def _with_objects(self, found: Encounter, cover: str | None = None) -> Encounter:
        sight = self._collisions.at(found.frame).sight.without(cover)
        line = np.array(found.line)
        objects, gap = framing_objects(line, sight), leak_gap(line, sight)
        return found._replace(objects=objects or tuple(dict.fromkeys(gap.objects if gap else ())), gap=gap)


def name_of(end: ZoneFloor | Sequence[Target]) -> str:
    return end.zone.name if isinstance(end, ZoneFloor) else end[0].name


def _corners(target: Target) -> Floats:
    """Points (n, 3) whose bounds hold all of a target, to within a person's size."""
    large = LargeBody(target.large_body) if target.large_body else None
    around = (large.centre - large.radius, large.centre + large.radius) if large else ()
    return np.array([target.origin or target.position, *target.surface, *around])


def nearest(points: Floats, origin: Floats) -> Vec3:
    return vec3(points[lengths(points - origin).argmin()])


def _in_reach(track: Track, volume: ZoneVolume, frames: Sequence[int]) -> list[int]:
    low, high = volume.hull.min(axis=0), volume.hull.max(axis=0)
    return [f for f in frames if lengths(track.origins[f].clip(low, high) - track.origins[f]) <= track.reaches[f]]


def in_shape(axes: Floats, sense: Sight, eyes: Floats, bodies: Floats) -> Mask:
    """Whether each of `bodies` is in the shape of a sense at its eye, for an observer with these `axes`."""
    return inside((bodies - eyes) @ axes.T, sense)
