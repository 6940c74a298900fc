"""The steps of docs/tutorial.md. `test_tutorial` plays them, and so does `make screenshots`, for the pictures."""

import re
from pathlib import Path

import bpy
import numpy as np

from tests.ui.scenarios import shows
from tests.ui.tutorial_reader import STEPS, Reader

# From a zone's origin to the middle of the front edge of its top.
EDGE = (0, -2, 2.2)


def follow(window):
    steps = (greybox, guard, why, spawn_rule, suggested_fix, teams, patrol, stealth_route, baseline)
    for step, text in zip(steps, STEPS, strict=True):
        reader = Reader(window, text)
        yield from step(reader, window)
        reader.finish()


def pixel_on(window, name, offset):
    return window.pixel_of(np.add(bpy.data.objects[name].matrix_world.translation, offset))


def target_is(window, ink):
    return shows(window, np.add(bpy.data.objects["Target"].location, (0, 0, 0.6)), ink)


def plays(reader, window):
    """Plays the timeline for a moment."""
    scene = bpy.context.scene
    first = scene.frame_current
    yield from window.hover(reader.empty_place())
    yield from window.press("SPACE")
    yield from window.until(lambda: scene.frame_current != first)
    yield from reader.types("SPACE")


def greybox(reader, window):
    window.space.show_region_toolbar = window.space.show_region_tool_header = False
    window.space.overlay.show_text = window.space.show_gizmo_navigate = window.space.overlay.show_cursor = False
    window.space.overlay.show_floor = window.space.overlay.show_axis_x = window.space.overlay.show_axis_y = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    yield from reader.looks_at_the_yard()
    yield from reader.types("A", "DEL")
    for name, *numbers in re.findall(r"\| ([\w ]+) \| ([-\d., ]+) \| ([\d., ]+) \|", reader.text):
        bpy.ops.mesh.primitive_cube_add()
        cube = bpy.context.view_layer.objects.active
        cube.name, cube.location, cube.scale = name, *([float(each) for each in cell.split(",")] for cell in numbers)
    assert len(bpy.data.objects) == 4
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("yard.blend").resolve()))
    yield from window.open_tab()
    yield from reader.sees("Sightline")
    yield from reader.clicks("Show Playable Floor")
    floor = window.session.result.playable
    beside_wall = np.abs(floor.vertices[floor.triangles[floor.playable]][..., :2]).reshape(-1, 2)
    assert floor.guessed and all(shows(window, (0, y, 0), "hearing") for y in (-5.5, 6.3)), "both ends are blue"
    assert not (beside_wall < (0.3, 2)).all(axis=1).any(), "no floor is in the slit"
    yield from reader.takes_picture()
    yield from reader.sees("Floor")
    yield from reader.chooses("Navmesh", "No Map")


def guard(reader, window):
    yield from reader.clicks("Add Observer")
    yield from window.drag(reader.next_place(), pixel_on(window, "Crate", (0, 0, -0.6)))
    yield from reader.clicks("Add Target")
    yield from reader.clicks_at(reader.next_place())
    yield from reader.types("ESC")
    yield from reader.sees("Results", "Seen 57%")
    assert target_is(window, "cone")
    assert {"footprint", "hearing_outline"} <= {name[0] for name in window.session.display.picture.layers}
    yield from reader.takes_picture()


def why(reader, window):
    yield from reader.sees("Stance")
    yield from reader.chooses("Stand", "Crouch")
    assert target_is(window, "undetected")
    yield from reader.sees("Blocked")
    yield from reader.clicks("Guard → Target")
    answer = window.session.display.explanation
    reader.reads("Crate is in the way", answer.sentences[0])
    assert {ray.blocker for ray in answer.rays} == {"Crate"}
    yield from reader.takes_picture("Guards and Stealth")
    yield from reader.types("ESC")
    assert not window.session.display.focus
    yield from reader.looks_at_the_yard()


def spawn_rule(reader, window):
    yield from reader.sees("Map Review")
    yield from reader.clicks("Teams")
    for spawn in ("Red Spawn", "Blue Spawn"):
        yield from reader.clicks(spawn)
        yield from reader.clicks_at(reader.next_place())
    yield from reader.types("ESC")
    assert bpy.context.scene.sightline_view.floor == "arrival"
    yield from reader.clicks_at(pixel_on(window, "Red Spawn", EDGE), shift=True)
    yield from reader.clicks("Gating")
    yield from reader.clicks("Add Rule")
    yield from reader.sees("1 failed", "Hidden")
    yield from reader.clicks("Show Witness")
    (rule,) = window.session.result.rules
    assert all(name in rule.message for name in ("Red Spawn", "Blue Spawn", "Front Wall", "Back Wall"))
    yield from reader.looks_at_the_yard((1, 3, 0), 25, tilt=0.95, turn=1.15)
    yield from reader.takes_picture("Gating")


