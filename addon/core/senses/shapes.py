"""Is a point inside a cone or a strip? Offsets, shape (..., 3), are from the eye: right, forward, up."""

import math
from dataclasses import replace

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


def sense_against(sense: Sight, stance: str, visibility: float) -> Sight:
    """The sense with the range that it has against a target of this stance and visibility. At 0 it sees nothing."""
    metres = sense.range
    if stance == "crouch" and isinstance(sense, Cone) and sense.crouch_range:
        metres = min(metres, sense.crouch_range)
    return sense if metres * visibility == sense.range else with_range(sense, metres * visibility)


def with_range(sense: Sight, metres: float) -> Sight:
    """The sense with one range for every stance."""
    return replace(sense, range=metres, crouch_range=0.0) if isinstance(sense, Cone) else replace(sense, range=metres)


def may_touch(centres: Floats, radii: Floats, sense: Sight) -> Mask:
    """False for each ball that is surely outside the shape: the cheap test that spares the exact one."""
    right, ahead, up = abs(centres[..., 0]), centres[..., 1], abs(centres[..., 2])
    radii = radii + 2 * EDGE_TOLERANCE
    if isinstance(sense, Strip):
        half_height = (sense.width if sense.shape == "round" else sense.height) / 2
        along = (ahead >= -radii) & (ahead <= sense.range + radii)
        return along & (right <= sense.width / 2 + radii) & (up <= half_height + radii)
    across = right if sense.vertical_angle else np.sqrt(right * right + up * up)
    return (lengths(centres) <= sense.range + radii) & (_past_edge(ahead, across, sense.angle) <= radii)


def _inside_cone(offsets: Floats, cone: Cone) -> Mask:
    right, ahead, up = offsets[..., 0], offsets[..., 1], offsets[..., 2]
    distance = lengths(offsets)
    within = (distance >= cone.near - EDGE_TOLERANCE) & (distance <= cone.range + EDGE_TOLERANCE)
    if not cone.vertical_angle:
        return within & _within_angle(ahead, np.sqrt(right * right + up * up), cone.angle)
    horizontal = np.sqrt(right * right + ahead * ahead)
    return (
        within & _within_angle(ahead, abs(right), cone.angle) & _within_angle(horizontal, abs(up), cone.vertical_angle)
    )


def _within_angle(along: Floats, across: Floats, full_angle: float) -> Mask:
    within = _past_edge(along, across, full_angle) <= EDGE_TOLERANCE
    return within & (along >= -EDGE_TOLERANCE) if full_angle < 180 else within


def _past_edge(along: Floats, across: Floats, full_angle: float) -> Floats:
    """The signed distance outside a cone's edge: a dot product with the edge's normal."""
    # Squaring a cosine instead would lose the sign, add a second cone behind the eye and break past 180 degrees.
    half = math.radians(full_angle) / 2
    return across * math.cos(half) - along * math.sin(half)


def _inside_strip(offsets: Floats, strip: Strip) -> Mask:
    right, ahead, up = offsets[..., 0], offsets[..., 1], offsets[..., 2]
    within = (ahead >= -EDGE_TOLERANCE) & (ahead <= strip.range + EDGE_TOLERANCE)
    half_width = strip.width / 2 + EDGE_TOLERANCE
    if strip.shape == "round":
        return within & (right * right + up * up <= half_width**2)
    return within & (abs(right) <= half_width) & (abs(up) <= strip.height / 2 + EDGE_TOLERANCE)
