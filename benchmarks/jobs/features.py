"""Features for search and classification: stems, and matrices of weights."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa
from sklearn.feature_extraction import text

import wordspan as ws
from harness import Contender, Corpus, other_work, race
from wordspan.compat.sklearn import TfidfVectorizer

WORDS = ws.UnicodeWordTokenizer(segment=False)
MOST_LINES = 100_000  # scikit-learn takes seconds for each round of these


def measure(corpus: Corpus) -> Iterator[list[str]]:
    if not corpus.is_chinese:
        yield from measure_tfidf(corpus)
        yield from measure_stems(corpus)


def measure_tfidf(corpus: Corpus) -> Iterator[list[str]]:
    """The target is 5 times scikit-learn's speed, on the same tokens."""
    lines = corpus.lines[:MOST_LINES]
    analyzer = ws.Compose([ws.Lowercase(), ws.RegexTokenizer(pattern=r"\b\w\w+\b")])

    def weights(matrix: Any) -> list[bytes]:
        rows = (slice(*edges) for edges in pairwise(matrix.indptr.tolist()))
        return [matrix.indices[row].tobytes() + matrix.data[row].tobytes() for row in rows]

    def contender(name: str, vectorizer: Any) -> Contender:
        return Contender(name, lambda: vectorizer.fit_transform(lines), weights, exact=True)

    ours = contender("ours", TfidfVectorizer(analyzer=analyzer))
    theirs = contender("scikit-learn, same analyzer", text.TfidfVectorizer(analyzer=analyzer))
    size = sum(len(line.encode()) + 1 for line in lines)
    yield from race(corpus, "TfidfVectorizer.fit_transform", ours, theirs, size=size)


def measure_stems(corpus: Corpus) -> Iterator[list[str]]:
    """The target is at least 0.25 times the speed without stems."""
    column = corpus.column
    stems = ws.Compose([WORDS, ws.Stem("english")]).batch(column)
    lookup = ws.Lookup(ws.Vocab.from_column(stems, top_k=30_000, special_tokens=["<unk>"]), "<unk>")
    plain = ws.Compose([WORDS, lookup])

    def with_stems() -> pa.ChunkedArray:
        # A new Stem each round, so that it remembers nothing of the round before.
        return ws.Compose([WORDS, ws.Stem("english"), lookup]).batch(column, threads=1)

    yield from race(
        corpus,
        "words → Stem → Lookup, column",
        Contender("ours", with_stems, other_work),
        Contender("the same without Stem", lambda: plain.batch(column, threads=1), other_work),
    )
