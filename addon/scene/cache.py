"""A scene's current frame in plain values, brought up to date by redoing only what an edit touched."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from ..core.arrays import batches
from ..core.progress import Progress, Work
from ..core.settings.config import Change
from ..core.settings.table import CARRYING_ROLES
from ..core.snapshot import Intake, Notice, Part
from .evaluate.objects import Evaluation
from .extract.objects import Marked, Placed, Placer
from .index.file import Survey
from .index.objects import Lookup, Uid
from .per_object_list import Ledger
from .resolve.objects import Layout, Wanted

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
        self._laid_out_for: tuple[int, Terms | None] = (0, None)
        self._checked: Layout | None = None
        self._frame: float | None = None
        self._evaluating = False
        self._wanted: dict[Uid, Wanted] = {}
        self._users: dict[frozenset[Uid], set[Uid]] = defaultdict(set)
        # What is still to do, in the order in which it is done. `_edited` says whether the shape may have changed.
        self._recount = True
        self._edited_data: set[Uid] = set()
        self._edited: dict[Uid, bool] = {}
        self._unevaluated: set[Uid] = set()
        self._unplaced: set[Uid] = set()

    def note_updates(self, depsgraph: Any) -> bool:
        if self._evaluating:
            return False
        moves = [self._note_update(update) for update in depsgraph.updates]
        moves_only = bool(moves) and all(moves)
        self._recount |= not moves_only
        # Blender does not name an object that it does not evaluate. Only the active one can be edited by hand.
        active = None if moves_only else depsgraph.view_layer.objects.active
        if active and not self._is_reported(active.session_uid):
            self._edited[active.session_uid] = True
        return True

    def note_change(self, owner: Any) -> None:
        if isinstance(owner, bpy.types.Object):
            self._edited.setdefault(owner.session_uid, False)
            return
        self._edited_data.add(owner.session_uid)
        self._recount = True

    def update(self, stage: Callable[[], tuple[Any, Any]], terms: Terms, *, playing: bool = False) -> Work[None]:
        """`stage` gives the scene and its evaluated view layer; no reference to either is kept across a yield.

        `playing` means that nothing but the frame has changed since the last update, and that none will be drawn.
        """
        if playing:
            self._recount = False
            self._spare_figures()
        self._look_for_unreported_edits(*stage())
        # A new layout may bring in objects to read, and a disabled object's keys may call for a new layout.
        while True:
            yield from self._read_edited()
            layout = self._lay_out(terms)
            if not self._edited and not self._unevaluated:
                break
            if not self._edited:
                yield from self._evaluate(stage, layout)
        yield from self._place(layout, terms)

    def check_config_matches(self) -> None:
        """Refuses an entry of the config file that names nothing in the level."""
        layout = self.layout
        if layout and layout.overrides and layout is not self._checked:
            copied = (spawn.source for spawns in self._evaluation.spawns.values() for spawn in spawns)
            placed = {marked.name: type(marked.marker).__name__.lower() for marked in self.markers.all}
            layout.overrides.check_all_match(layout.roles_by_name(copied) | placed)
            self._checked = layout

    def _note_update(self, update: Any) -> bool:
        """Whether it is of a kind that cannot add, remove, rename or regroup anything."""
        block = update.id.original
        if not isinstance(block, bpy.types.Object):
            self._edited_data.add(block.session_uid)
            return not isinstance(block, bpy.types.Scene | bpy.types.Collection | bpy.types.Material)
        reshaped = update.is_updated_geometry or not update.is_updated_transform
        self._edited[block.session_uid] = reshaped or self._edited.get(block.session_uid, False)
        return bool(update.is_updated_transform or update.is_updated_geometry)

    def _is_reported(self, uid: Uid) -> bool:
        return uid in self._wanted and not self._wanted[uid].veils

    def _spare_figures(self) -> None:
        """Leaves a walking figure's mesh unread, unless its target's body points lie on it."""
        shaped = {marked.uid for marked in self.markers.all if getattr(marked.marker, "stance", None) == "surface"}
        for uid in self._edited.keys() & self._wanted.keys():
            member = self._wanted[uid].member
            figure_of = uid if member.role in CARRYING_ROLES else None if member.role else member.carrier
            if figure_of is not None and figure_of not in shaped and not member.ties.generates:
                self._edited[uid] = False

    def _look_for_unreported_edits(self, scene: Any, view_layer: Any) -> None:
        if self._recount:
            self._edited |= dict.fromkeys(self.survey.recount(scene, view_layer), True)
        new_frame, objects = scene.frame_current_final != self._frame, Lookup("objects", len(self._evaluation.watches))
        unreported = [
            uid
            for uid, watch in self._evaluation.watches.items()
            if (new_frame and watch.animated)
            or watch.follows(self._edited, self._edited_data)
            or (self._recount and watch.was_moved(objects))
        ]
        self._edited |= dict.fromkeys(unreported, True)
        self.survey.read_materials(self._edited_data & self.survey.materials.keys())
        self._frame, self._recount, self._edited_data = scene.frame_current_final, False, set()

    def _read_edited(self) -> Work[None]:
        edited = list(self._edited)
        self._outdate_users(edited)
        for batch in batches(len(edited), _BATCH):
            if batch.start:
                yield Progress("read", batch.start / len(edited) / 3)
            objects = Lookup("objects", len(edited))
            for uid in edited[batch]:
                reshaped = self.survey.read_object(uid, objects) | self._edited.pop(uid)
                self._evaluation.forget(uid, shape=reshaped)
                self._outdate(uid, reshaped=reshaped)

    def _outdate_users(self, edited: list[Uid]) -> None:
        reshaped, touched = {uid for uid in edited if self._edited[uid]}, set(edited)
        for sources, users in self._users.items():
            if not sources.isdisjoint(touched):
                for user in users:
                    self._outdate(user, reshaped=not sources.isdisjoint(reshaped))

    def _outdate(self, uid: Uid, *, reshaped: bool) -> None:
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
        wanted = layout.wanted()
        for uid in self._wanted.keys() - wanted.keys():
            self._evaluation.forget(uid)
        kept: set[Uid] = set()
        if self.layout:
            # What comes into the level, or is disabled or enabled, may have changed unreported.
            for uid, (_, veils) in wanted.items():
                if uid not in self._wanted or bool(veils) != bool(self._wanted[uid].veils):
                    self._edited[uid] = True
            kept = layout.kept_from(self.layout) if terms == self._laid_out_for[1] else kept
            self._unplaced.update(self.layout.scene.members.keys() - kept)
        spawns = self._evaluation.spawns
        for uid in [uid for uid in spawns if uid not in kept or not self._is_reported(uid)]:
            del spawns[uid]
            kept.discard(uid)
        # How a copied object counts is not among what a layout compares.
        self._unplaced.update(layout.scene.members.keys() - kept, (uid for uid, made in spawns.items() if made))
        self._unevaluated.update(wanted.keys() - kept)
        self.layout, self._wanted, self._laid_out_for = layout, wanted, (survey.edition, terms)
        return layout

    def _evaluate(self, stage: Callable[[], tuple[Any, Any]], layout: Layout) -> Work[None]:
        evaluation, in_scene = self._evaluation, layout.scene.members
        due = [self._wanted[uid] for uid in self._unevaluated if uid in self._wanted and uid not in evaluation.matrices]
        due.sort(key=lambda wanted: not wanted.veils)  # Together, so that few batches need to enable anything.
        makers = [
            in_scene[uid]
            for uid in self._unevaluated
            if uid in in_scene and uid not in evaluation.spawns and layout.generates(in_scene[uid])
        ]
        for batch in batches(max(len(due), bool(makers)), _BATCH):
            if batch.start:
                yield Progress("read", (1 + batch.start / len(due)) / 3)
            _, view_layer = stage()
            self._evaluating = True
            try:
                played = evaluation.read(view_layer, layout, due[batch], () if batch.start else makers)
            finally:
                self._evaluating = False
            for uid, facts in played.items():
                self.survey.keep(uid, facts)
        self._unevaluated.clear()

    def _place(self, layout: Layout, terms: Terms) -> Work[None]:
        placer = Placer(layout, self.survey.objects, self._evaluation, terms.unit_scale)
        members = layout.scene.members
        # In order of name, so that of two mistakes the same one is always reported.
        unplaced = sorted(self._unplaced, key=lambda uid: members[uid].name if uid in members else "")
        for batch in batches(len(unplaced), _BATCH):
            if batch.start:
                yield Progress("read", (2 + batch.start / len(unplaced)) / 3)
            for uid in unplaced[batch]:
                self._enter(uid, placer.place(members[uid]) if uid in members else Placed())
                self._unplaced.remove(uid)

    def _enter(self, uid: Uid, placed: Placed) -> None:
        self.parts.put(uid, placed.parts)
        self.navmesh_parts.put(uid, placed.navmesh_parts)
        self.markers.put(uid, placed.markers)
        self.intake.put(uid, placed.intake)
        self.warnings.put(uid, placed.warnings)
        if placed.sources:
            self._users[placed.sources].add(uid)


def _marked_content(marked: Marked) -> object:
    return marked.marker, marked.uid, marked.owner, [part.key for part in marked.body]
