"""Turns matrices into the translation, rotation and scale of glTF nodes, and keys those that change."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, Mask, dots, lengths
from ..scene.properties.export_extras import ABSENT_SCALE
from .glb import Glb, Node, y_up

# Axes are at right angles if their cosine is below this. Blender's 32-bit matrices are no squarer.
_SQUARE = 2e-6
# The scale along an axis that has none. With 0, Godot would lose the rotation.
_FLAT = 1e-7
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


class Timing(NamedTuple):
    """The number of frames, their rate, and the index of the one that the nodes show when nothing plays."""

    frames: int
    fps: float
    shown: int


class Poses(NamedTuple):
    """Some matrices in glTF's terms. One that is `sheared` needs a second node, turned by `inner`, below the first."""

    translation: Floats
    rotation: Floats
    scale: Floats
    inner: Floats
    sheared: Mask

    def select(self, which: slice) -> "Poses":
        return Poses._make(column[which] for column in self)


def poses_of(matrices: Floats) -> Poses:
    """The poses of Z-up matrices (n, 4, 4)."""
    linear = y_up(y_up(matrices[:, :3, :3]).swapaxes(1, 2)).swapaxes(1, 2)
    scale = lengths(linear.swapaxes(1, 2))
    turns = linear / np.maximum(scale, 1e-300)[:, None]
    sheared = abs(turns.swapaxes(1, 2) @ turns - np.identity(3)).max(axis=(1, 2)) > _SQUARE
    inner = np.tile(np.identity(3), (len(matrices), 1, 1))
    if sheared.any():
        turns[sheared], scale[sheared], inner[sheared] = np.linalg.svd(linear[sheared])
    # A rotation cannot mirror, so the scale does.
    for mirrored, axis in ((np.linalg.det(turns) < 0, turns[:, :, 0]), (np.linalg.det(inner) < 0, inner[:, 0])):
        axis[mirrored] *= -1
        scale[mirrored, 0] *= -1
    return Poses(y_up(matrices[:, :3, 3]), _quaternions(turns), scale, _quaternions(inner), sheared)


def add_posed(glb: Glb, name: str, parent: Node | None, poses: Poses, timing: Timing, frames: Ints | None) -> Node:
    """Adds the node for a copy of a mesh. The arguments after `parent` are those of `pose`."""
    if not poses.sheared.any():
        pose(glb, node := glb.node(name, parent), poses, timing, frames)
        return node
    # The two rotations may jump from frame to frame, so nothing between two frames would be right.
    pose(glb, outer := glb.node(f"{name} shear", parent), poses, timing, frames, steps=True)
    node, zeros = glb.node(name, outer), np.zeros_like(poses.scale)
    pose(glb, node, Poses(zeros, poses.inner, zeros + 1, poses.inner, poses.sheared), timing, frames, steps=True)
    return node


def pose(
    glb: Glb, node: Node, poses: Poses, timing: Timing, frames: Ints | None = None, *, steps: bool = False
) -> None:
    """Gives a node its poses: one for each of the rising indices `frames`, or else one for all frames or for each.

    In any other frame it is scaled to next to nothing.
    """
    at = np.arange(len(poses.scale)) if frames is None else frames
    for path, rest in _AT_REST.items():
        keys, values, jumps = at, getattr(poses, path), steps
        if path == "scale":
            values = np.where(abs(values) < _FLAT, _FLAT, values)
        if path == "scale" and frames is not None and len(frames) < timing.frames:
            gone = np.setdiff1d([0, *(at + 1)], [*at, timing.frames])
            keys, order = np.unique(np.append(at, gone), return_index=True)
            values, jumps = np.concatenate([values, np.full((len(gone), 3), ABSENT_SCALE)])[order], True
        if path == "rotation" and len(values) > 1:
            values = values * np.cumprod(np.append(1, np.where(dots(values[1:], values[:-1]) < 0, -1, 1)))[:, None]
        values = values.astype(np.float32)
        if (shown := values[max(int(np.searchsorted(keys, timing.shown, "right")) - 1, 0)].tolist()) != rest:
            node[path] = shown
        if len(values) > 1 and (changes := (values[1:] != values[:-1]).any(axis=1)).any():
            kept = np.append(True, changes) | np.append(changes & (not jumps), False)
            glb.animate(node, path, keys[kept] / timing.fps, values[kept], steps=jumps)


def _quaternions(turns: Floats) -> Floats:
    """The quaternions (n, 4), with W last, of rotation matrices (n, 3, 3)."""
    (a, b, c), (d, e, f), (g, h, i) = turns.transpose(1, 2, 0)
    # Four times each product of two components. The row of the largest component is the most exact.
    products = np.array([
        [1 + a - e - i, b + d, c + g, h - f],
        [b + d, 1 - a + e - i, f + h, c - g],
        [c + g, f + h, 1 - a - e + i, d - b],
        [h - f, c - g, d - b, 1 + a + e + i],
    ]).transpose(2, 0, 1)  # fmt: skip
    rows = products[np.arange(len(turns)), products.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    quaternions: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True) + 0.0
    return quaternions
