"""Sheets: connected pieces of walkable surface that do not overlap themselves, so each can be treated as flat.

The surface is made of quads, each spanning the centres of four linked floors and numbered as its south-west one.
"""

from collections import defaultdict
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from ...arrays import Floats, Ints, Mask, components
from .floors import EAST, NORTH, SOUTH, WEST, Floors
from .grid import Grid


@dataclass(frozen=True, eq=False)
class Sheets:
    """The sheets of one tile.

    Per floor: whether it is `kept`, its `slack` (cells of clearance to spare), and its quad's `sheet` or -1.
    """

    kept: Mask
    slack: Floats
    sheet: Ints
    north_east: Ints


def find_sheets(floors: Floors, clearance: Floats, grid: Grid) -> Sheets:
    """Keeps the floors that have enough `clearance`, and groups their quads into sheets."""
    east, north, west, south = floors.links
    north_east = east[north]
    quad = (north_east == north[east]) & (north_east != floors.none)
    pair = quad & quad[west]
    slack = clearance - grid.clearance
    # Only a radius under two cells leaves a floor with clearance but without quads all round it.
    slack[(slack >= 0) & ~(pair & pair[south])] = -0.5
    kept = slack >= 0
    pair = kept | kept[east]
    in_tile = grid.in_tile(floors.x, floors.y)
    return Sheets(kept, slack, _number_sheets(floors, quad & in_tile & (pair | pair[north])), north_east)


def _number_sheets(floors: Floors, used: Mask) -> Ints:
    """Per floor, the sheet of its quad, or -1 if that is not `used`. Sheets are built from runs of quads."""
    west = floors.links[WEST]
    is_head = used & ~used[west]
    heads = np.flatnonzero(is_head)
    tails = np.flatnonzero(used & ~used[floors.links[EAST]])
    # Where there is one storey, a run's floors are next to each other in the arrays, and count as one stretch.
    begins = is_head | used & (west != np.arange(-1, len(used) - 1))
    firsts, stretch = np.flatnonzero(begins), np.cumsum(begins) * used
    head = np.append(0, stretch[np.where(is_head[firsts], firsts, west[firsts])])
    while not np.array_equal(jumped := head[head], head):
        head = jumped
    run = np.full(len(head), -1)
    run[stretch[heads]] = np.arange(len(heads))
    run = run[head][stretch]
    last_x = np.zeros(len(heads), np.intp)
    last_x[run[tails]] = floors.x[tails]

    # Where two runs touch, one of them starts.
    above, below = run[floors.links[NORTH][heads]], run[floors.links[SOUTH][heads]]
    lower = np.concatenate([np.flatnonzero(above >= 0), below[below >= 0]])
    upper = np.concatenate([above[above >= 0], np.flatnonzero(below >= 0)])
    lower, upper = np.divmod(np.unique(lower * len(heads) + upper), max(len(heads), 1))
    runs = _Runs(floors.y[heads], floors.x[heads], last_x, floors.z[heads], lower, upper)
    sheet = components(len(heads), lower, upper)
    tangled = np.flatnonzero(np.isin(sheet, runs.overlapping(sheet)))
    sheet[tangled] = runs.peel(tangled)
    numbers: Ints = np.append(np.unique(sheet, return_inverse=True)[1], -1)[run]
    return numbers


@dataclass(frozen=True, eq=False)
class _Runs:
    """Unbroken rows of quads. Run `lower[i]` is linked to run `upper[i]` in the next row."""

    row: Ints
    first: Ints
    last: Ints
    height: Floats
    lower: Ints
    upper: Ints

    def overlapping(self, piece: Ints) -> Ints:
        """The pieces in which some run lies over another, or beside one that it is not linked to."""
        row_span = int(self.last.max(initial=0)) + 3
        line = (piece * (int(self.row.max(initial=0)) + 2) + self.row) * row_span
        starts, ends = np.sort(line + self.first), np.sort(line + self.last)

        def touching(lines: Ints) -> Ints:
            return np.searchsorted(starts, lines + self.last + 1, "right") - np.searchsorted(
                ends, lines + self.first - 1
            )

        linked = np.bincount(self.lower, minlength=len(piece))
        return piece[(touching(line) > 1) | (touching(line + row_span) > linked)]

    def peel(self, runs: Ints) -> list[int]:
        """Grows sheets over `runs` from the lowest up, each as far as it can go without overlapping itself."""
        row, height = self.row.tolist(), self.height.tolist()
        bits = {
            run: (4 << last) - (2 << first)
            for run, first, last in zip(runs.tolist(), self.first[runs].tolist(), self.last[runs].tolist(), strict=True)
        }
        neighbours: dict[int, list[int]] = defaultdict(list)
        among = np.isin(self.lower, runs)
        for lower, upper in zip(self.lower[among].tolist(), self.upper[among].tolist(), strict=True):
            neighbours[lower].append(upper)
            neighbours[upper].append(lower)
        sheet: dict[int, int] = {}
        for seed in sorted(bits, key=height.__getitem__):
            covered: dict[int, int] = defaultdict(int)
            waiting = [(0.0, seed)]
            while waiting:
                _, run = heappop(waiting)
                if run in sheet:
                    continue
                y = row[run]
                beside = {y - 1: covered[y - 1], y + 1: covered[y + 1]}
                for other in neighbours[run]:
                    if sheet.get(other) == seed:
                        beside[row[other]] &= ~bits[other]
                if (bits[run] << 1 | bits[run] | bits[run] >> 1) & (covered[y] | beside[y - 1] | beside[y + 1]):
                    continue
                sheet[run] = seed
                covered[y] |= bits[run]
                for other in neighbours[run]:
                    if other not in sheet:
                        heappush(waiting, (height[other], other))
        return [sheet[run] for run in bits]
