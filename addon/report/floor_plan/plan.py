"""Builds the `FloorPlan` of a bake from its extent, storeys and walls."""

from dataclasses import dataclass

import numpy as np

from ...core.geometry.triangles import flatten
from ...core.result import Result
from .extent import Extent, level_extent, points_of_interest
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
    soup = flatten(result.snapshot.parts)
    floor = result.navmesh
    floor_corners = floor.vertices[floor.triangles] if floor else np.zeros((0, 3, 3))
    extent = level_extent(soup.corners if len(soup.corners) else floor_corners, result)
    samples = sample_floor(floor_corners, floor.islands if floor else np.zeros(0, int), extent.level)
    storeys = find_storeys(samples, points_of_interest(result))
    cutter = WallCutter(storeys)
    return FloorPlan(extent, storeys, cutter, cutter.cut(soup))
