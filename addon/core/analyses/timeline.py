"""Who detects whom in which frames, with reaction times and lose-sight ranges."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..arrays import Ints, Mask, batches
from ..context import Site
from ..geometry.collision import World
from ..progress import Progress, Work
from ..result import TimelineEntry
from ..senses.bodies import Bodies, bodies_of
from ..senses.sight import detected_among
from ..senses.tracks import Track
from ..snapshot import Cone, Frame, Observer, Sight, Strip

PAIRS_AT_ONCE = 100_000
FRAMES_AT_ONCE = 64


class _Attention:
    """What one sense has noticed, and since when. A target is `held` once the reaction time has passed."""

    def __init__(self, track: Track, targets: int) -> None:
        self.track = track
        self.held: Mask = np.zeros(targets, bool)
        self.spans: dict[int, list[list[int]]] = defaultdict(list)
        self._since = np.full(targets, np.inf)

    def note(self, noticed: Mask, frame: int, site: Site) -> None:
        sense, last = self.track.senses[frame], len(site.times) - 1
        self._since = np.where(noticed, np.minimum(self._since, site.times[frame]), np.inf)
        # After the last frame everything stands still, so a glimpse in it never ends.
        reaction = sense.reaction_time if sense and frame < last else 0
        held = noticed & (self.held | (site.times[frame] - self._since >= reaction - 1e-6))
        for target in np.flatnonzero(held != self.held).tolist():
            if held[target]:
                self.spans[target].append([frame, last])
            else:
                self.spans[target][-1][1] = frame - 1
        self.held = held


def timeline(site: Site) -> Work[tuple[TimelineEntry, ...]]:
    frames, targets = site.snapshot.frames, site.snapshot.targets
    attentions = [_Attention(track, len(targets)) for track in site.tracks if targets]
    looks = _Looks()
    for some in batches(len(frames) if attentions else 0, min(PAIRS_AT_ONCE // (len(targets) + 1), FRAMES_AT_ONCE)):
        heard = {attention: _heard(attention.track, some, site) for attention in attentions if attention.track.listens}
        for frame in range(some.start, some.stop):
            looks.go_to(frames[frame], site.worlds.at(frame))
            for attention in attentions:
                noticed = (
                    heard[attention][frame - some.start] if attention in heard else looks.noticed(attention, frame)
                )
                attention.note(noticed, frame, site)
            yield Progress("timeline", frame / len(frames))
    return tuple(
        TimelineEntry(
            attention.track.observer,
            attention.track.sense,
            targets[target].name,
            tuple((frames[first].number, frames[last].number) for first, last in spans),
        )
        for attention in attentions
        for target, spans in sorted(attention.spans.items())
    )


def _heard(track: Track, some: slice, site: Site) -> Mask:
    """By frame and target."""
    frames = site.snapshot.frames[some]
    heard = np.array([[target.running for target in frame.targets] for frame in frames])
    runners = [target for frame in frames for target in frame.targets if target.running]
    if runners:
        positions, loudness = np.array([r.position for r in runners]), np.array([r.loudness for r in runners])
        heard[heard] = track.hears(positions, loudness, np.nonzero(heard)[0] + some.start, site.navigator)
    return heard


class _Looks:
    """Sight in one frame after another. What has not changed since the frame before is not cast again."""

    def __init__(self) -> None:
        self._scene: tuple[Frame, World] | None = None
        self._bodies: list[tuple[Ints, Bodies]] = []
        self._before: dict[tuple[Observer, Sight], Mask] = {}
        self._now: dict[tuple[Observer, Sight], Mask] = {}

    def go_to(self, frame: Frame, world: World) -> None:
        self._before, self._now = self._now, {}
        if not self._scene or self._scene[1] is not world or self._scene[0].targets != frame.targets:
            self._bodies, self._before = bodies_of(frame.targets, world), {}
        self._scene = frame, world

    def noticed(self, attention: _Attention, frame: int) -> Mask:
        observer, sense = attention.track.observers[frame], attention.track.senses[frame]
        if not isinstance(sense, Cone | Strip):
            return np.zeros_like(attention.held)
        seen = self._seen(observer, sense)
        if sense.lose_range > sense.range and (attention.held & ~seen).any():
            return seen | attention.held & self._seen(observer, replace(sense, range=sense.lose_range))
        return seen

    def _seen(self, observer: Observer, sense: Sight) -> Mask:
        assert self._scene
        frame, world = self._scene
        if (seen := self._before.get((observer, sense))) is None:
            seen = np.zeros(len(frame.targets), bool)
            for indices, bodies in self._bodies:
                seen[indices[detected_among(observer, sense, bodies, np.arange(len(indices)), world)]] = True
        self._now[observer, sense] = seen
        return seen
