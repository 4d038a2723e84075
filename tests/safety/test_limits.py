"""Past a limit the refusal is clear, and comes without using much memory."""

import gzip
import io
import zipfile

import openpyxl
import pytest

import wordspan as ws
from support import python

CAPPED = """
import resource, sys, wordspan as ws
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
try:
    %s
except ws.WordspanError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("ws.RegexTokenizer(pattern='((a{2000}){2000}){2000}')", "repeats written out"),
        ("ws.RegexTokenizer(pattern='a' * 2_000_000)", "repeats written out"),
        ("ws.RegexTokenizer(pattern='(' * 5000 + ')' * 5000)", "nested"),
        ("ws.JiebaTokenizer(user_dict=['长' * 1001])", "1000 characters"),
        ("list(ws.Dataset.from_files('deep.jsonl'))", "line 1"),
        ("list(ws.Dataset.from_files('line.txt.gz'))", "a line of more than 1 GiB"),
    ],
)
@pytest.mark.unsanitized
def test_refusals_under_a_memory_cap(here, statement, message):
    (here / "deep.jsonl").write_text('{"a":' + "[" * 100_000 + "]" * 100_000 + "}\n")
    (here / "line.txt.gz").write_bytes(gzip.compress(b"a" * 2**22) * 2000)
    done = python("-c", CAPPED % statement)
    assert message in done.stdout, done.stderr


def test_a_long_run_of_unordered_marks_is_normalized_in_linear_time():
    text = "a" + "\u0301\u0316" * 300_000
    assert ws.NormalizeUTF8("NFD")(text) == "a" + "\u0316" * 300_000 + "\u0301" * 300_000
    assert ws.NormalizeUTF8("NFC")(text) == "á" + "\u0316" * 300_000 + "\u0301" * 299_999


def far_row(path):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["a"])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<row r="2"', b'<row r="4000000000"'))


def sparse(path):
    with path.open("wb") as file:
        file.write(b"text " * 2**18)
        file.truncate(2**31 + 2**26)


def packed(start, repeated, times):
    return lambda path: path.write_bytes(gzip.compress(start) + gzip.compress(repeated) * times)


FILES = {
    "far.xlsx": (far_row, "", "1,048,576"),
    "header.csv.gz": (packed(b"a", b"," * 10**6, 100), "", "32,768 cells"),
    "row.csv.gz": (packed(b"a,b\n1,2\n", b"," * 10**6, 100), "", "32,768"),
    "cell.csv.gz": (packed(b'a,b\n1,"', b"word\n" * 10**6, 1000), "", "256 MiB"),
    "large.txt": (sparse, "unit='file'", "2 GiB"),
    "deep.jsonl": (packed(b'{"a":' + b"[" * 50 + b"1" + b"]" * 50 + b"}", b"", 0), "", "48 deep"),
}


@pytest.mark.posix
@pytest.mark.unsanitized
@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(here, name):
    make, options, message = FILES[name]
    make(here / name)
    done = python("-c", CAPPED % f"ws.Dataset.from_files({name!r}, {options}).write('a.parquet')")
    assert message in done.stdout, done.stderr
