"""``write("folder/")``, its manifest, and what a failed write leaves."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wordspan as ws
from support import ROOT
from wordspan.core import table_cache
from wordspan.io import atomic, streams

ROWS = [{"id": n, "text": f"row {n}"} for n in range(100)]


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "BATCH_BYTES", 100)
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))


def read(path):
    return list(ws.Dataset.from_files(path))


@pytest.mark.parametrize("format", ["parquet", "arrow", "jsonl", "json", "csv", "tsv"])
def test_parts_are_read_back_in_order(format):
    assert ws.Dataset.from_files("in.jsonl").write("out/", format) == 100
    manifest = json.loads(Path("out/_manifest.json").read_text())
    assert sorted(os.listdir("out")) == ["_manifest.json", *manifest["parts"]]
    assert list(manifest["parts"])[:2] == [f"part-0000{n}.{format}" for n in (0, 1)]
    assert sum(part["rows"] for part in manifest["parts"].values()) == 100
    assert (list(manifest["inputs"]), manifest["complete"]) == (["in.jsonl"], True)
    assert list(ws.Dataset.from_files("out", types={"id": "int64"})) == ROWS


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_all_parts_have_one_schema(format, monkeypatch):
    with open("in.jsonl", "a") as file:
        file.write('{"id":0.5,"text":"a"}\n' * 60_000 + '{"id":1,"text":"b","late":"c"}\n')
    monkeypatch.setattr(streams, "BATCH_BYTES", 2**16)
    ws.Dataset.from_files("in.jsonl").write("out/", format)
    table = (
        pd.read_parquet("out")
        if format == "parquet"
        else pl.read_csv("out/*.csv", infer_schema=False)
    )
    assert (list(table["late"])[-1], len(table)) == ("c", 60_101)


def test_a_folder_is_replaced_whole_or_not_at_all():
    rows = ws.Dataset.from_files("in.jsonl")
    rows.write("out/")
    with pytest.raises(ZeroDivisionError):
        rows.map(lambda n: 1 // (n - 90), "id").write("out/")
    assert read("out") == ROWS
    ws.Dataset.from_files("out").take(2).write("out/", "jsonl")
    assert (read("out"), len(os.listdir("out"))) == (ROWS[:2], 2)


def test_other_parts_and_earlier_outputs_are_not_mixed_in():
    Path("spark").mkdir()
    Path("spark/part-00007.parquet").touch()
    with pytest.raises(ws.FileError, match=r"part-00007\.parquet, which no manifest lists"):
        ws.Dataset.from_files("in.jsonl").write("spark/")
    Path("d").mkdir()
    shutil.copy("in.jsonl", "d")
    for output in "d/out/", "d/out.jsonl":
        ws.Dataset.from_files("d").write(output)
        with pytest.raises(ws.OptionError, match="found among the inputs"):
            ws.Dataset.from_files("d").write(output)


def test_a_folder_that_is_not_whole_is_refused():
    ws.Dataset.from_files("in.jsonl").write("out/")
    os.remove("out/part-00001.parquet")
    with pytest.raises(ws.DataError, match=r"lacks part-00001\.parquet"):
        read("out")


def test_the_stored_manifest_of_version_1():
    shutil.copytree(ROOT / "tests" / "stored" / "folder-1", "out")
    assert read("out") == [{"2024": "7", "text": "a\tb\nc"}]
    path = Path("out/_manifest.json")
    content = json.loads(path.read_text())
    for change, fault in [
        ({"version": 2}, "Upgrade"),
        ({"complete": False}, "unfinished"),
        ({"parts": 1}, "damaged"),
    ]:
        path.write_text(json.dumps(content | change))
        with pytest.raises(ws.DataError, match=fault):
            read("out")


def test_the_type_of_numbers():
    ids = ws.Dataset.from_columns({"ids": [[1, 2], [3, 70_000]]})
    ids.take(1).write("a.npy", dtype="uint16")
    assert (np.load("a.npy").dtype, np.load("a.npy").tolist()) == (np.uint16, [[1, 2]])
    ids.write("out/", "bin", dtype=np.uint32)
    assert np.fromfile("out/part-00000.bin", "<u4").tolist() == [1, 2, 3, 70_000]
    with pytest.raises(ws.DataError, match=r"row 1: .*70000, which does not fit uint16"):
        ids.write("a.bin", dtype="uint16")
    for values in [[-1]], [[0.5]]:
        with pytest.raises(ws.DataError, match="does not fit uint64"):
            ws.Dataset.from_columns({"ids": values}).write("a.bin", dtype="uint64")
    for path, dtype in ("a.bin", "text"), ("a.csv", "uint8"):
        with pytest.raises(ws.OptionError, match="dtype"):
            ids.write(path, dtype=dtype)


@pytest.mark.posix
@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
def test_what_a_killed_run_left_is_removed(output):
    code = (
        "import os, sys, wordspan as ws;"
        "ws.Dataset.from_files('in.jsonl')"
        ".map(lambda _: os.kill(os.getpid(), 9), 'id').write(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", code, output]).returncode == -signal.SIGKILL
    assert list(Path().rglob(".*"))
    ws.Dataset.from_files("in.jsonl").write(output)
    assert (list(Path().rglob(".*")), read(output)) == ([], ROWS)


def test_a_running_writers_file_is_no_leftover():
    with atomic.atomic_write("a.txt") as first:
        first.write(b"first")
        with atomic.atomic_write("a.txt") as second:
            second.write(b"second")
    assert Path("a.txt").read_text() == "first"


def test_a_mount_without_fsync_chmod_or_rename(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    Path("a.jsonl").touch()
    for name in "fsync", "chmod":
        monkeypatch.setattr(os, name, unsupported)
    ws.Dataset.from_files("in.jsonl").write("a.jsonl")
    assert read("a.jsonl") == ROWS
    monkeypatch.setattr(os, "replace", unsupported)
    with pytest.raises(ws.FileError, match=r"kept as .*\.b\.jsonl\.0\.tmp"):
        ws.Dataset.from_files("in.jsonl").write("b.jsonl")
    assert Path(".b.jsonl.0.tmp").read_bytes() == Path("a.jsonl").read_bytes()


def test_a_published_table_is_never_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr(table_cache, "cache_folder", lambda: str(tmp_path / "cache"))
    published = []

    def slow_build():
        table_cache.cached("table", [b"a"], lambda: [b"content"])  # another machine is quicker
        published.append(next(Path("cache").iterdir()).stat().st_ino)
        return [b"content"]

    table_cache.cached("table", [b"a"], slow_build)
    assert [path.stat().st_ino for path in Path("cache").iterdir()] == published
