"""Which of many eyes see each other, in one frame or in any."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, raised, spread
from ..geometry.collision import CollisionFrames
from ..geometry.raycast import RayScene
from ..progress import Progress, Work
from ..snapshot import EYE_HEIGHT, Part

RAYS_AT_ONCE = 40_000
NEVER = -1


def has_line(one: Floats, other: Floats, sight: RayScene) -> Mask:
    """Whether either eye of each pair sees the other. Only a one-sided face makes the two ways differ."""
    clear = ~sight.blocked(one, other)
    if sight.one_sided:
        clear[~clear] = ~sight.blocked(other[~clear], one[~clear])
    return clear


def pairs_with_lines(eyes: Floats, sight: RayScene) -> Iterator[tuple[float, Ints, Ints]]:
    """Yields, in batches, each pair of `eyes` (n, 3) with a line between them: the share done, and two index arrays."""
    for some in batches(len(eyes), 2 * RAYS_AT_ONCE // (len(eyes) + 1)):
        rows = np.arange(some.start, some.stop)
        one, other = spread(np.zeros(len(rows), np.intp), rows)
        clear = has_line(eyes.take(rows[one], 0), eyes.take(other, 0), sight)
        yield (some.stop / len(eyes)) ** 2, rows[one[clear]], other[clear]


def lines_clear_from(places: Floats, one: Ints, other: Ints, collisions: CollisionFrames) -> Work[Ints]:
    """For each line from `places[one]` to `places[other]`, the first frame's index in which it is clear, or NEVER."""
    clear_from = yield from _seen_from(places, one, other, collisions)
    if collisions.one_sided:
        back = yield from _seen_from(places, other, one, collisions)
        clear_from = np.where((clear_from == NEVER) | ((back != NEVER) & (back < clear_from)), back, clear_from)
    return clear_from


def _seen_from(places: Floats, one: Ints, other: Ints, collisions: CollisionFrames) -> Work[Ints]:
    """As `lines_clear_from`, but only for the eyes at `one`."""
    eyes, clear_from = raised(places, EYE_HEIGHT), np.zeros(len(one), np.int32)
    frames = np.unique(collisions.variant, return_index=True)[1].tolist()
    moves = len(frames) > 1
    sight = (collisions.still if moves else collisions.first).sight
    for some in batches(len(one), RAYS_AT_ONCE):
        clear_from[some] = np.where(sight.blocked(eyes.take(one[some], 0), eyes.take(other[some], 0)), NEVER, 0)
        yield Progress(some.stop / len(one) / (1 + moves))
    if not moves:
        return clear_from

    # A line that a moving object blocks is cast again only in the frames in which that object has moved.
    waiting: dict[str, list[Ints]] = {}
    before: set[Part] = set()
    lines = np.flatnonzero(clear_from == 0)
    for step, frame in enumerate(frames):
        collision = collisions.at(frame)
        parts = {part for batch in collision.store.extras[len(collisions.still.store.extras) :] for part in batch.parts}
        if step:
            moved = sorted({part.name for part in before ^ parts})
            lines = np.concatenate([lines[:0], *(own for name in moved for own in waiting.pop(name, ()))])
        for some in batches(len(lines), RAYS_AT_ONCE):
            own = lines[some]
            hits = collision.sight.first_hit(eyes.take(one[own], 0), eyes.take(other[own], 0))
            clear_from[own] = np.where(hits.found, NEVER, frame)
            blocked, names = own[hits.found], hits.names()[hits.found]
            for name in set(names):
                waiting.setdefault(name, []).append(blocked[names == name])
            yield Progress(0.5 + step / len(frames) / 2)
        before = parts
    return clear_from
