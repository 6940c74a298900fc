"""The part of the navmesh that the floor maps and the sightlines cover."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Ints, distinct_rows
from ..snapshot import Frame
from .mesh import NavMesh
from .navigator import Navigator
from .zones import ZoneFloor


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
    """The islands on which a marker stands in some frame, or that hold most of a zone."""
    positions = [marker.position for frame in frames for marker in frame.markers]
    triangles = navigator.snap(distinct_rows(np.array(positions).reshape(-1, 3))[0]).triangles
    islands = set(navigator.mesh.islands[triangles[triangles >= 0]].tolist())
    return MarkedFloor(navigator.mesh, tuple(sorted(islands | {floor.main_island for floor in zones if floor})))
