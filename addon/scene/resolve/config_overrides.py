"""Which of the config file's entries apply to which objects and materials."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import reduce

from ...core.errors import SightlineError
from ...core.names import suggestion
from ...core.settings import table
from ...core.settings.config import Change
from ...core.settings.senses import merged_values
from ...core.settings.setting import Values
from ..blocking import NO_OVERRIDE, BlockingOverride, override_from

CONFIG_SOURCE = "in the config file"
_WILDCARD = re.compile(r"[*?\[]")


class ConfigOverrides:
    """The config file's entries, matched to objects and materials by name.

    Of entries that set one value, a path such as `Tower/Guard` wins, then an exact name, then the later one.
    """

    def __init__(self, changes: Iterable[Change], objects: Collection[str], materials: Collection[str]) -> None:
        """`objects` and `materials` are the file's names. None of them is a pattern, even with brackets or stars."""
        self._objects, self._materials = objects, materials
        self._changes = sorted(changes, key=self._precision)
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._patterns: list[int] = []
        for index, change in enumerate(self._changes):
            if change.name is None or _is_pattern(change.name, objects):
                self._patterns.append(index)
            else:
                self._exact[change.name].append(index)
        self._roles: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._changes)

    def has_same_entries(self, other: "ConfigOverrides") -> bool:
        """Whether both have the same entries, and take the same names as patterns."""
        return (self._changes, self._patterns) == (other._changes, other._patterns)

    def give_roles(self, roles: Mapping[str, str | None]) -> None:
        """Decides which objects get a role from [[observer]] and its like. `roles` has each name's role without them.

        A wildcard that fits objects of that role changes those alone, so that `Guard*` spares the guardhouse.
        Otherwise the entry gives the role.
        """
        for index, change in enumerate(self._changes):
            if change.section == "geometry" or change.name is None:
                continue
            if index not in self._patterns:
                self._roles[change.name] = change.section
                continue
            fitting = [name for name in roles if fnmatchcase(name, change.name)]
            if not any(self._roles.get(name, roles[name]) == change.section for name in fitting):
                self._roles |= {name: change.section for name in fitting if not self._roles.get(name, roles[name])}

    def given_role(self, name: str) -> str | None:
        return self._roles.get(name)

    def for_object(self, names: Iterable[str], materials: Collection[str], role: str | None) -> Values:
        """The config file's values for an object with any of `names`, except those that apply by material to faces."""
        applying = []
        for change in (self._changes[index] for index in self._by_name(names)):
            if change.material is None and change.section in ("geometry", role):
                applying.append(change.values)
            elif change.material and any(self._fits_material(change.material, name) for name in materials):
                own = table.ZONE if role == "zone" else ()
                applying.append({n: value for n, value in change.values.items() if n in own or not _by_face(n, value)})
        return reduce(merged_values, applying, {})

    def material_changes(self, name: str) -> tuple[int, ...]:
        """The indices of the entries that apply by material to faces of the object `name`."""
        return tuple(index for index in self._by_name((name,)) if self._changes[index].material)

    def for_faces(self, material_changes: Iterable[int], material: str) -> BlockingOverride:
        """The override that the entries at `material_changes` give to faces with this material."""
        override = NO_OVERRIDE
        for change in (self._changes[index] for index in material_changes):
            if self._fits_material(change.material or "", material):
                values = {name: value for name, value in change.values.items() if _by_face(name, value)}
                override = override_from(values, f'{CONFIG_SOURCE} for material "{material}"').over(override)
        return override

    def for_material(self, material: str) -> Values:
        """The config file's values for a material on every object."""
        entries = (change for change in self._changes if change.name is None and change.material)
        return reduce(
            merged_values, (one.values for one in entries if self._fits_material(one.material or "", material)), {}
        )

    def check_all_match(self, roles: Mapping[str, str | None]) -> None:
        """Refuses an entry that matches nothing. `roles` has the role of each object and marker, by name."""
        for change in self._changes:
            if change.material and not any(self._fits_material(change.material, name) for name in self._materials):
                _refuse(change, "material", change.material, self._materials)
            if change.name is None:
                continue
            names = {name for name, role in roles.items() if change.section in ("geometry", role)}
            if change.name not in names and not any(fnmatchcase(name, change.name) for name in names):
                _refuse(change, "object", change.name, roles)

    def _precision(self, change: Change) -> tuple[bool, bool]:
        exact = not (_is_pattern(change.name, self._objects) or _is_pattern(change.material, self._materials))
        return "/" in (change.name or "") and change.name not in self._objects, exact

    def _by_name(self, names: Iterable[str]) -> list[int]:
        if not self._changes:
            return []
        found: set[int] = set()
        for name in names:
            found.update(self._exact.get(name, ()))
            found.update(index for index in self._patterns if fnmatchcase(name, self._changes[index].name or "*"))
        return sorted(found)

    def _fits_material(self, pattern: str, name: str) -> bool:
        return fnmatchcase(name, pattern) if _is_pattern(pattern, self._materials) else name == pattern


def _is_pattern(name: str | None, literals: Collection[str]) -> bool:
    return name is not None and name not in literals and bool(_WILDCARD.search(name))


def _by_face(name: str, value: object) -> bool:
    return name in table.SURFACE or (name == "role" and value in table.FACE_ROLES)


def _refuse(change: Change, noun: str, pattern: str, names: Collection[str]) -> None:
    hint = suggestion(pattern, names)
    if not hint and change.section in ("observer", "target"):
        hint = " To make a new marker, give it a position."
    raise SightlineError(f'{change.place}: no {noun} in the level matches "{pattern}".{hint}')
