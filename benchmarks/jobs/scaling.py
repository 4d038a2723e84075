"""wordspan beside itself: more threads, shorter and longer rows, more text."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

import wordspan as ws
from harness import Contender, Corpus, best_seconds, figure, other_work, race
from jobs.patterns import GPT2

GPT2_NAME = "GPT-2's pattern"


def in_short_rows(corpus: Corpus) -> pa.Array:
    step = 7 if corpus.is_chinese else 20  # characters, for about 20 bytes
    return pa.array(
        [line[at : at + step] for line in corpus.lines for at in range(0, len(line), step)]
    )


def whole(result: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """To be compared in Arrow: as Python strings, the tokens would take gigabytes."""
    return [result]


def measure(corpus: Corpus) -> Iterator[list[str]]:
    column, short = corpus.column, in_short_rows(corpus)
    long = pa.array("\n".join(corpus.lines[at : at + 100]) for at in range(0, len(column), 100))
    for name in ["jieba"] if corpus.is_chinese else ["space", "wordpunct", GPT2_NAME]:
        batch = (
            ws.RegexTokenizer(pattern=GPT2) if name == GPT2_NAME else ws.get_tokenizer(name)
        ).batch
        usual = partial(batch, column, threads=1)
        for job, copies in [("two threads", 1), ("two threads, ten times the text", 10)]:
            rows = pa.concat_arrays([column] * copies)
            yield from race(
                corpus,
                f"{name}, {job}",
                Contender("ours", partial(batch, rows, threads=2), whole),
                Contender("wordspan on one", partial(batch, rows, threads=1), whole, exact=True),
                size=copies * corpus.size,
            )
        for job, rows in [("rows of 20 bytes", short), ("rows of 100 lines", long)]:
            yield from race(
                corpus,
                f"{name}, {job}",
                Contender("ours", partial(batch, rows, threads=1), other_work),
                Contender("wordspan on whole lines", usual, other_work),
            )
        text = " ".join(corpus.lines)
        rows = [pa.array([text[: len(text) // 10]]), pa.array([text])]
        tenth, full = best_seconds(corpus, *(partial(batch, row, threads=1) for row in rows))
        yield figure(
            f"{name}, the corpus as one row", f"{full / tenth:.1f}× the time of a tenth of it"
        )
