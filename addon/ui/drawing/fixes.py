"""Draws the boxes of a suggested fix, as ghosts."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.rules.fixes.boxes import FACES, TRIANGLES, Box
from .marks import Drawing, Label, faces, lines

_EDGES = np.array(sorted({tuple(sorted((face[at - 1], face[at]))) for face in FACES for at in range(4)}))


def size_words(box: Box, length: Callable[[float], str]) -> str:
    """Its width, thickness and height, such as "2.4 × 0.2 × 1.9 m"."""
    *others, last = map(length, box.size)
    return " × ".join([*(text.rpartition(" ")[0] for text in others), last])


def ghosts(boxes: Sequence[Box], length: Callable[[float], str]) -> Drawing:
    """Draws each box see-through, with its number and size on top."""
    drawing: Drawing = []
    for number, box in enumerate(boxes, 1):
        name = f"Fix {number} of {len(boxes)}" if len(boxes) > 1 else "Fix"
        drawing += [
            faces(box.corners[TRIANGLES], "route", 0.45, through=0.4, solid=True),
            lines(box.corners[_EDGES], "route", width=2.5, through=0.6),
            Label((box.centre[0], box.centre[1], box.top), f"{name}: {size_words(box, length)}", "route"),
        ]
    return drawing
