"""The tokenizers that follow other libraries, held equal to them."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import tokenize
from sacremoses import MosesTokenizer

import wordspan as ws
from support import corpus, rows_of, texts


def moses(language):
    own = MosesTokenizer(language)
    return lambda text: own.tokenize(text, escape=False)


LIBRARIES = {
    "treebank": lambda: tokenize.NLTKWordTokenizer().tokenize,
    "tweet": lambda: tokenize.TweetTokenizer().tokenize,
    "toktok": lambda: tokenize.ToktokTokenizer().tokenize,
    "moses": lambda: moses("en"),
}
PARTS = [
    *"""  ..,,''"`:;()[]&#@-?$/|\t\n\x01\xa0“”’a1Bé²好""",
    "..",
    "!!!!",
    "n't",
    "'s",
    "cannot",
    "Mr",
    "No",
]
PARTS += ["DOT", "MULTI", "&amp;", "&#33;", ":-)", "http://a.b/c", " 'tis", "U.S", "\x1c", "wanna "]
ROWS = st.lists(st.lists(st.sampled_from(PARTS), max_size=14).map("".join) | texts(), max_size=20)


@pytest.mark.parametrize("name", LIBRARIES)
@given(rows=ROWS)
def test_generated_text(name, rows):
    ours, column = ws.get_tokenizer(name), pa.array(rows, pa.string())
    expected = list(map(ours.reference, rows))
    assert ours.batch(column).to_pylist() == expected
    located = rows_of(ours.with_offsets().batch(column))
    assert [tokens for tokens, _, _ in located] == expected
    assert located[:3] == list(map(ours.with_offsets(), rows[:3]))


@pytest.mark.parametrize("step", [pytest.param(1, marks=pytest.mark.heavy), 200])
@pytest.mark.parametrize("source", ["en", "zh", "multi"])
@pytest.mark.parametrize("name", LIBRARIES)
def test_corpora(name, source, step):
    rows = corpus(source)[::step]
    found = ws.get_tokenizer(name).batch(pa.array(rows)).to_pylist()
    assert found == list(map(LIBRARIES[name](), rows))


@pytest.mark.heavy
@pytest.mark.parametrize("language", ["fr", "de", "zh"])
def test_other_languages(language):
    rows = corpus("multi")[::10]
    found = ws.get_tokenizer("moses", language=language).batch(pa.array(rows)).to_pylist()
    assert found == list(map(moses(language), rows))


def test_offsets_index_the_text():
    text = 'He said, "I can\'t..."'
    _, starts, ends = ws.get_tokenizer("treebank").with_offsets()(text)
    slices = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert slices == ["He", "said", ",", '"', "I", "ca", "n't", "...", '"']


@pytest.mark.heavy
def test_spacy():
    import spacy

    text = "Dr. Lee  can't come (yet)."
    assert ws.get_tokenizer("spacy")(text) == [token.text for token in spacy.blank("en")(text)]
    with pytest.raises(ws.OptionError, match="language"):
        ws.get_tokenizer("spacy", language="no such")


def test_cjk_bigrams():
    assert ws.get_tokenizer("cjk")("東京タワー, 서울 a好 กินข้าว") == [
        *["東京", "京タ", "タワ", "ワー", ",", "서울", "a", "好", "กิน", "ข้าว"]
    ]
