"""Whatever belongs in a table has its row there, and the tables that repeat a list agree."""

import importlib
import inspect
import json
import pkgutil
from typing import get_origin, get_type_hints

from addon.core import analyses, routes, rules
from addon.core.analyses.floor_map import FloorMap
from addon.core.analyses.section import Section
from addon.core.context import BakeContext
from addon.core.progress import Work
from addon.core.rules.ends import Ends
from addon.core.rules.kinds import RULE_KINDS
from addon.core.settings.table import RULE_FIELDS
from addon.core.snapshot import Rule
from addon.core.stages import STAGES
from addon.report import formats
from addon.report.floor_maps import BASELINE, FLOOR_MAPS, change_map
from addon.report.output import FORMATS
from addon.ui.drawing.options import LAYERS
from addon.ui.view_settings import FLOORS
from support import ROOT

SCHEMA = json.loads((ROOT / "addon" / "report" / "report.schema.json").read_text(encoding="utf-8"))


def functions_in(*packages):
    """The public functions of every module in these packages."""
    for package in packages:
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, function in inspect.getmembers(importlib.import_module(found.name), inspect.isfunction):
                if function.__module__ == found.name and not name.startswith("_"):
                    yield function


def takes(function):
    return [kind for name, kind in get_type_hints(function).items() if name != "return"]


def returns(function):
    return get_type_hints(function)["return"]


def test_every_stage_has_a_row():
    work = [each for each in functions_in(analyses, routes, rules) if get_origin(returns(each)) is get_origin(Work)]
    stages = {each for each in work if takes(each) == [BakeContext]} | {BakeContext.bake_navmesh}
    assert stages == {stage.run for stage in STAGES.values()}


def test_every_entry_has_a_row_and_is_in_the_schema():
    with_entry = {name: stage.entry for name, stage in STAGES.items() if stage.entry}
    assert {each for each in functions_in(analyses) if each.__name__ == "entry"} == set(with_entry.values())
    assert with_entry.keys() <= SCHEMA["properties"].keys()


def test_every_section_has_a_row_and_a_switch():
    with_section = {name: stage.section for name, stage in STAGES.items() if stage.section}
    assert {each for each in functions_in(analyses) if returns(each) is Section} == set(with_section.values())
    assert sorted(layer.stage for layer in LAYERS.values() if layer.stage) == sorted(with_section)


def test_every_floor_map_has_a_row_a_stage_and_a_menu_entry():
    builders = {each for each in functions_in(analyses) if returns(each) in (FloorMap, FloorMap | str)}
    assert builders | {change_map} == {kind.build for kind in FLOOR_MAPS.values()}
    assert {kind.stage for kind in FLOOR_MAPS.values()} <= {*STAGES, BASELINE}
    assert sorted(key for key, *_ in FLOORS) == sorted([*FLOOR_MAPS, "none", "navmesh"])


def test_floor_maps_keep_the_numbers_that_a_blend_file_stores():
    released = ("none", "exposure", "count", "heard", "watched", "openness", "navmesh", "change")
    keys = {number: key for key, _, _, number in FLOORS}
    assert len(keys) == len(FLOORS)
    assert dict(enumerate(released)).items() <= keys.items()


def test_every_rule_kind_has_a_row_its_fields_and_is_in_the_schema():
    checks = {each for each in functions_in(rules) if takes(each)[:3] == [Rule, Ends, BakeContext]}
    assert checks == {getattr(kind.check, "func", kind.check) for kind in RULE_KINDS.values()}
    assert list(RULE_KINDS) == list(RULE_FIELDS) == SCHEMA["$defs"]["rule"]["properties"]["expect"]["enum"]


def test_every_format_has_a_row():
    writers = {each for each in functions_in(formats) if each.__name__ == "files"}
    assert writers == {kind.render for kind in FORMATS.values()}
