"""What `test_window` plays inside a real Blender to try the slicer, Local View, a quad view and Edit Mode."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler

from addon.ui.viewport import picking, slicer
from tests.support.house import ROOF, UPSTAIRS, build_house
from tests.support.stage import Stage
from tests.ui.scenarios import open_level, shows

# In the guard's cone on the ground floor, and in the upstairs room that is not over it.
WATCHED, OTHER_ROOM = (-4.5, 0, 0), (3, -3, UPSTAIRS)


def open_house(window):
    stage = Stage(Path.cwd())
    build_house(stage)
    stage.observer("Guard", (-3, -4, 0), cone_range=9)
    stage.observer("Lodger", (3, -5, UPSTAIRS), cone_range=9)
    yield
    stage.save()
    yield from open_from_above(window)


def open_from_above(window):
    yield from open_level(window)
    window.space.show_region_ui = False
    view = window.space.region_3d
    view.view_perspective, view.view_location, view.view_rotation = "ORTHO", (0, 0, 0), Euler().to_quaternion()
    yield from drawn(window)


def drawn(window):
    for _ in range(2):
        yield from window.settle()


def colour(window, point):
    x, y = map(round, window.pixel_of(point))
    return window.screen()[y - 1 : y + 2, x - 1 : x + 2].reshape(-1, 3).astype(int)


def is_tinted(window, point):
    """Whether a cone's orange is there, on the grey level."""
    red, _, blue = np.median(colour(window, point), axis=0)
    return red - blue > 12


def height_clicked(window, point):
    region = window.place["region"]
    x, y = window.pixel_of(point)
    found = picking.under_pixel(bpy.context, region, (x - region.x, y - region.y))
    return found and round(found.z, 2)


def slicing(window):
    yield from open_house(window)
    settings, view = bpy.context.scene.sightline_view, window.space.region_3d
    before = view.view_matrix.copy()
    assert height_clicked(window, WATCHED) == ROOF and not is_tinted(window, WATCHED)

    bpy.ops.sightline.slice_storey("INVOKE_DEFAULT")
    yield from window.until(lambda: slicer.is_sliced(view))
    yield from drawn(window)
    assert np.allclose(view.view_matrix, before, atol=1e-5)
    assert is_tinted(window, WATCHED) and not is_tinted(window, OTHER_ROOM)
    assert colour(window, (0.1, 3, 0)).min() < 70 < colour(window, (0.1, 0, 0)).min(), "a wall, and its doorway"
    bpy.ops.sightline.add_target("INVOKE_DEFAULT", pick=True)
    yield from window.click(window.pixel_of((-3, 2, 0)))
    yield from window.press("ESC")
    yield from drawn(window)
    assert abs(bpy.data.objects["Target"].location.z) < 0.01 and shows(window, (-3, 2, 0), "cone")

    bpy.ops.sightline.slice_storey(action="up")
    yield from drawn(window)
    assert is_tinted(window, OTHER_ROOM) and not is_tinted(window, WATCHED) and not is_tinted(window, (-3, 2, 0))
    assert height_clicked(window, WATCHED) == UPSTAIRS
    assert height_clicked(window, (9, 0, 0)) is None, "the yard is cut away"

    window.space.shading.type = "MATERIAL"
    assert height_clicked(window, WATCHED) == ROOF and slicer.obstacle(bpy.context.scene, window.space, view)
    window.space.shading.type, window.space.shading.show_shadows = "SOLID", True
    assert slicer.obstacle(bpy.context.scene, window.space, view) == slicer.SHADOWS
    window.space.shading.show_shadows = False
    assert slicer.obstacle(bpy.context.scene, window.space, view) is None

    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    yield from drawn(window)
    settings, view = bpy.context.scene.sightline_view, window.space.region_3d
    assert settings.use_slice and height_clicked(window, WATCHED) == UPSTAIRS

    bpy.context.view_layer.objects.active = bpy.data.objects["Guard"]
    bpy.ops.sightline.look_through()
    yield from window.until(lambda: not view.use_clip_planes)
    yield from window.press("ESC")
    yield from window.until(lambda: slicer.is_sliced(view))
    yield from drawn(window)

    yield from window.hover(window.pixel_of((0, 0, 0)))
    yield from window.press("B", alt=True)
    yield from window.until(lambda: not settings.use_slice)
    yield from drawn(window)
    assert not view.use_clip_planes and height_clicked(window, WATCHED) == ROOF


