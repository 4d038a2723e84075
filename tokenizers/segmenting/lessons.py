"""Sentences as the learner takes them: the number of each feature that starts at each character."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wordspan.core.errors import DataError
from wordspan.tokenizers.segmenting.characters import Alphabet, Type
from wordspan.tokenizers.segmenting.features import SHAPES, Classes, shape_name
from wordspan.tokenizers.segmenting.guards import CUT, FREE, GLUE
from wordspan.tokenizers.segmenting.model import LONGEST, MAX_CHARACTERS, REACH
from wordspan.tokenizers.segmenting.sentences import joined

Numbers = NDArray[np.int64]

_GAP = " " * REACH
_MOST_GRAMS = 1_000_000  # of one length; past it the rarest are left out, which bounds the memory


def _points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


class Lessons:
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
        alphabet: Alphabet,
        dictionary: dict[str, Classes],
        longest_gram: int,
    ) -> None:
        texts = list(map(joined, sentences))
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
        for length in range(1, (LONGEST if dictionary else longest_gram) + 1):
            grams, counts, places = self._distinct(length)
            if length <= longest_gram:
                own.append((length, self._number_grams(grams, counts)[places]))
            if dictionary:
                numbers = self._number_classes(grams, dictionary)
                shared += [(length, column[places]) for column in numbers.T]
        shared = [(n, np.where(column > 0, column + len(self.grams), 0)) for n, column in shared]
        self.lengths = [length for length, _ in own + shared]
        self.features = np.stack([column.astype(np.int32) for _, column in own + shared], axis=1)

    def _labels(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.uint8]:
        is_space = self._points == ord(" ")
        sizes = np.fromiter(map(len, chain.from_iterable(sentences)), np.int64)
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

    @cached_property
    def _folded(self) -> tuple[str, NDArray[np.uint64]]:
        """The folded text, and a 16-bit number for each of its characters."""
        folds = {ord(character): self._alphabet.fold(character) for character in self._characters}
        units = {fold: unit for unit, fold in enumerate(dict.fromkeys(folds.values()))}
        if len(units) > MAX_CHARACTERS:
            raise DataError(
                f"the sentences have {len(units):,} distinct characters, and a model holds "
                f"{MAX_CHARACTERS:,}. Train on the sentences of one language."
            )
        numbers = self._by_character([units[fold] for fold in folds.values()])
        padded = np.append(numbers, [units[" "]] * LONGEST).astype(np.uint64)
        return self._text.translate(folds) + " " * LONGEST, padded

    def _distinct(self, length: int) -> tuple[list[str], Numbers, Numbers]:
        """The n-grams of one length, their counts, and which one starts at each character."""
        (text, units), size = self._folded, len(self._points)
        keys = np.zeros(size, np.uint64)
        for place in range(length):
            keys = keys << np.uint64(16) | units[place : place + size]
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
        starts = np.zeros(len(counts), np.int64)
        starts[places] = np.arange(size)
        return [text[start : start + length] for start in starts.tolist()], counts, places

    def _number_grams(self, grams: list[str], counts: Numbers) -> Numbers:
        chosen = np.argsort(-counts, kind="stable")[:_MOST_GRAMS]
        numbers = np.zeros(len(grams), np.int64)
        numbers[chosen] = np.arange(len(chosen)) + len(self.grams) + 1
        self.grams += map(grams.__getitem__, chosen.tolist())
        return numbers

    def _number_classes(self, grams: list[str], dictionary: dict[str, Classes]) -> Numbers:
        """For each n-gram, the places of its two classes in ``shared``, counted from 1."""
        chosen = [number for number, gram in enumerate(grams) if gram in dictionary]
        words = {grams[number]: dictionary[grams[number]] for number in chosen}
        names = sorted(set(chain.from_iterable(words.values())))
        places = {name: place for place, name in enumerate(names, len(self.shared) + 1)}
        numbers = np.zeros((len(grams), 2), np.int64)
        pairs = [places[name] for classes in words.values() for name in classes]
        numbers[chosen] = np.reshape(pairs, (-1, 2))
        self.shared += names
        self.words |= words
        return numbers
