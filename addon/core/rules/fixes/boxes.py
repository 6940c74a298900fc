"""The upright box that a fix is made of."""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask, Vec3, lengths
from ...snapshot import Mesh, Part

# A cube of side 1 round the origin, with its faces wound outwards.
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
TRIANGLES = np.array([(face[0], face[at], face[at + 1]) for face in FACES for at in (1, 2)])


class Box(NamedTuple):
    """A box whose `size` is its width, thickness and height. It is turned by `heading` degrees about Z."""

    centre: Vec3
    size: Vec3
    heading: float

    @property
    def axes(self) -> Floats:
        return axes_of(self.heading)

    @property
    def bottom(self) -> float:
        return self.centre[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.centre[2] + self.size[2] / 2

    @property
    def corners(self) -> Floats:
        """Its corners (8, 3), in the order of `CORNERS`."""
        corners: Floats = self.centre + (CORNERS * self.size) @ self.axes
        return corners

    def part(self) -> Part:
        """It as a part of the level, which blocks sight and movement."""
        return Part("Fix", Mesh(self.corners, TRIANGLES), np.eye(4)[None])

    def distances(self, points: Floats) -> Floats:
        """The metres from each point (..., 3) to it, seen from above."""
        return lengths(np.maximum(abs((points - self.centre) @ self.axes[:2].T) - np.array(self.size[:2]) / 2, 0))

    def blocks(self, lines: Floats) -> Mask:
        """Whether each line (n, 2, 3) touches it."""
        start, end = ((lines[:, side] - self.centre) @ self.axes.T for side in range(2))
        enter, leave = np.zeros(len(lines)), np.ones(len(lines))
        for axis, size in enumerate(self.size):
            span = end[:, axis] - start[:, axis]
            near, far = ((face - start[:, axis]) / np.where(span == 0, 1e-30, span) for face in (-size / 2, size / 2))
            enter, leave = np.maximum(enter, np.minimum(near, far)), np.minimum(leave, np.maximum(near, far))
        return enter <= leave


def axes_of(heading: float) -> Floats:
    """The X, Y and Z of something that is turned by `heading` degrees, as rows (3, 3)."""
    cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
    return np.array([(cos, sin, 0.0), (-sin, cos, 0.0), (0.0, 0.0, 1.0)])


def left_open(lines: Floats, boxes: Iterable[Box]) -> Floats:
    """Those of the lines (n, 2, 3) that touch none of the boxes."""
    for box in boxes:
        lines = lines[~box.blocks(lines)]
    return lines
