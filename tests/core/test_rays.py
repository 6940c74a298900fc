"""The two ray casters."""

import numpy as np
import pytest

from addon.core.errors import SightlineError
from addon.core.geometry.collision import Collision
from addon.core.geometry.raycast import CasterStore
from addon.core.geometry.store import GeometryStore
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned


def sight_of(parts, caster, monkeypatch):
    if caster == "embree":
        pytest.importorskip("embreex")
    monkeypatch.setenv("SIGHTLINE_CASTER", caster)
    return Collision(GeometryStore.of(parts), CasterStore(blender_backend())).sight


def test_both_casters_give_the_same_hits(level, monkeypatch):
    random = np.random.default_rng(0)
    scatter_boxes(level, random, 30)
    starts, ends = (
        np.array([level.world(p) for p in random.uniform((-9, -9, 1.2), (9, 9, 3.5), (5000, 3))]) for _ in "se"
    )
    embree, tree = (
        sight_of(level.parts, caster, monkeypatch).first_hit(starts, ends) for caster in ("embree", "bvhtree")
    )
    assert 0.2 < embree.found.mean() < 0.9
    assert embree.names().tolist() == tree.names().tolist()
    assert embree.distance == pytest.approx(tree.distance, abs=2e-3)


@pytest.mark.parametrize("caster", ["embree", "bvhtree"])
@pytest.mark.parametrize("shift", [(0, 0, 0), (40_000, -3000, 20)])
def test_no_ray_slips_through_a_seam(caster, shift, monkeypatch):
    level, random = Sketch(turned(23, shift)), np.random.default_rng(0)
    level.mesh("Left", [(-2, 0, 0), (0, 0, 0), (0, 0, 3), (-2, 0, 3)], [(0, 1, 2, 3)])
    for low, high in ((0, 1.3), (1.3, 3)):
        level.mesh("Right", [(0, 0, low), (2, 0, low), (2, 0, high), (0, 0, high)], [(0, 1, 2, 3)])
    seam = np.array([level.world((0, 0, z)) for z in (1.3, *random.uniform(0.2, 2.8, 99))]).repeat(100, axis=0)
    offsets = random.uniform((-5, 1, -5), (5, 9, 5), seam.shape) @ level.pose[:3, :3].T
    assert sight_of(level.parts, caster, monkeypatch).blocked(seam - offsets, seam + offsets).all()


def test_rays_that_run_together_are_blocked_as_scattered_ones_are(level, monkeypatch):
    random = np.random.default_rng(3)
    for x, z in np.ndindex(8, 3):
        if (x + z) % 4:
            level.box("Brick", (x - 4, x - 3), (6, 6.3), (z, z + 1))
    sight, eye = sight_of(level.parts, "embree", monkeypatch), np.array(level.world((0.3, 0, 1.6)))
    # Every 16th is aimed at a seam.
    ends = np.array([level.world((x / 16 - 4, 6, z / 16)) for z, x in np.ndindex(48, 128)])
    ends, order = 2 * ends - eye, random.permutation(len(ends))
    together = sight.blocked(eye, ends)
    assert 0.5 < together.mean() < 0.95
    assert (together[order] == sight.blocked(eye, ends[order])).all()


@pytest.mark.parametrize("caster", ["embree", "bvhtree"])
def test_a_point_on_a_surface_is_not_hidden_by_it(yard, caster, monkeypatch):
    points = np.array([yard.world((x, 3, 0)) for x in np.linspace(-9, 9, 200)])
    assert not sight_of(yard.parts, caster, monkeypatch).blocked(np.array(yard.world((0, 0, 1.6))), points).any()


def test_an_unknown_caster_is_refused(monkeypatch):
    monkeypatch.setenv("SIGHTLINE_CASTER", "optix")
    with pytest.raises(SightlineError, match="optix"):
        blender_backend()
