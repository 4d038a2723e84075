"""``bucket_batch_by_length``: gathers rows of similar length into batches."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core.errors import ColumnError, DataError, check_count, keyword
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.filter import call_on_rows
from wordspan.dataset.node import Batches, Run, Step, numbered
from wordspan.dataset.padding import Padding, list_lengths
from wordspan.dataset.row_pool import Indexes, Pool
from wordspan.io.schema.naming import find_inputs


@dataclass(frozen=True, eq=False)
class Buckets(Step):
    """Rows wait in the bucket of their length, and a bucket goes out as soon as it is full."""

    inputs: tuple[str, ...] | None
    boundaries: tuple[int, ...]
    sizes: tuple[int, ...]
    measure: Callable[..., int] | None
    to_boundary: bool
    drop_remainder: bool
    padding: Padding

    is_batched = True

    def batches(self, run: Run) -> Batches:
        waiting: list[pa.RecordBatch] = []
        buckets = np.zeros(0, np.int64)
        for first_row, batch in numbered(self.source.batches(replace(run, keeps_json=False))):
            if not batch.num_columns:
                continue
            self.padding.check(batch, first_row)
            pool = Pool([*waiting, batch])
            buckets = np.concatenate([buckets, self._buckets_of(batch, first_row)])
            full, stays = [], np.ones(len(pool), np.bool_)
            for bucket, size in enumerate(self.sizes):
                members = np.flatnonzero(buckets == bucket)
                leaving = members[: len(members) // size * size]
                full += list(leaving.reshape(-1, size)) if len(leaving) else []
                stays[leaving] = False
            yield from self._stack(pool, sorted(full, key=lambda rows: rows[-1]), buckets)
            waiting, buckets = [pool.take(np.flatnonzero(stays))], buckets[stays]
        if len(buckets) and not self.drop_remainder:
            rests = [np.flatnonzero(buckets == bucket) for bucket in np.unique(buckets)]
            yield from self._stack(Pool(waiting), rests, buckets)

    @property
    def rows_per_element(self) -> int:
        return max(self.sizes)

    def _length(self, *values: Any) -> int:
        assert self.measure is not None
        return check_count("the element's length", self.measure(*values), 0, sys.maxsize)

    def _buckets_of(self, batch: pa.RecordBatch, first_row: int) -> Indexes:
        names = find_inputs(self.inputs, batch.schema.names)
        if self.measure or not len(batch):
            lengths = np.array(call_on_rows(self._length, batch, names, first_row), np.int64)
        elif len(names) == 1 and arrow.is_list(batch[names[0]].type):
            lengths = list_lengths(batch[names[0]])
        else:
            raise ColumnError(
                "bucket by one column of lists, or pass " + keyword("element_length_function") + "."
            )
        if self.to_boundary and lengths.max(initial=0) >= self.boundaries[-1]:
            raise DataError(
                f"row {first_row + lengths.argmax()}: its length {lengths.max()} is past the last "
                "boundary, so there is none to pad to. Truncate it, or add a boundary."
            )
        return np.searchsorted(self.boundaries, lengths, "right")

    def _stack(self, pool: Pool, groups: list[Indexes], buckets: Indexes) -> Batches:
        rows = pool.take(np.concatenate([buckets[:0], *groups]))
        sizes, least = np.array([len(group) for group in groups], np.int64), {}
        if self.to_boundary:
            for bucket in {buckets[group[0]] for group in groups}:
                check_count("a boundary to pad to", self.boundaries[bucket], 1, MAX_ROW_ITEMS)
            widths = np.array(
                [self.boundaries[buckets[group[0]]] - 1 for group in groups], np.int64
            )
            least = dict.fromkeys(rows.schema.names, widths)
        return self.padding.stacked(rows, sizes, least)

    def settings(self) -> list[Any]:
        measure = self.measure and describe(self.measure)
        options = [self.boundaries, self.sizes, measure, self.to_boundary, self.drop_remainder]
        return ["buckets", self.inputs, *options, self.padding.settings()]
