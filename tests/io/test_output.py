"""The writers on Arrow's buffers equal their references, and cope with any order of rows."""

import csv
import io
import json
import os
import threading
import warnings
from unittest import mock

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import python, texts, write_batches
from wordspan.io.columnar import writer as columnar_output
from wordspan.io.csv import writer as csv_output
from wordspan.io.json import writer as json_output

STRINGS = texts(max_size=6) | st.text('"\\,;\t\n\r =+-1\ufeff\x0b\x1fa', max_size=40)
LEAVES = [
    (pa.string(), STRINGS),
    (pa.large_string(), STRINGS),
    (pa.int64(), st.integers(-(2**63), 2**63 - 1)),
    (pa.uint8(), st.integers(0, 255)),
    (pa.bool_(), st.booleans()),
    (pa.float64(), st.floats()),
    (pa.date32(), st.dates()),
    (pa.null(), st.none()),
]


def nested(inner):
    def as_list(pair, make):
        return make(pair[0]), st.lists(st.none() | pair[1] | pair[1], max_size=3)

    def as_struct(first, second):
        members = st.fixed_dictionaries({'a"': st.none() | first[1], "我": second[1]})
        return pa.struct({'a"': first[0], "我": second[0]}), members

    lists = st.builds(as_list, inner, st.sampled_from([pa.list_, pa.large_list]))
    return lists | st.builds(as_struct, inner, inner)


@st.composite
def batches(draw):
    rows, columns = draw(st.integers(1, 5)), {}
    for name in draw(st.lists(STRINGS, min_size=1, max_size=3, unique=True)):
        type_, values = draw(st.recursive(st.sampled_from(LEAVES), nested, max_leaves=3))
        cells = st.lists(st.none() | values | values, min_size=rows, max_size=rows)
        columns[name] = pa.array(draw(cells), type_)
    return pa.record_batch(columns)[draw(st.integers(0, 1)) :]


def written(batch, format, **options):
    stream = io.BytesIO()
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        write_batches([batch, batch], stream, format, **options)
    return stream.getvalue(), [str(notice.message) for notice in notices]


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "tsv"])
@given(batches(), st.booleans())
def test_buffers_give_what_the_values_give(format, batch, escape_formulas):
    fast = written(batch, format, escape_formulas=escape_formulas)
    with (
        mock.patch.object(json_output, "has_kernels", bool),
        mock.patch.object(csv_output, "has_kernels", bool),
    ):
        assert fast == written(batch, format, escape_formulas=escape_formulas)


@given(st.lists(st.tuples(STRINGS, st.lists(STRINGS, max_size=3)), min_size=1, max_size=5))
def test_other_readers_get_every_cell(rows):
    batch = pa.record_batch({"a": [a for a, _ in rows], "b": [b for _, b in rows]})
    lines = written(batch, "jsonl")[0].split(b"\n")[:-1]
    assert list(map(json.loads, lines)) == 2 * batch.to_pylist()
    table = csv.reader(
        io.StringIO(written(batch, "csv", escape_formulas=False)[0].decode(), newline=""),
        strict=True,
    )
    assert [(a, json.loads(b)) for a, b in list(table)[1:]] == 2 * rows


def test_tokens_are_written_with_no_python_string(monkeypatch):
    monkeypatch.delattr("wordspan.columns.arrow.to_values")
    batch = pa.record_batch({"n": [1], "tokens": [["a", '"']], "meta": [{"ok": True}]})
    assert written(batch, "jsonl")[0] == 2 * b'{"n":1,"tokens":["a","\\""],"meta":{"ok":true}}\n'
    assert written(batch, "csv")[0].endswith(b'1,"[""a"",""\\""""]","{""ok"":true}"\n')


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_text_that_is_not_utf8_names_its_row(format):
    column = pa.array([b"ok", b"\xff"]).view(pa.string())
    with pytest.raises(ws.DataError, match=r"row 1: .*UTF-8"):
        written(pa.record_batch({"text": column}), format)


@given(st.integers(-(2**61), 2**61) | st.integers(-9, 9).map((1000).__mul__))
def test_nanoseconds_as_pandas_writes_them(count):
    columns = {
        "at": pa.array([count], pa.timestamp("ns")),
        "zoned": pa.array([[count]], pa.list_(pa.timestamp("ns", "+05:30"))),
        "took": pa.array([{"d": count}], pa.struct({"d": pa.duration("ns")})),
    }
    assert json.loads(written(pa.record_batch(columns), "jsonl")[0].split(b"\n")[0]) == {
        "at": pd.Timestamp(count).isoformat(),
        "zoned": [pd.Timestamp(count, tz="UTC").tz_convert("+05:30").isoformat()],
        "took": {"d": str(pd.Timedelta(count))},
    }


def test_nanoseconds_need_no_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("raise ImportError")
    code = (
        "import sys; sys.path.insert(0, sys.argv[1]); import pyarrow as pa, wordspan as ws;"
        "one = pa.py_buffer(b'\\1' + bytes(7));"
        "at = pa.Array.from_buffers(pa.timestamp('ns'), 1, [None, one]);"
        "rows = ws.Dataset.from_columns(pa.Table.from_arrays([at], ['at']));"
        "rows.write(sys.stdout.buffer, 'jsonl')"
    )
    assert python("-c", code, tmp_path).stdout == '{"at":"1970-01-01T00:00:00.000000001"}\n'


