"""``map_columns`` on dicts, Arrow, pandas and Polars, and datasets as Arrow streams."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordspan as ws
from every_transform import ON_TEXT
from support import python

SPLIT = ws.simple_space_split
COLUMNS = {"text": ["", None, "a 北京"], "label": [1, 2, 3]}
TOKENS = [[], None, ["a", "北京"]]


def reader(columns, rows=1):
    return pa.table(columns).to_reader(rows)


def as_dict(data):
    if isinstance(data, pd.DataFrame):
        return data.astype(object).where(data.notna(), None).to_dict("list")
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    return data if isinstance(data, dict) else pa.table(data).to_pydict()


MAKERS = [
    dict,
    pa.table,
    pa.record_batch,
    reader,
    pd.DataFrame,
    pl.DataFrame,
    pl.LazyFrame,
    ws.Dataset.from_columns,
]
each_kind = pytest.mark.parametrize("make", MAKERS)


@each_kind
@pytest.mark.parametrize("transform", [SPLIT, str.split, [str.lower, SPLIT]])
def test_outputs_replace_or_are_added(make, transform):
    data = make(COLUMNS)
    replaced = ws.map_columns(data, transform, "text")
    assert type(replaced) is type(data)
    assert list(as_dict(replaced).items()) == [("text", TOKENS), ("label", [1, 2, 3])]
    added = ws.map_columns(make(COLUMNS), transform, "Text", "tokens", threads=2)
    assert list(as_dict(added).items()) == [*COLUMNS.items(), ("tokens", TOKENS)]
    assert make is reader or as_dict(data) == COLUMNS


@each_kind
def test_several_columns(make):
    located = ws.map_columns(make(COLUMNS), SPLIT.with_offsets(), "text", ["text", "start", "end"])
    spans = {"start": [[], None, [0, 2]], "end": [[], None, [1, 4]]}
    assert as_dict(located) == {**COLUMNS, "text": TOKENS, **spans}
    doubled = ws.map_columns(make(COLUMNS), lambda t, n: t * n, ["text", "label"], "more")
    assert as_dict(doubled)["more"] == ["", None, "a 北京" * 3]


@each_kind
@pytest.mark.parametrize("rows", [0, 2])
@pytest.mark.parametrize("transform", [SPLIT.with_offsets(), lambda text: (text, text, text)])
def test_no_rows_or_only_nulls(make, rows, transform):
    texts = pa.array([None] * rows, pa.string())
    data = make({"text": texts.to_pylist() if make in (dict, pd.DataFrame) else texts})
    result = as_dict(ws.map_columns(data, transform, None, ["a", "b", "c"]))
    assert result == {name: [None] * rows for name in ["text", "a", "b", "c"]}


@each_kind
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SPLIT,), "choose with input_columns"),
        ((SPLIT, "txet"), "no column 'txet'"),
        ((SPLIT.with_offsets(), "text"), "gives 3 column"),
    ],
)
def test_wrong_columns(make, arguments, message):
    with pytest.raises(ws.ColumnError, match=message):
        list(ws.map_columns(make(COLUMNS), *arguments))


@pytest.mark.parametrize("transform", ON_TEXT, ids=lambda t: type(t).__name__)
def test_declared_types_fit_the_rows(transform):
    texts = ["", None, "The 我爱北京 a b"]
    expected = transform.batch(pa.array(texts))
    expected = expected if isinstance(expected, tuple) else (expected,)
    names = [f"out{n}" for n in range(len(expected))]
    for make in (reader, pl.LazyFrame):
        result = as_dict(ws.map_columns(make({"text": texts}), transform, "text", names))
        assert [result[name] for name in names] == [column.to_pylist() for column in expected]


def test_a_column_is_not_a_table():
    with pytest.raises(ws.InputTypeError, match=r"not the list .*transform\.batch"):
        ws.map_columns(["a"], SPLIT)


def test_pandas_keeps_its_index_and_survives_parquet(tmp_path):
    other = pd.Categorical(["x", "y", "x"])
    frame = pd.DataFrame({"text": COLUMNS["text"], "other": other}, index=[7, 7, 2])
    result = ws.map_columns(frame, SPLIT, "text")
    pd.testing.assert_series_equal(result["other"], frame["other"])
    assert result["text"].tolist() == TOKENS
    result.to_parquet(tmp_path / "out.parquet")
    assert list(pd.read_parquet(tmp_path / "out.parquet")["text"][2]) == ["a", "北京"]
    assert ws.map_columns(pd.DataFrame(["a b"]), SPLIT).to_dict("list") == {0: [["a", "b"]]}
    with pytest.raises(ws.ColumnError, match="2 columns are named 'a'"):
        ws.map_columns(pd.DataFrame([["x", "y"]], columns=["a", "a"]), SPLIT, "a")


def test_a_table_from_pandas_goes_back():
    table = pa.Table.from_pandas(pd.DataFrame({"text": ["a b"]}, index=["first"]))
    assert list(ws.map_columns(table, SPLIT, "text").to_pandas()["text"]["first"]) == ["a", "b"]


def test_a_reader_is_lazy_and_names_the_row():
    source = reader({"text": [b"a", b"b", b"\xff"]})
    result = ws.map_columns(source, SPLIT)
    assert result.schema.types == [pa.list_(pa.string())]
    assert result.read_next_batch().to_pydict() == {"text": [["a"]]}
    with pytest.raises(ws.DataError, match="row 2"):
        result.read_all()


def test_a_late_type_is_found_and_a_changed_one_is_refused():
    columns = {"text": [""] * 1500 + ["ab"]}
    for data in (reader(columns, 100), pl.LazyFrame(columns)):
        result = ws.map_columns(data, lambda text: [*text.encode()])
        assert as_dict(result)["text"][-2:] == [[], [97, 98]]
    with pytest.raises(ws.DataError, match="int64 in some rows and double in others"):
        ws.map_columns(reader({"n": [1, 2]}), lambda n: n if n == 1 else 0.5).read_all()


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_lazy_polars_goes_on_with_the_query(engine):
    frame = pl.LazyFrame(COLUMNS).with_columns(pl.col("text").cast(pl.Categorical))
    query = ws.map_columns(frame, SPLIT, "text").filter(pl.col("text").list.len() > 0)
    assert query.collect_schema()["text"] == pl.List(pl.String)
    assert query.collect(engine=engine).rows() == [(["a", "北京"], 3)]


def test_other_libraries_are_not_imported():
    code = (
        "import sys, wordspan as ws; ws.map_columns({'t': ['a']}, ws.simple_space_split);"
        "print({'pandas', 'polars', 'datasets', 'torch', 'mindspore', 'ray'} & set(sys.modules))"
    )
    assert python("-c", code).stdout == "set()\n"


def test_a_dataset_is_an_arrow_stream():
    dataset = ws.Dataset.from_columns(COLUMNS).map(SPLIT, "text")
    for _ in range(2):
        assert pl.DataFrame(dataset)["text"].to_list() == TOKENS
    late = ws.Dataset.from_generator(["", "", "", "a"], "text").map(str.split).shuffle(10)
    assert sorted(pa.table(late)["text"].to_pylist()) == [[], [], [], ["a"]]
    with pytest.raises(ws.OptionError, match="without end"):
        pa.table(dataset.repeat())


def failing_late():
    return ws.Dataset.from_generator([b"a"] * 50 + [b"\xff"], "text").map(SPLIT)


@pytest.mark.parametrize("read", [pa.table, pl.DataFrame])
def test_a_stream_keeps_the_message_of_an_error(read):
    with pytest.raises(Exception, match=r"row 50: byte 0 .* not valid UTF-8"):
        read(failing_late())


@pytest.mark.heavy
def test_duckdb_queries_a_dataset():
    import duckdb

    with duckdb.connect() as connection:
        connection.register("rows", ws.Dataset.from_columns(COLUMNS).map(SPLIT, "text"))
        query = "select unnest(text), label from rows"
        for _ in range(2):
            assert connection.sql(query).fetchall() == [("a", 3), ("北京", 3)]
        connection.register("once", ws.Dataset.from_generator(iter(range(100)), "n"))
        assert connection.sql("select sum(n) from once").fetchall() == [(4950,)]
        connection.register("bad", failing_late())
        with pytest.raises(duckdb.Error, match="row 50: byte 0"):
            connection.sql("select * from bad").fetchall()
