"""The demo's scenery: a walled compound with a two-storey house, a service yard and a watchtower.

X runs east and Y north. The gate is in the south wall.
"""

from . import furnishing
from .architecture import door, hipped_roof, pier, railing, stairs, wall, watchtower, windows
from .modelling import EAST, NORTH, Model, Paint, begin_collection, place

STOREY = 3.2
TOWER_DECK = 5.0


def build() -> None:
    begin_collection("Grounds")
    _ground()
    _perimeter()
    begin_collection("House")
    _ground_floor()
    _upper_floor()
    begin_collection("Cover")
    _cover()


def _ground() -> None:
    Model().box(Paint.EARTH, (-20, 20), (-17, 14.5), (-0.6, 0)).place("Ground")
    Model().box(Paint.PAVING, (-8, 10), (-12, 4), (-0.1, 0.01)).place("Courtyard")
    Model().box(Paint.ROAD, (-1.8, 1.8), (-17, -12), (-0.1, 0.01)).place("Road")
    tree = furnishing.cypress().mesh("Cypress")
    for x, y in ((-18.6, 9), (-18.6, 5.5), (-12.5, 10.3), (-10, 10.3), (18.6, -4), (18.6, 0), (18.6, 4)):
        place("Cypress", tree, (x, y, 0))


def _perimeter() -> None:
    for name, x, y, heading, length in (
        ("South Wall West", -17, -12, EAST, 15),
        ("South Wall East", 2, -12, EAST, 15),
        ("North Wall", -17, 12, EAST, 34),
        ("West Wall", -17, -12, NORTH, 24),
        ("East Wall", 17, -12, NORTH, 24),
    ):
        wall(name, (x, y, 0), heading, length, 2.3, coping=Paint.TILES)
    wall("Yard Wall", (-8, -12, 0), NORTH, 16, 2.6, [door(7)], coping=Paint.TILES)
    Model().box(Paint.METAL, (-7.85, -7.7), (-7.4, -4.1), (2.28, 2.36)).place("Yard Door Rail")
    for x, y in ((-17, -12), (-8, -12), (17, -12), (-17, 12), (17, 12)):
        pier("Pier", (x, y, 0), 2.8)
    for side in (-1, 1):
        pier("Gatepost", (2.2 * side, -12, 0), 3.1)
    watchtower("Tower", (14, 9, 0), TOWER_DECK)


def _ground_floor() -> None:
    height = STOREY - 0.2
    wall("House South", (-8.15, 4, 0), EAST, 16.3, height, [*windows(4.4, 7, 14.2), door(11.15, 1.8)])
    wall("House North", (-8.15, 11, 0), EAST, 16.3, height, windows(4, 12))
    wall("House West", (-8, 4.15, 0), NORTH, 6.7, height, windows(3.35))
    wall("House East", (8, 4.15, 0), NORTH, 6.7, height, [*windows(1.7), door(4.8)])
    wall("Partition", (0, 4.15, 0), NORTH, 6.7, height, [door(3.35)])
    Model().box(Paint.STONE, (-8.25, 8.25), (3.75, 11.25), (height, STOREY)).place("Upper Floor")
    stairs("Stairs", (-6.95, -1.25, 0), NORTH, 1.8, STOREY, 5)
    railing("Stair Rail", (-6.1, -1.1, 0.2), (-6.1, 3.6, STOREY))


def _upper_floor() -> None:
    height = 2.9
    wall("Office South", (-0.15, 4, STOREY), EAST, 8.3, height, [*windows(1.6, 6.7), door(4.15)])
    wall("Office North", (-0.15, 11, STOREY), EAST, 8.3, height, windows(4.15))
    wall("Office West", (0, 4.15, STOREY), NORTH, 6.7, height, [door(2), *windows(4.9)])
    wall("Office East", (8, 4.15, STOREY), NORTH, 6.7, height, windows(3.35))
    hipped_roof("Roof", (4, 7.5, STOREY + height), 9, 8, 1.9)
    for x, y, heading, length in ((-6, 4, EAST, 5.85), (-8.15, 11, EAST, 8), (-8, 3.85, NORTH, 6.92)):
        wall("Parapet", (x, y, STOREY), heading, length, 0.8, coping=Paint.TILES)
    balcony = Model().box(Paint.WOOD, (0, 8.2), (1.8, 3.75), (STOREY - 0.2, STOREY))
    for x in (0.15, 5.4, 8.05):
        balcony.block(Paint.DARK_WOOD, 0.22, 0.22, (0, STOREY - 0.2), (x, 1.95))
    balcony.place("Balcony")
    railing("Balcony Rail", *((x, y, STOREY) for x, y in ((0.1, 3.75), (0.1, 1.9), (8.1, 1.9), (8.1, 3.75))))


def _cover() -> None:
    furnishing.fountain().place("Fountain", (4, -3, 0))
    furnishing.truck().place("Truck", (-13.6, 2.5, 0), 170)
    furnishing.container(Paint.BLUE_PAINT).place("Container", (15.4, -3.5, 0))
    furnishing.barrier().place("Barrier", (11.6, -9.6, 0), 15)
    Model().block(Paint.METAL, 0.12, 0.12, (0, 3.45)).place("Camera Pole", (-3.5, 0, 0))
    furnishing.crates(2, 1).place("Gate Crates", (3.6, -9.3, 0))
    crate = furnishing.crates().mesh("Crate")
    for name, at, heading in (
        ("Yard Crate", (-13.6, -9.6, 0), 8),
        ("Yard Crate", (-14.9, -9.4, 0), 0),
        ("Yard Crate", (-14.3, -9.5, furnishing.CRATE_SIZE), 20),
        ("Store Crate", (-6.8, 9.8, 0), 0),
        ("Store Crate", (-5.4, 9.8, 0), 10),
        ("Terrace Crate", (-1.4, 9.9, STOREY), 5),
    ):
        place(name, crate, at, heading)
    barrel = furnishing.barrel().mesh("Barrel")
    for x, y in ((-16.1, -3.2), (-16.1, -2.4), (-15.4, -2.8), (8.9, 4.6), (9, 5.4)):
        place("Barrel", barrel, (x, y, 0))
