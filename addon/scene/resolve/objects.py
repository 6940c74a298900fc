"""How each object of a level counts, given all the others and the config file. Nothing here touches Blender."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from math import inf
from typing import Literal, NamedTuple

from ...core.errors import SightlineError
from ...core.settings.config import Change
from ...core.settings.senses import unused_name
from ...core.settings.setting import Values
from ...core.settings.table import NO_ROLE, ROLES_WITH_BODY
from .. import blocking
from ..blocking import NO_OVERRIDE, Blocking, BlockingRules, Guesses
from ..index.collections import CollectionTree, Membership
from ..index.materials import MaterialInfo
from ..index.objects import ObjectInfo, ObjectStructure, Uid
from .characters import Carrier, GroupCharacters, as_character
from .config_overrides import CONFIG_SOURCE, ConfigOverrides
from .guesses import GroupGuesses, material_guesses


class ResolvedObject(NamedTuple):
    """An object in the scene or in a prefab, with its role and blocking rules.

    `name` is unique in its group, except in an export. Only an object that is `needed` is evaluated. `parent_marker`
    is the nearest observer or target among its parents and its armature. `carriers` are those of its group that it is
    a member of.
    """

    uid: Uid
    name: str
    structure: ObjectStructure
    role: str | None
    rules: BlockingRules
    membership: Membership
    needed: bool
    parent_marker: Uid | None = None
    carriers: tuple[Uid, ...] = ()

    @property
    def disabled(self) -> bool:
        return self.structure.disabled or self.membership.disabled

    @property
    def prefab(self) -> Uid | None:
        """The collection that it instances. None if it has none, or is itself left out."""
        return self.structure.prefab if self.needed and not self.rules.skipped_as_disabled else None


class PendingObject(NamedTuple):
    """An object to evaluate. `disabled_by` are the disabled objects, itself or its instancers, to enable first."""

    object: ResolvedObject
    disabled_by: tuple[ResolvedObject, ...]


class ResolvedGroup(NamedTuple):
    """The resolved objects of the scene or of a prefab. `attached` lists the objects that are part of each marker."""

    objects: Mapping[Uid, ResolvedObject]
    attached: Mapping[Uid, list[Uid]]
    carriers: Mapping[Uid, Carrier]


class ResolvedScene:
    """The role and blocking rules of every object in the scene and its prefabs.

    Make a new one when the collections, an object's structure, the materials or the config file change.
    """

    def __init__(
        self,
        collections: CollectionTree,
        infos: Mapping[Uid, ObjectInfo],
        materials: Mapping[Uid, MaterialInfo],
        changes: Iterable[Change],
        collision_sight: bool,
    ) -> None:
        self.collections, self.materials, self._collision_sight = collections, materials, collision_sight
        self._structures = {uid: known.structure for uid, known in infos.items()}
        self._roles: dict[Uid, str | None] = {}
        self._prefabs: dict[Uid, ResolvedGroup] = {}
        self._generating: dict[Uid, bool] = {}
        memberships = collections.memberships(collections.roots)
        present = self._with_prefabs(uid for uid, membership in memberships.items() if not membership.excluded)
        self._cutters = {cutter for uid in present for cutter in self._structures[uid].cutters}
        self._objects = present | memberships.keys()
        self.overrides = ConfigOverrides(
            changes,
            {structure.name for structure in self._structures.values()},
            {material.name for material in materials.values()},
        )
        if self.overrides:
            self.overrides.give_roles({self._structures[uid].name: self._stated_role(uid) for uid in self._objects})
        self.scene = self._group(memberships, "scene")

    def prefab(self, uid: Uid) -> ResolvedGroup:
        """The resolved objects of an instance collection."""
        if uid not in self._prefabs:
            self._prefabs[uid] = self._group(self.collections.memberships((uid,)), "prefab")
        return self._prefabs[uid]

    def copied(self, uids: Iterable[Uid]) -> ResolvedGroup:
        """Resolves the objects that geometry nodes or particles copy. Hiding them does not hide the copies."""
        return self._group({uid: self.collections.direct_membership(uid) for uid in uids}, "copied")

    def pending_objects(self) -> dict[Uid, PendingObject]:
        """The objects to evaluate, each with the fewest disabled instancers that must be enabled to reach it."""
        pending: dict[Uid, PendingObject] = {}
        groups: list[tuple[ResolvedGroup, tuple[ResolvedObject, ...]]] = [(self.scene, ())]
        depths: dict[Uid, float] = {}
        for group, outer_disabled in groups:
            for uid, obj in group.objects.items():
                if not obj.needed:
                    continue
                disabled_by = (*outer_disabled, obj) if obj.disabled else outer_disabled
                if uid not in pending or len(disabled_by) < len(pending[uid].disabled_by):
                    pending[uid] = PendingObject(obj, disabled_by)
                if (prefab := obj.prefab) is not None and len(disabled_by) < depths.get(prefab, inf):
                    depths[prefab] = len(disabled_by)
                    groups.append((self.prefab(prefab), disabled_by))
        return pending

    def unchanged_since(self, earlier: "ResolvedScene") -> set[Uid]:
        """The scene's objects that resolve as they did in `earlier`, as do their attached objects and prefabs."""
        if self.materials != earlier.materials or not self.overrides.has_same_entries(earlier.overrides):
            return set()
        now, before = self.scene, earlier.scene
        same = {uid for uid, obj in now.objects.items() if before.objects.get(uid) == obj and not obj.carriers}
        if not all(self._keeps_prefab(uid, earlier) for uid in earlier._prefabs):
            same = {uid for uid in same if now.objects[uid].prefab is None}
        return same - {
            uid
            for uid in now.attached.keys() | before.attached.keys()
            if now.attached.get(uid) != before.attached.get(uid) or not same.issuperset(now.attached[uid])
        }

    def generates(self, obj: ResolvedObject) -> bool:
        """Whether an object, or anything in its prefab, may make instances that only Blender can list."""
        prefab = obj.prefab
        if prefab is None:
            return obj.needed and obj.structure.generates
        if prefab not in self._generating:
            self._generating[prefab] = False  # A prefab may hold its own instancer.
            self._generating[prefab] = any(map(self.generates, self.prefab(prefab).objects.values()))
        return self._generating[prefab]

    def disabled_instancers(self, instancer: ResolvedObject) -> Iterator[ResolvedObject]:
        """The disabled objects among `instancer` and those in its prefabs that lead to generated instances."""
        objects, seen = [instancer], set()
        for obj in objects:
            if obj.disabled:
                yield obj
            if (prefab := obj.prefab) is not None and prefab not in seen:
                seen.add(prefab)
                objects += filter(self.generates, self.prefab(prefab).objects.values())

    def blocking_of(self, rules: BlockingRules, material: Uid | None) -> Blocking:
        """How a face with these rules and this material counts. Raises for a bad setting on the material."""
        known = None if material is None else self.materials.get(material)
        if known is None:
            return blocking.blocking_of(rules)
        if known.fault:
            raise SightlineError(known.fault)
        config = self.overrides.for_faces(rules.material_changes, known.name)
        return blocking.blocking_of(rules, config, known.override, material_guesses(known))

    def material_names(self, structure: ObjectStructure) -> list[str]:
        return [self.materials[uid].name for uid in structure.materials if uid is not None and uid in self.materials]

    def role(self, uid: Uid) -> str | None:
        """An object's role, with the config file applied."""
        if uid not in self._roles:
            self._roles[uid] = self.overrides.given_role(self._structures[uid].name) or self._stated_role(uid)
        return self._roles[uid]

    def configured(self, uid: Uid) -> Values:
        """What the config file sets on an object or a material."""
        if uid in self.materials:
            return self.overrides.for_material(self.materials[uid].name)
        if uid not in self._structures:
            return {}
        structure = self._structures[uid]
        values = self.overrides.for_object((structure.name,), self.material_names(structure), self.role(uid))
        return values if self.role(uid) == self._stated_role(uid) else {**values, "role": self.role(uid)}

    def roles_by_name(self, copied: Iterable[Uid]) -> dict[str, str | None]:
        """The role of each object in the scene, in its prefabs and among `copied`, by name."""
        return {self._structures[uid].name: self.role(uid) for uid in self._objects.union(copied)}

    def _keeps_prefab(self, uid: Uid, earlier: "ResolvedScene") -> bool:
        collection = self.collections.by_uid.get(uid)
        return collection == earlier.collections.by_uid[uid] and self._prefabs.get(uid) == earlier._prefabs[uid]

    def _stated_role(self, uid: Uid) -> str | None:
        """An object's role from its `role` setting, before [[observer]] and its like give any."""
        structure = self._structures[uid]
        role = structure.role
        if self.overrides:
            role = self.overrides.for_object((structure.name,), self.material_names(structure), None).get("role", role)
        return None if role == NO_ROLE else role

    def _with_prefabs(self, uids: Iterable[Uid]) -> set[Uid]:
        found, seen = set(uids), set[Uid]()
        fresh: Iterable[Uid] = found
        while prefabs := {prefab for uid in fresh if (prefab := self._structures[uid].prefab) is not None} - seen:
            seen |= prefabs
            fresh = self.collections.memberships(tuple(prefabs))
            found.update(fresh)
        return found

    def _holds_marker(self, prefab: Uid) -> bool:
        objects = self._with_prefabs(self.collections.memberships((prefab,)))
        return any(self.role(uid) in ROLES_WITH_BODY for uid in objects)

    def _group(
        self, memberships: Mapping[Uid, Membership], holder: Literal["scene", "prefab", "copied"]
    ) -> ResolvedGroup:
        names = _distinct_names({uid: self._structures[uid] for uid in memberships})
        guesses = GroupGuesses(self._structures, memberships, holder, self._cutters, self._collision_sight)
        in_order = sorted(memberships, key=names.__getitem__)
        included = [uid for uid in in_order if not memberships[uid].excluded]
        characters = GroupCharacters(
            included, self._structures, self.role, cache(self._holds_marker), holder == "copied"
        )
        objects: dict[Uid, ResolvedObject] = {}
        attached: dict[Uid, list[Uid]] = defaultdict(list)
        for uid in in_order:
            structure, membership = self._structures[uid], memberships[uid]
            if membership.excluded:
                objects[uid] = ResolvedObject(
                    uid, names[uid], structure, self.role(uid), BlockingRules(), membership, False
                )
                continue
            if structure.fault:
                raise SightlineError(structure.fault)
            role, parent_marker = self.role(uid), characters.marker_above(uid)
            disabled = holder != "copied" and (structure.disabled or membership.disabled)
            parent_role = None if parent_marker is None else self.role(parent_marker)
            rules = self._blocking_rules(structure, membership, role, parent_role, guesses.of(uid), disabled)
            if uid in characters.rigged:
                rules = as_character(rules, structure)
            needed = (role != "ignore" or rules.role.noise is not None) and not (
                rules.skipped_as_disabled and not self._has_counting_material(structure, rules)
            )
            if structure.parent is not None and self.role(structure.parent) == "link":
                attached[structure.parent].append(uid)
                needed = True
            elif parent_marker is not None and not role:
                attached[parent_marker].append(uid)
            if role in ROLES_WITH_BODY and (skins := characters.skins_of(uid)):
                attached[uid] += skins
            carriers = characters.carriers_of.get(uid, ())
            objects[uid] = ResolvedObject(
                uid, names[uid], structure, role, rules, membership, needed, parent_marker, carriers
            )
        distinct = {marker: list(dict.fromkeys(uids)) for marker, uids in attached.items()}
        return ResolvedGroup(objects, distinct, characters.carriers)

    def _blocking_rules(
        self,
        structure: ObjectStructure,
        membership: Membership,
        role: str | None,
        parent_marker: str | None,
        guesses: Guesses,
        disabled: bool,
    ) -> BlockingRules:
        config, material_changes = NO_OVERRIDE, ()
        if self.overrides:
            values = self.overrides.for_object((structure.name,), (), None)
            config = blocking.override_from(blocking.without_role(values), CONFIG_SOURCE)
            material_changes = self.overrides.material_changes(structure.name)  # type: ignore[assignment]
        skipped_as_disabled = disabled and not (
            role
            or guesses.counts_if_disabled
            or config.decides
            or structure.override.decides
            or membership.override.decides
        )
        return BlockingRules(
            blocking.by_role(role, parent_marker, config.over(structure.override).noise),
            material_changes,
            config,
            structure.override,
            membership.override,
            guesses,
            skipped_as_disabled,
        )

    def _has_counting_material(self, structure: ObjectStructure, rules: BlockingRules) -> bool:
        return any(self.blocking_of(rules, material).counts for material in structure.materials)


def _distinct_names(objects: Mapping[Uid, ObjectStructure]) -> dict[Uid, str]:
    """A name for each object. A linked object that shares its name gets its library's name added."""
    names = {uid: own.name if own.exported_name is None else own.exported_name for uid, own in objects.items()}
    taken = Counter(names.values())
    for uid, structure in objects.items():
        if structure.library and taken[structure.name] > 1:
            names[uid] = unused_name(f"{structure.name} ({structure.library})", taken)
            taken[names[uid]] = 1
    return names
