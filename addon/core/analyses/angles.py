"""Head-only angles: a player behind cover who shows only the head, and sees half or more of another.

Pairs of places spread over the floor give first guesses. The longest on each piece of cover is then stretched.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, batches, evenly_spread, first_of_each, lengths, raised, unit, vec3
from ..context import BakeContext
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..navigation.mesh import NO_NAV_POINTS, NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points, points_along_boundary
from ..navigation.tracing import trace
from ..progress import Progress, Work, part_of
from ..senses.bodies import bodies_at
from ..senses.sight import detected_from
from ..snapshot import EYE_HEIGHT, BakeOptions, Cone
from .cover_pieces import CHEST, HEAD, HIPS, SAME_PIECE, SHOULDERS, covers_of, pieces_of
from .eye_pairs import pairs_with_lines
from .section import Section, SectionColumn, SectionRow

RIM_PLACES, FLOOR_PLACES, LOOKOUTS, PLACES_AT_COVER = 500, 450, 100, 250
# Metres between the places on a small floor.
RIM_SPACING, FLOOR_SPACING = 2.0, 2.5
# The rim is searched for cover with rays this many metres apart, unless that would make too many.
PROBE_SPACING, MOST_PROBES = 0.5, 30_000
MOST_GUESSES, MOST_PER_PLACE, MOST_COVERS, LINES_AT_ONCE = 6000, 12, 600, 3000
# For each place, so many pairs that nearly make an angle are tried so often, moved by about so many metres.
NEAR_MISSES, NEAR_MISS_TRIALS, NEAR_MISS_STEP = 3, 6, 2.0
STRETCH_ROUNDS, STRETCH_TRIALS, MOST_STRETCHED = 10, 48, 48
# A line is left as it is after two rounds in which it grows by less than this factor.
LEAST_GROWTH = 1.003
SHORTEST = 2.0
# The head alone is less than this share of a body.
HEAD_ONLY, HALF = 0.2, 0.5
# Metres up and to the right. An angle must hold with both players moved by each, so that it is more than a hairline.
_SHIFTS = ((0.0, 0.0), (0.005, 0.02), (-0.005, -0.02))


@dataclass(frozen=True)
class Angle:
    """The eye `start` of a player behind the object `blocker`, and the eye `end` of one who is in view."""

    length: float
    start: Vec3
    end: Vec3
    blocker: str


def angles(context: BakeContext) -> Work[tuple[Angle, ...]]:
    """The angles stage: as many of the first frame's as the options ask for, longest first."""
    if not (count := context.snapshot.options.angles):
        return ()
    # Never fewer than usual, so that a short list is the start of the usual one.
    wanted = max(count, BakeOptions().angles)
    return (yield from context.cache.work(_longest, context.playable, context.collisions.first, wanted))[:count]


def entry(found: Sequence[Angle]) -> list[dict[str, object]]:
    """The `angles` field of report.json."""
    return [{"from": each.start, "to": each.end, "length": each.length, "blocker": each.blocker} for each in found]


def section(found: Sequence[Angle]) -> Section:
    """The head-only angles as a table for the page and the panel."""
    ends = SectionColumn("Head at", "point"), SectionColumn("Sees", "point")
    rows = tuple(
        SectionRow(
            (each.blocker, each.start, each.end, each.length),
            f'A player behind "{each.blocker}" shows only the head to one {each.length:.1f} m away.',
            (each.start, each.end),
            label=f"Head only, {each.length:.1f} m",
            objects=(each.blocker,),
            between_eyes=True,
        )
        for each in found
    )
    note = (
        "One player shows only the head, and sees half or more of the other."
        if rows
        else "None was found, or Head-Only Angles is 0."
    )
    columns = SectionColumn("Cover", "text"), *ends, SectionColumn("Length", "metres")
    return Section("Head-only angles", columns, rows, note)


