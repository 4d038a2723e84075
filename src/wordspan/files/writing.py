"""Writes a stream of Arrow batches in any format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import Any, BinaryIO

import pyarrow as pa

from wordspan.core.arrow import decoded
from wordspan.core.atomic import atomic_write
from wordspan.core.errors import (
    ColumnError,
    DataError,
    InputTypeError,
    OptionError,
    check_choice,
    check_flag,
    keyword,
    option,
    show,
)
from wordspan.files.columns import listed
from wordspan.files.options import WRITE_FORMATS, compression_of, format_of
from wordspan.files.paths import StrPath, path_text
from wordspan.files.schemas import settle
from wordspan.files.streams import Borrowed, compressing

_ROW_GROUP_BYTES = 32 * 2**20
_ROWS_FOR_TYPES = 1000  # a generator's first batches are too small to show that 1 is 1.0


def write_batches(
    batches: Iterable[pa.RecordBatch],
    destination: StrPath | BinaryIO,
    format: str | None = None,
    *,
    delimiter: str = " ",
    escape_formulas: bool = False,
) -> int:
    """Write to a path, atomically, or to a binary stream. Returns the number of rows."""
    is_stream = not isinstance(destination, os.PathLike) and hasattr(destination, "write")
    path = None if is_stream else path_text(destination)
    format = _choose_format(format, path)
    check_flag("escape_formulas", escape_formulas)
    if not isinstance(delimiter, str):
        raise InputTypeError(option("delimiter") + f" is {show(delimiter)}; pass a string.")
    rows = 0

    with ExitStack() as stack:
        stream: Any = destination
        if path is not None:
            file = stack.enter_context(atomic_write(path))
            stream = stack.enter_context(compressing(file, compression_of(path)))

        def counted() -> Iterator[pa.RecordBatch]:
            nonlocal rows
            for batch in batches:
                rows += batch.num_rows
                yield batch
                if is_stream:
                    stream.flush()

        sink = Borrowed(stream)
        if format == "text":
            _write_text(counted(), sink, delimiter)
        elif format == "parquet":
            _write_parquet(settle(counted(), _ROWS_FOR_TYPES), sink)
        elif format == "arrow":
            _write_arrow(settle(counted(), _ROWS_FOR_TYPES), sink)
        else:
            for text in _formatted(counted(), format, escape_formulas, path or "output"):
                sink.write(text.encode())
        if is_stream:
            stream.flush()
    return rows


def _choose_format(format: str | None, path: str | None) -> str:
    if format is None:
        format = "text" if path is None else format_of(path)
    if format == "xlsx":
        raise OptionError("xlsx can be read but not written; write .csv, which Excel opens.")
    if format is None:
        raise OptionError(
            f"The suffix of {path!r} names no format; use one such as .txt or .jsonl, "
            "or pass " + keyword("format") + f" as one of {', '.join(WRITE_FORMATS)}."
        )
    check_choice("format", format, WRITE_FORMATS)
    return format


def _write_text(batches: Iterable[pa.RecordBatch], sink: Borrowed, delimiter: str) -> None:
    from wordspan.files.lines import format_lines

    for batch in batches:
        if batch.num_columns > 1:
            raise ColumnError(
                f"The text format holds one column, but there are {listed(batch.schema.names)}; "
                "select one, or use a format such as jsonl."
            )
        if batch.num_columns:
            sink.write(format_lines(batch.column(0), delimiter))


def _formatted(
    batches: Iterable[pa.RecordBatch], format: str, escape_formulas: bool, name: str
) -> Iterator[str]:
    from wordspan.files.formatting import delimited_lines, json_objects

    if format in ("csv", "tsv"):
        yield from delimited_lines(batches, "," if format == "csv" else "\t", escape_formulas, name)
    elif format == "jsonl":
        yield from ("\n".join(rows) + "\n" for rows in json_objects(batches, name) if rows)
    else:
        opening = "[\n"
        for rows in filter(None, json_objects(batches, name)):
            yield opening + ",\n".join(rows)
            opening = ",\n"
        yield "[]\n" if opening == "[\n" else "\n]\n"


def _write_parquet(batches: Iterator[pa.RecordBatch], sink: Borrowed) -> None:
    import pyarrow.parquet as pq

    schema, batches = _peek_schema(batches)
    try:
        writer = pq.ParquetWriter(sink, schema)
    except pa.ArrowNotImplementedError as error:
        raise DataError(f"Parquet cannot hold these columns ({error}); use arrow.") from error
    with _finishing(writer, sink):
        group: list[pa.RecordBatch] = []
        size = 0
        for batch in batches:
            group.append(batch)
            size += batch.get_total_buffer_size() + 1024  # so that tiny batches add up too
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _write_arrow(batches: Iterator[pa.RecordBatch], sink: Borrowed) -> None:
    schema, batches = _peek_schema(map(_without_dictionaries, batches))
    writer = pa.ipc.new_file(sink, schema)
    with _finishing(writer, sink):
        for batch in batches:
            writer.write_batch(batch)


def _without_dictionaries(batch: pa.RecordBatch) -> pa.RecordBatch:
    """An Arrow file allows one dictionary per column, but each batch may bring its own."""
    for index, field in enumerate(batch.schema):
        if pa.types.is_dictionary(field.type):
            batch = batch.set_column(index, field.name, decoded(batch.column(index)))
    return batch


def _peek_schema(batches: Iterator[pa.RecordBatch]) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    first = next(batches, None)
    return (pa.schema([]), batches) if first is None else (first.schema, chain([first], batches))


@contextmanager
def _finishing(writer: Any, sink: Borrowed) -> Iterator[None]:
    try:
        yield
    except BaseException:
        sink.abandon()
        with suppress(pa.ArrowException, OSError):
            writer.close()
        raise
    writer.close()
