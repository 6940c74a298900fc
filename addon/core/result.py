"""What a bake found. The panel, the overlay and the report all read this and compute no answer of their own."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Mask, Vec3, frozen
from .snapshot import BakeWarning, Hearing, Observer, Sense, Sight, Snapshot, Target

REASONS = (
    "detected",
    "out_of_shape",
    "occluded",
    "too_little_visible",
    "silent",
    "too_far",
    "unreachable",
    "off_navmesh",
    "concealed",
)
DETECTED, OUT_OF_SHAPE, OCCLUDED, TOO_LITTLE_VISIBLE, SILENT, TOO_FAR, UNREACHABLE, OFF_NAVMESH, CONCEALED = range(9)
# What a target is concealed by if no zone does it.
CROUCH_RANGE = "cone_crouch_range"
# How much cover a square of the floor gives. A baseline stores these numbers.
HIDDEN, SEEN_STANDING, SEEN_CROUCHED = range(3)
MOVE_KINDS = ("jump", "drop", "leap")
_BITS_SET = np.array([number.bit_count() for number in range(256)], np.uint8)


class Detection(NamedTuple):
    """The result of one sense against one target. `distance` is in a straight line and `path_length` is walked.

    A concealed target is `concealed_by` a zone, a floor or `CROUCH_RANGE`.
    """

    observer: str
    sense: str
    kind: str
    target: str
    detected: bool
    reason: str
    distance: float
    visibility: float | None
    blocker: str | None
    path_length: float | None
    marginal: bool | None
    concealed_by: str | None = None


@dataclass(frozen=True, eq=False)
class SenseResult:
    """The results of one sense, as columns, with a row for each target that is detected or in range.

    `targets` indexes the snapshot's targets, and `reasons` indexes `REASONS`. NaN stands for "does not apply".
    `causes` has the name of what blocks or conceals each.
    A later bake returns the very same object while nothing that affects it has changed.
    """

    observer: Observer
    sense: Sense
    targets: Ints
    reasons: Ints
    distances: Floats
    visibilities: Floats
    causes: NDArray[np.object_]
    path_lengths: Floats
    marginal: Mask

    @cached_property
    def detected(self) -> Ints:
        """The detected targets, as indices into the snapshot's targets."""
        detected: Ints = self.targets[self.reasons == DETECTED]
        return detected

    def rows(self, targets: tuple[Target, ...]) -> Iterator[Detection]:
        """Each row as a `Detection`. `targets` are the snapshot's."""
        sense = self.sense
        columns = (self.targets, self.reasons, self.distances, self.visibilities, self.causes, self.path_lengths)
        for target, reason, distance, visibility, cause, walk, marginal in zip(
            *(column.tolist() for column in (*columns, self.marginal)), strict=True
        ):
            yield Detection(
                self.observer.name,
                sense.name,
                sense.kind,
                targets[target].name,
                reason == DETECTED,
                REASONS[reason],
                distance,
                visibility if visibility == visibility else None,
                None if reason == CONCEALED else cause,
                walk if walk == walk else None,
                marginal if isinstance(sense, Hearing) else None,
                cause if reason == CONCEALED else None,
            )


class Move(NamedTuple):
    """A `jump`, `drop` or `leap` on a route. `size` is its height or its gap in metres.

    `top` is the height at which the feet cross over: the higher end's, or that of something between the two.
    """

    kind: str
    start: Vec3
    end: Vec3
    size: float
    top: float


@dataclass(frozen=True)
class Gap:
    """Where two islands come closest, and why they do not join.

    `cause` is `step_too_high`, `gap_too_narrow`, `ceiling_too_low`, `too_steep`, `no_floor`, `wall` or `one_way`.
    `move` is the `jump`, `drop`, `leap` or `crouch` that would cross it, if any, and `move_size` its metres.
    """

    start: Vec3
    end: Vec3
    cause: str
    message: str
    blocker: str | None = None
    move: str | None = None
    move_size: float | None = None


