"""What the zones of one frame do to a target whose feet are in them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, dots, least_per_group, overlapping
from ..navigation.box_index import BoxIndex
from ..snapshot import Zone
from .shapes import EDGE_TOLERANCE

# Metres. Feet this near the top of a box are on it: in a flat box, but on the storey above a tall one.
ON_TOP, TALL = 0.05, 1.5


@dataclass(frozen=True)
class ZoneEffects:
    """Some zones, each of which may hover a `step` above the feet. One that leaves a setting at 1 has no say in it."""

    zones: tuple[Zone, ...] = ()
    step: float = 0.0

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.zones, self.step))

    def visibility(self, feet: Floats, stance: str) -> tuple[Floats, Ints]:
        """At each of `feet` (n, 3), the lowest visibility, and the index of the zone that gives it, or -1."""
        values = np.array([zone.visibility_of(stance) for zone in self.zones])
        return self._winners(feet, values, values)

    def noise(self, feet: Floats) -> tuple[Floats, Ints]:
        """At each of `feet` (n, 3), the loudest noise, and the index of the zone that gives it, or -1."""
        values = np.array([zone.noise for zone in self.zones])
        return self._winners(feet, values, -values)

    @cached_property
    def most_visibility(self) -> float:
        return max([1.0, *(max(zone.visibility, zone.visibility_of("crouch")) for zone in self.zones)])

    def within(self, low: Floats, high: Floats) -> "ZoneEffects":
        """Those of the zones that may hold feet in a box."""
        if not self.zones or (near := overlapping(*self._bounds, low, high)).all():
            return self
        return ZoneEffects(tuple(self.zones[index] for index in np.flatnonzero(near)), self.step)

    @cached_property
    def faces(self) -> tuple[Floats, Floats]:
        """Per zone, normals (6, 3) and offsets (6,). Feet are in it if `feet @ normal <= offset` for all six."""
        centres, halves, axes = self._boxes
        normals = np.concatenate([axes, -axes], axis=1)
        rise = normals[..., 2]
        top = np.where(2 * dots(halves, abs(axes[..., 2])) < TALL, ON_TOP, -ON_TOP)[:, None]
        slack = rise * np.where(rise > 0, top, -max(self.step, ON_TOP)) + EDGE_TOLERANCE
        return normals, dots(normals, centres[:, None]) + np.tile(halves, 2) + slack

    @cached_property
    def _boxes(self) -> tuple[Floats, ...]:
        return tuple(np.array([getattr(zone, name) for zone in self.zones]) for name in ("centre", "half_size", "axes"))

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        centres, halves, axes = self._boxes
        extents = np.einsum("ni,nij->nj", halves, abs(axes)) + self.step + 2 * ON_TOP
        return centres - extents, centres + extents

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(*self._bounds)

    def _winners(self, feet: Floats, values: Floats, ranks: Floats) -> tuple[Floats, Ints]:
        """At each of `feet`, the value and the index of the zone of the lowest rank; 1 and -1 where none has a say."""
        found, winners = np.ones(len(feet)), np.full(len(feet), -1)
        if (values != 1).any():
            (point, zone), (normals, offsets) = self._index.pairs(feet), self.faces
            inside = (dots(normals[zone], feet[point, None]) <= offsets[zone]).all(axis=1) & (values[zone] != 1)
            point, zone = point[inside], zone[inside]
            best = least_per_group(point, ranks.argsort(kind="stable").argsort()[zone].astype(float))
            found[point[best]], winners[point[best]] = values[zone[best]], zone[best]
        return found, winners


NO_ZONES = ZoneEffects()
