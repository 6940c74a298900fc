"""Which objects may make up the character that a marker is, or is parented to. Nothing here touches Blender."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ...core.settings.table import ROLES_WITH_BODY
from ..blocking import BlockingRules
from ..index.objects import SURFACE_TYPES, ObjectStructure, Uid
from .conventions import Subject, guesses_for


class Rider(NamedTuple):
    """An observer, a target or a prefab of one below a carrier, and the rigid meshes that lie `between` the two.

    One that is `beside` an armature has the same parent instead, as USD's importer leaves a marker on a bone.
    """

    marker: Uid
    between: tuple[Uid, ...]
    beside: bool = False


class Carrier(NamedTuple):
    """An armature, mesh or collection instance with markers below it. `members` are the meshes in and below it."""

    riders: tuple[Rider, ...]
    members: tuple[Uid, ...]


class GroupCharacters:
    """The characters among the objects of the scene or of one prefab.

    Each of the `carriers` may be a tower or a lift instead, which only its evaluated size tells. `carriers_of` lists
    them for each of their members. Copies have no size yet, so among them an armature's meshes are simply `rigged`.
    """

    def __init__(
        self,
        uids: list[Uid],
        structures: Mapping[Uid, ObjectStructure],
        role: Callable[[Uid], str | None],
        holds_marker: Callable[[Uid], bool],
        copies: bool,
    ) -> None:
        """`holds_marker` says whether a prefab has an observer or target in it."""
        self._structures, self._role, self._holds_marker = structures, role, holds_marker
        self._skins: dict[Uid, list[Uid]] = defaultdict(list)
        for uid in uids:
            if (armature := structures[uid].armature) is not None:
                self._skins[armature].append(uid)
        self.rigged: set[Uid] = set()
        self.carriers: dict[Uid, Carrier] = {}
        self.carriers_of: dict[Uid, tuple[Uid, ...]] = {}
        for uid, carrier in self._carriers(uids).items():
            if copies and structures[uid].type == "ARMATURE" and not all(r.between or r.beside for r in carrier.riders):
                self.rigged.update(carrier.members)
                continue
            self.carriers[uid] = carrier
            for member in carrier.members:
                self.carriers_of[member] = (*self.carriers_of.get(member, ()), uid)

    def marker_above(self, uid: Uid) -> Uid | None:
        """The nearest observer or target among an object's parents and the armatures that deform them or it."""
        return next((above for above in self._above(uid) if self._role(above) in ROLES_WITH_BODY), None)

    def skins_of(self, marker: Uid) -> list[Uid]:
        """The other meshes that are deformed by a marker, or by the armature that deforms it."""
        if marker in self._skins:
            return [uid for uid in self._skins[marker] if self._role(uid) in (None, *ROLES_WITH_BODY)]
        return [uid for uid in self._skins.get(self._structures[marker].armature or 0, ()) if not self._role(uid)]

    def _above(self, uid: Uid) -> list[Uid]:
        """An object's armature and parent, then theirs, and so on."""
        found = [uid]
        for below in found:
            structure = self._structures[below]
            for above in (structure.armature, structure.parent):
                # An armature may be the child of the mesh that it deforms.
                if above is not None and above in self._structures and above not in found:
                    found.append(above)
        return found[1:]

    def _carriers(self, uids: list[Uid]) -> dict[Uid, Carrier]:
        riders: dict[Uid, list[Rider]] = defaultdict(list)
        present = set(uids)
        for marker in uids:
            for carrier, rider in self._rides(marker, present) if self._may_ride(marker) else ():
                riders[carrier].append(rider)
        members: dict[Uid, list[Uid]] = defaultdict(list)
        for uid in uids if riders else ():
            if _has_faces(self._structures[uid]) and not self._role(uid):
                for carrier in filter(riders.__contains__, (uid, *self._above(uid))):
                    members[carrier].append(uid)
        return {uid: Carrier(tuple(riders[uid]), tuple(own)) for uid, own in members.items()}

    def _may_ride(self, uid: Uid) -> bool:
        parent, prefab = self._structures[uid].parent, self._structures[uid].prefab
        return self._role(uid) in ROLES_WITH_BODY or bool(parent and prefab and self._holds_marker(prefab))

    def _rides(self, marker: Uid, present: set[Uid]) -> Iterator[tuple[Uid, Rider]]:
        between: tuple[Uid, ...] = ()
        for uid in filter(present.__contains__, self._above(marker)):
            structure = self._structures[uid]
            if structure.type == "ARMATURE":
                yield uid, Rider(marker, between)
            elif _has_faces(structure) and structure.armature is None:
                yield uid, Rider(marker, between)
                between += (uid,)
            elif uid == self._structures[marker].parent:
                rigs = (rig for rig in self._skins if rig in present and self._structures[rig].parent == uid)
                yield from ((rig, Rider(marker, between, beside=True)) for rig in rigs)


def as_character(rules: BlockingRules, structure: ObjectStructure) -> BlockingRules:
    """The rules for a mesh of a character that carries a marker. It blocks nothing, unless a setting says so."""
    guess = guesses_for(Subject("object", structure.name, structure.library), "", frozenset({"character"})).taken
    return rules._replace(guesses=rules.guesses._replace(taken=guess.over(rules.guesses.taken)))


def _has_faces(structure: ObjectStructure) -> bool:
    return structure.type in SURFACE_TYPES or structure.prefab is not None