def test_a_byte_order_mark(tmp_path):
    rows = ws.Dataset.from_columns({"评论": ["好"]})
    rows.write(tmp_path / "a.csv", bom=True)
    assert (tmp_path / "a.csv").read_bytes() == "\ufeff评论\n好\n".encode()
    with pytest.raises(ws.OptionError, match="jsonl must not have one"):
        rows.write(tmp_path / "a.jsonl", bom=True)
    with pytest.raises(ws.OptionError, match="bom=True"):
        rows.write(tmp_path / "a.xlsx")


LATE = [
    {"score": 0, "meta": {}, "tokens": []},
    {"score": 1, "meta": {"a": 1}, "tokens": ["x"] * 5},
    {"score": 0.5, "meta": {"b": "c"}, "tokens": None},
    {"score": None, "meta": None, "tokens": ["y"], "late": 'a "b"\nc'},
]


@pytest.mark.parametrize("suffix", ["parquet", "arrow.gz", "csv", "tsv.xz"])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("threads", [1, 2])
def test_success_does_not_depend_on_position(here, load, monkeypatch, suffix, first, threads):
    parts = [pa.RecordBatch.from_pylist([row]) for row in LATE[first:]]
    write_batches(parts, f"at_once.{suffix}")
    monkeypatch.setattr(columnar_output, "GROUP_BYTES", 1)
    assert write_batches(parts, f"late.{suffix}", threads=threads) == len(parts)
    table = load(f"late.{suffix}")
    assert table == load(f"at_once.{suffix}")
    assert table["late"][-2:] == ["" if "sv" in suffix else None, 'a "b"\nc']
    assert table["score"][-2] in (0.5, "0.5")
    assert len(os.listdir()) == 2


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_pipe_cannot_take_a_late_column(format):
    parts = [pa.record_batch({"a": ["x"] * 2000}), pa.record_batch({"a": ["x"], "b": ["y"]})]
    with pytest.raises(ws.DataError, match="'b' first appears"):
        write_batches(parts, io.BytesIO(), format)


@given(st.lists(st.none() | st.lists(st.none() | st.lists(st.sampled_from([None, "a", "", "我"])))))
def test_parquet_gives_coded_tokens_back_as_they_were(rows):
    deep = pa.array([[["a"] * 99], [["a"] * 99], *rows], pa.list_(pa.list_(pa.string())))
    table = pa.table({"deep": deep[1:], "n": range(len(rows) + 1)}, metadata={"mine": "kept"})
    stream = io.BytesIO()
    write_batches(table.to_batches(3), stream, "parquet")
    assert pq.read_table(stream).equals(table)
    assert pq.read_schema(stream).metadata[b"mine"] == b"kept"


def test_many_columns():
    batch = pa.record_batch({f"c{n}": pa.array([str(n)]) for n in range(1500)})
    assert written(batch, "csv")[0].splitlines()[2] == ",".join(map(str, range(1500))).encode()


@pytest.mark.parametrize("fails", ["rows", "writer"])
def test_a_failure_on_either_thread_leaves_no_file(here, fails):
    def parts():
        for number in range(200):
            assert threading.current_thread() is threading.main_thread()
            if number == 50 and fails == "rows":
                raise ws.DataError("no form")
            yield pa.record_batch({"a": [b"bytes" if number == 9 and fails == "writer" else "x"]})

    with pytest.raises(ws.DataError, match="no form"):
        write_batches(parts(), "a.jsonl", threads=2)
    assert os.listdir() == []
    assert "wordspan_" not in str(threading.enumerate())


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize("name", ["text", "a\nb\tc"])
def test_our_tsv_is_standard(tmp_path, monkeypatch, kernels, name):
    monkeypatch.setattr("wordspan.io.csv.writer.has_kernels", lambda: kernels)
    rows = ws.Dataset.from_columns({"id": ["1", "2", "3"], name: ["w", "x\ny\tz", "x\r\n\t"]})
    rows.write(tmp_path / "a.tsv")
    assert pd.read_csv(tmp_path / "a.tsv", sep="\t", dtype=str).to_dict("records") == list(rows)
    assert list(ws.Dataset.from_files(tmp_path / "a.tsv", quote='"')) == list(rows)


def test_steps_see_values_and_the_rest_of_the_json_stays(tmp_path):
    lines = ['{"n":1,"meta":{"a":1}}', '{"n":0,"meta":{"a":2}}', '{"n":0.5,"meta":{"b":0.5}}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    more = ws.Dataset.from_columns({"n": [7], "meta": [{"c": [1]}]})
    rows = ws.Dataset.from_files(tmp_path / "a.jsonl").filter(lambda n: n > 0, "n").concat(more)
    rows = rows.shuffle(10, seed=0).map(lambda meta: meta.get("a") == 1, "meta", "is_one")
    rows.write(tmp_path / "b.jsonl")
    assert sorted((tmp_path / "b.jsonl").read_text().splitlines()) == [
        '{"n":0.5,"meta":{"b":0.5},"is_one":false}',
        '{"n":1,"meta":{"a":1},"is_one":true}',
        '{"n":7,"meta":{"c":[1]},"is_one":false}',
    ]
