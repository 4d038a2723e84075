"""Cuts batches by the bytes that their rows take once repeated values are spelled out."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.core.arrays.arrow import is_text, numbers_in, offsets_of
from wordspan.io import streams
from wordspan.io.faults import Rows

Sizes = NDArray[np.int64]

_VIEW_BYTES = 16


def cut_by_bytes(rows: Rows) -> Iterator[Rows]:
    batch, places = rows
    limit = streams.BATCH_BYTES
    is_small = batch.get_total_buffer_size() < 2 * limit and not shares_values(batch.schema)
    if is_small or len(batch) < 2 or not batch.num_columns:
        yield rows
        return
    ends = np.cumsum(sum(map(row_bytes, batch.columns)))
    start = 0
    while start < len(batch):
        before = ends[start - 1] if start else 0
        stop = max(start + 1, int(np.searchsorted(ends, before + limit, "right")))
        if ends[-1] - before < 2 * limit:
            stop = len(batch)
        yield Rows(batch.slice(start, stop - start), places[start:stop])
        start = stop


def shares_values(fields: pa.Schema | list[pa.Field]) -> bool:
    """Whether many rows may point at one value, so that the buffers' size says too little."""
    return any(
        pa.types.is_dictionary(type_)
        or _is_text_view(type_)
        or shares_values([type_.field(index) for index in range(type_.num_fields)])
        for type_ in (field.type for field in fields)
    )


def row_bytes(array: pa.Array) -> Sizes:
    """About how large each value is. The array must be valid."""
    type_, count = array.type, len(array)
    if not count:
        return np.zeros(0, np.int64)
    if pa.types.is_dictionary(type_):
        sizes = np.append(row_bytes(array.dictionary), 0)
        indices = numbers_in(array.indices, f"u{type_.index_type.byte_width}")
        return sizes.take(indices.astype(np.int64), mode="clip")  # a null's index is arbitrary
    if _is_text_view(type_):  # each view starts with its length
        views = np.frombuffer(array.buffers()[1], np.uint32, 4 * count, _VIEW_BYTES * array.offset)
        return views[::4].astype(np.int64) + _VIEW_BYTES
    if is_text(type_):
        return np.diff(offsets_of(array)).astype(np.int64) + 4
    if pa.types.is_struct(type_):
        fields = map(array.field, range(type_.num_fields))
        return sum(map(row_bytes, fields), np.ones(count, np.int64))
    if isinstance(type_, pa.ListType | pa.LargeListType):  # a map is such a list too
        offsets = offsets_of(array)
        items = row_bytes(array.values[offsets[0] : offsets[-1]])
        ends: Sizes = np.append(0, np.cumsum(items))[offsets - offsets[0]]
        return np.diff(ends) + 4
    if isinstance(array, pa.ExtensionArray):
        return row_bytes(array.storage)
    return np.full(count, 1 + array.get_total_buffer_size() // count, np.int64)


def _is_text_view(type_: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(type_) or pa.types.is_binary_view(type_))
