"""Casts line segments against a level's triangles, through any `Caster`."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, batches, dots, lengths, overlapping
from ..snapshot import Surface
from .backend import Backend
from .batch import PartBatch
from .casters import MOST_TIP_GROWTH, BuiltCaster, build_casters, flat_caster
from .store import GeometryStore
from .triangles import normals

# Metres left off each end of a segment, so that a point on a surface is not hidden by that surface.
END_CLEARANCE = 0.002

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


@dataclass(frozen=True, order=True)
class NoiseGroup:
    """The group of the faces that have one `noise`, and lie underfoot in the same way."""

    noise: float
    blocks_movement: bool
    of_navmesh: bool

    def __call__(self, surface: Surface) -> bool:
        return (surface.noise, surface.blocks_movement, surface.of_navmesh) == astuple(self)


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
    built: BuiltCaster
    present: Mask | None = None

    def any_hit(self, rays: _Rays) -> Mask:
        if self.present is not None:
            return self.first_hit(rays) >= 0
        origins, directions, distances = rays.for_caster(self.built.centre)
        return self.built.caster.any_hit(origins, directions, distances) & (distances > 0)

    def first_hit(self, rays: _Rays) -> Ints:
        """Per ray, an index into the batch's triangles, or -1."""
        triangle = self._cast(rays, 0.0)
        if self.present is None:
            return triangle
        again, skip = np.flatnonzero(triangle >= 0), np.zeros(len(triangle))
        while len(again := again[~self.present[self.batch.part_of(triangle[again])]]):
            own = rays.select(again)
            skip[again] = np.maximum(self.distance_to(triangle[again], own), skip[again] + END_CLEARANCE)
            triangle[again] = self._cast(own, skip[again])
            again = again[triangle[again] >= 0]
        return triangle

    def backwards(self) -> "_BatchCaster":
        caster, reverse = self.built[:2]
        return replace(self, built=self.built._replace(caster=reverse, reverse=caster)) if reverse else self

    def without(self, cover: str) -> "_BatchCaster":
        if self.group not in _OF_TARGETS or (others := self.batch.names != cover).all():
            return self
        return replace(self, present=others if self.present is None else others & self.present)

    def distance_to(self, triangles: Ints, rays: _Rays) -> Floats:
        """Metres along each ray to its triangle. Computed here in float64, so that every caster gives the same."""
        corners = self.batch.corners(triangles)
        normal = normals(corners)
        closing, gap = dots(normal, rays.offsets.T), dots(normal, corners[:, 0] - rays.starts.T)
        share = np.divide(gap, closing, out=np.zeros(len(gap)), where=closing != 0)
        distance: Floats = np.clip(share * rays.lengths, END_CLEARANCE, rays.lengths - END_CLEARANCE)
        return distance

    def _cast(self, rays: _Rays, skip: Floats | float) -> Ints:
        origins, directions, distances = rays.for_caster(self.built.centre, skip)
        hit = self.built.caster.first_hit(origins, directions, distances)
        triangles, found = np.full(len(hit), -1, np.int64), np.flatnonzero((hit >= 0) & (distances > 0))
        triangles[found] = self.built.in_batch(hit[found])
        return triangles


class Hits:
    """The first triangle that each segment hits."""

    def __init__(self, rays: _Rays, sources: list[_BatchCaster]) -> None:
        self._rays, self._sources = rays, sources
        self._source, self._triangle = np.full((2, len(rays.lengths)), -1, np.int64)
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
            names[own] = source.batch.names[source.batch.part_of(self._triangle[own])]
        return names

    def corners(self) -> Floats:
        """The triangles that were hit, (n, 3, 3); zeros where none was."""
        corners = np.zeros((len(self._source), 3, 3))
        for index, source in enumerate(self._sources):
            own = self._source == index
            corners[own] = source.batch.corners(self._triangle[own])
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

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._built: WeakKeyDictionary[PartBatch, dict[Group, list[BuiltCaster]]] = WeakKeyDictionary()

    def ray_scene(self, store: GeometryStore, groups: tuple[Group, ...]) -> RayScene:
        """The triangles of `store` that are in any of `groups`."""
        return RayScene(
            lambda: [s for batch, present in store.batches() for g in groups for s in self._sources(batch, present, g)]
        )

    def _sources(self, batch: PartBatch, present: Mask, group: Group) -> list[_BatchCaster]:
        if not any(map(group, batch.surfaces)):
            return []
        built, copies, one_sided = self._built.setdefault(batch, {}), batch.copies, group in _FROM_FRONT
        if group not in built:
            built[group] = build_casters(batch, np.arange(len(copies.part)), group, self._backend, one_sided=one_sided)
        if present.all():
            return [_BatchCaster(batch, group, own) for own in built[group]]
        # A ray that steps past a removed face also steps past any that coincides with it, so those get casters too.
        margin = MOST_TIP_GROWTH + 2 * END_CLEARANCE
        boxes = _few_boxes(batch.low[~present] - margin, batch.high[~present] + margin)

        def is_near(lows: Floats, highs: Floats) -> Mask:
            return reduce(np.logical_or, (overlapping(lows, highs, *box) for box in boxes))

        near = is_near(copies.low, copies.high) & present[copies.part]
        flat = (found.triangles for found in batch.search_in(np.flatnonzero(near & ~copies.instanced), is_near))
        patches = flat_caster(batch, flat, group, self._backend, one_sided=one_sided)
        patches += build_casters(
            batch, np.flatnonzero(near & copies.instanced), group, self._backend, one_sided=one_sided
        )
        return [_BatchCaster(batch, group, own, present) for own in built[group]] + [
            _BatchCaster(batch, group, own) for own in patches
        ]


def _few_boxes(lows: Floats, highs: Floats, most: int = 16) -> list[tuple[Floats, Floats]]:
    """At most `most` boxes that together cover all the given ones."""
    return [(lows[some].min(axis=0), highs[some].max(axis=0)) for some in batches(len(lows), -(-len(lows) // most))]
