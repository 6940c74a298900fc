"""Decides whether a face blocks sight and movement, and records which rule decided it."""

from functools import lru_cache
from typing import Any, NamedTuple

from ..core.settings import table
from ..core.settings.setting import Values
from ..core.snapshot import BLOCKS_NOTHING, Guess, Surface

# Decided in the same way as a surface's settings: whether the face is part of an authored navmesh.
_NAVMESH = "navmesh"
# `of_navmesh` is set only by an export, which has the noise of a navmesh on other faces than the navmesh itself.
_DECIDED = (*table.SURFACE, _NAVMESH, "of_navmesh")
_BLOCKS = ("blocks_sight", "blocks_movement")
# The value with which a setting blocks less, where that is not False.
_BLOCKING_LESS = {"one_sided": True}
DEFAULT_WHY = "default"


class Decision(NamedTuple):
    """The value that one source, such as a material, gives a setting. `why` names the source in the intake.

    It has a `guess` if it comes from a convention, not from a setting.
    """

    setting: str
    value: Any
    why: str
    guess: Guess | None = None


class BlockingOverride(NamedTuple):
    """The settings that one source decides, in the order of the settings table. It leaves the rest to the next."""

    decisions: tuple[Decision, ...] = ()

    @classmethod
    def of(cls, why: str, guess: Guess | None = None, /, **values: Any) -> "BlockingOverride":
        return cls(tuple(Decision(name, values[name], why, guess) for name in _DECIDED if name in values))

    @property
    def decides(self) -> bool:
        """Whether it sets `blocks_sight` or `blocks_movement`."""
        return any(decision.setting in _BLOCKS for decision in self.decisions)

    @property
    def is_navmesh(self) -> bool:
        return any(decision.setting == _NAVMESH and decision.value for decision in self.decisions)

    @property
    def noise(self) -> float | None:
        return next((decision.value for decision in self.decisions if decision.setting == "noise"), None)

    def over(self, other: "BlockingOverride") -> "BlockingOverride":
        """Its own decisions, and those of `other` for the settings that it leaves open."""
        if not (self.decisions and other.decisions):
            return self if self.decisions else other
        by_name = {decision.setting: decision for decision in (*other.decisions, *self.decisions)}
        return BlockingOverride(tuple(by_name[name] for name in _DECIDED if name in by_name))


class Blocking(NamedTuple):
    """How a face counts, once all the sources are combined. `guesses` are those that had a say in it."""

    surface: Surface
    navmesh: bool
    why: str
    guesses: tuple[Guess, ...] = ()

    @property
    def blocks(self) -> bool:
        return self.surface.blocks_sight or self.surface.blocks_movement

    @property
    def has_noise(self) -> bool:
        return self.surface.noise is not None

    @property
    def counts(self) -> bool:
        """Whether the bake needs the face: it blocks something, has a noise, or is part of an authored navmesh."""
        return self.blocks or self.navmesh or self.has_noise


NO_OVERRIDE = BlockingOverride()
EXCLUDED = Blocking(BLOCKS_NOTHING, False, "in a collection excluded from the view layer")
UNUSABLE = Blocking(BLOCKS_NOTHING, False, "has no usable faces")
_DISABLED = Blocking(BLOCKS_NOTHING, False, "disabled in viewports")


def override_from(values: Values, source: str) -> BlockingOverride:
    """The override that one source's settings make. With a role it blocks nothing, whatever else is set."""
    role = values.get("role")
    if role not in (None, table.NO_ROLE):
        return _blocks_nothing(f"role {role}, set {source}", role == "navmesh", values.get("noise"))
    decisions = [
        Decision(name, values[name], f"set {source}" if name in _BLOCKS else f"{name} set {source}")
        for name in table.SURFACE
        if name in values
    ]
    return BlockingOverride((*decisions, *([Decision(_NAVMESH, False, f"set {source}")] if role else ())))


def without_role(values: Values) -> Values:
    """The values less an object's role, which is resolved apart, since the config file may take it away."""
    return {name: value for name, value in values.items() if name != "role" or value == table.NO_ROLE}


def _blocks_nothing(why: str, navmesh: bool = False, noise: float | None = None) -> BlockingOverride:
    """The override of a role. It has no noise but its own, except that a navmesh may take one from another source."""
    sound = {} if navmesh and noise is None else {"noise": noise}
    return BlockingOverride.of(why, blocks_sight=False, blocks_movement=False, navmesh=navmesh, **sound)


