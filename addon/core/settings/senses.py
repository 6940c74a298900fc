"""Parses and merges an observer's sense settings, and builds its senses from them."""

from collections.abc import Container, Iterable, Mapping
from itertools import count
from typing import Any

from ..errors import SightlineError
from ..snapshot import Sense
from .setting import Setting, SettingTable, Values, known_keys, located, parse_values
from .table import SENSE_KIND, SENSE_TYPES, SENSES

NAME = Setting("name", "text", "Name", "What it is called in the report")


def parse_with_senses(raw: Mapping[str, object], table: SettingTable) -> dict[str, Any]:
    """As `parse_values`, but where `table` is an observer's there may be a list of `senses` too."""
    if "eye_height" not in table:
        return parse_values(raw, table)
    known = known_keys(raw, (*table, "senses"), "setting")
    return {
        name: _parse_senses(value) if name == "senses" else table[name].parse(value) for name, value in known.items()
    }


def _parse_senses(raw: object) -> tuple[Values, ...]:
    """Checks a list such as `[{kind = "cone", name = "peripheral", range = 6}]`."""
    if not isinstance(raw, list) or not all(isinstance(row, dict) for row in raw):
        raise SightlineError('senses must be a list of tables, such as [{kind = "cone", range = 6}].')
    senses = []
    for number, row in enumerate(raw, start=1):
        with located(f"sense {number}"):
            kind = next((value for key, value in row.items() if key.strip().lower() == "kind"), None)
            if kind is None:
                raise SightlineError(f"kind is missing; it must be {SENSE_KIND.legal}.")
            senses.append(parse_values(row, {"kind": SENSE_KIND, "name": NAME, **SENSES[SENSE_KIND.parse(kind)]}))
    return tuple(senses)


def merged_values(below: Values, above: Values) -> Values:
    """Merges two sets of values; `above` wins.

    Its senses are added to those below, except that one with the name and kind of a sense below changes that sense.
    """
    merged = {**below, **above}
    if "senses" in below and "senses" in above:
        senses = list(below["senses"])
        index_of = {(sense["kind"], sense["name"]): at for at, sense in enumerate(senses) if "name" in sense}
        for sense in above["senses"]:
            at = index_of.get((sense["kind"], sense.get("name")))
            if at is None:
                senses.append(sense)
            else:
                senses[at] = {**senses[at], **sense}
        merged["senses"] = tuple(senses)
    return merged


def senses_of(values: Values) -> tuple[Sense, ...]:
    """The senses that are on: the flat shorthand first, then the list."""
    shorthand: Iterable[Values] = (
        {"kind": kind, **{name: values[f"{kind}_{name}"] for name in table if f"{kind}_{name}" in values}}
        for kind, table in SENSES.items()
        # Even when off, so that no other sense takes its name while a keyed range passes through zero.
        if f"{kind}_range" in values
    )
    senses: dict[str, Sense] = {}
    for row in (*shorthand, *values.get("senses", ())):
        fields = {name: value for name, value in row.items() if name != "kind"}
        name = fields["name"] = unused_name(row.get("name", row["kind"]), senses)
        senses[name] = SENSE_TYPES[row["kind"]](**fields)
    return tuple(sense for sense in senses.values() if sense.range > 0)


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of "name 2", "name 3", … that is free."""
    if name not in taken:
        return name
    return next(numbered for number in count(2) if (numbered := f"{name} {number}") not in taken)
