"""Gathers the facts about objects and materials that the table of conventions asks for, and looks them up in it."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Literal

from .. import naming
from ..blocking import Guesses
from ..index.collections import Membership
from ..index.materials import MaterialInfo
from ..index.objects import ObjectStructure, Uid
from .conventions import Subject, guesses_for

# Objects in the scene share it, so that like objects have equal rules. The intake puts the name in.
_IN_SCENE = Subject("object")


class GroupGuesses:
    """What the conventions make of the objects of the scene, of a prefab, or that geometry nodes copy."""

    def __init__(
        self,
        structures: Mapping[Uid, ObjectStructure],
        memberships: Mapping[Uid, Membership],
        holder: Literal["scene", "prefab", "copied"],
        cutters: Collection[Uid],
        collision_sight: bool,
    ) -> None:
        self._structures, self._holder = structures, holder
        stems = {uid: naming.stem(structures[uid].name) for uid in memberships}
        not_imported = self._below({uid for uid, stem in stems.items() if naming.NOT_IMPORTED.search(stem)}, stems)
        hulled = naming.with_hulls(
            stem for uid, stem in stems.items() if not memberships[uid].excluded and uid not in not_imported
        )
        # Blender draws the object that is copied onto its parent's vertices or faces, but not inside a prefab.
        parents = {uid: structures[uid].parent for uid in stems} if holder == "prefab" else {}
        having = {
            "template": [uid for uid, parent in parents.items() if parent and structures[parent].copies_children],
            "noimp_parent": not_imported,
            "cutter": cutters,
            "hulled": [uid for uid, stem in stems.items() if stem in hulled],
            "collision_sight": stems if collision_sight else (),
        }
        self._facts: dict[Uid, set[str]] = {}
        for fact, uids in having.items():
            for uid in uids:
                self._facts.setdefault(uid, set()).add(fact)

    def of(self, uid: Uid) -> Guesses:
        structure = self._structures[uid]
        in_scene = self._holder == "scene" and not structure.library
        subject = _IN_SCENE if in_scene else Subject("object", structure.name, structure.library)
        facts = structure.facts | self._facts[uid] if uid in self._facts else structure.facts
        return guesses_for(subject, structure.name, facts)

    def _below(self, parents: set[Uid], uids: Collection[Uid]) -> set[Uid]:
        """Those of `uids` that have one of `parents` above them."""
        below = set()
        for uid in uids if parents else ():
            parent = self._structures[uid].parent
            while parent is not None and parent not in parents:
                parent = self._structures[parent].parent
            if parent is not None:
                below.add(uid)
        return below


@lru_cache(maxsize=4096)
def material_guesses(material: MaterialInfo) -> Guesses:
    """What the conventions make of a material."""
    return guesses_for(Subject("material", material.name, material.library), material.name, material.facts)
