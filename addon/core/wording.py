"""Counts, shares, areas, slack and lists of names, as they read in a sentence."""

from collections.abc import Sequence


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def square_metres(area: float) -> str:
    return f"{area:,.1f} m²" if 0 < area < 10 else f"{area:,.0f} m²"


def slack_words(seconds: float) -> str:
    """Rounding would turn next to no slack into 0.1 s, which a walker does not have."""
    return "under 0.1 s" if seconds < 0.1 else f"{seconds:.1f} s"


def listed(names: Sequence[str]) -> str:
    """The names in quotes, such as `"A", "B" and 3 more`."""
    quoted = [f'"{name}"' for name in names[:3]]
    if len(names) > 3:
        quoted[2] = f"{len(names) - 2} more"
    return series(quoted)


def series(words: Sequence[str], last: str = "and") -> str:
    """The words as in "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
