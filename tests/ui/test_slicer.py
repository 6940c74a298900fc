"""The storey slicer and hidden floors, as far as they need no window. `slicer_scenarios` has the rest."""

import bpy
import numpy as np
import pytest

from addon.core.geometry.triangles import normals
from addon.ui.drawing import planes, wall_outlines
from addon.ui.drawing.marks import Label
from addon.ui.drawing.options import slice_band
from addon.ui.drawing.palette import BARE_FLOOR, BARRIER, WALL
from addon.ui.drawing.storey_bands import cut_heights, storeys_of
from support.house import ROOF, UPSTAIRS, build_house


@pytest.fixture
def house(stage):
    build_house(stage)
    stage.observer("Guard", (-3, -4, 0), cone_range=9)
    stage.target("Player", (-3, 2, 0))
    stage.target("Lodger", (3, 0, UPSTAIRS))
    stage.target("Roofer", (3, 0, ROOF))
    stage.target("Gardener", (9, 9, 0))
    return stage


def random_planes(random):
    ways = random.normal(size=(4, 3))
    return tuple((*way.tolist(), random.uniform(0.2, 2)) for way in ways)


@pytest.mark.parametrize("seed", range(5))
def test_cutting_keeps_as_much_as_sampling_finds_inside(seed):
    random = np.random.default_rng(seed)
    cutters, corners = random_planes(random), random.uniform(-2, 2, (60, 3, 3))
    before = corners.copy()

    def kept(points):
        return np.all([points @ plane[:3] + plane[3] >= 0 for plane in np.array(cutters)], axis=0).mean(axis=1)

    shares = np.linspace(0, 1, 2001)[:, None]
    ends = corners[:, :2]
    on_lines = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * shares
    left = planes.cut_segments(ends, cutters)
    expected = kept(on_lines) @ np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    assert np.linalg.norm(left[:, 1] - left[:, 0], axis=1).sum() == pytest.approx(expected, rel=0.01)
    on_faces = np.einsum("kc,ncd->nkd", random.dirichlet((1, 1, 1), 20_000), corners)
    # Summed as vectors, which also shows that each piece is wound as its triangle was.
    facing = normals(planes.cut_triangles(corners, cutters)).sum(axis=0)
    assert facing == pytest.approx(kept(on_faces) @ normals(corners), abs=0.5)
    assert (corners == before).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_cuts_leave_no_height_that_would_show_much_more(seed):
    random = np.random.default_rng(seed)
    lowest = random.choice([2, 5, 5.5, 12], 400) + random.normal(0, 0.3, 400)
    highest = lowest + random.uniform(0, 2, 400)
    cuts = cut_heights(lowest, highest, 10)
    left = [(low, high) for low, high in zip(lowest, highest, strict=True) if not any(low <= at <= high for at in cuts)]
    assert max(sum(low <= at <= high for low, high in left) for at in lowest) < 10
    assert cuts == sorted(cuts) and len(cuts) <= 12


def test_a_zones_label_sinks_into_the_band_and_another_storeys_goes():
    band = planes.of_band(-0.3, 1.9)
    assert Label((1, 2, 3), "Zone", sink=3).place_within(band) == pytest.approx((1, 2, 1.9))
    assert Label((1, 2, 6), "Zone upstairs", sink=3).place_within(band) is None
    assert Label((1, 2, 6), "Not sliced").place_within(()) == (1, 2, 6)


def test_each_storey_is_cut_over_heads_and_under_lintels_and_holds_no_other(house, settled):
    found = storeys_of(settled().result)
    assert np.array(found)[:, :3] == pytest.approx(np.add.outer([0, UPSTAIRS, ROOF], (-0.3, 1.9, 0)), abs=0.06)


def test_a_sunken_floor_stays_in_the_band_of_the_gallery_round_it(stage, settled):
    stage.floor(8)
    stage.box("Gallery", (4, -4, -0.2), (10, 4, 2.5))
    stage.box("Canopy", (-4, -4, 3), (-3, 4, 3.2))
    stage.target("Player", (0, 0, 0))
    stage.target("Guest", (7, 0, 2.5))
    gallery = next(each for each in storeys_of(settled().result) if each.top > 4)
    assert gallery.bottom < 0


@pytest.mark.parametrize("scale", [1, 0.01])
def test_the_arrows_go_from_storey_to_storey_and_stop_at_the_ends(house, select, scale):
    house.scene.unit_settings.scale_length = scale
    for each in house.scene.objects:
        each.location, each.scale = each.location / scale, each.scale / scale
    tops = []
    select("Lodger")
    for action in ("toggle", "up", "up", "down", "down", "down", "active"):
        bpy.ops.sightline.slice_storey(action=action)
        tops.append(slice_band(house.scene)[1] - 1.9)
    assert tops == pytest.approx([UPSTAIRS, ROOF, ROOF, UPSTAIRS, 0, 0, UPSTAIRS], abs=0.06)


