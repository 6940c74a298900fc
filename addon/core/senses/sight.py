"""What a cone or a strip sees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, lengths, unit, vec3
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..result import CONCEALED, CROUCH_RANGE, DETECTED, OCCLUDED, OUT_OF_SHAPE, TOO_LITTLE_VISIBLE, BodyRay, SenseResult
from ..snapshot import Cone, Observer, Sight, Target
from .bodies import Bodies, bodies_of
from .large_bodies import PartInView
from .shapes import EDGE_TOLERANCE, inside, may_touch, reach, sense_against, with_range

# So that 3 points of 5 meet a `min_visibility` of 0.6 that was stored in 32 bits.
SHARE_TOLERANCE = 1e-6
# With fewer bodies than this, one batch of all their points beats stopping early.
FEW_BODIES = 256
_EMPTY_COLUMNS = tuple(np.zeros(0, kind) for kind in (np.intp, np.int8, float, float, object))


@dataclass(frozen=True, eq=False)
class _BodyVisibility:
    """`points` (3, k, n) of some bodies, and for each whether it is part of the body, in the shape, and seen.

    `parts` has, by column, what is in the shape of each large body of which no point is seen.
    """

    points: Floats
    counts: Mask
    in_shape: Mask
    seen: Mask
    parts: Mapping[int, PartInView] = field(default_factory=dict)

    @cached_property
    def visibility(self) -> Floats:
        seen, counts = (mask.sum(axis=0, dtype=np.uint8) for mask in (self.seen, self.counts))
        share: Floats = seen / np.maximum(counts, 1)
        for column, part in self.parts.items():
            share[column] = part.share
        return share

    def highest_hidden(self) -> tuple[Mask, Floats]:
        """Whether each body has a point that is in the shape but hidden, and the first such point, (3, n)."""
        hidden = self.in_shape & ~self.seen
        some, points = hidden.any(axis=0), self.points[:, hidden.argmax(axis=0), np.arange(hidden.shape[1])]
        for column, part in self.parts.items():
            if not (some[column] or part.share):
                some[column], points[:, column] = True, part.point
        return some, points

    def detected(self, sense: Sight) -> Mask:
        return (self.visibility > 0) & (self.visibility >= _least_visibility(sense) - SHARE_TOLERANCE)


def sight_result(
    observer: Observer, sense: Sight, groups: Sequence[tuple[Ints, Bodies]], collision: Collision
) -> SenseResult:
    """The result of one cone or strip, with a row and a reason for every target that is seen or in range."""
    found = [_result_columns(observer, sense, indices, bodies, collision) for indices, bodies in groups] or [
        _EMPTY_COLUMNS
    ]
    columns = found[0]
    if len(found) > 1:
        order = np.argsort(np.concatenate([own[0] for own in found]), kind="stable")
        columns = tuple(np.concatenate(column)[order] for column in zip(*found, strict=True))
    targets, reasons, distances, visibilities, causes = columns
    walks, marginal = np.broadcast_to(np.nan, len(targets)), np.broadcast_to(False, len(targets))
    return SenseResult(observer, sense, targets, reasons, distances, visibilities, causes, walks, marginal)


def detected_among(
    observer: Observer, sense: Sight, bodies: Bodies, which: Ints, collision: Collision, hidden: Mask | None = None
) -> Ints:
    """Those of `which` that the sense detects. It gives no reasons, and so stops early at a body whose head is seen.

    `hidden` (k, n) marks points of theirs that are known to be hidden.
    """
    eye, sense = _eye(observer), sense_against(sense, bodies.stance, bodies.visibility)
    if not sense.range:
        return which[:0]
    if _least_visibility(sense) or bodies.large or bodies.covers:
        if not len(which := which[_may_see(observer, sense, bodies, which)]):
            return which
        return which[_body_visibility(eye, observer.axes, sense, bodies, which, collision).detected(sense)]

    def look_at(columns: Ints, points: Ints) -> None:
        spines, ends = bodies.chosen_points(which[columns], points, eye)
        rays = np.flatnonzero(inside((observer.axes @ (ends - eye)).T, sense))
        if sense.occlusion:
            rays = rays[~collision.sight.blocked(eye.T, ends.take(rays, 1).T)]
            detected[columns[rays[bodies.sides[points[rays]] == 0]]] = True
            # A shoulder that pokes through a wall is not seen there.
            rays = rays[~detected[columns[rays]]]
            rays = rays[~collision.sight.crossed(spines.take(rays, 1).T, ends.take(rays, 1).T)]
        detected[columns[rays]] = True

    detected, wanted = np.zeros(len(which), bool), bodies.counts.take(which, 1)
    if hidden is not None:
        wanted &= ~hidden
    if len(which) >= FEW_BODIES:
        heads = np.flatnonzero(wanted[0])
        look_at(heads, np.zeros_like(heads))
        wanted[0] = False
    rest = np.flatnonzero(~detected)
    rest = rest[_may_see(observer, sense, bodies, which[rest])]
    points, columns = np.nonzero(wanted.take(rest, 1))
    look_at(rest[columns], points)
    found: Ints = which[detected]
    return found


def detected_from(eyes: Floats, axes: Floats, sense: Sight, bodies: Bodies, which: Ints, collision: Collision) -> Mask:
    """Whether the sense detects each of `which`, from an eye (n, 3) with axes (n, 3, 3) of its own."""
    if not (sense := sense_against(sense, bodies.stance, bodies.visibility)).range:
        return np.zeros(len(which), bool)
    return _body_visibility(eyes.T, axes, sense, bodies, which, collision).detected(sense)


def body_rays(observer: Observer, sense: Sight, target: Target, collision: Collision) -> list[BodyRay]:
    """The line from the eye to each of the target's body points, with whether it is clear and what blocks it.

    If none of a large target's is clear, one more leads to a part that is seen, or else to one that is in the shape.
    """
    ((_, bodies),) = bodies_of([target], collision)
    shown = sense_against(sense, target.stance, target.visibility)
    whole = shown if shown.range > sense.range else sense
    body = _body_visibility(_eye(observer), observer.axes, whole, bodies, np.array([0]), collision)
    eye, points = np.array(observer.eye), body.points[..., 0].T
    words = np.select([~body.counts, ~body.in_shape, ~body.seen], ["through_wall", "out_of_shape", "blocked"], "clear")
    names, states = list(bodies.names), words[:, 0].tolist()
    for part in body.parts.values():
        points = np.vstack([points, part.point])
        names.append("part in view" if part.share else "part in the shape")
        states.append("clear" if part.share else "blocked")
    beyond = ~inside((points - eye) @ observer.axes.T, shown) | (not shown.range)
    states = ["concealed" if far and state == "clear" else state for state, far in zip(states, beyond, strict=True)]
    hits = collision.sight.without(target.cover).first_hit(eye, points)
    stops = eye + unit(points - eye) * hits.distance[:, None]
    rays = zip(names, points, states, stops, hits.names(), strict=True)
    return [
        BodyRay(name, observer.eye, vec3(point), state, vec3(stop), blocker)
        if state == "blocked"
        else BodyRay(name, observer.eye, vec3(point), state, None, None)
        for name, point, state, stop, blocker in rays
    ]


def _eye(observer: Observer) -> Floats:
    return np.array(observer.eye)[:, None]


def _least_visibility(sense: Sight) -> float:
    return sense.min_visibility if isinstance(sense, Cone) else 0.0


def _may_see(observer: Observer, sense: Sight, bodies: Bodies, which: Ints) -> Mask:
    return may_touch((observer.axes @ (bodies.centres.take(which, 1) - _eye(observer))).T, bodies.radii[which], sense)


def _result_columns(
    observer: Observer, sense: Sight, indices: Ints, bodies: Bodies, collision: Collision
) -> tuple[NDArray[Any], ...]:
    """The columns of a `SenseResult` for one group of bodies: targets, reasons, distances, visibilities, causes."""
    shown = sense_against(sense, bodies.stance, bodies.visibility)
    columns = _columns_in_shape(observer, shown if shown.range > sense.range else sense, bodies, collision)
    which, reasons, _, visibilities, causes = columns
    if shown.range < sense.range and len(rows := np.flatnonzero(reasons == DETECTED)):
        seen = np.zeros(len(rows), bool)
        if shown.range:
            body = _body_visibility(_eye(observer), observer.axes, shown, bodies, which[rows], collision)
            seen = body.detected(shown)
            visibilities[rows[seen]] = body.visibility[seen]
        rows = rows[~seen]
        reasons[rows], visibilities[rows] = CONCEALED, 0.0
        causes[rows] = _concealers(observer, sense, bodies, which[rows], collision)
    return indices[which], *columns[1:]


def _concealers(
    observer: Observer, sense: Sight, bodies: Bodies, which: Ints, collision: Collision
) -> list[str | None]:
    """What conceals each of some bodies: their zone, unless the crouch range alone does and the zone alone does not."""
    if bodies.visibility >= 1:
        return [CROUCH_RANGE] * len(which)
    by_zone = detected_among(observer, with_range(sense, sense.range), bodies, which, collision)
    by_range = detected_among(observer, sense, replace(bodies, visibility=1.0), by_zone, collision)
    return [CROUCH_RANGE if own else bodies.zone for own in np.isin(which, np.setdiff1d(by_zone, by_range))]


def _columns_in_shape(
    observer: Observer, sense: Sight, bodies: Bodies, collision: Collision
) -> tuple[NDArray[Any], ...]:
    """The same columns by the shape and the geometry alone, with indices into `bodies` for targets."""
    eye = _eye(observer)
    near = np.flatnonzero(lengths((bodies.centres - eye).T) - bodies.radii <= reach(sense) + EDGE_TOLERANCE)
    distances = _distances(eye, bodies, near)
    reasons, visibilities = np.full(len(near), OUT_OF_SHAPE, np.int8), np.zeros(len(near))
    blockers = np.empty(len(near), dtype=object)
    if len(faced := np.flatnonzero(_may_see(observer, sense, bodies, near))):
        # In order of bearing, since rays that run side by side are cast faster.
        right, ahead = observer.axes[:2] @ (bodies.centres.take(near[faced], 1) - eye)
        faced = faced[np.argsort((np.arctan2(right, ahead, dtype=np.float32) * 1e4).astype(np.int16), kind="stable")]
        body = _body_visibility(eye, observer.axes, sense, bodies, near[faced], collision)
        detected, (hidden, highest) = body.detected(sense), body.highest_hidden()
        reasons[faced[hidden]] = OCCLUDED
        reasons[faced[body.visibility > 0]] = TOO_LITTLE_VISIBLE
        reasons[faced[detected]] = DETECTED
        visibilities[faced] = body.visibility
        occluded = np.flatnonzero(~detected & hidden)
        for sight, own in _scenes(collision, bodies, near[faced], occluded):
            blockers[faced[own]] = sight.first_hit(eye.T, highest.take(own, 1).T).names()
    kept = (reasons == DETECTED) | (distances <= sense.range + EDGE_TOLERANCE)
    return near[kept], reasons[kept], distances[kept], visibilities[kept], blockers[kept]


def _distances(eye: Floats, bodies: Bodies, which: Ints) -> Floats:
    """The distance to each body's nearest point. A move sideways is at right angles to the line from the eye."""
    # The points of an upright body share their X and Y, which are then squared only once.
    upright = bodies.offsets.shape[2] == 1 and not bodies.offsets[:2].any()
    x, y = bodies.spines(which, slice(1 if upright else None))[:2] - eye[:2, None]
    heights = bodies.offsets[2]
    squared = bodies.origins[2].take(which) + (heights if heights.shape[1] == 1 else heights.take(which, 1))
    squared -= eye[2]
    squared *= squared
    squared += x * x + y * y
    squared += bodies.sides[:, None] ** 2
    if not (counts := bodies.counts.take(which, 1)).all():
        squared[~counts] = np.inf
    distances: Floats = np.sqrt(squared.min(axis=0))
    for column, body in enumerate(which.tolist() if bodies.large else ()):
        if large := bodies.large[body]:
            distances[column] = large.distance_from(eye[:, 0])
    return distances


