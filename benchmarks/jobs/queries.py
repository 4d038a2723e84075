"""What a query, or counting by label, costs beside the plain call."""

from collections.abc import Iterator
from functools import partial

import duckdb
import polars as pl
import pyarrow as pa

import wordspan as ws
from harness import Contender, Corpus, one_core, other_work, race

LABELS = 20


def measure(corpus: Corpus) -> Iterator[list[str]]:
    name = "jieba" if corpus.is_chinese else "word"
    tokenizer, column = ws.get_tokenizer(name), corpus.column
    query = corpus.series.to_frame().lazy().select(tokenizer(pl.col("text")))
    connection = duckdb.connect(config={"threads": 1})
    connection.from_arrow(pa.table({"text": column})).create("texts")
    ws.register_duckdb(connection, "tokens", tokenizer)
    labels = pa.array([row * 7919 % LABELS for row in range(len(column))])
    count = partial(ws.count_tokens, column, tokenizer, as_table=True)
    with one_core():
        yield from race(
            corpus,
            f"`{name}` in a lazy Polars query",
            Contender("ours", lambda: query.collect()["text"]),
            Contender("our batch", partial(tokenizer.batch, corpus.series), exact=True),
        )
        yield from race(
            corpus,
            f"`{name}` in DuckDB, counting each row's tokens",
            Contender(
                "ours",
                lambda: connection.sql("select sum(len(tokens(text))) from texts").fetchall(),
                other_work,
            ),
            Contender("our batch", partial(tokenizer.batch, column), other_work),
        )
        yield from race(
            corpus,
            f"Counting `{name}` for {LABELS} labels",
            Contender("ours", partial(count, by=labels), other_work),
            Contender("our counting", count, other_work),
        )
