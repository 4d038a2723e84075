import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import rows_of, texts
from wordspan.columns.layouts import tokens_as_views
from wordspan.kernels import native

ROWS = ["skip me", " a  b ", "", None, "你好 a-long-token-of-many-bytes", "x"] * 3
TOKENS = [None if row is None else row.split() for row in ROWS]


class Capsule:
    def __arrow_c_stream__(self, requested_schema=None):
        return pa.table({"only": ROWS}).__arrow_c_stream__()


def raw_strings(data, offsets, validity=None):
    buffers = [validity, np.array(offsets, np.int32), data]
    return pa.Array.from_buffers(
        pa.string(),
        len(offsets) - 1,
        [None if buffer is None else pa.py_buffer(buffer) for buffer in buffers],
    )


@pytest.mark.parametrize(
    "column",
    [
        *(pa.array(ROWS, t) for t in (pa.string(), pa.large_string(), pa.string_view())),
        *(pa.array(ROWS, t) for t in (pa.binary(), pa.large_binary(), pa.binary_view())),
        pa.chunked_array([ROWS[:2], [], ROWS[2:]], pa.string()),
        pa.array(ROWS).dictionary_encode(),
        pa.array(ROWS).dictionary_encode(null_encoding="encode"),
        pa.chunked_array(pl.Series(ROWS, dtype=pl.Categorical)),
    ],
    ids=lambda column: str(column.type),
)
@pytest.mark.parametrize("start", [0, 1, 11, 18])
def test_every_layout(backend, column, start):
    result = ws.SimpleSpaceSplit().batch(column[start:])
    assert result.type == pa.list_(pa.string())
    assert rows_of(result) == TOKENS[start:]


def test_other_containers():
    space = ws.SimpleSpaceSplit()
    assert rows_of(space.batch(Capsule())) == TOKENS
    assert rows_of(space.batch(pa.nulls(2))) == [None, None]
    assert space.batch(iter(ROWS)) == TOKENS
    assert space.batch(pl.Series(ROWS, dtype=pl.Object)).to_list() == TOKENS
    for dtype in ("str", "category", pd.ArrowDtype(pa.string())):
        assert space.batch(pd.Series(ROWS, dtype=dtype)).tolist() == TOKENS
    equal_lengths = space.batch(np.array(["a b", "c d"]))
    assert (equal_lengths.shape, equal_lengths[1].dtype.kind) == ((2,), "U")
    with pytest.raises(TypeError, match="Select one"):
        space.batch(pa.table({"a": ["x"], "b": ["y"]}))


def test_bytes_under_a_null_are_ignored(backend):
    result = ws.SimpleSpaceSplit().batch(raw_strings(b"a\xff bc", [0, 1, 4, 5], b"\x05"))
    assert rows_of(result) == [["a"], None, ["c"]]
    assert result.chunk(0).values.to_pylist() == ["a", "c"]


def test_invalid_utf8_names_its_row(backend):
    split_character = raw_strings("a好".encode(), [0, 1, 2, 4])
    with pytest.raises(ws.DataError, match=r"row 1001: .*UTF-8"):
        ws.SimpleSpaceSplit().batch(pa.chunked_array([pa.array(["ok"] * 1000), split_character]))


def test_a_lone_surrogate_bound_for_arrow_names_its_row():
    with pytest.raises(ws.DataError, match=r"row 2: .*U\+D83D"):
        ws.Compose([lambda text: text.replace("?", "\ud83d")]).batch(pa.array(["a", "b", "?", "c"]))


def test_a_plain_callable_that_starts_with_empty_rows():
    split = ws.Compose([str.split])
    assert rows_of(split.batch(pa.chunked_array([["", ""], ["a b"]]))) == [[], [], ["a", "b"]]
    assert split.batch(pa.array([""])).type == pa.list_(pa.string())


_EDGE_BYTES = st.sampled_from(
    b"\0a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xe0\xed\xef\xf0\xf4\xf5"
)


@given(texts(), st.lists(st.lists(_EDGE_BYTES, max_size=4).map(bytes), max_size=2), texts())
def test_the_utf8_kernel_agrees_with_python(backend, before, middle, after):
    rows = [before.encode(), *middle, after.encode()]
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    valid = all(row.decode(errors="replace").encode() == row for row in rows)
    assert native.is_utf8(b"".join(rows), offsets) == valid


@pytest.mark.parametrize("offsets", [[0, 9], [0, 2, 1], [1, 2], [0, -1, 2], []])
def test_the_binding_refuses_offsets_outside_the_data(offsets):
    with pytest.raises(ValueError, match="offsets"):
        native.CharacterScanner().column(b"abc", np.array(offsets, np.int32))


@pytest.mark.parametrize(("start", "end"), [(0, 4), (2, 1), (-1, 1)])
def test_the_binding_refuses_spans_outside_the_data(backend, start, end):
    with pytest.raises(ValueError, match="spans"):
        native.strings(b"abc", np.int32([start]), np.int32([end]))


@pytest.mark.heavy
def test_past_2_gib():
    row = "x" * 2**16 + " y"
    chunk = pa.repeat(row, int(1.1 * 2**14))
    result = ws.SimpleSpaceSplit().batch(pa.chunked_array([chunk, chunk]))
    assert len(result) == 2 * len(chunk)
    assert result.nbytes > 2**31
    assert result[0].as_py() == result[-1].as_py() == row.split()


@given(st.lists(st.none() | st.lists(st.none() | texts(max_size=16), max_size=4)), st.data())
def test_views_equal_arrows(rows, data):
    start = data.draw(st.integers(0, len(rows)))
    column = pa.chunked_array([pa.array(rows, pa.list_(pa.string()))[start:]])
    views = tokens_as_views(column)
    views.validate(full=True)
    assert views.equals(column.cast(pa.large_list(pa.string_view())))
    assert pl.Series(views).equals(pl.Series(rows[start:], dtype=pl.List(pl.String)))


def test_few_matches_hold_little_memory():
    column, digits = pa.array(["word " * 200 + "42"] * 4000), ws.RegexTokenizer(pattern=r"\d+")
    before = pa.total_allocated_bytes()
    tokens = digits.batch(column, threads=1)
    assert pa.total_allocated_bytes() - before < column.nbytes / 10
    assert tokens.to_pylist() == [["42"]] * 4000
