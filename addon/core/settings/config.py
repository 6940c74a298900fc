"""Parses a config file into what it adds to a level and what it changes in it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from ..errors import SightlineError
from ..snapshot import Link, Route, Rule, Zone
from . import table
from .config_file import tables
from .markers import Marker, observer_at, target_at
from .routes_and_rules import require, route_from, rule_from
from .senses import NAME, parse_with_senses, unused_name
from .setting import Setting, SettingTable, Values, known_keys, located, parse_values

_Made = TypeVar("_Made")


def _keys(kind: Any, *names: str) -> SettingTable:
    return {"name": NAME, **{name: Setting(name, kind, "", "") for name in names}}


_ENTRY_KEYS: dict[str, SettingTable] = {
    "observer": {**_keys("point", "position", "direction"), **table.OBSERVER, **table.SHORTHAND},
    "target": {**_keys("point", "position", "direction"), **table.TARGET},
    "geometry": {**_keys("text", "material"), **table.OBJECT},
    "zone": {**_keys("point", "min", "max"), **table.ZONE},
    "link": {**_keys("point", "from", "to"), **table.LINK},
    "route": {**_keys("place", "from", "to"), **table.ROUTE},
    "rule": {"name": NAME, **table.RULE},
}
# An entry with any of these keys makes a new marker. One without changes the scene's objects.
_PLACING_KEYS = {
    "observer": {"position"},
    "target": {"position"},
    "geometry": set(),
    "zone": {"min", "max"},
    "link": {"from", "to"},
}
_VERSION = Setting("version", "count", "", "", low=1)


class Change(NamedTuple):
    """A config entry that changes objects or materials in the scene. `place` locates it in the file, for messages."""

    section: str
    name: str | None
    material: str | None
    values: Values
    place: str


@dataclass(frozen=True, eq=False)
class Config:
    """The checked contents of a config file."""

    agent: Values = field(default_factory=dict)
    bake: Values = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    markers: tuple[Marker, ...] = ()
    routes: tuple[Route, ...] = ()
    rules: tuple[Rule, ...] = ()
    frames: range | None = None


def parse_config(content: bytes, source: str) -> Config:
    """Parses and checks a config file's bytes. `source` names the file in messages."""
    with located(source):
        raw = tables(content)
        _check_version(raw)
        sections = known_keys(raw, ("version", "agent", "bake", *_ENTRY_KEYS), "section")
        changes, markers = [], []
        made_by: dict[str, str] = {}
        for section, placing_keys in _PLACING_KEYS.items():
            for place, values in _entries(sections, section):
                with located(place):
                    if placing_keys & values.keys():
                        markers.append(_marker(section, values))
                        _claim_name(values.get("name"), section, made_by)
                    else:
                        changes.append(_change(section, values, f"{source}: {place}"))
        bake = dict(_settings(sections, "bake", {**table.BAKE, "frames": table.FRAMES}))
        frames = bake.pop("frames", None)
        return Config(
            _settings(sections, "agent", table.AGENT),
            bake,
            tuple(changes),
            tuple(_with_numbered_links(markers, made_by)),
            _each(sections, "route", route_from),
            _each(sections, "rule", rule_from),
            frames,
        )


def _check_version(raw: Values) -> None:
    version = next((_VERSION.parse(value) for key, value in raw.items() if key.lower() == "version"), 1)
    if version > table.FORMAT_VERSION:
        raise SightlineError(
            f"it has version {version}, and this Sightline reads up to {table.FORMAT_VERSION}. Update Sightline."
        )


def _settings(sections: Values, section: str, settings: SettingTable) -> Values:
    raw = sections.get(section, {})
    if not isinstance(raw, dict):
        raise SightlineError(f"{section} must be one table, headed [{section}].")
    with located(f"[{section}]"):
        return parse_values(raw, settings)


def _entries(sections: Values, section: str) -> Iterator[tuple[str, Values]]:
    raw = sections.get(section, [])
    rows = [raw] if isinstance(raw, dict) else raw
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise SightlineError(f"each {section} must be a table, headed [[{section}]].")
    for number, row in enumerate(rows, start=1):
        name = row.get("name")
        place = f'[[{section}]] "{name}"' if isinstance(name, str) else f"[[{section}]] number {number}"
        with located(place):
            values = parse_with_senses(row, _ENTRY_KEYS[section])
        yield place, values


def _each(sections: Values, section: str, make: Callable[[Values], _Made]) -> tuple[_Made, ...]:
    made = []
    for place, values in _entries(sections, section):
        with located(place):
            made.append(make(values))
    return tuple(made)


def _change(section: str, values: Values, place: str) -> Change:
    if "material" not in values:
        require(values, "name")
    _check_direction(values)
    settings = {name: value for name, value in values.items() if name not in ("name", "material")}
    return Change(section, values.get("name"), values.get("material"), settings, place)


def _marker(section: str, values: Values) -> Marker:
    if section == "link":
        require(values, "from", "to")
        options = {name: values[name] for name in table.LINK if name in values}
        return Link(values.get("name", ""), values["from"], values["to"], **options)
    require(values, "name")
    if section == "zone":
        return _zone(values)
    _check_direction(values)
    if section == "observer":
        return observer_at(values["name"], values["position"], values)
    if values.get("stance") == "surface":
        raise SightlineError("stance is surface, but a target made by the config file has no mesh.")
    return target_at(values["name"], values["position"], values)


def _claim_name(name: str | None, section: str, made_by: dict[str, str]) -> None:
    """Records the section that makes a marker of this name, and refuses a second."""
    if name in made_by:
        raise SightlineError(f"another [[{made_by[name]}]] makes a marker of this name too. Rename one of them.")
    if name:
        made_by[name] = section


def _with_numbered_links(markers: list[Marker], taken: Iterable[str]) -> Iterator[Marker]:
    """The markers, with each link that has no name called "Link", "Link 2" and so on."""
    names = set(taken)
    for marker in markers:
        names.add(name := marker.name or unused_name("Link", names))
        yield marker if marker.name else replace(marker, name=name)


def _check_direction(values: Values) -> None:
    if "direction" in values and max(map(abs, values["direction"])) < 1e-9:
        raise SightlineError("direction is [0, 0, 0], which points nowhere.")


def _zone(values: Values) -> Zone:
    require(values, "min", "max")
    (x0, y0, z0), (x1, y1, z1) = values["min"], values["max"]
    if x0 > x1 or y0 > y1 or z0 > z1:
        raise SightlineError("min must be at most max on every axis.")
    centre = ((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2)
    settings = {name: values[name] for name in table.ZONE if name in values}
    return Zone(values["name"], centre, ((x1 - x0) / 2, (y1 - y0) / 2, (z1 - z0) / 2), **settings)
