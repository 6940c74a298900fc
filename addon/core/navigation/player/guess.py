"""A guess at where a level is played, for one in which nothing stands on the floor."""

import math

import numpy as np

from ...arrays import Floats, Ints, Mask, distinct_rows, dots, raised
from ...geometry.triangles import normals
from ..baking.grid import STANDING
from ..mesh import NavPoints
from .floor import WholeFloor

# Square metres. A larger floor is no likelier for that: it may be the ground or the sea under the level.
AMPLE_AREA = 1000.0
SAMPLES, RAYS_EACH = 3000, 6
# Metres within which geometry counts as a floor's detail.
DETAIL_REACH = 15.0
# What a floor of back faces counts for. It wins only where the rest is bare, as round a ground plane that is flipped.
BACK_FACE_WEIGHT = 0.05


def guessed_start(floor: WholeFloor) -> NavPoints:
    """A point on the floor that has the most detail round it, or none if there is no navmesh.

    Islands that lead to each other count together. Detail is the number of triangles that face them at waist height.
    A roof, the outside of a shell and the bottom of a sky box have next to none.
    """
    mesh, own = floor.mesh, np.flatnonzero(floor.kinds == STANDING)
    if not len(own):
        return floor.places.select(slice(0))
    group = np.unique(floor.graph().groups[mesh.islands[own]], return_inverse=True)[1]
    areas = np.bincount(group, mesh.areas[own])
    # Samples go by the root of the area, so that one vast floor does not take them all.
    order = np.argsort(group, kind="stable")
    weights = np.cumsum((mesh.areas[own] * (np.sqrt(areas.clip(max=10 * AMPLE_AREA)) / areas)[group])[order])
    chosen = order[np.searchsorted(weights, (np.arange(SAMPLES) + 0.5) / SAMPLES * weights[-1])]
    shares = np.random.default_rng(0).dirichlet((1, 1, 1), SAMPLES)
    points = np.einsum("ij,ijk->ik", shares, mesh.corners[own[chosen]])
    detail, front = _detail(points, group[chosen], len(areas), floor)
    best = (np.sqrt(areas.clip(max=AMPLE_AREA)) * (1 + detail) * np.where(front, 1, BACK_FACE_WEIGHT)).argmax()
    own = own[group == best]
    own = own[mesh.islands[own] == np.bincount(mesh.islands[own], mesh.areas[own]).argmax()]
    largest = own[[mesh.areas[own].argmax()]]
    return mesh.nav_points(largest, mesh.corners[largest].mean(axis=1))


def _detail(points: Floats, group: Ints, count: int, floor: WholeFloor) -> tuple[Ints, Mask]:
    """For each group of points, how many triangles face it, and whether most of it is on front faces."""
    solid, waists = floor.standing.collision.movement, raised(points, floor.agent.height / 2)
    under = normals(solid.first_hit(waists, raised(points, -floor.agent.height / 2)).corners())[:, 2]
    turns = np.arange(len(points) * RAYS_EACH) * math.pi * (3 - math.sqrt(5))
    rays = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(len(turns))]) * DETAIL_REACH
    starts = waists.repeat(RAYS_EACH, axis=0)
    corners = solid.first_hit(starts, starts + rays).corners()
    facing = dots(normals(corners), rays) < 0
    seen = distinct_rows(np.column_stack([group.repeat(RAYS_EACH), corners.sum(axis=1)])[facing])[0]
    return np.bincount(seen[:, 0].astype(np.intp), minlength=count), np.bincount(group, np.sign(under), count) >= 0