def test_turning_it_off_and_on_keeps_a_band_set_by_hand_and_no_answer_changes(house, settled, detected):
    before, settings = (detected(), settled().result.snapshot), house.scene.sightline_view
    bpy.ops.sightline.slice_storey()
    settings.slice_bottom, settings.slice_top = 0.5, 1.25
    bpy.ops.sightline.slice_storey()
    assert slice_band(house.scene) is None
    bpy.ops.sightline.slice_storey()
    assert slice_band(house.scene) == (0.5, 1.25)
    assert (detected(), settled().result.snapshot) == before
    settings.slice_bottom = 7
    assert slice_band(house.scene) == pytest.approx((1.15, 1.25)), "a band is never empty"


def test_a_level_with_no_floor_says_so(stage):
    with pytest.raises(RuntimeError, match="No floor is walkable"):
        bpy.ops.sightline.slice_storey()


def outlined(layers, ink, width):
    marks = (mark for name, layer in layers.items() if name[0] == "walls" for mark in layer.marks)
    found = [mark.vertices for mark in marks if (mark.ink, mark.width) == (ink, width)]
    return np.concatenate([np.zeros((0, 3)), *found]).reshape(-1, 2, 3)


def test_walls_are_outlined_with_their_doors_open_and_follow_edits(house, overlay):
    house.box("Glass", (2, 2, 0), (4, 2.1, 2.4), blocks_sight=False)
    crate = house.box("Crate", (2, -4, 0), (3, -3, 1))
    settings = house.scene.sightline_view
    settings.use_slice, settings.slice_bottom, settings.slice_top = True, -0.1, 1.9
    cut = outlined(overlay(), WALL, 2.5)
    assert cut[..., 2] == pytest.approx(1.9 - wall_outlines.INSET)
    assert np.linalg.norm(cut[:, 1] - cut[:, 0], axis=1).sum() == pytest.approx(4 * 24.4 + 2 * 10)
    assert not (abs(cut.mean(axis=1)[:, :2]) < 0.9).all(axis=1).any(), "the doorway"
    assert outlined(overlay(), BARRIER, 2.0)[..., 0].min() == pytest.approx(2)

    def crate_top():
        ledges = outlined(overlay(), WALL, 1.0)
        return ledges[np.isclose(ledges[..., 2], 1).all(axis=1)]

    assert len(crate_top()) == 4
    crate.location.x += 1
    assert crate_top()[..., 0].mean() == pytest.approx(3.5)
    crate.hide_set(True)
    assert not len(crate_top())
    settings.use_slice = False
    assert not len(outlined(overlay(), WALL, 2.5))


def test_a_zone_that_is_higher_than_the_band_is_outlined_where_it_is_cut(house, overlay):
    bpy.ops.sightline.add_zone(location=(3, 3, 0), size=(2, 3))
    bpy.ops.sightline.slice_storey()
    band = planes.of_band(*slice_band(house.scene))
    shown = np.concatenate([mark.cut_to(band) for mark in overlay()["zones",].marks if mark.primitive == "LINES"])
    over_floor = shown.reshape(-1, 2, 3)[shown[::2, 2] > 0.1]
    assert 3 < np.linalg.norm((over_floor[:, 1] - over_floor[:, 0])[:, :2], axis=1).sum() < 10, "dashes, round 10 m"


def painted_heights(layers):
    marks = [mark for mark in layers["floor",].marks if mark.primitive == "TRIS"]
    return sorted({round(float(height)) for mark in marks for height in np.unique(mark.vertices[:, 2].round())})


@pytest.mark.parametrize("floor", ["exposure", "navmesh"])
def test_no_map_is_painted_on_a_hidden_roof(house, overlay, floor):
    house.scene.sightline_view.floor = floor
    assert painted_heights(overlay()) == [0, UPSTAIRS, ROOF]
    bpy.data.objects["Roof"].hide_set(True)
    assert painted_heights(overlay()) == [0, UPSTAIRS]
    bpy.data.objects["Roof"].hide_set(False)
    assert painted_heights(overlay()) == [0, UPSTAIRS, ROOF]


@pytest.mark.parametrize("name", ["UCX_Roof", "Roof collider"])
def test_a_hidden_collision_mesh_keeps_its_map(house, overlay, name):
    house.scene.sightline_view.floor = "exposure"
    bpy.data.objects["Roof"]["sightline_blocks_movement"] = False
    house.box(name, (-6, -6, ROOF - 0.6), (6, 6, ROOF + 0.05), blocks_sight=False).hide_set(True)
    assert painted_heights(overlay()) == [0, UPSTAIRS, ROOF]


def test_floor_that_nobody_sees_is_painted_and_in_the_legend(house, settled):
    house.scene.sightline_view.floor = "count"
    picture = settled().display.picture
    bare = next(mark for mark in picture.layers["floor",].marks if mark.ink == BARE_FLOOR)
    assert bare.vertices[:, 2].max() > ROOF
    assert picture.legend.swatches[0][:2] == (BARE_FLOOR, "Nobody")
