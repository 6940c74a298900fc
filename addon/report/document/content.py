"""The content of report.json, as report.schema.json describes it. Every other file is made from it.

A document holds plain JSON values, except that its `detections` are a `Table`.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from ...core.arrays import lengths
from ...core.geometry.triangles import normals
from ...core.names import matching
from ...core.result import Exposure, Gap, LeakGap, Move, Result, RouteResult, RuleResult
from ...core.rules.fixes.search import Fix
from ...core.snapshot import Observer, Snapshot, Target, Zone
from ...core.stages import STAGES
from .boxes import object_boxes
from .detections import detection_table
from .exposure_grid import encode_grid
from .stored_survey import encode_survey

SCHEMA = 1
_DECIMALS = 4

Entry = dict[str, Any]
Document = dict[str, Any]


def describe(result: Result) -> Document:
    """The content of report.json for a bake, before any comparison with a baseline."""
    snapshot = result.snapshot
    warnings = sorted(set(result.warnings), key=lambda warning: (warning.code, warning.object or "", warning.message))
    entries = {name: rounded(stage.entry(result.answers[name])) for name, stage in STAGES.items() if stage.entry}
    intake, survey = _intake(snapshot), result.answers.get("lane_survey")
    # Released fields keep their order, so that a baseline under version control gives no needless diff.
    return {
        "schema": SCHEMA,
        "level": snapshot.name,
        "passed": all(rule.passed for rule in result.rules),
        "frames": _frames(snapshot),
        "agent": rounded(asdict(snapshot.agent)),
        "rules": _by_name(
            rounded(_rule(rule, result.answers.get("fixes", {}).get(rule.name))) for rule in result.rules
        ),
        "changes": [],
        "baseline": None,
        "warnings": [asdict(warning) for warning in warnings],
        "markers": _by_name(map(rounded, _markers(snapshot))),
        "routes": _by_name(map(rounded, _routes(result))),
        "sightlines": entries.pop("sightlines"),
        "detections": detection_table(result, _DECIMALS),
        "timeline": _timeline(result),
        "intake": intake,
        "navmesh": _navmesh(result),
        "openness": entries.pop("openness"),
        "exposure": _exposure(result.exposure) if result.exposure else None,
        "strict": False,
        "lane_survey": survey and encode_survey(survey, snapshot, [item["object"] for item in intake]),
        **entries,
    }


def rounded(value: Any) -> Any:
    """`value` as plain JSON values, with floats rounded to four decimals (0.1 mm). Infinity and NaN become None."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    if hasattr(value, "tolist"):
        return rounded(value.tolist())
    return _number(value) if isinstance(value, float) else value


def line_between(ends: tuple[Any, Any] | None) -> Entry | None:
    """A pair of points as a `from` and `to` entry, or None."""
    return {"from": ends[0], "to": ends[1]} if ends else None


def detected_lines(document: Document) -> set[tuple[str, str, str]]:
    """Each (observer, kind of sense, target) that is detected in some baked frame."""
    if document["frames"]["count"] > 1:
        return {(row["observer"], row["kind"], row["target"]) for row in document["timeline"]}
    return set(document["detections"].where("detected").rows("observer", "kind", "target"))


def _number(value: float) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return round(value, _DECIMALS) + 0.0 if math.isfinite(value) else None


def _by_name(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry["name"])


def _frames(snapshot: Snapshot) -> Entry:
    first, last, count = snapshot.frames[0].number, snapshot.frames[-1].number, len(snapshot.frames)
    step = snapshot.frames[1].number - first if count > 1 else 1
    return {"first": first, "last": last, "step": step, "count": count, "fps": rounded(snapshot.fps)}


def _markers(snapshot: Snapshot) -> Iterator[Entry]:
    for observer in snapshot.observers:
        senses = [{"kind": sense.kind, **asdict(sense)} for sense in observer.senses]
        pose = {
            "position": observer.position,
            "forward": observer.forward,
            "eye_height": observer.eye_height,
            "eye": observer.eye,
        }
        yield {"name": observer.name, "role": "observer", **pose, "senses": senses}
    for target in snapshot.targets:
        settings = {"stance": target.stance, "running": target.running, "loudness": target.loudness}
        yield {"name": target.name, "role": "target", "position": target.position, **settings, **_team(target)}
    for zone in snapshot.zones:
        settings = {
            "visibility": zone.visibility,
            "crouch_visibility": zone.visibility_of("crouch"),
            "noise": zone.noise,
        }
        box = {"position": zone.centre, "half_size": zone.half_size}
        yield {"name": zone.name, "role": "zone", **box, **_team(zone), **settings}
    for link in snapshot.links:
        settings = {"two_way": link.two_way, "sound_only": link.sound_only}
        yield {"name": link.name, "role": "link", "position": link.start, "to": link.end, **settings}


def _team(marker: Target | Zone) -> Entry:
    return {"team": marker.team or None}


def _rule(rule: RuleResult, fix: Fix | None) -> Entry:
    return {
        "name": rule.name,
        "expect": rule.expect,
        "passed": bool(rule.passed),
        "outcome": rule.outcome,
        "message": rule.message,
        "witness": line_between(rule.witness),
        "frame": rule.frame,
        "objects": rule.objects,
        "rays": rule.rays,
        "fixes": fix and [box._asdict() for box in fix.boxes],
        "gap": rule.gap and _leak_gap(rule.gap),
    }


