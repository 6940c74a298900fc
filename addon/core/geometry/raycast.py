"""Casts line segments against a level's triangles, through any `Caster`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, batches, dots, lengths
from ..snapshot import Surface
from .backend import Caster
from .one_sided import FacesByNormal, OneSidedCaster
from .store import GeometryStore, PartBatch
from .triangles import normals

# Both casters let rays through the seams between triangles, unless each is grown in its plane by this many metres.
SEAM_GROWTH = 0.0005
# The tip of a sliver would otherwise grow into a long needle.
MOST_TIP_GROWTH = 0.003
# Metres left off each end of a segment, so that a point on a surface is not hidden by that surface.
END_CLEARANCE = 0.002
# Rays are float32, so each set of triangles is moved near the origin, by a multiple of this.
CENTRE_STEP = 64.0

# A test of a surface that selects a group of triangles. Each group gets one caster, shared by all kinds of ray.
Group = Callable[[Surface], bool]


def _blocks_both(surface: Surface) -> bool:
    return surface.blocks_sight and surface.blocks_movement and not surface.one_sided


def _blocks_only_sight(surface: Surface) -> bool:
    return surface.blocks_sight and not (surface.blocks_movement or surface.one_sided or surface.of_target)


def _blocks_only_movement(surface: Surface) -> bool:
    return surface.blocks_movement and not surface.blocks_sight


def _one_sided_wall(surface: Surface) -> bool:
    return surface.blocks_sight and surface.blocks_movement and surface.one_sided


def _blocks_sight_from_front(surface: Surface) -> bool:
    return surface.blocks_sight and surface.one_sided and not surface.of_target


def _cover(surface: Surface) -> bool:
    return surface.blocks_sight and surface.of_target and not surface.one_sided


def _cover_from_front(surface: Surface) -> bool:
    return surface.blocks_sight and surface.of_target and surface.one_sided


SIGHT: tuple[Group, ...] = (_blocks_both, _blocks_only_sight, _blocks_sight_from_front, _cover, _cover_from_front)
MOVEMENT: tuple[Group, ...] = (_blocks_both, _blocks_only_movement, _one_sided_wall)
WALLS: tuple[Group, ...] = (_blocks_both, _one_sided_wall)
_FROM_FRONT = (_blocks_sight_from_front, _cover_from_front)
# Targets are kept apart from the level, so that a ray that steps past a target's own face skips no wall behind it.
_OF_TARGETS = (_cover, _cover_from_front)


class _Rays(NamedTuple):
    """Segments from `starts` by `offsets`, both with X, Y and Z as rows, since numpy is slow over a short last axis.

    `starts` may have one column for all.
    """

    starts: Floats
    offsets: Floats
    lengths: Floats

    @classmethod
    def between(cls, starts: Floats, ends: Floats) -> "_Rays":
        starts = starts.reshape(-1, 3).T
        offsets = np.subtract(ends.T, starts, order="C")
        return cls(starts, offsets, lengths(offsets.T))

    def select(self, which: Ints) -> "_Rays":
        starts = self.starts if self.starts.shape[1] == 1 else self.starts.take(which, 1)
        return _Rays(starts, self.offsets.take(which, 1), self.lengths[which])

    def for_caster(self, centre: Floats, skip: Floats | float = 0.0) -> tuple[Floats, Floats, Floats]:
        """Origins relative to `centre`, directions and distances, less `END_CLEARANCE` and the first `skip` metres."""
        directions = np.multiply(self.offsets, 1 / np.maximum(self.lengths, 1e-30), dtype=np.float32)
        distances = np.maximum(self.lengths - (2 * END_CLEARANCE + skip), 0, dtype=np.float32)
        directions[2, self.lengths == 0] = 1
        origins = np.multiply(directions, END_CLEARANCE + skip, dtype=np.float32)
        origins += (self.starts - centre[:, None]).astype(np.float32)
        return origins.T, directions.T, distances


@dataclass(frozen=True, eq=False)
class _BatchCaster:
    """Some triangles of one batch in one caster. Rays pass through those of parts that are not `present`."""

    batch: PartBatch
    group: Group
    triangles: Ints
    caster: Caster
    centre: Floats
    present: Mask | None = None

    def any_hit(self, rays: _Rays) -> Mask:
        if self.present is not None:
            return self.first_hit(rays) >= 0
        origins, directions, distances = rays.for_caster(self.centre)
        return self.caster.any_hit(origins, directions, distances) & (distances > 0)

    def first_hit(self, rays: _Rays) -> Ints:
        """Per ray, an index into the batch's triangles, or -1."""
        triangle = self._cast(rays, 0.0)
        if self.present is None:
            return triangle
        again, skip = np.flatnonzero(triangle >= 0), np.zeros(len(triangle))
        while len(again := again[~self.present[self.batch.soup.part[triangle[again]]]]):
            own = rays.select(again)
            skip[again] = np.maximum(self.distance_to(triangle[again], own), skip[again] + END_CLEARANCE)
            triangle[again] = self._cast(own, skip[again])
            again = again[triangle[again] >= 0]
        return triangle

    def backwards(self) -> "_BatchCaster":
        caster = self.caster
        return replace(self, caster=replace(caster, side=-caster.side)) if isinstance(caster, OneSidedCaster) else self

    def without(self, cover: str) -> "_BatchCaster":
        if self.group not in _OF_TARGETS or (others := self.batch.names != cover).all():
            return self
        return replace(self, present=others if self.present is None else others & self.present)

    def distance_to(self, triangles: Ints, rays: _Rays) -> Floats:
        """Metres along each ray to its triangle. Computed here in float64, so that every caster gives the same."""
        corners = self.batch.soup.corners.take(triangles, 0)
        normal = normals(corners)
        closing, gap = dots(normal, rays.offsets.T), dots(normal, corners[:, 0] - rays.starts.T)
        share = np.divide(gap, closing, out=np.zeros(len(gap)), where=closing != 0)
        distance: Floats = np.clip(share * rays.lengths, END_CLEARANCE, rays.lengths - END_CLEARANCE)
        return distance

    def _cast(self, rays: _Rays, skip: Floats | float) -> Ints:
        origins, directions, distances = rays.for_caster(self.centre, skip)
        hit = self.caster.first_hit(origins, directions, distances)
        return np.where((hit >= 0) & (distances > 0), self.triangles[hit], -1)


