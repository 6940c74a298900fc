"""Writes parts as nodes. Copies share their mesh, and what each face blocks is stated, so that nothing is guessed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints, row_numbers
from ..core.errors import SightlineError
from ..core.settings import table
from ..core.snapshot import Part, Surface
from ..scene.properties.export_extras import EXTRA
from ..scene.properties.values import PREFIX
from .glb import Glb, Node, extras, named, private
from .poses import Poses, Timing, add_posed, poses_of

# Each is a node, which an importer makes an object of.
MOST_COPIES = 200_000
# Each shape of a deforming mesh is a copy that is keyed, and so is read again in every frame.
MOST_SHAPES = 500
_COLOURS = {
    (True, True): ("Solid", [0.6, 0.6, 0.6, 1]),
    (True, False): ("Blocks sight", [0.2, 0.5, 0.2, 1]),
    (False, True): ("Blocks movement", [0.3, 0.6, 0.9, 0.25]),
    (False, False): ("Blocks nothing", [0.9, 0.9, 0.9, 0.1]),
}


class Copy(NamedTuple):
    """One copy of a part's mesh, with its pose in each of the `frames` that it is in. None if it is always there."""

    part: Part
    poses: Poses
    frames: Ints | None


class GeometryWriter:
    """Adds meshes and their copies to a file."""

    def __init__(self, glb: Glb, timing: Timing) -> None:
        self._glb, self._timing = glb, timing
        self._meshes: dict[object, int] = {}
        self._copies = 0

    def add_objects(self, still: Iterable[Part], moving: Sequence[Iterable[Part]] = (), role: str = "none") -> None:
        """Adds a node for each name among the parts. `moving` has parts for each frame."""
        by_name: dict[str, list[Copy]] = defaultdict(list)
        for copy in self.copies(still, moving):
            by_name[copy.part.name].append(copy)
        for name, copies in sorted(by_name.items()):
            part, poses, frames = copies[0]
            if len(copies) > 1 or part.source or poses.sheared.any() or self._is_ever_absent(frames):
                private(holder := named(self._glb.node(name), name))["copies"] = True
                self.add_copies(copies, holder, role)
            else:
                named(self._add(copies[0], name, None, role), name)

    def add_copies(self, copies: Sequence[Copy], holder: Node, role: str = "none", *, numbered: bool = False) -> None:
        """Adds copies below a node. They are read back in the order of their names, which `numbered` keeps."""
        for index, copy in enumerate(copies, 1):
            number = f"{index:0{len(str(len(copies)))}}"
            # Cut short, so that the number stays.
            node = self._add(copy, f"{(copy.part.source or holder['name'])[:12]} {number}", holder, role)
            private(node)["name"] = f"{copy.part.name} {number}" if numbered else copy.part.source

    def copies(self, still: Iterable[Part], moving: Sequence[Iterable[Part]]) -> Iterator[Copy]:
        """Follows each copy through the frames. A mesh whose shape or surfaces change is another in each state."""
        for part in still:
            self._count(len(part.matrices), part)
            poses = poses_of(part.matrices)
            yield from (Copy(part, poses.select(slice(at, at + 1)), None) for at in range(len(part.matrices)))
        states: dict[tuple[Any, ...], dict[int, Part]] = defaultdict(dict)
        for index, parts in enumerate(moving):
            alike = Counter[object]()
            for part in parts:
                alike[key := (part.name, part.source, _look_of(part))] += 1
                states[(*key, alike[key])][index] = part
        for (name, source), shapes in Counter(key[:2] for key in states).items():
            if shapes > MOST_SHAPES:
                raise SightlineError(
                    f'"{source or name}" has {shapes:,} shapes over the frames, and an export holds {MOST_SHAPES}. '
                    "Set its role to ignore, let a rigid mesh block in its place, or export a shorter frame range."
                )
        for by_frame in states.values():
            frames, parts = np.array(list(by_frame)), list(by_frame.values())
            counts = np.array([len(part.matrices) for part in parts])
            self._count(int(counts.max()), parts[0])
            for at in range(counts.max()):
                matrices = np.array([part.matrices[at] for part in parts if at < len(part.matrices)])
                yield Copy(parts[0], poses_of(matrices), frames[at < counts])

    def _is_ever_absent(self, frames: Ints | None) -> bool:
        return frames is not None and len(frames) < self._timing.frames

    def _count(self, copies: int, part: Part) -> None:
        self._copies += copies
        if self._copies > MOST_COPIES:
            raise SightlineError(
                f'With "{part.name}", the level places more than {MOST_COPIES:,} copies of meshes, which is the most '
                "that an export holds. Set role to ignore on detail that blocks nothing."
            )

    def _add(self, copy: Copy, name: str, parent: Node | None, role: str) -> Node:
        part = copy.part
        node = add_posed(self._glb, name, parent, copy.poses, self._timing, copy.frames)
        if (look := _look_of(part)) not in self._meshes:
            self._meshes[look] = self._mesh(part)
        node["mesh"] = self._meshes[look]
        extras(node).update(_settings(part.surfaces[0]) if _is_plain(part) else {}, **{f"{PREFIX}role": role})
        return node

    def _mesh(self, part: Part) -> int:
        vertices, triangles = _without_twins(part.mesh.vertices, part.mesh.triangles)
        ids = np.zeros(len(triangles), int) if part.surface_ids is None else part.surface_ids
        primitives = [
            (triangles[ids == index], self._material(part.surfaces[index], stated=not _is_plain(part)))
            for index in np.unique(ids).tolist()
        ]
        return self._glb.mesh(vertices, primitives)

    def _material(self, surface: Surface, *, stated: bool) -> int:
        """A material that shows what the faces block and, if `stated`, has their settings."""
        name, colour = _COLOURS[surface.blocks_sight, surface.blocks_movement]
        material: dict[str, Any] = {
            "name": name + " (some faces)" * stated,
            "pbrMetallicRoughness": {"baseColorFactor": colour, "metallicFactor": 0},
            "alphaMode": "OPAQUE" if surface.blocks_sight else "BLEND",
            "doubleSided": not surface.one_sided,
        }
        if stated:
            material["extras"] = _settings(surface) | ({EXTRA: {"of_navmesh": True}} if surface.of_navmesh else {})
        return self._glb.material(material)


def _look_of(part: Part) -> object:
    return part.mesh.key, part.surfaces, None if part.surface_ids is None else part.surface_ids.tobytes()


def _is_plain(part: Part) -> bool:
    """Whether the settings of its node can say what all its faces are."""
    return part.surface_ids is None and not part.surfaces[0].of_navmesh


def _settings(surface: Surface) -> dict[str, Any]:
    return {PREFIX + name: value for name in table.SURFACE if (value := getattr(surface, name)) is not None}


def _without_twins(vertices: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """Gives a face vertices of its own if an earlier one has the same three. Blender's importer would drop it."""
    is_twin = np.ones(len(triangles), bool)
    is_twin[np.unique(row_numbers(list(np.sort(triangles).T.astype(np.int64))), return_index=True)[1]] = False
    if not is_twin.any():
        return vertices, triangles
    own, added = triangles.copy(), vertices[triangles[is_twin].ravel()]
    own[is_twin] = len(vertices) + np.arange(len(added)).reshape(-1, 3)
    return np.concatenate([vertices, added]), own
