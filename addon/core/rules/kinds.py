"""The table of rule kinds, and the stage that checks every rule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..context import BakeContext
from ..progress import Work, part_of
from ..result import RuleResult
from ..snapshot import Rule, Snapshot
from ..wording import listed
from .detection import check_detection
from .ends import Ends, detection_ends, marker_ends, no_ends, places, stealth_routes
from .max_sightline import check_max_sightline
from .outcomes import level_caveats, unchecked, with_caveats
from .stealth_route import check_stealth_route
from .teams import check_fair, check_first_contact
from .walking import check_walk


@dataclass(frozen=True)
class RuleKind:
    """How one kind of rule finds what it names, and how it is checked."""

    ends: Callable[[Rule, Snapshot], Ends]
    check: Callable[[Rule, Ends, BakeContext], Work[RuleResult]]


# By `expect`. `settings.table.RULE_FIELDS` has the fields of each, since the panel needs them without the bake.
RULE_KINDS = {
    "hidden": RuleKind(detection_ends, partial(check_detection, hearing=False, wanted=False)),
    "seen": RuleKind(detection_ends, partial(check_detection, hearing=False, wanted=True)),
    "unheard": RuleKind(detection_ends, partial(check_detection, hearing=True, wanted=False)),
    "heard": RuleKind(detection_ends, partial(check_detection, hearing=True, wanted=True)),
    "reachable": RuleKind(marker_ends, partial(check_walk, wanted=True)),
    "unreachable": RuleKind(marker_ends, partial(check_walk, wanted=False)),
    "max_sightline": RuleKind(no_ends, check_max_sightline),
    "stealth_route": RuleKind(stealth_routes, check_stealth_route),
    "fair": RuleKind(places, check_fair),
    "first_contact": RuleKind(no_ends, check_first_contact),
}


def check_names(snapshot: Snapshot) -> None:
    """Refuses a rule that names no marker or route."""
    for rule in snapshot.rules:
        RULE_KINDS[rule.expect].ends(rule, snapshot)


def check_rules(context: BakeContext) -> Work[tuple[RuleResult, ...]]:
    """The rules stage: a result for each of the snapshot's rules, in their order."""
    rules, results = context.snapshot.rules, []
    for index, rule in enumerate(rules):
        results.append((yield from part_of(check_rule(rule, context), index, len(rules))))
    return tuple(results)


def check_rule(rule: Rule, context: BakeContext) -> Work[RuleResult]:
    kind = RULE_KINDS[rule.expect]
    ends = kind.ends(rule, context.snapshot)
    named = {*ends.starts, *ends.ends}
    if bare := [name for name, floor in context.zones.items() if not floor and name in named]:
        return unchecked(rule, f"there is no navmesh inside {listed(bare)}", context.zones[bare[0]].zone.centre)
    if ends.ambiguous:
        return unchecked(rule, f"two markers are called {listed(ends.ambiguous)}")
    return with_caveats((yield from kind.check(rule, ends, context)), level_caveats(context))
