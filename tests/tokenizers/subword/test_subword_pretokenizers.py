"""Pre-tokenizers and translated patterns, against the libraries whose results they must give."""

import json
import subprocess
import sys

import numpy as np
import pytest
import regex
from hypothesis import assume, given
from hypothesis import strategies as st

from wordspan.columns.alignment import UNCHANGED, ColumnAlignment
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.python_lists import ListMaker
from wordspan.columns.strings import Texts
from wordspan.patterns.classes import members
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.subword.pretokenizers.from_json import (
    pretokenizer_from,
    pretokenizer_of_matches,
)
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import (
    NAMED_PATTERNS,
    from_oniguruma,
    from_tiktoken,
    space_class,
    word_class,
)
from wordspan.tokenizers.subword.pretokenizers.splitting import BEHAVIORS
from wordspan.tokenizers.subword.steps import Uncovered

tokenizers = pytest.importorskip("tokenizers")

LLAMA = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
MODEL_PATTERNS = {
    **NAMED_PATTERNS,
    "llama": LLAMA,
    "qwen": LLAMA.replace("{1,3}", ""),
    "tekken": regex.sub(r"\(\?i:.*?\)\?|\{1,3\}", "", NAMED_PATTERNS["o200k"]),
    "deepseek": (
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
        r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
}
# U+11DE0 is a digit to some of the engines only, and U+0295 has changed its category.
ALPHABET = [*"   aab'sStſK\n\r\t12²٣.,-_▁▂é中😀\xa0\x1c\x85\u0301\u0295\U00011de0", "'ll", "  "]
texts = st.lists(st.sampled_from(ALPHABET), min_size=1, max_size=12).map("".join)


def section(kind, **fields):
    return {"type": kind, **fields}


def sequence(*steps):
    return section("Sequence", pretokenizers=list(steps))


def byte_level(adds=False, cuts=True):
    return section("ByteLevel", add_prefix_space=adds, use_regex=cuts, trim_offsets=True)


def split(pattern, behavior="Isolated", invert=False):
    return section("Split", pattern=pattern, behavior=behavior, invert=invert)


def metaspace(mark="▁", scheme="always", splits=True):
    return section("Metaspace", replacement=mark, prepend_scheme=scheme, split=splits)


def digits(singly):
    return section("Digits", individual_digits=singly)


def reference(settings):
    model = {"type": "BPE", "vocab": {}, "merges": []}
    file = json.dumps({"pre_tokenizer": settings, "model": model})
    return tokenizers.Tokenizer.from_str(file).pre_tokenizer


def expected_words(theirs, text, is_byte_level):
    words = theirs.pre_tokenize_str(text)
    decode = tokenizers.decoders.ByteLevel().decode if is_byte_level else "".join
    return [(decode([word]), span) for word, span in words]


def column_words(ours, rows, is_first, lie_apart=False):
    """Each row's words with their spans in characters."""
    strings = Texts.pack([part for row in rows for part in ("é", row)] if lie_apart else rows)
    strings = strings.take(np.arange(1, len(strings), 2)) if lie_apart else strings
    spans, mask = (strings.starts, strings.ends), np.full(len(rows), is_first)
    result = ours.column(Column(strings, spans, alignment=ColumnAlignment.unchanged), mask)
    lists = ListMaker().rows_of(result)
    assert ListMaker().rows_of(ours.column(Column(strings), mask)) == lists
    words = result.lists.items
    before = np.append(0, np.cumsum(strings.data & 0xC0 != 0x80))
    bases = before[strings.starts][result.lists.owners()]
    places = words.alignment().locate(words.strings.starts, words.strings.ends)
    found = zip(*((before[side] - bases).tolist() for side in places), strict=True)
    return [[(word, next(found)) for word in row] for row in lists]


def check(settings, rows, lie_apart=False):
    ours, theirs = pretokenizer_from(settings, has_normalizer=False), reference(settings)
    expected = [expected_words(theirs, row, ours.is_byte_level) for row in rows]
    assert column_words(ours, rows, True, lie_apart) == expected
    for row, words in zip(rows, expected, strict=True):
        assert ours.words(row, True) == [word for word, _ in words]
        items = ours.items(Item(row, (0, len(row)), alignment=UNCHANGED), True)
        assert [(item.value, item.place(0, len(item.value))) for item in items] == words


behaviors = st.sampled_from(BEHAVIORS)
patterns = st.sampled_from(
    [{"String": " "}, {"String": "a."}, {"Regex": r"\s+"}, {"Regex": r"[ab]|\d{2}"}]
)
schemes = st.sampled_from(["always", "first", "never"])
steps = st.one_of(
    st.builds(split, patterns, behaviors, st.booleans()),
    st.builds(digits, st.booleans()),
    st.builds(section, st.just("Punctuation"), behavior=behaviors),
    st.builds(section, st.sampled_from(["Whitespace", "WhitespaceSplit", "BertPreTokenizer"])),
    st.builds(section, st.just("CharDelimiterSplit"), delimiter=st.sampled_from("-中")),
    st.builds(metaspace, st.sampled_from("▁_ "), schemes, st.booleans()),
)
last_steps = st.lists(st.builds(byte_level, st.booleans(), st.booleans()), max_size=1)

MODELS = {
    "gpt2": byte_level(),
    "prefixed": byte_level(adds=True),
    "smollm": sequence(digits(True), byte_level()),
    "numbers": sequence(digits(False), byte_level()),
    "llama": sequence(split({"Regex": LLAMA}), byte_level(cuts=False)),
    "t5": sequence(section("WhitespaceSplit"), metaspace()),
    "flan": section("Metaspace", replacement="▁", add_prefix_space=True),
    "mistral": metaspace(scheme="first", splits=False),
}


@pytest.mark.parametrize("name", MODELS)
@given(st.lists(texts, max_size=3), st.booleans())
def test_the_steps_of_common_models(name, rows, lie_apart):
    check(MODELS[name], rows, lie_apart)


@pytest.mark.heavy
@given(st.lists(steps, max_size=3), last_steps, st.lists(texts, max_size=4), st.booleans())
def test_any_sequence_of_steps(first, last, rows, lie_apart):
    try:
        check(sequence(*first, *last), rows, lie_apart)
    except Uncovered as reason:
        assume('"first"' not in str(reason))
        raise


@pytest.mark.parametrize("behavior", BEHAVIORS)
@pytest.mark.parametrize("invert", [False, True])
def test_every_behavior(behavior, invert):
    check(split({"String": "-"}, behavior, invert), ["-a--é-", "b", "--", "c-d"])


def test_only_the_start_of_a_row_is_first(backend):
    ours = pretokenizer_from(metaspace(scheme="first"))
    assert ours.words("a b", False) == ["a", "▁b"]
    assert column_words(ours, ["a b"], False) == [[("a", (0, 1)), ("▁b", (1, 3))]]
    check(sequence(section("WhitespaceSplit"), metaspace(scheme="first")), ["a b", " a", " "])


def test_no_pretokenizer_and_plain_matches():
    assert pretokenizer_from(None).words("a b", True) == ["a b"]
    assert column_words(pretokenizer_from(None), ["a b"], True) == [[("a b", (0, 3))]]
    matches = pretokenizer_of_matches("a+")
    assert (matches.words("aa ba", True), matches.is_byte_level) == (["aa", "a"], True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (section("UnicodeScripts"), "its pre-tokenizer UnicodeScripts"),
        (sequence(byte_level(), digits(True)), "Digits after ByteLevel"),
        (sequence(digits(True), metaspace(scheme="first")), "after other steps"),
        (split({"String": ""}), "Split at"),
        (split({"Regex": "a*"}), "empty string"),
        (split({"Regex": r"\p{Emoji}"}), "the class"),
        *[
            (split({"Regex": pattern}), "the syntax near")
            for pattern in [r"(a)\1", "(?i:ss)", "(?i:é)", "[[:alpha:]]", r"\h", "[a", "(?m:.)"]
        ],
    ],
)
def test_what_is_not_covered_is_named(settings, message):
    with pytest.raises(Uncovered, match=message):
        pretokenizer_from(settings)


