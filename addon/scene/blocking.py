"""Whether a face blocks sight and movement, and by which rule."""

from functools import lru_cache
from typing import NamedTuple

from ..core.settings.setting import Values
from ..core.settings.table import NO_ROLE


class Ruling(NamedTuple):
    value: bool
    why: str


class Say(NamedTuple):
    """What one source decides. None leaves the matter to the next."""

    sight: Ruling | None = None
    movement: Ruling | None = None
    navmesh: Ruling | None = None

    @property
    def decides(self) -> bool:
        return bool(self.sight or self.movement)

    def over(self, other: "Say") -> "Say":
        if self is SILENT or other is SILENT:
            return other if self is SILENT else self
        return Say(self.sight or other.sight, self.movement or other.movement, self.navmesh or other.navmesh)


class Verdict(NamedTuple):
    sight: bool
    movement: bool
    navmesh: bool
    why: str
    sight_is_set: bool = False

    @property
    def counts(self) -> bool:
        return self.sight or self.movement or self.navmesh


SILENT = Say()
DEFAULT_WHY = "default"
EXCLUDED = Verdict(False, False, False, "in a collection excluded from the view layer")
UNUSABLE = Verdict(False, False, False, "has no usable faces")
_DISABLED = Verdict(False, False, False, "disabled in viewports")


def says(values: Values, source: str) -> Say:
    """What the settings of one source decide. A role decides both flags, whatever they are set to beside it."""
    role = values.get("role")
    if role not in (None, NO_ROLE):
        return _ruled(False, False, f"role {role}, set {source}", navmesh=role == "navmesh")
    flags = (values.get("blocks_sight"), values.get("blocks_movement"), False if role else None)
    if flags == (None, None, None):
        return SILENT
    return Say(*(None if flag is None else Ruling(flag, f"set {source}") for flag in flags))


def without_role(values: Values) -> Values:
    """An object's role is settled apart from its flags, since the config file may take it away."""
    return {name: value for name, value in values.items() if name != "role" or value == NO_ROLE}


def _ruled(sight: bool, movement: bool, why: str, navmesh: bool = False) -> Say:
    return Say(Ruling(sight, why), Ruling(movement, why), Ruling(navmesh, why))


# The rules for what has no setting, by the name that `convention` is given.
_CONVENTIONS = {
    "collision": Say(Ruling(False, "a collision mesh, by its name")),
    "collision_sight": Say(Ruling(True, "a collision mesh, and sight uses collision")),
    "hulled": Say(movement=Ruling(False, "a collision hull is named after it")),
    "hulled_sight": _ruled(False, False, "a collision hull is named after it, and sight uses collision"),
    "navmesh": _ruled(False, False, "a navmesh, by its name", navmesh=True),
    "lod": _ruled(False, False, "a lower level of detail, by its name"),
    "noimp": _ruled(False, False, "not for import, by its name"),
    "cutter": _ruled(False, False, "a Boolean cutter"),
    "template": _ruled(False, False, "its parent places copies of it"),
    "outline": _ruled(False, False, "shown as wire or bounds"),
}


class Standing(NamedTuple):
    """All that bears on an object's faces, but for their materials. The fields are in order of rank.

    `material_changes` indexes the config file's entries that apply to faces of this object, by their material.
    `dormant` means disabled in viewports, with nothing on the object that makes it count even so.
    """

    role: Say = SILENT
    material_changes: tuple[int, ...] = ()
    config: Say = SILENT
    own: Say = SILENT
    collections: Say = SILENT
    convention: Say = SILENT
    dormant: bool = False


def convention(name: str | None, collision_sight: bool) -> Say:
    if collision_sight and name in ("collision", "hulled"):
        name = f"{name}_sight"
    return _CONVENTIONS[name] if name else SILENT


def by_role(role: str | None, carrier: str | None) -> Say:
    """`carrier` is the role of the observer or target that it is parented to."""
    if role:
        return _ruled(False, False, f"role {role}", navmesh=role == "navmesh")
    return (
        _ruled(False, False, f"parented to {'an' if carrier == 'observer' else 'a'} {carrier}") if carrier else SILENT
    )


@lru_cache(maxsize=4096)
def placed_by(inner: Standing, placer: Standing) -> Standing:
    """The standing of an instance. Where it and its placer disagree at one rank, the one that lets through wins."""
    is_navmesh = placer.role.navmesh and placer.role.navmesh.value
    return Standing(
        inner.role.over(placer.role) if is_navmesh else placer.role.over(inner.role),
        tuple(sorted({*inner.material_changes, *placer.material_changes})),
        _jointly(inner.config, placer.config),
        _jointly(inner.own, placer.own),
        inner.collections.over(placer.collections),
        _jointly(inner.convention, placer.convention),
        inner.dormant or placer.dormant,
    )


def _jointly(inner: Say, placer: Say) -> Say:
    refusals = Say(*(ruling if ruling and not ruling.value else None for ruling in inner))
    return refusals.over(placer).over(inner)


@lru_cache(maxsize=4096)
def verdict(standing: Standing, material_config: Say = SILENT, material: Say = SILENT) -> Verdict:
    if standing.dormant and not (material_config.decides or material.decides):
        return _DISABLED
    say = standing.role
    for source in (material_config, standing.config, material, standing.own, standing.collections, standing.convention):
        say = say.over(source)
    navmesh = bool(say.navmesh and say.navmesh.value)
    rulings = (say.sight, say.movement)
    whys = dict.fromkeys(ruling.why for ruling in rulings if ruling)
    sight, movement = (ruling.value if ruling else True for ruling in rulings)
    return Verdict(sight, movement, navmesh, "; ".join(whys) or DEFAULT_WHY, say.sight is not None)
