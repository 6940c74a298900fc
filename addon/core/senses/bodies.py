"""The points of a body that an eye looks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, lengths
from ..snapshot import Target
from ..world import World


class BodyPoint(NamedTuple):
    """Metres above the origin, and to the right as the observer sees it: a body always squares up to the eye."""

    name: str
    height: float
    side: float = 0.0


# The likeliest to be seen come first, so that a search for any one ends early.
STANCES: dict[str, tuple[BodyPoint, ...]] = {
    "stand": (
        BodyPoint("head", 1.65),
        BodyPoint("left shoulder", 1.4, -0.25),
        BodyPoint("right shoulder", 1.4, 0.25),
        BodyPoint("chest", 1.2),
        BodyPoint("hips", 0.85),
        BodyPoint("knees", 0.45),
        BodyPoint("feet", 0.1),
    ),
    "crouch": (
        BodyPoint("head", 0.95),
        BodyPoint("left shoulder", 0.75, -0.25),
        BodyPoint("right shoulder", 0.75, 0.25),
        BodyPoint("hips", 0.45),
        BodyPoint("feet", 0.1),
    ),
    "point": (BodyPoint("origin", 0.0),),
}
# A ceiling is looked for from this height up, so that a body sunk into a step is not cut off by it.
ABOVE_STEPS = 0.5


@dataclass(frozen=True, eq=False)
class Bodies:
    """Many bodies of one stance, each with k points.

    Point j of body i lies at `origins[i] + offsets[i, j]`, moved `sides[j]` sideways. It is part of the body where
    `counts[i, j]`. All of body i lies within `radii[i]` of `centres[i]`.
    """

    origins: Floats
    offsets: Floats
    sides: Floats
    counts: Mask
    centres: Floats
    radii: Floats
    names: tuple[str, ...]

    def spines(self, which: Ints, points: slice = slice(None)) -> Floats:
        """The points (n, k, 3) of some bodies, before any moves sideways."""
        offsets = self.offsets[:, points]
        return self.origins.take(which, 0)[:, None] + (offsets if len(offsets) == 1 else offsets.take(which, 0))

    def points(self, which: Ints, eye: Floats, points: slice = slice(None)) -> Floats:
        """The points (n, k, 3) of some bodies, as they face `eye`: one point, or one for each."""
        spines, sides = self.spines(which, points), self.sides[points]
        if sides.any():
            away = spines[:, 0, :2] - eye[..., :2]
            away /= np.maximum(lengths(away), 1e-9)[:, None]
            for point in np.flatnonzero(sides):
                spines[:, point, 0] += away[:, 1] * sides[point]
                spines[:, point, 1] -= away[:, 0] * sides[point]
        return spines


def bodies_at(origins: Floats, stance: str, world: World | None) -> Bodies:
    """Without a `world`, every origin is known to have headroom."""
    names, heights, sides = zip(*STANCES[stance], strict=True)
    offsets = np.outer(heights, (0, 0, 1))[None]
    counts = np.ones((len(origins), len(names)), bool)
    if world and heights[0] > ABOVE_STEPS:
        ceiling = world.walls.first_hit(origins + np.array((0, 0, ABOVE_STEPS)), origins + offsets[0, 0])
        counts[ceiling.found] = np.array(heights) < ABOVE_STEPS + ceiling.distance[ceiling.found, None]
    middle = (heights[0] + heights[-1]) / 2
    radius = float(np.hypot(np.subtract(heights, middle), sides).max())
    centres = origins + np.array((0, 0, middle))
    return Bodies(origins, offsets, np.array(sides), counts, centres, np.full(len(origins), radius), names)


def bodies_of(targets: Sequence[Target], world: World) -> list[tuple[Ints, Bodies]]:
    """The targets by stance: their indices, and their bodies."""
    stances = np.array(["point" if t.stance == "surface" and not t.surface else t.stance for t in targets])
    origins = np.array([target.position for target in targets], dtype=float).reshape(-1, 3)
    groups = []
    for stance in sorted(set(stances.tolist())):
        which = np.flatnonzero(stances == stance)
        if stance == "surface":
            groups.append((which, _surfaces([targets[index] for index in which])))
        else:
            groups.append((which, bodies_at(origins[which], stance, world)))
    return groups


def _surfaces(targets: Sequence[Target]) -> Bodies:
    sizes = np.array([len(target.surface) for target in targets])
    most = int(sizes.max())
    points = np.array([target.surface + target.surface[:1] * (most - len(target.surface)) for target in targets])
    centres = (points.min(axis=1) + points.max(axis=1)) / 2
    radii = lengths(points - centres[:, None]).max(axis=1)
    names = tuple(f"point {index + 1}" for index in range(most))
    counts = np.arange(most) < sizes[:, None]
    return Bodies(np.zeros_like(centres), points, np.zeros(most), counts, centres, radii, names)
