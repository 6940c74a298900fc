"""What an engine finds in the files, and what an export refuses."""

import json
import tomllib

import bpy
import pytest
from engine.exporting import document_of, export, nodes_of
from scene.building import collection, key, placer, scatter, wall
from scene.reading import read_file
from scene.test_frames import on_a_path
from scene.test_stealth_replay import looping

from addon import SightlineError
from addon.core.settings import table
from addon.engine import geometry


@pytest.fixture
def yard(stage):
    stage.floor(8)
    stage.observer(facing=(1, 0, 0), at=(1, 2, 0)).sightline.strip_shape = "round"
    stage.target().sightline.stance = "crouch"
    return stage


def rewritten(glb, change):
    """Changes the file's JSON in place."""
    content, document = glb.read_bytes(), document_of(glb)
    change(document)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    rest = content[20 + int.from_bytes(content[12:16], "little") :]
    sizes = (size.to_bytes(4, "little") for size in (20 + len(text) + len(rest), len(text)))
    glb.write_bytes(content[:8] + b"".join(sizes) + b"JSON" + text + rest)
    return glb


def test_each_marker_has_every_setting_with_choices_as_words(yard):
    yard.place("Site", role="zone", visibility=0.5)
    yard.place("Top", at=(0, 0, 3)).parent = yard.place("Ladder", role="link")
    nodes = nodes_of(export(yard.save(config='[[observer]]\nname = "Guard"\ncone_range = 7')))
    tables = {
        "Guard": {**table.OBSERVER, **table.SHORTHAND},
        "Player": table.TARGET,
        "Site": table.ZONE,
        "Ladder": table.LINK,
    }
    changed = {"cone_range": 7, "stance": "crouch", "visibility": 0.5, "crouch_visibility": 0.5, "strip_shape": "round"}
    for name, settings in tables.items():
        expected = {f"sightline_{key}": changed.get(key, setting.default) for key, setting in settings.items()}
        assert expected.items() <= nodes[name]["extras"].items()
    assert nodes["Guard"]["translation"] == [1, 0, -2]
    # A quarter turn to the right about Y, from -Z to +X.
    assert [abs(part) for part in nodes["Guard"]["rotation"]] == pytest.approx([0, 0.7071, 0, 0.7071], abs=1e-4)


def test_the_settings_that_an_engine_changes_are_the_ones_that_a_bake_reads(yard):
    def change(document):
        document["nodes"][0]["extras"]["sightline_cone_range"] = 3.0

    (guard,) = read_file(rewritten(export(yard.save()), change)).observers
    assert [sense.range for sense in guard.senses] == [3]


def test_all_guards_are_in_one_clip_and_each_has_one_round_of_its_patrol(yard):
    looping(bpy.data.objects["Guard"], "location", {1: (0, 0, 0), 11: (3, 0, 0), 21: (3, 0, 0), 31: (0, 0, 0)})
    on_a_path(yard, yard.observer("Walker"))
    document = document_of(export(yard.save(), frames=range(1, 92)))
    (clip,) = document["animations"]
    moved = {document["nodes"][channel["target"]["node"]]["name"] for channel in clip["channels"]}
    assert moved == {"Guard", "Walker"}
    guard, walker = (node["extras"]["_sightline"]["patrol"] for node in document["nodes"] if node["name"] in moved)
    assert guard["loops"] and guard["seconds"][-1] == 30 / 24 and max(guard["points"]) == 3
    assert not walker["loops"] and walker["points"][-3:] == [10, 0, -10]


def test_instances_share_their_mesh_and_come_back_as_instances(yard):
    scatter(yard, "Rocks", [(x, 3, 0) for x in range(40)])
    kit = collection("Kit", wall(yard))
    for number in range(3):
        placer(yard, f"Post {number}", kit, (0, 3 * number, 0))
    glb = export(yard.save())
    assert len(document_of(glb)["meshes"]) == 4, "the floor, a rock, the wall and the navmesh"
    assert [len(part.matrices) for part in read_file(glb).parts if part.name == "Rocks"] == [40]


def test_only_the_navmesh_has_a_name_that_godot_acts_on(yard):
    wall(yard, "Rail-colonly")
    yard.box("Nav-navmesh", (-3, -3, 0), (3, 3, 0.1))
    nodes = nodes_of(export(yard.save()))
    assert [name for name in nodes if "-" in name] == ["level-navmesh"] and "mesh" in nodes["level-navmesh"]


