"""What `test_window` plays inside a real Blender."""

import json
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

from addon import extension
from addon.ui import panels
from addon.ui.drawing.palette import DEFAULTS
from addon.ui.live import scheduler
from addon.ui.live.catch_up import PAUSE
from addon.ui.live.status import status
from addon.ui.operators.handles import active_handles
from addon.ui.panels.widgets import Panel
from addon.ui.viewport import camera
from tests.support.stage import Stage

# Where the tab's first buttons are: the share of the sidebar's width, and pixels from its top.
ADD_OBSERVER, ADD_TARGET, EXPORT_REPORT, FIRST_RESULT = (0.2, 49), (0.6, 49), (0.2, 98), (0.5, 293)
EXPORT_FOR_ENGINE = (0.7, 98)
SHOW_PLAYABLE_FLOOR, ADD_PLAYER_START, HOW_TO_GET_HERE = (0.5, 172), (0.5, 172), (0.5, 392)
CONE_RANGE = (0.6, 327)


def new_level():
    stage = Stage(Path.cwd())
    stage.floor(30)
    stage.box("Wall", (1.5, 3, 0), (9, 3.2, 3))
    return stage


def add_window(owner):
    """Gives an object a see-through material, and so the level a guess and a warning."""
    glass = bpy.data.materials.new("Pane")
    glass.use_nodes = True
    glass.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.1
    owner.data.materials.append(glass)


def open_level(window):
    bpy.ops.wm.open_mainfile(filepath="level.blend")
    yield
    # They are slow to draw without a GPU.
    bpy.context.preferences.system.viewport_aa = "OFF"
    window.space.overlay.show_floor = window.space.overlay.show_axis_x = window.space.overlay.show_axis_y = False
    view = window.space.region_3d
    view.view_location, view.view_distance, view.view_rotation = (2, 2, 0), 28, Euler((0.7, 0, 0)).to_quaternion()
    yield from window.open_tab()


def seen(window):
    return {row.target for row in window.session.result.detections() if row.detected}


def shows(window, point, ink):
    x, y = map(round, window.pixel_of(point))
    colour = np.median(window.screen()[y - 2 : y + 3, x - 2 : x + 3], axis=(0, 1))
    return np.allclose(colour / colour.max(), np.divide(DEFAULTS[ink], max(DEFAULTS[ink])), atol=0.2)


def undo(window, **modifiers):
    yield from window.press("Z", ctrl=True, **modifiers)
    yield from window.settle()


def first_five_minutes(window):
    stage = new_level()
    yield
    stage.save()
    yield from open_level(window)
    assert window.session is None and not bpy.app.timers.is_registered(scheduler._tick), (
        "an unmarked level costs nothing"
    )

    yield from window.click(window.in_sidebar(*ADD_OBSERVER))
    yield from window.drag(window.pixel_of((0, -3, 0)), window.pixel_of((0, 2, 0)))
    yield from window.click(window.in_sidebar(*ADD_TARGET))
    yield from window.click(window.pixel_of((-2, 5, 0)))
    yield from window.settle()
    chest = (-2, 5, 1.1)
    assert np.allclose(bpy.data.objects["Guard"].location, (0, -3, 0), atol=0.1)
    assert seen(window) == {"Target"} and shows(window, chest, "cone")

    yield from window.click(window.in_sidebar(*EXPORT_REPORT))
    yield from window.press("RET")
    yield from window.until(Path("level-report/report.json").exists)
    assert json.loads(Path("level-report/report.json").read_text())["detections"][0]["detected"]

    # An export for an engine keeps the selection, and is no step to undo.
    selected = bpy.context.selected_objects[:]
    yield from window.click(window.in_sidebar(*EXPORT_FOR_ENGINE))
    yield from window.press("RET")
    yield from window.until(Path("level-export/level.glb").exists)
    assert bpy.context.selected_objects[:] == selected
    yield from undo(window)
    assert "Target" not in bpy.data.objects
    yield from undo(window, shift=True)

    # Dragging the guard behind the wall changes the answer while the drag is still going on.
    yield from window.click(window.pixel_of((0, -3, 1.3)))
    yield from window.until(lambda: bpy.context.view_layer.objects.active.name == "Guard")
    yield from window.move(window.pixel_of((0, -3, 0)))
    yield from window.press("G")
    yield from window.move(window.pixel_of((7, 1.5, 0)), steps=3)
    yield from window.settle()
    assert not seen(window) and shows(window, chest, "undetected")
    yield from window.press("LEFTMOUSE")
    yield from undo(window)
    assert seen(window) == {"Target"} and shows(window, chest, "cone")

    # The handle for the angle narrows the cone until it misses.
    handle = next(each for each in active_handles(bpy.context) if (each.setting, each.side) == ("angle", -1))
    yield from window.drag(window.pixel_of(handle.place), window.pixel_of((-0.7, 5, 1.6)))
    yield from window.settle()
    assert abs(bpy.data.objects["Guard"].sightline.cone_angle - 10) < 3
    assert not seen(window) and shows(window, chest, "undetected")
    yield from undo(window)
    assert bpy.data.objects["Guard"].sightline.cone_angle == 90 and shows(window, chest, "cone")
    yield from undo(window, shift=True)
    assert not seen(window)
    yield from undo(window)

    extension.unregister()
    yield from window.settle()
    assert not shows(window, chest, "cone"), "disabling the extension takes the drawing away"
    extension.register()
    yield from window.settle()
    assert shows(window, chest, "cone")


