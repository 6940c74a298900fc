"""Finds edits that Blender does not report, or reports as part of a change of frame."""

from contextlib import suppress
from time import perf_counter
from typing import Any

import bpy
import numpy as np

from ...core.errors import SightlineError
from ...scene.fcurves import action_curves
from ...scene.properties.values import stored_values

# Seconds between two polls, and how many times longer than a poll that wait is at least.
_INTERVAL, _REST = 0.4, 50


class FrameUpdates:
    """The updates that a mere change of frame gives, as seen while the frame range was read.

    Blender updates all that depends on time in every frame, so any other update that comes with one is an edit.
    """

    def __init__(self) -> None:
        self._usual: set[tuple[int, bool, bool]] | None = None

    def learn(self, depsgraph: Any) -> None:
        self._usual = _updates(depsgraph) | (self._usual or set())

    def include_edit(self, depsgraph: Any) -> bool:
        return self._usual is not None and not _updates(depsgraph) <= self._usual


class PolledBlocks:
    """Watches actions and materials. Blender reports no edit to those that only disabled objects use."""

    def __init__(self) -> None:
        self._contents: dict[tuple[int, bool], object] = {}
        self._next_poll = 0.0

    @property
    def due(self) -> bool:
        return perf_counter() >= self._next_poll

    def poll(self, depsgraph: Any) -> list[tuple[Any, bool]]:
        """The actions and materials that have changed since the last poll, each with whether Blender evaluates it."""
        started, changed = perf_counter(), []
        data: Any = bpy.data
        before, self._contents = self._contents, {}
        for block in (*data.actions, *data.materials):
            if block.users > block.use_fake_user and not block.library:
                evaluated = block.evaluated_get(depsgraph).is_evaluated
                content = _keys(block) if block.id_type == "ACTION" else _material(block, evaluated)
                self._contents[block.session_uid, evaluated] = content
                if before.get((block.session_uid, evaluated), content) != content:
                    changed.append((block, evaluated))
        self._next_poll = perf_counter() + max(_INTERVAL, _REST * (perf_counter() - started))
        return changed


def _updates(depsgraph: Any) -> set[tuple[int, bool, bool]]:
    """What was updated, and how. The scene is left out, since a change of selection updates it."""
    return {
        (update.id.original.session_uid, update.is_updated_transform, update.is_updated_geometry)
        for update in depsgraph.updates
        if not isinstance(update.id, bpy.types.Scene)
    }


def _keys(action: Any) -> int:
    """A hash of an action's curves."""
    content: list[object] = []
    for curve in action_curves(action):
        keys = curve.keyframe_points
        content += (curve.data_path, curve.array_index, curve.mute, curve.extrapolation, len(curve.modifiers))
        for name in ("co", "handle_left", "handle_right", "interpolation"):
            values = np.empty(len(keys), np.int32) if name == "interpolation" else np.empty(2 * len(keys), np.float32)
            keys.foreach_get(name, values)
            content.append(values.tobytes())
    return hash(tuple(content))


def _material(material: Any, evaluated: bool) -> object:
    """A material's name and settings and, unless Blender evaluates and so reports it, its nodes."""
    settings = None
    with suppress(SightlineError):
        settings = stored_values(material)
    if evaluated or material.animation_data:
        return material.name, settings
    nodes = _nodes(material.node_tree) if material.node_tree else None
    return material.name, settings, repr((material.diffuse_color[3], nodes))  # As text, a NaN equals itself.


def _nodes(tree: Any) -> object:
    """A node tree's links and single numbers, such as Alpha, with those of its groups."""
    if tree.animation_data:  # Its numbers change with the frame.
        return None
    links = [(link.from_node.name, link.to_node.name, link.to_socket.identifier, link.is_muted) for link in tree.links]
    numbers = [socket.default_value for node in tree.nodes for socket in node.inputs if socket.type == "VALUE"]
    groups = [_nodes(node.node_tree) for node in tree.nodes if getattr(node, "node_tree", None)]
    return links, numbers, groups, [node.mute for node in tree.nodes]
