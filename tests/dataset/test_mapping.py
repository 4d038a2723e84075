import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordspan as ws
from support import SAMPLES, shared

SPACE = ws.SimpleSpaceSplit()
REVIEWS = ws.Dataset.from_columns({"label": [1, 0], "review": ["a b", None]})


def test_outputs_replace_or_add():
    assert list(REVIEWS.map(SPACE, "review")) == [
        {"label": 1, "review": ["a", "b"]},
        {"label": 0, "review": None},
    ]
    rows = REVIEWS.map(SPACE.with_offsets(), "review", ["tokens", "starts", "ends"])
    expected = {"label": 1, "review": "a b", "tokens": ["a", "b"], "starts": [0, 2], "ends": [1, 3]}
    assert next(iter(rows)) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SPACE, "reveiw"), "'label', 'review'. Did you mean 'review'"),
        ((SPACE,), "input_columns"),
        ((SPACE, "review", "label"), "already a column 'label'"),
        ((SPACE.with_offsets(), "review"), "gives 3 column"),
    ],
)
def test_wrong_columns(arguments, message):
    with pytest.raises(ws.ColumnError, match=message):
        REVIEWS.map(*arguments).to_arrow()


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_from_columns(frame):
    rows = ws.Dataset.from_columns(frame({"text": ["a b", None], "n": np.arange(2)}))
    assert list(rows.map(SPACE, "text")) == [{"text": ["a", "b"], "n": 0}, {"text": None, "n": 1}]


def test_from_columns_keeps_shapes_and_refuses_what_it_cannot_hold():
    table = ws.Dataset.from_columns({"x": np.ones((2, 1, 3), np.int8), "t": ["a", np.nan]})
    assert list(table)[1] == {"x": [[1, 1, 1]], "t": None}
    with pytest.raises(ws.DataError, match="lengths"):
        ws.Dataset.from_columns({"a": [1], "b": []})
    with pytest.raises(ws.DataError, match="column 'text', row 1"):
        ws.Dataset.from_columns({"text": ["a", "好\ud83d天气"]})


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_file_keeps_its_order(tmp_path, threads):
    lines = [f"line {n} " + "x" * 100 for n in range(50_000)]
    (tmp_path / "in.txt").write_text("\n".join(lines))
    rows = ws.Dataset.from_files(tmp_path / "in.txt").map(SPACE, threads=threads)
    assert rows.to_arrow()["text"].to_pylist() == list(map(str.split, lines))
    with pytest.raises(ZeroDivisionError, match="row 49999"):
        rows.map(lambda tokens: 1 // (int(tokens[1]) - 49_999)).to_arrow()


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "jsonl"])
def test_write_and_read_back(tmp_path, suffix):
    rows = ws.Dataset.from_files(SAMPLES / "reviews.csv").map(ws.JiebaTokenizer(), "review", "t")
    assert rows.write(tmp_path / f"out.{suffix}") == 20
    assert list(ws.Dataset.from_files(tmp_path / f"out.{suffix}")) == list(rows)


def test_no_rows_still_have_types():
    table = ws.Dataset.from_columns({"text": []}).map(SPACE).to_arrow()
    assert (len(table), table.schema.types) == (0, [pa.list_(pa.string())])


def test_a_first_batch_of_empty_rows(tmp_path):
    rows = ws.Dataset.from_columns({"text": pa.chunked_array([["", ""], ["a b"]])}).map(str.split)
    rows.write(tmp_path / "out.parquet")
    for table in (rows.to_arrow(), ws.Dataset.from_files(tmp_path / "out.parquet").to_arrow()):
        assert table["text"].to_pylist() == [[], [], ["a", "b"]]


def test_real_reviews():
    rows = ws.Dataset.from_files(shared("userfiles/takeaway_reviews.csv"))
    rows = list(rows.map(ws.JiebaTokenizer(), "review", "tokens"))
    assert len(rows) == 11_987
    assert all("".join(row["tokens"]) == row["review"] for row in rows)
