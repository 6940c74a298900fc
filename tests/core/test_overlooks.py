"""What overlooks a zone or a spot, and the distance to cover."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.analyses import overlooks
from addon.core.arrays import lengths, raised
from addon.core.snapshot import Agent, BakeOptions
from addon.report.floor_maps import floor_map_of, floor_maps_of
from support.sketch import NO_MAPS, Sketch, scatter_boxes, turned

MAPS = BakeOptions(sightlines=0, angles=0)


@pytest.fixture
def doorway():
    sketch = Sketch().floor()
    sketch.box("West", (-10, -1), (-0.1, 0.1))
    sketch.box("East", (1, 10), (-0.1, 0.1))
    sketch.zone("Site", (-0.1, 0.1), (-5.1, -4.9))
    return sketch


def at(grid, values, point):
    return values[lengths(grid.points - point).argmin()]


def test_a_zone_and_a_spot_are_seen_from_their_side_and_through_the_door(doorway):
    doorway.zone("Void", (30, 31), (30, 31))
    found = doorway.bake().answers["overlooks"]
    for seen in (found.zones[0], found.of_spot((0, -5, 0))):
        assert seen.area == pytest.approx(220, rel=0.02)
        assert seen.farthest.length == pytest.approx(15.1, rel=0.02)
    assert overlooks.entry(found)[1] == {"zone": "Void", "area": 0, "farthest": None}


def test_the_map_is_of_the_selected_zones_or_of_all_and_the_page_has_each(doorway):
    doorway.zone("Nook", (8, 9), (1, 2))
    result = doorway.bake()

    def label(selected, point):
        found = floor_map_of(result, "overlooks", frozenset(selected))
        return found.legend[at(found.grid, found.classes, point)].label

    assert [label(["Site"], (x, 8, 0)) for x in (0, 8)] == ["10–20 m", "No line to it"]
    assert label(["Nook"], (8, 8, 0)) == label(["Guard"], (8, 8, 0)) == "Under 10 m"
    titles = [each.title for each in floor_maps_of(result).values()]
    assert titles == ["What sees any zone", "What sees Nook", "What sees Site"]


def test_a_perch_has_an_eye_but_no_area():
    sketch = Sketch().floor((0, 20), (0, 4))
    sketch.box("Wall", (5, 5.2), (-1, 5), (0, 1.9))
    sketch.zone("Site", (1, 2), (1, 3))
    sketch.target("Start", (10, 2, 0))
    (before,) = sketch.bake().answers["overlooks"].zones
    sketch.box("Post", (18, 18.4), (2, 2.4), (0, 0.95))
    sketch.box("Taller post", (18.6, 19), (2, 2.4), (0, 1.85))
    (after,) = sketch.bake().answers["overlooks"].zones
    assert before.farthest.length < 6 and after.farthest.length > 17
    assert after.area == pytest.approx(before.area, rel=0.01)


def test_a_crouched_eye_sees_under_a_wall():
    sketch = Sketch().floor((0, 10), (0, 4))
    sketch.box("Shutter", (8, 8.2), (-1, 5), (0.9, 4))
    sketch.zone("Site", (0.5, 1), (1, 3))
    sketch.target("Start", (9, 2, 0))
    areas = []
    for sketch.agent in (Agent(), Agent(crouch_height=0)):
        areas.append(sketch.bake().answers["overlooks"].zones[0].area)
    assert areas[0] - areas[1] == pytest.approx(1.2 * 3.4, rel=0.15)


def test_a_vast_floor_keeps_fine_squares_round_a_zone():
    sketch = Sketch().floor((-200, 200), (-200, 200))
    sketch.agent = Agent(cell_size=0.3, jump=0, drop=0, leap=0, crouch_height=0)
    for number in range(4):
        sketch.box(f"Wall {number}", (-3.5, 3.5), (3, 3.5), (0, 4), matrix=turned(90 * number))
    sketch.zone("Room", (-1, 1), (-1, 1))
    sketch.target("Start", (50, 0, 0))
    found = sketch.bake().answers["overlooks"]
    assert len(found.grid.points) < 1.1 * overlooks.MOST_SQUARES
    assert found.zones[0].area == pytest.approx(5.4**2, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_overlooks_agree_with_every_eye_against_every_body(seed):
    random = np.random.default_rng(seed)
    sketch = Sketch(turned(random.uniform(0, 90), (40, -30, 5))).floor()
    sketch.agent, sketch.options = Agent(crouch_height=0), replace(NO_MAPS, exposure_cell=0.4)
    scatter_boxes(sketch, random, 14, reach=6)
    sketch.zone("Site", (7, 9.5), (-9.5, -7))
    result = sketch.bake()
    found = result.answers["overlooks"]
    sides = np.linspace(0, 2.5, 9)
    bodies = [sketch.world((7 + x, -7 - y, z)) for x in sides for y in sides for z in (0.1, 0.85, 1.65)]
    eyes, seeing, longest = raised(found.grid.points, 1.6), np.zeros(len(found.grid.points), bool), 0
    for body in bodies:
        clear = result.queries.clear(body, eyes)
        seeing, longest = seeing | clear, max(longest, lengths(eyes[clear] - body).max())
    (site,) = found.zones
    differs = seeing != np.isin(np.arange(len(eyes)), site.squares)
    assert not seeing.all() and found.grid.areas[differs].sum() < 0.03 * site.area
    assert site.farthest.length == pytest.approx(longest, rel=0.03)
    assert result.queries.clear(site.farthest.start, np.array([site.farthest.end])).all()


@pytest.mark.parametrize(
    ("x", "y", "z", "surface", "counts"),
    [
        ((-0.3, 0.3), (-0.3, 0.3), (0, 1.05), {}, True),
        ((-0.3, 0.3), (-0.3, 0.3), (0, 2), {"blocks_movement": False}, True),
        ((-0.3, 0.3), (-0.3, 0.3), (0, 0.8), {}, False),
        ((-0.3, 0.3), (-0.3, 0.3), (0, 2), {"blocks_sight": False}, False),
        ((-0.3, 0.3), (-0.3, 0.3), (0.8, 1.1), {}, False),
        ((-0.1, 0.1), (-0.1, 0.1), (0, 3), {}, False),
    ],
    ids=["crate", "bush", "bench", "glass", "rail", "pole"],
)
def test_cover_hides_a_crouched_body(x, y, z, surface, counts):
    sketch = Sketch().floor((-6, 6), (-6, 6))
    sketch.options = MAPS
    sketch.box("Thing", x, y, z, **surface)
    found = sketch.bake().answers["cover_distance"]
    wanted = lengths((abs(found.grid.points[:, :2]) - 0.3).clip(0))
    assert found.metres == pytest.approx(wanted, abs=0.45) if counts else np.isinf(found.metres).all()


def test_cover_across_a_gap_or_on_another_storey_does_not_count():
    sketch = Sketch().floor((0, 6), (0, 4))
    sketch.options = MAPS
    sketch.box("Crate", (4, 5), (1, 2), (0, 1.5))
    sketch.box("Far side", (7.5, 12), (0, 4), (-0.2, 0))
    sketch.box("Upstairs", (0, 6), (0, 4), (3, 3.2))
    sketch.target("Start", (1, 1, 3.2))
    found = sketch.bake().answers["cover_distance"]
    metres = [at(found.grid, found.metres, point) for point in ((1.25, 1.25, 0), (8.25, 1, 0), (4, 1, 3.2))]
    assert metres == [pytest.approx(2.75, abs=0.1), np.inf, np.inf]
    sketch.options = NO_MAPS
    assert sketch.bake().answers["cover_distance"] is None
