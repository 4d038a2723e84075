"""``select`` and ``rename``: choose and name columns."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from wordspan.core.errors import ColumnError
from wordspan.dataset.node import Batches, RowWise, Run
from wordspan.dataset.take_skip_shard import OneToOne
from wordspan.io import tasks
from wordspan.io.schema.column_choice import find_column, listed
from wordspan.io.schema.naming import find_inputs


@dataclass(frozen=True, eq=False)
class Select(RowWise, OneToOne):
    names: tuple[str, ...]

    def step(self, run: Run) -> tasks.Step:
        return partial(_selected, self.names)

    def settings(self) -> list[Any]:
        return ["select", self.names]


@dataclass(frozen=True, eq=False)
class Rename(RowWise, OneToOne):
    pairs: tuple[tuple[str, str], ...]

    def step(self, run: Run) -> tasks.Step:
        return partial(_renamed, self.pairs)

    def settings(self) -> list[Any]:
        return ["rename", self.pairs]


def _selected(names: tuple[str, ...], batch: pa.RecordBatch, _: int) -> Batches:
    yield batch.select(find_inputs(names, batch.schema.names)) if batch.num_columns else batch


def _renamed(pairs: tuple[tuple[str, str], ...], batch: pa.RecordBatch, _: int) -> Batches:
    present = batch.schema.names
    new = {find_column(old, present): name for old, name in pairs if present}
    names = [new.get(name, name) for name in present]
    if len(set(names)) < len(names):
        raise ColumnError(f"renaming would give the columns {listed(names)}; keep them distinct.")
    yield batch.rename_columns(names)
