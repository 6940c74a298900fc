"""Markers, routes and rules, stored as the Sightline panel stores them."""

import math
from collections.abc import Mapping
from typing import Any

import bpy

from . import furnishing
from .modelling import Model, Point, place


def configure(owner: Any, **settings: object) -> None:
    """Sets panel settings on an object, a material or a scene."""
    _fill(owner.sightline, settings)


def observer(name: str, model: Model, at: Point, heading: float, pitch: float = 0, **settings: object) -> Any:
    """`pitch` tilts the gaze down, in degrees."""
    marker = _with_figure(name, model, at, heading, role="observer", **settings)
    marker.rotation_euler.x = math.radians(-pitch)
    if settings.get("eye_height") != 0:
        marker.children[0].rotation_euler.x = math.radians(pitch)  # A person looks down without toppling.
    return marker


def target(name: str, at: Point, heading: float, stance: str = "stand", running: bool = False, **more: object) -> None:
    model = furnishing.intruder(stance, running)
    _with_figure(name, model, at, heading, role="target", stance=stance, running=running, **more)


def zone(name: str, model: Model, at: Point, **settings: object) -> None:
    box = model.place(name, at)
    box.display_type = "WIRE"
    configure(box, role="zone", **settings)


def link(name: str, start: Point, end: Point) -> None:
    marker = _empty(name, start)
    configure(marker, role="link")
    far_end = _empty(f"{name} End", end)
    far_end.parent = marker
    far_end.location -= marker.location


def route(name: str, start: str, end: str, **settings: object) -> None:
    _add_row("routes", {"name": name, "start": start, "end": end, **settings})


def rule(name: str, expect: str, start: str = "", end: str = "", **settings: object) -> None:
    _add_row("rules", {"name": name, "expect": expect, "start": start, "end": end, **settings})


def _with_figure(name: str, model: Model, at: Point, heading: float, **settings: object) -> bpy.types.Object:
    marker = _empty(name, at, heading)
    configure(marker, **settings)
    model.place(f"{name} Figure").parent = marker
    return marker


def _empty(name: str, at: Point, heading: float = 0) -> bpy.types.Object:
    empty = place(name, None, at, heading)
    empty.empty_display_type, empty.empty_display_size = "SPHERE", 0.3
    return empty


def _add_row(rows: str, values: Mapping[str, object]) -> None:
    scene: Any = bpy.context.scene
    _fill(getattr(scene.sightline, rows).add(), values)


def _fill(group: Any, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        setattr(group, name, value)
