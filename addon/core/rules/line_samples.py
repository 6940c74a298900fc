"""Samples of all the lines that break a rule, for a fix to close and for a second look at a near miss."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ..analyses.sightlines import length_of
from ..arrays import Floats, Mask, evenly_spread, lengths, raised, unit
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points, points_along_boundary
from ..progress import Progress, Work
from ..senses.shapes import sense_against
from ..snapshot import EYE_HEIGHT, Cone, Rule, Strip
from .encounters import body_points, in_shape
from .ends import Ends
from .leaks import Accept
from .line_ends import EYE_HEIGHTS, Points, ZoneVolume
from .lit_floor import lit_parts, lit_volumes

# Shared between the views: lines tried at random, and beside known ones in each of a few steps.
RANDOM_LINES, NEARBY_LINES, STEPS = 60_000, 8_000, 3
MOST_VIEWS, MOST_FRAMES, MOST_KEPT = 48, 12, 1500
FLOOR_EYES = 3000
# A line of this share of the limit is followed up, since one beside it may be longer.
NEAR_MISS = 0.9
NO_LINES = np.zeros((0, 2, 3))
# Takes lines, and returns some of them.
Filter = Callable[[Floats], Floats]


class End(Protocol):
    """Where a line may start or end."""

    def sample(self, random: np.random.Generator, count: int) -> Floats: ...

    def near(self, points: Floats) -> tuple[Floats, Mask]: ...


class View(NamedTuple):
    """A clear line from `eyes` to `bodies` breaks the rule if it passes `accept` and is longer than `limit`."""

    eyes: End
    bodies: End
    collision: Collision
    accept: Accept | None = None
    limit: float = 0.0


class FloorEyes:
    """A line's end that is a standing eye anywhere on the playable floor."""

    def __init__(self, floor: PlayableFloor) -> None:
        self._floor = floor
        start, end = floor.mesh.ends(rim := floor.rim[evenly_spread(len(floor.rim), 4 * FLOOR_EYES)])
        places = points_along_boundary(floor.mesh, rim, max(lengths(end - start).sum() / FLOOR_EYES, 0.2))
        spacing = max((floor.standing_area / FLOOR_EYES) ** 0.5, 0.5)
        places = places.plus(grid_points(floor.mesh, floor.standing, spacing)).plus(floor.lookouts(FLOOR_EYES // 10))
        self.sample = Points(raised(places.points, EYE_HEIGHT)).sample

    def near(self, points: Floats) -> tuple[Floats, Mask]:
        triangles, heights = self._floor.at(raised(points, -EYE_HEIGHT), 1.0)
        return np.column_stack([points[:, :2], heights + EYE_HEIGHT]), triangles >= 0


def sightline_views(context: BakeContext, rule: Rule, frame: int, eyes: FloorEyes) -> list[View]:
    """The view of a `max_sightline` rule in the frame of this index."""
    return [View(eyes, eyes, context.collisions.at(frame), limit=rule.limit or 0.0)]


def hidden_views(context: BakeContext, ends: Ends, frame: int, witness: Floats) -> list[View]:
    """Some views of a `hidden` rule: in the frame of this index and a few others, for the pairs nearest the witness."""
    snapshot = context.snapshot
    places = {each.name: each.position for each in snapshot.frames[frame].markers}
    places |= {zone.name: zone.centre for zone in snapshot.zones}
    starts, targets = (
        sorted(names, key=lambda name: float(lengths(places[name] - point)))[:MOST_VIEWS]
        for names, point in zip((ends.starts, ends.ends), witness, strict=True)
    )
    pairs = sorted(np.ndindex(len(starts), len(targets)), key=sum)[:MOST_VIEWS]
    others = evenly_spread(len(snapshot.frames), min(MOST_VIEWS // len(pairs) - 1, MOST_FRAMES) or 1).tolist()
    return [
        view
        for at in dict.fromkeys([frame, *others])
        for start, end in pairs
        if starts[start] != targets[end]
        for view in _views_of_pair(context, starts[start], targets[end], at)
    ]


def lines_in(
    views: Sequence[View], known: Floats, random: np.random.Generator, passing: Filter = np.asarray
) -> Work[Floats]:
    """Lines (n, 2, 3) that break the rule, among those `passing`: some at random, and more beside the `known`."""
    found = [NO_LINES]
    for view in views:
        count = RANDOM_LINES // len(views)
        lines = np.stack([view.eyes.sample(random, count), view.bodies.sample(random, count)], axis=1)
        own = _thinned(_clear(view, lines, passing), MOST_KEPT)
        for _ in range(STEPS * (3 if view.limit else 1)):
            count = NEARBY_LINES // len(views) // 3
            longest = own[np.argsort(-length_of(own), kind="stable")[: MOST_KEPT // 10]]
            seeds = [each[random.integers(len(each), size=count)] for each in (known, own, longest) if len(each)]
            moved = _moved(random.permutation(np.concatenate(seeds)), random)
            (eyes, valid), (bodies, also) = view.eyes.near(moved[:, 0]), view.bodies.near(moved[:, 1])
            lines = _clear(view, np.stack([eyes, bodies], axis=1)[valid & also], passing)
            own = np.concatenate([own, _thinned(lines, MOST_KEPT // STEPS)])
            yield Progress(0.0)
        found.append(own[length_of(own) > view.limit])
    return _thinned(np.concatenate(found), MOST_KEPT)


def _views_of_pair(context: BakeContext, start: str, end: str, frame: int) -> Iterator[View]:
    zones, collision = context.zones, context.collisions.at(frame)
    effects = context.light.zones_at(frame)
    target = next((each for each in context.snapshot.frames[frame].targets if each.name == end), None)

    def of_target(eyes: Points | ZoneVolume, accept: Accept | None) -> Iterator[View]:
        if target and target.visibility and len(points := body_points(target, eyes.hull.mean(axis=0), collision)):
            yield View(eyes, Points(points), collision.without(target.cover), accept)

    if start in zones:
        eyes = ZoneVolume(zones[start], EYE_HEIGHTS)
        if end in zones:
            yield from (View(eyes, bodies, collision) for bodies in lit_volumes(zones[end], effects))
        else:
            yield from of_target(eyes, None)
        return
    for track in context.tracks_by_observer.get(start, ()):
        if not isinstance(sense := track.senses[frame], Cone | Strip):
            continue
        eye, axes = Points(track.origins[[frame]]), track.axes[frame]
        if end in zones:
            for floor, heights, shown in lit_parts(zones[end], effects, sense):
                yield View(eye, ZoneVolume(floor, heights), collision, partial(in_shape, axes, shown))
        elif target:
            yield from of_target(eye, partial(in_shape, axes, sense_against(sense, target.stance, target.visibility)))


def _clear(view: View, lines: Floats, passing: Filter) -> Floats:
    """Those of the lines that break the rule, or would if they were a little longer."""
    lines = lines[length_of(lines) > NEAR_MISS * view.limit]
    if view.accept:
        lines = lines[view.accept(lines[:, 0], lines[:, 1])]
    return passing(lines[~view.collision.sight.blocked(lines[:, 0], lines[:, 1])])


def _moved(lines: Floats, random: np.random.Generator) -> Floats:
    """Each line swung about some point on it, so that it may still pass a slit, with its ends slid along it."""
    count, spans = len(lines), lines[:, 1] - lines[:, 0]
    swing = random.normal(size=(count, 1, 3)) * (1, 1, 0.2) * np.geomspace(0.02, 4, count)[:, None, None]
    levers = np.array([0, 1]) - random.uniform(-0.2, 1.2, (count, 1))
    slides = random.normal(size=(count, 2)) * random.choice([0, 0.3, 3], (count, 2))
    moved: Floats = lines + swing * levers[..., None] + unit(spans)[:, None] * slides[..., None]
    return moved


def _thinned(lines: Floats, most: int) -> Floats:
    return lines[evenly_spread(len(lines), most)]
