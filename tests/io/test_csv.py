import csv
import io
import subprocess
import sys
import warnings
from unittest import mock

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordspan.core.errors import DataError
from wordspan.io import streams
from wordspan.io.csv import records
from wordspan.io.options import ReadOptions
from wordspan.io.reading import read_batches

PARTS = ["a", "b c", "好", '"', '""', "\n", "\r\n", "\r", "\t", ",", " ", "\\", "\u3000", "\ufeff"]
CELLS = st.lists(st.sampled_from(["x", "y"] * 4 + PARTS + ["\0"]), max_size=4).map("".join)
TABLES = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=8)
)
BLOCK_SIZES = st.sampled_from([1, 9, 40, 2**20])


def outcome(data, delimiter, *, size=2**20, **options):
    """The rows or else the error, and the warnings."""
    options = ReadOptions(format="csv" if delimiter == "," else "tsv", encoding="utf-8", **options)
    with (
        mock.patch.object(streams, "BATCH_BYTES", size),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))),
        warnings.catch_warnings(record=True, action="always") as notices,
    ):
        try:
            rows = [
                [*row.values()] for batch in read_batches("-", options) for row in batch.to_pylist()
            ]
        except DataError as error:
            rows = str(error)
    return rows, [str(notice.message) for notice in notices]


def write(writer, rows, delimiter, end):
    names = ["one", "two", "three"][: len(rows[0])]
    if writer == "join":
        return "".join(delimiter.join(cells) + end for cells in [names, *rows])
    if writer == "polars":
        frame = pytest.importorskip("polars").DataFrame(rows, schema=names, orient="row")
        return frame.write_csv(separator=delimiter, line_terminator=end)
    if writer == "pandas":
        frame = pytest.importorskip("pandas").DataFrame(rows, columns=names)
        return frame.to_csv(sep=delimiter, index=False, lineterminator=end)
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if writer == "all" else csv.QUOTE_MINIMAL
    csv.writer(file, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(
        [names, *rows]
    )
    return file.getvalue()


@given(
    TABLES,
    st.sampled_from(["csv", "all", "pandas", "polars", "join"]),
    st.sampled_from(",\t"),
    st.sampled_from(["\n", "\r\n"]),
    BLOCK_SIZES,
)
def test_every_cell_or_an_error_that_names_the_option(rows, writer, delimiter, end, size):
    if writer == "join":  # which has no way to write these
        delimiter, gone = "\t", dict.fromkeys(b"\t\r\n")
        rows = [[cell.translate(gone) for cell in cells] for cells in rows]
    elif end == "\n":  # the csv module of Python 3.11 then leaves a CR unquoted
        rows = [[cell.replace("\r", "\r\n") for cell in cells] for cells in rows]
    rows = [cells if "".join(cells).strip() else ["z", *cells[1:]] for cells in rows]
    text = write(writer, rows, delimiter, end)
    stated = outcome(text.encode(), delimiter, size=size, quote=None if writer == "join" else '"')
    assert stated == (rows, [])
    if (found := outcome(text.encode(), delimiter, size=size)[0]) == rows:
        return
    assert delimiter == "\t"
    if isinstance(found, str):
        assert "quote=" in found
    else:  # each quoted cell is just as a program that quotes would have written it
        quoted = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
        assert (writer, found, len(found)) == ("join", quoted[1:], len(rows))


SOUP = st.lists(
    st.sampled_from([part.encode() for part in PARTS] + [b"x,y\n", b"x\ty\n"] * 5 + [b"\xff"]),
    max_size=25,
).map(b"".join)


@settings(max_examples=settings().max_examples * 10)
@given(
    SOUP,
    st.sampled_from([b",", b"\t"]),
    st.sampled_from([b'"', b'"', b""]),
    st.sampled_from([b"", b"\\"]),
    st.sampled_from([b"\n", b"\n", b"\r"]),
    st.booleans(),
    st.booleans(),
)
def test_the_kernel_equals_its_reference(soup, delimiter, quote, escape, end, is_spaced, is_last):
    text, dialect = soup + end, records.Dialect(delimiter, quote, escape, end, is_spaced)
    found = records.split(text, dialect, is_last)
    expected = records.gathered(records.reference(text, dialect, is_last))
    edges = records.split(text, dialect, is_last, wants_cells=False)
    for part in range(4):
        assert found[part].tolist() == edges[part].tolist() == expected[part].tolist()
    assert found.cells.offsets.tolist() == expected.cells.offsets.tolist()
    assert found.cells.data.tobytes().startswith(expected.cells.data.tobytes())


@given(
    SOUP,
    st.sampled_from([b"a,b\n", b"a\n", b"a,b,,\n", b"a,\n", b"a\tb\n"]),
    BLOCK_SIZES,
    st.sampled_from([{}, {}, {"quote": None}, {"escape": "\\"}, {"columns": ["a"]}]),
)
def test_blocks_do_not_matter(soup, header, size, options):
    delimiter = "\t" if b"\t" in header else ","
    whole = outcome(header + soup, delimiter, errors="skip", **options)
    parts = outcome(header + soup, delimiter, errors="skip", size=size, **options)
    assert parts == whole or isinstance(whole[0], str) == isinstance(parts[0], str) is True


def test_why_pyarrows_reader_is_not_used(read):
    content = b'a,b\n1,"open\n2,x\n3,y\n'
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    assert len(pyarrow.csv.read_csv(pa.BufferReader(content), parse_options=options)) == 1
    with pytest.raises(DataError, match="line 2: a quote"):
        read("a.csv", content)


def test_reading_resumes_after_a_bad_row():
    rows = '1,"She said, ""好"".\r\nThen 5"" more"\r\n2,a 5" screen\r\n\r\n' * 1000
    found, notices = outcome(
        f"id,text\r\n{rows}3,x,y\r\n{rows}".encode(), ",", size=4096, errors="skip"
    )
    assert found == [["1", 'She said, "好".\r\nThen 5" more'], ["2", 'a 5" screen']] * 2000
    assert notices == ["standard input: skipped 1 bad row, at line 4002."]


def test_two_readings_of_a_tsv(read):
    content = 'id\ttext\n1\t"good\nx\ty"\n0\tok\n'
    for ambiguous in content, 'id\ttext\n1\t"Yes"\n':
        with pytest.raises(DataError, match=r"line 2: .*quote='\"'.*quote=None"):
            read("a.tsv", ambiguous)
    assert read("a.tsv", content, quote='"')["text"] == ["good\nx\ty", "ok"]
    assert read("a.tsv", content, quote=None)["text"] == ['"good', 'y"', "ok"]
    assert read("a.tsv", content + '2\t"a\nb"\n')["text"] == ["good\nx\ty", "ok", "a\nb"]
    assert read("a.tsv", content + '2\t"No," he said\n')["text"][::3] == ['"good', '"No," he said']
    assert read("a.tsv", 'id\ttext\n1\t"a ""b"""\n')["text"] == ['a "b"']


@pytest.mark.parametrize("late", ['1\t"great\n2\t5"\n', '1\t"No," he said\n'])
def test_quotes_after_the_head_swallow_no_row(read, late):
    with pytest.raises(DataError, match=r"line 200002: .*quote=None"):
        read("a.tsv", "id\ttext\n" + "0\tplain\n" * 200_000 + late)


def test_a_stated_dialect(read):
    assert read("a.csv", "a,b\n'x,''y',\"\n", quote="'") == {"a": ["x,'y"], "b": ['"']}
    content = 'id,text\n1,"a 5\\" screen"\n'
    with pytest.raises(DataError, match=r"line 2: .*escape='\\\\'"):
        read("a.csv", content)
    assert read("a.csv", content, escape="\\")["text"] == ['a 5" screen']


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('a,b\r1,"x\ny"\r', {}),
        ('a,b\r\r\n1,"x\ny"\r\r\n', {}),
        ("a，b\n1，「x\ny「\n", {"delimiter": "，", "quote": "「"}),
        ("a,b\n1,x\\\ny\n", {"escape": "\\"}),
    ],
)
def test_other_marks(read, content, options):
    assert read("a.csv", content, **options) == {"a": ["1"], "b": ["x\ny"]}


