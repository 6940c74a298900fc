"""Chunks: small groups of a mesh's triangles that lie together, so that a box finds its own without the rest."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, batches, offsets_of
from ..snapshot import Mesh
from .triangles import bounds

# Triangles. A mesh of up to `WHOLE` is one chunk. Chunks of a larger one have at least `SMALLEST`.
WHOLE, SMALLEST = 300, 32
_BITS = 10


class Chunks(NamedTuple):
    """The chunks of some meshes. `per_mesh` counts them.

    Chunk i has the triangles `order[first[i] : first[i] + size[i]]` of its mesh, and the bounds `box[i]` (2, 3) in the
    mesh's own space.
    """

    per_mesh: Ints
    order: Ints
    first: Ints
    size: Ints
    box: Floats


_known: WeakKeyDictionary[Mesh, tuple[Ints, Ints, Floats]] = WeakKeyDictionary()


def chunks_of(meshes: Sequence[Mesh]) -> Chunks:
    for mesh in meshes:
        if mesh not in _known:
            count = len(mesh.triangles)
            whole = np.arange(min(count, WHOLE), dtype=np.int32), np.array([count]), mesh.bounds[None]
            _known[mesh] = whole if count <= WHOLE else _split(mesh)
    own = [_known[mesh] for mesh in meshes]
    none = np.zeros(0, np.int32), np.zeros(0, np.intp), np.zeros((0, 2, 3))
    order, size, box = map(np.concatenate, zip(none, *own, strict=True))
    return Chunks(np.array([len(sizes) for _, sizes, _ in own], np.intp), order, offsets_of(size), size, box)


def _split(mesh: Mesh) -> tuple[Ints, Ints, Floats]:
    """A mesh's triangles in the order of a Z-order curve, and the size and box of each run of them."""
    count, (low, high) = len(mesh.triangles), mesh.bounds
    size = max(SMALLEST, int(math.sqrt(count) / 8))
    spaced = sum((np.arange(1 << _BITS) >> bit & 1) << 3 * bit for bit in range(_BITS))
    codes = np.empty(count, np.int32)
    for some in batches(count, 65_536):
        middles = np.add(*bounds(mesh.vertices[mesh.triangles[some]])) / 2
        cells = ((middles - low) / max((high - low).max(), 1e-30) * (1 << _BITS)).astype(np.intp)
        codes[some] = np.take(spaced, cells, mode="clip") @ (1, 2, 4)
    order, boxes = np.argsort(codes, kind="stable").astype(np.int32), []
    for some in batches(count, size * 512):
        points = mesh.vertices[mesh.triangles[order[some]].ravel()]
        starts = np.arange(0, len(points), 3 * size)
        boxes.append(np.stack([how.reduceat(points, starts) for how in (np.minimum, np.maximum)], axis=1))
    return order, np.diff(np.arange(0, count, size), append=count), np.concatenate(boxes)
