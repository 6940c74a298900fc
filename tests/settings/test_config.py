"""Config files as people save and mistype them."""

import codecs
import re
from pathlib import Path

import pytest

from addon.core.errors import SightlineError
from addon.core.limits import MAX_CONFIG_BYTES
from addon.core.settings.config import parse_config
from addon.core.settings.config_file import beside, read_bytes

CLEAN = Path(__file__).with_name("fixtures").joinpath("format-1.toml").read_text(encoding="utf-8")


def meaning(content):
    return vars(parse_config(content if isinstance(content, bytes) else content.encode(), "level.toml"))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encoding_and_line_endings_change_nothing(encoding, newline):
    assert meaning(CLEAN.replace("\n", newline).encode(encoding)) == meaning(CLEAN)


def test_keys_sections_and_words_may_be_in_any_letter_case():
    shouted = re.sub(
        r'(?m)^\[.*|^(?!name)\w+|"(round|straight|crouch|ignore|reachable)"', lambda found: found[0].upper(), CLEAN
    )
    assert meaning(shouted) == meaning(CLEAN)


def test_numbers_and_switches_may_be_quoted():
    quoted = re.sub(r"(?m)= ([\d.]+|true|false)$", r'= "\1"', CLEAN)
    assert meaning(quoted) == meaning(CLEAN.replace("true", "1").replace("false", "0")) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[agent]\nraduis = 1", r'\[agent\]: "raduis" is not a setting here. Did you mean "radius"'),
        ("[agnet]", 'Did you mean "agent"'),
        ("[agent]\nslope = 120", "slope is 120, but must be a number from 0 to 89"),
        ("[agent]\nradius = nan", "radius is nan"),
        ("[agent]\nradius = true", "radius is true"),
        ("[agent]\nradius = 0,4", "line 2.*Write decimals with a point"),
        ("[agent]\nradius = 1\nRadius = 2", "given twice"),
        ("[[agent]]", r"one table, headed \[agent\]"),
        ("[bake]\nexposure = True", "lower case"),
        ("[bake]\nsightlines = 2.5", "a whole number"),
        ("[[target]]\nname = “A”", "straight quotes"),
        ("[[target]]\nname = A", "in quotes"),
        ('[[target]]\nname = "A"\nstance = "crouched"', r'"A": stance .* Did you mean "crouch"'),
        ('[[target]]\nname = "A"\nposition = [1, 2]', r"must be \[x, y, z\]"),
        ("[[target]]\nposition = [1, 2, 3]", "number 1: name is missing"),
        ('[[observer]]\nname = "A"\ndirection = [0, 0, 0]', "points nowhere"),
        ('[[observer]]\nname = "A"\nsenses = [{range = 3}]', "sense 1: kind is missing"),
        ('[[observer]]\nname = "A"\nsenses = [{kind = "strip", angle = 3}]', 'sense 1: "angle" is not a setting'),
        ('[[zone]]\nname = "A"\nmin = [1, 1, 1]\nmax = [0, 2, 2]', "min must be at most max"),
        ('[[rule]]\nexpect = "hidden"\nfrom = "A"', "to is missing"),
        ('[[rule]]\nexpect = "max_sightline"\nlimit = 3\nfrom = "A"', "takes no from"),
        ("version = 2\n[novelty]", "version 2.*Update Sightline"),
        ('[[target]]\nname = "Gärd"'.encode("cp1252"), "line 2 is not UTF-8"),
        (codecs.BOM_UTF16_LE + b"[", "not UTF-16"),
        pytest.param("a = " + "[" * 5000, "too deeply nested", id="nested"),
    ],
)
def test_a_mistake_is_named_with_its_file(content, message):
    with pytest.raises(SightlineError, match=rf"^level\.toml: .*{message}"):
        meaning(content)


def test_the_file_beside_a_level_is_found_in_any_letter_case(tmp_path):
    (tmp_path / "DOCK.Sightline.TOML").write_text("[bake]")
    assert read_bytes(beside(tmp_path / "Dock.glb")) == b"[bake]"


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "huge.toml").write_bytes(b"#" * (MAX_CONFIG_BYTES + 1))
    with pytest.raises(SightlineError, match="16 MB"):
        read_bytes(tmp_path / "huge.toml")


@pytest.mark.parametrize("second", ["target", "observer"])
def test_two_markers_of_one_name_are_refused(second):
    entries = [
        f'[[{section}]]\nname = "Spawn"\nposition = [0, {y}, 0]\n' for y, section in enumerate(("target", second))
    ]
    with pytest.raises(SightlineError, match=rf'"Spawn": another \[\[{second}\]\]'):
        parse_config("".join(entries).encode(), "level.toml")


def test_links_without_names_are_all_kept():
    link = "[[link]]\nfrom = [0, 0, 0]\nto = [1, 0, 0]\n"
    config = parse_config((link * 3 + 'name = "Link"').encode(), "level.toml")
    assert [marker.name for marker in config.markers] == ["Link 2", "Link 3", "Link"]


@pytest.mark.parametrize("text", ['"5"', '"9:1"', '"1:9:0"', "12", "[1, 9]"])
def test_bad_frames_are_refused(text):
    with pytest.raises(SightlineError, match=r"\[bake\]: frames.*LAST"):
        parse_config(f"[bake]\nframes = {text}".encode(), "level.toml")
