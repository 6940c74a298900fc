"""The picture must not disagree with the answer."""

import math

import bpy
import numpy as np
import pytest

from addon.ui.drawing.footprints import footprint
from addon.ui.drawing.volumes import cross_section, shape_sides
from addon.ui.live import scheduler

SHAPES = [
    *({"cone_range": 8, "cone_angle": angle} for angle in (10, 90, 180, 270, 360)),
    {"cone_range": 8, "cone_angle": 200, "cone_vertical_angle": 70, "cone_near": 3},
    {"strip_range": 9, "strip_width": 3},
    {"strip_range": 9, "strip_width": 4, "strip_shape": "round"},
]


def covered(triangles, points):
    corners = triangles[None, :, :, :2] - points[:, None, None, :2]
    following = np.roll(corners, -1, axis=2)
    turns = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
    return ((turns > 0).all(axis=2) | (turns < 0).all(axis=2)).any(axis=1)


@pytest.mark.parametrize("tilt", [0, 20])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_footprint_covers_the_floor_where_a_point_is_detected(stage, settled, shape, tilt):
    stage.floor()
    stage.box("Pillar", (0.8, 3, 0), (1.8, 4, 3))
    stage.box("Wall", (-6, -3.2, 0), (-1, -3, 3))
    stage.observer(facing=(0.1, 1, -math.tan(math.radians(tilt))), **shape)
    points = np.column_stack([np.random.default_rng(1).uniform(-9, 9, (600, 2)), np.full(600, 0.03)])
    points[:150, :2] = points[:150, :2] * (0.1, 0.4) + (0.5, 5)  # So that a narrow shape gets some too.
    for number, point in enumerate(points):
        stage.target(f"{number:03}", point, stance="point")
    result = settled().result
    (found,) = result.senses
    seen = np.isin(np.arange(len(points)), found.detected)
    lit = covered(footprint(found.observer, found.sense, result.queries).triangles, points)
    assert (lit != seen).sum() <= 0.03 * seen.sum() + 1
    assert seen.any() or (shape.get("cone_angle"), tilt) == (10, 0)


def test_a_footprint_climbs_a_ramp_but_leaves_the_top_of_a_crate(stage, settled):
    stage.floor()
    stage.box("Crate", (-2, 4, 0), (-1, 5, 1))
    stage.box("Ramp", (1, 3, 0.3), (3, 7, 0.4)).rotation_euler.x = 0.25
    stage.observer(cone_range=9, cone_angle=120)
    result = settled().result
    triangles = footprint(result.senses[0].observer, result.senses[0].sense, result.queries).triangles
    assert covered(triangles, np.array([(2.01, 6.5), (-1.51, 4.5)])).tolist() == [True, False]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_shape_ends_at_a_wall_unless_walls_do_not_block_it(stage, settled, shape):
    def furthest():
        result = settled().result
        drawn = (result.senses[0].observer, result.senses[0].sense, result.queries)
        return max(part[..., 1].max() for part in (cross_section(*drawn), *shape_sides(*drawn)))

    stage.box("Wall", (-20, 4, -20), (20, 4.2, 20))
    guard = stage.observer(**shape)
    assert furthest() == pytest.approx(4, abs=0.03)
    guard.sightline.cone_occlusion = guard.sightline.strip_occlusion = False
    assert furthest() > 7.9


def test_a_crowd_gets_outlines_and_only_the_selection_gets_detail(stage, overlay, select):
    stage.floor(40)
    for number in range(50):
        stage.observer(f"Guard {number}", (number % 10 * 3 - 15, number // 10 * 6 - 15, 0), cone_range=5)
    select("Guard 7")
    layers = overlay()
    assert sum(name[0] == "shape" for name in layers) == 50
    assert [name[1] for name in layers if name[0] == "footprint"] == ["Guard 7"]


def test_a_path_is_labelled_in_the_scenes_units_and_in_full_for_the_selection(yard, overlay, select):
    yard.scene.unit_settings.system = "IMPERIAL"
    (label,) = overlay()["paths", "Guard", "hearing"].labels
    assert label.text == "13.1 ft"
    select("Guard")
    (label,) = overlay()["paths", "Guard", "hearing"].labels
    assert label.text == "13.1 ft walk, 13.1 ft straight"


@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_the_picture_is_the_one_that_a_new_session_draws(yard, overlay, select, seed):
    def picture():
        return {
            name: ([(mark.ink, mark.vertices.tobytes()) for mark in layer.marks], layer.labels)
            for name, layer in overlay().items()
        }

    random, view = np.random.default_rng(seed), yard.scene.sightline_view
    yard.box("Crate", (-5, -3, 0), (-3, -1, 0.9))
    bpy.ops.sightline.add_route(start="Player", end="Lurker")
    for _ in range(10):
        owner = select(str(random.choice(["Guard", "Wall", "Crate", "Player", "Lurker", "Runner"])))
        owner.location.x += random.uniform(-1.5, 1.5)
        bpy.data.objects["Guard"].sightline.cone_angle = random.choice([120, 120, 270])
        view.floor = str(random.choice(["none", "exposure", "heard", "navmesh"]))
        view.floor_by_island, view.show_moves = (random.random(2) < 0.5).tolist()
        scheduler.session_of(yard.scene).step(yard.scene, 0)  # The next edit comes before this one is done with.
    edited = picture()
    scheduler.unregister()
    scheduler.register()
    assert edited == picture()
