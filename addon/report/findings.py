"""A bake and its comparison with a baseline, gathered once for all the formats."""

import time
from dataclasses import dataclass
from functools import cached_property

from ..core.result import Result
from .baseline.compare import Baseline, compare, with_comparison
from .document.content import Document, describe
from .floor_maps import with_floor_change
from .floor_plan.plan import FloorPlan, floor_plan_of


@dataclass(frozen=True, eq=False)
class Findings:
    """What a report's files are made from. `seconds` is the time that gathering it took."""

    result: Result
    document: Document
    seconds: float

    @cached_property
    def floor_plan(self) -> FloorPlan:
        """The level from above. It is made on first use, since only the page and the PNG files need it."""
        return floor_plan_of(self.result)


def gather(result: Result, baseline: Baseline | None = None) -> Findings:
    """Builds the document of report.json for a result, and compares it with `baseline` if there is one."""
    started = time.perf_counter()
    document = describe(result)
    if baseline is not None:
        comparison = compare(baseline, result, document)
        document, result = with_comparison(document, comparison, result), with_floor_change(result, comparison)
    return Findings(result, document, time.perf_counter() - started)
