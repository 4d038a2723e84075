"""``map_columns`` on other libraries' tables, on corpora that are mostly Chinese."""

from collections.abc import Iterator
from typing import Any

import datasets
import jieba
import polars as pl
import pyarrow as pa

import wordspan as ws
from harness import Contender, Corpus, as_rows, race


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if not corpus.is_chinese:
        return
    jieba.setLogLevel("ERROR")
    jieba.initialize()
    datasets.disable_progress_bars()
    cut = ws.JiebaTokenizer()
    data = datasets.Dataset(pa.table({"text": corpus.column}))  # in memory, so never cached

    def by_jieba(batch: Any) -> dict[str, Any]:
        return {"tokens": [jieba.lcut(text) for text in batch["text"]]}

    def tokens_of(result: Any) -> list[list[str]]:
        return result.data["tokens"].to_pylist()

    yield from race(
        corpus,
        "map_columns, Hugging Face",
        Contender(
            "ours", lambda: ws.map_columns(data, cut, "text", "tokens", threads=1), tokens_of
        ),
        Contender(
            "datasets.map + jieba.lcut",
            lambda: data.map(by_jieba, batched=True, new_fingerprint="jieba"),
            tokens_of,
            exact=True,
        ),
    )
    frame = pl.DataFrame(corpus.series)
    yield from race(
        corpus,
        "map_columns, Polars",
        Contender(
            "ours", lambda: ws.map_columns(frame, cut, threads=1), lambda f: as_rows(f["text"])
        ),
        Contender("wordspan's bare batch", lambda: cut.batch(corpus.column, threads=1), exact=True),
    )