def test_unwanted_columns_cannot_fail():
    data = b"id,Text\n1,a\n\xff,b\n"
    assert outcome(data, ",", columns=["text"])[0] == [["a"], ["b"]]
    assert "line 3: byte 0xff" in outcome(data, ",", columns=["id"])[0]


def test_unnamed_columns_that_fill_late(read, load, tmp_path):
    table = read("a.csv", "v1,v2,,,\n" + "a,b,,,\n" * 350 + "c,d,,e,\n")
    assert list(table) == ["v1", "v2", "column_3", "column_4"]
    assert table["column_4"] == [""] * 350 + ["e"]
    book = openpyxl.Workbook()
    for row in [["v1", "v2"], *[["a", "b"]] * 350, ["c", "d", None, "e"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx") == table


def test_an_unnamed_column_that_fills_after_the_head(read):
    with pytest.raises(DataError, match=r"line 200002: .*Name every column"):
        read("a.csv", "v1,v2,\n" + "ab,cd,\n" * 200_000 + "c,d,e\n")


@pytest.mark.usefixtures("any_batch_size")
def test_a_stray_return(read):
    table = read("a.csv", "one\nhalf\r other\nthree\n", column_names=["text"])
    assert table == {"text": ["one", "half\r other", "three"]}


def test_east_asian_dates(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["day", "era", "time"])
    book.active.append([45292, 45292, 0.5])
    for cell, number_format in zip(book.active[2], [31, 57, 32], strict=True):
        cell.number_format = "0.00"
        cell._style.numFmtId = number_format
    book.save(tmp_path / "a.xlsx")
    table = {"day": ["2024-01-01"], "era": ["2024-01-01"], "time": ["12:00:00"]}
    assert load(tmp_path / "a.xlsx") == table


@pytest.mark.usefixtures("backend")
def test_many_bad_quotes_take_linear_work():
    rows, [notice] = outcome(b"a,b\n" + b'12","x\n' * 30_000 + b"1,y\n", ",", errors="skip")
    assert rows == [["1", "y"]]
    assert "skipped 30000 bad rows" in notice


def test_pandas_is_not_imported(save):
    path = save("a.csv", "a,b\n" + '1,"x"\n' * 300)
    code = (
        "import sys; from wordspan.io.reading import ReadOptions, read_batches;"
        f"print(sum(map(len, read_batches({path!r}, ReadOptions()))), 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "300 False\n"
