"""Builds and checks columns of text. ``pa.array`` would import pandas, which is slow to load."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns.arrow import offsets_of
from wordspan.columns.strings import Texts, offsets_from
from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError
from wordspan.io.decoding import bad_bytes
from wordspan.io.faults import BAD_BYTES_ADVICE, REPLACED, SKIPPED, Faults, Rows
from wordspan.kernels import native


def from_cells(cells: Sequence[bytes]) -> pa.Array:
    offsets = offsets_from(np.fromiter(map(len, cells), np.int64, len(cells)))
    return from_texts(Texts.of_buffers(offsets, b"".join(cells)))


def from_texts(texts: Texts) -> pa.Array:
    buffers = [None, pa.py_buffer(texts.offsets), pa.py_buffer(texts.data)]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def with_valid_text(rows: Rows, faults: Faults, encoding: str | None = None) -> Rows:
    """Applies ``errors`` to the cells that are not UTF-8. Only a text file has an ``encoding``."""
    batch, places = rows
    bad: set[int] = set()
    for index, column in enumerate(batch.columns):
        if _is_valid(column, is_ours=encoding is not None):
            continue
        cells = []
        for row, cell in enumerate(column):
            try:
                cells.append(cell.as_py())
            except UnicodeDecodeError as error:
                if faults.errors == "strict":
                    raise _bad_cell(
                        error, batch.schema.names[index], places[row], faults, encoding
                    ) from None
                cells.append(_with_replacements(cell))
                bad.add(row)
        batch = batch.set_column(index, batch.field(index), pa.array(cells, column.type))
    if bad:
        faults.note(SKIPPED if faults.errors == "skip" else REPLACED, [places[row] for row in bad])
    return without_rows(Rows(batch, places), bad if faults.errors == "skip" else set())


def without_rows(rows: Rows, dropped: set[int]) -> Rows:
    if not dropped:
        return rows
    kept = [row not in dropped for row in range(len(rows.batch))]
    return Rows(rows.batch.filter(pa.array(kept)), list(compress(rows.places, kept)))


def _is_valid(column: pa.Array, is_ours: bool) -> bool:
    """Any other fault in a stored column is raised."""
    if is_ours and has_kernels():
        data = np.frombuffer(column.buffers()[2], np.uint8)
        return native.is_utf8(data, offsets_of(column))
    try:
        column.validate(full=True)
    except pa.ArrowInvalid as error:
        if "utf8" not in str(error).lower():
            raise
        return False
    return True


def _bad_cell(
    error: UnicodeDecodeError, name: str, place: int, faults: Faults, encoding: str | None
) -> DataError:
    if encoding:
        line = place + error.object.count(b"\n", 0, error.start)
        return faults.error(line, bad_bytes(error, encoding))
    return faults.error(place, f"column {name!r} is not valid UTF-8. " + BAD_BYTES_ADVICE + ".")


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
