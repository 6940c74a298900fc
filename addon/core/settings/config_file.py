"""Finds and reads a config file, and decodes its bytes, as any editor saves them, into TOML tables."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import SightlineError
from ..limits import MAX_CONFIG_BYTES

SUFFIX = ".sightline.toml"

_HINTS = (
    (r"[\u201c\u201d\u2018\u2019]", 'Use straight quotes (").'),
    (r"\u00a0", "It holds a no-break space; retype the spaces."),
    (r"=\s*(?!true|false)(?i:true|false)\b", "Write true and false in lower case."),
    (r"=\s*-?\d+,\d", "Write decimals with a point."),
    (r"=\s*(?!true|false)[+-]?[^\W\d]", "Put words and names in quotes."),
)


def beside(level: Path) -> Path:
    """Where a level's config file is, in any letter case, or where it would be."""
    path = level.with_name(level.stem + SUFFIX)
    if path.exists():
        return path
    wanted = path.name.casefold()
    try:
        return min((other for other in path.parent.iterdir() if other.name.casefold() == wanted), default=path)
    except OSError:
        return path


def read_bytes(path: Path) -> bytes:
    """The config file's content. Raises `SightlineError` if it is unreadable or too large."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise SightlineError(f"cannot read the config file ({error.strerror}).") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise SightlineError(f"a config file may hold {MAX_CONFIG_BYTES >> 20} MB at most. Is --config the right file?")
    return content


def tables(content: bytes) -> dict[str, Any]:
    """The TOML tables in a config file's bytes. A syntax error quotes its line, with a hint if there is one."""
    text = re.sub(r"\r+\n?", "\n", _decode(content).lstrip("\ufeff"))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SightlineError(f"not valid TOML: {error}.{_about_line(text, str(error))}") from None
    except (RecursionError, ValueError):
        raise SightlineError("not valid TOML: a value is too long or too deeply nested.") from None


def _decode(content: bytes) -> str:
    try:
        # JSON allows the same Unicode encodings that editors save, so its detection serves TOML too.
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SightlineError(f"line {line} is not {error.encoding.upper()} text. Save the file as UTF-8.") from None


def _about_line(text: str, message: str) -> str:
    """The line that `message` points at, and the likely mistake."""
    number = re.search(r"line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f" The line is `{line.strip()[:100]}`. {hint}".rstrip()
