"""What `test_window` plays inside a real Blender, about placing markers and clicking their figures."""

import bpy
import numpy as np

from tests.ui.scenarios import new_level, open_level, undo


def markers():
    return sorted(each.name for each in bpy.data.objects if each.name not in ("Floor", "Wall"))


def selected():
    return sorted(each.name for each in bpy.context.view_layer.objects.selected)


def is_placing():
    return any("_add_" in name for name in bpy.context.window.modal_operators.keys())  # noqa: SIM118


def placing(window):
    stage = new_level()
    yield
    stage.save()
    yield from open_level(window)
    yield from window.click((yield from window.scroll_to("Add Observer")))
    for x in (-6, -3, 0):
        yield from window.drag(window.pixel_of((x, -4, 0)), window.pixel_of((x + 3, -4, 0)))
    yield from window.move(window.pixel_of((4, -4, 0)))
    assert len(markers()) == 4, "the next one follows the mouse"
    yield from window.press("Z", ctrl=True)
    assert is_placing(), "and the third guard is gone, as the names below show"
    yield from window.click(window.pixel_of((2, -2, 0)))
    yield from window.move(window.pixel_of((4, -4, 0)))
    yield from window.press("ESC")
    assert markers() == ["Guard", "Guard.001", "Guard.002"] and selected() == ["Guard.002"] and not is_placing()
    assert np.allclose(bpy.data.objects["Guard.002"].location, (2, -2, 0), atol=0.1)
    assert abs(bpy.data.objects["Guard.001"].rotation_euler.z + np.pi / 2) < 0.05
    for left in (2, 1, 0):
        yield from undo(window)
        assert len(markers()) == left

    # A drag sizes a zone, a click does not, and a click in the tab ends the placing and still counts.
    bpy.ops.sightline.add_zone("INVOKE_DEFAULT", True, name="Site A", pick=True)
    yield from window.drag(window.pixel_of((1, 1, 0)), window.pixel_of((-6, -2, 0)))
    yield from window.click(window.pixel_of((-4, 6, 0)))
    yield from window.move(window.pixel_of((4, -4, 0)))
    yield from window.click((yield from window.scroll_to("Live")))
    assert not (is_placing() or bpy.context.scene.sightline_view.live)
    assert markers() == ["Site A", "Site B"] and len(bpy.data.meshes) == 4
    dragged, clicked = (bpy.data.objects[name] for name in markers())
    assert np.allclose([*dragged.location.xy, *dragged.dimensions.xy], (-2.5, -0.5, 7, 3), atol=0.15)
    assert np.allclose(clicked.dimensions.xy, 4)

    # The number pad still turns the view, and a click on the toolbar places nothing behind it.
    bpy.context.preferences.view.smooth_view = 0
    bpy.ops.sightline.add_target("INVOKE_DEFAULT", pick=True)
    yield from window.click(window.pixel_of((-4, -6, 0)))
    yield from window.press("NUMPAD_7")
    assert is_placing() and window.space.region_3d.view_perspective == "ORTHO"
    tools = next(region for region in window.place["area"].regions if region.type == "TOOLS")
    yield from window.click((tools.x + tools.width / 2, tools.y + tools.height - 25))
    assert not is_placing() and markers() == ["Site A", "Site B", "Target"]


def clicking_figures(window):
    stage = new_level()
    yield
    for marker in (
        stage.observer("Guard", (-3, -4, 0), cone_range=3),
        stage.target("Player", (2, -4, 0)),
        stage.target("Lurker", (5, 3.6, 0)),
    ):
        marker.empty_display_size = 0.01
    stage.save()
    yield from open_level(window)
    guard, player, lurker = ((x + 0.12, y, 1.3) for x, y in ((-3, -4), (2, -4), (5, 3.6)))

    def click(point, button="LEFTMOUSE", **modifiers):
        yield from window.hover(window.pixel_of(point))
        yield from window.press(button, **modifiers)
        yield from window.settle()

    # A box that starts on a figure is still a box.
    yield from window.drag(window.pixel_of(player), window.pixel_of((-5, -6, 0)))
    assert {"Guard", "Player"} <= set(selected())

    for point, modifiers, expected in (
        (player, {}, ["Player"]),
        (guard, {"shift": True}, ["Guard", "Player"]),
        (player, {"shift": True}, ["Guard", "Player"]),
        (player, {"shift": True}, ["Guard"]),
        ((0, -6, 0), {}, ["Floor"]),
        (lurker, {}, ["Wall"]),
    ):
        yield from click(point, **modifiers)
        assert selected() == expected, (point, modifiers, selected())
    window.space.shading.show_xray = True
    yield from click(lurker)
    assert selected() == ["Lurker"]
    window.space.shading.show_xray = False
    yield from undo(window)
    assert selected() == ["Wall"]

    # What is not drawn, or may not be selected, is not clicked.
    view = bpy.context.scene.sightline_view
    view.slice_bottom, view.slice_top = -1, 0.5
    for owner, name, value in (
        (view, "show_targets", False),
        (view, "show_overlay", False),
        (view, "use_slice", True),
        (bpy.data.objects["Player"], "hide_select", True),
    ):
        setattr(owner, name, value)
        yield from click(guard)
        yield from click(player)
        assert selected() == ["Floor"], name
        setattr(owner, name, not value)

    # The Tweak tool selects as the button goes down, and drags.
    bpy.ops.wm.tool_set_by_id(name="builtin.select")
    yield from click(guard)
    assert selected() == ["Guard"]
    yield from window.drag(window.pixel_of(player), window.pixel_of((7, -4, 1.3)))
    assert selected() == ["Player"] and bpy.data.objects["Player"].location.x > 4

    bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    bpy.context.window_manager.keyconfigs.active.preferences.select_mouse = "RIGHT"
    yield from window.settle()
    yield from click(guard)
    assert selected() == ["Player"], "the left button no longer selects"
    yield from click(guard, "RIGHTMOUSE")
    assert selected() == ["Guard"]
