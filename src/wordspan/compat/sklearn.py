"""scikit-learn's vectorizers, which count whole columns if ``analyzer`` is a transform.

Only the steps that loop over tokens are replaced. Options, checks, pruning and weights are
scikit-learn's own.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from wordspan.columns import arrow
from wordspan.core.backend import has_kernels
from wordspan.core.base_transform import Transform, defining_class
from wordspan.core.imports import import_extra
from wordspan.core.values import is_built_in

if not TYPE_CHECKING:  # before the imports that need it, so that the error says what to install
    import_extra("sklearn", "scikit-learn", "wordspan.compat.sklearn")

from sklearn.feature_extraction import text

from wordspan.compat._features import FeatureCounter, Matrix, Vocabulary, as_arrow

__all__ = ["CountVectorizer", "TfidfVectorizer"]

# Documents are read a batch at a time, so that a stream of them need not fit the memory.
_TEXTS_AT_ONCE, _FILES_AT_ONCE = 8192, 64


class CountVectorizer(text.CountVectorizer):  # type: ignore[misc]
    """scikit-learn's ``CountVectorizer``, with its arguments and its results.

    It is quicker if ``analyzer`` is a transform, and the same in every other case.

    Example:
        >>> import wordspan as ws
        >>> from wordspan.compat.sklearn import CountVectorizer
        >>> counts = CountVectorizer(analyzer=ws.SimpleSpaceSplit())
        >>> counts.fit_transform(["to be or not to be", "to do"]).toarray().tolist()
        [[2, 0, 1, 1, 2], [0, 1, 0, 0, 1]]
    """

    def __inherits(self, method: str) -> bool:
        inherited = getattr(text.CountVectorizer, method)
        return getattr(getattr(self, method), "__func__", None) is inherited

    def __counts_columns(self) -> bool:
        """Not if a subclass, of this class or of the transform, has a call of its own."""
        return (
            isinstance(self.analyzer, Transform)
            and is_built_in(defining_class(self.analyzer, "__call__") or Transform)
            and self.__inherits("build_analyzer")
            and has_kernels()
        )

    def __batches(self, raw_documents: Iterable[object]) -> Iterator[list[object]]:
        documents = iter(raw_documents)
        if self.input != "content" or not self.__inherits("decode"):
            # Each is read at once, since its file may be closed when the next one is asked for.
            documents = map(self.decode, documents)
            yield from iter(lambda: list(islice(documents, _FILES_AT_ONCE)), [])
            return
        while batch := list(islice(documents, _TEXTS_AT_ONCE)):
            yield batch if set(map(type, batch)) == {str} else list(map(self.decode, batch))

    def _count_vocab(
        self, raw_documents: Iterable[object], fixed_vocab: bool
    ) -> tuple[Vocabulary, Matrix]:
        if not self.__counts_columns():
            return super()._count_vocab(raw_documents, fixed_vocab)  # type: ignore[no-any-return]
        counter = FeatureCounter(self.analyzer, self.vocabulary_ if fixed_vocab else None)
        for batch in self.__batches(raw_documents):
            counter.add(batch)
        if not fixed_vocab and not counter.found:
            super()._count_vocab([], fixed_vocab)  # raises its error for an empty vocabulary
        return self.vocabulary_ if fixed_vocab else dict(counter.found), counter.matrix(self.dtype)

    def _limit_features(
        self,
        X: Matrix,
        vocabulary: Vocabulary,
        high: float | None = None,
        low: float | None = None,
        limit: int | None = None,
    ) -> Matrix:
        keeps_all = limit is None and (low or 0) <= 1 and (high is None or high >= X.shape[0])
        if keeps_all and self.__counts_columns():
            return X
        return super()._limit_features(X, vocabulary, high, low, limit)

    def _sort_features(self, X: Matrix, vocabulary: Vocabulary) -> Matrix:
        if not self.__counts_columns() or (terms := as_arrow(list(vocabulary))) is None:
            return super()._sort_features(X, vocabulary)
        # UTF-8 sorts as Python's strings do, and the vocabulary lists its terms by their numbers.
        ranks = np.empty(len(terms), X.indices.dtype)
        ranks[arrow.numbers_in(pc.sort_indices(terms), np.uint64)] = np.arange(len(terms))
        vocabulary.update(zip(list(vocabulary), ranks.tolist(), strict=True))
        # A new matrix, since the old one may remember that its indices were in order.
        return type(X)((X.data, ranks.take(X.indices), X.indptr), X.shape)


class TfidfVectorizer(text.TfidfVectorizer, CountVectorizer):  # type: ignore[misc]
    """scikit-learn's ``TfidfVectorizer``, with its arguments and its results.

    It is quicker if ``analyzer`` is a transform, and the same in every other case.

    Example:
        >>> import wordspan as ws
        >>> from wordspan.compat.sklearn import TfidfVectorizer
        >>> weights = TfidfVectorizer(analyzer=ws.SimpleSpaceSplit())
        >>> weights.fit_transform(["to be", "to do"]).toarray().round(2).tolist()
        [[0.81, 0.0, 0.58], [0.0, 0.81, 0.58]]
    """
