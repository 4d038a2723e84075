"""Writes a stream of Arrow batches in any format."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, cast

import pyarrow as pa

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
from wordspan.core.support.atomic import atomic_write, is_replacement
from wordspan.files.columnar import columnar_output
from wordspan.files.columnar.number_output import NumberWriter
from wordspan.files.delimited.csv_output import CsvFormat, with_more_cells
from wordspan.files.handover import consume_on_thread
from wordspan.files.json_formats.json_output import json_blocks
from wordspan.files.options import (
    NUMBER_FORMATS,
    WRITE_FORMATS,
    ReadOptions,
    compression_of,
    output_format_of,
)
from wordspan.files.plain_text.line_output import format_lines
from wordspan.files.reading import read_batches
from wordspan.files.schema.column_choice import listed
from wordspan.files.schema.late_columns import Batches, Widening, merge_names
from wordspan.files.schema.schemas import late_column, merge_schemas, settle
from wordspan.files.storage import streams
from wordspan.files.storage.paths import StrPath, path_text
from wordspan.files.storage.streams import Borrowed

_ROWS_FOR_TYPES = 1000  # a generator's first batches are too small to show that 1 is 1.0


@dataclass(frozen=True)
class _Target:
    file: BinaryIO
    name: str
    compression: str | None = None
    can_restart: bool = False  # a pipe cannot take back what it was given

    @contextmanager
    def sink(self) -> Iterator[Borrowed]:
        with streams.compressing(self.file, self.compression) as stream:
            yield Borrowed(stream)

    @contextmanager
    def restarted(self) -> Iterator[tuple[str, BinaryIO]]:
        """Empty the file. Gives a copy of what it held, and a spare file, both on its disk."""
        with tempfile.TemporaryDirectory(".tmp", ".", os.path.dirname(self.file.name)) as folder:
            self.file.flush()
            copy = shutil.copyfile(self.file.name, os.path.join(folder, "copy"))
            self.file.seek(0)
            self.file.truncate()
            with open(os.path.join(folder, "spare"), "w+b") as spare:
                yield copy, spare


def write_batches(
    batches: Iterable[pa.RecordBatch],
    destination: StrPath | BinaryIO,
    format: str | None = None,
    *,
    delimiter: str = " ",
    escape_formulas: bool = False,
    bom: bool = False,
    threads: int = 1,
    width: int = 0,
) -> int:
    """Write to a path, atomically, or to a binary stream. Returns the number of rows."""
    format = choose_format(destination, format)
    check_flag("escape_formulas", escape_formulas)
    check_flag("bom", bom)
    if not isinstance(delimiter, str):
        raise InputTypeError(option("delimiter") + f" is {show(delimiter)}; pass a string.")
    if bom and format not in ("text", "csv", "tsv"):
        raise OptionError(option("bom") + f" is for CSV, TSV and text; {format} must not have one.")
    mark, rows = codecs.BOM_UTF8 if bom else b"", 0

    def counted(stream: BinaryIO | None = None) -> Batches:
        nonlocal rows
        for batch in batches:
            names = batch.schema.names
            if format not in ("parquet", "arrow") and len(set(names)) < len(names):
                raise DataError(f"The columns {show(names)} repeat a name; rename one.")
            rows += batch.num_rows
            yield batch
            if stream:
                stream.flush()

    def write(target: _Target, batches: Batches) -> None:
        if format in ("parquet", "arrow"):
            return _write_columnar(batches, target, format)
        if format in NUMBER_FORMATS:
            return _write_numbers(batches, target, format, width)
        if format in ("csv", "tsv"):
            return _write_table(
                batches, target, "," if format == "csv" else "\t", escape_formulas, mark
            )
        with target.sink() as sink:
            sink.write(mark)
            if format == "text":
                return _write_text(batches, sink, delimiter)
            for block in json_blocks(batches, target.name, as_array=format == "json"):
                sink.write(block)

    if _is_stream(destination):
        stream = cast(BinaryIO, destination)
        write(_Target(stream, "output"), counted(stream))
        stream.flush()
        return rows
    with atomic_write(path := path_text(destination)) as file:
        target = _Target(file, path, compression_of(path), is_replacement(file))
        if threads > 1 and target.can_restart:
            consume_on_thread(partial(write, target), counted())
        else:
            write(target, counted())
    return rows


def _is_stream(destination: object) -> bool:
    return not isinstance(destination, os.PathLike) and hasattr(destination, "write")


def choose_format(destination: StrPath | BinaryIO, format: str | None) -> str:
    path = None if _is_stream(destination) else path_text(destination)
    if format is None:
        format = "text" if path is None else output_format_of(path)
    if format == "xlsx":
        raise OptionError(
            "xlsx can be read but not written; write .csv with "
            + keyword("bom", True)
            + ", which Excel opens."
        )
    if format is None:
        raise OptionError(
            f"The suffix of {path!r} names no format; use one such as .txt or .jsonl, "
            "or pass " + keyword("format") + f" as one of {', '.join(WRITE_FORMATS)}."
        )
    check_choice("format", format, WRITE_FORMATS)
    return format


def _write_text(batches: Batches, sink: Borrowed, delimiter: str) -> None:
    for batch in batches:
        if batch.num_columns > 1:
            raise ColumnError(
                f"The text format holds one column, but there are {listed(batch.schema.names)}; "
                "select one, or use a format such as jsonl."
            )
        if batch.num_columns:
            sink.write(format_lines(batch.column(0), delimiter))


def _write_numbers(batches: Batches, target: _Target, format: str, width: int) -> None:
    writer, batches = NumberWriter(format, width), settle(batches, _ROWS_FOR_TYPES)
    if format == "npy" and target.can_restart and not target.compression:
        return writer.write_npy_in_place(batches, target.file)
    with target.sink() as sink:
        (writer.write_npy if format == "npy" else writer.write_numbers)(batches, sink)


def _write_table(
    batches: Batches, target: _Target, delimiter: str, escape_formulas: bool, mark: bytes
) -> None:
    """Types may vary between batches. A column that comes late is empty in the rows before."""
    batches = (batch for batch in batches if batch.num_columns)
    table, widening = (
        CsvFormat(delimiter, escape_formulas),
        Widening([*islice(batches, 1)], batches, merge_names),
    )

    def write_lines(sink: Borrowed, batches: Iterable[pa.RecordBatch]) -> None:
        names = widening.schema.names
        for batch in filter(len, batches):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            ordered = [columns.pop(n) if n in columns else pa.nulls(len(batch)) for n in names]
            for name, column in columns.items():
                if column.null_count < len(batch):
                    raise late_column(name)
            sink.write(table.lines(ordered))

    width = len(widening.schema)
    head = mark + (table.header(widening.schema.names) if width else b"")
    with target.sink() as sink:
        sink.write(head)
        write_lines(sink, chain(widening.fitting(), () if target.can_restart else widening.rest()))
    if target.can_restart and not widening.is_whole:
        with target.restarted() as (copy, spare), streams.open_source(copy) as source:
            rest = widening.set_aside(spare)
            source.read(len(head))
            earlier = iter(partial(source.read, streams.BATCH_BYTES), b"")
            with target.sink() as sink:
                sink.write(mark + table.header(widening.schema.names))
                for block in with_more_cells(earlier, delimiter, len(widening.schema) - width):
                    sink.write(block)
                write_lines(sink, rest)
    table.report(target.name)


def _write_columnar(batches: Batches, target: _Target, format: str) -> None:
    write = columnar_output.write_parquet if format == "parquet" else columnar_output.write_arrow
    if not target.can_restart:
        batches = settle(batches, _ROWS_FOR_TYPES)
        first = list(islice(batches, 1))
        with target.sink() as sink:
            return write(first[0].schema if first else pa.schema([]), chain(first, batches), sink)

    widening = Widening(next(columnar_output.in_groups(batches), []), batches, merge_schemas)
    if has_begun := format == "arrow" or columnar_output.parquet_can_hold(widening.schema):
        with target.sink() as sink:
            write(widening.schema, widening.aligned(widening.fitting()), sink)
    if not widening.is_whole:
        with target.restarted() as (copy, spare), target.sink() as sink:
            rest = widening.set_aside(spare)
            earlier = read_batches(copy, ReadOptions(format=format)) if has_begun else ()
            write(widening.schema, widening.aligned(chain(earlier, rest)), sink)
