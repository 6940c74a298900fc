"""The interface, for a guard that does not stand at its origin."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from addon.ui.operators.handles import active_handles
from addon.ui.viewport import camera


@pytest.fixture(params=["origin at the hips", "transforms applied"])
def guard(request, stage, select):
    stage.floor(30)
    made = stage.box("Guard", (3.5, 2.5, 0), (4.5, 3.5, 1.8), role="observer", cone_range=5, hearing_range=2)
    if request.param == "transforms applied":
        made.data.transform(Matrix.Translation(made.location))
        made.location = (0, 0, 0)
    return select("Guard")


def test_handles_and_the_view_go_by_the_eye_and_the_feet(guard, settled):
    observer = settled().observer_of("Guard")
    places = {each.kind: each.place[:] for each in active_handles(bpy.context) if each.setting == "range"}
    assert places == {"cone": pytest.approx((4, 8, 1.6)), "hearing": pytest.approx((4, 1, 0), abs=1e-5)}
    space = next(area.spaces.active for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D")
    camera.look_through(space, settled(), observer)
    assert space.region_3d.view_location[:] == pytest.approx((4, 4, 1.6))
    assert space.clip_start == pytest.approx(0.52), "just outside its own box"
    camera.go_back()


def test_setting_the_eye_height_keeps_the_eye_as_high_and_can_be_unset(guard, settled):
    bpy.ops.sightline.switch_eye_height()
    assert guard.sightline.eye_height == pytest.approx(1.6 - guard.location.z)
    assert settled().observer_of("Guard").eye[2] == pytest.approx(1.6)
    bpy.ops.sightline.switch_eye_height()
    assert not guard.sightline.is_property_set("eye_height")
    assert settled().observer_of("Guard").eye == pytest.approx((4, 3, 1.6))


def test_the_figure_stands_at_the_feet_with_an_eye_at_the_origin(guard, overlay):
    guard.sightline.eye_height = 0.9 - guard.location.z
    ring = next(mark for mark in overlay()["observers",].marks if mark.primitive == "LINES")
    assert ring.vertices.mean(axis=0) == pytest.approx((4, 3, 0), abs=0.04)


def test_a_patrol_is_walked_by_the_feet(stage, guard, select, settled):
    stage.place("Post", at=(9, 3, 0))
    select("Post", "Guard")
    bpy.ops.sightline.make_patrol(speed=4, pause=0.5)
    feet = []
    for frame in range(1, stage.scene.sightline.frame_end, 2):
        stage.scene.frame_set(frame)
        feet.append(settled().observer_of("Guard").position)
    assert np.min(feet, axis=0) == pytest.approx((4, 3, 0), abs=0.06)
    assert np.max(feet, axis=0) == pytest.approx((9, 3, 0), abs=0.06)
