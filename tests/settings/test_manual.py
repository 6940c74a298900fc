"""The manual says what the code does."""

import re

import pytest

from addon.core.settings import table
from addon.core.settings.config import parse_config
from addon.core.settings.presets import AGENT_PRESETS
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "samples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SECTIONS = {
    "Any object": {"role": table.ROLE, **table.SURFACE},
    "Observer": {**table.OBSERVER, **table.SHORTHAND},
    "Target": table.TARGET,
    "Zone": table.ZONE,
    "Link": table.LINK,
    "Agent": table.AGENT,
    "Bake": table.BAKE,
    "Route": table.ROUTE,
}


def rows_under(heading):
    text = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    section = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return [line for line in section.splitlines() if line.startswith("| `")]


def row_for(setting):
    if setting.kind == "switch":
        default, values = f"`{str(setting.default).lower()}`", ""
    elif setting.kind == "text":
        return f"| `{setting.name}` | | | {setting.help}. |"
    elif setting.kind == "word":
        default, values = f"`{setting.default}`", ", ".join(f"`{word}`" for word in setting.choices)
    else:
        unit = setting.unit if setting.unit in ("", "°") else f" {setting.unit}"
        default = f"{setting.default:g}"
        values = f"{setting.low:g} to {setting.high:g}{unit}" if setting.high < 1e6 else f"0{unit} or more"
    return f"| `{setting.name}` | {default} | {values} | {setting.help}. |".replace("|  |", "| |")


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_settings_page_is_the_settings_table(heading):
    assert rows_under(heading) == [row_for(setting) for setting in SECTIONS[heading].values()]


@pytest.mark.parametrize("key", [key for key in AGENT_PRESETS if key != "sightline"])
def test_the_settings_page_gives_each_presets_moves_and_a_dash_for_those_it_lacks(key):
    label, _, values = AGENT_PRESETS[key]
    names = ("jump", "drop", "leap", "crouch_height", "crouch_speed")
    cells = " | ".join(f"{values[name]:g}" if name in values else "–" for name in names)
    assert f"| {label} | {cells} |" in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")


def test_the_settings_page_has_every_kind_of_rule():
    assert tuple(row.split("`")[1] for row in rows_under("Rule")[1:]) == table.EXPECTATIONS


def test_every_example_config_is_valid():
    texts = [(page.name, page.read_text(encoding="utf-8")) for page in PAGES]
    examples = [(name, code) for name, text in texts for code in re.findall(r"```toml\n(.*?)```", text, re.DOTALL)]
    configs = [parse_config(code.encode(), name) for name, code in examples]
    assert len(configs) >= 5
    assert all(config.changes or config.agent or config.rules or config.bake or config.frames for config in configs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / path if path else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
