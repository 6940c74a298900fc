"""Work that is done a slice at a time."""

from collections.abc import Callable
from time import perf_counter
from typing import Generic, TypeVar

from ...core.progress import Progress, Work

_Value = TypeVar("_Value")

# Seconds before work shows progress and the earlier answer fades. Without them, a drag would flicker.
GRACE = 0.3
# Seconds that the first answer after an edit may hold up the viewport.
FIRST_ANSWER = 0.1


class Job(Generic[_Value]):
    """Runs one piece of work at a time, in slices. `on_done` gets its value; `seconds` is the time spent on it."""

    def __init__(self, on_done: Callable[[_Value], None] = lambda _: None) -> None:
        self.progress = Progress(0.0, "read")
        self.seconds = self._started = 0.0
        self._on_done = on_done
        self._work: Work[_Value] | None = None

    @property
    def running(self) -> bool:
        return self._work is not None

    @property
    def late(self) -> bool:
        """Whether the work was started more than `GRACE` seconds ago."""
        return perf_counter() - self._started > GRACE

    def start(self, work: Work[_Value]) -> None:
        self.stop()
        self._work, self._started, self.seconds = work, perf_counter(), 0.0
        self.progress = Progress(0.0, "read")

    def stop(self) -> None:
        work, self._work = self._work, None
        if work:
            work.close()

    def advance(self, until: Callable[[], bool]) -> None:
        """Does one slice, and more until `until` says to stop."""
        while self._work:
            resumed = perf_counter()
            try:
                self.progress = next(self._work)
            except StopIteration as done:
                self._work = None
                self.seconds += perf_counter() - resumed
                self._on_done(done.value)
                return
            self.seconds += perf_counter() - resumed
            if until():
                return


def after(seconds: float) -> Callable[[], bool]:
    """A function that returns True once this many seconds have passed."""
    end = perf_counter() + seconds
    return lambda: perf_counter() >= end
