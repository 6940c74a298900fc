"""Lines between two sets of eyes that are aimed past the edges of walls.

Eyes that are metres apart seldom line up with two narrow openings. A line past one edge of each does.
"""

import numpy as np

from ..arrays import Floats, distinct_rows, evenly_spread, lengths, unit
from ..geometry.blocker_edges import BlockerEdges
from ..geometry.raycast import RayScene
from ..progress import Progress, Work

FIRST_RAYS, AIMED_RAYS = 3000, 12_000
MOST_LINES, POINTS_PER_END = 600, 8
# Metres that a ray must get past an edge, for that to border an opening.
PAST_EDGE = 0.5


def aimed_lines(eyes: tuple[Floats, Floats], sight: RayScene) -> Work[Floats]:
    """For each of some clear lines, points (n, 2, `POINTS_PER_END`, 3) along it on the side of each set of eyes."""
    random, reach = np.random.default_rng(0), float(lengths(np.ptp(np.concatenate(eyes), axis=0)))

    def pairs(side: int, count: int) -> tuple[Floats, Floats]:
        starts, ends = (own[random.integers(len(own), size=count)] for own in (eyes[side], eyes[1 - side]))
        return starts, unit(ends - starts)

    openings = []
    for side in range(2):
        starts, headings = pairs(side, FIRST_RAYS)
        hits = sight.first_hit(starts, starts + headings * reach)
        if not hits.found.any():
            return np.zeros((0, 2, POINTS_PER_END, 3))
        struck = distinct_rows(hits.corners()[hits.found].reshape(-1, 9))[0].reshape(-1, 3, 3)
        edges, (starts, headings) = BlockerEdges.of(struck).draw(random, AIMED_RAYS), pairs(side, AIMED_RAYS)
        points = edges.points_near(starts, headings, random)
        points = edges.passing(points, points - starts, random)
        passed = edges.select(~sight.blocked(starts, points + unit(points - starts) * PAST_EDGE))
        openings.append(BlockerEdges(*np.split(distinct_rows(np.hstack(passed))[0], 4, axis=1)))
        yield Progress(side / 2)
    if not all(len(own.start) for own in openings):
        return np.zeros((0, 2, POINTS_PER_END, 3))

    drawn, (starts, headings) = [own.draw(random, 2 * AIMED_RAYS) for own in openings], pairs(0, 2 * AIMED_RAYS)
    near, far = (own.points_near(starts, headings, random) for own in drawn)
    near, far = (own.passing(points, far - near, random) for own, points in zip(drawn, (near, far), strict=True))
    outward = unit(near - far)
    clear = np.flatnonzero(~sight.blocked(near + outward * PAST_EDGE, far - outward * PAST_EDGE) & outward.any(axis=1))
    clear = clear[evenly_spread(len(clear), MOST_LINES)]
    sides = []
    for points, heading in ((near[clear], outward[clear]), (far[clear], -outward[clear])):
        room = sight.first_hit(points, points + heading * reach).distance
        # More of them near the opening, since the line may soon leave the height of an eye.
        shares = random.random((len(clear), POINTS_PER_END)) ** 2
        sides.append(points[:, None] + heading[:, None] * (room[:, None] * shares)[..., None])
    return np.stack(sides, axis=1)
