import io
import json
import subprocess
import sys
import warnings
from collections import Counter
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.columns import arrow, python_values
from wordspan.core.backend import has_kernels
from wordspan.core.errors import ColumnError, DataError, WordspanWarning
from wordspan.io import streams
from wordspan.io.json import reader as json_rows
from wordspan.io.json import spans as json_spans
from wordspan.io.json.columns import typed_json
from wordspan.io.options import ReadOptions
from wordspan.io.reading import read_batches
from wordspan.io.schema.schemas import align, concat, merge_schemas

KEYS = st.sampled_from(["a", "b", "c", "é", 'q"', "a.b", ""])
INTEGERS = st.integers(-9, 9) | st.sampled_from([2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64])
FLOATS = st.floats(allow_nan=False, allow_infinity=False)
TEXTS = st.text(max_size=20) | st.sampled_from(["2024-01-02", "a\\b/ \n😀"])
SCALARS = [st.booleans(), INTEGERS, FLOATS, INTEGERS | FLOATS, TEXTS]
VALUES = st.recursive(
    st.one_of(st.none(), *SCALARS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
# Strategies, each for values of about one type.
COLUMNS = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: (
        inner.map(lambda item: st.lists(st.none() | item, max_size=3))
        | inner.map(lambda item: st.dictionaries(KEYS, item, max_size=3))
        | st.dictionaries(KEYS, inner, max_size=3).map(
            lambda fields: st.fixed_dictionaries({}, optional=fields)
        )
    ),
    max_leaves=4,
)
ANY_ROWS = st.lists(st.dictionaries(KEYS, VALUES, max_size=3), min_size=1, max_size=5)
TYPED_ROWS = st.dictionaries(KEYS, COLUMNS, min_size=1, max_size=2).flatmap(
    lambda fields: st.lists(st.fixed_dictionaries({}, optional=fields), min_size=1, max_size=6)
)
BLOCKS = st.sampled_from([1, 40, 2**20])


def lines(rows, **style):
    return "".join(json.dumps(row, **style) + "\n" for row in rows).encode()


def batches(content, block=2**20, fast=True, **options):
    with (
        mock.patch.object(streams, "BATCH_BYTES", block),
        mock.patch.object(json_rows, "has_kernels", return_value=fast and has_kernels()),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(content))),
    ):
        return list(
            read_batches("-", ReadOptions(**{"format": "jsonl", "encoding": "utf-8"} | options))
        )


def cells(table):
    table.validate(full=True)
    return {name: arrow.to_values(table[name], 0) for name in table.schema.names}


def outcome(content, *args, **options):
    with warnings.catch_warnings(action="ignore"):
        try:
            table = concat(batches(content, *args, **options))
        except (DataError, ColumnError) as error:
            return str(error)
    return table.schema, repr(cells(table))


@pytest.mark.skipif(not has_kernels(), reason="there is no fast reader")
def test_the_fast_and_the_careful_reader_agree():
    taken = Counter()
    damage = st.sampled_from(
        [*(bytes([byte]) for byte in b'\r\n\t ,:"\\{}[]0-.e\xff\0'), b"\\ud800", b"NaN", b'"a":1,']
    )
    options = st.sampled_from(
        [{}, {}, {"keeps_json": True}, {"columns": ["a.b", "C"]}, {"types": {"a": "string"}}]
    )

    @given(ANY_ROWS | TYPED_ROWS, st.booleans(), BLOCKS, options, st.none() | damage, st.data())
    def check(rows, escaped, block, options, damage, data):
        content = lines(rows, ensure_ascii=escaped)
        if damage:
            at = data.draw(st.integers(0, len(content)))
            content = content[:at] + damage + content[at + data.draw(st.integers(0, 1)) :]
            options = {} if "keeps_json" in options else options
        is_fast = json_spans.split_lines(content) is not None
        assert is_fast or damage
        taken[is_fast] += 1
        with mock.patch.object(python_values, "MAP_KEYS", 4):
            fast, careful = (outcome(content, block, fast, **options) for fast in (True, False))
        assert fast == careful

    check()
    assert taken[True] > taken.total() / 3


@pytest.mark.parametrize(
    "value",
    [
        *("-0", "-0.0", "1e999", "1e-999", "01", "1.", "-", "1E+2", "tru", "[1,]", "[1.5,-0]"),
        *('{"é":1,"\\u00e9":2}', '"\\udc00"', '"\\ud83d\\u0041"', '"\\x"', '1}{"a":2', "[1,\n2]"),
        "[" * 60 + "]" * 60,
        "{" + ",".join(f'"{key % 30}":1' for key in range(31)) + "}",
    ],
)
def test_the_readers_agree_on_odd_values(value):
    content = f'{{"a":{value}}}\r\n\n'.encode()
    assert outcome(content) == outcome(content, fast=False)


