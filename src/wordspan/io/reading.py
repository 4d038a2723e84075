"""Cuts a file into partitions, each of which is read with no knowledge of any other.

What the head of a file shows is settled first, into a parser. A partition then finds its own bytes
if it can: a small file, a range of a text file, or a row group. Anything else, such as a pipe or a
large compressed file, is read here in order and handed on in blocks, which are parsed side by side.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, Protocol

from wordspan.core.errors import DataError
from wordspan.core.limits import MAX_LINE_BYTES
from wordspan.io import archives, streams
from wordspan.io.atomic import is_url
from wordspan.io.decoding import TextFile, whole_records
from wordspan.io.faults import Faults, Rows
from wordspan.io.options import ReadOptions, format_for
from wordspan.io.path_columns import PathColumns
from wordspan.io.paths import FoundPath, StrPath, display_name, path_text
from wordspan.io.schema.column_choice import matching_columns
from wordspan.io.schema.schemas import empty_batch
from wordspan.io.schema.selection import Selection
from wordspan.io.tasks import Batches, Loaded, Partition, PartitionSize, in_order

_BINARY_FORMATS = ("parquet", "arrow", "npy", "xlsx")
_DEEPEST_ARCHIVE = 4  # an archive can be made to hold itself
_LEAST_REMOTE_RANGE = 8  # batches; each range costs some requests
_EDGE_BYTES = 2**14


class Parser(Protocol):
    def parse(self, block: bytes, faults: Faults) -> Iterator[Rows]: ...


class _File:
    """What all partitions of a file share, and what is done to its rows whatever the format."""

    parser: Parser  # for a format of lines or records

    def __init__(self, path: FoundPath, options: ReadOptions) -> None:
        if path.is_ours and options.header == "auto" and not options.column_names:
            quote = '"' if options.quote == "auto" else options.quote
            options = replace(options, header=True, quote=quote, skip_rows=options.skip_rows or 0)
        self.path, self.name, self.format = path, display_name(path), format_for(path, options)
        self._from_path = PathColumns(path, options)
        added = self._from_path.names
        self.selection = Selection(options.columns, added, self.name)
        self._types = {  # without those of columns that are not read
            name: type_name
            for name, type_name in (options.types or {}).items()
            if options.columns is None or matching_columns(name, [*options.columns, *added])
        }
        # A parser would look for the path's columns in the file. It reads all, so that one which
        # the file has too is seen; only in JSON could the others fail.
        columns = [name for name in options.columns or () if name not in added]
        if len(columns) < len(options.columns or ()) and self.format not in ("json", "jsonl"):
            columns = []
        types = {
            name: type_ for name, type_ in self._types.items() if not matching_columns(name, added)
        }
        self.options = replace(options, columns=columns or None, types=types or None)

    def faults(self) -> Faults:
        unit = "row" if self.format in _BINARY_FORMATS else "line"
        return Faults(self.name, self.options.errors, unit)

    def finished(self, blocks: Iterable[Rows], faults: Faults) -> Batches:
        for block in blocks:
            for rows in self._from_path.add_to(
                Rows(self.selection.apply(block.batch), block.places)
            ):
                batch = rows.batch
                if self._types:
                    from wordspan.io.schema.conversion import convert

                    batch = convert(rows, self._types, faults)
                yield self.selection.arrange(batch)


@dataclass(kw_only=True)
class _WholeFile(Partition):
    path: FoundPath
    options: ReadOptions

    def batches(self, faults: Faults) -> Batches:
        return read_batches(self.path, self.options)


@dataclass(kw_only=True)
class _Block(Partition):
    file: _File
    data: bytes
    holds_data = True

    def batches(self, faults: Faults) -> Batches:
        return self.file.finished(self.file.parser.parse(self.data, faults), faults)


@dataclass(kw_only=True)
class _Range(Partition):
    """The lines that start in a range of bytes."""

    file: _File
    start: int
    end: int  # of the file, when it was listed
    identity: int  # tells the file from one that has replaced it

    def batches(self, faults: Faults) -> Batches:
        file, stop = self.file, self.start + self.size
        with streams.open_file(file.path, _EDGE_BYTES) as stream:
            source = streams.ByteSource(stream, file.name)
            if (
                _identity(file.path, stream) != self.identity
                or source.seek(0, os.SEEK_END) < self.end
            ):
                raise DataError(f"{file.name} was replaced or cut while it was read. Start again.")
            start = (
                self.start
                if self.begins or file.format in ("csv", "tsv")
                else _line_start(source, self.start, stop)
            )
            if start < stop < self.end and file.format not in ("csv", "tsv"):
                stop = _line_start(source, stop, min(self.end, stop + MAX_LINE_BYTES + 1))
            source.seek(start)
            # In equal steps, so that the end of the last line does not make a block of its own.
            step = (stop - start) // max(round((stop - start) / streams.BATCH_BYTES), 1) + 1
            chunks = (source.read(min(step, stop - at)) for at in range(start, stop, step))
            for block in getattr(file.parser, "blocks", whole_records)(chunks, file.name):
                yield from file.finished(file.parser.parse(block, faults), faults)


def _identity(path: str, stream: Any = None) -> int:
    return 0 if is_url(path) else os.stat(stream.fileno() if stream else path).st_ino


def _line_start(source: streams.ByteSource, at: int, limit: int) -> int:
    """The first place from ``at`` on that follows an LF, or else ``limit``."""
    at, step = source.seek(at - 1), _EDGE_BYTES
    while at < limit and (data := source.read(min(step, limit - at))):
        if found := data.find(b"\n") + 1:
            return at + found
        at, step = at + len(data), min(2 * step, 8 * streams.BATCH_BYTES)
    return limit


@dataclass(kw_only=True)
class _RowGroup(Partition):
    file: _File
    metadata: Any
    number: int

    def batches(self, faults: Faults) -> Batches:
        from wordspan.io.columnar import reader
        from wordspan.io.columnar.row_groups import RowGroups

        file = self.file
        with (
            streams.open_file(file.path, 1) as stream,
            reader.reporting_damage(file.name, "parquet"),
        ):
            batches = RowGroups(stream, file.selection, self.metadata).batches([self.number])
            yield from file.finished(reader.as_rows(batches, file.selection, faults), faults)


def partitions(path: FoundPath, options: ReadOptions, cut: PartitionSize) -> Iterator[Partition]:
    """Their ``stored`` sizes add up to the file's. A file with no rows gives one empty batch."""
    path, size, done = path.anchored(), path.size(), 0
    whole = _WholeFile(size or 0, size or 0, path=path, options=options)
    if size is not None and size <= cut.size:
        yield whole
        return
    with streams.open_source(path) as source:
        is_archive = archives.is_archive(source, format_for(path, options))
        is_serial = (
            is_archive
            or not source.seekable()
            or format_for(path, options) in ("json", "xlsx", "arrow", "npy")
        )
        if size is not None and is_serial and size <= cut.largest:
            yield whole
            return
        found = _partitions(source, path, options, None if size is None else cut, 0)
        first = next(found)
        if size is not None and first.holds_data and size <= cut.largest:
            yield whole
            return
        for partition in chain([first], found):
            if not partition.stored:  # what was read for it
                partition.stored = max(0, min(source.stored.bytes_read, size or sys.maxsize) - done)
            done += partition.stored
            yield partition
    yield Partition(0, max(0, (size or 0) - done))


