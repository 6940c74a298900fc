"""Fills the HTML templates in assets/, with styles, scripts and data inlined."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

_ASSETS = Path(__file__).with_name("assets")


class Markup(str):
    """Text that is HTML already."""


def render_html(
    template: str, *, styles: Sequence[str], scripts: Sequence[str] = (), data: Any = None, **texts: str
) -> bytes:
    """The filled template, as UTF-8. `data` and all `texts` but `Markup` are escaped, so that names stay text."""
    page = Template(_asset(template)).substitute(
        {key: text if isinstance(text, Markup) else html.escape(text) for key, text in texts.items()},
        styles="\n".join(map(_asset, styles)),
        scripts="\n".join(map(_asset, scripts)),
        data=json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
