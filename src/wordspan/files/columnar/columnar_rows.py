"""Reads Parquet and Arrow files."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from wordspan.core.errors import DataError, WordspanError, keyword
from wordspan.files.columnar.batch_sizes import cut_by_bytes
from wordspan.files.notices import BAD_BYTES_ADVICE, Faults
from wordspan.files.row_batches import Rows
from wordspan.files.schema.selection import Selection
from wordspan.files.storage import streams

ARROW_FILE_SIGNATURE = b"ARROW1"

_ARROW_MESSAGE = b"\xff\xff\xff\xff"
_PADDING_BYTES = 4096


def read_columnar(
    batches: Iterator[pa.RecordBatch], kind: str, selection: Selection, faults: Faults
) -> Iterator[Rows]:
    row = 1
    try:
        for batch in batches:
            wanted = selection.apply(batch.replace_schema_metadata())
            yield from cut_by_bytes(_checked(wanted, row, faults))
            row += len(batch)
    except (WordspanError, MemoryError):
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:  # the last, from a name
        raise DataError(
            f"{faults.name} cannot be read as {kind} ({str(error).strip()}); "
            "copy the file again, or pass the right " + keyword("format") + "."
        ) from error


def parquet_batches(file: BinaryIO, selection: Selection) -> Iterator[pa.RecordBatch]:
    from wordspan.files.columnar.row_groups import RowGroups

    groups = RowGroups(file, selection)
    found = 0
    for batch in groups.batches():
        found += len(batch)
        yield batch
    if found < groups.metadata.num_rows:
        raise pa.ArrowInvalid(f"only {found} of its {groups.metadata.num_rows} rows were found")
    _refuse_joined_files(file, groups.end_of_data(), b"PAR1PAR1")
    yield _empty(groups.schema)


def arrow_file_batches(file: BinaryIO, selection: Selection) -> Iterator[pa.RecordBatch]:
    reader = pa.ipc.open_file(file)
    schema = reader.schema
    if (routes := selection.routes(schema)) is not None:
        fields = sorted({schema.names.index(route[0]) for route in routes})
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=fields))
    yield from map(reader.get_batch, range(reader.num_record_batches))
    _refuse_joined_files(file, file.tell(), 2 * ARROW_FILE_SIGNATURE + b"\0\0")
    yield _empty(schema)


def arrow_stream_batches(source: streams.Source, faults: Faults) -> Iterator[pa.RecordBatch]:
    while True:
        reader = pa.ipc.open_stream(source)
        yield from reader
        yield _empty(reader.schema)
        while (ahead := source.peek(_PADDING_BYTES)).startswith(b"\0"):
            source.read(len(ahead) - len(ahead.lstrip(b"\0")))
        if not ahead:
            return
        if not ahead.startswith(_ARROW_MESSAGE):
            raise pa.ArrowInvalid(f"other data follows its end, from {ahead[:12]!r} on")
        faults.corrections.append("its later Arrow streams are now read")


def _refuse_joined_files(file: BinaryIO, end_of_data: int, seam: bytes) -> None:
    """Of files that ``cat`` has joined, only the last index is seen, and it lists too little."""
    file.seek(min(end_of_data, file.seek(0, io.SEEK_END)))
    block = b""
    while more := file.read(streams.BATCH_BYTES):
        block = block[-len(seam) :] + more
        if seam in block:
            raise pa.ArrowInvalid("it is several files joined into one; keep them apart")


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def _checked(batch: pa.RecordBatch, first_row: int, faults: Faults) -> Rows:
    """Neither format checks its strings on reading."""
    places = range(first_row, first_row + len(batch))
    dropped: set[int] = set()
    for index, name in enumerate(batch.schema.names):
        column = batch.column(index)
        try:
            column.validate(full=True)
        except pa.ArrowInvalid as error:
            if "utf8" not in str(error).lower():
                raise
            cells = []
            for row, place in enumerate(places):
                try:
                    cells.append(column[row].as_py())
                except UnicodeDecodeError:
                    cells.append(_mended(column[row], name, place, faults))
                    if faults.errors == "skip":
                        dropped.add(place)
            batch = batch.set_column(index, batch.field(index), pa.array(cells, column.type))
    if not dropped:
        return Rows(batch, places)
    for place in sorted(dropped):
        faults.skipped.add(place)
    kept = [place not in dropped for place in places]
    return Rows(batch.filter(pa.array(kept)), [place for place in places if place not in dropped])


def _mended(cell: pa.Scalar, name: str, place: int, faults: Faults) -> Any:
    if faults.errors == "strict":
        raise faults.error(
            place,
            f"column {name!r} is not valid UTF-8. " + BAD_BYTES_ADVICE + ".",
        ) from None
    if faults.errors == "replace":
        faults.replaced.add(place)
    return _with_replacements(cell)


def _with_replacements(cell: pa.Scalar) -> Any:
    if not cell.is_valid:
        return None
    if isinstance(cell, pa.StringScalar):
        return cell.as_buffer().to_pybytes().decode(errors="replace")
    if isinstance(cell, pa.DictionaryScalar):
        return _with_replacements(cell.value)
    if isinstance(cell, pa.ListScalar):
        return [_with_replacements(item) for item in cell.values]
    if isinstance(cell, pa.StructScalar):
        return {key: _with_replacements(value) for key, value in cell.items()}
    return cell.as_py()
