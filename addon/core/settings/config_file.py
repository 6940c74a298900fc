"""From a config file's bytes, as any editor saves them, to TOML tables."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import SightlineError
from ..limits import MAX_CONFIG_BYTES

SUFFIX = ".sightline.toml"

# UTF-32's marks begin with UTF-16's, so they come first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise SightlineError(f"cannot read the config file ({error.strerror}).") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise SightlineError(f"a config file may hold {MAX_CONFIG_BYTES >> 20} MB at most. Is --config the right file?")
    return content


def tables(content: bytes) -> dict[str, Any]:
    text = re.sub(r"\r+\n?", "\n", _decode(content).lstrip("\ufeff"))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SightlineError(f"not valid TOML: {error}.{_about_line(text, str(error))}") from None
    except (RecursionError, ValueError):
        raise SightlineError("not valid TOML: a value is too long or too deeply nested.") from None


def _decode(content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    if encoding is None:
        # Without a mark, UTF-16 shows in the zero byte of the first character, which in TOML is ASCII.
        encoding = {0: "utf-16-be", 1: "utf-16-le"}.get(content[:2].find(0), "utf-8")
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SightlineError(f"line {line} is not {encoding.upper()} text. Save the file as UTF-8.") from None


def _about_line(text: str, message: str) -> str:
    """The line that `message` points at, and the likely slip."""
    number = re.search(r"line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f" The line is `{line.strip()[:100]}`. {hint}".rstrip()
