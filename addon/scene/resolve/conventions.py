"""The table of conventions: how faces count by the name, use or look of their object or material, if nothing is set."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...core.snapshot import Guess
from .. import naming
from ..blocking import NO_GUESSES, NO_OVERRIDE, BlockingOverride, Guesses
from ..naming import COLLISION, NOT_IMPORTED, godot_suffix


class Convention(NamedTuple):
    """One row of the table: what it fits, and the `values` that it gives.

    It fits an object or material that has all its `facts` and, if it has any tests of names, passes one: `pattern` is
    searched in the stem, `named` has whole names, `first_word` is that of the whole name, and `word` may be anywhere.
    A `doubt` leaves the faces as they would be without it. `confirm` and `overrule` are given only where they are not
    the `values` and their opposites.
    """

    why: str
    values: Mapping[str, bool]
    facts: str = ""
    pattern: re.Pattern[str] | None = None
    named: str = ""
    first_word: str = ""
    word: str = ""
    on: tuple[str, ...] = ("object",)
    doubt: bool = False
    counts_if_disabled: bool = False
    confirm: Mapping[str, Any] | None = None
    overrule: Mapping[str, Any] | None = None


_SIGHT, _MOVEMENT = "blocks_sight", "blocks_movement"
_NEITHER, _BOTH = {_SIGHT: False, _MOVEMENT: False}, {_SIGHT: True, _MOVEMENT: True}
_ONLY_MOVEMENT = {_SIGHT: False, _MOVEMENT: True}
_MATERIAL, _EITHER = ("material",), ("object", "material")

# For each setting, the first row that fits and gives it a value decides, and an object's rows come before those of
# its materials. So a hull is solid whatever its material, and a sky whose material is clear blocks nothing.
CONVENTIONS = {
    "character": Convention("part of a character that carries a marker", _NEITHER, "character"),
    "template": Convention("its parent places copies of it", _NEITHER, "template"),
    "noimp_parent": Convention("not for import, by the name of a parent", _NEITHER, "noimp_parent"),
    "collision_sight": Convention(
        "a collision mesh, and sight uses collision", _BOTH, "collision_sight", COLLISION,
        counts_if_disabled=True, overrule={_SIGHT: False},
    ),
    "collision": Convention(
        "a collision mesh, by its name", _ONLY_MOVEMENT, pattern=COLLISION, counts_if_disabled=True
    ),
    "navmesh": Convention(
        "a navmesh, by its name", {**_NEITHER, "navmesh": True}, pattern=godot_suffix("navmesh"),
        counts_if_disabled=True, confirm={"role": "navmesh"}, overrule={"role": "none", **_BOTH},
    ),
    "lod": Convention("a lower level of detail, by its name", _NEITHER, pattern=re.compile(r"_lod0*[1-9]\d*$")),
    "noimp": Convention("not for import, by its name", _NEITHER, pattern=NOT_IMPORTED),
    "occonly": Convention("only an occluder, by its name", _NEITHER, pattern=godot_suffix("occonly")),
    "cutter": Convention("a Boolean cutter", _NEITHER, "cutter"),
    "trigger": Convention("a trigger, by its name", _NEITHER, named="trigger", first_word="trigger", on=_EITHER),
    "tool": Convention(
        "an aid to the engine, by its name", _NEITHER, named="hint skip areaportal occluder", on=_EITHER
    ),
    "water": Convention("water, by its name", _NEITHER, named="water", on=_EITHER),
    "clip": Convention("an invisible wall, by its name", _ONLY_MOVEMENT, named="clip playerclip invisible", on=_EITHER),
    "sky": Convention("the sky, by its name", {_MOVEMENT: False}, named="sky skybox skydome skysphere", on=_EITHER),
    "usd_collider_sight": Convention(
        "a USD collider, and sight uses collision", _BOTH, "usd_collider collision_sight",
        counts_if_disabled=True, overrule={_SIGHT: False},
    ),
    "usd_collider": Convention(
        "a USD collider that is not rendered", _ONLY_MOVEMENT, "usd_collider", counts_if_disabled=True
    ),
    "usd_unrendered": Convention("not rendered, by its USD purpose or visibility", _NEITHER, "usd_unrendered"),
    "usd_proxy": Convention("a proxy for a render mesh, by its USD purpose", _NEITHER, "usd_proxy"),
    "outline": Convention("shown as wire or bounds", _NEITHER, "outline"),
    "hulled_sight": Convention(
        "a collision hull is named after it, and sight uses collision", _NEITHER, "hulled collision_sight"
    ),
    "hulled": Convention("a collision hull is named after it", {_MOVEMENT: False}, "hulled"),
    "volume": Convention("a volume with no surface", _NEITHER, "volume", on=_MATERIAL),
    "see_through": Convention("see-through", {_SIGHT: False}, "clear", on=_MATERIAL),
    "foliage": Convention(
        "foliage, by its name and its cut-out", {_MOVEMENT: False}, "cut_out",
        word="grass grasses leaf leaves foliage fern ferns bush bushes", on=_MATERIAL,
    ),
    "unmeasured": Convention(
        "taken as opaque, since it cannot be measured", {_SIGHT: True}, "unmeasured", on=_MATERIAL, doubt=True
    ),
    "partly_see_through": Convention(
        "taken as opaque, though partly see-through", {_SIGHT: True}, "partly_clear", on=_MATERIAL, doubt=True
    ),
    "maybe_glass": Convention(
        "taken as opaque, though named like glass", {_SIGHT: True}, word="glass", on=_MATERIAL, doubt=True
    ),
    "maybe_navmesh": Convention(
        "taken as solid, though named like a navmesh", _BOTH, named="navmesh navigationmesh nav", first_word="navmesh",
        doubt=True, overrule={"role": "navmesh"},
    ),
    "maybe_collision": Convention(
        "taken as visible, though named like a collision mesh", {_SIGHT: True},
        word="collision collisions collider colliders", on=_EITHER, doubt=True,
    ),
    "unrendered_box": Convention(
        "taken as solid, though disabled in renders", _BOTH, "unrendered", doubt=True
    ),
}  # fmt: skip


class Subject(NamedTuple):
    """The object or material that a guess is about. An empty `name` stands for the object in the scene."""

    kind: str
    name: str = ""
    library: str | None = None


def guesses_for(subject: Subject, name: str, facts: frozenset[str]) -> Guesses:
    """What the conventions make of an object or material with this name and these facts."""
    # No row tells one number above 0 from another, so a level's numbered names need only one look-up.
    fitting = _fitting(subject.kind, _ABOVE_ZERO.sub("1", naming.original(name)), facts)
    return _guesses(subject, fitting) if fitting else NO_GUESSES


@lru_cache(maxsize=256)
def _rows_for(kind: str, facts: frozenset[str]) -> tuple[tuple[str, Convention], ...]:
    """The rows that only a name can still rule out."""
    return tuple(pair for pair in CONVENTIONS.items() if kind in pair[1].on and facts.issuperset(pair[1].facts.split()))


# One search tells that a name fits no row, as most do.
_ANY_WORD = re.compile(
    "|".join(" ".join(f"{row.named} {row.first_word} {row.word}" for row in CONVENTIONS.values()).split())
)
_NOT_A_LETTER, _ABOVE_ZERO = re.compile(r"[^a-z]+"), re.compile(r"0*[1-9]\d*")


@lru_cache(maxsize=1 << 16)
def _fitting(kind: str, name: str, facts: frozenset[str]) -> tuple[str, ...]:
    """The keys of the rows that fit, in the table's order."""
    stem = name.casefold()
    has_words = _ANY_WORD.search(_NOT_A_LETTER.sub("", stem))
    bare, words = (naming.bare_words(name), naming.words(name)) if has_words else ([], [])
    return tuple(
        key
        for key, row in _rows_for(kind, facts)
        if not (row.pattern or row.named or row.first_word or row.word)
        or (row.pattern and row.pattern.search(stem))
        or (bare and ("".join(bare) in row.named.split() or bare[0] == row.first_word))
        or (words and not set(row.word.split()).isdisjoint(words))
    )


@lru_cache(maxsize=4096)
def _guesses(subject: Subject, keys: tuple[str, ...]) -> Guesses:
    taken = doubts = NO_OVERRIDE
    for key in keys:
        row = CONVENTIONS[key]
        why = f'material "{subject.name}" is {row.why}' if subject.kind == "material" else row.why
        opposite = {name: not value for name, value in row.values.items() if row.doubt or not value}
        confirm, overrule = (tuple(values.items()) for values in (row.confirm or row.values, row.overrule or opposite))
        override = BlockingOverride.of(why, Guess(*subject, key, row.why, row.doubt, confirm, overrule), **row.values)
        taken, doubts = (taken, doubts.over(override)) if row.doubt else (taken.over(override), doubts)
    return Guesses(taken, doubts, CONVENTIONS[keys[0]].counts_if_disabled)
