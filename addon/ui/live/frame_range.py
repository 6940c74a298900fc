"""The bake of the panel's frame range."""

from typing import Any

from ...core.bake import Baker
from ...core.result import Result
from ...core.snapshot import Snapshot
from ...core.stages import STAGES
from ...rays.backend import blender_backend
from ...scene.reader import ReadOptions, SceneReader
from .job import Job, after


class FrameRangeBake:
    """Reads and bakes a frame range. It has a baker of its own, since the live one starts afresh at every edit.

    `started_at` is the revision at which the latest bake began, and `revision` that of the one that gave `result`.
    `unasked` is whether the latest one began in the background, and `error` why that failed.
    """

    def __init__(self) -> None:
        self.result: Result | None = None
        self.revision = self.started_at = 0
        self.unasked, self.error = False, ""
        self.reader = SceneReader()
        self.reading: Job[Snapshot] = Job(self._bake)
        self.baking: Job[Result] = Job(self._keep)
        self._baker = Baker(blender_backend())
        self._skip: tuple[str, ...] = ()

    @property
    def running(self) -> bool:
        return self.reading.running or self.baking.running

    def start(self, scene: Any, frames: range, revision: int, skip: tuple[str, ...], *, unasked: bool) -> None:
        self.stop()
        self.unasked, self.error = unasked, ""
        self.reader, self.started_at, self._skip = SceneReader(), revision, skip
        self.reading.start(self.reader.read(scene, ReadOptions(frames=frames, frames_wanted=self._baker.frames_wanted)))

    def advance(self, seconds: float) -> None:
        """Works for a slice. The reader puts the frame back after each, wherever the user has scrubbed to."""
        (self.reading if self.reading.running else self.baking).advance(after(seconds))

    def stop(self) -> None:
        self.reading.stop()
        self.baking.stop()

    def clear(self) -> None:
        self.stop()
        self.result, self.error = None, ""

    def _bake(self, snapshot: Snapshot) -> None:
        if self.result and self.result.as_read and snapshot == self.result.as_read:
            snapshot = self.result.as_read
            if STAGES.keys() <= {*self.result.answers, *self._skip}:
                self._keep(self.result)
                return
        self.baking.start(self._baker.bake(snapshot, self._skip))

    def _keep(self, result: Result) -> None:
        self.result, self.revision = result, self.started_at