def asking_why(window):
    stage = new_level()
    yield
    stage.observer("Guard", cone_range=9, cone_angle=120, hearing_range=6)
    stage.target("Player", (-2, 5, 0))
    stage.target("Lurker", (4, 5, 0))
    stage.target("Stray", (60, 0, 0), running=True)
    stage.save()
    yield from open_level(window)
    assert shows(window, (-2, 5, 1.1), "cone"), "a file with markers draws them with no click"
    view = window.space.region_3d
    yield from window.click(window.in_sidebar(*FIRST_RESULT))
    yield from window.settle()
    assert window.session.display.focus.names == ("Guard", "cone", "Player") and view.view_distance < 20
    yield from window.press("ESC")
    assert window.session.display.focus is None

    before = view.view_matrix.copy(), window.space.lens
    bpy.context.view_layer.objects.active = bpy.data.objects["Guard"]
    bpy.ops.sightline.look_through()
    bpy.data.objects["Guard"].location.x = -1
    yield from window.settle()
    assert np.allclose(view.view_matrix.inverted().translation, (-1, 0, 1.6), atol=1e-3)
    assert shows(window, (-2, 5, 1.1), "cone")
    yield from window.press("ESC")
    yield from window.settle()
    assert not camera.looking_through() and (view.view_matrix, window.space.lens) == before

    settings = bpy.context.scene.sightline
    settings.use_frames, settings.frame_end = True, 40_000
    bpy.ops.sightline.bake("INVOKE_DEFAULT")
    yield from window.until(lambda: window.session.frame_range.reading.progress.share and window.session.activity)
    yield from window.press("ESC")
    assert not window.session.frame_range.running and not window.session.range_result
    assert bpy.context.scene.frame_current == 1

    # Every panel draws, open, with something in it. A fault in one prints a traceback, which fails the run.
    settings.frame_end = 3
    bpy.ops.sightline.add_route(start="Player", end="Lurker")
    bpy.ops.sightline.add_rule(start="Guard", end="Player")
    bpy.ops.sightline.add_rule(expect="reachable", start="Guard", end="Player")
    bpy.ops.sightline.accept_baseline()
    bpy.data.objects.remove(bpy.data.objects["Wall"])
    bpy.ops.sightline.compare_baseline()
    bpy.context.scene.sightline_view.floor, bpy.context.scene.sightline_view.show_lanes = "watched", True
    add_window(bpy.data.objects["Floor"])
    closed, drawn = {panel for panel in panels.CLASSES if issubclass(panel, Panel)}, set()
    twins = [add_open_twin(panel, drawn) for panel in closed]
    for name in ("Guard", "Player", "Floor"):
        bpy.context.view_layer.objects.active = bpy.data.objects[name]
        yield from window.settle()
    assert drawn == closed, closed - drawn

    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield from window.settle()
    assert window.session is None
    for twin in twins:
        bpy.utils.unregister_class(twin)


