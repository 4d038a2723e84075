"""Splitting at spaces."""

from collections.abc import Iterator
from typing import Any

import pyarrow.compute as pc

import wordspan as ws
from harness import Contender, Corpus, as_rows, race


def without_empty_tokens(result: Any) -> list[list[str]]:
    return [[token for token in row if token] for row in as_rows(result)]


def measure(corpus: Corpus) -> Iterator[list[str]]:
    split, column, series, lines = ws.SimpleSpaceSplit(), corpus.column, corpus.series, corpus.lines
    yield from race(
        corpus,
        "SimpleSpaceSplit, column",
        Contender("ours", lambda: split.batch(column, threads=1)),
        Contender('Polars split(" ")', lambda: series.str.split(" "), without_empty_tokens),
        Contender(
            "pyarrow utf8_split_whitespace",
            lambda: pc.utf8_split_whitespace(column),
            without_empty_tokens,
            exact=True,
        ),
    )
    yield from race(
        corpus,
        "SimpleSpaceSplit, row by row",
        Contender("ours", lambda: [split(line) for line in lines]),
        Contender("str.split", lambda: [line.split() for line in lines], exact=True),
    )
