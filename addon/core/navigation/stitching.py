"""Joins loose triangles into one surface: welds vertices, and splits edges at the vertices that lie on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, components, group_starts, lengths, sorting_order
from ..snapshot import Agent
from .baking.grid import Patch
from .box_index import BoxIndex


class Tolerance(NamedTuple):
    """Metres within which two points are one."""

    xy: float
    height: float


AUTHORED = Tolerance(xy=0.001, height=0.02)


def join_patches(patches: Sequence[Patch], agent: Agent) -> tuple[Floats, Ints]:
    """The vertices and triangles of the baked patches, joined along their seams."""
    if not patches:
        return np.zeros((0, 3)), np.zeros((0, 3), np.intp)
    firsts = np.cumsum([0] + [len(patch.vertices) for patch in patches])
    vertices = np.concatenate([patch.vertices for patch in patches])
    triangles = np.concatenate([patch.triangles + first for patch, first in zip(patches, firsts, strict=False)])
    on_seam = np.concatenate([patch.on_seam for patch in patches])
    tolerance = Tolerance(agent.cell_size / 1000, agent.height / 2)
    return vertices, split_edges(vertices, weld(vertices, on_seam, tolerance)[triangles], on_seam, tolerance)[0]


def twins(triangles: Ints) -> Ints:
    """For side 3t + i of each triangle t, which runs from its corner i, the side that runs back along it, or -1."""
    start, end = triangles.ravel().astype(np.int64), triangles.take([1, 2, 0], 1).ravel().astype(np.int64)
    # The two ways along an edge sort together. Of several sides that run the same way, only the first has a twin.
    keys = 2 * (np.minimum(start, end) * (int(start.max(initial=0)) + 1) + np.maximum(start, end)) + (start > end)
    order = sorting_order(keys)
    order = order[group_starts(keys[order])]
    first = np.flatnonzero(keys[order[1:]] ^ keys[order[:-1]] == 1)
    twin = np.full(len(keys), -1)
    twin[order[first]], twin[order[first + 1]] = order[first + 1], order[first]
    # A side with no length runs back along itself.
    points = order[start[order] == end[order]]
    twin[points] = points
    return twin


def weld(vertices: Floats, candidates: Mask, tolerance: Tolerance) -> Ints:
    """For each vertex, the index of the one that it is merged into."""
    which = np.flatnonzero(candidates)
    points = vertices[which]
    one, other = BoxIndex(points - tolerance.xy, points + tolerance.xy).pairs(points)
    close = abs(points[one, 2] - points[other, 2]) <= tolerance.height
    return components(len(vertices), which[one[close]], which[other[close]])


def split_edges(vertices: Floats, triangles: Ints, candidates: Mask, tolerance: Tolerance) -> tuple[Ints, Ints]:
    """The triangles with their T-junctions split, and the one that each came from.

    A round splits one side of a triangle, so three are enough.
    """
    source: Ints = np.arange(len(triangles))
    for _ in range(3):
        side, vertex, _ = vertices_on_open_sides(vertices, triangles, candidates, tolerance)
        if not len(side):
            break
        triangles, before = split_sides(triangles, side, vertex)
        source = source[before]
    return triangles, source


def split_sides(triangles: Ints, side: Ints, vertex: Ints) -> tuple[Ints, Ints]:
    """The triangles with the first listed side of each split at its vertices, and the one that each came from."""
    first_side = side[group_starts(side // 3)]
    side, vertex = (column[np.isin(side, first_side)] for column in (side, vertex))
    start, end, apex = (triangles[side // 3, (side + turn) % 3] for turn in range(3))
    firsts = group_starts(side)
    previous = np.roll(vertex, 1)
    previous[firsts] = start[firsts]
    fans = np.column_stack([previous, vertex, apex]), np.column_stack([vertex, end, apex])[firsts - 1]
    whole = np.delete(np.arange(len(triangles)), first_side // 3)
    return np.concatenate([triangles[whole], *fans]), np.concatenate([whole, side // 3, side[firsts - 1] // 3])


def vertices_on_open_sides(
    vertices: Floats, triangles: Ints, candidates: Mask, tolerance: Tolerance, loose: Ints | None = None
) -> tuple[Ints, Ints, Floats]:
    """Pairs of a side and a vertex within it, sorted by side and then along it, and the side's own point there.

    The vertices tried are `loose`, or else the ends of the open sides.
    """
    near = np.flatnonzero(sum(candidates[corner].view(np.int8) for corner in triangles.T) >= 2)
    sides = (3 * near[:, None] + np.arange(3)).ravel()[twins(triangles[near]) < 0]
    start, end, apex = (triangles[sides // 3, (sides + turn) % 3] for turn in range(3))
    both = candidates[start] & candidates[end]
    sides, start, end, apex = sides[both], start[both], end[both], apex[both]
    a, b, loose = vertices[start], vertices[end], np.union1d(start, end) if loose is None else loose
    vertex, side = BoxIndex(np.minimum(a, b) - tolerance.xy, np.maximum(a, b) + tolerance.xy).pairs(vertices[loose])
    vertex = loose[vertex]
    along, offset = (b - a)[side], vertices[vertex] - a[side]
    length = lengths(along[:, :2])
    distance = np.einsum("ij,ij->i", offset[:, :2], along[:, :2]) / length
    offset -= along * (distance / length)[:, None]
    on = (lengths(offset[:, :2]) <= tolerance.xy) & (abs(offset[:, 2]) <= tolerance.height)
    on &= (distance > tolerance.xy) & (distance < length - tolerance.xy) & (vertex != apex[side])
    order = np.lexsort((distance[on], side[on]))
    return sides[side[on][order]], vertex[on][order], (vertices[vertex] - offset)[on][order]