def where_the_player_goes(window):
    stage = new_level()
    yield
    stage.box("Crate", (-6, -4, 0), (-3, -1, 0.9))
    stage.save()
    yield from open_level(window)
    yield from window.click(window.in_sidebar(*SHOW_PLAYABLE_FLOOR))
    yield from window.settle()
    assert window.session.floor_guessed and window.session.display.picture.legend.swatches

    yield from window.click(window.in_sidebar(*ADD_PLAYER_START))
    yield from window.settle()
    assert bpy.context.object.name == "Player Start" and not window.session.floor_guessed
    yield from undo(window)
    assert "Player Start" not in bpy.data.objects and window.session.floor_guessed
    yield from undo(window, shift=True)
    bpy.data.objects["Player Start"].location = (4, -2, 0)
    bpy.context.view_layer.objects.active = None
    yield from window.settle()

    before = window.space.region_3d.view_matrix.copy()
    yield from window.click(window.in_sidebar(*HOW_TO_GET_HERE))
    assert "SIGHTLINE_OT_show_way" in bpy.context.window.modal_operators
    yield from window.press("ESC")
    yield from window.click(window.pixel_of((0, -8, 0)))
    assert window.session.display.focus is None, "Esc ends the picking"
    bpy.context.view_layer.objects.active = None
    yield from window.settle()
    yield from window.click(window.in_sidebar(*HOW_TO_GET_HERE))
    yield from window.click(window.pixel_of((-4.5, -2, 0.9)))
    yield from window.settle()
    way = window.session.display.explanation.way
    assert [move.kind for move in way.moves] == ["jump"] and np.allclose(way.end, (-4.5, -2, 0.9), atol=0.1)
    assert window.space.region_3d.view_matrix == before
    bpy.ops.sightline.frame_way(move=1)
    assert window.space.region_3d.view_distance < 15
    yield from window.press("ESC")
    assert window.session.display.focus is None


def playing(window):
    stage = new_level()
    yield
    guard = stage.observer("Guard", cone_range=9)
    for frame, x in ((1, 0), (20, -4)):
        guard.location.x = x
        guard.keyframe_insert("location", frame=frame)
    stage.target("Lurker", (4, 5, 0))
    stage.scene.sightline.use_frames, stage.scene.sightline.frame_end = True, 20
    walls = bpy.data.collections.new("Walls")
    stage.scene.collection.children.link(walls)
    stage.scene.collection.objects.unlink(bpy.data.objects["Wall"])
    walls.objects.link(bpy.data.objects["Wall"])
    stage.scene.view_layers.new("Open").layer_collection.children["Walls"].exclude = True
    stage.save()
    yield from open_level(window)
    yield from window.move(window.pixel_of((0, -3, 0)))
    for _ in range(2):
        yield from window.press("SPACE")
        yield from window.until(lambda: bpy.context.scene.frame_current > 2)
        yield from window.press("SPACE")
        yield from window.settle()
        assert window.session.range_result and not window.session.range_outdated, "playing is not an edit"

    bpy.context.scene.frame_set(1)
    yield from window.settle()
    assert not seen(window)
    before = window.session.range_result
    bpy.context.window.view_layer = bpy.context.scene.view_layers["Open"]
    yield from window.until(lambda: seen(window) == {"Lurker"})
    assert window.session.range_outdated
    yield from window.settle()
    assert not before.timeline and window.session.range_result.timeline


