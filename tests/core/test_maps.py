"""The exposure and openness maps, and the longest sightlines."""

import math

import numpy as np
import pytest

from addon.core.navigation.baking.tiles import TileBaker
from addon.core.snapshot import BakeOptions, Cone, Hearing, Strip
from support.sketch import NO_MAPS, Sketch, detected, scatter_boxes, turned

EXPOSURE, SIGHTLINES = BakeOptions(sightlines=0), BakeOptions(exposure=False)


@pytest.mark.parametrize("seed", range(4))
def test_the_map_agrees_with_a_target_placed_there(seed):
    random, level = np.random.default_rng(seed), Sketch().floor()
    scatter_boxes(level, random, 12, reach=7)
    level.box("Gallery", (-10, 10), (8, 10), (2.6, 2.8))
    level.observer(Cone(range=12, angle=150, min_visibility=seed % 2 / 2), Hearing(range=9), at=(0, -9.5, 0))
    level.observer(Strip(range=15, width=3), name="Sniper", at=(5, 9, 2.8), facing=(-1, -3, -0.8))
    level.options = EXPOSURE
    exposure = level.bake().exposure
    chosen = random.choice(len(exposure.grid.points), 400, replace=False)
    level.options = NO_MAPS
    for layer, stance in (("stand", "stand"), ("crouch", "crouch"), ("heard", "point")):
        for place in chosen:
            level.target(str(place), exposure.grid.points[place], stance=stance, running=True)
        result = level.bake()
        found = (
            detected(result, "hearing") if layer == "heard" else detected(result, "cone") | detected(result, "strip")
        )
        assert found == {str(place) for place in chosen if exposure.count(layer)[place]}
        assert 10 < len(found) < 390


def test_areas_are_true_even_in_a_narrow_corridor(level):
    level.floor((-20, 20), (-0.6, 0.6))
    level.observer(Cone(range=10, angle=360))
    level.options = EXPOSURE
    exposure = level.bake().exposure
    assert exposure.grid.areas.sum() == pytest.approx(exposure.floor_area)
    assert exposure.area("stand") == pytest.approx(exposure.floor_area * 20 / 39.4, rel=0.05)


def test_only_the_playable_floor_is_mapped(yard):
    yard.box("Roof", (0, 10), (-10, 10))
    yard.options = EXPOSURE
    yard.target("Player", (-5, 0, 0))
    assert yard.bake().exposure.floor_area == pytest.approx(9.4 * 19.4, rel=0.02)
    yard.target("Player", (5, 0, 3))
    assert yard.bake().exposure.floor_area == pytest.approx(2 * 9.4 * 19.4, rel=0.02)


def test_a_vast_floor_is_fine_only_near_the_observers():
    level = Sketch().floor((-1000, 1000), (-1000, 1000))
    level.observer(Cone(range=20, angle=360), at=(300, 7, 0))
    level.options = EXPOSURE
    exposure = level.bake().exposure
    assert len(exposure.grid.points) < 200_000
    assert exposure.grid.areas.sum() == pytest.approx(1999.4**2, rel=1e-3)
    assert exposure.area("stand") == pytest.approx(math.pi * 400, rel=0.02)


@pytest.mark.one_blender
def test_on_a_vast_floor_a_crouch_is_baked_only_within_earshot(monkeypatch):
    level = Sketch().floor((-10, 200), (-10, 10))
    for x in (0, 150):
        level.box("Deck", (x + 2, x + 12), (-4, 4), (1.3, 1.5))
    level.observer(Hearing(range=8))
    level.options = EXPOSURE
    whole, baked, patches = level.bake().exposure, [], TileBaker.crouching_patches
    monkeypatch.setattr("addon.core.analyses.floor_grid.MOST_EVEN_SQUARES", 1000)
    monkeypatch.setattr("addon.core.analyses.floor_grid.MOST_COARSE_SQUARES", 1000)
    monkeypatch.setattr(TileBaker, "crouching_patches", lambda *given: baked.extend(given[2]) or patches(*given))
    local = level.bake().exposure
    ours, theirs = (sorted(own.grid.points[own.by_observer["Guard"].heard].round(3).tolist()) for own in (local, whole))
    assert ours == theirs
    assert whole.area("heard") > 0.9 * math.pi * 8**2
    assert 0 < max(block.x for block, _ in baked) + 1 < 3


