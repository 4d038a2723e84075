"""Exploding, packing, expressions, number files, and steps that make rows larger."""

import gzip
import io
import json
import pickle

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.cli.commands.tokenize import tokenize
from wordspan.dataset.node import Run
from wordspan.dataset.row_pool import LARGE_BYTES

LISTS = st.lists(st.none() | st.lists(st.integers(1, 99), max_size=6), max_size=10)
TYPES = st.sampled_from([None, pa.list_(pa.int32()), pa.large_list(pa.uint8())])


def columns(**values):
    return ws.Dataset.from_columns(values)


def in_blocks(rows, size, type_=None):
    parts = [
        columns(x=pa.array(rows, type_)[n : n + size] if type_ else pa.array(rows[n : n + size]))
        for n in range(0, len(rows) or 1, size)
    ]
    return parts[0].concat(parts[1:])


@given(
    LISTS, st.integers(1, 5), st.integers(1, 7), st.sampled_from([None, 0]), TYPES, st.booleans()
)
def test_pack_loses_no_id(rows, block, length, separator, type_, drop):
    end = [] if separator is None else [separator]
    joined = [item for row in rows if row is not None for item in row + end]
    cut = [joined[n : n + length] for n in range(0, len(joined), length)]
    packed = in_blocks(rows, block, type_).pack(
        "x", length, separator=separator, drop_remainder=drop
    )
    assert [row["x"] for row in packed] == [row for row in cut if len(row) == length or not drop]


@given(LISTS, st.integers(1, 5), st.sampled_from([int, str, float, lambda n: [n]]))
def test_explode_gives_a_row_for_each_item(rows, block, kind):
    rows = [row and list(map(kind, row)) for row in rows]
    data = in_blocks(rows, block).map(lambda x: (x, len(x)), "x", ["x", "n"])
    expected = [{"x": i, "n": r if r is None else len(r)} for r in rows for i in r or [None]]
    assert list(data.explode("x")) == expected


@pytest.mark.parametrize(
    "step",
    [
        lambda rows: rows.explode("x"),
        lambda rows: rows.pack("x", 2, separator=0),
        lambda rows: rows.filter(pc.list_value_length(pc.field("x")) > 0),
        lambda rows: rows.map(ws.PadEnd(2)).batch(1).shard(2, 1),
    ],
)
def test_resuming_gives_the_rest(step):
    data = step(in_blocks([[1, 2, 3], [], [4], [5, 6], [7]], 2, pa.list_(pa.int32())))
    whole = list(map(str, data))
    for position in range(len(whole) + 1):
        first, second = data.iterator(), pickle.loads(pickle.dumps(data)).iterator()
        for _ in range(position):
            next(first)
        second.load_state_dict(first.state_dict())
        assert list(map(str, second)) == whole[position:]


def test_long_sets_tell_expressions_apart():
    sets = [list(range(100)), [*range(50), -1, *range(51, 100)]]
    first, second = (columns(n=[50]).filter(pc.field("n").isin(s)).iterator() for s in sets)
    with pytest.raises(ws.DataError, match="another pipeline"):
        second.load_state_dict(first.state_dict())


def test_expressions_take_blocks_of_nulls():
    texts = in_blocks([None, None, "ab", "c"], 2).filter(pc.utf8_length(pc.field("x")) > 1)
    lists = in_blocks([None, None, [1]], 2).filter(pc.list_value_length(pc.field("x")) > 0)
    assert (list(texts), list(lists)) == ([{"x": "ab"}], [{"x": [1]}])


