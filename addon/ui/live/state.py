"""What a session knows of its scene: all that the panels and the overlay read."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...core.result import Result
from ...core.settings.config import Config
from ...core.settings.setting import Values
from ...core.snapshot import Observer, Part, Snapshot
from ...core.stages import STAGES
from ...report.floor_maps import BASELINE
from ...scene.patrols.finder import PatrolFinder
from ...scene.reader import SceneReader
from .catch_up import CatchUp
from .current_frame import CurrentFrameBake
from .display import Display
from .frame_range import FrameRangeBake
from .job import Job
from .patrols import PatrolKeeper
from .revisions import Revisions

# A snapshot, and the meshes that block nothing.
Read = tuple[Snapshot, tuple[Part, ...]]


class SessionState:
    """One scene's results, what is shown of them, and how current they are. `Session` keeps it up to date.

    `error` is why the last bake failed, and `notice` what the last one that was asked for led to.
    """

    def __init__(self, reading: Job[Read]) -> None:
        self.current_frame = CurrentFrameBake()
        self.frame_range = FrameRangeBake()
        self.catch_up = CatchUp()
        self.display = Display()
        self._patrols = PatrolKeeper()
        self.error = self.notice = ""
        self.report_page: Path | None = None
        self.has_frame_range = False
        self._revisions = Revisions()
        self._reader = SceneReader()
        self._reading = reading
        # Whether a job of Blender's has had the scene since the last step, and whether it may have changed the level.
        self._interrupted = self._edited_by_job = False

    @property
    def result(self) -> Result | None:
        """The current frame's result."""
        return self.current_frame.result

    @property
    def range_result(self) -> Result | None:
        return self.frame_range.result

    @property
    def overall_result(self) -> Result | None:
        """The frame range's result if there is one, and else the current frame's."""
        return self.range_result or self.result

    @property
    def owners(self) -> Mapping[str, str]:
        """By marker of the current frame's result, the name of the object that places it."""
        return self.result.snapshot.owners if self.result else {}

    @property
    def config(self) -> Config:
        """The config file as last read."""
        return self._reader.config

    @property
    def patrol_finder(self) -> PatrolFinder:
        return self._reader.patrols

    @property
    def baking(self) -> bool:
        """Whether a read or a bake is under way. One in the background is not, while it waits for the user."""
        waits = self.frame_range.unasked and not self.catch_up.at_rest
        return self._reading.running or self.current_frame.job.running or (self.frame_range.running and not waits)

    @property
    def catching_up(self) -> bool:
        """Whether the frame range is being baked in the background, or is about to be."""
        return self.catch_up.due and not self.catch_up.obstacle

    @property
    def busy(self) -> bool:
        """Whether `step` has anything left to do."""
        behind = min(self._revisions.handled, self.display.revision) < self._revisions.latest
        return behind or self._interrupted or self.baking or self.display.drawing.running

    @property
    def activity(self) -> tuple[str, float] | None:
        """The label and the finished share of work that has run for long enough to show progress, or None.

        The bake in the background has `range_activity` instead.
        """
        jobs: list[Job[Any]] = [self._reading, self.current_frame.job]
        if not self.frame_range.unasked:
            jobs += (self.frame_range.reading, self.frame_range.baking)
        return _progress(job for job in jobs if job.late)

    @property
    def range_activity(self) -> tuple[str, float] | None:
        """The label and the finished share of the frame range's running stage, or None."""
        return _progress((self.frame_range.reading, self.frame_range.baking))

    @property
    def unmarked(self) -> bool:
        """Whether the last bake found no marker, route or rule."""
        read = self.result.snapshot if self.result else None
        return read is not None and not any(
            (read.observers, read.targets, read.zones, read.links, read.routes, read.rules)
        )

    @property
    def floor_guessed(self) -> bool:
        """Whether the last bake had nothing to start from, and so guessed the playable floor."""
        return bool(self.result and self.result.playable and self.result.playable.guessed)

    @property
    def outdated(self) -> bool:
        """Whether the scene may have changed since the current frame's result."""
        waiting_since = self._revisions.edited if self._interrupted else 0
        return self._edited_by_job or self.current_frame.revision < max(self._revisions.handled, waiting_since)

    @property
    def range_outdated(self) -> bool:
        """Whether the level has been edited since the frame range's result."""
        return bool(self.range_result) and (self._edited_by_job or self.frame_range.revision < self._revisions.edited)

    @property
    def comparison_outdated(self) -> bool:
        """Whether the level has been edited since it was compared with the baseline."""
        return self.display.compared is not None and self.display.compared.revision < self._revisions.edited

    def is_stale(self, stage: str) -> bool:
        """Whether a stage's answer is shown greyed: it is out of date, and no new one is about to come."""
        if stage == BASELINE:
            return self.comparison_outdated
        if (self.range_result or self.has_frame_range) and STAGES[stage].over_time:
            return self.doubt(stage) is not None
        if self.current_frame.is_overdue(stage):
            return True
        about_to_come = any(job.running and not job.late for job in (self._reading, self.current_frame.job))
        return (self.outdated or not self.result or stage in self.result.pending) and not about_to_come

    @property
    def floor_is_stale(self) -> bool:
        """Whether the floor map on show is greyed."""
        layer = self.display.picture.layers.get(("floor",))
        return bool(layer and self.is_stale(layer.stage))

    def doubt(self, stage: str) -> str | None:
        """A word or two on why the routes or rules on show may not be those that the command gives, or else None."""
        if self.has_frame_range and not self.range_result:
            return "Not baked"
        if self.range_result:
            return "Out of date" if self.error or self.range_outdated else None
        if self.result and not self.outdated and stage not in self.result.pending:
            return None
        return "Checking" if self.baking else "Out of date"

    def configured(self, owner: Any) -> Values:
        """The settings of an object or material that the config file overrides, with its values."""
        return self._reader.configured(owner)

    def observer_of(self, object_name: str) -> Observer | None:
        """The observer that an object is or places; the first, if it places several."""
        observers = self.result.snapshot.observers if self.result else ()
        return next((each for each in observers if self.owners.get(each.name) == object_name), None)


def _progress(jobs: Iterable[Job[Any]]) -> tuple[str, float] | None:
    for share, stage, _ in (job.progress for job in jobs if job.running):
        return STAGES[stage].label if stage in STAGES else "Reading the scene", share
    return None
