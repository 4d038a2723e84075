"""What a segmenter gives, in plain Python. ``linear.c`` works with the same integers."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise

from wordspan.columns.strings import Span
from wordspan.tokenizers.segmenter.character_types import CharacterTable, Type
from wordspan.tokenizers.segmenter.features import (
    ZEROS,
    Classes,
    dictionary_words,
    shape_name,
    shape_of,
    weights_of,
)
from wordspan.tokenizers.segmenter.guards import CUT, FREE, GLUE, UserWordSet, marks_of
from wordspan.tokenizers.segmenter.model import LANES, LONGEST, REACH, Weights

_FORCED = {FREE: 0, GLUE: -(2**20), CUT: 2**20}  # beyond any sum of weights


class Reference:
    def __init__(self, weights: Weights, words: dict[str, Classes] | None = None) -> None:
        """``words`` are those of the dictionary, if the caller has already read them."""
        self._weights, self._alphabet = weights, CharacterTable(weights.scripts, weights.folds)
        self._words = (
            dictionary_words(weights.dictionary, self._alphabet) if words is None else words
        )

    def spans(self, text: str, user_words: UserWordSet, kept: Iterable[Span] = ()) -> list[Span]:
        """Each span between two cuts, unless it is one character of white space."""
        cuts = _best_cuts(self._scores(text), marks_of(text, self._alphabet, user_words, kept))
        return [
            (start, end)
            for start, end in pairwise(cuts)
            if end - start > 1 or self._alphabet.type_of(text[start]) != Type.SPACE
        ]

    def _scores(self, text: str) -> list[int]:
        """For each character and the text's end, a pair: for a cut before it, and for it alone."""
        padded = " " * REACH + text + " " * REACH
        folded, sums = self._alphabet.folded(padded), [0] * (2 * len(padded) + LANES)
        for start in range(len(padded)):
            features = self._features(padded[start : start + 3], folded[start : start + LONGEST])
            for lane, weights in enumerate(
                zip(*(array("b", row) for row in features if row is not ZEROS), strict=True)
            ):
                sums[2 * start + lane] += sum(weights)
        return sums[4 * REACH :]

    def _features(self, three: str, folded: str) -> Iterator[bytes]:
        """The weights of all that begins with the first of these characters."""
        if len(three) == 3:
            yield self._weights.shared.get(shape_name(shape_of(three, self._alphabet)), ZEROS)
        for gram in (folded[:length] for length in range(1, len(folded) + 1)):
            yield weights_of(gram, self._words.get(gram, ()), self._weights)


def _best_cuts(scores: list[int], marks: list[int]) -> list[int]:
    """Viterbi's algorithm. A gain is the best score with a cut here, less the best without one."""
    gains, carried = [], 0
    for at, mark in enumerate(marks):
        gains.append(gain := carried + scores[2 * at] + _FORCED[mark])
        carried = max(0, gain + scores[2 * at + 1]) - max(0, gain)
    cuts = [len(marks) - 1]
    for at in reversed(range(len(marks) - 1)):
        if gains[at] + (scores[2 * at + 1] if cuts[-1] == at + 1 else 0) > 0:
            cuts.append(at)
    return cuts[::-1]
