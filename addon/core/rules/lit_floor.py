"""The air over a zone's floor in which a body can be seen, given the visibility there and a cone's crouch range."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, evenly_spread
from ..navigation.baking.grid import LOW
from ..navigation.mesh import NavPoints
from ..navigation.zones import ZoneFloor
from ..senses.shapes import sense_against
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..senses.zone_effects import ZoneEffects
from ..snapshot import Sight
from .floor_by_effect import parts_by_zones
from .line_ends import BODY_HEIGHTS, CROUCH_HEIGHTS, ZoneVolume

# Of the ways in which moving zones light a floor, this many get samples of their own.
MOST_STATES = 8


class LitPart(NamedTuple):
    """Some floor, over which a point at any of `heights` is seen if it is inside the shape of `sense`."""

    floor: ZoneFloor
    heights: tuple[float, ...]
    sense: Sight


def lit_parts(floor: ZoneFloor, effects: ZoneEffects, sense: Sight) -> Iterator[LitPart]:
    """The parts of a floor against which a sense has some range, each with the sense at that range."""
    for part, (standing, crouched) in parts_by_zones(floor, effects, _visibilities):
        tall, low = sense_against(sense, "stand", standing), sense_against(sense, "crouch", crouched)
        if tall.range == low.range:
            pieces = [LitPart(part, BODY_HEIGHTS, tall)]
        else:
            crouch_only = part if low.range > tall.range else part.only(part.kinds == LOW)
            pieces = [
                LitPart(part.only(part.kinds != LOW), BODY_HEIGHTS, tall),
                LitPart(crouch_only, CROUCH_HEIGHTS, low),
            ]
        yield from (piece for piece in pieces if piece.floor and piece.sense.range)


def lit_volumes(floor: ZoneFloor, effects: ZoneEffects) -> list[ZoneVolume]:
    """The air over a floor in which an eye with no limit to its range sees a body. Only a visibility of 0 hides one."""
    parts = parts_by_zones(floor, effects, lambda feet, near: np.sign(_visibilities(feet, near)))
    volumes = []
    for part, (standing, crouched) in parts:
        own = part if crouched else part.only(part.kinds != LOW)
        if own and (standing or crouched):
            volumes.append(ZoneVolume(own, BODY_HEIGHTS if standing else CROUCH_HEIGHTS))
    return volumes


def lit_samples(floor: ZoneFloor, light: Surroundings, most: int) -> NavPoints:
    """About `most` points over the floor, and more over each part of it that has a visibility of its own."""
    points, states = floor.sample_points(most), list(dict.fromkeys(light.within(*floor.bounds).zones))
    for index in evenly_spread(len(states), MOST_STATES):
        for part, values in parts_by_zones(floor, states[index], _visibilities):
            if part is not floor and any(values):
                points = points.plus(part.sample_points(most // len(states[:MOST_STATES]) // 2))
    return points


def only_crouched(floor: ZoneFloor, points: NavPoints, track: Track) -> Mask | None:
    """Which of a floor's points have no room to stand. None unless a crouch may change the track's range."""
    matters = track.has_crouch_range or track.surroundings
    return np.isin(points.triangles, floor.triangles[floor.kinds == LOW]) if matters else None


def _visibilities(feet: Floats, effects: ZoneEffects) -> Floats:
    return np.column_stack([effects.visibility(feet, stance)[0] for stance in ("stand", "crouch")])
