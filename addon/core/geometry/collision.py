"""The geometry of each frame, ready for rays."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter

import numpy as np

from ..arrays import Floats, Ints, Vec3
from ..snapshot import Part, Surface
from .raycast import MOVEMENT, SIGHT, WALLS, CasterStore, NoiseGroup, RayScene
from .store import GeometryStore
from .triangles import triangle_count

# Moving triangles cached, over all frames. Past this, a frame's moving parts are built again when they are next needed.
MOVING_TRIANGLES_KEPT = 1_500_000
# Metres over or under a face with a noise within which a part may change what is underfoot.
_COVERING = 3.0


class Collision:
    """One state of the level, ready for rays. Two are equal if they have the same parts.

    `sight` and `movement` hold what blocks each; `walls` holds what blocks both. Only `sight` heeds `one_sided`.
    """

    def __init__(self, store: GeometryStore, casters: CasterStore) -> None:
        self.store = store
        self._casters = casters
        self.sight, self.movement, self.walls = (casters.ray_scene(store, kind) for kind in (SIGHT, MOVEMENT, WALLS))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Collision) and self.store.key == other.store.key

    def __hash__(self) -> int:
        return self.store.key

    @cached_property
    def noisy(self) -> list[tuple[NoiseGroup, RayScene]]:
        """The faces of each group that has a noise, the loudest first."""
        found = {
            NoiseGroup(surface.noise, surface.blocks_movement, surface.of_navmesh)
            for batch, present in self.store.batches()
            for surface in batch.surfaces
            if surface.noise is not None and (present.all() or batch.parts_with(surface.__eq__)[present].any())
        }
        return [(group, self._casters.ray_scene(self.store, (group,))) for group in sorted(found, reverse=True)]

    def plus(self, parts: Sequence[Part]) -> "Collision":
        """This collision with more parts added."""
        return Collision(self.store.plus(parts), self._casters) if parts else self

    def only(self, parts: Sequence[Part]) -> "Collision":
        """The collision of just these parts, which are mostly this one's."""
        return Collision(self.store.edited(parts), self._casters)

    def without(self, cover: str | None) -> "Collision":
        """This collision for looking at the target with this `Target.cover`. Never use it as the key of a cache."""
        seeing = copy(self)
        seeing.sight = self.sight.without(cover)
        return seeing

    def key_near(self, point: Vec3, distance: float) -> int:
        """A hash of the parts that come within `distance` of `point` along each axis."""
        return self.store.key_within(np.subtract(point, distance), np.add(point, distance))


class CollisionFrames:
    """The `Collision` of each baked frame, by frame index. Frames whose moving parts agree share a `variant`."""

    def __init__(self, still: Collision, moving_parts: Sequence[tuple[Part, ...]]) -> None:
        self.still = still
        number = {parts: index for index, parts in enumerate(dict.fromkeys(moving_parts))}
        self.variant = np.array([number[parts] for parts in moving_parts])
        self._parts = list(number)
        triangles = max(triangle_count(parts) for parts in self._parts)
        self._collision = lru_cache(max(MOVING_TRIANGLES_KEPT // (triangles + 1000), 2))(self._build)
        self.first = self.at(0)

    def at(self, frame: int) -> Collision:
        return self._collision(int(self.variant[frame]))

    @property
    def one_sided(self) -> bool:
        """Whether any frame has a face that blocks sight from its front only."""
        moving = (surface for parts in self._parts for part in parts for surface in part.surfaces)
        return self.still.sight.one_sided or any(surface.one_sided for surface in moving)

    @cached_property
    def noises(self) -> frozenset[float]:
        """Every noise other than 1 that a face has in some frame."""
        moving = (surface.noise for parts in self._parts for part in parts for surface in part.surfaces)
        every = (*moving, *(group.noise for group, _ in self.still.noisy))
        return frozenset(noise for noise in every if noise is not None and noise != 1)

    @cached_property
    def noise_states(self) -> Ints:
        """Per frame, a number that frames share if the same moving parts have a noise, or may cover a face that has."""
        lows, highs, hashes = self._boxes
        matters = np.zeros(hashes.shape, bool)
        still = [(batch, present & batch.parts_with(has_noise)) for batch, present in self.still.store.batches()]
        for variant, parts in enumerate(self._parts):
            moving = self._collision(variant).store.extras[-1:] if parts else ()
            for batch, noisy in (*still, *((batch, batch.parts_with(has_noise)) for batch in moving)):
                low, high = batch.low[noisy] - (0, 0, _COVERING), batch.high[noisy] + (0, 0, _COVERING)
                touching = (lows[variant, :, None] <= high) & (highs[variant, :, None] >= low)
                matters[variant] |= touching.all(axis=2).any(axis=1)
        states: Ints = np.unique((hashes * matters).sum(axis=1, dtype=np.uint64), return_inverse=True)[1][self.variant]
        return states

    def placings(self, frames: Sequence[int]) -> list[list[int]]:
        """For each moving object, the indices into `frames` at which it first has each of its places and shapes."""
        by_frame = [
            {name: tuple(parts) for name, parts in groupby(self._parts[self.variant[frame]], attrgetter("name"))}
            for frame in frames
        ]
        names = sorted({name for by_name in by_frame for name in by_name})
        backwards = list(enumerate(by_frame))[::-1]
        return [sorted({by_name.get(name): index for index, by_name in backwards}.values()) for name in names]

    def moving_keys(self, low: Floats, high: Floats) -> Ints:
        """Per frame, a hash of the moving parts that touch that frame's box. `low` and `high` are (frames, 3)."""
        lows, highs, hashes = (table[self.variant] for table in self._boxes)
        touching = ((lows <= high[:, None]) & (highs >= low[:, None])).all(axis=2)
        keys: Ints = (hashes * touching).sum(axis=1, dtype=np.uint64)
        return keys

    @cached_property
    def _boxes(self) -> tuple[Floats, Floats, Ints]:
        """The low corner, high corner and hash of each moving part, by variant and part, padded with zeros."""
        shape = (len(self._parts), max(map(len, self._parts)))
        lows, highs, hashes = np.zeros((*shape, 3)), np.zeros((*shape, 3)), np.zeros(shape, np.uint64)
        for variant, parts in enumerate(self._parts):
            if parts:
                batch = self._collision(variant).store.extras[-1]
                own = variant, slice(len(batch.parts))
                lows[own], highs[own], hashes[own] = batch.low, batch.high, batch.hashes
        return lows, highs, hashes

    def _build(self, variant: int) -> Collision:
        return self.still.plus(self._parts[variant])


def has_noise(surface: Surface) -> bool:
    return surface.noise is not None
