"""The sample project in Godot itself. LEVELS names a folder of real levels, as for the benchmarks."""

import json
import os
import random
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from engine.exporting import export
from engine.levels import random_level
from mathutils import Vector

from addon import bake
from addon.engine.glb import y_up
from addon.samples import demo_path
from addon.scene.files.loading import open_level
from support import ROOT

NO_MAPS = "[bake]\nexposure = false\nsightlines = 0\nangles = 0\nfixes = false\n"
REAL = sorted(Path(os.environ["LEVELS"]).glob("*/paths.json")) if os.environ.get("LEVELS") else []
LEVELS = {"demo": demo_path(), "arena": ROOT / "samples" / "arena.blend"} | {
    pairs.parent.name: pairs.with_name("level.obj") for pairs in REAL if "optimal_xy" in pairs.read_text()[:500]
}
# A new map, also moved without edge connections, and turned; then other cells and scales of the merge rasterizer.
MAPS = [
    {"cell": cell, "scale": scale, "connect": connect, "shift": shift, "turn": turn}
    for cell, scale, connect, shift, turn in (
        (0.25, 0.1, True, 0, 0),
        (0.25, 0.1, False, 0.11, 0),
        (0.25, 0.1, True, 0.07, 37),
        (0.25, 1, True, 0, 0),
        (0.1, 0.1, True, 0, 0),
        (1, 0.1, True, 0, 0),
        (0.25, 0.001, True, 0, 0),
    )
]


def agreement(reports, detected):
    """The pairs that are in range or detected by either, less the marginal ones; and those of them that differ."""
    count, differing = 0, []
    for report, found in zip(reports, detected, strict=True):
        rows = {(row["observer"], row["sense"], row["target"]): row for row in report.data["detections"]}
        theirs = set(map(tuple, found))
        for pair in rows.keys() | theirs:
            if not (row := rows.get(pair, {})).get("marginal"):
                count += 1
                differing += [(pair, row)] * (row.get("detected", False) != (pair in theirs))
    return count, differing


def assert_agrees(reports, detected, name, record_property):
    count, differing = agreement(reports, detected)
    hits = sum(map(len, detected))
    record_property(name, f"{count - len(differing):,} of {count:,} pairs agree; Godot detects {hits:,}")
    assert 0.05 * count < hits < 0.95 * count
    assert len(differing) <= 0.01 * count, differing[:5]


def places_on_the_floor(name, count, seed):
    """Opens a level, and returns places that are spread over its navmesh by area."""
    open_level(LEVELS[name], "z")
    navmesh, chance = bake(frames="current")._findings.result.navmesh, np.random.default_rng(seed)
    corners = navmesh.vertices[navmesh.triangles]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]
    chosen = corners[chance.choice(len(corners), count, p=areas / areas.sum())]
    return np.einsum("nk,nki->ni", chance.dirichlet([1, 1, 1], count), chosen).tolist()


def test_the_demo_gets_its_sensors_paths_and_links_and_godot_detects_what_the_report_does(
    godot, stage, record_property
):
    frames = range(1, 290, 12)
    answers = godot(export(demo_path(), stage.folder / "game"), frames=list(frames))
    nodes = answers["nodes"]
    assert [about["class"] for about in nodes.values()].count("SightlineSensor") == 5
    assert nodes["demo"]["class"] == "NavigationRegion3D"
    assert nodes["AnimationPlayer"]["clips"] == ["Level"]
    assert nodes["Ladder/Link"]["length"] > 3
    assert nodes["Yard Guard patrol"]["length"] > 10 and nodes["Balcony Guard patrol"]["length"] > 3
    config = stage.folder / "quick.toml"
    config.write_text(NO_MAPS)
    reports = [bake(demo_path(), config=config, frames=range(frame, frame + 1)) for frame in frames]
    assert_agrees(reports, answers["detected"], "The demo, every 12th frame", record_property)
    godot.run("--quit-after", "30")


