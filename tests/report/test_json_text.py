"""report.json and the pages' data are JSON, whatever is empty."""

import json
import re

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from addon.report.document.table import Column, Table
from addon.report.formats.html.markup import render_html
from addon.report.formats.json_text import render_json

KEYS = st.text(max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
@example({})
@example({"a": {}, "b": [], "c": [{}], "d": {"e": {}}, "f": [[]], "g": [""]})
def test_any_document_reads_back(document):
    assert json.loads(b"".join(render_json(document))) == document
    texts = dict.fromkeys(["file", "headline", "level", "state", "subtitle", "summary", "title"], "")
    page = render_html("report.html", styles=(), data=document, **texts)
    assert json.loads(re.search(rb'id="data">(.*?)</script>', page, re.DOTALL)[1]) == document


def test_a_table_without_rows_is_an_empty_list():
    table = Table({"name": Column((), np.zeros(0, int))})
    assert json.loads(b"".join(render_json({"rows": table}))) == {"rows": []}
