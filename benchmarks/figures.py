"""Timing, and the rows of the table."""

import gc
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

REPEATS = 3


class Figure(NamedTuple):
    """`ours` and `peer` are in the same `unit`. The target is a ratio of at most `most`."""

    work: str
    ours: float
    against: str
    peer: float
    most: float | None = None
    unit: str = "s"

    def row(self) -> str:
        ratio = self.ours / self.peer
        target = "" if self.most is None else _ratio(self.most)
        cells = self.work, self._amount(self.ours), self.against, self._amount(self.peer), _ratio(ratio), target
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        scale, unit = next(step for step in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "")) if value >= step[0])
        return f"{value / scale:.3g} {unit}" if scale else "0"


def _ratio(value: float) -> str:
    return f"{value:.3g}×" if value >= 0.095 else f"{value * 100:.2g}%"


def print_table(figures: Iterable[Figure]) -> None:
    print("| Work | Ours | Against | Its | Ratio | Target |\n|---|--:|---|--:|--:|---|")
    for figure in figures:
        print(figure.row(), flush=True)


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The least wall time of a few runs, which is the one least disturbed by other programs."""
    times = []
    for _ in range(repeats):
        gc.collect()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
