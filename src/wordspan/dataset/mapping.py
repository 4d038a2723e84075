"""Steps that work on columns and keep every row."""

from dataclasses import dataclass

import pyarrow as pa

from wordspan.core.engine import map_arrow, useful_threads
from wordspan.core.parallel import ordered_map, thread_count
from wordspan.core.transform import Transform
from wordspan.dataset.node import Batches, Node, Run, numbered
from wordspan.files.naming import find_inputs, name_outputs


@dataclass(frozen=True)
class Mapper:
    """A transform with the columns that it reads and writes."""

    transform: Transform
    inputs: tuple[str, ...] | None
    outputs: tuple[str, ...] | None

    def __call__(self, numbered_batch: tuple[int, pa.RecordBatch]) -> list[pa.RecordBatch]:
        first_row, batch = numbered_batch
        table = self.map_table(pa.Table.from_batches([batch]), first_row)
        return table.to_batches() if len(table) else [pa.RecordBatch.from_pylist([], table.schema)]

    def map_table(self, table: pa.Table, first_row: int = 0, threads: int = 1) -> pa.Table:
        present = table.column_names
        inputs = find_inputs(self.inputs, present)
        results = map_arrow(self.transform, [table[name] for name in inputs], threads, first_row)
        if len(results) == 1 and pa.types.is_null(results[0].type):
            results *= len(self.outputs or inputs)  # null rows do not show how many outputs
        names = name_outputs(inputs, self.outputs, len(results), present)
        for name, result in zip(names, results, strict=True):
            if name in present:
                table = table.set_column(present.index(name), name, result)
            else:
                table = table.append_column(name, result)
        return table


@dataclass(frozen=True)
class Map(Node):
    source: Node
    mapper: Mapper
    threads: int | None

    def batches(self, run: Run) -> Batches:
        threads = useful_threads(self.mapper.transform, thread_count(self.threads))
        for batches in ordered_map(self.mapper, numbered(self.source.batches(run)), threads):
            yield from batches


@dataclass(frozen=True)
class Select(Node):
    source: Node
    names: tuple[str, ...]

    def batches(self, run: Run) -> Batches:
        for batch in self.source.batches(run):
            yield batch.select(find_inputs(self.names, batch.schema.names))
