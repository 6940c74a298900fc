"""Which eyes on the playable floor see any of some body points, and the longest such line.

To try every pair would take too long. Each eye tries a few points, and then those that the eyes round it have seen.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, batches, evenly_spread, first_of_each, frozen, lengths, raised, unit, vec3
from ..geometry.raycast import RayScene
from ..navigation.baking.grid import LOW
from ..navigation.mesh import NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.tracing import trace
from ..progress import Progress, Work
from ..result import FloorGrid
from ..snapshot import EYE_HEIGHT
from .eye_pairs import RAYS_AT_ONCE
from .floor_grid import FineSquares, floor_grid_on
from .sightlines import Sightline

CROUCHED_EYE = 0.9
MOST_PERCH_EYES, LOOKOUTS = 3000, 300
# In squares, the side of the blocks within which eyes share what they have seen, round by round.
BLOCK_SIDES = (16, 8, 8, 4, 4, 4, 4, 3, 3, 3, 2, 2)
# The farthest eyes of this many blocks are moved about, in so many rounds of so many trials, for the longest line.
FAR_EYES, STRETCH_ROUNDS, STRETCH_TRIALS = 12, 3, 48
# With no more aims than this, the same ray comes up so often that it pays to remember those that were cast.
FEW_AIMS = 16
UNSEEN = -1


@dataclass(frozen=True, eq=False)
class Eyes:
    """An eye over each square of a floor grid, and on the perches, whose squares have no area. Made on first use."""

    floor: PlayableFloor
    cell: float
    fine_area: FineSquares | None

    @property
    def grid(self) -> FloorGrid:
        return self._squares[0]

    @property
    def feet(self) -> NavPoints:
        return self._squares[1]

    def over(self, feet: NavPoints, heights: Floats) -> Floats:
        """The eyes at `heights` over some places, or lower where only a crouch fits."""
        return raised(feet.points, np.where(self.floor.whole.kinds[feet.triangles] == LOW, CROUCHED_EYE, heights))

    @cached_property
    def blocks(self) -> list[Ints]:
        """For each of `BLOCK_SIDES`, a number per square that those in its block share, and a few others by chance."""
        columns, rows = np.floor(self.grid.points[:, :2] / self.grid.sizes[:, None]).astype(np.int64).T
        return [
            ((columns + turn) // side * 7919 + (rows + turn * 3 // 2) // side * 1_000_003) % (8 * len(rows) + 1)
            for turn, side in enumerate(BLOCK_SIDES)
        ]

    @cached_property
    def _squares(self) -> tuple[FloorGrid, NavPoints]:
        floor = self.floor
        grid, feet = floor_grid_on(floor.mesh, floor.triangles, self.cell, self.fine_area)
        size = float(grid.sizes.min()) if len(grid.sizes) else self.cell
        perches = floor.perches.select(first_of_each(np.floor(floor.perches.points / size)))
        perches = perches.select(evenly_spread(len(perches.points), MOST_PERCH_EYES)).plus(floor.lookouts(LOOKOUTS))
        feet, count = feet.plus(perches), len(perches.points)
        sizes, areas = np.append(grid.sizes, np.full(count, size)), np.append(grid.areas, np.zeros(count))
        return FloorGrid(*map(frozen, (feet.points, sizes, areas, floor.mesh.slopes[feet.triangles]))), feet


class Aims(NamedTuple):
    """Body `points` (n, 3), each with the height of the eye that looks for it. Those close in order are alike."""

    points: Floats
    eye_heights: Floats


def eyes_that_see(eyes: Eyes, aims: Aims, sight: RayScene, rays: int) -> Work[tuple[Ints, Sightline | None]]:
    """The indices of the eyes that see any of `aims`, and the longest line. It starts with about so many `rays`."""
    random, count, choices = np.random.default_rng(0), len(eyes.grid.points), len(aims.points)
    seen, tried = np.full(count, UNSEEN), np.zeros(count * choices * (choices <= FEW_AIMS), bool)

    def look(which: Ints, aim: Ints) -> Work[None]:
        if len(tried):
            pairs = np.unique(which * choices + aim)
            which, aim = np.divmod(pairs[~tried[pairs]], choices)
            tried[pairs] = True
        for some in batches(len(which), RAYS_AT_ONCE):
            starts = eyes.over(eyes.feet.select(which[some]), aims.eye_heights[aim[some]])
            clear = ~sight.blocked(starts, aims.points.take(aim[some], 0))
            seen[which[some][clear]] = aim[some][clear]
            yield Progress(0.5)

    for _ in range(min(max(rays // max(count, 1), 1), 2 * choices)):
        unseen = np.flatnonzero(seen == UNSEEN)
        yield from look(unseen, random.integers(choices, size=len(unseen)))
    # A perch has no eyes round it to learn from.
    perches = np.flatnonzero((seen == UNSEEN) & (eyes.grid.areas == 0))
    perches = perches.repeat(min(rays // 4 // max(len(perches), 1), 4 * choices, 32))
    yield from look(perches, random.integers(choices, size=len(perches)))
    known = np.empty(8 * count + 1, np.int16)
    for blocks in eyes.blocks:
        seeing = random.permutation(np.flatnonzero(seen != UNSEEN))
        known.fill(UNSEEN)
        known[blocks[seeing]] = seen[seeing]
        near = np.flatnonzero((known[blocks] != UNSEEN) & (seen == UNSEEN))
        aside = np.rint(random.normal(size=(len(near), 3)) * (0, choices / 128 + 1, choices / 8)).astype(np.intp)
        yield from look(near.repeat(3), (known[blocks[near], None] + aside).ravel() % choices)
    seeing = np.flatnonzero(seen != UNSEEN)
    return seeing, _longest(eyes, seeing, seen[seeing], aims, sight) if len(seeing) else None


def _longest(eyes: Eyes, seeing: Ints, aim: Ints, aims: Aims, sight: RayScene) -> Sightline:
    """The longest line that the farthest eyes give when they are moved, and tried against other aims."""
    random, choices = np.random.default_rng(0), len(aims.points)
    far = np.argsort(-lengths(eyes.grid.points[seeing] - aims.points.mean(axis=0)), kind="stable")[: 50 * FAR_EYES]
    far = far[np.sort(np.unique(eyes.blocks[1][seeing[far]], return_index=True)[1])[:FAR_EYES]]
    feet, aim, sizes = eyes.feet.select(seeing[far]), aim[far], eyes.grid.sizes[seeing[far]]
    line = np.arange(len(far)).repeat(STRETCH_TRIALS)
    # The first trial of each line is the line itself.
    changed = np.arange(len(line)) % STRETCH_TRIALS > 0
    for _ in range(STRETCH_ROUNDS):
        trial = feet.select(line)
        steps = unit(trial.points - aims.points[aim[line]]) + random.normal(size=(len(line), 3))
        steps *= (sizes[line] * random.random(len(line)) * changed)[:, None]
        moved = trace(eyes.floor.mesh, trial, trial.points + steps).stops
        trial.points[changed], trial.triangles[changed] = moved.select(changed)
        other = np.where(
            changed & (random.random(len(line)) < 0.7), random.integers(choices, size=len(line)), aim[line]
        )
        starts, ends = eyes.over(trial, aims.eye_heights[other]), aims.points[other]
        reach = np.where(changed & sight.blocked(starts, ends), -math.inf, lengths(ends - starts))
        best = reach.reshape(len(far), -1).argmax(axis=1) + np.arange(len(far)) * STRETCH_TRIALS
        feet, aim = trial.select(best), other[best]
    longest = reach.argmax()
    return Sightline(float(reach[longest]), vec3(starts[longest]), vec3(ends[longest]))


def aims_at(points: Floats, *, crouch: bool) -> Aims:
    """Aims at body points for a standing eye, and at the lowest third of them for a crouched one too, if it can."""
    low, size = points.min(axis=0), max(float(np.ptp(points, axis=0).max()), 1e-9)
    cells = ((points - low) / size * 255).astype(np.int64)
    order = sum((cells[:, axis] >> bit & 1) << (3 * bit + axis) for bit in range(8) for axis in range(3))
    points = points[np.argsort(order, kind="stable")]
    crouched = points[points[:, 2] <= np.quantile(points[:, 2], 1 / 3)] if crouch else points[:0]
    return Aims(np.concatenate([points, crouched]), np.repeat([EYE_HEIGHT, CROUCHED_EYE], [len(points), len(crouched)]))
