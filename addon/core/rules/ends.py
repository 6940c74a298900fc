"""What a rule's `from` and `to` name."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import SightlineError
from ..names import matching, suggestion
from ..snapshot import Rule, Snapshot

DETECTION_RULES = ("hidden", "seen", "unheard", "heard")
WALK_RULES = ("reachable", "unreachable")


class Ends(NamedTuple):
    """Names of markers; for a `stealth_route` rule, `ends` are names of routes."""

    starts: list[str]
    ends: list[str]


def rule_ends(rule: Rule, snapshot: Snapshot) -> Ends:
    """Raises `SightlineError` for a name that matches nothing, since that rule could never fail."""
    observers, targets, zones = (
        [marker.name for marker in markers] for markers in (snapshot.observers, snapshot.targets, snapshot.zones)
    )

    def find(key: str, pattern: str | None, names: Sequence[str], noun: str) -> list[str]:
        if found := matching(pattern or "", dict.fromkeys(names)):
            return found
        raise SightlineError(
            f'Rule "{rule.name}": {key} = "{pattern}" matches no {noun}.{suggestion(pattern or "", names)}'
        )

    if rule.expect == "stealth_route":
        routes = find("route", rule.route, [route.name for route in snapshot.routes], "route")
        if not (stealthy := [route.name for route in snapshot.routes if route.stealth and route.name in routes]):
            raise SightlineError(f'Rule "{rule.name}": the route "{rule.route}" needs stealth = true.')
        return Ends([], stealthy)
    if rule.expect in DETECTION_RULES:
        ends = Ends(
            find("from", rule.start, observers + zones, "observer or zone"),
            find("to", rule.end, targets + zones, "target or zone"),
        )
    elif rule.expect in WALK_RULES:
        markers = observers + targets + zones
        ends = Ends(find("from", rule.start, markers, "marker"), find("to", rule.end, markers, "marker"))
    else:
        return Ends([], [])
    if len(ends.starts) == 1 and ends.starts == ends.ends:
        raise SightlineError(f'Rule "{rule.name}": from and to both match only "{ends.starts[0]}".')
    return ends


def listed(names: Sequence[str]) -> str:
    """Such as `"A", "B" and 3 more`."""
    quoted = [f'"{name}"' for name in names[:3]]
    if len(names) > 3:
        quoted[2] = f"{len(names) - 2} more"
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
