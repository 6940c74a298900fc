"""The live bake of the current frame."""

from dataclasses import replace
from itertools import zip_longest
from time import perf_counter

from ...core.bake import Baker
from ...core.errors import SightlineError
from ...core.progress import Work
from ...core.result import Result
from ...core.snapshot import Hearing, Observer, Snapshot
from ...core.stages import STAGES
from ...rays.backend import blender_backend
from .job import FIRST_ANSWER, GRACE, Job, after


class CurrentFrameBake:
    """Bakes the current frame, starting afresh at every edit, and shows each stage as it finishes.

    In `result`, a stage that is still pending holds the previous bake's answer, and `unheard` names the observers whose
    hearing may have changed since. `rule_error` says why the routes and rules had to be left out.
    """

    def __init__(self) -> None:
        self.result: Result | None = None
        self.job: Job[Result] = Job(self._show)
        self.unheard: frozenset[str] = frozenset()
        self.rule_error = ""
        self._baker = Baker(blender_backend())
        # What was last given to the baker, and the latest revision at which the scene was found to be like that.
        self._snapshot: Snapshot | None = None
        self._skip: frozenset[str] = frozenset()
        self._read_at = 0
        # The snapshot that hearing was last checked in, and by stage, when its answer went out of date.
        self._heard_in: Snapshot | None = None
        self._pending_since: dict[str, float] = {}

    @property
    def revision(self) -> int:
        """The latest revision that `result` is known to be true of, or 0 if a newer snapshot has come since."""
        return self._read_at if self.result and self.result.as_read is self._snapshot else 0

    @property
    def sight_is_enough(self) -> bool:
        """Whether the running bake has nothing to show yet, and the other stages can wait until sight is drawn.

        They cannot in playback, which would never get to them, nor when a target moves, whose hearing is its colour.
        """
        if self.revision or not (self.job.running and self._snapshot and self.result and self.result.as_read):
            return False
        new, old = self._snapshot.frames[0], self.result.as_read.frames[0]
        return new.number == old.number and new.targets == old.targets

    def is_overdue(self, stage: str) -> bool:
        """Whether a stage has been pending for longer than `GRACE`, however often edits have restarted the bake."""
        return stage in self._pending_since and perf_counter() - self._pending_since[stage] > GRACE

    def confirm(self, snapshot: Snapshot, revision: int) -> bool:
        """Marks the last bake as true of `revision` too, if its snapshot equals this one. Returns whether it does."""
        if same := snapshot == self._snapshot:
            self._read_at = revision
        return same

    def take(self, snapshot: Snapshot, revision: int, skip: frozenset[str]) -> None:
        """Starts a bake without the stages in `skip`, unless the last one covers it, as after a change of selection."""
        if not (self.confirm(snapshot, revision) and skip >= self._skip):
            self._snapshot, self._skip, self._read_at = snapshot, skip, revision
            self.job.start(self._bake(snapshot, skip))

    def forget(self) -> None:
        """Makes the next snapshot bake even if it is the same."""
        self._snapshot = None

    def advance(self, seconds: float) -> None:
        """Bakes for this long, or for up to `FIRST_ANSWER` while the latest snapshot has nothing to show."""
        out_of_time, out_of_patience = after(seconds), after(max(seconds, FIRST_ANSWER))

        def should_pause() -> bool:
            if self.job.progress.partial:
                self._show(self.job.progress.partial)
            return out_of_time() if self.revision else out_of_patience()

        self.job.advance(should_pause)

    def _bake(self, snapshot: Snapshot, skip: frozenset[str]) -> Work[Result]:
        """Bakes, and leaves out the routes and rules if they fail: a misspelt name must not take the picture away."""
        checked = {name for name, stage in STAGES.items() if stage.check}
        try:
            result = yield from self._baker.bake(snapshot, skip)
        except SightlineError as error:
            if checked <= skip or not (snapshot.routes or snapshot.rules):
                raise
            self.rule_error = str(error)
            return (yield from self._baker.bake(snapshot, skip | checked))
        self.rule_error = ""
        return result

    def _show(self, result: Result) -> None:
        self.result = _filled_in(result, self.result) if self.result and result.pending else result
        if "hearing" not in result.pending:
            self._heard_in = result.snapshot
        before, pending = self._heard_in, result.pending
        unchanged: tuple[Observer, ...] = ()
        if before and _hearing_inputs(before) == _hearing_inputs(result.snapshot):
            unchanged, pending = before.observers, pending - {"navmesh", "hearing"}
        self.unheard = frozenset(
            observer.name
            for observer, old in zip_longest(result.snapshot.observers, unchanged)
            if observer and observer is not old and observer != old
        )
        self._pending_since = {stage: self._pending_since.get(stage, perf_counter()) for stage in pending}


def _hearing_inputs(snapshot: Snapshot) -> object:
    """What hearing depends on, apart from the observers."""
    return snapshot.targets, snapshot.parts, snapshot.navmesh_parts, snapshot.links, snapshot.agent


def _filled_in(result: Result, earlier: Result) -> Result:
    """The result, with the earlier one's answers for the stages that are pending."""
    kept = {name: answer for name, answer in earlier.answers.items() if name in result.pending}
    if "hearing" in kept:
        # Rows point at targets by number, so they carry over only while the targets are the same ones.
        same = result.snapshot.targets == earlier.snapshot.targets or _target_names(result) == _target_names(earlier)
        observers = result.snapshot.observers if same else ()
        listening = {(o.name, sense.name) for o in observers for sense in o.senses if isinstance(sense, Hearing)}
        kept["hearing"] = [found for found in kept["hearing"] if (found.observer.name, found.sense.name) in listening]
    return replace(result, answers={**kept, **result.answers})


def _target_names(result: Result) -> list[str]:
    return [target.name for target in result.snapshot.targets]
