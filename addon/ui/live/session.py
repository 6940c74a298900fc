"""Reads, bakes and shows one scene as it is edited. The architecture page describes a session's life cycle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import SightlineError
from ...core.progress import Work
from ...core.result import Result
from ...core.stages import STAGES
from ...rays.backend import fallback
from ...report.baseline.compare import Comparison
from ...report.floor_maps import BASELINE, FLOOR_MAPS, with_floor_change
from ...scene.properties.imported import adopt_imported
from ...scene.properties.values import metres_per_unit, newer_format
from ...scene.reader import ReadOptions, SceneReader
from ...scene.skipped_faces import SkippedFaces
from .. import errors
from ..drawing.options import DisplayOptions, Focus, sections_shown
from . import blender_jobs
from .display import Compared
from .job import FIRST_ANSWER, Job, after
from .renames import Renames
from .revisions import is_edit, is_scene_only
from .state import Read, SessionState
from .unreported import FrameUpdates, PolledBlocks

# Seconds of baking between two looks at the user's input. A floor map gets longer, so that it keeps up with a drag.
DRAG_SLICE, SLICE, MAP_SLICE, LONGEST_SLICE = 0.016, 0.025, 0.08, 0.5


class Session(SessionState):
    """Keeps one scene's state up to date. Handlers only tell it what happened; `step` does the work."""

    # Whether any session is at work. Scenes can share objects, so the updates that one sets off may reach another.
    _working = False

    def __init__(self) -> None:
        super().__init__(Job(self._take))
        self._skipped_faces: SkippedFaces | None = None
        self._renames = Renames()
        self.caster_fallback = fallback()
        self._frame_updates, self._blocks = FrameUpdates(), PolledBlocks()
        # What waits for a whole bake, and the revision at which the last of it asked.
        self._requests: list[Callable[[Result], str]] = []
        self._requested_at = 0
        # The optional stages of a bake of the current frame that runs even with Live off, until it ends.
        self._forced: frozenset[str] | None = None
        # The stages that the running read is baked without; None if it only checks whether the level has changed.
        self._skip: frozenset[str] | None = None
        self._frame: int | None = None
        self._visiting_frames = self._playback_started = False

    # What happened.

    def note_updates(self, scene: Any, depsgraph: Any, frame_changed: bool) -> None:
        """Records a depsgraph's updates as an edit, a change of view, or something that only a read can tell."""
        self.frame_range.reader.note_updates(depsgraph)
        if self._working and frame_changed:
            self._frame_updates.learn(depsgraph)
        if not self._reader.note_updates(depsgraph) or self._working:
            return
        # As playback starts, Blender updates all that is animated, though nothing was edited.
        if self._playback_started:
            self.note_view()
        elif frame_changed or self._frame not in (None, scene.frame_current):
            at_stake = self.frame_range.running or (self.range_result and not self.range_outdated)
            if at_stake and self._frame_updates.include_edit(depsgraph):
                self.note_edit()
            self.note_view()
        elif any(map(is_edit, depsgraph.updates)):
            self.note_edit()
        else:
            self._revisions.note_update(scene.frame_current, is_scene_only(depsgraph))
        self._frame, self._playback_started = scene.frame_current, False

    def note_job(self, *, edited: bool) -> None:
        """Records that a job of Blender's has the scene, so that updates go unseen. Any thread may call it."""
        self._interrupted = True
        if edited:
            self._edited_by_job = True

    def poll_blocks(self, *, at_once: bool = False) -> None:
        """Looks for edits to keys and materials that Blender has not reported. Unless `at_once`, only now and then."""
        if not (at_once or self._blocks.due):
            return
        for block, evaluated in self._blocks.poll(bpy.context.evaluated_depsgraph_get()):
            self.note_setting(block)
            if block.id_type == "ACTION" and not evaluated:  # The reader cannot tell which objects that moves.
                self._forget_scene()

    def poll_drag(self) -> None:
        """Ends a drag once the hand has rested."""
        if self.display.drag.has_stopped and self._revisions.handled == self._revisions.latest:
            self.display.end_drag()
        if self._patrols.poll_drag():
            self.note_view()

    def poll_catch_up(self, scene: Any) -> None:
        """Starts, holds back or drops the bake of the frame range in the background. Only the timer calls it."""
        bake, catch_up, edited = self.frame_range, self.catch_up, self._revisions.edited
        allowed = scene.sightline_view.live and self.has_frame_range and not (self.error or self._requests)
        if bake.unasked and (bake.started_at < edited or not allowed):
            bake.stop()
        if catch_up.declined_at < edited:
            bake.error = ""
        shown = self._range_stages_shown(scene)
        whole = bake.result and not self.range_outdated and shown <= bake.result.answers.keys()
        catch_up.poll(edited, scene.frame_current_final, behind=allowed and not whole)
        if catch_up.due and catch_up.at_rest and not (bake.running or self.busy):
            with self._apart_from_current_frame():
                self.start_frame_range(scene, unasked=True)

    def note_playback(self) -> None:
        self._playback_started = True

    def note_setting(self, owner: Any) -> None:
        """Records that a setting of an object, material, collection or scene was written."""
        self._reader.note_change(owner)
        if self._visiting_frames:  # A script's handler writes it in each frame, as a key would.
            self.frame_range.reader.note_change(owner)
        else:
            self.note_edit()

    def note_edit(self) -> None:
        self._revisions.note_edit()
        self.notice = ""

    def note_view(self) -> None:
        """Records a change that leaves the level as it is: to the frame, or to what is shown."""
        self._revisions.note_view()

    def release_blender_data(self) -> None:
        """Drops all that refers to Blender's data, which an undo or a load is about to free."""
        self.frame_range.reading.stop()
        self._forget_scene()

    # What to do.

    def focus_on(self, scene: Any, focus: Focus | None) -> None:
        self.display.focus = focus
        self._present(scene)

    def show_comparison(self, comparison: Comparison, result: Result) -> None:
        self.display.compared = Compared(comparison, with_floor_change(result, comparison), self._revisions.latest)

    def start_frame_range(self, scene: Any, *, unasked: bool = False) -> None:
        """Starts the bake of the frames in force, if there is a range. Only a request gets what is not on show."""
        if frames := self._frames(scene):
            self.poll_blocks(at_once=True)
            self._frame_updates = FrameUpdates()
            skip = () if self._requests else tuple(STAGES.keys() - self._range_stages_shown(scene))
            self.frame_range.start(scene, frames, self._revisions.latest, skip, unasked=unasked)

    def bake_current_frame(self) -> None:
        """Has the timer bake the current frame, even with Live off."""
        self._force(frozenset())

    def request(self, scene: Any, then: Callable[[Result], str]) -> None:
        """Starts the bake that the command line would give. `then` gets its result, and returns the `notice`.

        Every frame is read anew, since Blender does not report every edit.
        """
        self._force(frozenset() if self._frames(scene) else frozenset(STAGES))
        self.frame_range.stop()
        self._requests.append(then)
        self._requested_at, self.notice = self._revisions.latest, ""

    def finish(self, scene: Any) -> None:
        """Does all that there is to do, without the timer. Raises what the panel would show."""
        _refuse_during_job()
        self.poll_blocks(at_once=True)
        self._step_while(scene, lambda: self.busy)

    def now(self, scene: Any) -> Result:
        """The current frame's result. If that may be out of date, it bakes first and waits."""
        current = self.current_frame.revision == self._revisions.latest and self.result and not self.result.pending
        if bpy.app.background or not current or not self._stages_shown(scene) <= self._answered():
            self._force(frozenset())
            self._step_while(scene, lambda: self._forced is not None)
        assert self.result
        return self.result

    def fresh_floor_map(self, scene: Any) -> tuple[Result, DisplayOptions]:
        """The bake that the chosen floor map comes from, brought up to date, and the display options."""
        if FLOOR_MAPS[scene.sightline_view.floor].over_time:
            self.request(scene, lambda _: "")
            self.finish(scene)
            result = self.overall_result
        else:
            result = self.now(scene)
        assert result
        self._present(scene)
        return result, self.display.options

    @contextmanager
    def visiting_frames(self, scene: Any) -> Iterator[range | None]:
        """Lets another reader go through the frames without that counting as an edit. Yields the range in force."""
        _refuse_during_job()
        with self._own_updates():
            self._visiting_frames = True
            try:
                yield self._frames(scene)
            finally:
                self._visiting_frames = False

    def cancel(self) -> None:
        """Stops all work. The frame range is not baked again unasked until the next edit."""
        self._stop()
        self.catch_up.decline(self._revisions.latest)

    def step(self, scene: Any, seconds: float = LONGEST_SLICE, *, watched: bool = True) -> None:
        """Works for about this long, or for the usual slice if that is longer.

        If the viewport is `watched` between steps, the first after an edit ends once it has new colours and shapes.
        """
        has_map = scene.sightline_view.floor in FLOOR_MAPS
        usual = MAP_SLICE if has_map else DRAG_SLICE if self.display.drag.under_way else SLICE
        with self._own_updates():
            try:
                self._advance(scene, min(max(seconds, usual), LONGEST_SLICE), may_hurry=watched and not has_map)
            except Exception as error:
                self._stop()
                self.display.drawing.stop()
                self.current_frame.forget()
                self.error, self.display.revision = errors.sentence(error), self._revisions.latest

    def _stop(self) -> None:
        if self._reading.running or self._revisions.handled < self._revisions.latest:
            self._revisions.skip_read()
        self._reading.stop()
        self.current_frame.job.stop()
        self.frame_range.stop()
        self._forced, self._requests = None, []

    def _force(self, stages: frozenset[str]) -> None:
        """Has the current frame baked from a new read, which also catches what a script changed unreported."""
        _refuse_during_job()
        layer: Any = bpy.context.view_layer
        layer.update()
        self.poll_blocks(at_once=True)
        self._forget_scene()
        self.current_frame.forget()
        self.error, self._forced = "", stages | (self._forced or frozenset())
        self.note_view()

    def _forget_scene(self) -> None:
        """Makes the next read start from nothing."""
        self._reading.stop()
        self._reader, self._skipped_faces = SceneReader(), None

    def _frames(self, scene: Any) -> range | None:
        """The frame range in force: the config file's, or else the panel's, which an import may just have brought."""
        if message := newer_format(scene):
            raise SightlineError(message)
        adopt_imported(scene)
        return self._reader.frame_range(scene)

    def _recover_from_job(self, scene: Any) -> None:
        """Reads everything again after a job of Blender's, and starts over with a frame range that it cut short."""
        edited, self._interrupted, self._edited_by_job = self._edited_by_job, False, False
        self._forget_scene()
        self.note_view()
        if edited:
            self.note_edit()
        if self.frame_range.reading.running or (edited and self.frame_range.running):
            self.frame_range.stop()
            if not self.frame_range.unasked:
                self.start_frame_range(scene)

    def _step_while(self, scene: Any, unfinished: Callable[[], bool]) -> None:
        try:
            self.display.end_drag()
            self.step(scene, watched=False)
            while unfinished():
                _refuse_during_job()
                self.step(scene, watched=False)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if self.error:
            raise SightlineError(self.error)

    @contextmanager
    def _own_updates(self) -> Iterator[None]:
        """Flushes the user's pending updates, then ignores those that reading itself sets off."""
        _flush_updates()
        Session._working = True
        try:
            yield
            _flush_updates()
        finally:
            Session._working = False

    @contextmanager
    def _apart_from_current_frame(self) -> Iterator[None]:
        """Keeps a fault in the background from taking the current frame's picture away, and from being met again."""
        try:
            yield
        except Exception as error:
            self.frame_range.stop()
            self.frame_range.error = errors.sentence(error)
            self.catch_up.decline(self._revisions.latest)

    def _advance(self, scene: Any, seconds: float, *, may_hurry: bool) -> None:
        if self._interrupted:
            self._recover_from_job(scene)
        if self._revisions.handled < self._revisions.latest:
            self._start_reading(scene)
        shown = self.result, self.range_result, self.display.compared
        self._advance_reading(seconds)
        if self.frame_range.reading.running and self.frame_range.started_at < self._revisions.edited:
            self.frame_range.stop()  # Its frames would not all be of one level.
        if self._reading.running:
            return
        if hurried := may_hurry and self.current_frame.sight_is_enough:
            seconds = 0.0
            self.display.drag.note_step()
        if self.current_frame.job.running:
            self.current_frame.advance(seconds)
        elif self.frame_range.running and not self.frame_range.unasked:
            self._advance_frame_range(seconds)
        elif self.frame_range.running and self._may_catch_up():
            with self._apart_from_current_frame():
                self._advance_frame_range(seconds)
        if self._key_patrols(scene):
            return
        if not self.current_frame.job.running:
            self._forced = None
        if self._requests and not self.baking and not blender_jobs.running():
            self._answer(scene)
        changed = shown != (self.result, self.range_result, self.display.compared)
        if changed or self.display.revision < self._revisions.latest:
            self._present(scene, hurried=hurried)
        self.display.draw(seconds if hurried or self.display.drag.under_way else max(seconds, FIRST_ANSWER))

    def _may_catch_up(self) -> bool:
        """Whether the user is at rest, and the current frame is drawn in full."""
        drawn = self.display.revision == self._revisions.latest and not self.display.drawing.running
        return self.catch_up.at_rest and drawn and self._forced is None

    def _key_patrols(self, scene: Any) -> bool:
        """Brings the patrols' keys in step, as soon as the bake has their walks. True if that was an edit."""
        result, asked = self.result, self._forced is not None
        current = result and self.current_frame.revision == self._revisions.latest and "patrols" not in result.pending
        if not (result and current and (asked or scene.sightline_view.live)):
            return False
        if keyed := self._patrols.follow(scene, self.patrol_finder, result, self._revisions.latest, asked=asked):
            self._note_own_edit()
        return keyed

    def _note_own_edit(self) -> None:
        """Records an edit that the session made, whose updates it would otherwise take for those of reading."""
        _flush_updates()
        self.poll_blocks(at_once=True)
        self.note_edit()

    def _advance_reading(self, seconds: float) -> None:
        try:
            self._reading.advance(after(max(seconds, FIRST_ANSWER)))
        except SightlineError:
            if self._skip is not None:
                raise
            # Nobody asked for a bake, and with Live off nothing would take the message away again.
            self._reading.stop()
            self.note_edit()

    def _advance_frame_range(self, seconds: float) -> None:
        earlier, self._visiting_frames = self.range_result, True
        try:
            self.frame_range.advance(seconds)
        finally:
            self._visiting_frames = False
        # An equal snapshot is kept, so a new one shows an edit, even one that Blender did not report.
        if earlier and self.range_result and earlier.as_read is not self.range_result.as_read:
            self._revisions.note_found_edit(self.frame_range.revision)

    def _start_reading(self, scene: Any) -> None:
        wanted = scene.sightline_view.live or self._forced is not None
        try:
            self.has_frame_range = bool(self._frames(scene))
        except SightlineError:
            if wanted or newer_format(scene):
                raise
            self.note_edit()  # As for a fault that a read meets with Live off.
        self._renames.follow(scene)
        if self._patrols.upkeep.run(scene, self.patrol_finder):
            self._note_own_edit()
        self._revisions.handled, self._frame = self._revisions.latest, scene.frame_current
        if not self.has_frame_range:
            self.frame_range.clear()
        self._skip = None
        if wanted:
            self._skip = frozenset(STAGES.keys() - self._stages_shown(scene) - (self._forced or frozenset()))
        if self._skip is not None or self._revisions.worth_checking(scene.frame_current):
            self._reading.start(self._read(scene))
        else:
            self._reading.stop()

    def _read(self, scene: Any) -> Work[Read]:
        """Reads the snapshot and, only while the overlay tints them, the meshes that block nothing."""
        settings, scale = scene.sightline_view, metres_per_unit(scene)
        tinted = settings.show_overlay and settings.show_blocking
        faces = self._skipped_faces = (self._skipped_faces or SkippedFaces()) if tinted else None
        snapshot = yield from self._reader.read(scene, ReadOptions())
        return snapshot, (yield from faces.read(self._reader, scale)) if faces else ()

    def _stages_shown(self, scene: Any) -> set[str]:
        """The stages whose answers for the current frame are on show."""
        settings = scene.sightline_view
        shown = set(sections_shown(settings))
        if (kind := FLOOR_MAPS.get(settings.floor)) and not kind.over_time and kind.stage != BASELINE:
            shown |= {kind.stage, kind.rough or kind.stage}
        over_time = self._stages_over_time()
        from_range = self.range_result or self.frame_range.running or (self._requests and self.has_frame_range)
        return shown - over_time if from_range else shown | over_time

    def _range_stages_shown(self, scene: Any) -> set[str]:
        """The stages whose answers for the frame range are on show."""
        kind = FLOOR_MAPS.get(scene.sightline_view.floor)
        return self._stages_over_time() | ({kind.stage} if kind and kind.over_time else set())

    def _stages_over_time(self) -> set[str]:
        fixing = self.display.focus and self.display.focus.kind == "fix"
        return {name for name, stage in STAGES.items() if stage.over_time and (fixing or name != "fixes")}

    def _answered(self) -> set[str]:
        return set(self.result.answers) if self.result else set()

    def _take(self, read: Read) -> None:
        """Hands a finished read to the current frame's bake."""
        snapshot, skipped = read
        if self._revisions.note_read(snapshot):
            self.notice = ""
        self.error = ""
        if self._skip is None:
            if self.current_frame.confirm(snapshot, self._revisions.handled):
                self.display.skipped = skipped
        else:
            self.display.skipped = skipped
            self.current_frame.take(snapshot, self._revisions.handled, self._skip)

    def _answer(self, scene: Any) -> None:
        """Hands each request the result, or first starts the bake of the frame range if there is one."""
        frames = self._frames(scene)
        if frames and self.frame_range.started_at < self._requested_at:
            self.start_frame_range(scene)
            return
        requests, self._requests = self._requests, []
        reading: Job[Any]
        if frames:
            result, reading = None if self.range_outdated else self.range_result, self.frame_range.reading
        elif self.current_frame.rule_error:
            raise SightlineError(self.current_frame.rule_error)
        else:
            result, reading = (
                self.result if not self.outdated and self._answered() >= STAGES.keys() else None,
                self._reading,
            )
        if result:
            result = replace(result, timings={**result.timings, "read": reading.seconds})
            self.notice = ". ".join(filter(None, [then(result) for then in requests]))
        else:
            self.notice = "The level was edited during the bake. Try again."

    def _present(self, scene: Any, *, hurried: bool = False) -> None:
        self.display.revision = self._revisions.latest
        if self.result and self.overall_result:
            self.display.choose_options(scene, self.result.snapshot, self.current_frame.unheard, hurried=hurried)
            follows = scene.sightline_view.live or not self.outdated
            self.display.patrols = self._patrols.shown(scene, self.patrol_finder, self.result, is_current=follows)
            self.display.update(scene, self.result, self.overall_result, self.has_frame_range)


def _flush_updates() -> None:
    """Has Blender evaluate and report now what it would before it next draws any window."""
    context: Any = bpy.context
    context.view_layer.update()
    for window in context.window_manager.windows:
        if window.view_layer != context.view_layer:
            window.view_layer.update()


def _refuse_during_job() -> None:
    if blender_jobs.running():
        raise SightlineError(f"{blender_jobs.WAITING}. Try again when it has finished.")
