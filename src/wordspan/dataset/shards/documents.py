"""From a batch of lists of ids to what shards hold. This part of the job runs on the workers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.strings import Array
from wordspan.core.errors import ColumnError, DataError, option
from wordspan.dataset.explode import lists_in
from wordspan.dataset.row_hashes import row_hashes
from wordspan.io.schema.naming import find_inputs


@dataclass(frozen=True)
class Documents:
    """
    Attributes:
        ids: All of them end to end, with their separators, in the type that is stored.
        lengths: Each document's, with its separator.
        hashes: Of each document's ids, if the job has a use for them.
    """

    ids: Array
    lengths: Array
    hashes: Array | None = None
    nulls: int = 0
    too_short: int = 0

    @property
    def size(self) -> int:
        return self.ids.nbytes

    def where(self, mask: Array) -> Documents:
        if mask.all():
            return self
        hashes = None if self.hashes is None else self.hashes[mask]
        return Documents(self.ids[np.repeat(mask, self.lengths)], self.lengths[mask], hashes)


@dataclass(frozen=True)
class DocumentMaker:
    column: str | None
    separator: int | None
    dtype: np.dtype[Any]
    min_tokens: int
    needs_hashes: bool
    rows_before: int

    def __call__(self, batch: pa.RecordBatch, first_row: int) -> list[Documents]:
        if not len(batch):
            return []
        [name] = find_inputs(None if self.column is None else [self.column], batch.schema.names)
        offsets, items = lists_in(batch, name)
        ids = self._checked(name, items, offsets, self.rows_before + first_row)
        lengths, nulls = np.diff(offsets), batch[name].null_count
        is_kept = lengths >= self.min_tokens
        if (valid := arrow.valid_of(batch[name])) is not None:
            is_kept &= valid
        if self.separator is not None:
            ids, lengths = np.insert(ids, offsets[1:], self.separator), lengths + 1
        hashes = row_hashes([batch[name]], first_row) if self.needs_hashes else None
        kept = Documents(ids, lengths, hashes).where(is_kept)
        too_short = len(batch) - len(kept.lengths) - nulls
        return [Documents(kept.ids, kept.lengths, kept.hashes, nulls, too_short)]

    def _checked(self, name: str, items: pa.Array, offsets: Array, first_row: int) -> Array:
        def fault(place: Any, problem: str) -> DataError:
            row = first_row + int(offsets.searchsorted(place, "right")) - 1
            return DataError(f"row {row}: column {name!r} holds " + problem)

        if (valid := arrow.valid_of(items)) is not None and not valid.all():
            raise fault(valid.argmin(), "a null among its ids. Filter such rows out.")
        if not len(items):
            return np.zeros(0, self.dtype)
        if not pa.types.is_integer(items.type):
            raise ColumnError(
                f"shards hold ids, but the lists of column {name!r} hold {items.type}. Use a "
                "tokenizer that gives ids, or Lookup."
            )
        ids, limits = arrow.numbers_in(items, str(items.type)), np.iinfo(self.dtype)
        for place in (ids.argmin(), ids.argmax()):
            if not limits.min <= int(ids[place]) <= limits.max:
                problem = f"{ids[place]}, which does not fit {self.dtype.name}. Pass a wider "
                raise fault(place, problem + option("dtype") + ".")
        return ids.astype(self.dtype)
