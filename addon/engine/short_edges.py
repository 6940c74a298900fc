"""Makes a navmesh that Godot joins up whole.

Godot rounds vertices to the cells of its map, and joins faces by the rounded ends of their edges. Two edges from the
ends of a short one then become the same edge, and one of them joins nothing.
"""

import heapq
import math
from collections import Counter

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.progress import Progress, Work

# Metres along some axis: a little over the default cell, which is also the largest that suits a person.
LEAST_EDGE = 0.255
# Metres that the outline or the ground may move when a vertex is merged into its neighbour.
_MOST_SHIFT = 0.13
_ROUNDS = 30


def without_short_edges(vertices: Floats, triangles: Ints) -> Work[tuple[Floats, Ints]]:
    """The navmesh with each short edge merged away or, as across a narrow doorway, made longer. Islands stay whole."""
    mesh = _EditableMesh(vertices, triangles)
    for done in range(_ROUNDS):
        if not (short := mesh.short_edges()):
            break
        # Where lengthening keeps making other edges short, the outline has to give more.
        yield from mesh.merge_all(short, _MOST_SHIFT * (1 + done // 5))
        for first, second in mesh.short_edges():
            mesh.lengthen(first, second)
    return np.array(mesh.points).reshape(-1, 3), np.array(list(mesh.faces.values()), int).reshape(-1, 3)


class _EditableMesh:
    """Anticlockwise faces, with those round each vertex."""

    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.points: list[list[float]] = vertices.tolist()
        self.faces: dict[int, list[int]] = dict(enumerate(triangles.tolist()))
        self._around: list[set[int]] = [set() for _ in self.points]
        # How far the mesh has already moved near each vertex.
        self._shifts = [0.0] * len(self.points)
        for face, corners in self.faces.items():
            for vertex in corners:
                self._around[vertex].add(face)

    def short_edges(self) -> list[tuple[int, int]]:
        corners = np.array(list(self.faces.values()), int).reshape(-1, 3)
        edges = np.sort(corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
        ends = np.array(self.points).reshape(-1, 3)[edges]
        return sorted({(a, b) for a, b in edges[abs(ends[:, 0] - ends[:, 1]).max(axis=1) < LEAST_EDGE].tolist()})

    def merge_all(self, edges: list[tuple[int, int]], most_shift: float) -> Work[None]:
        """Merges away the short edges, those that change least first."""
        queue = sorted((self._cost(*way), *way) for a, b in edges for way in ((a, b), (b, a)))
        while queue:
            known, gone, kept = heapq.heappop(queue)
            if (cost := self._cost(gone, kept)) > most_shift:
                continue
            if cost > known:
                heapq.heappush(queue, (cost, gone, kept))
                continue
            self._merge(gone, kept, cost)
            for other in (other for other in self._neighbours(kept) if self._span(other, kept) < LEAST_EDGE):
                for way in ((other, kept), (kept, other)):
                    heapq.heappush(queue, (self._cost(*way), *way))
            if len(self.faces) % 200 == 0:
                yield Progress(0.0, "navmesh")

    def lengthen(self, first: int, second: int) -> None:
        """Moves the ends of an edge apart, or one of them, if that turns no face over."""
        before = self.points[first], self.points[second]
        along = [before[1][axis] - before[0][axis] for axis in (0, 1)]
        if self._span(first, second) >= LEAST_EDGE or not any(along):
            return
        growth = 1.02 * LEAST_EDGE / max(map(abs, along)) - 1
        for share in (0.5, 0.0, 1.0):
            for vertex, (x, y, z), far in zip((first, second), before, (-share, 1 - share), strict=True):
                self.points[vertex] = [x + along[0] * growth * far, y + along[1] * growth * far, z]
            if all(self._area(self.faces[face]) > 0 for face in self._around[first] | self._around[second]):
                return
        self.points[first], self.points[second] = before

    def _cost(self, gone: int, kept: int) -> float:
        """The metres by which merging one vertex into another moves the mesh. Infinite if it would break it."""
        shared = self._around[gone] & self._around[kept]
        own, others = self._neighbours(gone), self._neighbours(kept)
        if not shared or len(own.keys() & others.keys()) != len(shared):
            return math.inf
        outline = [vertex for vertex, faces in own.items() if faces == 1]
        if outline and kept not in outline:
            return math.inf
        tips = [vertex for face in shared for vertex in self.faces[face] if vertex not in (gone, kept)]
        if any(own[tip] == others[tip] == 1 for tip in tips):  # The last face of an island.
            return math.inf
        changed = [[kept if at == gone else at for at in self.faces[face]] for face in self._around[gone] - shared]
        if any(self._area(corners) <= 1e-9 for corners in changed):
            return math.inf
        shift = abs(self.points[gone][2] - self.points[kept][2]) / 2
        for far in (vertex for vertex in outline if vertex != kept):
            base = math.dist(self.points[far][:2], self.points[kept][:2])
            shift = max(shift, 2 * abs(self._area([far, gone, kept])) / max(base, 1e-9))
        return self._shifts[gone] + shift

    def _merge(self, gone: int, kept: int, cost: float) -> None:
        for face in list(self._around[gone]):
            if kept in self.faces[face]:
                for vertex in self.faces.pop(face):
                    self._around[vertex].remove(face)
            else:
                self.faces[face] = [kept if at == gone else at for at in self.faces[face]]
                self._around[kept].add(face)
        self._around[gone] = set()
        self._shifts[kept] = max(self._shifts[kept], cost)

    def _neighbours(self, vertex: int) -> Counter[int]:
        """For each vertex next to this one, the number of faces along the edge between them."""
        return Counter(other for face in self._around[vertex] for other in self.faces[face] if other != vertex)

    def _span(self, first: int, second: int) -> float:
        return max(abs(a - b) for a, b in zip(self.points[first], self.points[second], strict=True))

    def _area(self, corners: list[int]) -> float:
        (ax, ay, _), (bx, by, _), (cx, cy, _) = (self.points[vertex] for vertex in corners)
        return ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2
