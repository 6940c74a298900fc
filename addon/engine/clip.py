"""Reads the frames that an export holds: every one that the level's bake looks at, and those between them."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from ..core.bake import Baker
from ..core.errors import SightlineError
from ..core.limits import MAX_FRAMES
from ..core.progress import Work
from ..core.snapshot import ONE_FRAME_WARNING, Frame, Snapshot
from ..scene.files.exported_level import clip_of
from ..scene.reader import ReadOptions, SceneReader

# Seconds more than a stealth route read, since on the export it may round up to a frame or two more.
_SPARE = 2.0


class LevelClip(NamedTuple):
    """A snapshot with every frame. A game plays it up to frame `played`; the rest is for stealth routes."""

    snapshot: Snapshot
    played: int


def baked_span(baked: Snapshot) -> range:
    return range(baked.frames[0].number, baked.frames[-1].number + 1)


def span_to_play(scene: Any, baked: Snapshot) -> range:
    """The baked frames, and those in which the level comes to rest. With no frame range, it spans the scene's."""
    first, played = baked.frames[0].number, baked.frames[-1].number
    if _is_one_frame_of_many(baked) and not baked.timed:
        first, played = min(first, scene.frame_start), max(played, scene.frame_end)
    elif played < baked.settled_at < math.inf:
        played = max(played, min(math.ceil(baked.settled_at), scene.frame_end))
    return range(first, played + 1)


def read_clip(scene: Any, baked: Snapshot, span: range, options: ReadOptions, baker: Baker) -> Work[LevelClip]:
    """The clip that plays `span`, for the snapshot that the level's own bake gets."""
    first, played = span[0], span[-1]
    if _is_one_frame_of_many(baked):
        # One frame does not tell when the level comes to rest.
        baked = replace(baked, settled_at=math.inf, blockers_settled_at=math.inf)
    last = played
    if baked.route_frames:
        spare = baked.route_frames[-1].number + _SPARE * baked.fps
        last = math.ceil(max(played, min(spare, baked.settled_at, first + MAX_FRAMES - 1)))
    if (earlier := clip_of(scene)) and earlier.last < earlier.settled_at:
        last = min(last, earlier.last)
    frames, clip = range(first, last + 1), baked
    if len(frames) > len(baked.frames):
        try:
            clip = yield from SceneReader().read(scene, replace(options, frames=frames))
        except SightlineError as error:
            raise SightlineError(f"Reading every frame from {first} to {last} for the export: {error}") from None
    # As route frames, bodies stand on the floor that the level's own bake gives them.
    joined = _with_baked_frames(clip, baked)
    grounded = baker.start(replace(baked, route_frames=joined.frames)).snapshot.route_frames
    return LevelClip(replace(joined, frames=grounded), played)


def _is_one_frame_of_many(baked: Snapshot) -> bool:
    return len(baked.frames) == 1 and any(warning.code == ONE_FRAME_WARNING for warning in baked.warnings)


def _with_baked_frames(clip: Snapshot, baked: Snapshot) -> Snapshot:
    """The baked snapshot with the clip's frames round its own, which may have a pose that was never keyed."""
    still = set(clip.parts) & set(baked.parts)
    frames: dict[int, Frame] = {}
    for source in (clip, baked):
        others = tuple(part for part in source.parts if part not in still)
        for frame in source.frames:
            zones = source.zones if frame.zones is None else frame.zones
            frames[frame.number] = replace(frame, moving_parts=frame.moving_parts + others, zones=zones)
    ends = clip if len(baked.frames) == 1 else baked
    return replace(
        baked,
        frames=tuple(frames.values()),
        parts=tuple(part for part in baked.parts if part in still),
        settled_at=ends.settled_at,
        blockers_settled_at=ends.blockers_settled_at,
    )
