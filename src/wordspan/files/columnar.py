"""Reads Parquet and Arrow files."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from wordspan.core.errors import DataError, WordspanError, keyword
from wordspan.files import streams
from wordspan.files.notices import BAD_BYTES_ADVICE, Faults
from wordspan.files.rows import Rows

ARROW_FILE_SIGNATURE = b"ARROW1"

_MOST_ROWS = 2**15
_PROBE_ROWS = 16


def read_columnar(batches: Iterator[pa.RecordBatch], kind: str, faults: Faults) -> Iterator[Rows]:
    row = 1
    try:
        for whole in batches:
            step = max(1, len(whole) * streams.BATCH_BYTES // max(1, whole.get_total_buffer_size()))
            if len(whole) < 2 * step:
                step = max(1, len(whole))
            for start in range(0, max(1, len(whole)), step):
                batch = whole.slice(start, step).replace_schema_metadata()
                yield _checked(batch, row, faults)
                row += len(batch)
    except (WordspanError, MemoryError):
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:  # the last, from a name
        raise DataError(
            f"{faults.name} cannot be read as {kind} ({str(error).strip()}); "
            "copy the file again, or pass the right " + keyword("format") + "."
        ) from error


def parquet_batches(file: BinaryIO) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    # Without these two options a whole row group is read at once.
    reader = pq.ParquetFile(file, pre_buffer=False, buffer_size=streams.BATCH_BYTES)
    found = 0
    for group in range(reader.num_row_groups):
        metadata = reader.metadata.row_group(group)
        if not metadata.num_rows:
            continue
        # The recorded size counts a repeated value once, so measure a few rows too.
        probe = next(reader.iter_batches(_PROBE_ROWS, [group], use_threads=False), None)
        row_bytes = max(metadata.total_byte_size // metadata.num_rows, _row_bytes(probe), 1)
        rows = max(1, min(_MOST_ROWS, streams.BATCH_BYTES // row_bytes))
        for batch in reader.iter_batches(rows, [group], use_threads=False):
            found += len(batch)
            yield batch
    if found < reader.metadata.num_rows:
        raise pa.ArrowInvalid(f"only {found} of its {reader.metadata.num_rows} rows were found")
    yield _empty(reader.schema_arrow)


def arrow_batches(file: Any, has_footer: bool) -> Iterator[pa.RecordBatch]:
    if has_footer:
        reader = pa.ipc.open_file(file)
        yield from map(reader.get_batch, range(reader.num_record_batches))
    else:
        reader = pa.ipc.open_stream(file)
        yield from reader
    yield _empty(reader.schema)


def _row_bytes(batch: pa.RecordBatch | None) -> int:
    if not batch:
        return 0
    plain = [column for column in batch.columns if not pa.types.is_dictionary(column.type)]
    return int(sum(column.get_total_buffer_size() for column in plain) // len(batch))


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
