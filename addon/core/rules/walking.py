"""The rules `reachable` and `unreachable`. A zone is reached when any of its floor is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, vec3
from ..context import BakeContext
from ..navigation.closest_walk import ClosestWalk, together
from ..navigation.mesh import NavPoints
from ..navigation.player.ways import Way
from ..navigation.walkers import Walker
from ..navigation.zones import ZoneFloor
from ..progress import Progress, Work
from ..result import RuleResult
from ..routes.walks import other_floor
from ..snapshot import Rule
from ..wording import listed
from .ends import Ends
from .footing import Footing
from .outcomes import buried, first_floor_caveats, moves_caveats, unchecked, with_caveats, zone_caveats


def check_walk(rule: Rule, ends: Ends, context: BakeContext, *, wanted: bool) -> Work[RuleResult]:
    """Checks that a walk joins every start to every end, or if not `wanted`, that none does."""
    walker, names = context.walker(rule.stance, jumps=rule.jumps), {*ends.starts, *ends.ends}
    footing = Footing(names, context, frames=1, walker=walker)
    if burial := footing.burial():
        return buried(rule, burial, context.snapshot)
    zones = {name: context.zone_of(name, walker) for name in context.zones if name in names}
    if bare := [name for name, floor in zones.items() if not floor]:
        cause = f"there is no navmesh inside {listed(bare)}, only crouch-high floor or perches"
        return unchecked(rule, cause, zones[bare[0]].zone.centre)
    result = yield from _WalkRule(rule, ends, context, walker, zones).check(wanted)
    caveats = [*footing.caveats(), *_moved(footing.names, context), *first_floor_caveats(context)]
    return with_caveats(
        result, caveats if wanted else [*_other_ways(rule, ends, context), *caveats, *zone_caveats(names, context)]
    )


def _other_ways(rule: Rule, ends: Ends, context: BakeContext) -> list[str]:
    """A sentence if a player could get there by a crouch or by moves, which the rule does not count."""
    floor, positions = context.navigation.floor, {m.name: m.position for m in context.snapshot.frames[0].markers}

    def islands(names: Sequence[str]) -> Ints:
        markers = floor.islands_at(floor.snap([positions[name] for name in names if name not in context.zones]))
        return np.concatenate([markers, *(context.zones[name].islands for name in names if name in context.zones)])

    # A marker that is at both ends is not checked against itself.
    both = [name for name in ends.starts if name in ends.ends]
    pairs = [([name for name in ends.starts if name not in both], list(ends.ends))]
    pairs += [([name], [other for other in ends.ends if other != name]) for name in both]
    cases = [(islands(starts), islands(goals)) for starts, goals in pairs]
    crouches = rule.stance == "crouch"
    for crouch, jumps, means in (
        (crouches, True, "jumps"),
        (True, rule.jumps, "a crouch"),
        (True, True, "jumps and a crouch"),
    ):
        graph = floor.graph(crouch=crouch, jumps=jumps)
        if (crouch, jumps) != (crouches, rule.jumps) and any(graph.reached_from(a)[b].any() for a, b in cases):
            return [f"A player can get there with {means}, which this rule does not count."]
    return moves_caveats(context)


def _moved(names: list[str], context: BakeContext) -> list[str]:
    """A sentence on those of the markers that move, since a walk is measured from where they are at first."""
    frames, wanted = context.snapshot.frames, set(names)
    first = {marker.name: marker.position for marker in frames[0].markers if marker.name in wanted}
    moved = {m.name for frame in frames for m in frame.markers if first.get(m.name, m.position) != m.position}
    return [f"It takes {listed(sorted(moved))} to stand as in frame {frames[0].number}."] if moved else []


class _Pair(NamedTuple):
    """A start and an end, whose way is at `most` so many metres."""

    most: float
    start: str
    end: str


class _WalkRule:
    """The check of one `reachable` or `unreachable` rule."""

    def __init__(
        self, rule: Rule, ends: Ends, context: BakeContext, walker: Walker, zones: Mapping[str, ZoneFloor]
    ) -> None:
        self._rule, self._ends, self._walker, self._zones = rule, ends, walker, zones
        markers = {marker.name: marker.position for marker in context.snapshot.frames[0].markers}
        names = [name for name in {*ends.starts, *ends.ends} if name not in zones]
        snapped = walker.snap([markers[name] for name in names])
        self._nav_points = {name: snapped.select(slice(index, index + 1)) for index, name in enumerate(names)}
        self._nav_points |= {name: floor.middle.plus(floor.boundary_points) for name, floor in zones.items()}
        self._way = "way" if walker.jumps else "walk"
        self._lengths: dict[tuple[str, str], float] = {}

    def check(self, wanted: bool) -> Work[RuleResult]:
        starts, ends, limit = self._ends.starts, self._ends.ends, self._rule.limit
        goals, owner = together([self._nav_points[end] for end in ends])
        bounds, pairs = self._bounds(), list[_Pair]()
        for done, start in enumerate(starts):
            others = np.array(ends, dtype=object) != start
            reached = self._walker.reaches(self._nav_points[start].triangles, goals)
            joined = np.bincount(owner[reached], minlength=len(ends)) > 0
            if len(wrong := np.flatnonzero(others & (joined != wanted))):
                return self._unjoined(start, ends[wrong[0]]) if wanted else self._joined(start, ends[wrong[0]], "")
            if wanted and limit is not None:
                own = [
                    _Pair(most, start, end)
                    for most, end in zip(next(bounds).tolist(), ends, strict=True)
                    if end != start
                ]
                if (end := (yield from self._furthest_over(limit + 1e-4, own, done / len(starts)))) is not None:
                    return self._joined(start, end, f", over the limit of {limit:g} m")
                pairs += own
        if not wanted:
            return self._outcome(True, f"No {self._way} leads from {listed(starts)} to {listed(ends)}.")
        longest = yield from self._longest(pairs)
        within = "" if limit is None else f" in at most {longest:.1f} m; the limit is {limit:g} m"
        measured = "" if limit is None else self._measured([*starts, *ends])
        return self._outcome(True, f"{listed(ends)} can be reached from {listed(starts)}{within}.{measured}")

    def _measured(self, names: list[str]) -> str:
        """A sentence that says which point of a zone a length is measured to, if any of `names` is a zone."""
        zones = [name for name in dict.fromkeys(names) if name in self._zones]
        return f" Measured to the nearest point of {listed(zones)}." if zones else ""

    def _bounds(self) -> Iterator[Floats]:
        """For each start, an upper bound on the way to each end, so that only pairs that matter are measured."""
        starts, ends = ([self._place(name) for name in names] for names in (self._ends.starts, self._ends.ends))
        return self._walker.at_most(starts, ends) if len(starts) * len(ends) > 2 else repeat(np.full(len(ends), np.inf))

    def _furthest_over(self, limit: float, pairs: list[_Pair], share: float) -> Work[str | None]:
        """The end of the first of the longest ways, if that is over the limit."""
        over: dict[str, float] = {}
        for most, start, end in sorted(pairs, reverse=True):
            if most < max(over.values(), default=limit) - 1e-5:
                break
            if (length := self._length(start, end)) > limit:
                over[end] = length
            yield Progress(share)
        yield Progress(share)
        return max((end for _, _, end in pairs if end in over), key=over.__getitem__, default=None)

    def _longest(self, pairs: list[_Pair]) -> Work[float]:
        """The metres of the longest way, to the one decimal that is shown."""
        longest = 0.0
        for most, start, end in sorted(pairs, reverse=True):
            if round(most, 1) <= longest:
                break
            longest = max(longest, round(self._length(start, end), 1))
            yield Progress(1.0)
        return longest

    def _length(self, start: str, end: str) -> float:
        if (start, end) not in self._lengths:
            way: Way | ClosestWalk | None
            if start in self._zones or end in self._zones:
                way = self._shortest(start, end)
            else:
                way = next(self._walker.ways(self._nav_points[start], self._nav_points[end]))
            self._lengths[start, end] = way.length if way else math.inf
        return self._lengths[start, end]

    def _place(self, name: str) -> ZoneFloor | NavPoints:
        return self._zones.get(name, self._nav_points[name])

    def _shortest(self, start: str, end: str) -> ClosestWalk:
        """The shortest walk between two markers that are known to be joined."""
        walk = self._walker.closest(self._place(start), self._place(end))
        assert walk
        return walk

    def _joined(self, start: str, end: str, suffix: str) -> RuleResult:
        length, origin, goal = self._shortest(start, end)
        outcome = self._outcome(False, f'The {self._way} from "{start}" to "{end}" is {length:.1f} m{suffix}.')
        if not suffix:
            outcome = self._outcome(
                False, f'"{end}" can be reached from "{start}", by a {self._way} of {length:.1f} m.'
            )
        witness = vec3(origin.points[0]), vec3(goal.points[0])
        return replace(outcome, message=outcome.message + self._measured([start, end]), witness=witness)

    def _unjoined(self, start: str, end: str) -> RuleResult:
        origin, goal = (self._nav_points[name].select(slice(1)) for name in (start, end))
        opening = f'"{end}" cannot be reached from "{start}"'
        if off := [name for name, point in ((start, origin), (end, goal)) if point.triangles[0] < 0]:
            hint = other_floor([vec3(self._nav_points[name].points[0]) for name in off], self._walker)
            message = f"{opening}: {listed(off)} {'is' if len(off) == 1 else 'are'} not on the navmesh.{hint}"
            outcome = self._outcome(False, message)
            return replace(outcome, witness=(vec3(origin.points[0]), vec3(goal.points[0])))
        gap = self._walker.gap(origin, goal)
        outcome = self._outcome(False, f"{opening}. Where their floors come closest, {gap.message}.")
        return replace(outcome, witness=(gap.start, gap.end), objects=(gap.blocker,) if gap.blocker else ())

    def _outcome(self, passed: bool, message: str) -> RuleResult:
        return RuleResult(self._rule.name, self._rule.expect, passed, message)