def _scenes(collision: Collision, bodies: Bodies, which: Ints, rays: Ints) -> Iterator[tuple[RayScene, Ints]]:
    """`rays`, grouped by the scene that may block them. Ray i ends on the body `which[i % len(which)]`."""
    if not bodies.covers:
        yield collision.sight, rays
        return
    covers = np.array(bodies.covers, dtype=object)[which[rays % len(which)]]
    for cover in dict.fromkeys(covers):
        yield collision.sight.without(cover), rays[covers == cover]


def _body_visibility(
    eyes: Floats, axes: Floats, sense: Sight, bodies: Bodies, which: Ints, collision: Collision
) -> _BodyVisibility:
    """Tests every point of some bodies against the shape and the geometry.

    `eyes` (3, 1) and `axes` (3, 3) are one observer's, or (3, n) and (n, 3, 3) have one for each body.
    """
    points, counts = bodies.points(which, eyes), bodies.counts.take(which, 1)
    offsets = points - eyes[:, None]
    local = axes @ offsets.reshape(3, -1) if axes.ndim == 2 else np.einsum("nij,jkn->ikn", axes, offsets).reshape(3, -1)
    in_shape = inside(local.T, sense).reshape(counts.shape) & counts
    seen = in_shape.copy()
    # The rays to one body are cast together, which is faster.
    by_body = np.arange(in_shape.size).reshape(in_shape.shape).T[in_shape.T]
    for sight, rays in _scenes(collision, bodies, which, by_body) if sense.occlusion else ():
        starts = eyes if axes.ndim == 2 else eyes.take(rays % len(which), 1)
        seen.ravel()[rays] = ~sight.blocked(starts.T, points.reshape(3, -1).take(rays, 1).T)
    if sense.occlusion and bodies.sides.any():
        # A shoulder that pokes through a wall is neither seen there nor missed.
        point, body = np.nonzero(seen.any(axis=0) & counts & (bodies.sides != 0)[:, None])
        spines = bodies.origins.take(which[body], 1) + bodies.offsets[:, point, 0]
        counts[point, body] = ~collision.sight.crossed(spines.T, points[:, point, body].T)
    parts = {}
    for column in np.flatnonzero(~seen.any(axis=0)).tolist() if bodies.large else ():
        if large := bodies.large[which[column]]:
            eye, view = (eyes[:, 0], axes) if axes.ndim == 2 else (eyes[:, column], axes[column])
            sight = collision.sight.without(bodies.covers[which[column]] if bodies.covers else None)
            if part := large.part_in_view(eye, view, sense, sight):
                parts[column] = part
    return _BodyVisibility(points, counts, in_shape & counts, seen & counts, parts)
