"""When each node and step of a lattice is safe. A set of frames is an integer, with one bit for each."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, batches_by_total, lengths, overlapping, spread
from ..navigation.mesh import NavPoints
from ..progress import Progress, Work, part_of
from ..senses.body_samples import BodySamples
from .lattice import Lattice
from .obstacles import Obstacle
from .rides import Ride
from .route_floors import FIXED
from .walk_detector import Replay, WalkDetector

Interval = tuple[float, float]
# Frames either side of a missed detection that are tested again.
FRAMES_RECHECKED = 4
# Metres that a guard may move before its body is tested again.
GUARD_STEP = 0.1
RIDE_TESTS_AT_ONCE = 20_000


class FrameSets(NamedTuple):
    """A set of frames for each node, and for some steps."""

    nodes: list[int]
    steps: dict[int, int]


class UnsafeFrames:
    """The frames in which a walker on a lattice is `blocked`, and those in which it is that or else `detected`.

    A node is also blocked in the frames in which its stop is `away`. `rides` are the lattice's that run into nothing,
    and `rides_seen` has the seconds for which each is detected, by its id.
    """

    def __init__(self, lattice: Lattice, detector: WalkDetector) -> None:
        self.lattice, self.detector, self.speed = lattice, detector, detector.speed
        self.times: list[float] = detector.times.tolist()
        self._intervals: dict[int, list[Interval]] = {}
        self._exact_poses: dict[int, list[Ints]] = {}
        self.away = [self._frame_set(np.flatnonzero(~stop.frames)) for stop in lattice.floors.stops]
        self.blocked, self.detected = (FrameSets([0] * len(lattice), {}) for _ in range(2))
        self.rides: dict[int, list[tuple[Ride, int]]] = {}
        self.rides_seen: dict[int, float] = {}
        # Whether each leg passed, since a new plan mostly begins as the last one did.
        self.legs_tried: dict[Hashable, bool] = {}

    def sample(self) -> Work[None]:
        """Fills in the sets, by testing a body at each node against every obstacle and sense."""
        lattice, detector, nodes = self.lattice, self.detector, self.lattice.nodes
        bits = np.zeros((len(lattice), -(-len(self.times) // 8)), np.uint8)
        for obstacle in detector.obstacles:
            yield from self._mark(bits, self._blocked_by(obstacle))
        away = [*self.away, 0]
        self.blocked.nodes[:] = (
            own | away[stop] for own, stop in zip(_sets(bits), lattice.stops.tolist(), strict=True)
        )
        samples = BodySamples(
            NavPoints(nodes.points, np.where(lattice.stops == FIXED, nodes.triangles, -1)), detector.navigator
        )
        for index, track in enumerate(detector.tracks):
            sweep = detector.sweep(track, samples, lattice.spacing)
            yield from part_of(self._mark(bits, sweep), index, len(detector.tracks))
        self.detected.nodes[:] = (own | more for own, more in zip(self.blocked.nodes, _sets(bits), strict=True))
        self.detected.steps.update(self.blocked.steps)
        yield from self._sample_rides()

    def copy(self) -> "UnsafeFrames":
        """The same sets, to which failures can be added without changing these."""
        other = copy(self)
        other.blocked, other.detected = (
            FrameSets(list(own.nodes), dict(own.steps)) for own in (self.blocked, self.detected)
        )
        other.rides, other.rides_seen = dict(self.rides), dict(self.rides_seen)
        return other

    def watched(self) -> Floats:
        """The positions (n, 3) of the nodes at which, or on a step from which, a body is ever unsafe."""
        nodes = [node for node, frames in enumerate(self.detected.nodes) if frames]
        return self.lattice.nodes.points[[*nodes, *self.lattice.tails[list(self.detected.steps)]]]

    def safe_intervals(self, frames: int) -> list[Interval]:
        """The start and end, in seconds, of each run of frames that are not in the set. The last frame never ends."""
        if frames not in self._intervals:
            times, found = self.times, []
            safe = ~frames & ((1 << len(times)) - 1)
            while safe:
                lowest = safe & -safe
                end = (safe + lowest & ~safe).bit_length() - 1
                found.append((times[lowest.bit_length() - 1], times[end - 1] if end < len(times) else math.inf))
                safe &= safe + lowest
            self._intervals[frames] = found
        return self._intervals[frames]

    def add_failure(self, node: int, step: int | Ride, replay: Replay, radius: float) -> None:
        """Records that waiting at `node` and then taking `step` failed, and retests the steps within `radius`.

        `sample` tests only nodes, and only some poses, so it can miss a thin beam or the very edge of a cone.
        """
        lattice, detector = self.lattice, self.detector
        failed = replay.blocked if replay.is_blocked else replay.causes >= 0
        sets = (self.detected, self.blocked)[: 1 + replay.is_blocked]
        points, frames, cause = replay.points[failed], replay.frames[failed], int(replay.causes[failed][0])

        def mark(nodes: Iterable[int], steps: Iterable[int], frames: Ints) -> None:
            frame_set = self._frame_set(frames)
            for own in sets:
                own.steps.update({cut: own.steps.get(cut, 0) | frame_set for cut in steps})
                for unsafe in nodes:
                    own.nodes[unsafe] |= frame_set

        mark([node], [], frames[lengths(points - lattice.nodes.points[node]) < 1e-6])
        if isinstance(step, Ride):
            self.rides[node] = [own for own in self.rides[node] if own[0] is not step or not replay.is_blocked]
            self.rides_seen[id(step)] = max(replay.seconds_seen, 1e-6)
            return
        mark([], [step], frames)
        steps = np.flatnonzero(lengths(lattice.nodes.points[lattice.tails] - points[0]) <= radius)
        owner, samples = self._along(steps, detector.spacing, 1)
        is_first = np.diff(owner, prepend=-1) > 0
        if cause not in self._exact_poses:
            self._exact_poses[cause] = detector.poses(cause)
        for pose in (own for own in self._exact_poses[cause] if (abs(own - frames[0]) <= FRAMES_RECHECKED).any()):
            met = detector.causes_at(samples, np.full(len(samples), pose[0]), [cause]) >= 0
            mark(np.unique(lattice.tails[owner[met & is_first]]).tolist(), np.unique(owner[met]).tolist(), pose)

    def _along(self, steps: Ints, spacing: float, more: int = 0) -> tuple[Ints, Floats]:
        """Points at most `spacing` apart from end to end of some steps, and the step of each."""
        lattice = self.lattice
        counts = np.ceil(lattice.lengths[steps] / spacing).astype(np.intp) + 1 + more
        owner, index = spread(np.zeros(len(steps), np.intp), counts)
        start, end = (lattice.nodes.points[nodes[steps[owner]]] for nodes in (lattice.tails, lattice.heads))
        return steps[owner], start + (end - start) * (index / (counts[owner] - 1))[:, None]

    def _blocked_by(self, obstacle: Obstacle) -> Iterator[tuple[Ints, Ints]]:
        """For each pose of an obstacle, its frames and the nodes that it blocks. It notes any steps over it."""
        lattice, (lows, highs) = self.lattice, obstacle.boxes
        low, high, points = lows.min(axis=0), highs.max(axis=0), lattice.nodes.points
        nodes = np.flatnonzero(overlapping(points, points, low, high))
        long = np.flatnonzero(lattice.lengths > obstacle.least_width)
        starts, ends = points[lattice.tails[long]], points[lattice.heads[long]]
        long = long[overlapping(np.minimum(starts, ends), np.maximum(starts, ends), low, high)]
        steps, between = self._along(long, obstacle.least_width)
        inner: Mask = (np.diff(steps, prepend=-1) == 0) & (np.diff(steps, append=-1) == 0)
        steps, points = steps[inner], np.asfortranarray(np.concatenate([points[nodes], between[inner]]))
        cuts = defaultdict[int, int](int)
        for frames in obstacle.poses(GUARD_STEP):
            near = np.flatnonzero(overlapping(points, points, lows[frames[0]], highs[frames[0]]))
            near = near[obstacle.blocks(points[near], np.full(len(near), frames[0]))]
            frame_set = self._frame_set(frames)
            for step in steps[near[near >= len(nodes)] - len(nodes)].tolist():
                cuts[step] |= frame_set
            yield frames, nodes[near[near < len(nodes)]]
        self.blocked.steps.update({step: own | self.blocked.steps.get(step, 0) for step, own in cuts.items()})

    def _sample_rides(self) -> Work[None]:
        lattice, detector = self.lattice, self.detector
        reached = lattice.rides.keys() & lattice.joined_to_start(np.ones(len(lattice), bool)) if lattice.rides else ()
        # By trip, so that each batch needs the floors and the placings of only a few frames.
        rides = sorted(
            ((node, *own) for node in reached for own in lattice.rides[node]), key=lambda own: (own[1].first, own[0])
        )
        for some in batches_by_total(np.array([len(ride.points) for _, ride, _ in rides], np.intp), RIDE_TESTS_AT_ONCE):
            points, frames = ([getattr(ride, name) for _, ride, _ in rides[some]] for name in ("points", "frames"))
            causes = detector.causes_at(np.concatenate(points), np.concatenate(frames))
            for (node, ride, other), own in zip(
                rides[some], np.split(causes, np.cumsum(list(map(len, frames)))[:-1]), strict=True
            ):
                if not ((own >= 0) & (own < len(detector.obstacles))).any():
                    self.rides.setdefault(node, []).append((ride, other))
                    self.rides_seen[id(ride)] = float((own >= 0).mean() * np.ptp(detector.times[ride.frames]))
            yield Progress(1.0)

    def _mark(self, bits: NDArray[np.uint8], sweep: Iterator[tuple[Ints, Ints]]) -> Work[None]:
        for frames, nodes in sweep:
            own = np.flatnonzero(packed := self._packed(frames))
            bits[nodes[:, None], own] |= packed[own]
            yield Progress(frames[0] / len(self.times))

    def _packed(self, frames: Ints) -> NDArray[np.uint8]:
        return np.packbits(np.bincount(frames, minlength=len(self.times)) > 0, bitorder="little")

    def _frame_set(self, frames: Ints) -> int:
        """The frames as a set: an integer with one bit for each."""
        return int.from_bytes(self._packed(frames).tobytes(), "little")


def _sets(bits: NDArray[np.uint8]) -> Iterator[int]:
    return (int.from_bytes(row, "little") for row in map(bytes, bits))
