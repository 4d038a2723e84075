"""Chunker."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import ROOT

BPE = ws.HuggingFaceTokenizer(ROOT / "corpora" / "tokenizer.json")
WORDS = ws.UnicodeWordTokenizer()
OTHERS = [str.split, ws.Compose([ws.CaseFold(), WORDS, ws.Ngram([1, 2])])]
PARTS = [*"a.。好 \n\u0301\xa0", "\n\n", "the", " river", ". It", "👍🏽", "\r\n", "rising"]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("size", "overlap", "text", "passages"),
    [
        (16, 0, " One.\n\nTwo. Three. Four. ", ["One.", "Two. Three.", "Four."]),
        (20, 0, "Go. Ask Dr. Lee now.\n", ["Go. Ask Dr. Lee now."]),
        (16, 0, "Go. Ask Dr. Lee now.", ["Go.", "Ask Dr. Lee now."]),
        (9, 0, "ab\ncd ef gh", ["ab", "cd ef gh"]),
        (9, 0, "他走了。“你好。”很好。", ["他走了。“你好。”", "很好。"]),
        (6, 0, "tide,table", ["tide,", "table"]),
        (3, 0, "👍🏽👍🏽", ["👍🏽", "👍🏽"]),
        (1, 0, "👍🏽", ["👍", "🏽"]),
        (5, 0, " \n ", []),
        (12, 6, "One. Two. Three.", ["One. Two.", "Two. Three."]),
        (8, 3, "to be rising", ["to be", "rising"]),
        (4, 2, "abcdefgh", ["abcd", "cdef", "efgh"]),
    ],
)
def test_passages(size, overlap, text, passages):
    chunker = ws.Chunker(size, overlap=overlap)
    assert chunker(text) == chunker.reference(text) == passages


@pytest.mark.parametrize(
    "tokenizer", [None, BPE, *(pytest.param(t, marks=pytest.mark.heavy) for t in OTHERS)]
)
@given(TEXTS, st.integers(5, 16), st.integers(0, 4))
def test_passages_fit_and_cover_the_text_on_every_path(tokenizer, texts, size, overlap):
    located = ws.Chunker(size, overlap=overlap, tokenizer=tokenizer).with_offsets()
    columns = [column.to_pylist() for column in located.batch(pa.array(texts))]
    for text, passages, starts, ends in zip(texts, *columns, strict=True):
        assert (passages, starts, ends) == located.reference(text) == located(text)
        last_start, last_end = -1, 0
        for passage, start, end in zip(passages, starts, ends, strict=True):
            assert passage == text[start:end] == passage.strip()
            assert len(tokenizer(passage) if tokenizer else passage) <= size
            assert start > last_start
            assert end > last_end
            assert not text[last_end:start].strip()
            assert (tokenizer and overlap) or last_end - start <= overlap
            last_start, last_end = start, end
        assert not text[last_end:].strip()


def test_a_function_is_given_text_in_proportion_to_the_row():
    lengths = []

    def count(text):
        lengths.append(len(text))
        return len(text.split())

    assert ws.Chunker(10, tokenizer=count)("word " * 2000) == [" ".join(["word"] * 10)] * 200
    assert sum(lengths) < 20 * 10_000


def test_a_character_that_is_too_much_names_the_size_that_it_needs():
    with pytest.raises(ws.DataError, match=r"row 1: .*'👍' at position 2 .* at least \d"):
        ws.Chunker(2, tokenizer=BPE).batch(pa.array(["a", "a 👍"]))


def test_options_that_cannot_work_are_refused():
    with pytest.raises(ws.OptionError, match="less than size"):
        ws.Chunker(4, overlap=4)
    with pytest.raises(ws.InputTypeError, match="HuggingFaceTokenizer"):
        ws.Chunker(4, tokenizer="bert")
    with pytest.raises(ws.OptionError, match="gives a text"):
        ws.Chunker(4, tokenizer=ws.Compose([WORDS, ws.Join()]))
    with pytest.raises(ws.InputTypeError, match="flat list"):
        ws.Chunker(4, tokenizer=lambda text: {"input_ids": [1]})("tide")


def test_the_tokenizer_is_saved_too(tmp_path):
    chunker = ws.Chunker(8, overlap=2, tokenizer=BPE)
    chunker.save(tmp_path / "chunker.json")
    assert ws.load(tmp_path / "chunker.json") == chunker


SPACED = [" a", " 好", "\u3000é", ". It", ".\n", "\n\n", "\n", "  ", " the", "\u2029", "。"]


@given(
    st.lists(st.lists(st.sampled_from(SPACED), max_size=60).map("".join), min_size=1, max_size=4),
    st.integers(1, 30),
    st.integers(0, 29),
)
def test_the_kernel_cuts_as_the_definition(texts, size, overlap):
    """Such texts mostly have a space to cut at, so the kernel leaves few of them to Python."""
    located = ws.Chunker(size, overlap=overlap % size).with_offsets()
    columns = [column.to_pylist() for column in located.batch(pa.array(texts))]
    assert list(zip(*columns, strict=True)) == list(map(located.reference, texts))


def test_a_size_beyond_32_bits():
    assert ws.Chunker(2**40, overlap=2**39).batch(pa.array([" a b "])).to_pylist() == [["a b"]]
