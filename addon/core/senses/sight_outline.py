"""A cone or a strip as a polygon for a top-down map."""

import math

import numpy as np

from ..arrays import Floats, interpolated, lengths
from ..result import Queries
from ..snapshot import Cone, Observer, Sight, Strip

DEGREES_PER_RAY = 1.5
RAYS_PER_STRIP_SIDE = 32


def sight_outline(observer: Observer, sense: Sight, queries: Queries) -> Floats:
    """The slice (n, 3) through the shape along the observer's forward and right, cut off where sight is blocked."""
    sense = queries.bounded(observer.eye, sense)
    far = _cone_rim(sense) if isinstance(sense, Cone) else _strip_rim(sense)
    eye, plane = np.array(observer.eye), observer.axes[:2]
    far = far @ plane
    shares = queries.cast(np.broadcast_to(eye, far.shape), eye + far)[0] if sense.occlusion else np.ones(len(far))
    rim = far * shares[:, None]
    if isinstance(sense, Cone) and sense.near:
        near = far * np.minimum(sense.near / lengths(far), shares)[:, None]
        outline: Floats = eye + np.concatenate([rim, near[::-1]])
        return outline
    fan: Floats = eye + (rim if isinstance(sense, Cone) and sense.angle >= 360 else np.vstack([rim, np.zeros(3)]))
    return fan


def _cone_rim(cone: Cone) -> Floats:
    bearings = np.radians(np.linspace(-cone.angle, cone.angle, math.ceil(cone.angle / DEGREES_PER_RAY) + 2) / 2)
    arc: Floats = cone.range * np.column_stack([np.sin(bearings), np.cos(bearings)])
    return arc


def _strip_rim(strip: Strip) -> Floats:
    half = strip.width / 2
    corners = np.array([(-half, 0), (-half, strip.range), (half, strip.range), (half, 0)])
    steps = np.linspace(0, 3, 3 * RAYS_PER_STRIP_SIDE + 1)
    return interpolated(steps, range(4), corners)
