"""Draws patrols: the path with its direction, each point's time, wait and facing, and the arc of a sweep."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Vec3, along, interpolated, vec3
from ...scene.patrols.design import PatrolDesign, Rows
from ...scene.patrols.record import Walks
from ..patrols.timing import Patrol
from .marks import FLOOR_LIFT, Drawing, Label, arrow, dashed, halfway, lines, polyline, rings

# With more patrols than this, only the selected ones have labels.
FEW_PATROLS = 2
# Metres.
_LIFT, _ARROW_EVERY, _FACING_LENGTH, _SWEEP_RADIUS = 2 * FLOOR_LIFT, 3.0, 1.1, 1.5
_RING = 0.35
_NOTES = {"own_keys": "plays keys of its own", "outdated": "keys out of date"}


class ShownPatrol(NamedTuple):
    """A patrol as the overlay and the panel show it. `matrix` takes its places to the world.

    A walk that cannot be made has no corners; there is then no `timing`, and `problem` says why. `aim` is a sweep's eye
    and its direction in the middle. `state` is `own_keys`, `outdated`, or empty while the keys follow the points.
    """

    name: str
    points: tuple[str, ...]
    design: PatrolDesign
    walks: Walks
    matrix: Rows
    timing: Patrol | None
    aim: tuple[Vec3, Vec3] | None
    problem: str
    state: str
    selected: frozenset[str]
    hidden: bool


def patrol(shown: ShownPatrol, detailed: bool) -> Drawing:
    if shown.design.sweep:
        return _sweep(shown, detailed)
    design, matrix = shown.design, np.array(shown.matrix)

    def placed(points: object) -> Floats:
        moved: Floats = np.array(points, float) @ matrix[:3, :3].T + matrix[:3, 3]
        return moved

    stops = placed([stop.position for stop in design.stops])
    width, opacity, through = (3.0, 1.0, 0.6) if detailed else (1.6, 0.8, 0.25)
    drawing: Drawing = []
    segments = [np.zeros((0, 2, 3))]
    for walk, ends in zip(shown.walks, pairwise(design.order), strict=True):
        if not walk:
            across = stops[list(ends)] + _LIFT
            drawing.append(lines(dashed(across), "alert", width=3.0, through=0.8))
            drawing.append(
                Label(halfway(across), f"{shown.name}: no walk from {ends[0] + 1} to {ends[1] + 1}", "alert")
            )
            continue
        path = placed(walk) + _LIFT
        # Dashes tell a path that the keys do not follow.
        segments += [dashed(polyline(path)) if shown.state or shown.problem else polyline(path), _arrows(path)]
        segments.append(dashed([stops[ends[0]] + _LIFT, path[0]]))  # From a point that is off its floor.
    for stop, at in zip(design.stops, stops + _LIFT, strict=True):
        if stop.facing is not None:
            tip = at + matrix[:3, :3] @ (-math.sin(stop.facing), math.cos(stop.facing), 0) * _FACING_LENGTH
            drawing.append(lines([(at, tip), *arrow(at, tip)], "plain", opacity, width, through))
    chosen = np.array([name in shown.selected for name in shown.points])
    segments.append(rings(stops[~chosen], _RING).reshape(-1, 2, 3))
    drawing.append(lines(rings(stops[chosen], 1.5 * _RING), "plain", width=3.5, through=through))
    drawing.append(lines(np.concatenate(segments), "patrol", opacity, width, through))
    if shown.state:
        drawing.append(Label(vec3(stops[0]), f"{shown.name}: {_NOTES[shown.state]}", "alert"))
    if detailed:
        drawing += [Label(vec3(at), text, "patrol") for at, text in zip(stops, _captions(shown), strict=True)]
    return drawing


def _captions(shown: ShownPatrol) -> list[str]:
    """For each point, its number, the seconds at which the walker arrives, and its wait."""
    design, timing = shown.design, shown.timing
    times: list[list[str]] = [[] for _ in design.stops]
    for at, seconds in zip(design.order[1:], timing.arrivals if timing else (), strict=False):
        times[at].append(f"{seconds:.1f}")
    captions = []
    for number, (stop, own) in enumerate(zip(design.stops, times, strict=True), 1):
        words = [f"at {' and '.join(own)} s"] * bool(own) + [f"waits {stop.wait:.3g} s"] * bool(stop.wait)
        if number == 1 and timing:
            words = [f"loops in {timing.seconds:.1f} s", *words[bool(own) :]]
        captions.append(f"{number}: {', '.join(words)}" if words else str(number))
    return captions


def _arrows(path: Floats) -> Floats:
    """The segments of flat arrow heads along a path."""
    walked = along(path)
    count = min(max(round(walked[-1] / _ARROW_EVERY), int(walked[-1] > 1)), 100)
    # Off the middle, so that those of the way back do not cross them.
    at = (np.arange(count) + 0.65) / max(count, 1) * walked[-1]
    tails, tips = (interpolated(own, walked, path) for own in (at - 0.1, at))
    return arrow(tails, tips, 0.4)[:, :2].reshape(-1, 2, 3)


def _sweep(shown: ShownPatrol, detailed: bool) -> Drawing:
    if not (shown.aim and shown.design.sweep):
        return []
    (eye, (x, y, z)), (angle, seconds, pause) = shown.aim, shown.design.sweep
    turns = np.radians(np.linspace(-angle / 2, angle / 2, 49))
    cos, sin = np.cos(turns), np.sin(turns)
    arc = eye + _SWEEP_RADIUS * np.column_stack([cos * x - sin * y, sin * x + cos * y, np.full_like(cos, z)])
    heads = arrow(arc[[1, -2]], arc[[0, -1]], 0.25)[:, :2].reshape(-1, 2, 3)
    segments = np.concatenate([polyline(arc), heads, dashed([(eye, arc[0]), (eye, arc[-1])], 0.25)])
    drawing: Drawing = [lines(segments, "patrol", width=3.0 if detailed else 1.6, through=0.4)]
    if shown.state:
        drawing.append(Label(eye, f"{shown.name}: {_NOTES[shown.state]}", "alert"))
    if detailed:
        text = f"{angle:.3g}° in {seconds:.3g} s" + (f", pauses {pause:.3g} s" if pause else "")
        drawing.append(Label(vec3(arc[24]), text, "patrol"))
    return drawing
