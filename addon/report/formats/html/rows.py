"""Packs the page's long tables column by column, with each repeated value stored once. packing.js unpacks them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...document.content import Entry
from ...document.packing import pack
from ...document.table import Column, Table

# The page shows tenths of a metre and whole percents.
_DECIMALS = 2


def rows_data(rows: Table | Sequence[Entry]) -> dict[str, Any]:
    """The number of rows, and each column's `cells`. A column with `codes` has those as packed indices into `cells`."""
    if isinstance(rows, Table):
        columns = {field: _coded(_coarsened(column)) for field, column in rows.columns.items()}
    else:
        fields = dict.fromkeys(field for row in rows for field in row)
        columns = {field: _listed([row.get(field) for row in rows]) for field in fields}
    return {"count": len(rows), "columns": columns}


def _listed(cells: list[Any]) -> dict[str, Any]:
    return _coded(Column.of_words(cells)) if any(isinstance(cell, str) for cell in cells) else {"cells": cells}


def _coded(column: Column) -> dict[str, Any]:
    return {"cells": column.cells, "codes": pack(column.codes)}


def _coarsened(column: Column) -> Column:
    """The column with its floats rounded to the decimals that the page shows."""
    if not any(isinstance(cell, float) for cell in column.cells):
        return column
    return Column.of_numbers(np.array(column.cells, dtype=float), _DECIMALS).at(column.codes)
