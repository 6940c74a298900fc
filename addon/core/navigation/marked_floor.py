"""The part of the navmesh that the floor maps and the sightlines cover."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Ints, distinct_rows
from ..geometry.triangles import flatten
from ..snapshot import Frame, Part
from .mesh import NavMesh
from .navigator import Navigator
from .zones import ZoneFloor

# Metres between the points at which floor is looked for round a moving part, unless that would make too many.
RING_SPACING, MOST_ALONG_A_SIDE = 0.25, 200


@dataclass(frozen=True)
class MarkedFloor:
    """Some islands of a navmesh, or all of it if `islands` is empty."""

    mesh: NavMesh
    islands: tuple[int, ...]

    @cached_property
    def triangles(self) -> Ints:
        islands = self.mesh.islands
        return np.flatnonzero(np.isin(islands, self.islands)) if self.islands else np.arange(len(islands))

    @cached_property
    def area(self) -> float:
        return float(self.mesh.areas[self.triangles].sum())


def marked_floor(navigator: Navigator, frames: Sequence[Frame], zones: Iterable[ZoneFloor]) -> MarkedFloor:
    """The islands on which a marker stands in some frame, or that hold most of a zone; and those behind a door."""
    positions = [marker.position for frame in frames for marker in frame.markers]
    triangles = navigator.snap(distinct_rows(np.array(positions).reshape(-1, 3))[0]).triangles
    islands = set(navigator.mesh.islands[triangles[triangles >= 0]].tolist())
    islands |= {floor.main_island for floor in zones if floor}
    doors = set(frames[0].moving_parts).difference(set.intersection(*(set(frame.moving_parts) for frame in frames)))
    parted = [_islands_beside(door, navigator) for door in doors if any(own.blocks_movement for own in door.surfaces)]
    while behind := {island for both in parted if both & islands for island in both} - islands:
        islands |= behind
    return MarkedFloor(navigator.mesh, tuple(sorted(islands)))


def _islands_beside(part: Part, navigator: Navigator) -> set[int]:
    """The islands round the foot of a part, which it may be all that keeps apart."""
    corners, agent = flatten([part]).corners.reshape(-1, 3), navigator.agent
    margin = np.array([agent.radius, agent.radius, 0])
    low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    square = np.array([low[:2], (high[0], low[1]), high[:2], (low[0], high[1])])
    count = int(np.clip((high - low)[:2].max() / RING_SPACING, 4, MOST_ALONG_A_SIDE))
    ring = np.linspace(square, np.roll(square, -1, axis=0), count, endpoint=False).reshape(-1, 2)
    # A door may reach well below the floor.
    heights = np.arange(low[2], max(min(high[2] - agent.height, low[2] + 3), low[2]) + 0.01)
    triangles = navigator.snap(np.column_stack([np.tile(ring, (len(heights), 1)), heights.repeat(len(ring))])).triangles
    return set(navigator.mesh.islands[triangles[triangles >= 0]].tolist())
