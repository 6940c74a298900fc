"""Restores values that the user has changed but not yet keyed, which evaluating an animation overwrites."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from ..fcurves import keyed_paths
from ..properties import groups

_ANIMATED_KINDS = (
    "objects", "meshes", "curves", "cameras", "lights", "armatures", "shape_keys", "materials", "node_groups", "scenes",
    "worlds", "lattices", "metaballs", "grease_pencils", "hair_curves", "volumes", "particles", "textures", "speakers",
    "lightprobes",
)  # fmt: skip


def animated_blocks() -> list[Any]:
    """The file's data-blocks that have animation data."""
    blocks = [block for kind in _ANIMATED_KINDS for block in getattr(bpy.data, kind)]
    trees = (block.node_tree for block in (*bpy.data.materials, *bpy.data.worlds) if block.node_tree)
    return [block for block in (*blocks, *trees) if block.animation_data]


@contextmanager
def keeping_unkeyed_values(blocks: Iterable[Any]) -> Iterator[None]:
    """On exit, gives every keyed property of `blocks` the value that it had on entry."""
    before = [(block, path, _value(block, path)) for block in blocks for path in keyed_paths(block)]
    try:
        yield
    finally:
        with groups.listeners_muted():
            for block, path, value in before:
                if value is not None and _value(block, path) != value:
                    _write(block, path, value)
                    block.update_tag()


def _value(block: Any, path: str) -> object:
    with suppress(ValueError):  # A curve may outlive its property.
        value = block.path_resolve(path)
        return value if isinstance(value, str | float | int) else tuple(value)
    return None


def _write(block: Any, path: str, value: object) -> None:
    is_custom = path.endswith('"]')
    holder, _, name = path.removesuffix('"]').rpartition('["' if is_custom else ".")
    owner = block.path_resolve(holder) if holder else block
    if is_custom:
        owner[bpy.utils.unescape_identifier(name)] = value
    else:
        setattr(owner, name, value)
