"""Writes rows to one file. Textual formats are encoded in the tasks, and appended here in order."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import IO, Any, BinaryIO, NamedTuple, cast

import pyarrow as pa

from wordspan.core.errors import ColumnError, DataError, keyword, show, warn
from wordspan.io import streams
from wordspan.io.atomic import StrPath, atomic_write, is_replacement, is_url, path_text
from wordspan.io.columnar import writer as columnar
from wordspan.io.csv.writer import CsvFormat, with_more_cells
from wordspan.io.faults import NOT_FINITE, Faults
from wordspan.io.json.values import JsonEncoder
from wordspan.io.json.writer import Block, json_lines
from wordspan.io.npy import NumberWriter
from wordspan.io.options import NUMBER_FORMATS, WriteOptions, compression_of, output_format_of
from wordspan.io.schema.column_choice import listed
from wordspan.io.schema.late_columns import Widening
from wordspan.io.schema.schemas import check_width, late_column, settle
from wordspan.io.streams import Borrowed
from wordspan.io.tasks import Batches, Tasks
from wordspan.io.text.writer import format_lines

_ROWS_FOR_TYPES = 1000  # a generator's first batches are too small to show that 1 is 1.0


@dataclass
class Written:
    """What went into a file. Only Parquet, Arrow and the formats of numbers have true types."""

    rows: int = 0
    schema: pa.Schema = field(default_factory=lambda: pa.schema([]))
    formulas: int = 0
    not_finite: Faults = field(default_factory=lambda: Faults("", unit="row"))

    def add(self, later: "Written") -> None:
        self.not_finite.absorb(later.not_finite, self.rows)
        self.rows, self.formulas = self.rows + later.rows, self.formulas + later.formulas

    def report(self, name: str) -> None:
        self.not_finite.name = name
        self.not_finite.report()
        if self.formulas:
            warn(
                f"{name}: put ' before {self.formulas:,} cell{'s' * (self.formulas > 1)} that a "
                "spreadsheet would run as formulas. "
                + keyword("escape_formulas", False)
                + " writes them as they are."
            )


class _Encoded(NamedTuple):
    data: Block
    written: Written
    batch: pa.RecordBatch | None  # for a table, whose columns may turn out not to be the header's

    @property
    def size(self) -> int:
        return len(self.data) * (1 if self.batch is None else 2)


@dataclass(frozen=True)
class _Target:
    file: BinaryIO
    compression: str | None = None
    can_restart: bool = False  # a pipe cannot take back what it was given
    folder: str | None = None  # on the file's own disk

    @contextmanager
    def sink(self) -> Iterator[Borrowed]:
        with streams.compressing(self.file, self.compression) as stream:
            yield Borrowed(stream)

    @contextmanager
    def restarted(self) -> Iterator[IO[bytes]]:
        """Empty the file. Gives a copy of what it held, decompressed."""
        with tempfile.TemporaryFile(dir=self.folder) as copy:
            self.file.seek(0)
            held = streams.ByteSource(self.file, "the output")
            shutil.copyfileobj(streams.decompressed(held) if self.compression else held, copy)
            self.file.seek(0)
            self.file.truncate()
            copy.seek(0)
            yield copy


def is_stream(destination: object) -> bool:
    return not isinstance(destination, os.PathLike) and hasattr(destination, "write")


def default_format(destination: StrPath | BinaryIO) -> str:
    return "text" if is_stream(destination) else output_format_of(path_text(destination))


def write_rows(rows: Tasks, destination: StrPath | BinaryIO, options: WriteOptions) -> int:
    """Write to a path, atomically, or to a binary stream. Returns the number of rows."""
    written = write_file(rows, destination, options)
    written.report("output" if is_stream(destination) else path_text(destination))
    return written.rows


def write_file(rows: Tasks, destination: StrPath | BinaryIO, options: WriteOptions) -> Written:
    """As ``write_rows``, but it leaves the warnings to the caller."""
    write = _write_encoded
    if options.format in ("parquet", "arrow", *NUMBER_FORMATS):
        write = _write_numbers if options.format in NUMBER_FORMATS else _write_columnar
    if is_stream(destination):
        written = write(rows, _Target(stream := cast(BinaryIO, destination)), options)
        stream.flush()
        return written
    with atomic_write(path := path_text(destination), options.storage_options) as file:
        folder = None if is_url(path) else os.path.dirname(file.name)
        return write(
            rows, _Target(file, compression_of(path), is_replacement(file), folder), options
        )


def _encode(options: WriteOptions, batch: pa.RecordBatch, first_row: int) -> Iterator[_Encoded]:
    names, format, encoder = batch.schema.names, options.format, JsonEncoder()
    if len(set(names)) < len(names):
        raise DataError(f"The columns {show(names)} repeat a name; rename one.")
    if format == "text" and len(names) > 1:
        raise ColumnError(
            f"The text format holds one column, but there are {listed(names)}; "
            "select one, or use a format such as jsonl."
        )
    written, is_table = Written(len(batch) * bool(names)), format in ("csv", "tsv")
    data: Block = b""
    if written.rows and is_table:
        table = _csv_format(options, encoder, first_row)
        data, written.formulas = table.lines(batch.columns), len(table.formulas)
    elif written.rows and format == "text":
        data = format_lines(batch.column(0), options.delimiter)
    elif written.rows:
        data = json_lines(batch, encoder, first_row, ",\n" if format == "json" else "\n")
    if encoder.not_finite:
        written.not_finite.note(NOT_FINITE, [row - first_row for row in encoder.not_finite])
    if names:
        yield _Encoded(data, written, batch if is_table else None)


def _csv_format(options: WriteOptions, encoder: JsonEncoder, first_row: int) -> CsvFormat:
    delimiter = "," if options.format == "csv" else "\t"
    return CsvFormat(delimiter, options.escape_formulas, encoder, first_row)


def _write_encoded(rows: Tasks, target: _Target, options: WriteOptions) -> Written:
    parts: Iterator[_Encoded] = iter(rows.then(partial(_encode, options)))
    if options.format in ("csv", "tsv"):
        return _write_table(parts, target, options)
    written, is_array = Written(), options.format == "json"
    with target.sink() as sink:
        sink.write(codecs.BOM_UTF8 * options.bom)
        for part in parts:
            if is_array and part.data:  # the comma after a row waits for the next row
                sink.write(b",\n" if written.rows else b"[\n")
            sink.write(part.data[:-2] if is_array else part.data)
            written.add(part.written)
            if not target.can_restart:
                target.file.flush()
        if is_array:
            sink.write(b"\n]\n" if written.rows else b"[]\n")
    return written


def _write_table(parts: Iterator[_Encoded], target: _Target, options: WriteOptions) -> Written:
    """Types may vary between batches. A column that comes late is empty in the rows before."""
    written, names = Written(), list[str]()
    regions: list[list[int]] = []  # the width and the bytes of each run of rows

    def header() -> tuple[bytes, int]:
        table = _csv_format(options, JsonEncoder(), 0)
        line = table.header(names) if names else b""
        return codecs.BOM_UTF8 * options.bom + line, len(table.formulas)

    first = list(islice(parts, 1))
    names += [name for part in first for name in cast(Any, part.batch).schema.names]
    head, first_width = header()[0], len(names)
    with target.sink() as sink:
        sink.write(head)
        for part in chain(first, parts):
            if (batch := cast(Any, part.batch)).schema.names != names:
                columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                for name in [name for name in columns if name not in set(names)]:
                    if target.can_restart:
                        names.append(name)
                    elif columns[name].null_count < len(batch):
                        raise late_column(name)
                check_width(len(names))
                ordered = [columns.get(name, pa.nulls(len(batch))) for name in names]
                [part] = _encode(options, pa.RecordBatch.from_arrays(ordered, names), written.rows)
            if not regions or regions[-1][0] < len(names):
                regions.append([len(names), 0])
            regions[-1][1] += sink.write(part.data)
            written.add(part.written)
            if not target.can_restart:
                target.file.flush()
    if len(names) > first_width:
        with target.restarted() as copy, target.sink() as sink:
            copy.seek(len(head))
            sink.write(header()[0])
            delimiter, step = "," if options.format == "csv" else "\t", streams.BATCH_BYTES
            for width, size in regions:
                blocks = (copy.read(min(step, size - at)) for at in range(0, size, step))
                for block in with_more_cells(blocks, delimiter, len(names) - width):
                    sink.write(block)
    written.formulas += header()[1]
    written.schema = pa.schema(dict.fromkeys(names, pa.string()))
    return written


def _counted(batches: Iterable[pa.RecordBatch], written: Written) -> Batches:
    for batch in batches:
        written.rows += len(batch)
        written.schema = batch.schema
        yield batch


def _write_numbers(rows: Tasks, target: _Target, options: WriteOptions) -> Written:
    writer, written = NumberWriter(options.format, options.width, options.dtype), Written()
    batches = _counted(rows if options.dtype else settle(rows, _ROWS_FOR_TYPES), written)
    if options.format == "npy" and target.can_restart and not target.compression:
        writer.write_npy_in_place(batches, target.file)
    else:
        with target.sink() as sink:
            (writer.write_npy if options.format == "npy" else writer.write_numbers)(batches, sink)
    return written


def _write_columnar(rows: Tasks, target: _Target, options: WriteOptions) -> Written:
    is_parquet, written = options.format == "parquet", Written()
    write = (
        partial(columnar.write_parquet, threads=rows.threads)
        if is_parquet
        else columnar.write_arrow
    )
    batches = _counted(rows, written)
    if not target.can_restart:
        batches = settle(batches, _ROWS_FOR_TYPES)
        first = list(islice(batches, 1))
        with target.sink() as sink:
            write(first[0].schema if first else pa.schema([]), chain(first, batches), sink)
        return written

    widening = Widening(next(columnar.in_groups(batches), []), batches)
    if has_begun := not is_parquet or columnar.parquet_can_hold(widening.schema):
        with target.sink() as sink:
            write(widening.schema, widening.aligned(widening.fitting()), sink)
    if not widening.is_whole:
        with (
            target.restarted() as copy,
            tempfile.TemporaryFile(dir=target.folder) as spare,
            target.sink() as sink,
        ):
            rest = widening.set_aside(spare)
            earlier = stored_batches(copy, options.format) if has_begun else ()
            write(widening.schema, widening.aligned(chain(earlier, rest)), sink)
    written.schema = widening.schema
    return written


def stored_batches(file: Any, format: str) -> Batches:
    """Of a Parquet or Arrow file that we have just written."""
    if format == "parquet":
        import pyarrow.parquet as pq

        parquet = pq.ParquetFile(file)
        groups = range(parquet.num_row_groups)
        return (b for n in groups for b in parquet.iter_batches(2**30, [n], use_threads=False))
    reader = pa.ipc.open_file(file)
    return map(reader.get_batch, range(reader.num_record_batches))
