"""``pack``: joins lists end to end, and cuts them into rows of one length."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core import limits
from wordspan.core.errors import OptionError, option, show
from wordspan.dataset.explode import inserted, lists_in
from wordspan.dataset.filter import with_values
from wordspan.dataset.node import Batches, Run, Step
from wordspan.dataset.padding import exact_item, nest
from wordspan.dataset.row_pool import Indexes, Pool, in_groups, movable
from wordspan.io.schema.naming import find_inputs


@dataclass(frozen=True, eq=False)
class Pack(Step):
    column: str
    length: int
    separator: str | int | float | None
    drop_remainder: bool

    def batches(self, run: Run) -> Batches:
        rest: list[pa.RecordBatch] = []
        for group in in_groups(self._items(run), self.length):
            items = Pool(rest + group).rows
            full = len(items) // self.length
            yield _as_rows(items, full, self.length)
            rest = [items.slice(full * self.length)]
        if rest and len(rest[0]) and not self.drop_remainder:
            yield _as_rows(rest[0], 1, len(rest[0]))

    def _items(self, run: Run) -> Batches:
        """The lists joined, with a row for each item or separator."""
        owed, name = 0, None  # the separators of empty lists wait for an item to show their type
        for batch in self.source.batches(run):
            if not batch.num_columns:
                continue
            batch = batch.select(find_inputs([self.column], batch.schema.names))
            batch = movable(with_values(batch, None) if run.keeps_json else batch)
            [name] = batch.schema.names
            offsets, items = lists_in(batch, name)
            if self.separator is not None:
                valid = arrow.valid_of(batch[name])
                ends = offsets[1:] if valid is None else offsets[1:][valid]
                if not len(items) and pa.types.is_null(items.type) and owed < limits.CHUNK_BYTES:
                    owed += len(ends)
                    continue
                ends, owed = np.concatenate([np.zeros(owed, np.int64), ends]), 0
                items = self._separated(name, items, ends)
            yield pa.RecordBatch.from_arrays([items], [name])
        if name is not None:
            items = self._separated(name, pa.nulls(0), np.zeros(owed, np.int64)) if owed else None
            yield pa.RecordBatch.from_arrays([pa.nulls(0) if items is None else items], [name])

    def _separated(self, name: str, items: pa.Array, ends: Indexes) -> pa.Array:
        is_untyped = pa.types.is_null(items.type)
        separator = exact_item(self.separator, None if is_untyped else items.type)
        if separator is None:
            raise OptionError(
                option("separator") + f" is {show(self.separator)}, but the lists of column "
                f"{name!r} hold {items.type}; pass a value of that type."
            )
        return inserted(items.cast(separator.type) if is_untyped else items, ends, separator)

    def settings(self) -> list[Any]:
        return ["pack", self.column, self.length, self.separator, self.drop_remainder]


def _as_rows(items: pa.RecordBatch, count: int, length: int) -> pa.RecordBatch:
    lists = nest(items.column(0).slice(0, count * length), np.full(count, length))
    return pa.RecordBatch.from_arrays([lists], items.schema.names)
