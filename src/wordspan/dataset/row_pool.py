"""Moving rows about, in tables of any size and layout."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.columns import arrow
from wordspan.columns.layouts import plain, plain_type
from wordspan.core import limits
from wordspan.dataset.node import Batches
from wordspan.io.schema.schemas import concat, empty_batch

Indexes = NDArray[np.int64]

# A step whose output for one batch would be larger than LARGE_BYTES makes it in parts.
LARGE_BYTES = 2**23
PART_BYTES = 2**21

_NARROW_BYTES = 2**30  # past this, 32-bit offsets may not hold a whole table


def movable(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch without views and dictionaries, which Arrow cannot always take from or join."""
    if list(map(plain_type, batch.schema.types)) == batch.schema.types:
        return batch
    return pa.RecordBatch.from_arrays(list(map(plain, batch.columns)), batch.schema.names)


class Pool:
    """Rows in one batch, to be taken from in any order."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        batches = list(batches)
        # Joining copies, which an empty batch that adds nothing to the types is not worth.
        if len(batches) == 2 and not len(batches[0]) and batches[0].schema == batches[1].schema:
            del batches[0]
        table = concat(map(movable, batches))
        self.schema, self._bytes = table.schema, table.nbytes
        if self._bytes > _NARROW_BYTES:
            table = table.cast(
                pa.schema([f.with_type(plain_type(f.type, wide=True)) for f in self.schema])
            )
        self.rows = (
            table.combine_chunks().to_batches()[0] if len(table) else empty_batch(self.schema)
        )

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, indexes: NDArray[Any]) -> pa.RecordBatch:
        rows = self.rows.take(arrow.from_numbers(indexes.astype(np.int64, copy=False)))
        return rows if rows.schema == self.schema else rows.cast(self.schema)

    def stream(self, indexes: NDArray[Any]) -> Batches:
        """As ``take``, in batches of the usual size; at least one."""
        step = max(limits.CHUNK_BYTES * len(self) // (self._bytes + 1), 1)
        for start in range(0, len(indexes) or 1, step):
            yield self.take(indexes[start : start + step])


def in_groups(batches: Batches, rows: int) -> Iterator[list[pa.RecordBatch]]:
    """Batches gathered until they have at least this many rows; the last may have fewer."""
    group: list[pa.RecordBatch] = []
    count = 0
    for batch in batches:
        if len(batch) or not group:
            group.append(batch)
        if (count := count + len(batch)) >= rows:
            yield group
            group, count = [], 0
    if group:
        yield group


def kept_rows(batch: pa.RecordBatch, mask: Any) -> pa.RecordBatch:
    return movable(batch).take(arrow.from_numbers(np.flatnonzero(mask)))
