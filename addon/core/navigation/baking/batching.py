"""A tile's fragments from batches of triangles. In a crowded tile they are merged as they come, to bound memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, group_starts
from .grid import Grid, Triangles
from .raster import COLUMN, Fragments, cut_up, faces, quanta

# A tile with more fragments than this is crowded. It is then cut up so many at a time.
MOST_FRAGMENTS, FRAGMENTS_AT_ONCE = 3_000_000, 600_000
# The fragments that take as much memory as one triangle.
TRIANGLE_COST = 8


def rasterise(batches: Iterable[Triangles], origin: Ints, grid: Grid) -> Fragments | None:
    """The fragments in the square of `grid.width` cells that starts at cell `origin`; None if none is needed.

    What is baked from them depends neither on the order of the triangles nor on how they are split into batches.
    """
    held, cost, batches = [], 0, iter(batches)
    for batch in batches:
        held.append(batch)
        cost += int(_costs(batch, origin, grid).sum())
        if cost > MOST_FRAGMENTS:
            return _merged(chain((held.pop() for _ in range(len(held))), batches), origin, grid)
    if not any(faces(batch, grid)[1].any() for batch in held):
        return None
    triangles = held[0] if len(held) == 1 else Triangles._make(map(np.concatenate, zip(*held, strict=True)))
    return cut_up(triangles, origin, grid)


class _Layers(NamedTuple):
    """Fragments with their `step` and `boxes` (4, n). Those that share a `group` can be merged."""

    group: Ints
    bottom: Ints
    top: Ints
    walkable: Mask
    entering: Ints
    step: Ints
    boxes: Floats

    def merged(self) -> "_Layers":
        """One for each group, which fills all that its fragments did."""
        order = np.argsort(self.group, kind="stable")
        starts = group_starts(self.group[order])
        least, most = np.minimum.reduceat, np.maximum.reduceat
        return _Layers(
            self.group[order[starts]],
            least(self.bottom[order], starts),
            most(self.top[order], starts),
            self.walkable[order[starts]],
            np.add.reduceat(self.entering[order], starts, dtype=np.int32),
            most(self.step[order], starts),
            np.stack(
                [how(bound[order], starts) for how, bound in zip((least, least, most, most), self.boxes, strict=True)]
            ),
        )


def _merged(batches: Iterable[Triangles], origin: Ints, grid: Grid) -> Fragments:
    """The fragments, with those of a kind that start in one short stretch of a column made one.

    No body fits between them, so floors and ceilings stay as they are. Only bounds within a cell can grow.
    """
    stretch, layers = max(quanta(min(2 * grid.cell, grid.agent.least_height / 4)), 4), list[_Layers]()
    for triangles in _bounded(batches, origin, grid):
        own = cut_up(triangles, origin, grid)
        kind = own.walkable + 2 * (own.top - own.bottom > stretch)
        group = own.bottom - (own.bottom & (COLUMN - 1)) % stretch + kind
        steps, boxes = own.step[own.source], own.boxes(slice(None))
        layers.append(_Layers(group, own.bottom, own.top, own.walkable, own.entering, steps, boxes).merged())
        # Waiting until the new ones are a share of the old keeps the work in proportion.
        if 2 * sum(len(new.group) for new in layers[1:]) > len(layers[0].group):
            layers = [_together(layers)]
    whole = _together(layers)
    order, boxes = np.argsort(whole.bottom, kind="stable"), whole.boxes
    return Fragments(
        whole.bottom[order],
        whole.top[order],
        order,
        whole.walkable[order],
        whole.entering[order],
        whole.step,
        grid.width + 1,
        lambda source, _x, _y: boxes.take(source, 1),
    )


def _together(layers: list[_Layers]) -> _Layers:
    return _Layers._make(np.concatenate(column, axis=-1) for column in zip(*layers, strict=True)).merged()


def _bounded(batches: Iterable[Triangles], origin: Ints, grid: Grid) -> Iterator[Triangles]:
    """The triangles again, in batches that have about `FRAGMENTS_AT_ONCE` at most."""
    for batch in batches:
        starts = group_starts(np.cumsum(_costs(batch, origin, grid)) // FRAGMENTS_AT_ONCE).tolist()
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            yield Triangles._make(column[start:end] for column in batch)


def _costs(triangles: Triangles, origin: Ints, grid: Grid) -> Ints:
    """Per triangle, roughly how many fragments it has in the tile, and its own `TRIANGLE_COST`."""
    corners = triangles.corners
    x, y = (
        np.subtract(
            *(
                (bound[:, axis] / grid.cell - origin[axis]).clip(0, grid.width)
                for bound in (triangles.high, triangles.low)
            )
        )
        for axis in range(2)
    )
    area = abs(cross_2d(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / (2 * grid.cell**2)
    costs: Ints = (np.minimum(area, x * y) + x + y).astype(np.int64) + TRIANGLE_COST
    return costs
