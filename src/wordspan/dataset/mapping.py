"""Steps that work on columns and keep every row."""

from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from wordspan.core.engine import map_arrow, useful_threads
from wordspan.core.errors import ColumnError
from wordspan.core.support.parallel import thread_count
from wordspan.core.transform import Transform, planner
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.flow.moving_rows import empty_batch
from wordspan.dataset.flow.pacing import map_in_parts
from wordspan.dataset.node import Batches, OneToOne, Run, numbered
from wordspan.files.json_formats.json_columns import typed_json
from wordspan.files.schema.column_choice import find_column, listed
from wordspan.files.schema.naming import find_inputs, name_outputs


@dataclass(frozen=True)
class Mapper:
    """A transform with the columns that it reads and writes."""

    transform: Transform
    inputs: tuple[str, ...] | None
    outputs: tuple[str, ...] | None
    parses_json: bool = False  # see Run.keeps_json

    def __call__(self, numbered_batch: tuple[int, pa.RecordBatch]) -> list[pa.RecordBatch]:
        first_row, batch = numbered_batch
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
        names = name_outputs(inputs, self.outputs, len(results), present)
        for name, result in zip(names, results, strict=True):
            if name in present:
                table = table.set_column(present.index(name), name, result)
            else:
                table = table.append_column(name, result)
        return table


@dataclass(frozen=True, eq=False)
class Map(OneToOne):
    mapper: Mapper
    threads: int | None
    workers: int | None = None

    def batches(self, run: Run) -> Batches:
        inputs = numbered(self.source.batches(run))
        mapper = replace(self.mapper, parses_json=run.keeps_json)
        if self.workers and not run.is_peek:
            from wordspan.dataset.flow.workers import map_in_processes

            for batches in map_in_processes(mapper, inputs, self.workers):
                yield from batches
        else:
            threads = useful_threads(
                planner(self.mapper.transform),
                thread_count(self.threads),
                len(self.mapper.inputs or [0]),
            )
            threads = 1 if run.is_peek else threads
            yield from map_in_parts(mapper, inputs, mapper.inputs, mapper.outputs, threads)

    def settings(self) -> list[Any]:
        mapper = self.mapper
        return ["map", describe(mapper.transform), mapper.inputs, mapper.outputs]


@dataclass(frozen=True, eq=False)
class Select(OneToOne):
    names: tuple[str, ...]

    def batches(self, run: Run) -> Batches:
        for batch in self.source.batches(run):
            yield (
                batch.select(find_inputs(self.names, batch.schema.names))
                if batch.num_columns
                else batch
            )

    def settings(self) -> list[Any]:
        return ["select", self.names]


@dataclass(frozen=True, eq=False)
class Rename(OneToOne):
    pairs: tuple[tuple[str, str], ...]

    def batches(self, run: Run) -> Batches:
        for batch in self.source.batches(run):
            present = batch.schema.names
            new = {find_column(old, present): name for old, name in self.pairs if present}
            names = [new.get(name, name) for name in present]
            if len(set(names)) < len(names):
                raise ColumnError(
                    f"renaming would give the columns {listed(names)}; keep them distinct."
                )
            yield batch.rename_columns(names)

    def settings(self) -> list[Any]:
        return ["rename", self.pairs]
