"""Writes detections.csv, in a form that Excel opens correctly."""

import codecs
import re
from collections.abc import Iterator

from ..atomic import Content
from ..document.table import Cell, Table
from ..findings import Findings

# A cell that starts with one of these is run as a formula; Excel in East Asian locales takes the wide forms too.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
# Where the comma is the decimal mark, Excel splits a line at semicolons, so a formula could start after one.
_FORMULA_AFTER_SEPARATOR = re.compile(rf'(?<=[;\t\r\n])(?=[ "]*[{re.escape("".join(_FORMULA_STARTS))}])')
_NEEDS_QUOTES = re.compile('[,;"\t\r\n]')


def files(findings: Findings) -> dict[str, Content]:
    return {"detections.csv": render_csv(findings.document["detections"])}


def render_csv(table: Table) -> Iterator[bytes]:
    # Without the byte-order mark Excel assumes the local code page.
    yield codecs.BOM_UTF8 + f"{','.join(table.columns)}\r\n".encode()
    for rows in table.formatted(_format_cell):
        yield ("\r\n".join(map(",".join, rows)) + "\r\n").encode(errors="replace")


def _format_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return _text(cell)
    return "" if cell is None else str(cell).lower()


def _text(text: str) -> str:
    """A text cell, quoted if need be, with an apostrophe before anything that would run as a formula."""
    if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")):
        text = f"'{text}"
    text = _FORMULA_AFTER_SEPARATOR.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
