"""Parses the command's arguments."""

import argparse
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Literal

from ..core.errors import SightlineError
from ..core.settings.frames import format_frames, parse_frames
from ..report.output import optional_formats

_EXIT_CODES = "exit code: 0 passed; 1 a rule, the baseline or --strict failed the level; 2 could not bake"
_EXPORT_EXIT_CODES = "exit code: 0 exported, even if a rule fails; 2 could not export"
_LEVEL = ".blend, .glb, .gltf, .fbx, .obj, .stl or .usd* file"
_FRAMES_HELP = (
    "both ends included, or \"current\" (default: the config file's, else the panel's, else the current frame)"
)


@dataclass(frozen=True)
class Arguments:
    """The parsed command line. `formats` names the optional output formats that were asked for."""

    command: str
    out: Path
    in_blender: bool
    levels: list[str] = field(default_factory=list)
    config: Path | None = None
    baseline: Path | None = None
    frames: range | Literal["current"] | None = None
    unit_scale: float | None = None
    up: str | None = None
    scene: str | None = None
    jobs: int | None = None
    formats: list[str] = field(default_factory=list)
    strict: bool = False
    verbose: bool = False

    def shared_flags(self) -> list[str]:
        """The flags that every level of a batch is baked with."""
        values = {
            "config": self.config,
            "frames": format_frames(self.frames) if isinstance(self.frames, range) else self.frames,
            "unit-scale": self.unit_scale,
            "up": self.up,
            "scene": self.scene,
        }
        flags = [f"--{name}={value}" for name, value in values.items() if value is not None]
        return flags + [f"--{name}" for name in self.formats + ["strict"] * self.strict + ["verbose"] * self.verbose]


def parse(argv: Sequence[str], *, in_blender: bool) -> Arguments:
    """Parses the command line. Raises SystemExit, as argparse does, after printing help or a usage error."""
    parser = argparse.ArgumentParser(
        prog="blender --command sightline" if in_blender else "sightline",
        description="Who can see or hear whom in a level, from where, and why.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"Sightline {_version()}")
    commands = parser.add_subparsers(dest="command", required=True)
    bake = commands.add_parser("bake", help="bake levels and write their reports", epilog=_EXIT_CODES)
    bake.add_argument("levels", nargs="*" if in_blender else "+", metavar="LEVEL", help=f"{_LEVEL}; wildcards allowed")
    _add_level_flags(bake)
    bake.add_argument(
        "--jobs", type=_jobs, metavar="N", help="bake N levels at once, each into its own folder, with an index page"
    )
    _add_common_flags(bake, "sightline-report")
    _add_common_flags(commands.add_parser("demo", help="bake the demo level", epilog=_EXIT_CODES), "sightline-demo")
    export = commands.add_parser(
        "export", help="write a level for an engine: a .glb and its config file", epilog=_EXPORT_EXIT_CODES
    )
    export.add_argument("levels", nargs="*" if in_blender else 1, metavar="LEVEL", help=_LEVEL)
    _add_level_flags(export)
    _add_common_flags(export, "sightline-export", reports=False)
    return Arguments(in_blender=in_blender, **vars(parser.parse_args(_join_negative_frames(argv))))


def _version() -> str:
    """Sightline's version, from the extension's manifest or else from the wheel's metadata."""
    manifest = Path(__file__).parents[2] / "blender_manifest.toml"
    if manifest.is_file():
        return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
    return next((found.version for found in metadata.distributions(name="sightline")), "of unknown version")


def _add_level_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--unit-scale", type=float, metavar="METRES", help="metres per unit of the level (default: the scene's)")
    add("--up", type=str.lower, choices=("y", "z"), help="up axis of .obj (default: y) and .stl (default: z)")
    add("--scene", metavar="NAME", help="which scene of a .blend (default: the active one)")


def _add_common_flags(parser: argparse.ArgumentParser, out: str, *, reports: bool = True) -> None:
    add = parser.add_argument
    add("--out", type=Path, default=Path(out), metavar="DIR", help=f"folder to write to (default: {out})")
    add("--config", type=Path, metavar="FILE", help="settings (default: <level stem>.sightline.toml beside the level)")
    add("--frames", type=_frames, metavar="FIRST:LAST[:STEP]", help=_FRAMES_HELP)
    if reports:
        add("--baseline", type=Path, metavar="REPORT.json", help="an earlier report, or its folder, to compare with")
        add("--strict", action="store_true", help="also fail on any warning, or if there is no rule and no baseline")
        for name, about in optional_formats().items():
            add(f"--{name}", action="append_const", const=name, dest="formats", default=[], help=about)
    add("--verbose", action="store_true", help="show Blender's own messages, and the traceback of an internal fault")


def _join_negative_frames(argv: Sequence[str]) -> list[str]:
    """Joins `--frames -10:10` into one word, since argparse would take the range for a flag."""
    words: list[str] = []
    for word in argv:
        if words and words[-1] == "--frames" and re.match(r"-\d", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _frames(text: str) -> range | str:
    try:
        return "current" if text.strip().lower() == "current" else parse_frames(text)
    except SightlineError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _jobs(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number of 1 or more')
    return int(text)
