"""The ``columns`` option, and the size of batches."""

import gc

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordspan as ws
from wordspan.io.columnar import row_groups
from wordspan.io.options import ReadOptions
from wordspan.io.reading import read_batches

BAD_TEXT = pa.array([b"\xff", b"\xff"]).view(pa.string())


@pytest.fixture(params=["parquet", "file", "stream"])
def store(request, tmp_path):
    writers = {"parquet": pq.ParquetWriter, "file": pa.ipc.new_file, "stream": pa.ipc.new_stream}

    def store(columns):
        path = str(tmp_path / ("a.parquet" if request.param == "parquet" else "a.arrow"))
        table = pa.table(columns)
        with writers[request.param](path, table.schema) as file:
            file.write_table(table)
        return path

    return store


def test_columns_and_nested_names(store, load):
    fields = [pa.array(["u", "v"]), pa.array(["1", "2"]), BAD_TEXT]
    meta = pa.StructArray.from_arrays(fields, ["url", "n", "bad"], mask=pa.array([False, True]))
    path = store(
        {
            "bad": BAD_TEXT,
            "meta": meta,
            "a": [{"b": 1}, {"b": 2}],
            "a.b": [3, 4],
            "spans": [[{"at": 1, "to": 2}], None],
            "counts": pa.array([{"w": 1}, {"x": 2}], pa.map_(pa.string(), pa.int8())),
        }
    )
    expected = {"a.b": [3, 4], "meta.url": ["u", None], "meta.n": [1, None]}
    expected |= {"spans.to": [[2], None], "counts.x": [None, 2]}
    found = load(path, columns=list(expected), types={"meta.n": "int8", "bad": "int8"})
    assert list(found.items()) == list(expected.items())
    for name, message in [("mta", "Did you mean 'meta'"), ("meta.ulr", "'url', 'n', 'bad'")]:
        with pytest.raises(ws.ColumnError, match=f"columns names '{name}'.*{message}"):
            load(path, columns=[name])


def test_columns_of_textual_files(read):
    assert list(read("a.csv", "a,b,c\n1,2,3\n", columns=["c", "a"]).items()) == [
        ("c", ["3"]),
        ("a", ["1"]),
    ]
    assert read("a.jsonl", '{"m":{"u":"x"},"t":1}', columns="m.u") == {"m.u": ["x"]}
    assert read("a.csv", "", columns=["a"]) == {}
    with pytest.raises(ws.ColumnError, match="the columns are 'text'"):
        read("a.txt", "x", columns=["a"])


def test_other_parquet_columns_are_not_read(tmp_path, load):
    path = tmp_path / "a.parquet"
    table = pa.table({"m": [{"a": "good food", "b": "x"}]})
    pq.write_table(table, path, compression="none", write_page_checksum=True)
    path.write_bytes(path.read_bytes().replace(b"good", b"gold"))
    assert load(path, columns=["m.b"]) == {"m.b": ["x"]}
    with pytest.raises(ws.DataError, match="checksum"):
        load(path)


LONG = "x" * 30_000
SHAPES = {
    "repeated": (lambda texts: texts, {}),
    "after nulls": (lambda texts: [text if text == LONG else None for text in texts], {}),
    "plain": (lambda texts: texts, {"use_dictionary": False, "write_batch_size": 16}),
    "delta": (
        lambda texts: texts,
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
    ),
    "large": (lambda texts: pa.array(texts, pa.large_string()), {}),
    "struct": (lambda texts: [{"n": 1, "t": text} for text in texts], {}),
    "list": (lambda texts: [[text] for text in texts], {}),
    "map": (lambda texts: pa.array([{"k": t} for t in texts], pa.map_(*[pa.string()] * 2)), {}),
}


@pytest.mark.parametrize("shape", [*SHAPES, "polars"])
def test_long_rows_after_short_ones(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(row_groups, "_MOST_BYTES", 2**22)
    path, texts = tmp_path / "a.parquet", ["a"] * 30_000 + [LONG] * 3000
    if shape == "polars":
        pl.DataFrame({"text": texts}).write_parquet(path)
    else:
        build, options = SHAPES[shape]
        pq.write_table(pa.table({"text": build(texts)}), path, **options)
    gc.collect()
    before, lengths = pa.total_allocated_bytes(), []
    for batch in read_batches(path, ReadOptions()):
        assert batch.nbytes < 2**21 + 2**16
        assert pa.total_allocated_bytes() - before < 50 * 2**20
        lengths.append(len(batch))
    assert sum(lengths) == len(texts)
    assert len(lengths) < 200


def test_a_dictionary_counts_as_its_rows(store):
    indices = pa.array([0] * 16 + [1, None] * 1000, pa.int8())
    path = store({"text": pa.DictionaryArray.from_arrays(indices, ["a", LONG])})
    batches = [batch["text"] for batch in read_batches(path, ReadOptions())]
    assert max(batch.dictionary_decode().nbytes for batch in batches) < 2**21 + 2**16
    assert sum(map(len, batches)) == 2016
