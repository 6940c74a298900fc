"""detections.csv, in the form that Excel opens rightly."""

import csv
import io
from functools import lru_cache

from ..core.result import Detection
from .document import Document

# A cell that starts with one of these is run as a formula; Excel in East Asian locales takes the wide forms too.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def render_csv(document: Document) -> bytes:
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(Detection._fields)
    cell = lru_cache(maxsize=None, typed=True)(_cell)
    writer.writerows(map(cell, row.values()) for row in document["detections"])
    # Without the byte-order mark Excel assumes the local code page.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cell(value: str | float | bool | None) -> str | float | None:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value
