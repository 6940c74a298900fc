"""Cover, clutter and people. Each model stands on its origin and faces +Y."""

import math
from itertools import product

from .modelling import Model, Paint

CRATE_SIZE = 1.2
CONTAINER_LENGTH = 6.0


def crates(long: int = 1, high: int = 1) -> Model:
    """A tight stack, `long` crates along Y."""
    model, edge, batten = Model(), CRATE_SIZE / 2 - 0.06, 0.12
    model.block(Paint.WOOD, CRATE_SIZE - 0.06, long * CRATE_SIZE - 0.06, (0, high * CRATE_SIZE - 0.02))
    for place, level in product(range(long), range(high)):
        y, bottom, top = (place - (long - 1) / 2) * CRATE_SIZE, level * CRATE_SIZE, (level + 1) * CRATE_SIZE
        for corner in product((-edge, edge), (y - edge, y + edge)):
            model.block(Paint.DARK_WOOD, batten, batten, (bottom, top), corner)
        for side, zs in product((-edge, edge), ((bottom, bottom + batten), (top - batten, top))):
            model.block(Paint.DARK_WOOD, 2 * edge - batten, batten, zs, (0, y + side))
            model.block(Paint.DARK_WOOD, batten, 2 * edge - batten, zs, (side, y))
    return model


def barrel() -> Model:
    model = Model().cylinder(Paint.BLUE_PAINT, (0.34, 0.34), (0, 0.95))
    for hoop in (0.25, 0.65):
        model.cylinder(Paint.METAL, (0.36, 0.36), (hoop, hoop + 0.05))
    return model


def container(paint: Paint) -> Model:
    model = Model().block(paint, 2.3, CONTAINER_LENGTH, (0, 2.55))
    for rib in range(-5, 6):
        model.block(paint, 2.42, 0.25, (0, 2.6), (0, rib * 0.53))
    return model


def barrier() -> Model:
    """High enough to hide someone who crouches, and no more."""
    return Model().block(Paint.CONCRETE, 2.6, 0.6, (0, 0.3)).block(Paint.CONCRETE, 2.6, 0.3, (0.3, 1.15))


def cypress() -> Model:
    model = Model().cylinder(Paint.DARK_WOOD, (0.16, 0.14), (0, 0.6), sides=6)
    model.cylinder(Paint.LEAVES, (0.45, 0.85), (0.6, 1.7), sides=7)
    return model.cylinder(Paint.LEAVES, (0.85, 0.05), (1.7, 5), sides=7)


def shrubs() -> Model:
    """A ring of them, with room for someone to crouch in the middle."""
    model = Model()
    for number, height in enumerate((0.95, 0.7, 0.85, 0.6, 0.75, 0.65, 0.9)):
        angle = math.tau * number / 7
        at = (0.62 * math.sin(angle), 0.62 * math.cos(angle))
        model.cylinder(Paint.LEAVES, (0.2, 0.38), (0, height * 0.55), at, sides=6)
        model.cylinder(Paint.LEAVES, (0.38, 0.12), (height * 0.55, height), at, sides=6)
    return model


def sliding_door() -> Model:
    """It slides along Y."""
    model = Model().block(Paint.RED_PAINT, 0.06, 1.6, (0, 2.26))
    for batten in (0.25, 1.05, 1.85):
        model.block(Paint.DARK_WOOD, 0.1, 1.56, (batten, batten + 0.14))
    return model


def fountain() -> Model:
    model = Model().cylinder(Paint.STONE, (1.4, 1.4), (0, 0.6), sides=8)
    model.cylinder(Paint.GLASS, (1.15, 1.15), (0.6, 0.61), sides=8)
    model.cylinder(Paint.STONE, (0.3, 0.2), (0.6, 1.3), sides=8)
    return model.cylinder(Paint.STONE, (0.2, 0.6), (1.3, 1.55), sides=8)


def truck() -> Model:
    model = Model().box(Paint.METAL, (-0.9, 0.9), (-2.5, 2.5), (0.45, 0.75))
    model.box(Paint.LEAVES, (-1.1, 1.1), (-2.6, 0.5), (0.75, 2.6))
    model.box(Paint.BLUE_PAINT, (-1, 1), (0.6, 2.7), (0.75, 1.45))
    model.box(Paint.METAL, (-0.95, 0.95), (0.65, 1.8), (1.45, 2.05))
    model.box(Paint.BLUE_PAINT, (-1, 1), (0.6, 1.9), (2.05, 2.15))
    for x, y in product((-1, 1), (-1.6, 1.7)):
        model.wheel(Paint.METAL, 0.48, 0.32, (x, y, 0.46))
    return model


def radio() -> Model:
    model = Model().block(Paint.METAL, 0.7, 0.5, (0, 0.9)).block(Paint.PLAIN_CLOTHES, 0.6, 0.4, (0.9, 1.2))
    return model.block(Paint.METAL, 0.03, 0.03, (1.2, 2.2), (0.22, 0))


def security_camera() -> Model:
    """Its lens is at the origin."""
    model = Model().box(Paint.PLAIN_CLOTHES, (-0.13, 0.13), (-0.55, -0.05), (-0.12, 0.12))
    return model.box(Paint.METAL, (-0.09, 0.09), (-0.05, 0), (-0.09, 0.09))


def person(clothes: Paint, *, hips: float = 0.85, stride: float = 0, lean: float = 0) -> Model:
    """`stride` is how far each foot is from under the hips, and `lean` how far the shoulders are ahead of them."""
    model, shoulders = Model(), hips + 0.58 - lean / 2
    for side in (-1, 1):
        knee = (side * 0.12, side * stride / 2 + (0.85 - hips) * 0.6, max(hips / 2, 0.35))
        model.beam(Paint.METAL, (side * 0.12, side * stride, 0.02), knee, 0.16)
        model.beam(Paint.METAL, knee, (side * 0.11, 0, hips), 0.18)
        model.beam(clothes, (side * 0.1, 0, hips), (side * 0.1, lean, shoulders), 0.25)
        hand = (side * 0.3, lean + 0.1 - side * stride, shoulders - 0.52)
        model.beam(clothes, (side * 0.27, lean, shoulders - 0.04), hand, 0.11)
    model.cylinder(Paint.SKIN, (0.11, 0.13), (shoulders + 0.02, shoulders + 0.24), (0, lean), sides=8)
    return model.cylinder(clothes, (0.15, 0.12), (shoulders + 0.24, shoulders + 0.33), (0, lean), sides=8)


def guard(uniform: Paint = Paint.UNIFORM) -> Model:
    """The cap's peak and the rifle show which way a guard faces."""
    model = person(uniform).block(uniform, 0.2, 0.16, (1.67, 1.7), (0, 0.18))
    return model.beam(Paint.DARK_WOOD, (0.25, 0, 1.05), (0.1, 0.8, 1.2), 0.07)


def intruder(stance: str, running: bool) -> Model:
    if stance == "crouch":
        return person(Paint.PLAIN_CLOTHES, hips=0.28, lean=0.22)
    if running:
        return person(Paint.PLAIN_CLOTHES, hips=0.78, stride=0.38, lean=0.18)
    return person(Paint.PLAIN_CLOTHES)
