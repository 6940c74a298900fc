"""The `Navigator`, through which the rest of the bake uses a navmesh."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Vec3, batches, groups, lengths
from ..geometry.collision import Collision
from ..snapshot import Agent, Link
from .enclosures.kinds import ShellKinds
from .graph import WalkGraph
from .mesh import NavMesh, NavPoints
from .search import walks_within
from .snapping import Snapper
from .visibility import NavVisibility

ORIGINS_AT_ONCE = 32


class Navigator:
    """A navmesh with its agent, collision, links and walk graph, and the kinds of the level's `shells`.

    `links` are those with both ends on the navmesh; `loose_links` are the rest.
    """

    def __init__(
        self, mesh: NavMesh, agent: Agent, collision: Collision, links: Sequence[Link], shells: ShellKinds
    ) -> None:
        self.mesh, self.agent, self.collision, self.shells = mesh, agent, collision, shells
        self.snapper = Snapper(mesh, agent)
        ends = self.snap([end for link in links for end in (link.start, link.end)])
        landed = (ends.triangles >= 0).reshape(-1, 2).all(axis=1)
        self.links = [link for link, on_mesh in zip(links, landed, strict=True) if on_mesh]
        self.loose_links = [link for link, on_mesh in zip(links, landed, strict=True) if not on_mesh]
        self.link_ends = ends.select(landed.repeat(2))

    @cached_property
    def graph(self) -> WalkGraph:
        return WalkGraph(NavVisibility(self.mesh), self.links, self.link_ends)

    def snap(self, points: Floats | Sequence[Vec3]) -> NavPoints:
        """Where on the navmesh a marker at each point stands. The triangle is -1 for one that is off it."""
        return self.snapper.snap(np.array(points, dtype=float).reshape(-1, 3), self.collision.movement)

    def sound_walks(self, origins: NavPoints, goals: NavPoints, origin: Ints, goal: Ints, cutoffs: Floats) -> Floats:
        """Metres that sound travels from `origins[origin[i]]` to `goals[goal[i]]`; infinite if over `cutoffs[i]`."""
        walked = np.full(len(origin), np.inf)
        pairs = np.flatnonzero(lengths(origins.points[origin] - goals.points[goal]) <= cutoffs)
        if len(pairs):
            pairs = pairs[self.graph.joins(origins.select(origin[pairs]), goals.select(goal[pairs]), sound=True)]
        by_origin = [pairs[group] for group in groups(origin[pairs])]
        for some in batches(len(by_origin), ORIGINS_AT_ONCE):
            wanted = np.unique(goal[np.concatenate(by_origin[some])])
            starts = origins.select(np.array([origin[own[0]] for own in by_origin[some]]))
            furthest = np.array([cutoffs[own].max() for own in by_origin[some]])
            found = walks_within(self.graph, starts, furthest, goals.select(wanted))
            for own, walks in zip(by_origin[some], found, strict=True):
                length = np.full(len(wanted), np.inf)
                length[walks.goals] = walks.lengths
                walked[own] = length[np.searchsorted(wanted, goal[own])]
        return np.where(walked <= cutoffs, walked, np.inf)
