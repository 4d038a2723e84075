"""Hugging Face datasets, mapped in their Arrow format where they have one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import datasets
import pyarrow as pa

import wordspan
from wordspan.columns.python_values import to_python
from wordspan.core.executor import thread_count
from wordspan.core.rows import Cell
from wordspan.dataset.from_columns import column_of
from wordspan.dataset.map import Mapper
from wordspan.integrations.output_types import SAMPLE_ROWS, Types, output_types, with_types
from wordspan.io.schema.naming import find_inputs

_BATCH_ROWS = 10_000  # enough for several threads; a stream keeps the library's smaller default


@dataclass(frozen=True)
class MapBatch:
    """The library keys its cache by this object's pickle."""

    mapper: Mapper
    types: Types
    threads: int | None
    release: str

    def __call__(self, table: pa.Table, rows: list[int]) -> pa.Table:
        table = self.mapper.map_table(table, rows[0] if rows else 0, thread_count(self.threads))
        return with_types(table, self.types).replace_schema_metadata()


@dataclass(frozen=True)
class MapRows:
    """For a stream of Python rows, of which only the inputs are converted.

    The library would type each row alone, and then fail to join a null with a value.
    """

    step: MapBatch
    known: Types  # the columns' types, if the stream states them

    def inputs(self, batch: Mapping[str, list[Cell]], first_row: int = 0) -> pa.Table:
        """The other columns stand in as nulls, so that no output takes their names."""
        read = find_inputs(self.step.mapper.inputs, list(batch))
        absent = pa.nulls(len(batch[read[0]]))
        columns = {n: column_of(n, batch[n], first_row) if n in read else absent for n in batch}
        # Nulls and empty lists alone show no type.
        untyped = [n for n in read if n in self.known and _is_untyped(columns[n].type)]
        return with_types(pa.table(columns), {name: self.known[name] for name in untyped})

    def __call__(self, batch: Mapping[str, list[Cell]], rows: list[int]) -> dict[str, list[Cell]]:
        mapper, table = self.step.mapper, self.step(self.inputs(batch, rows[0]), rows)
        written = mapper.outputs or find_inputs(mapper.inputs, list(batch))
        return {name: to_python(table[name]) for name in written}


def _is_untyped(type_: pa.DataType) -> bool:
    return _is_untyped(type_.value_type) if pa.types.is_list(type_) else bool(type_ == pa.null())


def map_hugging_face(data: Any, mapper: Mapper, threads: int | None) -> Any:
    if isinstance(data, dict):
        return type(data)({k: map_hugging_face(part, mapper, threads) for k, part in data.items()})
    is_stream = isinstance(data, datasets.IterableDataset)
    # A stream shows neither its format nor whether it has Arrow batches in public.
    by_rows = is_stream and not data._ex_iterable.iter_arrow
    source = data.with_format(None if by_rows else "arrow")
    known = {f.name: f.type for f in data.features.arrow_schema} if data.features else {}

    def sample() -> Iterator[pa.Table]:
        batches = source.iter(SAMPLE_ROWS)
        rows = MapRows(MapBatch(mapper, {}, threads, wordspan.__version__), known)
        yield from map(rows.inputs, batches) if by_rows else batches

    types, features = {}, None
    if data.features is not None:  # a stream may not know its columns
        types = output_types(mapper, data.features.arrow_schema, sample())
        written = datasets.Features.from_arrow_schema(pa.schema(types))
        features = datasets.Features({**data.features, **written})
    function = MapBatch(mapper, types, threads, wordspan.__version__)
    options = {"batched": True, "with_indices": True, "features": features}
    if is_stream:
        result = source.map(MapRows(function, known) if by_rows else function, **options)
        return result.with_format(data._formatting and data._formatting.format_type)
    if len(data):
        result = source.map(function, batch_size=_BATCH_ROWS, **options)
    else:  # which `map` would hand back without the new columns
        info = data.info.copy()
        info.features = features
        result = datasets.Dataset(info.features.arrow_schema.empty_table(), info, data.split)
    return _formatted_like(data, result)


def _formatted_like(data: Any, result: Any) -> Any:
    old = data.format
    hidden = set(data.column_names) - set(old["columns"])
    shown = [name for name in result.column_names if name not in hidden] if hidden else None
    return result.with_format(old["type"], shown, old["output_all_columns"], **old["format_kwargs"])