class Hits:
    """The first triangle that each segment hits."""

    def __init__(self, rays: _Rays, sources: list[_BatchCaster]) -> None:
        self._rays, self._sources = rays, sources
        self._source, self._triangle = np.full((2, len(rays.lengths)), -1)
        for index, source in enumerate(sources):
            triangle = source.first_hit(rays)
            nearer = triangle >= 0
            if len(both := np.flatnonzero(nearer & self.found)):
                nearer[both] = source.distance_to(triangle[both], rays.select(both)) < self._distances(both)
            self._source[nearer], self._triangle[nearer] = index, triangle[nearer]

    @property
    def found(self) -> Mask:
        found: Mask = self._source >= 0
        return found

    @cached_property
    def distance(self) -> Floats:
        """Metres from each segment's start to its hit; its whole length where nothing was hit."""
        return self._distances(np.arange(len(self._source)))

    def names(self) -> NDArray[np.object_]:
        """The name of the part that each segment hit, or None."""
        names = np.full(len(self._source), None, dtype=object)
        for index, source in enumerate(self._sources):
            own = self._source == index
            names[own] = source.batch.names[source.batch.soup.part[self._triangle[own]]]
        return names

    def corners(self) -> Floats:
        """The triangles that were hit, (n, 3, 3); zeros where none was."""
        corners = np.zeros((len(self._source), 3, 3))
        for index, source in enumerate(self._sources):
            own = self._source == index
            corners[own] = source.batch.soup.corners[self._triangle[own]]
        return corners

    def _distances(self, which: Ints) -> Floats:
        distances = self._rays.lengths[which]
        for index, source in enumerate(self._sources):
            own = self._source[which] == index
            distances[own] = source.distance_to(self._triangle[which[own]], self._rays.select(which[own]))
        return distances


