"""Where visibility and noise are read from, and how they follow the frames."""

from hashlib import blake2b

import bpy
import pytest
from scene.building import collection, key, material, mesh, placer
from scene.reading import read, reopened, warned

from addon.core.bake import Baker
from addon.core.errors import SightlineError
from addon.core.progress import finish
from addon.rays.backend import blender_backend


def baked(snapshot):
    return finish(Baker(blender_backend()).bake(snapshot, ("exposure", "sightlines", "angles", "openness")))


def noises(snapshot):
    return {target.name: target.noise for target in Baker(blender_backend()).start(snapshot).snapshot.targets}


def tile(stage, name, x, height=0.0, **settings):
    stage.target(f"on {name}", (x, 0, 0), running=True)
    corners = [(x + dx, dy, height) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return mesh(stage, name, corners, [(0, 1, 2, 3)], **settings)


def test_a_floor_s_noise_comes_from_the_first_source_that_sets_it(stage):
    tiles = [tile(stage, name, 3 * x, **({"noise": 3} if x else {})) for x, name in enumerate("ABCD")]
    collection("Yard", *tiles, parent=stage.scene.collection, noise=2)
    material("Tin", *tiles[2:], noise=4)
    placer(stage, "Placed", collection("Prefab", tile(stage, "E", 12)), noise=6)
    snapshot = reopened(stage, '[[geometry]]\nname = "D"\nnoise = 5')
    assert noises(snapshot) == {"on A": 2, "on B": 3, "on C": 4, "on D": 5, "on E": 6}


def test_faces_that_block_nothing_keep_their_noise_unless_they_are_a_marker_s(stage):
    stage.floor(40)
    tile(stage, "Shards", 0, 0.01, noise=2, blocks_sight=False, blocks_movement=False)
    tile(stage, "Water", 3, 0.6, noise=3)
    tile(stage, "Ignored", 6, 0.01, noise=4, role="ignore")
    material("Tin", tile(stage, "Sunk", 9, -0.1, role="navmesh"), tile(stage, "Spare", 12, role="ignore"), noise=5)
    tile(stage, "Zone", 15, noise=6, role="zone")
    tile(stage, "Buried", 18, -0.1, noise=7, blocks_movement=False)
    expected = {"Shards": 2, "Water": 3, "Ignored": 4, "Sunk": 5, "Spare": 1, "Zone": 6, "Buried": 1}
    assert noises(read()) == {f"on {name}": noise for name, noise in expected.items()}


def test_a_part_without_noise_keeps_the_key_that_older_baselines_stored(stage):
    stage.floor()
    (part,) = read().parts
    surfaces = b"(Surface(blocks_sight=True, blocks_movement=True, one_sided=False, of_target=False),)"
    content = b"|".join((b"Floor", part.mesh.key, part.matrices.tobytes(), surfaces, b""))
    assert part.key == blake2b(content, digest_size=16).digest()


def test_every_kind_of_zone_conceals(stage):
    stage.floor()
    stage.observer(cone_range=20, cone_angle=360)
    empty = stage.place("Empty", at=(5, 0, 0), role="zone", visibility=0)
    empty.scale, empty.rotation_euler = (2, 0.5, 1), (0.2, 0, 0.785)
    placer(stage, "Hedge", collection("Prefab", stage.box("Bush", (-1, -1, 0), (1, 1, 1), role="zone")), (-5, 0, 0))
    bpy.data.objects["Bush"]["sightline_crouch_visibility"] = 0
    for name, at in {"A": (6, 1, 0), "B": (6, -1, 0), "C": (-5, 0, 0), "D": (0, 5, 0)}.items():
        stage.target(name, at, stance="crouch")
    result = baked(reopened(stage, '[[zone]]\nname = "Cellar"\nmin = [-1, 4, 0]\nmax = [1, 6, 2]\nvisibility = 0.1'))
    assert [row.concealed_by for row in result.detections()] == ["Empty", None, "Hedge/Bush", "Cellar"]


def test_a_value_out_of_range_is_refused(stage):
    stage.place("Sun", role="zone", visibility=50)
    with pytest.raises(SightlineError, match="visibility is 50, but must be a number from 0 to 10"):
        read()


def test_lights_that_go_out_and_a_shadow_that_moves_count_in_each_frame(stage):
    stage.floor()
    stage.observer(cone_range=20, cone_angle=360)
    stage.target("A", (5, 0, 0))
    stage.target("B", (-5, 0, 0))
    lamp = stage.box("Lamp", (4, -1, 0), (6, 1, 2), role="zone")
    key(lamp, '["sightline_visibility"]', {2: 1.0, 3: 0.0})
    key(
        stage.box("Cloud", (-6, -1, 0), (-4, 1, 2), role="zone", visibility=0),
        "location",
        {1: (-5, 0, 1), 2: (0, 5, 1)},
    )
    snapshot = read(frames=range(1, 5))
    assert {entry.target: entry.frames for entry in baked(snapshot).timeline} == {"A": ((1, 2),), "B": ((2, 4),)}
    assert not warned(snapshot)
    named = reopened(stage, 'rule = [{expect = "hidden", from = "Guard", to = "Cl*"}]', frames=range(1, 5))
    assert warned(named) == {("held_still", "Cloud")}


def test_a_stealth_route_waits_for_the_lights_to_go_out(stage):
    stage.box("Floor", (-10, -1, -0.2), (10, 1, 0))
    stage.observer(at=(0, -5, 0), strip_range=10, strip_width=4)
    key(stage.box("Hall", (-3, -1, 0), (3, 1, 2), role="zone"), '["sightline_visibility"]', {120: 1.0, 121: 0.0})
    route = "route = [{name = 'R', from = [-8, 0, 0], to = [8, 0, 0], stealth = true}]"
    (found,) = baked(reopened(stage, route, frames=range(1, 241))).routes
    assert found.seconds == pytest.approx(7.55, abs=0.3)
