"""Tells a character that a marker is parented to from a tower or a lift, by its size. Nothing here touches Blender."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..index.objects import Uid
from ..resolve.characters import as_character
from ..resolve.objects import ResolvedGroup, ResolvedObject
from .parts import MeshCopies

# Metres. A person is from a crouch to a tall helmet in height, and no wider than outstretched arms.
SHORTEST, TALLEST, DEEPEST, WIDEST = 0.9, 2.5, 1.05, 2.3
# Metres by which an eye may lie in front of the face, or an origin under the soles.
MARGIN = 0.15
# A prefab of more meshes than this is no person.
MOST_PIECES = 200
_ANGLES = np.radians(np.arange(0, 180, 2))
_ACROSS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


class _Extent(NamedTuple):
    """How far some meshes reach along each of the level directions `_ACROSS`, and last along Z."""

    low: Floats
    high: Floats

    @property
    def fits_a_person(self) -> bool:
        size = self.high - self.low
        return bool(size[-1] <= TALLEST and size[:-1].min() <= DEEPEST and size[:-1].max() <= WIDEST)

    def is_person_round(self, point: Floats) -> bool:
        """Whether it is of a person's size and holds the point. One on its top is not inside it."""
        if not self.fits_a_person:
            return False
        along = _along(point[None])[0]
        holds = (along >= self.low - MARGIN).all() and (along <= self.high + MARGIN).all()
        return bool(holds and along[-1] < self.high[-1] - 0.02 and self.high[-1] - self.low[-1] >= SHORTEST)


class _Verdict(NamedTuple):
    """Whether a carrier is a character, and the objects that this depends on."""

    is_character: bool
    sources: frozenset[Uid]


class CharacterFinder:
    """Finds which carriers are characters. It caches, so make a new one after any edit.

    `pieces` gives an object's meshes in its own space, and `matrix` takes that to the space of its group, in metres.
    """

    def __init__(
        self, pieces: Callable[[ResolvedObject], Iterable[MeshCopies]], matrix: Callable[[ResolvedObject], Floats]
    ) -> None:
        self._pieces, self._matrix = pieces, matrix
        self._verdicts: dict[tuple[Uid, int], _Verdict] = {}

    def judged(self, obj: ResolvedObject, group: ResolvedGroup) -> tuple[ResolvedObject, frozenset[Uid]]:
        """An object of `group`, with the rules of a character if it is part of one; and the objects that decide it."""
        sources: frozenset[Uid] = frozenset()
        for uid in obj.carriers:
            if (key := (uid, id(group))) not in self._verdicts:
                judge = self._of_armature if group.objects[uid].structure.type == "ARMATURE" else self._of_mesh
                self._verdicts[key] = judge(uid, group)
            sources |= self._verdicts[key].sources
            if self._verdicts[key].is_character:
                return obj._replace(rules=as_character(obj.rules)), sources
        return obj, sources

    def _of_armature(self, uid: Uid, group: ResolvedGroup) -> _Verdict:
        """An armature is a character if a marker is on its helmet or its gun, not if on a lift that a bone moves."""
        ways = [rider.between for rider in group.carriers[uid].riders]
        is_character = any(not any(self._is_large(group.objects[mesh]) for mesh in way) for way in ways)
        return _Verdict(is_character, frozenset(chain(*ways)))

    def _of_mesh(self, uid: Uid, group: ResolvedGroup) -> _Verdict:
        """A mesh is a character if a marker is inside it, and it is of a person's size alone or with its children."""
        own, (riders, members) = group.objects[uid], group.carriers[uid]
        # Asked first, so that a tower and its children are not extracted again whenever a marker on it moves.
        if self._is_large(own):
            return _Verdict(False, frozenset({uid}))
        markers = [rider.marker for rider in riders]
        origins = [self._matrix(group.objects[marker])[:3, 3] for marker in markers]
        extents = map(self._extent, ([own], [group.objects[member] for member in members]))
        is_character = any(extent and any(map(extent.is_person_round, origins)) for extent in extents)
        return _Verdict(is_character, frozenset({uid, *members, *markers}))

    def _is_large(self, obj: ResolvedObject) -> bool:
        extent = self._extent([obj])
        return bool(extent and not extent.fits_a_person)

    def _extent(self, objects: list[ResolvedObject]) -> _Extent | None:
        """The extent of the objects' meshes, or None if they have none."""
        copies = [
            (piece.geometry.mesh, matrix)
            for obj in objects
            for piece in self._pieces(obj)
            if piece.geometry and piece.geometry.mesh
            for matrix in self._matrix(obj) @ piece.matrices[: MOST_PIECES + 1]
        ]
        if len(copies) > MOST_PIECES:
            return _Extent(np.full(2, -np.inf), np.full(2, np.inf))
        if not copies:
            return None
        points = np.concatenate([mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3] for mesh, matrix in copies])
        # A dense mesh is thinned out, but keeps its extremes.
        along = _along(points[np.r_[points.argmin(0), points.argmax(0), 0 : len(points) : len(points) // 2000 + 1]])
        return _Extent(along.min(axis=0), along.max(axis=0))


def _along(points: Floats) -> Floats:
    return np.column_stack([points[:, :2] @ _ACROSS, points[:, 2]])
