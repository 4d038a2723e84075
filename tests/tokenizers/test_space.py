import sys

import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import check_mindspore_case, corpus, mindspore_cases, rows_of, texts

EVERY_CHARACTER = "x".join(chr(c) for c in range(sys.maxunicode + 1) if not 0xD800 <= c < 0xE000)


def test_every_code_point(backend):
    column = pa.array([EVERY_CHARACTER])
    assert rows_of(ws.SimpleSpaceSplit().batch(column)) == [EVERY_CHARACTER.split()]
    expected = regex.findall(r"\P{White_Space}+", EVERY_CHARACTER)
    assert rows_of(ws.WhitespaceTokenizer().batch(column)) == [expected]


@given(st.lists(texts(max_size=120), max_size=12))
def test_rows_across_blocks(backend, rows):
    result = ws.SimpleSpaceSplit().batch(pa.array(rows, pa.string()))
    assert rows_of(result) == [row.split() for row in rows]


def test_a_wide_space_at_every_place_in_a_block(backend):
    for space in "\xa0\u3000":
        for before in range(131):
            row = "a" * before + space + "好"
            assert rows_of(ws.SimpleSpaceSplit().batch(pa.array([row]))) == [row.split()]


@pytest.mark.parametrize("name", ["en", "zh", "multi"])
def test_corpora(name):
    lines = corpus(name)
    assert rows_of(ws.SimpleSpaceSplit().batch(pa.array(lines))) == list(map(str.split, lines))


def test_mindspore_cases(backend):
    for case in mindspore_cases("WhitespaceTokenizer", "UnicodeCharTokenizer"):
        check_mindspore_case(getattr(ws, case["op"])(), case)
