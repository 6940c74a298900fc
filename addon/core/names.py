"""Finding markers and objects by name or wildcard."""

from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The names that fit `pattern`. An exact name wins, since names may hold `*`, `?` or brackets themselves."""
    if pattern in names:
        return [pattern]
    return [name for name in names if fnmatchcase(name, pattern)]


def suggestion(word: str, names: Collection[str]) -> str:
    """A sentence, with a leading space, that offers the nearest name; empty if none is near."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