def test_the_panels_rules_routes_and_agent_are_in_both_files_and_text_stays_text(yard):
    name, panel = 'A "b" \\ \x7f\x01 # [[rule]]\n守 🙂', yard.scene.sightline
    panel.agent.radius = 0.45
    rule, route = panel.rules.add(), panel.routes.add()
    rule.name, rule.start, rule.end = name, "Guard", "Pl*"
    route.name, route.start, route.end_point = name, "Guard", (1, 2, 3)
    glb = export(yard.save())
    config = tomllib.loads(glb.with_suffix(".sightline.toml").read_text(encoding="utf-8"))
    level = nodes_of(glb)["Sightline"]["extras"]["_sightline"]["level"]
    assert config["rule"] == level["rules"] == [{"name": name, "expect": "hidden", "from": "Guard", "to": "Pl*"}]
    assert (config["route"][0]["to"], level["routes"][0]["to"]) == ([1, 2, 3], [1, 3, -2])
    assert config["agent"] == level["agent"] and level["agent"]["radius"] == 0.45


def test_a_level_with_nothing_in_it_is_exported(stage):
    assert not read_file(export(stage.save())).parts


def test_no_file_of_the_users_is_replaced(yard):
    level, game = yard.save(), yard.folder / "game"
    with pytest.raises(SightlineError, match=r"beside .*level\.blend"):
        export(level, yard.folder)
    config = level.with_suffix(".sightline.toml")
    config.write_text("# Mine")
    with pytest.raises(SightlineError, match="its config file"):
        export(level, yard.folder)
    assert config.read_text() == "# Mine" and not level.with_suffix(".glb").exists()

    first = export(level).read_bytes()
    assert export(level).read_bytes() == first
    with pytest.raises(SightlineError, match="the level itself"):
        export(game / "level.glb", game)
    for name in ("level.sightline.toml", "level.glb"):
        (game / name).write_text("Mine")
        with pytest.raises(SightlineError, match=f"{name}, which is not an earlier export"):
            export(level)
        assert (game / name).read_text() == "Mine"


def test_what_cannot_be_carried_is_named_and_nothing_is_written(yard, monkeypatch):
    with pytest.raises(SightlineError, match="Nobody"):
        export(yard.save("rule", '[[rule]]\nexpect = "seen"\nfrom = "Guard"\nto = "Nobody"'))
    bpy.ops.wm.read_homefile(use_empty=True)
    flag = wall(yard, "Flag")
    flag.shape_key_add()
    (wave := flag.shape_key_add()).data[0].co.z += 1
    key(wave, "value", {1: 0.0, 9: 1.0})
    monkeypatch.setattr(geometry, "MOST_SHAPES", 5)
    with pytest.raises(SightlineError, match='"Flag" has 9 shapes'):
        export(yard.save(), frames=range(1, 10))
    assert not (yard.folder / "game").exists()


@pytest.mark.parametrize(
    "field, value, words",
    [("fps", 0, "damaged"), ("first", "one", "damaged"), ("warnings", [1], "damaged"), ("version", 99, "newer")],
)
def test_a_damaged_or_newer_export_is_refused(yard, field, value, words):
    def change(document):
        document["nodes"][-1]["extras"]["_sightline"]["level"][field] = value

    with pytest.raises(SightlineError, match=words):
        read_file(rewritten(export(yard.save()), change))


def test_choices_that_godot_wrote_back_as_floats_are_read(yard):
    def change(document):
        senses = [{"kind": 1.0, "range": 4.0, "shape": 1.0}]
        document["nodes"][0]["extras"] = {"sightline": {"role": 1.0, "forward": 3.0, "senses": senses}}
        document["nodes"][1]["extras"] = {"sightline": {"role": 2.0, "stance": 1.0, "running": 1.0}}

    snapshot = read_file(rewritten(export(yard.save()), change))
    (guard,), (player,) = snapshot.observers, snapshot.targets
    assert guard.forward == pytest.approx((0, 1, 0), abs=1e-6) and guard.senses[0].shape == "round"
    assert (player.stance, player.running) == ("crouch", True)
