from collections import Counter
from unittest import mock

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import texts
from wordspan.core import limits
from wordspan.transforms.vocab import counting_by_label


@given(
    st.lists(
        st.tuples(st.none() | texts(max_size=6), st.sampled_from(["b", "a", None])), max_size=12
    ),
    st.sampled_from([ws.simple_space_split, ws.BasicTokenizer(), str.split]),
    st.sampled_from([8, 2**20]),
)
def test_each_label_is_counted_apart(rows, tokenizer, chunk_bytes):
    column, labels = [text for text, _ in rows], [label for _, label in rows]
    expected = {label: Counter() for label in ("a", "b", None) if label in labels}
    for text, label in rows:
        expected[label].update(tokenizer(text or ""))
    sorted_bytes = mock.patch.object(counting_by_label, "_SORTED_BYTES", 4 * chunk_bytes)
    with mock.patch.object(limits, "CHUNK_BYTES", chunk_bytes), sorted_bytes:
        found = ws.count_tokens(column, tokenizer, by=labels, threads=2)
    assert list(found.items()) == list(expected.items())
    dataset = ws.Dataset.from_columns({"label": pa.array(labels, pa.string()), "text": column})
    table = ws.count_tokens(dataset.map(tokenizer, "text"), by="label", as_table=True)
    flat = [(label, *entry) for label, counts in found.items() for entry in counts.items()]
    assert [tuple(row.values()) for row in table.to_pylist()] == flat
    assert table.column_names == ["label", "token", "count"]


def test_refusals():
    with pytest.raises(ws.DataError, match="2 rows and 1 labels"):
        ws.count_tokens(["a", "b"], by=[1])
    with pytest.raises(ws.InputTypeError, match="the column of labels itself"):
        ws.count_tokens(["a"], by="label")
    with pytest.raises(ws.InputTypeError, match="row 1: "):
        ws.count_tokens(["a", "b"], lambda text: [1] if text == "b" else [], by=[1, 2])
