"""Gives batches whose columns or types differ one schema, without losing a value."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa

from wordspan.core.errors import DataError, keyword

_HELD_BATCHES = 1024
_HELD_BYTES = 32 * 2**20
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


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


def concat(batches: Iterable[pa.RecordBatch]) -> pa.Table:
    """One table with every column that any batch has, in the widest type."""
    batches = list(batches)
    schema = batches[0].schema if batches else pa.schema([])
    for batch in batches:
        schema = merge_schemas(schema, batch.schema)
    return pa.Table.from_batches([align(batch, schema) for batch in batches], schema)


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
    if earlier.equals(later):
        return earlier
    types = {field.name: field.type for field in earlier}
    for field in later:
        known = types.get(field.name, field.type)
        merged = _merge_types(known, field.type)
        if merged is None:
            raise _clash(field.name, known, field.type)
        types[field.name] = merged
    return pa.schema(types)


def _merge_types(earlier: pa.DataType, later: pa.DataType) -> pa.DataType | None:
    if earlier == later or pa.types.is_null(later):
        return earlier
    if pa.types.is_null(earlier):
        return later
    earlier, later = _plain(earlier), _plain(later)
    if earlier != later and earlier in _TEXT_TYPES and later in _TEXT_TYPES:
        return pa.large_string()
    try:
        pair = [pa.schema({"column": earlier}), pa.schema({"column": later})]
        return pa.unify_schemas(pair, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return None


def _plain(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def null_as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_null(kind):
        return pa.string()
    if _is_list(kind):
        build = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return build(kind.value_field.with_type(null_as_text(kind.value_type)))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(null_as_text(field.type)) for field in kind])
    return kind


def align(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    if batch.schema.equals(schema):
        return batch
    names = batch.schema.names
    for name in names:
        if name not in schema.names and batch.column(name).null_count < len(batch):
            raise late_column(name)
    columns = [
        _fit(field.name, batch.column(field.name), field.type)
        if field.name in names
        else pa.nulls(len(batch), field.type)
        for field in schema
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _fit(name: str, column: pa.Array, target: pa.DataType) -> pa.Array:
    if column.type == target:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), target)
    if not _keeps_meaning(column.type, target):
        raise _clash(name, target, column.type)
    try:
        if pa.types.is_dictionary(column.type):
            column = column.dictionary.cast(_plain(target)).take(column.indices)
        return column.cast(target)
    except pa.ArrowException as error:
        raise _clash(name, target, column.type) from error


def _keeps_meaning(source: pa.DataType, target: pa.DataType) -> bool:
    """Arrow's safe cast checks ranges, but still parses text, rounds floats and drops fields."""
    source, target = _plain(source), _plain(target)
    if _is_list(source) and _is_list(target):
        return _keeps_meaning(source.value_type, target.value_type)
    if pa.types.is_struct(source) and pa.types.is_struct(target):
        fields = {field.name: field.type for field in target}
        return all(
            field.name in fields and _keeps_meaning(field.type, fields[field.name])
            for field in source
        )
    if pa.types.is_floating(source) and pa.types.is_floating(target):
        return bool(source.bit_width <= target.bit_width)
    return _merge_types(source, target) is not None
