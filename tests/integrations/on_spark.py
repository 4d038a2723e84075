"""Checks that need a running Spark. ``test_spark.py`` runs this file in a network namespace."""

from datetime import datetime
from pathlib import Path

import pytest
from pyspark.sql import DataFrame, SparkSession

import wordspan as ws
from pages import check_page
from support import ROOT

ROWS = ["", None, "我爱云原生数据库", "a b"]


def cells(frame, *names):
    return [tuple(row[name] for name in names) for row in frame.collect()]


def check_words_and_vocabulary_travel(data):
    path = Path("words.txt")
    path.write_text("云原生数据库 100000\n")
    lookup = ws.Lookup(ws.Vocab.from_list(["<unk>", "云原生数据库", "a"]), unknown_token="<unk>")
    pipeline = ws.Compose([ws.JiebaTokenizer(user_dict=path), lookup])
    path.unlink()
    mapped = ws.map_columns(data, pipeline, "the.text", "ids")
    assert isinstance(mapped, DataFrame)
    assert mapped.dtypes == [("n", "int"), ("the.text", "string"), ("ids", "array<int>")]
    assert cells(mapped, "n", "ids") == [(0, []), (1, None), (2, [0, 0, 1]), (3, [2, 0, 0])]


def check_offsets(data):
    names = ["the.text", "starts", "ends"]
    mapped = ws.map_columns(data, ws.simple_space_split.with_offsets(), "the.text", names)
    assert [type_ for _, type_ in mapped.dtypes[1:]] == ["array<string>", *["array<bigint>"] * 2]
    assert cells(mapped, *names) == [
        ([], [], []),
        (None, None, None),
        ([ROWS[2]], [0], [8]),
        (["a", "b"], [0, 2], [1, 3]),
    ]


def check_unsigned_integers(spark):
    data = spark.createDataFrame([("255",), (None,)], "text string")
    mapped = ws.map_columns(data, ws.ToNumber("uint8"), "text")
    assert mapped.dtypes == [("text", "smallint")]
    assert cells(mapped, "text") == [(255,), (None,)]


def check_time_stamps(spark):
    data = spark.createDataFrame([("a b", datetime(2024, 1, 2))], "text string, created timestamp")
    mapped = ws.map_columns(data, ws.simple_space_split, "text")
    assert cells(mapped, "text", "created") == [(["a", "b"], datetime(2024, 1, 2))]


def check_plain_functions(data):
    mapped = ws.map_columns(data, lambda text: list(map(len, text.split())), "the.text", "sizes")
    assert mapped.dtypes[-1] == ("sizes", "array<bigint>")
    assert cells(mapped, "sizes") == [([],), (None,), ([8],), ([1, 1],)]
    mapped = ws.map_columns(data, lambda text: [], "the.text", "nothing")
    assert mapped.dtypes[-1] == ("nothing", "array<string>")


def check_repeated_names(spark):
    left = spark.createDataFrame([(1, "x", "a b")], "id int, tag string, text string")
    right = spark.createDataFrame([(1, "y", "z")], "id int, tag string, last string")
    joined = left.join(right, left.id == right.id)
    mapped = ws.map_columns(joined, ws.simple_space_split, "text", "tokens")
    assert mapped.columns == [*joined.columns, "tokens"]
    assert list(map(tuple, mapped.collect())) == [(1, "x", "a b", 1, "y", "z", ["a", "b"])]
    mapped = ws.map_columns(joined, str.upper, "last")
    assert list(map(tuple, mapped.collect())) == [(1, "x", "a b", 1, "y", "Z")]
    with pytest.raises(ws.ColumnError, match="2 columns are named 'tag'"):
        ws.map_columns(joined, ws.simple_space_split, "tag")


def check_nothing_runs_early(data):
    failing = data.selectExpr("cast(raise_error('read too early') as string) as text")
    assert ws.map_columns(failing, ws.simple_space_split, "text").dtypes == [
        ("text", "array<string>")
    ]
    with pytest.raises(ws.ColumnError, match="txet"):
        ws.map_columns(failing, ws.simple_space_split, "txet")


if __name__ == "__main__":
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    # Batches of one row: an empty row or a null then shows no type.
    with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 1).getOrCreate() as spark:
        data = spark.createDataFrame(list(enumerate(ROWS)), "n int, `the.text` string")
        check_words_and_vocabulary_travel(data)
        check_offsets(data)
        check_unsigned_integers(spark)
        check_time_stamps(spark)
        check_plain_functions(data)
        check_repeated_names(spark)
        check_nothing_runs_early(data)
        check_page(ROOT / "docs" / "libraries" / "spark.md")
