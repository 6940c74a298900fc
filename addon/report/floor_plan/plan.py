"""Builds the `FloorPlan` of a bake from its extent, storeys and walls."""

from dataclasses import dataclass

import numpy as np

from ...core.geometry.batch import PartBatch
from ...core.result import Result
from .extent import Extent, level_extent
from .floor_samples import sample_floor
from .storeys import Storeys, find_storeys
from .walls import WallCutter, Walls


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """The level from above. `walls` has each storey's static geometry; `cutter` gives the same for moving parts."""

    extent: Extent
    storeys: Storeys
    cutter: WallCutter
    walls: list[Walls]


def floor_plan_of(result: Result) -> FloorPlan:
    """The plan of the playable floor: a roof or a sky box makes no storey, and does not widen it."""
    batch, found = PartBatch(result.snapshot.parts), result.playable
    floor = found.vertices[found.triangles[found.playable & ~found.perch]] if found else np.zeros((0, 3, 3))
    extent = level_extent(floor, batch, result)
    storeys = find_storeys(sample_floor(floor, extent.level))
    cutter = WallCutter(storeys)
    return FloorPlan(extent, storeys, cutter, cutter.cut(batch))
