"""What an observer hears: a runner to whom the walk is complete and short enough."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Vec3, distinct_rows, lengths
from ..navigation.mesh import NavPoints
from ..navigation.navigation import Navigation
from ..navigation.navigator import Navigator
from ..navigation.search import walks_within
from ..result import CONCEALED, DETECTED, OFF_NAVMESH, SILENT, TOO_FAR, UNREACHABLE, SenseResult
from ..snapshot import Hearing, Observer, Target
from .shapes import EDGE_TOLERANCE

# Within this share of the range, an engine's own path could give the other answer.
MARGINAL = 0.05
# Multiples of the range that successive searches reach, so that a walk that is too long can still be measured.
CUTOFFS = (1 + MARGINAL, 2.0, 4.0, 10.0)


@dataclass(frozen=True, eq=False)
class HearingTargets:
    """One frame's targets as arrays, with the navigation that hearing searches."""

    targets: tuple[Target, ...]
    navigation: Navigation
    _last_ears: dict[Navigator, tuple[Sequence[Vec3], NavPoints]] = field(default_factory=dict, init=False)

    @cached_property
    def positions(self) -> Floats:
        return np.array([target.position for target in self.targets], dtype=float).reshape(-1, 3)

    @cached_property
    def running(self) -> Mask:
        return np.array([target.running for target in self.targets], dtype=bool)

    @cached_property
    def loudness(self) -> Floats:
        return np.array([target.loudness for target in self.targets], dtype=float)

    @cached_property
    def noise(self) -> Floats:
        return np.array([target.noise for target in self.targets], dtype=float)

    @cached_property
    def nav_points(self) -> NavPoints:
        """The targets' positions, snapped to the navmesh for standing."""
        return self.navigation.standing.snap(self.positions)

    def ears(self, navigator: Navigator, positions: Sequence[Vec3]) -> NavPoints:
        """Listeners' positions, snapped. The last are kept, since the overlay asks about the one that just moved."""
        if navigator not in self._last_ears or self._last_ears[navigator][0] != positions:
            self._last_ears[navigator] = positions, navigator.snap(positions)
        return self._last_ears[navigator][1]

    @cached_property
    def by_navmesh(self) -> list[tuple[Navigator, Mask, NavPoints]]:
        """Each navigator that some runner is heard by, which targets those are, and all the targets snapped to it."""
        standing = self.navigation.standing
        return [
            (navigator, own, self.nav_points if navigator is standing else navigator.snap(self.positions))
            for navigator, own in runners_by_navigator(self.targets, self.running, self.navigation)
        ]


def runners_by_navigator(
    targets: Sequence[Target], running: Mask, navigation: Navigation
) -> list[tuple[Navigator, Mask]]:
    """Each navigator with the `running` targets that it serves. One that crouches may use crouch-high floor."""
    crouched = running.copy()
    crouched[running] = [targets[index].stance == "crouch" for index in np.flatnonzero(running).tolist()]
    if not crouched.any() or navigation.of_stance("crouch") is navigation.standing:
        return [(navigation.standing, running)]
    return [(navigation.standing, running & ~crouched), (navigation.of_stance("crouch"), crouched)]


