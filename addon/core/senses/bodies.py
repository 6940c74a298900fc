"""The points of a body that an eye looks for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, groups, lengths, raised
from ..geometry.collision import Collision
from ..geometry.triangles import normals
from ..navigation.snapping import MOST_DROP
from ..snapshot import Target
from .large_bodies import LargeBody


class BodyPoint(NamedTuple):
    """A point of a body, in metres above its feet and to the observer's right. A body always faces the eye."""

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
    """The body points of n bodies of one stance, k each. Bodies run along the last axis, where numpy is quickest.

    Point j of body i lies at `origins[:, i] + offsets[:, j, i]`, moved `sides[j]` sideways. It is part of the body
    where `counts[j, i]`. All of body i lies within `radii[i]` of `centres[:, i]`. If all bodies have the same
    offsets, there is one column of them.

    `large` and `covers` have each target's `LargeBody` and `Target.cover`, or are empty if no target has one.
    `visibility` is that of all the bodies. Targets have it from one `zone`.
    """

    origins: Floats
    offsets: Floats
    sides: Floats
    counts: Mask
    centres: Floats
    radii: Floats
    names: tuple[str, ...]
    stance: str
    large: tuple[LargeBody | None, ...] = ()
    covers: tuple[str | None, ...] = ()
    visibility: float = 1.0
    zone: str | None = None

    def by_visibility(self, visibility: Floats) -> Iterator[tuple[Ints, "Bodies"]]:
        """For each of these values but 0, where it is among them, and the bodies with that visibility."""
        for own in groups(visibility):
            if value := float(visibility[own[0]]):
                yield own, replace(self, visibility=value)

    def spines(self, which: Ints, points: slice = slice(None)) -> Floats:
        """The points (3, k, n) of some bodies, before the shoulders are moved sideways."""
        offsets = self.offsets[:, points]
        return self.origins.take(which, 1)[:, None] + (offsets if offsets.shape[2] == 1 else offsets.take(which, 2))

    def points(self, which: Ints, eyes: Floats) -> Floats:
        """The points (3, k, n) of some bodies, as they face `eyes`: one column for all, or one for each."""
        spines, sides = self.spines(which), self.sides
        if sides.any():
            away = spines[:2, 0] - eyes[:2]
            away /= np.maximum(lengths(away.T), 1e-9)
            for point in np.flatnonzero(sides):
                spines[0, point] += away[1] * sides[point]
                spines[1, point] -= away[0] * sides[point]
        return spines

    def chosen_points(self, which: Ints, points: Ints, eye: Floats) -> tuple[Floats, Floats]:
        """One of `points` for each of `which`, as (3, n): before it is moved sideways, and as it faces `eye` (3, 1)."""
        spines = self.origins.take(which, 1)
        spines += self.offsets[..., 0].take(points, 1) if self.offsets.shape[2] == 1 else self.offsets[:, points, which]
        if not len(aside := np.flatnonzero(sides := self.sides[points])):
            return spines, spines
        moved, away = spines.copy(), spines[:2].take(aside, 1) - eye[:2]
        away /= np.maximum(lengths(away.T), 1e-9)
        moved[0, aside] += away[1] * sides[aside]
        moved[1, aside] -= away[0] * sides[aside]
        return spines, moved


def bodies_at(origins: Floats, stance: str, collision: Collision | None) -> Bodies:
    """Bodies of one stance at `origins` (n, 3), less any points above a ceiling. `collision` None skips that test."""
    names, heights, sides = zip(*STANCES[stance], strict=True)
    counts = np.ones((len(names), len(origins)), bool)
    if collision and heights[0] > ABOVE_STEPS:
        ceiling = collision.walls.first_hit(raised(origins, ABOVE_STEPS), raised(origins, heights[0]))
        cut = np.flatnonzero(ceiling.found)
        # With no floor under it, the body is sunk into what is above, and sticks out of it.
        floor = collision.movement.first_hit(raised(origins[cut], ABOVE_STEPS), raised(origins[cut], -MOST_DROP))
        cut = cut[normals(floor.corners())[:, 2] > 0]
        counts[:, cut] = np.array(heights)[:, None] < ABOVE_STEPS + ceiling.distance[cut]
    middle = (heights[0] + heights[-1]) / 2
    radii = np.broadcast_to(np.hypot(np.subtract(heights, middle), sides).max(), len(origins))
    columns, offsets = np.ascontiguousarray(origins.T), np.outer((0, 0, 1), heights)[..., None]
    centres = columns + np.array([[0], [0], [middle]])
    return Bodies(columns, offsets, np.array(sides), counts, centres, radii, names, stance)


def bodies_of(targets: Sequence[Target], collision: Collision) -> list[tuple[Ints, Bodies]]:
    """The targets' bodies, grouped by stance and visibility, each group with its indices into `targets`."""
    alike = defaultdict(list)
    for index, target in enumerate(targets):
        stance = "point" if target.stance == "surface" and not target.surface else target.stance
        alike[stance, target.visibility, target.visibility_from].append(index)
    origins = np.array([target.origin or target.position for target in targets], dtype=float).reshape(-1, 3)
    found: list[tuple[Ints, Bodies]] = []
    for (stance, visibility, zone), which in alike.items():
        if stance == "surface":
            bodies = _surfaces([targets[index] for index in which])
        else:
            bodies = bodies_at(origins[which], stance, collision)
        found.append((np.array(which), replace(bodies, visibility=visibility, zone=zone)))
    return found


def _surfaces(targets: Sequence[Target]) -> Bodies:
    sizes = np.array([len(target.surface) for target in targets])
    most = int(sizes.max())
    points = np.array([target.surface + target.surface[:1] * (most - len(target.surface)) for target in targets])
    centres = (points.min(axis=1) + points.max(axis=1)) / 2
    radii = lengths(points - centres[:, None]).max(axis=1)
    names = tuple(f"point {index + 1}" for index in range(most))
    counts = np.arange(most)[:, None] < sizes
    large = tuple(LargeBody(target.large_body) if target.large_body else None for target in targets)
    for index, body in enumerate(large):
        if body:
            centres[index], radii[index] = body.centre, body.radius
    covers = tuple(target.cover for target in targets)
    bodies = Bodies(
        np.zeros((3, len(sizes))), points.T.copy(), np.zeros(most), counts, centres.T.copy(), radii, names, "surface"
    )
    return replace(bodies, large=large if any(large) else (), covers=covers if any(covers) else ())