class Wait(NamedTuple):
    """A stop of `seconds` on a stealth route, from the time `start`. `cause` names the observer or moving object."""

    point: Vec3
    start: float
    seconds: float
    cause: str | None


class LiftRide(NamedTuple):
    """A ride on a stealth route, from the time `start` to `end`."""

    lift: str
    start: float
    end: float


class TightSpot(NamedTuple):
    """Where a stealth route first fails if it runs late, the time at which it is due there, and who or what ends it."""

    point: Vec3
    time: float
    cause: str


class Approach(NamedTuple):
    """The walker at `point` and the observer `name` at `position`, at the `time` when they are nearest."""

    name: str
    distance: float
    point: Vec3
    position: Vec3
    time: float


class LeastSeen(NamedTuple):
    """The way that is detected for the fewest `seconds`, and by whom. The rest are as in `RouteResult`."""

    seconds: float
    seen_by: tuple[str, ...]
    corners: tuple[Vec3, ...]
    exposed: tuple[tuple[Vec3, ...], ...]
    schedule: tuple[tuple[float, float, float, float], ...]


@dataclass(frozen=True)
class RouteResult:
    """The walk found for a route, or why there is none.

    `corners` follow the ground. Only a complete route has them, a length and seconds.
    `exposed` lists the stretches, as polylines, on which a cone or strip would see the walker. `schedule` rows are
    (seconds, x, y, z). A `no_safe_route` has `furthest_safe` and `stopped_by`, as may one that is `out_of_time`.
    An `unreachable` one has `gap`. `seconds_wanted` is how much of the animation a stealth route needs, if that is more
    than was read, and `seconds_optional` how much would tell more about it. Each of its `moves`, in order, runs from
    one of its corners to the next.

    A complete stealth route has its `waits`, `rides` and `nearest_guard`. `slack` is how many seconds its whole
    schedule can run late, and `tightest` where that ends. Both are None if there is no limit, or none within
    `slack_at_least`. `start_share` is the share of the baked frames in which a walker can set out and get through.
    One that found no safe way has `least_seen`, unless something blocks every way.
    """

    name: str
    status: str
    start: Vec3
    end: Vec3
    message: str = ""
    length: float | None = None
    length_xy: float | None = None
    seconds: float | None = None
    corners: tuple[Vec3, ...] | None = None
    exposed: tuple[tuple[Vec3, ...], ...] = ()
    exposed_length: float | None = None
    exposed_seconds: float | None = None
    schedule: tuple[tuple[float, float, float, float], ...] | None = None
    gap: Gap | None = None
    furthest_safe: Vec3 | None = None
    stopped_by: str | None = None
    seconds_wanted: float = 0.0
    seconds_optional: float = 0.0
    moves: tuple[Move, ...] = ()
    waits: tuple[Wait, ...] = ()
    rides: tuple[LiftRide, ...] = ()
    slack: float | None = None
    slack_at_least: float | None = None
    tightest: TightSpot | None = None
    nearest_guard: Approach | None = None
    start_share: float | None = None
    least_seen: LeastSeen | None = None


class LeakGap(NamedTuple):
    """The gap that a leak passes, from `start` on one side to `end` on the other. `objects` has the name of each side.

    Of its `width`, only `open_width` is open to a look along the leak.
    """

    start: Vec3
    end: Vec3
    width: float
    open_width: float
    objects: tuple[str, ...]


@dataclass(frozen=True)
class RuleResult:
    """Whether a rule passed, and why. One that is not `checked` has not passed.

    `witness` is the line that shows a failure, and `frame` its frame number. `objects` border a leak or block a view.
    `rays` counts those cast in search of a leak, and `gap` is what it passes through.
    """

    name: str
    expect: str
    passed: bool
    message: str
    witness: tuple[Vec3, Vec3] | None = None
    frame: int | None = None
    objects: tuple[str, ...] = ()
    rays: int | None = None
    checked: bool = True
    gap: LeakGap | None = None

    @property
    def outcome(self) -> str:
        """`holds`, `fails` or `unchecked`."""
        return "holds" if self.passed else "fails" if self.checked else "unchecked"


