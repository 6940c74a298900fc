"""The navmesh for an engine."""

import numpy as np
import pytest
from engine.exporting import export
from scene.building import key
from scene.reading import read_file

from addon import bake
from addon.core.navigation.mesh import NavMesh
from addon.core.progress import finish
from addon.engine.short_edges import without_short_edges
from support.variants import first_everywhere


def shortest_edge(mesh):
    return abs(mesh.corners - mesh.corners[:, [1, 2, 0]]).max(axis=2).min()


def holes(mesh):
    edges = (len(mesh.twin) + len(mesh.walls)) // 2
    return mesh.islands.max() + 1 - (len(mesh.vertices) - edges + len(mesh.triangles))


@pytest.mark.parametrize("seed", first_everywhere(range(3)))
def test_no_edge_is_shorter_than_godots_cell_and_every_way_is_kept(stage, seed):
    random = np.random.default_rng(seed)
    stage.floor(16)
    for _ in range(30):
        size = random.uniform((0.1, 0.1, 0.1), (3, 1, 2))
        box = stage.box("Box", (0, 0, 0), size)
        box.location.xy, box.rotation_euler = (
            random.uniform(-7, 7, 2),
            (0, random.uniform(0, 0.3), random.uniform(0, 3)),
        )
    baked = bake()._findings.result.navmesh
    before = NavMesh(baked.vertices, baked.triangles, authored=False)
    after = NavMesh(*finish(without_short_edges(baked.vertices, baked.triangles)), authored=False)
    assert shortest_edge(before) < 0.1 and shortest_edge(after) > 0.25
    assert after.areas.min() > 0 and after.areas.sum() == pytest.approx(before.areas.sum(), rel=0.03)
    assert (after.islands.max(), holes(after)) == (before.islands.max(), holes(before))


def test_it_leads_through_a_door_that_is_shut_at_first_but_not_through_a_fence_that_sways(stage):
    stage.floor(12)
    for name, y, rise in (("Door", -2, 3), ("Fence", 2, 0.1)):
        key(stage.box(name, (-6, y, 0), (6, y + 0.1, 2)), "location", {1: (0, y, 1), 5: (0, y, 1 + rise)})
    config = stage.folder / "use.toml"
    config.write_text('[[geometry]]\nname = "*-navmesh"\nrole = "navmesh"')
    (part,) = read_file(export(stage.save(), frames=range(1, 6)), config=config).navmesh_parts
    mesh = NavMesh(part.mesh.vertices.astype(float), part.mesh.triangles, authored=True)
    largest = mesh.corners[mesh.islands == 0][..., 1]
    assert largest.min() < -5 and 1 < largest.max() < 2
