import contextlib
import csv
import datetime
import gzip
import itertools
import json
import os

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordspan as ws
from support import bytes_reported, shared
from wordspan.core.errors import ColumnError, DataError, OptionError, WordspanWarning
from wordspan.io.options import ReadOptions
from wordspan.io.reading import read_batches

TABLE = {"label": ["1", "0"], "review": ["好", "bad"]}


@pytest.mark.usefixtures("any_batch_size")
@pytest.mark.parametrize(
    "content",
    [
        "\ufefflabel,review\r\n1,好\r\n0,bad",
        "label;review\r1;好\r0;bad\r",
        "label\treview\n1\t好\n0\tbad\n",
        "sep=;\nlabel;review\n1;好\n0;bad\n",
        '\n"label","review"\n\n"1","好"\n  \n"0","bad"\n\n',
        "label,review,,\n1,好,,\n0,bad,,\n",
    ],
)
def test_ways_to_save_a_table(read, content):
    assert read("a.csv", content) == TABLE


@pytest.mark.parametrize("title", ["Reviews\n", "My reviews;\n;\n", "外卖\nMay, 2024\n\n"])
def test_a_title(read, title):
    content = title + "label;review\n1;好\n0;bad\n"
    assert read("a.csv", content) == TABLE
    assert read("a.csv", content, skip_rows=title.count("\n")) == TABLE


def test_cells_stay_as_they_are(read):
    cells = ["null", "NA", "None", "007", "1.50", "2024-01-02", "", " a\0", "a\r\nb", "x" * 3**14]
    content = "id,text\n" + "".join(f'1,"{cell}"\n' for cell in cells)
    limit = csv.field_size_limit()
    assert read("a.csv", content)["text"] == cells
    assert csv.field_size_limit() == limit


def test_one_column(read):
    assert read("a.csv", "text\na;b\n\nc;d\n\n") == {"text": ["a;b", "", "c;d"]}
    assert read("a.csv", "my text\na;b\nc;d\n") == {"my text": ["a;b", "c;d"]}
    with pytest.raises(DataError, match="line 2: expected 1 cell but found 2"):
        read("a.csv", "text\nhello, you\nbye, now\n", columns=["text"])


def test_a_title_is_skipped_only_with_proof(read):
    assert read("a.csv", "评论导出,\n标签,评论\n1,好吃\n") == {"标签": ["1"], "评论": ["好吃"]}
    content, table = "Review text\nGood,cheap\nSlow,cold\n", {"Good": ["Slow"], "cheap": ["cold"]}
    for doubtful in content, "values,\ntitle,text\na,b\n":
        with pytest.raises(DataError, match=r"line 1: .*skip_rows=1; if not, skip_rows=0"):
            read("a.csv", doubtful)
    assert read("a.csv", content, columns=["Good", "cheap"]) == table
    assert read("a.csv", content.replace("text\n", "text\n\n")) == table


@pytest.mark.parametrize(
    "content",
    [
        "pos,good food\nneg,bad food\npos,fine\n",
        "1,good food\n0,bad\n",
        "a,It was all very good.\nb,No",
    ],
)
def test_a_first_row_that_looks_like_data(read, content):
    with pytest.raises(DataError, match=r"line 1: .*column_names=.*header=True"):
        read("a.csv", content)
    first = content.split(",")[0]
    assert read("a.csv", content, header=False)["column_1"][0] == first
    assert read("a.csv", content, column_names=["a", "b"])["a"][0] == first
    assert next(iter(read("a.csv", content, header=True))) == first
    assert read("a.csv", content, header=True, column_names=["a", "b"])["a"][0] != first


@pytest.mark.usefixtures("any_batch_size")
@pytest.mark.parametrize("bad", [b"1", b"1,x,y", b'1,"open', b'1,"a"b', b"1,\xff"])
def test_a_bad_row(read, bad):
    content = b'a,b\n0,"x\ny"\n' + bad + b"\n2,z\n"
    with pytest.raises(DataError, match=r"a\.csv, line 4"):
        read("a.csv", content)
    with pytest.warns(WordspanWarning, match="skipped 1 bad row, at line 4"):
        assert read("a.csv", content, errors="skip") == {"a": ["0", "2"], "b": ["x\ny", "z"]}