def test_json_columns_are_read_as_values(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"ids":[1,2],"k":1,"z":1}\n{"ids":[3],"k":0,"z":"a"}\n')
    rows = ws.Dataset.from_files(source)
    for data, expected in [
        (
            rows.filter(pc.field("k") > 0).explode("ids"),
            [{"ids": n, "k": 1, "z": 1} for n in (1, 2)],
        ),
        (rows.pack("ids", 3), [{"ids": [1, 2, 3]}]),
    ]:
        data.write(out)
        assert list(map(json.loads, out.read_text().splitlines())) == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: columns(a=[[1], [2]], b=[[1], []]).explode(["a", "b"]), "row 1: column 'a' has 1"),
        (lambda: columns(a=["x"]).explode("a"), "not lists"),
        (lambda: columns(a=[[1]]).pack("a", 2, separator="x"), "separator is 'x'"),
        (lambda: columns(a=[[1]]).pack("a", 2**31), "at most 2,147,483,647"),
        (lambda: columns(a=[1]).batch(2).explode("a"), "before the batching"),
        (lambda: columns(a=[1]).filter(pc.field("b") > 1), "the columns are 'a'"),
        (lambda: columns(a=[1]).filter(pc.field("a")), "not true or false"),
        (lambda: columns(a=["x"]).filter(pc.field("a") > 1), "rows 0 to 0"),
        (lambda: columns(a=[1]).shard(10**5000, 0), "at most"),
        (lambda: columns(a=[1]).map(str, workers=10**6), "at most 1,024"),
        (lambda: columns(a=[[1], [2, 3]]).write(io.BytesIO(), "npy"), "row 1: .* one length"),
        (lambda: columns(a=[[1], [2, None]]).write(io.BytesIO(), "bin"), "row 1: .* null"),
        (lambda: columns(a=[["x"]]).write(io.BytesIO(), "bin"), "lists of numbers"),
        (lambda: columns(a=[[1]], b=[[1]]).write(io.BytesIO(), "npy"), "one column"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ws.WordspanError, match=message):
        list(make())


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32"])
@pytest.mark.parametrize("shape", [(4, 6), (4, 2, 3), (0, 0)])
def test_number_files(tmp_path, dtype, shape):
    matrix = np.arange(np.prod(shape), dtype=dtype).reshape(shape)
    for name in ("x.npy", "x.npy.gz", "x.bin"):
        assert columns(x=matrix).write(tmp_path / name) == len(matrix)
    with gzip.open(tmp_path / "x.npy.gz") as file:
        for found in (np.load(tmp_path / "x.npy"), np.load(file)):
            np.testing.assert_array_equal(found, matrix, strict=True)
    assert (tmp_path / "x.bin").read_bytes() == matrix.tobytes()


def test_number_files_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("a b\nb b\n")
    ws.Vocab.from_list(["a", "b"]).save("v.json")
    for output in (["ids.npy"], ["out/", "-f", "bin"]):
        arguments = ["in.txt", "--vocab", "v.json", "-o", *output]
        CliRunner().invoke(tokenize, arguments, catch_exceptions=False)
    assert np.load("ids.npy").tolist() == [[0, 1], [1, 1]]
    assert np.fromfile("out/in.bin", "<i4").tolist() == [0, 1, 1, 1]


def test_shard_maps_only_its_share():
    seen = []
    data = columns(n=list(range(6))).map(lambda n: seen.append(n) or -n).shard(3, 1)
    assert (list(data), seen) == ([{"n": -1}, {"n": -4}], [1, 4])


def test_a_streams_types_come_from_more_than_the_first_part():
    data = columns(n=list(range(500))).map(lambda n: n if n < 400 else n / 2)
    assert pa.table(data)["n"].to_pylist() == [n if n < 400 else n / 2 for n in range(500)]


VECTORS = ws.ToVectors(ws.Vectors(["a"], np.ones((1, 300), np.float32)))
IDS = ws.Lookup(ws.Vocab.from_list(["a", "<pad>"]))


@pytest.mark.parametrize("blanks", [[], [None] * 2000])
@pytest.mark.parametrize(
    "grow",
    [
        lambda rows: rows.map([IDS, ws.PadEnd(512)], threads=2).batch(32),
        lambda rows: rows.map(VECTORS, threads=2),
        lambda rows: rows.map([IDS, ws.OneHot(300)]),
        lambda rows: rows.filter(bool).map(IDS).padded_batch(32, pad_info={"x": ([512], 0)}),
        lambda rows: rows.filter(bool).bucket_batch_by_length(
            "x", [513], [32, 32], pad_to_bucket_boundary=True
        ),
    ],
)
def test_memory_follows_expansion(grow, blanks):
    data = grow(in_blocks(blanks + [["a", "a"]] * 10_000, 6000, pa.list_(pa.string())))
    sizes = [batch.nbytes for batch in data._node.batches(Run())]
    assert sum(sizes) > 2 * LARGE_BYTES
    assert max(sizes) <= 1.25 * LARGE_BYTES


def test_explode_cuts_one_long_row():
    data = columns(text=["a " * 3000]).map(ws.simple_space_split, "text", "word").explode("word")
    batches = list(data._node.batches(Run()))
    assert sum(map(len, batches)) == 3000
    assert max(batch.nbytes for batch in batches) <= LARGE_BYTES
