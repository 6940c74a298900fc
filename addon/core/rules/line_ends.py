"""Where a leak may start or end: anywhere over a zone's floor, or at one of a few points."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, evenly_spread, lengths, raised, unit
from ..navigation.zones import ZoneFloor
from ..senses.bodies import STANCES
from ..snapshot import EYE_HEIGHT, Sight, Strip

_STAND, _CROUCH = ([point.height for point in STANCES[stance]] for stance in ("stand", "crouch"))
EYE_HEIGHTS = (EYE_HEIGHT, EYE_HEIGHT - max(_STAND) + max(_CROUCH))
BODY_HEIGHTS = tuple(sorted({*_STAND, *_CROUCH}))
CROUCH_HEIGHTS = tuple(sorted(set(_CROUCH)))
# A large body has thousands of points.
MOST_COMPARED = 32


class Points:
    """A leak's end that is one of a few fixed points, `hull` (n, 3)."""

    def __init__(self, points: Floats) -> None:
        self.hull = points

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        points: Floats = self.hull[random.integers(len(self.hull), size=count)]
        return points

    def near(self, points: Floats) -> tuple[Floats, Mask]:
        """The nearest of its own to each of `points`, and that there is one."""
        own = self.hull[evenly_spread(len(self.hull), MOST_COMPARED)]
        return own[lengths(points[:, None] - own).argmin(axis=1)], np.ones(len(points), bool)


class ZoneVolume:
    """A leak's end that is the air over a zone's floor, from the least of `heights` to the greatest."""

    def __init__(self, floor: ZoneFloor, heights: tuple[float, ...]) -> None:
        self._floor, self._heights = floor, heights
        horizontal = unit(min(np.array(floor.zone.axes), key=lambda axis: abs(axis[2])) * (1, 1, 0))
        self._axes = np.array([horizontal, (-horizontal[1], horizontal[0], 0), (0, 0, 1)])
        corners = floor.corners.reshape(-1, 3) @ self._axes.T
        self._box = np.array([raised(corners.min(axis=0), min(heights)), raised(corners.max(axis=0), max(heights))])

    @cached_property
    def hull(self) -> Floats:
        """The corners (8, 3) of a box round the volume."""
        corners: Floats = np.stack(np.meshgrid(*self._box.T), axis=-1).reshape(-1, 3) @ self._axes
        return corners

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        """Random points (count, 3) over the floor, each at one of the heights."""
        return self._floor.random_points(random, self._heights, count)

    def near(self, points: Floats) -> tuple[Floats, Mask]:
        """The points as they are, and whether each is in the volume."""
        return points, self._floor.has_room_at(points, self._heights)

    def meet(self, origins: Floats, directions: Floats, random: np.random.Generator) -> tuple[Floats, Mask]:
        """A point ahead on each ray, most often where it enters the volume's box, and whether it is in the volume."""
        local = directions @ self._axes.T
        planes = (self._box[:, None] - origins @ self._axes.T) / np.where(local == 0, 1e-30, local)
        enter, leave = np.maximum(planes.min(axis=0).max(axis=1), 0), planes.max(axis=0).min(axis=1)
        met = enter < leave
        share = np.maximum(random.uniform(-1, 1, len(met)), 0.002)
        points = origins + directions * np.where(met, enter + (leave - enter) * share, 0)[:, None]
        met[met] = self._floor.has_room_at(points[met], self._heights)
        return points, met


class AimedZoneVolume(ZoneVolume):
    """A zone's volume, sampled mostly where one sense points, since a thin beam would miss evenly spread samples."""

    def __init__(self, floor: ZoneFloor, heights: tuple[float, ...], sense: Sight, eye: Floats, axes: Floats) -> None:
        super().__init__(floor, heights)
        self._eye, self._view, self._sense = eye, axes, sense

    def sample(self, random: np.random.Generator, count: int) -> Floats:
        sense, (right, up) = self._sense, random.uniform(-0.5, 0.5, (2, count))
        offsets, directions = np.zeros((count, 3)), np.tile([0.0, 1.0, 0.0], (count, 1))
        if isinstance(sense, Strip):
            offsets[:, 0] = right * sense.width
            offsets[:, 2] = up * (sense.width if sense.shape == "round" else sense.height)
        else:
            turn, rise = np.radians([right * sense.angle, up * min(sense.vertical_angle or sense.angle, 180)])
            directions = np.column_stack([np.sin(turn) * np.cos(rise), np.cos(turn) * np.cos(rise), np.sin(rise)])
        aimed, met = self.meet(self._eye + offsets @ self._view, directions @ self._view, random)
        return np.where((met & (random.random(count) < 0.7))[:, None], aimed, super().sample(random, count))


LineEnd = Points | ZoneVolume
