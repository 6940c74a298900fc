"""Visibility, crouch range and noise in random levels, against a plain reference: one body and one frame at a time."""

from dataclasses import replace

import numpy as np
import pytest

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.senses.bodies import bodies_at
from addon.core.senses.hearing import hears
from addon.core.senses.sight import detected_among
from addon.core.snapshot import BakeOptions, Cone, Hearing, Strip, Zone
from addon.rays.backend import blender_backend
from support.sketch import Sketch, scatter_boxes, turned

pytestmark = pytest.mark.one_blender
FRAMES = 3


class Level:
    """A yard with walls, zones that turn, tilt, move and dim, and floors and puddles of several noises."""

    def __init__(self, seed):
        random = self.random = np.random.default_rng(seed)
        sketch = self.sketch = Sketch().floor()
        sketch.frames, sketch.options = FRAMES, BakeOptions(exposure_cell=1.0, sightlines=0, angles=0)
        scatter_boxes(sketch, random, 4)
        self.floors = []
        for number, (x, y) in enumerate(random.uniform(-9, 3, (4, 2))):
            noise, top, solid = float(random.choice([0, 0.5, 2])), 0.01 * (number + 1), bool(number % 2)
            sketch.box(f"Mat {number}", (x, x + 6), (y, y + 6), (0, top), noise=noise, blocks_movement=solid)
            self.floors.append((x, y, noise))
        senses = (
            Cone(range=7, angle=200, crouch_range=4),
            Strip(range=5, width=5),
            Hearing(range=4),
            Hearing("straight", range=3, mode="straight"),
        )
        for name in "AB":
            sketch.observer(
                *senses, name=name, at=(*random.uniform(-5, 5, 2), 0.04), facing=(*random.normal(size=2), 0)
            )
        for number, place in enumerate(random.uniform(-9, 9, (60, 2))):
            stance = ("stand", "crouch")[number % 2]
            sketch.target(f"T{number:02}", (*place, 0.04), stance=stance, running=True, loudness=1 + number % 3 / 2)
        self.zones = [[self._zone(number) for number in range(6)]]
        self.zones += [[self._zone(0), *self.zones[0][1:]] for _ in range(FRAMES - 1)]
        still = replace(sketch.snapshot(), zones=tuple(self.zones[0]))
        frames = (replace(frame, zones=tuple(zones)) for frame, zones in zip(still.frames, self.zones, strict=True))
        self.snapshot, baker = replace(still, frames=tuple(frames)), Baker(blender_backend())
        self.result = finish(baker.bake(self.snapshot))
        self.context = baker.start(self.snapshot)
        finish(self.context.bake_navmesh())

    def _zone(self, number):
        random = self.random
        axes = turned(random.uniform(0, 360))[:3, :3] @ np.roll(turned(random.uniform(-8, 8))[:3, :3], (1, 1), (0, 1))
        visibility, noise = random.choice([0, 0.5, 1, 1.8], 2).tolist()
        centre, half = (*random.uniform(-7, 7, 2), 0.0), (*random.uniform(2, 5, 2), 2.0)
        crouch = (None, 0.0, 1.5)[number % 3]
        return Zone(f"Z{number}", centre, half, tuple(map(tuple, axes.T)), "", visibility, crouch, noise)

    def zones_round(self, feet, frame):
        return [z for z in self.zones[frame] if (abs(np.array(z.axes) @ (feet - z.centre)) <= z.half_size).all()]

    def is_near_an_edge(self, feet):
        """The slack under a box moves the tilted sides of one a little."""
        boxes = (zone for zones in self.zones for zone in zones)
        return any((abs(abs(np.array(z.axes) @ (feet - z.centre)) - z.half_size) < 0.07).any() for z in boxes)

    def detects(self, observer, sense, feet, stance, frame, loudness=1.0, plain=False):
        feet = np.array(feet)
        zones = [] if plain else self.zones_round(feet, frame)
        if isinstance(sense, Hearing):
            floors = [noise for x, y, noise in self.floors if x < feet[0] < x + 6 and y < feet[1] < y + 6]
            noise = max([z.noise for z in zones if z.noise != 1], default=1) * (
                floors[-1] if floors and not plain else 1
            )
            ears, loud = np.array([observer.position]), np.array([loudness * noise])
            return bool(noise and hears(sense, ears, feet[None], loud, self.context.navigator)[0])
        values = [
            z.visibility if stance == "stand" or z.crouch_visibility is None else z.crouch_visibility for z in zones
        ]
        metres = 4 if stance == "crouch" and isinstance(sense, Cone) and not plain else sense.range
        metres *= min([value for value in values if value != 1], default=1)
        shape = Cone(range=metres, angle=200) if isinstance(sense, Cone) else Strip(range=metres, width=5)
        collision = self.context.collisions.first
        body = bodies_at(feet[None], stance, collision)
        return bool(metres and len(detected_among(observer, shape, body, np.array([0]), collision)))

    def pairs(self):
        targets = [target for target in self.snapshot.targets if not self.is_near_an_edge(np.array(target.position))]
        return [(o, sense, target) for o in self.snapshot.observers for sense in o.senses for target in targets]


