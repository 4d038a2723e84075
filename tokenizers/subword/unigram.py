"""The Unigram model, by Viterbi's algorithm.

Of all the ways to cut a word into pieces, it takes the one with the highest sum of scores. The sums
are made in Hugging Face's order and precision, since their last bit decides ties.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence

from wordspan.columns.strings import RowScan
from wordspan.core.forking import cached_property
from wordspan.core.table_cache import Section
from wordspan.kernels import native
from wordspan.tokenizers.subword.model import GIVE_UP, Model, byte_token

_UNKNOWN_PENALTY = 10.0


class Unigram(Model):
    """A piece's id is its place. One unknown token stands for a run of unknown characters."""

    name = "Unigram"

    def __init__(
        self, pieces: Sequence[str], scores: Sequence[float], unknown: int, byte_fallback: bool
    ) -> None:
        self._ids = {piece: number for number, piece in enumerate(pieces) if piece}
        self._scores, self._unknown = scores, unknown
        self._unknown_score = min(scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, pieces))
        self._byte_ids = [
            self._ids.get(byte_token(byte), GIVE_UP) if byte_fallback else GIVE_UP
            for byte in range(256)
        ]

    def _best_path(self, word: str) -> list[tuple[int, int, int]]:
        """Of two ways with one score, that whose last piece starts first wins."""
        best: dict[int, tuple[float, int, int]] = {0: (0.0, 0, 0)}  # a score, a start and an id
        for start in range(len(word)):
            ends = range(start + 1, min(start + self._longest, len(word)) + 1)
            found = [(end, self._ids.get(word[start:end])) for end in ends]
            ways = [(end, self._scores[n], n) for end, n in found if n is not None]
            if word[start] not in self._ids:
                ways.append((start + 1, self._unknown_score, self._unknown))
            for end, score, number in ways:
                if end not in best or score + best[start][0] > best[end][0]:
                    best[end] = score + best[start][0], start, number
        path: list[tuple[int, int, int]] = []
        end = len(word)
        while end:
            _, start, number = best[end]
            if path and number == path[-1][2] == self._unknown:
                end = path.pop()[1]
            path.append((start, end, number))
            end = start
        return path[::-1]

    def reference(self, word: str) -> RowScan:
        pieces = []
        for start, end, _ in self._best_path(word):
            if (text := word[start:end]) in self._ids:
                numbers = [self._ids[text]]
            elif GIVE_UP in (numbers := [self._byte_ids[byte] for byte in text.encode()]):
                numbers = [self._unknown]
            pieces += [(start, end, number) for number in numbers]
        return [p[0] for p in pieces], [p[1] for p in pieces], [p[2] for p in pieces]

    @cached_property
    def kernel(self) -> native.SubwordScanner:
        return self.kernel_from(self.tables())

    def tables(self) -> Sequence[Section]:
        numbers = self._ids.values()
        scores = [self._unknown_score, *map(self._scores.__getitem__, numbers)]
        return [
            native.numbered_lexicon(list(self._ids)).buffer,
            array("i", [self._unknown, *numbers]).tobytes(),
            array("d", scores).tobytes(),
            array("i", self._byte_ids).tobytes(),
        ]

    @staticmethod
    def kernel_from(tables: Sequence[Section]) -> native.UnigramScanner:
        pieces, ids, scores, byte_ids = (memoryview(table) for table in tables)
        return native.UnigramScanner(
            native.Lexicon(pieces), ids.cast("i"), scores.cast("d"), byte_ids.cast("i").tolist()
        )
