import pyarrow.parquet as pq
import pytest

import wordspan as ws


def test_counts_fall_and_ties_are_in_order(run, write):
    write("in.txt", "c b a\nb a b\n\nd\n")
    assert run("count", "in.txt") == (0, "b\t3\na\t2\nc\t1\nd\t1\n", "")
    assert run("count", "in.txt", "--top", 1).out == "b\t3\n"
    assert run("count", "in.txt", "--min-freq", 2, "-f", "csv").out == "token,count\nb,3\na,2\n"
    run("count", "in.txt", "--top", 1, "-o", "c.parquet")
    assert pq.read_table("c.parquet").to_pylist() == [{"token": "b", "count": 3}]


def test_tabs_and_line_ends_are_escaped(run, write):
    write("in.jsonl", '{"t": "\\t\\r\\n"}\n{"t": null}\n')
    assert run("count", "in.jsonl", "-t", "char").out == "\\t\t1\n\\n\t1\n\\r\t1\n"
    assert "pass -o vocab.json" in run("vocab", "in.jsonl", "-t", "char").err


@pytest.mark.parametrize("name", ["v.json", "v.txt"])
def test_a_vocabulary_gives_ids(run, write, name):
    write("in.txt", "bb a c\nbab\n")
    specials = ["--special-token", "<pad>", "--special-token", "<unk>"]
    assert run("vocab", "in.txt", "-t", "char", "--min-freq", 2, *specials, "-o", name).status == 0
    assert ws.Vocab.from_file(name).tokens == ["<pad>", "<unk>", "b", " ", "a"]
    assert run("tokenize", "in.txt", "-t", "char", "--vocab", name).out == "2 2 3 4 3 1\n2 4 2\n"
    assert run("vocab", "in.txt", "-t", "char", "--top-k", 1).out == "b\n"


@pytest.mark.parametrize("flags", [[], ["-c", "text"]])
def test_counting_by_a_column(run, write, flags):
    write("in.jsonl", '{"text": "a b b", "y": 2}\n{"text": "c d", "y": 1}\n{"text": "e f"}\n')
    done = run("count", "in.jsonl", "--by", "y", "--top", "1", *flags)
    assert done.out == "1\tc\t1\n2\tb\t2\n\te\t1\n"
    done = run("count", "in.jsonl", "--by", "y", "--min-freq", "2", "-f", "jsonl", *flags)
    assert done.out == '{"label":2,"token":"b","count":2}\n'
    assert run("count", "in.jsonl", "--by", "z", *flags).status == 2
