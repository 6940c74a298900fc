"""The edges of the sight blockers between two places. Every gap in a wall is bounded by some of them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, dots, lengths, mixed, overlapping, unit
from .store import GeometryStore
from .triangles import normals

# Metres by which a ray passes an edge: clear of the seam growth, and well inside a 5 mm slit, but now and then wider.
NEAREST, USUAL, WIDEST = 0.0008, 0.0025, 0.05
MOST_TRIANGLES = 200_000


class BlockerEdges(NamedTuple):
    """Triangle edges, as arrays (n, 3).

    Each runs from `start` to `start + along`. `outward` lies in its face and points off it; `normal` is the face's.
    """

    start: Floats
    along: Floats
    outward: Floats
    normal: Floats

    @classmethod
    def of(cls, corners: Floats) -> "BlockerEdges":
        """The edges of triangles (n, 3, 3), without those in the middle of a flat surface."""
        start, end = corners.reshape(-1, 3), corners[:, [1, 2, 0]].reshape(-1, 3)
        normal = unit(normals(corners)).repeat(3, axis=0)
        edges = cls(start, end - start, unit(np.cross(end - start, normal)), normal)
        middle = start + end
        order = np.lexsort(middle.T)
        one, other = order[:-1], order[1:]
        flat = (middle[one] == middle[other]).all(axis=1) & (dots(edges.outward[one], edges.outward[other]) < -0.9999)
        return edges.select(np.setdiff1d(order, [one[flat], other[flat]]))

    def select(self, which: Ints | Mask) -> "BlockerEdges":
        return BlockerEdges(*(column[which] for column in self))

    def plus(self, other: "BlockerEdges") -> "BlockerEdges":
        return BlockerEdges(*map(np.concatenate, zip(self, other, strict=True)))

    def draw(self, random: np.random.Generator, count: int) -> "BlockerEdges":
        """`count` of the edges, picked at random with repeats."""
        return self.select(random.integers(len(self.start), size=count))

    def points_near(self, origins: Floats, directions: Floats, random: np.random.Generator) -> Floats:
        """On each edge, the point nearest to its line; a random point, if that would be one of its ends."""
        across = self.along - directions * dots(self.along, directions)[:, None]
        share = dots(origins - self.start, across) / np.maximum(dots(across, across), 1e-30)
        points: Floats = (
            self.start + self.along * np.where((share > 0) & (share < 1), share, random.random(len(share)))[:, None]
        )
        return points

    def passing(self, points: Floats, directions: Floats, random: np.random.Generator) -> Floats:
        """The points moved just off their edges, to the open side as seen along `directions`."""
        aside, count = unit(np.cross(self.along, directions)), len(points)
        side = np.sign(dots(aside, self.outward) + random.normal(0, 0.02, count))
        distance = np.where(
            random.random(count) < 0.8, random.uniform(NEAREST, USUAL, count), random.uniform(USUAL, WIDEST, count)
        )
        moved: Floats = points + aside * (side * distance)[:, None]
        return moved


def triangles_between(one: Floats, other: Floats, store: GeometryStore) -> Floats:
    """The sight-blocking triangles (n, 3, 3) that may lie between two sets of points, thinned out if too many."""
    ahead = unit((other.mean(axis=0) - one.mean(axis=0)) * (1, 1, 0))
    axes = np.array([ahead, (-ahead[1], ahead[0], 0)])
    hull = np.concatenate([one, other])
    box = hull.min(axis=0) - WIDEST, hull.max(axis=0) + WIDEST
    low, high = (hull @ axes.T).min(axis=0) - WIDEST, (hull @ axes.T).max(axis=0) + WIDEST

    def is_between(lows: Floats, highs: Floats) -> Mask:
        middles, reach = (lows + highs) / 2 @ axes.T, (highs - lows) / 2 @ abs(axes.T)
        return overlapping(lows, highs, *box) & overlapping(middles - reach, middles + reach, low, high)

    kept = [np.zeros((0, 3, 3))]
    for batch, present in store.batches():
        copies = batch.copies
        near = present[copies.part] & is_between(copies.low, copies.high)
        repeated = np.flatnonzero(near & copies.instanced)
        repeated = repeated[:: copies.size[repeated].sum() // (10 * MOST_TRIANGLES) + 1]
        for found in batch.search_in(np.union1d(np.flatnonzero(near & ~copies.instanced), repeated), is_between):
            own = found.corners[batch.where(lambda surface: surface.blocks_sight, found.triangles)]
            local = own @ axes.T
            kept.append(own[overlapping(local.min(axis=1), local.max(axis=1), low, high)])
            if sum(map(len, kept)) > 2 * MOST_TRIANGLES:
                kept = [_thinned(np.concatenate(kept))]
    return _thinned(np.concatenate(kept))


def _thinned(corners: Floats) -> Floats:
    """At most `MOST_TRIANGLES`, drawn by a hash of their places. A long one is likelier, so a wall outlasts a leaf."""
    if len(corners) <= MOST_TRIANGLES:
        return corners
    lots = mixed(mixed(dots(corners.sum(axis=1), np.array([1, 0.7548777, 0.5698403])).view(np.uint64))) / 2.0**64
    sizes = lengths(corners[:, 1] - corners[:, 0]) + lengths(corners[:, 2] - corners[:, 0])
    kept: Floats = corners[(lots / np.maximum(sizes, 1e-9)).argpartition(MOST_TRIANGLES)[:MOST_TRIANGLES]]
    return kept
