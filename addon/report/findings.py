"""A bake, its comparison with a baseline and its verdict, gathered once for all the formats."""

import time
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from ..core.result import Result
from ..core.snapshot import BakeWarning
from .baseline.compare import Baseline, compare, with_comparison
from .document.content import Document, describe
from .floor_maps import with_floor_change
from .floor_plan.plan import FloorPlan, floor_plan_of
from .summary.verdict import with_verdict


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

    def with_warning(self, warning: BakeWarning) -> "Findings":
        """A copy with one more warning, listed first, and the verdict that follows from it."""
        warnings = [asdict(warning), *self.document["warnings"]]
        return replace(self, document=with_verdict({**self.document, "warnings": warnings}))


def gather(result: Result, baseline: Baseline | None = None, *, strict: bool = False) -> Findings:
    """Builds the document of report.json for a result, and compares it with `baseline` if there is one."""
    started = time.perf_counter()
    document = {**describe(result), "strict": strict}
    if baseline is not None:
        comparison = compare(baseline, result, document)
        document, result = with_comparison(document, comparison, result), with_floor_change(result, comparison)
    return Findings(result, with_verdict(document), time.perf_counter() - started)
