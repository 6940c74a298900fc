"""A bake and its comparison with a baseline, gathered once for all the writers."""

import time
from dataclasses import dataclass

from ..core.result import Result
from .baseline.compare import Baseline, Comparison, compare, with_comparison
from .document.content import Document, describe


@dataclass(frozen=True, eq=False)
class Findings:
    """`seconds` is the time that gathering took."""

    result: Result
    document: Document
    comparison: Comparison | None
    seconds: float


def gather(result: Result, baseline: Baseline | None = None) -> Findings:
    started = time.perf_counter()
    document, comparison = describe(result), None
    if baseline is not None:
        comparison = compare(baseline, result, document)
        document = with_comparison(document, comparison, result)
    return Findings(result, document, comparison, time.perf_counter() - started)
