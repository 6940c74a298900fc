"""Unreal's and Godot's naming conventions: which objects are collision hulls, LODs, navmeshes or not for import."""

import re
from collections.abc import Iterable

_COPY_NUMBER = re.compile(r"\.\d{3,}$")
# FBX names a prefab's object "Instancer|Name|Dupli|3".
_FBX_COPY = re.compile(r".*\|(.*)\|Dupli\|\d*$")
_HULL = re.compile(r"u(?:cx|bx|sp|cp)_(.*)", re.DOTALL)
_SUFFIX = re.compile(r"(?:[-_$](colonly|convcolonly|noimp|navmesh)|_(lod)0*[1-9]\d*)$")
_HULL_NUMBER = re.compile(r"_\d+$")
_KINDS = {"colonly": "collision", "convcolonly": "collision"}


def unnumbered(name: str) -> str:
    """The name without the `.001` that Blender gives to a copy."""
    return _COPY_NUMBER.sub("", name)


def stem(name: str) -> str:
    """The name in lower case, without what Blender or FBX adds to the name of a copy."""
    name = unnumbered(name)
    if copy := _FBX_COPY.match(name):
        name = unnumbered(copy[1])
    return name.casefold()


def kind_of(name_stem: str) -> str | None:
    """The convention that a stem follows: collision, lod, noimp or navmesh. None for an ordinary name."""
    if _HULL.match(name_stem):
        return "collision"
    suffix = _SUFFIX.search(name_stem)
    word = suffix and (suffix[1] or suffix[2])
    return _KINDS.get(word, word) if word else None


def with_hulls(stems: Iterable[str]) -> set[str]:
    """The stems that have a collision hull among `stems`, as `Wall` has in `UCX_Wall` or `UCX_Wall_01`."""
    present = set(stems)
    named = set()
    for hull in filter(None, map(_HULL.match, present)):
        for owner in (hull[1], _HULL_NUMBER.sub("", hull[1])):
            if found := {owner, f"{owner}_lod0"} & present:
                named |= found
                break
    return named
