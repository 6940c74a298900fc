"""Builds a binary glTF file."""

import json
import re
import struct
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import SightlineError
from ..scene.properties.export_extras import EXTRA

GENERATOR = "Sightline"
Node = dict[str, Any]

_FLOAT, _UNSIGNED, _VERTICES, _INDICES = 5126, 5125, 34962, 34963
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
# Blender keeps 63 bytes of a name, and a number may still be added.
_NAME_BYTES = 55
# By these, Godot would delete a node or make something else of it.
_SUFFIXES = "noimp|col|convcol|colonly|convcolonly|occ|occonly|navmesh|rigid|rigidonly|vehicle|wheel"
_GODOT_SUFFIX = re.compile(rf"(?i)[-_](?=(?:{_SUFFIXES})[\d_. ]*$)|\$(?={_SUFFIXES})")
# A name that Blender and Godot both leave as it is.
_PLAIN = re.compile(r"\w[\w ()'+,-]*")


def y_up(points: Floats) -> Floats:
    """Points or directions (..., 3) in glTF's axes."""
    turned: Floats = np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1) + 0.0
    return turned


class Glb:
    """A file with one scene and at most one animation, so that no clip holds still what another moves."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lists: dict[str, list[Any]] = {
            key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews")
        }
        self._roots: list[int] = []
        self._channels: list[Any] = []
        self._samplers: list[Any] = []
        self._chunks: list[bytes] = []
        self._size = 0
        self._names = Counter[str]()
        self._stored: dict[object, int] = {}

    def node(self, name: str, parent: Node | None = None, *, suffix: str = "") -> Node:
        """Adds a node, under the nearest name that is free and that means nothing to Godot but by its `suffix`."""
        own = _GODOT_SUFFIX.sub(" ", name.encode(errors="replace")[: _NAME_BYTES - len(suffix)].decode(errors="ignore"))
        own = wanted = own + suffix
        while own in self._names:
            self._names[wanted] += 1
            own = f"{wanted} {self._names[wanted]}"
        self._names[own] = 1
        node: Node = {"name": own, "index": len(self._lists["nodes"])}
        (self._roots if parent is None else parent.setdefault("children", [])).append(node["index"])
        self._lists["nodes"].append(node)
        return node

    def material(self, material: dict[str, Any]) -> int:
        if material not in self._lists["materials"]:
            self._lists["materials"].append(material)
        return self._lists["materials"].index(material)

    def mesh(self, vertices: Floats, primitives: Sequence[tuple[Ints, int | None]]) -> int:
        """Adds a mesh of Z-up vertices. Each primitive has its triangles and its material."""
        made: list[dict[str, Any]] = []
        for triangles, material in primitives:
            used, indices = np.unique(triangles.ravel(), return_inverse=True)
            position = self._accessor(y_up(vertices[used]), _VERTICES)
            made.append({"attributes": {"POSITION": position}, "indices": self._accessor(indices, _INDICES)})
            if material is not None:
                made[-1]["material"] = material
        return self._append("meshes", {"name": f"Mesh {len(self._lists['meshes']) + 1}", "primitives": made})

    def animate(self, node: Node, path: str, seconds: Floats, values: Floats, *, steps: bool) -> None:
        target = {"node": node["index"], "path": path}
        self._channels.append({"sampler": len(self._samplers), "target": target})
        keys = {"input": self._accessor(seconds), "output": self._accessor(values)}
        self._samplers.append({**keys, "interpolation": "STEP" if steps else "LINEAR"})

    def content(self) -> list[bytes]:
        nodes = [{key: value for key, value in node.items() if key != "index"} for node in self._lists["nodes"]]
        animation = {"name": "Level", "channels": self._channels, "samplers": self._samplers}
        lists = {
            **self._lists,
            "nodes": nodes,
            "animations": [animation] if self._channels else [],
            "buffers": [{"byteLength": self._size}] if self._size else [],
        }
        document = {
            "asset": {"generator": GENERATOR, "version": "2.0"},
            "scene": 0,
            "scenes": [{"name": self._name, "nodes": self._roots}],
            **{key: items for key, items in lists.items() if items},
        }
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        if (size := 20 + len(text) + (8 + self._size if self._size else 0)) >= 2**32:
            raise SightlineError("The level is too large for a .glb, which holds 4 GB. Export fewer frames.")
        binary = [struct.pack("<I4s", self._size, b"BIN"), *self._chunks] if self._size else []
        return [struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON"), text, *binary]

    def _accessor(self, values: Any, target: int | None = None) -> int:
        """Stores an array, once however often it comes, as do the faces of a mesh that changes shape."""
        stored = np.ascontiguousarray(values, "<u4" if target == _INDICES else "<f4").reshape(len(values), -1)
        if (key := (content := stored.tobytes(), stored.shape, target)) in self._stored:
            return self._stored[key]
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": stored.nbytes}
        self._chunks.append(content)
        self._size += stored.nbytes
        accessor = {
            "bufferView": self._append("bufferViews", view | ({"target": target} if target else {})),
            "componentType": _UNSIGNED if target == _INDICES else _FLOAT,
            "count": len(stored),
            "type": _TYPES[stored.shape[1]],
            "min": stored.min(axis=0).tolist(),
            "max": stored.max(axis=0).tolist(),
        }
        self._stored[key] = self._append("accessors", accessor)
        return self._stored[key]

    def _append(self, key: str, item: Any) -> int:
        self._lists[key].append(item)
        return len(self._lists[key]) - 1


def named(node: Node, name: str) -> Node:
    """The node, with what a bake must call it stored, if an importer may end up with another name."""
    if node["name"] != name or not _PLAIN.fullmatch(name):
        private(node)["name"] = name
    return node


def extras(node: Node) -> dict[str, Any]:
    found: dict[str, Any] = node.setdefault("extras", {})
    return found


def private(node: Node) -> dict[str, Any]:
    """The node's extra `_sightline`, which holds what is not a setting."""
    found: dict[str, Any] = extras(node).setdefault(EXTRA, {})
    return found
