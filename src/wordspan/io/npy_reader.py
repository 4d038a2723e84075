"""Reads NumPy's ``.npy``: each item of the first axis is a row."""

import math
from collections.abc import Iterator, Sequence
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from wordspan.columns import arrow
from wordspan.columns.strings import Array
from wordspan.core.errors import DataError, OptionError, option
from wordspan.io import streams


def read_npy(source: streams.ByteSource, names: Sequence[str] | None) -> Iterator[pa.RecordBatch]:
    if names and len(names) > 1:
        raise OptionError(
            f"{source.name} has one column; pass one name as " + option("column_names") + "."
        )
    shape, is_transposed, dtype = _header(source)
    rows, row_bytes = shape[0], math.prod(shape[1:]) * dtype.itemsize
    # In Fortran's order a row lies all over the file.
    step = max(rows if is_transposed else streams.BATCH_BYTES // max(row_bytes, 1), 1)
    for start in range(0, rows or 1, step):
        count = min(step, rows - start)
        if len(data := source.read(count * row_bytes)) < count * row_bytes:
            raise DataError(f"{source.name} ends before its {rows:,} rows do; copy it again.")
        block: Array = np.ndarray(
            (count, *shape[1:]), dtype, data, order="F" if is_transposed else "C"
        )
        yield pa.RecordBatch.from_arrays([_as_lists(block)], list(names or ["ids"]))
    if source.read(1):
        raise DataError(f"{source.name} goes on after its array; save each array to its own file.")


def _header(source: Any) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    try:
        is_first = npy.read_magic(source) == (1, 0)
        read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_transposed, dtype = read(source)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError):
        raise DataError(
            f"{source.name} is not a .npy file, or is damaged; copy it again."
        ) from None
    # An array of objects is a pickle, which could run code.
    is_plain = dtype.kind in "iuf" and dtype.itemsize <= 8
    if (
        not is_plain
        or not shape
        or min(shape) < 0
        or (shape[0] and 0 in shape)
        or max(shape) >= 2**62
    ):
        raise DataError(
            f"{source.name} holds {dtype} of shape {shape}, not rows of numbers. Load it with "
            "NumPy, and pass it to Dataset.from_columns."
        )
    return shape, is_transposed, dtype


def _as_lists(block: Array) -> pa.Array:
    column = arrow.from_numbers(np.ascontiguousarray(block, block.dtype.newbyteorder("=")).ravel())
    kind, offset = (pa.ListArray, np.int32) if block.size < 2**31 else (pa.LargeListArray, np.int64)
    for axis in range(block.ndim - 1, 0, -1):
        offsets = np.arange(math.prod(block.shape[:axis]) + 1) * block.shape[axis]
        column = kind.from_arrays(arrow.from_numbers(offsets.astype(offset)), column)
    return column
