"""Bounding boxes of objects. A baseline keeps them, to tell later which object was removed, added or moved."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from ...core.arrays import Floats, Mask, overlapping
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


class Boxes:
    """Objects' bounding boxes, to test lines and points against."""

    def __init__(self, boxes: Mapping[str, Box]) -> None:
        self._names = list(boxes)
        self._boxes = np.array(list(boxes.values()), float).reshape(-1, 2, 3)

    def crossed(self, lines: Floats) -> Mask:
        """Whether each of `lines` (n, 2, 3) meets each box, (boxes, n)."""
        crossed = np.zeros((len(self._boxes), len(lines)), bool)
        near = overlapping(self._boxes[:, 0], self._boxes[:, 1], lines.min(axis=(0, 1)), lines.max(axis=(0, 1)))
        crossed[near] = np.isfinite(_entry_shares(self._boxes[near], lines[:, 0], lines[:, 1]))
        return crossed

    def smallest_on(self, line: Floats) -> str | None:
        """The name of the smallest box that a line (2, 3) meets, or None."""
        crossed = np.flatnonzero(self.crossed(line[None]))
        sizes = (self._boxes[crossed, 1] - self._boxes[crossed, 0]).sum(axis=1)
        return self._names[crossed[sizes.argmin()]] if len(crossed) else None

    def hold(self, points: Floats, margin: float) -> Mask:
        """Whether each point (n, 3) is within `margin` metres of some box, along each axis."""
        low, high = self._boxes[:, :1] - margin, self._boxes[:, 1:] + margin
        held: Mask = ((low <= points) & (points <= high)).all(axis=2).any(axis=0)
        return held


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
    shares = (boxes[:, None] - start.reshape(-1, 1, 3)) / np.where(steps == 0, 1e-12, steps)[:, None]
    enter, leave = shares.min(axis=2).max(axis=2).clip(0), shares.max(axis=2).min(axis=2).clip(max=1)
    return np.where(enter <= leave, enter, np.inf)
