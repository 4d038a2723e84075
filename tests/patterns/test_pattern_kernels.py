"""Each of the patterns' kernels, held equal to the regex module."""

import random
from collections import Counter
from contextlib import suppress

import pyarrow as pa
import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import wordspan as ws
from pattern_maker import make_pattern, make_rows
from support import corpus, rows_of, texts
from wordspan.columns.strings import Texts
from wordspan.patterns import kernel_tables
from wordspan.patterns.compiled import CompiledPattern
from wordspan.patterns.syntax import Unsupported

FILLER = "- " * 3000  # after this much text without a need, the prefilter does not give up


@pytest.fixture
def without_tables(monkeypatch):
    def refuse(tree):
        raise Unsupported("no tables")

    monkeypatch.setattr(kernel_tables, "Program", refuse)
    monkeypatch.setattr(
        kernel_tables, "cached", lambda _, __, build: list(map(memoryview, build()))
    )


def check(pattern, mode, rows):
    """Gives what ran the pattern."""
    matcher, column = CompiledPattern(pattern, mode, 1), Texts.pack(rows)
    spans = list(map(matcher.spans, rows))
    tokens = [row[start:end] for row, own in zip(rows, spans, strict=True) for start, end in own]
    assert [list(zip(*matcher.row(row)[:2], strict=True)) for row in rows] == spans, pattern
    found = column.scan(matcher)
    assert column.at(found).tolist() == tokens, pattern
    assert found.counts().tolist() == list(map(len, spans)), pattern
    if kernel := matcher.kernel():
        _, *packed = kernel.pack(column.data, column.offsets, pa.allocate_buffer)
        assert Texts.of_buffers(*packed).tolist() == tokens, pattern
    return matcher.path()


def check_a_random_pattern(rng):
    pattern, mode = make_pattern(rng), rng.choice(["matches", "matches", "gaps", "whole"])
    with suppress(regex.error, TimeoutError):
        return check(pattern, mode, make_rows(rng))
    return "nothing"


def test_generated_patterns_reach_every_kernel():
    count = settings().max_examples * 5
    paths = Counter(check_a_random_pattern(random.Random(seed)) for seed in range(count))
    floors = {"vector": 0.015, "scan": 0.35, "search": 0.1, "only near": 0.1, "kernel": 0.8}
    for words, floor in floors.items():
        assert sum(n for path, n in paths.items() if words in path) >= floor * count, paths


@settings(max_examples=settings().max_examples * 3)
@given(st.randoms(use_true_random=True))
def test_the_search_kernel_alone(without_tables, rng):
    assert "scan kernel" not in check_a_random_pattern(rng)


@given(
    st.sampled_from([r"\b\w\w+\b", r"\w{5,}", r"\S{16,}", r"\p{L}+|\d+|\s+|\S", r"\w+|[^\w\s]+"]),
    st.lists(texts(max_size=100) | st.text("aé好😀1. ", min_size=40, max_size=150), max_size=8),
)
def test_masks_on_every_backend(backend, pattern, rows):
    assert "scan" not in check(pattern, "matches", rows)


@pytest.mark.parametrize("mode", ["matches", "gaps"])
@pytest.mark.parametrize("pattern", [r"\b\w+@\w+$", r"<[^>]+>|好1", r"(\w)@\1", r"(?<=a@)\w+"])
@given(rows=st.lists(st.text("aa@@<>好1é \n", max_size=9), max_size=6))
@settings(max_examples=15)
def test_the_sieve_on_every_backend(backend, pattern, mode, rows):
    check(pattern, mode, [FILLER, *rows, FILLER[:200].join(rows)])


@settings(max_examples=settings().max_examples * 2)
@given(st.randoms(use_true_random=True), st.booleans())
def test_replacing_with_groups(rng, replace_all):
    pattern, rows = f"(?:a|(b))?{make_pattern(rng)}".replace("(?:a|(b))?(?", "(?"), make_rows(rng)
    try:
        groups = range(regex.compile(pattern).groups + 1)
    except regex.error:
        assume(False)
    template = "".join(rng.choices(["é", "-", *(rf"\g<{n}>" for n in groups)], k=rng.randrange(5)))
    step = ws.RegexReplace(pattern, template, replace_all, timeout=1)
    with suppress(TimeoutError):
        expected = list(map(step.reference, rows))
        assert list(map(step, rows)) == rows_of(step.batch(pa.array(rows))) == expected
        placed = ws.Compose([step, ws.UnicodeCharTokenizer()]).with_offsets()
        assert rows_of(placed.batch(pa.array(rows))) == list(map(placed.reference, rows))


@pytest.mark.parametrize("name", ["en", "zh", "multi"])
@pytest.mark.parametrize("form", [r"(?i)\b(?:{})\b", r"{}|\d+"])
def test_word_lists_keep_their_priority(name, form):
    lines = corpus(name)[::50][:400]
    words = list(dict.fromkeys(regex.findall(r"\w{1,9}(?: \w+)??", " ".join(lines))))
    words = random.Random(0).sample(words, min(len(words), 1500))
    words += [word[:2] for word in words[:100]]
    assert "kernel" in check(form.format("|".join(words)), "matches", lines[::8])


# A kernel that restarted or backtracked would never finish these.
@pytest.mark.parametrize(
    ("pattern", "unit", "count"),
    [
        ("a*b|a", "a", 300_000),
        (r"(?:\w+\s?)+:", "aa ", 0),
        (r"(?=.*b)a|(?=a*$)a", "a", 300_000),
        (r"(?<=^a*)a", "a", 300_000),
        (r"(?>a*)*+b", "a", 0),
        (r"(?:a*)*b", "a", 0),
        (r"[\w@]+@x\d", "@", 0),
        (r"<[^>]+>", "<", 0),
    ],
)
@pytest.mark.parametrize("has_tables", [True, False])
def test_time_is_linear(request, has_tables, pattern, unit, count):
    if not has_tables:
        request.getfixturevalue("without_tables")
    assert len(CompiledPattern(pattern, "matches", None).tokens(unit * 300_000)) == count


def test_a_row_with_groups_is_linear():
    text = "a" * 1_000_000 + " @"
    assert ws.RegexReplace(r"(\w+)@(\w+)", r"\2")(text + " b@c") == text + " c"


@given(st.randoms(use_true_random=True))
def test_the_search_is_the_same_once_it_remembers(without_tables, rng):
    """The first option uses up the row's steps, and matches nothing."""
    pattern = make_pattern(rng)
    assume(not pattern.startswith("(?") or pattern[2] in ":=!<>P")
    with suppress(regex.error, TimeoutError):
        plain = CompiledPattern(rf"\A~+|{pattern}", "gaps", 1)
        slowed = CompiledPattern(rf"\A(?:~|~~|~~~)*\0(?!\0)\0|\A~+|{pattern}", "gaps", 1)
        assume(slowed.kernel())
        for row in make_rows(rng):
            assert list(zip(*slowed.row("~" * 40 + row)[:2], strict=True)) == plain.spans(
                "~" * 40 + row
            )