def read_batches(path: StrPath, options: ReadOptions) -> Batches:
    """One file or archive, on this thread, in batches of about 1 MB."""
    found = path if isinstance(path, FoundPath) else FoundPath.of(path_text(path))
    with streams.open_source(found) as source:
        yield from in_order(_partitions(source, found, options, None, 0))


def _partitions(
    source: streams.ByteSource,
    path: FoundPath,
    options: ReadOptions,
    cut: PartitionSize | None,
    depth: int,
) -> Iterator[Partition]:
    """Without ``cut``, the partitions hold their data."""
    if archives.is_archive(source, format_for(path, options)):
        if depth == _DEEPEST_ARCHIVE:
            raise DataError(f"{source.name} is an archive within {depth} others; unpack them.")
        for member, inner in archives.members(source, path):
            yield from _partitions(inner, member, options, None, depth + 1)
        return
    file = _File(path, options)
    read = _binary_partitions if file.format in _BINARY_FORMATS else _text_partitions
    yield from read(file, source, cut if source.seekable() else None)
    source.finish()


def _loaded(file: _File, blocks: Iterable[Rows], faults: Faults) -> Iterator[Partition]:
    yield from map(Loaded.of, file.finished(blocks, faults))
    faults.report()


def _text_partitions(
    file: _File, source: streams.ByteSource, cut: PartitionSize | None
) -> Iterator[Partition]:
    options, faults = file.options, file.faults()
    text = TextFile(source, options.encoding, faults)
    if file.format == "json":
        from wordspan.io.json.reader import read_json

        yield from _loaded(file, read_json(text, options), faults)
        return
    text.skip_lines(options.skip_rows or 0)
    if file.format == "text" and options.unit != "line":
        from wordspan.io.text.reader import read_passages

        size = file.path.size() if cut and text.encoding == "utf-8" else None
        yield from _loaded(file, read_passages(text, options, size), faults)
        return
    file.parser = _parser_for(text, file.format, options)
    cutter = getattr(file.parser, "blocks", None)  # only a scan can tell where CSV may be cut
    blocks = cutter(text.chunks(), file.name) if cutter else None
    if cut and text.encoding == "utf-8" and (cut.is_portable if cutter else text.newline == b"\n"):
        end = file.path.size() or 0
        step = max(cut.size, _LEAST_REMOTE_RANGE * streams.BATCH_BYTES * is_url(file.path))
        starts = (
            _block_starts(blocks, text.offset, step) if blocks else range(text.offset, end, step)
        )
        if text.offset < end:
            identity = _identity(file.path)
            for start, stop in pairwise(chain(starts, [end])):
                begins = faults if start == text.offset else None
                yield _Range(
                    stop - start,
                    stop - start,
                    begins,
                    file=file,
                    start=start,
                    end=end,
                    identity=identity,
                )
            return
    blocks = blocks or text.blocks()
    for number, block in enumerate(chain([next(blocks, b"")], blocks)):
        yield _Block(len(block), 0, None if number else replace(faults), file=file, data=block)


