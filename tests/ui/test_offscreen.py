"""The overlay's pixels, on whichever Blender the tests run on."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from addon.ui.drawing.palette import DEFAULTS
from support import ROOT


def at(picture, x, y):
    """The picture is 400 pixels for 20 metres."""
    return picture[round(200 + 20 * y), round(200 + 20 * x)]


def hue(colour):
    return pytest.approx(np.divide(colour, max(colour)), abs=0.04)


@pytest.mark.opengl
def test_the_overlay_paints_what_is_seen_in_its_senses_colour_and_greys_when_stale(yard):
    out = yard.folder / "pixels.npz"
    command = [sys.executable, Path(__file__).with_name("offscreen.py"), yard.save(), out]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, check=True, timeout=300)
    fresh, green, stale = (np.load(out)[name] for name in ("fresh", "green", "stale"))
    for place, ink in (((-2, 5), "cone"), ((0, -4.1), "hearing"), ((4, 5), "undetected"), ((0, 7), "cone")):
        assert at(fresh, *place).max() > 0.2
        assert at(fresh, *place) / at(fresh, *place).max() == hue(DEFAULTS[ink]), place
    assert not at(fresh, 5, 6.5).any(), "in the wall's shadow"
    assert not at(fresh, -3, -3).any(), "behind the guard"
    assert at(green, -2, 5) / at(green, -2, 5).max() == hue((0, 1, 0))
    assert stale.max() > 0.2 and np.ptp(stale, axis=-1).max() < 0.05
