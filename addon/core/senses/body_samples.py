"""A body at each of many navmesh points, and which of them a sense detects."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, group_starts, lengths, raised, spread
from ..geometry.collision import CollisionFrames
from ..geometry.raycast import RayScene
from ..navigation.mesh import NavPoints
from ..navigation.navigator import Navigator
from ..navigation.search import walks_within
from ..snapshot import Hearing, Observer, Sight
from .bodies import STANCES, Bodies, bodies_at
from .shadows import Shadows
from .shapes import EDGE_TOLERANCE, may_touch, sense_against
from .sight import detected_among
from .tracks import Track
from .zone_effects import ZoneEffects

BLOCK_SIZE, PATCHES_PER_SIDE = 3.0, 4
# Shadows repay their cost only with this many bodies more than two to a patch.
FEW_FOR_SHADOWS = 1000
# Shadows are looked for towards every third patch, at each of these heights in turn.
_PROBE_STEP, _PROBE_HEIGHTS = 3, (1.65, 0.1, 0.95)
BODIES_AT_ONCE = 32_768
EARS_AT_ONCE = 8
_TALLEST = STANCES["stand"][0].height


class BodySamples:
    """Bodies at many navmesh points, grouped in blocks so that a sense tests only those near its shape.

    Blocks are cut into patches, and no ray is cast to a point that is in a wall's shadow all over its patch.
    Some points may be off the navigator's navmesh, on a perch or on crouch-high floor. No walk leads to those.
    """

    def __init__(self, nav_points: NavPoints, navigator: Navigator) -> None:
        self.nav_points, self.navigator = nav_points, navigator
        self._off = (nav_points.triangles < 0) | (nav_points.triangles >= len(navigator.mesh.triangles))
        patch = np.floor(nav_points.points * (PATCHES_PER_SIDE / BLOCK_SIZE)).astype(np.int64)
        block, within = np.divmod(patch, PATCHES_PER_SIDE)
        keys = (block[:, 2] << 42) + (block[:, 1] << 21) + block[:, 0]
        in_block = within @ PATCHES_PER_SIDE ** np.arange(3)
        self._order = np.lexsort((in_block, keys))
        blocks = group_starts(keys[self._order])
        self._centres = (block[self._order[blocks]] + 0.5) * BLOCK_SIZE
        # The runs of `_order` that are patches, and the runs of those that are blocks.
        self._starts = np.union1d(blocks, group_starts(in_block[self._order]))
        self._counts = np.diff(self._starts, append=len(keys))
        self._first_patches = np.searchsorted(self._starts, blocks)
        self._patch_counts = np.diff(self._first_patches, append=len(self._starts))
        low, high = (end.reduceat(nav_points.points[self._order], self._starts).T for end in (np.minimum, np.maximum))
        self._boxes = np.ascontiguousarray([(low + high) / 2, (high - low) / 2])
        self._bodies: dict[str, Bodies] = {}
        # By stance, the zones last asked about and the visibility that they give each point; NaN until it is needed.
        self._visibility: dict[str, tuple[ZoneEffects, Floats]] = {}

    def __len__(self) -> int:
        return len(self.nav_points.points)

    def bodies(self, stance: str) -> Bodies:
        if stance not in self._bodies:
            points, navigator = self.nav_points.points, self.navigator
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
        return (self.seen_in(track, frames[0], {stance: skip}, collisions)[0] for frames in poses)

    def seen_in(
        self, track: Track, frame: int, skips: Mapping[str, Mask | None], collisions: CollisionFrames
    ) -> list[Ints]:
        """For each stance in `skips`, the indices of the points at which it is seen in a frame, less those it skips."""
        observer, sense, collision = track.observers[frame], track.senses[frame], collisions.at(frame)
        assert sense and not isinstance(sense, Hearing)
        widest, effects = sense_against(sense, "stand", track.gain), track.surroundings.zones_at(frame)
        patches = self._patches_in(_may_hold(self._centres, np.full((1, 3), BLOCK_SIZE / 2), observer, widest))
        centres, halves = self._boxes.take(patches, 2)
        patches = patches[_may_hold(centres.T, halves.T, observer, widest)]
        found = {stance: [patches[:0]] for stance in skips}
        for some in batches(len(patches), BODIES_AT_ONCE * len(patches) // max(self._counts[patches].sum(), 1)):
            own, every = patches[some], [self.bodies(stance) for stance in skips]
            hidden = self._hidden(own, every, observer, collision.sight if sense.occlusion else None)
            for (stance, skip), bodies, points in zip(skips.items(), every, hidden, strict=True):
                lit = np.flatnonzero(~points.all(axis=0))
                patch, near = self._in_patches(own[lit], skip)
                for alike, shown in self._by_visibility(bodies, near, effects):
                    found[stance].append(
                        detected_among(
                            observer, sense, shown, near[alike], collision, points.take(lit[patch[alike]], 1)
                        )
                    )
        return [np.concatenate(own) for own in found.values()]

    def heard(
        self, track: Track, poses: list[Ints], loudness: float, navigator: Navigator, skip: Mask | None = None
    ) -> Iterator[Ints]:
        """For each pose, the indices of the points at which a runner is heard. Those in `skip` may be left out.

        Sound goes by the navmesh of `navigator`, which may be that of another frame.
        """
        for some in batches(len(poses), EARS_AT_ONCE):
            frames = [frames[0] for frames in poses[some]]
            limits = track.reaches[frames] * loudness + EDGE_TOLERANCE
            by_path = track.by_path[frames]
            snapped = navigator.snap(track.origins[frames])
            ears = np.where(by_path[:, None], snapped.points, track.origins[frames])
            blocks = (lengths(self._centres - ears[:, None]) <= limits[:, None] + BLOCK_SIZE).any(axis=0)
            _, near = self._in_patches(self._patches_in(blocks), skip)
            carries = self._carries(track, frames, loudness, near)
            for index, (ear, own) in enumerate(zip(ears, carries, strict=True)) if track.surroundings else ():
                limits[index] = own[lengths(self.nav_points.points[near] - ear) <= own].max(initial=0)
            nav_points, on = self._on(navigator, near)
            goals, walking = near[on], by_path & (snapped.triangles >= 0)
            if not len(goals):
                walking[:] = False
            walks = walks_within(navigator.graph, snapped.select(walking), limits[walking], nav_points.select(on))
            for ear, own, walks_there, on_mesh in zip(ears, carries, by_path, walking, strict=True):
                if on_mesh:
                    walk = next(walks)
                    yield goals[walk.goals[walk.lengths <= own[on][walk.goals]]]
                else:
                    yield near[:0] if walks_there else near[lengths(self.nav_points.points[near] - ear) <= own]

    def _on(self, navigator: Navigator, near: Ints) -> tuple[NavPoints, Mask]:
        """The points `near` as they stand on a navigator's navmesh, and which of them are on it."""
        if navigator is self.navigator:
            return self.nav_points.select(near), ~self._off[near]
        snapped = navigator.snap(self.nav_points.points[near])
        return snapped, snapped.triangles >= 0

    def _carries(self, track: Track, frames: list[int], loudness: float, near: Ints) -> list[Floats]:
        """Per frame, the metres within which a runner at each of the points `near` is heard; -1 if it is silent."""
        if not (surroundings := track.surroundings):
            return [np.full(len(near), track.ranges[frame] * loudness + EDGE_TOLERANCE) for frame in frames]
        feet, states = self.nav_points.points[near], surroundings.frame_states[frames]
        noise = {
            state: surroundings.noise(feet, np.full(len(near), frame))
            for state, frame in dict(zip(states.tolist(), frames, strict=True)).items()
        }
        return [
            np.where(noise[state] > 0, track.ranges[frame] * loudness * noise[state] + EDGE_TOLERANCE, -1.0)
            for state, frame in zip(states.tolist(), frames, strict=True)
        ]

    def _by_visibility(self, bodies: Bodies, near: Ints, effects: ZoneEffects) -> Iterable[tuple[Ints | slice, Bodies]]:
        """`Bodies.by_visibility` for the points `near`, among these zones."""
        if not (effects.zones and len(near)):
            return [(slice(None), bodies)] if len(near) else []
        if bodies.stance not in self._visibility or self._visibility[bodies.stance][0] != effects:
            self._visibility[bodies.stance] = effects, np.full(len(self), np.nan)
        known = self._visibility[bodies.stance][1]
        if len(new := near[np.isnan(known[near])]):
            known[new] = effects.visibility(self.nav_points.points[new], bodies.stance)[0]
        return bodies.by_visibility(known[near])

    def _hidden(self, patches: Ints, every: list[Bodies], observer: Observer, sight: RayScene | None) -> list[Mask]:
        """For the bodies of each stance, which of their k points are surely hidden all over each patch, as (k, n)."""
        ends = np.cumsum([len(bodies.sides) for bodies in every])
        hidden = np.zeros((ends[-1], len(patches)), bool)
        if sight and self._counts[patches].sum() >= FEW_FOR_SHADOWS + 2 * len(patches):
            centres, halves = self._boxes.take(patches, 2)
            probes = centres.T[::_PROBE_STEP]
            shadows = Shadows(np.array(observer.eye), raised(probes, np.resize(_PROBE_HEIGHTS, len(probes))), sight)
            heights, sides = np.hstack([(bodies.offsets[2, :, 0], bodies.sides) for bodies in every])
            hidden = shadows.hide(centres, halves, heights, sides)
        return np.split(hidden, ends[:-1])

    def _patches_in(self, blocks: Mask) -> Ints:
        return spread(self._first_patches[blocks], self._patch_counts[blocks])[1]

    def _in_patches(self, patches: Ints, skip: Mask | None) -> tuple[Ints, Ints]:
        """For each point of some patches that is not in `skip`, which of them it is in, and its index."""
        patch, at = spread(self._starts[patches], self._counts[patches])
        indices = self._order[at]
        kept = slice(None) if skip is None else np.flatnonzero(~skip[indices])
        return patch[kept], indices[kept]


def _may_hold(centres: Floats, halves: Floats, observer: Observer, sense: Sight) -> Mask:
    """False for each box, by its centre (n, 3) and half sizes, in which a body is surely outside the shape."""
    offsets = (raised(centres, _TALLEST / 2) - observer.eye) @ observer.axes.T
    return may_touch(offsets, np.hypot(lengths(halves[:, :2]) + 0.25, halves[:, 2] + _TALLEST / 2), sense)


def bodies_on_floor(points: Floats, stance: str, navigator: Navigator) -> Bodies:
    """Bodies at navmesh points. A navmesh baked for a tall agent has headroom everywhere, which spares a ray each."""
    roomy = not navigator.mesh.authored and navigator.agent.height >= _TALLEST + 0.15
    return bodies_at(points, stance, None if roomy else navigator.collision)
