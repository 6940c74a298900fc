"""Walls, stairs, railings and roofs."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mathutils import Vector

from .modelling import Model, Paint, Point

WALL_THICKNESS = 0.3


class Opening(NamedTuple):
    """A hole in a wall. `along` is its middle, measured from the wall's start."""

    along: float
    width: float
    sill: float
    head: float
    glazed: bool = False


def door(along: float, width: float = 1.4, head: float = 2.3) -> Opening:
    return Opening(along, width, 0, head)


def windows(*alongs: float) -> list[Opening]:
    return [Opening(along, 1.2, 1.0, 2.3, glazed=True) for along in alongs]


def wall(
    name: str,
    start: Point,
    heading: float,
    length: float,
    height: float,
    openings: Sequence[Opening] = (),
    *,
    paint: Paint = Paint.PLASTER,
    coping: Paint | None = None,
) -> None:
    model, across, done = Model(), (-WALL_THICKNESS / 2, WALL_THICKNESS / 2), 0.0
    for opening in sorted(openings):
        hole = (opening.along - opening.width / 2, opening.along + opening.width / 2)
        model.box(paint, across, (done, hole[0]), (0, height))
        model.box(paint, across, hole, (opening.head, height))
        if opening.sill:
            model.box(paint, across, hole, (0, opening.sill))
        _frame(model, opening)
        done = hole[1]
    model.box(paint, across, (done, length), (0, height))
    if coping:
        model.box(coping, (-0.23, 0.23), (0, length), (height, height + 0.1))
    model.place(name, start, heading)


def _frame(model: Model, opening: Opening) -> None:
    """A lintel and jambs, and for a window its sill, pane and shutters."""
    along, width, sill, head, glazed = opening
    model.block(Paint.DARK_WOOD, 0.4, width + 0.4, (head - 0.02, head + 0.16), (0, along))
    for side in (-1, 1):
        if glazed:
            model.block(Paint.BLUE_PAINT, 0.38, 0.42, (sill, head - 0.02), (0, along + side * (width / 2 + 0.2)))
        else:
            model.block(Paint.DARK_WOOD, 0.36, 0.12, (0, head - 0.02), (0, along + side * (width / 2 + 0.05)))
    if glazed:
        model.block(Paint.STONE, 0.46, width + 0.2, (sill - 0.08, sill + 0.02), (0, along))
        model.block(Paint.GLASS, 0.02, width, (sill, head), (0, along))


def pier(name: str, at: Point, height: float) -> None:
    model = Model().block(Paint.STONE, 0.7, 0.7, (0, height))
    model.cylinder(Paint.TILES, (0.65, 0.1), (height, height + 0.3), sides=4).place(name, at)


def stairs(name: str, foot: Point, heading: float, width: float, rise: float, run: float) -> None:
    model, steps = Model(), round(rise / 0.2)
    for step in range(steps):
        tread = (run * step / steps, run * (step + 1) / steps)
        model.box(Paint.STONE, (-width / 2, width / 2), tread, (0, rise * (step + 1) / steps))
    model.place(name, foot, heading)


def railing(name: str, *corners: Point) -> None:
    model, posts = Model(), [Vector(corners[0])]
    for start, end in pairwise(corners):
        bays = math.ceil(math.dist(start, end) / 1.3)
        posts += [Vector(start).lerp(end, (bay + 1) / bays) for bay in range(bays)]
        for height in (0.5, 0.95):
            model.beam(Paint.DARK_WOOD, _raised(start, height), _raised(end, height), 0.06)
    for post in posts:
        model.block(Paint.DARK_WOOD, 0.09, 0.09, (post.z, post.z + 1), (post.x, post.y))
    model.place(name)


def _raised(point: Point, height: float) -> Point:
    return (point[0], point[1], point[2] + height)


def hipped_roof(name: str, at: Point, width: float, depth: float, height: float) -> None:
    model = Model().block(Paint.DARK_WOOD, 0.97, 0.97, (0, 0.12))
    model.cylinder(Paint.TILES, (math.sqrt(0.5), 0.02), (0.12, height), sides=4)
    model.place(name, at).scale = (width, depth, 1)


def watchtower(name: str, at: Point, deck: float) -> None:
    """Three metres square, open to the west, where its ladder is."""
    model = Model().block(Paint.WOOD, 3, 3, (deck - 0.2, deck))
    corners = [(-1.35, -1.35), (1.35, -1.35), (1.35, 1.35), (-1.35, 1.35)]
    for corner, following in pairwise([*corners, corners[0]]):
        model.block(Paint.DARK_WOOD, 0.22, 0.22, (0, deck + 2.5), corner)
        model.beam(Paint.WOOD, (*corner, 0.3), (*following, deck - 0.4), 0.12)
        model.beam(Paint.WOOD, (*following, 0.3), (*corner, deck - 0.4), 0.11)
    for side in (-1.4, 1.4):
        model.block(Paint.WOOD, 2.7, 0.06, (deck, deck + 0.8), (0, side))
    model.block(Paint.WOOD, 0.06, 2.7, (deck, deck + 0.8), (1.4, 0))
    for side in (-0.3, 0.3):
        model.block(Paint.METAL, 0.06, 0.06, (0, deck + 0.9), (-1.55, side))
    for rung in range(1, round(deck / 0.35) + 1):
        model.beam(Paint.METAL, (-1.55, -0.3, rung * 0.35), (-1.55, 0.3, rung * 0.35), 0.04)
    model.place(name, at)
    hipped_roof(f"{name} Roof", _raised(at, deck + 2.5), 3.6, 3.6, 1.1)
