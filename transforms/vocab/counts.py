"""Counted tokens in their order, which stay in one buffer until Python strings are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, conversion
from wordspan.columns.kinds import TEXT
from wordspan.columns.lists import Column
from wordspan.columns.strings import Array, Strings, Texts, as_ints
from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError, keyword, show
from wordspan.kernels import native


@dataclass(frozen=True)
class Counts:
    """By falling count, ties in code point order."""

    tokens: Strings | list[str]  # a list without kernels, or if one has a lone surrogate
    counts: Array

    @staticmethod
    def of_strings(tokens: Strings, counts: Array) -> "Counts":
        spans = tokens.data, tokens.starts, tokens.ends
        order = as_ints(native.rank(*spans, counts, pa.allocate_buffer))
        return Counts(tokens.take(order), counts.take(order))

    @staticmethod
    def of_mapping(counts: Mapping[str, int]) -> "Counts":
        if has_kernels():
            try:
                tokens = Texts.pack(list(counts))
            except UnicodeEncodeError:
                pass
            else:
                return Counts.of_strings(tokens, np.fromiter(counts.values(), np.int64))
        ranked = sorted(sorted(counts), key=lambda token: -counts[token])
        return Counts(ranked, np.array([counts[token] for token in ranked], np.int64))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, part: slice) -> "Counts":
        old = self.tokens
        new = old[part] if isinstance(old, list) else old.take(np.arange(len(old))[part])
        return Counts(new, self.counts[part])

    def within(self, least: int, most: int | None = None) -> "Counts":
        """The tokens that occur from ``least`` to ``most`` times."""
        too_many = 0 if most is None else np.count_nonzero(self.counts > most)
        return self[too_many : np.count_nonzero(self.counts >= least)]

    def token_list(self) -> list[str]:
        return self.tokens if isinstance(self.tokens, list) else self.tokens.tolist()

    def as_dict(self) -> dict[str, int]:
        return dict(zip(self.token_list(), self.counts.tolist(), strict=True))

    def as_batch(self) -> pa.RecordBatch:
        if isinstance(self.tokens, list):
            _refuse_surrogates(self.tokens)
            tokens = arrow.from_values(self.tokens, TEXT, 0)
        else:
            tokens = conversion.to_arrow(Column(self.tokens))
        return pa.record_batch([tokens, arrow.from_numbers(self.counts)], ["token", "count"])


def _refuse_surrogates(tokens: list[str]) -> None:
    for token in tokens:
        try:
            token.encode()
        except UnicodeEncodeError:
            raise DataError(
                f"the token {show(token)} holds a lone surrogate, which a table cannot store. "
                "Repair the text, or pass " + keyword("as_table", False) + "."
            ) from None