def _leak_gap(gap: LeakGap) -> Entry:
    return {"from": gap.start, "to": gap.end, "width": gap.width, "open_width": gap.open_width, "objects": gap.objects}


def _routes(result: Result) -> Iterator[Entry]:
    stealthy = {route.name for route in result.snapshot.routes if route.stealth}
    jumping = {route.name for route in result.snapshot.routes if route.jumps}
    names = [route.name for route in result.routes]
    patterns = [rule.route or "" for rule in result.snapshot.rules if rule.expect == "stealth_route"]
    ruled = {name for pattern in patterns for name in matching(pattern, names)}
    for route in result.routes:
        yield {
            **_route(route),
            "stealth": route.name in stealthy,
            "has_rule": route.name in ruled,
            "jumps": route.name in jumping,
            "moves": None if route.corners is None else [_move(move) for move in route.moves],
            **_difficulty(route),
        }


def _route(route: RouteResult) -> Entry:
    return {
        "name": route.name,
        "status": route.status,
        "message": route.message or None,
        "from": route.start,
        "to": route.end,
        "length": route.length,
        "length_xy": route.length_xy,
        "straight_length": math.dist(route.start, route.end),
        "seconds": route.seconds,
        "exposed_length": route.exposed_length,
        "exposed_seconds": route.exposed_seconds,
        "gap": route.gap and _gap(route.gap),
        "furthest_safe": route.furthest_safe,
        "stopped_by": route.stopped_by,
        "corners": route.corners,
        "exposed": None if route.exposed_length is None else route.exposed,
        "schedule": route.schedule,
    }


def _difficulty(route: RouteResult) -> Entry:
    near = route.nearest_guard
    return {
        "waits": None if route.schedule is None else [wait._asdict() for wait in route.waits],
        "rides": None if route.schedule is None else [ride._asdict() for ride in route.rides],
        "slack": route.slack,
        "slack_at_least": route.slack_at_least,
        "tightest": route.tightest and route.tightest._asdict(),
        "nearest_guard": near and near.distance,
        "nearest_approach": near
        and {"observer": near.name, "time": near.time, "from": near.point, "to": near.position},
        "start_share": route.start_share,
        "least_seen": route.least_seen and route.least_seen._asdict(),
    }


def _move(move: Move) -> Entry:
    return {"kind": move.kind, "from": move.start, "to": move.end, "size": move.size}


def _gap(gap: Gap) -> Entry:
    fields = ("cause", "blocker", "message", "move", "move_size")
    return {"from": gap.start, "to": gap.end, **{name: getattr(gap, name) for name in fields}}


def _timeline(result: Result) -> list[Entry]:
    kinds = {(who.name, sense.name): sense.kind for who in _all_observers(result.snapshot) for sense in who.senses}
    return [
        {
            "observer": entry.observer,
            "sense": entry.sense,
            "kind": kinds[entry.observer, entry.sense],
            "target": entry.target,
            "frames": [[int(first), int(last)] for first, last in entry.frames],
        }
        for entry in sorted(result.timeline, key=lambda entry: (entry.observer, entry.sense, entry.target))
    ]


def _all_observers(snapshot: Snapshot) -> Iterator[Observer]:
    # A keyed range can switch a sense on after the first frame.
    return (observer for frame in snapshot.frames for observer in frame.observers)


def _intake(snapshot: Snapshot) -> list[Entry]:
    boxes = object_boxes((*snapshot.parts, *snapshot.frames[0].moving_parts), _DECIMALS)
    fields = ("object", "blocks_sight", "blocks_movement", "why")
    return [
        {**{name: getattr(item, name) for name in fields}, "bounds": boxes.get(item.object)}
        for item in sorted(snapshot.intake)
    ]


def _navmesh(result: Result) -> Entry | None:
    floor = result.navmesh
    if floor is None:
        return None
    areas = lengths(normals(floor.vertices[floor.triangles] * (1, 1, 0))) / 2
    return {
        "authored": floor.authored,
        "triangles": len(floor.triangles),
        "islands": len(np.unique(floor.islands)),
        "area": rounded(float(areas.sum())),
    }


def _exposure(exposure: Exposure) -> Entry:
    areas = exposure.grid.areas
    observers = [
        {
            "name": name,
            "stand_area": areas[coverage.stand].sum(),
            "crouch_area": areas[coverage.crouch].sum(),
            "heard_area": areas[coverage.heard].sum(),
        }
        for name, coverage in exposure.by_observer.items()
    ]
    totals = {
        "floor_area": exposure.floor_area,
        "stand": {"seen_area": exposure.area("stand")},
        "crouch": {"seen_area": exposure.area("crouch")},
        "heard_area": exposure.area("heard"),
        "watched_share": np.average(exposure.watched, weights=areas) if areas.sum() else 0.0,
        "observers": _by_name(observers),
    }
    return {**rounded(totals), "grid": encode_grid(exposure)}
