"""How each object of a level counts, given all the others and the config file. Nothing here touches Blender."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Literal, NamedTuple

from ...core.errors import SightlineError
from ...core.settings.config import Change
from ...core.settings.senses import unused_name
from ...core.settings.setting import Values
from ...core.settings.table import CARRYING_ROLES, NO_ROLE
from .. import blocking, naming
from ..blocking import SILENT, Standing, Verdict
from ..index.collections import Census, Seat
from ..index.objects import Facts, MaterialFacts, Ties, Uid
from .config_overrides import CONFIG_SOURCE, Overrides


class Member(NamedTuple):
    """An object in the scene or in a prefab. `name` is unique there. Only one that is `wanted` is evaluated.

    `carrier` is the nearest observer or target among its parents.
    """

    uid: Uid
    name: str
    ties: Ties
    role: str | None
    standing: Standing
    seat: Seat
    wanted: bool
    carrier: Uid | None = None

    @property
    def disabled(self) -> bool:
        return self.ties.disabled or self.seat.disabled

    @property
    def prefab(self) -> Uid | None:
        """The collection that it places, unless it is itself left out."""
        return self.ties.prefab if self.wanted and not self.standing.dormant else None


class Wanted(NamedTuple):
    """`veils` are the disabled objects, itself or its placers, that keep Blender from evaluating it."""

    member: Member
    veils: tuple[Member, ...]


class Group(NamedTuple):
    """The members of the scene or of a prefab. `attached` has the other members that make up each marker."""

    members: Mapping[Uid, Member]
    attached: Mapping[Uid, list[Uid]]


class Layout:
    """Holds for as long as the census, the objects' ties, the materials and the config file stay the same."""

    def __init__(
        self,
        census: Census,
        facts: Mapping[Uid, Facts],
        materials: Mapping[Uid, MaterialFacts],
        changes: Iterable[Change],
        collision_sight: bool,
    ) -> None:
        self.census, self.materials, self._collision_sight = census, materials, collision_sight
        self._ties = {uid: known.ties for uid, known in facts.items()}
        self._roles: dict[Uid, str | None] = {}
        self._prefabs: dict[Uid, Group] = {}
        self._generating: dict[Uid, bool] = {}
        seats = census.seats(census.roots)
        present = self._with_prefabs(uid for uid, seat in seats.items() if not seat.excluded)
        self._cutters = {cutter for uid in present for cutter in self._ties[uid].cutters}
        self._objects = present | seats.keys()
        self.overrides = Overrides(
            changes, {ties.name for ties in self._ties.values()}, {material.name for material in materials.values()}
        )
        if self.overrides:
            self.overrides.give_roles({self._ties[uid].name: self._stated_role(uid) for uid in self._objects})
        self.scene = self._group(seats, "scene")

    def prefab(self, uid: Uid) -> Group:
        if uid not in self._prefabs:
            self._prefabs[uid] = self._group(self.census.seats((uid,)), "prefab")
        return self._prefabs[uid]

    def copied(self, uids: Iterable[Uid]) -> Group:
        """The objects that one object's geometry nodes or particles copy. Hiding them does not hide the copies."""
        return self._group({uid: self.census.loose_seat(uid) for uid in uids}, "copied")

    def wanted(self) -> dict[Uid, Wanted]:
        """Every object to evaluate, in the scene and in its prefabs, each by the way to it with the fewest veils."""
        wanted: dict[Uid, Wanted] = {}
        groups: list[tuple[Group, tuple[Member, ...]]] = [(self.scene, ())]
        depths: dict[Uid, float] = {}
        for group, outer_veils in groups:
            for uid, member in group.members.items():
                if not member.wanted:
                    continue
                veils = (*outer_veils, member) if member.disabled else outer_veils
                if uid not in wanted or len(veils) < len(wanted[uid].veils):
                    wanted[uid] = Wanted(member, veils)
                if (prefab := member.prefab) is not None and len(veils) < depths.get(prefab, inf):
                    depths[prefab] = len(veils)
                    groups.append((self.prefab(prefab), veils))
        return wanted

    def kept_from(self, earlier: "Layout") -> set[Uid]:
        """The scene's objects that count as they did, with all that is attached to them or in their prefabs."""
        if self.materials != earlier.materials or not self.overrides.agree_with(earlier.overrides):
            return set()
        now, before = self.scene, earlier.scene
        same = {uid for uid, member in now.members.items() if before.members.get(uid) == member}
        if not all(self._keeps_prefab(uid, earlier) for uid in earlier._prefabs):
            same = {uid for uid in same if now.members[uid].prefab is None}
        return same - {
            uid
            for uid in now.attached.keys() | before.attached.keys()
            if now.attached.get(uid) != before.attached.get(uid) or not same.issuperset(now.attached[uid])
        }

    def generates(self, member: Member) -> bool:
        """Whether it, or anything in its prefab, may make instances that only Blender can list."""
        prefab = member.prefab
        if prefab is None:
            return member.wanted and member.ties.generates
        if prefab not in self._generating:
            self._generating[prefab] = False  # A prefab may hold its own placer.
            self._generating[prefab] = any(map(self.generates, self.prefab(prefab).members.values()))
        return self._generating[prefab]

    def veils_on_instances(self, maker: Member) -> Iterator[Member]:
        """The disabled among it and the objects in its prefabs that lead to instances."""
        members, seen = [maker], set()
        for member in members:
            if member.disabled:
                yield member
            if (prefab := member.prefab) is not None and prefab not in seen:
                seen.add(prefab)
                members += filter(self.generates, self.prefab(prefab).members.values())

    def verdict(self, standing: Standing, material: Uid | None) -> Verdict:
        known = None if material is None else self.materials.get(material)
        if known is None:
            return blocking.verdict(standing)
        if known.fault:
            raise SightlineError(known.fault)
        return blocking.verdict(standing, self.overrides.for_faces(standing.material_changes, known.name), known.say)

    def material_names(self, ties: Ties) -> list[str]:
        return [self.materials[uid].name for uid in ties.materials if uid is not None and uid in self.materials]

    def role(self, uid: Uid) -> str | None:
        if uid not in self._roles:
            self._roles[uid] = self.overrides.given_role(self._ties[uid].name) or self._stated_role(uid)
        return self._roles[uid]

    def configured(self, uid: Uid) -> Values:
        """What the config file sets on an object or a material."""
        if uid in self.materials:
            return self.overrides.for_material(self.materials[uid].name)
        if uid not in self._ties:
            return {}
        ties = self._ties[uid]
        values = self.overrides.for_object((ties.name,), self.material_names(ties), self.role(uid))
        return values if self.role(uid) == self._stated_role(uid) else {**values, "role": self.role(uid)}

    def roles_by_name(self, copied: Iterable[Uid]) -> dict[str, str | None]:
        return {self._ties[uid].name: self.role(uid) for uid in self._objects.union(copied)}

    def _keeps_prefab(self, uid: Uid, earlier: "Layout") -> bool:
        folder = self.census.folders.get(uid)
        return folder == earlier.census.folders[uid] and self._prefabs.get(uid) == earlier._prefabs[uid]

    def _stated_role(self, uid: Uid) -> str | None:
        ties = self._ties[uid]
        role = ties.role
        if self.overrides:
            role = self.overrides.for_object((ties.name,), self.material_names(ties), None).get("role", role)
        return None if role == NO_ROLE else role

    def _with_prefabs(self, uids: Iterable[Uid]) -> set[Uid]:
        found, seen = set(uids), set[Uid]()
        fresh: Iterable[Uid] = found
        while prefabs := {prefab for uid in fresh if (prefab := self._ties[uid].prefab) is not None} - seen:
            seen |= prefabs
            fresh = self.census.seats(tuple(prefabs))
            found.update(fresh)
        return found

    def _group(self, seats: Mapping[Uid, Seat], holder: Literal["scene", "prefab", "copied"]) -> Group:
        names = _distinct_names({uid: self._ties[uid] for uid in seats})
        stems = {uid: naming.stem(self._ties[uid].name) for uid, seat in seats.items() if not seat.excluded}
        hulled = naming.with_hulls(stems.values())
        members: dict[Uid, Member] = {}
        attached: dict[Uid, list[Uid]] = defaultdict(list)
        for uid in sorted(seats, key=names.__getitem__):
            ties, seat = self._ties[uid], seats[uid]
            if seat.excluded:
                members[uid] = Member(uid, names[uid], ties, self.role(uid), Standing(), seat, False)
                continue
            if ties.fault:
                raise SightlineError(ties.fault)
            role, carrier = self.role(uid), self._carrier(ties)
            disabled = holder != "copied" and (ties.disabled or seat.disabled)
            # Blender draws the object that is copied onto its parent's vertices or faces, but not inside a prefab.
            is_template = holder == "prefab" and ties.parent is not None and self._ties[ties.parent].copies_children
            kind = "template" if is_template else self._kind(uid, stems[uid], hulled)
            standing = self._standing(ties, seat, role, None if carrier is None else self.role(carrier), kind, disabled)
            wanted = role != "ignore" and not (standing.dormant and not self._has_waking_material(ties, standing))
            if ties.parent is not None and self.role(ties.parent) == "link":
                attached[ties.parent].append(uid)
                wanted = True
            elif carrier is not None and not role:
                attached[carrier].append(uid)
            members[uid] = Member(uid, names[uid], ties, role, standing, seat, wanted, carrier)
        return Group(members, dict(attached))

    def _carrier(self, ties: Ties) -> Uid | None:
        parent = ties.parent
        while parent is not None and self.role(parent) not in CARRYING_ROLES:
            parent = self._ties[parent].parent
        return parent

    def _kind(self, uid: Uid, stem: str, hulled: set[str]) -> str | None:
        if by_name := naming.kind_of(stem):
            return by_name
        if uid in self._cutters:
            return "cutter"
        if self._ties[uid].shown_as_outline:
            return "outline"
        return "hulled" if stem in hulled else None

    def _standing(
        self, ties: Ties, seat: Seat, role: str | None, carrier: str | None, kind: str | None, disabled: bool
    ) -> Standing:
        config, material_changes = SILENT, ()
        if self.overrides:
            values = self.overrides.for_object((ties.name,), (), None)
            config = blocking.says(blocking.without_role(values), CONFIG_SOURCE)
            material_changes = self.overrides.material_changes(ties.name)  # type: ignore[assignment]
        dormant = disabled and not (
            role or kind in ("collision", "navmesh") or config.decides or ties.say.decides or seat.say.decides
        )
        convention = blocking.convention(kind, self._collision_sight)
        return Standing(
            blocking.by_role(role, carrier), material_changes, config, ties.say, seat.say, convention, dormant
        )

    def _has_waking_material(self, ties: Ties, standing: Standing) -> bool:
        return any(self.verdict(standing, material).counts for material in ties.materials)


def _distinct_names(objects: Mapping[Uid, Ties]) -> dict[Uid, str]:
    """A linked object that shares its name with another is told apart by its library."""
    names = {uid: ties.name for uid, ties in objects.items()}
    taken = Counter(names.values())
    for uid, ties in objects.items():
        if ties.library and taken[ties.name] > 1:
            names[uid] = unused_name(f"{ties.name} ({ties.library})", taken)
            taken[names[uid]] = 1
    return names
