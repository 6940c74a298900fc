"""The guesses and doubts of an intake, gathered into the rows that the panel lists."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...core.snapshot import Guess, Intake


class GuessRow(NamedTuple):
    """A guess about one object or material, and the names of the scene's objects that it bears on."""

    guess: Guess
    objects: list[str]


class GuessList:
    """The `rows`, doubts first, and the same `by_convention` and `by_object`. `doubts` counts those among them."""

    def __init__(self, intake: Iterable[Intake] = ()) -> None:
        found: dict[tuple[object, ...], GuessRow] = {}
        for entry in intake:
            for guess in entry.guesses:
                key = (guess.kind, guess.name, guess.library, guess.convention)
                row = found.setdefault(key, GuessRow(guess, []))
                if guess != row.guess:  # Some objects may have settled a part of it themselves.
                    confirm, overrule = (
                        {*row.guess.confirm, *guess.confirm},
                        {*row.guess.overrule, *guess.overrule},
                    )
                    merged = guess._replace(confirm=tuple(sorted(confirm)), overrule=tuple(sorted(overrule)))
                    found[key] = row._replace(guess=merged)
                if row.objects[-1:] != [entry.object]:
                    row.objects.append(entry.object)
        self.rows = sorted(found.values(), key=lambda row: (not row.guess.doubt, -len(row.objects), row.guess.name))
        self.doubts = sum(row.guess.doubt for row in self.rows)
        self.by_convention: dict[str, list[GuessRow]] = {}
        self.by_object: dict[str, list[GuessRow]] = {}
        for row in self.rows:
            self.by_convention.setdefault(row.guess.convention, []).append(row)
            for name in row.objects:
                self.by_object.setdefault(name, []).append(row)

    def named(self, name: str, kind: str, convention: str = "") -> Sequence[GuessRow]:
        """The rows about an object or material of this name: all of them, or those of one convention."""
        rows = self.by_convention.get(convention, ()) if convention else self.rows
        return [row for row in rows if (row.guess.name, row.guess.kind) == (name, kind)]
