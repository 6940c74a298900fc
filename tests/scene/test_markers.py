"""Observers, targets, zones and links from objects."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scene.building import collection, curve, flagged, layer, material, mesh, placer, scatter, wall
from scene.reading import box_of, read, reopened, warned

from addon.core.errors import SightlineError
from addon.core.snapshot import Cone, Hearing, Link, Strip
from addon.scene.reader import SceneReader


def test_the_config_beats_the_panel_which_beats_a_custom_property(stage):
    guard = stage.observer(cone_range=1, cone_angle=10, cone_near="0.5")
    guard.sightline.cone_range, guard.sightline.cone_angle = 2, 20.1
    (observer,) = reopened(stage, '[[observer]]\nname = "Guard"\ncone_range = 3').observers
    assert observer.senses == (Cone(range=3, angle=20.1, near=0.5),)


def test_the_panel_and_the_config_add_senses_to_the_shorthand(stage):
    row = stage.observer(hearing_range=4).sightline.senses.add()
    row.name, row.kind, row.range, row.angle = "lane", "strip", 30, 10
    config = '[[observer]]\nname = "G*"\nsenses = [{kind = "cone", name = "side", range = 6, angle = 200}]'
    (observer,) = reopened(stage, config).observers
    assert observer.senses == (Hearing(range=4), Strip("lane", 30), Cone("side", 6, 200))


def test_cameras_and_lights_look_down_their_z_from_their_origin(stage):
    for data in (bpy.data.cameras.new("Camera"), bpy.data.lights.new("Lamp", "SPOT")):
        stage.place(data.name, data, (0, 0, 3), role="observer").rotation_euler.x = math.pi / 2
    for observer in read().observers:
        assert [*observer.eye, *observer.forward, *observer.up] == pytest.approx([0, 0, 3, 0, 1, 0, 0, 0, 1], abs=1e-6)


@pytest.mark.parametrize("scale", [(5, 0.1, 2), (-1, 1, 1), (1, 0, 1)])
def test_scale_changes_neither_range_nor_eye(stage, scale):
    stage.observer(cone_range=9).scale = scale
    (observer,) = read().observers
    assert (observer.eye, observer.forward, observer.senses[0].range) == ((0, 0, 1.6), (0, 1, 0), 9)


def test_a_hidden_or_disabled_marker_counts_at_its_true_place(stage):
    stage.observer(at=(1, 2, 3)).hide_viewport = True
    stage.target(at=(4, 5, 6)).hide_set(True)
    snapshot = reopened(stage)
    assert (snapshot.observers[0].position, snapshot.targets[0].position) == ((1, 2, 3), (4, 5, 6))


def test_markers_in_prefabs_count_once_per_copy_under_distinct_names(stage):
    guard = stage.observer(at=(1, 0, 0), cone_range=5)
    wall(stage, "Figure").parent = guard
    post = collection("Post", guard, bpy.data.objects["Figure"], parent=stage.scene.collection)
    layer("Post").exclude = True
    placer(stage, "East", post, (10, 0, 0), cone_range=8)
    placer(stage, "Fort", collection("Fort", placer(stage, "Gate", post, (0, 10, 0))), (0, 0, 5))
    placer(stage, "Unused", post, role="ignore")
    scatter(stage, "Crowd", [(0, -1, 0), (0, -2, 0)], post)
    snapshot = read()
    assert [(observer.name, observer.position, observer.senses[0].range) for observer in snapshot.observers] == [
        ("Crowd/Guard 1", (1, -1, 0), 5),
        ("Crowd/Guard 2", (1, -2, 0), 5),
        ("East/Guard", (11, 0, 0), 8),
        ("Fort/Gate/Guard", (1, 10, 5), 5),
    ]
    assert snapshot.parts == ()
    assert snapshot.owners["Fort/Gate/Guard"] == "Fort"


def test_the_config_reaches_every_copy_of_a_marker_or_one(stage):
    post = collection("Post", stage.observer())
    placer(stage, "East", post)
    placer(stage, "West", post)
    config = '[[observer]]\nname = "West/Guard"\ncone_range = 9\n[[observer]]\nname = "Guard"\ncone_range = 4'
    assert [observer.senses[0].range for observer in reopened(stage, config).observers] == [4, 9]


def test_a_wildcard_spares_objects_without_the_role_if_any_has_it(stage):
    stage.observer("Guard 1")
    wall(stage, "Guardhouse")
    stage.place("Spawn 1")
    snapshot = reopened(stage, '[[observer]]\nname = "Guard*"\ncone_range = 3\n[[target]]\nname = "Spawn*"')
    names = [[found.name for found in kind] for kind in (snapshot.observers, snapshot.targets, snapshot.parts)]
    assert names == [["Guard 1"], ["Spawn 1"], ["Guardhouse"]]


def test_a_name_with_brackets_matches_itself(stage):
    stage.observer("Guard [1]")
    stage.observer("Guard 1")
    snapshot = reopened(stage, '[[observer]]\nname = "Guard [1]"\ncone_range = 3')
    assert [observer.name for observer in snapshot.observers if observer.senses] == ["Guard [1]"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[[observer]]\nname = "Gaurd"', 'matches "Gaurd". Did you mean "Guard"'),
        ('[[target]]\nname = "Zzz"', "give it a position"),
        ('[[geometry]]\nname = "Window*"\nblocks_sight = false', r'no object in the level matches "Window\*"'),
        ('[[geometry]]\nmaterial = "Glas"\nblocks_sight = false', 'no material .* Did you mean "Glass"'),
    ],
)
def test_a_name_in_the_config_that_matches_nothing_is_refused(stage, config, message):
    stage.observer()
    material("Glass", wall(stage))
    with pytest.raises(SightlineError, match=f"level.sightline.toml.*{message}"):
        reopened(stage, config)


def test_a_marker_made_by_the_config_replaces_its_namesake_with_a_warning(stage):
    stage.target()
    snapshot = reopened(stage, '[[target]]\nname = "Player"\nposition = [1, 2, 3]')
    assert [target.position for target in snapshot.targets] == [(1, 2, 3)]
    assert warned(snapshot) == {("marker_replaced", "Player")}


def test_the_panel_can_ask_what_the_config_overrides(stage):
    guard, spawn, glass = stage.observer(cone_angle=30), stage.place("Spawn"), material("Glass", wall(stage))
    config = '[[observer]]\nname = "G*"\ncone_range = 3\n[[target]]\nname = "Spawn"\n[agent]\nradius = 0.5\n'
    stage.save(config=config + '[[geometry]]\nmaterial = "Glass"\nblocks_sight = false')
    read(reader := SceneReader())
    overridden = [reader.configured(owner) for owner in (guard, spawn, glass)]
    assert overridden == [{"cone_range": 3}, {"role": "target"}, {"blocks_sight": False}]
    assert reader.config.agent == {"radius": 0.5}


def test_a_mesh_target_has_points_all_over_it_and_clear_of_the_floor(stage):
    stage.box("Crate", (0, 0, 0), (4, 1, 1), role="target")
    (target,) = read().targets
    points = np.array(target.surface)
    assert (target.stance, len(set(target.surface))) == ("surface", 32)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([0.01, 0.01, 0.01, 3.99, 0.99, 0.99])
    assert np.histogram(points[:, 0], bins=4)[0].min() >= 5


def test_surface_points_keep_to_their_spots_when_the_target_is_turned(stage):
    crate = stage.box("Crate", (-1, -1, -1), (1, 1, 1), role="target")
    before = np.array(read().targets[0].surface)
    pose = crate.matrix_world = Matrix.Translation((120.3, -45.1, 8)) @ Matrix.Rotation(0.65, 4, "Z")
    after = np.array(read().targets[0].surface)
    np.testing.assert_allclose(after, before @ np.array(pose)[:3, :3].T + pose.translation, atol=1e-4)


def test_the_body_of_a_target_includes_its_children_and_its_prefab(stage):
    wall(stage, "Figure").parent = stage.target(at=(0, 0, 0), stance="surface")
    placer(stage, "Truck", collection("Kit", wall(stage, "Cab")), (10, 0, 0), role="target")
    snapshot = read()
    player, truck = snapshot.targets
    assert (len(player.surface), truck.stance, truck.surface) == (32, "stand", ())
    assert box_of(snapshot.bodies["Truck"]) == [8, 1.9, 0, 12, 2.1, 3]


def test_a_zone_is_the_oriented_box_of_its_mesh_or_of_its_empty(stage):
    room = mesh(stage, "Room", [(0, 0, 0), (4, 0, 0), (0, 2, 3)], [(0, 1, 2)], role="zone")
    room.rotation_euler.z, room.scale.x, room.display_type = math.pi / 2, 2, "WIRE"
    spawn = stage.place("Spawn", at=(9, 9, 1), role="zone")
    spawn.empty_display_size, spawn.scale = 2, (1, 2, 0.5)
    room, spawn = read().zones
    assert [*room.centre, *room.half_size, *room.axes[0]] == pytest.approx([-1, 4, 1.5, 4, 1, 1.5, 0, 1, 0], abs=1e-6)
    assert (spawn.centre, spawn.half_size) == ((9, 9, 1), (2, 4, 1))


def test_a_zone_needs_no_faces(stage):
    mesh(stage, "Cage", [(0, 0, 0), (4, 0, 0), (4, 6, 2), (1, 1, 1)], edges=[(0, 1), (1, 2)], role="zone")
    assert [(zone.centre, zone.half_size) for zone in read().zones] == [((2, 3, 1), (2, 3, 1))]


def test_a_link_runs_to_its_child_or_along_its_line(stage):
    stage.place("Top", at=(0, 1, 3)).parent = stage.place("Ladder", at=(1, 0, 0), role="link")
    mesh(stage, "Drop", [(0, 0, 3), (0, 1, 0)], edges=[(0, 1)], role="link", two_way=False)
    curve(stage, "Vent", [(0, 0, 0), (1, 1, 1), (2, 0, 0)], role="link", sound_only=True)
    stage.place("Loose", role="link")
    snapshot = read()
    assert snapshot.links == (
        Link("Drop", (0, 0, 3), (0, 1, 0), two_way=False),
        Link("Ladder", (1, 0, 0), (1, 1, 3)),
        Link("Vent", (0, 0, 0), (2, 0, 0), sound_only=True),
    )
    assert warned(snapshot) == {("link_without_end", "Loose")}


def test_settings_on_the_mesh_count_beneath_those_on_the_object(stage):
    flagged(wall(stage, running=False).data, role="target", running=True, loudness=2)
    (target,) = read().targets
    assert (target.running, target.loudness) == (False, 2)


def test_a_marker_at_no_real_place_is_refused(stage):
    stage.observer(at=(1e20, 0, 0))
    with pytest.raises(SightlineError, match='observer "Guard"'):
        read()
