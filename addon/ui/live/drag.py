"""Edits that follow each other closely, as in a drag."""

from time import perf_counter

# Seconds without an edit after which the hand has stopped.
REST = 0.25


class Drag:
    """Tells a drag from a single edit, and holds what has fallen behind in it.

    `layers` and `listeners` stay faint until the drag ends, even where they catch up between two of its steps, since
    they would otherwise flicker.
    """

    def __init__(self) -> None:
        self.under_way = False
        self.layers: set[tuple[str, ...]] = set()
        self.listeners: frozenset[str] = frozenset()
        self._stepped_at: float | None = None

    @property
    def has_stopped(self) -> bool:
        return self._stepped_at is not None and perf_counter() - self._stepped_at > REST

    def note_step(self) -> None:
        self.under_way, self._stepped_at = self._stepped_at is not None, perf_counter()
