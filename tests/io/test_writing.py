import errno
import io
import json
import os

import pyarrow as pa
import pytest

from support import write_batches
from wordspan.core.errors import ColumnError, DataError, FileError, OptionError, WordspanWarning
from wordspan.io.options import TABLE_FORMATS, ReadOptions
from wordspan.io.reading import read_batches
from wordspan.io.schema import schemas
from wordspan.io.schema.schemas import concat, settle
from wordspan.io.text.writer import format_lines

TEXTS = ["", "我, 你", 'a "b"\r\nc', "a\rb", "x;y\tz", " ", "007", "\0", ""]


def batch(**columns):
    return pa.record_batch(columns)


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv.gz", "jsonl.zst", "json.xz", "parquet", "arrow.bz2"]
)
def test_round_trip(load, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    tokens = [[], *([text, "b"] for text in TEXTS[1:])]
    batches = [batch(text=TEXTS[:1], tokens=tokens[:1]), batch(text=TEXTS[1:], tokens=tokens[1:])]
    assert write_batches(batches, path) == len(TEXTS)
    types = {"tokens": "list<string>"} if "sv" in suffix else None
    assert load(path, types=types) == {"text": TEXTS, "tokens": tokens}
    for table in ({"a;b": TEXTS}, {"a": TEXTS, "b": TEXTS}):
        write_batches([batch(**table)], path)
        assert load(path) == table
    assert write_batches([], path) == 0
    assert load(path) == {}


@pytest.mark.parametrize(
    ("column", "lines"),
    [
        (pa.array([["x"], ["a", "b\r\n"], [], None, ["我"]])[1:], "a|b\\r\\n\n\n\n我\n"),
        (pa.array([[1, 2], [3]]), "1|2\n3\n"),
        (pa.array(["a\nb", None], pa.string_view()), "a\\nb\n\n"),
        (pa.array([[], None]), "\n\n"),
        (pa.array([None]), "\n"),
        (pa.array([], pa.string()), ""),
    ],
)
def test_format_lines(column, lines):
    assert bytes(format_lines(column, "|")) == lines.encode()


def test_wrong_calls(tmp_path):
    with pytest.raises(OptionError, match="names no format"):
        write_batches([], tmp_path / "a.out")
    with pytest.raises(OptionError, match="not written"):
        write_batches([], tmp_path / "a.xlsx")
    with pytest.raises(ColumnError, match="'a', 'b'"):
        write_batches([batch(a=[1], b=[2])], tmp_path / "a.txt")
    with pytest.raises(FileError, match="does not exist"):
        write_batches([], tmp_path / "no" / "a.txt")
    assert not os.listdir(tmp_path)


def test_json_is_valid_and_readable():
    stream = io.BytesIO()
    with pytest.warns(WordspanWarning, match="NaN"):
        write_batches([batch(t=["我"], x=[float("nan")])], stream, "json")
    assert json.loads(stream.getvalue()) == [{"t": "我", "x": None}]
    assert "我".encode() in stream.getvalue()


def test_formulas(load, tmp_path):
    path, cells = tmp_path / "a.csv", ["-1.5", "=1+1", "@a"]
    write_batches([batch(t=cells)], path, escape_formulas=False)
    assert load(path) == {"t": cells}
    with pytest.warns(WordspanWarning, match="before 2 cells"):
        write_batches([batch(t=cells)], path)
    assert load(path) == {"t": ["-1.5", "'=1+1", "'@a"]}


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_failure_keeps_the_old_file(tmp_path, monkeypatch, format):
    def failing():
        yield batch(t=["a"])
        raise KeyboardInterrupt

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_batches(failing(), path, format)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(FileError, match="No space left"):
        write_batches([batch(t=["a"])], path, format)
    assert (os.listdir(tmp_path), path.read_text()) == (["a"], "old")


@pytest.mark.posix
@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_closed_pipe(format):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb", buffering=0) as stream, pytest.raises(BrokenPipeError):
        write_batches([batch(t=["a"])], stream, format)


@pytest.mark.posix
def test_writing_over_the_input_through_a_link(tmp_path):
    target, link = tmp_path / "a.txt", tmp_path / "link.txt"
    target.write_bytes(b"a\r\nb")
    target.chmod(0o640)
    link.symlink_to(target)
    write_batches(read_batches(link, ReadOptions()), link)
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"a\nb\n", 0o640)


@pytest.mark.posix
def test_a_named_pipe_is_written_directly(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_batches([batch(t=["a"])], pipe, "text")
        assert reader.read() == b"a\n"


def test_settle_waits_for_types_and_aligns_names():
    settled = list(settle([batch(a=[None], b=[[]]), batch(b=[[1]], a=["x"]), batch(b=[[2.0]])]))
    table = pa.Table.from_batches(settled)
    assert table.to_pydict() == {"a": [None, "x", None], "b": [[], [1], [2]]}


def test_settle_waits_only_so_long(monkeypatch):
    monkeypatch.setattr(schemas, "_HELD_BATCHES", 2)
    source = iter([batch(a=[[]])] * 5)
    assert next(settle(source)).schema.types == [pa.list_(pa.string())]
    assert len(list(source)) == 3


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ({"a": [1]}, {"a": [1.5]}),
        ({"a": [1]}, {"a": ["1"]}),
        ({"b": [1]}, {"a": [1]}),
        ({"a": [{"x": 1}]}, {"a": [{"x": 1, "y": 2}]}),
    ],
)
def test_settle_refuses_to_lose_a_value(first, later):
    with pytest.raises(DataError, match=r"Column 'a'.*types="):
        list(settle([batch(**first), batch(**later)]))


def test_concat_widens():
    table = concat([batch(a=[1], s=[{"x": 1}]), batch(a=[1.5], s=[{"y": "b"}])])
    assert table.to_pydict() == {"a": [1, 1.5], "s": [{"x": 1, "y": None}, {"x": None, "y": "b"}]}
