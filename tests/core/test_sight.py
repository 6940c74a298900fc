"""Cones, strips, bodies and line of sight."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon.core.geometry.triangles import flatten
from addon.core.senses.bodies import STANCES
from addon.core.senses.shapes import inside, may_touch
from addon.core.senses.sight_outline import sight_outline
from addon.core.snapshot import Cone, Strip
from support.sketch import Sketch, detected, rows, scatter_boxes

cones = st.builds(
    Cone,
    range=st.floats(1, 20),
    angle=st.floats(1, 360),
    near=st.floats(0, 1),
    vertical_angle=st.just(0) | st.floats(1, 180),
)
strips = st.builds(
    Strip,
    range=st.floats(1, 20),
    width=st.floats(0.1, 9),
    height=st.floats(0.1, 9),
    shape=st.sampled_from(["box", "round"]),
)


def plainly_inside(offset, sense):
    right, ahead, up = offset
    if isinstance(sense, Strip):
        across = math.hypot(right, up) <= sense.width / 2 if sense.shape == "round" else abs(up) <= sense.height / 2
        return 0 <= ahead <= sense.range and abs(right) <= sense.width / 2 and across
    distance = math.hypot(*offset)
    if sense.vertical_angle:
        angles = (math.atan2(abs(right), ahead), sense.angle), (math.asin(abs(up) / distance), sense.vertical_angle)
    else:
        angles = ((math.acos(ahead / distance), sense.angle),)
    return sense.near <= distance <= sense.range and all(2 * math.degrees(angle) <= full for angle, full in angles)


def crosses(start, end, corners):
    """Whether a segment meets any triangle: it must end on both sides of the plane, and pass inside all three sides."""

    def volume(a, b, c, d):
        return np.sign((np.cross(b - a, c - a) * (d - a)).sum(axis=-1))

    a, b, c = corners.swapaxes(0, 1)
    sides = volume(start, end, a, b) + volume(start, end, b, c) + volume(start, end, c, a)
    return bool(((volume(a, b, c, start) != volume(a, b, c, end)) & (abs(sides) == 3)).any())


@given(cones | strips)
def test_shapes_agree_with_trigonometry(sense):
    offsets = np.random.default_rng(0).normal(0, 6, (150, 3))
    assert inside(offsets, sense).tolist() == [plainly_inside(offset, sense) for offset in offsets]


@given(cones | strips)
def test_the_cheap_test_never_drops_a_body_that_is_partly_inside(sense):
    random = np.random.default_rng(1)
    points = random.normal(0, 5, (2000, 3))
    shifts = random.normal(0, 0.6, points.shape)
    assert may_touch(points + shifts, np.linalg.norm(shifts, axis=1), sense)[inside(points, sense)].all()


@pytest.mark.parametrize("seed", range(4))
def test_visibility_agrees_with_testing_every_triangle(seed):
    random, level, cone = np.random.default_rng(seed), Sketch().floor(), Cone(range=11, angle=200)
    scatter_boxes(level, random, 10)
    level.observer(cone, at=(0, -9.5, 0))
    places = {f"{number:02}": np.array([*random.uniform(-9, 9, 2), 0]) for number in range(40)}
    for name, place in places.items():
        level.target(name, place, stance="crouch")
    corners, eye, found = flatten(level.parts).corners, np.array([0, -9.5, 1.6]), rows(level.bake())
    for name, place in places.items():
        right = np.cross(place - eye, (0, 0, 1))
        body = [
            (np.add(place, (0, 0, point.height)), right / np.linalg.norm(right) * point.side)
            for point in STANCES["crouch"]
        ]
        points = [spine + side for spine, side in body if not (side.any() and crosses(spine, spine + side, corners))]
        seen = [plainly_inside(point - eye, cone) and not crosses(eye, point, corners) for point in points]
        assert (found[name].visibility if name in found else 0) == pytest.approx(np.mean(seen)), name


@pytest.mark.parametrize("degrees", [5, 45, 90, 135, 180])
def test_the_edge_of_a_cone_is_inside(yard, degrees):
    yard.observer(Cone(range=5, angle=2 * degrees))
    angle = math.radians(degrees)
    yard.target("edge", (5 * math.sin(angle), 5 * math.cos(angle), 1.6), stance="point")
    assert detected(yard.bake()) == {"edge"}


def test_every_miss_has_its_reason(yard):
    yard.observer(Cone(range=9, min_visibility=0.8))
    yard.box("Wall", (-1, 1), (3, 3.2))
    yard.box("Crate", (2, 4), (4, 4.5), (0, 1.2))
    for name, at in {"open": (-4, 6), "walled": (0, 6), "covered": (3, 5), "behind": (0, -3), "far": (0, 9.9)}.items():
        yard.target(name, (*at, 0))
    assert {name: (row.reason, row.blocker) for name, row in rows(yard.bake()).items()} == {
        "open": ("detected", None),
        "walled": ("occluded", "Wall"),
        "covered": ("too_little_visible", "Crate"),
        "behind": ("out_of_shape", None),
    }


def test_a_shoulder_through_a_wall_is_not_seen(yard):
    yard.observer(Cone(range=12), at=(0.4, -9, 0))
    yard.box("Wall", (-0.02, 0.02), (-10, 10))
    yard.target("leaning", (-0.1, 0, 0))
    assert detected(yard.bake()) == set()


def test_a_head_through_a_ceiling_is_not_seen_from_upstairs(yard):
    yard.box("Deck", (-10, 10), (-10, 10), (1.3, 1.4))
    yard.observer(Cone(range=12), at=(0, -5, 1.4))
    yard.target("below", (0, 0, 0))
    assert detected(yard.bake()) == set()


def test_a_strip_sees_its_far_corner_beyond_its_range(yard):
    yard.observer(Strip(range=5, width=8))
    yard.target("corner", (3.9, 4.9, 1.6), stance="point")
    assert rows(yard.bake())["corner"].distance == pytest.approx(math.hypot(3.9, 4.9))


def test_body_rays_say_where_each_line_stops(yard):
    yard.observer(Cone(range=9))
    yard.box("Crate", (-1, 1), (4, 4.5), (0, 1.2))
    yard.target("Player", (0, 5, 0))
    result = yard.bake()
    (observer,), (target,) = result.snapshot.observers, result.snapshot.targets
    rays = {ray.name: ray for ray in result.queries.body_rays(observer, observer.senses[0], target)}
    assert (rays["head"].state, rays["feet"].state, rays["feet"].blocker) == ("clear", "blocked", "Crate")
    assert yard.own(rays["feet"].hit) == pytest.approx((0, 4, 0.4), abs=1e-3)


def test_the_outline_on_the_map_stops_at_a_wall(yard):
    yard.observer(Cone(range=9))
    yard.box("Wall", (-10, 0), (3, 3.2))
    result = yard.bake()
    (observer,) = result.snapshot.observers
    x, y, _ = yard.own(sight_outline(observer, observer.senses[0], result.queries)).T
    assert y[x < -0.01].max() == pytest.approx(3, abs=0.01)
    assert np.hypot(x, y)[x > 0.01] == pytest.approx(9)


def test_misplaced_markers_are_warned_of(yard):
    yard.box("Pillar", (4, 5), (4, 5))
    yard.observer(name="Blind")
    yard.observer(Cone(range=5), name="Buried", at=(4.5, 4.5, 0))
    yard.observer(Cone(range=5), name="Camera", at=(0, 0, 5), eye_height=0)
    yard.target("Adrift", (0, 15, 0))
    yard.target("Lamp", (0, 0, 6), stance="point")
    assert {(notice.code, notice.object) for notice in yard.bake().warnings} == {
        ("no_senses", "Blind"),
        ("eye_inside_geometry", "Buried"),
        ("off_navmesh", "Buried"),
        ("off_navmesh", "Adrift"),
    }
