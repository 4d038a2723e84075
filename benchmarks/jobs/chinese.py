"""Chinese segmentation, on corpora that are mostly Chinese."""

import copy
import random
import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import jieba
import jieba.posseg
import pyarrow as pa
import rjieba

import wordspan as ws
from harness import (
    Contender,
    Corpus,
    as_rows,
    best_seconds,
    each_line,
    figure,
    other_work,
    output_of,
    peak_megabytes,
    race,
)


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if corpus.is_chinese:
        yield from measure_modes(corpus)
        yield from measure_user_words(corpus)
        yield from measure_start(corpus)
        yield from measure_worst_cases(corpus)


def measure_modes(corpus: Corpus) -> Iterator[list[str]]:
    jieba.setLogLevel("ERROR")
    jieba.initialize()
    cut, column, lines = ws.JiebaTokenizer(), corpus.column, corpus.lines
    yield from race(
        corpus,
        "JiebaTokenizer, column",
        Contender("ours", lambda: cut.batch(column, threads=1)),
        Contender("rjieba.cut", lambda: [rjieba.cut(line) for line in lines]),
        Contender("jieba.lcut", lambda: [jieba.lcut(line) for line in lines], exact=True),
    )
    yield from race(
        corpus,
        "JiebaTokenizer, row by row",
        Contender("ours", lambda: [cut(line) for line in lines]),
        Contender("rjieba.cut", lambda: [rjieba.cut(line) for line in lines]),
    )
    for mode, peer in [("search", rjieba.cut_for_search), ("full", rjieba.cut_all)]:
        yield from race(
            corpus,
            f"JiebaTokenizer, {mode} mode, column",
            Contender("ours", partial(ws.JiebaTokenizer(mode=mode).batch, column, threads=1)),
            Contender(f"rjieba.{peer.__name__}", partial(each_line, peer, lines)),
        )
    yield from measure_tags(corpus)


def measure_tags(corpus: Corpus) -> Iterator[list[str]]:
    lines, tagger = corpus.lines[::20], ws.JiebaTokenizer().with_tags()
    column = pa.array(lines)
    yield from race(
        corpus,
        "Tags, column, every 20th row",
        Contender(
            "ours",
            lambda: tagger.batch(column, threads=1),
            lambda both: list(zip(*map(as_rows, both), strict=True)),
        ),
        Contender(
            "jieba.posseg",
            partial(each_line, jieba.posseg.lcut, lines),
            lambda rows: [([p.word for p in row], [p.flag for p in row]) for row in rows],
            exact=True,
        ),
        size=sum(len(line.encode()) + 1 for line in lines),
    )


def measure_user_words(corpus: Corpus) -> Iterator[list[str]]:
    """The words are pairs of neighbouring tokens, so that they do occur in the corpus."""
    plain = ws.JiebaTokenizer()
    pairs = (a + b for row in plain.batch(corpus.lines) for a, b in pairwise(row))
    distinct = sorted({word for word in pairs if re.fullmatch("[\u4e00-\u9fd5]{3,}", word)})
    words = random.Random(0).sample(distinct, min(45_000, len(distinct)))
    path, copies = corpus.scratch / "words.txt", []

    def copy_theirs() -> None:
        """jieba changes the tokenizer that it loads into."""
        copies[:] = [copy.copy(jieba.dt)]
        copies[0].FREQ = dict(jieba.dt.FREQ)

    def write_words() -> None:
        """A new file each time, since equal tokenizers would share their table."""
        random.shuffle(words)
        path.write_text("".join(f"{word} {500 + ord(word[0]) % 99}\n" for word in words))

    def load_theirs() -> list[list[str]]:
        copies[0].load_userdict(str(path))
        return [copies[0].lcut(words[0] + words[1])]

    name = f"{len(words):,} user words"
    ours = Contender(
        "ours",
        lambda: [ws.JiebaTokenizer(user_dict=path)(words[0] + words[1])],
        prepare=write_words,
    )
    write_words()
    theirs = Contender("jieba.load_userdict", load_theirs, exact=True, prepare=copy_theirs)
    yield from race(corpus, f"{name}, loading", ours, theirs, size=path.stat().st_size)
    with_words = ws.JiebaTokenizer(user_dict=path)
    yield from race(
        corpus,
        f"{name}, column",
        Contender("ours", lambda: with_words.batch(corpus.column, threads=1), other_work),
        Contender(
            "wordspan without them", lambda: plain.batch(corpus.column, threads=1), other_work
        ),
    )


def measure_start(corpus: Corpus) -> Iterator[list[str]]:
    ours = [sys.executable, "-c", "import wordspan; print(wordspan.JiebaTokenizer()('我爱北京'))"]
    theirs = [sys.executable, "-c", "import rjieba; print(rjieba.cut('我爱北京'))"]
    seconds = best_seconds(corpus, partial(output_of, *ours), partial(output_of, *theirs))
    yield figure(
        "New process to first token",
        f"{seconds[0] * 1000:.0f} ms, {peak_megabytes(*ours):.0f} MB",
        "rjieba",
        f"{seconds[1] * 1000:.0f} ms, {peak_megabytes(*theirs):.0f} MB",
        f"{seconds[1] / seconds[0]:.2f}×",
    )


def measure_worst_cases(corpus: Corpus) -> Iterator[list[str]]:
    cut = partial(ws.JiebaTokenizer().batch, threads=1)
    han = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FD6), k=1_000_000)))
    for name, text in [("random Han characters", han), ("的", "的" * 1_000_000)]:
        odd, usual = best_seconds(
            corpus, partial(cut, pa.array([text])), partial(cut, corpus.column)
        )
        ratio = (odd / 3e6) / (usual / corpus.size)
        yield figure(f"A million {name} in one row", f"{ratio:.2f}× the corpus's time per byte")
