"""Rays against instances, for a caster that has none of its own. A ray is cast in the space of each copy near it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, dots, groups, least_per_group, lengths, offsets_of
from .backend import Caster, Instances
from .batch import placed_boxes
from .triangles import normals

RAYS_AT_ONCE = 2048


class InstanceTree:
    """The copies of some `Instances` in a binary tree of boxes. `group` and `inverses` (k, 3, 4) are per copy."""

    def __init__(self, instances: Sequence[Instances]) -> None:
        self.instances, counts = instances, [len(own.matrices) for own in instances]
        self.group = np.arange(len(counts)).repeat(counts)
        sizes = np.array([len(own.corners) for own in instances])[self.group]
        self.first_triangle = offsets_of(sizes)
        matrices = np.concatenate([own.matrices for own in instances])
        turns = np.linalg.inv(matrices[:, :, :3])
        self.inverses = np.concatenate([turns, -turns @ matrices[:, :, 3:]], axis=2)
        boxes = np.array([(own.corners.min(axis=(0, 1)), own.corners.max(axis=(0, 1))) for own in instances], float)
        low, high = placed_boxes(boxes[self.group], matrices)
        self._order = _split_in_halves((low + high) / 2)
        self._levels = [np.stack([low[self._order] - 0.001, high[self._order] + 0.001], axis=1)]
        while len(boxes := self._levels[0]) > 1:
            pairs = np.arange(0, len(boxes), 2)
            low, high = np.minimum.reduceat(boxes[:, 0], pairs), np.maximum.reduceat(boxes[:, 1], pairs)
            self._levels.insert(0, np.stack([low, high], axis=1))

    def near(self, origins: Floats, directions: Floats, distances: Floats) -> tuple[Ints, Ints]:
        """Every pair of a ray and a copy whose box it meets."""
        ray, node = np.arange(len(origins)), np.zeros(len(origins), np.intp)
        per_metre = 1 / np.where(directions == 0, 1e-30, directions.astype(float))
        for depth, boxes in enumerate(self._levels):
            if depth:
                ray, node = ray.repeat(2), (2 * node[:, None] + (0, 1)).ravel()
                ray, node = ray[node < len(boxes)], node[node < len(boxes)]
            one, other = ((boxes.take(node, 0) - origins[ray, None]) * per_metre[ray, None]).transpose(1, 2, 0)
            enters, leaves = np.minimum(one, other).max(axis=0), np.maximum(one, other).min(axis=0)
            meets = np.maximum(enters, 0) <= np.minimum(leaves, distances[ray])
            ray, node = ray[meets], node[meets]
        return ray, self._order[node]


@dataclass(frozen=True)
class InstanceCaster:
    """A `Caster` for the copies in a `tree`. `casters` has one for the triangles of each group."""

    tree: InstanceTree
    casters: Sequence[Caster]

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        hits = np.full(len(origins), -1, np.int64)
        for some in batches(len(origins), RAYS_AT_ONCE):
            if found := list(self._hits(origins[some], directions[some], distances[some])):
                ray, triangle, distance = map(np.concatenate, zip(*found, strict=True))
                nearest = least_per_group(ray, distance)
                hits[some][ray[nearest]] = triangle[nearest]
        return hits

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        return self.first_hit(origins, directions, distances) >= 0

    def _hits(self, origins: Floats, directions: Floats, distances: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each group, the first hit of each ray on each copy: the ray, the triangle and the distance."""
        tree = self.tree
        rays, copies = tree.near(origins, directions, distances)
        for own in groups(tree.group[copies]):
            ray, copy, group = rays[own], copies[own], tree.group[copies[own[0]]]
            turns, shifts = tree.inverses[copy, :, :3], tree.inverses[copy, :, 3]
            starts, steps = dots(turns, origins[ray, None]) + shifts, dots(turns, directions[ray, None])
            scale = lengths(steps)
            local = starts, steps / scale[:, None], distances[ray] * scale
            triangle = self.casters[group].first_hit(*(column.astype(np.float32) for column in local))
            hit = triangle >= 0
            corners = tree.instances[group].corners[triangle[hit]].astype(float)
            normal = normals(corners)
            closing, gap = dots(normal, steps[hit]), dots(normal, corners[:, 0] - starts[hit])
            distance = np.divide(gap, closing, out=np.zeros(len(gap)), where=closing != 0)
            yield ray[hit], tree.first_triangle[copy[hit]] + triangle[hit], distance


def _split_in_halves(points: Floats) -> Ints:
    """An order of the points in which each aligned run of 2, 4, 8 and so on lies together."""
    order, size = np.arange(len(points)), 1 << (len(points) - 1).bit_length()
    while size > 2:
        own, run, starts = points[order], np.arange(len(order)) // size, np.arange(0, len(order), size)
        widest = (np.maximum.reduceat(own, starts) - np.minimum.reduceat(own, starts)).argmax(axis=1)
        order, size = order[np.lexsort((own[np.arange(len(own)), widest[run]], run))], size // 2
    return order
