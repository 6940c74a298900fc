"""Finds a label on the screen by its pixels, since Blender tells a script nothing of where it puts a button."""

from importlib import import_module
from typing import Any

import numpy as np

# Blank pixels on each side of a label, more than a space takes, so that "Floor" is not found in "Loud Floor".
MARGIN = 6
# The least correlation that counts as the same text.
ALIKE = 0.97


def places_of(text: str, pixels: Any) -> list[tuple[float, float]]:
    """The middle of each whole label `text` in (row, column, colour) pixels, from the top down."""
    label, grey = _drawn(text), pixels.mean(axis=2)
    height, width = label.shape
    if width > grey.shape[1]:
        return []

    def sums(image: Any, weights: Any) -> Any:
        spectrum = np.fft.rfft2(image) * np.fft.rfft2(weights, image.shape).conj()
        return np.fft.irfft2(spectrum, image.shape)[: 1 - height, : 1 - width]

    label, box = label - label.mean(), np.ones(label.shape)
    spread = np.maximum(sums(grey**2, box) - sums(grey, box) ** 2 / box.size, box.size)
    likeness = sums(grey, label) / np.sqrt(spread * (label**2).sum())
    return [(column + width / 2, row + height / 2) for row, column in np.argwhere(likeness > ALIKE)[::-1].tolist()]


def _drawn(text: str) -> Any:
    """How much of each pixel the text covers, in the buttons' font, down to the baseline: menus underline."""
    blf, bpy, gpu = map(import_module, ("blf", "bpy", "gpu"))
    preferences = bpy.context.preferences
    blf.size(0, preferences.ui_styles[0].widget.points * preferences.system.ui_scale)
    width, height = round(blf.dimensions(0, text)[0]) + 2 * MARGIN, 10
    canvas = gpu.types.GPUOffScreen(width, height)
    with canvas.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        frame = gpu.state.active_framebuffer_get()
        frame.clear(color=(0, 0, 0, 1))
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(import_module("mathutils").Matrix.Identity(4))
        gpu.matrix.translate((-1, -1))
        gpu.matrix.scale((2 / width, 2 / height))
        blf.position(0, MARGIN, 0, 0)
        blf.color(0, 1, 1, 1, 1)
        blf.draw(0, text)
        red = np.array(frame.read_color(0, 0, width, height, 4, 0, "UBYTE").to_list(), float)[..., 0]
    canvas.free()
    return red
