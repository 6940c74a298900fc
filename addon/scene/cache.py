"""The incremental cache: a scene's current frame as plain values, updated by redoing only what an edit touched."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from ..core.arrays import batches
from ..core.progress import Progress, Work
from ..core.settings.config import Change
from ..core.settings.table import ROLES_WITH_BODY
from ..core.snapshot import BakeWarning, Intake, Part
from .evaluate.objects import EvaluatedObjects
from .extract.guesses import without_idle_doubts
from .extract.objects import ExtractedObject, ObjectExtractor, SceneMarker
from .index.file import FileIndex
from .index.objects import BlockLookup, Uid
from .per_object_list import PerObjectList
from .resolve.objects import PendingObject, ResolvedScene

# Objects between two reports of progress.
_BATCH = 4000


class ReadSettings(NamedTuple):
    """The settings that affect how every object is read. `changes` are the config file's entries."""

    changes: tuple[Change, ...]
    collision_sight: bool
    unit_scale: float


class SceneCache:
    """The parts, markers, intake and warnings of a scene's current frame, and the steps that keep them current.

    Each step records what is still to do, so an update that fails or is abandoned can be resumed.
    """

    def __init__(self) -> None:
        self.parts: PerObjectList[Part] = PerObjectList(attrgetter("name"))
        self.navmesh_parts: PerObjectList[Part] = PerObjectList(attrgetter("name"))
        self.passable_parts: PerObjectList[Part] = PerObjectList(attrgetter("name"))
        self.markers: PerObjectList[SceneMarker] = PerObjectList(attrgetter("name"))
        self.intake: PerObjectList[Intake] = PerObjectList(attrgetter("object"))
        self.warnings: PerObjectList[BakeWarning] = PerObjectList(attrgetter("message"))
        self.resolved: ResolvedScene | None = None
        self.index = FileIndex()
        self.evaluation = EvaluatedObjects()
        self._resolved_for: tuple[int, ReadSettings | None] = (0, None)
        self._checked: ResolvedScene | None = None
        self._frame: float | None = None
        self._evaluating = False
        self._pending: dict[Uid, PendingObject] = {}
        self._users: dict[frozenset[Uid], set[Uid]] = defaultdict(set)
        # What is still to do, in the order in which it is done. `_edited` says whether the shape may have changed.
        self._rescan = True
        self._edited_data: set[Uid] = set()
        self._edited: dict[Uid, bool] = {}
        self._unevaluated: set[Uid] = set()
        self._unextracted: set[Uid] = set()

    def note_updates(self, depsgraph: Any) -> bool:
        """Records the edits that a depsgraph reports. False if the cache's own evaluation caused them."""
        if self._evaluating:
            return False
        moves = [self._note_update(update) for update in depsgraph.updates]
        moves_only = bool(moves) and all(moves)
        self._rescan |= not moves_only
        # Blender does not name an object that it does not evaluate. Only the active one can be edited by hand.
        active = None if moves_only else depsgraph.view_layer.objects.active
        if active and not self._is_reported(active.session_uid):
            self._edited[active.session_uid] = True
        return True

    def note_change(self, owner: Any) -> None:
        """Records a change to a data-block that Blender does not report."""
        if isinstance(owner, bpy.types.Object):
            self._edited.setdefault(owner.session_uid, False)
            return
        self._edited_data.add(owner.session_uid)
        self._rescan = True

    def update(
        self, evaluated_scene: Callable[[], tuple[Any, Any]], read_settings: ReadSettings, *, playing: bool = False
    ) -> Work[None]:
        """Brings the lists up to date with the scene.

        `evaluated_scene` gives the scene and its view layer; no reference to either is kept across a yield. `playing`
        means that nothing but the frame has changed since the last update, and that none will be drawn.
        """
        if playing:
            self._rescan = False
            self._skip_marker_meshes()
        self._look_for_unreported_edits(*evaluated_scene())
        # Resolving may bring in more objects to read, and a disabled object's keys may call for resolving again.
        while True:
            yield from self._read_edited()
            resolved = self._resolve(read_settings)
            if not self._edited and not self._unevaluated:
                break
            if not self._edited:
                yield from self._evaluate(evaluated_scene, resolved)
        yield from self._extract(resolved, read_settings)

    def check_config_matches(self) -> None:
        """Refuses an entry of the config file that names nothing in the level."""
        resolved = self.resolved
        if resolved and resolved.overrides and resolved is not self._checked:
            copied = (group.source for instances in self.evaluation.instances.values() for group in instances)
            extracted = {found.name: type(found.marker).__name__.lower() for found in self.markers.all}
            resolved.overrides.check_all_match(resolved.roles_by_name(copied) | extracted)
            self._checked = resolved

    def _note_update(self, update: Any) -> bool:
        """Records one depsgraph update. True if it cannot have added, removed, renamed or regrouped anything."""
        block = update.id.original
        if not isinstance(block, bpy.types.Object):
            self._edited_data.add(block.session_uid)
            return not isinstance(block, bpy.types.Scene | bpy.types.Collection | bpy.types.Material)
        reshaped = update.is_updated_geometry or not update.is_updated_transform
        self._edited[block.session_uid] = reshaped or self._edited.get(block.session_uid, False)
        return bool(update.is_updated_transform or update.is_updated_geometry)

    def _is_reported(self, uid: Uid) -> bool:
        """Whether the object is in the level and enabled, so that Blender reports its changes."""
        return uid in self._pending and not self._pending[uid].disabled_by

    def _skip_marker_meshes(self) -> None:
        """Skips rereading the meshes of observers and targets, unless a target's body points lie on them.

        Of the meshes that a marker stands on, the vertices are still read, since root motion moves only those.
        """
        surface_targets = {
            found.uid for found in self.markers.all if getattr(found.marker, "stance", None) == "surface"
        }
        with_feet = {found.uid for found in self.markers.all if found.has_feet}
        for uid in self._edited.keys() & self._pending.keys():
            obj = self._pending[uid].object
            marker_uid = uid if obj.role in ROLES_WITH_BODY else None if obj.role else obj.parent_marker
            if marker_uid is not None and marker_uid not in surface_targets and not obj.structure.generates:
                if self._edited[uid] and marker_uid in with_feet:
                    self.evaluation.reposed.add(uid)
                self._edited[uid] = False

    def _look_for_unreported_edits(self, scene: Any, view_layer: Any) -> None:
        if self._rescan:
            self._edited |= dict.fromkeys(self.index.rescan(scene, view_layer), True)
        new_frame, objects = (
            scene.frame_current_final != self._frame,
            BlockLookup("objects", len(self.evaluation.dependencies)),
        )
        unreported = [
            uid
            for uid, depends in self.evaluation.dependencies.items()
            if (new_frame and depends.animated)
            or depends.follows(self._edited, self._edited_data)
            or (self._rescan and depends.was_moved(objects))
        ]
        self._edited |= dict.fromkeys(unreported, True)
        self.index.read_materials_using(self._edited_data)
        if self._rescan:
            self.index.check_materials_of(self.evaluation.dependencies)
        self._frame, self._rescan, self._edited_data = scene.frame_current_final, False, set()

    def _read_edited(self) -> Work[None]:
        edited = list(self._edited)
        self._outdate_users(edited)
        for batch in batches(len(edited), _BATCH):
            if batch.start:
                yield Progress(batch.start / len(edited) / 3, "read")
            objects = BlockLookup("objects", len(edited))
            for uid in edited[batch]:
                reshaped = self.index.read_object(uid, objects) | self._edited.pop(uid)
                self.evaluation.forget(uid, geometry=reshaped)
                self._outdate(uid, reshaped=reshaped)

    def _outdate_users(self, edited: list[Uid]) -> None:
        """Marks as out of date the objects that were extracted from any of `edited`, such as their instancers."""
        reshaped, touched = {uid for uid in edited if self._edited[uid]}, set(edited)
        for sources, users in self._users.items():
            if not sources.isdisjoint(touched):
                for user in users:
                    self._outdate(user, reshaped=not sources.isdisjoint(reshaped))

    def _outdate(self, uid: Uid, *, reshaped: bool) -> None:
        # Most geometry nodes make no instances, and a mere move does not change that.
        if reshaped or self.evaluation.instances.get(uid):
            self.evaluation.instances.pop(uid, None)
        self._unevaluated.add(uid)
        self._unextracted.add(uid)

    def _resolve(self, read_settings: ReadSettings) -> ResolvedScene:
        """The resolved scene, remade if the index or settings changed. It queues the objects that this affects."""
        index = self.index
        if self.resolved and self._resolved_for == (index.revision, read_settings):
            return self.resolved
        resolved = ResolvedScene(
            index.collections,
            index.objects,
            dict(index.materials),
            read_settings.changes,
            read_settings.collision_sight,
        )
        pending = resolved.pending_objects()
        for uid in self._pending.keys() - pending.keys():
            self.evaluation.forget(uid)
        kept: set[Uid] = set()
        if self.resolved:
            # What comes into the level, or is disabled or enabled, may have changed unreported.
            for uid, (_, disabled_by) in pending.items():
                if uid not in self._pending or bool(disabled_by) != bool(self._pending[uid].disabled_by):
                    self._edited[uid] = True
            kept = resolved.unchanged_since(self.resolved) if read_settings == self._resolved_for[1] else kept
            self._unextracted.update(self.resolved.scene.objects.keys() - kept)
        instances = self.evaluation.instances
        for uid in [uid for uid in instances if uid not in kept or not self._is_reported(uid)]:
            del instances[uid]
            kept.discard(uid)
        # `unchanged_since` does not compare copied objects, so whatever makes instances is extracted again.
        self._unextracted.update(resolved.scene.objects.keys() - kept, (uid for uid, made in instances.items() if made))
        self._unevaluated.update(pending.keys() - kept)
        self.resolved, self._pending, self._resolved_for = resolved, pending, (index.revision, read_settings)
        return resolved

    def _evaluate(self, evaluated_scene: Callable[[], tuple[Any, Any]], resolved: ResolvedScene) -> Work[None]:
        evaluation, in_scene = self.evaluation, resolved.scene.objects
        due = [
            self._pending[uid] for uid in self._unevaluated if uid in self._pending and uid not in evaluation.matrices
        ]
        due.sort(key=lambda pending: not pending.disabled_by)  # Together, so that few batches need to enable anything.
        instancers = [
            in_scene[uid]
            for uid in self._unevaluated
            if uid in in_scene and uid not in evaluation.instances and resolved.generates(in_scene[uid])
        ]
        for batch in batches(max(len(due), bool(instancers)), _BATCH):
            if batch.start:
                yield Progress((1 + batch.start / len(due)) / 3, "read")
            _, view_layer = evaluated_scene()
            self._evaluating = True
            try:
                played = evaluation.read(view_layer, resolved, due[batch], () if batch.start else instancers)
            finally:
                self._evaluating = False
            for uid, info in played.items():
                self.index.keep(uid, info)
        self._unevaluated.clear()

    def _extract(self, resolved: ResolvedScene, read_settings: ReadSettings) -> Work[None]:
        extractor = ObjectExtractor(resolved, self.index.objects, self.evaluation, read_settings.unit_scale)
        in_scene = resolved.scene.objects
        # In order of name, so that of two mistakes the same one is always reported.
        unextracted = sorted(self._unextracted, key=lambda uid: in_scene[uid].name if uid in in_scene else "")
        for batch in batches(len(unextracted), _BATCH):
            if batch.start:
                yield Progress((2 + batch.start / len(unextracted)) / 3, "read")
            for uid in unextracted[batch]:
                self._store(uid, extractor.extract(in_scene[uid]) if uid in in_scene else ExtractedObject())
                self._unextracted.remove(uid)

    def _store(self, uid: Uid, extracted: ExtractedObject) -> None:
        self.parts.put(uid, extracted.parts)
        self.navmesh_parts.put(uid, extracted.navmesh_parts)
        self.passable_parts.put(uid, extracted.passable_parts)
        self.markers.put(uid, extracted.markers)
        self.intake.put(uid, without_idle_doubts(extracted.intake, extracted.parts))
        self.warnings.put(uid, extracted.warnings)
        if extracted.sources:
            self._users[extracted.sources].add(uid)
