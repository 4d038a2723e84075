"""Regular expressions and the Unicode tokenizers."""

import os
import sys
from collections.abc import Iterator
from functools import partial

import regex
import stringzilla
import unicode_segmentation_rs

import wordspan as ws
from harness import Contender, Corpus, each_line, figure, output_of, race

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
PATTERNS = {r"`\w+|[^\w\s]+`": r"\w+|[^\w\s]+", r"`\b\w\w+\b`": r"\b\w\w+\b", "GPT-2": GPT2}
BUILD = """
import sys, time, wordspan
tokenizer, start = wordspan.RegexTokenizer(pattern=sys.argv[1]), time.perf_counter()
assert "scan kernel" in tokenizer.explain()
print(time.perf_counter() - start)
"""


def measure(corpus: Corpus) -> Iterator[list[str]]:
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
    words = ws.UnicodeWordTokenizer(keep_whitespace=True)  # as the peers do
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
    cold = {**os.environ, "WORDSPAN_CACHE_DIR": str(corpus.scratch / "cold")}
    seconds = float(output_of(sys.executable, "-c", BUILD, CL100K, env=cold))
    yield figure("Building cl100k's tables, no cache", f"{seconds:.2f} s")
