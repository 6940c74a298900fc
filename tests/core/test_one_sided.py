"""Faces that block sight only from their front."""

from dataclasses import replace

import numpy as np
import pytest
from core.test_rays import sight_of

from addon.core.geometry.collision import Collision
from addon.core.geometry.raycast import CasterStore
from addon.core.geometry.store import GeometryStore
from addon.core.geometry.triangles import flatten, normals
from addon.core.snapshot import Cone
from addon.rays.backend import blender_backend
from support.sketch import Sketch, detected, turned

both_casters = pytest.mark.parametrize("caster", ["embree", "bvhtree"])


def card(level, name, y, x=(-10, 10), facing=-1, **more):
    """An upright face whose front looks along `facing` Y."""
    corners = [(x[0], y, 0), (x[1], y, 0), (x[1], y, 3), (x[0], y, 3)]
    return level.mesh(name, corners, [(0, 1, 2, 3)[::-facing]], one_sided=True, **more)


def plain_distances(starts, ends, corners):
    """Metres to the first front face, by testing every triangle; and whether the ray passes near an edge."""
    normal, rays = normals(corners), ends - starts
    closing = rays @ normal.T
    share = ((corners[:, 0] * normal).sum(axis=1) - starts @ normal.T) / closing
    points = starts[:, None] + rays[:, None] * share[..., None]
    inward = np.cross(normal[:, None], np.roll(corners, -1, axis=1) - corners)
    inward /= np.linalg.norm(inward, axis=2, keepdims=True)
    depth = ((points[:, :, None] - corners) * inward).sum(axis=3).min(axis=2)
    length = np.linalg.norm(rays, axis=1, keepdims=True)
    depth = np.minimum(depth, np.minimum(share, 1 - share) * length)
    return np.where((depth > 0) & (closing < 0), share * length, length).min(axis=1), (abs(depth) < 0.004).any(axis=1)


@both_casters
@pytest.mark.parametrize("seed", range(3))
def test_hits_agree_with_testing_every_triangle(caster, seed, monkeypatch):
    random, level = np.random.default_rng(seed), Sketch(turned(37, (120, -45, 8)))
    for number in range(40):
        corners = random.uniform(-3, 3, 3) + random.normal(0, 1.5, (3, 3))
        faces = [(0, 1, 2), (2, 1, 0)][: 1 + (number % 4 == 0)]
        level.mesh(f"{number}", corners, faces, matrix=np.diag([random.choice([-1, 1]), 1, 1, 1]), one_sided=True)
    starts, ends = random.uniform(-5, 5, (2, 1500, 3)) + level.pose[:3, 3]
    expected, doubtful = plain_distances(starts, ends, flatten(level.parts).corners)
    sight = sight_of(level.parts, caster, monkeypatch)
    hits = sight.first_hit(starts, ends)
    assert 0.3 < hits.found.mean() < 0.9
    assert hits.distance[~doubtful] == pytest.approx(expected[~doubtful], abs=1e-3)
    assert sight.blocked(starts, ends).tolist() == hits.found.tolist()
    assert sight.backwards().blocked(ends, starts)[~doubtful].tolist() == hits.found[~doubtful].tolist()


@both_casters
@pytest.mark.parametrize("gap", [0, 1e-5, 5e-4, 2e-3, 0.5])
def test_no_ray_slips_through_a_seam_or_behind_a_back_face(caster, gap, monkeypatch):
    level, random = Sketch(turned(23, (40_000, -3000, 20))), np.random.default_rng(0)
    card(level, "Left", 0, (-9, 0))
    card(level, "Right", 0, (0, 9))
    card(level, "Back", -gap, facing=1)
    card(level, "Across", 0, facing=1, matrix=turned(10))
    seam = np.array([level.world((0, 0, z)) for z in random.uniform(0.2, 2.8, 2000)])
    offsets = random.uniform((-2, 1, -2), (2, 9, 2), seam.shape) @ level.pose[:3, :3].T
    assert sight_of(level.parts, caster, monkeypatch).blocked(seam - offsets, seam + offsets).all()


def test_a_mirrored_copy_keeps_its_front_and_a_row_of_backs_hides_nothing(yard):
    card(yard, "Mirrored", 2, matrix=np.diag([-1.0, 1, 1, 1]))
    for y in (3, 3.001, 4):
        card(yard, "More", y)
    yard.observer(Cone(range=9))
    yard.observer(Cone(range=9), name="Behind", at=(0, 6, 0), facing=(0, -1, 0))
    yard.target("North", (1, 2.5, 0))
    yard.target("South", (0, 1, 0))
    found = {(row.observer, row.target): row.blocker for row in yard.bake().detections() if not row.detected}
    assert found == {("Guard", "North"): "Mirrored"}


def test_it_is_a_wall_to_walkers_from_both_sides(yard):
    card(yard, "Mirror", 2, (-11, 11))
    ends = (0, 0, 0), (0, 5, 0)
    assert [yard.walk(*ends).status, yard.walk(*ends[::-1]).status] == ["unreachable"] * 2


def test_a_shoulder_through_its_back_is_not_seen(yard):
    card(yard, "Mirror", 0)
    yard.observer(Cone(range=12), at=(-9, -0.4, 0), facing=(1, 0, 0))
    yard.target("leaning", (0, 0.1, 0))
    assert detected(yard.bake()) == set()


def test_an_edit_leaves_the_face_that_was_back_to_back_with_a_removed_one(yard):
    for number in range(9):
        yard.box(f"Far {number}", (50, 51), (number, number + 1))
    front = card(yard, "Front", 2)
    yard.parts += [replace(front, name="Twin"), card(yard, "Back", 2, facing=1, into=[])]
    store = GeometryStore.of(yard.parts).edited([part for part in yard.parts if part.name not in ("Front", "Back")])
    sight = Collision(store, CasterStore(blender_backend())).sight
    ends = np.array([yard.world((0, 0, 1)), yard.world((0, 5, 1))])
    assert not store.present.all()
    assert sight.first_hit(ends, ends[::-1]).names().tolist() == ["Twin", None]


def test_a_level_without_any_builds_one_caster(yard):
    built = []
    backend = blender_backend()
    casters = CasterStore(replace(backend, build_caster=lambda own: built.append(own) or backend.build_caster(own)))
    collision = Collision(GeometryStore.of(yard.parts), casters)
    for scene in (collision.sight, collision.movement, collision.walls):
        assert scene.backwards() is scene
    assert len(built) == 1