def test_a_long_thin_sense_on_a_vast_floor_stays_fine_and_a_vast_one_warns():
    level = Sketch().floor((-1000, 1000), (-1000, 1000))
    level.observer(Strip(range=1000, width=1), at=(-500, -500, 0), facing=(1, 0.3, 0))
    level.options = EXPOSURE
    result = level.bake()
    assert (result.exposure.area("stand"), result.warnings) == (pytest.approx(1500, rel=0.03), ())
    level.observer(Cone(range=400, angle=70))
    assert [notice.code for notice in level.bake().warnings] == ["coarse_map"]


def test_over_time_the_map_holds_all_that_is_ever_seen_and_for_what_share(yard):
    yard.frames, yard.options = 200, EXPOSURE
    yard.observer(Strip(range=5, width=2), Hearing(range=2), at=lambda frame: (-5 + frame / 20, 0, 0))
    exposure = yard.bake().exposure
    x, y, _ = yard.own(exposure.grid.points).T
    assert exposure.area("stand") == pytest.approx(12.4 * 5, rel=0.05)
    assert exposure.area("heard") == pytest.approx(10 * 4 + math.pi * 4, rel=0.05)
    assert exposure.watched[(abs(x) < 3) & (abs(y - 4) < 0.5)] == pytest.approx(0.245, abs=0.035)


def test_openness_is_the_floor_in_view(yard):
    yard.box("Wall", (3.9, 4.1), (-10, 10))
    yard.options = SIGHTLINES
    openness = yard.bake().answers["openness"]
    x = yard.own(openness.grid.points)[:, 0]
    assert openness.visible_area[x < 3.9] == pytest.approx(13.3 * 19.4, rel=0.02)
    assert openness.visible_area[x > 4.1] == pytest.approx(5.3 * 19.4, rel=0.02)


def test_parallel_corridors_are_one_lane_each(level):
    level.floor((0, 40), (0, 9))
    for y, end in ((3, 40), (6, 40)):
        level.box("Wall", (0, end), (y - 0.1, y + 0.1))
    level.box("Stop", (30, 40), (3, 6))
    level.box("Stop", (20, 40), (6, 9))
    for y in (1, 4, 7):
        level.target(str(y), (1, y, 0))
    level.options = SIGHTLINES
    lengths = [line.length for line in level.bake().answers["sightlines"]]
    assert lengths == pytest.approx([math.hypot(length - 0.6, 2.25) for length in (40, 30, 20)], rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_longest_line_is_within_two_percent_of_a_dense_search(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(20 * seed)).floor((-12, 12), (-12, 12))
    for number in range(60):
        matrix = turned(random.uniform(0, 180), (*random.uniform(-12, 12, 2), 0))
        level.box(f"Wall {number}", (-1.6, 1.6), (-0.2, 0.2), matrix=matrix)
    level.options = SIGHTLINES
    result = level.bake()
    corners = result.playable.vertices[result.playable.triangles[result.playable.playable]]
    eyes = np.unique(np.linspace(corners, corners[:, [1, 2, 0]], 6).reshape(-1, 3).round(3), axis=0)
    eyes[:, 2] += 1.6
    one, other = random.integers(len(eyes), size=(2, 1_500_000))
    longer = np.linalg.norm(eyes[one] - eyes[other], axis=1) > result.answers["sightlines"][0].length * 1.02
    assert (result.queries.cast(eyes[one[longer]], eyes[other[longer]])[0] < 1).all()
    starts, ends = (np.array([getattr(line, end) for line in result.answers["sightlines"]]) for end in ("start", "end"))
    assert result.queries.cast(starts, ends)[0].tolist() == [1] * 10
    assert longer.sum() > 1000


@pytest.mark.parametrize("way", [1, -1])
def test_a_sightline_runs_through_a_one_sided_face_from_behind(level, way):
    level.floor((-1.5, 1.5), (-25, 25))
    corners = [(-3, 0, -1), (3, 0, -1), (3, 0, 4), (-3, 0, 4)]
    level.mesh("Mirror", corners, [(0, 1, 2, 3)[::way]], one_sided=True, blocks_movement=False)
    assert not level.verdict("max_sightline", limit=49).passed
