"""``batch`` and ``padded_batch``: gathers neighbouring rows into batches."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.dataset.node import Batches, Node, Positions, Run, Step, Stream, numbered
from wordspan.dataset.padding import Padding, stack
from wordspan.dataset.row_pool import Indexes, Pool, in_groups
from wordspan.dataset.take_skip_shard import sharded, skipped


@dataclass(frozen=True, eq=False)
class Batch(Step):
    size: int
    drop_remainder: bool
    padding: Padding | None

    is_batched = True

    def batches(self, run: Run) -> Batches:
        rest: list[pa.RecordBatch] = []
        for group in in_groups(self._checked(run), self.size):
            rows = Pool(rest + group).rows
            full = len(rows) // self.size
            yield from self._stack(rows.slice(0, full * self.size), np.full(full, self.size))
            rest = [rows.slice(full * self.size)]
        if rest and len(rest[0]) and not self.drop_remainder:
            yield from self._stack(rest[0], np.array([len(rest[0])]))

    @property
    def rows_per_element(self) -> int:
        return self.size

    def _checked(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(replace(run, keeps_json=False))):
            if self.padding and batch.num_columns:
                self.padding.check(batch, first_row)
            yield batch

    def _stack(self, rows: pa.RecordBatch, sizes: Indexes) -> Batches:
        if self.padding and rows.num_columns:
            return self.padding.stacked(rows, sizes, {})
        return iter([stack(rows, sizes)])

    @property
    def element_count(self) -> int | None:
        rows = self.source.element_count
        return rows and (rows + (self.size - 1) * (not self.drop_remainder)) // self.size

    def at(self, run: Run, positions: Positions) -> Batches:
        """A batch that is short is the last one, and may only be asked for last."""
        count = self.source.element_count or 0
        size = min(self.size, count)
        rows = ((some[:, None] * size + np.arange(size)).reshape(-1) for some in positions)
        chosen = self.source.at(run, (some[some < count] for some in rows))
        return replace(self, source=Stream(chosen)).batches(run)

    def skipping(self, count: int) -> Node:
        return replace(self, source=skipped(self.source, count * self.size))

    def sharded(self, count: int, index: int, block: int) -> Node:
        return replace(self, source=sharded(self.source, count, index, block * self.size))

    def settings(self) -> list[Any]:
        return ["batch", self.size, self.drop_remainder, self.padding and self.padding.settings()]
