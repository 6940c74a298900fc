"""Long work is a generator that yields progress, so that a caller can show it, pause it or drop it."""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from .result import Result

_Value = TypeVar("_Value")


class Progress(NamedTuple):
    """How far some work has got, as a `share` from 0 to 1.

    The baker fills in the `stage`, and as each one finishes, the `partial` result so far.
    """

    share: float
    stage: str = ""
    partial: Result | None = None


Work = Generator[Progress, None, _Value]


def finish(work: Work[_Value], on_progress: Callable[[Progress], None] | None = None) -> _Value:
    """Runs `work` to its end and returns its value."""
    try:
        while True:
            progress = next(work)
            if on_progress:
                on_progress(progress)
    except StopIteration as done:
        value: _Value = done.value
        return value
    finally:
        work.close()


def part_of(work: Work[_Value], index: int, count: int) -> Work[_Value]:
    """Runs `work`, scaling its progress to part `index` of `count` equal parts of some larger work."""
    try:
        while True:
            yield Progress((index + next(work).share) / count)
    except StopIteration as done:
        value: _Value = done.value
        return value
    finally:
        work.close()
