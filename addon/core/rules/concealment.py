"""What a rule on detection would find without visibility, noise and crouch ranges, and which of those stand between."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from ..analyses.timeline import timeline
from ..arrays import raised
from ..context import BakeContext
from ..progress import Work
from ..senses.floor_noise import floor_noise
from ..senses.shapes import with_range
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..snapshot import Cone, Sense, Target
from ..wording import listed, series
from .encounters import Encounter

# Looks in a bake for an encounter with one end of a rule, among the pairs that have a zone in them.
ZoneSearch = Callable[[BakeContext, str], Work[Encounter | None]]


def concealers(
    tracks: Sequence[Track], ends: Sequence[str], hearing: bool, context: BakeContext, search: ZoneSearch
) -> Work[str]:
    """Words for what conceals any of `ends`, such as `"Bush" and a crouch range`. No start may detect any of them.

    They are empty if the level hides the ends by itself.
    """
    surroundings = context.noise if hearing else context.light
    by_range = any(track.has_crouch_range for track in tracks)
    if not (surroundings or by_range):
        return ""
    frames, wanted = context.snapshot.frames, set(ends)
    lowered = {
        target.name: index
        for frame in frames
        for index, target in enumerate(frame.targets)
        if target.name in wanted and _sources([target], hearing) - (set() if by_range else {None})
    }
    plain, causes = _plain(context, tracks, sorted(lowered.values())), set[str | None]()
    for entry in (yield from timeline(plain)):
        during = [frame for frame in frames if any(first <= frame.number <= last for first, last in entry.frames)]
        # What conceals a target while a sense reacts comes before the frames in which it would be detected.
        found_in = (_sources([f.targets[lowered[entry.target]] for f in own], hearing) for own in (during, frames))
        causes |= next(found_in) or next(found_in)
    for end in ends:
        floor = context.zones.get(end)
        matters = end in lowered if floor is None else by_range or surroundings.within(*floor.bounds)
        if matters and (found := (yield from search(plain, end))):
            if floor is None:
                causes |= _sources([frames[found.frame].targets[lowered[end]]], hearing)
            else:
                causes.update(_sources_at(found, hearing, context))
    names = sorted(name for name in causes if name)
    return series([listed(names)] * bool(names) + ["a crouch range"] * (by_range and None in causes))


def _sources(targets: Sequence[Target], hearing: bool) -> set[str | None]:
    """The zones or floors that shorten the range against some targets, with None if a crouch range may too."""
    if hearing:
        return {target.noise_from for target in targets if target.noise < 1}
    crouches = any(target.stance == "crouch" and target.visibility for target in targets)
    return {target.visibility_from for target in targets if target.visibility < 1} | ({None} if crouches else set())


def _sources_at(found: Encounter, hearing: bool, context: BakeContext) -> Iterator[str | None]:
    """The zone or floor that shortens the range against a body at the end of an encounter in a zone."""
    end = np.array([found.line[1]])
    effects = (context.noise if hearing else context.light).zones_at(found.frame)
    if hearing:
        noise, names = floor_noise(end, context.collisions.at(found.frame))
        yield from names[noise < 1]
        values, zones = effects.noise(end)
    else:
        # The line may end at a shoulder, which is beside the feet.
        floor = context.zones[found.end]
        nearest = floor.mesh.nearest_in(floor.triangles, np.tile(end, (len(floor.triangles), 1)))
        feet = nearest[[np.linalg.norm((nearest - raised(end, -0.9)) * (1, 1, 0.2), axis=1).argmin()]]
        values, zones = map(
            np.concatenate, zip(*(effects.visibility(feet, s) for s in ("stand", "crouch")), strict=True)
        )
        if not (values < 1).any():
            yield None
    yield from (effects.zones[zone].name for zone in zones[values < 1][:1])


def _plain(context: BakeContext, tracks: Sequence[Track], targets: Sequence[int]) -> BakeContext:
    """The same bake with only these tracks and targets, and with nothing that changes a range."""

    def bare(sense: Sense | None) -> Sense | None:
        return with_range(sense, sense.range) if isinstance(sense, Cone) and sense.crouch_range else sense

    frames = tuple(
        replace(frame, targets=tuple(replace(frame.targets[at], visibility=1.0, noise=1.0) for at in targets))
        for frame in context.snapshot.frames
    )
    plain = copy(context)
    plain.snapshot = replace(context.snapshot, frames=frames, timed=True)
    plain.light = plain.noise = Surroundings()
    plain.tracks = tuple(replace(t, senses=tuple(map(bare, t.senses)), surroundings=plain.light) for t in tracks)
    plain.tracks_by_observer = {
        name: tuple(track for track in plain.tracks if track.observer == name) for name in {t.observer for t in tracks}
    }
    return plain
