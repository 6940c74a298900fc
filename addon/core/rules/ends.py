"""Which markers or routes a rule names. A name that matches nothing is an error, since that rule could never fail."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import SightlineError
from ..names import matching, suggestion
from ..snapshot import Observer, Route, Rule, Snapshot, Target, Zone


class Ends(NamedTuple):
    """The names that a rule's `from`, `to` and `route` match. An `ambiguous` one is that of two that it may mean."""

    starts: Sequence[str] = ()
    ends: Sequence[str] = ()
    routes: Sequence[str] = ()
    ambiguous: Sequence[str] = ()


def no_ends(_rule: Rule, _snapshot: Snapshot) -> Ends:
    """Empty ends, for a rule about the whole level."""
    return Ends()


def detection_ends(rule: Rule, snapshot: Snapshot) -> Ends:
    """The ends of a sight or hearing rule: from observers and zones, to targets and zones."""
    lookers: Sequence[Observer | Zone] = (*snapshot.observers, *snapshot.zones)
    looked_for: Sequence[Target | Zone] = (*snapshot.targets, *snapshot.zones)
    starts = _matches(rule, "from", rule.start, lookers, "observer or zone")
    ends = _matches(rule, "to", rule.end, looked_for, "target or zone")
    return _distinct_ends(rule, starts, ends, _repeated(starts, lookers) | _repeated(ends, looked_for))


def marker_ends(rule: Rule, snapshot: Snapshot) -> Ends:
    """The ends of a walking rule: from and to any observers, targets and zones."""
    markers = (*snapshot.frames[0].markers, *snapshot.zones)
    starts = _matches(rule, "from", rule.start, markers, "marker")
    ends = _matches(rule, "to", rule.end, markers, "marker")
    return _distinct_ends(rule, starts, ends, _repeated([*starts, *ends], markers))


def places(rule: Rule, snapshot: Snapshot) -> Ends:
    """The ends of a `fair` rule: the targets and zones that are no team's spawn."""
    markers: Sequence[Target | Zone] = (*snapshot.targets, *snapshot.zones)
    others = [marker for marker in markers if not marker.team]
    ends = _matches(rule, "to", rule.end, others, "target or zone without a team")
    return Ends(ends=ends, ambiguous=sorted(_repeated(ends, others)))


def stealth_routes(rule: Rule, snapshot: Snapshot) -> Ends:
    """The stealth routes among those that the rule names."""
    routes = _matches(rule, "route", rule.route, snapshot.routes, "route")
    if not (stealthy := [route.name for route in snapshot.routes if route.stealth and route.name in routes]):
        raise SightlineError(f'Rule "{rule.name}": the route "{rule.route}" needs stealth = true.')
    return Ends(routes=stealthy)


def _matches(
    rule: Rule, key: str, pattern: str | None, among: Sequence[Observer | Target | Zone | Route], noun: str
) -> list[str]:
    names = dict.fromkeys(each.name for each in among)
    if found := matching(pattern or "", names):
        return found
    raise SightlineError(
        f'Rule "{rule.name}": {key} = "{pattern}" matches no {noun}.{suggestion(pattern or "", names)}'
    )


def _repeated(names: Sequence[str], among: Sequence[Observer | Target | Zone]) -> set[str]:
    """Those of the names that more than one marker has, as one from the config file and one from the scene can."""
    counts = Counter(marker.name for marker in among)
    return {name for name in names if counts[name] > 1}


def _distinct_ends(rule: Rule, starts: list[str], ends: list[str], ambiguous: set[str]) -> Ends:
    if len(starts) == 1 and starts == ends:
        raise SightlineError(f'Rule "{rule.name}": from and to both match only "{starts[0]}".')
    return Ends(starts, ends, ambiguous=sorted(ambiguous))
