"""The helpers that sort or index whole numbers, against plain references."""

import numpy as np
import pytest

from addon.core.arrays import distinct, row_numbers, sorting_order
from addon.core.navigation.box_index import BoxIndex
from addon.core.navigation.player.islands import IslandGraph
from addon.core.navigation.stitching import twins

pytestmark = pytest.mark.one_blender


@pytest.mark.parametrize("bits", [1, 15, 16, 31, 40, 47, 62])
@pytest.mark.parametrize("count", [0, 1, 2000])
def test_keys_and_rows_sort_as_numpy_sorts_them(bits, count):
    random = np.random.default_rng(bits)
    rows = random.choice(random.integers(-(2**bits), 2**bits, 12), (count, 3))
    assert np.array_equal(sorting_order(rows[:, 0]), np.argsort(rows[:, 0], kind="stable"))
    assert np.array_equal(distinct(rows[:, 0]), np.unique(rows[:, 0]))
    numbers = {row: number for number, row in enumerate(sorted(set(map(tuple, rows.tolist()))))}
    assert row_numbers(list(rows.T)).tolist() == [numbers[tuple(row)] for row in rows.tolist()]


@pytest.mark.parametrize("seed", range(4))
def test_a_box_index_finds_each_box_that_holds_a_point_once(seed):
    random = np.random.default_rng(seed)
    low = random.uniform(-20, 20, (400, 2)) + 1e6 * (random.random((400, 1)) < 0.02)
    high = low + 10 ** random.uniform(-3, 1.5, (400, 2))
    points = np.concatenate([random.uniform(-60, 60, (500, 2)), low, high])
    holds = ((points[:, None] >= low) & (points[:, None] <= high)).all(axis=2)
    assert sorted(np.column_stack(BoxIndex(low, high).pairs(points)).tolist()) == np.argwhere(holds).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_twins_are_the_first_sides_each_way_along_an_edge(seed):
    triangles = np.random.default_rng(seed).integers(30, size=(300, 3))
    sides = [(corners[at], corners[at - 2]) for corners in triangles.tolist() for at in range(3)]
    first = {side: sides.index(side) for side in sides}
    expected = [first.get(side[::-1], -1) if first[side] == number else -1 for number, side in enumerate(sides)]
    assert twins(triangles).tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_islands_lead_where_their_ways_do(seed):
    pairs = np.random.default_rng(seed).integers(30, size=(30, 2))
    pairs = np.concatenate([pairs, pairs[:8, ::-1]])
    leads = np.eye(30, dtype=bool)
    leads[tuple(pairs.T)] = True
    leads, graph = np.linalg.matrix_power(leads, 30), IslandGraph(30, pairs)
    for island in range(30):
        assert np.array_equal(graph.reached_from(np.array([island])), leads[island])
        assert np.array_equal(graph.leading_to(np.array([island])), leads[:, island])
    assert np.array_equal(*graph.groups[pairs[:8].T])
