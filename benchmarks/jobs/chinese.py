"""Chinese segmentation, on corpora that are mostly Chinese."""

from collections.abc import Iterator

import jieba
import rjieba

import wordspan as ws
from harness import Contender, Corpus, race


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if not corpus.is_chinese:
        return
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
