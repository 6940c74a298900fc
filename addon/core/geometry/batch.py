"""`PartBatch`: parts whose meshes are stored once, and whose triangles are placed in the world only when asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, batches_by_total, groups, offsets_of, overlapping, spread
from ..snapshot import Part, Surface
from .chunks import Chunks, chunks_of
from .triangles import bounds

# Triangles, or chunks, that are placed at a time.
AT_ONCE = 16_384

BoxTest = Callable[[Floats, Floats], Mask]
"""Says which of some boxes, given as low and high corners (n, 3), are wanted. It wants any box round one it wants."""


class Found(NamedTuple):
    """Some `triangles` of a batch, with their `corners` (n, 3, 3) and bounds in world space."""

    triangles: Ints
    corners: Floats
    low: Floats
    high: Floats

    def select(self, which: Ints) -> "Found":
        # The arrays have the triangles as their last axis in memory.
        return Found._make(column.T.take(which, -1).T for column in self)


class Copies(NamedTuple):
    """Each placed mesh of a batch: its `part`, its `mesh`, its matrix (3, 4), and a box round it.

    It has the triangles from `first` to `first + size`. Were those of the batch's meshes laid end to end, its own would
    start at `in_meshes`. It is `instanced` if they are never all placed at once.
    """

    part: Ints
    mesh: Ints
    matrices: Floats
    low: Floats
    high: Floats
    first: Ints
    size: Ints
    in_meshes: Ints
    instanced: Mask

    def locate(self, triangles: Ints) -> tuple[Ints, Ints]:
        """Each triangle's copy, and its number in that copy's mesh."""
        copy = np.searchsorted(self.first, triangles, side="right") - 1
        return copy, triangles - self.first[copy]


class PartBatch:
    """Parts, as numbered triangles: by part, then by copy. `low`, `high`, `names` and `hashes` are per part.

    `instanced` has the keys of the meshes that are too often repeated to flatten.
    """

    def __init__(self, parts: Sequence[Part], instanced: frozenset[bytes] = frozenset()) -> None:
        self.parts = parts = [part for part in parts if len(part.mesh.triangles) and len(part.matrices)]
        self.names = np.array([part.name for part in parts], dtype=object)
        self.hashes = np.frombuffer(b"".join(part.key[:8] for part in parts), dtype=np.uint64)
        self.meshes = list(dict.fromkeys(part.mesh for part in parts))
        self.surfaces = tuple(
            dict.fromkeys(own for table in dict.fromkeys(part.surfaces for part in parts) for own in table)
        )
        self._mesh_sizes = np.array([len(mesh.triangles) for mesh in self.meshes], np.int64)

        number, counts = {mesh: at for at, mesh in enumerate(self.meshes)}, [len(part.matrices) for part in parts]
        owner = np.arange(len(parts)).repeat(counts)
        mesh = np.array([number[part.mesh] for part in parts], np.intp)[owner]
        matrices = np.concatenate([np.zeros((0, 4, 4)), *(part.matrices for part in parts)])[:, :3]
        low, high = placed_boxes(np.array([own.bounds for own in self.meshes]).reshape(-1, 2, 3)[mesh], matrices)
        size, repeated = self._mesh_sizes[mesh], np.array([own.key in instanced for own in self.meshes], bool)
        in_meshes = offsets_of(self._mesh_sizes)[mesh]
        self.copies = Copies(owner, mesh, matrices, low, high, offsets_of(size), size, in_meshes, repeated[mesh])
        self.low, self.high = (
            np.minimum.reduceat(low, offsets_of(counts)),
            np.maximum.reduceat(high, offsets_of(counts)),
        )

    def part_of(self, triangles: Ints) -> Ints:
        return self.copies.part[self.copies.locate(triangles)[0]]

    def where(self, test: Callable[[Surface], bool], triangles: Ints) -> Mask:
        """Whether the surface of each triangle passes `test`."""
        passes = np.array([test(surface) for surface in self.surfaces], bool)
        if passes.all() or not passes.any():
            return np.full(len(triangles), passes.any())
        (ids, first, step), (copy, own) = self._surface_ids, self.copies.locate(triangles)
        part = self.copies.part[copy]
        found: Mask = passes[ids[first[part] + step[part] * own]]
        return found

    def alike(self, copies: Ints) -> list[Ints]:
        """The copies, grouped by their mesh and its surfaces."""
        tables = self._surface_ids[1][self.copies.part[copies]] if len(copies) else 0
        return [copies[own] for own in groups(tables * len(self.meshes) + self.copies.mesh[copies])]

    def parts_with(self, test: Callable[[Surface], bool]) -> Mask:
        """Which parts have a surface that passes `test`."""
        ids, first, _ = self._surface_ids
        passes = np.array([test(surface) for surface in self.surfaces], bool)
        starts, table = np.unique(first, return_inverse=True)
        found: Mask = np.logical_or.reduceat(passes[ids], starts)[table]
        return found

    def corners(self, triangles: Ints) -> Floats:
        """The triangles (n, 3, 3) in world space. They are wound as modelled, even where mirrored."""
        (vertices, indices, entries, mirrored), corners = self._columns, np.empty((3, 3, len(triangles)))
        for some in batches(len(triangles), 4096):
            copy, own = self.copies.locate(triangles[some])
            at = indices.take(self.copies.in_meshes[copy] + own, 1)
            if (flipped := mirrored[copy]).any():
                at[:, flipped] = at[::-1, flipped]
            x, y, z = vertices.take(at, 1).astype(float)
            # Spelt out, not a matrix product, so that a copy lands on the same bits whatever it is batched with.
            for axis, (a, b, c, d) in enumerate(entries.take(copy, 2)):
                corners[axis, :, some] = x * a + y * b + z * c + d
        return corners.T

    def triangles_of(self, copies: Ints) -> Iterator[Ints]:
        """All the triangles of some copies, in rising order and in batches."""
        first, size = self.copies.first[copies], self.copies.size[copies]
        for some in batches_by_total(size, AT_ONCE):
            if size[some.start] <= AT_ONCE:
                yield spread(first[some], size[some])[1]
            else:
                yield from (first[some] + np.arange(own.start, own.stop) for own in batches(size[some.start], AT_ONCE))

    def within(self, low: Floats, high: Floats, parts: Mask, ceilings: Floats | None = None) -> Iterator[Found]:
        """In batches, the triangles of some parts whose bounds touch a box, which may have two axes."""
        return self.search(lambda lows, highs: overlapping(lows, highs, low, high), parts, ceilings)

    def search(self, wanted: BoxTest, parts: Mask | None = None, ceilings: Floats | None = None) -> Iterator[Found]:
        """In batches, the triangles whose bounds are `wanted`. Only of `parts`, if given."""
        copies = np.flatnonzero(wanted(self.copies.low, self.copies.high))
        return self.search_in(copies if parts is None else copies[parts[self.copies.part[copies]]], wanted, ceilings)

    def search_in(self, copies: Ints, wanted: BoxTest, ceilings: Floats | None = None) -> Iterator[Found]:
        """In batches, the triangles of some copies whose bounds are `wanted`.

        `ceilings` has a height for each copy of the batch. Its triangles that lie wholly above that are left out.
        """
        for copy, chunk, low, high in self.chunk_boxes(copies):
            kept = wanted(low, high) & (ceilings is None or low[:, 2] <= ceilings[copy])
            for triangles in self.chunk_triangles(copy[kept], chunk[kept]):
                found = self.found(triangles)
                own = wanted(found.low, found.high)
                if ceilings is not None:
                    own &= found.low[:, 2] <= ceilings[self.copies.locate(triangles)[0]]
                if own.any():
                    yield found if own.all() else found.select(np.flatnonzero(own))

    def found(self, triangles: Ints) -> Found:
        corners = self.corners(triangles)
        return Found(triangles, corners, *bounds(corners))

    def chunk_boxes(self, copies: Ints) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """In batches, the chunks of some copies: for each, its copy, its number, and its box in world space."""
        chunks, mesh = self._chunks, self.copies.mesh[copies]
        first, count = offsets_of(chunks.per_mesh)[mesh], chunks.per_mesh[mesh]
        for some in batches_by_total(count, AT_ONCE):
            owner, chunk = spread(first[some], count[some])
            copy = copies[some][owner]
            yield copy, chunk, *placed_boxes(chunks.box.take(chunk, 0), self.copies.matrices[copy])

    def chunk_triangles(self, copy: Ints, chunk: Ints) -> Iterator[Ints]:
        """In batches, the triangles of the chunks of some copies."""
        chunks = self._chunks
        for some in batches_by_total(chunks.size[chunk], AT_ONCE):
            owner, at = spread(chunks.first[chunk[some]], chunks.size[chunk[some]])
            yield self.copies.first[copy[some]][owner] + chunks.order[at]

    @cached_property
    def _chunks(self) -> Chunks:
        return chunks_of(self.meshes)

    @cached_property
    def _columns(self) -> tuple[Floats, Ints, Floats, Mask]:
        """All the meshes' vertices (3, n) and triangles (3, m), the matrices (3, 4, k), and which of those mirror."""
        counts = [len(mesh.vertices) for mesh in self.meshes]
        vertices = np.concatenate([np.zeros((0, 3), np.float32), *(mesh.vertices for mesh in self.meshes)])
        indices = np.concatenate([np.zeros((0, 3), np.int32), *(mesh.triangles for mesh in self.meshes)]).T.copy()
        indices += offsets_of(counts).astype(indices.dtype).repeat(self._mesh_sizes)
        matrices = self.copies.matrices
        return vertices.T.copy(), indices, matrices.transpose(1, 2, 0).copy(), np.linalg.det(matrices[:, :, :3]) < 0

    @cached_property
    def _surface_ids(self) -> tuple[Ints, Ints, Ints]:
        """Indices into `surfaces`. Triangle i of a part's mesh has the one at the part's `first + step × i`."""
        kind, tables, at = np.min_scalar_type(len(self.surfaces)), {}, 0
        for part in self.parts:
            if (key := (part.surfaces, id(part.surface_ids))) not in tables:
                ids = np.array([self.surfaces.index(surface) for surface in part.surfaces], kind)
                tables[key] = at, ids[:1] if part.surface_ids is None else ids[part.surface_ids]
                at += len(tables[key][1])
        return (
            np.concatenate([np.zeros(0, kind), *(ids for _, ids in tables.values())]),
            np.array([tables[part.surfaces, id(part.surface_ids)][0] for part in self.parts], np.intp),
            np.array([part.surface_ids is not None for part in self.parts], np.intp),
        )


def placed_boxes(boxes: Floats, matrices: Floats) -> tuple[Floats, Floats]:
    """The low and high corners of a box round each of `boxes` (n, 2, 3), once its matrix (n, 3, 4) has placed it."""
    least, most = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    entries = np.ascontiguousarray(matrices.transpose(2, 1, 0))
    one, other = entries[:3] * least[:, None], entries[:3] * most[:, None]
    # Summed in the same order as a vertex is, so that rounding leaves none outside.
    low, high = ((x + y + z + entries[3]).T for x, y, z in (np.minimum(one, other), np.maximum(one, other)))
    return low, high
