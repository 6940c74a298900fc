"""Builds the `FloorPlan` of a bake from its extent, storeys and walls."""

from dataclasses import dataclass

import numpy as np

from ...core.geometry.store import PartBatch
from ...core.result import Result
from .extent import Extent, is_backdrop, level_extent, points_of_interest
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
    batch = PartBatch(result.snapshot.parts)
    floor = result.navmesh
    floor_corners = floor.vertices[floor.triangles] if floor else np.zeros((0, 3, 3))
    corners = batch.soup.corners[~is_backdrop(batch, floor_corners)]
    extent = level_extent(corners if len(corners) else floor_corners, result)
    samples = sample_floor(floor_corners, floor.islands if floor else np.zeros(0, int), extent.level)
    storeys = find_storeys(samples, points_of_interest(result))
    cutter = WallCutter(storeys)
    return FloorPlan(extent, storeys, cutter, cutter.cut(batch.soup))
