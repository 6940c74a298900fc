"""When the frame range may be baked unasked: once edits pause, and while other frames can be visited unnoticed."""

from time import perf_counter
from typing import Any

import bpy

# Seconds without an edit, a change of frame or a tool in use, before the bake starts or goes on.
PAUSE = 0.5


class CatchUp:
    """Times the frame range's bake in the background.

    It is `due` while the range is behind and will be baked with no click. Meanwhile `obstacle` says what it waits for,
    if anything, and it works only while `at_rest`. `declined_at` is the revision at which it was cancelled or failed.
    """

    def __init__(self) -> None:
        self.due = self.at_rest = False
        self.obstacle = ""
        self.declined_at = -1
        self._seen: tuple[int, float] | None = None
        self._rests_from = 0.0

    def poll(self, edited: int, frame: float, *, behind: bool) -> None:
        """Looks at what the user is doing. `edited` is the revision of the last edit."""
        self.due = behind and self.declined_at < edited
        self.obstacle = obstacle() if self.due else ""
        if self.obstacle or self._seen not in (None, (edited, frame)):
            self._rests_from = perf_counter() + PAUSE
        self._seen = edited, frame
        self.at_rest = not self.obstacle and perf_counter() >= self._rests_from

    def decline(self, revision: int) -> None:
        """Leaves the range as it is until an edit after this revision."""
        self.declined_at, self.due, self.obstacle = revision, False, ""


def obstacle() -> str:
    """What a change of frame would disturb just now, as words to follow "Waiting for". Empty if nothing."""
    context: Any = bpy.context
    for window in context.window_manager.windows:
        if window.screen.is_animation_playing or window.screen.is_scrubbing:
            return "playback to stop"
        if tool := next(filter(None, window.modal_operators), None):
            return f"{tool.name} to end"
    return "" if context.mode in ("OBJECT", "POSE") else "Object Mode"
