"""Who detects whom in which frames, with reaction times and lose-sight ranges."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Ints, Mask, batches
from ..context import BakeContext
from ..geometry.collision import Collision
from ..progress import Progress, Work, part_of
from ..result import TimelineEntry
from ..senses.bodies import Bodies, bodies_of
from ..senses.shapes import sense_against, with_range
from ..senses.sight import detected_among
from ..senses.tracks import Track
from ..snapshot import Cone, Frame, Observer, Sight, Strip

PAIRS_AT_ONCE = 100_000
FRAMES_AT_ONCE = 64


class _SenseState:
    """What one sense has noticed, and since when. A target is `held` once the reaction time has passed."""

    def __init__(self, track: Track, targets: int) -> None:
        self.track = track
        self.held: Mask = np.zeros(targets, bool)
        self.spans: dict[int, list[list[int]]] = defaultdict(list)
        self._since = np.full(targets, np.inf)

    def note(self, noticed: Mask, frame: int, seconds: Sequence[float]) -> None:
        """Records the targets noticed in the frame of this index, and opens or closes their spans."""
        sense, last = self.track.senses[frame], len(seconds) - 1
        self._since = np.where(noticed, np.minimum(self._since, seconds[frame]), np.inf)
        # After the last frame everything stands still, so a glimpse in it never ends.
        reaction = sense.reaction_time if sense and frame < last else 0
        held = noticed & (self.held | (seconds[frame] - self._since >= reaction - 1e-6))
        for target in np.flatnonzero(held != self.held).tolist():
            if held[target]:
                self.spans[target].append([frame, last])
            else:
                self.spans[target][-1][1] = frame - 1
        self.held = held


def timeline(context: BakeContext) -> Work[tuple[TimelineEntry, ...]]:
    """The timeline stage; empty unless the bake is over time."""
    if not context.snapshot.over_time:
        return ()
    frames, targets, seconds = context.snapshot.frames, context.snapshot.targets, context.snapshot.seconds
    states = [_SenseState(track, len(targets)) for track in context.tracks if targets]
    sight = _FrameSight()
    for some in batches(len(frames) if states else 0, min(PAIRS_AT_ONCE // (len(targets) + 1), FRAMES_AT_ONCE)):
        heard = {}
        for state in (state for state in states if state.track.listens):
            heard[state] = yield from part_of(_heard(state.track, some, context), some.start, len(frames))
        for frame in range(some.start, some.stop):
            sight.go_to(frames[frame], context.collisions.at(frame))
            for state in states:
                noticed = heard[state][frame - some.start] if state in heard else sight.noticed(state, frame)
                state.note(noticed, frame, seconds)
            yield Progress(frame / len(frames))
    return tuple(
        TimelineEntry(
            state.track.observer,
            state.track.sense,
            targets[target].name,
            tuple((frames[first].number, frames[last].number) for first, last in spans),
        )
        for state in states
        for target, spans in sorted(state.spans.items())
    )


def _heard(track: Track, some: slice, context: BakeContext) -> Work[Mask]:
    """Whether the track hears each target in each of `some` frames, as (frames, targets)."""
    frames = context.snapshot.frames[some]
    heard = np.array([[target.running for target in frame.targets] for frame in frames])
    runners = [target for frame in frames for target in frame.targets if target.running]
    if runners:
        positions, loudness = np.array([r.position for r in runners]), np.array([r.loudness for r in runners])
        when, found = np.nonzero(heard)[0] + some.start, np.ones(len(runners), bool)
        crouched = np.array([runner.stance == "crouch" for runner in runners])
        for stance, own in (("stand", ~crouched), ("crouch", crouched)):
            found[own] = yield from track.hears(positions[own], loudness[own], when[own], context.floors, stance)
        heard[heard] = found
    return heard


class _FrameSight:
    """Tests sight in one frame after another. What has not changed since the frame before is not cast again."""

    def __init__(self) -> None:
        self._scene: tuple[Frame, Collision] | None = None
        self._bodies: list[tuple[Ints, Bodies]] = []
        self._before: dict[tuple[Observer, Sight], Mask] = {}
        self._now: dict[tuple[Observer, Sight], Mask] = {}

    def go_to(self, frame: Frame, collision: Collision) -> None:
        self._before, self._now = self._now, {}
        if not self._scene or self._scene[1] is not collision or self._scene[0].targets != frame.targets:
            self._bodies, self._before = bodies_of(frame.targets, collision), {}
        self._scene = frame, collision

    def noticed(self, state: _SenseState, frame: int) -> Mask:
        """Whether the sense sees each target. One that it already holds stays seen out to the lose range."""
        observer, sense = state.track.observers[frame], state.track.senses[frame]
        if not isinstance(sense, Cone | Strip):
            return np.zeros_like(state.held)
        seen = self._seen(observer, sense)
        if sense.lose_range > sense_against(sense, "crouch", 1.0).range and (state.held & ~seen).any():
            return seen | state.held & self._seen(observer, with_range(sense, sense.lose_range))
        return seen

    def _seen(self, observer: Observer, sense: Sight) -> Mask:
        assert self._scene
        frame, collision = self._scene
        if (seen := self._before.get((observer, sense))) is None:
            seen = np.zeros(len(frame.targets), bool)
            for indices, bodies in self._bodies:
                seen[indices[detected_among(observer, sense, bodies, np.arange(len(indices)), collision)]] = True
        self._now[observer, sense] = seen
        return seen
