"""The surface of a target that is too large for its body points, sampled as finely as one eye would notice."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, dots, lengths, spread, unit
from ..geometry.raycast import RayScene
from ..geometry.triangles import flatten, normals
from ..snapshot import Cone, Mesh, Part, Sight, Strip
from .shapes import inside, may_touch

# The smallest part that is sure to be noticed: this many metres across, or this share of its distance if that is more.
NOTICED, NOTICED_SHARE = 0.35, 0.01
POINTS_PER_NOTICED = 9
# Square metres. The cross-section of a shape counts as at least this, so that a strip of no width ends the splitting.
THINNEST = 1e-5
POINTS_PER_PATCH = 48
# The report would round a smaller share to 0, which means unseen.
LEAST_SHARE = 1e-4
# Metres that points keep inside a mesh's bounds, so that a floor or wall that it touches is between them and the eye.
INSET = 0.01
# The plastic number's inverse powers: steps of these sizes cover a square evenly.
STEPS = np.array([0.7548776662466927, 0.5698402909980532])


class PartInView(NamedTuple):
    """What a sense makes of a large body: the `share` of its area that is seen, and a `point` of that part.

    If the share is 0, the point is the highest that is inside the shape.
    """

    share: float
    point: Floats


class _Patches(NamedTuple):
    """Triangles (n, 3, 3), each within `radii` of its centre. `normals` are as long as twice their area."""

    corners: Floats
    centres: Floats
    radii: Floats
    normals: Floats

    @classmethod
    def of(cls, corners: Floats) -> "_Patches":
        centres = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
        return cls(corners, centres, lengths(corners - centres[:, None]).max(axis=1), normals(corners))

    def select(self, which: Mask) -> "_Patches":
        indices = np.flatnonzero(which)
        return _Patches(*(column.take(indices, 0) for column in self))


class LargeBody:
    """A target's meshes. All of it lies within `radius` of `centre`."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        lows, highs = [], []
        for part in parts:
            (low, high), turn = part.mesh.bounds, part.matrices[:, :3, :3]
            middle, half = turn @ ((low + high) / 2) + part.matrices[:, :3, 3], abs(turn) @ ((high - low) / 2)
            lows.append((middle - half).min(axis=0))
            highs.append((middle + half).max(axis=0))
        low, high = np.min(lows, axis=0), np.max(highs, axis=0)
        self.centre: Floats = (low + high) / 2
        self.radius = float(lengths(high - low)) / 2

    @cached_property
    def _patches(self) -> _Patches:
        return _Patches.of(flatten([_inset(part) for part in self._parts]).corners)

    @cached_property
    def _area(self) -> float:
        return float(lengths(self._patches.normals).sum()) / 2

    def distance_from(self, eye: Floats) -> float:
        """Metres from `eye` (3,) to the nearest point of the surface."""
        patches = self._patches
        to_centres = lengths(patches.centres - eye)
        patches = patches.select(to_centres - patches.radii <= to_centres.min())
        corners, normal = patches.corners - eye, unit(patches.normals)
        sides = corners[:, [1, 2, 0]] - corners
        along = (-dots(corners, sides) / np.maximum(dots(sides, sides), 1e-30)).clip(0, 1)
        over = (dots(np.cross(corners, sides), normal[:, None]) > 0).all(axis=1)
        to_sides = lengths(corners + sides * along[..., None]).min()
        return float(abs(dots(corners[over, 0], normal[over])).min(initial=to_sides))

    def part_in_view(self, eye: Floats, axes: Floats, sense: Sight, sight: RayScene) -> PartInView | None:
        """What the sense sees of it from `eye` (3,). None if none of it is inside the shape."""
        points, areas = self._points_within(eye, axes, sense)
        if not len(points):
            return None
        seen = ~sight.blocked(eye, points) if sense.occlusion else np.ones(len(points), bool)
        if not seen.any():
            return PartInView(0.0, points[points[:, 2].argmax()])
        points = points[seen]
        middle = points[lengths(points - points.mean(axis=0)).argmin()]
        return PartInView(float(np.clip(areas[seen].sum() / self._area, LEAST_SHARE, 1)), middle)

    def points_from(self, eye: Floats) -> Floats:
        """Points (n, 3) all over it, as close together as an eye at about `eye` (3,) needs."""
        all_round = Cone(range=float(lengths(self.centre - eye)) + self.radius, angle=360)
        return self._points_within(eye, np.identity(3), all_round)[0]

    def _points_within(self, eye: Floats, axes: Floats, sense: Sight) -> tuple[Floats, Floats]:
        """Points (n, 3) on all that a sense at `eye` could notice in its shape, and the area that each stands for."""
        patches, kept, counts, densities = self._patches, [], [], []
        while True:
            patches = patches.select(may_touch((patches.centres - eye) @ axes.T, patches.radii, sense))
            density = _density(patches, eye, sense)
            count = density * lengths(patches.normals) / 2
            small = count <= POINTS_PER_PATCH
            kept.append(patches.corners[small])
            counts.append(count[small])
            densities.append(density[small])
            if small.all():
                break
            patches = _Patches.of(_halved(patches.corners[~small]))
        points, patch = points_on(np.concatenate(kept), np.concatenate(counts))
        within = np.flatnonzero(inside((points - eye) @ axes.T, sense))
        return points.take(within, 0), 1 / np.concatenate(densities)[patch[within]]


