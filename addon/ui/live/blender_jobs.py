"""Tells when Blender is running a job, such as a physics bake, a render or an export, on a thread of its own.

Such a job changes the frame and evaluates a depsgraph, often the viewport's, and handlers then run on its thread.
To evaluate or read that depsgraph meanwhile crashes Blender.
"""

import threading
from typing import Any

import bpy

from ..registry import persistent

WAITING = "Waiting for Blender's bake, render or export"
# Seconds that a job is held back at most, so that no fault of ours can hang it.
_LONGEST_HOLD = 30

# The timer holds it while it works. Some jobs lock the interface only from their own thread, once that has started,
# so one can begin just after the timer has looked.
scene_lock = threading.Lock()


def on_other_thread() -> bool:
    return threading.get_ident() != threading.main_thread().ident


def depsgraph_taken() -> bool:
    """Whether a job may be evaluating the viewport's depsgraph. All that do so lock the interface."""
    managers = getattr(bpy.data, "window_managers", ())  # There is no data while Blender starts.
    return on_other_thread() or any(manager.is_interface_locked for manager in managers)


def rendering() -> bool:
    """Whether a render or a texture bake is running. Those have their own depsgraph, and may leave the interface on."""
    app: Any = bpy.app
    return bool(app.is_job_running("RENDER") or app.is_job_running("OBJECT_BAKE"))


def running() -> bool:
    """Whether any job is using the scene, so that it must not be evaluated, read or stepped through."""
    return depsgraph_taken() or rendering()


@persistent
def wait_for_timer(*_: object) -> None:
    """Holds a job back until the timer's slice of work is over. It is the handler for before an evaluation."""
    if on_other_thread() and scene_lock.acquire(timeout=_LONGEST_HOLD):
        scene_lock.release()
