"""Gives batches whose columns or types differ one schema, without losing a value."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from wordspan.columns.arrow import numbers_in
from wordspan.columns.python_values import is_object_map, is_plain_list, map_of
from wordspan.columns.types import merge_types, widen
from wordspan.core.errors import DataError, keyword, option, show
from wordspan.core.limits import MAX_COLUMNS

_HELD_BATCHES = 1024
_HELD_BYTES = 32 * 2**20


def settle(batches: Iterable[pa.RecordBatch], least_rows: int = 1) -> Iterator[pa.RecordBatch]:
    """Stream batches under one schema.

    While a column has shown only nulls or empty lists, or there are fewer than ``least_rows``,
    batches are held back. If the wait grows too long, such a column is taken to be text.
    """
    batches = iter(batches)
    held: list[pa.RecordBatch] = []
    schema = None
    size = rows = 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        schema = batch.schema if schema is None else merge_schemas(schema, batch.schema)
        known = pa.schema([field.with_type(null_as_text(field.type)) for field in schema])
        if (rows := rows + len(batch)) >= least_rows and known.equals(schema):
            break
        if len(held) >= _HELD_BATCHES or size >= _HELD_BYTES:
            schema = known
            break
    pending = chain(iter(held), batches)
    del held  # the iterator frees the list once it is spent
    for batch in pending:
        yield align(batch, schema)


def empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def concat(batches: Iterable[pa.RecordBatch]) -> pa.Table:
    """One table with every column that any batch has, in the widest type."""
    batches = list(batches)
    schema = batches[0].schema if batches else pa.schema([])
    for batch in batches:
        schema = merge_schemas(schema, batch.schema)
    for index, field in enumerate(schema):
        if field.type == pa.uint64() and any(_has_negative(b, field.name) for b in batches):
            schema = schema.set(index, field.with_type(pa.int64()))
    return pa.Table.from_batches([align(batch, schema) for batch in batches], schema)


def _has_negative(batch: pa.RecordBatch, name: str) -> bool:
    index = batch.schema.get_field_index(name)
    if index < 0 or not pa.types.is_signed_integer(batch.field(index).type):
        return False
    column = batch.column(index).drop_null()
    return bool((numbers_in(column, str(column.type)) < 0).any())


def refuse_repeated_names(names: list[str]) -> None:
    """For work that finds columns by name, where one would hide the other."""
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise DataError(f"the table repeats a column name, {name!r}, in {show(names)}; rename one.")


def late_column(name: str) -> DataError:
    return DataError(
        f"Column {name!r} first appears after the columns of the output were fixed. For JSON "
        "input, declare it with "
        + keyword("types", {name: ...})
        + "; or write JSON Lines, whose rows may vary."
    )


def _clash(name: str, earlier: pa.DataType, later: pa.DataType) -> DataError:
    return DataError(
        f"Column {name!r} is {earlier} in some rows and {later} in others. Give it one type: read "
        "it with "
        + keyword("types", {name: ...})
        + ", or make the function that computes it return one."
    )


def merge_schemas(earlier: pa.Schema, later: pa.Schema) -> pa.Schema:
    """Every column of both, in the wider type. ``align`` then checks that each number fits."""
    if earlier.equals(later):
        return earlier
    refuse_repeated_names(earlier.names)
    refuse_repeated_names(later.names)
    types = {field.name: field.type for field in earlier}
    for field in later:
        known = types.get(field.name, field.type)
        merged = merge_types(known, field.type)
        if merged is None:
            raise _clash(field.name, known, field.type)
        types[field.name] = merged
    check_width(len(types))
    return pa.schema(types)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"The rows have more than {MAX_COLUMNS:,} different columns, which is the limit. Name "
            "the ones you need with " + option("columns") + ", or write JSON Lines."
        )


def null_as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_null(kind):
        return pa.string()
    if is_plain_list(kind):
        build = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return build(kind.value_field.with_type(null_as_text(kind.value_type)))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(null_as_text(field.type)) for field in kind])
    return map_of(null_as_text(kind.item_type)) if is_object_map(kind) else kind


def align(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """The batch under this schema; an error if a value would change or be lost."""
    if batch.schema.equals(schema):
        return batch
    refuse_repeated_names(batch.schema.names)
    present = dict(zip(batch.schema.names, batch.columns, strict=True))
    wanted = set(schema.names)
    for name, column in present.items():
        if name not in wanted and column.null_count < len(batch):
            raise late_column(name)
    absent = pa.nulls(len(batch))
    columns = [_fit(field.name, present.get(field.name, absent), field.type) for field in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _fit(name: str, column: pa.Array, target: pa.DataType) -> pa.Array:
    try:
        return widen(column, target)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise _clash(name, target, column.type) from error
