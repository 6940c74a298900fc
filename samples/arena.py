"""A small map for a competitive shooter, with one planted fault: the two spawns see each other through a slit."""

from pathlib import Path

from . import file, furnishing
from .architecture import door, hipped_roof, pier, wall, windows
from .markers import configure, observer, route, rule, target, zone
from .modelling import EAST, NORTH, Model, Paint, begin_collection, place

PATH = Path(__file__).resolve().with_name("arena.blend")
SLIT = 0.06  # Between the two containers in the middle.


def build() -> None:
    file.start("Arena")
    begin_collection("Map")
    _yard()
    _middle()
    rule("The spawns cannot see each other", "hidden", "Spawn A", "Spawn B")
    for team, side, paint in (("A", -1, Paint.BLUE_PAINT), ("B", 1, Paint.RED_PAINT)):
        begin_collection(f"Team {team}")
        _base(team, side, paint)
        route(f"Rush {team}", f"Player {team}", "Site")
        rule(f"Team {team} gets to the site quickly", "reachable", f"Player {team}", "Site", limit=20)
    configure(Paint.GLASS.material(), blocks_sight=False)
    rule("Both teams get to the main site together", "fair", end="Site", limit=1)
    rule("No sightline is too long", "max_sightline", limit=40)
    file.select("Spawn A")
    file.set_view(centre=(5, -1.5, 0), distance=50, heading=-6, pitch=56)


def _yard() -> None:
    Model().box(Paint.PAVING, (-20.15, 20.15), (-12.15, 12.15), (-0.6, 0)).place("Ground")
    for side, end, flank in ((-1, "West", "South"), (1, "East", "North")):
        wall(f"{end} Wall", (20 * side, -12, 0), NORTH, 24, 2.6, coping=Paint.TILES)
        wall(f"{flank} Wall", (-20, 12 * side, 0), EAST, 40, 2.6, coping=Paint.TILES)
        for y in (-12, 12):
            pier("Pier", (20 * side, y, 0), 3.1)


def _middle() -> None:
    offset = (furnishing.CONTAINER_LENGTH + SLIT) / 2
    furnishing.container(Paint.LEAVES).place("North Container", (0, offset, 0))
    furnishing.container(Paint.WOOD).place("South Container", (0, -offset, 0))
    zone("Site", Model().block(Paint.WOOD, 7, 4, (-0.2, 2.2)), (0, 8.5, 0))
    Model().block(Paint.EARTH, 7, 4, (-0.1, 0.01)).place("Site Floor", (0, 8.5, 0))
    # In the hut on Blue's side, so Blue gets there first.
    zone("Hut Site", Model().block(Paint.WOOD, 3, 2, (-0.2, 2.2)), (-7, -7.5, 0))
    # So high that a player behind it shows only the head.
    wall("Parapet", (-1.2, -7.8, 0), EAST, 2.4, 1.5)
    # These shut the lanes between the side gates, which leaves the slit as the one line from base to base.
    stack = furnishing.crates(2, 2).mesh("Crates")
    for side, flank in ((-1, "South"), (1, "North")):
        place(f"{flank} Crates", stack, (0, 10.65 * side, 0))


def _base(team: str, side: int, paint: Paint) -> None:
    """One team's half. `side` is -1 for the west and 1 for the east."""
    colour = "Blue" if side < 0 else "Red"
    Model().block(paint, 4, 6, (-0.1, 0.01)).place(f"Pad {team}", (17 * side, 0, 0))
    zone(f"Spawn {team}", Model().block(paint, 4, 6, (-0.2, 2.2)), (17 * side, 0, 0), team=colour)
    target(f"Player {team}", (17 * side, 1.5, 0), -90 * side, team=colour)
    gates = [door(1.5, 1.8), door(12, 3.6), door(22.5, 1.8)]
    wall(f"Base Wall {team}", (13 * side, -12, 0), NORTH, 24, 2.6, gates, coping=paint)
    _hut(f"Hut {team}", 7 * side, -7)
    # At the window of the other team's hut, across that team's way to the site.
    observer(f"Marksman {team}", furnishing.guard(paint), (-7 * side, -5.8, 0), 0, cone_range=17, cone_angle=60)
    furnishing.barrier().place(f"Barrier {team}", (7 * side, 7.2, 0), 0)
    furnishing.crates().place(f"Crate {team}", (3.6 * side, 2.6, 0), 15 * side)
    barrel = furnishing.barrel().mesh("Barrel")
    for x, y in ((19, 10.9), (18.2, 11), (19, 10.1)):
        place("Barrel", barrel, (x * side, y, 0))


def _hut(name: str, x: float, y: float) -> None:
    for side, end, flank in ((-1, "West", "South"), (1, "East", "North")):
        wall(f"{name} {flank}", (x - 2.65, y + 2 * side, 0), EAST, 5.3, 2.8, windows(2.65))
        wall(f"{name} {end}", (x + 2.5 * side, y - 1.85, 0), NORTH, 3.7, 2.8, [door(1.85)])
    hipped_roof(f"{name} Roof", (x, y, 2.8), 6, 5, 1.4)
