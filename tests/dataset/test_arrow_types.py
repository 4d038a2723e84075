"""Columns of any Arrow type come back equal from every operation and every lossless format."""

import itertools
import pickle
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws

TEXTS = st.sampled_from(["", "a", "北京", "longer than a view holds in place"])
JSON_LEAVES = {
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float64(): st.floats(allow_nan=False, allow_infinity=False),
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], TEXTS),
}
LEAVES = {
    **JSON_LEAVES,
    pa.null(): st.none(),
    pa.uint64(): st.integers(0, 2**64 - 1),
    pa.float32(): st.floats(allow_nan=False, width=32),
    pa.decimal128(5, 2): st.decimals(-9, 9, places=2),
    pa.date32(): st.dates(),
    pa.time64("us"): st.times(),
    pa.timestamp("us", "UTC"): st.integers(0, 10**15),
    pa.duration("ms"): st.integers(0, 10**9),
    **dict.fromkeys([pa.binary(), pa.binary_view()], st.binary(max_size=14)),
}
LISTS = ["list", "large list", "list view", "large list view", "fixed list"]


@st.composite
def arrays(draw, size, leaves, layouts, depth=3):
    """Built from the inside out and sliced at each level, as other libraries hand them over."""
    skipped = draw(st.integers(0, 1))
    size += skipped

    def inner(count, levels=depth - 1):
        return draw(arrays(count, leaves, layouts, levels))

    def some(values):
        return draw(st.lists(values, min_size=size, max_size=size))

    layout = draw(st.sampled_from(["leaf", *layouts])) if depth else "leaf"
    if layout == "leaf":
        type_ = draw(st.sampled_from(list(leaves)))
        return pa.array(some(leaves[type_] | st.none()), type_)[skipped:]
    mask = pa.array(some(st.booleans()), pa.bool_())
    starts = [0]
    for length in some(st.integers(0, 2)):
        starts.append(starts[-1] + length)
    if layout == "dictionary":
        indices = pa.array(some(st.sampled_from([0, 1, None])), pa.int8())
        names = draw(st.lists(TEXTS, min_size=2, max_size=2, unique=True))
        type_ = draw(st.sampled_from([pa.string(), pa.string_view()]))
        array = pa.DictionaryArray.from_arrays(indices, pa.array(names, type_))
    elif layout == "struct":
        array = pa.StructArray.from_arrays([inner(size), inner(size, 0)], ["a", "b"], mask=mask)
    elif layout == "map":
        keys = pa.array(map(str, range(starts[-1])), pa.string())
        array = pa.MapArray.from_arrays(starts, keys, pa.concat_arrays([inner(starts[-1])]))
    elif layout == "fixed list":
        array = pa.FixedSizeListArray.from_arrays(inner(2 * size), 2, mask=mask)
    elif layout.endswith("view"):
        make = pa.LargeListViewArray if "large" in layout else pa.ListViewArray
        lengths = [end - start for start, end in itertools.pairwise(starts)]
        array = make.from_arrays(starts[-2::-1], lengths[::-1], inner(starts[-1]), mask=mask)
    else:
        make = pa.LargeListArray if "large" in layout else pa.ListArray
        array = make.from_arrays(starts, inner(starts[-1]), mask=mask)
    return array[skipped:]


def tables(leaves, layouts):
    def table(array, cut):
        return pa.table({"n": range(4), "x": pa.chunked_array([array[:cut], array[cut:]])})

    return st.builds(table, arrays(4, leaves, layouts), st.integers(0, 4))


ANY = tables(LEAVES, [*LISTS, "struct", "map", "dictionary"])

# Each with the rows that it gives.
OPERATIONS = [
    (lambda d: d, [0, 1, 2, 3]),
    (lambda d: d.map(lambda n: n, "n"), [0, 1, 2, 3]),
    (lambda d: d.filter(lambda n, x: n != 1, ["n", "x"]), [0, 2, 3]),
    (lambda d: d.rename("x", "y").select("y", "n").rename("y", "x"), [0, 1, 2, 3]),
    (lambda d: d.shuffle(2), [0, 1, 2, 3]),
    (lambda d: d.repeat(2).skip(3).take(2), [0, 3]),
    (lambda d: d.shard(2, 1), [1, 3]),
    (lambda d: d.split([1, 3], randomize=False)[1], [1, 2, 3]),
    (lambda d: d.concat(d.shard(2, 0)), [0, 0, 1, 2, 2, 3]),
    (lambda d: d.map(lambda n: [n] * 2, "n").explode("n"), [0, 0, 1, 1, 2, 2, 3, 3]),
    (lambda d: d.filter(pc.field("n") > 1), [2, 3]),
    (lambda d: d.prefetch(), [0, 1, 2, 3]),
    (lambda d: pickle.loads(pickle.dumps(d)), [0, 1, 2, 3]),
]


@settings(max_examples=settings().max_examples // 2)
@given(ANY)
def test_every_operation_keeps_the_values(table):
    rows, dataset = table.to_pylist(), ws.Dataset.from_columns(table)
    for operation, kept in OPERATIONS:
        result = operation(dataset)
        for found in (result, result.to_arrow().to_pylist(), pa.table(result).to_pylist()):
            assert sorted(found, key=lambda row: row["n"]) == [rows[n] for n in kept]
    values = [row["x"] for row in rows]
    assert dataset.batch(3).to_arrow()["x"].to_pylist() == [values[:3], values[3:]]
    first, second = dataset.iterator(), dataset.iterator()
    next(first)
    second.load_state_dict(first.state_dict())
    assert list(second) == rows[1:]


def written_and_read(dataset, format):
    with tempfile.TemporaryDirectory() as folder:
        dataset.write(path := Path(folder, f"rows.{format}"))
        return list(ws.Dataset.from_files(path))


@pytest.mark.parametrize("format", ["parquet", "arrow"])
@given(table=ANY)
def test_columnar_formats_keep_the_values(format, table):
    rows, dataset = table.to_pylist(), ws.Dataset.from_columns(table)
    assert written_and_read(dataset, format) == rows
    assert written_and_read(dataset.concat(dataset.shard(2, 1)), format) == rows + rows[1::2]


@pytest.mark.parametrize("format", ["jsonl", "json"])
@given(table=tables(JSON_LEAVES, [*LISTS, "struct", "dictionary"]))
def test_json_keeps_the_values_that_it_has_types_for(format, table):
    assert written_and_read(ws.Dataset.from_columns(table), format) == table.to_pylist()


def test_runs_are_decoded():
    runs = pa.RunEndEncodedArray.from_arrays([2, 4], pa.array(["a", None]))[1:]
    dataset = ws.Dataset.from_columns({"x": runs})
    assert [row["x"] for row in dataset.shard(2, 0)] == ["a", None]
    assert [row["x"] for row in written_and_read(dataset, "parquet")] == ["a", None, None]
