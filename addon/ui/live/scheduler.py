"""Keeps one session for each scene that has markers, and drives it from Blender's handlers and a timer.

A scene without markers has no session and no timer, and nothing heavy is imported for it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app import handlers, timers

from ...core.errors import SightlineError
from ...core.settings.table import MARKER_ROLES
from ...scene.files.loading import config_path
from ...scene.properties import groups
from ...scene.properties.imported import has_imported, restore_whole_numbers
from ...scene.properties.values import metres_per_unit, role_of
from ..drawing.options import sections_shown
from ..registry import persistent
from . import blender_jobs
from .status import range_status

if TYPE_CHECKING:
    from .session import Session

# Seconds. The timer ticks fast for a moment after a change, so that the next step of a drag is drawn with no lag.
EAGER_FOR = 0.5
BUSY_INTERVAL, IDLE_INTERVAL, PROGRESS_INTERVAL, WAITING_INTERVAL = 0.001, 0.5, 0.25, 0.1


class _State:
    """The scheduler's sessions and timings. Scenes are keyed by `session_uid`, which survives undo and renaming."""

    def __init__(self) -> None:
        self.sessions: dict[int, Session] = {}
        self.polled: dict[int, object] = {}
        self.scanned: set[int] = set()
        self.idle = self.waiting = False
        self.changed_at = self.ticked_at = 0.0
        # Seconds of work since the viewport was last asked to redraw, and that Blender took between two ticks.
        self.unseen_work = self.blender_time = self.longest_blender_time = 0.0


_state = _State()
# Each is called with the scene's session after each step.
watchers: list[Callable[["Session"], None]] = []


def existing_session(scene: Any) -> "Session | None":
    return _state.sessions.get(scene.session_uid) if scene else None


def session_of(scene: Any) -> "Session":
    """The scene's session, which is made if there is none. Also wakes the timer."""
    from .session import Session

    if scene.session_uid not in _state.sessions:
        _state.sessions[scene.session_uid] = Session()
    wake()
    return _state.sessions[scene.session_uid]


def refresh(scene: Any) -> None:
    """Has the scene's overlay and lists prepared again. Call it after a change to how things are shown."""
    if blender_jobs.on_other_thread():
        _interrupt(edited=False)
    elif session := existing_session(scene):
        session.note_view()
    _state.scanned.discard(scene.session_uid)
    wake()


def wake() -> None:
    """Starts the timer, or makes an idle one tick at once."""
    _state.changed_at = perf_counter()
    if bpy.app.background or blender_jobs.on_other_thread():  # Timers never run there, and belong to the main thread.
        return
    was_idle, _state.idle = _state.idle, False
    if was_idle and timers.is_registered(_tick):
        timers.unregister(_tick)
    if not timers.is_registered(_tick):
        timers.register(_tick, persistent=True)


def redraw() -> None:
    _state.unseen_work = 0.0
    for area in viewports():
        area.tag_redraw()


def viewports() -> list[Any]:
    return [area for window in _windows() for area in window.screen.areas if area.type == "VIEW_3D"]


def _tick() -> float | None:
    """Steps the sessions, or waits for a job of Blender's. Returns the seconds until the next tick, or None to stop."""
    with blender_jobs.scene_lock:
        interval = WAITING_INTERVAL if blender_jobs.running() else _step_sessions()
    # Asked again, since a job may have started during the step, and changed the frame under it.
    waiting = blender_jobs.running()
    if waiting:
        _interrupt(edited=False)
        _state.ticked_at = 0.0
    if waiting != _state.waiting:
        _state.waiting = waiting
        redraw()
    return WAITING_INTERVAL if waiting else interval


def _interrupt(*, edited: bool) -> None:
    """Tells every session that a job has had the scene. It touches nothing of Blender's, so any thread may call it."""
    for session in tuple(_state.sessions.values()):
        session.note_job(edited=edited)


