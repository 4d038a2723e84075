"""Hugging Face datasets, mapped in their Arrow format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import datasets
import pyarrow as pa

import wordspan
from wordspan.core.parallel import thread_count
from wordspan.dataset.mapping import Mapper
from wordspan.frames.output_types import SAMPLE_ROWS, Types, output_types, with_types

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


def map_hugging_face(data: Any, mapper: Mapper, threads: int | None) -> Any:
    if isinstance(data, dict):
        return type(data)({k: map_hugging_face(part, mapper, threads) for k, part in data.items()})
    tables = data.with_format("arrow")

    def sample() -> Iterator[pa.Table]:
        yield from tables.iter(SAMPLE_ROWS)

    types, features = {}, None
    if data.features is not None:  # a stream may not know its columns
        types = output_types(mapper, data.features.arrow_schema, sample())
        written = datasets.Features.from_arrow_schema(pa.schema(types))
        features = datasets.Features({**data.features, **written})
    function = MapBatch(mapper, types, threads, wordspan.__version__)
    options = {"batched": True, "with_indices": True, "features": features}
    if isinstance(data, datasets.IterableDataset):
        formatting = data._formatting  # a stream does not show its format in public
        return tables.map(function, **options).with_format(formatting and formatting.format_type)
    if len(data):
        result = tables.map(function, batch_size=_BATCH_ROWS, **options)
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