class Guesses(NamedTuple):
    """What the conventions make of one object or material. The `doubts` only restate defaults, so they come last."""

    taken: BlockingOverride = NO_OVERRIDE
    doubts: BlockingOverride = NO_OVERRIDE
    counts_if_disabled: bool = False


NO_GUESSES = Guesses()


class BlockingRules(NamedTuple):
    """The overrides that apply to an object's faces, highest priority first. Those of materials come in later.

    `material_changes` indexes the config file's entries that apply to faces of this object, by their material.
    `skipped_as_disabled` means disabled in viewports, with nothing on the object that makes it count even so.
    """

    role: BlockingOverride = NO_OVERRIDE
    material_changes: tuple[int, ...] = ()
    config: BlockingOverride = NO_OVERRIDE
    own: BlockingOverride = NO_OVERRIDE
    collections: BlockingOverride = NO_OVERRIDE
    guesses: Guesses = NO_GUESSES
    skipped_as_disabled: bool = False


def by_role(role: str | None, parent_role: str | None, noise: float | None = None) -> BlockingOverride:
    """The override for an object's role, or else for being parented to an observer or target.

    An ignored object keeps a `noise` that is set on the object itself.
    """
    if role:
        return _blocks_nothing(f"role {role}", role == "navmesh", noise if role == "ignore" else None)
    if parent_role:
        return _blocks_nothing(f"parented to {'an' if parent_role == 'observer' else 'a'} {parent_role}")
    return NO_OVERRIDE


@lru_cache(maxsize=4096)
def with_instancer(inner: BlockingRules, instancer: BlockingRules) -> BlockingRules:
    """Combines an instance's blocking rules with its instancer's. At equal priority, "does not block" wins."""
    return BlockingRules(
        inner.role.over(instancer.role) if instancer.role.is_navmesh else instancer.role.over(inner.role),
        tuple(sorted({*inner.material_changes, *instancer.material_changes})),
        _jointly(inner.config, instancer.config),
        _jointly(inner.own, instancer.own),
        inner.collections.over(instancer.collections),
        Guesses(
            _jointly(inner.guesses.taken, instancer.guesses.taken), instancer.guesses.doubts.over(inner.guesses.doubts)
        ),
        inner.skipped_as_disabled or instancer.skipped_as_disabled,
    )


def _jointly(inner: BlockingOverride, instancer: BlockingOverride) -> BlockingOverride:
    """Merges two overrides of equal priority. The instancer's wins, unless the instance's blocks less."""
    less = tuple(made for made in inner.decisions if made.value is _BLOCKING_LESS.get(made.setting, False))
    return BlockingOverride(less).over(instancer).over(inner)


@lru_cache(maxsize=4096)
def blocking_of(
    rules: BlockingRules,
    material_config: BlockingOverride = NO_OVERRIDE,
    material: BlockingOverride = NO_OVERRIDE,
    material_guesses: Guesses = NO_GUESSES,
) -> Blocking:
    """How a face counts, given what the config file, its material and the conventions decide for that material."""
    if rules.skipped_as_disabled and not (material_config.decides or material.decides):
        return _DISABLED
    override = rules.role
    settings = (material_config, rules.config, material, rules.own, rules.collections)
    guesses = (rules.guesses.taken, material_guesses.taken, material_guesses.doubts, rules.guesses.doubts)
    for source in (*settings, *guesses):
        override = override.over(source)
    decisions = [decision for decision in override.decisions if decision.setting in table.SURFACE]
    values = {decision.setting: decision.value for decision in decisions}
    whys = [DEFAULT_WHY] * (values.keys() <= {"noise"}) + [decision.why for decision in decisions]
    of_navmesh = override.is_navmesh or any(decision.setting == "of_navmesh" for decision in override.decisions)
    surface = Surface(**values, of_navmesh=of_navmesh and values.get("noise") is not None)
    return Blocking(surface, override.is_navmesh, "; ".join(dict.fromkeys(whys)), _unsettled(decisions))


def _unsettled(decisions: list[Decision]) -> tuple[Guess, ...]:
    """The guesses behind `decisions`, each cut to the settings that it decided, so that a click changes no other."""
    unsettled = []
    for guess in dict.fromkeys(decision.guess for decision in decisions if decision.guess):
        own = {"role", *(decision.setting for decision in decisions if decision.guess == guess)}
        confirm, overrule = (tuple(pair for pair in way if pair[0] in own) for way in (guess.confirm, guess.overrule))
        if overrule:
            unsettled.append(guess._replace(confirm=confirm, overrule=overrule))
    return tuple(unsettled)
