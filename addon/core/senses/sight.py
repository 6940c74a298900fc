"""What a cone or a strip sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, lengths, vec3
from ..result import DETECTED, OCCLUDED, OUT_OF_SHAPE, TOO_LITTLE_VISIBLE, BodyRay, SenseResult
from ..snapshot import Cone, Observer, Sight, Target
from ..world import World
from .bodies import Bodies, bodies_of
from .shapes import EDGE_TOLERANCE, inside, may_touch, reach

# So that 3 points of 5 meet a `min_visibility` of 0.6 that was stored in 32 bits.
SHARE_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class _Look:
    """Every point of some bodies, (n, k): whether it is part of the body, in the shape, and seen."""

    points: Floats
    counts: Mask
    in_shape: Mask
    seen: Mask

    @property
    def visibility(self) -> Floats:
        share: Floats = self.seen.sum(axis=1) / np.maximum(self.counts.sum(axis=1), 1)
        return share

    def detected(self, sense: Sight) -> Mask:
        visibility = self.visibility
        return (visibility > 0) & (visibility >= _least_visibility(sense) - SHARE_TOLERANCE)


def sight_result(observer: Observer, sense: Sight, groups: Sequence[tuple[Ints, Bodies]], world: World) -> SenseResult:
    """The answer, with its reason, for every target that is seen or in range."""
    eye = np.array(observer.eye)
    columns = [(np.zeros(0, np.intp), np.zeros(0, np.int8), np.zeros(0), np.zeros(0), np.zeros(0, object))]
    for indices, bodies in groups:
        near = np.flatnonzero(lengths(bodies.centres - eye) - bodies.radii <= reach(sense) + EDGE_TOLERANCE)
        look = _look(eye, observer.axes, sense, bodies, near, world)
        reasons = np.full(len(near), OUT_OF_SHAPE, np.int8)
        reasons[look.in_shape.any(axis=1)] = OCCLUDED
        reasons[look.seen.any(axis=1)] = TOO_LITTLE_VISIBLE
        reasons[look.detected(sense)] = DETECTED
        distances = np.where(look.counts, lengths(look.points - eye), np.inf).min(axis=1)
        blockers = np.full(len(near), None, dtype=object)
        hidden = look.in_shape & ~look.seen
        blamed = np.flatnonzero((reasons != DETECTED) & hidden.any(axis=1))
        blockers[blamed] = world.sight.first_hit(eye, look.points[blamed, hidden[blamed].argmax(axis=1)]).names()
        kept = (reasons == DETECTED) | (distances <= sense.range + EDGE_TOLERANCE)
        columns.append((indices[near[kept]], reasons[kept], distances[kept], look.visibility[kept], blockers[kept]))
    targets, reasons, distances, visibilities, blockers = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(targets)
    return SenseResult(
        observer,
        sense,
        targets[order],
        reasons[order],
        distances[order],
        visibilities[order],
        blockers[order],
        path_lengths=np.full(len(order), np.nan),
        marginal=np.zeros(len(order), bool),
    )


def detected_among(observer: Observer, sense: Sight, bodies: Bodies, which: Ints, world: World) -> Ints:
    """Those of `which` that the sense detects. It gives no reasons, and so stops at the first point seen."""
    eye = np.array(observer.eye)
    which = which[may_touch((bodies.centres.take(which, 0) - eye) @ observer.axes.T, bodies.radii[which], sense)]
    if _least_visibility(sense) or len(which) < 256:
        return which[_look(eye, observer.axes, sense, bodies, which, world).detected(sense)] if len(which) else which
    detected = np.zeros(len(which), bool)
    for point in range(len(bodies.names)):
        rest = np.flatnonzero(~detected & bodies.counts[which, point])
        points = bodies.points(which[rest], eye, slice(point, point + 1))[:, 0]
        seen = np.flatnonzero(inside((points - eye) @ observer.axes.T, sense))
        if sense.occlusion:
            seen = seen[~world.sight.blocked(eye, points.take(seen, 0))]
        if sense.occlusion and bodies.sides[point]:
            spines = bodies.spines(which[rest[seen]], slice(point, point + 1))[:, 0]
            seen = seen[~world.sight.blocked(spines, points.take(seen, 0))]
        detected[rest[seen]] = True
    return which[detected]


def detected_from(eyes: Floats, axes: Floats, sense: Sight, bodies: Bodies, which: Ints, world: World) -> Mask:
    """Whether the sense detects each of `which`, from an eye (n, 3) with axes (n, 3, 3) of its own."""
    return _look(eyes, axes, sense, bodies, which, world).detected(sense)


def body_rays(observer: Observer, sense: Sight, target: Target, world: World) -> list[BodyRay]:
    ((_, bodies),) = bodies_of([target], world)
    look = _look(np.array(observer.eye), observer.axes, sense, bodies, np.array([0]), world)
    eye, points = np.array(observer.eye), look.points[0]
    hits = world.sight.first_hit(eye, points)
    stops = eye + (points - eye) * (hits.distance / np.maximum(lengths(points - eye), 1e-9))[:, None]
    states = np.select(
        [~look.counts[0], ~look.in_shape[0], ~look.seen[0]], ["through_wall", "out_of_shape", "blocked"], "clear"
    )
    return [
        BodyRay(
            name, observer.eye, vec3(point), state, *((vec3(stop), blocker) if state == "blocked" else (None, None))
        )
        for name, point, state, stop, blocker in zip(
            bodies.names, points, states.tolist(), stops, hits.names(), strict=True
        )
    ]


def _least_visibility(sense: Sight) -> float:
    return sense.min_visibility if isinstance(sense, Cone) else 0.0


def _look(eye: Floats, axes: Floats, sense: Sight, bodies: Bodies, which: Ints, world: World) -> _Look:
    """`eye` and `axes` are one observer's, or one for each body."""
    points, counts = bodies.points(which, eye), bodies.counts.take(which, 0)
    flat = points.reshape(-1, 3)
    offsets = (flat - eye) @ axes.T if eye.ndim == 1 else (points - eye[:, None]) @ axes.swapaxes(1, 2)
    in_shape = inside(offsets, sense).reshape(counts.shape) & counts
    seen = in_shape.copy()
    if not sense.occlusion:
        return _Look(points, counts, in_shape, seen)
    rays = np.flatnonzero(in_shape)
    seen.ravel()[rays] = ~world.sight.blocked(
        eye if eye.ndim == 1 else eye[rays // counts.shape[1]], flat.take(rays, 0)
    )
    if bodies.sides.any():
        # A shoulder that pokes through a wall is neither seen there nor missed.
        body, point = np.nonzero(seen.any(axis=1)[:, None] & counts & (bodies.sides != 0))
        spines = bodies.origins[which[body]] + bodies.offsets[0, point]
        counts[body, point] = ~world.sight.blocked(spines, points[body, point])
    return _Look(points, counts, in_shape & counts, seen & counts)
