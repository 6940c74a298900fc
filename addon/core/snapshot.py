"""A level as the bake sees it: metres, Z up, frozen, with no reference to Blender.

Markers and settings are plain hashable values, and parts carry a content key, so caches can key on them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import ClassVar, NamedTuple

import numpy as np

from .arrays import Floats, Ints, Vec3

# Metres above the floor, for someone standing.
EYE_HEIGHT = 1.6
# The codes of the warnings that other modules look for.
PATROL_WARNING = "patrol_out_of_date"
ONE_FRAME_WARNING = "animation_not_baked"
HAND_IMPORT_WARNING = "export_imported_by_hand"


@dataclass(frozen=True)
class Cone:
    """A sense that sees a cone from the eye. Angles are in degrees, from edge to edge."""

    kind: ClassVar[str] = "cone"
    name: str = "cone"
    range: float = 0.0
    angle: float = 90.0
    vertical_angle: float = 0.0
    near: float = 0.0
    min_visibility: float = 0.0
    occlusion: bool = True
    reaction_time: float = 0.0
    lose_range: float = 0.0
    crouch_range: float = 0.0


@dataclass(frozen=True)
class Strip:
    """A sense that sees a box or a cylinder straight ahead of the eye."""

    kind: ClassVar[str] = "strip"
    name: str = "strip"
    range: float = 0.0
    width: float = 2.0
    height: float = 4.0
    shape: str = "box"
    occlusion: bool = True
    reaction_time: float = 0.0
    lose_range: float = 0.0


@dataclass(frozen=True)
class Hearing:
    """A sense that hears running targets, within a range that is walked or measured in a straight line."""

    kind: ClassVar[str] = "hearing"
    name: str = "hearing"
    range: float = 0.0
    mode: str = "path"
    reaction_time: float = 0.0


Sight = Cone | Strip
Sense = Cone | Strip | Hearing


@dataclass(frozen=True)
class Observer:
    """A marker that sees or hears.

    `forward` and `up` are unit vectors at right angles. `senses` holds only those with a range, each with its own name.
    `position` is where it stands. `eye_height` is measured from there, or else from `origin` if it has one.
    `below_origin` is how many metres of its body lie under its object's origin, as for a target.
    """

    name: str
    position: Vec3
    forward: Vec3 = (0.0, 1.0, 0.0)
    up: Vec3 = (0.0, 0.0, 1.0)
    eye_height: float = EYE_HEIGHT
    senses: tuple[Sense, ...] = ()
    origin: Vec3 | None = None
    below_origin: float = 0.0

    @property
    def eye(self) -> Vec3:
        x, y, z = self.origin or self.position
        return (x, y, z + self.eye_height)

    @cached_property
    def axes(self) -> Floats:
        """Its right, forward and up, as rows (3, 3). `offsets @ axes.T` is in the observer's local space."""
        (fx, fy, fz), (ux, uy, uz) = self.forward, self.up
        return np.array([(fy * uz - fz * uy, fz * ux - fx * uz, fx * uy - fy * ux), self.forward, self.up])


@dataclass(frozen=True)
class Target:
    """A marker to be seen or heard. It stands at `position`; the `point` stance is at `origin`, if it has one.

    The rest is for the `surface` stance. `surface` has its body points, in world space. `large_body` has its meshes if
    those points are too far apart to go by. `cover` is the name of its parts in the level, if it hides other targets.

    The bake fills in the `visibility` and the `noise` of where it is, and the zone or floor that each is from.
    """

    name: str
    position: Vec3
    stance: str = "stand"
    running: bool = False
    loudness: float = 1.0
    surface: tuple[Vec3, ...] = ()
    large_body: tuple["Part", ...] = ()
    cover: str | None = None
    origin: Vec3 | None = None
    below_origin: float = 0.0
    team: str = ""
    visibility: float = 1.0
    visibility_from: str | None = None
    noise: float = 1.0
    noise_from: str | None = None

    @property
    def loudness_here(self) -> float:
        return self.loudness * self.noise


@dataclass(frozen=True)
class Zone:
    """A marker for the floor inside an oriented box. `axes` are three unit vectors at right angles."""

    name: str
    centre: Vec3
    half_size: Vec3
    axes: tuple[Vec3, Vec3, Vec3] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    team: str = ""
    visibility: float = 1.0
    crouch_visibility: float | None = None
    noise: float = 1.0

    def visibility_of(self, stance: str) -> float:
        return self.visibility if stance != "crouch" or self.crouch_visibility is None else self.crouch_visibility

    @property
    def changes_sight(self) -> bool:
        return self.visibility != 1 or self.visibility_of("crouch") != 1

    @property
    def effects(self) -> str:
        """What it does to a target, such as "sight ×0.5, noise ×2". Empty if nothing."""
        standing, crouched = self.visibility, self.visibility_of("crouch")
        words = [f"sight ×{standing:.3g}" if standing else "dark"] * (standing != 1)
        words += [f"crouch ×{crouched:.3g}" if crouched else "hides a crouch"] * (crouched != standing)
        words += [f"noise ×{self.noise:.3g}" if self.noise else "silent"] * (self.noise != 1)
        return ", ".join(words)


