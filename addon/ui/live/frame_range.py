"""The bake over a range of frames. Its result outlives scrubbing, and is marked stale by an edit."""

from typing import Any

from ...core.bake import Baker
from ...core.result import Result
from ...core.snapshot import Snapshot
from ...rays.backend import blender_backend
from ...scene.reader import ReadOptions, SceneReader
from .job import Job, after


class FrameRangeBake:
    """It has a baker of its own, since the live one starts afresh at every edit."""

    def __init__(self) -> None:
        self.result: Result | None = None
        self.stale = False
        self.reader = SceneReader()
        self.reading: Job[Snapshot] = Job(self._bake)
        self.baking: Job[Result] = Job(self._keep)
        self._baker = Baker(blender_backend())
        self._edited = False

    @property
    def running(self) -> bool:
        return self.reading.running or self.baking.running

    @property
    def interrupted(self) -> bool:
        """The scene was edited while its frames were being read, so they would not all be of one level."""
        return self._edited and self.reading.running

    def start(self, scene: Any, frames: range) -> None:
        self.stop()
        self._edited = False
        self.reader = SceneReader()
        self.reading.start(self.reader.read(scene, ReadOptions(frames=frames)))

    def note_edit(self) -> None:
        self.stale = self._edited = True

    def advance(self, seconds: float) -> None:
        """The reader puts the frame back after every slice, wherever the user has scrubbed to."""
        (self.reading if self.reading.running else self.baking).advance(after(seconds))

    def stop(self) -> None:
        self.reading.stop()
        self.baking.stop()

    def clear(self) -> None:
        self.stop()
        self.result = None

    def _bake(self, snapshot: Snapshot) -> None:
        self.baking.start(self._baker.bake(snapshot))

    def _keep(self, result: Result) -> None:
        self.result, self.stale = result, self._edited
