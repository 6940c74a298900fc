"""The longest sightlines between two standing eyes. Of lines that run side by side (a lane), only one is kept.

Eyes spread over the floor give first guesses. Each is then nudged and stretched for as long as it grows.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, dots, evenly_spread, least_per_group, lengths, raised, unit, vec3
from ..context import BakeContext
from ..geometry.collision import Collision, CollisionFrames
from ..geometry.raycast import RayScene
from ..navigation.mesh import NavMesh, NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points, points_along_boundary
from ..navigation.tracing import trace
from ..progress import Progress, Work, part_of
from ..snapshot import EYE_HEIGHT, BakeOptions
from .eye_pairs import has_line, lines_clear_from, pairs_with_lines

RIM_EYES, FLOOR_EYES, LOOKOUT_EYES = 1100, 300, 300
# A line may also jump to the ends in a set this many times denser.
DENSER = 5
# The rim has at least one on each of its sides, and that of a forest has a million.
MOST_FAR_ENDS = 100_000
BEARINGS = 16
MOST_ROUNDS = 4
NUDGE_ROUNDS, NUDGES, JUMPS = 18, 40, 200
SHORTEST = 1.0
# Stretching seldom adds half to a first guess.
MOST_STRETCH = 1.5
# With no more states of the moving scenery than this, each is searched in full. Else only those that open a lane are.
FEW_STATES, MOST_LANES, OPENNESS_SAMPLE = 12, 24, 2000
# A line is in another's lane if it keeps within the first distance of it; or within the second and in view of it; or
# within this share of the other's length, in view of it, and at less than this angle to it.
SAME_LINE, SAME_PASSAGE, SAME_LANE, SAME_HEADING = 1.0, 3.0, 0.2, math.radians(30)


@dataclass(frozen=True)
class Sightline:
    """A clear line between two standing eyes."""

    length: float
    start: Vec3
    end: Vec3


def longest_in_frame(context: BakeContext, frame: int) -> Work[tuple[Sightline, ...]]:
    """The longest lines in the frame of this index, longest first, whether or not the options list any."""
    # Never fewer than usual, so that a rule's result does not depend on how many lines are listed.
    count = max(context.snapshot.options.sightlines, BakeOptions().sightlines)
    return context.cache.work(_longest, context.playable, context.collisions.at(frame), count)


def frames_to_search(context: BakeContext, longest: float) -> Work[list[int]]:
    """The indices of the later frames that may hold a longer line than the first frame's `longest`, in metres."""
    floor, collisions = context.playable, context.collisions
    firsts: list[int] = np.unique(collisions.variant, return_index=True)[1].tolist()
    if len(firsts) <= FEW_STATES:
        return firsts[1:]
    frames = set((yield from context.cache.work(_opening_frames, floor, collisions, longest / MOST_STRETCH)))
    # What moves seldom, as a door does, is searched in each of its places, however often something else moves.
    seldom: set[int] = set()
    for own in sorted(collisions.placings(firsts), key=len):
        if len(more := seldom | {firsts[index] for index in own}) <= FEW_STATES:
            seldom = more
    return sorted((frames | seldom) - {0})


def _opening_frames(floor: PlayableFloor, collisions: CollisionFrames, shortest: float) -> Work[list[int]]:
    """For each lane of at least `shortest` metres that moving scenery opens, the frame in which it is most open.

    Every first guess that moving scenery blocks in the first frame is followed through the others.
    """
    feet = _thinned(candidate_ends(floor), floor).points
    pairs = np.column_stack(np.triu_indices(len(feet), 1))
    pairs = pairs[lengths(feet[pairs[:, 0]] - feet[pairs[:, 1]]) > shortest]
    clear_from = yield from lines_clear_from(feet, pairs[:, 0], pairs[:, 1], collisions)
    if not len(opened := _longest_first(feet[pairs[clear_from > 0]])):
        return []
    frames = np.unique(collisions.variant, return_index=True)[1].tolist()
    lanes = opened[_distinct(opened, np.ones(len(opened), bool), MOST_LANES, collisions.still.sight)]
    sample = np.concatenate([lanes, opened[evenly_spread(len(opened), OPENNESS_SAMPLE)]])
    clear = np.zeros((len(frames), len(sample)), bool)
    for row, frame in zip(clear, frames, strict=True):
        row[:] = _is_clear(sample, collisions.at(frame).sight)
        yield Progress(1.0)
    # A door that has only just opened leaves no room to stretch a line, so take the frame with most of the lane clear.
    widths = (clear[:, in_lane(sample, lane, collisions.still.sight)].sum(axis=1) for lane in lanes)
    return sorted({frames[(width * clear[:, lane]).argmax()] for lane, width in enumerate(widths)})


def _is_clear(lines: Floats, sight: RayScene) -> Mask:
    """Whether the eyes at the two ends of each line on the floor have a line between them."""
    return has_line(raised(lines[:, 0], EYE_HEIGHT), raised(lines[:, 1], EYE_HEIGHT), sight)


