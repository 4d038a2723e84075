import csv
import io
import subprocess
import sys
import tracemalloc
import warnings
from collections import Counter
from unittest import mock

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordspan.files.delimited import plain_records
from wordspan.files.plain_text import cursor

from wordspan.core.errors import DataError, WordspanWarning
from wordspan.io import streams
from wordspan.io.csv import headers
from wordspan.io.csv import reader as csv_rows
from wordspan.io.csv.dialects import Dialect
from wordspan.io.decoding import Decoder
from wordspan.io.faults import Faults
from wordspan.io.options import ReadOptions
from wordspan.kernels import native

PARTS = ["a", "b c", "好", '"', '""', "\n", "\r\n", "\r", "\t", ",", " ", "\\", "\u3000", "\ufeff"]
CELLS = st.lists(st.sampled_from(["x", "y"] * 4 + PARTS + ["\0"]), max_size=4).map("".join)
TABLES = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=8)
)
BLOCK_SIZES = st.sampled_from([1, 9, 40, 2**20])


def outcome(data, delimiter, *, size=2**20, sample=200, fast=True, **options):
    """The rows with their lines or else the error, the notices, and the corrections."""
    options = ReadOptions(**options)
    faults = Faults("a", options.errors)
    parse = csv_rows.parse_block if fast else lambda *_: None
    with (
        mock.patch.object(streams, "BATCH_BYTES", size),
        mock.patch.object(headers, "SAMPLE_ROWS", sample),
        mock.patch.object(csv_rows, "parse_block", parse),
        warnings.catch_warnings(record=True) as notices,
    ):
        warnings.simplefilter("always", WordspanWarning)
        decoder = Decoder(streams.Source(io.BytesIO(data), "a"), "utf-8", faults)
        try:
            rows = [
                (place, list(row.values()))
                for batch, places in csv_rows.read_delimited(decoder, options, delimiter)
                for place, row in zip(places, batch.to_pylist(), strict=True)
            ]
            faults.report()
        except DataError as error:
            rows = str(error)
    return rows, [str(notice.message) for notice in notices], faults.corrections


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


def test_every_cell_or_a_notice_or_an_error():
    counts = Counter()

    def counted(*arguments):
        parsed = plain_records.parse_block(*arguments)
        counts["fast" if parsed else "careful"] += 1
        return parsed

    @given(
        TABLES,
        st.sampled_from(["csv", "all", "pandas", "polars", "join"]),
        st.sampled_from(",\t"),
        st.sampled_from(["\n", "\r\n"]),
        BLOCK_SIZES,
    )
    def check(rows, writer, delimiter, end, size):
        if writer == "join":  # which has no way to write these
            delimiter, gone = "\t", dict.fromkeys(b"\t\r\n")
            rows = [[cell.translate(gone) for cell in cells] for cells in rows]
        elif end == "\n":  # the csv module of Python 3.11 then leaves a CR unquoted
            rows = [[cell.replace("\r", "\r\n") for cell in cells] for cells in rows]
        rows = [cells if "".join(cells).strip() else ["z", *cells[1:]] for cells in rows]
        text = write(writer, rows, delimiter, end)
        with mock.patch.object(csv_rows, "parse_block", counted):
            found, notices, _ = outcome(text.encode(), delimiter, size=size, sample=2)
        stated = outcome(
            text.encode(), delimiter, size=size, sample=2, quote=None if writer == "join" else '"'
        )
        assert [cells for _, cells in stated[0]] == rows
        if found == stated[0]:
            return
        if writer != "join":
            assert delimiter == "\t"
            assert "quote=" in notices[0]
        elif not notices and not isinstance(found, str):
            # Nothing tells this file from one with proper quotes.
            quoted = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
            assert [cells for _, cells in found] == quoted[1:]
            assert len(found) == len(rows) or len(rows[0]) == 1

    check()
    assert counts["fast"] > counts["careful"]


SOUP = st.lists(
    st.sampled_from([part.encode() for part in PARTS] + [b"x,y\n", b"x\ty\n"] * 5 + [b"\xff"]),
    max_size=25,
).map(b"".join)


@given(
    SOUP,
    st.sampled_from([b"a,b\n", b"a\n", b"a,b,,\n", b"a,\n", b"a\tb\n"]),
    BLOCK_SIZES,
    st.sampled_from(["strict", "skip", "replace"]),
    st.sampled_from([{}, {}, {"quote": None}, {"escape": "\\"}, {"columns": ["a"]}]),
)
def test_the_fast_and_the_careful_reader_agree(soup, header, size, errors, options):
    delimiter = "\t" if b"\t" in header else ","
    options = {"size": size, "sample": 1, "errors": errors, **options}
    fast = outcome(header + soup, delimiter, **options)
    careful = outcome(header + soup, delimiter, fast=False, **options)
    assert fast[0] == careful[0]
    assert bool(fast[1]) >= bool(careful[1]) or isinstance(fast[0], str)


@pytest.mark.skipif(native is None, reason="no kernels")
@given(SOUP, st.sampled_from(",\t"), st.sampled_from(['"', None]), st.booleans())
def test_the_kernel_equals_its_twin(block, delimiter, quote, one_column):
    kernel = plain_records.scan_with_kernel(block, Dialect(delimiter, quote), one_column)
    twin = plain_records.scan_in_python(block, Dialect(delimiter, quote), one_column)
    assert kernel._replace(starts=list(kernel.starts)) == twin


