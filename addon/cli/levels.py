"""Which levels the command names, and which folder each one's report goes to."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path


def expand(patterns: Sequence[str]) -> list[Path]:
    """The paths of the levels, each once, with wildcards expanded, since Windows' shells do not.

    A pattern that matches nothing is kept, to be refused like any missing file.
    """
    levels: dict[str, Path] = {}
    for pattern in patterns:
        matches = [] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        for path in matches or [pattern]:
            levels.setdefault(os.path.normcase(_absolute(path)), Path(path))
    return list(levels.values())


def folder_names(levels: Sequence[Path]) -> list[str]:
    """The name of each level's report folder: its stem, with enough of its path to be unique when case is ignored."""
    names = [_stem(level) for level in levels]
    paths = [_absolute(level) for level in levels]
    for depth in range(max(len(path.parts) for path in paths)):
        for index in _clashes(names):
            path = paths[index]
            folders = path.parts[1:-1][-depth:] if depth else ()
            twins = any(other != path and other.with_suffix("") == path.with_suffix("") for other in paths)
            names[index] = "-".join([*folders, _stem(path), *([path.suffix[1:]] if twins else [])])
    while clashes := _clashes(names):
        for number, index in enumerate(clashes, start=1):
            names[index] += f"-{number}"
    return names


def _stem(level: Path) -> str:
    # Dots and spaces at the ends would name the folder above, hide the folder, or be dropped by Windows.
    stem = level.stem.strip(". ") or "level"
    return "index" if stem.casefold() == "index.html" else stem


def _clashes(names: Sequence[str]) -> list[int]:
    """The indices of the names that occur more than once, ignoring case."""
    counts = Counter(name.casefold() for name in names)
    return [index for index, name in enumerate(names) if counts[name.casefold()] > 1]


def _absolute(path: str | Path) -> Path:
    # Not `resolve`: a link to a level has its own name and config file.
    return Path(os.path.normpath(Path(path).absolute()))
