import dataclasses
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import fresh, mindspore_cases, python, rows_of, texts

TOKENS, IDS = pa.list_(pa.string()), pa.list_(pa.int32())
SIZES = st.integers(1, 4)
PADS = st.tuples(texts(max_size=2), st.integers(0, 4))


def columns(items):
    return st.lists(st.none() | st.lists(items, max_size=6), min_size=1, max_size=6)


def steps(fillers):
    return st.one_of(
        st.builds(ws.Truncate, SIZES),
        st.builds(ws.SlidingWindow, SIZES),
        st.builds(ws.AddToken, fillers, st.booleans()),
        st.builds(ws.PadEnd, SIZES, fillers),
    )


NGRAMS = st.builds(ws.Ngram, st.lists(SIZES, min_size=1, max_size=3), PADS, PADS, texts(max_size=2))


def check_column(transform, rows, type_):
    """The column path, on a slice of an array, gives the reference."""
    column = pa.array([rows[-1], *rows], type_)[1:]
    result = transform.batch(column)
    assert rows_of(result) == [transform.reference(row) for row in rows]
    assert result.type == transform.batch(pa.chunked_array([], type_)).type
    assert "kernel" in transform.explain()


@pytest.mark.parametrize(
    "op", ["Ngram", "SlidingWindow", "Truncate", "TruncateSequencePair", "AddToken", "ToNumber"]
)
def test_mindspore_cases(op, backend):
    for case in mindspore_cases(op):
        transform = getattr(ws, op)(**case["args"])
        is_pair = op == "TruncateSequencePair"
        values = case["input"] if is_pair else [case["input"]]
        arrays = [pa.array([value], None if value else TOKENS) for value in values]
        if case.get("error"):
            with pytest.raises(ws.DataError):
                transform(*values)
            with pytest.raises(ws.DataError, match="row 0"):
                transform.batch(*arrays)
        else:
            expected = tuple(case["output"]) if is_pair else case["output"]
            assert transform(*values) == expected, case
            assert rows_of(transform.batch(*arrays)) == [expected], case


@pytest.mark.parametrize(
    "transforms", [steps(texts(max_size=2)), NGRAMS, st.builds(ws.Join, texts(max_size=2))]
)
@given(data=st.data(), rows=columns(texts(max_size=3)))
def test_columns_of_tokens(transforms, data, rows):
    check_column(data.draw(transforms), rows, TOKENS)


@given(
    steps(st.integers(-1, 9)) | st.builds(ws.OneHot, st.just(5), st.sampled_from([0, 0.1, 1])),
    columns(st.integers(0, 4)),
)
def test_columns_of_ids(transform, rows):
    check_column(transform, rows, IDS)
    item = "double" if getattr(transform, "smoothing_rate", 0) else "int32"
    assert item in str(transform.batch(pa.array(rows, IDS)).type)


@given(st.integers(0, 9), columns(st.integers(0, 9)), columns(texts(max_size=1)))
def test_pairs_lose_from_the_longer_one(limit, firsts, seconds):
    def trimmed(first, second):
        if first is None or second is None:
            return None, None
        first, second = list(first), list(second)
        while len(first) + len(second) > limit:
            (first if len(first) > len(second) else second).pop()
        return first, second

    firsts, seconds = firsts[: len(seconds)], seconds[: len(firsts)]
    pair, expected = ws.TruncateSequencePair(limit), list(map(trimmed, firsts, seconds))
    assert list(map(pair, firsts, seconds)) == expected
    assert rows_of(pair.batch(pa.array(firsts, IDS), pa.array(seconds, TOKENS))) == expected


@pytest.mark.parametrize("name", ["int8", "uint8", "int64", "uint64", "float16", "float32"])
@given(
    st.text("0123456789-+.eE x_", max_size=5)
    | st.integers(-(2**65), 2**65).map(str)
    | st.floats(allow_nan=False).map(repr)
)
def test_numbers_by_column_equal_those_by_row(name, text):
    transform = ws.ToNumber(name)
    flat, nested = pa.array([None, text]), pa.array([[], ["1", text]])
    try:
        number = transform(text)
    except ws.DataError:
        for column in (flat, nested):
            with pytest.raises(ws.DataError, match="row 1"):
                transform.batch(column)
    else:
        assert rows_of(transform.batch(flat)) == [None, number]
        assert rows_of(transform.batch(nested)) == [[], [1, number]]
        assert transform.batch(flat).type == pa.type_for_alias(name)


