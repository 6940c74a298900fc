"""What a walker meets along a route: the same senses as detect a target, and anything in the way."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, interpolated, lengths, raised, spread, true_runs, unit
from ..geometry.collision import CollisionFrames
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.navigator import Navigator
from ..progress import finish
from ..senses.body_samples import BODIES_AT_ONCE, BodySamples, bodies_on_floor
from ..senses.floor_hearing import FloorHearing
from ..senses.tracks import FEET_MARGIN, Track
from ..snapshot import Cone, Strip
from .obstacles import Obstacle
from .route_floors import RouteFloors

# Metres between the points at which a walk is tested, besides the point that it has reached in each frame.
SAMPLE_SPACING, FINEST_SPACING = 0.05, 0.002
# One in this many of the tests along a walk is tried first.
QUICK_STEP = 11


class Replay(NamedTuple):
    """The tests of a schedule: at each of `moments`, a point in a frame, and the index of what it met there or -1.

    It is `blocked` where that is an obstacle. One moment may have several tests.
    """

    moments: Floats
    points: Floats
    frames: Ints
    causes: Ints
    blocked: Mask

    @property
    def is_blocked(self) -> bool:
        return bool(self.blocked.any())

    @property
    def spans_seen(self) -> Floats:
        """The start and end (n, 2) of each stretch of time in which the walker meets anything."""
        moments, at = np.unique(self.moments, return_inverse=True)
        edges = np.concatenate([moments[:1], (moments[:-1] + moments[1:]) / 2, moments[-1:]])
        met = np.bincount(at, self.causes >= 0, len(moments)) > 0
        spans: Floats = edges[true_runs(met)]
        return spans

    @property
    def seconds_seen(self) -> float:
        return float(np.diff(self.spans_seen).sum())


@dataclass(frozen=True)
class WalkDetector:
    """Tests a walker of one stance, on its `ground`, against the level's senses and some `obstacles`.

    It is heard only if it has a `loudness`. `speed` is the walker's. A cause is an index into `causes`.
    """

    ground: RouteFloors
    floors: FloorFrames
    collisions: CollisionFrames
    all_tracks: tuple[Track, ...]
    fps: float
    speed: float
    stance: str
    loudness: float | None = None
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def navigator(self) -> Navigator:
        return self.ground.walker.navigator

    @property
    def times(self) -> Floats:
        """The time of each frame."""
        return self.floors.times

    @cached_property
    def tracks(self) -> list[Track]:
        """The tracks that can detect this walker: hearing is left out if it is silent."""
        return [track for track in self.all_tracks if self.loudness or not track.listens]

    @cached_property
    def causes(self) -> list[Obstacle | Track]:
        return [*self.obstacles, *self.tracks]

    def name_of(self, cause: int) -> str:
        own = self.causes[cause]
        return own.observer if isinstance(own, Track) else own.name

    @cached_property
    def spacing(self) -> float:
        """Metres between the points at which a walk is tested, so that it cannot step over the thinnest beam."""
        senses = {sense for track in self.all_tracks for sense in track.senses}
        widths = [sense.width for sense in senses if isinstance(sense, Strip)]
        widths += [math.radians(sense.angle) for sense in senses if isinstance(sense, Cone)]  # At 1 m from the eye.
        return max(min([SAMPLE_SPACING, *(0.9 * width for width in widths)]), FINEST_SPACING)

    def poses(self, cause: int) -> list[Ints]:
        """The frames in which a cause can be met, grouped by being alike."""
        if not isinstance(own := self.causes[cause], Track):
            return own.poses()
        return self._floor_hearing(own).poses(self.collisions) if own.listens else own.poses(self.collisions)

    def boxes(self, cause: int) -> tuple[Floats, Floats]:
        """Per frame, the corners of a box outside which a walker's feet cannot meet a cause."""
        if not isinstance(own := self.causes[cause], Track):
            return own.boxes
        reach = own.reaches[:, None] * ((self.loudness or 0.0) if own.listens else 1.0) + FEET_MARGIN
        return own.origins - reach, own.origins + reach

    def sweep(self, track: Track, samples: BodySamples, tolerance: float) -> Iterator[tuple[Ints, Ints]]:
        """For each pose of a track, to within about `tolerance` metres, its frames and the samples that it detects."""
        if track.listens:
            return self._floor_hearing(track, resting=True).sweep(samples, self.collisions, tolerance)
        poses = track.poses(self.collisions, tolerance)
        return zip(poses, samples.seen(track, poses, self.stance, self.collisions), strict=True)

    def causes_at(
        self, points: Floats, frames: Ints, among: Sequence[int] | None = None, *, first_only: bool = False
    ) -> Ints:
        """For a body at each point in its frame, the first cause that it meets, or -1.

        With `first_only`, it stops at the first cause that any of them meets.
        """
        found = np.full(len(points), -1)
        for some in batches(len(points), BODIES_AT_ONCE):
            here, when, own = points[some], frames[some], found[some]
            # The fixed floor runs on under a lift that lies less than a step above it.
            for lift in self.ground.lifts:
                here = raised(here, lift.rise(here, when))
            bodies = bodies_on_floor(here, self.stance, self.navigator)
            for index in range(len(self.causes)) if among is None else among:
                cause, rest = self.causes[index], np.flatnonzero(own < 0)
                if not isinstance(cause, Track):
                    met = cause.blocks(points[some][rest], when[rest])
                elif cause.listens:
                    loudness = np.full(len(rest), self.loudness)
                    met = finish(cause.hears(here[rest], loudness, when[rest], self.floors, self.stance))
                else:
                    met = cause.sees(bodies, rest, when[rest], self.collisions)
                own[rest[met]] = index
                if first_only and met.any():
                    return found
        return found

    def samples(self, schedule: Floats) -> tuple[Floats, Floats]:
        """The moments at which a schedule, rows of (seconds, x, y, z), is tested, and where the feet are at each.

        In a move the walker goes straight up, across as high as it ever gets, and straight down, since the straight
        line may run through what it jumps.
        """
        times, fps = schedule[:, 0], self.fps
        counts = np.ceil(lengths(np.diff(schedule[:, 1:], axis=0)) / self.spacing).astype(np.intp)
        leg, step = spread(np.zeros(len(counts), np.intp), counts)
        ticks = np.arange(np.ceil(times[0] * fps), np.floor(min(times[-1], self.times[-1]) * fps + 1e-6) + 1) / fps
        moments = np.concatenate([times[leg] + np.diff(times)[leg] * step / counts[leg], ticks, times[-1:]])
        moments.sort()
        points = positions_at(schedule, moments)
        for index, move in self.ground.moves_along(schedule[:, 1:]).items():
            start, end = times[index : index + 2]
            points[(moments > start) & (moments < end), 2] = move.top
            for foot, time, at_top in ((move.start, start, (start + end) / 2), (move.end, end, start)):
                shares = np.linspace(0, 1, int(max(move.top - foot[2], 0) / self.spacing) + 2)[1:]
                points = np.concatenate(
                    [points, raised(np.tile(foot, (len(shares), 1)), shares * (move.top - foot[2]))]
                )
                moments = np.append(moments, time + shares * (at_top - time))
        order = np.argsort(moments, kind="stable")
        return moments[order], points[order]

    def replay(self, schedule: Floats) -> Replay:
        """Tests a schedule all along. Between two frames it is tested against both."""
        moments, points, frames = self._tests(schedule)
        causes = self.causes_at(points, frames)
        return Replay(moments, points, frames, causes, (causes >= 0) & (causes < len(self.obstacles)))

    def is_safe(self, schedule: Floats, margin: float = 0.0) -> bool:
        """Whether its replay meets nothing, and no sense detects the walker `margin` metres to either side."""
        _, points, frames = self._tests(schedule)
        aside = unit((schedule[-1, 1:] - schedule[0, 1:])[[1, 0, 2]] * (1, -1, 0)) * margin
        beside = np.concatenate([points, points + aside, points - aside])[: len(points) * (3 if margin else 1)]

        def meets(points: Floats, frames: Ints, causes: range) -> bool:
            return bool((self.causes_at(points, frames, causes, first_only=True) >= 0).any())

        # Most that are not safe fail over a long stretch, which a few of the tests find.
        return not (
            meets(points[::QUICK_STEP], frames[::QUICK_STEP], range(len(self.causes)))
            or meets(points, frames, range(len(self.obstacles)))
            or meets(beside, np.resize(frames, len(beside)), range(len(self.obstacles), len(self.causes)))
        )

    def _tests(self, schedule: Floats) -> tuple[Floats, Floats, Ints]:
        moments, points = self.samples(schedule)
        before = np.searchsorted(self.times, moments + 1e-9) - 1
        after = np.minimum(np.searchsorted(self.times, moments - 1e-9), len(self.times) - 1)
        twice = np.flatnonzero(before != after)
        tests = np.append(np.arange(len(moments)), twice)
        return moments[tests], points[tests], np.append(before, after[twice])

    def _floor_hearing(self, track: Track, resting: bool = False) -> FloorHearing:
        return FloorHearing(track, self.floors, self.stance, self.loudness or 0.0, resting)


def positions_at(schedule: Floats, moments: Floats) -> Floats:
    """Where a schedule has the walker at some moments, (n, 3)."""
    return interpolated(moments, schedule[:, 0], schedule[:, 1:])
