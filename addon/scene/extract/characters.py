"""Tells a character that a marker is parented to from a tower or a lift, by its size. Nothing here touches Blender."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..index.objects import Uid
from ..resolve.characters import as_character
from ..resolve.objects import ResolvedGroup, ResolvedObject
from .parts import MeshCopies

# Metres. A person is from a crouch to a tall helmet in height, and no wider than outstretched arms.
SHORTEST, TALLEST, DEEPEST, WIDEST = 0.9, 2.5, 1.05, 2.3
# Metres. A door is thinner than a person, and a weapon than a lift.
THINNEST, THICKEST_WEAPON = 0.15, 0.9
# The share of a character's height above which a marker is at its head.
LOWEST_HEAD = 0.7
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

    @property
    def is_bulky(self) -> bool:
        """Whether it is larger than a person, and not merely long, as a pike is."""
        size = self.high - self.low
        return not self.fits_a_person and sorted([size[:-1].min(), size[:-1].max(), size[-1]])[1] > THICKEST_WEAPON

    @property
    def lowest_head(self) -> float:
        return float(self.low[-1] + LOWEST_HEAD * (self.high[-1] - self.low[-1]))

    def holds(self, point: Floats) -> bool:
        """Whether the point is inside it. One on its top is not, and one at its head may lie a little in front."""
        along, (bottom, top) = _along(point[None])[0], (self.low[-1], self.high[-1])
        margin = MARGIN if along[-1] > top - (top - bottom) / 3 else 0.02
        within = (along >= self.low - margin)[:-1].all() and (along <= self.high + margin)[:-1].all()
        return bool(within and bottom - MARGIN <= along[-1] < top - 0.02 and top - bottom >= SHORTEST)

    def is_person_round(self, point: Floats) -> bool:
        """Whether it is of a person's size and holds the point."""
        return self.fits_a_person and (self.high - self.low)[:-1].min() >= THINNEST and self.holds(point)


class _Verdict(NamedTuple):
    """The members of a carrier that make up a character, and the objects that this depends on."""

    members: Collection[Uid]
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
        for verdict in (self._verdict(uid, group) for uid in obj.carriers):
            sources |= verdict.sources
            if obj.uid in verdict.members:
                return obj._replace(rules=as_character(obj.rules, obj.structure)), sources
        return obj, sources

    def is_at_a_head(self, marker: ResolvedObject, group: ResolvedGroup) -> tuple[bool, frozenset[Uid]]:
        """Whether a marker is well above the feet of a character that carries it; and the objects that decide it."""
        sources: frozenset[Uid] = frozenset()
        for uid, carrier in group.carriers.items():
            if any(rider.marker == marker.uid for rider in carrier.riders):
                verdict, origin = self._verdict(uid, group), self._matrix(marker)[:3, 3]
                sources |= verdict.sources
                extent = self._extent([group.objects[member] for member in verdict.members])
                if extent and extent.holds(origin) and origin[2] > extent.lowest_head:
                    return True, sources
        return False, sources

    def _verdict(self, uid: Uid, group: ResolvedGroup) -> _Verdict:
        if (key := (uid, id(group))) not in self._verdicts:
            judge = self._of_armature if group.objects[uid].structure.type == "ARMATURE" else self._of_mesh
            self._verdicts[key] = judge(uid, group)
        return self._verdicts[key]

    def _of_armature(self, uid: Uid, group: ResolvedGroup) -> _Verdict:
        """An armature's meshes are a character, less a lift or a gate that it moves. A giant has a marker inside it."""
        (riders, members), objects = group.carriers[uid], group.objects
        sources = frozenset({*members, *(rider.marker for rider in riders)})
        skins = [member for member in members if objects[member].structure.armature is not None]
        skin = self._extent([objects[member] for member in skins])
        origins = [
            origin
            for rider, origin in ((rider, self._matrix(objects[rider.marker])[:3, 3]) for rider in riders)
            if not any(self._is_large(objects[mesh]) for mesh in rider.between)
            and (not rider.beside or (skin and skin.is_person_round(origin)))
        ]
        if not origins:
            return _Verdict((), sources)
        whole = set(skins) if skin and (not skin.is_bulky or any(map(skin.holds, origins))) else set()
        extents = {member: self._extent([objects[member]]) for member in members if member not in whole}
        return _Verdict(whole | {member for member, own in extents.items() if not (own and own.is_bulky)}, sources)

    def _of_mesh(self, uid: Uid, group: ResolvedGroup) -> _Verdict:
        """A mesh is a character if a marker is inside it, and it is of a person's size alone or with its children."""
        own, (riders, members) = group.objects[uid], group.carriers[uid]
        # Asked first, so that a tower and its children are not extracted again whenever a marker on it moves.
        if self._is_large(own):
            return _Verdict((), frozenset({uid}))
        markers = [rider.marker for rider in riders]
        origins = [self._matrix(group.objects[marker])[:3, 3] for marker in markers]
        extents = map(self._extent, ([own], [group.objects[member] for member in members]))
        is_character = any(extent and any(map(extent.is_person_round, origins)) for extent in extents)
        return _Verdict(members if is_character else (), frozenset({uid, *members, *markers}))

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
