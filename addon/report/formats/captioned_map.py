"""Sets a map's PNG in an SVG file, under its caption and over its key. The PNG stays bare, for programs to lay out."""

import base64
import re
import textwrap
from collections.abc import Sequence
from html import escape

_WIDTH, _MOST_HEIGHT, _MARGIN, _LINE = 1000, 1200, 16, 22
_LETTERS_PER_LINE = 105
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def captioned(image: bytes, metres: Sequence[float], caption: str, key: Sequence[tuple[str, str]]) -> bytes:
    """The SVG file. The `image` covers so many `metres` across and up, and `key` has colours and their words."""
    scale = min((_WIDTH - 2 * _MARGIN) / metres[0], _MOST_HEIGHT / metres[1])
    lines = textwrap.wrap(caption, _LETTERS_PER_LINE)
    top = _MARGIN + _LINE * len(lines) + 8
    foot = round(top + metres[1] * scale) + _LINE
    bar = max(step * 10.0**power for step in (1, 2, 5) for power in range(-4, 7) if step * 10.0**power * scale <= 150)
    shapes = [
        '<rect width="100%" height="100%" fill="#FFFFFF"/>',
        *(_text(_MARGIN, _MARGIN + _LINE * (row + 0.5), line, "bold") for row, line in enumerate(lines)),
        f'<image x="{_MARGIN}" y="{top}" width="{metres[0] * scale:.1f}" height="{metres[1] * scale:.1f}" '
        f'href="data:image/png;base64,{base64.b64encode(image).decode()}"/>',
        f'<path d="M{_MARGIN} {foot - 4}v5h{bar * scale:.1f}v-5" fill="none" stroke="#000000"/>',
        _text(_MARGIN + bar * scale + 8, foot, f"{bar:g} m"),
    ]
    for row, (colour, words) in enumerate(key, start=1):
        middle = foot + _LINE * row
        shapes.append(f'<rect x="{_MARGIN}" y="{middle - 7}" width="14" height="14" fill="{colour}"/>')
        shapes.append(_text(_MARGIN + 22, middle, words))
    frame = f'viewBox="0 0 {_WIDTH} {foot + _LINE * (len(key) + 1)}" font-family="sans-serif" font-size="14"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"]).encode()


def _text(left: float, middle: float, words: str, weight: str = "normal") -> str:
    words = escape(_NOT_IN_XML.sub("\ufffd", words))
    return f'<text x="{left:.0f}" y="{middle + 5:.0f}" font-weight="{weight}">{words}</text>'
