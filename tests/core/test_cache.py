"""A baker that has baked before gives the whole report of a cold bake, and holds on to nothing else."""

import gc
import weakref
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest

from addon.core import bake
from addon.core.analyses import exposure, openness, sightlines
from addon.core.bake import Baker
from addon.core.cache import Cache
from addon.core.geometry.collision import CollisionFrames
from addon.core.navigation.baking.tiles import TileBaker
from addon.core.navigation.navigation import Navigation
from addon.core.navigation.navigator import Navigator
from addon.core.navigation.player.playable import PlayableFloor
from addon.core.navigation.zones import ZoneFloor
from addon.core.progress import Progress, finish
from addon.core.routes import planner
from addon.core.routes.stealth import search
from addon.core.rules.encounters import find_encounter
from addon.core.senses.hearing import HearingTargets
from addon.core.snapshot import BakeOptions, Cone, Hearing, Patrol, Strip, Surface
from addon.rays.backend import blender_backend
from addon.report.document.content import describe
from addon.report.floor_maps import floor_maps_of
from addon.report.formats.json_text import render_json
from support.sketch import Sketch, turned
from support.variants import first_everywhere

FRAMES = 24


class Compound(Sketch):
    """Two yards with a door between them, and a patrol that a stealth route has to wait for. Each `edit_` is random."""

    def __init__(self, seed):
        super().__init__()
        self.random, self.has_teams = np.random.default_rng(seed), seed % 2
        self.frames, self.options = FRAMES, BakeOptions(exposure_cell=0.5, sightlines=3)
        self.floor((-7, 7), (-4, 4))
        self.box("Wall", (-0.1, 0.1), (-2, 4))
        self.box("Parapet", (5.8, 5.9), (-1.2, -0.4), (0, 1.5))
        # Enough that an edit of one is patched in, and does not start the geometry afresh.
        for number in range(14):
            self.box(f"Crate {number}", (0, 0.6), (0, 0.6), (0, self.random.choice([1.1, 3])), matrix=self.pose_north())
        for number in range(2):
            self.observer(Cone(range=3), Strip(range=4), Hearing(range=4), name=f"Guard {number}", at=self.north())
        for number in range(8):
            self.target(f"Target {number}", self.north(), running=number % 2 == 0)
        self.observer(Cone(range=3), name="Sentry", at=(-6, -0.5, 0), facing=(1, 0, 0))
        self.target("Decoy", (-4, -0.5, 0))
        for edit in (self.edit_door, self.edit_patrol, self.edit_zones, self.edit_routes):
            edit()
        for rule in (("hidden", "West", "East"), ("hidden", "Guard*", "East"), ("unheard", "Guard*", "Target*")):
            self.rule(*rule)
        self.rule("reachable", "West", "East", limit=5)
        self.rule("max_sightline", limit=5)
        self.rule("stealth_route", route="Sneak")

    def snapshot(self):
        """With a patrol through the door, whose walks for one seed are found on a navmesh of their own."""
        beat = Patrol("Sentry", ((-6, -0.5, 0), (3, -1, 0), (-6, -0.5, 0)), (1, 2, 1))
        return replace(super().snapshot(), patrols=(beat,), animated_parts=frozenset([("Door", "")] * self.has_teams))

    def north(self):
        return (self.random.uniform(-6, 6), self.random.uniform(0.5, 3), 0)

    def pose_north(self):
        return turned(self.random.uniform(0, 90), self.north())

    def crate(self):
        return self.random.integers(2, len(self.parts))

    def edit_door(self):
        """It shuts in a later frame, so the first frame's geometry stays as it is."""
        shuts, gap = self.random.integers(FRAMES // 2, FRAMES), self.random.uniform(0, 1.5)
        self.movers.clear()
        self.moving_box("Door", (-0.1, 0.1), (-4, -2), (0, 3), lambda frame: (0, gap, 0 if frame >= shuts else 5))

    def edit_patrol(self):
        x, leaves = self.random.uniform(1, 1.5), self.random.integers(FRAMES // 2, FRAMES)
        beam = Strip(range=9, width=0.5, occlusion=False)
        self.observer(beam, name="Patrol", at=lambda frame: (x, -4.5 if frame < leaves else 3, 0))

    def edit_zones(self):
        self.zones.clear()
        for name, x in (("West", -6), ("East", 4)):
            y = self.random.uniform(-3.5, -2)
            self.zone(name, (x, x + self.random.uniform(1, 2)), (y, y + 1), team=name * self.has_teams)

    def edit_routes(self):
        self.routes.clear()
        self.route((0.5, -3, 0), (self.random.uniform(2.5, 6), -3, 0), name="Sneak", stealth=True)
        self.route((-3, self.random.uniform(-3, -1), 0), "East", name="Rush")
        self.route((-3, 1, 0), self.north(), name="Vault", jumps=True, stance="crouch")

    def edit_guard(self):
        senses = Cone(range=self.random.uniform(2, 3)), Hearing(range=self.random.uniform(3, 9))
        self.observer(*senses, name=f"Guard {self.random.integers(3)}", at=self.north())

    def edit_target(self):
        name = f"Target {self.random.integers(10)}"
        self.target(name, self.north(), running=True, loudness=self.random.uniform(0.5, 3))

    def edit_crate_place(self):
        crate = self.crate()
        self.parts[crate] = replace(self.parts[crate], matrices=self.pose_north()[None])

    def edit_crate_away(self):
        del self.parts[self.crate()]

    def edit_screen(self):
        self.box("Screen", (-5, -4.9), (-1, 0), (0, self.random.uniform(1.2, 3)))

    def edit_shelf(self):
        """Crouch-high floor under it, a jump onto it, and a perch beside it."""
        x = self.random.uniform(2, 4)
        self.box("Shelf", (x, x + 2), (2, 4), (1.3, 1.4))
        self.box("Barrel", (x - 1, x - 0.5), (2, 2.5), (0, 0.8))

    def edit_wall_surface(self):
        flag = str(self.random.choice(["blocks_sight", "blocks_movement"]))
        self.parts[1] = replace(self.parts[1], surfaces=(Surface(**{flag: False}),))

    def edit_link(self):
        self.link((-1, -1, 0), (1, -1, 0), sound_only=bool(self.random.integers(2)))

    def edit_agent(self):
        self.agent = replace(self.agent, radius=self.random.uniform(0.2, 0.4), speed=self.random.uniform(2, 6))

    def edit_options(self):
        self.options = BakeOptions(exposure_cell=self.random.uniform(0.3, 0.8), sightlines=self.random.integers(1, 14))


def whole_report(result):
    """report.json, and what only the page and the viewport show."""
    maps = {key: found.classes.tolist() for key, found in floor_maps_of(result).items()}
    navmesh = result.navmesh.vertices[result.navmesh.triangles].tolist()
    floor = result.playable.playable.tolist(), result.playable.moves.tolist()
    return (
        b"".join(render_json(describe(result))).decode().splitlines(),
        maps,
        navmesh,
        floor,
        result.answers["patrols"],
    )


@cache
def history(seed):
    """Each snapshot and its cold report, as every kind of edit is made once, in random order."""
    level = Compound(seed)
    snapshots = [level.snapshot()]
    for edit in level.random.permutation([name for name in vars(Compound) if name.startswith("edit_")]):
        getattr(level, edit)()
        snapshots.append(level.snapshot())
    # Last, or it would show up a stale door before the door's own edit had to.
    level.frames += 5
    snapshots.append(level.snapshot())
    return [
        (snapshot, whole_report(finish(Baker(blender_backend()).bake(snapshot, ["fixes"])))) for snapshot in snapshots
    ]


def check_against_cold_bakes(seed, interrupted=True):
    random, baker, states = np.random.default_rng(seed), Baker(blender_backend()), history(seed)
    for snapshot, expected in states:
        if interrupted:
            dropped = baker.bake(states[random.integers(len(states))][0], ["fixes"])
            list(islice(dropped, random.integers(120)))
            dropped.close()
        assert whole_report(finish(baker.bake(snapshot, ["fixes"]))) == expected


@pytest.mark.parametrize("seed", first_everywhere(range(2)))
def test_after_random_edits_and_cancelled_bakes_the_report_is_that_of_a_cold_bake(seed):
    check_against_cold_bakes(seed)


def test_the_random_level_has_something_in_every_part_of_the_report():
    result = Compound(1).bake()
    sneak = next(route for route in result.routes if route.name == "Sneak")
    assert sneak.seconds > sneak.length / result.snapshot.agent.speed + 0.1, "it waits"
    assert all(result.answers.values()) and len({frame.moving_parts for frame in result.snapshot.frames}) == 2


def with_constant_key(broken):
    """A cache in which each call of one function gets the value that the same call had in the first bake."""

    class Broken(Cache):
        def __init__(self):
            super().__init__()
            self.first_values = []

        def start_bake(self):
            super().start_bake()
            self.unused = self.first_values[:]

        def call(self, function, *arguments):
            if function is broken and self.unused:
                return self.unused.pop(0)
            return self.noted(function, super().call(function, *arguments))

        def work(self, function, *arguments):
            if function is broken and self.unused:
                return self.unused.pop(0)
            return self.noted(function, (yield from super().work(function, *arguments)))

        def noted(self, function, value):
            self.first_values += [value] * (function is broken)
            return value

    return Broken


@pytest.mark.one_blender
@pytest.mark.parametrize(
    "function",
    [
        sightlines._longest,
        openness._visible_areas,
        search,
        CollisionFrames,
        TileBaker.tiles,
        Navigation,
        PlayableFloor,
        Navigator,
        ZoneFloor,
        HearingTargets,
        planner._shortest,
        planner._exposed,
        exposure._combined,
        find_encounter,
    ],
    ids=lambda function: function.__qualname__,
)
def test_that_comparison_catches_a_key_that_is_constant(function, monkeypatch):
    history(0)
    monkeypatch.setattr(bake, "Cache", with_constant_key(function))
    with pytest.raises(AssertionError):
        check_against_cold_bakes(0, interrupted=False)


@pytest.mark.one_blender
def test_the_broken_cache_is_sound_but_for_its_one_function(monkeypatch):
    history(0)
    monkeypatch.setattr(bake, "Cache", with_constant_key(None))
    check_against_cold_bakes(0, interrupted=False)


class Value:
    def __init__(self, *arguments):
        self.arguments = arguments


def test_a_value_is_made_again_only_for_other_arguments_or_after_unfinished_work():
    def slow(number):
        yield Progress(0.5)
        return Value(number)

    values = Cache()
    assert values.call(Value, "a", (1, 2)) is values.call(Value, "a", (1, 2)) is not values.call(Value, "a", (1, 3))
    next(values.work(slow, 1))
    assert len(list(values.work(slow, 1))) == 1
    assert list(values.work(slow, 1)) == []


def test_a_finished_bake_drops_what_it_did_not_use():
    values = Cache()
    values.start_bake()
    used, unused = (weakref.ref(values.call(Value, name)) for name in ("used", "unused"))
    values.finish_bake()
    values.start_bake()
    values.call(Value, "used")
    assert unused()
    values.finish_bake()
    assert used() and not unused()


def test_a_drag_in_which_no_bake_finishes_keeps_only_the_last_finished_and_the_latest_values():
    values, made = Cache(), []
    for step in range(20):
        values.start_bake()
        made.append(weakref.ref(values.call(Value, step)))
        if step == 3:
            values.finish_bake()
    assert [value().arguments[0] for value in made if value()] == [3, 18, 19]


def test_a_baker_lets_go_of_what_was_taken_out_of_the_level():
    level, baker = Compound(0), Baker(blender_backend())
    level.box("Island", (40, 44), (0, 4), (-1, 0))
    result = finish(baker.bake(level.snapshot()))
    patches = [each for each in gc.get_objects() if type(each).__name__ == "Patch" and each.vertices[0, 0] > 30]
    guard = [found for found in result.senses if found.observer.name == "Guard 1"]
    gone = list(
        map(
            weakref.ref, [result.navmesh, result.exposure, result.answers["openness"], *result.routes, *patches, *guard]
        )
    )
    assert patches and guard
    del result, patches, guard, level.parts[-1], level.observers["Guard 1"]
    level.routes, level.rules = [], []
    finish(baker.bake(level.snapshot()))
    gc.collect()
    assert [each() for each in gone if each()] == []
