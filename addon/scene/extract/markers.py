"""Makes observers, targets, zones and links from the objects that have those roles."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from ...core.arrays import Floats, Vec3, frozen, vec3
from ...core.errors import SightlineError
from ...core.limits import MAX_COORDINATE
from ...core.settings import table
from ...core.settings.markers import Marker, observer_at, square_axes, target_at
from ...core.settings.setting import Values
from ...core.snapshot import BLOCKS_NOTHING, BakeWarning, Link, Observer, Part, Target, Zone
from ..evaluate.meshes import ObjectGeometry
from ..resolve.objects import ResolvedObject
from .body_points import are_far_apart, surface_points
from .feet import feet_of, is_device, top_of
from .parts import MeshCopies

_Standing = TypeVar("_Standing", Observer, Target)
_CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
# The sine of the slope, about 70 degrees, from which a character is taken to face up or down by mistake.
_VERTICAL = 0.94


class LocalMarker(NamedTuple):
    """A marker whose `matrix`, `body` and `ends` are in the space of the prefab or scene that holds it.

    `path` is its name there. `size` is half the width of an empty. `ends` (2, 4) are a link's, if it has them.
    `body` has all its meshes. It stands on the first `own` of them: its own, and those that an armature deforms.
    """

    path: str
    object: ResolvedObject
    values: Values
    matrix: Floats
    size: float
    body: tuple[MeshCopies, ...]
    ends: Floats | None
    own: int = 0

    def moved(self, matrix: Floats) -> "LocalMarker":
        """The marker transformed by `matrix` (4, 4)."""
        body = tuple(piece._replace(matrices=matrix @ piece.matrices) for piece in self.body)
        ends = None if self.ends is None else self.ends @ matrix.T
        return self._replace(matrix=matrix @ self.matrix, body=body, ends=ends)


def own_meshes(marker: ResolvedObject, attached: Sequence[ResolvedObject]) -> list[ResolvedObject]:
    """The objects that a marker stands on: itself and its skins, or all the meshes of an armature that has none."""
    if marker.structure.type in ("CAMERA", "LIGHT"):
        return []
    skins = [other for other in attached if other.structure.armature is not None]
    return [marker, *(skins if skins or marker.structure.type != "ARMATURE" else attached)]


def body_of(local: LocalMarker, count: int | None = None) -> tuple[Part, ...]:
    """A marker's meshes, or the first `count`, as parts that block nothing."""
    return tuple(
        Part(local.path, piece.geometry.mesh, frozen(piece.matrices), (BLOCKS_NOTHING,))
        for piece in local.body[:count]
        if piece.geometry and piece.geometry.mesh and np.isfinite(piece.matrices).all()
    )


def marker_of(local: LocalMarker, values: Values, body: Sequence[Part]) -> Marker | None:
    """The observer, target, zone or link for `local`, which is in world metres. None for a link with only one end."""
    name, role = local.path, local.object.role
    if not np.abs(local.matrix if local.ends is None else local.ends).max() <= MAX_COORDINATE:
        raise SightlineError(f'The {role} "{name}" is over {MAX_COORDINATE / 1000:.0f} km away, or at no real place.')
    values = {**table.DEFAULTS_BY_TYPE.get(local.object.structure.type, {}), **values}
    origin = vec3(local.matrix[:3, 3])
    if role == "observer":
        feet = _feet(local, body, origin, "eye_height" in values)
        return _with_depth(observer_at(name, origin, values, local.matrix[:3, :3].T, feet), body, origin)
    if role == "target":
        feet = _feet(local, body, origin, values.get("stance") == "point")
        target = _with_depth(target_at(name, origin, values, feet), body, origin)
        return (
            _with_surface(target, body, _from(origin, values.get("points", ())))
            if target.stance == "surface"
            else target
        )
    if role == "zone":
        return replace(_zone(local), **{key: values[key] for key in table.ZONE if key in values})
    if local.ends is None:
        return None
    return Link(
        name, vec3(local.ends[0]), vec3(local.ends[1]), **{key: values[key] for key in table.LINK if key in values}
    )


def facing_warnings(local: LocalMarker, values: Values, marker: Marker) -> tuple[BakeWarning, ...]:
    """A warning if the marker is an observer with a body that faces up or down for want of a `forward`."""
    if not isinstance(marker, Observer) or abs(marker.forward[2]) < _VERTICAL:
        return ()
    if "forward" in values or "direction" in values or not body_of(local, local.own):
        return ()
    message = (
        f'"{marker.name}" looks straight {"up" if marker.forward[2] > 0 else "down"}, along its +Y axis. '
        "Set forward to the axis that it faces, which for an imported character is usually +Z."
    )
    return (BakeWarning("facing_vertical", marker.name, message),)


def _feet(local: LocalMarker, figure: Sequence[Part], origin: Vec3, placed_by_origin: bool) -> Vec3 | None:
    """Where a marker's body stands. None if it has none, or is a small device that is `placed_by_origin`."""
    if offset := local.values.get("feet"):
        return _from(origin, [offset])[0]
    body = figure if local.own == len(local.body) else body_of(local, local.own)
    if not body or (placed_by_origin and is_device(body, origin)):
        return None
    feet = feet_of(body, figure, origin)
    if not all(abs(number) <= MAX_COORDINATE for number in feet):
        raise SightlineError(f'The body of "{local.path}" is over {MAX_COORDINATE / 1000:.0f} km away.')
    return feet


def _from(origin: Vec3, offsets: Sequence[Vec3]) -> tuple[Vec3, ...]:
    return tuple((origin[0] + x, origin[1] + y, origin[2] + z) for x, y, z in offsets)


def _with_depth(marker: _Standing, body: Sequence[Part], origin: Vec3) -> _Standing:
    feet = marker.position[2]
    return replace(marker, below_origin=min(origin[2], top_of(body)) - feet) if body and origin[2] > feet else marker


def _with_surface(target: Target, body: Sequence[Part], exported: tuple[Vec3, ...]) -> Target:
    points = exported or surface_points(body)
    return replace(target, surface=points, large_body=tuple(body) if are_far_apart(points) else ())


def _zone(local: LocalMarker) -> Zone:
    """A zone as the box round its vertices, along its own axes. An empty stands for the cube that it is drawn as."""
    clouds = [(cloud, piece.matrices) for piece in local.body if (cloud := _vertices(piece.geometry)) is not None]
    axes = square_axes(local.matrix[:3, :3].T)
    points = np.concatenate(
        [
            cloud @ matrix[:3, :3].T + matrix[:3, 3]
            for cloud, matrices in clouds or [(_CUBE * local.size, local.matrix[None])]
            for matrix in matrices
        ]
    )
    along = points @ axes.T
    low, high = along.min(axis=0), along.max(axis=0)
    rows: tuple[Vec3, Vec3, Vec3] = (vec3(axes[0]), vec3(axes[1]), vec3(axes[2]))
    return Zone(local.path, vec3((low + high) / 2 @ axes), vec3((high - low) / 2), rows)


def _vertices(geometry: ObjectGeometry | None) -> Floats | None:
    if geometry and geometry.wire:
        return np.where(_CUBE < 0, geometry.wire.low, geometry.wire.high)
    return geometry.mesh.vertices if geometry and geometry.mesh else None
