"""Ray casting and triangulation, passed into the core so that it imports neither Blender nor Embree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..arrays import Floats, Ints, Mask, offsets_of


class Caster(Protocol):
    """Casts rays against fixed triangles. All arrays are float32 and directions have unit length."""

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        """Per ray, the nearest triangle within its distance, or -1."""

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        """Per ray, whether any triangle lies within its distance."""


class Instances(NamedTuple):
    """Copies of the triangles `corners` (n, 3, 3), one at each of `matrices` (k, 3, 4)."""

    corners: Floats
    matrices: Floats

    @staticmethod
    def firsts(groups: Sequence["Instances"]) -> Ints:
        """The number of each group's first triangle. A caster numbers them by group, then by copy."""
        return offsets_of([len(group.corners) * len(group.matrices) for group in groups])


Triangulate = Callable[[Floats, Ints], Ints]
"""Takes points (n, 2) and edges to keep (m, 2), and returns anticlockwise triangles that fill their convex hull.

Where edges cross, the triangles at the crossing are left out.
"""


@dataclass(frozen=True)
class Backend:
    """The ray caster and triangulator to bake with.

    `build_caster` takes triangle corners (n, 3, 3). `build_instanced` is None if the caster has no instancing.
    """

    caster_name: str
    build_caster: Callable[[Floats], Caster]
    triangulate: Triangulate
    build_instanced: Callable[[Sequence[Instances]], Caster] | None = None
