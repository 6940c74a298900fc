"""What `test_window` plays inside a real Blender, about patrols."""

import bpy
import numpy as np

from addon.scene.patrols.design import points_of
from addon.scene.patrols.record import digest_of
from tests.ui.scenarios import ADD_OBSERVER, new_level, open_level, undo

# Where the button is: the share of the sidebar's width, and pixels from its top.
LAY_PATROL = (0.2, 262)
CORNERS = [(-6, -4, 0), (5, -4, 0), (4, 7, 0)]


def places(name):
    return np.array([point.matrix_world.translation for point in points_of(bpy.data.objects[name])])


def keys(name):
    return digest_of(bpy.data.objects[name], sweep=False)


def follows(window, name):
    """Whether the patrol's keys are those of its points, with nothing to say about them."""
    shown = next(each for each in window.session.display.patrols if each.name == name)
    warned = any(each.code == "patrol_out_of_date" and each.object == name for each in window.session.result.warnings)
    return not (shown.state or shown.problem or warned)


def laying_a_patrol(window):
    stage = new_level()
    yield
    stage.save()
    yield from open_level(window)
    clicks = [window.in_sidebar(*ADD_OBSERVER), window.pixel_of(CORNERS[0]), window.in_sidebar(*LAY_PATROL)]
    clicks += [window.pixel_of(corner) for corner in (*CORNERS[1:], CORNERS[0])]
    for pixel in clicks:
        yield from window.click(pixel)
        yield from window.settle()
    assert len(clicks) < 10 and np.allclose(places("Guard"), CORNERS, atol=0.15) and follows(window, "Guard")
    assert bpy.context.scene.sightline.use_frames and bpy.context.scene.sightline.frame_end > 600

    bpy.context.scene.sightline.frame_step = 100  # The rest is quicker with few frames to catch up on.
    bpy.ops.ed.undo_push()

    # A point is picked and moved. Its keys wait for the hand to let go, and the move is one undo step.
    laid, first = keys("Guard"), places("Guard")
    yield from window.click(window.pixel_of(first[1] + (0.25, 0, 0)))
    for ending in ("ESC", "RET"):
        yield from window.hover(window.pixel_of(first[1]))
        yield from window.press("G")
        yield from window.move(window.pixel_of((9, -2, 0)))
        yield from window.settle()
        assert keys("Guard") == laid and window.session.display.patrols[0].walks[0][-1][0] > 8
        yield from window.press(ending)
        yield from window.settle()
        assert (keys("Guard") == laid) == (ending == "ESC") and follows(window, "Guard")
    assert abs(places("Guard")[1, 2]) < 0.05, "a slanting view lifted it, and it has landed"
    yield from undo(window)
    assert np.allclose(places("Guard"), first) and follows(window, "Guard")
    yield from undo(window, shift=True)
    assert places("Guard")[1, 0] > 8 and follows(window, "Guard")

    # Shift+D takes a copy of the patrol along, and so do undo and redo.
    laid, first = keys("Guard"), places("Guard")
    yield from window.click(window.pixel_of(first[0] + (0, 0, 1.3)))
    yield from window.press("D", shift=True)
    yield from window.press("X")
    yield from window.move(window.pixel_of(first[0] + (-4, 0, 1.3)), steps=3)
    yield from window.settle()
    yield from window.press("RET")
    yield from window.settle()
    shift = places("Guard.001") - first
    assert np.allclose(shift, shift[0], atol=0.01) and shift[0, 0] < -3 and follows(window, "Guard.001")
    yield from undo(window)
    assert "Guard.001" not in bpy.data.objects and len(bpy.data.objects) == 6
    yield from undo(window, shift=True)
    assert np.allclose(places("Guard.001") - first, shift, atol=0.01) and follows(window, "Guard.001")

    yield from window.press("DEL")
    yield from window.settle()
    assert len(bpy.data.objects) == 6
    yield from undo(window)
    assert np.allclose(places("Guard.001") - first, shift, atol=0.01) and follows(window, "Guard.001")
    assert keys("Guard") == laid and np.allclose(places("Guard"), first)
