"""Head-only angles."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from addon.core.arrays import lengths, raised
from addon.core.snapshot import Agent, Cone, Mesh
from support.sketch import NO_MAPS, Sketch, turned

ALL_ROUND = Cone(range=100, angle=360)


def open_yard(pose=None):
    sketch = Sketch(pose).floor()
    sketch.options, sketch.agent = replace(NO_MAPS, angles=10), Agent(jump=0, leap=0)
    sketch.target("Player", (9, 9, 0))
    return sketch


def angles_of(sketch):
    return sketch.bake().answers["angles"]


def shares(sketch, eyes):
    """How much of a standing target under each eye is seen from each other, by the detections."""
    sketch.options = NO_MAPS
    for number, feet in enumerate(sketch.own(raised(np.array(eyes), -1.6))):
        sketch.observer(ALL_ROUND, name=str(number), at=feet)
        sketch.target(str(number), feet)
    seen = np.zeros((len(eyes), len(eyes)))
    for row in sketch.bake().detections():
        if row.target != "Player":
            seen[int(row.observer), int(row.target)] = row.visibility
    return seen


def test_only_cover_between_the_shoulders_and_the_eye_makes_an_angle_on_level_ground():
    sketch = open_yard()
    for x, (name, height) in zip((-8, -2, 4), {"Bench": 1.2, "Parapet": 1.5, "Wall": 1.8}.items(), strict=True):
        sketch.box(name, (x, x + 3), (-6.1, -5.9), (0, height))
    assert [angle.blocker for angle in angles_of(sketch)] == ["Parapet"]
    sketch.options = NO_MAPS
    assert angles_of(sketch) == ()


def test_a_piece_of_cover_is_not_an_object():
    joined, modular = open_yard(), open_yard()
    pieces = [joined.box("", (x, x + 2), (-6.1, -5.9), (0, 1.5), into=[]) for x in (-7, -1, 5)]
    vertices = np.concatenate([piece.mesh.vertices for piece in pieces])
    triangles = np.concatenate([piece.mesh.triangles + 8 * number for number, piece in enumerate(pieces)])
    joined.parts.append(replace(pieces[0], name="Level", mesh=Mesh(vertices, triangles)))
    for x in range(-8, 8, 2):
        modular.box(f"Module {x}", (x, x + 2), (-6.1, -5.9), (0, 1.5))
    found = angles_of(joined)
    assert [angle.blocker for angle in found] == ["Level"] * 3
    assert len(angles_of(modular)) == 1
    joined.options = replace(NO_MAPS, angles=2)
    assert angles_of(joined) == found[:2]


def test_each_window_of_a_wall_is_a_piece():
    sketch = open_yard()
    sketch.box("Sill", (-10, 10), (-6.1, -5.9), (0, 1.5))
    for x in ((-10, -5), (-4, 4), (5, 10)):
        sketch.box(f"Pier {x}", x, (-6.1, -5.9), (1.5, 3))
    sketch.target("Player", (0, -8, 0))
    sketch.zone("Yard", (0, 1), (0, 1))
    assert [angle.blocker for angle in angles_of(sketch)] == ["Sill"] * 2


def test_the_edge_of_a_terrace_is_cover():
    sketch = open_yard()
    sketch.box("Terrace", (-10, 10), (-10, -3), (0, 3))
    sketch.zone("Top", (0, 1), (-6, -5), (3, 5))
    sketch.box("Low wall", (-3, 3), (-3.2, -3), (3, 4.2))
    assert (found := angles_of(sketch))[0].blocker == "Low wall"
    assert (found[0].start[2], found[0].end[2]) == pytest.approx((4.6, 1.6), abs=0.001)


@pytest.mark.parametrize("seed", range(3))
def test_angles_agree_with_the_detections_between_all_pairs_of_places(seed):
    random = np.random.default_rng(seed)
    sketch = open_yard(turned(random.uniform(0, 90), (120, -45, 8)))
    for number, (x, y) in enumerate(product((-5, 5), repeat=2)):
        matrix = turned(random.uniform(0, 180), (x + random.uniform(-1, 1), y + random.uniform(-1, 1), 0))
        sketch.box(f"Box {number}", (-1.5, 1.5), (-0.2, 0.2), (0, (1.5, 1.45, 1.55, 3)[number]), matrix=matrix)
    result = sketch.bake()
    found, floor = result.answers["angles"], result.answers["overlooks"].grid.points
    assert sorted(angle.blocker for angle in found) == ["Box 0", "Box 1", "Box 2"]
    assert [angle.length for angle in found] == sorted((angle.length for angle in found), reverse=True)
    eyes = [end for angle in found for end in (angle.start, angle.end)]
    eyes = np.concatenate([eyes, raised(floor[random.choice(len(floor), 150, replace=False)], 1.6)])
    seen = shares(sketch, eyes)
    holds = (seen >= 0.5) & (seen.T > 0) & (seen.T < 0.2)
    assert all(holds[at, at + 1] for at in range(0, 2 * len(found), 2))
    others = lengths(eyes[:, None] - eyes)[6:, 6:][holds[6:, 6:]]
    assert found[0].length >= others.max() * 0.98
