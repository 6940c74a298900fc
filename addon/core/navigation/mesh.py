"""The navmesh: anticlockwise triangles that join through shared edges."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, components, cross_2d, frozen, lengths
from ..geometry.triangles import bounds, normals
from ..result import NavMeshData
from ..snapshot import Agent
from .baking.grid import Patch
from .stitching import join_patches, twins

# Radians by which the floor must wrap past a straight line for a walk to turn there.
LEAST_CORNER = 1e-8
# Metres that a point is moved into its triangle, so that it is strictly inside all three sides.
POINT_INSET = 1e-5
# Two faces whose slopes differ by less than this are one plane.
LEAST_CREASE = 1e-3


class NavPoints(NamedTuple):
    """Points (n, 3) on the navmesh, each with its triangle. A triangle of -1 means that there was no navmesh."""

    points: Floats
    triangles: Ints

    def select(self, which: Ints | Mask | slice) -> "NavPoints":
        return NavPoints(self.points[which], self.triangles[which])

    def plus(self, other: "NavPoints") -> "NavPoints":
        return NavPoints(np.concatenate([self.points, other.points]), np.concatenate([self.triangles, other.triangles]))


NO_NAV_POINTS = NavPoints(np.zeros((0, 3)), np.zeros(0, np.intp))


class NavMesh:
    """Walkable triangles, with their neighbours and `islands`, which are numbered from the largest.

    Side 3t + i of triangle t runs from its corner i. `twin` is the side that runs back along it, or -1. Give it only
    for triangles that are already those of navmeshes.
    """

    def __init__(self, vertices: Floats, triangles: Ints, *, authored: bool, twin: Ints | None = None) -> None:
        self.authored, self.twin = authored, twins(triangles) if twin is None else twin
        shared = np.flatnonzero(self.twin >= 0)
        if twin is None:
            # Faces that meet only in a vertex do not join, so each fan of faces gets a vertex of its own.
            fans, own = _numbered(components(len(self.twin), shared, self.next_side[self.twin[shared]]))
            vertices, triangles = vertices.take(triangles.ravel()[fans], 0), own.reshape(-1, 3)
        self.vertices, self.triangles = frozen(vertices), frozen(triangles)
        self.corners = vertices.take(triangles, 0)
        self._normals = normals(self.corners)
        self.areas = self._normals[:, 2] / 2
        shared = shared[np.flatnonzero(shared < self.twin[shared])]
        piece = _numbered(components(len(triangles), shared // 3, self.twin[shared] // 3))[1]
        by_area = np.argsort(-np.bincount(piece, self.areas), kind="stable")
        rank = np.empty_like(by_area)
        rank[by_area] = np.arange(len(rank))
        self.islands = frozen(rank[piece])

    @cached_property
    def next_side(self) -> Ints:
        return np.arange(len(self.twin)).reshape(-1, 3).take([1, 2, 0], 1).ravel()

    @cached_property
    def slopes(self) -> Floats:
        slopes: Floats = -self._normals[:, :2] / np.maximum(self._normals[:, 2:], 1e-30)
        return slopes

    @property
    def low(self) -> Floats:
        return self._bounds[0]

    @property
    def high(self) -> Floats:
        return self._bounds[1]

    @cached_property
    def data(self) -> NavMeshData:
        """The navmesh as a result stores it."""
        return NavMeshData(self.vertices, self.triangles, self.islands, self.authored)

    @cached_property
    def walls(self) -> Ints:
        """The sides on the boundary."""
        return np.flatnonzero(self.twin < 0)

    @cached_property
    def is_crease(self) -> Mask:
        """Per side, whether the ground bends there."""
        slopes = self.slopes.repeat(3, axis=0)
        bends: Mask = abs(slopes - slopes[self.twin]).max(axis=1, initial=0) > LEAST_CREASE
        return bends

    def ends(self, sides: Ints) -> tuple[Floats, Floats]:
        """The start and end points (n, 3) of each side."""
        flat = self.corners.reshape(-1, 3)
        return flat.take(sides, 0), flat.take(self.next_side[sides], 0)

    def heights(self, triangles: Ints, xy: Floats) -> Floats:
        """The height of each triangle's plane at a point (n, 2 or more)."""
        anchor = self.corners[triangles, 0]
        height: Floats = anchor[:, 2] + np.einsum("ij,ij->i", xy[:, :2] - anchor[:, :2], self.slopes[triangles])
        return height

    def holds(self, triangles: Ints, points: Floats) -> Mask:
        """Whether each triangle holds each point, seen from above."""
        x, y = (corners.take(triangles, 1) - points[:, axis] for axis, corners in enumerate(self._xy))
        holds: Mask = (x * y[[1, 2, 0]] >= y * x[[1, 2, 0]]).all(axis=0)
        return holds

    def may_be_within(self, distance: float, triangles: Ints, points: Floats) -> Mask:
        """False where a point is more than `distance` outside the line of a side of its triangle, seen from above."""
        x, y = (corners.take(triangles, 1) - points[:, axis] for axis, corners in enumerate(self._xy))
        next_x, next_y = x[[1, 2, 0]], y[[1, 2, 0]]
        outside = y * next_x - x * next_y
        near: Mask = (outside * abs(outside) <= distance**2 * ((next_x - x) ** 2 + (next_y - y) ** 2)).all(axis=0)
        return near

    def nearest_in(self, triangles: Ints, points: Floats) -> Floats:
        """The point of each triangle that is nearest, seen from above, to each point."""
        x, y = (corners.take(triangles, 1) - points[:, axis] for axis, corners in enumerate(self._xy))
        dx, dy = x[[1, 2, 0]] - x, y[[1, 2, 0]] - y
        along = (-(x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-30)).clip(0, 1)
        side = ((x + dx * along) ** 2 + (y + dy * along) ** 2).argmin(axis=0)
        start, end = self.ends(3 * triangles + side)
        nearest = start + (end - start) * along[side, np.arange(len(points)), None]
        within = self.holds(triangles, points)
        nearest[within] = np.column_stack([points[within, :2], self.heights(triangles[within], points[within])])
        found: Floats = nearest
        return found

    def nav_points(self, triangles: Ints, points: Floats) -> NavPoints:
        """`NavPoints` for points in or on the edge of their triangles, moved just inside."""
        corners = self.corners.take(triangles, 0)
        start = corners[:, [1, 2, 0], :2]
        weights = np.maximum(cross_2d(corners[:, [2, 0, 1], :2] - start, points[:, None, :2] - start), 1e-30)
        weights /= (weights[:, 0] + weights[:, 1] + weights[:, 2])[:, None]
        # Towards the middle, not away from each side: in a sliver that would be a long way.
        size = lengths(np.subtract(*bounds(corners)))[:, None]
        weights += (1 / 3 - weights) * np.minimum(POINT_INSET / size, 1)
        return NavPoints(np.einsum("ij,ijk->ik", weights, corners), triangles)

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        return bounds(self.corners)

    @cached_property
    def _xy(self) -> Floats:
        """X and Y, by corner and triangle."""
        xy: Floats = self.corners.T[:2].copy()
        return xy


def baked_mesh(patches: Sequence[Patch], agent: Agent) -> NavMesh:
    return NavMesh(*join_patches(patches, agent), authored=False)


def _numbered(labels: Ints) -> tuple[Ints, Ints]:
    """For the labels that `components` gives, the distinct ones, and which of them each is."""
    is_first = labels == np.arange(len(labels))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[labels]
