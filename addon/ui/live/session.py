"""All that the extension knows about one scene. Handlers only tell it what happened; `step` does the work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import SightlineError
from ...core.result import Result
from ...core.snapshot import Observer, Snapshot
from ...scene.properties.groups import frame_range
from ...scene.properties.values import newer_format
from ...scene.reader import ReadOptions, SceneReader
from .. import errors
from ..drawing.options import DisplayOptions, Focus
from .current_frame import EXTRAS, FIRST_ANSWER, CurrentFrameBake
from .display import Display
from .frame_range import FrameRangeBake
from .job import Job, after
from .renames import Renames

if TYPE_CHECKING:
    from ...core.progress import Progress
    from ...report.baseline.compare import Comparison

# Seconds of baking between two looks at the user's input. A floor map gets longer, so that it keeps up with a drag.
SLICE, MAP_SLICE, LONGEST_SLICE = 0.025, 0.08, 0.5
# Stages that are shown from the bake over time, where there is one.
_TIMED_STAGES = ("routes", "rules", "timeline")


class Session:
    """`error` is why the last bake failed, and `notice` what the last one that was asked for led to."""

    def __init__(self) -> None:
        self.reader = SceneReader()
        self.live = CurrentFrameBake()
        self.frames = FrameRangeBake()
        self.display = Display()
        self.error = self.notice = ""
        self.outdated = False
        self.report_page: Path | None = None
        self._reading: Job[Snapshot] = Job(self._take)
        self._last_read: Snapshot | None = None
        self._extras: frozenset[str] = frozenset()
        # The extras of a bake that was asked for, until it ends, and what to do with its result.
        self._requested: frozenset[str] | None = None
        self._then: Callable[[Result], str] | None = None
        self._frame: int | None = None
        self._unread = self._unshown = True
        self._working = self._playback_switched = False
        self._renames = Renames()
        # Whether the scene asks for a frame range.
        self.timed = False

    # What the session knows.

    @property
    def result(self) -> Result | None:
        """For the current frame."""
        return self.live.result

    @property
    def overall(self) -> Result | None:
        """The bake over time if there is one, and else `result`."""
        return self.frames.result or self.live.result

    @property
    def baking(self) -> bool:
        return self._reading.running or self.live.job.running or self.frames.running

    @property
    def busy(self) -> bool:
        return self.baking or self._unread or self._unshown or self.display.drawing.running

    @property
    def progress(self) -> "Progress | None":
        """Of work that has gone on for long enough to be worth a word."""
        jobs: tuple[Job[Any], ...] = (self._reading, self.live.job, self.frames.reading, self.frames.baking)
        return next((job.progress for job in jobs if job.running and job.late), None)

    @property
    def unmarked(self) -> bool:
        """The level was last found to have nothing in it to draw."""
        read = self.result.snapshot if self.result else None
        return read is not None and not any(
            (read.observers, read.targets, read.zones, read.links, read.routes, read.rules)
        )

    def is_stale(self, stage: str) -> bool:
        if stage == "baseline":
            return self.display.comparison_stale
        if self.frames.result and stage in _TIMED_STAGES:
            return self.frames.stale
        return self.outdated or (self._reading.running and self._reading.late) or self.live.is_stale(stage)

    def report(self, scene: Any) -> Result | None:
        """The result that the command line would give now, if it is at hand."""
        if self.baking or self._unread or self.error:
            return None
        if frame_range(scene):
            result, reading = None if self.frames.stale else self.frames.result, self.frames.reading
        else:
            result, reading = self.live.result if self.live.complete and not self.outdated else None, self._reading
        return result and replace(result, timings={**result.timings, "read": reading.seconds})

    def observer_of(self, object_name: str) -> Observer | None:
        """The first, if the object places several."""
        observers = self.result.snapshot.observers if self.result else ()
        return next((each for each in observers if self.reader.owners.get(each.name) == object_name), None)

    # What happened.

    def note_updates(self, scene: Any, depsgraph: Any, frame_changed: bool) -> None:
        self.frames.reader.note_updates(depsgraph)
        changed = self.reader.note_updates(depsgraph)
        if self._working:
            return
        self._unshown = True  # The selection may have changed.
        self._unread |= changed or frame_changed
        if frame_changed or self._frame not in (None, scene.frame_current):
            self.outdated |= self._frame != scene.frame_current and not scene.sightline_view.live
        elif changed and not self._playback_switched and any(map(_is_edit, depsgraph.updates)):
            self.note_edit(scene)
        self._frame, self._playback_switched = scene.frame_current, False

    def note_playback(self) -> None:
        """As playback starts, Blender updates all that is animated, though nothing was edited."""
        self._playback_switched = True

    def note_edit(self, scene: Any) -> None:
        self._unread = True
        self.outdated |= not scene.sightline_view.live
        self._note_other_level()

    def note_view(self) -> None:
        """The view's settings decide what is baked, as well as what is drawn."""
        self._unread = True

    def release_blender_data(self) -> None:
        """Drops all that refers to Blender's data, which an undo or a load is about to free."""
        self._reading.stop()
        self.frames.reading.stop()
        self._renew_reader()

    # What to do.

    def focus_on(self, scene: Any, focus: Focus | None) -> None:
        self.display.focus = focus
        self._present(scene)

    def show_comparison(self, comparison: "Comparison | None", result: Result | None) -> None:
        self.display.comparison, self.display.compared, self.display.comparison_stale = comparison, result, False
        self._unshown = True

    def request(self, scene: Any, then: Callable[[Result], str]) -> None:
        """Starts a whole bake. `then` gets its result, and returns the `notice`."""
        frames = frame_range(scene)
        self._start_afresh(frozenset() if frames else EXTRAS)
        self._then, self.notice = then, ""
        if frames:
            self.frames.start(scene, frames)

    def finish(self, scene: Any) -> None:
        """Does all that there is to do, without the timer. Raises what the panel would show."""
        self._step_while(scene, lambda: self.busy)

    def now(self, scene: Any) -> Result:
        """Bakes the current frame, and waits for it."""
        if bpy.app.background or self._unread or self.error or self.outdated or not self.live.finished:
            self._start_afresh(frozenset())
            self._step_while(scene, lambda: self._requested is not None)
        assert self.result
        return self.result

    def floor_now(self, scene: Any) -> tuple[Result, DisplayOptions]:
        """The bake that the chosen floor map comes from, brought up to date, and how it is viewed."""
        if scene.sightline_view.floor != "watched":
            result = self.now(scene)
        else:
            if bpy.app.background or not self.report(scene):
                self.request(scene, lambda _: "")
                self.finish(scene)
            assert self.overall
            result = self.overall
        self._present(scene)
        return result, self.display.options

    def cancel(self) -> None:
        self.outdated |= self._reading.running or (self.live.job.running and not self.live.answered)
        self._reading.stop()
        self.live.job.stop()
        self.frames.stop()
        self._unread, self._requested, self._then = False, None, None

    def step(self, scene: Any, seconds: float = LONGEST_SLICE) -> None:
        """Works for about this long, or for the usual slice if that is longer."""
        usual = SLICE if scene.sightline_view.floor in ("none", "navmesh") else MAP_SLICE
        with self._own_updates():
            try:
                self._advance(scene, min(max(seconds, usual), LONGEST_SLICE))
            except Exception as error:
                self.cancel()
                self.display.drawing.stop()
                self.live.forget()
                self.error, self.outdated, self._unshown = errors.sentence(error), True, False

    def _start_afresh(self, extras: frozenset[str]) -> None:
        """A fresh read also catches what a script changed without telling Blender."""
        layer: Any = bpy.context.view_layer
        layer.update()
        self._reading.stop()
        self._renew_reader()
        self.live.forget()
        self.error, self._unread, self._requested = "", True, extras | (self._requested or frozenset())

    def _renew_reader(self) -> None:
        """What is drawn still needs its owners and bodies, until the next read."""
        earlier, self.reader, self._last_read = self.reader, SceneReader(), None
        self.reader.owners, self.reader.bodies = earlier.owners, earlier.bodies

    def _note_other_level(self) -> None:
        self.frames.note_edit()
        self.display.comparison_stale = True
        self.notice = ""

    def _step_while(self, scene: Any, unfinished: Callable[[], bool]) -> None:
        try:
            self.step(scene)
            while unfinished():
                self.step(scene)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if self.error:
            raise SightlineError(self.error)

    @contextmanager
    def _own_updates(self) -> Iterator[None]:
        """Takes in what the user has done, then ignores the updates that reading itself sets off."""
        layer: Any = bpy.context.view_layer
        layer.update()
        self._working = True
        try:
            yield
            layer.update()
        finally:
            self._working = False

    def _advance(self, scene: Any, seconds: float) -> None:
        if self._unread:
            self._start_reading(scene)
        if self.frames.interrupted:
            self.frames.stop()
        before = self.result, self.frames.result
        self._reading.advance(after(max(seconds, FIRST_ANSWER)))
        if self._reading.running:
            return
        if self.live.job.running:
            self.live.advance(seconds)
        elif self.frames.running:
            self.frames.advance(seconds)
        if not self.live.job.running:
            self._requested = None
        if self._then and not self.baking:
            self._deliver(scene)
        if self._unshown or before != (self.result, self.frames.result):
            self._present(scene)
        self.display.drawing.advance(after(max(seconds, FIRST_ANSWER)))

    def _start_reading(self, scene: Any) -> None:
        self._unread, self._unshown, self._frame = False, True, scene.frame_current
        if message := newer_format(scene):
            raise SightlineError(message)
        self._renames.follow(scene)
        self._unread = False  # Again: what `follow` wrote is about to be read.
        self.timed = bool(frame_range(scene))
        if not self.timed:
            self.frames.clear()
        settings = scene.sightline_view
        self._extras = _extras_shown(settings, bool(self.frames.result) or self.frames.running)
        self._extras |= self._requested or frozenset()
        if settings.live or self._requested is not None:
            self._reading.start(self.reader.read(scene, ReadOptions()))

    def _take(self, snapshot: Snapshot) -> None:
        last, self._last_read = self._last_read, snapshot
        if last and last.frames[0].number == snapshot.frames[0].number and last != snapshot:
            self._note_other_level()  # Such as a new name, of which Blender's updates say nothing.
        self.error, self.outdated = "", False
        self.live.take(snapshot, self._extras)

    def _deliver(self, scene: Any) -> None:
        then, self._then = self._then, None
        if self.live.rule_error and not frame_range(scene):
            raise SightlineError(self.live.rule_error)
        result = self.report(scene)
        self.notice = then(result) if then and result else "The level was edited during the bake. Try again."

    def _present(self, scene: Any) -> None:
        self._unshown = False
        if self.result and self.overall:
            self.display.update(scene, self.result, self.overall, self.reader)


def _is_edit(update: Any) -> bool:
    """A change of selection updates the scene and nothing else."""
    if isinstance(update.id, bpy.types.Object):
        return bool(update.is_updated_transform or update.is_updated_geometry)
    return isinstance(update.id, bpy.types.Action | bpy.types.Collection)


def _extras_shown(settings: Any, has_frames: bool) -> frozenset[str]:
    wanted = {
        "exposure": settings.floor in ("exposure", "count", "heard"),
        "sightlines": settings.show_lanes or settings.floor == "openness",
        "checks": not has_frames,
    }
    return frozenset(name for name, shown in wanted.items() if shown)
