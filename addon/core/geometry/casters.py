"""Builds the casters for some triangles of a batch: one for those that are flattened, and one for the instances."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, batches, distinct_rows, evenly_spread, groups, lengths
from ..snapshot import Surface
from .backend import Backend, Caster, Instances
from .batch import PartBatch
from .instance_caster import InstanceCaster, InstanceTree
from .one_sided import FacesByNormal, OneSidedCaster
from .triangles import normals

# Both casters let rays through the seams between triangles, unless each is grown in its plane by this many metres.
SEAM_GROWTH = 0.0005
# The tip of a sliver would otherwise grow into a long needle.
MOST_TIP_GROWTH = 0.003
# Rays are float32, so each set of triangles is moved near the origin, by a multiple of this.
CENTRE_STEP = 64.0
# Copies share their grown triangles if their scales round to the same power of this, and their shears to the same step.
SCALE_STEP, SHEAR_STEP = 1.5, 0.4


class BuiltCaster(NamedTuple):
    """A `caster` whose origin is at `centre`. `in_batch` turns its numbers for triangles into the batch's.

    If its faces are one-sided, `reverse` is the caster for rays that go the other way.
    """

    caster: Caster
    reverse: Caster | None
    centre: Floats
    in_batch: Callable[[Ints], Ints]


def build_casters(
    batch: PartBatch, copies: Ints, test: Callable[[Surface], bool], backend: Backend, *, one_sided: bool
) -> list[BuiltCaster]:
    """The casters for those triangles of some copies whose surfaces pass `test`."""
    copies = copies[batch.parts_with(test)[batch.copies.part[copies]]]
    instanced = batch.copies.instanced[copies]
    # A copy that is scaled flat has no inverse to take a ray into its space.
    turns = batch.copies.matrices[copies[instanced], :, :3]
    instanced[instanced] = abs(np.linalg.det(turns)) > 1e-6 * lengths(turns.swapaxes(1, 2)).prod(axis=1)
    built = flat_caster(batch, batch.triangles_of(copies[~instanced]), test, backend, one_sided=one_sided)
    if instanced.any():
        built.append(_instanced_caster(batch, copies[instanced], test, backend, one_sided=one_sided))
    return built


def flat_caster(
    batch: PartBatch, candidates: Iterable[Ints], test: Callable[[Surface], bool], backend: Backend, *, one_sided: bool
) -> list[BuiltCaster]:
    """The caster for the `candidates`, batches of triangles, whose surfaces pass `test`; none if none does."""
    triangles = np.concatenate([np.zeros(0, np.int64), *(own[batch.where(test, own)] for own in candidates)])
    if not len(triangles):
        return []
    triangles = triangles.astype(np.int32) if triangles.max() < 2**31 else triangles
    centre = _centre(batch.corners(triangles[evenly_spread(len(triangles), 1000)]).reshape(-1, 3))
    corners = np.empty((len(triangles), 3, 3), np.float32)
    for some in batches(len(triangles), 8192):
        corners[some] = _grown(batch.corners(triangles[some]) - centre)
    caster, reverse = _both_ways(corners, backend) if one_sided else (backend.build_caster(corners), None)
    return [BuiltCaster(caster, reverse, centre, triangles.take)]


def _instanced_caster(
    batch: PartBatch, copies: Ints, test: Callable[[Surface], bool], backend: Backend, *, one_sided: bool
) -> BuiltCaster:
    centre = _centre((batch.copies.low[copies] + batch.copies.high[copies]) / 2)
    found = (own for alike in batch.alike(copies) for own in _instances(batch, alike, test, centre))
    instances, firsts, kept = zip(*found, strict=True)
    starts = Instances.firsts(instances)

    def in_batch(hits: Ints) -> Ints:
        triangles, group = np.empty(len(hits), np.int64), np.searchsorted(starts, hits, side="right") - 1
        for own in groups(group):
            at = group[own[0]]
            copy, triangle = np.divmod(hits[own] - starts[at], len(kept[at]))
            triangles[own] = firsts[at][copy] + kept[at][triangle]
        return triangles

    if one_sided:
        tree = InstanceTree(instances)
        fronts, backs = zip(*(_both_ways(own.corners, backend) for own in instances), strict=True)
        return BuiltCaster(InstanceCaster(tree, fronts), InstanceCaster(tree, backs), centre, in_batch)
    if backend.build_instanced:
        return BuiltCaster(backend.build_instanced(instances), None, centre, in_batch)
    casters = [backend.build_caster(own.corners) for own in instances]
    return BuiltCaster(InstanceCaster(InstanceTree(instances), casters), None, centre, in_batch)


def _instances(
    batch: PartBatch, copies: Ints, test: Callable[[Surface], bool], centre: Floats
) -> Iterator[tuple[Instances, Ints, Ints]]:
    """Like copies as instances, with the batch's first triangle of each, and the triangles of their mesh that count.

    Seam growth is in metres, so the shared triangles are brought to about the copies' size and shape before they grow.
    """
    matrices = batch.copies.matrices[copies]
    upper = np.linalg.qr(matrices[:, :, :3], mode="r")
    scales = np.diagonal(upper, axis1=1, axis2=2)
    shears = np.round(upper / scales[:, :, None] / SHEAR_STEP) * SHEAR_STEP
    shears[:, range(3), range(3)] = 1
    stretches = SCALE_STEP ** np.round(np.log(abs(scales)) / np.log(SCALE_STEP))[:, :, None] * shears
    mesh, firsts = batch.meshes[batch.copies.mesh[copies[0]]], batch.copies.first[copies]
    kept = np.flatnonzero(batch.where(test, firsts[0] + np.arange(len(mesh.triangles))))
    middle = mesh.bounds.mean(axis=0)
    for own in groups(distinct_rows(stretches.reshape(-1, 9))[1]) if len(kept) else ():
        stretch, corners = stretches[own[0]], np.empty((len(kept), 3, 3), np.float32)
        for some in batches(len(kept), 8192):
            corners[some] = _grown((mesh.vertices[mesh.triangles[kept[some]]] - middle) @ stretch.T)
        turns, shifts = matrices[own, :, :3], matrices[own, :, 3]
        placed = np.dstack([turns @ np.linalg.inv(stretch), turns @ middle + shifts - centre])
        yield Instances(corners, placed), firsts[own], kept


def _both_ways(corners: Floats, backend: Backend) -> tuple[Caster, Caster]:
    """The casters whose faces stop the rays that meet their front, and their back."""
    faces = FacesByNormal(corners, np.arange(len(corners)), backend.build_caster)
    return OneSidedCaster(faces), OneSidedCaster(faces, -1)


def _centre(points: Floats) -> Floats:
    centre: Floats = np.round(np.median(points, axis=0) / CENTRE_STEP) * CENTRE_STEP
    return centre


def _grown(corners: Floats) -> Floats:
    """Each triangle scaled about its incentre, so that every side moves out by `SEAM_GROWTH`."""
    corners = np.asfortranarray(corners)
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    sides = [lengths(side)[:, None] for side in (c - b, a - c, b - a)]
    perimeter = np.maximum(sides[0] + sides[1] + sides[2], 1e-30)
    outward = corners - ((a * sides[0] + b * sides[1] + c * sides[2]) / perimeter)[:, None]
    inradius = np.maximum(lengths(normals(corners))[:, None] / perimeter, 1e-30)
    scale = np.minimum(SEAM_GROWTH / inradius, MOST_TIP_GROWTH / np.maximum(lengths(outward), 1e-30))
    grown: Floats = corners + outward * scale[..., None]
    return grown
