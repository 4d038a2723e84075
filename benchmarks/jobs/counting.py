"""Counting tokens, sorted by count and then by token."""

from collections.abc import Iterator
from functools import partial

import polars as pl
import pyarrow as pa

import wordspan as ws
from harness import Contender, Corpus, race


def measure(corpus: Corpus) -> Iterator[list[str]]:
    """Polars splits at one character, so both get a text that has no other spaces."""
    if corpus.is_chinese:
        return
    series = corpus.series.str.replace_all(r"[\s\x1c-\x1f]+", " ")
    column = pa.chunked_array(series).cast(pa.string()).combine_chunks()
    count = partial(ws.count_tokens, column, ws.SimpleSpaceSplit(), threads=1)

    def frame() -> pl.DataFrame:
        counts = series.str.split(" ").explode().value_counts().filter(pl.col("text") != "")
        return counts.sort(["count", "text"], descending=[True, False])

    def as_dict() -> dict[str, int]:
        return dict(zip(*(column.to_list() for column in frame()), strict=True))

    yield from race(
        corpus,
        "count_tokens, into a table",
        Contender("ours", partial(count, as_table=True), lambda table: pl.DataFrame(table).rows()),
        Contender("Polars value_counts and sort", frame, pl.DataFrame.rows, exact=True),
    )
    yield from race(
        corpus,
        "count_tokens, into a dict",
        Contender("ours", count, lambda counts: list(counts.items())),
        Contender("the same in Polars", as_dict, lambda counts: list(counts.items()), exact=True),
    )