def test_single_rows_need_neither_numpy_nor_the_libraries():
    code = (
        f"import sys; from {pretokenizer_from.__module__} import pretokenizer_from\n"
        f"assert pretokenizer_from({MODELS['t5']!a}).words('a b', True)\n"
        "assert not {'numpy', 'tokenizers', 'tiktoken'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def check_oniguruma(pattern, text):
    matcher = compiled_pattern(from_oniguruma(pattern))
    theirs = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "removed", invert=True)
    assert matcher.spans(text) == [span for _, span in theirs.pre_tokenize_str(text)]


def tiktoken_matches(pattern, text):
    """Every substring is a token, so each match becomes one."""
    parts = {text[a:b].encode() for b in range(len(text) + 1) for a in range(b)}
    ranks = {part: n for n, part in enumerate(parts | {bytes([n]) for n in range(256)})}
    encoding = pytest.importorskip("tiktoken").Encoding(
        "", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
    )
    return [encoding.decode([n]) for n in encoding.encode_ordinary(text)]


@pytest.mark.heavy
@pytest.mark.parametrize("name", MODEL_PATTERNS)
@given(st.lists(texts, min_size=1, max_size=3).map("".join))
def test_models_patterns_keep_their_matches_and_their_kernel(name, text):
    pattern = MODEL_PATTERNS[name]
    check_oniguruma(pattern, text)
    assert compiled_pattern(from_tiktoken(pattern)).tokens(text) == tiktoken_matches(pattern, text)
    for translate in (from_oniguruma, from_tiktoken):
        assert compiled_pattern(translate(pattern)).path() == compiled_pattern(pattern).path()


