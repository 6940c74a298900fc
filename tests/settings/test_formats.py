"""Files in each released format open whole. Never edit a fixture: add one for the new version."""

from pathlib import Path

import bpy
import pytest
from scene.reading import BOTH, MOVEMENT, NEITHER, SIGHT, blocks, read, read_file

from addon import extension
from addon.core.settings import table
from addon.core.snapshot import Agent, BakeOptions, Cone, Hearing, Link, Route, Rule, Strip, Target, Zone
from addon.scene.properties import groups

FIXTURES = Path(__file__).with_name("fixtures")
SENSES = (
    Cone("cone", 12, 100, 50, near=0.5, min_visibility=0.25, occlusion=False, reaction_time=0.4, lose_range=14),
    Strip("strip", 30, width=1.5, height=3, shape="round", occlusion=False, reaction_time=0.2, lose_range=35),
    Hearing("hearing", 8, mode="straight", reaction_time=0.1),
    Strip("Прицел", 6, width=0.5),
)


@pytest.fixture(autouse=True)
def enabled():
    extension.register()
    yield
    extension.unregister()


def assert_whole(snapshot):
    (guard,) = snapshot.observers
    assert (guard.forward, guard.eye_height, guard.senses) == ((-1, 0, 0), 1.5, SENSES)
    assert snapshot.targets == (Target("Player", (1, 2, 0), "crouch", running=True, loudness=1.5),)
    assert snapshot.zones == (Zone("Spawn", (4, 4, 0), (1, 1, 1)),)
    assert snapshot.links == (Link("Vent", (0, 0, 0), (0, 1, 3), two_way=False, sound_only=True),)
    assert snapshot.routes == (Route("Sneak", "Player", (4, 4, 0), stealth=True, stance="crouch", running=True),)
    assert snapshot.rules == (
        Rule("Near", "reachable", "Player", "Spawn", limit=20),
        Rule("Through", "stealth_route", route="Sneak"),
    )
    assert (snapshot.agent, snapshot.options) == (Agent(0.35, 1.7, 0.3, 40, 0.15, 3.5), BakeOptions(False, 0.5, 3))
    assert [blocks(snapshot, name) for name in ("Window", "Bush", "Cloud")] == [MOVEMENT, SIGHT, NEITHER]


def test_there_are_fixtures_of_the_present_format():
    assert {path.suffix for path in FIXTURES.glob(f"format-{table.FORMAT_VERSION}.*")} == {".blend", ".toml"}


def test_a_blend_of_format_1_from_blender_4_2_opens_whole_and_survives_a_save(tmp_path):
    assert_whole(read_file(FIXTURES / "format-1.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    assert_whole(read_file(tmp_path / "again.blend"))
    scene = bpy.context.scene
    view = scene.sightline_view
    assert (groups.frame_range(scene), scene.sightline.bake.collision_sight) == (range(5, 26, 10), True)
    assert (view.floor, view.detail, view.live, view.show_names) == ("heard", "selected", False, False)
    assert (view.colour_cone[:], view.baseline) == ((0.25, 0.5, 0.75), "//accepted.json")


def test_a_config_file_of_format_1_opens_whole(stage):
    stage.place("Guard")
    for name in ("Window", "Bush", "Cloud"):
        stage.box(name, (0, 6, 0), (1, 7, 2))
    bpy.data.objects["Window"].data.materials.append(bpy.data.materials.new("Glass"))
    assert blocks(read(), "Window") == BOTH
    assert_whole(read(config=FIXTURES / "format-1.toml"))


def test_stored_words_keep_their_numbers():
    released = {
        table.ROLE: "none observer target zone navmesh link ignore",
        table.FACES["role"]: "none navmesh ignore",
        table.OBSERVER["forward"]: "+X +Y +Z -X -Y -Z",
        table.SENSE_KIND: "cone strip hearing",
        table.STRIP["shape"]: "box round",
        table.HEARING["mode"]: "path straight",
        table.TARGET["stance"]: "stand crouch point surface",
        table.ROUTE["stance"]: "stand crouch point",
        table.RULE["stance"]: "stand crouch",
        table.RULE["expect"]: "hidden seen unheard heard reachable unreachable max_sightline stealth_route",
    }
    for setting, words in released.items():
        assert " ".join(setting.choices).startswith(words)
