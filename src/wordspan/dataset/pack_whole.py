"""``pack(whole=True)``: puts whole lists together into rows of at most one length.

Lists are taken in windows of a fixed count of items, so the rows do not depend on the batching.
In a window, the longest list comes first, and each goes to the row that it fills best.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core import limits
from wordspan.core.errors import DataError, keyword, warn
from wordspan.dataset.node import Batches, Run
from wordspan.dataset.pack import Packing
from wordspan.dataset.padding import stack
from wordspan.dataset.row_pool import Indexes, Pool

TooLong = Literal["error", "truncate", "drop"]

POSITIONS = "position_ids"
# A window's last row is rarely full, so a window holds many rows.
_WINDOW_ITEMS, _FEWEST_ROWS = 2**22, 16


@dataclass(frozen=True, eq=False)
class PackWhole(Packing):
    too_long: str

    def batches(self, run: Run) -> Batches:
        window = max(_WINDOW_ITEMS, _FEWEST_ROWS * self.length)
        items: list[pa.RecordBatch] = []
        lengths: list[Indexes] = []
        count = 0
        for more, more_lengths in self._fitting(run):
            items.append(more)
            lengths.append(more_lengths)
            count += len(more)
            while count >= (1 if run.wants_only_columns else window):
                pool, every = Pool(items), np.concatenate(lengths)
                last = int(np.cumsum(every).searchsorted(window)) + 1
                yield from self._packed(pool, every[:last])
                items, lengths = [pool.rows.slice(every[:last].sum())], [every[last:]]
                count = len(items[0])
        if items:
            yield from self._packed(Pool(items), np.concatenate(lengths))

    def _fitting(self, run: Run) -> Iterator[tuple[pa.RecordBatch, Indexes]]:
        first_row = rows = lost = 0
        for items, lengths in self.joined(run):
            if (is_long := lengths > self.length).any():
                if self.too_long == "error":
                    row = int(is_long.argmax())
                    raise DataError(
                        f"row {first_row + row}: its {lengths[row]:,} items do not fit a row of "
                        f"{self.length:,}. Pack longer rows, or pass "
                        + keyword("too_long", "truncate")
                        + " or "
                        + keyword("too_long", "drop")
                        + "."
                    )
                kept = np.where(is_long, self.length * (self.too_long == "truncate"), lengths)
                rows, lost = rows + int(is_long.sum()), lost + int((lengths - kept).sum())
                chosen = np.repeat(np.cumsum(lengths) - lengths, kept) + _positions(kept)
                items, lengths = Pool([items]).take(chosen), kept
            first_row += len(lengths)
            yield items, lengths[lengths > 0]
        if rows:
            done = "cut" if self.too_long == "truncate" else "dropped"
            warn(
                f"pack {done} {rows:,} of {first_row:,} rows, which were longer than "
                f"{self.length:,}, and so left out {lost:,} items."
            )

    def _packed(self, items: Pool, lengths: Indexes) -> Batches:
        owners = best_fit(lengths, self.length)
        order = np.argsort(owners, kind="stable")
        starts, lengths = (np.cumsum(lengths) - lengths)[order], lengths[order]
        edges = np.append(np.flatnonzero(np.diff(owners[order], prepend=-1)), len(order))
        step = max(limits.CHUNK_BYTES // (8 * self.length), 1)
        for first in range(0, max(len(edges) - 1, 1), step):
            some = edges[first : first + step + 1]
            own = slice(some[0], some[-1])
            positions = _positions(lengths[own])
            rows = items.take(np.repeat(starts[own], lengths[own]) + positions)
            rows = rows.append_column(POSITIONS, arrow.from_numbers(positions.astype(np.int32)))
            yield stack(rows, np.diff(np.append(0, np.cumsum(lengths[own]))[some - some[0]]))

    def settings(self) -> list[Any]:
        return ["pack whole", self.column, self.length, self.separator, self.too_long]


def _positions(lengths: Indexes) -> Indexes:
    """Counts from 0 for each list."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def best_fit(lengths: Indexes, size: int) -> Indexes:
    """Each list's row, as the number of that row's longest list.

    In the order of those numbers, rows with long lists and with short ones stay mixed.
    """
    count, order = len(lengths), np.argsort(-lengths, kind="stable")
    shortest = int(lengths.min(initial=size))
    rooms: list[int] = []  # for each row that is not full: its room * count + its number
    owners = np.empty(count, np.int64)
    found = []
    for number, length in zip(order.tolist(), lengths[order].tolist(), strict=True):
        place = bisect_left(rooms, length * count)
        room, owner = divmod(rooms.pop(place), count) if place < len(rooms) else (size, number)
        if room - length >= shortest:
            insort(rooms, (room - length) * count + owner)
        found.append(owner)
    owners[order] = found
    return owners
