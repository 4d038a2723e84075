"""``pack``: joins lists end to end, and cuts them into rows of one length."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core import limits
from wordspan.core.errors import DataError, OptionError, option, show
from wordspan.dataset.explode import inserted, lists_in
from wordspan.dataset.filter import with_values
from wordspan.dataset.node import Batches, Run, Step
from wordspan.dataset.padding import exact_item, stack
from wordspan.dataset.row_pool import Indexes, Pool, in_groups, movable
from wordspan.io.schema.naming import find_inputs


@dataclass(frozen=True, eq=False)
class Packing(Step):
    """What both ways of packing share."""

    column: str | tuple[str, ...]
    length: int
    separator: str | int | float | None

    def joined(self, run: Run) -> Iterator[tuple[pa.RecordBatch, Indexes]]:
        """The lists end to end, with a row for each item or separator, and the length of each."""
        wanted = [self.column] if isinstance(self.column, str) else self.column
        waiting: list[pa.RecordBatch] = []  # empty lists, until an item shows the separators' type
        first_row = 0
        for batch in self.source.batches(run):
            if not batch.num_columns:
                continue
            batch = batch.select(find_inputs(wanted, batch.schema.names))
            waiting.append(movable(with_values(batch, wanted) if run.keeps_json else batch))
            is_untyped = all(
                lists_in(waiting[-1], n)[1].type == pa.null() for n in batch.schema.names
            )
            if not is_untyped or sum(map(len, waiting)) >= limits.CHUNK_BYTES:
                rows = Pool(waiting).rows if waiting[1:] else waiting[0]
                yield self._items(rows, first_row)
                waiting, first_row = [], first_row + len(rows)
        if waiting:
            yield self._items(Pool(waiting).rows, first_row)

    def _items(self, rows: pa.RecordBatch, first_row: int) -> tuple[pa.RecordBatch, Indexes]:
        names, columns = rows.schema.names, []
        lists = [lists_in(rows, name) for name in names]
        lengths = np.diff(lists[0][0])
        valid = arrow.valid_of(rows.column(0))
        for name, (offsets, items) in zip(names, lists, strict=True):
            if (differs := np.diff(offsets) != lengths).any():
                row = int(differs.argmax())
                raise DataError(
                    f"row {first_row + row}: column {names[0]!r} has {lengths[row]} items, but "
                    f"{name!r} has {np.diff(offsets)[row]}. Pack only columns of equal lengths."
                )
            ends = offsets[1:] if valid is None else offsets[1:][valid]
            is_separated = self.separator is not None and (len(ends) or items.type != pa.null())
            columns.append(self._separated(name, items, ends) if is_separated else items)
        if self.separator is not None:
            lengths = lengths + (1 if valid is None else valid)
        return pa.RecordBatch.from_arrays(columns, names), lengths

    def _separated(self, name: str, items: pa.Array, ends: Indexes) -> pa.Array:
        is_untyped = pa.types.is_null(items.type)
        separator = exact_item(self.separator, None if is_untyped else items.type)
        if separator is None:
            raise OptionError(
                option("separator") + f" is {show(self.separator)}, but the lists of column "
                f"{name!r} hold {items.type}; pass a value of that type."
            )
        return inserted(items.cast(separator.type) if is_untyped else items, ends, separator)


@dataclass(frozen=True, eq=False)
class Pack(Packing):
    drop_remainder: bool

    def batches(self, run: Run) -> Batches:
        rest: list[pa.RecordBatch] = []
        for group in in_groups((items for items, _ in self.joined(run)), self.length):
            items = Pool(rest + group).rows
            full = len(items) // self.length
            yield stack(items.slice(0, full * self.length), np.full(full, self.length))
            rest = [items.slice(full * self.length)]
        if rest and len(rest[0]) and not self.drop_remainder:
            yield stack(rest[0], np.array([len(rest[0])]))

    def settings(self) -> list[Any]:
        return ["pack", self.column, self.length, self.separator, self.drop_remainder]
