"""What `test_window` plays while Blender runs its own jobs on other threads."""

import threading
import time
from pathlib import Path

import bpy

from addon.ui.live import blender_jobs
from addon.ui.live.session import Session
from addon.ui.live.status import status
from tests.support.simulation import simulated_wall
from tests.support.stage import Stage


def watched_level(window, frames):
    """A guard and a player. Returns the stage, and a list of each time that the session worked beside a job."""
    stage, clashes, working = Stage(Path.cwd()), [], []
    yield
    stage.floor(20)
    stage.observer("Guard", cone_range=9)
    stage.target("Player", (0, 5, 0))
    stage.scene.frame_end = frames
    stage.scene.sightline.bake.exposure, stage.scene.sightline.bake.sightlines = False, 0
    step, note_updates = Session.step, Session.note_updates

    def watched_step(*arguments, **options):
        working.append(True)
        step(*arguments, **options)
        working.clear()

    def watched_note(*arguments):
        if threading.current_thread() is not threading.main_thread():
            clashes.append("a handler read the job's depsgraph")
        note_updates(*arguments)

    def after_frame(*_):
        if working and threading.current_thread() is not threading.main_thread():
            clashes.append("the job evaluated a frame during a step")

    Session.step, Session.note_updates = watched_step, watched_note
    bpy.app.handlers.frame_change_post.append(after_frame)
    stage.save()
    yield from window.open_tab()
    return stage, clashes


def job_ends(window):
    """Waits for the job that has just been started, and for the session to catch up."""
    started = time.monotonic()
    yield from window.until(lambda: blender_jobs.running() or time.monotonic() > started + 0.5)
    yield from window.until(lambda: not blender_jobs.running())
    yield from window.settle()


def seen(window):
    return {row.target for row in window.session.result.detections() if row.detected}


def simulation_nodes(window):
    stage, clashes = yield from watched_level(window, 6000)
    simulated_wall(stage)
    stage.scene.frame_set(40)
    yield from window.settle()
    assert not seen(window), "a jump to frame 40 has not simulated it"
    bpy.ops.object.simulation_nodes_cache_bake("INVOKE_DEFAULT", selected=True)
    yield from job_ends(window)
    assert not clashes, set(clashes)
    assert seen(window) == {"Player"} and status(window.session) is None


def cloth_during_a_frame_range(window):
    stage, clashes = yield from watched_level(window, 250)
    stage.box("Flag", (5, 5, 2), (6, 6, 3)).modifiers.new("Cloth", "CLOTH")
    stage.scene.sightline.use_frames, stage.scene.sightline.frame_end = True, 1500
    bpy.ops.sightline.export_report("INVOKE_DEFAULT")
    yield from window.press("RET")
    yield from window.until(lambda: window.session.frame_range.reading.progress.share)
    assert window.session.frame_range.reading.running
    bpy.ops.ptcache.bake_all("INVOKE_DEFAULT")
    assert not bpy.ops.sightline.bake.poll()
    yield from job_ends(window)
    assert not clashes, set(clashes)
    assert window.session.notice.startswith("Wrote the report") and status(window.session) is None
    assert len(window.session.range_result.snapshot.frames) == 1500 and stage.scene.frame_current == 1


def a_job_that_starts_during_a_step(window):
    """Calculate to Frame locks the interface from its own thread, so a step can be under way by then."""
    stage, clashes = yield from watched_level(window, 250)
    simulated_wall(stage)
    stage.scene.frame_set(200)
    yield from window.settle()
    advance, place = Session._advance, window.place

    def start_job_first(*arguments, **options):
        Session._advance = advance
        with bpy.context.temp_override(**place):
            bpy.ops.object.simulation_nodes_cache_calculate_to_frame("INVOKE_DEFAULT", selected=True)
        time.sleep(0.3)
        advance(*arguments, **options)

    Session._advance = start_job_first
    bpy.data.objects["Guard"].location.x = 0.1
    yield from window.until(lambda: Session._advance is advance)
    yield from job_ends(window)
    assert not clashes, set(clashes)
    assert seen(window) == {"Player"} and stage.scene.frame_current == 200


def renders(window):
    stage, clashes = yield from watched_level(window, 6)
    scene, guard = stage.scene, bpy.data.objects["Guard"]
    for frame in (1, 6):
        guard.location.x = frame / 10
        guard.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.render.engine, scene.render.resolution_percentage, scene.render.filepath = "CYCLES", 2, "//frame"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.sightline.use_frames, scene.sightline.frame_end = True, 6
    for locked in (False, True):
        scene.render.use_lock_interface = locked
        bpy.ops.sightline.bake()
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        assert status(window.session).text == blender_jobs.WAITING and not bpy.ops.sightline.bake.poll()
        yield from job_ends(window)
        assert status(window.session) is None, "a render is not an edit"

    assert window.session.range_result.timeline

    def narrow_the_cone(*_):
        guard.sightline.cone_range = 1

    bpy.app.handlers.render_post.append(narrow_the_cone)
    bpy.ops.render.render("INVOKE_DEFAULT")
    yield from job_ends(window)
    assert not seen(window) and window.session.range_outdated, "a setting that is written on the render's thread counts"
    yield from window.move(window.pixel_of((0, 0, 0)))  # The render's operator ends only at the next event.
    yield from window.until(lambda: not window.session.range_outdated)
    assert not window.session.range_result.timeline
    assert not clashes, set(clashes)


def placing_during_a_bake(window):
    """Blender itself keeps events from a modal operator while the interface is locked."""
    stage, clashes = yield from watched_level(window, 250)
    stage.box("Flag", (5, 5, 2), (6, 6, 3)).modifiers.new("Cloth", "CLOTH")
    release = threading.Event()
    bpy.app.handlers.frame_change_post.append(lambda *_: blender_jobs.on_other_thread() and release.wait(60))
    bpy.ops.sightline.add_target("INVOKE_DEFAULT", pick=True)
    marker = bpy.context.view_layer.objects.active
    yield from window.move(window.pixel_of((0, 0, 0)))
    bpy.ops.ptcache.bake_all("INVOKE_DEFAULT")
    before = marker.location.copy()
    yield from window.move(window.pixel_of((-2, -2, 0)))
    moved = marker.location != before
    release.set()
    yield from job_ends(window)
    yield from window.move(window.pixel_of((-1, -2, 0)))
    assert not moved and marker.location != before and not clashes
    yield from window.press("ESC")
