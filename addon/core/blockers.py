"""Segments against a level's triangles, whichever caster does the work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Mask, batches, lengths
from .geometry import normals
from .level import Batch, Level
from .toolkit import Caster

# Both casters let rays through the seams between triangles, unless each is grown in its plane by this many metres.
SEAM_GROWTH = 0.0005
# The tip of a sliver would otherwise grow into a long needle.
MOST_TIP_GROWTH = 0.003
# Metres left off each end of a segment, so that a point on a surface is not hidden by that surface.
END_CLEARANCE = 0.002
# Rays are float32, so each set of triangles is moved near the origin, by a multiple of this.
CENTRE_STEP = 64.0

Flags = tuple[bool, bool]
"""Whether a triangle blocks sight, and whether it blocks movement."""
SIGHT: tuple[Flags, ...] = ((True, True), (True, False))
MOVEMENT: tuple[Flags, ...] = ((True, True), (False, True))
WALLS: tuple[Flags, ...] = ((True, True),)


@dataclass(frozen=True, eq=False)
class _Source:
    """Some triangles of one batch in one caster. Rays pass through those of parts that are not `present`."""

    batch: Batch
    triangles: Ints
    caster: Caster
    centre: Floats
    present: Mask | None = None

    def rays(self, origins: Floats, directions: Floats, distances: Floats) -> tuple[Floats, Floats, Floats]:
        local = np.empty(directions.shape, np.float32)
        local[:] = origins - self.centre
        return local, directions.astype(np.float32), distances.astype(np.float32)

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        if self.present is None:
            return self.caster.any_hit(*self.rays(origins, directions, distances))
        return self.first_hit(origins, directions, distances) >= 0

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        """Per ray, an index into the batch's triangles, or -1."""
        hit = self.caster.first_hit(*self.rays(origins, directions, distances))
        triangle = np.where(hit >= 0, self.triangles[hit], -1)
        if self.present is None:
            return triangle
        origins, travelled = np.broadcast_to(origins, directions.shape), np.zeros(len(hit))
        again = np.flatnonzero(hit >= 0)
        while len(again := again[~self.present[self.batch.soup.part[triangle[again]]]]):
            origin, direction = origins[again], directions[again]
            reached = self.distance_to(triangle[again], origin, direction)
            gone = travelled[again] = np.maximum(reached, travelled[again]) + END_CLEARANCE
            left = np.maximum(distances[again] - gone, 0)
            hit = self.caster.first_hit(*self.rays(origin + direction * gone[:, None], direction, left))
            triangle[again] = np.where((hit >= 0) & (left > 0), self.triangles[hit], -1)
            again = again[triangle[again] >= 0]
        return triangle

    def distance_to(self, triangles: Ints, origins: Floats, directions: Floats) -> Floats:
        """Worked out here, in float64, so that it is the same whichever caster found the triangle."""
        corners = self.batch.soup.corners.take(triangles, 0)
        normal = normals(corners)
        closing = np.einsum("ij,ij->i", normal, directions)
        gap = np.einsum("ij,ij->i", normal, corners[:, 0] - origins)
        distance: Floats = np.divide(gap, closing, out=np.zeros(len(gap)), where=closing != 0)
        return distance


@dataclass(frozen=True, eq=False)
class Hits:
    """The first blocker on each segment. Where there is none, `distance` is the segment's length."""

    distance: Floats
    source: Ints
    triangle: Ints
    sources: list[_Source]

    @property
    def found(self) -> Mask:
        return self.source >= 0

    def names(self) -> NDArray[np.object_]:
        names = np.full(len(self.source), None, dtype=object)
        for index, source in enumerate(self.sources):
            own = self.source == index
            names[own] = source.batch.names[source.batch.soup.part[self.triangle[own]]]
        return names

    def corners(self) -> Floats:
        """The triangles that were hit, (n, 3, 3); zeros where none was."""
        corners = np.zeros((len(self.source), 3, 3))
        for index, source in enumerate(self.sources):
            own = self.source == index
            corners[own] = source.batch.soup.corners[self.triangle[own]]
        return corners


