"""Bad geometry is skipped with a warning, and a level past a limit is refused."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scene.building import collection, curve, mesh, placer, scatter, wall
from scene.reading import NEITHER, blocks, read, reopened, warned

from addon.core.errors import SightlineError
from addon.core.geometry.triangles import flatten
from addon.core.limits import MAX_FRAMES, MAX_MARKERS

SOUND = [(0, 0, 0), (5, 0, 0), (0, 5, 0)]


@pytest.mark.parametrize("vertex", [(np.nan, 0, 0), (0, np.inf, 0), (1e30, 0, 1), (0, 0, 5e7), (2, 0, 0)])
@pytest.mark.parametrize("in_prefab", [False, True])
def test_only_the_bad_faces_of_a_mesh_are_skipped(stage, vertex, in_prefab):
    broken = mesh(stage, "Inner" if in_prefab else "Broken", [*SOUND, vertex], [(0, 1, 2), (0, 1, 3)])
    if in_prefab:
        placer(stage, "Broken", collection("Kit", broken))
    snapshot = read()
    assert flatten(snapshot.parts).corners.tolist() == [[list(corner) for corner in SOUND]]
    assert warned(snapshot) == {("bad_geometry", "Broken")}


@pytest.mark.parametrize(("path", "value"), [("location", 1e30), ("location", np.nan), ("scale", 0), ("scale", 1e20)])
def test_an_object_at_no_real_place_or_size_is_skipped(stage, path, value):
    stage.floor()
    setattr(wall(stage), path, (value,) * 3)
    snapshot = read()
    assert (blocks(snapshot, "Wall"), warned(snapshot)) == (NEITHER, {("bad_geometry", "Wall")})


def test_an_empty_mesh_is_reported_but_a_path_or_a_scatter_is_not(stage):
    mesh(stage, "Empty", [])
    mesh(stage, "Ignored", [], role="ignore")
    curve(stage, "Path", SOUND)
    scatter(stage, "Scatter", SOUND)
    snapshot = read()
    assert (blocks(snapshot, "Empty"), warned(snapshot)) == (NEITHER, {("bad_geometry", "Empty")})


def test_a_navmesh_without_faces_is_reported(stage):
    mesh(stage, "Walk", SOUND, role="navmesh")
    assert warned(read()) == {("bad_geometry", "Walk")}


@pytest.mark.parametrize(("scale", "word"), [(100, "large"), (0.01, "small"), (1, None), (5, None), (0.3, None)])
def test_a_level_a_hundred_times_off_is_reported(stage, scale, word):
    made = [stage.floor(), wall(stage), stage.box("Crate", (3, 3, 0), (4, 4, 1)), stage.target()]
    bpy.context.view_layer.update()
    for obj in made:
        obj.matrix_world = Matrix.Scale(scale, 4) @ obj.matrix_world
    found = [(notice.code, f"too {word}" in notice.message) for notice in read().warnings]
    assert found == [("implausible_size", True)] * bool(word)


def terrain(stage, name, size, squares, at=(0, 0), skirt=0):
    steps = [size * step / squares for step in range(squares + 1)]
    points = [(at[0] + x, at[1] + y, 20 * math.sin(x / 90) * math.cos(y / 70)) for y in steps for x in steps]
    starts = [row * (squares + 1) + column for row in range(squares) for column in range(squares)]
    made = mesh(stage, name, points, [(n, n + 1, n + squares + 2, n + squares + 1) for n in starts])
    if skirt:
        made.modifiers.new("Skirt", "SOLIDIFY").thickness = skirt


TRUE_TO_SIZE = {
    "a terrain": lambda stage: terrain(stage, "Land", 1000, 64),
    "a coarse terrain": lambda stage: terrain(stage, "Land", 4000, 8),
    "a thick terrain": lambda stage: terrain(stage, "Land", 1000, 32, skirt=50),
    "tiles and a wall": lambda stage: [wall(stage), *(terrain(stage, "T", 250, 8, (250 * n, 0)) for n in range(9))],
    "a slab": lambda stage: stage.floor(1000),
    "a yard in a box": lambda stage: [stage.floor(60), stage.box("Backdrop", (-2000,) * 3, (2000,) * 3)],
    "a plain in a box": lambda stage: [stage.floor(1000), stage.box("Backdrop", (-2000,) * 3, (2000,) * 3)],
    "a yard under a low sky": lambda stage: [stage.floor(60), stage.box("Sky", (-900, -900, -9), (900, 900, 200))],
}


@pytest.mark.parametrize("level", TRUE_TO_SIZE)
def test_wide_ground_and_a_vast_sky_are_ordinary(stage, level):
    TRUE_TO_SIZE[level](stage)
    assert warned(read()) == set()


@pytest.mark.parametrize(
    "boxes",
    [
        [((-10, -10, -0.2), (10, 10, 0))],
        [((-6, -6, 0), (6, 6, 3))],
        [((-3, -3, 0), (3, 3, 16)), ((0, 0, 0), (1, 1, 1))],
        [((-6, -6, 0), (6, 6, 3)), ((0, 0, 0), (1, 1, 1))],
        [((-10, -10, -0.2), (10, 10, 0)), ((0, 0, 0), (1, 1, 1)), ((-200,) * 3, (200,) * 3)],
    ],
)
def test_a_floor_or_a_room_in_centimetres_is_reported(stage, boxes):
    for box in boxes:
        stage.box("Box", *box)
    assert (warned(read()), warned(read(unit_scale=100))) == (set(), {("implausible_size", None)})


def test_a_stray_object_and_a_vast_ground_plane_are_ordinary(stage):
    stage.floor(2000)
    wall(stage)
    stage.box("Stray", (40_000, 0, 0), (40_001, 1, 1))
    assert warned(read()) == set()


@pytest.mark.parametrize(
    ("expression", "runs"), [("2 + 3", True), ("__import__('os').getpid() * 0 + 5", False), ("missing + 1", False)]
)
@pytest.mark.parametrize("disabled", [False, True])
def test_a_driver_that_could_not_run_is_reported(stage, expression, runs, disabled):
    door = wall(stage, "UCX_Door")
    door.driver_add("location", 0).driver.expression = expression
    door.hide_viewport = disabled
    snapshot = reopened(stage)
    assert warned(snapshot) == (set() if runs else {("driver_failed", "UCX_Door")})
    assert (snapshot.parts[0].matrices[0, 0, 3] == 5) == runs


def test_a_scatter_counts_its_mesh_once(stage):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200)
    scatter(stage, "Forest", [(x, 0, 0) for x in range(400)], bpy.context.object)
    assert [len(part.matrices) * len(part.mesh.triangles) for part in read().parts] == [32_000_000, 80_000]


@pytest.mark.parametrize("limit", ["MAX_TRIANGLES", "MAX_PLACED_TRIANGLES"])
def test_too_many_triangles_are_blamed_on_the_mesh_and_not_on_the_ground_that_scatters_it(stage, monkeypatch, limit):
    monkeypatch.setattr(f"addon.scene.limits.{limit}", 50_000)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200)
    grid = bpy.context.object
    scatter(stage, "Terrain", [(x, 0, 0) for x in range(400)], grid)
    with pytest.raises(SightlineError, match=r'50,000 triangles.*; "Grid", which "Terrain" places, has.*Give "Grid"'):
        read()
    grid.sightline.role = "ignore"
    assert not read().parts


@pytest.mark.parametrize("kind", ["mesh", "geometry nodes", "text"])
def test_one_object_past_the_triangle_limit_is_refused_whatever_made_its_faces(stage, monkeypatch, kind):
    monkeypatch.setattr("addon.scene.evaluate.meshes.MAX_TRIANGLES", 5)
    if kind == "text":
        stage.place("Heavy", bpy.data.curves.new("Heavy", "FONT")).data.body = "Exit"
    else:
        heavy = stage.box("Heavy", (0, 0, 0), (1, 1, 1))
        if kind == "geometry nodes":
            heavy.modifiers.new("Nodes", "NODES")
    with pytest.raises(SightlineError, match=r'triangles; "Heavy"'):
        read()


def test_prefabs_nested_past_all_reason_are_refused_before_they_are_unpacked(stage):
    kit = collection("Kit", wall(stage))
    for _ in range(7):
        kit = collection("Kit", *(placer(stage, "Copy", kit) for _ in range(40)))
    placer(stage, "Fractal", kit)
    with pytest.raises(SightlineError, match="copies"):
        read()


def test_too_many_markers_are_refused(stage):
    scatter(stage, "Crowd", [(x, 0, 0) for x in range(MAX_MARKERS + 1)], stage.target())
    with pytest.raises(SightlineError, match="markers"):
        read()


@pytest.mark.parametrize("frames", [range(MAX_FRAMES + 1), range(0), range(5, 1, -1), range(2**40, 2**40 + 1)])
def test_a_frame_range_that_cannot_be_baked_is_refused(stage, frames):
    with pytest.raises(SightlineError, match="frame range"):
        read(frames=frames)