ATOMS = r"a s \x20 \n . \s \S \w \W \d [\w] [^\W1] [a-s-] [^a[\d,]] [\p{L}&&[^a]] \P{Ll} \u4e2d \."
REPEATS = ["", "", "", "+", "*", "?", "+?", "++", "?+", "{2}", "{2}?", "{1,2}+", "{1,2}?", "{2,}"]
ANCHORS = ["^", "$", r"\A", r"\z", r"\Z", r"\b", r"\B", "(?<=a)", r"(?<!\s)"]
repeats = st.sampled_from(REPEATS)
generated_patterns = st.recursive(
    st.tuples(st.sampled_from(ATOMS.split()), repeats).map("".join),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["", "|", *ANCHORS]), inner).map("".join),
        st.permutations([0, 1])
        .flatmap(lambda order: st.tuples(*([inner, st.sampled_from(ANCHORS)][n] for n in order)))
        .map("".join),
        st.builds("({}{}){}".format, st.sampled_from(["", "?i:", "?>", "?!"]), inner, repeats),
    ),
    max_leaves=4,
)


@pytest.mark.heavy
@given(generated_patterns, texts)
def test_generated_patterns(pattern, text):
    try:
        check_oniguruma(pattern, text)
        ours = [text[a:b] for a, b in compiled_pattern(from_tiktoken(pattern)).spans(text)]
    except Uncovered:
        assume(False)
    assert ours == tiktoken_matches(pattern, text)


def every_character():
    return "".join(chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000)


@pytest.mark.heavy
@pytest.mark.parametrize(
    "pattern",
    [
        *(rf"\p{{{name}}}" for name in ["L", "N", "M", "P", "S", "C", "Ll", "Han"]),
        *[r"\s", r"\w", r"[\w]", r"\d", "(?i:[a-z])", r"[^\s\p{L}\p{N}]"],
    ],
)
def test_classes_on_every_code_point(pattern):
    text = every_character()
    rest = tokenizers.normalizers.Replace(tokenizers.Regex(pattern + "+"), "").normalize_str(text)
    is_same = regex.sub(from_oniguruma(pattern) + "+", "", text) == rest
    assert is_same
    ranks = {bytes([n]): n for n in range(256)}
    encoding = pytest.importorskip("tiktoken").Encoding(
        "", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
    )
    found = "".join(regex.findall(from_tiktoken(pattern) + "+", text))
    is_same = found.encode() == bytes(encoding.encode_ordinary(text))
    assert is_same


@pytest.mark.heavy
@pytest.mark.parametrize(
    "settings", [section("Whitespace"), section("BertPreTokenizer"), MODELS["numbers"]]
)
def test_steps_on_every_code_point(settings):
    """A character in the wrong class would move a cut, or add one."""
    text, ours, theirs = every_character(), pretokenizer_from(settings), reference(settings)
    for row in (text[n : n + 4096] for n in range(0, len(text), 4096)):
        words = expected_words(theirs, row, ours.is_byte_level)
        assert ours.words(row, True) == [word for word, _ in words]


@pytest.mark.heavy
def test_the_classes_of_added_tokens():
    theirs = tokenizers.Tokenizer(tokenizers.models.BPE())
    theirs.add_tokens([tokenizers.AddedToken("<x>", single_word=True, lstrip=True)])
    edges = {edge for c in (word_class(), space_class()) for pair in members(c) for edge in pair}
    for character in (chr(point) for edge in edges for point in (edge - 1, edge)):
        found = theirs.encode(character + "<x>").offsets
        start = 0 if regex.match(space_class(), character) else 1
        assert found == ([] if regex.match(word_class(), character) else [(start, 4)])
