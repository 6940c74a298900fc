"""Draws routes, links and the witness lines of rules."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Floats, Vec3, vec3
from ...core.result import RouteResult, RuleResult
from ...core.snapshot import Link
from ..wording import numbered_moves, witness_caption
from . import moves
from .difficulty import difficulty, least_seen
from .marks import ROUTE_LIFT, Drawing, Label, arrow, beads, dashed, halfway, lines, rings
from .palette import Ink
from .zones import BOX, BOX_EDGES


def route(found: RouteResult, length: Callable[[float], str], focused: bool, crowded: bool = False) -> Drawing:
    """Draws a route with its moves, exposed stretches, difficulty and length, or else where it fails.

    In a `crowded` picture, only the route in focus has more of its difficulty than its waits.
    """
    ends = lines(rings([found.start, found.end], 0.3), "route" if found.corners else "alert", width=2.0)
    width, in_full = 5.0 if focused else 3.0, focused or not crowded
    if not found.corners or found.length is None:
        best = least_seen(found.least_seen, width) if found.least_seen and in_full else []
        return [ends, *_failure(found, length), *best]
    drawing: Drawing = [ends, *_walk(found, width, length if focused else None)]
    for part in found.exposed:
        drawing.append(lines(moves.arched(part, found.moves) + ROUTE_LIFT, "alert", width=width + 1, through=0.35))
    drawing += difficulty(found, length, in_full=in_full)
    return [*drawing, Label(halfway(found.corners), f"{found.name}: {length(found.length)}", "route")]


def way(found: RouteResult, length: Callable[[float], str]) -> Drawing:
    """Draws how a player gets to a spot, or else marks the spot and the gap that keeps players from it."""
    if found.corners:
        ends = lines(rings([found.start, found.end], 0.3), "route", width=2.0, through=0.7)
        return [ends, *_walk(found, 5.0, length), Label(found.start, "Start", "route")]
    drawing: Drawing = [lines(rings(found.end, 0.3), "alert", width=3.0, through=0.7)]
    drawing.append(Label(found.end, "Out of reach", "alert"))
    return [*drawing, *(witness(found.gap.start, found.gap.end, "alert") if found.gap else ())]


def _walk(found: RouteResult, width: float, length: Callable[[float], str] | None) -> Drawing:
    """Draws a route's line, with its moves as arcs. Given `length`, it is in focus, and they are labelled."""
    segments = [moves.arched(found.corners or (), found.moves), moves.arrow_heads(found.moves, 0.3).reshape(-1, 2, 3)]
    through = 0.7 if length else 0.35
    drawing: Drawing = [lines(np.concatenate(segments) + ROUTE_LIFT, "route", width=width, through=through)]
    if length:
        for move, text in zip(found.moves, numbered_moves(found.moves, length), strict=True):
            drawing.append(Label(vec3(moves.on_arc(move, [0.5])[0]), text))
    return drawing


def _failure(found: RouteResult, length: Callable[[float], str]) -> Drawing:
    if gap := found.gap:
        across = np.array([gap.start, gap.end]) + ROUTE_LIFT
        text = f"{found.name}: {gap.cause.replace('_', ' ')}"
        if gap.move and gap.move_size is not None:
            text = f"{found.name}: needs a {gap.move} of {length(gap.move_size)}"
        return [*witness(vec3(across[0]), vec3(across[1]), "alert"), Label(vec3(across.mean(axis=0)), text, "alert")]
    if position := found.furthest_safe:
        text = f"{found.name}: stopped by {found.stopped_by}" if found.stopped_by else f"{found.name}: no safe way on"
        if found.status == "out_of_time":
            text = f"{found.name}: out of time" + (f", held up by {found.stopped_by}" if found.stopped_by else "")
        return [lines(rings(position, 0.45), "alert", width=3.0), Label(position, text, "alert")]
    return [Label(found.end, f"{found.name}: {found.status.replace('_', ' ')}", "alert")]


def position_at(found: RouteResult, seconds: float) -> Floats:
    """Where the walker of a stealth route is, this long after the first baked frame."""
    times, *axes = np.array(found.schedule).T
    return moves.lifted(np.array([np.interp(seconds, times, axis) for axis in axes]), found.moves)


def witness(start: Vec3, end: Vec3, ink: Ink, text: str = "", width: float = 3.0) -> Drawing:
    """Draws a line with a bead at each end, and a label if there is `text`."""
    # Off the middle, where a line across a symmetrical level has the gap that it passes through.
    label = [Label(vec3(np.average([start, end], axis=0, weights=(0.7, 0.3))), text, ink)] if text else []
    return [lines([start, end], ink, width=width, through=0.5), beads([start, end], 0.03 * width, ink), *label]


def failures(rules: Sequence[RuleResult]) -> Drawing:
    """Draws the witness line of each of these rules, which failed or could not be checked."""
    drawn = (witness(*rule.witness, witness_ink(rule), witness_caption(rule)) for rule in rules if rule.witness)
    return [mark for drawing in drawn for mark in drawing]


def witness_ink(rule: RuleResult) -> Ink:
    return {"holds": "route", "fails": "alert", "unchecked": "cover"}[rule.outcome]


def box(name: str, low: Vec3, high: Vec3) -> Drawing:
    """Draws an object's bounding box, dashed, with its name on top."""
    corners = np.where(BOX < 0, low, high)
    edges = lines(dashed(corners[np.array(BOX_EDGES)], 0.25), "alert", through=0.5)
    return [edges, Label(vec3((*corners.mean(axis=0)[:2], high[2])), name, "alert")]


def links(all_links: Sequence[Link]) -> Drawing:
    drawing: Drawing = []
    for link in all_links:
        start, end = np.array([link.start, link.end]) + ROUTE_LIFT
        heads = [arrow(start, end), *([arrow(end, start)] if link.two_way else [])]
        segments = np.concatenate([dashed([start, end], 0.3), *heads])
        drawing.append(lines(segments, "hearing" if link.sound_only else "route", width=2.0, through=0.45))
    return drawing
