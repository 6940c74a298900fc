"""The `noise` of the floor under a runner, or of a sheet that lies on it and blocks no movement, such as a puddle."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Vec3, lengths, raised, vec3
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..geometry.triangles import flatten, normals, triangle_count
from ..navigation.snapping import MOST_DROP
from ..snapshot import Part
from .bodies import ABOVE_STEPS

# Metres above the feet up to which a sheet is waded through.
WADED = 1.0
# Metres within which two faces are level with each other. The louder then counts.
LEVEL = 0.002
# Metres that a navmesh may lie under the ground, or a drawn stair under the unseen ramp that is walked on.
SUNK = 0.4


class NoisyFaces(NamedTuple):
    """The `corners` (n, 3, 3) of the floors of one `noise`. `places` has the name and middle of their first objects."""

    noise: float
    corners: Floats
    places: list[tuple[str, Vec3]]


def with_noise(parts: Sequence[Part]) -> list[Part]:
    """Those of the parts that change a runner's loudness."""
    return [part for part in parts if any(surface.noise not in (None, 1) for surface in part.surfaces)]


def noisy_faces(parts: Sequence[Part], most_triangles: int, most_places: int = 25) -> Iterator[NoisyFaces]:
    """The faces that have a noise and could be stood on. The heaviest parts are left out, to keep to the limit."""
    parts = sorted(with_noise(parts), key=lambda part: triangle_count([part]))
    parts = parts[: np.searchsorted(np.cumsum([triangle_count([part]) for part in parts]), most_triangles, "right")]
    if not parts:
        return
    soup = flatten(parts)
    facing = normals(soup.corners)
    rise = facing[:, 2] / np.maximum(lengths(facing), 1e-30)
    # A sheet counts from either side, but the underside of a slab is no floor.
    level = np.where(soup.where(lambda surface: surface.blocks_movement), rise, abs(rise)) > 0.5
    for noise in sorted({surface.noise for surface in soup.surfaces if surface.noise is not None} - {1}):
        own = np.flatnonzero(level & np.array([surface.noise == noise for surface in soup.surfaces])[soup.surface_ids])
        places = [
            (parts[part].name, vec3(soup.corners[own[soup.part[own] == part]].mean(axis=(0, 1))))
            for part in np.unique(soup.part[own])[:most_places]
        ]
        yield NoisyFaces(noise, soup.corners[own], places)


def floor_noise(feet: Floats, collision: Collision) -> tuple[Floats, NDArray[np.object_]]:
    """At each of `feet` (n, 3), the noise of the highest face underfoot that has one, and its object; else 1, None."""
    noise, names, best = np.ones(len(feet)), np.full(len(feet), None, dtype=object), np.full(len(feet), -np.inf)
    for surface, faces in collision.noisy:
        heights, own = _first_below(feet, ABOVE_STEPS if surface.blocks_movement else WADED, faces)
        hit = np.flatnonzero(heights > best + LEVEL)
        lowest = _first_below(feet[hit], ABOVE_STEPS, collision.movement)[0]
        if not surface.blocks_movement:
            lowest -= SUNK
            if not surface.of_navmesh:
                lowest = np.maximum(lowest, _first_below(feet[hit], ABOVE_STEPS, collision.walls)[0])
        hit = hit[heights[hit] >= lowest - LEVEL]
        noise[hit], names[hit], best[hit] = surface.noise, own[hit], heights[hit]
    return noise, names


def _first_below(feet: Floats, above: float, faces: RayScene) -> tuple[Floats, NDArray[np.object_]]:
    """The height over the feet, or -infinity, and the object of the first face down from `above` metres over them."""
    hits = faces.first_hit(raised(feet, above), raised(feet, -MOST_DROP - 0.01))
    return np.where(hits.found, above - hits.distance, -np.inf), hits.names()
