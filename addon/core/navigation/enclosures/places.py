"""The points of a level at which its designer has put something."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from ...arrays import Floats, Mask, Vec3, raised
from ...geometry.batch import PartBatch
from ...geometry.raycast import RayScene
from ...snapshot import Observer, Snapshot, Target

# Metres above its feet at which a body is taken to be, so that one sunk into its floor is not inside the floor.
BODY_HEIGHT = 0.9


class Places:
    """Where the markers, zones, links and route ends are. Each array is made when it is first needed.

    `most_drop` is how far one may hover above the `ground`.
    """

    def __init__(self, snapshot: Snapshot, ground: RayScene, most_drop: float) -> None:
        self._snapshot, self._ground, self.most_drop = snapshot, ground, most_drop
        self._markers = snapshot.frames[0].markers

    def may_all_be_in(self, lows: Floats, highs: Floats) -> Mask:
        """Which boxes hold a few of the first frame's observers and targets. None does, unless there are two."""
        if len(self._markers) < 2:
            return np.zeros(len(lows), bool)
        holds = np.ones(len(lows), bool)
        for marker in self._markers[:: len(self._markers) // 4 + 1]:
            holds[holds] = ((lows[holds] <= _body(marker)) & (highs[holds] >= _body(marker))).all(axis=1)
        return holds

    @cached_property
    def marker_bodies(self) -> Floats:
        """A point within each observer and target of the first frame."""
        return _points(map(_body, self._markers))

    @cached_property
    def points(self) -> Floats:
        """Every marker's position in every frame, the ends of routes and links, and each zone's centre."""
        snapshot = self._snapshot
        frames = (*snapshot.frames, *snapshot.route_frames)
        positions = [marker.position for frame in frames for marker in frame.markers]
        ends = [end for link in snapshot.links for end in (link.start, link.end)]
        return np.concatenate([_points(dict.fromkeys(positions + ends)), self._route_ends, self._zone_centres])

    @cached_property
    def feet(self) -> Floats:
        """The `points`, each moved onto the geometry that it stands on, if there is any."""
        climb = self._snapshot.agent.climb + 0.01
        ground = self._ground.first_hit(raised(self.points, climb), raised(self.points, -self.most_drop - 0.01))
        # From a point that is sunk into a slab by more than a step, the ray finds the slab's underside.
        return raised(self.points, np.where(ground.found, climb - ground.distance, 0))

    @cached_property
    def zone_boxes(self) -> tuple[Floats, Floats]:
        reach = _points(np.array(zone.half_size) @ abs(np.array(zone.axes)) for zone in self._snapshot.zones)
        return self._zone_centres - reach, self._zone_centres + reach

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """The low and high corners of the `points`, the zones, and the moving parts, any of which may be a lift."""
        frames = (*self._snapshot.frames, *self._snapshot.route_frames)
        moving = PartBatch(list({part for frame in frames for part in frame.moving_parts})).copies
        low, high = map(
            np.concatenate, zip((self.points, self.points), self.zone_boxes, (moving.low, moving.high), strict=True)
        )
        return low, high

    def starts(self) -> Iterator[Floats]:
        """Batches of points from which the level is walked, a few at first: one on the floor is usually enough."""
        yield np.concatenate([_points(m.position for m in self._markers[:8]), self._zone_centres, self._route_ends])
        yield _points(marker.position for marker in self._markers[8:])

    @cached_property
    def _zone_centres(self) -> Floats:
        return _points(zone.centre for zone in self._snapshot.zones)

    @cached_property
    def _route_ends(self) -> Floats:
        ends = (end for route in self._snapshot.routes for end in (route.start, route.end))
        return _points(end for end in ends if not isinstance(end, str))


def _body(marker: Observer | Target) -> Vec3:
    x, y, z = marker.position
    if isinstance(marker, Observer):
        return marker.eye
    return x, y, z + (BODY_HEIGHT if marker.stance in ("stand", "crouch") else BODY_HEIGHT / 2)


def _points(points: Iterable[Iterable[float]]) -> Floats:
    return np.fromiter(chain.from_iterable(points), float).reshape(-1, 3)
