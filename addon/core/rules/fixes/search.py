"""The fixes stage: places boxes, bakes the level with them, and goes round again for what is left."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...analyses.playable import playable
from ...analyses.sightlines import longest_in_frame
from ...arrays import Floats
from ...context import BakeContext
from ...progress import Progress, Work, part_of
from ...result import RuleResult
from ...snapshot import EYE_HEIGHT, Rule
from ..kinds import RULE_KINDS, check_rule, check_rules
from ..line_samples import NO_LINES, FloorEyes, View, hidden_views, lines_in, sightline_views
from .boxes import Box, left_open
from .floor import FloorFinder, cut_off
from .placing import BoxPlacer

# Rounds of placing and baking, for one rule.
MOST_ROUNDS = 6
# The effort for all of a level's rules. A round is 1, or 2 if it searches for sightlines; checking the others is 1.
MOST_EFFORT = 12
# In a round, how often lines that pass the boxes are looked for without baking.
LOOKS = 4


class Fix(NamedTuple):
    """The boxes that make a rule hold; none if no such set was found. One not `searched` came after too many others."""

    boxes: tuple[Box, ...] = ()
    searched: bool = True

    @property
    def sentence(self) -> str:
        if not self.searched:
            return "No fix was looked for, as many rules fail. Fix those before it first."
        if not self.boxes:
            return "No fix was found: no few boxes made the rule hold, kept the floor open and broke no other rule."
        these = f"these {len(self.boxes)} boxes" if len(self.boxes) > 1 else "this box"
        return f"In a bake with {these}, the rule holds and no floor is cut off."


def can_be_fixed(result: RuleResult) -> bool:
    """Whether a fix is looked for."""
    return result.expect in ("hidden", "max_sightline") and result.outcome == "fails"


def suggest_fixes(context: BakeContext) -> Work[Mapping[str, Fix]]:
    """The fixes stage: by name, a fix for each rule that `can_be_fixed`. Each is for the level without the others."""
    results = list(zip(context.snapshot.rules, (yield from context.need(check_rules)), strict=True))
    failed = [(rule, result) for rule, result in results if can_be_fixed(result)]
    if not (failed and context.snapshot.options.fixes):
        return {}
    held, finder = [rule for rule, result in results if result.passed], FloorFinder(context.playable)
    fixes, effort = {rule.name: Fix(searched=False) for rule, _ in failed}, MOST_EFFORT
    for index, (rule, result) in enumerate(failed):
        if effort > 0:
            search = _FixSearch(context, finder, rule, held)
            fixes[rule.name] = Fix((yield from part_of(search.run(result, effort), index, len(failed))))
            effort -= search.effort
    return fixes


class _FixSearch:
    """The search for one rule's fix, which must not break the rules that `held`. It counts its `effort`."""

    def __init__(self, context: BakeContext, finder: FloorFinder, rule: Rule, held: Sequence[Rule]) -> None:
        self._context, self._finder, self._rule, self._held = context, finder, rule, held
        self._eyes = FloorEyes(finder.floor) if rule.expect == "max_sightline" else None
        self._placer = BoxPlacer(context, finder, rule.limit if self._eyes else None)
        # The trial bakes start from what this bake has cached, and leave nothing of theirs in it.
        self._cache = context.cache.copy()
        self._random = np.random.default_rng(0)
        self._boxes: list[Box] = []
        self._lines = NO_LINES
        self._views: list[View] = []
        self.effort = 0

    def run(self, failure: RuleResult, most_effort: int) -> Work[tuple[Box, ...]]:
        """Boxes that have passed a bake, or none."""
        found: Floats | None = yield from self._lines_of(failure, self._context)
        for done in range(MOST_ROUNDS):
            if found is None or self.effort >= most_effort:
                break
            self.effort += 2 if self._eyes else 1
            found = yield from part_of(self._round(found), done, MOST_ROUNDS)
        return tuple(self._boxes) if found is None else ()

    def _round(self, found: Floats) -> Work[Floats | None]:
        """Blocks these lines too, and bakes. Returns the lines that are left, or None when there is no more to do."""
        if not (yield from self._place(found)):
            self._boxes = []
            return None
        self._cache.start_bake()
        trial = self._context.plus([box.part() for box in self._boxes], self._cache)
        yield from trial.bake_navmesh()
        yield from trial.need(playable)
        left = yield from self._judge(trial)
        self._cache.finish_bake()
        return left

    def _place(self, found: Floats) -> Work[bool]:
        """Places boxes across the lines so far, these, and any more that rays find. False if that cannot be done."""
        self._lines = np.concatenate([self._lines, found])
        for look in range(LOOKS):
            known = found if len(found) and not look else self._lines
            more = yield from lines_in(self._views, known, self._random, partial(left_open, boxes=self._boxes))
            if look and not len(more):
                break
            self._lines = np.concatenate([self._lines, more])
            if not (boxes := (yield from self._placer.block(self._lines, self._boxes))):
                return False
            self._boxes = boxes
        return True

    def _judge(self, trial: BakeContext) -> Work[Floats | None]:
        """None if the boxes are a fix. Else the lines that they leave, after taking away any box that does harm."""
        if len(lost := cut_off(self._finder, trial)):
            closing = [
                box for box in self._boxes if self._finder.closes_a_way(box, [b for b in self._boxes if b != box])
            ]
            self._placer.may_close = False
            return self._refuse(closing[-1:] or [self._nearest(lost)])
        yield Progress(0.5)
        result = yield from check_rule(self._rule, trial)
        if can_be_fixed(result):
            lines = yield from self._lines_of(result, trial)
            ends = lines.reshape(-1, 3)
            stood_on = [
                box
                for box in self._boxes
                if (box.distances(ends[abs(ends[:, 2] - box.top - EYE_HEIGHT / 2) < EYE_HEIGHT * 0.6]) < 0.05).any()
            ]
            if stood_on:
                return self._refuse(stood_on)
            if not len(left_open(lines, self._boxes)):  # A sense that sees through walls.
                self._boxes = []
                return None
            return lines
        self.effort += bool(self._held)
        for rule in self._held:
            if result.passed:
                result = yield from check_rule(rule, trial)
        if result.passed:
            return None
        return self._refuse([self._nearest(np.linspace(*result.witness, 50))] if result.witness else self._boxes)

    def _lines_of(self, failure: RuleResult, baked: BakeContext) -> Work[Floats]:
        """The lines by which a bake broke the rule. The views become those of its frame."""
        context, rule, witness = self._context, self._rule, np.array(failure.witness)
        frame = next((at for at, each in enumerate(context.snapshot.frames) if each.number == failure.frame), 0)
        if not self._eyes:
            self._views = hidden_views(context, RULE_KINDS[rule.expect].ends(rule, context.snapshot), frame, witness)
            return witness[None]
        self._views = sightline_views(context, rule, frame, self._eyes)
        lanes = yield from longest_in_frame(baked, frame)
        over = [(lane.start, lane.end) for lane in lanes if lane.length > (rule.limit or 0.0)]
        return np.array(over) if over else witness[None]

    def _nearest(self, points: Floats) -> Box:
        return min(self._boxes, key=lambda box: float(box.distances(points).min()))

    def _refuse(self, boxes: Sequence[Box]) -> Floats:
        """Takes boxes away for good. That leaves no line that is not known already."""
        self._placer.refused += [box.centre for box in boxes]
        self._boxes = [box for box in self._boxes if box not in boxes]
        return NO_LINES
