"""Folders, archives, and what paths say."""

import gzip
import io
import os
import pickle
import sys
import tarfile
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordspan as ws
from support import bytes_reported
from wordspan.dataset.from_files import Files
from wordspan.io.listing import expand_paths
from wordspan.io.options import ReadOptions


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(paths, **options):
    return [tuple(row.values()) for row in ws.Dataset.from_files(paths, **options)]


def packed(name, files):
    buffer = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in files.items():
                archive.writestr(member, content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:" + name.partition("tar")[2][1:]) as archive:
            for member, content in files.items():
                info = tarfile.TarInfo(member)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture(params=["c", "c.zip", "c.tar", "c.tar.gz"])
def corpus(request, save):
    def corpus(files):
        if request.param == "c":
            for name, content in files.items():
                save(f"c/{name}", content)
        else:
            save(request.param, packed(request.param, files))
        return request.param

    return corpus


def test_an_archive_is_a_folder(corpus):
    parquet = io.BytesIO()
    pq.write_table(pa.table({"text": ["p"]}), parquet)
    files = {"z.csv.gz": gzip.compress(b"text\nz\n"), "b/p.parquet": parquet.getvalue()}
    files |= {"a.txt": b"a\n", "__MACOSX/._a.txt": b"\0", "in.zip": packed(".zip", {"i": b"i"})}
    name = corpus(files)
    places = {"a": "a.txt", "p": "b/p.parquet", "i": "in.zip/i", "z": "z.csv.gz"}
    assert rows(name, path_column="file") == [(t, f"{name}/{at}") for t, at in places.items()]
    assert bytes_reported(name) == sum(map(os.path.getsize, expand_paths(name)))


def test_an_archive_on_standard_input(monkeypatch):
    content = packed("tar.gz", {"../../a.txt": b"a\n"})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert rows("-") == [("a",)]
    assert os.listdir() == []


def test_all_of_a_tar_is_read_or_reported(save):
    content = packed("tar", {"a.txt": b"a\n", "b.txt": b"b\n"})
    for bad in (
        content.replace(b"b.txt", b"x.txt"),
        content[:1024],
        content + b"more",
        content * 2,
    ):
        with pytest.raises(ws.DataError, match="archive is damaged"):
            rows(save("a.tar", bad))
    with tarfile.open(save("a.tar", content), "a") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "a.txt"
        archive.addfile(link)
    assert rows("a.tar") == [("a",), ("b",), ("a",)]
    with tarfile.open("a.tar", "a") as archive:
        archive.addfile(tarfile.TarInfo("b.txt"))
    with pytest.raises(ws.DataError, match=r"b\.txt more than once"):
        rows("a.tar")


def test_prose_is_set_aside_only_beside_data_of_another_kind(corpus):
    assert rows(corpus({"cats.txt": b"a", "copyright.txt": b"b"})) == [("a",), ("b",)]
    with pytest.raises(ws.DataError, match=r"c\.pdf is not text but a PDF"):
        rows(corpus({"cats.txt": b"a", "c.pdf": b"%PDF-1.4\n1 0 obj\n"}))


def test_side_files_are_left_out(corpus):
    side = ["dataset_dict.json", "t/dataset_info.json", "t/state.json", "README.md", "LICENSE"]
    name = corpus({"t/license_plates.txt": b"a\n"} | dict.fromkeys(side, b"{}"))
    with pytest.warns(ws.WordspanWarning, match="5 side files.*README.md") as notices:
        assert rows(name) == [("a",)]
    assert len(notices) == 1


def test_side_files_that_are_all_there_is(corpus):
    assert rows(corpus({"a/README.md": b"a", "b/README.md": b"b"})) == [("a",), ("b",)]


def test_side_files_that_are_named(save):
    save("c/README.md", "r"), save("c/a.txt", "a")
    assert rows(["c", "c/README.md"]) == [("a",), ("r",)]
    assert rows("c/*.md") == [("r",)]
    save("j/state.json", '["s"]'), save("j/city.json", '["c"]')
    assert rows("j") == [("c",), ("s",)]


def test_partitions(corpus):
    null = "__HIVE_DEFAULT_PARTITION__"
    name = corpus({"k=a%2Fb/n=1/0.txt": b"x", f"k={null}/n=2/0.txt": b"y", "z.txt": b"z"})
    expected = [("y", None, "2"), ("x", "a/b", "1"), ("z", None, None)]
    assert rows(name) == expected
    assert rows(name, columns=["n", "text"], types={"n": "int8"}) == [
        (2, "y"),
        (1, "x"),
        (None, "z"),
    ]
    assert rows(name, columns=["n", "k"])[1] == ("1", "a/b")
    assert rows(name, partitions=False) == rows(name, columns=["text"]) == [("y",), ("x",), ("z",)]


def test_partitions_as_pandas_and_polars_write_them():
    columns = {"text": ["a", "b"], "label": [0, 1]}
    pd.DataFrame(columns).to_parquet("pandas", partition_cols=["label"])
    pl.DataFrame(columns).write_parquet("polars", partition_by="label")
    assert rows("pandas") == [("a", "0"), ("b", "1")]
    assert rows("polars") == [("a", 0), ("b", 1)]


def test_folders_above_the_path_given(save):
    save("run=1/data/k=a/0.txt", "x")
    for path in ("run=1/data/", "run=1/data/*/*", "run=1/data/k=a", "run=1/data/k=a/0.txt"):
        assert rows(path) == [("x", "a")]


def test_name_clashes(save):
    save("b/k=1/k=2/0.txt", "x"), save("c/k=1/0.txt", "x")
    for path, options in [
        ("b", {"partitions": True}),
        ("c", {"partitions": True, "path_column": "k"}),
        ("c/k=1", {"path_column": "text"}),
        ("c/k=1", {"path_column": "text", "columns": ["text"]}),
    ]:
        with pytest.raises(ws.ColumnError):
            rows(path, **options)


def test_each_file_alone_gives_the_same(save, monkeypatch):
    save("c/k=a/0.txt", "x"), save("c/z.txt", "z"), save("c/README", "r")
    options = ReadOptions(path_column="file")
    with pytest.warns(ws.WordspanWarning) as notices:
        parts = pickle.loads(pickle.dumps(Files(expand_paths("c"), options).each()))
    assert len(notices) == 1
    monkeypatch.chdir("c")
    assert [list(ws.Dataset(part)) for part in parts] == [
        [{"text": "x", "k": "a", "file": "c/k=a/0.txt"}],
        [{"text": "z", "k": None, "file": "c/z.txt"}],
    ]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"delimiter": "\t"}, "format='tsv'"),
        ({"quote": None}, "format='csv'"),
        ({"sheet": 0}, "format='xlsx'"),
    ],
)
def test_an_option_for_another_format(save, options, advice):
    with pytest.raises(ws.OptionError, match=f"is read as text.*{advice}"):
        rows(save("dev.txt", "a\tb"), **options)


def test_an_option_that_one_file_uses(corpus):
    assert rows(corpus({"a.txt": b"a", "b.csv": b"text\nb"}), delimiter=";") == [("a",), ("b",)]


def test_keeps_json_is_no_part_of_a_saved_state(save):
    paths = [save("a.txt", "a")]
    assert (
        Files(paths, ReadOptions(keeps_json=True)).describe()
        == Files(paths, ReadOptions()).describe()
    )
