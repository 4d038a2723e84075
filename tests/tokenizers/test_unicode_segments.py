import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import fresh, rows_of, shared, texts

TOKENIZERS = {
    "Grapheme": ws.GraphemeTokenizer(),
    "Word": ws.UnicodeWordTokenizer(keep_whitespace=True, segment=False),
    "Sentence": ws.SentenceTokenizer(None),
}


def conformance_cases(name):
    for line in shared(f"unicode/{name}BreakTest.txt").read_text().splitlines():
        if case := line.partition("#")[0].strip("÷ \t"):
            yield ["".join(chr(int(c, 16)) for c in part.split("×")) for part in case.split("÷")]


@pytest.mark.parametrize("name", TOKENIZERS)
def test_conformance(name, backend):
    tokenizer, cases = fresh(TOKENIZERS[name]), list(conformance_cases(name))
    assert len(cases) > 400
    assert ("kernel" in tokenizer.explain()) == (backend != "python")
    assert [case for case in cases if tokenizer.reference("".join(case)) != case] == []
    assert rows_of(tokenizer.batch(pa.array(map("".join, cases)))) == cases


@given(st.text("a\r\n\u0301\u200d😀🇳\u0600\u0903각가각क\u094d\u093c\u200c\u1cf5", max_size=12))
def test_graphemes_agree_with_the_regex_module(text):
    assert ws.GraphemeTokenizer()(text) == regex.findall(r"\X", text)


@given(st.text("a1_.ア \t\n\xa0\u202f\u3000\u0301\u200d😀", max_size=12) | texts())
def test_only_blank_words_are_dropped(text):
    words = TOKENIZERS["Word"](text)
    assert "".join(words) == text
    assert ws.UnicodeWordTokenizer(segment=False)(text) == [
        w for w in words if regex.search(r"\S", w)
    ]


@pytest.mark.parametrize("unit", ["🇳", "\u0301", " ", "ᄀ", ".", ")", "\u094d", "\u0600"])
@pytest.mark.parametrize("name", ["grapheme", "word", "sentence"])
def test_long_runs_take_linear_time(name, unit):
    tokenizer, text = ws.get_tokenizer(name), "a." + unit * 100_000 + "\nA"
    assert tokenizer(text) == tokenizer.reference(text)


def test_marks_and_their_script():
    text = "cafe\u0301 ラーメン"
    assert ws.UnicodeScriptTokenizer()(text) == ["cafe", "\u0301", "ラ", "ー", "メン"]
    assert ws.UnicodeScriptTokenizer(join_marks=True)(text) == ["cafe\u0301", "ラーメン"]


def test_every_code_point_has_a_script():
    text = "".join(map(chr, range(0x110000)))
    assert "".join(ws.UnicodeScriptTokenizer(keep_whitespace=True)(text)) == text
