"""The figures drawn for observers and targets, most of which are empties and have no body of their own."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

import numpy as np

from ...core.arrays import Floats, Ints, lengths
from ...core.geometry.triangles import flatten
from ...core.navigation.snapping import snap_reach
from ...core.result import Result, SenseResult
from ...core.snapshot import Hearing, Observer, Part, Target
from .marks import FLOOR_LIFT, Drawing, beads, copies, faces, lathe, lines, lit_faces, rings

KINDS = ("cone", "strip", "hearing")


def _pawn(height: float) -> Floats:
    """The triangles (n, 3, 3) of a figure like a chess pawn, this many metres high."""
    neck = height - 0.27
    body = [(0, 0.02), (0.13, 0.02), (0.24, neck - 0.2), (0.19, neck - 0.06), (0, neck - 0.01)]
    head = [(0, neck), (0.1, neck + 0.04), (0.135, neck + 0.135), (0.1, neck + 0.23), (0, height)]
    return np.concatenate([lathe(body, 10), lathe(head, 10)])


FIGURES = {"stand": _pawn(1.78), "crouch": _pawn(1.08), "point": lathe([(0, -0.2), (0.16, 0), (0, 0.2)], 4)}
# Two triangles, as metres to the right and ahead.
_CHEVRON = np.array([(0, 0.8), (-0.22, 0.45), (0, 0.55), (0, 0.8), (0, 0.55), (0.22, 0.45)])


def targets_by_ink(senses: Iterable[SenseResult], target_count: int) -> dict[str, tuple[int, ...]]:
    """By ink, the indices of its targets. If several kinds of sense detect one, the first in `KINDS` wins."""
    ranks, senses = np.full(target_count, len(KINDS)), list(senses)
    for rank, kind in reversed(list(enumerate(KINDS))):
        ranks[_detected(found for found in senses if found.sense.kind == kind)] = rank
    inks = (*KINDS, "undetected")
    return {ink: tuple(np.flatnonzero(ranks == rank).tolist()) for rank, ink in enumerate(inks)}


def awaiting_hearing(result: Result, unheard: frozenset[str]) -> set[int]:
    """The targets whose ink may change once the hearing of the observers named `unheard` is checked again."""
    if not unheard:
        return set()
    old = {found for found in result.senses if found.observer.name in unheard and isinstance(found.sense, Hearing)}
    waiting = set(_detected(old).tolist())
    runners = {index: target for index, target in enumerate(result.snapshot.targets) if target.running}
    columns = np.array([(*runner.position[:2], runner.loudness_here) for runner in runners.values()]).reshape(-1, 3)
    slack = 2 * snap_reach(result.snapshot.agent)
    for observer in (observer for observer in result.snapshot.observers if observer.name in unheard):
        if ranges := [sense.range for sense in observer.senses if isinstance(sense, Hearing)]:
            near = lengths(columns[:, :2] - observer.position[:2]) <= max(ranges) * columns[:, 2] + slack
            waiting.update(compress(runners, near.tolist()))
    return waiting.difference(_detected(found for found in result.senses if found not in old).tolist())


def _detected(senses: Iterable[SenseResult]) -> Ints:
    return np.concatenate([np.zeros(0, np.intp), *(found.detected for found in senses)])


def target_figures(targets: Sequence[Target], bodies: Mapping[str, Sequence[Part]], ink: str) -> Drawing:
    """Draws targets in one ink: a pawn for each that has no meshes, and a tint on the meshes of a detected one."""
    detected = ink != "undetected"
    through = 0.45 if detected else 0.2
    drawing: Drawing = []
    for stance, figure in FIGURES.items():
        positions = [
            t.position for t in targets if not bodies.get(t.name) and t.stance.replace("surface", "point") == stance
        ]
        if positions:
            # From far away the pawn is thinner than this line.
            spine = [(0, 0, figure[..., 2].min()), (0, 0, figure[..., 2].max())]
            drawing.append(lines(copies(np.array(spine), positions), ink, width=4.0, through=through))
            drawing += lit_faces(figure, ink, 1.0, through, positions, solid=True)
    parts = [part for target in targets for part in bodies.get(target.name, ())]
    if parts and detected:
        drawing += lit_faces(flatten(parts).corners, ink, 1.0, 0.3)
    runners = [target.position for target in targets if target.running]
    return [*drawing, lines(np.concatenate([rings(runners, 0.35), rings(runners, 0.5)]), ink, width=1.2)]


def observer_figures(observers: Sequence[Observer]) -> Drawing:
    """Draws each observer's eye on a stem from its feet, and an arrow on the floor for the way it faces."""
    upright = [observer for observer in observers if observer.eye[2] > observer.position[2]]
    feet, ahead = np.array([(each.position, each.forward) for each in upright]).reshape(-1, 2, 1, 3).swapaxes(0, 1)
    ahead = ahead * (1, 1, 0) / np.maximum(lengths(ahead[..., :2]), 1e-9)[..., None]
    right = ahead[..., [1, 0, 2]] * (1, -1, 0)
    arrows = feet + _CHEVRON[:, :1] * right + _CHEVRON[:, 1:] * ahead + 2 * FLOOR_LIFT
    return [
        faces(arrows, "plain", 0.9, 0.2),
        lines(rings([observer.position for observer in upright], 0.3), "plain", 0.9),
        lines([(observer.position, observer.eye) for observer in upright], "plain", 0.9, width=2.0),
        beads([observer.eye for observer in observers], 0.12, "plain", through=0.35),
    ]


def ghost(position: Floats, stance: str) -> Drawing:
    """Draws the figure that walks a stealth route as the timeline plays."""
    figure = FIGURES.get(stance, FIGURES["stand"])
    return [*lit_faces(figure, "route", 1.0, 0.55, position, solid=True), lines(rings(position, 0.4), "route")]
