"""Polars, eager and lazy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
import pyarrow as pa

from wordspan.core.containers import to_arrow
from wordspan.core.executor import thread_count
from wordspan.dataset.map import Mapper
from wordspan.integrations.dicts import output_columns
from wordspan.integrations.output_types import SAMPLE_ROWS, output_types, with_types
from wordspan.io.schema.naming import find_inputs


def map_polars(frame: Any, mapper: Mapper, threads: int | None) -> Any:
    if isinstance(frame, pl.LazyFrame):
        return _map_lazy(frame, mapper, thread_count(threads))
    results = output_columns(frame.columns, frame.get_column, mapper, threads)
    return frame.with_columns(column.alias(name) for name, column in results.items())


def _map_lazy(frame: Any, mapper: Mapper, threads: int) -> Any:
    """As an expression, so that Polars still pushes filters and projections past it."""
    schema = frame.collect_schema()
    inputs = find_inputs(mapper.inputs, schema.names())
    names = mapper.output_names(inputs, len(mapper.outputs or inputs), schema.names())
    mapper = replace(mapper, inputs=tuple(inputs))
    read = list(dict.fromkeys(inputs))
    # Polars takes names such as `*` and `^a.*$` for patterns, so columns go by position.
    sources = [pl.nth(schema.names().index(name)).alias(str(n)) for n, name in enumerate(read)]
    places = [str(n) for n in range(len(names))]

    def table_of(columns: Sequence[Any]) -> pa.Table:
        return pa.table([to_arrow(column) for column in columns], read)

    def sample() -> Iterator[pa.Table]:
        start, rows = 0, SAMPLE_ROWS
        while len(part := frame.select(sources).slice(start, rows).collect()):
            yield table_of(part.get_columns())
            start, rows = start + rows, 4 * rows

    empty = table_of([pl.Series([], dtype=schema[name]) for name in read])
    types = output_types(mapper, empty.schema, sample())

    def run(columns: Sequence[Any]) -> Any:
        table = with_types(mapper.map_table(table_of(columns), 0, threads), types)
        return pl.DataFrame(table.select(names).rename_columns(places)).to_struct()

    outputs = pa.schema(types).empty_table().rename_columns(places)
    dtype = pl.Struct(pl.DataFrame(outputs).schema)
    results = pl.map_batches(sources, run, return_dtype=dtype, is_elementwise=True)
    # Unpacking the expression itself would run it once for each output.
    packed = "_" + "_".join([*schema.names(), *names])
    frame = frame.with_columns(results.alias(packed))
    fields = [pl.col(packed).struct.field(str(n)).alias(name) for n, name in enumerate(names)]
    return frame.with_columns(fields).drop(packed)
