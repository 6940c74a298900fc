"""Builds snapshots directly, for tests of the core."""

import math
from dataclasses import replace

import numpy as np

from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import (
    Agent,
    BakeOptions,
    Frame,
    Link,
    Mesh,
    Observer,
    Part,
    Route,
    Rule,
    Snapshot,
    Surface,
    Target,
    Zone,
)
from addon.rays.backend import blender_backend

_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
_QUADS = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
NO_MAPS = BakeOptions(exposure=False, sightlines=0, angles=0)


def turned(degrees, shift=(0, 0, 0)):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([(cos, -sin, 0, shift[0]), (sin, cos, 0, shift[1]), (0, 0, 1, shift[2]), (0, 0, 0, 1)], float)


class Sketch:
    """Everything is given in the sketch's own space, which `pose` places in the world.

    A position may be a function of the frame's number, from 1 to `frames`.
    """

    def __init__(self, pose=None):
        self.pose = np.eye(4) if pose is None else pose
        self.agent, self.options, self.frames = Agent(), NO_MAPS, 1
        self.parts, self.navmesh, self.zones, self.links, self.routes, self.rules = [], [], [], [], [], []
        self.observers, self._targets, self.movers = {}, {}, []

    def world(self, point):
        return tuple((self.pose[:3, :3] @ point + self.pose[:3, 3]).tolist())

    def own(self, points):
        return (np.asarray(points) - self.pose[:3, 3]) @ self.pose[:3, :3]

    def mesh(self, name, vertices, faces, matrix=None, into=None, **surface):
        triangles = [(face[0], face[i], face[i + 1]) for face in faces for i in range(1, len(face) - 1)]
        placed = self.pose @ (np.eye(4) if matrix is None else matrix)
        part = Part(name, Mesh(np.array(vertices, float), np.array(triangles)), placed[None], (Surface(**surface),))
        (self.parts if into is None else into).append(part)
        return part

    def box(self, name, x, y, z=(0, 3), inward=False, **more):
        low, high = np.transpose([x, y, z])
        return self.mesh(name, low + _CORNERS * (high - low), [q[::-1] if inward else q for q in _QUADS], **more)

    def moving_box(self, name, x, y, z, shift):
        self.movers.append((self.box(name, x, y, z, into=[]), shift))

    def floor(self, x=(-10, 10), y=(-10, 10)):
        self.box("Floor", x, y, (-0.2, 0))
        return self

    def ribbon(self, profile, name="Ribbon"):
        """A sheet 2 m wide along X, through (x, z) points."""
        vertices = [(x, y, z) for x, z in profile for y in (-1, 1)]
        self.mesh(name, vertices, [(i, i + 2, i + 3, i + 1) for i in range(0, len(vertices) - 2, 2)])

    def observer(self, *senses, name="Guard", at=(0, 0, 0), facing=(0, 1, 0), eye_height=1.6):
        self.observers[name] = senses, at, facing, eye_height

    def target(self, name, at, **settings):
        self._targets[name] = at, settings

    def zone(self, name, x, y, z=(-1, 2), team="", **effects):
        low, high = np.transpose([x, y, z])
        axes = tuple(map(tuple, self.pose[:3, :3].T.tolist()))
        half = tuple(((high - low) / 2).tolist())
        self.zones.append(Zone(name, self.world((low + high) / 2), half, axes, team, **effects))

    def link(self, start, end, name="Link", **settings):
        self.links.append(Link(name, self.world(start), self.world(end), **settings))

    def route(self, start, end, name=None, **settings):
        ends = (end if isinstance(end, str) else self.world(end) for end in (start, end))
        self.routes.append(Route(name or f"route {len(self.routes)}", *ends, **settings))

    def rule(self, expect, start=None, end=None, **settings):
        self.rules.append(Rule(f"rule {len(self.rules)}", expect, start, end, **settings))

    def snapshot(self):
        lists = self.parts, self.navmesh, self.zones, self.links, self.routes, self.rules
        frames = tuple(self._frame(number) for number in range(1, self.frames + 1))
        return Snapshot(frames, *map(tuple, lists), self.agent, self.options)

    def bake(self, skip=("fixes",)):
        return finish(Baker(blender_backend()).bake(self.snapshot(), skip))

    def walk(self, start, end, **settings):
        self.routes = []
        self.route(start, end, **settings)
        return self.bake().routes[0]

    def verdict(self, *rule, **settings):
        self.rules = []
        self.rule(*rule, **settings)
        return self.bake().rules[0]

    def _frame(self, number):
        def now(value):
            return value(number) if callable(value) else value

        observers = []
        for name, (senses, at, facing, eye_height) in sorted(self.observers.items()):
            forward = self.pose[:3, :3] @ now(facing) / np.linalg.norm(now(facing))
            up = np.cross(np.cross(forward, (0, 0, 1)), forward)
            axes = tuple(forward.tolist()), tuple((up / np.linalg.norm(up)).tolist())
            observers.append(
                Observer(name, self.world(now(at)), *axes, eye_height, tuple(filter(None, map(now, senses))))
            )
        targets = [
            Target(name, self.world(now(at)), **{key: now(value) for key, value in settings.items()})
            for name, (at, settings) in sorted(self._targets.items())
        ]
        moving = [replace(part, matrices=(self.pose @ turned(0, shift(number)))[None]) for part, shift in self.movers]
        return Frame(number, tuple(observers), tuple(targets), tuple(moving))


def rows(result, sense=None):
    """The detections by target."""
    return {row.target: row for row in result.detections() if sense in (None, row.sense)}


def detected(result, sense=None):
    return {row.target for row in result.detections() if row.detected and sense in (None, row.sense)}


def scatter_boxes(sketch, random, count, reach=8.0):
    """Walls and low cover, turned any way."""
    for number in range(count):
        half, height = random.uniform((0.3, 0.1), (2.5, 0.6)), random.choice([1.1, 3.0])
        matrix = turned(random.uniform(0, 180), (*random.uniform(-reach, reach, 2), 0))
        sketch.box(f"Box {number}", (-half[0], half[0]), (-half[1], half[1]), (0, height), matrix=matrix)
