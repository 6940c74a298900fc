"""report.json, with one entry to a line, so that a baseline under version control gives a readable diff."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..atomic import Content
from ..document.content import Document
from ..document.table import Cell, Table
from ..findings import Findings

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def files(findings: Findings) -> dict[str, Content]:
    return {"report.json": render_json(findings.document)}


def render_json(document: Document) -> Iterator[bytes]:
    """Yields report.json in pieces, as UTF-8."""
    for piece in _pieces(document, ""):
        # A name that is not valid Unicode comes out as a JSON escape.
        yield piece.encode(errors="backslashreplace")
    yield b"\n"


def _pieces(value: Any, indent: str) -> Iterator[str]:
    inner = indent + "  "
    if isinstance(value, dict) and value:
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}\n{inner}{_encode(key)}: "
            yield from _pieces(item, inner)
        yield f"\n{indent}}}"
    elif isinstance(value, Table):
        template = "{" + ", ".join(f"{_encode(field)}: %s" for field in value.columns) + "}"
        yield from _listed((map(template.__mod__, rows) for rows in value.formatted(_format_cell)), indent)
    elif isinstance(value, list) and value and isinstance(value[0], dict | str):
        yield from _listed([map(_encode, value)], indent)
    else:
        yield _encode(value)


def _listed(batches: Iterable[Iterable[str]], indent: str) -> Iterator[str]:
    """Yields a JSON list with one entry to a line, from batches of entries that are already encoded."""
    opening, line = "[", f"\n{indent}  "
    for entries in batches:
        yield opening + line + f",{line}".join(entries)
        opening = ","
    yield "[]" if opening == "[" else f"\n{indent}]"


def _format_cell(cell: Cell) -> str:
    return repr(cell) if isinstance(cell, float) else _encode(cell)
