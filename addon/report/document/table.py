"""A long list of rows, kept as columns: far smaller and quicker to write than a dictionary for each."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask, batches

Cell = str | float | bool | None
_ROWS_PER_BATCH = 20_000


class Column(NamedTuple):
    """One column of a table. Row i holds `cells[codes[i]]`, so each distinct value is stored and formatted once."""

    cells: Sequence[Cell]
    codes: Ints

    @classmethod
    def of_words(cls, words: Sequence[str | None]) -> "Column":
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        return cls(list(numbers), np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)))

    @classmethod
    def of_numbers(cls, numbers: Floats, decimals: int) -> "Column":
        """A column of the numbers, rounded to `decimals`. Infinity and NaN become None."""
        known = np.isfinite(numbers)
        distinct, inverse = np.unique(numbers[known].astype(float).round(decimals) + 0.0, return_inverse=True)
        codes = np.full(len(numbers), len(distinct), np.int32)
        codes[known] = inverse
        return cls([*distinct.tolist(), None], codes)

    def at(self, rows: Ints | Mask) -> "Column":
        """The column with only these rows."""
        return Column(self.cells, self.codes[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, by field name."""

    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def where(self, field: str) -> "Table":
        """The rows in which `field` is true."""
        cells, codes = self.columns[field]
        kept = np.array(cells, dtype=bool)[codes]
        return Table({name: column.at(kept) for name, column in self.columns.items()})

    def rows(self, *fields: str) -> Iterator[tuple[Any, ...]]:
        """Each row as a tuple of the values of `fields`."""
        for batch in self._batches(fields, lambda cell: cell):
            yield from batch

    def formatted(self, spell: Callable[[Cell], str]) -> Iterator[Iterator[tuple[str, ...]]]:
        """All the rows, a batch at a time, with each cell formatted as text by `spell`."""
        return self._batches(self.columns, spell)

    def _batches(self, fields: Iterable[str], convert: Callable[[Cell], Any]) -> Iterator[Iterator[tuple[Any, ...]]]:
        chosen = [self.columns[field] for field in fields]
        converted = [(np.array(list(map(convert, cells)), dtype=object), codes) for cells, codes in chosen]
        for rows in batches(len(self), _ROWS_PER_BATCH):
            yield zip(*(cells[codes[rows]].tolist() for cells, codes in converted), strict=True)