def _thinned(ends: NavPoints, floor: PlayableFloor) -> NavPoints:
    """The candidate ends from which first guesses are made. A barrel is small, but may see over every wall."""
    stride = -(-len(ends.points) // (RIM_EYES + FLOOR_EYES)) or 1
    return ends.select(slice(None, None, stride)).plus(floor.lookouts(LOOKOUT_EYES))


def _longest(floor: PlayableFloor, collision: Collision, count: int) -> Work[tuple[Sightline, ...]]:
    mesh, sight = floor.mesh, collision.sight
    few = _thinned(ends := candidate_ends(floor), floor)
    ends = ends.select(evenly_spread(len(ends.points), MOST_FAR_ENDS))
    ends = ends.plus(floor.perches.select(evenly_spread(len(floor.perches.points), LOOKOUT_EYES * DENSER)))
    guesses = yield from part_of(_guesses(few, sight), 0, 2)
    lines = few.points[guesses]
    lanes, untried = np.zeros((0, 2, 3)), np.ones(len(lines), bool)
    for round_ in range(MOST_ROUNDS):
        untried &= length_of(lines) * MOST_STRETCH > (length_of(lanes[count - 1]) if len(lanes) >= count else 0)
        if not len(tried := _distinct(lines, untried, count + 14, sight)):
            break
        extender = _LineExtender(mesh, few.select(guesses[tried].ravel()), ends, sight)
        for step in range(NUDGE_ROUNDS):
            extender.step(step)
            yield Progress(0.5 + (round_ + step / NUDGE_ROUNDS) / MOST_ROUNDS / 2)
        lanes = _longest_first(np.concatenate([lanes, extender.lines]))
        lanes = lanes[_distinct(lanes, np.ones(len(lanes), bool), count, sight)]

    # In one open space most guesses grow into the same few lines, so other guesses make up the number.
    spare = np.ones(len(lines), bool)
    for lane in lanes if len(lanes) < count else ():
        spare[spare] = ~in_lane(lines[spare], lane, sight)
    lanes = _longest_first(np.concatenate([lanes, lines[_distinct(lines, spare, count - len(lanes), sight)]]))
    return tuple(Sightline(float(length_of(lane)), *sorted(map(vec3, raised(lane, EYE_HEIGHT)))) for lane in lanes)


def length_of(lines: Floats) -> Floats:
    """The metres from end to end of each line (..., 2, 3)."""
    return lengths(lines[..., 1, :] - lines[..., 0, :])


def _longest_first(lines: Floats) -> Floats:
    return lines[np.argsort(-length_of(lines), kind="stable")]


def candidate_ends(floor: PlayableFloor) -> NavPoints:
    """Candidate ends for lines. Most are on the rim, where the longest end unless the ground cuts them off."""
    mesh = floor.mesh
    start, end = mesh.ends(floor.rim)
    rim = points_along_boundary(mesh, floor.rim, max(lengths(end - start).sum() / RIM_EYES / DENSER, 0.4))
    spacing = max(math.sqrt(floor.standing_area / FLOOR_EYES / DENSER), 2.0)
    return rim.plus(grid_points(mesh, floor.standing, spacing))


def _guesses(nav_points: NavPoints, sight: RayScene) -> Work[Ints]:
    """Index pairs (n, 2) of points that see each other, longest first: each point's longest in each bearing."""
    best = np.zeros((len(nav_points.points) * BEARINGS, 2), np.intp)
    longest = np.zeros(len(best))
    for share, one, other in pairs_with_lines(raised(nav_points.points, EYE_HEIGHT), sight):
        one, other = np.concatenate([one, other]), np.concatenate([other, one])
        offset = nav_points.points.take(other, 0) - nav_points.points.take(one, 0)
        slot = (
            one * BEARINGS
            + np.floor(np.arctan2(offset[:, 1], offset[:, 0]) / math.tau * BEARINGS).astype(np.intp) % BEARINGS
        )
        length = lengths(offset)
        longer = np.flatnonzero(length > longest[slot])
        longer = longer[least_per_group(slot[longer], -length[longer])]
        longest[slot[longer]], best[slot[longer]] = length[longer], np.column_stack([one[longer], other[longer]])
        yield Progress(share)
    ranked: Ints = best[np.argsort(-longest, kind="stable")[: np.count_nonzero(longest >= SHORTEST)]]
    return ranked


def _distinct(lines: Floats, free: Mask, count: int, sight: RayScene) -> Ints:
    """The indices of up to `count` `free` lines, which come longest first. Each clears its whole lane from `free`."""
    chosen: list[int] = []
    while len(chosen) < count and free.any():
        chosen.append(int(free.argmax()))
        free[free] = ~in_lane(lines[free], lines[chosen[-1]], sight)
    return np.array(chosen, np.intp)


def in_lane(lines: Floats, lane: Floats, sight: RayScene) -> Mask:
    """Whether each line is in the lane of the line `lane`: four of five points along it are near that line."""
    heading, length = unit(lane[1] - lane[0]), float(length_of(lane))

    def nearest(points: Floats) -> Floats:
        nearest: Floats = lane[0] + ((points - lane[0]) @ heading).clip(0, length)[..., None] * heading
        return nearest

    alongside = abs(unit(lines[:, 1] - lines[:, 0]) @ heading) >= math.cos(SAME_HEADING)
    width = np.where(alongside, max(SAME_PASSAGE, SAME_LANE * length), SAME_PASSAGE)
    middles = (lines[:, 0] + lines[:, 1]) / 2
    same = lengths(nearest(middles) - middles) <= width
    points = np.linspace(lines[same, 0], lines[same, 1], 5, axis=1)
    distance = lengths(nearest(points) - points)
    near = distance <= width[same, None]
    needs_ray = near & (distance > SAME_LINE) & (near.sum(axis=1) >= 4)[:, None]
    near[needs_ray] = _is_clear(np.stack([points[needs_ray], nearest(points[needs_ray])], axis=1), sight)
    same[same] = near.sum(axis=1) >= 4
    return same


class _LineExtender:
    """Lengthens lines by trial. `ends` holds each line's two ends, one after the other."""

    def __init__(self, mesh: NavMesh, ends: NavPoints, far_ends: NavPoints, sight: RayScene) -> None:
        self._mesh, self._ends, self._far_ends, self._sight = mesh, ends, far_ends, sight
        self._random = np.random.default_rng(0)

    @property
    def lines(self) -> Floats:
        return self._ends.points.reshape(-1, 2, 3)

    def step(self, step: int) -> None:
        if step % 6 == 0:
            self._keep_longest(*self._jumps())
        self._keep_longest(*self._nudges(1 - step / NUDGE_ROUNDS))

    def _jumps(self) -> tuple[Ints, NavPoints]:
        """Trial lines from each end to far ends that lie the same way and further off, even across a gap."""
        ends = self._ends.points
        heading = self.lines[:, ::-1].reshape(-1, 3) - ends
        ahead = unit(heading) @ self._far_ends.points.T - dots(unit(heading), ends)[:, None]
        end, far = np.nonzero(ahead > lengths(heading)[:, None])
        straightness = ahead[end, far] / lengths(self._far_ends.points[far] - ends[end])
        order = np.lexsort((-straightness, end))
        rank = np.arange(len(end)) - np.searchsorted(end, end)
        kept = order[(rank < JUMPS) & (straightness[order] > math.cos(SAME_HEADING / 2))]
        both = self._ends.plus(self._far_ends)
        return end[kept] // 2, both.select(np.column_stack([end[kept], len(ends) + far[kept]]).ravel())

    def _nudges(self, boldness: float) -> tuple[Ints, NavPoints]:
        """Trial lines: each line swung a little about some point on it, then pushed outward at both ends."""
        random, line = self._random, np.arange(len(self.lines)).repeat(NUDGES)
        moved = self._ends.select((2 * line[:, None] + np.arange(2)).ravel())
        outward = _outward(moved.points)
        size = length_of(self.lines)[line] * 0.1 * 0.003 ** (1 - random.random(len(line)) * (0.4 + 0.6 * boldness))
        pivot = random.uniform(-0.3, 1.3, len(line))
        pivot = np.where(random.random(len(line)) < 0.5, pivot.clip(0, 1), pivot)
        swing = (np.column_stack([pivot, 1 - pivot]) * (size * random.choice([-1, 1], len(line)))[:, None]).ravel()
        back = abs(swing) * random.uniform(0, 2, len(swing))
        sideways = outward[:, [1, 0, 2]] * (1, -1, 0)
        moved = trace(self._mesh, moved, moved.points + sideways * swing[:, None] - outward * back[:, None]).stops
        push = back + size.repeat(2) * random.normal(1, 1.5, len(back)) * random.integers(0, 3, len(back))
        return line, trace(self._mesh, moved, moved.points + _outward(moved.points) * push[:, None]).stops

    def _keep_longest(self, line: Ints, trials: NavPoints) -> None:
        eyes = raised(trials.points, EYE_HEIGHT).reshape(-1, 2, 3)
        longer = np.flatnonzero(length_of(eyes) > length_of(self.lines)[line])
        longer = longer[has_line(eyes[longer, 0], eyes[longer, 1], self._sight)]
        best = longer[least_per_group(line[longer], -length_of(eyes[longer]))]
        for end in range(2):
            own = 2 * line[best] + end
            self._ends.points[own], self._ends.triangles[own] = trials.select(2 * best + end)


def _outward(ends: Floats) -> Floats:
    """For ends in pairs, the horizontal direction away from the other of the pair."""
    return unit((ends - ends.reshape(-1, 2, 3)[:, ::-1].reshape(-1, 3)) * np.array([1.0, 1.0, 0.0]))
