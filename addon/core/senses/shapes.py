"""Is a point inside a cone or a strip? Offsets, shape (..., 3), are from the eye: right, forward, up."""

import math

import numpy as np

from ..arrays import Floats, Mask, lengths
from ..snapshot import Cone, Sight, Strip

# Metres. An edge counts as inside, and Blender's 32-bit transforms put a point on it only this exactly.
EDGE_TOLERANCE = 1e-4


def inside(offsets: Floats, sense: Sight) -> Mask:
    return _inside_cone(offsets, sense) if isinstance(sense, Cone) else _inside_strip(offsets, sense)


def reach(sense: Sight) -> float:
    """The distance from the eye to the furthest point of the shape."""
    if isinstance(sense, Cone):
        return sense.range
    return math.hypot(sense.range, sense.width / 2, 0 if sense.shape == "round" else sense.height / 2)


def _inside_cone(offsets: Floats, cone: Cone) -> Mask:
    right, ahead, up = offsets[..., 0], offsets[..., 1], offsets[..., 2]
    distance = lengths(offsets)
    within = (distance >= cone.near - EDGE_TOLERANCE) & (distance <= cone.range + EDGE_TOLERANCE)
    if not cone.vertical_angle:
        return within & _within_angle(ahead, np.sqrt(right * right + up * up), cone.angle)
    level = np.sqrt(right * right + ahead * ahead)
    return within & _within_angle(ahead, abs(right), cone.angle) & _within_angle(level, abs(up), cone.vertical_angle)


def _within_angle(along: Floats, across: Floats, full_angle: float) -> Mask:
    # The signed distance to the cone's edge, a dot product with its normal. Squaring a cosine instead
    # would lose the sign, add a mirror cone behind the eye and break past 180 degrees.
    half = math.radians(full_angle) / 2
    within = across * math.cos(half) - along * math.sin(half) <= EDGE_TOLERANCE
    return within & (along >= -EDGE_TOLERANCE) if full_angle < 180 else within


def _inside_strip(offsets: Floats, strip: Strip) -> Mask:
    right, ahead, up = offsets[..., 0], offsets[..., 1], offsets[..., 2]
    within = (ahead >= -EDGE_TOLERANCE) & (ahead <= strip.range + EDGE_TOLERANCE)
    half_width = strip.width / 2 + EDGE_TOLERANCE
    if strip.shape == "round":
        return within & (right * right + up * up <= half_width**2)
    return within & (abs(right) <= half_width) & (abs(up) <= strip.height / 2 + EDGE_TOLERANCE)
