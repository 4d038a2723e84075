"""Graphemes, words and sentences, against two other implementations of UAX #29.

uniseg follows Unicode 16 and tells each character's properties, so the texts hold only characters
whose properties are the same there and in ``regex``, where wordspan gets its own.
"""

from collections import defaultdict
from functools import cache
from itertools import accumulate, chain

import pyarrow as pa
import pytest
import regex
import unicode_segmentation_rs
from hypothesis import given, settings
from hypothesis import strategies as st
from uniseg.derived import indic_conjunct_break
from uniseg.emoji import extended_pictographic
from uniseg.graphemecluster import grapheme_cluster_break, grapheme_clusters
from uniseg.sentencebreak import sentence_break, sentences
from uniseg.wordbreak import word_break, words

import wordspan as ws
from support import rows_of

# The other planes hold only ideographs, private use and unassigned code points.
POINTS = [range(0xD800), range(0xE000, 0x20100), range(0xE0000, 0xE0200)]
PROPERTIES = {
    "GCB": lambda c: grapheme_cluster_break(c).value,
    "WB": lambda c: word_break(c).value,
    "SB": lambda c: sentence_break(c).value,
    "InCB": lambda c: indic_conjunct_break(c).value,
    "ExtPict": lambda c: "Yes" if extended_pictographic(c) else "No",
}

# In Unicode 18 a linker holds on to the next consonant even if none comes before it (GB9c).
NEWER_CONJUNCT = regex.compile(
    r"(?<!\p{InCB=Consonant}[\p{InCB=Extend}\p{InCB=Linker}]*)"
    r"\p{InCB=Linker}\p{InCB=Extend}*\p{InCB=Consonant}"
)
# uniseg's SB8 does not look past a character of the class Other for the lower-case letter.
_NO_LETTER = r"[^\p{SB=OLetter}\p{SB=Upper}\p{SB=Lower}\p{SB=ATerm}\p{SB=STerm}]*"
MISREAD_DOT = regex.compile(rf"\p{{SB=ATerm}}{_NO_LETTER}\p{{SB=Other}}{_NO_LETTER}\p{{SB=Lower}}")

MANY = settings(max_examples=settings().max_examples * 4)


@cache
def classes(*names):
    """A string of characters for each combination of these properties' values."""
    found = defaultdict(list)
    for character in map(chr, chain(*POINTS)):
        found[tuple(PROPERTIES[name](character) for name in names)].append(character)
    # regex draws from `random` to trim its cache, which Hypothesis forbids inside a strategy.
    regex.purge()
    agreed = []
    for values, characters in found.items():
        conditions = "".join(rf"(?=\p{{{n}={v}}})" for n, v in zip(names, values, strict=True))
        agreed.append("".join(regex.findall(f"(?s){conditions}.", "".join(characters))))
    assert sum(map(len, agreed)) > 0.95 * sum(map(len, POINTS))
    return [characters for characters in agreed if characters]


@st.composite
def columns(draw, names, alphabets):
    """Short rows, each from a few characters, so that the rules' long contexts come up.

    A row mixes characters of any class with some of one of ``alphabets``. Hypothesis draws only
    the seed, since drawing each character would allow far fewer rows in the same time.
    """
    rng, rows = draw(st.randoms(use_true_random=True)), []
    for _ in range(draw(st.integers(1, 60))):
        few = [rng.choice(some) for some in rng.sample(classes(*names), rng.randint(1, 3))]
        few += rng.choices(rng.choice(alphabets), k=rng.randint(0, 6))
        rows.append("".join(rng.choices(few, k=rng.randint(0, 12))))
    return rows


def located(tokens, keep=bool):
    """Tokens that add up to a text, as ``with_offsets`` gives those that are kept."""
    tokens = list(tokens)
    ends = accumulate(map(len, tokens))
    kept = [(t, end - len(t), end) for t, end in zip(tokens, ends, strict=True) if keep(t)]
    return tuple([token[n] for token in kept] for n in range(3))


def check(tokenizer, rows, expected):
    with_offsets, column = tokenizer.with_offsets(), pa.array(rows, pa.string())
    for row, wanted in zip(rows, expected, strict=True):
        assert tokenizer(row) == tokenizer.reference(row) == wanted[0], ascii(row)
        assert with_offsets(row) == wanted, ascii(row)
    assert rows_of(tokenizer.batch(column)) == [wanted[0] for wanted in expected]
    assert rows_of(with_offsets.batch(column)) == expected


GRAPHEME_ROWS = columns(
    ("GCB", "InCB", "ExtPict"),
    ["\r\n", "\u1100\u1161\u11a8가각", "😀\u200d\u0301", "🇳\u0600", "क\u094d\u093c"],
)
WORD_ROWS = columns(
    ("WB", "ExtPict"),
    ["\r\n", "a:.'", "1,.'", "א\"'", "a1ア_", " \xa0\u202f\u0301", "🇳\u0301", "😀\u200d"],
)
SENTENCE_ROWS = columns(("SB",), ["aA.", "a. )#1", "!) ,A", ".\r\n\u0301a"])


@pytest.mark.heavy
@MANY
@given(GRAPHEME_ROWS)
def test_graphemes_equal_unisegs(rows):
    rows = [row for row in rows if not NEWER_CONJUNCT.search(row)]
    check(ws.GraphemeTokenizer(), rows, [located(grapheme_clusters(row)) for row in rows])


@pytest.mark.heavy
@MANY
@given(WORD_ROWS)
def test_words_equal_unisegs(rows):
    theirs = [list(words(row)) for row in rows]
    check(
        ws.UnicodeWordTokenizer(keep_whitespace=True, segment=False),
        rows,
        list(map(located, theirs)),
    )
    is_visible = regex.compile(r"\P{White_Space}").search
    check(
        ws.UnicodeWordTokenizer(segment=False),
        rows,
        [located(tokens, is_visible) for tokens in theirs],
    )


@pytest.mark.heavy
@MANY
@given(SENTENCE_ROWS)
def test_sentences_equal_unisegs(rows):
    rows = [row for row in rows if not MISREAD_DOT.search(row)]
    check(ws.SentenceTokenizer(None), rows, [located(sentences(row)) for row in rows])


@MANY
@given(SENTENCE_ROWS)
def test_sentences_with_a_letter_or_digit_equal_the_rust_crates(rows):
    """The crate gives no other sentences, but it can judge the rows that uniseg misreads."""

    def worded(found):
        return [sentence for sentence in found if any(map(str.isalnum, sentence))]

    tokenizer = ws.SentenceTokenizer(None)
    for row, ours in zip(rows, rows_of(tokenizer.batch(pa.array(rows))), strict=True):
        assert ours == tokenizer(row), ascii(row)
        assert worded(ours) == worded(unicode_segmentation_rs.unicode_sentences(row)), ascii(row)