def test_tsv_that_never_quotes(read):
    cells = ['"Yes"', '"No," she said', '"open']
    assert read("a.tsv", "n\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells))["text"] == cells


def test_headers(read):
    assert read("a.csv", "1,好\n0,bad\n", column_names=["label", "review"]) == TABLE
    assert read("a.csv", ",text\n0,a\n") == {"column_1": ["0"], "text": ["a"]}
    assert read("a.csv", "a,b\n") == {"a": [], "b": []}
    assert read("a.csv", "") == {}
    assert read("a.csv", "word,n\nword,5\n") == {"word": ["word"], "n": ["5"]}
    assert read("a.csv", "a,a\nx,y\n") == {"a": ["x"], "a_2": ["y"]}


def test_types(read):
    content = 'N,ids\n 7,"[1,2]"\n,[]\n2.0,\n'
    types = {"n": "int64", "ids": "list<int32>"}
    assert read("a.csv", content, types=types) == {"N": [7, None, 2], "ids": [[1, 2], [], None]}
    with pytest.raises(DataError, match=r"a\.csv, line 5: column 'N' holds '1\.5'"):
        read("a.csv", content + "1.5,\n", types=types)
    with pytest.warns(WordspanWarning, match="at line 5"):
        assert read("a.csv", content + "x,\n", types=types, errors="skip")["N"] == [7, None, 2]
    with pytest.raises(ColumnError, match="no column 'm'"):
        read("a.csv", content, types={"m": "int64"})


def test_a_real_table(load):
    path = shared("userfiles/takeaway_reviews.csv")
    with path.open(newline="", encoding="utf-8") as file:
        assert load(path)["review"] == [row["review"] for row in csv.DictReader(file)]


@pytest.mark.usefixtures("any_batch_size")
def test_json_keeps_types_and_late_keys(read):
    rows = [{"t": "2024-01-02", "n": 1, "k": []}, {"t": "😀", "n": 1234.5, "k": ["a"], "z": True}]
    table = {"t": ["2024-01-02", "😀"], "n": [1, 1234.5], "k": [[], ["a"]], "z": [None, True]}
    lines = "\r\n\n".join(map(json.dumps, rows))
    assert read("a.jsonl", lines) == table
    assert read("a.json", lines) == table
    assert read("a.json", json.dumps(rows, indent=2)) == table
    assert read("a.json", "[12345, 1.5e3]") == {"text": [12345, 1500]}


@pytest.mark.parametrize(
    "document", [{"data": [{"a": "x"}, {"a": "y"}]}, {"a": ["x", "y"]}, {"a": {"0": "x", "1": "y"}}]
)
def test_a_table_in_one_object(read, document):
    assert read("a.json", json.dumps(document)) == {"a": ["x", "y"]}


@pytest.mark.parametrize(
    "bad", [r'{"a":1,"b":"\ud800"}', '{"a":}', '{"a":1,"a":2}', '{"a":true}', '{"a":"x"}']
)
def test_bad_json(read, bad):
    with pytest.raises(DataError, match="line 2"):
        read("a.jsonl", f'{{"a":1.5}}\n{bad}\n')
    with pytest.raises(DataError, match="line 2"):
        read("a.json", f'[{{"a":1.5}},\n{bad}]')


@pytest.mark.parametrize("content", ["[", "[1", "[1,", '["a'])
def test_json_cut_short(read, content):
    with pytest.raises(DataError, match="not valid JSON"):
        read("a.json", content)


def test_mixed_json_as_text(read):
    assert read("a.jsonl", '{"a":1}\n{"a":"x"}', types={"a": "string"}) == {"a": ["1", "x"]}


def test_parquet(load, read, tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["x" * 10_000] * 1000}), path)
    batches = list(read_batches(path, ReadOptions()))
    assert max(batch.nbytes for batch in batches) < 2**21
    assert bytes_reported(path) == os.path.getsize(path)
    assert read("a.parquet.gz", gzip.compress(path.read_bytes())) == load(path)
    with pytest.raises(DataError, match="format='parquet'"):
        read("a.bin", path.read_bytes())
    with pytest.raises(DataError, match="cannot be read as Parquet"):
        read("b.parquet", path.read_bytes()[:-9])


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_no_changed_byte_loses_rows_or_escapes_as_another_error(tmp_path, name):
    path = tmp_path / name
    ws.Dataset.from_columns({"text": ["a", "b", "c"]}).write(path)
    content = path.read_bytes()
    path.write_bytes(content.replace(b"text", b"te\x80t"))
    with pytest.raises(DataError, match="cannot be read as"):
        list(read_batches(path, ReadOptions()))
    if name == "a.parquet":
        for at, byte in itertools.product(range(len(content)), [0, 2, 8]):
            path.write_bytes(content[:at] + bytes([byte]) + content[at + 1 :])
            with contextlib.suppress(DataError):
                assert sum(map(len, read_batches(path, ReadOptions()))) == 3, (at, byte)


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream, pq.ParquetWriter])
def test_bad_bytes_in_a_column(load, tmp_path, writer):
    table = pa.table({"t": pa.array([b"a", b"\xff", None]).view(pa.string())})
    path = str(tmp_path / ("a.parquet" if writer is pq.ParquetWriter else "a.arrow"))
    with writer(path, table.schema) as file:
        file.write_table(table)
    with pytest.raises(DataError, match="row 2: column 't'"):
        load(path)
    with pytest.warns(WordspanWarning, match="at row 2"):
        assert load(path, errors="replace") == {"t": ["a", "\ufffd", None]}
    with pytest.warns(WordspanWarning, match="at row 2"):
        assert load(path, errors="skip") == {"t": ["a", None]}


def test_xlsx(load, read, tmp_path):
    path = tmp_path / "a.xlsx"
    book = openpyxl.Workbook()
    for row in (["Title"], [], ["n", "text"], [7, "NA"], [], [1.5], [2, datetime.date(2024, 1, 2)]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.create_sheet("Sums").append(["=1+1"])
    book.save(path)
    table = {"n": ["007", "1.5", "2"], "text": ["NA", "", "2024-01-02"]}
    with pytest.raises(OptionError, match=r"'Sheet', 'Sums'; choose one with sheet="):
        load(path)
    assert load(path, columns=["n", "text"]) == load(path, sheet=0) == table
    assert load(path, sheet=0, skip_rows=2) == table
    with pytest.raises(DataError, match="row 1: a formula has no saved result"):
        load(path, sheet="sums")
    with pytest.raises(OptionError, match="Did you mean 'Sums'"):
        load(path, sheet="Sum")
    with pytest.raises(DataError, match="cannot be read as an xlsx"):
        read("b.xlsx", "a,b\n")


def test_a_table_away_from_the_corner(load, tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "label", "review"], [None, 1, "好"], [None, 0, "bad"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx") == TABLE


def test_spaces_after_delimiters(read):
    assert read("a.csv", 'label, review\n1, "好"\n0, bad\n') == TABLE
    assert read("a.csv", "a,b\nx, y\n") == {"a": ["x"], "b": [" y"]}
