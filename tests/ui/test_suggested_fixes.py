"""Suggest a Fix: it searches only when asked, shows ghosts, and builds boxes after which the rule holds."""

import bpy
import pytest

from addon.report.document.content import describe

ops = bpy.ops.sightline


@pytest.fixture
def level(yard):
    yard.scene.sightline.bake.exposure, yard.scene.sightline.bake.sightlines = False, 0
    ops.add_rule(expect="hidden", start="Guard", end="Player")
    yard.scene.sightline.rules[-1].name = "Rule"
    return yard


def fix_objects():
    return [each for each in bpy.data.objects if each.name.startswith("Fix")]


@pytest.mark.parametrize("scale", [1.0, 0.01])
def test_the_ghosts_are_built_where_they_were_shown_and_the_rule_then_holds(level, settled, overlay, scale):
    level.scene.unit_settings.scale_length = scale
    for owner in level.scene.objects:
        owner.location /= scale
        owner.scale /= scale if owner.type == "MESH" else 1
    assert "fixes" not in settled().result.answers and not settled().result.rules[0].passed
    ops.suggest_fix(name="Rule")
    (box,) = settled().result.answers["fixes"]["Rule"].boxes
    assert overlay()["fix",].marks and overlay()["fix",].labels[0].text.startswith("Fix: ")
    ops.build_fix(name="Rule")
    assert settled().result.rules[0].passed and ("fix",) not in overlay()
    (made,) = fix_objects()
    corners = [scale * value for vertex in made.data.vertices for value in made.matrix_world @ vertex.co]
    assert corners == pytest.approx(box.corners.ravel().tolist(), abs=1e-4) and made.select_get()


def test_a_fix_for_the_level_as_it_was_is_not_built(level, settled):
    level.scene.sightline_view.live = False
    ops.suggest_fix(name="Rule")
    bpy.data.objects["Player"].location.x = -4
    with pytest.raises(RuntimeError, match="no fix for the level as it is"):
        ops.build_fix(name="Rule")
    assert not fix_objects()


def test_a_rule_that_does_not_fail_has_no_fix(level):
    level.scene.sightline.rules[0].end = "Lurker"
    with pytest.raises(RuntimeError, match="No Hidden or Max Sightline rule"):
        ops.suggest_fix(name="Rule")


def test_a_frame_range_is_searched_only_when_asked_and_the_fix_is_for_every_frame(level, settled):
    player = bpy.data.objects["Player"]
    for frame, x in ((1, -2), (3, -4)):
        player.location.x = x
        player.keyframe_insert("location", frame=frame)
    level.scene.sightline.use_frames, level.scene.sightline.frame_end = True, 3
    session = settled()
    session.start_frame_range(level.scene)
    assert "fixes" not in settled().range_result.answers
    ops.suggest_fix(name="Rule")
    (entry,) = describe(session.range_result)["rules"]
    ops.build_fix(name="Rule")
    assert len(fix_objects()) == len(entry["fixes"]) > 0
    settled().start_frame_range(level.scene)
    assert settled().range_result.rules[0].passed
