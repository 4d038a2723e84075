"""Trains a linear-chain conditional random field (CRF) by AdaGrad.

Each character has one of two labels: a word begins there, or it does not. The same sentences in the
same order give the same weights, on the kernel and by the reference.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordspan.core.backend import has_kernels
from wordspan.kernels import native
from wordspan.tokenizers.segmenter.guards import FREE, GLUE
from wordspan.tokenizers.segmenter.model import REACH

Floats = NDArray[np.float32]

# While it is learnt, a feature has four weights for each character within its reach: for its being
# in the middle of a word, at its end, at its beginning, and a word alone.
PLACES = 4 * (2 * REACH + 1)
_NEGLIGIBLE = np.float32(1e-3)


class Update(NamedTuple):
    """The arguments of ``ws_learn``, for some sentences."""

    learnt: Floats  # for each feature, its weights and then the sums of their squared gradients
    features: NDArray[np.int32]  # those that start at each character; 0 is none
    labels: NDArray[np.uint8]  # before each character: GLUE, CUT, or FREE beside a space
    hidden: NDArray[np.uint8]  # for each character, a bit for each first column that is left out
    sentences: NDArray[np.int64]  # the first character and the length of each
    rates: Floats  # for each column of features and each place
    margin: float  # by how much the right cuts should win


def learn(step: Update) -> None:
    if has_kernels():
        native.learn(*step)
    else:
        learn_by_reference(step)


def learn_by_reference(step: Update) -> None:
    weights, squares = step.learnt[:, :PLACES], step.learnt[:, PLACES:]
    for first, length in step.sentences.tolist():
        starts, columns = slice(first - REACH, first + length + REACH), np.arange(len(step.rates))
        features = np.where(step.hidden[starts, None] >> columns & 1, 0, step.features[starts])
        sums = np.zeros((len(features), PLACES), np.float32)
        for column in features.T:
            sums += weights[column]
        scores = np.zeros(4 * len(features) + PLACES, np.float32)
        for start, row in enumerate(sums):
            scores[4 * start : 4 * start + PLACES] += row
        own, gradients = slice(8 * REACH, 8 * REACH + 4 * length), np.zeros_like(scores)
        labels = step.labels[first : first + length + 1].tolist()
        gradients[own] = _gradients(scores[own.start - 4 : own.stop], labels, step.margin)
        for start, row in enumerate(features):
            gradient = gradients[4 * start : 4 * start + PLACES]
            for column in np.flatnonzero(row) if (abs(gradient) > _NEGLIGIBLE).any() else ():
                squares[row[column]] += gradient * gradient
                change = step.rates[column] * gradient / np.sqrt(squares[row[column]])
                weights[row[column]] -= change


def _odds(score: np.float32) -> float:
    return math.exp(max(-30.0, min(30.0, float(score))))


def _chance_of_cut(label: int, odds: float) -> float:
    return 1.0 if label == FREE else odds / (1 + odds)


def _gradients(scores: Floats, labels: list[int], margin: float) -> list[float]:
    """How much too likely each character's four places are, by the forward-backward algorithm.

    ``scores`` begins one character before the sentence, and ``labels`` ends one after it.
    """
    middle, end, begin, alone = (scores[place::4] for place in range(4))
    margins = np.where(np.equal(labels[:-1], GLUE), margin, -margin).astype(np.float32)
    cut_odds = list(map(_odds, (begin - middle)[1:] + (end - middle)[:-1] + margins))
    alone_odds = list(map(_odds, ((alone - begin) - (end - middle))[1:]))
    forward, carried = [], 1.0
    for label, cut, single in zip(labels, cut_odds, alone_odds, strict=False):
        forward.append(chance := _chance_of_cut(label, cut * carried))
        carried = (1 - chance) + chance * single
    gradients, after = [0.0] * 4 * len(forward), 1.0
    for at in reversed(range(len(forward))):
        before, single = forward[at], alone_odds[at]
        odds = [a * b for a in (1 - before, before) for b in (1 - after, after)]
        odds[3] *= single
        total = odds[0] + odds[1] + odds[2] + odds[3]
        right = 2 * (labels[at] != GLUE) + (labels[at + 1] != GLUE)
        gradients[4 * at : 4 * at + 4] = [odds[k] / total - (k == right) for k in range(4)]
        after = _chance_of_cut(labels[at], cut_odds[at] * ((1 - after) + after * single))
    return gradients