def test_numbers():
    assert ws.ToNumber(np.int32) == ws.ToNumber(np.dtype("int32")) == ws.ToNumber("int32")
    assert ws.ToNumber("uint64")("0" * 5000 + str(2**64 - 1)) == 2**64 - 1
    assert ws.ToNumber(float)(["-inf", "1."]) == [-np.inf, 1]
    assert ws.ToNumber("int8")(np.array(["1"])).dtype == np.int8
    assert ws.ToNumber("int8").batch(["1", None, b"2"]) == [1, None, 2]
    check_column(ws.ToNumber("float32"), ["0.1", None, "-2e3"], pa.string())
    check_column(ws.ToNumber("int16"), [["-7", "012"], None, []], TOKENS)


def test_one_hot():
    assert ws.OneHot(3)(1) == [0, 1, 0]
    assert ws.OneHot(3)([2]) == [[0, 0, 1]]
    assert ws.OneHot(3)([]) == []
    assert ws.OneHot(4, 0.5)(0) == [0.625, 0.125, 0.125, 0.125]
    assert ws.OneHot(2)(np.array(1, np.int16)).dtype == np.int16
    check_column(ws.OneHot(300, 0.1), [1, None, 255], pa.uint8())
    labels = ws.Compose([ws.ToNumber("int32"), ws.OneHot(2)])
    assert rows_of(labels.batch(pa.array(["1", None]))) == [[0, 1], None]


def test_the_default_pad_follows_the_type_of_the_column(backend):
    pad = ws.PadEnd(2)
    for column in ([[], [7]], pd.Series([[], [7]])):
        assert list(pad.batch(column)) == [[0, 0], [7, 0]]
    assert rows_of(pad.batch(pa.array([[], None], IDS))) == [[0, 0], None]
    assert pad(np.array([], np.int32)).tolist() == [0, 0]
    assert pad([]) == ["", ""]
    assert repr(pad([0.5])) == repr(ws.PadEnd(2, 0)([0.5])) == "[0.5, 0.0]"


def test_rows_of_lists(backend):
    row = [[1, 2], [3, 4]]
    for transform, expected in [
        (ws.Truncate(1), [[1], [3]]),
        (ws.AddToken(0), [[0, 1, 2], [0, 3, 4]]),
        (ws.PadEnd([3, None]), [[1, 2], [3, 4], [0, 0]]),
        (ws.PadEnd([1, 3], 9), [[1, 2, 9]]),
        (ws.SlidingWindow(2), [row]),
    ]:
        assert transform(row) == expected
        assert rows_of(transform.batch(pa.array([row, None], pa.list_(IDS)))) == [expected, None]


def test_results_share_nothing_with_the_input():
    row, nested = ["a"], [[1]]
    assert all(step(row) is not row for step in (ws.Truncate(5), ws.PadEnd(1), ws.Ngram(1)))
    assert all(result is not row for result in ws.TruncateSequencePair(9)(row, row))
    assert ws.PadEnd([1, None])(nested)[0] is not nested[0]


@pytest.mark.parametrize(
    ("following", "starts", "ends"),
    [
        ([ws.Truncate(2)], [0, 2], [1, 4]),
        ([ws.AddToken("s"), ws.PadEnd(5)], [-1, 0, 2, 5, -1], [-1, 1, 4, 6, -1]),
        ([ws.Ngram(2, ("s", 1))], [0, 0, 2], [1, 4, 6]),
        ([ws.PadEnd(5), ws.SlidingWindow(2)], [0, 2, 5, -1], [4, 6, 6, -1]),
        ([ws.ToNumber("int8"), ws.OneHot(30)], [0, 2, 5], [1, 4, 6]),
    ],
)
def test_offsets(following, starts, ends, backend):
    located = ws.Compose([ws.SimpleSpaceSplit(), *following]).with_offsets()
    row = located("1\u300022 3")
    assert row[1:] == (starts, ends)
    assert rows_of(located.batch(pa.array(["4\u30005", None, "1\u300022 3"])))[2] == row


