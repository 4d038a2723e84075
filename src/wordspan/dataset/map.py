"""``map``: runs a transform on columns, and keeps every row."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import pyarrow as pa

from wordspan.core.base_transform import Transform, planner
from wordspan.core.engine import map_arrow, useful_threads
from wordspan.core.values import PickledByName
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.map_pacing import Pacer
from wordspan.dataset.node import Batches, Node, RowWise, Run, numbered
from wordspan.dataset.take_skip_shard import OneToOne
from wordspan.io import tasks
from wordspan.io.json.columns import typed_json
from wordspan.io.schema.naming import find_inputs, name_outputs
from wordspan.io.schema.schemas import empty_batch
from wordspan.io.tasks import Tasks


@dataclass(frozen=True)
class Mapper(PickledByName):
    """A transform with the columns that it reads and writes."""

    transform: Transform
    inputs: tuple[str, ...] | None
    outputs: tuple[str, ...] | None
    parses_json: bool = False  # see Run.keeps_json
    replaces: bool = False  # whether an output may take the place of a column that is no input

    def output_names(self, inputs: list[str], count: int, present: list[str]) -> list[str]:
        # Of several columns that share a name, none could be said to be replaced.
        kept = [name for name in present if not self.replaces or present.count(name) > 1]
        return name_outputs(inputs, self.outputs, count, kept)

    def __call__(self, batch: pa.RecordBatch, first_row: int) -> list[pa.RecordBatch]:
        if not batch.num_columns:  # an empty file, with not even a header
            return [batch]
        table = self.map_table(pa.Table.from_batches([batch]), first_row)
        return table.to_batches() if len(table) else [empty_batch(table.schema)]

    def map_table(self, table: pa.Table, first_row: int = 0, threads: int = 1) -> pa.Table:
        present = table.column_names
        inputs = find_inputs(self.inputs, present)
        columns = [table[name] for name in inputs]
        if self.parses_json:
            columns = [
                pa.chunked_array([typed_json(column.chunk(0), name)])
                for column, name in zip(columns, inputs, strict=True)
            ]
        results = map_arrow(planner(self.transform), columns, threads, first_row)
        if len(results) == 1 and pa.types.is_null(results[0].type):
            results *= len(self.outputs or inputs)  # null rows do not show how many outputs
        names = self.output_names(inputs, len(results), present)
        for name, result in zip(names, results, strict=True):
            if name in present:
                table = table.set_column(present.index(name), name, result)
            else:
                table = table.append_column(name, result)
        return table


@dataclass(frozen=True, eq=False)
class Map(RowWise, OneToOne):
    mapper: Mapper
    threads: int | None
    workers: int | None = None

    def step(self, run: Run) -> tasks.Step:
        mapper = replace(self.mapper, parses_json=run.keeps_json)
        return Pacer(mapper, mapper.inputs, mapper.outputs)

    def _runs_in_tasks(self, run: Run) -> bool:
        """Python code stays on the caller's thread, where it may expect to be."""
        plan_for, inputs = planner(self.mapper.transform), len(self.mapper.inputs or [0])
        return run.is_remote or (not self.workers and useful_threads(plan_for, 2, inputs) > 1)

    def pipeline(self, run: Run) -> Tasks:
        run = run.on_threads(self.threads)
        return super().pipeline(run) if self._runs_in_tasks(run) else Node.pipeline(self, run)

    def batches(self, run: Run) -> Batches:
        if self._runs_in_tasks(run):
            return super().batches(run)
        inputs = numbered(self.source.batches(run.on_threads(self.threads)))
        if self.workers and not run.is_peek:
            from wordspan.dataset.map_workers import map_in_processes

            mapper = replace(self.mapper, parses_json=run.keeps_json)
            return chain.from_iterable(map_in_processes(mapper, inputs, self.workers))
        step = self.step(run)
        return (part for first_row, batch in inputs for part in step(batch, first_row))

    def settings(self) -> list[Any]:
        mapper = self.mapper
        return ["map", describe(mapper.transform), mapper.inputs, mapper.outputs]
