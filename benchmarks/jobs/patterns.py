"""Regular expressions and the Unicode tokenizers."""

import os
import sys
from collections.abc import Iterator
from functools import partial

import ahocorasick
import nltk.tokenize.casual
import polars as pl
import pyarrow as pa
import regex
import stringzilla
import unicode_segmentation_rs

import wordspan as ws
from harness import Contender, Corpus, best_seconds, each_line, figure, output_of, race

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
PATTERNS = {r"`\w+|[^\w\s]+`": r"\w+|[^\w\s]+", r"`\b\w\w+\b`": r"\b\w\w+\b", "GPT-2": GPT2}
RARE = {
    "E-mail": (r"[\w.+-]+@[\w-]+\.[\w.-]+", "ada.l@example.org"),
    "URL": (r"https?://\S+", "https://example.org/a?b=1"),
    "IPv4": (r"\b(?:\d{1,3}\.){3}\d{1,3}\b", "192.0.2.17"),
    "HTML tag": (r"<[^>]+>", '<a href="x">'),
    "Price": (r"[$€£]\d+(?:\.\d\d)?", "£12.50"),
    "ISO date": (r"\d{4}-\d\d-\d\d", "2031-04-09"),
    "Time": (r"\b\d\d?:\d\d(?::\d\d)?\b", "7:45"),
    "Phone": (r"\(?\d{3}\)?[ -]\d{3}-\d{4}", "(202) 555-0143"),
    "Hashtag": (r"#\w+", "#tides"),
    "Mention": (r"\B@\w{2,15}", "@ada"),
    "UUID": (
        r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        "0f8fad5b-d9cb-469f-a165-70867728950e",
    ),
    "Percentage": (r"\d+(?:\.\d+)?%", "12.5%"),
    "Log level": (r"\b(?:ERROR|WARN|FATAL)\b", "WARN"),
    "Word in any case": (r"(?i)\bcopyright\b", "Copyright"),
    "Title and name": (r"\b(?:Mrs?|Dr|Prof)\. [A-Z]\w+", "Dr. Lee"),
    "Note to the line's end": (r"TODO:.*", "TODO: tidy"),
    "Markdown link": (r"\[[^\]]+\]\([^)]+\)", "[tides](a.md)"),
    "HTML entity": (r"&(?:#\d+|[a-z]+);", "&amp;"),
    "File name": (r"\w+\.(?:pdf|docx?|xlsx?)\b", "report.pdf"),
    "Emoji": (r"[\U0001F300-\U0001FAFF]+", "🌊"),
}
BEYOND_POLARS = [
    r"\w+(?=n't)|n't|\w+",
    r"[A-Z]+(?=[A-Z][a-z])|[A-Z]?[a-z]+",
    r"(?<![A-Z][a-z]\.)(?<=[.?])\s",
    r"(?i)[\p{L}]+|'s",
]
SLOW_PEER_BYTES = 500_000  # on word lists, a whole corpus would take the peers minutes
BUILD = """
import sys, time, wordspan
pattern, start = sys.stdin.read(), time.perf_counter()
assert " kernel" in wordspan.RegexTokenizer(pattern=pattern).explain()
print(time.perf_counter() - start)
"""


def on_column(pattern: str, column: pa.Array) -> Contender:
    return Contender("ours", partial(ws.RegexTokenizer(pattern=pattern).batch, column, threads=1))


def with_polars(pattern: str, column: pa.Array) -> Contender:
    return Contender("Polars extract_all", partial(pl.Series(column).str.extract_all, pattern))


def with_regex(pattern: str, column: pa.Array) -> Contender:
    findall = partial(regex.compile(pattern).findall, concurrent=False)
    return Contender("regex.findall", partial(each_line, findall, column.to_pylist()), exact=True)


def building(corpus: Corpus, name: str, pattern: str) -> list[str]:
    """The time includes regex's own check of the pattern."""
    cold = {**os.environ, "WORDSPAN_CACHE_DIR": str(corpus.scratch / "cold")}
    seconds = float(output_of(sys.executable, "-c", BUILD, env=cold, input=pattern.encode()))
    return figure(f"Building {name}, no cache", f"{seconds:.2f} s")


def tweet_pattern() -> str:
    return "(?xi)" + "|".join(nltk.tokenize.casual.REGEXPS_PHONE)


def measure_rare_matches(corpus: Corpus) -> Iterator[list[str]]:
    for name, (pattern, match) in RARE.items():
        lines = list(corpus.lines)
        lines[::50] = [f"{line} {match}" for line in lines[::50]]
        column = pa.array(lines)
        job = f"{name}, in every 50th row"
        yield from race(corpus, job, on_column(pattern, column), with_polars(pattern, column))


