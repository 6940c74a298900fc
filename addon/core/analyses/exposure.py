"""The exposure map: where on the floor each observer would see or hear a target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, evenly_spread, frozen
from ..cache import Memo
from ..context import BakeContext
from ..geometry.collision import CollisionFrames
from ..progress import Progress, Work, part_of
from ..result import Coverage, Exposure, FloorGrid
from ..senses.body_samples import BodySamples
from ..senses.tracks import Track
from ..snapshot import BakeWarning
from .floor_grid import fine_squares, places_on

# The share of time that a place is watched is taken over at most this many frames, evenly spread.
MOST_WATCH_FRAMES = 1024
# In map cells. A moving eye or ear is looked at again once it has moved this far.
EYE_STEP, EAR_STEP = 1.0, 2.0
_BITS_SET = np.array([number.bit_count() for number in range(256)], np.uint8)


class _ObserverMap(NamedTuple):
    """`when` has a row for each of `coverage.stand`, with a bit for each frame in which it is seen."""

    coverage: Coverage
    when: NDArray[np.uint8]


class ExposureMaps:
    """Keeps the places and each observer's share of the map, so that dragging a guard redoes only that guard."""

    def __init__(self) -> None:
        self._floor: Memo[tuple[FloorGrid, BodySamples]] = Memo()
        self._watches: Memo[_ObserverMap] = Memo()
        self._map: Memo[Exposure] = Memo()

    def exposure(self, context: BakeContext) -> Work[Exposure]:
        navigator, triangles, cell = context.navigator, context.marked_floor, context.snapshot.options.exposure_cell
        area = float(navigator.mesh.areas[triangles].sum())
        fine_area = fine_squares(area, cell, context.tracks)

        def lay_out() -> tuple[FloorGrid, BodySamples]:
            places, spots = places_on(navigator.mesh, triangles, cell, fine_area)
            return places, BodySamples(spots, navigator)

        places, samples = self._floor.get((navigator, context.marked_islands, cell, fine_area), lay_out)
        tracks: dict[str, list[Track]] = defaultdict(list)
        for track in context.tracks:
            tracks[track.observer].append(track)
        self._watches.keep_only(tracks)
        maps = {}
        for index, (name, own) in enumerate(tracks.items()):
            work = self._watches.work(
                (own, samples, context.collisions.key),
                partial(_observer_map, own, samples, context.collisions, cell),
                name,
            )
            maps[name] = yield from part_of(work, "exposure", index, len(tracks))
        key = places, context.collisions.key, context.tracks
        return self._map.get(key, lambda: _combined(places, area, maps, len(_watch_frames(context.collisions))))


def coarseness(exposure: Exposure, context: BakeContext) -> Iterator[BakeWarning]:
    finest, wanted = float(exposure.places.sizes.min(initial=np.inf)), context.snapshot.options.exposure_cell
    if context.tracks and wanted < finest < np.inf:
        message = (
            f"The senses reach so much floor that the exposure map has squares of {finest:g} m, not {wanted:g} m. "
            "It may miss what is narrower than that."
        )
        yield BakeWarning("coarse_map", None, message)


def _watch_frames(collisions: CollisionFrames) -> Ints:
    return evenly_spread(len(collisions.variant), MOST_WATCH_FRAMES)


def _observer_map(
    tracks: Sequence[Track], samples: BodySamples, collisions: CollisionFrames, cell: float
) -> Work[_ObserverMap]:
    stand, crouch, heard = np.zeros((3, len(samples)), bool)
    sampled = _watch_frames(collisions)
    when = np.zeros((len(samples), -(-len(sampled) // 8)), np.uint8)
    for index, track in enumerate(tracks):
        poses = track.poses(collisions, cell * (EAR_STEP if track.listens else EYE_STEP))
        # Far-apart poses first: they cover most of the floor, which the rest can then skip.
        poses = [poses[pose] for pose in sorted(range(len(poses)), key=lambda pose: f"{pose:020b}"[::-1])]
        if track.listens:
            for done, spots in enumerate(samples.heard(track, poses, 1.0, skip=heard)):
                heard[spots] = True
                yield Progress("exposure", (index + done / len(poses)) / len(tracks))
            continue
        sweeps = (
            samples.seen(track, poses, "stand", collisions),
            samples.seen(track, poses, "crouch", collisions, skip=crouch),
        )
        for done, (frames, standing, crouching) in enumerate(zip(poses, *sweeps, strict=True)):
            stand[standing] = crouch[crouching] = True
            when[standing] |= np.packbits(np.isin(sampled, frames))
            yield Progress("exposure", (index + done / len(poses)) / len(tracks))
    coverage = Coverage(*(frozen(np.flatnonzero(layer).astype(np.int32)) for layer in (stand, crouch, heard)))
    return _ObserverMap(coverage, when[coverage.stand])


def _combined(places: FloorGrid, area: float, maps: dict[str, _ObserverMap], frames: int) -> Exposure:
    when = np.zeros((len(places.points), -(-frames // 8)), np.uint8)
    for own in maps.values():
        when[own.coverage.stand] |= own.when
    watched = _BITS_SET[when].sum(axis=1) / frames
    return Exposure(places, area, {name: own.coverage for name, own in maps.items()}, frozen(watched))
