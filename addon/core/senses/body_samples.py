"""A body at each of many navmesh points, and which of them a sense detects."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, group_starts, lengths, raised, spread
from ..geometry.collision import Collision, CollisionFrames
from ..navigation.mesh import NavPoints
from ..navigation.navigator import Navigator
from ..navigation.search import walks_within
from ..snapshot import Hearing, Observer, Sight
from .bodies import STANCES, Bodies, bodies_at
from .shapes import EDGE_TOLERANCE, may_touch
from .sight import detected_among
from .tracks import Track

BLOCK_SIZE = 3.0
BODIES_AT_ONCE = 32_768
EARS_AT_ONCE = 8
_TALLEST = STANCES["stand"][0].height


class BodySamples:
    """Bodies at many navmesh points, grouped in blocks so that a sense tests only those near its shape.

    Some points may be off the navigator's navmesh, on a perch or on crouch-high floor. No walk leads to those.
    """

    def __init__(self, nav_points: NavPoints, navigator: Navigator) -> None:
        self.nav_points, self._navigator = nav_points, navigator
        self._off = (nav_points.triangles < 0) | (nav_points.triangles >= len(navigator.mesh.triangles))
        block = np.floor(nav_points.points / BLOCK_SIZE).astype(np.int64)
        keys = (block[:, 2] << 42) + (block[:, 1] << 21) + block[:, 0]
        self._order = np.argsort(keys, kind="stable")
        self._starts = group_starts(keys[self._order])
        self._counts = np.diff(self._starts, append=len(keys))
        self._centres = (block[self._order[self._starts]] + 0.5) * BLOCK_SIZE
        self._bodies: dict[str, Bodies] = {}

    def __len__(self) -> int:
        return len(self.nav_points.points)

    def bodies(self, stance: str) -> Bodies:
        if stance not in self._bodies:
            points, navigator = self.nav_points.points, self._navigator
            self._bodies[stance] = (
                bodies_at(points, stance, navigator.collision)
                if self._off.any()
                else bodies_on_floor(points, stance, navigator)
            )
        return self._bodies[stance]

    def seen(
        self, track: Track, poses: list[Ints], stance: str, collisions: CollisionFrames, skip: Mask | None = None
    ) -> Iterator[Ints]:
        """For each pose, the indices of the points at which a target is seen, less those in `skip` by then."""
        for frames in poses:
            observer, sense = track.observers[frames[0]], track.senses[frames[0]]
            assert sense and not isinstance(sense, Hearing)
            yield self._seen(observer, sense, self.bodies(stance), collisions.at(frames[0]), skip)

    def heard(self, track: Track, poses: list[Ints], loudness: float, skip: Mask | None = None) -> Iterator[Ints]:
        """For each pose, the indices of the points at which a runner is heard. Those in `skip` may be left out."""
        for some in batches(len(poses), EARS_AT_ONCE):
            frames = [frames[0] for frames in poses[some]]
            limits = track.reaches[frames] * loudness + EDGE_TOLERANCE
            by_path = np.array([getattr(track.senses[frame], "mode", "") == "path" for frame in frames])
            snapped = self._navigator.snap(track.origins[frames])
            ears = np.where(by_path[:, None], snapped.points, track.origins[frames])
            near = self._in_blocks(
                (lengths(self._centres - ears[:, None]) <= limits[:, None] + BLOCK_SIZE).any(axis=0), skip
            )
            goals, walking = near[~self._off[near]], by_path & (snapped.triangles >= 0)
            nav_points = self.nav_points.select(goals)
            walks = walks_within(self._navigator.graph, snapped.select(walking), limits[walking], nav_points)
            for ear, limit, walks_there, on_mesh in zip(ears, limits, by_path, walking, strict=True):
                if on_mesh:
                    yield goals[next(walks).goals]
                else:
                    yield near[:0] if walks_there else near[lengths(self.nav_points.points[near] - ear) <= limit]

    def _seen(self, observer: Observer, sense: Sight, bodies: Bodies, collision: Collision, skip: Mask | None) -> Ints:
        offsets = (raised(self._centres, _TALLEST / 2) - observer.eye) @ observer.axes.T
        radius = np.full(1, np.hypot(BLOCK_SIZE / 2**0.5 + 0.25, (BLOCK_SIZE + _TALLEST) / 2))
        near = self._in_blocks(may_touch(offsets, radius, sense), skip)
        found = [
            detected_among(observer, sense, bodies, near[some], collision)
            for some in batches(len(near), BODIES_AT_ONCE)
        ]
        return np.concatenate([near[:0], *found])

    def _in_blocks(self, blocks: Mask, skip: Mask | None) -> Ints:
        indices = self._order[spread(self._starts[blocks], self._counts[blocks])[1]]
        return indices if skip is None else indices[~skip[indices]]


def bodies_on_floor(points: Floats, stance: str, navigator: Navigator) -> Bodies:
    """Bodies at navmesh points. A navmesh baked for a tall agent has headroom everywhere, which spares a ray each."""
    roomy = not navigator.mesh.authored and navigator.agent.height >= _TALLEST + 0.15
    return bodies_at(points, stance, None if roomy else navigator.collision)
