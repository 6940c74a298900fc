"""The floor plan under the maps: its extent, storeys and walls, and the PNG files drawn on it."""

import base64
import re
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon import SightlineError
from addon.report.floor_plan.floor_samples import sample_floor
from addon.report.floor_plan.plan import floor_plan_of
from addon.report.output import write_images

BLUE, VERMILION, CLEAR = (0x00, 0x72, 0xB2, 255), (0xD5, 0x5E, 0x00, 255), 0


def length_of(segments):
    return np.hypot(*(segments[:, 2:] - segments[:, :2]).T).sum() / 100


def colour_at(path, x, y):
    """Read by Blender, and placed by the file's own Bounds."""
    left, bottom, right, top = map(
        float, re.search(rb"Bounds\0{5}((?:-?\d+\.\d{4} ?){4})", path.read_bytes())[1].split()
    )
    image = bpy.data.images.load(str(path))
    columns, rows = image.size
    start = 4 * (int((y - bottom) / (top - bottom) * rows) * columns + int((x - left) / (right - left) * columns))
    return tuple(round(255 * channel) for channel in image.pixels[start : start + 4])


def test_walls_low_cover_and_glass_are_told_apart(stage, result):
    stage.floor()
    stage.box("Wall", (-4, 2, 0), (4, 2.5, 3))
    stage.box("Crate", (0, -3, 0), (1, -2, 1))
    stage.box("Glass", (5, -4, 0), (5.5, -1, 3), blocks_sight=False)
    stage.box("Beam", (-9, -9, 2.5), (9, -8.8, 2.7))
    (storey,) = floor_plan_of(result()).walls
    assert [length_of(segments) for segments in storey] == pytest.approx([17, 4, 7], abs=0.05)
    assert len(storey.walls) == 4


def test_floor_over_floor_makes_a_storey_with_its_own_walls(stage, result):
    stage.floor()
    stage.box("Deck", (-5, -5, 2.8), (5, 5, 3))
    stage.box("Upper Wall", (-2, 0, 3), (2, 0.5, 6))
    stage.target("Below", (0, -2, 0))
    stage.target("Above", (0, -2, 3))
    plan = floor_plan_of(result())
    assert [length_of(storey.walls) for storey in plan.walls] == pytest.approx([0, 9], abs=0.05)
    assert plan.storeys.of_markers(np.array([(0, -2, 0), (0, -2, 3), (8, 8, 5)], float)).tolist() == [0, 1, 0]


def test_a_roof_and_a_distant_lawn_make_no_storey_and_show_only_with_the_whole_level(post, result):
    post.box("Roof", (-10, -10, 6), (10, 10, 6.2))
    post.box("Lawn", (20, -10, -0.2), (50, 10, 0))
    plan = floor_plan_of(result())
    assert len(plan.storeys) == 1
    assert plan.extent.opening[1, 0] < 12 < 50 < plan.extent.whole[1, 0]


def test_a_hillside_is_one_storey_however_high_it_climbs(stage, result):
    stage.floor(40).rotation_euler.x = 0.5
    assert len(floor_plan_of(result()).storeys) == 1


def test_the_map_leaves_out_an_object_lost_far_away(post, result):
    post.box("Stray", (40_000, 0, 0), (40_002, 2, 2))
    assert abs(floor_plan_of(result()).extent.level).max() < 15


def test_the_map_opens_on_the_markers_of_a_vast_ground_plane(post, result):
    post.box("Plain", (-1000, -1000, -1), (1000, 1000, -0.5), blocks_movement=False)
    extent = floor_plan_of(result()).extent
    assert abs(extent.opening).max() < 30


def test_a_small_level_fills_the_map_however_far_its_guards_see(post, result):
    bpy.data.objects["Guard"]["sightline_cone_range"] = 200
    assert abs(floor_plan_of(result()).extent.opening).max() < 15


@given(st.lists(st.integers(0, 80), min_size=2, max_size=2), st.floats(-1, 1), st.floats(-1, 1))
def test_triangles_that_tile_a_square_sample_each_cell_once_at_its_height(hub, rise_x, rise_y):
    rim = [(0, 0), (10, 0), (10, 10), (0, 10)]
    plan = np.array([(np.divide(hub, 8), rim[side - 1], rim[side]) for side in range(4)], float)
    corners = np.dstack([plan, plan @ (rise_x, rise_y)])
    samples = sample_floor(corners, np.array([(0.0, 0.0), (10.0, 10.0)]))
    rows, columns = np.divmod(samples.cells, samples.grid.shape[1])
    assert list(zip(rows, columns, strict=True)) == [(row, column) for row in range(20) for column in range(20)]
    assert samples.heights == pytest.approx(((columns + 0.5) * rise_x + (rows + 0.5) * rise_y) / 2, abs=1e-6)


def test_a_png_shows_each_place_where_its_bounds_say(post, bake):
    path = bake(maps=True, images=True).folder / "exposure-storey-1.png"
    assert colour_at(path, 4, 6) == VERMILION
    assert colour_at(path, 0, 6) == colour_at(path, 4, -6) == BLUE
    assert colour_at(path, 10.6, 0)[3] == CLEAR


def test_a_png_can_be_limited_to_some_observers_and_replaces_an_earlier_export(post, result, tmp_path):
    post.observer("Rear Guard", facing=(0, -1, 0), cone_range=9)
    (tmp_path / "exposure-storey-2.png").touch()
    (path,) = write_images(result(exposure=True), tmp_path, observers=frozenset({"Rear Guard"}))
    assert (colour_at(path, 4, 6), colour_at(path, 4, -6)) == (BLUE, VERMILION)
    assert list(tmp_path.glob("*.png")) == [path]


def test_a_map_that_was_not_baked_cannot_be_exported(post, result, tmp_path):
    with pytest.raises(SightlineError, match="no exposure map"):
        write_images(result(), tmp_path)


def test_a_png_says_what_it_shows_and_the_svg_beside_it_has_the_caption_and_key(post, bake, tmp_path):
    post.observer("<Rear> & co", facing=(0, -1, 0), cone_range=9)
    result = bake(maps=True, frames=range(1, 4))._findings.result
    (path,) = write_images(result, tmp_path, "watched", frozenset({"<Rear> & co"}))
    caption = "Scene · Time watched over frames 1 to 3, <Rear> & co alone · Storey 1 of 1, 0.0 m"
    assert b"Caption\0\0\0\0\0" + caption.encode() in path.read_bytes()
    assert colour_at(path, 4, 6) == colour_at(path, -9, 0) != colour_at(path, 4, -6)
    picture = ElementTree.parse(path.with_suffix(".svg"))
    texts = [node.text for node in picture.findall("{*}text")]
    assert texts[0] == caption and "Walls" in texts and any(text.startswith("Never: ") for text in texts)
    assert base64.b64decode(picture.find("{*}image").get("href").partition(",")[2]) == path.read_bytes()