@dataclass(frozen=True)
class Link:
    """An off-mesh link: it joins two points of the navmesh, as a ladder, a drop or a vent does."""

    name: str
    start: Vec3
    end: Vec3
    two_way: bool = True
    sound_only: bool = False


@dataclass(frozen=True)
class Route:
    """A walk for the bake to find. Each end is a marker's name or a point."""

    name: str
    start: str | Vec3
    end: str | Vec3
    stealth: bool = False
    stance: str = "stand"
    running: bool = False
    time_limit: float = 300.0
    jumps: bool = False


@dataclass(frozen=True)
class Rule:
    """A condition that the level must meet.

    `start` and `end` are the config file's `from` and `to`: names or wildcards, which the bake resolves.
    """

    name: str
    expect: str
    start: str | None = None
    end: str | None = None
    limit: float | None = None
    route: str | None = None
    jumps: bool = False
    stance: str = "stand"


@dataclass(frozen=True)
class Agent:
    """The walker that the navmesh is baked for. Lengths are in metres, `slope` in degrees and speeds in m/s.

    A `jump`, `drop`, `leap` or `crouch_height` of 0 is off.
    """

    radius: float = 0.3
    height: float = 1.8
    climb: float = 0.4
    slope: float = 45.0
    cell_size: float = 0.1
    speed: float = 4.0
    jump: float = 1.0
    drop: float = 4.0
    leap: float = 2.0
    crouch_height: float = 1.1
    crouch_speed: float = 0.0

    @property
    def least_height(self) -> float:
        """The headroom that it needs when it crouches, if it can."""
        return min(self.crouch_height or self.height, self.height)

    @property
    def highest_rise(self) -> float:
        """How far above a floor the next may be: a jump or a step, onto something that lies a step high on that."""
        return max(self.jump, self.climb) + self.climb

    @property
    def has_moves(self) -> bool:
        return bool(self.jump or self.drop or self.leap)

    def speed_in(self, stance: str) -> float:
        return self.crouch_speed if stance == "crouch" and self.crouch_speed else self.speed


@dataclass(frozen=True)
class BakeOptions:
    """What a bake looks for beside detections and rules, and how long a new lane may be."""

    exposure: bool = True
    exposure_cell: float = 0.25
    sightlines: int = 10
    new_lane_limit: float = 0.0
    angles: int = 10
    fixes: bool = True


@dataclass(frozen=True)
class Surface:
    """What a face blocks. Each field is a setting of the same name, on a material, an object or a collection.

    But a face `of_target` is on a target that hides others, and not itself; it never blocks movement. One `of_navmesh`
    gives an authored navmesh its `noise`, which is None where nothing sets it.
    """

    blocks_sight: bool = True
    blocks_movement: bool = True
    one_sided: bool = False
    of_target: bool = False
    noise: float | None = None
    of_navmesh: bool = False


