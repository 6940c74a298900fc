"""Columns, and the JSON and CSV that are spelt from them, against the standard library's readers."""

import codecs
import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon.report.document.packing import pack, unpack
from addon.report.document.table import Column, Table
from addon.report.formats.csv_text import render_csv
from addon.report.formats.json_text import render_json

names = st.text(st.sampled_from('ab =+-@;,"\t\r\n%s\\경é\uff1d'), min_size=1, max_size=6)


def table_of(words, numbers=None):
    numbers = np.zeros(len(words)) if numbers is None else np.array(numbers, dtype=float)
    return Table({"name": Column.of_words(words), "size": Column.of_numbers(numbers, 4)})


def cells_of(table, delimiter=","):
    text = b"".join(render_csv(table)).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@given(st.lists(st.tuples(names | st.none(), st.integers(-(10**9), 10**9) | st.none())))
def test_a_table_reads_back_from_json_as_its_rows(rows):
    sizes = [None if size is None else size / 10_000 for _, size in rows]
    table = table_of([name for name, _ in rows], [np.nan if size is None else size + 2e-6 for size in sizes])
    expected = [{"name": name, "size": size} for (name, _), size in zip(rows, sizes, strict=True)]
    assert json.loads(b"".join(render_json({"rows": table}))) == {"rows": expected}


def test_an_entry_with_nothing_in_it_is_still_json():
    document = {"fields": {}, "rows": [], "nested": {"fields": {}}}
    assert json.loads(b"".join(render_json(document))) == document


def test_a_table_of_several_batches_loses_no_row():
    table = table_of(["a"] * 45_000, range(45_000))
    assert [row["size"] for row in json.loads(b"".join(render_json({"rows": table})))["rows"]] == list(range(45_000))
    assert [float(size) for _, size in cells_of(table)[1:]] == list(range(45_000))


@given(st.lists(names, min_size=1), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_assumes(words, delimiter):
    cells = [cell for row in cells_of(table_of(words), delimiter) for cell in row]
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@\uff1d")) for cell in cells)


@given(st.lists(names, min_size=1))
def test_a_name_gains_nothing_but_apostrophes(words):
    assert [name.replace("'", "") for name, _ in cells_of(table_of(words))[1:]] == words


@pytest.mark.parametrize("name", ['경비병, "하나"', "Guard-1", "a;b", "Zwei\nZeilen"])
def test_a_harmless_name_is_kept_exactly(name):
    assert cells_of(table_of([name]))[1][0] == name


def test_the_csv_starts_with_the_mark_that_tells_excel_its_encoding():
    assert b"".join(render_csv(table_of([]))) == codecs.BOM_UTF8 + b"name,size\r\n"


@given(st.lists(st.tuples(*[st.integers(-(2**31), 2**31 - 1)] * 2)))
def test_packed_numbers_unpack_to_themselves(rows):
    columns = np.array(rows, dtype=np.int64).reshape(-1, 2).T
    assert np.array_equal(unpack(pack(*columns), 2, len(rows)), columns)
