"""Markers from the objects that stand for them."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Vec3, frozen, vec3
from ...core.errors import SightlineError
from ...core.limits import MAX_COORDINATE
from ...core.settings import table
from ...core.settings.markers import Marker, observer_at, square_axes, target_at
from ...core.settings.setting import Values
from ...core.snapshot import Link, Part, Zone
from ..evaluate.meshes import Shape
from ..resolve.objects import Member
from .body_points import surface_points
from .parts import Piece

_CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))


class Post(NamedTuple):
    """A marker that is not yet set down. `matrix`, `body` and `ends` are in the space of what holds it.

    `path` is its name under that. `size` is half the width of an empty. `ends` (2, 4) are a link's, if it has them.
    """

    path: str
    member: Member
    values: Values
    matrix: Floats
    size: float
    body: tuple[Piece, ...]
    ends: Floats | None

    def moved(self, matrix: Floats) -> "Post":
        body = tuple(piece._replace(matrices=matrix @ piece.matrices) for piece in self.body)
        ends = None if self.ends is None else self.ends @ matrix.T
        return self._replace(matrix=matrix @ self.matrix, body=body, ends=ends)


def body_of(post: Post) -> tuple[Part, ...]:
    return tuple(
        Part(post.path, piece.shape.mesh, frozen(piece.matrices), False, False)
        for piece in post.body
        if piece.shape and piece.shape.mesh and np.isfinite(piece.matrices).all()
    )


def marker_of(post: Post, values: Values, body: Sequence[Part]) -> Marker | None:
    """`post` is in world metres. None for a link that has only one end."""
    name, role = post.path, post.member.role
    if not np.abs(post.matrix if post.ends is None else post.ends).max() <= MAX_COORDINATE:
        raise SightlineError(f'The {role} "{name}" is over {MAX_COORDINATE / 1000:.0f} km away, or at no real place.')
    values = {**table.DEFAULTS_BY_TYPE.get(post.member.ties.type, {}), **values}
    position = vec3(post.matrix[:3, 3])
    if role == "observer":
        return observer_at(name, position, values, post.matrix[:3, :3].T)
    if role == "target":
        return target_at(name, position, values, surface_points(body) if values.get("stance") == "surface" else ())
    if role == "zone":
        return _zone(post)
    if post.ends is None:
        return None
    return Link(
        name, vec3(post.ends[0]), vec3(post.ends[1]), **{key: values[key] for key in table.LINK if key in values}
    )


def _zone(post: Post) -> Zone:
    """The box round its vertices, along its own axes. An empty stands for the cube that it is drawn as."""
    clouds = [(cloud, piece.matrices) for piece in post.body if (cloud := _vertices(piece.shape)) is not None]
    axes = square_axes(post.matrix[:3, :3].T)
    points = np.concatenate(
        [
            cloud @ matrix[:3, :3].T + matrix[:3, 3]
            for cloud, matrices in clouds or [(_CUBE * post.size, post.matrix[None])]
            for matrix in matrices
        ]
    )
    along = points @ axes.T
    low, high = along.min(axis=0), along.max(axis=0)
    rows: tuple[Vec3, Vec3, Vec3] = (vec3(axes[0]), vec3(axes[1]), vec3(axes[2]))
    return Zone(post.path, vec3((low + high) / 2 @ axes), vec3((high - low) / 2), rows)


def _vertices(shape: Shape | None) -> Floats | None:
    if shape and shape.wire:
        return np.where(_CUBE < 0, shape.wire.low, shape.wire.high)
    return shape.mesh.vertices if shape and shape.mesh else None
