"""Stealth routes in random scenes with doors and zones, replayed in Blender by a target that is keyed along them."""

import math

import numpy as np
import pytest
from mathutils import Matrix, Vector
from scene.building import key

from addon import api
from addon.scene.fcurves import curves_of
from support.variants import first_everywhere

CONFIG = "[bake]\nexposure = false\nsightlines = 0\nangles = 0\n"
ROUTE = '[[route]]\nname = "Sneak"\nfrom = [-8, 0, 0]\nto = [8, 0, 0]\nstealth = true\ntime_limit = 20\n'
RADIUS, HEIGHTS, BAKED = 0.3, {"stand": 1.8, "crouch": 1.1}, 12


def looping(obj, path, values):
    key(obj, path, values)
    for curve in (curve for curve in curves_of(obj) if curve.data_path == path):
        curve.modifiers.new("CYCLES")


def add_door(stage, random, x):
    """A wall across the yard, with a door that slides, rises or swings for part of a loop."""
    y = random.uniform(-3, 1)
    stage.box("Wall", (x - 0.1, -4, 0), (x + 0.1, y, 3))
    stage.box("Wall", (x - 0.1, y + 1.6, 0), (x + 0.1, 4, 3))
    door = stage.box("Door", (x - 0.04, y, 0), (x + 0.04, y + 1.6, 2.5))
    door.data.transform(Matrix.Translation((0, 0.8, 0)))
    door.location.y = y
    shut = door.location.copy()
    path, *ends = [
        ("location", shut, shut + Vector((0, 1.6, 0))),
        ("location", shut, shut + Vector((0, 0, 2.4))),
        ("rotation_euler", (0, 0, 0), (0, 0, random.choice([-1.5, 1.5]))),
    ][random.integers(3)]
    frames = np.cumsum([1, *random.integers((20, 5, 20, 5), (70, 25, 50, 25))]).tolist()
    first, second = ends[:: random.choice([1, -1])]
    looping(door, path, dict(zip(frames, (first, first, second, second, first), strict=True)))
    return door


def build(stage, seed):
    """The scene's doors and guards, and the walker's settings."""
    random = np.random.default_rng(seed)
    stage.box("Floor", (-9, -4, -0.2), (9, 4, 0))
    doors, guards = [add_door(stage, random, x) for x in (-3, 3.5)], []
    for number in range(3):
        ends, half = random.uniform((-2.3, -3.5, 0), (2.8, 3.5, 0), (2, 3)).tolist(), int(random.integers(30, 70))
        senses = {"cone_range": random.uniform(2, 5), "cone_crouch_range": 2.5, "hearing_range": random.uniform(1, 2.5)}
        guards.append(stage.observer(f"Guard {number}", **senses))
        looping(guards[-1], "location", {1: ends[0], 1 + half: ends[1], 1 + 2 * half: ends[0]})
        looping(guards[-1], "rotation_euler", {1: (0, 0, number), 1 + 3 * half: (0, 0, number + math.tau)})
    for name, settings in {
        "Dusk": {"visibility": 0.5},
        "Dark": {"visibility": 0.0},
        "Bush": {"crouch_visibility": 0.0},
        "Gravel": {"noise": 1.6},
    }.items():
        x, y = random.uniform((-3, -4), (2, 2))
        stage.box(name, (x, y, 0), (x + 2, y + 2, 2), role="zone", **settings).rotation_euler.z = random.uniform(0, 3)
    return doors, guards, {"stance": ("stand", "crouch")[seed % 2], "running": seed % 4 < 2}


def follow(stage, name, schedule, late, settings):
    target = stage.target(name, **settings)
    key(target, "location", {1 + 24 * (seconds + late): point for seconds, *point in schedule})
    for point in (point for curve in curves_of(target) for point in curve.keyframe_points):
        point.interpolation = "LINEAR"
    return target


def clearance(feet, door, height):
    """Metres from an upright body's axis to a door, or infinity if it is under it."""
    x, y, z = door.matrix_world.inverted() @ feet
    return math.inf if z + height <= -1.25 + 0.01 else math.hypot(max(abs(x) - 0.04, 0), max(-y, y - 1.6, 0))


@pytest.mark.parametrize("seed", first_everywhere([3, 2, 6, 7]))
def test_a_route_is_never_detected_and_runs_into_nothing_even_if_it_is_late_by_its_slack(stage, seed):
    doors, guards, settings = build(stage, seed)
    own = f'stance = "{settings["stance"]}"\nrunning = {str(settings["running"]).lower()}\n'
    (config := stage.folder / "rules.toml").write_text(CONFIG + ROUTE + own)
    route = api.bake(config=config, frames=range(1, BAKED + 1)).route("Sneak")
    assert route["status"] == "complete" and route["seconds"] > 4.2 and route["waits"]
    assert all(wait["cause"] for wait in route["waits"])

    walkers = {follow(stage, f"Walker {late}", route["schedule"], late, settings): late for late in (0, route["slack"])}
    stage.target("Bait", at=route["tightest"]["point"], **settings)
    config.write_text(CONFIG)
    frames = range(1, math.ceil(24 * (route["seconds"] + route["slack"])) + 4)
    timeline = api.bake(config=config, frames=frames).data["timeline"]
    arrivals = {walker.name: 1 + 24 * (route["seconds"] + late) for walker, late in walkers.items()}
    assert [row for row in timeline if row["frames"][0][0] <= arrivals.get(row["target"], 0)] == []

    nearest, tightest, met = math.inf, route["tightest"], set()
    for frame in frames:
        stage.scene.frame_set(frame)
        for walker in (walker for walker in walkers if frame <= arrivals[walker.name]):
            assert min(clearance(walker.location, door, HEIGHTS[settings["stance"]]) for door in doors) > RADIUS - 0.02
            distance = min((walker.location - guard.location).length for guard in guards)
            assert distance > 2 * RADIUS - 0.01
            nearest = min(nearest, distance if walkers[walker] == 0 else math.inf)
        if frame == round(24 * (tightest["time"] + route["slack"])) + 2:
            spot = Vector(tightest["point"])
            met |= {door.name for door in doors if clearance(spot, door, HEIGHTS[settings["stance"]]) < RADIUS}
            met |= {guard.name for guard in guards if (spot - guard.location).length < 2 * RADIUS + 0.01}
            baited = (row for row in timeline if row["target"] == "Bait")
            met |= {row["observer"] for row in baited if any(first <= frame <= last for first, last in row["frames"])}
    assert tightest["cause"] in met
    assert route["nearest_guard"] == pytest.approx(nearest, abs=0.1)
