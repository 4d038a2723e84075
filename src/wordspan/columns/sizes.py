"""How many bytes Arrow's data take, as a whole and row by row. All cutting of batches asks here."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.columns import arrow
from wordspan.columns.strings import Array

_OFFSET_BYTES, _VIEW_BYTES = 4, 16


def bytes_before(sizes: Array) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def bytes_before_rows(arrays: Sequence[pa.Array]) -> Array:
    """About how many bytes come before each row and before the end, with repeats spelled out.

    Only the differences count, since the first number need not be 0.
    """
    each = (_bytes_before(array, slice(None)) for array in arrays)
    return sum(each, next(each))


def _bytes_before(array: pa.Array, rows: "Array | slice") -> Array:
    type_, count = array.type, len(array)
    if not count:
        return np.zeros(1, np.int64)[rows]
    if _is_text_view(type_):  # each view starts with its length
        lengths = arrow.numbers_in(array, np.dtype((np.uint32, 4))).reshape(-1, 4)[:, 0]
        return bytes_before(lengths + _VIEW_BYTES)[rows]
    if arrow.is_text(type_):
        return arrow.offsets_of(array)[rows].astype(np.int64, copy=False)
    if isinstance(type_, pa.ListType | pa.LargeListType):  # a map is such a list too
        offsets = arrow.offsets_of(array)
        items, places = array.values[offsets[0] : offsets[-1]], offsets[rows] - offsets[0]
        offsets_before: Array = _OFFSET_BYTES * places.astype(np.int64)
        return np.add(_bytes_before(items, places), offsets_before)
    if pa.types.is_dictionary(type_):
        sizes = np.append(np.diff(_bytes_before(array.dictionary, slice(None))), 0)
        indices = arrow.numbers_in(array.indices, f"u{type_.index_type.byte_width}")
        # A null's index is arbitrary.
        return bytes_before(sizes.take(indices.astype(np.int64), mode="clip"))[rows]
    if pa.types.is_struct(type_) and type_.num_fields:
        return bytes_before_rows([array.field(n) for n in range(type_.num_fields)])[rows]
    if isinstance(array, pa.ExtensionArray):
        return _bytes_before(array.storage, rows)
    places = np.arange(count + 1) if isinstance(rows, slice) else rows
    return places.astype(np.int64) * max(array.nbytes // count, 1)


def shares_values(fields: Iterable[pa.Field]) -> bool:
    """Whether many rows may point at one value, so that the buffers' size says too little."""
    return any(
        pa.types.is_dictionary(type_)
        or _is_text_view(type_)
        or shares_values(map(type_.field, range(type_.num_fields)))
        for type_ in (field.type for field in fields)
    )


def _is_text_view(type_: pa.DataType) -> bool:
    return bool(pa.types.is_string_view(type_) or pa.types.is_binary_view(type_))