def _step_sessions() -> float | None:
    """Steps the session of each scene in a window. Returns the seconds until the next tick, or None to stop."""
    sessions, _state.idle = [], False
    _state.blender_time = perf_counter() - _state.ticked_at if _state.ticked_at else 0.0
    _state.longest_blender_time = min(max(_state.blender_time, 0.98 * _state.longest_blender_time), 1.0)
    for window in {window.scene.session_uid: window for window in reversed(_windows())}.values():
        with bpy.context.temp_override(window=window):
            if session := _session_to_run(window.scene):
                sessions.append(session)
                _step(window.scene, session)
    _state.ticked_at = perf_counter() if any(session.busy for session in sessions) else 0.0
    _state.changed_at = max(_state.changed_at, _state.ticked_at)
    if not sessions:
        return None
    _state.idle = perf_counter() - _state.changed_at > EAGER_FOR
    if not _state.idle:
        return BUSY_INTERVAL
    return WAITING_INTERVAL if any(session.catch_up.due for session in sessions) else IDLE_INTERVAL


def _session_to_run(scene: Any) -> "Session | None":
    if not existing_session(scene) and scene.session_uid not in _state.scanned:
        _state.scanned.add(scene.session_uid)
        if _wants_floor(scene) or _has_markers(scene):
            session_of(scene)
    return existing_session(scene)


def _step(scene: Any, session: "Session") -> None:
    blender: Any = bpy
    polled = _polled_inputs(scene)
    if _state.polled.setdefault(scene.session_uid, polled) != polled:
        _state.polled[scene.session_uid] = polled
        session.note_edit()
    blender.context.view_layer.update()  # Timers run before Blender evaluates what the last event changed.
    session.poll_blocks()
    session.poll_drag()
    _poll_catch_up(scene, session)
    if not session.busy or blender_jobs.running():
        return
    before = session.display.every_layer
    started = perf_counter()
    # As long as Blender took, so that a viewport that is slow to draw cannot starve the bake.
    session.step(scene, _state.blender_time)
    _state.unseen_work += perf_counter() - started
    _poll_catch_up(scene, session)
    for watcher in watchers:
        watcher(session)
    drawn_anew = set(map(id, session.display.every_layer)) != set(map(id, before))
    if drawn_anew or not session.busy or _state.unseen_work > max(PROGRESS_INTERVAL, 4 * _state.longest_blender_time):
        redraw()


def _poll_catch_up(scene: Any, session: "Session") -> None:
    before = range_status(session)
    session.poll_catch_up(scene)
    if range_status(session) != before:
        redraw()


def _polled_inputs(scene: Any) -> object:
    """The inputs of a bake that must be polled, since Blender reports no change to them."""
    layer: Any = bpy.context.view_layer
    rate = scene.render.fps, scene.render.fps_base
    return (_config_written(scene), metres_per_unit(scene), rate, layer.name, has_imported(scene))


def _config_written(scene: Any) -> int | None:
    with suppress(OSError, ValueError, SightlineError):
        if path := config_path(scene):
            return path.stat().st_mtime_ns
    return None


def _wants_floor(scene: Any) -> bool:
    """Whether a floor map, the navmesh, the moves, a section, the slicer or the tint is on. Those need no marker."""
    return scene.is_property_set("sightline_view") and (
        scene.sightline_view.floor != "none"
        or scene.sightline_view.show_blocking
        or scene.sightline_view.show_moves
        or scene.sightline_view.use_slice
        or bool(sections_shown(scene.sightline_view))
    )


def _has_markers(scene: Any) -> bool:
    """Whether there is a route, a rule, a config file, imported settings or a marker.

    It looks for markers in the whole file, since one may be inside an instanced collection.
    """
    data: Any = bpy.data
    has_routes = scene.is_property_set("sightline") and len(scene.sightline.routes) + len(scene.sightline.rules) > 0
    return has_routes or has_imported(scene) or _config_written(scene) is not None or any(map(_is_marker, data.objects))


def _is_marker(owner: Any) -> bool:
    return isinstance(owner, bpy.types.Object) and role_of(owner) in MARKER_ROLES


def _windows() -> list[Any]:
    manager: Any = bpy.context.window_manager
    return list(manager.windows) if manager else []


