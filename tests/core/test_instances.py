"""Meshes that stay instances give the answers of the same meshes flattened."""

import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from addon.core.arrays import overlapping
from addon.core.bake import Baker
from addon.core.geometry.batch import PartBatch
from addon.core.geometry.blocker_edges import triangles_between
from addon.core.geometry.collision import Collision
from addon.core.geometry.mesh_shells import OPEN, OUTWARD, shells_of_meshes
from addon.core.geometry.raycast import CasterStore
from addon.core.geometry.shells import shells_of
from addon.core.geometry.store import GeometryStore
from addon.core.geometry.triangles import bounds, flatten
from addon.core.navigation.enclosures.interior import Interior
from addon.core.progress import finish
from addon.core.snapshot import Cone, Mesh, Part, Surface
from addon.rays.backend import blender_backend
from support.sketch import Sketch, turned

# Radius and height: a trunk, and a crown with a flat top at 6 m.
TREE = (0, -0.5), (0.3, -0.5), (0.3, 3.5), (1.5, 4.5), (1.5, 5.5), (1.2, 6), (0, 6)


def lathe(profile, sides=32):
    """A closed mesh round the Z axis."""
    turns = np.arange(sides) * 2 * np.pi / sides
    vertices = np.array([(r * np.cos(turn), r * np.sin(turn), z) for r, z in profile for turn in turns]) + 0.0
    here = np.arange((len(profile) - 1) * sides)
    ahead = here - here % sides + (here + 1) % sides
    triangles = np.concatenate([np.c_[here, ahead, ahead + sides], np.c_[here, ahead + sides, here + sides]])
    return Mesh(vertices, triangles[[len(np.unique(vertices[own], axis=0)) == 3 for own in triangles]])


def joined(*meshes):
    offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    triangles = [mesh.triangles + offset for mesh, offset in zip(meshes, offsets, strict=False)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles))


def any_matrices(random, count):
    """Turned, mirrored, stretched and sheared, and one scaled flat."""
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = np.linalg.qr(random.normal(size=(count, 3, 3)))[0] * random.uniform(-1.2, 1.2, (count, 1, 3))
    matrices[::3, 0] += matrices[::3, 1]
    matrices[0, :3, 2] = 0
    matrices[:, :3, 3] = random.uniform(-9, 9, (count, 3)) + np.array([3000, -200, 0])
    return matrices


@pytest.fixture
def instancing(monkeypatch):
    """Within it, any repeated mesh of 100 triangles stays an instance, and is left out where it is out of reach."""

    @contextmanager
    def within():
        with monkeypatch.context() as patch:
            patch.setattr("addon.core.geometry.instancing.MOST_FLATTENED", 100)
            patch.setattr("addon.core.geometry.instancing.LEAST_SAVED", 100)
            patch.setattr("addon.core.navigation.enclosures.overhead.LEAST_TRIANGLES", 1)
            yield

    return within


@pytest.fixture(params=["embree", "bvhtree"])
def collision_of(request, monkeypatch):
    if request.param == "embree":
        pytest.importorskip("embreex")
    monkeypatch.setenv("SIGHTLINE_CASTER", request.param)
    return lambda store: Collision(store, CasterStore(blender_backend()))


