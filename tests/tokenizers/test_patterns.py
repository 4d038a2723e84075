import re

import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import check_mindspore_case, cli, corpus, mindspore_cases, python, rows_of, texts

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _SUFFIX = r"[^\r\n\p{L}\p{N}]?", "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
O200K = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}|\p{{N}}{{1,3}}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
USUAL = [
    r"\w+|[^\w\s]+",
    r"(?u)\b\w\w+\b",
    r"\w+",
    GPT2,
    CL100K,
    O200K,
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    r"https?://(?:www\.)?[-\w@:%.+~#=]{1,256}\.[a-zA-Z0-9()]{1,6}\b[-\w()@:%+.~#?&/=]*",
    r"(?i)\b[a-z0-9._%+-]+@(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,24}\b",
    r"\b\d{4}-\d\d-\d\d\b|\d{1,2}/\d{1,2}/\d{2,4}",
    r"(?<![\d.])[-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?",
]


def by_definition(pattern, text, gaps):
    spans = [match.span() for match in regex.finditer(pattern, text)]
    if gaps:
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        spans = zip(edges[::2], edges[1::2], strict=True)
    spans = [(start, end) for start, end in spans if start < end]
    return [text[s:e] for s, e in spans], [s for s, _ in spans], [e for _, e in spans]


def check_pattern(pattern, rows):
    """Splitting shows the empty matches too."""
    for option, gaps in [("pattern", False), ("delim_pattern", True)]:
        tokenizer = ws.RegexTokenizer(**{option: pattern}).with_offsets()
        expected = [by_definition(pattern, row, gaps) for row in rows]
        assert rows_of(tokenizer.batch(pa.array(rows, pa.string()))) == expected
        assert list(map(tokenizer, rows)) == expected


@pytest.mark.parametrize("pattern", USUAL, ids=range(len(USUAL)))
def test_usual_patterns_compile_and_agree_on_real_text(pattern):
    tokenizer = ws.RegexTokenizer(pattern=pattern)
    assert "kernel" in tokenizer.explain()
    lines = [line for name in ("en", "zh", "multi") for line in corpus(name)[::40]]
    lines.append("see https://www.example.org/a?b=1, To.Me@mail.example.org 2031-04-09 -1,200.5e3")
    expected = [regex.findall(pattern, line) for line in lines]
    assert expected[-1]
    assert rows_of(tokenizer.batch(pa.array(lines))) == expected


@given(st.sampled_from(USUAL[:6]), st.lists(texts(max_size=100), max_size=10))
def test_any_text_on_every_backend(backend, pattern, rows):
    check_pattern(pattern, rows)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        (r"\p{L}+", "vector kernel"),
        (r"\w+|[^\w\s]+", "vector kernel"),
        (r"\b\w\w+\b", "vector kernel"),
        (r"\p{L}+?", "scan kernel"),
        (r"\w+(?=n't)|n't|\w+", "scan kernel"),
        (r"(?i)[\p{L}]+|'s", "scan kernel"),
        (r"(?>a+|b)*+b", "scan kernel"),
        (r"(?<![A-Z][a-z]\.)(?<=[.?])\s", "search kernel"),
        (r"a{6000}", "search kernel"),
        (r"\w+@\w+", "only near bytes that a match needs"),
        (r"(\w)\1", r"row by row (because of a back-reference, \1 at position 4"),
        (r"<(\w+)>.*</\1>", "on the rows with bytes that a match needs"),
        (r"(?:ab){e<=1}", "fuzzy"),
        (r"(?i)\p{Lu}|1", "the flag i on"),
        (r"(?i:1)|[^\p{Lu}]", "the flag i beside"),
    ],
)
def test_explain_names_the_construct(pattern, path):
    assert path in ws.RegexTokenizer(pattern=pattern).explain()
    check_pattern(pattern, ["aab abc", "ab" * 20])


def test_off_the_kernel_there_is_a_time_limit():
    tokenizer = ws.RegexTokenizer(pattern=r"(\w+\s?)+:\1", timeout=0.05)
    with pytest.raises(TimeoutError, match=r"row 1: the pattern .*\+:.* 0.05 s") as raised:
        tokenizer.batch(pa.array(["a:a", ":" + "a" * 100_000 + "!"]))
    assert isinstance(raised.value, ws.WordspanError)


def test_a_few_short_rows_build_no_tables_unless_they_backtrack(tmp_path):
    code = rf"""
import os, pyarrow as pa, wordspan as ws
ws.get_tokenizer("word").batch(pa.array(["a few words"] * 10))
print(len(os.listdir({str(tmp_path)!r})))
print(ws.RegexTokenizer(pattern=r"(?:\w+\s?)+:")(":" + "a" * 20_000 + "!"))
print(len(os.listdir({str(tmp_path)!r})))
"""
    assert python("-c", code, env={"WORDSPAN_CACHE_DIR": str(tmp_path)}).stdout == "0\n[]\n1\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": "(a"}, r"'\(a' is not a valid pattern: missing \) at position 2"),
        ({"delim_pattern": "a", "keep_delim_pattern": "["}, "keep_delim_pattern"),
        ({}, "either"),
        ({"pattern": "a", "delim_pattern": "b"}, "either"),
        ({"pattern": "a", "timeout": 0}, "timeout"),
    ],
)
def test_bad_options_fail_at_once(options, message):
    with pytest.raises(ws.OptionError, match=message):
        ws.RegexTokenizer(**options)


@pytest.mark.parametrize("module", [re, regex])
def test_a_compiled_pattern_keeps_its_flags(module):
    assert ws.RegexTokenizer(pattern=module.compile("a+", module.I))("aAb") == ["aA"]


def test_the_flags_of_fuzzy_matching_are_kept():
    best = regex.compile("(?:cat){e<=1}", regex.BESTMATCH)
    assert ws.RegexTokenizer(pattern=best)("cot cat") == best.findall("cot cat") == ["cat"]


@pytest.mark.parametrize("flags", ["(?x)", "(?xa)", "(?xu)"])
@pytest.mark.parametrize("space", ["\u3000", "\xa0", "\x1c", "\x85", "\v"])
def test_the_warm_up_changes_no_result(monkeypatch, flags, space):
    monkeypatch.setattr("wordspan.core.limits.CHARACTERS_BEFORE_TABLES", 500)
    pattern, row = rf"{flags} 第 \d+ 章 {space} \w+", f"第1章{space}go 第2章on"
    tokenizer = ws.RegexTokenizer(pattern=pattern)
    assert [tokenizer(row) for _ in range(20)] == [regex.findall(pattern, row)] * 20
    assert "kernel" in tokenizer.explain()


def test_marks_are_word_characters():
    assert ws.RegexTokenizer(pattern=r"\w+")("नमस्ते दुनिया") == ["नमस्ते", "दुनिया"]


def test_mindspore_cases(backend):
    for case in mindspore_cases("RegexTokenizer", "UnicodeScriptTokenizer"):
        check_mindspore_case(getattr(ws, case["op"])(**case["args"]), case)


def test_on_the_command_line():
    assert cli("tokenize", "-t", "regex", "--pattern", r"\d+", input="a1 b22").stdout == "1 22\n"
    assert "--pattern is for -t regex" in cli("tokenize", "--pattern", "a", input="").stderr
    assert cli("tokenize", "-t", "script", "--join-marks", input="ラー油").stdout == "ラー 油\n"