@given(ANY_ROWS | TYPED_ROWS, st.booleans(), BLOCKS, st.booleans())
def test_kept_json_comes_back_equal(rows, escaped, block, fast):
    content = lines(rows, ensure_ascii=escaped)
    table = concat(batches(content, block, fast, keeps_json=True))
    for name, texts in cells(table).items():
        is_json = table[name].type == python_values.JSON
        values = [text and json.loads(text) for text in texts] if is_json else texts
        assert repr(values) == repr([row.get(name) for row in rows])
    if not isinstance(outcome(content), str):
        kept, typed = batches(content, keeps_json=True)[0], batches(content)[0]
        for name in typed.schema.names:
            assert typed_json(kept[name], name).equals(typed[name])


@given(ANY_ROWS | TYPED_ROWS, st.sampled_from([1, 40]))
def test_blocks_do_not_matter(rows, block):
    rows = [{"id": 1, **row} for row in rows]
    whole, parts = outcome(lines(rows)), outcome(lines(rows), block)
    assert isinstance(parts, str) if isinstance(whole, str) else parts == whole


def test_a_last_line_without_an_end_is_typed_with_the_others():
    assert batches(b'{"a":1}\n{"b":2}')[0].to_pydict() == {"a": [1, None], "b": [None, 2]}


def test_kept_json_spells_numbers_as_the_file_does():
    content = b'{"m": {"n": 1.10, "t": "\\u597d"}}\n{"m":[NaN]}\n'
    with pytest.warns(WordspanWarning, match="NaN.*line 2"):
        table = concat(batches(content, 1, keeps_json=True))
    assert cells(table) == {"m": ['{"n":1.10,"t":"好"}', "[null]"]}


@pytest.mark.usefixtures("backend")
def test_numbers(read):
    assert read("a.jsonl", '{"v":1.10}', types={"v": "string"}) == {"v": ["1.10"]}
    assert read("a.json", '[{"v":[1.10]}]', types={"v": "list<string>"}) == {"v": [["1.10"]]}
    assert read("a.jsonl", '{"v":1e2}', types={"v": "int64"}) == {"v": [100]}
    assert read("a.jsonl", '{"v":1}\n{"v":9223372036854775813}') == {"v": [1, 2**63 + 5]}
    with pytest.raises(DataError, match=r"line 2.*64 bits"):
        read("a.jsonl", lines([{"v": 1}, {"v": 2**64}]))


@pytest.mark.parametrize("block", [500, 2**20])
@pytest.mark.parametrize("last", [1, "x", {"k": [1]}])
def test_objects_with_many_keys_become_maps(block, last):
    counts = [{f"w{n}": n} for n in range(400)] + [None, {}, {"z": last}]
    values = [{"all": [cell]} for cell in counts]
    parts = batches(lines({"m": value} for value in values), block)
    table = concat(parts)
    assert cells(table) == {"m": values}
    assert table.nbytes < 15_000
    for part in parts[::8]:
        assert merge_schemas(table.schema, part.schema) == table.schema
        stored = io.BytesIO()
        pq.write_table(pa.table(part), stored)
        for batch in pq.ParquetFile(stored).iter_batches():
            assert cells(align(batch, table.schema)) == cells(align(part, table.schema))


def test_functions_give_and_get_dicts():
    texts = [f"w{n} w{n} x" for n in range(300)]
    counted = ws.Dataset.from_columns({"text": texts}).map(lambda t: Counter(t.split()), "text")
    assert pa.types.is_map(counted.to_arrow()["text"].type)
    assert next(iter(counted)) == {"text": {"w0": 2, "x": 1}}
    assert {row["text"] for row in counted.shuffle(500).map(lambda c: c["x"], "text")} == {1}
    theirs = pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64()))
    assert arrow.to_values(theirs, 0) == [[("a", 1)]]


@pytest.mark.usefixtures("backend")
def test_rows_keep_their_own_keys_on_the_way_to_json(save, tmp_path):
    rows = [{"text": "x", f"c{n}": 1} for n in range(1200)] + [
        {"text": None, "c0": None},
        {"c1": "a"},
        {},
    ]
    dataset = ws.Dataset.from_files(save("a.jsonl", lines(rows)))
    dataset.write(tmp_path / "b.jsonl")
    assert list(map(json.loads, (tmp_path / "b.jsonl").read_text().splitlines())) == rows
    with pytest.raises(DataError, match=r"1,201 different keys.*columns"):
        dataset.write(tmp_path / "b.parquet")


