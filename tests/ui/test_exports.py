import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Color

import addon
from addon.samples import demo_path
from addon.ui.drawing.palette import DEFAULTS

ops = bpy.ops.sightline


def linear(colour):
    """Blender's conversion, which only approximates the sRGB standard's formula."""
    converted = Color(colour).from_srgb_to_scene_linear()[:]
    standard = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in colour]
    assert converted == pytest.approx(standard, abs=1e-4)
    return converted


def areas(mesh):
    return np.array([face.area for face in mesh.polygons])


def test_the_exported_report_is_the_one_that_the_command_line_writes(yard):
    level = yard.save(config='[[route]]\nname = "Rush"\nfrom = "Player"\nto = "Lurker"')
    ops.export_report()
    exported = json.loads((yard.folder / "level-report" / "report.json").read_text(encoding="utf-8"))
    assert exported["routes"] and exported["sightlines"] and exported["exposure"]
    assert exported == addon.bake(level).data


def test_an_export_takes_in_what_a_script_changed_without_telling_blender(yard):
    ops.bake()
    bpy.data.objects["Guard"]["sightline_cone_range"] = 1
    ops.export_report(folder=str(yard.folder))
    report = json.loads((yard.folder / "report.json").read_text(encoding="utf-8"))
    assert [row["target"] for row in report["detections"] if row["detected"]] == ["Runner"]


def test_a_folder_that_cannot_be_written_is_a_message(yard):
    (yard.folder / "taken").touch()
    with pytest.raises(RuntimeError, match="taken") as refusal:
        ops.export_report(folder=str(yard.folder / "taken"))
    assert "Traceback" not in str(refusal.value)
    with pytest.raises(RuntimeError, match="not been saved"):
        ops.export_report(folder="//report")


def test_a_bake_leaves_the_scene_as_it_was(yard, select):
    def state():
        objects = [(each.name, each.select_get(), each.visible_get(), each.color[:]) for each in bpy.data.objects]
        return (yard.scene.frame_current, bpy.context.mode, bpy.context.object.name, objects, len(bpy.data.materials))

    yard.scene.sightline.use_frames, yard.scene.sightline.frame_end = True, 4
    yard.scene.frame_set(9)
    bpy.data.objects["Floor"].hide_set(True)
    select("Wall")
    bpy.ops.object.mode_set(mode="EDIT")
    before = state()
    ops.bake()
    assert state() == before


def test_a_comparison_names_the_wall_that_went_until_a_new_baseline_is_accepted(yard, settled, overlay):
    yard.save()
    ops.accept_baseline()
    bpy.data.objects.remove(bpy.data.objects["Wall"])
    ops.compare_baseline()
    (line,) = settled().display.comparison.lines
    assert (line.change, line.target, line.blocker) == ("opened", "Lurker", "Wall")
    ops.show(kind="change", name="Guard", sense="cone", target="Lurker")
    assert overlay()["blocker",].labels[0].position == pytest.approx((3.25, 3.1, 3), abs=0.05)
    yard.scene.sightline_view.floor = "change"
    assert overlay()["floor",].marks and not settled().comparison_outdated
    ops.accept_baseline()
    ops.compare_baseline()
    assert not settled().display.comparison.lines


def test_a_comparison_shows_the_lane_that_opened(yard, settled, overlay):
    screen = yard.box("Screen", (-11, -1.1, 0), (11, -1, 3))
    screen.sightline.blocks_movement = False
    yard.save()
    ops.accept_baseline()
    bpy.data.objects.remove(screen)
    ops.compare_baseline()
    lane = settled().display.comparison.lanes[0]
    assert (lane.change, lane.blocker, "lane" in settled().notice) == ("opened", "Screen", True)
    ops.show(kind="lane_change", name="1")
    assert overlay()["blocker",].labels


def test_accepting_a_baseline_never_writes_over_another_kind_of_file(yard):
    level = yard.save()
    yard.scene.sightline_view.baseline = str(level)
    content = level.read_bytes()
    with pytest.raises(RuntimeError, match=r"\.json"):
        ops.accept_baseline()
    assert level.read_bytes() == content


