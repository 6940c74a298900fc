"""The overlay's colours, in sRGB. The named ones are Okabe and Ito's, which colour-blind people can tell apart."""

from typing import NamedTuple

Colour = tuple[float, float, float]
# A colour, or the name of one that the user can change. Names are looked up when painting: a change is free.
Ink = str | Colour


class Swatch(NamedTuple):
    """One line of a legend."""

    ink: Ink | None
    text: str
    value: str = ""


def from_hex(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return (red / 255, green / 255, blue / 255)


DEFAULTS = {
    "cone": from_hex("E69F00"),
    "strip": from_hex("CC79A7"),
    "hearing": from_hex("56B4E9"),
    "undetected": from_hex("E8ECF0"),
    "route": from_hex("009E73"),
    "alert": from_hex("D55E00"),
    "cover": from_hex("F0E442"),
    "hidden": from_hex("0072B2"),
    "patrol": from_hex("F0E442"),
    "plain": from_hex("FFFFFF"),
}
# What blocks both, only sight, only movement, and neither. Most of a level blocks both, so that has no hue.
BLOCKING = tuple(map(from_hex, ("4A4D52", "F0E442", "56B4E9", "D55E00")))
# Floor out of reach is not grey, since an untextured level is.
PLAYABLE, CROUCH_HIGH, PERCH, UNPLAYABLE = map(from_hex, ("56B4E9", "F0E442", "D55E00", "6B5548"))
# The slicer's outlines of what blocks sight, and of what blocks only movement.
WALL, BARRIER = from_hex("14161A"), BLOCKING[2]
# Floor of which a map has nothing to say, as against no floor. It is paler than an untextured level.
BARE_FLOOR = from_hex("DCE9F5")
DARK, BUSH, FLOODLIT = map(from_hex, ("141438", "009E73", "F0E442"))
# Quiet, and loud.
NOISE = tuple(map(from_hex, ("B8DCF0", "0072B2")))
# In the order of `MOVE_KINDS`.
MOVES = tuple(map(from_hex, ("E69F00", "CC79A7", "009E73")))
ISLANDS = tuple(map(from_hex, ("56B4E9", "E69F00", "009E73", "CC79A7", "F0E442", "D55E00", "0072B2")))
