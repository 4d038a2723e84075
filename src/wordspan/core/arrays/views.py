"""Lists of tokens in Polars' own layout, which Polars would take several times as long to make."""

import numpy as np
import pyarrow as pa

from wordspan.core.arrays.arrow import offsets_of, valid_of, validity_buffer
from wordspan.core.backend import has_kernels
from wordspan.kernels import native


def tokens_as_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The same values. A column of any other type stays as it is."""
    if column.type != pa.list_(pa.string()) or not column.num_chunks or not has_kernels():
        return column
    return pa.chunked_array(list(map(_large_lists, column.chunks)))


def _large_lists(lists: pa.Array) -> pa.Array:
    tokens, rows = _views(lists.values), offsets_of(lists).astype(np.int64)
    buffers = [validity_buffer(valid_of(lists)), pa.py_buffer(rows)]
    return pa.Array.from_buffers(pa.large_list(tokens.type), len(lists), buffers, children=[tokens])


def _views(strings: pa.Array) -> pa.Array:
    data, edges = strings.buffers()[2] or pa.py_buffer(b""), offsets_of(strings)
    views = native.views(np.frombuffer(data, np.uint8), edges[:-1], edges[1:], pa.allocate_buffer)
    buffers = [validity_buffer(valid_of(strings)), views, data]
    return pa.Array.from_buffers(pa.string_view(), len(strings), buffers)
