"""The exposure map: where on the floor each observer would see or hear a target."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, evenly_spread, frozen
from ..cache import Memo
from ..context import Site
from ..geometry.collision import Worlds
from ..progress import Progress, Work, part_of
from ..result import Coverage, Exposure, Places
from ..senses.body_samples import Crowd
from ..senses.tracks import Track
from ..snapshot import Notice
from .floor_grid import focus_of, places_on

# The share of time that a place is watched is taken over at most this many frames, evenly spread.
MOST_WATCH_FRAMES = 1024
# In map cells. A moving eye or ear is looked at again once it has moved this far.
EYE_STEP, EAR_STEP = 1.0, 2.0
_BITS_SET = np.array([number.bit_count() for number in range(256)], np.uint8)


class _Watch(NamedTuple):
    """`when` has a row for each of `coverage.stand`, with a bit for each frame in which it is seen."""

    coverage: Coverage
    when: NDArray[np.uint8]


class ExposureMaps:
    """Keeps the places and each observer's share of the map, so that dragging a guard redoes only that guard."""

    def __init__(self) -> None:
        self._floor: Memo[tuple[Places, Crowd]] = Memo()
        self._watches: Memo[_Watch] = Memo()
        self._map: Memo[Exposure] = Memo()

    def exposure(self, site: Site) -> Work[Exposure]:
        navigator, triangles, cell = site.navigator, site.marked_floor, site.snapshot.options.exposure_cell
        area = float(navigator.mesh.areas[triangles].sum())
        focus = focus_of(area, cell, site.tracks)

        def lay_out() -> tuple[Places, Crowd]:
            places, spots = places_on(navigator.mesh, triangles, cell, focus)
            return places, Crowd(spots, navigator)

        places, crowd = self._floor.get((navigator, site.marked_islands, cell, focus), lay_out)
        tracks: dict[str, list[Track]] = defaultdict(list)
        for track in site.tracks:
            tracks[track.observer].append(track)
        self._watches.keep_only(tracks)
        watches = {}
        for index, (name, own) in enumerate(tracks.items()):
            work = self._watches.work(
                (own, crowd, site.worlds.key), partial(_watch, own, crowd, site.worlds, cell), name
            )
            watches[name] = yield from part_of(work, "exposure", index, len(tracks))
        key = places, site.worlds.key, site.tracks
        return self._map.get(key, lambda: _combined(places, area, watches, len(_watch_frames(site.worlds))))


def coarseness(exposure: Exposure, site: Site) -> Iterator[Notice]:
    finest, wanted = float(exposure.places.sizes.min(initial=np.inf)), site.snapshot.options.exposure_cell
    if site.tracks and wanted < finest < np.inf:
        message = (
            f"The senses reach so much floor that the exposure map has squares of {finest:g} m, not {wanted:g} m. "
            "It may miss what is narrower than that."
        )
        yield Notice("coarse_map", None, message)


def _watch_frames(worlds: Worlds) -> Ints:
    return evenly_spread(len(worlds.variant), MOST_WATCH_FRAMES)


def _watch(tracks: Sequence[Track], crowd: Crowd, worlds: Worlds, cell: float) -> Work[_Watch]:
    stand, crouch, heard = np.zeros((3, len(crowd)), bool)
    sampled = _watch_frames(worlds)
    when = np.zeros((len(crowd), -(-len(sampled) // 8)), np.uint8)
    for index, track in enumerate(tracks):
        poses = track.poses(worlds, cell * (EAR_STEP if track.listens else EYE_STEP))
        # Far-apart poses first: they cover most of the floor, which the rest can then skip.
        poses = [poses[pose] for pose in sorted(range(len(poses)), key=lambda pose: f"{pose:020b}"[::-1])]
        if track.listens:
            for done, spots in enumerate(crowd.heard(track, poses, 1.0, skip=heard)):
                heard[spots] = True
                yield Progress("exposure", (index + done / len(poses)) / len(tracks))
            continue
        sweeps = crowd.seen(track, poses, "stand", worlds), crowd.seen(track, poses, "crouch", worlds, skip=crouch)
        for done, (frames, standing, crouching) in enumerate(zip(poses, *sweeps, strict=True)):
            stand[standing] = crouch[crouching] = True
            when[standing] |= np.packbits(np.isin(sampled, frames))
            yield Progress("exposure", (index + done / len(poses)) / len(tracks))
    coverage = Coverage(*(frozen(np.flatnonzero(layer).astype(np.int32)) for layer in (stand, crouch, heard)))
    return _Watch(coverage, when[coverage.stand])


def _combined(places: Places, area: float, watches: dict[str, _Watch], frames: int) -> Exposure:
    when = np.zeros((len(places.points), -(-frames // 8)), np.uint8)
    for watch in watches.values():
        when[watch.coverage.stand] |= watch.when
    watched = _BITS_SET[when].sum(axis=1) / frames
    return Exposure(places, area, {name: watch.coverage for name, watch in watches.items()}, frozen(watched))
