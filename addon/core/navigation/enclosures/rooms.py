"""Which closed shells are rooms. The way that a shell faces is only a hint: what is in it and on it decides."""

from functools import cached_property

import numpy as np

from ...arrays import Floats, Mask, groups, overlapping, raised
from ...geometry.mesh_shells import INWARD, OUTWARD
from ..box_index import BoxIndex
from .kinds import ShellKinds
from .places import BODY_HEIGHT, Places
from .table import SAMPLE_INSET, ShellTable

# About this many shells are sampled for each measure of how much geometry a shell holds.
SHELLS_SAMPLED = 200
# Points on all of those together, and on a shell that may be a cavity.
SAMPLES, CAVITY_SAMPLES = 1200, 24
# Past this many inward shells with nothing in them, the level was exported inside out, and they are all blocks.
MOST_EMPTY_ROOMS = 200


class Rooms:
    """Finds a level's rooms. It keeps what the geometry alone decides, so moving a marker costs little."""

    def __init__(self, table: ShellTable) -> None:
        self._table = table
        # Area, triangles and objects. Any one of them alone is misled by a ground plane, a statue or a joined mesh.
        self._weights = np.array([table.area, table.count, table.share]) * (table.area > 1e-9)
        self._inward = np.flatnonzero(table.roomy & (table.facing == INWARD))
        self._outward = np.flatnonzero(table.roomy & (table.facing == OUTWARD))
        self._outward_bounds = table.low[self._outward], table.high[self._outward]
        self._inward_index = BoxIndex(table.low[self._inward], table.high[self._inward])
        self._cavities = self._find_cavities()
        self._enclosing = self._find_enclosing()
        self._last = ShellKinds(table)

    def kinds(self, places: Places) -> ShellKinds:
        """The kinds of the shells, with no scenery yet. It is the same object for as long as it is equal."""
        table = self._table
        hollow = {row for row in self._enclosing if table.facing[row] == OUTWARD}
        for row in self._outward[places.may_all_be_in(*self._outward_bounds)].tolist():
            if row not in hollow and self._holds_all_markers(row, places):
                hollow.add(row)
        cavities = {inner for outer, own in self._cavities.items() if outer not in hollow for inner in own}
        rooms = (hollow | self._inward_rooms(places)) - cavities
        roofed = (row for row in hollow if table.blocks_movement[row] and self._is_stood_on(row, places))
        lists = rooms, cavities, self._enclosing & rooms, roofed
        kinds = ShellKinds(table, *(tuple(sorted(rows)) for rows in lists))
        if kinds != self._last:
            self._last = kinds
        return self._last

    def _find_cavities(self) -> dict[int, list[int]]:
        """For each outward shell that has any, the inward shells that are wholly inside it."""
        table, inward, outward = self._table, self._inward, self._outward
        if not len(inward):
            return {}
        inner, outer = BoxIndex(*self._outward_bounds).pairs((table.low[inward] + table.high[inward]) / 2)
        inner, outer = inward[inner], outward[outer]
        fits = (table.low[inner] >= table.low[outer] - SAMPLE_INSET).all(axis=1)
        fits &= (table.high[inner] <= table.high[outer] + SAMPLE_INSET).all(axis=1)
        fits &= table.blocks_movement[inner] == table.blocks_movement[outer]
        # A block with a reversed copy of its faces is still a block.
        fits &= table.volume[inner] < 0.9999 * table.volume[outer]
        inner, outer = inner[fits], outer[fits]
        found = {}
        for own in groups(outer):
            row, points = int(outer[own[0]]), table.samples(inner[own], CAVITY_SAMPLES)[0].reshape(-1, 3)
            if held := inner[own][table.holds(row, points).reshape(-1, CAVITY_SAMPLES).all(axis=1)].tolist():
                found[row] = held
        return found

    def _in_cavity(self, row: int, points: Floats) -> Mask:
        inside = np.zeros(len(points), bool)
        for cavity in self._cavities.get(row, ()):
            inside |= self._table.holds(cavity, points)
        return inside

    def _find_enclosing(self) -> set[int]:
        """The shells that hold most of the other geometry."""
        table = self._table
        votes = np.zeros(len(table), int)
        # Such a shell touches half of all geometry, so its bounds reach the middle half. That rules out nearly all.
        for weights in self._weights[self._weights.any(axis=1)]:
            total = np.cumsum(weights)
            probes = np.searchsorted(total, (np.arange(256) + 0.5) / 256 * total[-1])
            low, high = np.quantile(table.low[probes], 0.2, axis=0), np.quantile(table.high[probes], 0.8, axis=0)
            votes += overlapping(table.low, table.high, low, high)
        rows = np.flatnonzero(table.roomy & (votes >= 2))
        found: set[int] = set()
        for row in rows[np.lexsort((table.hashes[rows], -table.volume[rows]))].tolist():
            others = ~table.around(row)
            others[[*found, *self._cavities.get(row, ())]] = False
            if self._holds_most(row, others):
                found.add(row)
        return found

    def _holds_most(self, row: int, others: Mask) -> bool:
        """Whether a shell holds over half of the `others`, by two of the three measures."""
        table = self._table
        near = np.flatnonzero(table.touching(row) & others & table.blocks_some)
        shares = self._weights[:, near] / np.maximum(self._weights @ others, 1e-30)[:, None]
        if (shares.sum(axis=1) > 0.5).sum() < 2:
            return False
        # Chosen by their hashes, so that the choice does not depend on the order of the rows.
        chance = np.minimum(shares.max(axis=0) * SHELLS_SAMPLED, 1)
        chosen = table.hashes[near] / 2.0**64 < chance
        each = min(max(SAMPLES // max(int(chosen.sum()), 1) // 12 * 12, 6), 240)
        points, areas = table.samples(near[chosen], each)
        points, source = points.reshape(-1, 3), near[chosen].repeat(each)
        inside, floor, roof = table.chords(row, points)
        # A rock or a post that is sunk into the top of a slab is not something that the slab holds.
        sunk = (table.high[source, 2] > roof) & (table.low[source, 2] > floor + table.agent.climb)
        held = (inside & ~sunk & ~self._in_cavity(row, points)).reshape(-1, each)
        by_area = (held * areas).sum(axis=1)
        # Stairs are often boxes that overlap. One that the next all but fills has no room to stand in.
        solid = (table.facing[near[chosen]] == OUTWARD) & ~held.all(axis=1) & (by_area > 0.5)
        free = 1 - (table.volume[near[chosen]] * by_area * solid).max(initial=0) / table.volume[row]
        if free * (table.high[row, 2] - table.low[row, 2]) < table.agent.height:
            return False
        weights = shares[:, chosen] / chance[chosen]
        # Scaled to what is known to be near, which takes most of the chance out of the sample.
        weights *= (shares.sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-30))[:, None]
        return bool(((weights * [by_area, held.mean(axis=1), by_area > 0.5]).sum(axis=1) > 0.5 + 1e-6).sum() >= 2)

    def _inward_rooms(self, places: Places) -> set[int]:
        """The inward shells that are rooms. The others are blocks that are inside out."""
        table = self._table
        if not len(self._inward):
            return set()
        rooms, stood_on = set(self._enclosing).intersection(self._inward.tolist()), set()
        point, entry = self._inward_index.pairs(places.points)
        for own in groups(entry):
            if (row := int(self._inward[entry[own[0]]])) in rooms:
                continue
            inside = table.holds(row, raised(places.points[point[own]], BODY_HEIGHT / 2)).sum()
            on_top = self._on_top(row, places.points[point[own]], places.feet[point[own]]).sum()
            if inside > on_top or self._holds_all_markers(row, places):
                rooms.add(row)
            elif on_top:
                stood_on.add(row)
        # With nothing in it or on it, a shell is a block if it leans on one, or on any other geometry.
        empty = {row: own for row, own in self._neighbours.items() if row not in rooms and row not in stood_on}
        while blocks := [row for row, own in empty.items() if any(o not in rooms and o not in empty for o in own)]:
            for row in blocks:
                del empty[row]
        return rooms | empty.keys()

    @cached_property
    def _neighbours(self) -> dict[int, list[int]]:
        """For each inward shell that touches nothing else from outside, the inward shells that it touches."""
        table, found = self._table, {}
        for row in self._inward.tolist() if len(self._inward) <= MOST_EMPTY_ROOMS else ():
            beside = table.touching(row, table.agent.radius) & ~table.within(row, table.agent.climb)
            rows = np.flatnonzero(beside & table.blocks_some & ~table.around(row))
            if np.isin(rows, self._inward).all():
                found[row] = rows.tolist()
        return found

    def _holds_all_markers(self, row: int, places: Places) -> bool:
        table = self._table
        may = places.may_all_be_in(table.low[[row]], table.high[[row]])[0]
        if not may or not table.holds(row, places.marker_bodies).all():
            return False
        return not self._in_cavity(row, places.marker_bodies).any()

    def _on_top(self, row: int, points: Floats, feet: Floats) -> Mask:
        """Whether each point, which has these `feet`, stands on top of a shell."""
        inside, top, _ = self._table.chords(row, raised(points, BODY_HEIGHT / 2))
        on_top: Mask = ~inside & (feet[:, 2] - top <= self._table.agent.climb)
        return on_top

    def _is_stood_on(self, row: int, places: Places) -> bool:
        """Whether the roof of a room may be walked on: something is on it, or other geometry outside comes near it."""
        table, (zone_low, zone_high) = self._table, places.zone_boxes
        top, reach = table.high[row, 2], table.agent.height
        roof = np.append(table.low[row, :2] - reach, top - reach), table.high[row] + reach
        if row not in self._enclosing:
            beside = overlapping(table.low, table.high, *roof) & ~table.within(row, reach / 2) & ~table.around(row)
            if (beside & table.blocks_some).any():
                return True
        if (overlapping(zone_low, zone_high, *roof) & (zone_low[:, 2] > top - reach)).any():
            return True
        outside = ~table.holds(row, raised(places.points, BODY_HEIGHT / 2))
        # A camera under the ceiling is not on the roof.
        outside[outside] = ~table.holds(row, raised(places.points[outside], -0.01)) | (
            places.points[outside, 2] >= top - 0.02
        )
        return bool(outside.any() and self._on_top(row, places.points[outside], places.feet[outside]).any())
