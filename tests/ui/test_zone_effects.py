"""Shadows, bushes and loud floors in the Add menu, the overlay and Why?"""

import bpy
import numpy as np
import pytest

from addon.core.arrays import lengths


def labels(layer):
    return [label.text for label in layer.labels]


def test_the_presets_conceal_and_betray_and_are_labelled(yard, detected, overlay):
    yard.target("Sneak", (0, 4, 0), stance="crouch")
    yard.target("Far Runner", (0, -9, 0), running=True)
    assert detected().keys() == {"Player", "Runner", "Sneak"}
    for preset, at in {"shadow": (-3, 6, 0), "bush": (0, 4, 0), "loud_floor": (0, -8, 0)}.items():
        bpy.ops.sightline.add_zone(preset=preset, location=at)
    assert detected().keys() == {"Runner", "Far Runner"}
    assert labels(overlay()["zones",]) == ["Bush: hides a crouch", "Loud Floor: noise ×2", "Shadow: sight ×0.25"]
    bpy.data.objects["Floor"].sightline.noise = 0.5
    assert labels(overlay()["noise",]) == ["Floor: noise ×0.5"]
    assert detected() == {}


def test_why_names_the_zone_and_the_range_that_is_left(yard, settled):
    bpy.ops.sightline.add_zone(preset="shadow", location=(-2, 5, 0))
    settled()
    bpy.ops.sightline.show(kind="pair", name="Guard", sense="cone", target="Player")
    why = settled().display.explanation
    assert why.sentences[0] == "Player would be seen, but Shadow conceals it."
    assert why.sentences[1].startswith("In Shadow, it is seen within 2.2")
    assert (why.objects, {ray.state for ray in why.rays}) == (("Shadow",), {"concealed"})


def test_an_unset_crouch_visibility_shows_the_visibility(yard):
    bpy.ops.sightline.add_zone(preset="bush")
    settings = bpy.context.object.sightline
    settings.visibility = 0.5
    assert settings.shown_crouch_visibility == 0
    bpy.ops.sightline.reset_setting(setting="crouch_visibility")
    assert settings.shown_crouch_visibility == 0.5


def test_a_footprint_follows_a_zone_that_is_edited(stage, overlay):
    stage.floor(40)
    stage.observer(cone_range=8)
    zone = stage.box("Zone", (-20, 4, 0), (20, 20, 2), role="zone")
    for visibility, furthest in ((1, 7.84), (0, 4), (2, 15.92)):
        zone.sightline.visibility = visibility
        drawn = np.concatenate([mark.vertices for mark in overlay()["footprint", "Guard", "cone"].marks])
        assert drawn[:, 1].max() == pytest.approx(furthest, abs=0.1)


@pytest.mark.parametrize("mode", ["path", "straight"])
def test_the_hearing_outline_goes_round_a_loud_floor(stage, overlay, mode):
    stage.floor(40)
    stage.observer(hearing_range=4, hearing_mode=mode)
    grating = stage.box("Grating", (6, -1, -0.2), (12, 1, 0))
    overlay()
    grating.sightline.noise = 2
    (mark,) = overlay()["hearing_outline", "Guard", "hearing"].marks
    outer = mark.vertices[lengths(mark.vertices) > 4.2, :2]
    assert [*outer.min(axis=0), *outer.max(axis=0)] == pytest.approx([6, -1, 8, 1], abs=0.1)