def _longest(floor: PlayableFloor, collision: Collision, count: int) -> Work[tuple[Angle, ...]]:
    """In here, lines are `NavPoints` in pairs: the feet of the player behind cover, then those of the other."""
    if not len(floor.standing):
        return ()
    places, sight = _on_ground(_places(floor, collision.sight), collision), collision.sight
    lines = yield from part_of(_guesses(places, floor, collision), 0, 2)
    if not len(lines.points):
        return ()
    guesses = _some(lines, _one_to_a_metre(lines, sight))
    # Two on each piece, since one may be stuck at a short view.
    pieces = pieces_of(covers_of(*_feet_and_eyes(guesses), sight), sight)
    first = np.sort(np.unique(pieces, return_index=True)[1])[: max(MOST_STRETCHED // 2, count)]
    rest = np.setdiff1d(np.flatnonzero(np.isin(pieces, pieces[first])), first)
    second = rest[np.unique(pieces[rest], return_index=True)[1]]
    stretched, random = _some(guesses, np.append(first, second)), np.random.default_rng(0)
    stalled = np.zeros(len(first) + len(second), np.intp)
    for step in range(STRETCH_ROUNDS):
        if not len(growing := np.flatnonzero(stalled < 2)):
            break
        before = _lengths(stretched)
        _stretch(stretched, growing, floor, collision, random)
        stalled = np.where(_lengths(stretched) > before * LEAST_GROWTH, 0, stalled + 1)
        yield Progress(0.5 + step / STRETCH_ROUNDS / 2)
    lines = stretched.plus(guesses)
    lines = _some(lines, np.argsort(-_lengths(lines), kind="stable"))
    covers, eyes = covers_of(*_feet_and_eyes(lines), sight), raised(lines.points, EYE_HEIGHT).reshape(-1, 2, 3)
    listed = np.sort(np.unique(pieces_of(covers, sight), return_index=True)[1])[:count]
    return tuple(
        Angle(float(_lengths(lines)[at]), vec3(eyes[at, 0]), vec3(eyes[at, 1]), covers.names[at]) for at in listed
    )


def _places(floor: PlayableFloor, sight: RayScene) -> NavPoints:
    """Places for a player: along the rim, over the floor, on small tops, and on the rim at cover to look over."""
    mesh = floor.mesh
    start, end = mesh.ends(floor.rim)
    around = float(lengths(end - start).sum())
    walls = floor.rim[evenly_spread(len(floor.rim), MOST_PROBES)]
    rim = points_along_boundary(mesh, walls, max(around / MOST_PROBES, PROBE_SPACING))
    spread = rim.select(evenly_spread(len(rim.points), min(math.ceil(around / RIM_SPACING), RIM_PLACES)))
    spacing = max(math.sqrt(floor.standing_area / FLOOR_PLACES), FLOOR_SPACING)
    grid = grid_points(mesh, floor.standing, spacing)
    places = spread.plus(grid.select(evenly_spread(len(grid.points), 2 * FLOOR_PLACES))).plus(floor.lookouts(LOOKOUTS))

    reach = floor.whole.agent.radius + 0.7
    ahead = np.tile(np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]) * reach, (len(rim.points), 1))
    starts = raised(rim.points, SHOULDERS).repeat(4, 0)
    rays = np.flatnonzero(sight.crossed(starts, starts + ahead))
    heads = raised(starts[rays], HEAD - SHOULDERS)
    at_cover = np.unique(rays[~sight.blocked(heads, heads + ahead[rays] * 1.5)] // 4)
    # One to a few metres, so that a long parapet does not crowd out a window.
    at_cover = np.sort(at_cover[first_of_each(np.floor(rim.points[at_cover] / SAME_PIECE))])
    return places.plus(rim.select(at_cover[evenly_spread(len(at_cover), PLACES_AT_COVER)]))


def _on_ground(places: NavPoints, collision: Collision) -> NavPoints:
    """The places, moved up or down onto the level's own surface, which the navmesh follows only roughly."""
    hits = collision.movement.first_hit(raised(places.points, 0.3), raised(places.points, -0.3))
    return NavPoints(raised(places.points, np.where(hits.found, 0.3 - hits.distance, 0.0)), places.triangles)


def _guesses(places: NavPoints, floor: PlayableFloor, collision: Collision) -> Work[NavPoints]:
    """Lines that make an angle, longest first. Few pairs of places do, so those that nearly do are moved about."""
    found, feet, sight = [np.zeros((0, 2), np.intp)], places.points, collision.sight
    # Half way between the eye and the head, since the line from each one's eye to the other's head must be clear.
    for share, one, other in pairs_with_lines(raised(feet, (EYE_HEIGHT + HEAD) / 2), sight):
        pairs = np.column_stack([np.append(one, other), np.append(other, one)])
        found.append(pairs[_uneven(feet[pairs[:, 0]], feet[pairs[:, 1]], HIPS, sight)])
        yield Progress(share / 2)
    pairs, random = np.concatenate(found), np.random.default_rng(0)
    pairs = pairs[np.argsort(-lengths(feet[pairs[:, 0]] - feet[pairs[:, 1]]), kind="stable")]
    exact = pairs[_may_hold(feet[pairs[:, 0]], feet[pairs[:, 1]], sight)]
    exact, near = _longest_of_each(exact, MOST_GUESSES), _longest_of_each(pairs, NEAR_MISSES * len(feet))
    pairs = np.concatenate([exact, near.repeat(NEAR_MISS_TRIALS, 0)])
    lines = NO_NAV_POINTS
    for some in batches(len(pairs), LINES_AT_ONCE):
        trials = places.select(pairs[some].ravel())
        steps = random.normal(size=trials.points.shape) * random.uniform(0, NEAR_MISS_STEP, (len(trials.points), 1))
        steps[: 2 * max(len(exact) - some.start, 0)] = 0
        trials = _on_ground(trace(floor.mesh, trials, trials.points + steps).stops, collision)
        lines = lines.plus(_some(trials, _that_hold(trials, collision)))
        yield Progress(0.5 + some.stop / len(pairs) / 2)
    return _some(lines, np.argsort(-_lengths(lines), kind="stable"))


def _longest_of_each(pairs: Ints, most: int) -> Ints:
    """Of pairs that come longest first, each place's first few, however many longer ones the others have."""
    by_place = np.argsort(pairs[:, 0], kind="stable")
    rank = np.arange(len(pairs)) - np.searchsorted(pairs[by_place, 0], pairs[by_place, 0])
    kept: Ints = pairs[np.sort(by_place[np.argsort(rank, kind="stable")[: min(most, np.sum(rank < MOST_PER_PLACE))]])]
    return kept


def _uneven(hidden: Floats, shown: Floats, height: float, sight: RayScene) -> Ints:
    """The indices of the pairs in which the first has cover at `height` on its half of the line, and sees a chest."""
    which = np.flatnonzero(lengths(hidden - shown) >= SHORTEST)
    points = raised(hidden[which], height)
    which = which[sight.blocked((raised(shown[which], EYE_HEIGHT) + points) / 2, points)]
    eyes = raised(hidden[which], EYE_HEIGHT)
    kept: Ints = which[
        ~(sight.blocked(eyes, raised(shown[which], CHEST)) & sight.blocked(eyes, raised(shown[which], HIPS)))
    ]
    return kept


def _may_hold(hidden: Floats, shown: Floats, sight: RayScene) -> Ints:
    """The indices of the pairs of feet that pass the quick tests, of the first one's chest and shoulders."""
    which = _uneven(hidden, shown, CHEST, sight)
    for side in (0.25, -0.25):
        shoulders = raised(hidden[which], SHOULDERS) + _right(hidden[which], shown[which]) * side
        which = which[sight.blocked(raised(shown[which], EYE_HEIGHT), shoulders)]
    return which


def _that_hold(lines: NavPoints, collision: Collision) -> Ints:
    """The indices of the lines that make an angle, by the test that a cone makes of a standing target."""

    def shows(share: float, feet: Floats, watcher: Floats) -> Mask:
        cone, bodies = Cone(range=1e9, angle=360.0, min_visibility=share), bodies_at(feet, "stand", collision)
        axes = np.broadcast_to(np.eye(3), (len(feet), 3, 3))
        return detected_from(raised(watcher, EYE_HEIGHT), axes, cone, bodies, np.arange(len(feet)), collision)

    hidden, shown = lines.points[::2], lines.points[1::2]
    which, right = _may_hold(hidden, shown, collision.sight), _right(hidden, shown)
    for up, aside in _SHIFTS if len(which) else ():
        one, other = (raised(own[which] + right[which] * aside, up) for own in (hidden, shown))
        kept = np.flatnonzero(~collision.sight.blocked(raised(other, EYE_HEIGHT), raised(one, HEAD)))
        kept = kept[shows(HALF, other[kept], one[kept])] if len(kept) else kept
        kept = kept[~shows(HEAD_ONLY, one[kept], other[kept])] if len(kept) else kept
        which = which[kept]
    return which


def _stretch(
    lines: NavPoints, which: Ints, floor: PlayableFloor, collision: Collision, random: np.random.Generator
) -> None:
    """Moves the ends of some lines about, and keeps the longest trial that is still an angle at the same cover."""
    line = which.repeat(STRETCH_TRIALS)
    trials, before, sight = _some(lines, line), _lengths(lines)[line], collision.sight
    ends = trials.points.reshape(-1, 2, 3)
    outward = unit((ends - ends[:, ::-1]).reshape(-1, 3))
    sizes = before.repeat(2) * 0.3 * 0.003 ** random.random(len(outward))
    wander = random.normal(size=outward.shape) * 0.5 * random.random((len(outward), 1))
    steps = (outward * random.normal(0.7, 0.7, (len(outward), 1)) + wander) * sizes[:, None]
    trials = _on_ground(trace(floor.mesh, trials, trials.points + steps).stops, collision)
    after = _lengths(trials)
    good = np.flatnonzero(after > before)
    good = good[_that_hold(_some(trials, good), collision)]
    old, new = covers_of(*_feet_and_eyes(lines), sight), covers_of(*_feet_and_eyes(_some(trials, good)), sight)
    good = good[(new.names == old.names[line[good]]) & (lengths(new.points - old.points[line[good]]) <= SAME_PIECE)]
    good = good[np.argsort(-after[good], kind="stable")]
    best = good[np.unique(line[good], return_index=True)[1]]
    own = (2 * line[best, None] + np.arange(2)).ravel()
    lines.points[own], lines.triangles[own] = _some(trials, best)


def _one_to_a_metre(lines: NavPoints, sight: RayScene) -> Ints:
    """Of lines that come longest first, the first at each cubic metre of cover, or larger cubes if those are many."""
    points, size = covers_of(*_feet_and_eyes(lines), sight).points, 1.0
    while len(first := first_of_each(np.floor(points / size))) > MOST_COVERS and size < 4:
        size *= 1.5
    return np.sort(first)[:MOST_COVERS]


def _some(lines: NavPoints, which: Ints) -> NavPoints:
    return lines.select((2 * which[:, None] + np.arange(2)).ravel())


def _lengths(lines: NavPoints) -> Floats:
    return lengths(lines.points[::2] - lines.points[1::2])


def _feet_and_eyes(lines: NavPoints) -> tuple[Floats, Floats]:
    """The feet of each player behind cover, and the eye of the other."""
    return lines.points[::2], raised(lines.points[1::2], EYE_HEIGHT)


def _right(feet: Floats, watcher: Floats) -> Floats:
    return unit((feet - watcher)[:, [1, 0, 2]] * np.array([1.0, -1.0, 0.0]))
