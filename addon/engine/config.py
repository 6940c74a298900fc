"""Writes the config file that goes with an export: the agent, the bake's options, the routes and the rules."""

import json
import re
from dataclasses import asdict
from typing import Any

from ..core.settings import table
from ..core.settings.config import parse_config
from ..core.settings.frames import format_frames
from ..core.snapshot import Route, Rule, Snapshot

HEADING = "# Written by Sightline's export. The next export replaces it."


def sections_of(snapshot: Snapshot, frames: range | None) -> dict[str, Any]:
    """The config file's tables. Which meshes block is settled in the .glb, so `collision_sight` has no part."""
    return {
        "agent": asdict(snapshot.agent),
        "bake": asdict(snapshot.options) | ({"frames": format_frames(frames)} if frames else {}),
        "route": [_route(route) for route in snapshot.routes],
        "rule": [_rule(rule) for rule in snapshot.rules],
    }


def config_text(sections: dict[str, Any]) -> bytes:
    """The file's content. Raises `SightlineError` for what the panel allows and a config file does not."""
    lines = [HEADING, f"version = {table.FORMAT_VERSION}"]
    for name, section in sections.items():
        header, rows = (f"[[{name}]]", section) if isinstance(section, list) else (f"[{name}]", [section])
        for row in rows:
            lines += ["", header, *(f"{key} = {_literal(value)}" for key, value in row.items())]
    content = "\n".join([*lines, ""]).encode()
    parse_config(content, "The exported config file")
    return content


def _route(route: Route) -> dict[str, Any]:
    ends = {"from": route.start, "to": route.end}
    return {"name": route.name, **ends, **{name: getattr(route, name) for name in table.ROUTE}}


def _rule(rule: Rule) -> dict[str, Any]:
    fields = {"from": rule.start, "to": rule.end, **asdict(rule)}
    needed, optional = table.RULE_FIELDS[rule.expect]
    return {name: fields[name] for name in ("name", "expect", *needed, *optional) if fields[name] is not None}


def _literal(value: object) -> str:
    """JSON's values are TOML's, except that TOML also escapes the delete character."""
    return re.sub("\x7f", r"\\u007f", json.dumps(value, ensure_ascii=False))