class Blockers:
    """`starts` and `ends` are (n, 3); `starts` may be one point (3,) for all segments."""

    def __init__(self, make_sources: Callable[[], list[_Source]]) -> None:
        self._make_sources = make_sources

    @cached_property
    def _sources(self) -> list[_Source]:
        return self._make_sources()

    def blocked(self, starts: Floats, ends: Floats) -> Mask:
        origins, directions, distances, _ = _rays(starts, ends)
        blocked = np.zeros(len(ends), bool)
        for source in self._sources if len(ends) else ():
            blocked |= source.any_hit(origins, directions, distances)
        return blocked & (distances > 0)

    def first_hit(self, starts: Floats, ends: Floats) -> Hits:
        origins, directions, distances, nearest = _rays(starts, ends)
        hits = Hits(nearest, np.full(len(ends), -1), np.full(len(ends), -1), self._sources)
        for index, source in enumerate(self._sources if len(ends) else ()):
            triangle = source.first_hit(origins, directions, distances)
            rays = np.flatnonzero((triangle >= 0) & (distances > 0))
            distance = source.distance_to(triangle[rays], origins[rays], directions[rays])
            distance = np.clip(distance, 0, distances[rays]) + END_CLEARANCE
            nearer = distance < nearest[rays]
            rays = rays[nearer]
            nearest[rays], hits.source[rays], hits.triangle[rays] = distance[nearer], index, triangle[rays]
        return hits


class CasterStore:
    """Builds casters on first use, and keeps them for as long as their batch lives."""

    def __init__(self, build_caster: Callable[[Floats], Caster]) -> None:
        self._build_caster = build_caster
        self._built: WeakKeyDictionary[Batch, dict[Flags, tuple[Ints, Caster, Floats] | None]] = WeakKeyDictionary()

    def blockers(self, level: Level, kinds: tuple[Flags, ...]) -> Blockers:
        return Blockers(
            lambda: [s for batch, present in level.batches() for f in kinds for s in self._sources(batch, present, f)]
        )

    def _sources(self, batch: Batch, present: Mask, flags: Flags) -> list[_Source]:
        built = self._built.setdefault(batch, {})
        if flags not in built:
            built[flags] = self._build(batch, np.flatnonzero(_has_flags(batch, flags)))
        if not (whole := built[flags]):
            return []
        source = _Source(batch, *whole)
        if present.all():
            return [source]
        # A ray that steps past a removed face also steps past any that coincides with it, so those get a caster too.
        margin = MOST_TIP_GROWTH + 2 * END_CLEARANCE
        near = np.zeros(len(batch.soup.part), bool)
        for low, high in _few_boxes(batch.low[~present] - margin, batch.high[~present] + margin):
            near[batch.triangles_within(low, high)] = True
        patch = self._build(batch, np.flatnonzero(near & _has_flags(batch, flags) & present[batch.soup.part]))
        return [replace(source, present=present), *([_Source(batch, *patch)] if patch else [])]

    def _build(self, batch: Batch, triangles: Ints) -> tuple[Ints, Caster, Floats] | None:
        if not len(triangles):
            return None
        sample = batch.soup.corners[triangles[:: len(triangles) // 1000 + 1]]
        centre = np.round(np.median(sample.reshape(-1, 3), axis=0) / CENTRE_STEP) * CENTRE_STEP
        corners = np.empty((len(triangles), 3, 3), np.float32)
        for some in batches(len(triangles), 8192):
            corners[some] = _grown(batch.soup.corners.take(triangles[some], 0) - centre)
        return triangles, self._build_caster(corners), centre


def _has_flags(batch: Batch, flags: Flags) -> Mask:
    has: Mask = (batch.soup.blocks_sight == flags[0]) & (batch.soup.blocks_movement == flags[1])
    return has


def _few_boxes(lows: Floats, highs: Floats, most: int = 16) -> list[tuple[Floats, Floats]]:
    return [(lows[some].min(axis=0), highs[some].max(axis=0)) for some in batches(len(lows), -(-len(lows) // most))]


def _grown(corners: Floats) -> Floats:
    """Each triangle scaled about its incentre, so that every side moves out by `SEAM_GROWTH`."""
    sides = lengths(corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]])
    perimeter = np.maximum(sides.sum(axis=1), 1e-30)
    outward = corners - (np.einsum("ij,ijk->ik", sides, corners) / perimeter[:, None])[:, None]
    inradius = np.maximum(lengths(normals(corners)) / perimeter, 1e-30)
    scale = np.minimum((SEAM_GROWTH / inradius)[:, None], MOST_TIP_GROWTH / np.maximum(lengths(outward), 1e-30))
    grown: Floats = corners + outward * scale[..., None]
    return grown


def _rays(starts: Floats, ends: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Origins, directions and distances with the clearance taken off, and the segments' whole lengths."""
    directions = ends - starts
    length = lengths(directions)
    directions /= np.maximum(length, 1e-30)[:, None]
    directions[length == 0] = (0, 0, 1)
    return starts + directions * END_CLEARANCE, directions, np.maximum(length - 2 * END_CLEARANCE, 0), length