def test_object_colours_are_written_by_sense_and_restored_even_after_two_writes(yard):
    figure = yard.box("Figure", (0, 0, 0), (0.3, 0.3, 1))
    figure.parent, figure.color = bpy.data.objects["Player"], (0.1, 0.2, 0.3, 0.5)
    before = {each.name: each.color[:] for each in bpy.data.objects}
    for _ in range(2):
        ops.write_colours()
    assert figure.color[:] == pytest.approx((*linear(DEFAULTS["cone"]), 0.5))
    assert bpy.data.objects["Runner"].color[:3] == pytest.approx(linear(DEFAULTS["hearing"]))
    assert bpy.data.objects["Lurker"].color[:] == before["Lurker"]
    ops.restore_colours()
    assert {each.name: each.color[:] for each in bpy.data.objects} == before


@pytest.mark.parametrize("use_as_navmesh", [False, True])
def test_the_navmesh_object_has_the_floors_islands_and_changes_no_answer(yard, settled, detected, use_as_navmesh):
    yard.box("Island", (12, 0, -0.2), (16, 4, 0))
    before = detected()
    ops.make_navmesh(use_as_navmesh=use_as_navmesh)
    mesh = bpy.context.object.data
    islands = np.array([face.value for face in mesh.attributes["island"].data])
    assert areas(mesh)[islands == 1].sum() == pytest.approx(3.4**2, rel=0.15)
    assert all(face.normal.z > 0.9 for face in mesh.polygons)
    assert detected() == before
    assert settled().result.navmesh.authored == use_as_navmesh


def test_the_coloured_navmesh_has_the_maps_area_in_each_colour(yard, settled):
    yard.scene.sightline_view.floor = "exposure"
    exposure = settled().result.exposure
    ops.make_map_mesh()
    mesh = bpy.context.object.data
    colours = np.array(
        [mesh.color_attributes["exposure"].data[face.loop_start].color_srgb[:3] for face in mesh.polygons]
    )
    seen = np.abs(colours - DEFAULTS["alert"]).max(axis=1) < 0.01
    assert not mesh.validate()
    assert areas(mesh).sum() == pytest.approx(exposure.floor_area, rel=0.01)
    assert areas(mesh)[seen].sum() == pytest.approx(exposure.area("crouch"), rel=0.03)


def test_the_map_can_be_limited_to_the_selection_and_follows_a_moved_guard(yard, settled, select):
    def seen_area():
        return settled().display.picture.legend.swatches[-1].value

    view = yard.scene.sightline_view
    view.floor = "exposure"
    alone = seen_area()
    yard.observer("Sentry", (0, -2, 0), (0, -1, 0), cone_range=6)
    assert seen_area() != alone
    view.floor_selected_only = True
    guard = select("Guard")
    assert seen_area() == alone
    guard.location.y = 8
    assert seen_area() != alone


def test_time_watched_can_be_limited_to_the_selection(yard, settled, select):
    def areas():
        return [swatch.value for swatch in settled().display.picture.legend.swatches]

    view = yard.scene.sightline_view
    yard.scene.sightline.use_frames, yard.scene.sightline.frame_end, view.floor = True, 3, "watched"
    ops.bake()
    alone = areas()
    yard.observer("Sentry", (0, -2, 0), (0, -1, 0), cone_range=6)
    ops.bake()
    both = areas()
    select("Guard")
    assert areas() == both != alone
    view.floor_selected_only = True
    assert areas() == alone
    select("Sentry")
    assert areas() not in (alone, both)


def test_the_map_exports_as_png(yard):
    yard.scene.sightline_view.floor = "count"
    ops.export_map(folder=str(yard.folder))
    assert (yard.folder / "count-storey-1.png").read_bytes().startswith(b"\x89PNG")


def test_the_demo_opens_untitled_so_that_saving_cannot_touch_the_installed_copy(stage):
    ops.open_demo()
    assert "Gate Guard" in bpy.data.objects
    assert Path(bpy.data.filepath) != demo_path()
