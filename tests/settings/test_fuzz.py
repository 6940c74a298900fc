"""Whatever is in a config file or a custom property, the outcome is a result or a clear error."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest
from scene.building import material

from addon import api
from addon.core.errors import SightlineError
from addon.core.settings import table
from addon.core.settings.config import parse_config
from addon.scene.properties import groups

CLEAN = Path(__file__).with_name("fixtures").joinpath("format-1.toml").read_text(encoding="utf-8")
TOML_VALUES = (
    *("0", "-1", "1e-30", "0.5", "1", "88", "360", "1e6", "1e400", "nan", "9" * 400, "true", "false", "1979-05-27"),
    *('""', '" "', '"*"', '"["', '"Player"', '"Spawn"', '"12.5"', '"point"', '"seen"', '"navmesh"', '"\\u0000"'),
    *("[]", "{}", "[{}]", "[0, 0, 0]", "[1e6, -1e6, 1e6]", '["a", 1, 2]', "[[1], [2], [3]]", "[{kind = 3}]"),
)
PROPERTY_VALUES = (
    *(0, -1, 1, 3, 2**31 - 1, 0.5, 1e-30, 1e6, 1e300, float("nan"), True, "", "TRUE", "12.5", "\uff11", b"\xff"),
    *("observer", "target", "zone", "link", "navmesh", "surface", "-z", [], [1, 2, 3], ["a"], {}, {"kind": 1}),
    *([{"kind": "cone", "range": 4}], [{"kind": 7}], {"role": 1, "senses": 4}, {"senses": [{"name": 3}]}),
)


def outcome(attempt, *named):
    try:
        attempt()
    except SightlineError as error:
        assert any(name in str(error) for name in named), error
        return "refused"
    return "read"


def with_odd_values(dice, count):
    lines = CLEAN.splitlines()
    for at in dice.sample([at for at, line in enumerate(lines) if "=" in line], count):
        lines[at] = re.sub("=.*", lambda _: f"= {dice.choice(TOML_VALUES)}", lines[at])
    return "\n".join(lines)


def with_damaged_bytes(dice):
    content = bytearray(CLEAN.encode(dice.choice(["utf-8", "utf-8", "utf-16"])))
    for _ in range(dice.randint(1, 3)):
        at, source = dice.randrange(len(content)), dice.randrange(len(content))
        content[at : at + dice.randrange(30)] = dice.choice([dice.randbytes(2), content[source : source + 20], b""])
    return bytes(content)


def test_damaged_config_files():
    dice = random.Random(0)
    contents = [with_damaged_bytes(dice) for _ in range(1500)]
    contents += [with_odd_values(dice, dice.randint(1, 2)).encode() for _ in range(1500)]
    outcomes = Counter(outcome(lambda own=own: parse_config(own, "level.toml"), "level.toml") for own in contents)
    assert min(outcomes["read"], outcomes["refused"]) > 100


@pytest.fixture
def room(stage):
    stage.floor(12)
    stage.place("Guard")
    material("Glass", stage.box("Window", (0, 3, 0), (1, 3.1, 2)))
    stage.box("Bush", (2, 0, 0), (3, 1, 1))
    stage.box("Cloud", (0, 0, 9), (1, 1, 10))
    yield stage
    groups.unregister()


def test_odd_values_in_a_config_file_bake_or_are_refused(room):
    dice, config, outcomes = random.Random(1), room.folder / "level.toml", Counter()
    for _ in range(600):
        config.write_text(with_odd_values(dice, 1), encoding="utf-8")
        outcomes[outcome(lambda: api.bake(config=config), "level.toml", "Route", "Rule", "agent")] += 1
    assert min(outcomes["read"], outcomes["refused"]) > 50


def test_odd_custom_properties_bake_or_are_refused(room):
    dice, outcomes = random.Random(2), Counter()
    room.observer("Sentry", cone_range=5, strip_range=5, hearing_range=5)
    room.target(at=(0, 2, 0), running=True)
    room.scene.collection.objects["Guard"].name = "Empty"
    config = room.folder / "level.toml"
    config.write_text("[bake]\nsightlines = 0\nexposure_cell = 1\n[agent]\ncell_size = 0.2")
    owners = [*room.scene.objects, room.scene.objects["Window"].active_material]
    names = [f"sightline_{name}" for name in (*table.OBJECT, "role", "role", "senses", "", "ROLE", "cone_rnage")]
    for _ in range(600):
        owner, name = dice.choice(owners), dice.choice([*names, "sightline"])
        before = owner.get(name)
        owner[name] = dice.choice(PROPERTY_VALUES)
        outcomes[outcome(lambda: api.bake(config=config), owner.name)] += 1
        del owner[name]
        if isinstance(before, str | int):
            owner[name] = before
    assert min(outcomes["read"], outcomes["refused"]) > 50
