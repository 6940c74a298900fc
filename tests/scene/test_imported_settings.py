"""The scene's own settings survive a trip through glTF, on every version of Blender."""

import json

import bpy
import pytest
from scene.reading import read, read_file

from addon.core.errors import SightlineError
from addon.core.settings.table import FORMAT_VERSION
from addon.scene.files.loading import open_level
from addon.scene.reader import SceneReader
from support.exporting import export_glb

SEEN = {"name": "Watch", "expect": "seen", "start": "Guard", "end": "Player"}


def gltf_with(stage, settings):
    """A file with one empty, whose scene has these settings."""
    scene = {"name": "Scene", "nodes": [0], "extras": {"sightline": settings}}
    path = stage.folder / "level.gltf"
    path.write_text(json.dumps({"asset": {"version": "2.0"}, "scene": 0, "scenes": [scene], "nodes": [{"name": "A"}]}))
    return path


def test_a_glb_keeps_the_panels_rules_routes_agent_bake_settings_and_frames(stage):
    stage.floor()
    panel = stage.scene.sightline
    panel.agent.radius, panel.bake.sightlines, panel.bake.exposure = 0.3, 4, False
    panel.use_frames, panel.frame_start, panel.frame_end, panel.frame_step = True, -2, 9, 2
    route = panel.routes.add()
    route.name, route.start, route.end_point, route.stealth, route.stance = "Way", "Guard", (1, 2.5, 0), True, "crouch"
    for expect, enabled in (("reachable", True), ("max_sightline", True), ("seen", False)):
        rule = panel.rules.add()
        rule.name, rule.expect, rule.start, rule.end, rule.enabled = "Rule", expect, "Guard", "*", enabled
        rule.jumps, rule.stance = True, "crouch"
    panel.agent.jump, panel.agent.drop, panel.agent.crouch_speed, route.jumps = 1.3, 0, 1.5, True
    before = read()
    assert [(rule.jumps, rule.stance) for rule in before.rules] == [(True, "crouch"), (False, "stand")]
    assert (before.agent.jump, before.agent.drop, before.agent.crouch_speed) == (1.3, 0, 1.5) and before.routes[0].jumps
    after = read_file(export_glb(stage))
    for name in ("rules", "routes", "agent", "options", "warnings"):
        assert getattr(after, name) == getattr(before, name)
    assert len(after.rules) == 2 and len(bpy.context.scene.sightline.rules) == 3
    assert SceneReader().frame_range(bpy.context.scene) == range(-2, 10, 2)


def test_words_and_numbers_as_another_tool_writes_them_are_kept(stage):
    rules = [SEEN, {"name": "Lane", "expect": "max_sightline", "limit": 30}]
    settings = {"version": 1.0, "use_frames": True, "frame_end": 5.0, "agent": {"height": 2}, "routes": []}
    scene = open_level(gltf_with(stage, {**settings, "rules": rules}))
    assert [(rule.expect, rule.limit) for rule in read().rules] == [("max_sightline", 30), ("seen", None)]
    assert read().agent.height == 2 and SceneReader().frame_range(scene) == range(1, 6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"version": FORMAT_VERSION + 1, "rules": 3}, "saved by a newer Sightline"),
        ({"rules": [{**SEEN, "expect": 99}]}, 'rule "Watch": expect is 99, but must be one of hidden'),
        ({"rules": [{"name": "Lane", "expect": "max_sightline"}]}, 'rule "Lane": limit is missing'),
        ({"rules": [{**SEEN, "expect": "reachable", "stance": 2}]}, "stance is 2, but must be one of stand, crouch"),
        ({"agent": {"leap": 50}}, "leap is 50"),
        ({"rules": "none"}, "rules must be a list of tables"),
        ({"routes": [{"end_point": [1, 2]}]}, 'route "1": end_point is'),
        ({"agent": {"radius": -1}}, "radius is -1, but must be a number"),
        ({"agent": 3}, "agent must be a table"),
        ({"frame_step": 0}, "frame_step is 0"),
    ],
)
def test_a_bad_or_newer_value_is_refused(stage, settings, message):
    with pytest.raises(SightlineError, match=message):
        read_file(gltf_with(stage, settings))
