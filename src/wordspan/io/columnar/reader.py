"""Reads Parquet and Arrow files."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from wordspan.columns.sizes import bytes_before_rows, shares_values
from wordspan.core.errors import DataError, WordspanError, keyword
from wordspan.io import streams
from wordspan.io.columnar.row_groups import RowGroups
from wordspan.io.faults import Faults, Rows
from wordspan.io.schema.schemas import empty_batch
from wordspan.io.schema.selection import Selection
from wordspan.io.schema.string_arrays import with_valid_text

ARROW_FILE_SIGNATURE = b"ARROW1"

_ARROW_MESSAGE = b"\xff\xff\xff\xff"
_PADDING_BYTES = 4096


@contextmanager
def reporting_damage(name: str, format: str) -> Iterator[None]:
    try:
        yield
    except (WordspanError, MemoryError):
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:  # the last, from a name
        raise DataError(
            f"{name} cannot be read as {format.title()} ({str(error).strip()}); "
            "copy the file again, or pass the right " + keyword("format") + "."
        ) from error


def as_rows(
    batches: Iterator[pa.RecordBatch], selection: Selection, faults: Faults
) -> Iterator[Rows]:
    """Neither format checks its strings on reading."""
    for batch in batches:
        places = range(faults.line, faults.line + len(batch))
        faults.line = places.stop
        wanted = selection.apply(batch.replace_schema_metadata())
        yield from cut_by_bytes(with_valid_text(Rows(wanted, places), faults))


def open_parquet(file: BinaryIO, selection: Selection) -> RowGroups:
    groups = RowGroups(file, selection)
    _refuse_joined_files(file, groups.end_of_data(), b"PAR1PAR1")
    return groups


def arrow_file_batches(file: BinaryIO, selection: Selection) -> Iterator[pa.RecordBatch]:
    reader = pa.ipc.open_file(file)
    schema = reader.schema
    if (routes := selection.routes(schema)) is not None:
        fields = sorted({schema.names.index(route[0]) for route in routes})
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=fields))
    yield from map(reader.get_batch, range(reader.num_record_batches))
    _refuse_joined_files(file, file.tell(), 2 * ARROW_FILE_SIGNATURE + b"\0\0")
    yield empty_batch(schema)


def arrow_stream_batches(source: streams.ByteSource) -> Iterator[pa.RecordBatch]:
    while True:
        reader = pa.ipc.open_stream(source)
        yield from reader
        yield empty_batch(reader.schema)
        while (ahead := source.peek(_PADDING_BYTES)).startswith(b"\0"):
            source.read(len(ahead) - len(ahead.lstrip(b"\0")))
        if not ahead:
            return
        if not ahead.startswith(_ARROW_MESSAGE):
            raise pa.ArrowInvalid(f"other data follows its end, from {ahead[:12]!r} on")


def _refuse_joined_files(file: BinaryIO, end_of_data: int, seam: bytes) -> None:
    """Of files that ``cat`` has joined, only the last index is seen, and it lists too little."""
    file.seek(min(end_of_data, file.seek(0, io.SEEK_END)))
    block = b""
    while more := file.read(streams.BATCH_BYTES):
        block = block[-len(seam) :] + more
        if seam in block:
            raise pa.ArrowInvalid("it is several files joined into one; keep them apart")


def cut_by_bytes(rows: Rows) -> Iterator[Rows]:
    batch, places = rows
    limit = streams.BATCH_BYTES
    is_small = batch.get_total_buffer_size() < 2 * limit and not shares_values(batch.schema)
    if is_small or len(batch) < 2 or not batch.num_columns:
        yield rows
        return
    edges = bytes_before_rows(batch.columns)
    ends = edges[1:] - edges[0]
    start = 0
    while start < len(batch):
        before = ends[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(ends, before + limit, "right")))
        if ends[-1] - before < 2 * limit:
            stop = len(batch)
        yield Rows(batch.slice(start, stop - start), places[start:stop])
        start = stop