def own_clipping_and_local_view(window):
    yield from open_house(window)
    settings, view, region = bpy.context.scene.sightline_view, window.space.region_3d, window.place["region"]
    view.view_rotation = Euler((np.pi / 2, 0, 0)).to_quaternion()
    yield from drawn(window)
    (left, low), (right, high) = (
        np.subtract(window.pixel_of(at), (region.x, region.y)) for at in ((-8, 0, -1), (8, 0, 2))
    )
    bpy.ops.view3d.clip_border(xmin=int(left), xmax=int(right), ymin=int(low), ymax=int(high))
    view.view_rotation, own = Euler().to_quaternion(), [plane[:] for plane in view.clip_planes]
    yield from drawn(window)
    assert height_clicked(window, WATCHED) == 0 and is_tinted(window, WATCHED) and not is_tinted(window, OTHER_ROOM)
    settings.use_slice = True
    yield from drawn(window)
    settings.use_slice = False
    yield from drawn(window)
    assert view.use_clip_planes and [plane[:] for plane in view.clip_planes] == own
    bpy.ops.view3d.clip_border("INVOKE_DEFAULT")

    for name in ("Floor", "Guard"):
        bpy.data.objects[name].select_set(True)
    bpy.ops.view3d.localview(frame_selected=False)
    yield from drawn(window)
    assert height_clicked(window, WATCHED) == 0 and is_tinted(window, WATCHED) and not is_tinted(window, OTHER_ROOM)
    settings.floor = "count"
    yield from drawn(window)
    floor = window.session.display.picture_in(window.space).layers["floor",]
    assert max(mark.vertices[:, 2].max() for mark in floor.marks) < 1
    assert max(mark.vertices[:, 2].max() for mark in window.session.display.picture.layers["floor",].marks) > UPSTAIRS
    bpy.ops.view3d.localview(frame_selected=False)
    yield from drawn(window)
    assert height_clicked(window, WATCHED) == ROOF

    settings.use_slice = True
    bpy.ops.screen.region_quadview()
    yield from drawn(window)
    views = [each for each in window.place["area"].regions if each.type == "WINDOW"]
    assert all(slicer.is_sliced(each.data) for each in views)
    with_legend = window.screen().copy()
    settings.show_legend = False
    yield from drawn(window)
    changed = (window.screen() != with_legend).any(axis=2)
    assert [changed[each.y : each.y + each.height, each.x : each.x + each.width].sum() > 500 for each in views] == [
        False, False, False, True,
    ]  # fmt: skip


def through_what_lies_on_the_floor(window):
    """A face that a click passes through is level with the floor, so a ray may meet either first."""
    stage = Stage(Path.cwd())
    stage.box("Zone", (-7, -7, 0), (-1, -1, 2), role="zone")
    stage.box("Collision", (1, -7, -1), (7, -1, 0)).display_type = "WIRE"
    stage.floor(20)
    stage.box("Later Zone", (-7, 1, 0), (-1, 7, 2), role="zone")
    stage.box("Rug", (1, 1, -0.1), (7, 7, 0))
    kit, step = bpy.data.collections.new("Kit"), stage.box("Step", (-1, -1, 0), (1, 1, 0.5))
    step.users_collection[0].objects.unlink(step)
    kit.objects.link(step)
    for name, y in (("Near", -2), ("Far", 4)):
        copy = stage.place(name, at=(8.5, y, 0))
        copy.instance_type, copy.instance_collection = "COLLECTION", kit
    yield
    stage.save()
    yield from open_level(window)
    for name in ("Floor", "Near"):
        bpy.data.objects[name].select_set(True)
    for far in (0.5, 0):
        assert [height_clicked(window, (8.5, y, 0.5)) for y in (-2, 4)] == [0.5, far]
        spots = [(x, y, 0) for x in np.arange(-6.5, 7, 1.3) for y in np.arange(-6.5, 7, 1.3)]
        assert {height_clicked(window, spot) for spot in spots} == {0}
        bpy.ops.view3d.localview(frame_selected=False)
        yield from drawn(window)


def over_a_map(window):
    stage = Stage(Path.cwd())
    stage.box("West", (-8, -8, -0.2), (0, 8, 0))
    stage.box("East", (0, -8, -0.2), (8, 8, 0))
    stage.observer("Guard", (-6, -6, 0), cone_range=30, cone_angle=360)
    stage.target("Start", (4, -6, 0))
    stage.target("End", (4, 6, 0))
    yield
    bpy.ops.sightline.add_route(start="Start", end="End")
    stage.scene.sightline_view.floor = "exposure"
    stage.save()
    yield from open_from_above(window)

    def darkest_across(point):
        x, y = map(round, window.pixel_of(point))
        return window.screen()[y, x - 6 : x + 7].mean(axis=1).min()

    assert darkest_across((4, -3, 0)) < 45, "a route that is red where the map is red"
    bpy.context.view_layer.objects.active = bpy.data.objects["West"]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    yield from drawn(window)
    assert darkest_across((0, 5, 0)) < darkest_across((-3, 5, 0)) - 45, "an edge under the map"