def suggested_fix(reader, window):
    yield from reader.clicks("Suggest a Fix")
    (fix,) = window.session.result.answers["fixes"].values()
    reader.reads("the rule holds and no floor is cut off", fix.sentence)
    yield from reader.looks_at_the_yard((0, 1.8, 1), 13, tilt=1.1, turn=1.15)
    yield from reader.takes_picture("Gating")
    yield from reader.clicks("Build the Box")
    assert bpy.data.objects["Fix"].type == "MESH"
    yield from reader.sees("1 OK")
    yield from reader.looks_at_the_yard()


def teams(reader, window):
    yield from reader.sees("Teams")
    yield from reader.clicks("Site")
    yield from reader.clicks_at(reader.next_place())
    yield from reader.types("ESC")
    sections = window.session.display.sections
    place, blue, red, _ = sections["arrivals"].rows[0].cells
    assert place == "Site A" and round(red - blue) == 2
    assert 0 < sections["contacts"].rows[0].cells[1] < 1
    yield from reader.sees("Site A", "First Contact")
    yield from reader.takes_picture("Map Review")
    yield from reader.clicks("First Contact")
    yield from reader.clicks("Arrivals")
    yield from reader.chooses("First There", "No Map")


def patrol(reader, window):
    yield from reader.clicks_at(pixel_on(window, "Guard", (0, 0, 1.3)))
    yield from reader.clicks("Lay Patrol")
    yield from window.click(reader.next_place())
    yield from reader.types("RET")
    yield from plays(reader, window)
    (loop,) = window.session.display.patrols
    (rule,) = window.session.range_result.rules
    assert round(loop.timing.seconds) == 9 and rule.passed
    assert f"in any of {round(loop.timing.seconds * bpy.context.scene.render.fps) + 1} frames" in rule.message
    bpy.context.scene.frame_set(50)
    yield from reader.takes_picture("Slice Storey")


def stealth_route(reader, window):
    yield from reader.clicks_at(pixel_on(window, "Target", (0, 0, 0.7)))
    yield from reader.clicks_at(pixel_on(window, "Site A", (2, 0, 2.2)), shift=True)
    yield from reader.sees("Guards and Stealth")
    yield from reader.clicks("Routes")
    yield from reader.clicks("Add Route")
    (route,) = window.session.overall_result.routes
    assert 0 < route.exposed_length < route.length
    yield from reader.sees("Stance")
    yield from reader.chooses("Stand", "Crouch")
    yield from reader.clicks("Stealth")
    x, y = yield from reader.sees("Time Limit")
    yield from reader.clicks_at((x + 110, y))
    yield from reader.types_number()
    assert bpy.context.scene.sightline.routes[0].time_limit == 20
    (route,) = window.session.overall_result.routes
    reader.reads('has to wait for "Guard"', route.message)
    assert route.status == "complete" and route.waits[0].point[0] < bpy.data.objects["Crate"].location.x
    bpy.context.scene.frame_set(135)
    yield from reader.sees("Slack")
    yield from reader.takes_picture("Routes")
    assert ("ghost", route.name) in window.session.display.picture.layers


def baseline(reader, window):
    yield from reader.clicks("Guards and Stealth")
    yield from reader.sees("Gating")
    yield from reader.clicks("Baseline")
    yield from reader.clicks("Accept")
    assert Path("yard.baseline.json").is_file()
    yield from reader.clicks_at(pixel_on(window, "Crate", (0, -0.8, 0.6)))
    yield from reader.types("G", "Z")
    yield from reader.types_number()
    yield from reader.clicks("Compare")
    yield from reader.clicks("Show")
    (line,) = window.session.display.comparison.lines
    reader.reads('now sees "Target"', line.message)
    reader.reads('"Crate" was in the way', line.message)
    assert window.session.display.focus.kind == "change"
    yield from reader.takes_picture("Gating")
    bpy.ops.wm.save_mainfile()
