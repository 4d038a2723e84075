"""From sentences to a segmenter, and its score on sentences that it had not seen."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from wordspan.columns.strings import Span
from wordspan.core.errors import OptionError, check_count, option
from wordspan.core.tokenizer import Tokenizer
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.lexicon.entries import Words, user_entries
from wordspan.tokenizers.segmenter.character_types import CharacterTable
from wordspan.tokenizers.segmenter.features import dictionary_words
from wordspan.tokenizers.segmenter.guards import UserWordSet
from wordspan.tokenizers.segmenter.model import (
    JIEBA,
    LANES,
    LONGEST,
    REACH,
    SegmenterModel,
    Weights,
    encode,
)
from wordspan.tokenizers.segmenter.reference import Reference
from wordspan.tokenizers.segmenter.training.alphabet_survey import Survey, survey_of
from wordspan.tokenizers.segmenter.training.crf import PLACES, Update, learn
from wordspan.tokenizers.segmenter.training.feature_arrays import Examples, Numbers
from wordspan.tokenizers.segmenter.training.gold_sentences import Sentences, read_sentences
from wordspan.tokenizers.segmenter.training.scoring import Score, score_sentences

Advance = Callable[[int, int], None]

# These were chosen on the treebanks' dev files.
_EPOCHS, _RATE, _MARGIN = 8, 0.1, 2.0
_FIRST_SQUARE = 0.01  # keeps AdaGrad's first steps small where the gradient is
# The share of n-grams hidden in each pass, so that the model copes with new ones. It is larger
# where there is a dictionary to fall back on.
_DROPPED, _DROPPED_WITH_WORDS = 0.1, 0.2
_MEMORY = 0.9  # the model is a mean of the weights after each pass; each counts this much less
_WEAKEST = 2  # of 127

_SENTENCES_A_CALL, _SHIFTS = 2_000, 2**16
_ONE_HELD_OUT_IN, _MOST_HELD_OUT_CHARACTERS = 20, 8_000


class Trained(NamedTuple):
    model: SegmenterModel
    score: Score | None  # None if there were too few sentences to hold any out
    held_out: int


def train_and_report(
    source: Sentences, dictionary: Words | None, seed: int, encoding: str | None
) -> SegmenterModel:
    sentences = read_sentences(source, encoding=encoding, offers_encoding=True)
    with work_progress("training") as advance:
        trained = train(
            sentences, dictionary=dictionary, seed=seed, encoding=encoding, advance=advance
        )
    if trained.score:
        result = f"F1 {trained.score.f1:.1%} on {trained.held_out:,} held-out sentence(s)."
        print(f"wordspan: {result}", file=sys.stderr)
    return trained.model


def train(
    sentences: list[list[str]],
    *,
    dictionary: Words | None = None,
    seed: int = 0,
    encoding: str | None = None,
    advance: Advance | None = None,
) -> Trained:
    """The score is that of the model before it has learnt the sentences that were held out."""
    words = _dictionary_text(dictionary, encoding)
    trainer = _Trainer(sentences, words, check_count("seed", seed, 0), advance)
    order = trainer.shuffled(np.arange(len(sentences)))
    sizes = np.cumsum(trainer.examples.sentences[order, 1])
    count = min(len(order) // _ONE_HELD_OUT_IN, int(np.sum(sizes < _MOST_HELD_OUT_CHARACTERS)))
    unseen, seen = order[:count], order[count:]
    trainer.total = _EPOCHS * (len(seen) + 2 * count)
    for _ in range(_EPOCHS):
        trainer.learn(seen)
    score = None
    if count:
        so_far = _Draft(Reference(trainer.weights(), trainer.examples.words))
        score = score_sentences(so_far, [sentences[number] for number in unseen])
    # No sentence goes unused. Some of the others come with these, so that they are not forgotten.
    for _ in range(_EPOCHS):
        trainer.learn(np.append(unseen, trainer.shuffled(seen)[:count]))
    return Trained(SegmenterModel(encode(trainer.weights()), is_trusted=True), score, count)


def _dictionary_text(source: Words | None, encoding: str | None) -> str:
    if source is None or (isinstance(source, str) and source == JIEBA):
        return source or ""
    entries = {entry[0]: entry for entry in user_entries(source, WordReader(encoding, "strict"))}
    lines = [
        f"{word} {frequency or 1} {''.join((tag or '').split()) or 'x'}"
        for word, frequency, tag in entries.values()
        if frequency != 0 and len(word) <= LONGEST and word.split() == [word]
    ]
    if not lines:
        raise OptionError(
            option("dictionary") + f" has no word of up to {LONGEST} characters, and longer ones "
            "give no hints. Leave it out, and give such words to the segmenter as user words."
        )
    return "\n".join(sorted(lines))


@dataclass(frozen=True)
class _Draft(Tokenizer):
    """A model that is needed for a few sentences only, and so is not worth its tables."""

    model: Reference

    def spans(self, text: str) -> list[Span]:
        return self.model.spans(text, UserWordSet())


def _reach(column: int, length: int, longest_gram: int) -> tuple[int, int]:
    """The first and last characters that a feature speaks of, counted from its own first."""
    if column < longest_gram == LONGEST:  # an alphabet's n-grams tell little, and need all of it
        return length - 1 - REACH, REACH
    if column == 0 or column > longest_gram:  # a character or a word, and its two neighbours
        return max(-1, length - 1 - REACH), min(length, REACH)
    return length - REACH, REACH - 1


class _Trainer:
    def __init__(
        self, sentences: list[list[str]], dictionary: str, seed: int, advance: Advance | None
    ) -> None:
        self._survey: Survey = survey_of(sentences)
        self._dictionary, self._advance, self._done, self.total = dictionary, advance, 0, 0
        # NumPy keeps only the raw stream of bits the same in every version.
        self._bits = np.random.PCG64(seed)
        alphabet = CharacterTable(self._survey.scripts, self._survey.folds)
        words = dictionary_words(dictionary, alphabet)
        self.examples = examples = Examples(sentences, alphabet, words, self._survey.longest_gram)
        count = 1 + len(examples.grams) + len(examples.shared)
        self._learnt = np.zeros((count, 2 * PLACES), np.float32)
        self._learnt[:, PLACES:] = _FIRST_SQUARE
        self._mean = np.zeros((count, PLACES), np.float32)
        self._rates = np.zeros((len(examples.lengths), PLACES), np.float32)
        for column, length in enumerate(examples.lengths):
            first, last = _reach(column, length, self._survey.longest_gram)
            self._rates[column, 4 * (REACH + first) : 4 * (REACH + last + 1)] = _RATE
        # Dice are thrown once, and each pass reads them from another place.
        dice = self._bits.random_raw(len(examples.labels) + _SHIFTS).astype("<u8").view(np.uint8)
        share = _DROPPED_WITH_WORDS if words else _DROPPED
        are_hidden = dice.reshape(-1, 8)[:, : self._survey.longest_gram] < round(256 * share)
        self._hidden = np.packbits(are_hidden, axis=1, bitorder="little").ravel()

    def shuffled(self, numbers: Numbers) -> Numbers:
        return numbers[np.argsort(self._bits.random_raw(len(numbers)), kind="stable")]

    def learn(self, chosen: Numbers) -> None:
        """One pass over these sentences."""
        examples, size = self.examples, len(self.examples.labels)
        shift = self._bits.random_raw() % _SHIFTS
        texts = examples.features, examples.labels, self._hidden[shift : shift + size]
        for part in np.array_split(self.shuffled(chosen), len(chosen) // _SENTENCES_A_CALL + 1):
            learn(Update(self._learnt, *texts, examples.sentences[part], self._rates, _MARGIN))
            self._done += len(part)
            if self._advance:
                self._advance(self._done, self.total)
        self._mean *= _MEMORY
        self._mean += self._learnt[:, :PLACES]

    def weights(self) -> Weights:
        """In the model's pairs, as int8, without the features that are too weak to matter."""
        middle, end, begin, alone = (self._mean[1:, place::4] for place in range(4))
        pairs = np.zeros((len(middle), LANES), np.float32)
        pairs[:, 0:-2:2] = begin - middle
        pairs[:, 2::2] += end - middle
        pairs[:, 1:-1:2] = (alone - begin) - (end - middle)
        pairs *= 127 / max(float(pairs.max()), -float(pairs.min()), 1e-6)
        rounded = np.rint(pairs, out=pairs).astype(np.int8)
        strong = np.flatnonzero(abs(rounded).max(axis=1) >= _WEAKEST)
        names = map([*self.examples.grams, *self.examples.shared].__getitem__, strong.tolist())
        rows = zip(names, rounded[strong].view(f"V{LANES}").ravel().tolist(), strict=True)
        grams = dict(islice(rows, int(np.searchsorted(strong, len(self.examples.grams)))))
        return Weights(
            self._survey.scripts, self._survey.folds, self._dictionary, grams, dict(rows)
        )


@contextmanager
def work_progress(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar that is told how much is done of what total, if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):  # pythonw.exe has no streams
        yield None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=label, total=1, bar_format=layout, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
