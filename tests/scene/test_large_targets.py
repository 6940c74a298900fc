"""Targets that are too large for their 32 points, and targets that are cover."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scene.building import collection, key, material, placer
from scene.reading import SIGHT, blocks, following, read
from scene.rigs import attach, boxes

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.rays.backend import blender_backend

POSES = [Matrix(), Matrix.Translation((120.3, -45.1, 8)) @ Matrix.Rotation(math.radians(37), 4, "Z")]


def bake(snapshot, baker=None):
    return finish((baker or Baker(blender_backend())).bake(snapshot, skip=("exposure", "openness", "sightlines")))


def rows(result):
    return {row.target: row for row in result.detections()}


@pytest.fixture(params=POSES, ids=["square", "turned"])
def baked(request, stage):
    """Bakes the scene, turned and moved, after a check that the timeline and the Why? rays agree with each row."""
    stage.floor(4)

    def run():
        bpy.context.view_layer.update()
        for obj in stage.scene.objects:
            if not obj.parent:
                obj.matrix_world = request.param @ obj.matrix_world
        result = bake(read(frames=range(1, 3)))
        found, (observer,) = rows(result), result.snapshot.observers
        assert {entry.target for entry in result.timeline} == {name for name, row in found.items() if row.detected}
        for target in (target for target in result.snapshot.targets if target.name in found):
            row, rays = found[target.name], result.queries.body_rays(observer, observer.senses[0], target)
            assert any(ray.state == "clear" for ray in rays) == (row.visibility > 0)
            assert row.blocker in {None, *(ray.blocker for ray in rays)}
        return found

    return run


def screen(stage, x, z, y=10):
    """A wall across the view, with one opening."""
    sides = [
        ((-300, -1), (x[0], 300)),
        ((x[1], -1), (300, 300)),
        ((x[0], -1), (x[1], z[0])),
        ((x[0], z[1]), (x[1], 300)),
    ]
    return boxes(stage, "Screen", [((a, y, b), (c, y + 0.02, d)) for (a, b), (c, d) in sides])


@pytest.mark.parametrize("size", [(16, 2.5, 4), (100, 15, 12), (10, 10, 100), (1000, 0.3, 3), (4.5, 1.8, 2)])
def test_it_is_seen_through_a_small_window_wherever_it_stands(stage, baked, size):
    stage.observer(cone_range=60)
    screen(stage, (-0.15, 0.15), (1.35, 1.65))
    for share in np.linspace(0.1, 0.9, 9):
        stage.box(
            f"{share:.1f}", (-share * size[0], 14, 0), ((1 - share) * size[0], 14 + size[1], size[2]), role="target"
        )
    assert [row.reason for row in baked().values()] == ["detected"] * 9


def test_a_far_mast_is_seen_by_its_middle(stage, baked):
    stage.observer(cone_range=300)
    screen(stage, (-1, 1), (4.1, 4.3))
    bpy.ops.mesh.primitive_cylinder_add(vertices=256, radius=1, depth=100, location=(0, 150, 50))
    bpy.context.object["sightline_role"] = "target"
    assert baked()["Cylinder"].detected


@pytest.mark.parametrize(
    "sense",
    [
        {"strip_range": 9, "strip_width": 0.05, "strip_height": 0.05},
        {"strip_range": 9, "strip_width": 0.02, "strip_shape": "round"},
        {"strip_range": 9, "strip_width": 0.01},
        {"cone_range": 30, "cone_angle": 0.5},
        {"cone_range": 8.05},
    ],
)
def test_a_piece_of_a_long_wall_is_enough(stage, baked, sense):
    stage.observer(**sense)
    stage.box("Ahead", (-170, 8, 0), (230, 8.3, 3), role="target")
    stage.box("Behind", (-170, -5.3, 0), (230, -5, 3), role="target")
    stage.box("Beyond", (-170, 30.1, 0), (230, 30.3, 3), role="target")
    found = {name: (row.reason, round(row.distance, 1)) for name, row in baked().items()}
    assert found == {"Ahead": ("detected", 8), "Behind": ("out_of_shape", 5)}


def test_one_that_touches_the_back_of_a_wall_is_hidden_by_it(stage, baked):
    stage.observer(cone_range=12)
    sheet = stage.box("Wall", (-200, 7.9995, -1), (200, 8, 9))
    stage.box("Long", (-70, 8, 0), (130, 9, 3), role="target")
    row = baked()["Long"]
    assert (row.reason, row.blocker, row.visibility) == ("occluded", sheet.name, 0)


@pytest.mark.parametrize(("least", "reason"), [(0.001, "detected"), (0.01, "too_little_visible")])
def test_visibility_is_the_share_of_its_area(stage, baked, least, reason):
    stage.observer(cone_range=60, cone_min_visibility=least)
    screen(stage, (-0.5, 0.5), (1.1, 2.1))
    stage.box("Hoarding", (-43, 20, 0), (57, 20.1, 10), role="target")
    row = baked()["Hoarding"]
    assert (row.reason, row.visibility) == (reason, pytest.approx(2 * 2 / (100 * 10), rel=0.1))


def test_a_person_and_a_crate_keep_to_their_points(stage):
    stage.box("Crate", (0, 0, 0), (1, 1, 1), role="target")
    stage.box("Person", (0, 0, 0), (0.6, 0.6, 1.9), role="target")
    assert [target.large_body for target in read().targets] == [(), ()]


def test_cover_hides_others_and_is_seen_as_much_as_before(stage, baked):
    stage.observer(cone_range=40, cone_angle=170)
    lorry = stage.box("Lorry", (-4, 3, 0), (0, 5.5, 3.5), role="target", blocks_sight=True)
    attach(stage.box("Trailer", (0, 3, 0), (4, 5.5, 3.5)), lorry)
    stage.box("Van", (-2, 12, 0), (2, 14, 2), role="target", blocks_sight=True)
    stage.target("Player", (1, 7, 0))
    found = {name: (row.visibility, row.blocker) for name, row in baked().items()}
    assert found == {"Lorry": (1, None), "Van": (0, "Lorry"), "Player": (0, "Lorry")}


def test_cover_is_seen_through_a_window_but_not_through_a_wall_that_it_touches(stage, baked):
    stage.observer(cone_range=40, cone_angle=170)
    screen(stage, (-0.2, 0.2), (1.4, 1.8))
    stage.box("Lorry", (-9, 10.02, 0), (4, 12, 3.5), role="target", blocks_sight=True)
    stage.box("Van", (5, 10.02, 0), (9, 12, 3.5), role="target", blocks_sight=True)
    assert {name: row.reason for name, row in baked().items()} == {"Lorry": "detected", "Van": "occluded"}


def test_only_a_surface_target_is_cover_and_never_by_its_glass_or_for_walkers(stage):
    stage.observer(cone_range=20)
    stage.box("Dummy", (-1, 1, 0), (1, 2, 3), role="target", stance="stand", blocks_sight=True)
    bus = stage.box("Bus", (-4, 3, 0), (4, 5, 0.5), role="target", blocks_sight=True, blocks_movement=True)
    material("Pane", attach(stage.box("Windows", (-4, 3, 0.5), (4, 5, 3)), bus), blocks_sight=False)
    stage.target("Player", (0, 7, 0))
    snapshot = read()
    assert blocks(snapshot, "Bus") == SIGHT
    assert rows(bake(snapshot))["Player"].detected


def test_each_copy_of_a_prefab_is_cover_for_the_others(stage):
    stage.observer(cone_range=40)
    kit = collection("Kit", stage.box("Lorry", (-4, 0, 0), (4, 2, 3), role="target", blocks_sight=True))
    placer(stage, "Near", kit, (0, 5, 0))
    placer(stage, "Far", kit, (0, 15, 0))
    assert {name: row.blocker for name, row in rows(bake(read())).items()} == {
        "Near/Lorry": None,
        "Far/Lorry": "Near/Lorry",
    }


def test_cover_that_moves_hides_only_while_it_is_in_the_way(stage):
    stage.observer(cone_range=40, cone_angle=170)
    stage.target("Player", (0, 9, 0))
    lorry = stage.box("Lorry", (-2, 3, 0), (2, 5, 3), role="target", blocks_sight=True)
    key(lorry, "location", {1: (-8, 4, 1.5), 2: (0, 4, 1.5), 3: (8, 4, 1.5)})
    spans = {entry.target: entry.frames for entry in bake(read(frames=range(1, 4))).timeline}
    assert spans == {"Lorry": ((1, 3),), "Player": ((1, 1), (3, 3))}


def test_dragged_cover_gives_the_rows_of_a_cold_bake(stage):
    for number in range(20):
        stage.box(f"Far {number}", (number, -9, 0), (number + 0.5, -8, 1))
    stage.observer(cone_range=40, cone_angle=170)
    stage.target("Player", (0, 9, 0))
    stage.box("Van", (3, 12, 0), (9, 14, 2), role="target", blocks_sight=True)
    lorry = stage.box("Lorry", (-2, 3, 0), (2, 5, 3), role="target", blocks_sight=True)
    baker = Baker(blender_backend())
    with following() as reader:
        for x in (0, 0.3, 2.5, 9, 0):
            lorry.location.x = x
            assert rows(bake(read(reader), baker)) == rows(bake(read()))
