import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from wordspan.cli.display.summary import Bin, Summary


def test_the_figures(run, write):
    rows = ['"a a a b"', '"a b c"', '"d"', '""', "null"]
    done = run("stats", write("in.jsonl", "".join(f'{{"t": {row}}}\n' for row in rows)))
    lines = [" ".join(line.split()) for line in re.sub("[█-▏]", "", done.out).splitlines()]
    totals = "rows 5|null rows 1|rows without tokens 1|tokens 8|types 4|types seen once 2"
    assert lines[:6] == totals.split("|")
    assert {"0 0 1 3 4 4 4 2.0", "1 50.0%", "2 75.0%", "4 100.0%", "a 4"} <= set(lines)


def test_long_rows_do_not_flatten_the_histogram():
    summary = Summary(Counter({1: 60, 3: 39, 5000: 1}), 0, {"a": 5177}, 9)
    assert summary.histogram(2) == ([Bin(0, 1, 60), Bin(2, 3, 39)], Bin(4, 5000, 1))


def test_the_size_that_covers_a_share():
    summary = Summary(Counter({10: 1}), 0, {"a": 5, "b": 4, "c": 1}, 9)
    assert [summary.size_covering(percent) for percent in (50, 51, 90, 100)] == [1, 2, 2, 3]


@pytest.mark.parametrize(("text", "charts"), [("", 0), ("\n", 0), ("a", 3), ("北京 a a\nb\n", 3)])
def test_the_report_stands_alone(run, write, here, text, charts):
    assert run("stats", write("in.txt", text), "--report", "r.html").status == 0
    page = (here / "r.html").read_text(encoding="utf-8")
    drawings = re.findall("<svg.*?</svg>", page, re.S)
    assert [ElementTree.fromstring(svg).tag for svg in drawings] == ["svg"] * charts
    assert not re.search(r"<script|src=|href=|url\(", page)


@pytest.mark.posix  # Windows allows no "<" in a name
def test_tokens_stay_text(run, write, here):
    done = run("stats", write("<b>.txt", "<script> \x1b[2J\n"), "--report", "r.html")
    page = (here / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|\x1b", page)
    assert "\\x1b[2J" in done.out
    assert "\x1b" not in done.out


def test_tokens_per_byte(run, write):
    lines = map(str.split, run("stats", write("in.txt", "a b\n我们 c\n")).out.splitlines())
    assert {("bytes", "11"), ("tokens", "per", "byte", "0.364")} <= set(map(tuple, lines))
