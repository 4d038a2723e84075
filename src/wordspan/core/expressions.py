"""A transform inside another library's query, which needs names and types before any row."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from wordspan.columns import layouts
from wordspan.columns.kinds import TEXT
from wordspan.core.containers import run_batch, to_arrow
from wordspan.core.plan import Planner

# A step that is written in Python shows its types only by its result.
SAMPLE_TEXT = "Tides turn at 10:30, don't they? 潮起潮落。"

NamesFor = Callable[[Sequence[pa.DataType]], Sequence[str]]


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


def polars_expression(plan_for: Planner, names_for: NamesFor, inputs: Sequence[Any]) -> Any:
    polars = sys.modules["polars"]

    def run(columns: Sequence[Any]) -> Any:
        result = one_column(plan_for, names_for, columns)
        return polars.Series(columns[0].name, layouts.tokens_as_views(result))

    # Polars learns a type by a call on a blank row, which is enough for steps that declare theirs.
    options = {"is_elementwise": True, "return_dtype": None}
    if plan_for((TEXT,) * len(inputs)).outputs is None:
        with suppress(Exception):  # it may take no text; its real rows then show any fault
            options["return_dtype"] = run([polars.Series([SAMPLE_TEXT])] * len(inputs)).dtype
    if len(inputs) == 1:
        return inputs[0].map_batches(lambda column: run([column]), **options)
    inputs = [one if isinstance(one, polars.Expr) else polars.lit(one) for one in inputs]

    def run_on_all(columns: Sequence[Any]) -> Any:
        rows = max(map(len, columns)) * all(map(len, columns))  # a literal comes as one row
        return run([c.new_from_index(0, rows) if len(c) == 1 else c for c in columns])

    return polars.map_batches(inputs, run_on_all, **options)
