"""Transforms inside the queries of Polars and DuckDB."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordspan as ws
from chat_templates import model_text, unmarked
from every_transform import MATCHER, MODEL, VOCAB

SPLIT, TEXTS = ws.simple_space_split, ["the a 1", None, "", "我 the"]
IDS = ws.Compose([SPLIT, ws.Lookup(VOCAB, "[UNK]")])


class Lengths(ws.Transform):
    def apply(self, text):
        return [len(word) for word in text.split()]


CASES = pytest.mark.parametrize(
    ("transform", "fields"),
    [
        (SPLIT, None),
        (ws.Lowercase(), None),
        (IDS, None),
        (Lengths(), None),
        (IDS.with_offsets(), "ids starts ends"),
        (MATCHER.with_tags(), "tokens tags"),
        (MATCHER.with_tags().with_offsets(), "tokens tags starts ends"),
        (ws.ModelInputs(MODEL), "input_ids token_type_ids attention_mask"),
    ],
)


def expected(transform, fields):
    rows = [None if text is None else transform(text) for text in TEXTS]
    return [row and dict(zip(fields.split(), row, strict=True)) for row in rows] if fields else rows


@CASES
@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_polars(transform, fields, engine):
    query = pl.LazyFrame({"text": TEXTS}).select(transform(pl.col("text")))
    found = query.collect(engine=engine)
    assert found["text"].to_list() == expected(transform, fields)
    assert found.schema == query.collect_schema() == query.head(0).collect().schema


def test_polars_filters_groups_and_chains():
    frame = pl.DataFrame({"text": TEXTS, "label": [0, 0, 1, 1]})
    tokens = SPLIT(pl.col("text"))
    assert frame.filter(tokens.list.len() > 2).rows() == [("the a 1", 0)]
    totals = frame.lazy().group_by("label").agg(tokens.list.len().sum()).sort("label").collect()
    assert totals.rows() == [(0, 3), (1, 2)]
    ids = frame.select(ws.Truncate(1)(ws.Lookup(VOCAB)(ws.StopWords(["1"])(tokens))))["text"]
    assert (ids.dtype, ids[0].to_list()) == (pl.List(pl.Int32), [VOCAB["the"]])
    pairs = frame.select(ws.ModelInputs(MODEL)(pl.col("text"), "a").struct.field("input_ids"))
    assert pairs.to_series()[0].to_list() == ws.ModelInputs(MODEL)(TEXTS[0], "a")[0]


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        connection.from_arrow(pa.table({"text": TEXTS})).create("rows")
        yield connection


@CASES
def test_duckdb(connection, transform, fields):
    ws.register_duckdb(connection, "f", len)
    ws.register_duckdb(connection, "f", transform)
    assert connection.sql("select f(text) from rows").fetchall() == [
        (row,) for row in expected(transform, fields)
    ]
    assert connection.sql("select f(null)").fetchall() == [(None,)]


def test_duckdb_takes_lists_and_chats(connection):
    chat = ws.ChatInputs(ws.HuggingFaceTokenizer(model_text()), template=unmarked("plain"))
    for name, transform in {"words": SPLIT, "ids": ws.Lookup(VOCAB, "[UNK]"), "chat": chat}.items():
        ws.register_duckdb(connection, name, transform)
    query = connection.sql("select ids(words(text)) from rows")
    assert (str(query.types[0]), query.fetchall()[0]) == ("INTEGER[]", (IDS(TEXTS[0]),))
    labels = connection.sql(
        "select chat([{'role': 'assistant', 'content': 'a'}]).labels"
    ).fetchall()[0]
    assert labels == (chat([{"role": "assistant", "content": "a"}])[1],)


def test_a_relation_keeps_its_other_columns_and_its_connection(connection):
    others = """2**100 as f, 170141183460469231731687303715884105727::hugeint as "a""; --",
        '01:02:03+05'::timetz as t, 'a'::enum('a', 'b') as e, '{"a": 1}'::json as j"""
    relation = connection.sql(f"select text, {others} from rows")
    mapped = ws.map_columns(relation, ws.Lowercase(), "text", "tokens")
    mapped = ws.map_columns(mapped, SPLIT, "text", "tokens")
    assert (mapped.columns, mapped.types[:-1]) == ([*relation.columns, "tokens"], relation.types)
    for _ in range(2):
        assert [row[:-1] for row in mapped.fetchall()] == relation.fetchall()
    joined = connection.sql("select sum(len(tokens)) from mapped join rows using (text)")
    assert joined.fetchall() == [(5,)]
    assert connection.sql("show tables").fetchall() == [("rows",)]


@pytest.mark.parametrize(
    "kind", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, ws.Dataset.from_columns]
)
def test_a_cell_can_run_again(kind):
    data = kind({"text": ["a b"], "tokens": [7], "n": [1]})
    for transform in (ws.UnicodeCharTokenizer(), SPLIT):
        data = ws.map_columns(data, transform, "text", "tokens")
    data = data.collect() if kind is pl.LazyFrame else data
    assert pa.table(data).to_pylist() == [{"text": "a b", "tokens": ["a", "b"], "n": 1}]
