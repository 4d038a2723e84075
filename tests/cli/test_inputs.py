import json

import openpyxl
import pyarrow as pa
import pytest

from support import SAMPLES
from wordspan.cli.options.text_column import plausible_columns


def test_reading_options(run, write):
    write("in.csv", "title\n1:a b\n")
    flags = "--skip-rows 1 --input-delimiter : --column-names n,t --type n=int64 -c t -f jsonl"
    done = run("tokenize", "in.csv", *flags.split())
    assert json.loads(done.out) == {"n": 1, "t": "a b", "tokens": ["a", "b"]}
    assert run("tokenize", write("p.txt", "a\nb\n\nc"), "--unit", "paragraph").out == "a b\nc\n"


@pytest.mark.parametrize("sheet", ["1", "2024"])
def test_a_sheet_by_name_or_position(run, sheet):
    book = openpyxl.Workbook()
    second = book.create_sheet("2024")
    second.append(["text"])
    second.append(["a  b"])
    book.save("in.xlsx")
    assert run("tokenize", "in.xlsx", "--sheet", sheet).out == "a b\n"


def test_the_one_text_column_is_used(run):
    done = run("tokenize", SAMPLES / "reviews.csv")
    assert done.out.startswith("面条很好吃，送得也快\n")
    assert done.err == "wordspan: note: using the column 'review'; -c chooses another.\n"


@pytest.mark.parametrize(
    "other",
    [
        ["very good", "very bad"] * 6,
        [f"{n},000.5" for n in range(12)],
        [f"order-{n}f" for n in range(12)],
        [f"2024-01-{n + 10}T10:00:00Z" for n in range(12)],
        [f"March {n + 1}, 2024 9:00 PM" for n in range(12)],
        [f"2024年1月{n + 1}日 10:00" for n in range(12)],
        [f"user{letter}" for letter in "abcdefghijkl"],
        list(range(12)),
        [None] * 12,
    ],
)
def test_what_is_not_text(other):
    sample = pa.record_batch({"other": other, "body": [f"row {n} is text" for n in range(12)]})
    assert plausible_columns(sample) == ["body"]


def test_two_text_columns_are_listed(run, write):
    done = run("count", write("in.csv", "id,title,body\n1,a title,a body\n"))
    assert done.status == 2
    assert "the columns are 'id', 'title', 'body'; choose one with -c." in done.err


@pytest.mark.parametrize("command", ["tokenize", "count", "vocab", "stats"])
@pytest.mark.parametrize(
    "file", [("e.csv", ""), ("e.csv", "a,b\n"), ("e.json", "[]"), ("e.json", ""), ("e.jsonl", "")]
)
def test_empty_files(run, write, command, file):
    done = run(command, write(*file))
    assert (done.status, done.err) == (0, "")
    assert done.out.split()[:2] == (["rows", "0"] if command == "stats" else [])


def test_empty_files_among_others(run, write):
    files = write("e.csv", ""), write("f.csv", "n,t\n1,a a\n"), "e.csv"
    assert run("count", *files).out == "a\t2\n"
    assert run("tokenize", *files).out == "a a\n"
