"""Builds and checks columns of text. ``pa.array`` would import pandas, which is slow to load."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wordspan.core.arrays import packing
from wordspan.core.backend import has_kernels


def from_ends(data: bytes, ends: np.ndarray) -> pa.Array:
    if len(data) >= 2**31:
        raise OverflowError("the strings do not fit 32-bit offsets")
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(ends), buffers)


def from_cells(cells: Sequence[bytes]) -> pa.Array:
    return from_ends(b"".join(cells), np.fromiter(map(len, cells), np.int64, len(cells)).cumsum())


def is_utf8(column: pa.Array) -> bool:
    try:
        if has_kernels():
            packing.with_checked_text(packing.from_arrow(column)[0])
        else:
            column.validate(full=True)
    except (ValueError, OverflowError):
        return False
    return True