@pytest.mark.usefixtures("backend", "any_batch_size")
def test_a_field_inside_a_list(read):
    rows = [
        {"messages": [{"content": "Hi", "n": 1}, {"content": "Hello", "n": "x"}]},
        {"messages": []},
        {},
    ]
    found = read("a.jsonl", lines(rows), columns=["messages.content"])
    assert found == {"messages.content": [["Hi", "Hello"], [], None]}


@pytest.mark.usefixtures("backend", "any_batch_size")
def test_a_name_that_rows_spell_otherwise_or_lack(read):
    content = '{"Text":"a","label":1}\n{"text":"b"}\n'
    assert read("a.jsonl", content, columns=["text"]) == {"text": ["a", "b"]}
    for options in {"columns": ["text", "lable"]}, {"types": {"lable": "int8"}}:
        with pytest.raises(ColumnError, match=r"'lable'.*Did you mean 'label'"):
            read("a.jsonl", content, **options)
    late = read("a.jsonl", content, columns=["text", "lable"], types={"lable": "int8"})
    assert late["lable"] == [None, None]


def test_a_document_keeps_its_own_text(read):
    content = '{"text":"body","comments":[{"text":"first","by":"a"}]}'
    assert read("a.json", content, columns=["text"]) == {"text": ["body"]}
    assert read("a.json", content, columns=["by"]) == {"by": ["a"]}
    with pytest.raises(DataError, match=r"one row, or hold its rows under 'comments'.*columns"):
        read("a.json", content)


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize("block", [1, 2**20])
def test_columns(block, fast):
    content = lines(
        [
            {"Text": "a", "meta": {"url": "u", "y": 2020}},
            {"Text": "b", "meta": {"url": "v", "y": "n/a"}, "meta.url": "literal"},
            {"meta": 3},
        ]
    )
    table = concat(batches(content, block, fast, columns=["meta.url", "text"]))
    assert cells(table) == {"meta.url": ["u", "literal", None], "text": ["a", "b", None]}
    with pytest.raises(ColumnError, match=r"'meta.uri'.*Did you mean 'meta.url'"):
        batches(content, block, fast, columns=["text", "meta.uri"])
    with pytest.raises(ColumnError, match=r"'body'.*'Text', 'meta'"):
        batches(content, block, fast, columns=["body"])


def test_faults_under_other_keys_do_not_matter():
    content = rb'{"text":"a","x":"\ud800","x":1,"m":{"n":1,"y":{"k":1,"k":2}}}'
    assert cells(concat(batches(content, columns=["text", "m.n"]))) == {"text": ["a"], "m.n": [1]}
    with pytest.raises(DataError, match="twice"):
        batches(content, columns=["m"])


@pytest.mark.filterwarnings("ignore::wordspan.core.errors.WordspanWarning")
@pytest.mark.parametrize("index", [None, ["x", "y", "z"]])
@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "values", "table"])
def test_pandas_layouts(read, orient, index):
    import pandas as pd

    columns = {"text": ["a", "b", "c"], "n": [1, 2, 3]}
    content = pd.DataFrame(columns, index).to_json(orient=orient)
    table = read("a.json", content, column_names=["text", "n"] if orient == "values" else None)
    if index and orient not in ("records", "values"):
        assert table["index"] == index
    table.pop("index", None)
    assert table == columns


def test_polars_columns():
    def read(document):
        return cells(concat(batches(lines([document]), format="json")))

    series = {"name": "a", "datatype": "String", "values": ["x", "y"]}
    assert read({"columns": [series]}) == {"a": ["x", "y"]}
    assert read({"columns": ["a", "n"], "data": [["x", 1]]}) == {"a": ["x"], "n": [1]}
    assert read([["a", "b"], ["c"]]) == {"text": [["a", "b"], ["c"]]}


@pytest.mark.skipif(not has_kernels(), reason="there is no fast reader")
def test_plain_json_lines_import_no_pandas(save):
    path = save("a.jsonl", lines([{"id": 1, "text": "a", "meta": {"n": [0.5], "ok": True}}]))
    code = "import sys, wordspan; list(wordspan.Dataset.from_files(sys.argv[1]));"
    subprocess.run(
        [sys.executable, "-c", code + "sys.exit('pandas' in sys.modules)", path], check=True
    )
