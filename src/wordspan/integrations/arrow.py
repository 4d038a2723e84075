"""Arrow tables, record batches and readers."""

import json
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

import pyarrow as pa

from wordspan.core.executor import thread_count
from wordspan.dataset.map import Mapper
from wordspan.dataset.node import numbered
from wordspan.integrations.dicts import distinct_inputs
from wordspan.integrations.output_types import output_types, with_types
from wordspan.io.schema.schemas import empty_batch


def map_arrow_table(data: Any, mapper: Mapper, threads: int | None) -> Any:
    inputs = distinct_inputs(mapper, data.schema.names)
    if isinstance(data, pa.RecordBatchReader):
        return _map_reader(data, mapper, thread_count(threads))
    table = mapper.map_table(pa.table(data), 0, thread_count(threads))
    written = mapper.outputs or inputs
    table = table.replace_schema_metadata(_metadata_without(data.schema, written))
    if isinstance(data, pa.Table):
        return table
    return pa.concat_batches(table.to_batches() or [empty_batch(table.schema)])


def _map_reader(reader: Any, mapper: Mapper, threads: int) -> pa.RecordBatchReader:
    sample, batches = tee(reader)
    types = output_types(mapper, reader.schema, map(pa.table, sample))
    del sample  # or tee would hold every batch for it
    metadata = _metadata_without(reader.schema, types)

    def mapped(table: pa.Table, first_row: int) -> pa.Table:
        table = with_types(mapper.map_table(table, first_row, threads), types)
        return table.replace_schema_metadata(metadata)

    def results() -> Iterator[pa.RecordBatch]:
        for first_row, batch in numbered(batches):
            yield from mapped(pa.table(batch), first_row).to_batches()

    schema = mapped(pa.Table.from_batches([], reader.schema), 0).schema
    return pa.RecordBatchReader.from_batches(schema, results())


def _metadata_without(schema: pa.Schema, names: Iterable[str]) -> dict[bytes, bytes] | None:
    """pandas notes each column's dtype there, and would force the old one on a new column."""
    if not schema.pandas_metadata:
        return schema.metadata  # type: ignore[no-any-return]
    notes, stale = schema.pandas_metadata, set(names)
    for column in notes["columns"]:
        if column.get("field_name") in stale:
            column.update(pandas_type="object", numpy_type="object", metadata=None)
    return {**schema.metadata, b"pandas": json.dumps(notes).encode()}
