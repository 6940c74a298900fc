"""Does one marker or zone ever see or hear another? If so, when and along which line."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, distinct_rows, groups, lengths, vec3
from ..context import BakeContext
from ..navigation.mesh import NavPoints
from ..navigation.zones import ZoneFloor
from ..progress import Progress, Work
from ..senses.bodies import bodies_of
from ..senses.body_samples import BodySamples
from ..senses.shapes import inside
from ..senses.sight import body_rays
from ..senses.tracks import Track
from ..snapshot import Cone, Hearing, Observer, Sight, Strip, Target
from .leaks import Accept, LeakResult, find_leak, framing_objects
from .line_ends import BODY_HEIGHTS, EYE_HEIGHTS, AimedZoneVolume, End, Points, ZoneVolume

ZONE_SPOTS = 800


class Encounter(NamedTuple):
    """`frame` is an index. `objects` frame the gap that the line goes through."""

    start: str
    end: str
    frame: int
    line: tuple[Vec3, Vec3]
    sense: str | None = None
    objects: tuple[str, ...] = ()


class Encounters:
    """`rays` counts those that searches for a leak have cast."""

    def __init__(self, context: BakeContext) -> None:
        self._context = context
        self.rays = 0

    @cached_property
    def _targets(self) -> dict[str, int]:
        return {target.name: index for index, target in enumerate(self._context.snapshot.targets)}

    def between_markers(self, track: Track, name: str, frame: int) -> Encounter:
        """The line behind a detection that is already known."""
        observer, sense = track.observers[frame], track.senses[frame]
        target = self._context.snapshot.frames[frame].targets[self._targets[name]]
        return self._witness(observer, sense, target, frame)

    def sight(self, start: str, end: str) -> Work[Encounter | None]:
        """At least one of the two is a zone, and any zone has a floor."""
        zones = self._context.zones
        if start not in zones:
            return (yield from self._observer_sees(start, zones[end]))
        eyes = ZoneVolume(zones[start], EYE_HEIGHTS)
        scenes = list(self._zone_scenes(eyes, zones[end]) if end in zones else self._target_scenes(eyes, end))
        for index, (frame, bodies) in enumerate(scenes):
            if found := (yield from self._leak(start, end, frame, eyes, bodies, _effort(index, len(scenes)))):
                return found
        return None

    def hearing(self, start: str, end: str) -> Work[Encounter | None]:
        context = self._context
        if start in context.zones:
            return self._zone_hears(start, end)
        for track in (track for track in context.tracks if track.observer == start and track.listens):
            ears = distinct_rows(track.origins)[0]
            samples = BodySamples(
                context.zone_ends(end, np.concatenate([ears, context.navigator.snap(ears).points])), context.navigator
            )
            poses = track.poses(context.collisions)
            for done, (frames, heard) in enumerate(zip(poses, samples.heard(track, poses, 1.0), strict=True)):
                if len(heard):
                    frame = int(frames[0])
                    runner = Target(end, _nearest(samples.spots.points[heard], track.origins[frame]))
                    return self._witness(track.observers[frame], track.senses[frame], runner, frame)
                yield Progress("rules", done / len(poses))
        return None

    def _witness(self, observer: Observer, sense: Sight | Hearing | None, target: Target, frame: int) -> Encounter:
        assert sense
        if isinstance(sense, Hearing):
            return Encounter(observer.name, target.name, frame, (observer.position, target.position), sense.name)
        rays = body_rays(observer, sense, target, self._context.collisions.at(frame))
        end = next((ray.end for ray in rays if ray.state == "clear"), rays[0].end)
        return Encounter(observer.name, target.name, frame, (observer.eye, end), sense.name)

    def _observer_sees(self, name: str, floor: ZoneFloor) -> Work[Encounter | None]:
        context, zone, bodies = self._context, floor.zone.name, ZoneVolume(floor, BODY_HEIGHTS)
        samples = BodySamples(floor.spots(ZONE_SPOTS), context.navigator)
        tracks = [track for track in context.tracks if track.observer == name and not track.listens]
        for track in tracks:
            poses = track.poses(context.collisions)
            for stance in ("stand", "crouch"):
                for done, (frames, seen) in enumerate(
                    zip(poses, samples.seen(track, poses, stance, context.collisions), strict=True)
                ):
                    if len(seen):
                        frame = int(frames[0])
                        target = Target(zone, _nearest(samples.spots.points[seen], track.origins[frame]), stance)
                        return self._framed(self._witness(track.observers[frame], track.senses[frame], target, frame))
                    yield Progress("rules", done / len(poses))
        for track in tracks:
            near = _in_reach(track, bodies, [int(frames[0]) for frames in track.poses(context.collisions, 0.25)])
            for index, frame in enumerate(near):
                sense = track.senses[frame]
                # A sliver of a body does not satisfy a sense that needs a share of it.
                if isinstance(sense, Strip) or (isinstance(sense, Cone) and not sense.min_visibility):
                    eye, accept = Points(track.origins[[frame]]), partial(_in_shape, track.axes[frame], sense)
                    aimed = AimedZoneVolume(floor, track.origins[frame], track.axes[frame], sense)
                    if found := (
                        yield from self._leak(name, zone, frame, eye, aimed, _effort(index, len(near)) / 4, accept)
                    ):
                        return found._replace(sense=track.sense)
        return None

    def _zone_scenes(self, eyes: ZoneVolume, floor: ZoneFloor) -> Iterator[tuple[int, End]]:
        bodies = ZoneVolume(floor, BODY_HEIGHTS)
        return ((int(frames[0]), bodies) for frames in self._alike_frames(np.concatenate([eyes.hull, bodies.hull])))

    def _target_scenes(self, eyes: ZoneVolume, name: str) -> Iterator[tuple[int, End]]:
        """Frames with the same scenery are searched together, unless the target moves."""
        context = self._context
        targets = [frame.targets[self._targets[name]] for frame in context.snapshot.frames]
        hull = np.array([point for target in set(targets) for point in (target.position, *target.surface)])
        for frames in self._alike_frames(np.concatenate([eyes.hull, hull - 2, hull + 2])):
            firsts = {targets[frame]: frame for frame in frames[::-1].tolist()}
            for target, frame in sorted(firsts.items(), key=lambda item: item[1]):
                collision, which = context.collisions.at(frame), np.zeros(1, np.intp)
                ((_, body),) = bodies_of([target], collision)
                points = body.points(which, eyes.hull.mean(axis=0)[:, None])[..., 0].T
                through_wall = collision.sight.blocked(body.spines(which)[..., 0].T, points)
                yield frame, Points(points[body.counts[:, 0] & ~through_wall])

    def _alike_frames(self, hull: Floats) -> list[Ints]:
        collisions = self._context.collisions
        low, high = (np.tile(corner, (len(collisions.variant), 1)) for corner in (hull.min(axis=0), hull.max(axis=0)))
        return sorted(groups(collisions.moving_keys(low, high)), key=lambda frames: int(frames[0]))

    def _leak(
        self, start: str, end: str, frame: int, eyes: End, bodies: End, effort: float, accept: Accept | None = None
    ) -> Work[Encounter | None]:
        search: LeakResult = yield from find_leak(
            eyes, bodies, self._context.collisions.at(frame), effort, accept, seed=frame
        )
        self.rays += search.rays
        if search.line is None:
            return None
        return self._framed(Encounter(start, end, frame, (vec3(search.line[0]), vec3(search.line[1]))))

    def _framed(self, found: Encounter) -> Encounter:
        return found._replace(
            objects=framing_objects(np.array(found.line), self._context.collisions.at(found.frame).sight)
        )

    def _zone_hears(self, start: str, end: str) -> Encounter | None:
        """A zone hears wherever a walk leads."""
        context, frame = self._context, 0
        runner: str | NavPoints = end
        if end not in context.zones:
            targets = [frame.targets[self._targets[end]] for frame in context.snapshot.frames]
            frames = np.flatnonzero([target.running and target.loudness > 0 for target in targets])
            spots = context.navigator.snap([targets[frame].position for frame in frames])
            heard = context.navigator.graph.reaches(context.zones[start].triangles, spots, sound=True)
            if not heard.any():
                return None
            first = int(heard.argmax())
            runner, frame = spots.select(slice(first, first + 1)), int(frames[first])
        walk = context.closest_walk(start, runner, sound=True)
        return Encounter(start, end, frame, (vec3(walk.start.points[0]), vec3(walk.end.points[0]))) if walk else None


def _effort(index: int, count: int) -> float:
    """The first scene gets a full search, and the others share three more."""
    return min(3 / count, 1.0) if index else 1.0


def _nearest(points: Floats, origin: Floats) -> Vec3:
    return vec3(points[lengths(points - origin).argmin()])


def _in_reach(track: Track, volume: ZoneVolume, frames: Sequence[int]) -> list[int]:
    low, high = volume.hull.min(axis=0), volume.hull.max(axis=0)
    return [f for f in frames if lengths(track.origins[f].clip(low, high) - track.origins[f]) <= track.reaches[f]]


def _in_shape(axes: Floats, sense: Sight, eyes: Floats, bodies: Floats) -> Mask:
    return inside((bodies - eyes) @ axes.T, sense)
