"""The outlines and sides of cones and strips in 3D, cut off by what blocks sight."""

import math
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Mask, vec3
from ...core.result import Queries
from ...core.senses.sight_outline import sight_outline
from ...core.snapshot import Cone, Observer, Sight, Strip
from .marks import circle, polyline

RAYS_PER_TURN = 240
STRIP_STEPS = 32
BISECTIONS = 4


def cross_section(observer: Observer, sight: Sight, queries: Queries) -> Floats:
    """The segments (n, 2, 3) round the shape's slice in the plane of the observer's forward and right."""
    corners = sight_outline(observer, sight, queries)
    return polyline(np.concatenate([corners, corners[:1]]))


def upright_cross_section(observer: Observer, sight: Sight, queries: Queries) -> Floats:
    """The segments (n, 2, 3) round the shape's slice in the plane of the observer's forward and up."""
    if isinstance(sight, Cone):
        sight = replace(sight, angle=min(sight.vertical_angle, 180) or sight.angle)
    elif sight.shape == "box":
        sight = replace(sight, width=sight.height)
    return cross_section(replace(observer, up=vec3(observer.axes[0])), sight, queries)


def shape_sides(observer: Observer, sight: Sight, queries: Queries) -> list[Floats]:
    """The shape's sides, each as the two ends (2, n, 3) of the straight lines that sweep it."""
    if isinstance(sight, Cone):
        return [_fan(observer, sight, rim, queries) for rim in rims(sight)]
    return [_tube(observer, sight, queries)]


def rims(cone: Cone) -> list[Floats]:
    """The cone's boundary, as curves of unit directions (n, 3) in the observer's own axes."""
    half = math.radians(cone.angle) / 2
    if not cone.vertical_angle:
        right, up, _ = circle(96).T * math.sin(half)
        return [np.stack([right, np.full_like(up, math.cos(half)), up], axis=-1)] if cone.angle < 360 else []
    turn, rise = _sweep(cone.angle), _sweep(min(cone.vertical_angle, 180))
    caps = [_directions(turn, rise[[end]]) for end in (0, -1)] if cone.vertical_angle < 180 else []
    sides = [_directions(turn[[end]], rise) for end in (0, -1)] if cone.angle < 360 else []
    return caps + sides


def in_view(observer: Observer, points: Floats, queries: Queries) -> Mask:
    """Which points (..., 3) have a clear line to the eye."""
    return queries.clear(observer.eye, points.reshape(-1, 3)).reshape(points.shape[:-1])


def _sweep(full_angle: float) -> Floats:
    count = max(4, math.ceil(RAYS_PER_TURN * full_angle / 720))
    return np.linspace(-0.5, 0.5, 2 * count + 1) * math.radians(full_angle)


def _directions(turn: Floats, rise: Floats) -> Floats:
    turn, rise = np.broadcast_arrays(turn, rise)
    return np.stack([np.sin(turn) * np.cos(rise), np.cos(turn) * np.cos(rise), np.sin(rise)], axis=-1)


def _fan(observer: Observer, cone: Cone, directions: Floats, queries: Queries) -> Floats:
    """The two ends (2, n, 3) of rays from the eye, each from the near limit to the first blocker or the range."""
    eye, spans = np.array(observer.eye), directions @ observer.axes * cone.range
    far = queries.cast(np.broadcast_to(eye, spans.shape), eye + spans)[0] if cone.occlusion else np.ones(len(spans))
    fan: Floats = eye + np.stack([np.minimum(far, cone.near / cone.range), far])[..., None] * spans
    return fan


def _tube(observer: Observer, strip: Strip, queries: Queries) -> Floats:
    """The two ends (2, n, 3) of lines along the strip's sides, each ending where it first leaves the eye's view."""
    if strip.shape == "round":
        right, up, _ = circle(48).T * strip.width / 2
    else:
        corner = np.linspace(0, 4, 49)
        right = np.interp(corner, range(5), [-1, 1, 1, -1, -1]) * strip.width / 2
        up = np.interp(corner, range(5), [-1, -1, 1, 1, -1]) * strip.height / 2
    starts = observer.eye + np.stack([right, np.zeros_like(up), up], axis=-1) @ observer.axes
    forward, step = np.array(observer.forward), strip.range / STRIP_STEPS
    if not strip.occlusion:
        return np.stack([starts, starts + strip.range * forward])
    seen = in_view(observer, starts[:, None] + np.arange(1, STRIP_STEPS + 1)[:, None] * step * forward, queries)
    length = np.logical_and.accumulate(seen, axis=1).sum(axis=1) * step
    cut = ~seen.all(axis=1)
    for _ in range(BISECTIONS if cut.any() else 0):
        step /= 2
        length[cut] += step * in_view(observer, starts[cut] + (length[cut, None] + step) * forward, queries)
    return np.stack([starts, starts + length[:, None] * forward])
