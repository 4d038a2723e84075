"""Weighing a text's words as ``jieba.analyse`` does, down to the order of its sums."""

import ast
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, TypeVar

from wordspan.core.errors import DataError, show
from wordspan.core.forking import cached_property
from wordspan.core.values import Value
from wordspan.tokenizers.lexicon.installed_jieba import read_file

Key = TypeVar("Key", bound=Any)  # a word, or a word with its tag

TEXTRANK_TAGS = ("n", "ns", "v", "vn")
_DAMPING, _ROUNDS = 0.85, 10


class IdfTable(Value):
    """Inverse document frequencies, from lines of a word and a number.

    ``spaced`` has the words that no line can hold: with a line end, or white space at an edge.
    """

    def __init__(
        self, text: str, name: str = "the idf table", spaced: tuple[tuple[str, float], ...] = ()
    ) -> None:
        self.text, self.spaced, self.weights = text, spaced, dict(spaced)
        for number, line in enumerate(
            text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1
        ):
            try:
                if line.strip():
                    word, weight = line.strip().rsplit(None, 1)
                    self.weights[word] = float(weight)
            except ValueError:
                raise DataError(
                    f"{name}, line {number}: {show(line)} must be a word and a number."
                ) from None
        if not self.weights:
            raise DataError(f"{name} is empty; write a word and a number on each line.")

    @cached_property
    def median(self) -> float:
        return sorted(self.weights.values())[len(self.weights) // 2]

    def _options(self) -> dict[str, Any]:
        return {"text": self.text} | ({"spaced": self.spaced} if self.spaced else {})

    def __repr__(self) -> str:
        return f"<idf of {len(self.weights)} words>"


@cache
def default_idf() -> IdfTable:
    return IdfTable(read_file("analyse/idf.txt").decode())


@cache
def default_stop_words() -> frozenset[str]:
    """Read from jieba's source, since importing it loads all of its models."""
    for node in ast.walk(ast.parse(read_file("analyse/tfidf.py"))):
        match node:
            case ast.Assign([ast.Name("STOP_WORDS")], ast.Call(args=[words])):
                return frozenset(ast.literal_eval(words))
    raise DataError("jieba's stop words were not found; run 'pip install jieba==0.42.1'.")


def is_candidate(word: str, stop_words: Collection[str]) -> bool:
    return len(word.strip()) >= 2 and word.lower() not in stop_words


def tfidf(keys: Sequence[Key], idf: IdfTable) -> dict[Key, float]:
    def idf_of(key: Key) -> float:
        return idf.weights.get(getattr(key, "word", key), idf.median)

    return {key: count * (idf_of(key) / len(keys)) for key, count in Counter(keys).items()}


def textrank(keys: Sequence[Key | None], window: int = 5) -> dict[Key, float]:
    """``None`` stands for a word that is no candidate, but takes up a place in the window."""
    meetings = Counter(
        (key, other)
        for at, key in enumerate(keys)
        if key is not None
        for other in keys[at + 1 : at + window]
        if other is not None
    )
    edges: dict[Key, list[tuple[Key, int]]] = {}
    for (key, other), count in meetings.items():
        edges.setdefault(key, []).append((other, count))
        edges.setdefault(other, []).append((key, count))
    totals = {key: sum(count for _, count in around) for key, around in edges.items()}
    ranks = {key: 1 / len(edges) for key in edges}
    for key in sorted(edges) * _ROUNDS:
        inflow = 0.0
        for other, count in edges[key]:  # not sum(), which compensates from Python 3.12 on
            inflow += count / totals[other] * ranks[other]
        ranks[key] = (1 - _DAMPING) + _DAMPING * inflow
    floor = min(ranks.values(), default=0) / 10
    top = max(ranks.values(), default=sys.float_info.min)
    return {key: (rank - floor) / (top - floor) for key, rank in ranks.items()}


def best(weights: Mapping[Key, float], count: int | None) -> list[tuple[Key, float]]:
    return sorted(weights.items(), key=itemgetter(1), reverse=True)[: count or None]
