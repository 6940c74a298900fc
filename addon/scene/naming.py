"""Takes the names of objects and materials apart, as engines and their naming conventions do."""

import re
from collections.abc import Iterable

# The custom property in which an import leaves a fact for the table of conventions, such as a USD purpose.
IMPORTED_AS = "_sightline_imported_as"

_COPY_NUMBER = re.compile(r"\.\d{3,}$")
# FBX names a prefab's object "Instancer|Name|Dupli|3".
_FBX_COPY = re.compile(r".*\|(.*)\|Dupli\|\d*$")
_HULL = re.compile(r"\Au(?:cx|bx|sp|cp)_(.*)", re.DOTALL)
_HULL_NUMBER = re.compile(r"_\d+$")
# The slash of "Pool w/ water" ends no folder.
_FOLDER = re.compile(r"\A.*[/\\](?=\S)", re.DOTALL)
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"\d+|[^\W\d_]+")
# Both are matched against words that are joined by spaces. Source writes its `tools` without a separator.
_PREFIX = re.compile(r"\A(?:(?:s|sm|sk|m|mi|mat|mtl|t|bp|geo|mesh|common) |tools ?)+")
_NUMBER = re.compile(r"(?: lod 0| \d+)+$")


def godot_suffix(*suffixes: str) -> re.Pattern[str]:
    """The pattern for stems that end in one of Godot's suffixes. It ignores digits and underscores after them."""
    return re.compile(rf"[-_$](?:{'|'.join(suffixes)})[\d_. ]*$")


# To be searched for in a stem.
COLLISION = re.compile(f"{_HULL.pattern}|{godot_suffix('colonly', 'convcolonly').pattern}")
NOT_IMPORTED = godot_suffix("noimp")


def unnumbered(name: str) -> str:
    """The name without the `.001` that Blender gives to a copy."""
    return _COPY_NUMBER.sub("", name)


def original(name: str) -> str:
    """The name without what Blender or FBX adds to the name of a copy."""
    name = unnumbered(name)
    copy = _FBX_COPY.match(name)
    return unnumbered(copy[1]) if copy else name


def stem(name: str) -> str:
    """The `original` name in lower case."""
    return original(name).casefold()


def words(name: str) -> list[str]:
    """A name's words and numbers, in lower case. `TallGrass_01` has three."""
    return _WORD.findall(_CAMEL_CASE.sub(" ", name).casefold())


def bare_words(name: str) -> list[str]:
    """A name's words, less its folder, its prefix and a trailing number: `sky sphere` for `env/SM_SkySphere_01`."""
    return _NUMBER.sub("", _PREFIX.sub("", " ".join(words(_FOLDER.sub("", name))))).split()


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
