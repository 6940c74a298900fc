"""Checks each rule with the code for its kind, keeping the slow searches between bakes."""

from collections.abc import Callable, Sequence
from functools import partial

from ..arrays import Vec3
from ..cache import Memo
from ..context import BakeContext
from ..navigation.gaps import Gaps
from ..progress import Work, part_of
from ..result import Result, RouteResult, RuleResult, Sightline
from ..snapshot import Rule
from .detection import DetectionRule
from .encounters import Encounter, Encounters
from .ends import DETECTION_RULES, WALK_RULES, listed, rule_ends
from .walking import WalkRule

_Longest = tuple[Sightline, int] | None


class Judge:
    def __init__(self) -> None:
        self._searches: Memo[tuple[Encounter | None, int]] = Memo()

    def outcomes(
        self, context: BakeContext, result: Result, gaps: Gaps, sightlines: Callable[[], Work[_Longest]]
    ) -> Work[tuple[RuleResult, ...]]:
        """`result` has every other stage. `sightlines` finds the longest, which the options may have left out."""
        rules, outcomes = context.snapshot.rules, []
        for index, rule in enumerate(rules):
            outcomes.append(
                (yield from part_of(self._outcome(rule, context, result, gaps, sightlines), "rules", index, len(rules)))
            )
        return tuple(outcomes)

    def _outcome(
        self, rule: Rule, context: BakeContext, result: Result, gaps: Gaps, sightlines: Callable[[], Work[_Longest]]
    ) -> Work[RuleResult]:
        ends = rule_ends(rule, context.snapshot)
        if rule.expect == "stealth_route":
            return _stealth_verdict(rule, [route for route in result.routes if route.name in ends.ends], context)
        if rule.expect == "max_sightline":
            return _sightline_verdict(rule, (yield from sightlines()), context)
        if bare := [name for name, floor in context.zones.items() if not floor and name in (*ends.starts, *ends.ends)]:
            zone = context.zones[bare[0]].zone
            message = f"The rule cannot be checked: there is no navmesh inside {listed(bare)}."
            return RuleResult(rule.name, rule.expect, False, message, witness=(zone.centre, zone.centre))
        if rule.expect in WALK_RULES:
            return (yield from WalkRule(rule, ends, context, gaps).check())
        assert rule.expect in DETECTION_RULES
        return (yield from DetectionRule(rule, ends, context, result, partial(self._search, rule, context)).check())

    def _search(self, rule: Rule, context: BakeContext, start: str, end: str) -> Work[tuple[Encounter | None, int]]:
        listens, snapshot = rule.expect in ("unheard", "heard"), context.snapshot

        def search() -> Work[tuple[Encounter | None, int]]:
            encounters = Encounters(context)
            found = yield from (encounters.hearing(start, end) if listens else encounters.sight(start, end))
            return found, encounters.rays

        zones = [zone for zone in snapshot.zones if zone.name in (start, end)]
        tracks = [track for track in context.tracks if track.observer == start]
        targets = (
            [] if end in context.zones else [t for frame in snapshot.frames for t in frame.targets if t.name == end]
        )
        key = context.navigator, context.collisions.key, zones, tracks, targets
        return self._searches.work(key, search, (start, end, listens))


def _sightline_verdict(rule: Rule, found: _Longest, context: BakeContext) -> RuleResult:
    if not found:
        return RuleResult(rule.name, rule.expect, False, "The rule cannot be checked: there is no floor to stand on.")
    (longest, frame), limit = found, rule.limit or 0.0
    if longest.length <= limit:
        return RuleResult(
            rule.name,
            rule.expect,
            True,
            f"The longest sightline found is {longest.length:.1f} m; the limit is {limit:g} m.",
        )
    number = context.snapshot.frames[frame].number if context.snapshot.over_time else None
    when = "" if number is None else f" in frame {number}"
    message = f"A sightline is {longest.length:.1f} m long{when}, over the limit of {limit:g} m."
    return RuleResult(rule.name, rule.expect, False, message, witness=(longest.start, longest.end), frame=number)


def _stealth_verdict(rule: Rule, routes: Sequence[RouteResult], context: BakeContext) -> RuleResult:
    failed = next((route for route in routes if route.status != "complete"), None)
    if not failed:
        seconds = max(route.seconds or 0.0 for route in routes)
        return RuleResult(
            rule.name,
            rule.expect,
            True,
            f"{listed([route.name for route in routes])} can be walked undetected in {seconds:.1f} s.",
        )
    witness: tuple[Vec3, Vec3] = (failed.gap.start, failed.gap.end) if failed.gap else (failed.start, failed.end)
    guards = [observer for observer in context.snapshot.frames[-1].observers if observer.name == failed.stopped_by]
    if guards and failed.furthest_safe:
        witness = guards[0].eye, failed.furthest_safe
    objects = tuple(guard.name for guard in guards)
    return RuleResult(
        rule.name, rule.expect, False, f'Route "{failed.name}": {failed.message}', witness, objects=objects
    )