# For the faces of a navmesh or of a marker's body.
BLOCKS_NOTHING = Surface(blocks_sight=False, blocks_movement=False)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in an object's own space, shared by all its copies: finite `vertices` (n, 3), `triangles` (m, 3).

    The vertices may be float32, as Blender stores them.
    """

    vertices: Floats
    triangles: Ints

    @cached_property
    def key(self) -> bytes:
        """A digest of its vertices and triangles. A baseline stores part of it, so it must not change."""
        digest = blake2b(np.ascontiguousarray(self.vertices, np.float64).data, digest_size=16)
        digest.update(np.ascontiguousarray(self.triangles).data)
        return digest.digest()

    @cached_property
    def bounds(self) -> Floats:
        """Its lowest and highest coordinates, (2, 3)."""
        columns = np.ascontiguousarray(self.vertices.T)
        return np.array([columns.min(axis=1), columns.max(axis=1)], float)


@dataclass(frozen=True, eq=False)
class Part:
    """Copies of one mesh, under the name of the object that places them. Several parts may share a name.

    `matrices` (k, 4, 4) take the mesh to world metres. `surface_ids` has an index into `surfaces` for each triangle,
    or is None if all have the first. `source` names the object that the mesh comes from, if that is another. Two parts
    are equal if their content is.
    """

    name: str
    mesh: Mesh
    matrices: Floats
    surfaces: tuple[Surface, ...] = (Surface(),)
    surface_ids: Ints | None = None
    source: str = ""

    @cached_property
    def key(self) -> bytes:
        """A digest of its name, mesh, matrices and surfaces."""
        ids = b"" if self.surface_ids is None else self.surface_ids.tobytes()
        name = self.name.encode(errors="replace")
        content = b"|".join((name, self.mesh.key, self.matrices.tobytes(), _surface_bytes(self.surfaces), ids))
        return blake2b(content, digest_size=16).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


@lru_cache(maxsize=256)
def _surface_bytes(surfaces: tuple[Surface, ...]) -> bytes:
    # Baselines store part of a key, so a face with no noise must keep the bytes that it has always had.
    return repr(surfaces).replace(", noise=None, of_navmesh=False", "").encode()


@dataclass(frozen=True)
class Frame:
    """The markers in one frame, sorted by name, and the parts that differ between the baked frames.

    It has `zones` if they differ from the snapshot's. Those count for visibility and noise alone.
    """

    number: int
    observers: tuple[Observer, ...] = ()
    targets: tuple[Target, ...] = ()
    moving_parts: tuple[Part, ...] = ()
    zones: tuple[Zone, ...] | None = None

    @property
    def markers(self) -> tuple[Observer | Target, ...]:
        return *self.observers, *self.targets


class Guess(NamedTuple):
    """A convention that decided how some faces count or, as a `doubt`, one that may be meant but was not followed.

    It is about the "object" or "material" (`kind`) of that `name` and `library`. Either list of settings, stored there,
    settles it: `confirm` keeps the faces as they count now, and `overrule` counts them the other way.
    """

    kind: str
    name: str
    library: str | None
    convention: str
    why: str
    doubt: bool
    confirm: tuple[tuple[str, bool | str], ...]
    overrule: tuple[tuple[str, bool | str], ...]


@dataclass(frozen=True, order=True)
class Intake:
    """Whether one object blocks sight and movement, and why. `guesses` are those that no setting has settled."""

    object: str
    blocks_sight: bool
    blocks_movement: bool
    why: str
    guesses: tuple[Guess, ...] = ()


@dataclass(frozen=True)
class BakeWarning:
    """A warning: the bake went on, but the designer should know."""

    code: str
    object: str | None
    message: str


@dataclass(frozen=True)
class Patrol:
    """The editable patrol or sweep of the marker `name`. The bake follows its keys, and checks them against this.

    `stops` are the places that it walks between on the floor, from the first round to the first, and `numbers` what
    the designer calls them. `keyed` has the corners of the walks that the keys follow. `outdated` is a sentence if the
    keys were made from other points or settings, and `problem` if none can be made.
    """

    name: str
    stops: tuple[Vec3, ...] = ()
    numbers: tuple[int, ...] = ()
    keyed: tuple[tuple[Vec3, ...], ...] = ()
    outdated: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Snapshot:
    """A level and its settings, as one read found them.

    `frames` has at least one entry, in rising order; every frame holds the same marker names. `parts` stand still in
    all frames. Passing the very same tuple again tells the bake that none has changed. `timed` asks for a timeline even
    of a single frame.

    `file` is the end of the level's path, and its scene if it has several. It tells levels of one `name` apart.

    `passable_parts` are water and the like, which block nothing. They only explain why a marker has no floor.

    `animated_parts` has the name and source of each obstacle that `patrols` do not go round.

    `route_frames` are for stealth routes in a frame range: every frame from the first, for as long as they need.
    Nothing moves after frame `settled_at`, and no geometry after `blockers_settled_at`. Either is infinite if unknown.

    For the viewport, and by marker: `owners` has the name of the object that places it, and `bodies` a target's meshes.
    """

    frames: tuple[Frame, ...]
    parts: tuple[Part, ...] = ()
    navmesh_parts: tuple[Part, ...] = ()
    zones: tuple[Zone, ...] = ()
    links: tuple[Link, ...] = ()
    routes: tuple[Route, ...] = ()
    rules: tuple[Rule, ...] = ()
    agent: Agent = field(default_factory=Agent)
    options: BakeOptions = field(default_factory=BakeOptions)
    fps: float = 24.0
    timed: bool = False
    name: str = ""
    intake: tuple[Intake, ...] = ()
    warnings: tuple[BakeWarning, ...] = ()
    owners: Mapping[str, str] = field(default_factory=dict)
    bodies: Mapping[str, tuple[Part, ...]] = field(default_factory=dict)
    passable_parts: tuple[Part, ...] = ()
    route_frames: tuple[Frame, ...] = ()
    settled_at: float = -math.inf
    patrols: tuple[Patrol, ...] = ()
    animated_parts: frozenset[tuple[str, str]] = frozenset()
    blockers_settled_at: float = -math.inf
    file: str = ""

    @property
    def observers(self) -> tuple[Observer, ...]:
        return self.frames[0].observers

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.frames[0].targets

    @property
    def over_time(self) -> bool:
        """Whether the bake has a timeline, and its rule results name a frame."""
        return self.timed or len(self.frames) > 1

    @property
    def seconds(self) -> tuple[float, ...]:
        """For each frame, the time since the first."""
        return tuple((frame.number - self.frames[0].number) / self.fps for frame in self.frames)
