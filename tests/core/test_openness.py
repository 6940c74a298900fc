"""The openness map: its values, its one scale, and the rough map that comes before it."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.analyses import floor_patches
from addon.core.arrays import raised
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions
from addon.core.stages import STAGES
from addon.rays.backend import blender_backend
from addon.report.floor_maps import floor_map_of
from support.sketch import Sketch, scatter_boxes, turned


def mapped(level, baker=None, on_progress=None):
    level.options = BakeOptions(exposure=False)
    work = (baker or Baker(blender_backend())).bake(level.snapshot(), STAGES.keys() - {"rough_openness", "openness"})
    return finish(work, on_progress)


def by_place(result):
    found = result.answers["openness"]
    return dict(zip(map(tuple, found.grid.points[:, :2].tolist()), found.visible_area, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_rays_to_random_places_all_over_the_floor(seed):
    random, level = np.random.default_rng(seed), Sketch(turned(31 * seed, (seed * 50.3, 0, seed))).floor()
    scatter_boxes(level, random, 12, reach=7)
    level.box("Wall", (-5.2, -5), (-8, 6), (0, 6))
    level.box("Gallery", (-10, 10), (6, 10), (2.6, 2.8))
    level.target("Up", (0, 8, 2.8))
    level.target("Down", (9, -9, 0))
    result = mapped(level)
    floor, found = result.playable, result.answers["openness"]
    corners = floor.vertices[floor.triangles[floor.playable & ~floor.low & ~floor.perch]]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    chosen = corners[random.choice(len(areas), 2000, p=areas / areas.sum())]
    eyes = raised(np.einsum("nk,nkd->nd", random.dirichlet((1, 1, 1), len(chosen)), chosen), 1.6)
    squares = random.choice(len(found.visible_area), 80, replace=False)
    starts = raised(found.grid.points[squares], 1.6).repeat(len(eyes), 0)
    clear = result.queries.cast(starts, np.tile(eyes, (len(squares), 1)))[0].reshape(len(squares), -1) == 1
    expected = clear.mean(axis=1) * areas.sum()
    errors = abs(found.visible_area[squares] / expected - 1)
    assert np.median(errors) < 0.05 and np.quantile(errors, 0.9) < 0.15
    assert expected.max() > 2 * expected.min()


def hall_and_annex(pose=None):
    """Two rooms with a doorway between them, and behind a wall a third that sees neither."""
    level = Sketch(pose).floor((-12, 12), (-4, 12))
    level.box("Wall", (-12, 12), (4, 4.2))
    for y in ((-4, -1.5), (1.5, 4)):
        level.box("Jamb", (-0.1, 0.1), y)
    level.box("Pillar", (3, 4), (7, 8))
    for number, at in enumerate([(-9, 0, 0), (9, 0, 0), (0, 9, 0)]):
        level.target(str(number), at)
    return level


@pytest.mark.parametrize("pose", [None, turned(37, (120.3, -45.1, 8))], ids=["square", "turned"])
def test_closing_a_lane_shows_as_less_open_floor_there_and_nowhere_else(pose):
    level = hall_and_annex(pose)
    before = mapped(level)
    level.box("Plug", (-0.1, 0.1), (-1.5, 1.5))
    after = mapped(level)
    old, new = by_place(before), by_place(after)
    own = {place: level.own((*place, level.pose[2, 3])) for place in new}
    assert all(new[place] == old[place] for place, (_, y, _) in own.items() if y > 4)
    assert all(new[place] < 0.8 * old[place] for place, (_, y, _) in own.items() if abs(y) < 1 and place in old)
    maps = [floor_map_of(result, "openness") for result in (before, after)]
    old_bands, new_bands = (dict(zip(each.legend, each.areas, strict=True)) for each in maps)
    band = next(band for band in old_bands if band.label == "Sees 50–100 m²")
    assert new_bands[band] > old_bands[band] + 100


def test_a_box_that_takes_some_area_does_not_change_the_size_of_the_squares(monkeypatch):
    level = hall_and_annex()
    area = mapped(level).playable.area
    monkeypatch.setattr(floor_patches, "MOST_CELLS", (area - 1) / 4)
    before = mapped(level)
    level.box("Crate", (5, 6), (0, 1))
    after = mapped(level)
    assert after.playable.area < area - 1
    old, new = by_place(before), by_place(after)
    assert [new[place] for place in old if place[1] > 4] == [old[place] for place in old if place[1] > 4]


def test_a_rough_map_is_shown_until_the_fine_one_of_the_same_level_is_ready():
    level, baker, partials = hall_and_annex(), Baker(blender_backend()), {}

    def sizes_shown(earlier):
        """As in the viewport, where a pending stage keeps its earlier answer."""
        result = mapped(level, baker, lambda step: step.partial and partials.update({step.stage: step.partial}))
        rough = replace(partials["rough_openness"], answers={**earlier, **partials["rough_openness"].answers})
        return [floor_map_of(each, "openness").grid.sizes[0] for each in (rough, result)], result.answers

    sizes, answers = sizes_shown({})
    assert sizes == [2, 0.5]
    level.target("0", (-8, 0, 0))
    assert sizes_shown(answers)[0] == [0.5, 0.5]
    level.box("Crate", (5, 6), (0, 1))
    assert sizes_shown(answers)[0] == [2, 0.5]
