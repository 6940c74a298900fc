"""`python -m benchmarks [--levels FOLDER] [--only GROUP]` prints the table."""

import argparse
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from .figures import Figure, print_table

# Imported late: the processes of `scaling` load this module too, and must start without Blender.
GROUPS = {"navigation": True, "sight": False, "editing": False, "scaling": True, "review": True, "heavy": False}
"""Each group, and whether it uses the real levels."""


def _figures(groups: list[str], levels: Path | None) -> Iterator[Figure]:
    for group in groups:
        measure = import_module(f"benchmarks.{group}").figures
        yield from measure(levels) if GROUPS[group] else measure()


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks", description="Measures Sightline beside its peers.")
    parser.add_argument("--levels", type=Path, help="a folder of real levels, each with level.obj and paths.json")
    parser.add_argument("--only", choices=GROUPS, action="append", help="run just this group; may be repeated")
    arguments = parser.parse_args()
    print_table(_figures(arguments.only or list(GROUPS), arguments.levels))


if __name__ == "__main__":
    main()
