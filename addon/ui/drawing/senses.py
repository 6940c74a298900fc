"""Draws cones, strips and hearing, at each level of detail."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Vec3, vec3
from ...core.limits import NO_LIMIT
from ...core.result import Queries, SenseResult
from ...core.senses.bodies import STANCES
from ...core.senses.zone_effects import ZoneEffects
from ...core.snapshot import Cone, Hearing, Observer, Sight, Target
from .footprints import footprint
from .marks import FLOOR_LIFT, Drawing, Label, beads, circle, dashed, faces, halfway, lines, polyline, sheet
from .options import Detail
from .volumes import cross_section, shape_sides, upright_cross_section

RAY_INKS = {
    "clear": "route",
    "blocked": "alert",
    "out_of_shape": "undetected",
    "through_wall": "undetected",
    "concealed": "hidden",
}


def outline_shape(observer: Observer, sight: Sight, queries: Queries) -> Drawing:
    """Draws a cone or strip as its outline at eye level."""
    return [lines(cross_section(observer, sight, queries), sight.kind, 0.8, width=1.1, through=0.15)]


def quiet_shape(observer: Observer, sight: Sight, queries: Queries) -> Drawing:
    """Draws a fainter outline, just enough to join a footprint to its eye."""
    return [lines(cross_section(observer, sight, queries), sight.kind, 0.7, width=1.0, through=0.1)]


def full_shape(observer: Observer, sight: Sight, queries: Queries) -> Drawing:
    """Draws a cone or strip as a translucent volume, with a dashed outline of what the walls cut off."""
    if sight.range >= NO_LIMIT:  # It has no volume to show.
        return quiet_shape(observer, sight, queries)
    sides = shape_sides(observer, sight, queries)
    edges = [upright_cross_section(observer, sight, queries), *(polyline(end) for side in sides for end in side)]
    uncut = cross_section(observer, replace(sight, occlusion=False), queries)
    skin: Drawing = [faces(np.concatenate([sheet(side) for side in sides]), sight.kind, 0.1)] if sides else []
    if isinstance(sight, Cone) and 0 < sight.crouch_range < sight.range:
        near = cross_section(observer, replace(sight, range=sight.crouch_range), queries)
        skin.append(lines(near, "cover", width=1.5, through=0.15))
    return [
        *skin,
        lines(np.concatenate(edges), sight.kind, 0.6, width=1.0, through=0.1),
        lines(dashed(uncut, 0.5), sight.kind, 0.6, width=1.0, through=0.6),
        lines(cross_section(observer, sight, queries), sight.kind, width=1.0, through=0.15),
    ]


def footprint_marks(
    observer: Observer, sight: Sight, queries: Queries, effects: ZoneEffects, detail: Detail, filled: bool
) -> Drawing:
    """Draws a footprint: its outline and, if `filled`, its faces."""
    triangles, outline = footprint(observer, sight, queries, effects)
    full = detail is Detail.FULL
    fill: Drawing = [faces(triangles, sight.kind, 0.48 if full else 0.32, through=0.2 * full)] if filled else []
    return [*fill, lines(outline, sight.kind, 1.0, width=2.0 if full else 1.2, through=0.4 if full else 0.1)]


def sight_rays(found: SenseResult, targets: Sequence[Target]) -> Drawing:
    """Draws a line to each target seen. If only a limb is seen it may graze cover; `explained_rays` is exact."""
    ends = np.array([head(targets[index]) for index in found.detected]).reshape(-1, 3)
    segments = np.stack([np.broadcast_to(found.observer.eye, ends.shape), ends], axis=1)
    return [lines(segments, found.sense.kind, 0.9, width=1.5, through=0.35)]


def explained_rays(observer: Observer, sight: Sight, target: Target, queries: Queries) -> Drawing:
    """Draws the ray to each of a target's body points: solid as far as it gets, and dashed from there on."""
    rays = queries.body_rays(observer, sight, target)
    drawing: Drawing = []
    for ray in rays:
        ink, stop = RAY_INKS[ray.state], ray.hit or (ray.end if ray.state == "clear" else ray.start)
        drawing += [
            lines([ray.start, stop], ink, width=2.0, through=0.5),
            lines(dashed([stop, ray.end], 0.25), ink, 0.6, width=1.0, through=0.8),
            beads([ray.end, *([ray.hit] if ray.hit else [])], 0.04, ink, through=0.8),
        ]
    blockers = {ray.blocker: ray.hit for ray in reversed(rays) if ray.blocker and ray.hit}
    return [*drawing, *(Label(hit, name, "alert") for name, hit in blockers.items())]


def hearing_outline(observer: Observer, hearing: Hearing, queries: Queries, detail: Detail) -> Drawing:
    """Draws the outline of the floor on which a runner is heard."""
    outline = queries.hearing_outline(observer, hearing) + 2 * FLOOR_LIFT
    full = detail is Detail.FULL
    return [lines(outline, "hearing", 1.0 if full else 0.6, width=2.0 if full else 1.2, through=0.25)]


def hearing_ring(observer: Observer) -> Drawing:
    """Draws a small ring that says the observer listens. With many observers, true outlines would cover each other."""
    return [lines(polyline(circle(24) * 0.6 + observer.position + FLOOR_LIFT), "hearing", 0.7, width=1.2)]


def heard_paths(
    found: SenseResult,
    targets: Sequence[Target],
    queries: Queries,
    length: Callable[[float], str],
    detail: Detail,
    only: str | None = None,
) -> Drawing:
    """Draws the walk to each runner heard, or to the target named `only` whether it is heard or not."""
    assert isinstance(found.sense, Hearing)
    wanted = [row for row in found.rows(tuple(targets)) if (row.target == only if only else row.detected)]
    paths = queries.hearing_paths(found, {row.target for row in wanted})
    positions = {targets[index].name: targets[index].position for index in found.targets}
    drawing: Drawing = []
    for row in wanted:
        straight = np.array([found.observer.position, positions[row.target]])
        path = paths.get(row.target, straight) + 3 * FLOOR_LIFT
        text = f"{length(row.distance)} straight"
        if row.path_length is not None:
            text = f"{length(row.path_length)} walk, {text}"
        text += ", marginal" if row.marginal else ""
        if detail is not Detail.FULL:
            text = ("~" if row.marginal else "") + length(row.path_length or row.distance)
        segments = polyline(path) if row.reason == "detected" else dashed(polyline(path))
        drawing.append(lines(segments, "hearing", width=3.0, through=0.45))
        drawing.append(Label(halfway(path), text, "hearing"))
    return drawing


def head(target: Target) -> Vec3:
    """The point that a target's ray and label go to: its head, or the middle of its surface points."""
    if target.surface:
        return vec3(np.mean(target.surface, axis=0))
    x, y, z = target.origin or target.position
    return (x, y, z + STANCES.get(target.stance, STANCES["point"])[0].height)
