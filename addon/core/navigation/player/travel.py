"""How far a player has to go from some starts to every place on the floor, with crouching and moves.

Nodes lie along the sides of the triangles. Each keeps the last `turn` of its way, and the stretch of its side that is
in view from there. A way on through that stretch stays straight, so lengths hardly depend on where the nodes are.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, batches_by_total, least_per_group, lengths, sorting_order, spread
from ...progress import Progress, Work
from ..beams import ComplexXY
from ..mesh import NavPoints
from .floor import WholeFloor

# Metres between the nodes on a side, unless that would make too many.
NODE_SPACING, MOST_ON_A_SIDE = 1.5, 12
# All nodes within this many metres of the nearest that waits are expanded together.
BAND = 6.0
LEAST_GAIN = 1e-4
LEGS_AT_ONCE = 40_000


class _ByTriangle:
    """Some nodes, by a triangle of each."""

    def __init__(self, nodes: Ints, triangles: Ints, count: int) -> None:
        self._nodes, self.counts = nodes[sorting_order(triangles)], np.bincount(triangles, minlength=count)
        self._firsts = np.cumsum(self.counts) - self.counts

    def of(self, triangles: Ints) -> tuple[Ints, Ints]:
        """Each node of each of the triangles, after that triangle's index among them."""
        owner, entry = spread(self._firsts[triangles], self.counts[triangles])
        return owner, self._nodes[entry]