def _block_starts(blocks: Iterable[bytes], at: int, step: int) -> Iterator[int]:
    """Those of blocks that are at least ``step`` apart."""
    due = at
    for block in blocks:
        if at >= due:
            yield at
            due = at + step
        at += len(block)


def _parser_for(text: TextFile, format: str, options: ReadOptions) -> Parser:
    if format == "text":
        from wordspan.io.text.reader import line_parser

        return line_parser(text, options)
    if format == "jsonl":
        from wordspan.io.json.reader import json_lines_parser

        return json_lines_parser(text, options)
    from wordspan.io.csv.reader import csv_parser

    return csv_parser(text, options, b"," if format == "csv" else b"\t")


def _binary_partitions(
    file: _File, source: streams.ByteSource, cut: PartitionSize | None
) -> Iterator[Partition]:
    faults = file.faults()
    if file.format == "xlsx":
        from wordspan.io.xlsx import read_sheet

        with source.random_access() as stream:
            yield from _loaded(file, read_sheet(stream, file.options, faults), faults)
        return
    from wordspan.io.columnar import reader

    if file.format == "npy":
        from wordspan.io.npy_reader import read_npy

        arrays = read_npy(source, file.options.column_names)
        yield from _loaded(file, reader.as_rows(arrays, file.selection, faults), faults)
        return
    with ExitStack() as stack:
        stack.enter_context(reader.reporting_damage(file.name, file.format))
        if file.format == "parquet":
            groups = reader.open_parquet(
                stack.enter_context(source.random_access()), file.selection
            )
            sizes, rows = groups.sizes(), groups.metadata.num_rows
            if cut and rows and max(sizes) <= cut.largest:
                total = sum(sizes)
                for number, size in enumerate(sizes):
                    stored, begins = (
                        (file.path.size() or 0) * size // total,
                        None if number else faults,
                    )
                    yield _RowGroup(
                        size, stored, begins, file=file, metadata=groups.metadata, number=number
                    )
                return
            batches: Batches = chain(
                groups.batches(range(len(sizes))), [empty_batch(groups.schema)] * (not rows)
            )
        elif source.head.startswith(reader.ARROW_FILE_SIGNATURE):
            batches = reader.arrow_file_batches(
                stack.enter_context(source.random_access()), file.selection
            )
        else:
            batches = reader.arrow_stream_batches(source)
        yield from _loaded(file, reader.as_rows(batches, file.selection, faults), faults)
