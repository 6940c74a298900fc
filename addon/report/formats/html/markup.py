"""Fills the HTML templates in assets/, with styles, scripts and data inlined."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

_ASSETS = Path(__file__).with_name("assets")


def render_html(template: str, *, styles: Sequence[str], scripts: Sequence[str], data: Any, **texts: str) -> bytes:
    """The filled template, as UTF-8. `texts` and `data` are escaped, so no name in them can become markup."""
    page = Template(_asset(template)).substitute(
        {key: html.escape(text) for key, text in texts.items()},
        styles="\n".join(map(_asset, styles)),
        scripts="\n".join(map(_asset, scripts)),
        data=json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