class RayScene:
    """The triangles that block one kind of ray, to cast segments against.

    `starts` and `ends` are (n, 3); `starts` may be one point (3,) for all segments. Sight runs from the eye at
    `starts`, which matters to a one-sided face.
    """

    def __init__(self, make_sources: Callable[[], list[_BatchCaster]]) -> None:
        self._make_sources = make_sources

    @cached_property
    def _sources(self) -> list[_BatchCaster]:
        return self._make_sources()

    @cached_property
    def one_sided(self) -> bool:
        """Whether it has a one-sided face. If not, a segment is blocked both ways or neither."""
        return any(source.group in _FROM_FRONT for source in self._sources)

    def backwards(self) -> "RayScene":
        """The scene for segments that are cast from what is seen to the eye."""
        return RayScene(lambda: [source.backwards() for source in self._sources]) if self.one_sided else self

    def without(self, cover: str | None) -> "RayScene":
        """The scene for segments that end on the target with this `Target.cover`, which does not hide itself."""
        return self if cover is None else RayScene(lambda: [source.without(cover) for source in self._sources])

    def crossed(self, starts: Floats, ends: Floats) -> Mask:
        """Whether each segment passes through a face, even the back of a one-sided one."""
        blocked = self.blocked(starts, ends)
        return blocked | self.backwards().blocked(starts, ends) if self.one_sided else blocked

    def blocked(self, starts: Floats, ends: Floats) -> Mask:
        """Whether each segment hits anything."""
        blocked = np.zeros(len(ends), bool)
        if len(ends):
            rays = _Rays.between(starts, ends)
            for source in self._sources:
                blocked |= source.any_hit(rays)
        return blocked

    def first_hit(self, starts: Floats, ends: Floats) -> Hits:
        return Hits(_Rays.between(starts, ends), self._sources if len(ends) else [])


class CasterStore:
    """Builds casters on first use, and keeps them for as long as their batch lives."""

    def __init__(self, build_caster: Callable[[Floats], Caster]) -> None:
        self._build_caster = build_caster
        self._built: WeakKeyDictionary[PartBatch, dict[Group, tuple[Ints, Caster, Floats] | None]] = WeakKeyDictionary()

    def ray_scene(self, store: GeometryStore, groups: tuple[Group, ...]) -> RayScene:
        """The triangles of `store` that are in any of `groups`."""
        return RayScene(
            lambda: [s for batch, present in store.batches() for g in groups for s in self._sources(batch, present, g)]
        )

    def _sources(self, batch: PartBatch, present: Mask, group: Group) -> list[_BatchCaster]:
        if not any(map(group, batch.soup.surfaces)):
            return []
        built = self._built.setdefault(batch, {})
        if group not in built:
            built[group] = self._build(batch, group, np.flatnonzero(batch.soup.where(group)))
        if not (whole := built[group]):
            return []
        source = _BatchCaster(batch, group, *whole)
        if present.all():
            return [source]
        # A ray that steps past a removed face also steps past any that coincides with it, so those get a caster too.
        margin = MOST_TIP_GROWTH + 2 * END_CLEARANCE
        near = np.zeros(len(batch.soup.part), bool)
        for low, high in _few_boxes(batch.low[~present] - margin, batch.high[~present] + margin):
            near[batch.triangles_within(low, high)] = True
        patch = self._build(batch, group, np.flatnonzero(near & batch.soup.where(group) & present[batch.soup.part]))
        return [replace(source, present=present), *([_BatchCaster(batch, group, *patch)] if patch else [])]

    def _build(self, batch: PartBatch, group: Group, triangles: Ints) -> tuple[Ints, Caster, Floats] | None:
        if not len(triangles):
            return None
        sample = batch.soup.corners[triangles[:: len(triangles) // 1000 + 1]]
        centre = np.round(np.median(sample.reshape(-1, 3), axis=0) / CENTRE_STEP) * CENTRE_STEP
        corners = np.empty((len(triangles), 3, 3), np.float32)
        for some in batches(len(triangles), 8192):
            corners[some] = _grown(batch.soup.corners.take(triangles[some], 0) - centre)
        if group in _FROM_FRONT:
            return (
                triangles,
                OneSidedCaster(FacesByNormal(corners, np.arange(len(corners)), self._build_caster)),
                centre,
            )
        return triangles, self._build_caster(corners), centre


def _few_boxes(lows: Floats, highs: Floats, most: int = 16) -> list[tuple[Floats, Floats]]:
    """At most `most` boxes that together cover all the given ones."""
    return [(lows[some].min(axis=0), highs[some].max(axis=0)) for some in batches(len(lows), -(-len(lows) // most))]


def _grown(corners: Floats) -> Floats:
    """Each triangle scaled about its incentre, so that every side moves out by `SEAM_GROWTH`."""
    corners = np.asfortranarray(corners)
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    sides = [lengths(side)[:, None] for side in (c - b, a - c, b - a)]
    perimeter = np.maximum(sides[0] + sides[1] + sides[2], 1e-30)
    outward = corners - ((a * sides[0] + b * sides[1] + c * sides[2]) / perimeter)[:, None]
    inradius = np.maximum(lengths(normals(corners))[:, None] / perimeter, 1e-30)
    scale = np.minimum(SEAM_GROWTH / inradius, MOST_TIP_GROWTH / np.maximum(lengths(outward), 1e-30))
    grown: Floats = corners + outward * scale[..., None]
    return grown
