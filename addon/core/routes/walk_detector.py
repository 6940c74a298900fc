"""Detection of a walker who moves along a route, by the same senses as detect a target."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, lengths, spread, unit
from ..geometry.collision import CollisionFrames
from ..navigation.navigator import Navigator
from ..navigation.walkers import Walker
from ..senses.body_samples import BODIES_AT_ONCE, bodies_on_floor
from ..senses.tracks import Track
from ..snapshot import Cone, Strip

# Metres between the points at which a walk is tested, besides the point that it has reached in each frame.
SAMPLE_SPACING, FINEST_SPACING = 0.05, 0.002


@dataclass(frozen=True)
class WalkDetector:
    """Detects a walker of one stance with all the level's senses. It is heard only if it has a `loudness`.

    `seconds` has the time of each baked frame, and `speed` is the walker's.
    """

    walker: Walker
    collisions: CollisionFrames
    all_tracks: tuple[Track, ...]
    seconds: tuple[float, ...]
    fps: float
    speed: float
    stance: str
    loudness: float | None = None

    @property
    def navigator(self) -> Navigator:
        return self.walker.navigator

    @cached_property
    def times(self) -> Floats:
        return np.array(self.seconds)

    @property
    def tracks(self) -> list[Track]:
        """The tracks that can detect this walker: hearing is left out if it is silent."""
        return [track for track in self.all_tracks if self.loudness or not track.listens]

    @cached_property
    def spacing(self) -> float:
        """Metres between the points at which a walk is tested, so that it cannot step over the thinnest beam."""
        senses = {sense for track in self.all_tracks for sense in track.senses}
        widths = [sense.width for sense in senses if isinstance(sense, Strip)]
        widths += [math.radians(sense.angle) for sense in senses if isinstance(sense, Cone)]  # At 1 m from the eye.
        return max(min([SAMPLE_SPACING, *(0.9 * width for width in widths)]), FINEST_SPACING)

    def detectors(self, points: Floats, frames: Ints, tracks: list[Track] | None = None) -> Ints:
        """For a body at each point in its frame, the index in `tracks` of a sense that detects it, or -1."""
        found = np.full(len(points), -1)
        for some in batches(len(points), BODIES_AT_ONCE):
            here, when, own = points[some], frames[some], found[some]
            bodies = bodies_on_floor(here, self.stance, self.navigator)
            for index, track in enumerate(self.tracks if tracks is None else tracks):
                rest = np.flatnonzero(own < 0)
                if track.listens:
                    detected = track.hears(here[rest], np.full(len(rest), self.loudness), when[rest], self.navigator)
                else:
                    detected = track.sees(bodies, rest, when[rest], self.collisions)
                own[rest[detected]] = index
        return found

    def detections(self, schedule: Floats, margin: float = 0.0) -> tuple[Floats, Ints, Ints]:
        """The points, frames and detectors at which a schedule, rows of (seconds, x, y, z), is detected.

        Between two baked frames it is tested against both. `margin` also tests that many metres to either side.
        In a move the walker is as high as it ever gets, since the straight line may run through what it jumps.
        """
        times, frame_times = schedule[:, 0], self.times
        counts = np.ceil(lengths(np.diff(schedule[:, 1:], axis=0)) / self.spacing).astype(np.intp)
        leg, step = spread(np.zeros(len(counts), np.intp), counts)
        fps = self.fps
        ticks = np.arange(np.ceil(times[0] * fps), np.floor(min(times[-1], frame_times[-1]) * fps + 1e-6) + 1) / fps
        moments = np.concatenate([times[leg] + np.diff(times)[leg] * step / counts[leg], ticks, times[-1:]])
        moments.sort()
        points = np.column_stack([np.interp(moments, times, column) for column in schedule[:, 1:].T])
        for index, move in self.walker.moves_along(schedule[:, 1:]).items():
            points[(moments > times[index]) & (moments < times[index + 1]), 2] = move.top
        before = np.searchsorted(frame_times, moments + 1e-9) - 1
        after = np.minimum(np.searchsorted(frame_times, moments - 1e-9), len(frame_times) - 1)
        twice: Mask = before != after
        points, frames = np.concatenate([points, points[twice]]), np.concatenate([before, after[twice]])
        if margin:
            aside = unit((schedule[-1, 1:] - schedule[0, 1:])[[1, 0, 2]] * (1, -1, 0)) * margin
            points, frames = np.concatenate([points, points + aside, points - aside]), np.tile(frames, 3)
        found = self.detectors(points, frames)
        return points[found >= 0], frames[found >= 0], found[found >= 0]
