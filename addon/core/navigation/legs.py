"""Walks that are straight seen from above, and their lengths over the ground."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Vec3, cross_2d, lengths
from .mesh import NavMesh


class Creases(NamedTuple):
    """Linked lists of the sides at which the ground bends under a beam. `before` is the previous entry, or -1."""

    before: Ints
    side: Ints


@dataclass(frozen=True, eq=False)
class Legs:
    """Walks that are straight seen from above, leg i from `sources[source[i]]` to `targets[target[i]]`.

    `crease` is each leg's last entry in `creases`, or -1 if the ground under it does not bend.
    """

    mesh: NavMesh
    sources: Floats
    targets: Floats
    source: Ints
    target: Ints
    crease: Ints
    creases: Creases

    def chords(self) -> Floats:
        """Each leg's length in a straight line, which is never more than its length over the ground."""
        return lengths(self.targets.take(self.target, 0) - self.sources.take(self.source, 0))

    def ground_lengths(self, which: Ints) -> Floats:
        """The length over the ground of each of the legs `which`."""
        start, at = self.sources.take(self.source[which], 0), self.targets.take(self.target[which], 0)
        heading, total = at - start, np.zeros(len(which))
        crease = self.crease[which]
        going = np.flatnonzero(crease >= 0)
        crease = crease[going]
        while len(going):
            bend = self._crossing(crease, start.take(going, 0), heading.take(going, 0))
            total[going] += lengths(bend - at.take(going, 0))
            at[going] = bend
            crease = self.creases.before[crease]
            going, crease = going[crease >= 0], crease[crease >= 0]
        return total + lengths(at - start)

    def polyline(self, leg: int) -> list[Vec3]:
        """The leg with a point on each crease. A route has few of either, so plain Python beats numpy here."""
        (x, y, z), (end_x, end_y, end_z) = (
            self.sources[self.source[leg]].tolist(),
            self.targets[self.target[leg]].tolist(),
        )
        dx, dy, crease, points = end_x - x, end_y - y, self.crease[leg], [(end_x, end_y, end_z)]
        while crease >= 0:
            triangle, corner = divmod(int(self.creases.side[crease]), 3)
            corners = self.mesh.corners[triangle].tolist()
            (ax, ay, az), (bx, by, bz) = corners[corner], corners[corner - 2]
            to_a, to_b = dx * (ay - y) - dy * (ax - x), dx * (by - y) - dy * (bx - x)
            share = min(max(to_a / max(to_a - to_b, 1e-30), 0), 1)
            points.append((ax + (bx - ax) * share, ay + (by - ay) * share, az + (bz - az) * share))
            crease = self.creases.before[crease]
        return [(x, y, z), *reversed(points)]

    def select(self, which: Ints) -> "Legs":
        """These legs alone, without the creases that only the others need."""
        needed = np.zeros(len(self.creases.side) + 1, bool)
        needed[-1] = True
        chain = self.crease[which]
        while len(chain := chain[~needed[chain]]):
            needed[chain] = True
            chain = self.creases.before[chain]
        number = np.append(np.cumsum(needed[:-1]) - 1, -1)
        creases = Creases(number[self.creases.before[needed[:-1]]], self.creases.side[needed[:-1]])
        columns = self.source[which], self.target[which], number[self.crease[which]]
        return Legs(self.mesh, self.sources, self.targets, *columns, creases)

    def _crossing(self, crease: Ints, start: Floats, heading: Floats) -> Floats:
        a, b = self.mesh.ends(self.creases.side[crease])
        to_a, to_b = cross_2d(heading, a - start), cross_2d(heading, b - start)
        share = (to_a / np.maximum(to_a - to_b, 1e-30)).clip(0, 1)
        crossing: Floats = a + (b - a) * share[:, None]
        return crossing
