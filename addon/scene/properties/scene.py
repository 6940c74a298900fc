"""The settings of a whole level: the scene's own, with the config file's on top."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import SightlineError
from ...core.settings import table
from ...core.settings.config import Config, parse_config
from ...core.settings.config_file import read_bytes
from ...core.settings.routes_and_rules import merged, route_from, rule_from
from ...core.settings.senses import unused_name
from ...core.settings.setting import SettingTable, Values, located, parse_values
from ...core.snapshot import Agent, BakeOptions, Route, Rule
from .values import GROUP, RULE_ROW, group_contents, single_precision


class SceneSettings(NamedTuple):
    """A level's agent, bake options, routes and rules, with the config file applied."""

    agent: Agent
    options: BakeOptions
    collision_sight: bool
    routes: tuple[Route, ...]
    rules: tuple[Rule, ...]


class ConfigReader:
    """Reads the config file. It returns the very same `Config` until the file's path or content changes."""

    def __init__(self) -> None:
        self.config = Config()
        self._read_from: tuple[Path, bytes] | None = None

    def read(self, path: Path | None) -> Config:
        if path is None:
            if self._read_from:
                self.config, self._read_from = Config(), None
            return self.config
        with located(str(path)):
            content = read_bytes(path)
        if (path, content) != self._read_from:
            self.config, self._read_from = parse_config(content, str(path)), (path, content)
        return self.config


def scene_settings(scene: Any, config: Config, unit_scale: float) -> SceneSettings:
    panel = scene.sightline if scene.is_property_set(GROUP) else None
    with located(f'Scene "{scene.name}"'):
        agent = Agent(**{**(_values(panel.agent, table.AGENT) if panel else {}), **config.agent})
        bake = {**(_values(panel.bake, table.BAKE) if panel else {}), **config.bake}
        routes = merged(config.routes, _entries(panel.routes, unit_scale) if panel else ())
        rules = merged(config.rules, _entries(panel.rules, unit_scale) if panel else ())
    if agent.climb >= agent.height:
        raise SightlineError(f"The agent's climb, {agent.climb:g} m, must be less than its height, {agent.height:g} m.")
    collision_sight = bake.pop("collision_sight", table.BAKE["collision_sight"].default)
    return SceneSettings(agent, BakeOptions(**bake), collision_sight, routes, rules)


def _values(group: Any, settings: SettingTable) -> Values:
    return parse_values(group_contents(group, settings), settings)


def row_entries(rows: Iterable[Any], unit_scale: float) -> list[Any]:
    """The `Route` or `Rule` of each of the panel's rows, under its name in the results. None for a disabled row.

    Repeated names are numbered. Raises `SightlineError` for a bad row.
    """
    entries: list[Route | Rule | None] = []
    taken: set[str] = set()
    for row in rows:
        if not row.enabled:
            entries.append(None)
            continue
        entry = _rule(row) if hasattr(row, "expect") else _route(row, unit_scale)
        taken.add(name := unused_name(entry.name, taken))
        entries.append(replace(entry, name=name))
    return entries


def _entries(rows: Iterable[Any], unit_scale: float) -> list[Any]:
    return [entry for entry in row_entries(rows, unit_scale) if entry]


def _route(row: Any, unit_scale: float) -> Route:
    with located(f'route "{row.name}"'):
        start, end = (
            name or tuple(single_precision(number) * unit_scale for number in point)
            for name, point in ((row.start, row.start_point), (row.end, row.end_point))
        )
        return route_from({"name": row.name or "Route", "from": start, "to": end, **_values(row, table.ROUTE)})


def _rule(row: Any) -> Rule:
    """A row's rule. Fields left from other expectations, empty fields and a limit of 0 are not set."""
    fields = {"from": row.start, "to": row.end, **group_contents(row, RULE_ROW)}
    with located(f'rule "{row.name or row.expect}"'):
        # Blender gives no word for a stored number that it does not know.
        expect = row.expect or table.RULE["expect"].parse(row.get("expect"))
        needed, optional = table.RULE_FIELDS[expect]
        own = {name: fields[name] for name in (*needed, *optional) if fields.get(name)}
        own |= {name: table.RULE[name].parse(own[name]) for name in own if table.RULE[name].kind != "text"}
        return rule_from({"name": row.name, "expect": expect, **own})
