"""Turns a path on the lattice into a schedule of a few straight legs, each of which is replayed."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Vec3, along, vec3
from ..navigation.mesh import NavPoints
from ..navigation.tracing import trace
from ..progress import Progress, Work
from ..result import LiftRide
from .rides import Ride
from .route_floors import FIXED
from .safe_intervals import Visit
from .unsafe_frames import UnsafeFrames
from .walk_detector import Replay

# Metres that a short cut keeps clear of detection, on either side.
MARGIN = 0.03
# Seconds by which a leg of a least-seen way may be seen longer than planned, since the plan goes by nodes alone.
SEEN_TOLERANCE = 0.02


class Crossing(NamedTuple):
    """A leg from the time `start` to `end` that needs a lift, which is there from `opens` until `closes`."""

    lift: str
    point: Vec3
    start: float
    end: float
    opens: float
    closes: float


class Schedule(NamedTuple):
    """`rows` of (seconds, x, y, z), with the legs that need a lift, and the rides."""

    rows: Floats
    crossings: tuple[Crossing, ...] = ()
    rides: tuple[LiftRide, ...] = ()


class UnsafeStep(NamedTuple):
    """A step or ride from `node` that failed on `replay`."""

    node: int
    step: int | Ride
    replay: Replay


def timed(polyline: Floats, now: float, departure: float, speed: float) -> Floats:
    """Rows that wait at the polyline's start from `now` until `departure`, then walk it."""
    return _after_waiting(np.column_stack([departure + along(polyline) / speed, polyline]), now)


def straightened(
    visits: list[Visit], unsafe: UnsafeFrames, *, may_be_seen: bool = False
) -> Work[Schedule | UnsafeStep]:
    """A schedule for `visits` in as few straight legs as are safe, or else the first step that is not.

    Every leg is replayed, and none arrives later than planned. If it `may_be_seen`, only obstacles fail a step.
    """
    planner = _Legs(visits, unsafe, may_be_seen)
    legs, crossings, rides, at = [np.array([(0.0, *planner.nodes.points[0])])], [], [], 0
    while at < len(visits) - 1:
        yield Progress(1.0)
        now, step = float(legs[-1][-1, 0]), visits[at + 1].step
        reached, leg = planner.short_cut(at, now) or (at + 1, planner.step(at, now))
        if isinstance(leg, Replay):
            return UnsafeStep(visits[at].node, step, leg)
        if isinstance(step, Ride) and reached == at + 1:
            rides.append(LiftRide(step.lift, visits[reached].departure, visits[reached].arrival))
        else:
            crossings += planner.crossings(at, reached, leg)
        legs.append(leg[1:])
        at = reached
    return Schedule(np.concatenate(legs), tuple(crossings), tuple(rides))


def _after_waiting(rows: Floats, now: float) -> Floats:
    return np.vstack([(now, *rows[0, 1:]), rows]) if rows[0, 0] > now else rows


class _Legs:
    """Finds the leg that leaves visit `at`, where the walker has been since the time `now`."""

    def __init__(self, visits: list[Visit], unsafe: UnsafeFrames, may_be_seen: bool) -> None:
        self._visits, self._unsafe, self._detector, self._may_be_seen = visits, unsafe, unsafe.detector, may_be_seen
        own = np.array([visit.node for visit in visits])
        self.nodes: NavPoints = unsafe.lattice.nodes.select(own)
        self._stops = unsafe.lattice.stops[own]
        self._rides = np.cumsum([isinstance(visit.step, Ride) for visit in visits])

    def step(self, at: int, now: float) -> Floats | Replay:
        """The leg to the next visit, as early as it is safe, or else its failed replay."""
        visit, ends = self._visits[at + 1], self.nodes.points[at : at + 2]
        if isinstance(ride := visit.step, Ride):
            legs = [_after_waiting(np.column_stack([self._detector.times[ride.frames], ride.points]), now)]
        else:
            departures = sorted({max(now, visit.safe[0]), max(now, visit.departure)})
            legs = [timed(ends, now, departure, self._detector.speed) for departure in departures]
        for leg in legs:
            if self._is_as_planned(leg, at, at + 1):
                return leg
        replay = self._detector.replay(leg)
        return leg if self._may_be_seen and not replay.is_blocked else replay

    def short_cut(self, at: int, now: float) -> tuple[int, Floats] | None:
        """The furthest visit that one safe straight leg reaches, and that leg. It leaves now, or at the last moment."""
        visits, nodes, stop, speed = self._visits, self.nodes, int(self._stops[at]), self._detector.speed
        later = np.arange(at + 2, len(visits))
        same = self._stops[at + 1 :] == stop
        if stop != FIXED:
            # The floor of a stop is sure to be there only for as long as the plan stays on it.
            same = np.logical_and.accumulate(same & (self._rides[at + 1 :] == self._rides[at]))
        if nodes.triangles[at] < 0 or not len(later := later[same[1:]]):
            return None
        mesh = self._unsafe.lattice.floors.walker_of(stop).navigator.mesh
        traces = trace(mesh, nodes.select(np.full(len(later), at)), nodes.points[later], keep_steps=True)
        open_ = np.flatnonzero(traces.reached)
        tried = open_[np.unique(np.geomspace(1, len(open_), 12).round().astype(int))[::-1] - 1] if len(open_) else ()
        for index in tried:
            polyline, visit = traces.polyline(index), visits[reached := int(later[index])]
            duration = along(polyline)[-1] / speed
            planned_waits = any(v.before and v.departure > v.before.arrival for v in visits[at + 1 : reached + 1])
            for departure in (now, visit.arrival - duration)[: 1 + planned_waits]:
                if departure >= now and visit.safe[0] <= departure + duration <= visit.arrival + 1e-6:
                    leg = timed(polyline, now, departure, speed)
                    # What comes early to a place that is seen must wait there.
                    stay = np.vstack([leg, (visit.arrival, *leg[-1, 1:])]) if self._may_be_seen else leg
                    if self._is_as_planned(stay, at, reached, MARGIN):
                        return reached, leg
        return None

    def crossings(self, at: int, reached: int, leg: Floats) -> list[Crossing]:
        """A crossing for each end of a leg that is at a stop."""
        start = float(leg[int(len(leg) > 2 and (leg[0, 1:] == leg[1, 1:]).all()), 0])
        found, end = [], float(leg[-1, 0])
        for stop, point in zip(self._stops[[at, reached]].tolist(), self.nodes.points[[at, reached]], strict=True):
            if stop != FIXED:
                stays = self._unsafe.safe_intervals(self._unsafe.away[stop])
                opens, closes = next(stay for stay in stays if stay[1] >= start - 1e-6)
                lift = self._unsafe.lattice.floors.stops[stop].lift_at(point)
                found.append(Crossing(lift, vec3(point), start, end, opens, closes))
        return found

    def _is_as_planned(self, leg: Floats, at: int, reached: int, margin: float = 0.0) -> bool:
        planned, known = self._visits[reached].seen - self._visits[at].seen, self._unsafe.legs_tried
        if (key := (leg.tobytes(), planned, margin)) not in known:
            if planned:
                replay = self._detector.replay(leg)
                known[key] = not replay.is_blocked and replay.seconds_seen <= planned + SEEN_TOLERANCE
            else:
                known[key] = self._detector.is_safe(leg, margin)
        return known[key]
