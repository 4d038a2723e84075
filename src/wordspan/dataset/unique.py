"""``unique``: keeps the first of each set of equal rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from wordspan.columns.strings import Array
from wordspan.dataset.filter import with_values
from wordspan.dataset.node import Batches, Run, Step
from wordspan.dataset.row_hashes import SeenHashes, row_hashes
from wordspan.dataset.row_pool import kept_rows
from wordspan.io.schema.naming import find_inputs


class _Hashed(NamedTuple):
    batch: pa.RecordBatch
    hashes: Array
    size: int


@dataclass(frozen=True, eq=False)
class Unique(Step):
    names: tuple[str, ...]

    def batches(self, run: Run) -> Batches:
        seen = SeenHashes()
        for batch, hashes, _ in self.source.pipeline(run).then(partial(self._hashed, run)):
            is_new = seen.add(hashes)
            yield batch if is_new.all() else kept_rows(batch, is_new)

    def _hashed(self, run: Run, batch: pa.RecordBatch, first_row: int) -> Iterator[_Hashed]:
        if batch.num_columns:
            values = with_values(batch, self.names) if run.keeps_json else batch
            columns = [values[name] for name in find_inputs(self.names, batch.schema.names)]
            yield _Hashed(batch, row_hashes(columns, first_row), batch.nbytes)

    def settings(self) -> list[Any]:
        return ["unique", self.names]
