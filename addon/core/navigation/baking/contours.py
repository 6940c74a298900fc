"""The outline of each sheet: traced by marching squares, then simplified."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, group_starts, lengths, spread
from .floors import EAST, NORTH, SOUTH, WEST, Floors
from .grid import HEIGHT_TOLERANCE
from .sheets import Sheets

# Cells by which a simplified outline may stray from the traced one.
XY_TOLERANCE = 0.6
# Points lie on this fraction of a cell, which the triangulator's 32-bit floats hold exactly.
XY_STEPS = 64
# Side i of a quad runs anticlockwise from its corner i: south-west, south-east, north-east, north-west.
_ACROSS_SIDE = (SOUTH, EAST, NORTH, WEST)
_WALL = 4


@dataclass(frozen=True, eq=False)
class Contours:
    """Closed loops laid end to end, with the walkable side on the left. Each repeats its first point at its end.

    `points` are X and Y in cells and Z in metres. `chosen` marks those in the simplified outline.
    """

    points: Floats
    sheet: Ints
    loop: Ints
    on_seam: Mask
    chosen: Mask

    def stretches(self) -> tuple[Ints, Ints]:
        """The simplified outline's edges, as the first and last point of each."""
        chosen = np.flatnonzero(self.chosen)
        same_loop = self.loop[chosen[:-1]] == self.loop[chosen[1:]]
        return chosen[:-1][same_loop], chosen[1:][same_loop]

    def refine(self, first: Ints, last: Ints, tolerance: Floats) -> tuple[Ints, Ints]:
        """Chooses the worst point of each stretch that strays past its `tolerance`, and returns the new halves."""
        long = last - first > 1
        first, last, tolerance = first[long], last[long], tolerance[long]
        if not len(first):
            return first, last
        owner, inner = spread(first + 1, last - first - 1)
        starts = self.points.take(first, 0)
        chords = self.points.take(last, 0) - starts
        offset, chord = self.points.take(inner, 0) - starts.take(owner, 0), chords.take(owner, 0)
        squared = np.maximum(chords[:, 0] ** 2 + chords[:, 1] ** 2, 1e-12)[owner]
        offset -= chord * ((offset[:, 0] * chord[:, 0] + offset[:, 1] * chord[:, 1]) / squared).clip(0, 1)[:, None]
        error = np.maximum(lengths(offset[:, :2]) / tolerance[owner], abs(offset[:, 2]) / HEIGHT_TOLERANCE)
        worst = np.maximum.reduceat(error, group_starts(owner))
        found = np.flatnonzero((error == worst[owner]) & (error > 1))
        found = found[group_starts(owner[found])]
        split, middle = owner[found], inner[found]
        self.chosen[middle] = True
        return np.concatenate([first[split], middle]), np.concatenate([middle, last[split]])


def trace_contours(floors: Floors, sheets: Sheets, heights: Floats) -> Contours:
    """The outlines of all sheets, simplified by Douglas-Peucker."""
    start, end, sheet, kind = _segments(floors, sheets)
    points = _positions(start, floors, sheets, heights)
    nodes = 3 * len(floors.key)
    order = np.argsort(sheet * nodes + start)
    following = order[np.searchsorted((sheet * nodes + start)[order], sheet * nodes + end)]
    kind_before = np.empty_like(kind)
    kind_before[following] = kind
    # Where a wall meets a seam, or a seam turns, the neighbouring sheet needs the very same point.
    fixed = kind != kind_before
    walk, loop = _loops(following, np.lexsort((points[:, 0] + points[:, 1] * 0.9, ~fixed)))
    chosen = fixed[walk]
    chosen[group_starts(loop)] = chosen[group_starts(loop) - 1] = True
    contours = Contours(points[walk], sheet[walk], loop, (fixed | (kind != _WALL))[walk], chosen)

    tolerance = _tolerances(contours)
    first, last = contours.stretches()
    while len(first):
        first, last = contours.refine(first, last, tolerance[loop[first]])
    return contours


