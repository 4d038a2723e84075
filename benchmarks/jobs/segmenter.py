"""The trained segmenter: on a mostly Chinese corpus, and on the Japanese and Thai of any."""

import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import icu
import jieba
import pyarrow as pa
import rjieba

import wordspan as ws
from harness import (
    Contender,
    Corpus,
    best_seconds,
    each_line,
    figure,
    other_work,
    output_of,
    peak_megabytes,
    race,
)

SCRIPTS = {"ja": "[\u3041-\u30ff]{2}", "th": "[\u0e01-\u0e4e]{5}"}
TRAINING_WORDS = 1_000_000


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        yield from measure_chinese(corpus)
        yield from measure_start(corpus)
        yield from measure_training(corpus)
    for model, script in SCRIPTS.items():
        lines = [line for line in corpus.lines if re.search(script, line)]
        if len(lines) >= 500:
            yield from measure_against_icu(corpus, model, lines)


def measure_chinese(corpus: Corpus) -> Iterator[list[str]]:
    cut, column, lines = ws.WordSegmenter("zh"), corpus.column, corpus.lines
    assert cut.batch(lines[::200]) == [cut.reference(line) for line in lines[::200]]
    loop = partial(each_line, rjieba.cut, lines)
    yield from race(
        corpus,
        "WordSegmenter, column",
        Contender("ours", partial(cut.batch, column, threads=1), other_work),
        Contender("rjieba.cut", loop, other_work),
        Contender(
            "JiebaTokenizer", partial(ws.JiebaTokenizer().batch, column, threads=1), other_work
        ),
    )
    yield from race(
        corpus,
        "WordSegmenter, row by row",
        Contender("ours", partial(each_line, cut, lines), other_work),
        Contender("rjieba.cut", loop, other_work),
    )
    mixed = ws.UnicodeWordTokenizer(segment=True)
    yield from race(
        corpus,
        "UnicodeWordTokenizer(segment=True), column",
        Contender("ours", partial(mixed.batch, column, threads=1), other_work),
        Contender("ICU", partial(each_line, icu_words("zh"), lines), other_work),
    )


def icu_words(language: str):
    breaker = icu.BreakIterator.createWordInstance(icu.Locale(language))

    def words(line: str) -> list[str]:
        breaker.setText(line)
        return [line[start:end] for start, end in pairwise([0, *breaker])]

    return words


def measure_against_icu(corpus: Corpus, model: str, lines: list[str]) -> Iterator[list[str]]:
    cut, column = ws.WordSegmenter(model), pa.array(lines)
    assert cut.batch(lines[::50]) == [cut.reference(line) for line in lines[::50]]
    yield from race(
        corpus,
        f"WordSegmenter({model!r}), column",
        Contender("ours", partial(cut.batch, column, threads=1), other_work),
        Contender("ICU", partial(each_line, icu_words(model), lines), other_work),
        size=sum(len(line.encode()) + 1 for line in lines),
    )


def measure_start(corpus: Corpus) -> Iterator[list[str]]:
    ours, theirs = (
        [sys.executable, "-c", f"import wordspan; print(wordspan.{name}()('我爱北京'))"]
        for name in ("WordSegmenter", "JiebaTokenizer")
    )
    seconds = best_seconds(corpus, partial(output_of, *ours), partial(output_of, *theirs))
    yield figure(
        "WordSegmenter, new process to first token",
        f"{seconds[0] * 1000:.0f} ms, {peak_megabytes(*ours):.0f} MB",
        "JiebaTokenizer",
        f"{seconds[1] * 1000:.0f} ms, {peak_megabytes(*theirs):.0f} MB",
        f"{seconds[0] / seconds[1]:.2f}× the time",
    )


def measure_training(corpus: Corpus) -> Iterator[list[str]]:
    """jieba's words stand in for gold ones."""
    rows = ws.Compose([ws.JiebaTokenizer(), ws.DropTokens("space")]).batch(corpus.lines)
    sentences = rows[:: max(1, round(sum(map(len, rows)) / TRAINING_WORDS))]
    texts = list(map("".join, sentences))
    jieba.setLogLevel("ERROR")
    jieba.initialize()
    ours, theirs = best_seconds(
        corpus,
        partial(ws.WordSegmenter.train, sentences, dictionary="jieba"),
        partial(each_line, jieba.lcut, texts),
    )
    job = f"Training on {sum(map(len, sentences)):,} words"
    ratio = f"{ours / theirs:.2f}× the time"
    yield figure(job, f"{ours:.1f} s", "jieba, cutting them", f"{theirs:.1f} s", ratio)
