"""When each node and step of a lattice is safe. A set of frames is an integer, with one bit for each."""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, lengths, spread
from ..progress import Progress, Work
from ..senses.body_samples import BodySamples
from ..senses.tracks import Track
from .lattice import Lattice
from .walk_detector import WalkDetector

Interval = tuple[float, float]
# Frames either side of a missed detection that are tested again.
FRAMES_RECHECKED = 4


class UnsafeFrames:
    """The frames in which a walker is detected at each of a lattice's `nodes`, and on some of its `steps`."""

    def __init__(self, lattice: Lattice, detector: WalkDetector) -> None:
        self.lattice, self._detector = lattice, detector
        self._times: list[float] = detector.times.tolist()
        self._intervals: dict[int, list[Interval]] = {}
        self._exact_poses: dict[int, list[Ints]] = {}
        self.nodes = [0] * len(lattice)
        self.steps: dict[int, int] = {}

    def sample(self) -> Work[None]:
        """Fills in `nodes`, by testing a body at each against every sense."""
        detector, tracks = self._detector, self._detector.tracks
        samples = BodySamples(self.lattice.nodes, detector.navigator)
        bits = np.zeros((len(samples), -(-len(self._times) // 8)), np.uint8)
        for index, track in enumerate(tracks):
            poses = track.poses(detector.collisions, self.lattice.spacing)
            if track.listens:
                sweep = samples.heard(track, poses, detector.loudness or 0.0)
            else:
                sweep = samples.seen(track, poses, detector.stance, detector.collisions)
            for done, (frames, nodes) in enumerate(zip(poses, sweep, strict=True)):
                own = np.flatnonzero(packed := self._packed(frames))
                bits[nodes[:, None], own] |= packed[own]
                yield Progress((index + done / len(poses)) / len(tracks))
        self.nodes = [int.from_bytes(row, "little") for row in map(bytes, bits)]

    def watched(self) -> Floats:
        """The positions (n, 3) of the nodes at which, or on a step from which, a body is ever detected."""
        nodes = [node for node, frames in enumerate(self.nodes) if frames]
        return self.lattice.nodes.points[[*nodes, *self.lattice.tails[list(self.steps)]]]

    def safe_intervals(self, frames: int) -> list[Interval]:
        """The start and end, in seconds, of each run of frames that are not in the set. The last frame never ends."""
        if frames not in self._intervals:
            times, found = self._times, []
            safe = ~frames & ((1 << len(times)) - 1)
            while safe:
                lowest = safe & -safe
                end = (safe + lowest & ~safe).bit_length() - 1
                found.append((times[lowest.bit_length() - 1], times[end - 1] if end < len(times) else math.inf))
                safe &= safe + lowest
            self._intervals[frames] = found
        return self._intervals[frames]

    def add_detections(self, node: int, step: int, detections: tuple[Floats, Ints, Ints], radius: float) -> None:
        """Records that waiting at `node` and then taking `step` was detected, and retests the steps within `radius`.

        `sample` tests only nodes, and only some poses, so it can miss a thin beam or the very edge of a cone.
        """
        lattice, (points, frames, detectors) = self.lattice, detections
        at_node = lengths(points - lattice.nodes.points[node]) < 1e-6
        self.nodes[node] |= self._frame_set(frames[at_node])
        self.steps[step] = self.steps.get(step, 0) | self._frame_set(frames)

        steps = np.flatnonzero(lengths(lattice.nodes.points[lattice.tails] - points[0]) <= radius)
        counts = np.ceil(lattice.lengths[steps] / self._detector.spacing).astype(np.intp) + 2
        owner, index = spread(np.zeros(len(steps), np.intp), counts)
        start, end = (lattice.nodes.points[nodes[steps[owner]]] for nodes in (lattice.tails, lattice.heads))
        samples = start + (end - start) * (index / (counts[owner] - 1))[:, None]
        track = self._detector.tracks[detectors[0]]
        for pose in self._poses_near(track, int(frames[0])):
            detected = self._detector.detectors(samples, np.full(len(samples), pose[0]), [track]) >= 0
            frame_set = self._frame_set(pose)
            for cut in np.unique(steps[owner[detected]]).tolist():
                self.steps[cut] = self.steps.get(cut, 0) | frame_set
            for seen in np.unique(lattice.tails[steps[owner[detected & (index == 0)]]]).tolist():
                self.nodes[seen] |= frame_set

    def _poses_near(self, track: Track, frame: int) -> list[Ints]:
        if id(track) not in self._exact_poses:
            self._exact_poses[id(track)] = track.poses(self._detector.collisions)
        return [pose for pose in self._exact_poses[id(track)] if (abs(pose - frame) <= FRAMES_RECHECKED).any()]

    def _packed(self, frames: Ints) -> NDArray[np.uint8]:
        return np.packbits(np.bincount(frames, minlength=len(self._times)) > 0, bitorder="little")

    def _frame_set(self, frames: Ints) -> int:
        """The frames as a set: an integer with one bit for each."""
        return int.from_bytes(self._packed(frames).tobytes(), "little")