@given(
    st.lists(steps(st.just("终")).filter(lambda s: not hasattr(s, "width")) | NGRAMS, max_size=3),
    st.lists(st.none() | texts(max_size=9), max_size=4),
    st.sampled_from(["char", "byte"]),
)
def test_offsets_by_column_equal_those_by_row(following, rows, unit):
    located = ws.Compose([ws.SimpleSpaceSplit(), *following]).with_offsets(unit)
    assert rows_of(located.batch(pa.array(rows, pa.string()))) == list(map(located, rows))


@pytest.mark.parametrize(
    ("transform", "row", "error", "message"),
    [
        (ws.Ngram(2), "a b", ws.InputTypeError, "Tokenize it first"),
        (ws.Truncate(2), "a b", ws.InputTypeError, "Tokenize it first"),
        (ws.Join(), [1], ws.InputTypeError, "list of tokens"),
        (ws.Truncate(1), ["a", None], ws.InputTypeError, "got None"),
        (ws.AddToken("[CLS]"), [1], ws.InputTypeError, "Pass an int"),
        (ws.AddToken(1), ["a"], ws.InputTypeError, "Pass a str"),
        (ws.PadEnd(1, 0.5), [1], ws.InputTypeError, "pad_value=0.5"),
        (ws.PadEnd(2), [[1]], ws.InputTypeError, "one size per axis"),
        (ws.PadEnd([2, 2]), [1], ws.InputTypeError, "one size per axis"),
        (ws.OneHot(2), [2], ws.DataError, "label 2 is outside 0 to 1"),
        (ws.OneHot(2), -1, ws.DataError, "label -1"),
        (ws.OneHot(2), "1", ws.InputTypeError, "ToNumber"),
        (ws.ToNumber("int8"), "128", ws.DataError, "-128 to 127"),
        (ws.ToNumber("int8"), "0x10", ws.DataError, "not a whole number"),
        (ws.ToNumber("float32"), ["1e39"], ws.DataError, "outside float32"),
        (ws.ToNumber("int8"), 7, ws.InputTypeError, "takes a text"),
    ],
)
def test_bad_rows(transform, row, error, message):
    with pytest.raises(error, match=message):
        transform(row)
    with pytest.raises(error, match=f"row 1: .*{message}"):
        transform.batch(pa.array([None, row]))


def test_a_pad_that_the_ids_cannot_hold():
    with pytest.raises(ws.OptionError, match=r"-1.*uint8"):
        ws.PadEnd(2, -1).batch(pa.array([[1]], pa.list_(pa.uint8())))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Ngram", [0], "n is 0"),
        ("Ngram", [[]], "n is empty"),
        ("Ngram", [2, "<s>"], "left_pad"),
        ("SlidingWindow", [2, 1], "axis is 1"),
        ("AddToken", [None], "token is None"),
        ("PadEnd", [None], "pad_shape is None"),
        ("ToNumber", ["int33"], "Did you mean"),
        ("OneHot", [2, 1.5], "from 0 to 1"),
    ],
)
def test_bad_options(name, arguments, message):
    with pytest.raises(ws.WordspanError, match=message):
        getattr(ws, name)(*arguments)


@pytest.mark.parametrize(
    "transform",
    [
        ws.Ngram(np.int64(2), ["a", 1]),
        ws.PadEnd([2, None], np.float32(1)),
        ws.AddToken(np.int32(1)),
        ws.ToNumber(np.float32),
        ws.OneHot(3, 0.1),
    ],
)
def test_options_are_plain_values(transform):
    twin = type(transform)(**json.loads(json.dumps(dataclasses.asdict(transform))))
    assert twin == transform == fresh(transform)
    assert hash(twin) == hash(transform)
    assert transform(None) is None


def test_a_row_needs_no_numpy():
    code = (
        "import sys, wordspan as ws;"
        "ws.Compose([ws.Ngram(1), ws.ToNumber('int8'), ws.PadEnd(2), ws.OneHot(2)])(['1']);"
        "print({'numpy', 'pyarrow'} & set(sys.modules))"
    )
    assert python("-c", code).stdout == "set()\n"
