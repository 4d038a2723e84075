"""The BERT tokenizers, against Hugging Face's library with generated vocabularies."""

import unicodedata
from functools import cache

import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import AddedToken, Tokenizer
from tokenizers.models import WordPiece
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

import wordspan as ws
from support import rows_of, texts

MANY = settings(max_examples=settings().max_examples * 3)
PREFIXES = st.sampled_from(["##", "@", "续"])
SPECIALS = ["[UNK]", "[CLS]"]
IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def columns(rows):
    return st.lists(rows, min_size=1, max_size=5)


def library_tokenizer(rng, rows, normalizer, prefix="##", limit=100):
    """Its vocabulary holds random parts of the rows' words, so most words can be cut, not all."""
    splitter, pieces = BertPreTokenizer(), list(SPECIALS)
    for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(" ".join(rows))):
        pieces += pieces_of(rng, word, prefix)
    theirs = Tokenizer(wordpiece(rng, pieces, prefix, limit))
    theirs.normalizer, theirs.pre_tokenizer = normalizer, splitter
    return theirs


def pieces_of(rng, word, prefix):
    return [
        (prefix if start else "") + word[start : start + length]
        for start in range(len(word))
        for length, chance in [(1, 0.9), (2, 0.3), (4, 0.3)]
        if rng.random() < chance
    ]


def wordpiece(rng, pieces, prefix, limit):
    pieces = sorted(set(pieces))
    ids = dict(zip(pieces, rng.sample(range(len(pieces)), len(pieces)), strict=True))
    return WordPiece(
        ids, unk_token="[UNK]", continuing_subword_prefix=prefix, max_input_chars_per_word=limit
    )


def check(ours, rows, tokens, spans=None):
    column = pa.array(rows)
    assert list(map(ours, rows)) == list(map(ours.reference, rows)) == tokens
    assert rows_of(ours.batch(column)) == tokens
    if spans is not None:
        located = ours.with_offsets()
        expected = [
            (row, [start for start, _ in pairs], [end for _, end in pairs])
            for row, pairs in zip(tokens, spans, strict=True)
        ]
        assert list(map(located, rows)) == expected
        assert rows_of(located.batch(column)) == expected


def check_encodings(ours, theirs, rows):
    encodings = [theirs.encode(row) for row in rows]
    ids, spans = [e.ids for e in encodings], [e.offsets for e in encodings]
    # A few combining marks outlive the stripping of accents. If one is reordered, the library
    # gives it the place that it moved to, and we the place that it came from.
    if regex.search(r"\P{ccc=0}", BertNormalizer(strip_accents=True).normalize_str(" ".join(rows))):
        spans = None
    # The library spells an added token as the text had it, and we as the vocabulary does.
    token_of = {number: token for token, number in theirs.get_vocab().items()}
    check(ours, rows, [[token_of[number] for number in row] for row in ids], spans)
    check(ws.Compose([ours, ws.Lookup(ours.vocab)]), rows, ids, spans)


# Each costs half a second for its table, so these few turn every option on and off.
NORMALIZERS = st.sampled_from(
    [
        BertNormalizer(lowercase=True),
        BertNormalizer(lowercase=False),
        BertNormalizer(lowercase=True, strip_accents=False, handle_chinese_chars=False),
        BertNormalizer(lowercase=False, strip_accents=True, clean_text=False),
    ]
)
DICE = st.randoms(use_true_random=True)


@MANY
@given(columns(texts(max_size=15)), NORMALIZERS, PREFIXES, st.sampled_from([3, 100]), DICE)
def test_from_pretrained(tmp_path, rows, normalizer, prefix, limit, rng):
    theirs = library_tokenizer(rng, rows, normalizer, prefix, limit)
    theirs.add_special_tokens(SPECIALS)
    theirs.save(str(tmp_path / "tokenizer.json"))
    check_encodings(
        ws.BertTokenizer.from_pretrained(tmp_path, special_tokens="match"), theirs, rows
    )


@MANY
@given(
    columns(st.lists(st.sampled_from(["<m>", "New", "new", *"  aÉ,海"]), max_size=8).map("".join)),
    st.fixed_dictionaries(
        dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], st.booleans())
    ),
    st.booleans(),
    DICE,
)
def test_from_pretrained_with_added_tokens(tmp_path, rows, traits, lowercase, rng):
    theirs = library_tokenizer(rng, rows, BertNormalizer(lowercase=lowercase))
    theirs.add_tokens([AddedToken(token, **traits) for token in ("<m>", "New")])
    theirs.save(str(tmp_path / "tokenizer.json"))
    check_encodings(ws.BertTokenizer.from_pretrained(tmp_path), theirs, rows)


@cache
def common_characters():
    """By category, the characters that MindSpore's rules and the library's treat alike.

    The library's tables are old, so a character must have kept its category since Unicode 3.2.
    It drops control characters and U+FFFD, where MindSpore makes spaces of the first and keeps
    the last. It only lowers case, where MindSpore folds case and compatibility forms, and drops
    ignorable characters.
    """
    found = {}
    for c in map(chr, range(0x10000)):
        category = unicodedata.category(c)
        is_stable = category == unicodedata.ucd_3_2_0.category(c)
        is_dropped = (category[0] == "C" and c not in "\t\n\r") or c == "\ufffd"
        folded = unicodedata.normalize("NFKD", c.casefold())
        folds_alike = folded == unicodedata.normalize("NFD", c.lower()) and not IGNORABLE.match(c)
        if is_stable and not is_dropped and folds_alike:
            found.setdefault(category, []).append(c)
    return list(found.values())


COMMON_TEXTS = st.lists(
    st.sampled_from("abAÉ  ,$海")
    | st.deferred(lambda: st.one_of(map(st.sampled_from, common_characters()))),
    max_size=20,
).map("".join)


@pytest.mark.heavy
@MANY
@pytest.mark.parametrize("lower_case", [False, True])
@given(rows=columns(COMMON_TEXTS), rng=DICE)
def test_mindspores_rules_where_they_are_the_librarys(lower_case, rows, rng):
    theirs = library_tokenizer(rng, rows, BertNormalizer(lowercase=lower_case))
    vocab = ws.Vocab.from_dict(theirs.get_vocab())
    check_encodings(ws.BertTokenizer(vocab, lower_case=lower_case), theirs, rows)

    # With every word in its vocabulary, the library's tokens are the words.
    normalized = theirs.normalizer.normalize_str(" ".join(rows))
    words = [word for word, _ in theirs.pre_tokenizer.pre_tokenize_str(normalized)]
    theirs.model = wordpiece(rng, [*SPECIALS, *words], "##", 100)
    encodings = [theirs.encode(row) for row in rows]
    tokens, spans = [e.tokens for e in encodings], [e.offsets for e in encodings]
    check(ws.BasicTokenizer(lower_case), rows, tokens, spans)


@MANY
@given(columns(st.text("ab#é海😀", min_size=1, max_size=10)), PREFIXES, st.integers(1, 40), DICE)
def test_wordpiece(words, prefix, limit, rng):
    pieces = [*SPECIALS, *(piece for word in words for piece in pieces_of(rng, word, prefix))]
    theirs = Tokenizer(wordpiece(rng, pieces, prefix, limit))
    ours = ws.WordpieceTokenizer(ws.Vocab.from_dict(theirs.get_vocab()), prefix, limit)
    # The library's limit counts characters, and ours bytes.
    words = [word for word in words if not len(word) <= limit < len(word.encode())]
    if words:
        check_encodings(ours, theirs, words)
        check(ours, [words], [theirs.encode(words, is_pretokenized=True).tokens])
