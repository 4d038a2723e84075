"""Writes Parquet and Arrow files, under a schema that is already settled."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

import pyarrow as pa

from wordspan.columns import arrow, conversion
from wordspan.columns.layouts import holds_dictionary, plain, plain_type
from wordspan.columns.lists import Column
from wordspan.columns.strings import SeenTokens, Texts
from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError
from wordspan.core.executor import ordered_map
from wordspan.core.limits import MAX_STORED_NESTING
from wordspan.io.streams import Borrowed

GROUP_BYTES = 8 * 2**20
_SAMPLED_TOKENS = 2**16
_CODING_THREADS = 2  # these keep up with the one that writes

Group = list[pa.RecordBatch]

_CODED = pa.dictionary(pa.int32(), pa.string())


def parquet_can_hold(schema: pa.Schema) -> bool:
    """It has no form for some types, such as a struct that has no field yet."""
    import pyarrow.parquet as pq

    try:
        pq.ParquetWriter(
            pa.MockOutputStream(), _made_plain(schema, (), _parquet_needs_plain)[0]
        ).close()
    except pa.ArrowNotImplementedError:
        return False
    return True


def in_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[Group]:
    group: Group = []
    size = 0
    for batch in batches:
        group.append(batch)
        size += batch.nbytes + 1024  # so that tiny batches add up too
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _made_plain(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], is_needed: Callable[[pa.DataType], bool]
) -> tuple[pa.Schema, Iterable[pa.RecordBatch]]:
    """The columns of the types that need it, without views and dictionaries."""
    numbers = [number for number, type_ in enumerate(schema.types) if is_needed(type_)]
    if not numbers:
        return schema, batches
    fields = list(schema)
    for number in numbers:
        fields[number] = fields[number].with_type(plain_type(fields[number].type))
    schema = pa.schema(fields, schema.metadata)

    def converted(batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = batch.columns
        for number in numbers:
            columns[number] = plain(columns[number])
        return pa.RecordBatch.from_arrays(columns, schema=schema)

    return schema, map(converted, batches)


def _parquet_needs_plain(type_: pa.DataType) -> bool:
    """Its writer cannot cut views inside a struct, nor read every dictionary back."""
    if pa.types.is_dictionary(type_) and type_.value_type in (pa.string(), pa.large_string()):
        return False
    return not arrow.is_text(type_) and bool(plain_type(type_) != type_)


def _check_nesting(schema: pa.Schema) -> None:
    for field in schema:
        types = [field.type]
        for _ in range(MAX_STORED_NESTING + 1):
            types = [t.field(n).type for t in types for n in range(t.num_fields)]
        if types:
            raise DataError(
                f"Column {field.name!r} is nested more than {MAX_STORED_NESTING} deep, which is "
                "the limit: no program could read the file. Write JSON Lines."
            )


def write_arrow(schema: pa.Schema, batches: Iterable[pa.RecordBatch], sink: Borrowed) -> None:
    _check_nesting(schema)
    # An Arrow file allows one dictionary per column, but each batch may bring its own.
    schema, batches = _made_plain(schema, batches, holds_dictionary)
    with _finishing(pa.ipc.new_file(sink, schema), sink) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_parquet(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], sink: Borrowed, threads: int = 1
) -> None:
    """Tokens go to pyarrow as numbers with a dictionary, which takes it half the time."""
    import pyarrow.parquet as pq

    _check_nesting(schema)
    schema, batches = _made_plain(schema, batches, _parquet_needs_plain)
    groups = in_groups(batches)
    group = next(groups, [])
    coded = [n for n, field in enumerate(schema) if _repeats_tokens(field.type, group[:1], n)]
    stored = schema
    for number in coded:
        stored = stored.set(
            number, schema.field(number).with_type(_coded_type(schema.types[number]))
        )
    try:
        writer = pq.ParquetWriter(
            sink,
            stored,
            compression="zstd",
            compression_level=1,
            write_page_checksum=True,
            write_batch_size=2**14,
            # The least and greatest item of lists are of use to no reader, and slow to find.
            write_statistics=[field.name for field in schema if not pa.types.is_nested(field.type)],
            store_schema=not coded,
        )
    except pa.ArrowNotImplementedError as error:
        raise DataError(f"Parquet cannot hold these columns ({error}); use arrow.") from error

    def as_stored(group: Group) -> pa.Table:
        columns = pa.Table.from_batches(group, schema).columns
        group.clear()
        for number in coded:
            columns[number] = _coded(columns[number])
        return pa.Table.from_arrays(columns, schema=stored)

    # pyarrow cannot append row groups that were encoded elsewhere, so the rest is left to it.
    threads = min(threads, _CODING_THREADS) if coded else 1
    with _finishing(writer, sink):
        for table in ordered_map(as_stored, chain(filter(None, [group]), groups), threads, threads):
            writer.write_table(table)
            del table
        if coded:  # readers must get the lists of strings that we were given
            described = {b"ARROW:schema": base64.b64encode(schema.serialize())}
            writer.add_key_value_metadata({**(schema.metadata or {}), **described})


def _coded_type(type_: pa.DataType) -> pa.DataType:
    if pa.types.is_list(type_):
        return pa.list_(type_.value_field.with_type(_coded_type(type_.value_type)))
    return _CODED if type_ == pa.string() else type_


def _tokens_in(lists: pa.Array) -> pa.Array:
    return _tokens_in(conversion.list_parts(lists)[1]) if pa.types.is_list(lists.type) else lists


def _repeats_tokens(type_: pa.DataType, sample: Group, number: int) -> bool:
    if not (has_kernels() and sample and pa.types.is_list(type_)) or _coded_type(type_) == type_:
        return False
    tokens = conversion.from_arrow(_tokens_in(sample[0][number])[:_SAMPLED_TOKENS])[0].strings
    return 2 * len(tokens.distinct()[0]) < len(tokens)


def _coded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    seen, codes = SeenTokens(), []
    for tokens in map(_tokens_in, column.chunks):
        strings, valid = conversion.from_arrow(tokens)
        codes.append(arrow.from_numbers(seen.numbers(strings.strings), valid))
    names = conversion.to_arrow(Column(Texts.of_table(seen.table)))

    def rebuilt(lists: pa.Array, numbers: pa.Array) -> pa.Array:
        if not pa.types.is_list(lists.type):
            return pa.DictionaryArray.from_arrays(numbers, names, safe=False)
        rows, items = conversion.list_parts(lists)
        buffers = [arrow.validity_buffer(arrow.valid_of(lists)), pa.py_buffer(rows)]
        children = [rebuilt(items, numbers)]
        return pa.Array.from_buffers(
            _coded_type(lists.type), len(lists), buffers, children=children
        )

    return pa.chunked_array(list(map(rebuilt, column.chunks, codes)), _coded_type(column.type))


@contextmanager
def _finishing(
    writer: pa.RecordBatchFileWriter, sink: Borrowed
) -> Iterator[pa.RecordBatchFileWriter]:
    try:
        yield writer
    except BaseException:
        sink.abandon()
        with suppress(pa.ArrowException, OSError):
            writer.close()
        raise
    writer.close()


def serialized(batch: pa.RecordBatch) -> pa.Buffer:
    """Pickling would not do, since a pickled slice carries all of its parent's buffers."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def deserialized(data: pa.Buffer | bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(data).read_next_batch()
