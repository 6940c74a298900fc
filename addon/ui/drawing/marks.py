"""The marks and labels that the overlay paints, and the basic shapes that they are made of."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Floats, Ints, Vec3, along, frozen, interpolated, lengths, spread, vec3
from ...core.geometry.triangles import normals
from .palette import Ink, Swatch
from .planes import Planes, cut_segments, cut_triangles

# Metres. What lies on the floor floats this far above it, clear of the floor's own faces.
FLOOR_LIFT = np.array([0.0, 0.0, 0.03])
# A navmesh is a simplified floor, and may dip a little below the real one.
MAP_LIFT = 2 * FLOOR_LIFT
ROUTE_LIFT = 3 * FLOOR_LIFT
_SUN, _TONES = np.array([0.48, -0.6, 0.64]), (0.7, 0.8, 0.9, 1.0)


@dataclass(frozen=True, eq=False)
class Mark:
    """Triangles or lines in one ink: one draw call. `through` is the share of opacity left where the level hides it.

    Marks of a lower `order` are painted first. One with `only_on` shows only while Blender draws that object solid.
    A line is `cased` in a dark edge.
    """

    primitive: Literal["TRIS", "LINES"]
    vertices: NDArray[np.float32]
    ink: Ink
    opacity: float
    through: float
    width: float = 0.0
    solid: bool = False
    brightness: float = 1.0
    is_figure: bool = False
    order: int = 0
    only_on: str = ""
    cased: bool = True

    def cut_to(self, planes: Planes) -> NDArray[np.float32]:
        """The vertices of what the planes leave of it."""
        if self.primitive == "LINES":
            return _vertices(cut_segments(self.vertices.reshape(-1, 2, 3), planes))
        return _vertices(cut_triangles(self.vertices.reshape(-1, 3, 3), planes))


class Label(NamedTuple):
    """Text at a point in the level. If a view cuts that point off, the text may `sink` this many metres to stay."""

    position: Vec3
    text: str
    ink: Ink = "plain"
    sink: float = 0.0

    def place_within(self, planes: Planes) -> Vec3 | None:
        """Where it is in a view that is cut to these planes. None if what it names is cut off."""
        return _label_place(tuple(self.position), self.sink, planes) if planes else self.position


class Legend(NamedTuple):
    """The key to a drawing's colours. Without `swatches` nothing is drawn, and `why_empty` may say why."""

    title: str = ""
    swatches: tuple[Swatch, ...] = ()
    why_empty: str = ""


Drawing = list[Mark | Label]


@lru_cache(maxsize=20_000)
def _label_place(position: tuple[float, ...], sink: float, planes: Planes) -> Vec3 | None:
    """Cached, since every redraw asks for every label."""
    x, y, z = position
    # What lies on the floor is drawn a little above it.
    left = cut_segments(np.array([[(x, y, z + ROUTE_LIFT[2]), (x, y, z - sink)]]), planes)
    return vec3(left[0, 0]) if len(left) else None


def faces(triangles: ArrayLike, ink: Ink, opacity: float, through: float = 0.0, solid: bool = False) -> Mark:
    """A mark of filled triangles. A `solid` is closed and wound outwards, and only its near side is painted.

    That keeps it evenly translucent.
    """
    return Mark("TRIS", _vertices(triangles), ink, opacity, through, solid=solid)


def lit_faces(
    triangles: Floats,
    ink: Ink,
    opacity: float,
    through: float,
    positions: ArrayLike = ((0, 0, 0),),
    solid: bool = False,
) -> list[Mark]:
    """Marks of triangles (n, 3, 3) copied to each of `positions`, shaded in a few tones to read as a shape."""
    facing = normals(triangles)
    light = facing @ _SUN / np.maximum(lengths(facing), 1e-12)
    tones = np.digitize(light, np.linspace(-1, 1, len(_TONES) + 1)[1:-1])
    marks = (
        faces(copies(triangles[tones == at], positions), ink, opacity, through, solid) for at in range(len(_TONES))
    )
    return [replace(mark, brightness=tone, is_figure=True) for mark, tone in zip(marks, _TONES, strict=True)]


def lines(segments: ArrayLike, ink: Ink, opacity: float = 1.0, width: float = 1.5, through: float = 0.2) -> Mark:
    """A mark of segments (n, 2, 3). `width` is in pixels."""
    return Mark("LINES", _vertices(segments), ink, opacity, through, width)