def _scenes_with_sessions() -> Iterator[tuple[Any, "Session"]]:
    data: Any = bpy.data
    return ((scene, session) for scene in data.scenes if (session := existing_session(scene)))


def _on_update(scene: Any, depsgraph: Any, frame_changed: bool = False) -> None:
    if depsgraph is None or depsgraph.mode != "VIEWPORT":
        return
    if blender_jobs.depsgraph_taken():
        # A render ends by putting the frame back. A bake changes what the frames hold.
        _interrupt(edited=blender_jobs.on_other_thread() or not (frame_changed and blender_jobs.rendering()))
        _rescan()
        return
    # An import adds its objects to a collection.
    if not frame_changed and depsgraph.id_type_updated("COLLECTION"):
        for update in depsgraph.updates:
            restore_whole_numbers(update.id.original)
    session = existing_session(scene)
    if session and session.unmarked and not (session.busy or _wants_floor(scene) or _is_in_use(session)):
        del _state.sessions[scene.session_uid]
        _state.scanned.discard(scene.session_uid)
    if session := existing_session(scene):
        session.note_updates(scene, depsgraph, frame_changed)
        wake()
    elif scene.session_uid not in _state.scanned:
        wake()
    elif not frame_changed and any(_may_bring_markers(update.id.original) for update in depsgraph.updates):
        _state.scanned.discard(scene.session_uid)
        wake()


def _is_in_use(session: "Session") -> bool:
    """Whether it shows a way or lists guesses, which a click on one of them would otherwise take away."""
    return bool(session.display.explanation or session.display.listing.guesses.rows)


def _may_bring_markers(changed: Any) -> bool:
    return isinstance(changed, bpy.types.Collection) or _is_marker(changed)


def _on_setting(owner: Any) -> None:
    _state.scanned.clear()
    if blender_jobs.on_other_thread():
        _interrupt(edited=True)
        return
    for scene, session in _scenes_with_sessions():
        if owner == scene or not isinstance(owner, bpy.types.Scene):
            session.note_setting(owner)
    wake()


@persistent
def _after_update(scene: Any, depsgraph: Any = None) -> None:
    _on_update(scene, depsgraph)


@persistent
def _after_frame_change(scene: Any, depsgraph: Any = None) -> None:
    _on_update(scene, depsgraph, frame_changed=True)


@persistent
def _before_playback(scene: Any, _depsgraph: Any = None) -> None:
    if session := existing_session(scene):
        session.note_playback()


@persistent
def _before_undo(*_: object) -> None:
    for session in _state.sessions.values():
        session.release_blender_data()


@persistent
def _after_undo(*_: object) -> None:
    _state.sessions = {scene.session_uid: session for scene, session in _scenes_with_sessions()}
    _state.scanned.clear()
    for session in _state.sessions.values():
        session.note_edit()
    wake()


@persistent
def _before_load(*_: object) -> None:
    for session in _state.sessions.values():
        session.cancel()
    _state.sessions, _state.polled, _state.scanned = {}, {}, set()


@persistent
def _rescan(*_: object) -> None:
    """Has every scene scanned for markers again. Under a new name, a level may have a config file."""
    _state.scanned.clear()
    wake()


_HANDLERS: dict[str, Callable[..., None]] = {
    "depsgraph_update_pre": blender_jobs.wait_for_timer,
    "frame_change_pre": blender_jobs.wait_for_timer,
    "depsgraph_update_post": _after_update,
    "frame_change_post": _after_frame_change,
    "animation_playback_pre": _before_playback,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "load_pre": _before_load,
    "load_post": _rescan,
    "load_post_fail": _rescan,
    "save_post": _rescan,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).append(handler)
    groups.listeners.append(_on_setting)
    wake()


def unregister() -> None:
    if timers.is_registered(_tick):
        timers.unregister(_tick)
    groups.listeners.remove(_on_setting)
    for event, handler in _HANDLERS.items():
        getattr(handlers, event).remove(handler)
    _before_load()
    redraw()
