"""The tint of what blocks sight and movement."""

import bpy
import numpy as np
import pytest
from scene.building import collection, key, material, placer, scatter, wall

from addon.ui.drawing import blocking
from addon.ui.drawing.palette import BLOCKING
from addon.ui.live import scheduler

BOTH, SIGHT, MOVEMENT, NEITHER = BLOCKING


@pytest.fixture
def tints(yard, overlay):
    """The tint's layers, by name."""
    yard.scene.sightline_view.show_blocking = True
    return lambda: {name: layer for name, layer in overlay().items() if name[0] == "blocking"}


def marks(layers, ink, primitive="TRIS"):
    return [mark for layer in layers.values() for mark in layer.marks if (mark.ink, mark.primitive) == (ink, primitive)]


def corners(layers, ink, primitive="TRIS"):
    return np.concatenate([np.empty((0, 3)), *(mark.vertices for mark in marks(layers, ink, primitive))])


def test_each_face_has_the_colour_of_what_it_blocks(yard, tints):
    wall(yard, "Trigger", -6).hide_set(True)
    wall(yard, "Clip", -7)
    mixed = wall(yard, "Pool", -8)
    for name in ("Stone", "sky", "water"):
        material(name, mixed)
    mixed.data.polygons[0].material_index, mixed.data.polygons[1].material_index = 1, 2
    wall(yard, "Body", 9, role="target")
    layers = tints()
    assert [len(corners(layers, ink)) // 3 for ink in BLOCKING] == [24 + 8, 2, 12, 12 + 2]
    assert corners(layers, MOVEMENT)[:, 1].mean() == pytest.approx(-7)
    assert len(corners(layers, MOVEMENT, "LINES")) == 2 * 12, "a box's edges, without diagonals"


def test_what_blocks_nothing_is_found_in_prefabs_and_instances_and_follows_frames(yard, tints):
    yard.scene.unit_settings.scale_length = 2
    trigger = wall(yard, "Trigger", 0)
    door = placer(yard, "Door", collection("Kit", trigger, wall(yard, "Frame", 1)), (0, -6, 0))
    assert corners(tints(), NEITHER)[:, 1].mean() == pytest.approx(-12)
    trigger.location.y = 1
    assert corners(tints(), NEITHER)[:, 1].mean() == pytest.approx(-10)
    key(door, "location", {1: (0, -6, 0), 5: (0, -9, 0)})
    yard.scene.frame_set(5)
    assert corners(tints(), NEITHER)[:, 1].mean() == pytest.approx(-16)
    bpy.data.objects.remove(door)
    scatter(yard, "Water", [(0, 0, 0), (3, 0, 0)], wall(yard, "Rock", 8))
    assert len(corners(tints(), NEITHER)) == 2 * 36


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_sky_box_adds_nothing_in_front_of_the_level(yard, tints, inside_out):
    sky = yard.box("Sky", (-30, -30, -30), (30, 30, 30))
    if inside_out:
        sky.data.flip_normals()
    (far,) = (mark for mark in marks(tints(), SIGHT) if not mark.only_on)
    a, b, c = far.vertices.reshape(-1, 3, 3).swapaxes(0, 1)
    assert far.solid
    assert [mark.only_on for mark in marks(tints(), SIGHT) if mark is not far] == ([] if inside_out else ["Sky"])
    assert ((np.cross(b - a, c - a) * a).sum(axis=1) < 0).all()


def test_a_marker_rebuilds_none_of_it_and_a_wall_only_its_group(yard, tints):
    wall(yard, "Trigger", -6)
    before = tints()
    bpy.data.objects["Guard"].location.x += 1
    assert all(layer is before[name] for name, layer in tints().items())
    bpy.data.objects["Wall"].location.x += 1
    assert sum(layer is not before[name] for name, layer in tints().items()) == 1 < len(before)


def test_switching_it_bakes_nothing_and_off_it_keeps_nothing(yard, tints, settled):
    wall(yard, "Trigger", -6)
    result = settled().result
    assert settled().display.skipped
    yard.scene.sightline_view.show_blocking = False
    assert not (tints() or settled().display.skipped or settled().display.picture.blocking_legend.swatches)
    yard.scene.sightline_view.live, yard.scene.sightline_view.show_blocking = False, True
    assert len(corners(tints(), NEITHER)) == 36
    assert settled().result is result


def test_the_legend_says_when_objects_are_left_untinted(yard, tints, settled, monkeypatch):
    monkeypatch.setattr(blocking, "MOST_TRIANGLES", 20)
    assert len(corners(tints(), BOTH)) == 36
    assert settled().display.picture.blocking_legend.swatches[-1].text == "1 object too heavy to tint"


@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_the_tint_is_that_of_a_new_session(yard, tints, seed):
    def picture():
        return {name: [(m.ink, m.vertices.tobytes()) for m in layer.marks] for name, layer in tints().items()}

    random = np.random.default_rng(seed)
    things = [wall(yard, name, at) for at, name in enumerate(("Trigger", "Water", "Clip", "Hint", "Post"))]
    things.append(placer(yard, "Door", collection("Kit", *things[3:])))
    for _ in range(15):
        thing, edit = things[random.integers(len(things))], random.integers(5)
        if edit == 0:
            thing.sightline.blocks_sight = thing.sightline.blocks_movement = bool(random.integers(2))
        elif edit == 1 and thing.data and not thing.hide_viewport:  # Blender reports no edit to a disabled mesh.
            thing.data.vertices[0].co.z += 0.3
            thing.data.update()
        elif edit == 2:
            thing.hide_viewport = not thing.hide_viewport
        else:
            thing.location.x += random.uniform(-2, 2)
        edited = picture()
    scheduler.unregister()
    scheduler.register()
    assert edited == picture()
