"""Walking straight ahead on the navmesh, until the goal or a wall."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, cross_2d
from .mesh import NavMesh, NavPoints

# Metres within which a walk that ends over or under its goal has reached it, and not another storey.
SAME_FLOOR = 0.05


@dataclass(frozen=True, eq=False)
class Traces:
    """The outcome of straight walks: where each `stops`, and whether it was `unhindered` by the boundary.

    `steps` hold, for each edge crossed, the walk, the side and the share of the walk done by then.
    """

    mesh: NavMesh
    starts: Floats
    goals: Floats
    stops: NavPoints
    unhindered: Mask
    steps: list[tuple[Ints, Ints, Floats]]

    @property
    def reached(self) -> Mask:
        """Whether each walk got to its goal, on the goal's own storey."""
        return self.unhindered & (abs(self.stops.points[:, 2] - self.goals[:, 2]) <= SAME_FLOOR)

    def polyline(self, index: int) -> Floats:
        """The points of a walk that reached its goal, with one wherever the ground bends. Needs `keep_steps`."""
        firsts, points = self._bends
        return np.concatenate(
            [self.starts[index, None], points[firsts[index] : firsts[index + 1]], self.goals[index, None]]
        )

    @cached_property
    def _bends(self) -> tuple[Ints, Floats]:
        walk, side, share = map(np.concatenate, zip(*self.steps, strict=True))
        bends = np.flatnonzero(self.mesh.is_crease[side])
        bends = bends[np.argsort(walk[bends], kind="stable")]
        points = self.starts[walk[bends]] + (self.goals - self.starts)[walk[bends]] * share[bends, None].clip(0, 1)
        points[:, 2] = self.mesh.heights(side[bends] // 3, points)
        return np.searchsorted(walk[bends], np.arange(len(self.goals) + 1)), points


def trace(mesh: NavMesh, starts: NavPoints, goals: Floats, *, keep_steps: bool = False) -> Traces:
    """Walks straight from each start towards its goal, as seen from above, until it arrives or meets the boundary."""
    origin, heading = starts.points[:, :2], (goals - starts.points)[:, :2]
    triangle, share = starts.triangles.copy(), np.ones(len(goals))
    going, steps = np.arange(len(goals)), []
    while len(going):
        corners = mesh.corners[triangle[going], :, :2] - origin[going, None]
        ahead = heading[going]
        on_left = cross_2d(ahead[:, None], corners) > 0
        exits = ~on_left & on_left[:, [1, 2, 0]]
        rows, corner = np.arange(len(going)), exits.argmax(axis=1)
        first = corners[rows, corner]
        edge = corners[rows, (corner + 1) % 3] - first
        along = cross_2d(first, edge) / np.maximum(cross_2d(ahead, edge), 1e-300)
        leaves = np.flatnonzero(exits[rows, corner] & (along < 1))
        going, along = going[leaves], along[leaves]
        side = 3 * triangle[going] + corner[leaves]
        open_ = mesh.twin[side] >= 0
        share[going[~open_]] = np.maximum(along[~open_], 0)
        going, side = going[open_], side[open_]
        triangle[going] = mesh.twin[side] // 3
        if keep_steps:
            steps.append((going, side, along[open_]))
    stops = mesh.nav_points(triangle, starts.points + (goals - starts.points) * share[:, None])
    return Traces(mesh, starts.points, goals, stops, share == 1, steps)