@pytest.fixture(scope="module", params=[1, 2])
def random_level(request):
    return Level(request.param)


def test_rows_and_the_timeline(random_level):
    level, reasons = random_level, set()
    rows = {(row.observer, row.sense, row.target): row for row in level.result.detections()}
    spans = {(entry.observer, entry.sense, entry.target): entry.frames for entry in level.result.timeline}
    for observer, sense, target in level.pairs():
        case, key = (observer, sense, target.position, target.stance), (observer.name, sense.name, target.name)
        expected = [level.detects(*case, frame, target.loudness) for frame in range(FRAMES)]
        assert [any(a <= n <= b for a, b in spans.get(key, ())) for n in range(1, FRAMES + 1)] == expected, key
        reason = rows[key].reason if key in rows else None
        assert (reason == "detected") == expected[0], key
        assert (reason == "concealed") == (not expected[0] and level.detects(*case, 0, target.loudness, plain=True)), (
            key
        )
        reasons.add((sense.kind, reason))
    assert reasons >= {(kind, reason) for kind in ("cone", "hearing") for reason in ("detected", "concealed")}


def test_a_track_with_bodies_at_points_of_the_floor(random_level):
    level, context = random_level, random_level.context
    points = np.array([target.position for _, _, target in level.pairs()[:24]])
    frames, which = np.arange(len(points)) % FRAMES, np.arange(len(points))
    for track in context.tracks:
        for stance in ("stand", "crouch")[: 1 if track.listens else 2]:
            if track.listens:
                found = finish(track.hears(points, np.ones(len(points)), frames, context.floors, stance))
            else:
                found = track.sees(
                    bodies_at(points, stance, context.collisions.first), which, frames, context.collisions
                )
            observer, sense = track.observers[0], track.senses[0]
            expected = [level.detects(observer, sense, p, stance, f) for p, f in zip(points, frames, strict=True)]
            assert found.tolist() == expected


def test_the_exposure_map(random_level):
    level, exposure = random_level, random_level.result.exposure
    squares = [at for at, feet in enumerate(exposure.grid.points) if feet[2] < 0.1 and not level.is_near_an_edge(feet)]
    observer = level.snapshot.observers[0]
    for layer, stance in (("stand", "stand"), ("crouch", "crouch"), ("heard", "stand")):
        senses = [sense for sense in observer.senses if isinstance(sense, Hearing) == (layer == "heard")]
        mapped = exposure.count(layer, frozenset([observer.name]))
        for at in squares[::4]:
            cases = ((observer, sense, exposure.grid.points[at], stance, f) for sense in senses for f in range(FRAMES))
            assert bool(mapped[at]) == any(level.detects(*case) for case in cases), (layer, exposure.grid.points[at])