@pytest.mark.parametrize("name", LEVELS)
def test_godot_detects_what_the_report_does_for_random_placings(godot, stage, name, record_property):
    places, chance = places_on_the_floor(name, 330, 1), random.Random(1)
    for number, place in enumerate(places[:30]):
        settings = {
            "cone_range": chance.uniform(8, 25),
            "cone_angle": chance.choice([60.0, 110.0, 200.0]),
            "cone_vertical_angle": chance.choice([0.0, 50.0]),
            "cone_near": chance.choice([0.0, 2.0]),
            "cone_min_visibility": chance.choice([0.0, 0.0, 0.5]),
            "cone_crouch_range": chance.choice([0.0, 6.0]),
            "strip_range": chance.uniform(10, 30),
            "strip_width": chance.uniform(2, 6),
            "strip_shape": chance.choice(["box", "round"]),
            "hearing_range": chance.uniform(5, 15),
            "hearing_mode": chance.choice(["path", "path", "straight"]),
        }
        facing = Vector((chance.gauss(0, 1), chance.gauss(0, 1), chance.gauss(0, 0.15)))
        stage.observer(f"Random guard {number}", place, facing, **settings)
    for number, place in enumerate(places[30:]):
        stance, loudness = chance.choice(["stand", "crouch"]), chance.choice([1.0, 1.5])
        stage.target(f"Random player {number}", place, stance=stance, running=chance.random() < 0.7, loudness=loudness)
    level, frame = stage.save(config=NO_MAPS), bpy.context.scene.frame_current
    answers = godot(export(level, frames=None), frames=[frame])
    assert_agrees([bake(level, frames="current")], answers["detected"], f"Random placings in {name}", record_property)


def test_godot_takes_all_that_an_export_can_hold(godot, stage, record_property):
    reports, detected = [], []
    for seed in range(6):
        bpy.ops.wm.read_homefile(use_empty=True)
        level = random_level(stage, seed)
        detected += godot(export(level, frames=range(1, 13)), frames=[1, 6, 11])["detected"]
        reports += [bake(level, frames=range(frame, frame + 1)) for frame in (1, 6, 11)]
    assert_agrees(reports, detected, "Random levels", record_property)


@pytest.mark.parametrize("name", LEVELS)
def test_the_navmesh_keeps_every_route_on_any_map(godot, stage, name, record_property):
    places, config = places_on_the_floor(name, 400, 2), NO_MAPS
    pairs = list(zip(places[::2], places[1::2], strict=True))
    if (published := LEVELS[name].with_name("paths.json")).exists():
        pairs = [(pair["start"], pair["end"]) for pair in json.loads(published.read_text())]
        config += "[agent]\nradius = 0.4\n"
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.sightline.role == "link"])
    config += "".join(f'[[route]]\nname = "{at}"\nfrom = {a}\nto = {b}\n' for at, (a, b) in enumerate(pairs))
    report = bake(level := stage.save(config=config), frames="current")
    routes = [report.route(str(at)) for at in range(len(pairs))]
    ends = [y_up(np.array(route["corners"])[[0, -1]]).tolist() for route in routes if route["status"] == "complete"]
    apart = [y_up(np.array(pairs[at])).tolist() for at, route in enumerate(routes) if route["status"] == "unreachable"]
    walks = godot(export(level, frames=None), maps=MAPS, pairs=ends + apart)["walks"]
    kept = [sum(length is not None for length in lengths[: len(ends)]) for lengths in walks]
    joined = [sum(length is not None for length in lengths[len(ends) :]) for lengths in walks]
    record_property(f"Routes in {name}", f"{kept} of {len(ends)} kept, {joined} of {len(apart)} wrongly joined")
    assert len(ends) > 20
    assert (kept, joined) == ([len(ends)] * len(MAPS), [0] * len(MAPS))


def test_a_file_that_godot_wrote_back_bakes_as_the_level_does(godot, stage):
    glb = export(demo_path(), stage.folder / "game")
    godot(glb, write_back=True)
    shutil.copy(godot.project / "back.glb", glb)
    back, own = bake(glb).data, bake(demo_path()).data
    assert back["timeline"] == own["timeline"]
    assert [rule["outcome"] for rule in back["rules"]] == [rule["outcome"] for rule in own["rules"]]
