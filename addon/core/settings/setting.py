"""What a setting is, and how a value that someone typed or exported becomes a checked one."""

import math
import reprlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from ..arrays import Vec3
from ..errors import SightlineError
from ..limits import MAX_COORDINATE
from ..names import suggestion
from .frames import parse_frames

Kind = Literal["switch", "number", "count", "word", "text", "point", "place", "frames"]
# Checked values by setting name. Each has its setting's type; a name that nobody set is absent.
Values = Mapping[str, Any]

_SWITCH_WORDS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


@dataclass(frozen=True)
class Setting:
    """The definition of one setting: its kind, label, help, default and limits.

    The kind `place` is a marker's name or a point. .blend files store `choices` by position: only ever append to them.
    """

    name: str
    kind: Kind
    label: str
    help: str
    default: Any = None
    unit: str = ""
    low: float = 0.0
    high: float = MAX_COORDINATE
    choices: tuple[str, ...] = ()

    @property
    def legal(self) -> str:
        """The values it takes, as they would end the sentence "It must be …"."""
        span = f"from {self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()
        point = f"[x, y, z], each within {MAX_COORDINATE:.10g} m of zero"
        return {
            "switch": "true or false",
            "number": f"a number {span}",
            "count": f"a whole number {span}",
            "word": "one of " + ", ".join(self.choices),
            "text": "a name in quotes",
            "point": point,
            "place": f"a marker's name or {point}",
            "frames": '"FIRST:LAST" or "FIRST:LAST:STEP" in quotes, as in "1:250"',
        }[self.kind]

    def parse(self, raw: object) -> Any:
        """The checked value for `raw`. Raises `SightlineError`, saying what is allowed, if it is not legal."""
        value = self._convert(raw)
        if value is None:
            hint = suggestion(raw, self.choices) if isinstance(raw, str) else ""
            raise SightlineError(f"{self.name} is {_shortened(raw)}, but must be {self.legal}.{hint}")
        return value

    def _convert(self, raw: object) -> object:
        match self.kind:
            case "switch":
                return _SWITCH_WORDS.get(str(raw).strip().lower()) if isinstance(raw, str | float | int) else None
            case "number":
                return _number(raw, self.low, self.high)
            case "count":
                number = _number(raw, self.low, self.high)
                return int(number) if number is not None and number.is_integer() else None
            case "word":
                return _word(raw, self.choices)
            case "text":
                # Text that is empty by default may be emptied again.
                return raw.strip() if self.default == "" and isinstance(raw, str) else _text(raw)
            case "point":
                return _point(raw)
            case "place":
                return _text(raw) or _point(raw)
            case "frames":
                with located(self.name):
                    return parse_frames(raw) if isinstance(raw, str) else None


SettingTable = Mapping[str, Setting]


def parse_values(raw: Mapping[str, object], table: SettingTable) -> dict[str, Any]:
    """Checks every name and value against `table`."""
    return {name: table[name].parse(value) for name, value in known_keys(raw, table, "setting").items()}


def known_keys(raw: Mapping[str, object], names: Collection[str], noun: str) -> dict[str, object]:
    """`raw` with its keys in lower case, all of which must be among `names`."""
    known: dict[str, object] = {}
    for key, value in raw.items():
        name = key.strip().lower()
        if name not in names:
            hint = suggestion(name, names) or f" The {noun}s here are {', '.join(names)}."
            raise SightlineError(f"{_shortened(key)} is not a {noun} here.{hint}")
        if name in known:
            raise SightlineError(f"{name} is given twice, in different letter case.")
        known[name] = value
    return known


@contextmanager
def located(place: str) -> Iterator[None]:
    """Starts the message of any error raised inside with the file, table or object that it is about."""
    try:
        yield
    except SightlineError as error:
        raise SightlineError(f"{place}: {error}") from None


def _number(raw: object, low: float, high: float) -> float | None:
    if isinstance(raw, bool) or not isinstance(raw, str | float | int):
        return None
    try:
        number = float(raw)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and low <= number <= high else None


def _word(raw: object, choices: tuple[str, ...]) -> str | None:
    if not isinstance(raw, str):
        return None
    word = raw.strip().lower()
    return next((choice for choice in choices if choice.lower() in (word, f"+{word}")), None)


def _text(raw: object) -> str | None:
    return raw if isinstance(raw, str) and raw.strip() else None


def _point(raw: object) -> Vec3 | None:
    if not isinstance(raw, list | tuple) or len(raw) != 3:
        return None
    x, y, z = (_number(part, -MAX_COORDINATE, MAX_COORDINATE) for part in raw)
    return None if x is None or y is None or z is None else (x, y, z)


def _shortened(raw: object) -> str:
    if isinstance(raw, str):
        return f'"{raw[:60]}"'
    return str(raw).lower() if isinstance(raw, bool) else reprlib.repr(raw)
