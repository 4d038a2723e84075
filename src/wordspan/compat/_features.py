"""Counting the tokens of documents into a sparse matrix, as scikit-learn's vectorizers do."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, repeat
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from wordspan.columns import conversion
from wordspan.columns.kinds import TOKENS
from wordspan.columns.lists import Column
from wordspan.columns.strings import Array, Ints, SeenTokens, Texts
from wordspan.core import engine
from wordspan.core.base_transform import Transform, planner

Matrix: TypeAlias = Any  # one of SciPy's, which ships no types
Vocabulary: TypeAlias = dict[Hashable, int]


def as_arrow(texts: list[object]) -> pa.Array | None:
    """None unless they are all texts that Arrow can hold."""
    try:
        return conversion.to_arrow(Column(Texts.pack(texts)), None)
    except (TypeError, UnicodeEncodeError, OverflowError):
        return None


class FeatureCounter:
    """Without a fixed vocabulary, features are numbered as they first come."""

    def __init__(self, analyzer: Transform, fixed: Vocabulary | None) -> None:
        self._analyzer, self._fixed = analyzer, fixed
        self.found: defaultdict[Hashable, int] = defaultdict()
        self.found.default_factory = self.found.__len__
        self._seen = SeenTokens()
        self._features_of_seen = np.empty(0, np.int32)
        self._matrices: list[Matrix] = []
        self._documents = 0

    def add(self, documents: list[object]) -> None:
        if (texts := as_arrow(documents)) is None:
            self._add_rows(map(self._analyzer, documents))
        else:
            # One thread, since the features' numbers depend on the order of the chunks.
            columns = [(self._documents, pa.chunked_array([texts]))]
            engine.feed_chunks(planner(self._analyzer), columns, self._add_chunk, 1)
        self._documents += len(documents)

    def _add_chunk(self, chunk: engine.Chunk, first_row: int) -> None:
        is_whole = (
            isinstance(chunk, engine.Output) and chunk.present is None and not chunk.fallback_rows
        )
        if not (isinstance(chunk, engine.Output) and is_whole and chunk.column.kind == TOKENS):
            self._add_rows(engine.to_values(chunk, first_row))
            return
        rows, tokens = chunk.column.lists
        numbers, new = self._seen.add(tokens.strings)
        self._features_of_seen = np.concatenate([self._features_of_seen, self._features(new)])
        self._count(rows, self._features_of_seen.take(numbers))

    def _add_rows(self, rows: Iterable[Iterable[Hashable]]) -> None:
        lists = list(map(list, rows))
        self._count(np.cumsum([0, *map(len, lists)]), self._features(chain.from_iterable(lists)))

    def _features(self, tokens: Iterable[Hashable]) -> Ints:
        """Each token's feature, or -1 if a fixed vocabulary lacks it."""
        if self._fixed is None:
            return np.fromiter(map(self.found.__getitem__, tokens), np.int32)
        return np.fromiter(map(self._fixed.get, tokens, repeat(-1)), np.int32)

    def _count(self, rows: Array, features: Ints) -> None:
        """Document ``n`` has the features from ``rows[n]`` to ``rows[n + 1]``."""
        if self._fixed is not None:
            known = np.flatnonzero(features >= 0)
            rows, features = np.searchsorted(known, rows), features.take(known)
        ones, shape = np.ones(len(features), np.intc), (len(rows) - 1, self._width())
        counts = sparse.csr_matrix((ones, features, rows.copy()), shape)  # it writes to the rows
        counts.sum_duplicates()
        self._matrices.append(counts)

    def _width(self) -> int:
        return len(self.found if self._fixed is None else self._fixed)

    def matrix(self, dtype: type) -> Matrix:
        parts, nothing = self._matrices, np.empty(0, np.int32)
        counts = np.concatenate([nothing, *(part.data for part in parts)])
        features = np.concatenate([nothing, *(part.indices for part in parts)])
        rows = np.cumsum(np.concatenate([[0], *(np.diff(part.indptr) for part in parts)]))
        return sparse.csr_matrix((counts, features, rows), (len(rows) - 1, self._width()), dtype)