def test_prose_stays_on_the_fast_reader_which_resumes_after_a_bad_row():
    rows = '1,"She said, ""好"".\r\nThen 5"" more"\r\n2,a 5" screen\r\n\r\n' * 1000
    data = f"id,text\r\n{rows}3,x,y\r\n{rows}".encode()
    with mock.patch.object(cursor, "split_lines", wraps=cursor.split_lines) as careful:
        found, notices, _ = outcome(data, ",", size=4096, errors="skip")
    assert found[-2:] == [
        (7999, ["1", 'She said, "好".\r\nThen 5" more']),
        (8001, ["2", 'a 5" screen']),
    ]
    assert len(found) == 4000
    assert notices == ["a: skipped 1 bad row, at line 4002."]
    assert sum(len(call.args[0]) for call in careful.call_args_list) < len(data) / 5


@pytest.mark.parametrize("before", [0, 500])
@pytest.mark.parametrize("size", [64, 2**20])
@pytest.mark.parametrize(
    "cells", [['"great value', "bad", 'screen is 5"', "ok"], ["See", '"', "Paris", '"', "."]]
)
def test_quotes_do_not_swallow_rows(cells, size, before):
    cells = ["plain"] * before + cells
    for line in ("{}\tO\n", "O\t{}\n"):
        data = ("a\tb\n" + "".join(map(line.format, cells))).encode()
        rows, [notice], corrections = outcome(data, "\t", size=size)
        assert [sorted(row) for _, row in rows] == [sorted([cell, "O"]) for cell in cells]
        assert "quote=None" in notice
        assert corrections
        assert outcome(data, "\t", size=size, quote=None) == (rows, [], [])


def test_one_late_line_shows_that_quotes_do_join_lines():
    data = b'a\tb\n1\t"x\ny\tz"\n' + b"2\tplain\n" * 500 + b'3\t"x\ny"\n'
    rows, [notice], corrections = outcome(data, "\t", size=64)
    assert (rows[0], rows[-1], corrections) == ((2, ["1", "x\ny\tz"]), (504, ["3", "x\ny"]), [])
    assert "quotes join lines 2 to 3" in notice
    assert outcome(b'a\tb\n1\t"x\ny\tz"\t\n', "\t") == ([(2, ["1", "x\ny\tz"])], [], [])


def test_a_stated_dialect(read):
    assert read("a.csv", "a,b\n'x,''y',\"\n", quote="'") == {"a": ["x,'y"], "b": ['"']}
    content = 'id,text\n1,"a 5\\" screen"\n'
    with pytest.raises(DataError, match=r"line 2: .*escape='\\\\'"):
        read("a.csv", content)
    assert read("a.csv", content, escape="\\")["text"] == ['a 5" screen']


@pytest.mark.parametrize("before", [0, 300])
def test_unwanted_columns_cannot_fail(before):
    data = b"id,Text\n" + b"1,a\n" * before + b"\xff,b\n"
    assert outcome(data, ",", columns=["text"])[0][-1] == (before + 2, ["b"])
    assert f"line {before + 2}: byte 0xff" in outcome(data, ",", columns=["id"])[0]


@pytest.mark.filterwarnings("ignore:.*leaves a column unnamed")
def test_unnamed_columns_that_fill_late(read, load, tmp_path):
    table = read("a.csv", "v1,v2,,,\n" + "a,b,,,\n" * 350 + "c,d,,e,\n")
    assert list(table) == ["v1", "v2", "column_3", "column_4"]
    assert table["column_4"] == [""] * 350 + ["e"]
    book = openpyxl.Workbook()
    for row in [["v1", "v2"], *[["a", "b"]] * 350, ["c", "d", None, "e"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx") == table


@pytest.mark.usefixtures("any_batch_size")
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_stray_return(read, name):
    with pytest.warns(WordspanWarning, match="line 2 ends in a lone CR"):
        table = read(name, "one\nhalf\r other\nthree\n", column_names=["text"])
    assert table == {"text": ["one", "half", " other", "three"]}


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


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("編號,評論\n1,房間很乾淨", "big5"),
        ("番号,感想\n1,部屋がきれい", "cp932"),
        ("번호,후기\n1,방이 깨끗해요", "cp949"),
        ("номер,отзыв\n1,чисто", "cp1251"),
    ],
)
def test_the_hint_shows_the_right_encoding(read, text, encoding):
    with pytest.raises(DataError, match=f"encoding='{encoding}' gives '{text[:5]}"):
        read("a.csv", text.encode(encoding))


def test_many_bad_quotes_take_linear_work():
    put_back = cursor.Cursor.put_back
    with mock.patch.object(cursor.Cursor, "put_back", autospec=True, side_effect=put_back) as spy:
        rows, [notice], _ = outcome(b"a,b\n" + b'12","x\n' * 1000 + b"1,y\n", ",", errors="skip")
    assert rows == [(1002, ["1", "y"])]
    assert "skipped 1000 bad rows" in notice
    assert sum(len(call.args[1]) for call in spy.call_args_list) < 2000


def test_a_quote_that_is_never_closed_takes_flat_memory(monkeypatch):
    monkeypatch.setattr(cursor, "_SPOOL_MEMORY_BYTES", 2**14)
    data = b'a,b\n1,"open\n' + (b"2," + b"x" * 200 + b"\n") * 20_000
    outcome(b"a,b\n1,2\n", ",")
    tracemalloc.start()
    try:
        error, _, _ = outcome(data, ",", size=2**14)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "line 2: a quote" in error
    assert peak < len(data) / 3


def test_pandas_is_not_imported(save):
    path = save("a.csv", "a,b\n" + '1,"x"\n' * 300)
    code = (
        "import sys; from wordspan.io.reading import ReadOptions, read_batches;"
        f"print(sum(map(len, read_batches({path!r}, ReadOptions()))), 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "300 False\n"
