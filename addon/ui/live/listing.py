"""The rows of the panel's lists, prepared outside its draw calls."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...core.result import Detection, Result, SenseResult
from ...core.snapshot import Intake, Target
from ..drawing.options import MOST_ROWS
from ..wording import reason_word
from .guesses import GuessList, GuessRow

# What is detected comes first, then the near misses, and last what is outside the shape or silent.
_GROUPS = {"detected": 0, "out_of_shape": 2, "silent": 2}


class Filter(NamedTuple):
    """Which results are listed. With `markers`, a row's observer or target must be one of those names."""

    search: str = ""
    detected_only: bool = False
    markers: frozenset[str] | None = None


class Listing:
    """The rows of the Results and Intake lists, filtered, sorted and cut to `MOST_ROWS`, and their counts.

    `guesses_found` are the guesses that pass their search, by convention.
    """

    def __init__(self) -> None:
        self.rows: list[Detection] = []
        self.more_rows = False
        self.detected_targets = 0
        self.intake: list[Intake] = []
        self.intake_of: dict[str, Intake] = {}
        self.skipped = 0
        self._split: WeakKeyDictionary[SenseResult, list[list[Detection]]] = WeakKeyDictionary()
        self.guesses = GuessList()
        self.guesses_found: list[list[GuessRow]] = []
        self._intake_key: object = None

    def update(self, result: Result, wanted: Filter, intake_search: str, guess_search: str = "") -> None:
        """Fills the lists from a result. In the intake, what is skipped comes first."""
        targets = result.snapshot.targets
        groups = (0,) if wanted.detected_only else (0, 1, 2)
        rows = chain.from_iterable(self._rows(found, targets)[group] for group in groups for found in result.senses)
        self.rows = list(islice(_filtered(rows, wanted), MOST_ROWS + 1))
        self.more_rows = bool(self.rows[MOST_ROWS:])
        del self.rows[MOST_ROWS:]
        self.detected_targets = len({index for found in result.senses for index in found.detected.tolist()})
        if (key := (result.snapshot.intake, intake_search, guess_search)) != self._intake_key:
            found = (entry for entry in key[0] if _has_words(f"{entry.object} {entry.why}", intake_search))
            self.intake = sorted(found, key=lambda entry: entry.blocks_sight + entry.blocks_movement)[:MOST_ROWS]
            self.intake_of = {entry.object: entry for entry in key[0]}
            self.skipped = sum(not (entry.blocks_sight or entry.blocks_movement) for entry in key[0])
            self.guesses = GuessList(key[0])
            searched = (
                [row for row in alike if _has_words(f"{row.guess.name} {row.guess.why}", guess_search)]
                for alike in self.guesses.by_convention.values()
            )
            self.guesses_found = list(filter(None, searched))
            self._intake_key = key

    def _rows(self, found: SenseResult, targets: tuple[Target, ...]) -> list[list[Detection]]:
        """A sense's rows, split into the three `_GROUPS`."""
        if found not in self._split:
            groups = self._split[found] = [[], [], []]
            for row in found.rows(targets):
                groups[_GROUPS.get(row.reason, 1)].append(row)
        return self._split[found]


def _filtered(rows: Iterator[Detection], wanted: Filter) -> Iterator[Detection]:
    if (markers := wanted.markers) is not None:
        rows = (row for row in rows if row.observer in markers or row.target in markers)
    if wanted.search.strip():
        rows = (row for row in rows if _has_words(_searched_text(row), wanted.search))
    return rows


def _searched_text(row: Detection) -> str:
    return f"{row.observer} {row.target} {row.sense} {row.kind} {row.reason} {reason_word(row)} {row.blocker or ''}"


def _has_words(text: str, words: str) -> bool:
    return all(word in text.casefold() for word in words.casefold().split())
