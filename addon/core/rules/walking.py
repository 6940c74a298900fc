"""The rules `reachable` and `unreachable`. A zone is reached when any of its floor is."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import along, vec3
from ..context import BakeContext
from ..navigation.closest_walk import ClosestWalk
from ..navigation.mesh import NO_NAV_POINTS, NavPoints
from ..navigation.search import shortest_walks
from ..navigation.zones import walk_between
from ..progress import Progress, Work
from ..result import RuleResult
from ..snapshot import Rule
from ..wording import listed
from .ends import Ends


def check_walk(rule: Rule, ends: Ends, context: BakeContext, *, wanted: bool) -> Work[RuleResult]:
    """Checks that a walk joins every start to every end, or if not `wanted`, that none does."""
    return _WalkRule(rule, ends, context).check(wanted)


class _WalkRule:
    """The check of one `reachable` or `unreachable` rule."""

    def __init__(self, rule: Rule, ends: Ends, context: BakeContext) -> None:
        self._rule, self._ends, self._context = rule, ends, context
        self._graph = context.navigator.graph
        markers = {marker.name: marker.position for marker in context.snapshot.frames[0].markers}
        names = [name for name in {*ends.starts, *ends.ends} if name not in context.zones]
        snapped = context.navigator.snap([markers[name] for name in names])
        self._nav_points = {name: snapped.select(slice(index, index + 1)) for index, name in enumerate(names)}
        for name in context.zones.keys() & {*ends.starts, *ends.ends}:
            self._nav_points[name] = context.zones[name].middle.plus(context.zones[name].boundary_points)

    def check(self, wanted: bool) -> Work[RuleResult]:
        starts, ends, limit = self._ends.starts, self._ends.ends, self._rule.limit
        goals = _concatenated([self._nav_points[end] for end in ends])
        owner = np.arange(len(ends)).repeat([len(self._nav_points[end].points) for end in ends])
        longest = 0.0
        for done, start in enumerate(starts):
            others = np.array(ends, dtype=object) != start
            reached = self._graph.reaches(self._nav_points[start].triangles, goals, sound=False)
            joined = np.bincount(owner[reached], minlength=len(ends)) > 0
            if len(wrong := np.flatnonzero(others & (joined != wanted))):
                return self._unjoined(start, ends[wrong[0]]) if wanted else self._joined(start, ends[wrong[0]], "")
            if wanted and limit is not None:
                walks = yield from self._walks(start, [end for end in ends if end != start], done / len(starts))
                if over := [end for end, length in walks.items() if length > limit + 1e-4]:
                    return self._joined(start, max(over, key=walks.__getitem__), f", over the limit of {limit:g} m")
                longest = max(longest, *walks.values(), 0.0)
        if not wanted:
            off = [name for name, nav_points in sorted(self._nav_points.items()) if nav_points.triangles[0] < 0]
            caveat = f" Off the navmesh: {listed(off)}." if off else ""
            return self._outcome(True, f"No walk leads from {listed(starts)} to {listed(ends)}.{caveat}")
        within = f" in at most {longest:.1f} m; the limit is {limit:g} m" if limit is not None else ""
        return self._outcome(True, f"{listed(ends)} can be reached from {listed(starts)}{within}.")

    def _walks(self, start: str, ends: list[str], share: float) -> Work[dict[str, float]]:
        zones = self._context.zones
        plain = [] if start in zones else [end for end in ends if end not in zones]
        origins, goals = (
            _concatenated([self._nav_points[start]] * len(plain)),
            _concatenated([self._nav_points[end] for end in plain]),
        )
        walks = dict(zip(plain, self._lengths(origins, goals), strict=True))
        for end in ends:
            if end not in walks:
                walks[end] = self._shortest(start, end).length
                yield Progress(share)
        yield Progress(share)
        return walks

    def _lengths(self, starts: NavPoints, ends: NavPoints) -> list[float]:
        return [
            math.inf if walk is None else float(along(walk)[-1]) for walk in shortest_walks(self._graph, starts, ends)
        ]

    def _shortest(self, start: str, end: str) -> ClosestWalk:
        """The shortest walk between two markers that are known to be joined."""
        origins, goals = (self._context.zones.get(name, self._nav_points[name]) for name in (start, end))
        walk = walk_between(origins, goals, self._context.navigator, sound=False)
        assert walk
        return walk

    def _joined(self, start: str, end: str, suffix: str) -> RuleResult:
        length, origin, goal = self._shortest(start, end)
        outcome = self._outcome(False, f'The walk from "{start}" to "{end}" is {length:.1f} m{suffix}.')
        if not suffix:
            outcome = self._outcome(False, f'"{end}" can be reached from "{start}", by a walk of {length:.1f} m.')
        return replace(outcome, witness=(vec3(origin.points[0]), vec3(goal.points[0])))

    def _unjoined(self, start: str, end: str) -> RuleResult:
        origin, goal = (self._nav_points[name].select(slice(1)) for name in (start, end))
        opening = f'"{end}" cannot be reached from "{start}"'
        if off := [name for name, point in ((start, origin), (end, goal)) if point.triangles[0] < 0]:
            outcome = self._outcome(
                False, f"{opening}: {listed(off)} {'is' if len(off) == 1 else 'are'} not on the navmesh."
            )
            return replace(outcome, witness=(vec3(origin.points[0]), vec3(goal.points[0])))
        gap = self._context.gaps.between(origin, goal)
        outcome = self._outcome(False, f"{opening}. Where their floors come closest, {gap.message}.")
        return replace(outcome, witness=(gap.start, gap.end), objects=(gap.blocker,) if gap.blocker else ())

    def _outcome(self, passed: bool, message: str) -> RuleResult:
        return RuleResult(self._rule.name, self._rule.expect, passed, message)


def _concatenated(nav_points: list[NavPoints]) -> NavPoints:
    return NavPoints(*map(np.concatenate, zip(NO_NAV_POINTS, *nav_points, strict=True)))
