"""Draws how hard a stealth route is: its waits, its tightest spot and its nearest guard, or else the least-seen way."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import along
from ...core.result import LeastSeen, RouteResult
from ...core.wording import slack_words
from ..wording import seen_words, wait_words
from .marks import ROUTE_LIFT, Drawing, Label, copies, dashed, halfway, lines, polyline, rings

_DIAMOND = polyline([(0.6, 0, 0), (0, 0.6, 0), (-0.6, 0, 0), (0, -0.6, 0), (0.6, 0, 0)]) + ROUTE_LIFT


def difficulty(found: RouteResult, length: Callable[[float], str], *, in_full: bool) -> Drawing:
    """Draws a complete route's waits and, if `in_full`, its tightest spot and a line to its nearest guard."""
    drawing: Drawing = []
    for wait in found.waits:
        drawing += [lines(rings(wait.point, 0.45), "route", width=2.5), Label(wait.point, wait_words(wait), "route")]
    if in_full and (spot := found.tightest) and found.slack is not None:
        drawing.append(lines(copies(_DIAMOND, spot.point), "cover", width=3.0, through=0.5))
        drawing.append(Label(spot.point, f"Tightest: {slack_words(found.slack)} slack, {spot.cause}", "cover"))
    if in_full and (near := found.nearest_guard):
        # The ring is where the guard is at that moment, which is seldom where it is drawn now.
        across = dashed(np.array([near.point, near.position]) + ROUTE_LIFT)
        drawing += [lines(across, "plain", width=2.0, through=0.35), lines(rings(near.position, 0.3), "plain")]
        text = f"Nearest: {near.name}, {length(near.distance)} at {near.time:.1f} s"
        drawing.append(Label(halfway([near.point, near.position]), text))
    return drawing


def least_seen(way: LeastSeen, width: float) -> Drawing:
    """Draws the way dashed and never green, since it is no success, and solid where the walker is detected."""
    drawing: Drawing = [lines(dashed(polyline(way.corners) + ROUTE_LIFT, 0.5), "alert", width=width - 1, through=0.35)]
    drawing += [lines(polyline(part) + ROUTE_LIFT, "alert", width=width + 2, through=0.35) for part in way.exposed]
    longest = max(way.exposed, key=lambda part: float(along(np.array(part))[-1]), default=way.corners)
    return [*drawing, Label(halfway(longest), f"At best: {seen_words(way)}", "alert")]
