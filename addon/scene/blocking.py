"""Whether a face blocks sight and movement, and by which rule."""

from functools import lru_cache
from typing import NamedTuple

from ..core.settings.setting import Values
from ..core.settings.table import NO_ROLE


class Decision(NamedTuple):
    value: bool
    why: str


class BlockingOverride(NamedTuple):
    """What one source decides. None leaves the matter to the next."""

    sight: Decision | None = None
    movement: Decision | None = None
    navmesh: Decision | None = None

    @property
    def decides(self) -> bool:
        return bool(self.sight or self.movement)

    def over(self, other: "BlockingOverride") -> "BlockingOverride":
        if self is NO_OVERRIDE or other is NO_OVERRIDE:
            return other if self is NO_OVERRIDE else self
        return BlockingOverride(
            self.sight or other.sight, self.movement or other.movement, self.navmesh or other.navmesh
        )


class Blocking(NamedTuple):
    sight: bool
    movement: bool
    navmesh: bool
    why: str
    sight_is_set: bool = False

    @property
    def counts(self) -> bool:
        return self.sight or self.movement or self.navmesh


NO_OVERRIDE = BlockingOverride()
DEFAULT_WHY = "default"
EXCLUDED = Blocking(False, False, False, "in a collection excluded from the view layer")
UNUSABLE = Blocking(False, False, False, "has no usable faces")
_DISABLED = Blocking(False, False, False, "disabled in viewports")


def override_from(values: Values, source: str) -> BlockingOverride:
    """What the settings of one source decide. A role decides both flags, whatever they are set to beside it."""
    role = values.get("role")
    if role not in (None, NO_ROLE):
        return _decided(False, False, f"role {role}, set {source}", navmesh=role == "navmesh")
    flags = (values.get("blocks_sight"), values.get("blocks_movement"), False if role else None)
    if flags == (None, None, None):
        return NO_OVERRIDE
    return BlockingOverride(*(None if flag is None else Decision(flag, f"set {source}") for flag in flags))


def without_role(values: Values) -> Values:
    """An object's role is settled apart from its flags, since the config file may take it away."""
    return {name: value for name, value in values.items() if name != "role" or value == NO_ROLE}


def _decided(sight: bool, movement: bool, why: str, navmesh: bool = False) -> BlockingOverride:
    return BlockingOverride(Decision(sight, why), Decision(movement, why), Decision(navmesh, why))


# The rules for what has no setting, by the name that `convention` is given.
_CONVENTIONS = {
    "collision": BlockingOverride(Decision(False, "a collision mesh, by its name")),
    "collision_sight": BlockingOverride(Decision(True, "a collision mesh, and sight uses collision")),
    "hulled": BlockingOverride(movement=Decision(False, "a collision hull is named after it")),
    "hulled_sight": _decided(False, False, "a collision hull is named after it, and sight uses collision"),
    "navmesh": _decided(False, False, "a navmesh, by its name", navmesh=True),
    "lod": _decided(False, False, "a lower level of detail, by its name"),
    "noimp": _decided(False, False, "not for import, by its name"),
    "cutter": _decided(False, False, "a Boolean cutter"),
    "template": _decided(False, False, "its parent places copies of it"),
    "outline": _decided(False, False, "shown as wire or bounds"),
}


class BlockingRules(NamedTuple):
    """All that bears on an object's faces, but for their materials. The fields are in order of rank.

    `material_changes` indexes the config file's entries that apply to faces of this object, by their material.
    `skipped_as_disabled` means disabled in viewports, with nothing on the object that makes it count even so.
    """

    role: BlockingOverride = NO_OVERRIDE
    material_changes: tuple[int, ...] = ()
    config: BlockingOverride = NO_OVERRIDE
    own: BlockingOverride = NO_OVERRIDE
    collections: BlockingOverride = NO_OVERRIDE
    convention: BlockingOverride = NO_OVERRIDE
    skipped_as_disabled: bool = False


def convention(name: str | None, collision_sight: bool) -> BlockingOverride:
    if collision_sight and name in ("collision", "hulled"):
        name = f"{name}_sight"
    return _CONVENTIONS[name] if name else NO_OVERRIDE


def by_role(role: str | None, parent_marker: str | None) -> BlockingOverride:
    """`parent_marker` is the role of the observer or target that it is parented to."""
    if role:
        return _decided(False, False, f"role {role}", navmesh=role == "navmesh")
    return (
        _decided(False, False, f"parented to {'an' if parent_marker == 'observer' else 'a'} {parent_marker}")
        if parent_marker
        else NO_OVERRIDE
    )


@lru_cache(maxsize=4096)
def with_instancer(inner: BlockingRules, instancer: BlockingRules) -> BlockingRules:
    """The standing of an instance. Where it and its placer disagree at one rank, the one that lets through wins."""
    is_navmesh = instancer.role.navmesh and instancer.role.navmesh.value
    return BlockingRules(
        inner.role.over(instancer.role) if is_navmesh else instancer.role.over(inner.role),
        tuple(sorted({*inner.material_changes, *instancer.material_changes})),
        _jointly(inner.config, instancer.config),
        _jointly(inner.own, instancer.own),
        inner.collections.over(instancer.collections),
        _jointly(inner.convention, instancer.convention),
        inner.skipped_as_disabled or instancer.skipped_as_disabled,
    )


def _jointly(inner: BlockingOverride, instancer: BlockingOverride) -> BlockingOverride:
    refusals = BlockingOverride(*(decision if decision and not decision.value else None for decision in inner))
    return refusals.over(instancer).over(inner)


@lru_cache(maxsize=4096)
def blocking_of(
    rules: BlockingRules, material_config: BlockingOverride = NO_OVERRIDE, material: BlockingOverride = NO_OVERRIDE
) -> Blocking:
    if rules.skipped_as_disabled and not (material_config.decides or material.decides):
        return _DISABLED
    override = rules.role
    for source in (material_config, rules.config, material, rules.own, rules.collections, rules.convention):
        override = override.over(source)
    navmesh = bool(override.navmesh and override.navmesh.value)
    decisions = (override.sight, override.movement)
    whys = dict.fromkeys(decision.why for decision in decisions if decision)
    sight, movement = (decision.value if decision else True for decision in decisions)
    return Blocking(sight, movement, navmesh, "; ".join(whys) or DEFAULT_WHY, override.sight is not None)