def measure_hard_patterns(corpus: Corpus) -> Iterator[list[str]]:
    sample = pa.array(corpus.lines[:: corpus.size // SLOW_PEER_BYTES + 1])
    words = ws.JiebaTokenizer() if corpus.is_chinese else ws.RegexTokenizer(pattern=r"\w+")
    ranked = [word for word in ws.count_tokens(corpus.column, words) if word.isalpha()]
    for count, peer in [(1000, with_regex), (5000, with_polars), (20_000, with_polars)]:
        pattern, name = rf"\b(?:{'|'.join(ranked[:count])})\b", f"{count:,} words between `\\b`"
        # Polars takes too long on the longest list, so it runs on a tenth of the sample.
        column = sample[: len(sample) // 10] if count > 5000 else sample
        contenders = on_column(pattern, column), peer(pattern, column)
        yield from race(corpus, name, *contenders, size=column.nbytes)
        (seconds,) = best_seconds(corpus, on_column(pattern, corpus.column).run)
        yield figure(f"{name}, the whole corpus", f"{corpus.size / 1e6 / seconds:,.1f}")
        yield building(corpus, name, pattern)
    for pattern in BEYOND_POLARS:
        contenders = on_column(pattern, corpus.column), with_regex(pattern, corpus.column)
        yield from race(corpus, f"`{pattern}`", *contenders)
    contenders = on_column(tweet_pattern(), sample), with_regex(tweet_pattern(), sample)
    yield from race(corpus, "NLTK's tweet pattern", *contenders, size=sample.nbytes)


def measure_replacing(corpus: Corpus) -> Iterator[list[str]]:
    for pattern, ours, theirs in [
        (r"([.,!?])", r" \1 ", " ${1} "),
        (r"(\w+)'(\w+)", r"\2 \1", "${2} ${1}"),
    ]:
        step = ws.RegexReplace(pattern, ours)
        yield from race(
            corpus,
            f"RegexReplace, `{pattern}`",
            Contender("ours", partial(step.batch, corpus.column, threads=1)),
            Contender(
                "Polars replace_all", partial(corpus.series.str.replace_all, pattern, theirs)
            ),
        )


def measure_word_lists(corpus: Corpus) -> Iterator[list[str]]:
    """The peers know no whole words, so neither do we here."""
    counted = ws.count_tokens(corpus.column, ws.UnicodeWordTokenizer())
    ranked = [word for word in counted if word.isalpha()]
    for name, words in [("commonest", ranked[:20_000]), ("rarest", ranked[-20_000:])]:

        def ours(words: list[str] = words) -> pa.ChunkedArray:
            return ws.Matcher({"word": words}, whole_words=False).batch(corpus.column, threads=1)

        def with_automaton(words: list[str] = words) -> list[list[str]]:
            automaton = ahocorasick.Automaton()
            for word in words:
                automaton.add_word(word, word)
            automaton.make_automaton()
            return [[word for _, word in automaton.iter_long(line)] for line in corpus.lines]

        job = f"`Matcher`, the 20,000 {name} words"
        peer = Contender("pyahocorasick", with_automaton)
        yield from race(corpus, f"{job}, with building", Contender("ours", ours), peer)
        matcher, longest_first = (
            ws.Matcher({"word": words}, whole_words=False),
            sorted(words, key=len, reverse=True),
        )
        yield from race(
            corpus,
            job,
            Contender("ours", partial(matcher.batch, corpus.column, threads=1)),
            Contender(
                "Polars extract_many",
                partial(corpus.series.str.extract_many, longest_first, leftmost=True),
            ),
        )


def measure_named_rules(corpus: Corpus) -> Iterator[list[str]]:
    lines = corpus.lines[:: corpus.size // (4 * SLOW_PEER_BYTES) + 1]
    for name in ("treebank", "toktok", "tweet", "moses"):
        tokenizer, column = ws.get_tokenizer(name), pa.array(lines)
        ours = Contender("ours", partial(tokenizer.batch, column, threads=1))
        library = Contender("its library", partial(each_line, tokenizer.apply, lines), exact=True)
        yield from race(corpus, f"`{name}`", ours, library, size=column.nbytes)


def measure_usual(corpus: Corpus) -> Iterator[list[str]]:
    column, lines = corpus.column, corpus.lines
    for name, pattern in PATTERNS.items():
        without_lookahead = pattern.replace(r"\s+(?!\S)|", "")  # Polars has none
        findall = partial(regex.compile(pattern).findall, concurrent=False)
        yield from race(
            corpus,
            f"{name}, column",
            Contender("ours", partial(ws.RegexTokenizer(pattern=pattern).batch, column, threads=1)),
            Contender(
                "Polars extract_all", partial(corpus.series.str.extract_all, without_lookahead)
            ),
            Contender("regex.findall", partial(each_line, findall, lines), exact=True),
        )
    words = ws.UnicodeWordTokenizer(keep_whitespace=True, segment=False)  # as the peers do
    yield from race(
        corpus,
        "UnicodeWordTokenizer, column",
        Contender("ours", lambda: words.batch(column, threads=1)),
        Contender(
            "StringZilla",
            lambda: [list(stringzilla.utf8_wordbreaks(line)) for line in lines],
            lambda rows: [list(map(str, row)) for row in rows],
        ),
        Contender(
            "unicode-segmentation-rs",
            partial(each_line, unicode_segmentation_rs.split_word_bounds, lines),
        ),
    )


def measure(corpus: Corpus) -> Iterator[list[str]]:
    yield from measure_usual(corpus)
    yield building(corpus, "cl100k's tables", CL100K)
    yield from measure_rare_matches(corpus)
    yield from measure_hard_patterns(corpus)
    yield from measure_replacing(corpus)
    yield from measure_word_lists(corpus)
    yield from measure_named_rules(corpus)
