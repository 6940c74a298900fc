"""The listed lanes: their bundles, widths and names."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.analyses import named_lanes
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions
from addon.core.stages import STAGES
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned


def lanes_of(level, count=1, baker=None):
    level.options = BakeOptions(sightlines=count)
    result = finish((baker or Baker(blender_backend())).bake(level.snapshot(), STAGES.keys() - {"sightlines"}))
    return result.answers["sightlines"], result


def two_rooms(level, width, at=0.0):
    level.floor((-20, 20), (-3, 3))
    for side in (-1, 1):
        level.box("Wall", (at - 0.05, at + 0.05), sorted((side * width / 2, side * 3)))
        level.target(str(side), (side * 18, 0, 0))
    return level


@pytest.mark.parametrize(("width", "at"), [(0.3, 0), (1.2, 0), (2.0, 7)])
def test_a_lane_through_a_doorway_is_as_wide_as_that(level, width, at):
    (lane,), _ = lanes_of(two_rooms(level, width, at))
    assert named_lanes.entry([lane])[0]["width"] == pytest.approx(width, abs=0.05)
    assert level.own(lane.bundle.narrowest).mean(axis=0) == pytest.approx((at, 0, 1.6), abs=0.3)
    row = named_lanes.section([lane]).rows[0]
    lines = level.own([stroke.points for stroke in row.strokes if not stroke.colour])
    (x, y, _), (dx, dy, _) = lines[:, 0].T, (lines[:, 1] - lines[:, 0]).T
    in_doorway = np.sort(y + (at - x) / dx * dy)
    assert in_doorway[[0, -1]] == pytest.approx((-width / 2, width / 2), abs=0.05)
    assert np.diff(in_doorway).max() < width / 3
    assert len(lines) <= 24 and row.between_eyes


def test_a_bundle_keeps_to_its_own_corridor(level):
    level.floor((0, 30), (0, 4.2))
    level.box("Wall", (0, 30), (2, 2.2))
    for y in (1, 3):
        level.target(str(y), (1, y, 0))
    lanes, _ = lanes_of(level, 2)
    # Eyes keep 0.3 m from each side.
    assert [lane.bundle.width for lane in lanes] == pytest.approx([1.4, 1.4], abs=0.1)


@pytest.mark.parametrize("seed", range(2))
def test_every_line_of_a_bundle_is_clear_and_nearly_as_long_as_its_lane(seed):
    level = Sketch(turned(25 * seed)).floor()
    scatter_boxes(level, np.random.default_rng(seed), 14)
    lanes, result = lanes_of(level, 5)
    assert len({lane.name for lane in lanes}) == 5
    for lane in lanes:
        starts, ends = lane.bundle.lines.transpose(1, 0, 2)
        assert (result.queries.cast(starts, ends)[0] == 1).all()
        assert np.linalg.norm(ends - starts, axis=1) / lane.length == pytest.approx(0.85, abs=0.1501)
    assert sum(len(lane.bundle.lines) for lane in lanes) > 50


def test_a_lane_is_named_after_the_zones_near_its_ends_without_a_new_search():
    level, baker = two_rooms(Sketch(), 1.2), Baker(blender_backend())
    (first,), _ = lanes_of(level, baker=baker)

    def name():
        (lane,), _ = lanes_of(level, baker=baker)
        assert lane.bundle is first.bundle and lane.start is first.start
        return lane.name

    assert first.name == "West to east"
    level.zone("Middle", (-5, -1), (-3, 3))
    level.zone("Loft", (-20, -15), (-3, 3), (3, 6))
    assert name() == "West to east"
    level.zone("Yard", (-20, 20), (-3, 3))
    assert name() == "Across Yard"
    level.zone("Site A", (-20, -15), (-3, 3))
    assert name() == "Site A to Yard"
    del level.zones[2]
    assert name() == "Site A to east"
    level.zone("Spawn", (14, 18), (-1, 1))
    assert name() == "Site A to Spawn"
    level.zones[-1] = replace(level.zones[-1], name="Red spawn")
    assert name() == "Site A to Red spawn"
