import bpy
import pytest
from mathutils import Vector

from addon.ui.operators.handles import active_handles
from addon.ui.viewport.handles import measure

DOWN = Vector((0, 0, -1))


def test_pointing_where_a_handle_would_be_for_another_value_measures_the_difference(stage, select, settled):
    stage.observer(at=(3, 1, 0), facing=(1, 2, -0.4), cone_range=8, cone_angle=200, strip_range=12, hearing_range=5)
    guard = select("Guard")
    observer, before = settled().observer_of("Guard"), active_handles(bpy.context)
    assert len(before) == 7
    for at, handle in enumerate(before):
        name = handle.path.removeprefix("sightline.")
        value = getattr(guard.sightline, f"shown_{name}")
        setattr(guard.sightline, name, value + 3)
        moved = active_handles(bpy.context)[at]
        pointed = [measure(handle, observer, each.place - 20 * DOWN, DOWN) for each in (handle, moved)]
        assert pointed[1] - pointed[0] == pytest.approx(3, abs=0.01), handle.path
        setattr(guard.sightline, name, value)


def test_a_value_that_the_config_file_sets_has_no_handle(yard, select, settled):
    yard.save(config='[[observer]]\nname = "Guard"\ncone_range = 4')
    select("Guard")
    settled()
    handles = active_handles(bpy.context)
    assert {handle.path for handle in handles} == {"sightline.cone_angle", "sightline.hearing_range"}
    assert handles[0].place.xy.length == pytest.approx(3, abs=0.01)