def _segments(floors: Floors, sheets: Sheets) -> tuple[Ints, Ints, Ints, Ints]:
    """Start node, end node, sheet and kind of each piece of outline. A kind is `_WALL`, or the side a seam is on.

    Node 3f is the centre of floor f; 3f + 1 and 3f + 2 are where the outline crosses its east and north links.
    """
    sheet, kept, links = sheets.sheet, sheets.kept, floors.links
    pair = kept & kept[links[EAST]]
    interior = pair & pair[links[NORTH]]
    for side in range(4):
        interior &= sheet[links[side]] == sheet
    quad = np.flatnonzero((sheet >= 0) & ~interior)
    corners = np.stack([quad, links[EAST][quad], sheets.north_east[quad], links[NORTH][quad]])
    crossings = 3 * corners[[0, 1, 3, 0]] + np.array([1, 2, 1, 2])[:, None]
    inside = kept[corners]
    pieces = []
    for side in range(4):
        here, ahead = inside[side], inside[(side + 1) % 4]
        leaving = np.flatnonzero(here & ~ahead)
        # Back to the side by which this stretch of kept corners was entered: diagonal corners stay apart.
        one, two = inside[side - 1, leaving], inside[side - 2, leaving]
        entry = side - 1 - one - (one & two)
        pieces.append((crossings[side, leaving], crossings[entry, leaving], leaving, np.full(len(leaving), _WALL)))
        seam = np.flatnonzero((here | ahead) & (sheet[links[_ACROSS_SIDE[side]][quad]] != sheet[quad]))
        start = np.where(here[seam], 3 * corners[side, seam], crossings[side, seam])
        end = np.where(ahead[seam], 3 * corners[(side + 1) % 4, seam], crossings[side, seam])
        pieces.append((start, end, seam, np.full(len(seam), side)))
    start, end, owner, kind = map(np.concatenate, zip(*pieces, strict=True))
    return start, end, sheet[quad[owner]], kind


def _positions(nodes: Ints, floors: Floors, sheets: Sheets, heights: Floats) -> Floats:
    """The point (n, 3) of each outline node. One on a link lies where the slack falls to zero."""
    floor, along = np.divmod(nodes, 3)
    other = np.where(along == 0, floor, floors.links[np.where(along == 1, EAST, NORTH), floor])
    here, there = sheets.slack[floor].clip(-1, 1), sheets.slack[other].clip(-1, 1)
    share = np.divide(here, here - there, out=np.zeros(len(nodes)), where=along != 0)
    share = np.round(share * XY_STEPS).clip(4, XY_STEPS - 4) / XY_STEPS
    x, y = floors.x[floor] + share * (along == 1), floors.y[floor] + share * (along == 2)
    return np.column_stack([x, y, heights[floor] + share * (heights[other] - heights[floor])])


def _loops(following: Ints, by_preference: Ints) -> tuple[Ints, Ints]:
    """The segments in walking order, each loop starting and ending at its most preferred, and each one's loop."""
    after: list[int] = following.tolist()
    walk: list[int] = []
    sizes = []
    for at in by_preference.tolist():
        if after[at] >= 0:
            before = len(walk)
            while at >= 0:
                walk.append(at)
                after[at], at = -1, after[at]
            sizes.append(len(walk) - before)
    return np.array(walk), np.arange(len(sizes)).repeat(sizes)


def _tolerances(contours: Contours) -> Floats:
    """Per loop, the cells by which simplifying may move it; fewer for a thin one, which would collapse to a line."""
    start, end = contours.points[:-1, :2], contours.points[1:, :2]
    loop, within = contours.loop[:-1], contours.loop[:-1] == contours.loop[1:]
    area = abs(np.bincount(loop, cross_2d(start, end) * within)) / 2
    return np.minimum(XY_TOLERANCE, area / np.bincount(loop, lengths(end - start) * within))
