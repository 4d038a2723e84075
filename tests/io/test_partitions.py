"""Results and errors depend neither on the threads nor on the size of partitions."""

import gzip
import os
import pickle
import threading
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from support import python
from wordspan.core import executor
from wordspan.dataset.node import Run
from wordspan.io import streams
from wordspan.io.tasks import PartitionSize

SPLIT = ws.simple_space_split
TEXTS = st.lists(
    st.text('ab "，,\n\r\t好', max_size=12).map("x{}x".format), min_size=1, max_size=12
)


@pytest.fixture(autouse=True)
def _small_partitions(monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "BATCH_BYTES", 64)
    monkeypatch.chdir(tmp_path)


def in_other_processes(function, tasks):
    """As Ray does it: all tasks are listed first, and travel as pickles."""
    for task in pickle.loads(pickle.dumps(list(tasks))):
        assert not any(partition.holds_data for partition in task.partitions)
        yield from function(task)


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl", "json", "parquet", "arrow", "csv.gz"])
@settings(max_examples=settings().max_examples // 4)
@given(TEXTS, st.sampled_from([1, 7, 40, 2**20]), st.sampled_from([1, 3]))
def test_any_partitions_give_the_same_rows(suffix, texts, size, threads):
    texts = [" ".join(text.split()) for text in texts] if suffix == "txt" else texts
    source, expected = f"a.{suffix}", [{"text": text.split()} for text in texts]
    ws.Dataset.from_columns({"text": texts}).write(source)
    if suffix == "parquet":
        pq.write_table(pq.read_table(source), source, row_group_size=2)
    with mock.patch.object(streams, "BATCH_BYTES", size):
        rows = ws.Dataset.from_files(source).map(SPLIT, threads=threads)
        assert list(rows) == expected
        assert rows.write("b.jsonl") == rows.write("parts/") == len(texts)
        portable = rows._node.pipeline(Run()).results(
            PartitionSize(size, 2**62, True), None, in_other_processes
        )
        assert [row for batch in portable for row in batch.to_pylist()] == expected
    assert (
        list(ws.Dataset.from_files("b.jsonl")) == list(ws.Dataset.from_files("parts")) == expected
    )


LINES = {"txt": (b"", b"a b\n", b"\xff\n"), "jsonl": (b"", b'{"text":"a b"}\n', b"{\n")}
LINES["csv"] = b"text\n", b'"a\nb"\n', b'"a"b\n'


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("suffix", LINES)
def test_errors_and_warnings_name_the_files_own_line(suffix, pack, threads):
    head, good, bad = LINES[suffix]
    before = head + good * 300
    Path(f"a.{suffix}").write_bytes(pack(before))
    Path(f"b.{suffix}").write_bytes(pack(before + bad + good * 100 + bad))
    first = before.count(b"\n") + 1
    second = first + 1 + 100 * good.count(b"\n")
    for finish in ws.Dataset.to_arrow, partial(ws.Dataset.write, path="out/"):
        with (
            mock.patch("wordspan.io.decoding.HEAD_BYTES", 32),
            mock.patch("wordspan.io.json.reader.HEAD_BYTES", 32),
        ):
            with pytest.raises(ws.DataError, match=rf"b\.{suffix}, line {first}:"):
                finish(ws.Dataset.from_files(f"?.{suffix}").map(SPLIT, threads=threads))
            with warnings.catch_warnings(record=True, action="always") as seen:
                finish(
                    ws.Dataset.from_files(f"?.{suffix}", errors="skip").map(SPLIT, threads=threads)
                )
        assert [str(w.message) for w in seen] == [
            f"b.{suffix}: skipped 2 bad rows, at lines {first}, {second}."
        ]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_steps_error_names_its_row(threads):
    Path("a.txt").write_text("a a\n" * 500 + "a b\n" + "c\n" * 500)
    words = ws.Dataset.from_files("a.txt").map(SPLIT, threads=threads).explode("text")
    with pytest.raises(ws.UnknownTokenError, match=r"row 1001: .*'b'"):
        words.map(ws.Lookup(ws.Vocab.from_list(["a"]))).write("b.jsonl")


def test_python_functions_stay_on_the_callers_thread():
    Path("a.txt").write_text("a b\n" * 500)
    rows = ws.Dataset.from_files("a.txt").map(SPLIT, threads=3).map(lambda _: threading.get_ident())
    rows.write("out/")
    assert {row["text"] for row in ws.Dataset.from_files("out")} == {threading.get_ident()}


@pytest.mark.posix
def test_a_file_that_is_replaced_while_it_is_read():
    Path("a.txt").write_text("old\n" * 500)
    rows = iter(ws.Dataset.from_files("a.txt"))
    next(rows)
    Path("b.txt").write_text("new\n" * 500)
    os.replace("b.txt", "a.txt")
    with pytest.raises(ws.DataError, match="was replaced"):
        list(rows)


def test_a_task_holds_a_bounded_amount(monkeypatch):
    monkeypatch.setattr(executor, "TASK_BYTES", 10)
    made = []

    def many(task):
        for number in range(100):
            made.append(number)
            yield task, number

    results = executor.ordered_flat_map(many, range(50), 2, lambda _: 1)
    assert next(results) == (0, 0)
    assert len(made) <= 50
    assert list(results) == [(task, number) for task in range(50) for number in range(100)][1:]


def test_the_first_error_in_order_is_raised():
    def items():
        yield from (1, 0, 1)
        raise KeyError

    with pytest.raises(ZeroDivisionError):
        list(executor.ordered_map(lambda n: 1 / n, items(), 3))


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"])
def test_the_environment_limits_the_threads(variable):
    code = "from wordspan.core.executor import *; print(thread_count(None), thread_count(5))"
    assert python("-c", code, env={variable: "1"}).stdout == "1 5\n"
