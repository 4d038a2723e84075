"""Python lists as results: equal tokens are one object, and the rows are the reference's."""

import operator
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.columns import python_lists
from wordspan.columns.strings import Texts
from wordspan.core import limits

SPLIT = ws.SimpleSpaceSplit()
WORDS = st.sampled_from(["to", "be", "é", "好的", "a\0", "a", "x" * 15, "x" * 16, "x" * 17])
ROWS = st.lists(st.none() | st.lists(WORDS | st.text(max_size=3)).map(" ".join), min_size=1)
VOCAB = ws.Vocab(["?", "to", "be"], [0, 3, 700])
STEPS = [
    SPLIT,
    SPLIT.with_offsets(),
    ws.Compose([SPLIT, ws.Lookup(VOCAB, "?")]),
    ws.Compose([SPLIT, ws.Lookup(VOCAB, "?"), ws.PadEnd([3], -1)]),
    ws.Compose([SPLIT, ws.SlidingWindow(2)]),
]


def objects_in(rows):
    return len({id(token) for row in rows for token in row})


@given(ROWS, st.sampled_from(STEPS), st.sampled_from([1, 2]), st.sampled_from([20, 2**25]))
def test_the_rows_are_the_definitions(rows, step, threads, most_known):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "LARGE_BATCH_ROWS", 1)
        patch.setattr(limits, "CHUNK_BYTES", 100)
        patch.setattr(python_lists, "_FEWEST_ITEMS", 1)
        patch.setattr(python_lists, "_MOST_KNOWN_BYTES", most_known)
        result = step.batch(rows, threads=threads)
    found = list(zip(*result, strict=True)) if isinstance(result, tuple) else result
    assert found == list(map(step.reference, rows))


@pytest.mark.parametrize(
    "container",
    [
        list,
        lambda rows: pd.Series(rows, dtype=object),
        lambda rows: pd.Series(rows, dtype="string[pyarrow]"),
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.string())),
    ],
)
def test_equal_tokens_are_one_object_across_chunks(container, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 4000)
    *rows, last = SPLIT.batch(container(["ebb and flow"] * 999 + [None]))
    assert (rows, last) == ([["ebb", "and", "flow"]] * 999, None)
    assert objects_in(rows) == 3
    assert len(set(map(id, rows))) == 999  # a row can be changed alone


def test_a_series_keeps_its_index_and_name():
    texts = pd.Series(["a b"] * 300, range(600, 0, -2), "string[pyarrow]", "text")[10:]
    result = SPLIT.batch(texts)
    assert (result.name, result.dtype, result.tolist()) == ("text", object, [["a", "b"]] * 290)
    assert result.index.equals(texts.index)


def test_ids_and_a_datasets_tokens_are_shared_too():
    assert objects_in(STEPS[2].batch(["to be or"] * 300)) == 3
    dataset = ws.Dataset.from_columns({"text": [*["ebb and flow"] * 300, None]}).map(SPLIT)
    *rows, last = [row["text"] for row in dataset]
    assert (rows, last, objects_in(rows)) == ([["ebb", "and", "flow"]] * 300, None, 3)


def test_text_without_repeats_is_not_remembered():
    maker = python_lists.ListMaker()
    rows = [[f"{row}-{n}" for n in range(10)] for row in range(4000)]
    assert maker.arrow_rows(pa.array(rows)) == rows
    assert not maker._strings


def test_a_null_token_and_invalid_utf8_take_the_usual_way():
    rows = [["a", None]] * 300
    assert [row["x"] for row in ws.Dataset.from_columns({"x": pa.array(rows)})] == rows
    broken = pa.array([[b"a"]] * 299 + [[b"\xff"]]).view(pa.list_(pa.string()))
    with pytest.raises(ws.DataError, match=r"row 299: .*UTF-8"):
        list(ws.Dataset.from_columns({"x": broken}))


ANY_TEXTS = st.text(st.characters(codec=None) | st.sampled_from("aaaa \x7f\x80\u07ff\u0800\uffff"))


@given(st.lists(st.builds(operator.mul, ANY_TEXTS | WORDS, st.sampled_from([1, 3, 128, 2049]))))
def test_texts_are_packed_as_python_encodes_them(texts):
    try:
        expected = [text.encode() for text in texts]
    except UnicodeEncodeError:
        with pytest.raises(UnicodeEncodeError):
            Texts.pack(texts)
    else:
        packed = Texts.pack(texts)
        assert [packed.data[a:b].tobytes() for a, b in pairwise(packed.offsets)] == expected
