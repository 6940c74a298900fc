"""What sees a zone or a spot, in the viewport."""

import bpy
import pytest

from addon.ui.drawing.palette import BARE_FLOOR

ops = bpy.ops.sightline


@pytest.fixture
def rooms(stage):
    """A floor that a wall cuts in two, with a zone on each side."""
    stage.floor()
    stage.box("Wall", (-11, 3, 0), (11, 3.2, 4))
    stage.box("South", (-1, -6, -1), (1, -4, 2), role="zone")
    stage.box("North", (-1, 6, -1), (1, 8, 2), role="zone")
    return stage


def shown(session):
    """The map's title, and whether it colours floor south and north of the wall."""
    picture = session.display.picture
    ys = [y for mark in picture.layers["floor",].marks if mark.ink != BARE_FLOOR for y in mark.vertices[:, 1]]
    return picture.legend.title, round(min(ys)) < 0, round(max(ys)) > 4


def test_the_map_follows_the_selection(rooms, settled, select):
    rooms.scene.sightline_view.floor = "overlooks"
    select("Wall")
    assert shown(settled()) == ("What sees any zone", True, True)
    select("North")
    rooms.scene.sightline_view.show_names = True
    assert shown(settled()) == ("What sees North", False, True)


def test_a_spot_is_kept_through_edits_until_it_is_put_away(rooms, settled):
    ops.show_overlook(location=(0, -5, 0))
    assert shown(settled()) == ("What sees this spot", True, False)
    bpy.data.objects["Wall"].location.x += 10
    assert shown(settled()) == ("What sees this spot", True, True)
    ops.show(kind="none")
    assert shown(settled())[0] == "What sees any zone"


def test_a_spot_needs_no_marker_nor_live_and_is_in_the_scenes_units(stage, settled, tmp_path):
    stage.floor()
    view = stage.scene.sightline_view
    view.live, view.report_folder = False, str(tmp_path)
    stage.scene.unit_settings.scale_length, stage.scene.cursor.location = 0.5, (4, 0, 0)
    ops.show_overlook()
    assert [label.position[:2] for label in settled().display.picture.layers["floor",].labels] == [(2, 0)]
    ops.export_map()
    assert b"What sees this spot" in (tmp_path / "overlooks-storey-1.png").read_bytes()
