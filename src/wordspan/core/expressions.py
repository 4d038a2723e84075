"""A transform inside another library's query, which needs names and types before any row."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from wordspan.columns import arrow, layouts
from wordspan.columns.kinds import TEXT
from wordspan.core.containers import run_batch, to_arrow
from wordspan.core.plan import Planner

NamesFor = Callable[[Sequence[pa.DataType]], Sequence[str]]


def sample_of(type_: pa.DataType) -> Any:
    """A step that is written in Python shows its types only by its result, so it gets one row."""
    if arrow.is_list(type_):
        return [sample_of(type_.value_type)]
    kind = arrow.input_kind(type_)
    return "Tides turn at 10:30, don't they? 潮起潮落。" if kind == TEXT else kind.item and 1


def one_column(plan_for: Planner, names_for: NamesFor, columns: Sequence[Any]) -> pa.ChunkedArray:
    """Several outputs are a struct, which is null where they all are."""
    outputs = run_batch(plan_for, list(map(to_arrow, columns)), None)
    if not isinstance(outputs, tuple):
        return outputs
    names, chunks = names_for([output.type for output in outputs]), []
    for batch in pa.Table.from_arrays(list(outputs), list(names)).to_batches():
        is_null = batch.column(0).is_null() if batch.column(0).null_count else None
        chunks.append(pa.StructArray.from_arrays(batch.columns, names, mask=is_null))
    fields = [(name, output.type) for name, output in zip(names, outputs, strict=True)]
    return pa.chunked_array(chunks, pa.struct(fields))


def polars_expression(plan_for: Planner, names_for: NamesFor, values: Sequence[Any]) -> Any:
    polars = sys.modules["polars"]

    def run(columns: Sequence[Any]) -> Any:
        rows = max(map(len, columns)) * all(map(len, columns))  # a literal comes as one row
        whole = [c.new_from_index(0, rows) if len(c) == 1 else c for c in columns]
        result = one_column(plan_for, names_for, whole)
        return polars.Series(columns[0].name, layouts.tokens_as_views(result))

    def typed(pairs: Sequence[tuple[Any, Any]]) -> Any:
        inputs, types = zip(*pairs, strict=True)
        sample = [polars.Series([], dtype=type_) for type_ in types]
        if plan_for(tuple(arrow.input_kind(to_arrow(c).type) for c in sample)).outputs is None:
            sample = [polars.Series([sample_of(to_arrow(c).type)], dtype=c.dtype) for c in sample]
        return polars.map_batches(inputs, run, run(sample).dtype, is_elementwise=True)

    inputs = [value if isinstance(value, polars.Expr) else polars.lit(value) for value in values]
    if not hasattr(polars, "pipe_with_dtype"):  # earlier releases try the function on a blank row
        return polars.map_batches(inputs, run, is_elementwise=True)
    return polars.pipe_with_dtype(inputs, typed)