def catching_up(window):
    """A pacing guard, a wall that hides the player from it, and a rule that says so."""
    stage = new_level()
    yield
    guard = stage.observer("Guard", cone_range=9)
    for frame, x in ((20, 6), (1, 4)):
        guard.location.x = x
        guard.keyframe_insert("location", frame=frame)
    stage.target("Lurker", (5, 5, 0))
    stage.scene.sightline.use_frames, stage.scene.sightline.frame_end = True, 20
    bpy.ops.sightline.add_rule(expect="hidden", start="Guard", end="Lurker")
    stage.save()
    yield from open_level(window)
    session, scene, visits = window.session, bpy.context.scene, []
    assert session.range_result.rules[0].passed and not bpy.data.is_dirty
    bpy.app.handlers.frame_change_post.append(lambda scene, *_: visits.append(scene.frame_current))

    def rest():
        deadline = time.monotonic() + 2 * PAUSE
        yield from window.until(lambda: time.monotonic() > deadline)
        yield from window.settle()

    def drag(name, start, end):
        yield from window.click(window.pixel_of(start))
        yield from window.until(lambda: bpy.context.object and bpy.context.object.name == name)
        yield from window.press("G")
        yield from window.move(window.pixel_of(end), steps=3)

    # However long the hand rests in a drag, no other frame is visited.
    yield from drag("Wall", (8, 3, 1), (-4, 3, 1))
    yield from rest()
    assert seen(window) == {"Lurker"} and not visits
    assert session.is_stale("rules") and status(session).text == "Frames out of date: waiting for Move to end"
    yield from window.press("LEFTMOUSE")
    yield from window.until(lambda: not session.range_outdated)
    assert not session.range_result.rules[0].passed and scene.frame_current == 1
    visits.clear()
    yield from rest()
    assert not visits and status(session) is None

    # One undo takes back the drag, and it can be redone after the bake.
    yield from undo(window)
    assert session.range_result.rules[0].passed and bpy.data.objects["Wall"].location.x == 5.25
    yield from undo(window, shift=True)
    assert not session.range_result.rules[0].passed

    # A move that is not keyed yet outlasts the bake, as does a number that is half typed.
    yield from drag("Guard", (4, 0, 1.3), (4, -2, 1.3))
    yield from window.press("LEFTMOUSE")
    guard = bpy.data.objects["Guard"]
    moved = guard.location.copy()
    yield from window.settle()
    yield from window.click(window.in_sidebar(*CONE_RANGE))
    yield from window.send("ONE", "PRESS", unicode="1")
    visits.clear()
    bpy.data.objects["Lurker"].location.y = 6
    yield from window.until(lambda: visits and not session.range_outdated)
    yield from window.send("TWO", "PRESS", unicode="2")
    yield from window.press("RET")
    yield from window.settle()
    assert guard.sightline.cone_range == 12 and guard.location == moved and moved.y < -1

    yield from window.move(window.pixel_of((0, -3, 0)))
    yield from window.press("SPACE")
    bpy.data.objects["Lurker"].location.y = 14
    yield from window.until(lambda: session.catch_up.obstacle == "playback to stop")
    assert session.range_outdated and not session.frame_range.running
    yield from window.press("SPACE")
    yield from window.settle()
    assert session.range_result.rules[0].passed and status(session) is None


def live_off(window):
    stage = new_level()
    yield
    stage.observer("Guard", cone_range=9, cone_angle=120)
    stage.target("Lurker", (4, 5, 0))
    stage.save()
    yield from open_level(window)
    bpy.context.scene.sightline_view.live = False
    bpy.ops.sightline.bake("INVOKE_DEFAULT")
    yield from window.settle()
    assert status(window.session) is None and not seen(window)

    bpy.data.objects["Wall"].name = "UCX_Wall"
    yield from window.settle()
    assert status(window.session).text.startswith("Out of date") and not seen(window)
    yield from window.click(window.in_sidebar(*EXPORT_REPORT))
    yield from window.press("RET")
    yield from window.until(Path("level-report/report.json").exists)
    yield from window.settle()
    assert status(window.session) is None and seen(window) == {"Lurker"}


def add_open_twin(panel, drawn):
    """Blender cannot be told to open a panel. The twin notes in `drawn` that it has been drawn."""

    def draw(self, context):
        panel.draw(self, context)
        drawn.add(panel)

    members = {name: value for name, value in vars(panel).items() if name not in ("bl_rna", "bl_parent_id")}
    members |= {"bl_options": set(), "draw": draw, "poll": classmethod(lambda _, context: panel.poll(context))}
    twin = type(f"{panel.__name__}_open", panel.__bases__, members)
    bpy.utils.register_class(twin)
    return twin