def mixed_parts(random):
    tree, rock = lathe(TREE), lathe([(0, -1), (1, -0.5), (1, 0.5), (0, 1)])
    kinds = Surface(), Surface(blocks_sight=False), Surface(blocks_movement=False), Surface(one_sided=True)
    return [
        Part("Trees", tree, any_matrices(random, 25)),
        Part("Mixed", tree, any_matrices(random, 25), kinds, random.integers(4, size=len(tree.triangles))),
        *(Part(f"Rock {number}", rock, any_matrices(random, 2)[1:]) for number in range(20)),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_rays_hit_instances_as_they_hit_flattened_copies(seed, instancing, collision_of):
    random = np.random.default_rng(seed)
    parts = mixed_parts(random)
    starts, ends = random.uniform(-12, 12, (2, 3001, 3)) + np.array([3000, -200, 0])
    flat = collision_of(GeometryStore.of(parts))
    with instancing():
        kept = collision_of(GeometryStore.of(parts))
    assert kept.store.base.copies.instanced.all()
    assert not flat.store.base.copies.instanced.any()
    for scene in (lambda of: of.sight, lambda of: of.sight.backwards(), lambda of: of.movement):
        ours, theirs = scene(kept).first_hit(starts, ends), scene(flat).first_hit(starts, ends)
        assert 0.2 < theirs.found.mean() < 0.9
        assert (scene(kept).blocked(starts, ends) == ours.found).all()
        # A ray within a fraction of a millimetre of an edge may go either way.
        same = (ours.names() == theirs.names()) & (abs(ours.distance - theirs.distance) < 0.005)
        assert (~same).sum() <= 4
        assert (ours.corners() == theirs.corners()).all(axis=(1, 2)).mean() > 0.98
    # Rays that run together take another path through Embree.
    eye, fan = np.array([3000, -225, 0]), np.array([(2988 + x / 8, -188, z - 12) for z, x in np.ndindex(24, 192)])
    found = kept.sight.first_hit(eye, fan).found
    assert 0.2 < found.mean() < 0.95
    assert (kept.sight.blocked(eye, fan) == found).all()


@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (1.2, 1.2, 1.2), (300, 1, 0.02)])
def test_an_instance_of_any_scale_has_tight_seams_and_leaves_a_5_mm_slit_open(scale, instancing, collision_of):
    random, vertices = np.random.default_rng(0), []
    for x, z in (((-2, 0), (0, 3)), ((0, 2), (0, 1.3)), ((0, 2), (1.3, 3)), ((2.005, 3), (0, 3))):
        vertices += [(x[0], 0, z[0]), (x[1], 0, z[0]), (x[1], 0, z[1]), (x[0], 0, z[1])]
    quads = np.arange(16).reshape(4, 4)
    mesh = Mesh(np.array(vertices) / scale, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]))
    poses = np.array([turned(23, (300, 40 * number, 5)) for number in range(20)])
    with instancing():
        collision = collision_of(GeometryStore.of([Part("Wall", mesh, poses @ np.diag([*scale, 1]))]))
    assert collision.store.base.copies.instanced.all()

    def blocked(x, offsets):
        points = np.c_[np.full(4000, x), np.zeros(4000), np.r_[np.full(1000, 1.3), random.uniform(0.2, 2.8, 3000)]]
        starts, ends = ((points + way * offsets) @ poses[7, :3, :3].T + poses[7, :3, 3] for way in (-1, 1))
        return collision.sight.blocked(starts, ends)

    assert blocked(0, random.uniform((-5, 1, -5), (5, 9, 5), (4000, 3))).all()
    assert not blocked(2.0025, np.array([0, 3, 0])).any()


