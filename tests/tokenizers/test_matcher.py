"""Matcher, held equal to one alternation of named groups."""

import pickle
from pathlib import Path

import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from support import rows_of

LETTERS = "aabbAB  iIİıkK\u212aß1.好"
WORDS = st.lists(st.text(LETTERS, min_size=1, max_size=5), min_size=1, max_size=6).map(tuple)
PATTERNS = st.sampled_from(
    [
        r"a+",
        r"\w\w",
        r"\b\w+",
        "b*",
        r"\d\.?",
        r"(?<=a)b.",
        r"^\w",
        r"a\w*?b",
        r" \w",
        r"(?<!b )a",
        r"\w$",
    ]
)
SPACED = r"[^\W\p{Han}]"


def alternation(rules, ignore_case, whole_words):
    edge = rf"(?:(?<!{SPACED})|(?!{SPACED}))" if whole_words else ""

    def source(rule):
        if isinstance(rule, str):
            return rule
        return f"{edge}(?:{'|'.join(map(regex.escape, sorted(rule, key=len, reverse=True)))}){edge}"

    groups = (f"(?P<{label}>{source(rule)})" for label, rule in rules.items())
    return regex.compile("|".join(groups), regex.I * ignore_case)


@settings(max_examples=settings().max_examples * 3)
@given(
    st.lists(WORDS | PATTERNS, min_size=1, max_size=4),
    st.booleans(),
    st.booleans(),
    st.lists(st.text(LETTERS, max_size=25), min_size=1, max_size=6),
)
def test_it_equals_an_alternation(rules, ignore_case, whole_words, rows):
    rules = {f"r{number}": rule for number, rule in enumerate(rules)}
    rows += ["".join(word for rule in rules.values() if isinstance(rule, tuple) for word in rule)]
    rows += [rows[-1].swapcase()]
    oracle = alternation(rules, ignore_case, whole_words)
    matcher = ws.Matcher(rules, ignore_case=ignore_case, whole_words=whole_words)
    located = matcher.with_tags().with_offsets()
    expected = [
        tuple([field(m) for m in oracle.finditer(row) if m[0]] for field in FIELDS) for row in rows
    ]
    assert list(map(located, rows)) == list(map(located.reference, rows)) == expected
    assert rows_of(located.batch(pa.array(rows))) == expected
    redacted = [oracle.sub(lambda m: "<>" if m["r0"] else m[0], row) for row in rows]
    assert matcher.replacing({"r0": "<>"}).batch(pa.array(rows)).to_pylist() == redacted


FIELDS = [lambda m: m[0], lambda m: m.lastgroup, lambda m: m.start(), lambda m: m.end()]


def test_labels_travel_and_are_saved(here):
    Path("places.txt").write_text("New York\nthe\n")
    matcher = ws.Matcher({"place": Path("places.txt"), "n": r"(\d)\1"})
    vocab = ws.Vocab.from_list(["new york", "77"])
    pipe = ws.Compose(
        [ws.Lowercase(), matcher.with_tags(), ws.StopWords(["the"]), ws.Lookup(vocab)]
    )
    pipe.save("pipe.json")
    Path("places.txt").unlink()
    for same in (pipe, ws.load("pipe.json"), pickle.loads(pickle.dumps(pipe))):
        assert same.with_offsets()("The 77 of NEW YORK") == (
            [1, 0],
            ["n", "place"],
            [4, 10],
            [6, 18],
        )


@pytest.mark.parametrize(
    ("label", "match"),
    [
        ("email", "abc@qq.com"),
        ("url", "https://example.org/a?b=1"),
        ("number", "1,024.5"),
        ("date", "2031-04-09"),
        ("time", "7:45 pm"),
        ("phone", "+86 138 0013 8000"),
        ("phone", "(202) 555-0143"),
        ("phone", "13800138000"),
        ("phone", "010-12345678"),
        ("ipv4", "192.0.2.17"),
        ("hashtag", "#café"),
        ("hashtag", "#海边#"),
        ("mention", "@ada_l"),
    ],
)
@pytest.mark.parametrize("around", ["请联系{}谢谢", "ติดต่อ{}ครับ", "See {}.", "これは{}です"])
def test_a_preset_leaves_its_neighbours(label, match, around):
    text = around.format(match)
    assert ws.Matcher(ws.PATTERNS).with_tags()(text) == ([match], [label])
    assert match in ws.JiebaTokenizer(keep_patterns=[label])(text)
    assert "regex module" not in ws.RegexTokenizer(pattern=ws.PATTERNS[label]).explain()


def test_a_stored_kept_pattern_does_not_become_a_name():
    stored = ws._restore(1, "JiebaTokenizer", {"keep_patterns": ("time", "url")})
    assert stored("anytime 7:45") == ["any", "time", " ", "7", ":", "45"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ws.Matcher(["a"]), "pass a dict"),
        (lambda: ws.Matcher({"a": "("}), "the rule 'a' '\\(' is not a valid pattern"),
        (lambda: ws.Matcher({"a": __file__}), "pass Path"),
        (lambda: ws.Matcher({"a": ["b" * 1001]}), "1,000 characters"),
        (lambda: ws.Matcher({"mail": "a"}).replacing({"email": ""}), "Did you mean 'mail'"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(ws.WordspanError, match=message):
        make()
