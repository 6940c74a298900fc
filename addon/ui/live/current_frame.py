"""The bake of the current frame. It starts afresh at every edit, and shows each stage as it lands."""

from dataclasses import replace

from ...core.bake import Baker
from ...core.errors import SightlineError
from ...core.progress import Work
from ...core.result import Result
from ...core.snapshot import Hearing, Snapshot
from ...rays.backend import blender_backend
from .job import Job, after

# The slow parts of a bake, which are left out while nothing shows them.
EXTRAS = frozenset({"exposure", "sightlines", "checks"})
# The fields of a result that each stage fills.
_FIELDS = {
    "navmesh": ("navmesh",),
    "routes": ("routes",),
    "exposure": ("exposure",),
    "sightlines": ("sightlines", "openness"),
    "rules": ("rules",),
}
# Seconds that the first answer after an edit may hold up the viewport.
FIRST_ANSWER = 0.1


class CurrentFrameBake:
    """In `result`, a stage that is still pending holds the previous bake's answer."""

    def __init__(self) -> None:
        self.result: Result | None = None
        self.job: Job[Result] = Job(self._show)
        self._baker = Baker(blender_backend())
        self._snapshot: Snapshot | None = None
        self._extras: frozenset[str] = frozenset()
        # Whether `result` is of the latest snapshot.
        self.answered = False
        # Why the routes and rules had to be left out.
        self.rule_error = ""

    @property
    def finished(self) -> bool:
        return self.answered and bool(self.result and not self.result.pending)

    @property
    def complete(self) -> bool:
        """Whether `result` is all that the command line would give."""
        return self.finished and self._extras == EXTRAS and not self.rule_error

    def is_stale(self, stage: str) -> bool:
        unanswered = not (self.answered and self.result) or stage in self.result.pending
        return unanswered and (self.job.late or not self.job.running)

    def take(self, snapshot: Snapshot, extras: frozenset[str]) -> None:
        """Starts a bake, unless the last one covers it, as after a change of selection."""
        if snapshot == self._snapshot and extras <= self._extras:
            return
        self._snapshot, self._extras, self.answered = snapshot, extras, False
        self.job.start(self._bake(snapshot, extras))

    def forget(self) -> None:
        """Makes the next snapshot bake even if it is the same."""
        self._snapshot = None

    def advance(self, seconds: float) -> None:
        out_of_time, out_of_patience = after(seconds), after(max(seconds, FIRST_ANSWER))

        def should_pause() -> bool:
            if self.job.progress.partial:
                self._show(self.job.progress.partial)
            return out_of_time() if self.answered else out_of_patience()

        self.job.advance(should_pause)

    def _bake(self, snapshot: Snapshot, extras: frozenset[str]) -> Work[Result]:
        """A rule that names a deleted marker must not take the whole picture away."""
        try:
            result = yield from self._baker.bake(_trimmed(snapshot, extras))
        except SightlineError as error:
            if "checks" not in extras or not (snapshot.routes or snapshot.rules):
                raise
            self.rule_error = str(error)
            return (yield from self._baker.bake(_trimmed(snapshot, extras - {"checks"})))
        self.rule_error = ""
        return result

    def _show(self, result: Result) -> None:
        self.result = _filled_in(result, self.result) if self.result and result.pending else result
        self.answered = True


def _trimmed(snapshot: Snapshot, extras: frozenset[str]) -> Snapshot:
    options = replace(
        snapshot.options,
        exposure=snapshot.options.exposure and "exposure" in extras,
        sightlines=snapshot.options.sightlines if "sightlines" in extras else 0,
    )
    return (
        replace(snapshot, options=options)
        if "checks" in extras
        else replace(snapshot, options=options, routes=(), rules=())
    )


def _filled_in(result: Result, earlier: Result) -> Result:
    kept = {name: getattr(earlier, name) for stage in result.pending for name in _FIELDS.get(stage, ())}
    # Rows point at targets by number, so they carry over only while the targets are the same ones.
    if "hearing" in result.pending and _target_names(result) == _target_names(earlier):
        listening = {(observer.name, sense.name) for observer in result.snapshot.observers for sense in observer.senses}
        listening -= {(found.observer.name, found.sense.name) for found in result.senses}
        heard = [
            found
            for found in earlier.senses
            if isinstance(found.sense, Hearing) and (found.observer.name, found.sense.name) in listening
        ]
        kept["senses"] = tuple(
            sorted((*result.senses, *heard), key=lambda found: (found.observer.name, found.sense.name))
        )
    return replace(result, **kept)


def _target_names(result: Result) -> list[str]:
    return [target.name for target in result.snapshot.targets]
