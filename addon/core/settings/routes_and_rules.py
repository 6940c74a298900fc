"""Builds routes and rules from checked values, whether those come from the config file or the panel."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from ..errors import SightlineError
from ..snapshot import Route, Rule
from .senses import unused_name
from .setting import Values
from .table import ROUTE, RULE_FIELDS

_Entry = TypeVar("_Entry", Route, Rule)


def require(values: Values, *names: str) -> None:
    """Raises `SightlineError` if any of `names` is missing from `values`."""
    for name in names:
        if name not in values:
            raise SightlineError(f"{name} is missing.")


def route_from(values: Values) -> Route:
    require(values, "from", "to")
    options = {name: values[name] for name in ROUTE if name in values}
    return Route(values.get("name", "Route"), values["from"], values["to"], **options)


def rule_from(values: Values) -> Rule:
    require(values, "expect")
    expect = values["expect"]
    needed, optional = RULE_FIELDS[expect]
    require(values, *needed)
    for name in values:
        if name not in ("name", "expect", *needed, *optional):
            raise SightlineError(f"a {expect} rule takes no {name}, only {', '.join(needed + optional)}.")
    name = values.get("name") or " ".join([expect, *(str(values[field]) for field in needed)])
    options = {field: values[field] for field in ("limit", "route", "jumps", "stance") if field in values}
    return Rule(name, expect, values.get("from"), values.get("to"), **options)


def merged(configured: Iterable[_Entry], stored: Iterable[_Entry]) -> tuple[_Entry, ...]:
    """The config file's and the panel's entries together, sorted by name.

    A config entry replaces a panel entry of the same name. Repeated names within either list are numbered.
    """
    entries = _uniquely_named(stored) | _uniquely_named(configured)
    return tuple(entries[name] for name in sorted(entries))


def _uniquely_named(entries: Iterable[_Entry]) -> dict[str, _Entry]:
    named: dict[str, _Entry] = {}
    for entry in entries:
        name = unused_name(entry.name, named)
        named[name] = entry if name == entry.name else replace(entry, name=name)
    return named
