"""``explode``: makes a row of each item of a list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.conversion import list_parts
from wordspan.columns.sizes import bytes_before, bytes_before_rows
from wordspan.core.errors import ColumnError, DataError
from wordspan.dataset.filter import with_values
from wordspan.dataset.node import Batches, RowWise, Run
from wordspan.dataset.row_pool import PART_BYTES, Indexes, movable
from wordspan.io import tasks
from wordspan.io.schema.naming import find_inputs


def lists_in(batch: pa.RecordBatch, name: str) -> tuple[Indexes, pa.Array]:
    """Where each row's items begin, and the items. A null list is empty."""
    column = batch[name]
    if arrow.is_list(column.type):
        offsets, items = list_parts(column)
        return offsets.astype(np.int64), arrow.decoded(items)
    if column.null_count < len(column):
        raise ColumnError(f"column {name!r} holds {column.type}, not lists; tokenize it first.")
    return np.zeros(len(column) + 1, np.int64), pa.nulls(0)


def inserted(items: pa.Array, places: Indexes, item: pa.Array) -> pa.Array:
    """The items, with the one ``item`` put before each of these rising places."""
    if not len(places):
        return items
    type_ = items.type
    if not items.null_count:
        valid = np.insert(np.ones(len(items), np.bool_), places, False) if item.null_count else None
        if pa.types.is_integer(type_):
            numbers = arrow.numbers_in(items, str(type_))
            return arrow.from_numbers(np.insert(numbers, places, item[0].as_py() or 0), valid)
        if item.null_count and type_ in (pa.string(), pa.large_string()):
            # A null takes no room, so the text need not be copied.
            offsets = arrow.offsets_of(items)
            longer = pa.py_buffer(np.insert(offsets, places, offsets[places]))
            buffers = [arrow.validity_buffer(valid), longer, items.buffers()[2]]
            return pa.Array.from_buffers(type_, len(items) + len(places), buffers)
    indexes = np.insert(np.arange(len(items)), places, len(items))
    return pa.concat_arrays([items, item]).take(arrow.from_numbers(indexes))


@dataclass(frozen=True, eq=False)
class Explode(RowWise):
    names: tuple[str, ...]

    def step(self, run: Run) -> tasks.Step:
        return partial(self._exploded, run.keeps_json)

    def _exploded(self, keeps_json: bool, batch: pa.RecordBatch, first_row: int) -> Batches:
        if not batch.num_columns:
            return
        batch = movable(with_values(batch, self.names) if keeps_json else batch)
        names = batch.schema.names
        lists = {name: lists_in(batch, name) for name in find_inputs(self.names, names)}
        first, (offsets, _) = next(iter(lists.items()))
        lengths = np.diff(offsets)
        for name, (own, _) in lists.items():
            if not np.array_equal(own, offsets):
                row = int((np.diff(own) != lengths).argmax())
                raise DataError(
                    f"row {first_row + row}: column {first!r} has {lengths[row]} item(s), but "
                    f"{name!r} has {own[row + 1] - own[row]}. Make them agree, or explode one."
                )
        empty = offsets[:-1][lengths == 0]
        flat = {
            n: inserted(items, empty, pa.nulls(1, items.type)) for n, (_, items) in lists.items()
        }
        others = [batch[name] for name in names if name not in flat]
        if not others or not len(batch):
            columns = [flat[name] if name in flat else batch[name] for name in names]
            yield pa.RecordBatch.from_arrays(columns, names)
            return
        for start, rows in _repeats(others, np.maximum(lengths, 1)):
            indexes = arrow.from_numbers(rows)
            columns = [
                flat[name].slice(start, len(rows)) if name in flat else batch[name].take(indexes)
                for name in names
            ]
            yield pa.RecordBatch.from_arrays(columns, names)

    def settings(self) -> list[Any]:
        return ["explode", self.names]


def _repeats(columns: Sequence[pa.Array], counts: Indexes) -> Iterator[tuple[int, Indexes]]:
    """Each row's number ``counts`` times, in parts, each with the place where it starts.

    A text that is repeated for each of its tokens grows with the square of its length, so even
    one row may need many parts.
    """
    sizes = np.diff(bytes_before_rows(columns)) + 4 * len(columns)  # a repeat has its offset too
    places, before = bytes_before(counts), bytes_before(sizes * counts)
    marks = np.arange(0, before[-1], PART_BYTES)
    owners = before.searchsorted(marks, "right") - 1
    cuts = places[owners] + (marks - before[owners]) // sizes[owners]
    for start, end in pairwise(dict.fromkeys([*cuts.tolist(), int(places[-1])])):
        first, last = places.searchsorted(start, "right") - 1, places.searchsorted(end)
        within = np.diff(places[first : last + 1].clip(start, end))
        yield start, np.repeat(np.arange(first, last), within)
