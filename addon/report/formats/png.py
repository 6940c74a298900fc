"""Writes a floor map as one PNG per storey: +Y up, transparent where there is no floor, all of the same area.

An SVG file beside each shows it with its caption and key.
"""

import struct
import zlib
from collections.abc import Mapping

import numpy as np

from ...core.analyses.floor_map import FloorMap
from ...core.arrays import Floats, Ints, lengths, spread
from ...core.result import Result
from ...core.wording import square_metres
from ..atomic import Content
from ..findings import Findings
from ..floor_maps import floor_map_of
from ..floor_plan.plan import FloorPlan
from ..floor_plan.walls import CENTIMETRES
from ..map_captions import frames_words, heights_words, observers_words
from .captioned_map import captioned

_MOST_PIXELS_ACROSS = 2048
_PLAIN_FLOOR, _COVER, _WALL = "#D9D9D9", "#777777", "#000000"


class _Canvas:
    """An image of palette indices, in which 0 is transparent. Row 0 has the lowest Y; `pixel` is in metres."""

    def __init__(self, area: Floats, cell: float) -> None:
        # A whole number of pixels to a square, or of squares to a pixel, so that none comes out wider than another.
        self.pixel = cell * 2 ** np.ceil(np.log2((area[1] - area[0]).max() / cell / _MOST_PIXELS_ACROSS))
        self.origin = np.floor(area[0] / self.pixel) * self.pixel
        columns, rows = np.ceil((area[1] - self.origin) / self.pixel).astype(int)
        self.pixels = np.zeros((rows, columns), np.uint8)

    def fill(self, centres: Floats, sizes: Floats, colours: Ints) -> None:
        """Draws squares, given their centres (n, 2) and sides in metres."""
        first = np.floor((centres - sizes[:, None] / 2 - self.origin) / self.pixel + 1e-3).astype(np.intp)
        stop = first + np.maximum(np.rint(sizes / self.pixel), 1).astype(np.intp)[:, None]
        first, stop = (corner.clip(0, self.pixels.shape[::-1]) for corner in (first, stop))
        square, rows = spread(first[:, 1], (stop - first)[:, 1])
        line, columns = spread(first[square, 0], (stop - first)[square, 0])
        self.pixels[rows[line], columns] = colours[square[line]]

    def stroke(self, segments: Floats, colour: int) -> None:
        """Draws segments (n, 2, 2), two pixels wide."""
        start, step = segments[:, 0], segments[:, 1] - segments[:, 0]
        counts = np.minimum(lengths(step) / self.pixel, 4 * _MOST_PIXELS_ACROSS).astype(np.intp) + 2
        segment, index = spread(np.zeros_like(counts), counts)
        points = start[segment] + step[segment] * (index / (counts[segment] - 1))[:, None]
        self.fill(points, np.full(len(points), 2 * self.pixel), np.full(len(points), colour))


def files(findings: Findings) -> dict[str, Content]:
    """The exposure map's PNG files by name, if the bake has that map."""
    found = floor_map_of(findings.result, "exposure")
    return (
        {} if isinstance(found, str) else dict(render_images(findings.result, "exposure", found, findings.floor_plan))
    )


def name_pattern(key: str) -> str:
    """A regular expression for one map's files. An earlier export may have had more storeys."""
    return rf"{key}-storey-\d+\.(png|svg)"


def render_images(
    result: Result, key: str, floor_map: FloorMap, plan: FloorPlan, observers: frozenset[str] | None = None
) -> dict[str, bytes]:
    """Each storey's files, by name. A PNG's text fields hold its caption, its legend and the area that it covers."""
    level = result.snapshot.file or result.snapshot.name
    subject = [f"{floor_map.title} {frames_words(result, key)}", observers_words(result, key, observers)]
    grid = floor_map.grid
    palette = [*(map_class.colour or _PLAIN_FLOOR for map_class in floor_map.legend), _COVER, _WALL]
    legend = zip(floor_map.legend, palette, floor_map.areas, strict=False)
    description = "; ".join(f"{colour} {map_class.label}: {square_metres(area)}" for map_class, colour, area in legend)
    storeys = plan.storeys.at_height(grid.points[:, 2])
    rising = np.argsort(grid.points[:, 2], kind="stable")
    images: dict[str, bytes] = {}
    for storey, walls in enumerate(plan.walls):
        canvas = _Canvas(plan.extent.level, float(grid.sizes.min()))
        own = rising[storeys[rising] == storey]
        canvas.fill(grid.points[own, :2], grid.sizes[own], floor_map.classes[own] + 1)
        canvas.stroke(np.concatenate([walls.cover, walls.barriers]).reshape(-1, 2, 2) / CENTIMETRES, len(palette) - 1)
        canvas.stroke(walls.walls.reshape(-1, 2, 2) / CENTIMETRES, len(palette))
        corners = (*canvas.origin, *(canvas.origin + np.array(canvas.pixels.shape[::-1]) * canvas.pixel))
        texts = {"Title": floor_map.title, "Description": description, "Bounds": " ".join(f"{n:.4f}" for n in corners)}
        place = [f"Storey {storey + 1} of {len(plan.walls)}", heights_words(plan.storeys, storey)]
        caption = " · ".join(", ".join(filter(None, words)) for words in ([level], subject, place))
        image = _png(canvas.pixels[::-1], palette, {**texts, "Caption": caption})
        areas = np.bincount(floor_map.classes[own], grid.areas[own], len(floor_map.legend))
        labels = [f"{each.label}: {square_metres(area)}" for each, area in zip(floor_map.legend, areas, strict=True)]
        colours = list(zip(palette, [*labels, "Low or see-through walls", "Walls"], strict=True))
        name, size = f"{key}-storey-{storey + 1}", [pixels * canvas.pixel for pixels in canvas.pixels.shape[::-1]]
        images |= {f"{name}.png": image, f"{name}.svg": captioned(image, size, caption, colours)}
    return images


def _png(pixels: Ints, palette: list[str], texts: Mapping[str, str]) -> bytes:
    rows, columns = pixels.shape
    chunks = [
        (b"IHDR", struct.pack(">IIBBBBB", columns, rows, 8, 3, 0, 0, 0)),
        (b"PLTE", bytes.fromhex("FFFFFF" + "".join(colour[1:] for colour in palette))),
        (b"tRNS", b"\0"),
        *((b"iTXt", f"{key}\0\0\0\0\0{text}".encode(errors="replace")) for key, text in texts.items()),
        # Each row starts with a byte that names its filter: none.
        (b"IDAT", zlib.compress(np.pad(pixels, ((0, 0), (1, 0))).tobytes())),
        (b"IEND", b""),
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in chunks
    )
