"""Finds a scene's patrols, and reads them for a snapshot."""

from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Ints
from ...core.snapshot import Part, Patrol
from ..animation import AnimationEnds
from ..index.objects import BlockLookup, Uid
from ..properties.values import metres_per_unit
from .design import PatrolDesign, design_of, is_close, kind_of, points_of
from .record import KeyRecord, has_own_keys, record_of


class FoundPatrol(NamedTuple):
    """A walker with its design and record. Keep none across a yield, since it refers to Blender's data."""

    walker: Any
    design: PatrolDesign
    record: KeyRecord | None

    @property
    def has_own_keys(self) -> bool:
        return has_own_keys(self.walker, self.record, sweep=bool(self.design.sweep))

    @property
    def is_as_recorded(self) -> bool:
        return self.record is not None and not self.record.carried and is_close(self.record.design, self.design)


class PatrolFinder:
    """Knows which objects have a patrol or are a point of one, and looks only at those that are new or changed.

    `uids` are those of all the scene's objects, as last seen.
    """

    def __init__(self, animation: AnimationEnds | None = None) -> None:
        self.uids: Ints = np.zeros(0, np.int32)
        self._animation = animation or AnimationEnds()
        self._found: dict[Uid, tuple[str, str]] = {}
        self._scanned: Uid | None = None

    def note_updates(self, blocks: list[Any]) -> None:
        """Records the data-blocks that Blender has updated. An object comes or goes only with a collection or scene."""
        if not blocks or any(block.id_type in ("COLLECTION", "SCENE") for block in blocks):
            self._scanned = None

    def note_change(self, owner: Any) -> None:
        self._scanned = None
        if owner.id_type == "OBJECT":
            self._look_at(owner)

    def objects(self, scene: Any, *kinds: str) -> list[Any]:
        """The scene's objects of these kinds, the oldest first."""
        if self._scanned != scene.session_uid:
            self._scan(scene)
        lookup = BlockLookup("objects")
        wanted = (lookup.get(uid, name) for uid, (kind, name) in sorted(self._found.items()) if kind in kinds)
        return [obj for obj in wanted if obj and kind_of(obj) in kinds]

    def patrols(self, scene: Any) -> list[FoundPatrol]:
        """Those with a sweep or at least one point."""
        found = (self.patrol_of(walker, scene) for walker in self.objects(scene, "walk", "sweep"))
        return [each for each in found if each.design.sweep or each.design.stops]

    def patrol_of(self, walker: Any, scene: Any) -> FoundPatrol:
        return FoundPatrol(walker, design_of(walker, scene, rides=self._moves(walker.parent)), record_of(walker))

    def read(self, scene: Any, unit_scale: float) -> tuple[Patrol, ...]:
        """The patrols for a snapshot. At another scale than the scene's own, their walks cannot be compared."""
        own_scale = unit_scale == metres_per_unit(scene)
        patrols = (
            Patrol(found.walker.name, problem=problem)
            if (problem := self._moving_point(found))
            else _for_snapshot(found, with_walks=own_scale)
            for found in self.patrols(scene)
        )
        return tuple(sorted(patrols, key=lambda patrol: patrol.name))

    def animated_parts(self, parts: Mapping[Uid, tuple[Part, ...]]) -> frozenset[tuple[str, str]]:
        """The name and source of each obstacle that is animated. A prefab's door is, and its walls are not."""
        objects, found = BlockLookup("objects"), set()
        for uid in self._animation.of(parts):
            if not (own := [part for part in parts[uid] if any(face.blocks_movement for face in part.surfaces)]):
                continue
            obj = objects.get(uid, own[0].name)
            if obj.instance_collection and not (obj.animation_data or obj.constraints or self._moves(obj.parent)):
                moving = self._moving_in(obj.instance_collection, set())
                own = [part for part in own if part.source in moving]
            found |= {(part.name, part.source) for part in own}
        return frozenset(found)

    def _scan(self, scene: Any) -> None:
        uids = np.empty(len(scene.objects), np.int32)
        scene.objects.foreach_get("session_uid", uids)
        if not np.array_equal(uids, self.uids):
            for obj in compress(scene.objects, np.isin(uids, self.uids, invert=True).tolist()):
                self._look_at(obj)
        self._found = {uid: own for uid, own in self._found.items() if uid in uids}
        self.uids, self._scanned = uids, scene.session_uid

    def _look_at(self, obj: Any) -> None:
        self._found.pop(obj.session_uid, None)
        if kind := kind_of(obj):
            self._found[obj.session_uid] = kind, obj.name

    def _moving_point(self, found: FoundPatrol) -> str:
        """A sentence if a point has no one place, as when it is animated or is a child of its own walker."""
        for number, point in enumerate(points_of(found.walker), 1):
            if found.design.rides and point.parent != found.walker.parent:
                return f"Point {number} must have the same parent as its walker, since that is animated."
            if bool(point.animation_data and point.animation_data.action) if found.design.rides else self._moves(point):
                return f"Point {number} is animated, or is under something that is."
        return ""

    def _moving_in(self, prefab: Any, seen: set[Any]) -> set[str]:
        names = set()
        seen.add(prefab)
        for obj in filter(self._moves, prefab.all_objects):
            names.add(obj.name)
            if (inner := obj.instance_collection) and inner not in seen:
                whole = obj.animation_data or obj.constraints or self._moves(obj.parent)
                names |= {each.name for each in inner.all_objects} if whole else self._moving_in(inner, seen)
        return names

    def _moves(self, obj: Any) -> bool:
        return obj is not None and bool(self._animation.of([obj.session_uid]))


def _for_snapshot(found: FoundPatrol, *, with_walks: bool) -> Patrol:
    walker, design, record = found
    outdated = ""
    # A sweep whose keys are someone's own, as after an import, shows nothing that they could be mistaken for.
    if not found.is_as_recorded and not (design.sweep and found.has_own_keys):
        outdated = "Its points or settings have changed." if record else "It has not been keyed."
    if not (design.on_floor and with_walks):
        return Patrol(walker.name, outdated=outdated)
    stops, numbers = zip(*((design.stops[at].position, at + 1) for at in design.order), strict=True)
    return Patrol(walker.name, stops, numbers, record.walks if record else (), outdated)
