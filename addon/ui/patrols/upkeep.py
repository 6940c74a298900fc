"""Keeps patrols whole as Blender's own tools duplicate, delete, parent and move their walkers and points."""

from typing import Any

from ...core.settings.table import ROLES_WITH_BODY
from ...scene.fcurves import own_action
from ...scene.index.objects import BlockLookup, Uid
from ...scene.patrols.design import is_deleted, kind_of, points_of, world_matrix
from ...scene.patrols.finder import PatrolFinder
from ...scene.patrols.record import digest_of, has_own_keys, patrol_curves, record_of, store
from ...scene.properties.overrides import is_editable
from ...scene.properties.values import role_of
from . import carrying, keys, points


class PatrolUpkeep:
    """Knows objects by `session_uid`, which survives undo and is higher for a newer object."""

    def __init__(self) -> None:
        self._newest: Uid | None = None
        self._walker_of: dict[Uid, Uid] = {}
        # The name of each marker that was seen to appear as a copy of one with keys.
        self._copies: dict[Uid, str] = {}

    def run(self, scene: Any, finder: PatrolFinder) -> bool:
        """True if it changed anything. The first time it only looks, so that a file stays as it was opened."""
        walkers, changed = finder.objects(scene, "walk", "sweep"), False
        if (newest := self._newest) is not None:
            new = finder.uids[finder.uids > newest].tolist()
            changed = self._note_copies(scene, new)
            changed |= self._own_points(scene, walkers, newest)
            changed |= sum(_follow_parent(walker) for walker in walkers if walker.parent) > 0
            changed |= self._strays(scene, finder, walkers)
            changed |= self._carry(scene, finder, walkers, newest)
        self._newest = max(int(finder.uids.max(initial=0)), newest or 0)
        for walker in walkers:
            listed = (row.object for row in walker.sightline.patrol.points if row.object)
            self._walker_of |= {point.session_uid: walker.session_uid for point in listed}
        return changed

    def _note_copies(self, scene: Any, new: list[Uid]) -> bool:
        """Finds the new markers that have a patrol, or the very keys that Make Patrol gave an older one."""
        lookup, changed = BlockLookup("objects"), False
        for obj in map(lookup.get, new):
            if not (obj and obj.animation_data and points.is_local(obj)):
                continue
            if kind_of(obj) or (_is_keyed_as_patrol(obj) and _has_older_twin(obj, scene)):
                self._copies[obj.session_uid], changed = obj.name, True
                own_action(obj.animation_data)
        return changed

    def _own_points(self, scene: Any, walkers: list[Any], newest: Uid) -> bool:
        """Drops the points that were deleted, and copies those that an older walker has."""
        owners: dict[Any, Any] = {}
        tags, changed = set(), False
        for walker in (walker for walker in walkers if kind_of(walker) == "walk"):
            listed, own = [row.object for row in walker.sightline.patrol.points], []
            if not points.is_local(walker):
                owners |= dict.fromkeys(listed, walker)
                continue
            for point in filter(None, listed):
                if is_deleted(point):
                    if min(point.session_uid, walker.session_uid) <= newest:
                        continue
                    points.link_beside(point, walker, scene)  # It was pasted or appended along with its walker.
                elif point in owners or point.library:
                    point = _copy(point, owners.get(point), walker, scene)
                if point.sightline.patrol_point.tag in tags:
                    points.retag(point)
                tags.add(point.sightline.patrol_point.tag)
                own.append(point)
                owners[point] = walker
            if own != listed:
                points.set_points(walker, own)
                points.delete([point for point in listed if point and not point.users])
                changed = True
                if not own:
                    keys.remove(walker)
        return changed

    def _strays(self, scene: Any, finder: PatrolFinder, walkers: list[Any]) -> bool:
        """Lists a copy of a point after its original, and deletes the points of a walker that was deleted."""
        listed = {point: walker for walker in walkers for point in points_of(walker)}
        by_tag = {point.sightline.patrol_point.tag: point for point in listed}
        lookup, orphans, changed = BlockLookup("objects"), [], False
        for point in finder.objects(scene, "point"):
            if point in listed or not points.is_local(point):
                continue
            if (original := by_tag.get(point.sightline.patrol_point.tag)) and points.is_local(listed[original]):
                own = points_of(listed[original])
                own.insert(own.index(original) + 1, point)
                points.retag(point)
                points.set_points(listed[original], own)
                changed = True
            elif (uid := self._walker_of.get(point.session_uid)) and not point.children:
                walker = lookup.get(uid)
                orphans += [point] if walker is None or is_deleted(walker) else []
        points.delete(orphans)
        return changed or bool(orphans)

    def _carry(self, scene: Any, finder: PatrolFinder, walkers: list[Any], newest: Uid) -> bool:
        lookup, changed = BlockLookup("objects"), False
        copies = [obj for uid, name in self._copies.items() if (obj := lookup.get(uid, name)) and obj not in walkers]
        for walker in (*walkers, *copies):
            by_hand = walker.select_get() or walker.session_uid > newest
            if not (by_hand and walker.animation_data and is_editable(walker)):
                continue
            found = finder.patrol_of(walker, scene) if kind_of(walker) else None
            if found and not found.has_own_keys:
                changed |= carrying.carry(found, scene)
            elif walker.session_uid in self._copies:
                changed |= carrying.carry_keys(walker, scene, found)
        return changed


def _follow_parent(walker: Any) -> bool:
    """Puts the points under the parent that their walker has just been given."""
    record = record_of(walker)
    if not (record and points.is_local(walker)) or record.parented or has_own_keys(walker, record, sweep=False):
        return False
    own_action(walker.animation_data)
    for point in points_of(walker):
        if not point.parent and points.is_local(point) and point != walker.parent:
            points.give_parent(point, walker, world_matrix(point))
    store(walker, record._replace(parented=True))
    return True


def _copy(point: Any, original: Any, walker: Any, scene: Any) -> Any:
    copy = point.copy()
    points.link_beside(copy, walker, scene)
    if original and point.parent and point.parent == original.parent:
        copy.parent = walker.parent
    points.retag(copy)
    return copy


def _is_keyed_as_patrol(obj: Any) -> bool:
    curves = patrol_curves(obj, sweep=False)
    linear = all(key.interpolation == "LINEAR" for curve in curves for key in curve.keyframe_points)
    return len(curves) == 6 and linear and role_of(obj) in ROLES_WITH_BODY


def _has_older_twin(obj: Any, scene: Any) -> bool:
    older = (other for other in scene.objects if other.animation_data and other.session_uid < obj.session_uid)
    return digest_of(obj, sweep=False) in (digest_of(other, sweep=False) for other in older)