def _vertices(points: ArrayLike) -> NDArray[np.float32]:
    # The GPU module takes 64-bit arrays without complaint, and draws nothing.
    return np.ascontiguousarray(points, dtype=np.float32).reshape(-1, 3)


def polyline(points: ArrayLike) -> Floats:
    """The segments (n - 1, 2, 3) between points (n, 3)."""
    corners = np.asarray(points, dtype=float).reshape(-1, 3)
    return np.stack([corners[:-1], corners[1:]], axis=1)


def halfway(path: ArrayLike) -> Vec3:
    """The point half way along a polyline (n, 3)."""
    corners = np.asarray(path, dtype=float)
    walked = along(corners)
    return vec3(interpolated(walked[-1] / 2, walked, corners)[0])


def dashed(segments: ArrayLike, period: float = 0.4) -> Floats:
    """Segments (n, 2, 3) cut into dashes, about one to every `period` metres."""
    pairs = np.asarray(segments, dtype=float).reshape(-1, 2, 3)
    spans = pairs[:, 1] - pairs[:, 0]
    counts = np.clip(np.ceil(lengths(spans) / period), 1, 200).astype(int)
    owner, number = spread(np.zeros_like(counts), counts)
    shares = (number[:, None] + np.array([0.2, 0.8])) / counts[owner, None]
    dashes: Floats = pairs[owner, :1] + spans[owner, None] * shares[..., None]
    return dashes


@cache
def circle(count: int = 32) -> Floats:
    """Points (count + 1, 3) once round the unit circle in the XY plane, anticlockwise."""
    turn = np.linspace(0, 2 * np.pi, count + 1)
    return frozen(np.stack([np.cos(turn), np.sin(turn), np.zeros_like(turn)], axis=-1))


def copies(figure: Floats, positions: ArrayLike) -> Floats:
    """The vertices of `figure` at each of `positions` (n, 3)."""
    vertices, places = _vertices(figure), _vertices(positions)
    # An axis at a time, since numpy is slow over a short last axis.
    placed = np.empty((len(places), *vertices.shape), np.float32)
    for axis in range(3):
        np.add.outer(places[:, axis], vertices[:, axis], out=placed[..., axis])
    return placed


def rings(centres: ArrayLike, radius: float) -> Floats:
    """The segments of a circle on the floor round each of `centres`."""
    return copies(polyline(circle(24) * radius + FLOOR_LIFT), centres)


def grid_triangles(rows: int, columns: int) -> Ints:
    """Corner numbers (n, 3) of the triangles that cover a grid whose nodes are numbered row by row."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    corners: Ints = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return corners.reshape(-1, 3)


def sheet(nodes: Floats) -> Floats:
    """Triangles (n, 3, 3) over a grid of points (rows, columns, 3)."""
    return nodes.reshape(-1, 3)[grid_triangles(*nodes.shape[:2])]


def lathe(profile: list[tuple[float, float]], sides: int = 12) -> Floats:
    """The triangles of a solid turned about Z, from its (radius, height) pairs in rising order."""
    radius, height = np.array(profile).T[..., None, None]
    return sheet(radius * circle(sides) + height * np.array([0.0, 0.0, 1.0]))


_BALL = lathe([(0, -1), (0.7, -0.7), (1, 0), (0.7, 0.7), (0, 1)], sides=8)


def beads(centres: ArrayLike, radius: float, ink: Ink, through: float = 0.5) -> Mark:
    """A mark of small balls, one at each of `centres`."""
    return faces(copies(_BALL * radius, centres), ink, 1.0, through, solid=True)


def arrow(start: ArrayLike, end: ArrayLike, size: float = 0.3) -> Floats:
    """The four barbs, as segments (..., 4, 2, 3), of an arrow head at each `end` (..., 3)."""
    tip = np.asarray(end, dtype=float)[..., None, :]
    heading = tip - np.asarray(start)[..., None, :]
    heading /= np.maximum(lengths(heading), 1e-9)[..., None]
    side = np.cross(heading, np.where(abs(heading[..., 2:]) > 0.99, (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)))
    side /= np.maximum(lengths(side), 1e-9)[..., None]
    spokes = np.concatenate([side, -side, np.cross(heading, side), np.cross(side, heading)], axis=-2)
    return np.stack([tip + (0.4 * spokes - heading) * size, np.broadcast_to(tip, spokes.shape)], axis=-2)
