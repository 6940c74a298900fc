"""Names the panel's routes and rules after what they say, for as long as their `auto_name` is on.

The name is stored like a typed one, so the bake, a baseline and an older Sightline need not know who made it.
"""

import re
from itertools import chain, count
from typing import Any

from ...core.settings.table import RULE_FIELDS

# By `expect`: the name, and what `*` stands for as its start and as its end.
_RULE_NAMES = {
    "hidden": ("{start} never sees {end}", "Anyone", "anyone"),
    "seen": ("{start} sees {end}", "Someone", "everyone"),
    "unheard": ("{start} never hears {end}", "Anyone", "anyone"),
    "heard": ("{start} hears {end}", "Someone", "everyone"),
    "reachable": ("{start} can reach {end}", "Everyone", "everything"),
    "unreachable": ("{start} cannot reach {end}", "Anyone", "anything"),
    "max_sightline": ("No sightline over {limit} m", "", ""),
    "stealth_route": ("{route} goes undetected", "", ""),
    "fair": ("Fair to {end} within {limit} s", "", "everything"),
    "first_contact": ("No contact before {limit} s", "", ""),
}
_NOBODY = {"Anyone never": "Nobody", "Anyone cannot": "Nobody can"}


def refresh(row: Any) -> None:
    """Renames a row after an edit, if its name is automatic. One that was only cleared comes back."""
    if row.auto_name:
        old = row.name or row.made_name
        row.made_name = _name_after(row, old)
        if row.name != row.made_name:
            row.name = row.made_name
            _bring_rules(row, old)


def note_typed(row: Any) -> None:
    """Makes a name that was typed the user's own. Blender does not give the name before, so `made_name` holds it."""
    if row.auto_name and row.name not in ("", row.made_name):
        row.auto_name = False
        _bring_rules(row, row.made_name)


def _bring_rules(row: Any, old_name: str) -> None:
    """If the row is a route, points at it the rules about its old name, unless another route has that too."""
    settings = row.id_data.sightline
    if old_name and not hasattr(row, "expect") and old_name not in settings.routes:
        for rule in (rule for rule in settings.rules if rule.route == old_name):
            rule.route = row.name


def _name_after(row: Any, old: str) -> str:
    """A row keeps its number while its words stay, since a baseline and the config file know it by its name."""
    settings, words = row.id_data.sightline, _words(row)
    taken = {other.name for other in (settings.rules if hasattr(row, "expect") else settings.routes) if other != row}
    own = [old] if re.fullmatch(rf"{re.escape(words)}( \(\d+\))?", old) else []
    # In brackets, since a bare number would read as part of a marker's name.
    numbered = (f"{words} ({number})" for number in count(2))
    return next(name for name in chain(own, [words], numbered) if name not in taken)


def _words(row: Any) -> str:
    return _rule_words(row) if hasattr(row, "expect") else f"{row.start or 'A point'} to {row.end or 'a point'}"


def _rule_words(rule: Any) -> str:
    if not rule.expect:  # A kind from a newer Sightline.
        return str(rule.name)
    pattern, any_start, any_end = _RULE_NAMES[rule.expect]
    if rule.start == "*":
        pattern = pattern.replace("{start}", any_start)
        for clumsy, plain in _NOBODY.items():
            pattern = pattern.replace(clumsy, plain)
    words = pattern.format(
        start=rule.start or "?",
        end=any_end if rule.end == "*" else rule.end or "?",
        route="Every stealth route" if rule.route == "*" else rule.route,
        limit=f"{rule.limit:.4g}" if rule.limit < 1000 else f"{rule.limit:.0f}",
    )
    extras = {
        "limit": f" within {rule.limit:g} m" if rule.limit else "",
        "stance": ", crouched" if rule.stance == "crouch" else "",
        "jumps": ", with jumps" if rule.jumps else "",
    }
    return words + "".join(text for field, text in extras.items() if field in RULE_FIELDS[rule.expect][1])
