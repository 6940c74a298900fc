"""Bounding boxes of objects. A baseline keeps them, to tell later which object was removed, added or moved."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from ...core.arrays import Floats
from ...core.geometry.triangles import by_mesh
from ...core.snapshot import Part

Box = list[list[float]]


def object_boxes(parts: Sequence[Part], decimals: int) -> dict[str, Box]:
    """Each object's world-aligned bounding box, instances included, as [lowest corner, highest corner], by name."""
    rows = {name: row for row, name in enumerate(dict.fromkeys(part.name for part in parts))}
    low, high = np.full((len(rows), 3), np.inf), np.full((len(rows), 3), -np.inf)
    for mesh, users in by_mesh(parts).items():
        if not len(mesh.vertices):
            continue
        own = np.array(list(product(*mesh.bounds.T)))
        matrices = np.concatenate([parts[user].matrices for user in users])
        owners = np.repeat([rows[parts[user].name] for user in users], [len(parts[user].matrices) for user in users])
        corners = matrices[:, :3, :3] @ own.T + matrices[:, :3, 3:]
        np.minimum.at(low, owners, corners.min(axis=2))
        np.maximum.at(high, owners, corners.max(axis=2))
    boxes = (np.stack([low, high], axis=1).round(decimals) + 0.0).tolist()
    return {name: box for name, box in zip(rows, boxes, strict=True) if box[0][0] <= box[1][0]}


class MovedObjects:
    """The objects of one bake (`here`) that are missing or have another bounding box in a second bake (`there`)."""

    def __init__(self, here: Mapping[str, Box], there: Mapping[str, Box]) -> None:
        self._names = [name for name, box in here.items() if there.get(name) != box]
        self._here = np.array([here[name] for name in self._names]).reshape(-1, 2, 3)
        self._there = np.array([there.get(name, np.full((2, 3), np.nan)) for name in self._names]).reshape(-1, 2, 3)

    def first_between(self, start: Floats, ends: Floats) -> str | None:
        """The name of the first object whose box blocks a segment from `start` to `ends` (n, 3) here but not there."""
        entries = np.where(
            np.isinf(_entry_shares(self._there, start, ends)), _entry_shares(self._here, start, ends), np.inf
        )
        nearest = entries.min(axis=1)
        return self._names[nearest.argmin()] if np.isfinite(nearest).any() else None


def _entry_shares(boxes: Floats, start: Floats, ends: Floats) -> Floats:
    """Where each segment enters each box, as a share of its length (boxes, segments); infinite on a miss."""
    steps = ends - start
    shares = (boxes[:, None] - start) / np.where(steps == 0, 1e-12, steps)[:, None]
    enter, leave = shares.min(axis=2).max(axis=2).clip(0), shares.max(axis=2).min(axis=2).clip(max=1)
    return np.where(enter <= leave, enter, np.inf)