def test_removing_an_instance_leaves_the_one_that_coincides_with_it(instancing, collision_of):
    tree = lathe(TREE)
    parts = [Part(f"Tree {number}", tree, turned(0, (5 * (number // 2), 0, 0))[None]) for number in range(40)]
    starts = np.array([(0, -5, 1.0), (5, -5, 1), (10, -5, 1)])
    with instancing():
        store = GeometryStore.of(parts).edited([parts[0], *parts[3:4], *parts[6:]])
    assert not store.present.all()
    assert collision_of(store).sight.first_hit(starts, starts * (1, -1, 1)).names().tolist() == [
        "Tree 0",
        "Tree 3",
        None,
    ]


def test_a_forest_takes_the_memory_of_its_matrices(collision_of):
    matrices = np.array([turned(x * y, (8 * x, 8 * y, 0)) for x in range(150) for y in range(150)])
    parts = [Part("Forest", lathe(TREE, 200), matrices)]
    tracemalloc.start()
    collision = collision_of(GeometryStore.of(parts))
    blocked = collision.sight.blocked(np.array([(-4, 0, 1), (-4, 4, 1.0)]), np.array([(1300, 0, 1), (1300, 4, 1.0)]))
    between = triangles_between(np.array([(0, 0, 0.0)]), np.array([(9, 0, 2.0)]), collision.store)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert blocked.tolist() == [True, False]
    assert 0 < len(between) < 2 * len(parts[0].mesh.triangles)
    assert peak < 1500 * len(matrices)


@pytest.mark.one_blender
@pytest.mark.parametrize("seed", range(3))
def test_a_box_finds_the_triangles_that_a_plain_search_does(seed, monkeypatch):
    monkeypatch.setattr("addon.core.geometry.batch.AT_ONCE", 200)
    random = np.random.default_rng(seed)
    parts = mixed_parts(random)
    batch, soups = PartBatch(parts), [flatten([part]) for part in parts]
    corners = np.concatenate([soup.corners for soup in soups])
    low = random.uniform(-10, 0, 3) + np.array([3000, -200, 0])
    found = list(batch.within(low, low + 9, np.ones(len(parts), bool)))
    triangles = np.concatenate([own.triangles for own in found])
    assert len(found) > 1
    assert sorted(triangles) == np.flatnonzero(overlapping(*bounds(corners), low, low + 9)).tolist()
    assert (np.concatenate([own.corners for own in found]) == corners[triangles]).all()
    opaque = np.concatenate([soup.where(lambda surface: surface.blocks_sight) for soup in soups])
    assert (batch.where(lambda surface: surface.blocks_sight, triangles) == opaque[triangles]).all()


@pytest.mark.one_blender
def test_the_shells_of_instances_measure_as_flattened_ones_do():
    parts = mixed_parts(np.random.default_rng(0))
    parts.append(Part("Two", joined(lathe(TREE), lathe([(3, 0), (3, 1)])), parts[0].matrices))
    flat, kept = (shells_of(PartBatch(parts, frozenset(part.mesh.key for part in own))) for own in ((), parts))
    for column in ("low", "high", "volume", "facing", "count", "blocks_some", "blocks_movement", "blocks_sight"):
        assert np.allclose(getattr(kept, column), getattr(flat, column)), column
    solid = flat.blocks_movement & (flat.volume > 0.5)
    assert np.median(abs(kept.area / np.maximum(flat.area, 1e-9) - 1)[solid]) < 0.03
    assert np.median(abs(kept.width / np.maximum(flat.width, 1e-9) - 1)[solid]) < 0.03


@pytest.mark.one_blender
def test_the_leaves_and_berries_of_an_instanced_tree_count_together():
    leaves = [lathe([(2, 4 + at / 20), (2.1, 4 + at / 20)], 3) for at in range(30)]
    berries = [lathe([(0, 7 + at / 9), (0.1, 7.05 + at / 9), (0, 7.1 + at / 9)], 3) for at in range(30)]
    tree = joined(lathe(TREE), *leaves, *berries)
    shells = shells_of(PartBatch([Part("Trees", tree, np.array([turned(0), turned(9)]))], frozenset([tree.key])))
    first = shells.copy == 0
    assert sorted(zip(shells.facing[first], shells.count[first], shells.width[first] > 0, strict=True)) == [
        (OPEN, 180, False),
        (OUTWARD, 180, False),
        (OUTWARD, len(lathe(TREE).triangles), True),
    ]


@pytest.mark.one_blender
def test_a_dense_mesh_is_taken_in_batches_with_the_same_shells_and_inside(monkeypatch):
    random = np.random.default_rng(0)
    whole = joined(lathe(TREE), lathe([(3, 0), (3, 1), (4, 2)]), lathe([(0, 7), (1, 8), (0, 9)]))
    # Split into loose triangles, as an exporter may leave it.
    corners = whole.vertices[random.permutation(whole.triangles)].reshape(-1, 3)
    points = random.uniform((-2, -2, -1), (2, 2, 7), (500, 3))

    def measured():
        batch = PartBatch([Part("Prop", Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), turned(30)[None])])
        (shells,) = shells_of_meshes(batch.meshes)
        return shells.shell, shells.facing, *Interior(batch, shells.size.argmax()).chords(batch, points)

    plain = measured()
    assert sorted(plain[1]) == [OPEN, OUTWARD, OUTWARD]
    assert 0.05 < plain[2].mean() < 0.5
    monkeypatch.setattr("addon.core.geometry.mesh_shells.AT_ONCE", 50)
    monkeypatch.setattr("addon.core.navigation.enclosures.interior.MOST_HELD", 50)
    assert all(np.array_equal(one, other) for one, other in zip(plain, measured(), strict=True))


def wood():
    """Three trees whose tops are a leap apart, and two that stand alone."""
    level = Sketch(turned(37, (12.3, -4.1, 8)))
    level.floor((0, 24), (0, 14))
    spots = (6, 3), (10, 3), (14, 3), (4, 11.5), (21.5, 11.5)
    level.parts.append(Part("Trees", lathe(TREE), level.pose @ np.array([turned(9 * x, (x, y, 0)) for x, y in spots])))
    level.observer(Cone(range=30), at=(1, 1, 0))
    return level


def stairs(level):
    for step in range(6):
        level.box(f"Step {step}", (3, 4.2), (7.4 - step, 8.4 - step), (0, 0.9 * (step + 1)))


def instanced_steps(level):
    """A tree with a ledge every 0.9 m."""
    rings = [(3.8 - 0.5 * step, 0.9 * (step + up)) for step in range(6) for up in range(2)]
    cones = level.pose @ np.array([turned(0, (17.5, 3.5, 0)), turned(0, (17.5, 3.5, -0.01))])
    level.parts.append(Part("Steps", lathe([(0, 0), *rings, (0, 5.4)]), cones))


WAYS_UP = {
    "stairs": stairs,
    "instanced steps": instanced_steps,
    "marker": lambda level: level.target("Sniper", (6, 3, 6)),
    "link": lambda level: level.link((2, 3, 0), (6, 3, 6)),
    "zone": lambda level: level.zone("Nest", (5, 7), (2, 4), (5.5, 7)),
    "lift": lambda level: (
        level.moving_box("Lift", (3, 4.9), (2, 4), (-0.1, 0.05), lambda frame: (0, 0, 5.95 * (frame - 1))),
        setattr(level, "frames", 2),
    ),
}


def highest_playable(result):
    floor = result.playable
    return floor.vertices[floor.triangles[floor.playable], 2].max() - 8


@pytest.mark.one_blender
def test_tops_that_nothing_leads_to_are_not_baked_and_the_ground_stays_as_it_is(instancing):
    flat = wood().bake()
    with instancing():
        kept = wood().bake()
    assert flat.navmesh.vertices[:, 2].max() > 8 + 5.9
    assert kept.navmesh.vertices[:, 2].max() < 8 + 0.1
    assert kept.playable.area == pytest.approx(flat.playable.area, rel=1e-6)


@pytest.mark.one_blender
@pytest.mark.parametrize("way", WAYS_UP)
def test_tops_that_something_leads_to_are_playable(way, instancing):
    level = wood()
    WAYS_UP[way](level)
    flat = level.bake()
    with instancing():
        kept = level.bake()
    assert highest_playable(flat) > 5.9
    assert kept.playable.area == pytest.approx(flat.playable.area, rel=1e-6)


@pytest.mark.one_blender
def test_after_an_edit_that_leads_to_far_tops_the_navmesh_is_a_cold_bakes(instancing):
    level, baker = Sketch().floor((0, 80), (0, 6)), Baker(blender_backend())
    level.parts.append(Part("Trees", lathe(TREE), np.array([turned(0, (x, 3, 0)) for x in range(6, 80, 4)])))
    level.target("Player", (1, 1, 0))
    plain, areas = level.snapshot(), []
    level.box("Tower", (2, 4), (2, 4), (0, 6))
    level.target("Sniper", (3, 3, 6))
    with_tower = level.snapshot()
    level.target("Sniper", (6, 3, 6))
    with instancing():
        for snapshot in (plain, with_tower, plain, replace(level.snapshot(), parts=plain.parts), plain):
            warm, cold = (finish(each.bake(snapshot)) for each in (baker, Baker(blender_backend())))
            assert np.array_equal(warm.navmesh.vertices, cold.navmesh.vertices)
            areas.append(warm.playable.area)
    assert min(areas[1::2]) > max(areas[::2]) + 30


@pytest.mark.one_blender
def test_a_zone_leads_to_tops_though_something_in_it_is_higher(instancing):
    level = Sketch().floor((0, 40), (0, 6))
    level.parts.append(Part("Trees", lathe(TREE), np.array([turned(0, (x, 3, 0)) for x in (3, 37)])))
    level.box("Mast", (12, 12.5), (0, 0.5), (0, 12))
    level.zone("Roofs", (0, 40), (0, 6), (5.5, 7))
    level.box("Deck", (25, 26.2), (2, 3.2), (0, 6))
    level.observer(Cone(range=12), at=(9, 3, 0), facing=(-1, 0, 0.8))
    level.rule("hidden", "Guard", "Roofs")
    flat = level.bake()
    with instancing():
        kept = level.bake()
    assert [flat.rules[0].passed, kept.rules[0].passed] == [False, False]
    assert kept.playable.area == pytest.approx(flat.playable.area, rel=1e-6)


def estate(odd_one):
    """Two copies of one mesh: a long wall, twenty pillars, and a box that has the second of two surfaces."""
    level, model = Sketch().floor((-2, 30), (-2, 22)), Sketch()
    model.box("Wall", (0, 28), (8, 8.3))
    for number in range(20):
        model.box("Pillar", (1.4 * number, 1.4 * number + 0.5), (6, 6.5))
    model.box("Plinth", (2, 6), (0, 4), (0, 3))
    odd_one(model)
    mesh = joined(*(part.mesh for part in model.parts))
    ids = (np.arange(len(mesh.triangles)) >= len(mesh.triangles) - 12).astype(np.uint8)
    surfaces = Surface(), model.parts[-1].surfaces[0]
    level.parts.append(Part("Houses", mesh, np.array([turned(0), turned(0, (0, 11, 0))]), surfaces, ids))
    level.observer(Cone(range=30), at=(4, 2, 0))
    level.target("Player", (20, 2, 0))
    level.target("Prisoner", (12, 2, 0))
    level.target("Mole", (4, 3, 0))
    level.rule("hidden", "Guard", "Player")
    level.rule("unreachable", "Guard", "Player")
    level.rule("unreachable", "Prisoner", "Player")
    return level


ODD_ONES = {
    "glass": lambda model: model.box("Pane", (9, 10), (5, 5.1), blocks_sight=False),
    "bush": lambda model: model.box("Bush", (9, 10), (4, 5), blocks_movement=False),
    "rooms": lambda model: [model.box("Cell", (x, x + 4), (0, 4), (0.1, 3), inward=True) for x in (10, 23)],
}


@pytest.mark.one_blender
@pytest.mark.parametrize("odd_one", ODD_ONES)
def test_each_piece_of_an_instance_is_judged_by_itself(odd_one, instancing):
    level = estate(ODD_ONES[odd_one])
    flat = level.bake()
    with instancing():
        kept = level.bake()
    assert "eye_inside_geometry" in {warning.code for warning in flat.warnings}
    assert kept.warnings == flat.warnings
    assert [rule.message for rule in kept.rules] == [rule.message for rule in flat.rules]
    assert kept.playable.area == pytest.approx(flat.playable.area, rel=1e-6)


@pytest.mark.one_blender
def test_with_nothing_to_start_from_the_floor_is_guessed_from_the_tops_of_instances_too(instancing):
    level, model = Sketch().floor((-2, 26), (-2, 10)), Sketch()
    model.box("Pier", (0, 8), (0, 8), (-1, 6))
    model.mesh("Statue", lathe(TREE).vertices + np.array([4, 4, 6]), lathe(TREE).triangles)
    mesh = joined(*(part.mesh for part in model.parts))
    level.parts.append(Part("Piers", mesh, np.array([turned(0, (x, 0, 0)) for x in (0, 8, 16)])))
    flat = level.bake()
    with instancing():
        kept = level.bake()
    assert flat.playable.start[2] == pytest.approx(6, abs=0.1)
    assert kept.playable.area == pytest.approx(flat.playable.area, rel=1e-6)
