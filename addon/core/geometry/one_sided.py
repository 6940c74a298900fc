"""Rays against faces that stop them from one side only, which neither caster can do by itself.

Stepping a ray past a face that it meets from behind would also step past any face just beyond. So the faces are split
by their normals instead, again and again, and a ray is cast only against the sets that may face it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, dots, unit
from .backend import Caster
from .triangles import normals

# Faces whose unit normals differ by less than this are not split further.
SAME_NORMAL = 1e-6


class FacesByNormal:
    """The triangles `which` of `corners` (n, 3, 3). Its caster and its two halves are built on first use."""

    def __init__(self, corners: Floats, which: Ints, build_caster: Callable[[Floats], Caster]) -> None:
        self._corners, self._which, self._build_caster = corners, which, build_caster
        self._normals = unit(normals(corners[which].astype(float)))
        self._low, self._high = self._normals.min(axis=0), self._normals.max(axis=0)

    @cached_property
    def _caster(self) -> Caster:
        return self._build_caster(self._corners[self._which])

    @cached_property
    def _halves(self) -> tuple["FacesByNormal", ...]:
        axis = (self._high - self._low).argmax()
        if self._high[axis] - self._low[axis] < SAME_NORMAL:
            return ()
        lower = self._normals[:, axis] < (self._low[axis] + self._high[axis]) / 2
        return tuple(FacesByNormal(self._corners, self._which[half], self._build_caster) for half in (lower, ~lower))

    def cast(self, origins: Floats, directions: Floats, distances: Floats, rays: Ints, hits: Ints, side: int) -> None:
        """Writes to `hits` the nearest face that each of `rays` meets from `side`, and shortens `distances` to it.

        `side` is 1 for the front and -1 for the back.
        """
        towards = directions.take(rays, 0) * -side
        rays = rays[towards @ (self._low + self._high) + abs(towards) @ (self._high - self._low) > 0]
        if not len(rays):
            return
        face = self._caster.first_hit(origins.take(rays, 0), directions.take(rays, 0), distances[rays])
        rays, face = rays[face >= 0], face[face >= 0]
        closing = dots(self._normals[face], directions[rays])
        stops = closing * side < 0
        stopped, face = rays[stops], face[stops]
        hits[stopped] = self._which[face]
        gap = dots(self._normals[face], self._corners[hits[stopped], 0] - origins[stopped])
        distances[stopped] = np.clip(gap / closing[stops], 0, distances[stopped])
        for half in () if stops.all() else self._halves:
            half.cast(origins, directions, distances, rays[~stops], hits, side)


@dataclass(frozen=True)
class OneSidedCaster:
    """A `Caster` whose faces stop only the rays that meet their front, or with a `side` of -1 their back."""

    faces: FacesByNormal
    side: int = 1

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        hits = np.full(len(origins), -1)
        self.faces.cast(origins, directions, distances.copy(), np.arange(len(origins)), hits, self.side)
        return hits

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        return self.first_hit(origins, directions, distances) >= 0