class TravelNodes:
    """The start of each connection, the end of each, and then points along the sides by which triangles are entered.

    A node's `points` is on the side from `left` to `right`, and leads into its `triangles`. `ahead` has the nodes that
    each triangle leads to.
    """

    def __init__(self, floor: WholeFloor) -> None:
        mesh, connections = floor.mesh, floor.connections
        self.mesh, self.lengths = mesh, lengths(connections.ends[:, 1] - connections.ends[:, 0])
        sides = np.flatnonzero(mesh.twin >= 0)
        start, end = mesh.ends(sides)
        gaps = np.ceil(lengths(end - start) / NODE_SPACING).clip(1, MOST_ON_A_SIDE).astype(np.intp)
        side, step = spread(np.zeros(len(sides), np.intp), gaps + 1)
        ends, on = connections.ends.swapaxes(0, 1).reshape(-1, 3), connections.triangles.T.ravel()
        self.points = np.concatenate([ends, start[side] + (end - start)[side] * (step / gaps[side])[:, None]])
        self.left, self.right = (np.concatenate([_flat(ends), _flat(own)[side]]) for own in (start, end))
        self.triangles = np.concatenate([on, sides[side] // 3])
        self.behind = np.concatenate([on, mesh.twin[sides[side]] // 3])
        self.ahead = _ByTriangle(np.arange(len(self.points)), self.behind, len(mesh.triangles))
        self.slopes = _flat(mesh.slopes).conj()


class _Legs(NamedTuple):
    """Last legs of ways, each across one triangle. It enters at `entry`, at a `height`, and ends after `far` metres."""

    entry: ComplexXY
    height: Floats
    far: Floats


class _Steps(NamedTuple):
    """Ways as they were when each reached its `node`. `before` is the index of the step that it came from, or -1."""

    node: Ints
    before: Ints
    turn: ComplexXY
    left: ComplexXY
    right: ComplexXY


class Travel:
    """The shortest ways from any of some `starts`. Run `search` before asking for any."""

    def __init__(self, nodes: TravelNodes, starts: NavPoints) -> None:
        self.starts, self._nodes, self._count = starts, nodes, len(nodes.lengths)
        points = np.concatenate([nodes.points, starts.points])
        self._triangles = np.concatenate([nodes.triangles, starts.triangles])
        self._xy, self._z = _flat(points), points[:, 2].copy()
        self._far, self._walked = np.full(len(points), np.inf), np.zeros(len(points), bool)
        self._far[len(nodes.points) :] = 0
        self._turn, self._turn_z = self._xy.copy(), self._z.copy()
        self._left, self._right = self._xy.copy(), self._xy.copy()
        # The metres that its last leg adds for each metre that it rises.
        self._climb = np.zeros(len(points))
        # A node's way may be replaced after others have gone on from it, so every step is kept.
        self._step, self._log, self._logged = np.full(len(points), -1), list[_Steps](), 0
        self._record(np.arange(len(nodes.points), len(points)), np.full(len(starts.points), -1))

    def search(self) -> Work[None]:
        nodes, far, reached = self._nodes, self._far, 0
        waiting = np.arange(len(nodes.points), len(far))
        while len(waiting):
            now = far[waiting] <= far[waiting].min() + BAND
            tails, improved = waiting[now & ~self._walked[waiting]], [waiting[~now]]
            for some in batches_by_total(nodes.ahead.counts[self._triangles[tails]], LEGS_AT_ONCE):
                improved.append(self._cross(tails[some]))
                yield Progress(min((reached := reached + some.stop - some.start) / len(far) / 2, 1.0))
            waiting = np.unique(np.concatenate(improved))
        used = np.flatnonzero(np.isfinite(far) & ~self._walked)
        self._log = [_Steps._make(map(np.concatenate, zip(*self._log, strict=True)))]
        self._inside = _ByTriangle(used, self._triangles[used], len(nodes.mesh.triangles))

    def to(self, places: NavPoints) -> Floats:
        """The metres to each place; infinite if it has no way or no floor. Over hills, they can be 3% too few."""
        return self._last_nodes(places)[1]

    def ways_to(self, places: NavPoints) -> list[Floats]:
        """For each place, the polyline of its way over the ground. It is empty if there is none."""
        last, (steps,) = self._last_nodes(places)[0], self._log
        way = np.flatnonzero(last >= 0)
        step, points = self._step[last[way]], places.points[way]
        found = [(way, points)]
        while len(way):
            node = steps.node[step]
            entry = _entries(steps.turn[step], steps.left[step], steps.right[step], _flat(points))
            points, step = (
                np.column_stack([entry.real, entry.imag, self._z[node] + self._rise(node, entry)]),
                steps.before[step],
            )
            found.append((way, points))
            way, step, points = way[step >= 0], step[step >= 0], points[step >= 0]
        way, points = map(np.concatenate, zip(*found[::-1], strict=True))
        ends = np.cumsum(np.bincount(way, minlength=len(last)))
        return [_corners(own) for own in np.split(points[sorting_order(way)], ends)[:-1]]

    def _last_nodes(self, places: NavPoints) -> tuple[Ints, Floats]:
        """For each place, the last node of its way or -1, and the way's length."""
        last, far = np.full(len(places.points), -1), np.full(len(places.points), np.inf)
        on, xy = np.flatnonzero(places.triangles >= 0), _flat(places.points)
        on = on[self._inside.counts[places.triangles[on]] > 0]
        for some in batches_by_total(counts := self._inside.counts[places.triangles[on]], LEGS_AT_ONCE):
            own = on[some]
            owner, node = self._inside.of(places.triangles[own])
            lengths = self._legs(node, xy[own][owner], places.points[own, 2][owner]).far
            far[own] = np.minimum.reduceat(lengths, np.cumsum(counts[some]) - counts[some])
            best = np.flatnonzero(lengths == far[own][owner])
            last[own[owner[best]]] = node[best]
        return last, far

    def _cross(self, tails: Ints) -> Ints:
        """Goes on from each node across its triangle. Returns the nodes to go on from in turn."""
        nodes, far = self._nodes, self._far
        owner, head = nodes.ahead.of(self._triangles[tails])
        # Going back through the same side gains nothing.
        behind = np.where(tails < len(nodes.points), nodes.behind.take(tails, mode="clip"), -1)
        onward = (head < 2 * self._count) | (nodes.triangles[head] != behind[owner])
        tail, head = tails[owner[onward]], head[onward]
        legs = self._legs(tail, self._xy[head], self._z[head])
        best = np.flatnonzero(legs.far < far[head] - LEAST_GAIN)
        best = best[least_per_group(head[best], legs.far[best])]
        self._keep(tail[best], head := head[best], _Legs._make(column[best] for column in legs))

        taken = head[head < self._count]
        taken = taken[far[taken] + nodes.lengths[taken] < far[taken + self._count] - LEAST_GAIN]
        landed = taken + self._count
        # Nothing goes on from either end of a connection that was walked to: the walk itself does.
        self._walked[head[head < 2 * self._count]], self._walked[landed] = True, False
        far[landed], self._climb[landed] = far[taken] + nodes.lengths[taken], 0
        self._turn[landed], self._turn_z[landed] = self._xy[landed], self._z[landed]
        self._record(landed, self._step[taken])
        return np.concatenate([head[head >= 2 * self._count], landed])

    def _legs(self, node: Ints, xy: ComplexXY, z: Floats) -> _Legs:
        """The shortest way to each point through what is in view of the side of a node of the same triangle."""
        turn, start, start_z = self._turn[node], self._xy[node], self._z[node]
        entry = _entries(turn, self._left[node], self._right[node], xy)
        rise = self._rise(node, entry)
        to_entry, to_node, above = np.abs(entry - turn), np.abs(start - turn), start_z - self._turn_z[node]
        # How much further the entry is than the node: on one slope from the turn, or on a slope that began since.
        further = np.maximum(
            _slant(to_entry, above + rise) - _slant(to_node, above), to_entry - to_node + self._climb[node] * rise
        )
        return _Legs(entry, start_z + rise, self._far[node] + further + _slant(np.abs(xy - entry), z - start_z - rise))

    def _keep(self, tail: Ints, head: Ints, legs: _Legs) -> None:
        """Stores a shorter way to each head."""
        xy, turn = self._xy[head], self._turn[tail]
        before, last = np.abs(legs.entry - turn), np.abs(xy - legs.entry)
        straight = (before > 1e-9) & (before + last < abs(xy - turn) + 1e-9)
        edges = (self._left[tail] - turn).conj(), -(self._right[tail] - turn).conj()
        for seen, ends in ((self._left, self._nodes.left[head]), (self._right, self._nodes.right[head])):
            cut = np.zeros(len(head))
            for edge in edges:
                outside, inside = (edge * (ends - turn)).imag, np.maximum(-(edge * (xy - turn)).imag, 0)
                clipped = straight & (outside > 0)
                np.maximum(cut, np.divide(outside, outside + inside, out=np.zeros(len(cut)), where=clipped), out=cut)
            seen[head] = ends + (xy - ends) * cut
        rise = self._z[head] - legs.height
        climb = np.where(last > 1e-6, rise / (_slant(last, rise) + last + 1e-12), self._climb[tail])
        self._turn_z[head] = np.where(straight, self._turn_z[tail], legs.height)
        self._turn[head], self._climb[head] = np.where(straight, turn, legs.entry), climb
        self._far[head] = legs.far
        self._record(head, self._step[tail])

    def _record(self, node: Ints, before: Ints) -> None:
        self._log.append(_Steps(node, before, self._turn[node], self._left[node], self._right[node]))
        self._step[node], self._logged = self._logged + np.arange(len(node)), self._logged + len(node)

    def _rise(self, node: Ints, xy: ComplexXY) -> Floats:
        """How far the floor at each point is above that at a node of the same triangle."""
        rise: Floats = (self._nodes.slopes[self._triangles[node]] * (xy - self._xy[node])).real
        return rise


def _entries(turn: ComplexXY, left: ComplexXY, right: ComplexXY, xy: ComplexXY) -> ComplexXY:
    """The points from `left` to `right` that are nearest to the lines from each `turn` to `xy`."""
    along, heading = right - left, (xy - turn).conj()
    across = (heading * along).imag
    share = np.divide((heading * (turn - left)).imag, across, out=np.zeros(len(turn)), where=across != 0)
    entries: ComplexXY = left + along * share.clip(0, 1)
    return entries


def _flat(points: Floats) -> ComplexXY:
    flat: ComplexXY = points[:, 0] + 1j * points[:, 1]
    return flat


def _slant(flat: Floats, rise: Floats) -> Floats:
    slant: Floats = np.sqrt(flat * flat + rise * rise)
    return slant


def _corners(polyline: Floats) -> Floats:
    """The polyline without the points at which it goes straight on."""
    polyline = polyline[np.append(lengths(np.diff(polyline, axis=0)) > 1e-6, True)[: len(polyline)]]
    legs = lengths(np.diff(polyline, axis=0))
    bends = legs[:-1] + legs[1:] > lengths(polyline[2:] - polyline[:-2]) + 1e-7
    return polyline[np.concatenate([[True], bends, [True]])] if len(polyline) > 2 else polyline
