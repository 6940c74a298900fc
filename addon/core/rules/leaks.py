"""The search for a leak: one clear line from a set of eyes to a set of bodies.

Random lines find wide openings. Slits are found by aiming: just past a blocker's edge, along its face, or past two
edges at once. A search that finds nothing is evidence, not proof.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, distinct_rows, dots, lengths, unit
from ..geometry.blocker_edges import BlockerEdges, triangles_between
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..progress import Progress, Work
from .line_ends import LineEnd, ZoneVolume

TRIES_PER_EDGE = 400
FEWEST_TRIES, MOST_TRIES, TRIES_AT_ONCE = 48_000, 1_200_000, 12_000

Accept = Callable[[Floats, Floats], Mask]
"""A filter that takes eyes and body points, each (n, 3), and says which of those lines would count if clear."""


class LeakResult(NamedTuple):
    """The leak found, if any, and the number of rays cast. `line` (2, 3) runs from the eye to the body."""

    line: Floats | None
    rays: int


def find_leak(
    eyes: LineEnd,
    bodies: LineEnd,
    collision: Collision,
    effort: float = 1.0,
    accept: Accept | None = None,
    seed: int = 0,
) -> Work[LeakResult]:
    """Searches for a clear line from `eyes` to `bodies`, at least one of which is a zone's volume.

    `effort` scales the number of rays, for a search that is one of many.
    """
    edges = BlockerEdges.of(triangles_between(eyes.hull, bodies.hull, collision.store))
    tries = max(int(np.clip(len(edges.start) * TRIES_PER_EDGE, FEWEST_TRIES, MOST_TRIES) * effort), 1200)
    search = _LeakSearch(eyes, bodies, edges, collision.sight, accept, np.random.default_rng(seed))
    rounds = max(tries // TRIES_AT_ONCE, 1)
    for done in range(rounds):
        for attempt in search.attempts(done):
            if (line := attempt(tries // rounds // 4)) is not None:
                return LeakResult(line, search.rays)
        yield Progress(done / rounds)
    return LeakResult(None, search.rays)


class _LeakSearch:
    """The ways to aim rays at a leak, and the edges that earlier rays have shown to matter.

    Side 0 is the eyes' and side 1 the bodies'. A gate is an edge that a ray from its side has got past.
    """

    def __init__(
        self,
        eyes: LineEnd,
        bodies: LineEnd,
        edges: BlockerEdges,
        sight: RayScene,
        accept: Accept | None,
        random: np.random.Generator,
    ) -> None:
        self._ends, self._edges, self._sight, self._accept, self._random = (eyes, bodies), edges, sight, accept, random
        self._struck = edges.select(np.zeros(0, np.intp))
        self._gates = [self._struck, self._struck]
        self.rays = 0

    def attempts(self, round_: int) -> list[Callable[[int], Floats | None]]:
        """The ways to aim in this round. Each takes a number of rays, and returns a clear line or None."""
        sides = [side for side in range(2) if isinstance(self._ends[1 - side], ZoneVolume)]
        side = sides[round_ % len(sides)]
        if not len(self._edges.start):
            return [lambda count: self._at_random(count, side)]
        attempts = [lambda count: self._at_random(count, round_ % 2), lambda count: self._past_edges(count, side)]
        if len(sides) == 2:
            return [*attempts, lambda count: self._along_faces(count, side), self._through_gates]
        return [*attempts, *attempts[1:] * 2]

    def _at_random(self, count: int, side: int) -> Floats | None:
        return self._cast(np.stack(self._sample_ends(count), axis=1), np.ones(count, bool), side)

    def _past_edges(self, count: int, side: int) -> Floats | None:
        samples, edges, random = self._sample_ends(count), self._draw(count), self._random
        origins, far = samples[side], self._ends[1 - side]
        assert isinstance(far, ZoneVolume)
        points = edges.points_near(origins, unit(samples[1 - side] - origins), random)
        points = edges.passing(points, points - origins, random)
        met, valid = far.meet(origins, unit(points - origins), random)
        return self._cast(np.stack([met, origins] if side else [origins, met], axis=1), valid, side, (edges, points))

    def _along_faces(self, count: int, side: int) -> Floats | None:
        (eyes, bodies), edges = self._sample_ends(count), self._draw(count)
        points = edges.points_near(eyes, unit(bodies - eyes), self._random)
        directions = unit(bodies - eyes - edges.normal * dots(bodies - eyes, edges.normal)[:, None])
        points = edges.passing(points, directions, self._random)
        return self._cast(*self._extended(points, directions), side, (edges, points))

    def _through_gates(self, count: int) -> Floats | None:
        if not all(len(gates.start) for gates in self._gates):
            return None
        (eyes, bodies), random = self._sample_ends(count), self._random
        gates = [gates.draw(random, count) for gates in self._gates]
        near, far = (gate.points_near(eyes, unit(bodies - eyes), random) for gate in gates)
        near, far = (gate.passing(points, far - near, random) for gate, points in zip(gates, (near, far), strict=True))
        return self._cast(
            *self._extended((near + far) / 2, unit(far - near) * np.sign(dots(far - near, bodies - eyes))[:, None]), 0
        )

    def _sample_ends(self, count: int) -> list[Floats]:
        return [end.sample(self._random, count) for end in self._ends]

    def _draw(self, count: int) -> BlockerEdges:
        """Random edges. Half are of triangles that rays have hit, which in a dense level are the few that matter."""
        if not len(self._struck.start):
            return self._edges.draw(self._random, count)
        return self._edges.draw(self._random, count - count // 2).plus(self._struck.draw(self._random, count // 2))

    def _extended(self, points: Floats, directions: Floats) -> tuple[Floats, Mask]:
        eyes, bodies = self._ends
        assert isinstance(eyes, ZoneVolume) and isinstance(bodies, ZoneVolume)
        (start, starts_well), (end, ends_well) = (
            eyes.meet(points, -directions, self._random),
            bodies.meet(points, directions, self._random),
        )
        return np.stack([start, end], axis=1), starts_well & ends_well

    def _cast(
        self, lines: Floats, valid: Mask, side: int, aimed: tuple[BlockerEdges, Floats] | None = None
    ) -> Floats | None:
        """Casts the `valid` lines. Returns the highest clear one, as the most like two people standing, or None."""
        if self._accept and valid.any():
            valid[valid] = self._accept(lines[valid, 0], lines[valid, 1])
        lines = lines[valid]
        hits = (self._sight.backwards() if side else self._sight).first_hit(lines[:, side], lines[:, 1 - side])
        self.rays += len(lines)
        if not hits.found.all():
            clear = lines[~hits.found]
            best: Floats = clear[clear[..., 2].sum(axis=1).argmax()]
            return best
        if aimed is None and len(lines):
            self._struck = BlockerEdges.of(distinct_rows(hits.corners().reshape(-1, 9))[0].reshape(-1, 3, 3))
        elif aimed:
            passed = hits.distance > lengths(aimed[1][valid] - lines[:, side]) + 0.25
            gates = self._gates[side].plus(aimed[0].select(np.flatnonzero(valid)[passed]))
            self._gates[side] = BlockerEdges(*np.split(distinct_rows(np.hstack(gates))[0], 4, axis=1))
        return None
