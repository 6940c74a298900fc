"""A scene's current frame in plain values, brought up to date by redoing only what an edit touched."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from ..core.arrays import batches
from ..core.progress import Progress, Work
from ..core.settings.config import Change
from ..core.snapshot import Intake, Notice, Part
from .evaluation import Evaluation
from .facts import Lookup, Uid
from .layout import Layout, Member
from .ledger import Ledger
from .placing import Marked, Placed, Placer
from .survey import Survey

# Objects between two reports of progress.
_BATCH = 4000


class Terms(NamedTuple):
    """What bears on the reading of every object."""

    changes: tuple[Change, ...]
    collision_sight: bool
    unit_scale: float


class Mirror:
    """Each step leaves a note of what is still to do, so an update that fails or is dropped can be taken up again."""

    def __init__(self) -> None:
        self.parts: Ledger[Part] = Ledger(attrgetter("name"), attrgetter("key"))
        self.navmesh_parts: Ledger[Part] = Ledger(attrgetter("name"), attrgetter("key"))
        self.markers: Ledger[Marked] = Ledger(attrgetter("name"), _marked_content)
        self.intake: Ledger[Intake] = Ledger(attrgetter("object"))
        self.warnings: Ledger[Notice] = Ledger(attrgetter("message"))
        self.layout: Layout | None = None
        self.survey = Survey()
        self._evaluation = Evaluation()
        self._laid_out_for: object = None
        self._checked: Layout | None = None
        self._frame: float | None = None
        self._evaluating = False
        self._wanted: dict[Uid, list[Member]] = {}
        self._users: dict[frozenset[Uid], set[Uid]] = defaultdict(set)
        # What is still to do, in the order in which it is done. `_edited` says whether the shape may have changed.
        self._recount = True
        self._edited_materials: set[Uid] = set()
        self._edited: dict[Uid, bool] = {}
        self._unevaluated: set[Uid] = set()
        self._unplaced: set[Uid] = set()

    def note_updates(self, depsgraph: Any) -> bool:
        if self._evaluating:
            return False
        moves_only = bool(depsgraph.updates)
        for update in depsgraph.updates:
            block = update.id.original
            if isinstance(block, bpy.types.Object):
                reshaped = update.is_updated_geometry or not update.is_updated_transform
                self._edited[block.session_uid] = reshaped or self._edited.get(block.session_uid, False)
                moves_only &= update.is_updated_transform or update.is_updated_geometry
            elif isinstance(block, bpy.types.Material):
                self._edited_materials.add(block.session_uid)
                moves_only = False
            elif isinstance(block, bpy.types.Scene | bpy.types.Collection):
                moves_only = False
        self._recount |= not moves_only
        return True

    def note_change(self, owner: Any) -> None:
        if isinstance(owner, bpy.types.Object):
            self._edited.setdefault(owner.session_uid, False)
            return
        if isinstance(owner, bpy.types.Material):
            self._edited_materials.add(owner.session_uid)
        self._recount = True

    def update(self, stage: Callable[[], tuple[Any, Any]], terms: Terms) -> Work[None]:
        """`stage` gives the scene and its evaluated view layer; no reference to either is kept across a yield."""
        yield from self._survey(*stage())
        layout = self._lay_out(terms)
        yield from self._evaluate(stage, layout)
        layout = self._lay_out(terms)
        placer = Placer(layout, self.survey.objects, self._evaluation, terms.unit_scale)
        members = layout.scene.members
        unplaced = sorted(self._unplaced, key=lambda uid: members[uid].name if uid in members else "")
        for batch in batches(len(unplaced), _BATCH):
            if batch.start:
                yield Progress("read", (2 + batch.start / len(unplaced)) / 3)
            for uid in unplaced[batch]:
                self._enter(uid, placer.place(members[uid]) if uid in members else Placed())
                self._unplaced.remove(uid)

    def check_config_matches(self) -> None:
        """Refuses an entry of the config file that names nothing in the level."""
        layout = self.layout
        if layout and layout.overrides and layout is not self._checked:
            placed = {marked.name: type(marked.marker).__name__.lower() for marked in self.markers.all}
            layout.overrides.check_all_match(layout.roles_by_name(frozenset().union(*self._users)) | placed)
            self._checked = layout

    def _survey(self, scene: Any, view_layer: Any) -> Work[None]:
        frame = scene.frame_current_final
        unseen = self._evaluation.changed_unseen(self._edited, frame=frame != self._frame, anything=self._recount)
        self._edited |= dict.fromkeys(unseen, True)
        self._frame = frame
        if self._recount:
            self._edited |= dict.fromkeys(self.survey.recount(scene, view_layer), True)
            self._recount = False
        self.survey.read_materials(self._edited_materials)
        self._edited_materials.clear()
        edited = list(self._edited)
        self._outdate_users(edited)
        for batch in batches(len(edited), _BATCH):
            if batch.start:
                yield Progress("read", batch.start / len(edited) / 3)
            objects = Lookup("objects")
            for uid in edited[batch]:
                self.survey.read_object(uid, objects)
                self._outdate(uid, reshaped=self._edited.pop(uid))

    def _outdate(self, uid: Uid, *, reshaped: bool) -> None:
        self._evaluation.forget(uid, shape=reshaped)
        self._outdate_instances(uid, reshaped=reshaped)

    def _outdate_users(self, edited: list[Uid]) -> None:
        reshaped, touched = {uid for uid in edited if self._edited[uid]}, set(edited)
        for sources, users in self._users.items():
            if not sources.isdisjoint(touched):
                for user in users:
                    self._outdate_instances(user, reshaped=not sources.isdisjoint(reshaped))

    def _outdate_instances(self, uid: Uid, *, reshaped: bool) -> None:
        # Most geometry nodes make no instances, and a mere move does not change that.
        if reshaped or self._evaluation.spawns.get(uid):
            self._evaluation.spawns.pop(uid, None)
        self._unevaluated.add(uid)
        self._unplaced.add(uid)

    def _lay_out(self, terms: Terms) -> Layout:
        survey = self.survey
        if self.layout and self._laid_out_for == (survey.edition, terms):
            return self.layout
        layout = Layout(survey.census, survey.objects, dict(survey.materials), terms.changes, terms.collision_sight)
        wanted: dict[Uid, list[Member]] = defaultdict(list)
        for member in layout.wanted():
            wanted[member.uid].append(member)
        # Blender does not keep us posted on what is out of the level, so it is read afresh when it comes back.
        for uid in self._wanted.keys() - wanted.keys():
            self._evaluation.forget(uid)
        self._evaluation.spawns = {
            uid: spawns
            for uid, spawns in self._evaluation.spawns.items()
            if not spawns and uid in wanted and wanted[uid][0].ties.generates
        }
        self._unplaced.update(layout.scene.members, self.layout.scene.members if self.layout else ())
        self._unevaluated.update(wanted)
        self._users.clear()
        self.layout, self._wanted, self._laid_out_for = layout, dict(wanted), (survey.edition, terms)
        return layout

    def _evaluate(self, stage: Callable[[], tuple[Any, Any]], layout: Layout) -> Work[None]:
        evaluation, in_scene = self._evaluation, layout.scene.members
        due = [
            _least_hidden(self._wanted[uid])
            for uid in self._unevaluated
            if uid in self._wanted and uid not in evaluation.matrices
        ]
        makers = [
            in_scene[uid]
            for uid in self._unevaluated
            if uid in in_scene and uid not in evaluation.spawns and layout.generates(in_scene[uid])
        ]
        # A prefab is evaluated only while some placer of it is enabled.
        if any(member.uid not in in_scene or not in_scene[member.uid].wanted for member in due):
            due += [
                member for members in self._wanted.values() for member in members if member.prefab and member.disabled
            ]
        together = any(member.disabled for member in due)
        for batch in batches(max(len(due), bool(makers)), len(due) if together else _BATCH):
            if batch.start:
                yield Progress("read", (1 + batch.start / len(due)) / 3)
            _, view_layer = stage()
            self._evaluating = True
            try:
                evaluation.read(view_layer, layout, due[batch], () if batch.start else makers)
            finally:
                self._evaluating = False
        # Only now have their keyed settings and their drivers been run.
        objects = Lookup("objects")
        for member in due:
            if member.disabled:
                self.survey.read_object(member.uid, objects)
        self._unevaluated.clear()

    def _enter(self, uid: Uid, placed: Placed) -> None:
        self.parts.put(uid, placed.parts)
        self.navmesh_parts.put(uid, placed.navmesh_parts)
        self.markers.put(uid, placed.markers)
        self.intake.put(uid, placed.intake)
        self.warnings.put(uid, placed.warnings)
        if placed.sources:
            self._users[placed.sources].add(uid)


def _least_hidden(members: Iterable[Member]) -> Member:
    """One object may be in the scene and in prefabs. Blender evaluates it if it is enabled in any."""
    return min(members, key=attrgetter("disabled"))


def _marked_content(marked: Marked) -> object:
    return marked.marker, marked.owner, [part.key for part in marked.body]
