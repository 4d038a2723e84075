"""Column names are never patterns, and repeated names never shift values."""

import polars as pl
import pyarrow as pa
import pytest

import wordspan as ws

SPLIT = ws.simple_space_split


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame])
@pytest.mark.parametrize("transform", [SPLIT, str.split])
@pytest.mark.parametrize("name", ["^a.*$", "*", "^($", "0", "", "a.b"])
def test_polars_names_are_not_patterns(make, transform, name):
    def mapped(columns, *names):
        frame = ws.map_columns(make(columns), transform, *names).lazy().collect()
        return list(frame.to_arrow().to_pydict().items())

    both = {"ab": ["x y"], name: ["p q"]}
    assert mapped(both, name) == [("ab", ["x y"]), (name, [["p", "q"]])]
    assert mapped(both, "ab") == [("ab", [["x", "y"]]), (name, ["p q"])]
    assert mapped({"ab": ["x y"]}, "ab", name) == [("ab", ["x y"]), (name, [["x", "y"]])]


@pytest.mark.parametrize("make", [pa.table, pa.Table.to_reader, lambda t: t.to_batches()[0]])
def test_repeated_names_keep_their_places_or_are_refused(make):
    table = pa.table([["x"], ["y"], ["a b"]], ["tag", "tag", "text"])
    for transform in (SPLIT, str.split):
        mapped = pa.table(ws.map_columns(make(table), transform, "text"))
        assert [column.to_pylist() for column in mapped.columns] == [["x"], ["y"], [["a", "b"]]]
    with pytest.raises(ws.ColumnError, match="2 columns are named 'tag'"):
        ws.map_columns(make(table), SPLIT, "tag")
    with pytest.raises(ws.DataError, match="repeats a column name, 'tag'"):
        ws.Dataset.from_columns(make(table))


@pytest.mark.parametrize("rows", [1025, 2**14 + 1])
def test_a_polars_struct_goes_to_parquet(tmp_path, rows):
    values = [{"name": f"a name of some length {n}", "tags": ["x"]} for n in range(rows)]
    ws.Dataset.from_columns(pl.DataFrame({"meta": values})).write(tmp_path / "out.parquet")
    assert ws.Dataset.from_files(tmp_path / "out.parquet").to_arrow()["meta"].to_pylist() == values


def test_polars_objects_are_values():
    frame = pl.DataFrame({"x": pl.Series(["a", "b"], dtype=pl.Object), "n": [1, 2]})
    assert ws.Dataset.from_columns(frame).to_arrow().to_pydict() == {"x": ["a", "b"], "n": [1, 2]}
