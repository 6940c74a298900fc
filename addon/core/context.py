"""What the later stages of a bake share: the snapshot, its geometry in each frame, and its navmesh."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Ints, distinct_rows
from .geometry.collision import CollisionFrames
from .navigation.closest_walk import ClosestWalk, closest_walk
from .navigation.mesh import NO_NAV_POINTS, NavPoints
from .navigation.navigator import Navigator
from .navigation.tracing import SAME_FLOOR
from .navigation.zones import ZoneFloor
from .senses.tracks import Track, tracks_of
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class BakeContext:
    snapshot: Snapshot
    collisions: CollisionFrames
    navigator: Navigator

    @cached_property
    def tracks(self) -> list[Track]:
        return tracks_of(self.snapshot)

    @cached_property
    def times(self) -> Floats:
        """Per baked frame, the seconds since the first."""
        return np.array([self.snapshot.seconds(frame) for frame in self.snapshot.frames])

    @cached_property
    def zones(self) -> dict[str, ZoneFloor]:
        return {
            zone.name: ZoneFloor(zone, self.navigator.mesh, self.snapshot.agent.climb) for zone in self.snapshot.zones
        }

    def zone_ends(self, name: str, others: Floats) -> NavPoints:
        """The spots of a zone at which the shortest walk to or from any of `others` may end."""
        floor = self.zones[name]
        return floor.boundary_points.plus(floor.under(np.concatenate([self.navigator.link_ends.points, others])))

    def closest_walk(self, start: str | NavPoints, end: str | NavPoints, *, sound: bool) -> ClosestWalk | None:
        """Each end is some spots, or the name of a zone."""
        rims = [self.zones[own].boundary_points if isinstance(own, str) else own for own in (start, end)]
        for zone, other in zip((start, end), rims[::-1], strict=True):
            if isinstance(zone, str):
                within = self.zones[zone].lies_under(other.points, -SAME_FLOOR, SAME_FLOOR) & (other.triangles >= 0)
                if len(shared := np.flatnonzero(within)[:1]):
                    return ClosestWalk(0.0, other.select(shared), other.select(shared))
        starts, ends = (
            self.zone_ends(own, NO_NAV_POINTS.points) if isinstance(own, str) else own for own in (start, end)
        )
        return closest_walk(self.navigator.graph, starts, ends, sound=sound)

    @cached_property
    def marked_islands(self) -> tuple[int, ...]:
        """Those on which a marker stands in some frame, or that hold most of a zone. Empty if there are none."""
        frames = self.snapshot.frames
        positions = [marker.position for frame in frames for marker in frame.markers]
        triangles = self.navigator.snap(distinct_rows(np.array(positions).reshape(-1, 3))[0]).triangles
        islands = set(self.navigator.mesh.islands[triangles[triangles >= 0]].tolist())
        return tuple(sorted(islands | {floor.main_island for floor in self.zones.values() if floor}))

    @cached_property
    def marked_floor(self) -> Ints:
        """The navmesh's triangles that the maps cover: the marked islands, or all if none is."""
        islands = self.navigator.mesh.islands
        return np.flatnonzero(np.isin(islands, self.marked_islands)) if self.marked_islands else np.arange(len(islands))
