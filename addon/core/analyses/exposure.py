"""The exposure map: where on the floor each observer would see or hear a target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints, evenly_spread, frozen
from ..context import BakeContext
from ..geometry.collision import CollisionFrames
from ..navigation.baking.grid import LOW
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.navigation import Navigation
from ..navigation.navigator import Navigator
from ..navigation.player.playable import PlayableFloor
from ..navigation.player.ways import on_navmesh_of
from ..progress import Progress, Work, part_of
from ..result import Coverage, Exposure, FloorGrid
from ..senses.body_samples import BodySamples
from ..senses.floor_hearing import FloorHearing, far_apart_first
from ..senses.tracks import Track
from ..snapshot import BakeWarning
from .floor_grid import FineSquares, fine_squares, floor_grid_on

# The share of time that a square is watched is taken over at most this many frames, evenly spread.
MOST_WATCH_FRAMES = 1024
# In map cells. A moving eye or ear is tested again once it has moved this far.
EYE_STEP, EAR_STEP = 1.0, 2.0
# Metres. On a vast floor, the navmesh for a crouch is baked only round the listeners, in squares of this size.
EARSHOT_STEP = 16.0


@dataclass(frozen=True, eq=False)
class _ObserverMap:
    """One observer's part of the exposure. `when` has, per square of `coverage.stand`, a bit per sampled frame."""

    coverage: Coverage
    when: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class _LowSamples:
    """The `squares` on crouch-high floor, and their `samples` on the navmesh for a crouch, by which they are heard."""

    squares: Ints
    samples: BodySamples


def exposure(context: BakeContext) -> Work[Exposure | None]:
    """The exposure stage; None if it is switched off. Moving an observer redoes only that observer's part."""
    options, cache, collisions = context.snapshot.options, context.cache, context.collisions
    if not options.exposure:
        return None
    floor, cell, tracks = context.playable, options.exposure_cell, context.tracks_by_observer
    fine_area = fine_squares(floor.area, cell, context.tracks)
    grid, samples = cache.call(_grid_and_samples, floor, cell, fine_area)
    low, maps = None, []
    if len(floor.triangles) > len(floor.standing) and any(track.listens for track in context.tracks):
        navigation, ears = context.navigation, tuple(_earshot(track) for track in context.tracks if track.listens)
        baking = cache.work(Navigation.crouching_within, navigation, ears) if fine_area else navigation.crouching()
        low = cache.call(_low_samples, samples, floor, (yield from baking))
    for index, (name, own) in enumerate(tracks.items()):
        floors, own_low = (context.floors, low) if any(track.listens for track in own) else (None, None)
        work = cache.work(_observer_map, own, samples, floors, own_low, collisions, cell)
        maps.append((name, (yield from part_of(work, index, len(tracks)))))
    context.warnings += _coarse_map_warning(grid, cell) if tracks else ()
    return cache.call(_combined, grid, floor.area, tuple(maps), len(context.snapshot.frames))


def _grid_and_samples(
    floor: PlayableFloor, cell: float, fine_area: FineSquares | None
) -> tuple[FloorGrid, BodySamples]:
    grid, nav_points = floor_grid_on(floor.mesh, floor.triangles, cell, fine_area)
    return grid, BodySamples(nav_points, floor.whole.standing)


def _earshot(track: Track) -> tuple[float, ...]:
    """The least and most X and Y of all that a track may hear, in whole steps, so that a drag seldom changes them."""
    places, reach = track.origins[:, :2] / EARSHOT_STEP, (track.reaches.max() + 2) / EARSHOT_STEP
    return tuple(np.append(np.floor(places.min(axis=0) - reach), np.ceil(places.max(axis=0) + reach)) * EARSHOT_STEP)


def _low_samples(samples: BodySamples, floor: PlayableFloor, crouching: Navigator) -> _LowSamples:
    squares = np.flatnonzero(floor.whole.kinds[samples.nav_points.triangles] == LOW)
    nav_points = on_navmesh_of(crouching, samples.nav_points.select(squares), floor.whole)
    return _LowSamples(squares, BodySamples(nav_points, crouching))


def _coarse_map_warning(grid: FloorGrid, wanted: float) -> Iterator[BakeWarning]:
    finest = float(grid.sizes.min(initial=np.inf))
    if wanted < finest < np.inf:
        message = (
            f"The senses reach so much floor that the exposure map has squares of {finest:g} m, not {wanted:g} m. "
            "It may miss what is narrower than that."
        )
        yield BakeWarning("coarse_map", None, message)


def _observer_map(
    tracks: Sequence[Track],
    samples: BodySamples,
    floors: FloorFrames | None,
    low: _LowSamples | None,
    collisions: CollisionFrames,
    cell: float,
) -> Work[_ObserverMap]:
    stand, crouch, heard = np.zeros((3, len(samples)), bool)
    sampled = evenly_spread(len(collisions.variant), MOST_WATCH_FRAMES)
    when = np.zeros((len(samples), -(-len(sampled) // 8)), np.uint8)
    for index, track in enumerate(tracks):
        if floors and track.listens:
            heard_low = heard[low.squares] if low else heard[:0]
            kinds = [("stand", samples, heard), *([("crouch", low.samples, heard_low)] if low else [])]
            for stance, own, found in kinds:
                earshot = FloorHearing(track, floors, stance, resting=True)
                for _, squares in earshot.sweep(own, collisions, cell * EAR_STEP, skip=found):
                    found[squares] = True
                    yield Progress(index / len(tracks))
            if low:
                heard[low.squares[heard_low]] = True
            continue
        poses = far_apart_first(track.poses(collisions, cell * EYE_STEP))
        for done, frames in enumerate(poses):
            standing, crouching = samples.seen_in(track, frames[0], {"stand": None, "crouch": crouch}, collisions)
            stand[standing] = crouch[crouching] = True
            during = np.zeros(len(collisions.variant), bool)
            during[frames] = True
            bits = np.packbits(during[sampled])
            for byte in np.flatnonzero(bits):
                when[standing, byte] |= bits[byte]
            yield Progress((index + done / len(poses)) / len(tracks))
    coverage = Coverage(*(frozen(np.flatnonzero(layer).astype(np.int32)) for layer in (stand, crouch, heard)))
    return _ObserverMap(coverage, when[coverage.stand])


def _combined(grid: FloorGrid, area: float, maps: Sequence[tuple[str, _ObserverMap]], frames: int) -> Exposure:
    coverages, when = {name: own.coverage for name, own in maps}, {name: own.when for name, own in maps}
    return Exposure(grid, area, coverages, frames, min(frames, MOST_WATCH_FRAMES), when)