def hearing_results(listeners: Sequence[tuple[Observer, Hearing]], runners: HearingTargets) -> list[SenseResult]:
    """A result for each listener, with a row and a reason for every target that is heard or in range."""
    positions = np.array([observer.position for observer, _ in listeners])
    ranges = np.array([sense.range for _, sense in listeners])
    by_path = np.array([sense.mode == "path" for _, sense in listeners])
    # As far as the noise carries, or as far as the runner would be heard without it.
    offsets = runners.positions - positions[:, None]
    limits = ranges[:, None] * (runners.loudness * np.maximum(runners.noise, 1))
    in_range = lengths(offsets) <= np.maximum(limits, ranges[:, None]) + EDGE_TOLERANCE
    ear, target = np.nonzero(in_range | may_hear(offsets, limits, runners.navigation.standing))
    distances, limit, listed = lengths(offsets[ear, target]), limits[ear, target], in_range[ear, target]

    reasons = np.where(runners.running[target], TOO_FAR, SILENT).astype(np.int8)
    walked = np.full(len(ear), np.inf)
    for navigator, served, snapped in runners.by_navmesh if by_path.any() else ():
        if not len(walking := np.flatnonzero(served[target] & by_path[ear])):
            continue
        ears = runners.ears(navigator, [observer.position for observer, _ in listeners])
        starts, ends = ears.select(ear[walking]), snapped.select(target[walking])
        joined = navigator.graph.joins(starts, ends, sound=True)
        reasons[walking[~joined]] = UNREACHABLE
        reasons[walking[(starts.triangles < 0) | (ends.triangles < 0)]] = OFF_NAVMESH
        walking = walking[joined]
        for cutoff in CUTOFFS:
            cutoffs = np.maximum(limit[walking], ranges[ear[walking]]) * cutoff + EDGE_TOLERANCE
            walked[walking] = navigator.sound_walks(ears, snapped, ear[walking], target[walking], cutoffs)
            walking = walking[np.isinf(walked[walking]) & listed[walking]]
    carried = np.where(by_path[ear], walked, distances)
    reasons[(reasons == TOO_FAR) & (carried <= limit + EDGE_TOLERANCE)] = DETECTED
    noise, causes = runners.noise[target], np.full(len(ear), None, dtype=object)
    limit *= np.minimum(noise, 1)
    muffled = np.flatnonzero((reasons == DETECTED) & ((carried > limit + EDGE_TOLERANCE) | (noise == 0)))
    reasons[muffled], causes[muffled] = CONCEALED, [runners.targets[index].noise_from for index in target[muffled]]
    marginal = runners.running[target] & (abs(carried - limit) <= MARGINAL * limit)
    walked[np.isinf(walked)] = np.nan

    kept = np.flatnonzero(listed | (reasons == DETECTED) | (reasons == CONCEALED))
    return [
        SenseResult(
            observer,
            sense,
            target[own],
            reasons[own],
            distances[own],
            visibilities=np.full(len(own), np.nan),
            causes=causes[own],
            path_lengths=walked[own],
            marginal=marginal[own],
        )
        for (observer, sense), own in zip(
            listeners, np.split(kept, np.searchsorted(ear[kept], np.arange(1, len(listeners)))), strict=True
        )
    ]


def hears(sense: Hearing, listeners: Floats, runners: Floats, loudness: Floats, navigator: Navigator) -> Mask:
    """Whether the sense, at each of `listeners` (n, 3), hears the runner of the same index. It gives no reasons."""
    limits = sense.range * loudness + EDGE_TOLERANCE
    if sense.mode == "straight":
        return lengths(runners - listeners) <= limits
    heard = may_hear(runners - listeners, limits, navigator)
    if heard.any():
        (ears, ear), (positions, position) = distinct_rows(listeners[heard]), distinct_rows(runners[heard])
        heard[heard] = np.isfinite(
            navigator.sound_walks(navigator.snap(ears), navigator.snap(positions), ear, position, limits[heard])
        )
    return heard


def hearing_paths(found: SenseResult, runners: HearingTargets, names: Container[str] | None) -> dict[str, Floats]:
    """By target name, the polyline behind each path length."""
    walked = np.flatnonzero(~np.isnan(found.path_lengths))
    rows = [row for row in walked if names is None or runners.targets[found.targets[row]].name in names]
    if not rows:
        return {}
    paths, cutoff = dict[str, Floats](), np.array([found.path_lengths[rows].max() + EDGE_TOLERANCE])
    for navigator, served, snapped in runners.by_navmesh:
        ear, targets = runners.ears(navigator, [found.observer.position]), found.targets[rows]
        targets = targets[served[targets] & (snapped.triangles[targets] >= 0)]
        # While a live bake is under way, `found` may be older than the navmesh.
        if ear.triangles[0] >= 0 and len(targets):
            (walks,) = walks_within(navigator.graph, ear, cutoff, snapped.select(targets))
            paths |= {runners.targets[targets[goal]].name: walks.polyline(at) for at, goal in enumerate(walks.goals)}
    return paths


def may_hear(offsets: Floats, limits: Floats, navigator: Navigator) -> Mask:
    """False where a runner is surely out of range, even if both ends move closer as they snap to the navmesh."""
    return lengths(offsets[..., :2]) <= limits + 2 * navigator.snapper.reach + EDGE_TOLERANCE