def points_on(corners: Floats, counts: Floats) -> tuple[Floats, Ints]:
    """Evenly spread points, about `counts` on each triangle, and the triangle of each. Fractions carry over."""
    whole = np.diff(np.floor(np.cumsum(counts) + 0.5), prepend=0).astype(np.intp)
    triangle, number = spread(np.cumsum(whole) - whole, whole)
    u, v = np.outer(STEPS, number + 0.5) % 1
    folded = u + v > 1
    u, v = np.where(folded, 1 - u, u), np.where(folded, 1 - v, v)
    a, b, c = (np.repeat(corners[:, corner].T, whole, axis=1) for corner in range(3))
    return (a + (b - a) * u + (c - a) * v).T, triangle


def _density(patches: _Patches, eye: Floats, sense: Sight) -> Floats:
    """The points per square metre that the nearest part of each patch needs."""
    offsets = patches.centres - eye
    distance = np.maximum(lengths(offsets) - patches.radii, NOTICED)
    noticed = np.maximum(distance * NOTICED_SHARE, NOTICED)
    width: Floats | float
    height: Floats | float
    if isinstance(sense, Strip):
        width, height = sense.width, sense.width if sense.shape == "round" else sense.height
    else:
        width, height = (distance * math.radians(angle or sense.angle) for angle in (sense.angle, sense.vertical_angle))
    area = np.maximum(np.minimum(noticed, width) * np.minimum(noticed, height), THINNEST)
    # A face that is seen at a slant looks smaller, and so needs fewer.
    facing = (abs(dots(unit(patches.normals), offsets)) / distance).clip(0.1, 1)
    density: Floats = POINTS_PER_NOTICED * facing / area
    return density


def _halved(corners: Floats) -> Floats:
    """Each triangle as two, cut across its longest side."""
    sides = corners[:, [1, 2, 0]] - corners
    order = (dots(sides, sides).argmax(axis=1) + np.arange(3)[:, None]) % 3
    a, b, c = corners[np.arange(len(corners)), order]
    middle = (a + b) / 2
    halves: Floats = np.stack([a, middle, c, middle, b, c], axis=1).reshape(-1, 3, 3)
    return halves


def _inset(part: Part) -> Part:
    scale = lengths(part.matrices[:, :3, :3].swapaxes(1, 2)).max(axis=0)
    low, high = part.mesh.bounds
    inset = np.minimum(INSET / np.maximum(scale, 1e-9), (high - low) / 4)
    return replace(
        part, mesh=Mesh(part.mesh.vertices.astype(float).clip(low + inset, high - inset), part.mesh.triangles)
    )