@dataclass(frozen=True)
class TimelineEntry:
    """The spans of baked frames, both ends included, in which a sense detects a target."""

    observer: str
    sense: str
    target: str
    frames: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class FloorGrid:
    """Squares of a world-aligned grid that cover the floor, storey above storey.

    `points` (n, 3) are their centres, on the navmesh; `sizes` their sides; `areas` the floor that each stands for;
    `slopes` (n, 2) the floor's rise per metre of X and Y.
    """

    points: Floats
    sizes: Floats
    areas: Floats
    slopes: Floats


class Coverage(NamedTuple):
    """Indices of the floor grid's squares on which one observer detects a target in some baked frame."""

    stand: Ints
    crouch: Ints
    heard: Ints


@dataclass(frozen=True, eq=False)
class Exposure:
    """Where on the floor each observer detects a target.

    `watched` is, per square, the share of the baked frames in which a standing target is seen. `frames` is their count.
    `when` has, by observer and for each square of its `stand`, a packed bit for each of the `sampled` frames.
    """

    grid: FloorGrid
    floor_area: float
    by_observer: Mapping[str, Coverage]
    frames: int
    sampled: int
    when: Mapping[str, NDArray[np.uint8]]

    @cached_property
    def watched(self) -> Floats:
        return frozen(self.watched_by(None))

    def watched_by(self, observers: frozenset[str] | None) -> Floats:
        """Per square, the share of the frames in which any of `observers` (default: all) sees a standing target."""
        seen = np.zeros((len(self.grid.points), -(-self.sampled // 8)), np.uint8)
        for name, coverage in self.by_observer.items():
            if observers is None or name in observers:
                seen[coverage.stand] |= self.when[name]
        shares: Floats = _BITS_SET[seen].sum(axis=1) / self.sampled
        return shares

    def count(self, layer: str, observers: frozenset[str] | None = None) -> Ints:
        """Per square, how many of `observers` (default: all) cover it. `layer` is `stand`, `crouch` or `heard`."""
        total = np.zeros(len(self.grid.points), dtype=np.int32)
        for name, coverage in self.by_observer.items():
            if observers is None or name in observers:
                total[getattr(coverage, layer)] += 1
        return total

    def cover_states(self, observers: frozenset[str] | None = None) -> Ints:
        """Per square, its cover: `HIDDEN`, `SEEN_STANDING` or `SEEN_CROUCHED`."""
        standing, crouched = (self.count(layer, observers) > 0 for layer in ("stand", "crouch"))
        return np.where(crouched, SEEN_CROUCHED, np.where(standing, SEEN_STANDING, HIDDEN))

    def area(self, layer: str, observers: frozenset[str] | None = None) -> float:
        """The square metres of floor that any of `observers` covers. The arguments are those of `count`."""
        return float(self.grid.areas[self.count(layer, observers) > 0].sum())


@dataclass(frozen=True, eq=False)
class NavMeshData:
    """The navmesh as drawn and exported. `islands` has one number per triangle, 0 being the largest island."""

    vertices: Floats
    triangles: Ints
    islands: Ints
    authored: bool


@dataclass(frozen=True, eq=False)
class PlayableData:
    """All the floor that a player could stand on, and which of it can be got to.

    The triangles are the navmesh's, in its order, then those of crouch-high floor, then a small square for each place
    on a perch. Per triangle: its island, whether it is `playable`, whether it is `low` (only a crouch fits), and
    whether it is on a `perch`. `area` is that of the playable floor, without perches. If it was `guessed`, `start` is
    a place on it for a player start.

    `moves` (n, 2, 3) each lead from their first point to their second; one that can be made both ways is listed twice.
    `move_kinds` indexes `MOVE_KINDS`, `move_tops` are as in `Move`, and `move_playable` marks those that start on
    playable floor.
    """

    vertices: Floats
    triangles: Ints
    islands: Ints
    playable: Mask
    low: Mask
    perch: Mask
    area: float
    guessed: bool
    start: Vec3 | None
    moves: Floats
    move_kinds: Ints
    move_tops: Floats
    move_playable: Mask


class BodyRay(NamedTuple):
    """The line to one body point. `state` is `clear`, `blocked`, `out_of_shape`, `concealed` or `through_wall`."""

    name: str
    start: Vec3
    end: Vec3
    state: str
    hit: Vec3 | None
    blocker: str | None


class Queries(Protocol):
    """Follow-up questions about the first baked frame, answered by the code that made the result."""

    def at(self, frame: int) -> "Queries":
        """The queries for another baked frame, by its index in the snapshot's frames."""

    def cast(self, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.object_]]:
        """Per segment (n, 3), the share of it before the first sight blocker (1 if clear), and that one's name."""

    def cast_body(self, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.object_]]:
        """As `cast`, for what blocks movement."""

    def clear(self, eye: Vec3, ends: Floats) -> Mask:
        """Whether nothing blocks sight from an eye to each of `ends` (n, 3)."""

    def bounded(self, eye: Vec3, sense: Sight) -> Sight:
        """A sense as it is drawn: one with no limit ends at the far corner of the level."""

    def body_rays(self, observer: Observer, sense: Sight, target: Target) -> list[BodyRay]:
        """The line to each of the target's body points, which shows why the sense sees it or does not."""

    def hearing_outline(self, observer: Observer, sense: Hearing) -> Floats:
        """Segments (n, 2, 3) round the floor on which a runner of loudness 1 is heard."""

    def hearing_paths(self, found: "SenseResult", names: Container[str] | None = None) -> Mapping[str, Floats]:
        """By target name, the polyline (n, 3) behind each `path_length` of this sense, or only those of `names`."""

    def walk(self, start: Vec3, end: Vec3) -> RouteResult:
        """The shortest walk between two points."""

    def way_to(self, point: Vec3) -> RouteResult:
        """How a player gets to a point from a start, with the fewest moves. Its message says so, or why none can."""


@dataclass(frozen=True, eq=False)
class Result:
    """A bake's result: its snapshot, and the answer of each stage by the stage's name in `stages.STAGES`.

    A stage that was skipped has no answer, and one that is `pending` has none yet. The properties give the answers
    that many modules read, empty in both cases.
    """

    snapshot: Snapshot
    queries: Queries
    caster: str
    answers: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[BakeWarning, ...] = ()
    timings: Mapping[str, float] = field(default_factory=dict)
    pending: frozenset[str] = frozenset()
    # What the baker was given. In `snapshot`, a body that was sunk into its floor stands on it.
    as_read: Snapshot | None = None

    @cached_property
    def senses(self) -> tuple[SenseResult, ...]:
        """Sight and hearing in the first baked frame, sorted by observer and sense."""
        both = (*self.answers.get("sight", ()), *self.answers.get("hearing", ()))
        return tuple(sorted(both, key=lambda found: (found.observer.name, found.sense.name)))

    @property
    def navmesh(self) -> NavMeshData | None:
        return self.answers.get("navmesh")

    @property
    def playable(self) -> PlayableData | None:
        return self.answers.get("playable")

    @property
    def timeline(self) -> tuple[TimelineEntry, ...]:
        return tuple(self.answers.get("timeline", ()))

    @property
    def routes(self) -> tuple[RouteResult, ...]:
        return tuple(self.answers.get("routes", ()))

    @property
    def exposure(self) -> Exposure | None:
        return self.answers.get("exposure")

    @property
    def rules(self) -> tuple[RuleResult, ...]:
        return tuple(self.answers.get("rules", ()))

    def detections(self) -> Iterator[Detection]:
        """The detections of the first baked frame, sorted by observer, sense and target."""
        for sense in self.senses:
            yield from sense.rows(self.snapshot.targets)
