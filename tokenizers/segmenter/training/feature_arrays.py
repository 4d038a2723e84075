"""Turns segmented sentences into the feature arrays used for training.

For each character they hold the number of every feature that starts there.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wordspan.core.errors import DataError
from wordspan.tokenizers.segmenter.character_types import CharacterTable, Type
from wordspan.tokenizers.segmenter.features import SHAPES, Classes, shape_name
from wordspan.tokenizers.segmenter.guards import CUT, FREE, GLUE
from wordspan.tokenizers.segmenter.model import LONGEST, MAX_CHARACTERS, REACH
from wordspan.tokenizers.segmenter.training.gold_sentences import text_of

Numbers = NDArray[np.int64]
Keys = NDArray[np.uint64]

_GAP = " " * REACH
_MOST_GRAMS = 1_000_000  # of one length; past it the rarest are left out, which bounds the memory


def _points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


class Examples:
    """All the sentences end to end, with spaces between them, as the kernel lays out rows.

    Attributes:
        features: A row for each character, and a column for each kind of feature. 0 is none.
        lengths: How many characters the features of each column cover.
        grams: The folded n-grams, which are the features from 1 on. Their columns come first.
        shared: The names of the features after those.
        words: The dictionary's words that occur.
    """

    def __init__(
        self,
        sentences: Sequence[Sequence[str]],
        alphabet: CharacterTable,
        dictionary: dict[str, Classes],
        longest_gram: int,
    ) -> None:
        texts = list(map(text_of, sentences))
        sizes = np.array([len(text) for text in texts], np.int64)
        self.sentences = np.stack([np.cumsum(sizes + REACH) - sizes, sizes], axis=1)
        self._text, self._alphabet = _GAP.join(["", *texts, ""]), alphabet
        self._points = _points(self._text)
        self._characters = [chr(point) for point in np.flatnonzero(np.bincount(self._points))]
        self.labels = self._labels(sentences)

        self.grams: list[str] = []
        self.shared = [shape_name(number) for number in range(SHAPES)]
        self.words: dict[str, Classes] = {}
        own, shared = [], [(3, self._shapes() + 1)]
        self._fold(dictionary)
        keys = np.zeros(len(self._points), np.uint64)
        for length in range(1, LONGEST + 1):
            keys = keys << np.uint64(16) | self._units[length - 1 :][: len(keys)]
            if length <= longest_gram:
                own.append((length, self._number_grams(keys, length)))
            if words := [word for word in dictionary if len(word) == length]:
                shared += [(length, c) for c in self._number_classes(keys, words, dictionary).T]
        shared = [(n, np.where(column > 0, column + len(self.grams), 0)) for n, column in shared]
        self.lengths = [length for length, _ in own + shared]
        self.features = np.stack([column.astype(np.int32) for _, column in own + shared], axis=1)

    def _labels(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.uint8]:
        is_space = self._points == ord(" ")
        sizes = np.fromiter(
            (len(word) - word.count(" ") for word in chain.from_iterable(sentences)), np.int64
        )
        labels = np.full(len(self._points), GLUE, np.uint8)
        labels[np.flatnonzero(~is_space)[np.cumsum(sizes) - sizes]] = CUT
        labels[is_space | np.roll(is_space, 1)] = FREE
        return labels

    def _by_character(self, values: Sequence[int]) -> Numbers:
        table = np.zeros(ord(self._characters[-1]) + 1, np.int64)
        table[list(map(ord, self._characters))] = values
        return table[self._points]

    def _shapes(self) -> Numbers:
        """As ``shape_of``."""
        types = self._by_character([self._alphabet.type_of(c) for c in self._characters])
        types = np.append(types, [Type.SPACE] * 2)
        points = np.append(self._points, [ord(" ")] * 2)
        repeats = 2 * (points[2:] == points[1:-1]) + (points[2:] == points[:-2])
        return np.asarray(types[:-2] << 8 | types[1:-1] << 5 | types[2:] << 2 | repeats, np.int64)

    def _fold(self, dictionary: dict[str, Classes]) -> None:
        """Give each folded character a 16-bit unit, so that an n-gram's key is one number."""
        folds = {ord(character): self._alphabet.fold(character) for character in self._characters}
        known = np.unique(_points("".join(chain(folds.values(), dictionary))))
        if len(known) > MAX_CHARACTERS:
            raise DataError(
                f"the sentences and the dictionary have {len(known):,} distinct characters, and a "
                f"model holds {MAX_CHARACTERS:,}. Train on the sentences of one language."
            )
        self._unit_of = np.zeros(known[-1] + 1, np.uint64)
        self._unit_of[known] = np.arange(len(known))
        self._folded = self._text.translate(folds) + " " * LONGEST
        self._units = self._unit_of[_points(self._folded)]

    def _number_grams(self, keys: Keys, length: int) -> Numbers:
        """The n-gram that starts at each character, numbered by falling count."""
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
        chosen = np.argsort(-counts, kind="stable")[:_MOST_GRAMS]
        starts, numbers = np.zeros((2, len(counts)), np.int64)
        starts[places] = np.arange(len(keys))
        numbers[chosen] = np.arange(len(chosen)) + len(self.grams) + 1
        self.grams += [self._folded[start : start + length] for start in starts[chosen].tolist()]
        return np.asarray(numbers[places], np.int64)

    def _number_classes(
        self, keys: Keys, words: list[str], dictionary: dict[str, Classes]
    ) -> Numbers:
        """For each character, its word's two classes, as places in ``shared`` counted from 1."""
        word_keys = np.zeros(len(words), np.uint64)
        for units in self._unit_of[_points("".join(words))].reshape(len(words), -1).T:
            word_keys = word_keys << np.uint64(16) | units
        order = np.argsort(word_keys)
        nearest = order[np.searchsorted(word_keys[order], keys).clip(max=len(words) - 1)]
        starting = np.where(word_keys[nearest] == keys, nearest + 1, 0)
        occurring = np.flatnonzero(np.bincount(starting)[1:])
        found = {words[number]: dictionary[words[number]] for number in occurring.tolist()}
        names = sorted(set(chain.from_iterable(found.values())))
        places = {name: place for place, name in enumerate(names, len(self.shared) + 1)}
        numbers = np.zeros((len(words) + 1, 2), np.int64)
        pairs = [places[name] for classes in found.values() for name in classes]
        numbers[occurring + 1] = np.reshape(pairs, (-1, 2))
        self.shared += names
        self.words |= found
        return numbers[starting]
