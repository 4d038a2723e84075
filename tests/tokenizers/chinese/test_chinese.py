import random

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from oracles import main_jieba
from support import corpus, rows_of

HAN = st.characters(min_codepoint=0x4DFE, max_codepoint=0x9FD7)
PIECES = st.sampled_from([*"的了是在不我一个中国人民大学生ab1.%-+#&_ ，", "\r\n", "中华人民共和国"])


@given(st.lists(PIECES | PIECES | HAN, max_size=400).map("".join), st.booleans())
def test_the_kernel_equals_jieba(text, hmm):
    assert ws.JiebaTokenizer(hmm=hmm)(text) == main_jieba().lcut(text, HMM=hmm)


@pytest.mark.parametrize("name", ["en", "zh", "multi"])
@pytest.mark.parametrize(
    ("hmm", "step"), [(True, 20), (False, 20), pytest.param(True, 1, marks=pytest.mark.heavy)]
)
def test_corpora(name, hmm, step):
    lines = corpus(name)[::step]
    tokens = rows_of(ws.JiebaTokenizer(hmm=hmm).batch(pa.array(lines)))
    cut = main_jieba().lcut
    assert [a for a, b in zip(lines, tokens, strict=True) if cut(a, HMM=hmm) != b] == []


def test_where_the_ports_differ():
    tokens = ws.JiebaTokenizer()("版本1.2.3于2031-04-09发布")
    assert " ".join(tokens) == "版本 1.2 . 3 于 2031 - 04 - 09 发布"


def test_a_million_characters_without_a_break():
    """jieba itself is quadratic here, and would not finish."""
    assert ws.JiebaTokenizer()("的" * 1_000_000) == ["的"] * 1_000_000
    rare = "".join(map(chr, random.Random(0).choices(range(0x9E00, 0x9FD6), k=1_000_000)))
    assert "".join(ws.JiebaTokenizer()(rare)) == rare
    assert ws.JiebaTokenizer()(rare[:2000]) == main_jieba().lcut(rare[:2000])
