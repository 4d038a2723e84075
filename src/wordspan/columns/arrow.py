"""Between Arrow's many layouts and the few that the column paths take.

``pa.array`` and ``to_numpy`` import pandas, which takes half a second; buffers avoid that.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from wordspan.columns import python_values
from wordspan.columns.kinds import TEXT, UNKNOWN, Kind
from wordspan.columns.python_values import check_convertible, check_unchanged
from wordspan.columns.strings import Array
from wordspan.core.errors import DataError, InputTypeError, check_nesting, show
from wordspan.core.rows import Cell, invalid_utf8, kind_of_rows, locate, row_too_large

Valid = NDArray[np.bool_] | None  # None: no row is null

CONVERSION_ERRORS = (pa.ArrowException, UnicodeError, OverflowError, TypeError)
_NARROW_TEXT = (pa.string(), pa.binary())
_WIDE_TEXT = (pa.large_string(), pa.large_binary())
_WIDE_FOR_VIEW = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
# Types are told apart by id, since hashing one formats it as a string.
_VIEW_IDS = {type_.id for type_ in _WIDE_FOR_VIEW}
_TEXT_IDS = {type_.id for type_ in (*_NARROW_TEXT, *_WIDE_TEXT)} | _VIEW_IDS


def is_text(type_: pa.DataType) -> bool:
    return type_.id in _TEXT_IDS


def is_list(type_: pa.DataType) -> bool:
    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    return isinstance(type_, (*lists, pa.ListViewType, pa.LargeListViewType))


def kind_of(type_: pa.DataType) -> Kind | None:
    if pa.types.is_dictionary(type_):
        return kind_of(type_.value_type)
    if is_list(type_):
        inner = kind_of(type_.value_type)
        return inner and inner.listed()
    if is_text(type_):
        return TEXT
    if pa.types.is_floating(type_):
        return Kind(f"float{type_.bit_width}")
    return Kind(str(type_)) if pa.types.is_integer(type_) else None


def input_kind(type_: pa.DataType) -> Kind:
    """As ``kind_of``, for any type: lists of other items, or of none, still show their depth."""
    return kind_of(type_) or (input_kind(type_.value_type).listed() if is_list(type_) else UNKNOWN)


def type_of(kind: Kind) -> pa.DataType:
    if kind.depth:
        return pa.list_(type_of(kind.inner()))
    return pa.type_for_alias(kind.item or "null")


def without_views(array: pa.Array) -> pa.Array:
    """Give string views, also a dictionary's, a layout that Arrow's own functions take."""
    if pa.types.is_dictionary(array.type) and array.type.value_type in _WIDE_FOR_VIEW:
        return pa.DictionaryArray.from_arrays(array.indices, without_views(array.dictionary))
    return array.cast(_WIDE_FOR_VIEW[array.type]) if array.type.id in _VIEW_IDS else array


def decoded(array: pa.Array) -> pa.Array:
    """The same values, in neither a view nor a dictionary."""
    array = without_views(array)
    if pa.types.is_dictionary(array.type):
        return array.dictionary.take(array.indices)
    return array


def numbers_in(array: pa.Array, dtype: DTypeLike | None, count: int | None = None) -> Array:
    """A view of the buffer that holds an array's numbers, or its offsets."""
    if len(array) == 0:
        return np.zeros(count or 0, dtype)
    start = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, count or len(array), start)


def offsets_of(array: pa.Array) -> Array:
    wide = array.type in _WIDE_TEXT or pa.types.is_large_list(array.type)
    return numbers_in(array, np.int64 if wide else np.int32, len(array) + 1)


def valid_of(array: pa.Array) -> Valid:
    if not array.null_count:
        return None
    if pa.types.is_null(array.type):
        return np.zeros(len(array), np.bool_)
    skipped, first = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[0], np.uint8)[skipped:]
    return np.unpackbits(packed, count=first + len(array), bitorder="little")[first:].view(np.bool_)


def validity_buffer(valid: Valid) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def from_numbers(numbers: Array, valid: Valid = None) -> pa.Array:
    buffers = [validity_buffer(valid), pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def to_values(array: pa.Array, first_row: int) -> list[Cell]:
    """An array's Python values; invalid UTF-8 is an error that names its row."""
    try:
        values = python_values.to_python(array)
    except UnicodeDecodeError:
        for row in range(len(array)):
            try:
                array[row].as_py()
            except UnicodeDecodeError as cause:
                error = invalid_utf8(cause)
                locate(error, first_row + row)
                raise error from None
        raise
    return values


def from_values(
    values: Sequence[Cell], kind: Kind, first_row: int, *, mixes_bytes: bool = False
) -> pa.Array:
    """An array of Python values. One that Arrow would refuse or change is an error with its row.

    With ``mixes_bytes``, texts beside bytes may become bytes.
    """
    if kind.is_open and kind.item:
        kind = kind._replace(levels=max(kind.levels, kind_of_rows(values).levels, key=len))
    type_ = type_of(kind) if kind.item else None
    if type_ is None:
        values = [_as_vectors(v) if isinstance(v, np.ndarray) else v for v in values]
        try:
            if (maps := python_values.with_maps(values)) is not None:
                return maps
        except RecursionError:
            check_nesting(values)
            raise

    def attempt(count: int) -> pa.Array | Exception:
        return _array_or_error(values[:count], type_, mixes_bytes)

    if isinstance(result := attempt(len(values)), pa.Array):
        return result
    fits, fails = 0, len(values)  # the lengths of two prefixes; bisect for the row between
    while fails - fits > 1:
        middle = (fits + fails) // 2
        if isinstance(shorter := attempt(middle), pa.Array):
            fits = middle
        else:
            fails, result = middle, shorter
    locate(result, first_row + fits)
    raise result


def _as_vectors(array: Array) -> Cell:
    """Arrow takes only one-dimensional arrays, and keeps their item type."""
    if array.ndim > 1:
        return list(map(_as_vectors, array))
    return array if array.ndim else array[()]


def _array_or_error(
    values: Sequence[Cell], type_: pa.DataType | None, mixes_bytes: bool
) -> pa.Array | Exception:
    try:
        if type_ is None:
            check_convertible(values)
        array = pa.array(values, type_)
        if not isinstance(array, pa.Array):
            return row_too_large()
        is_text = mixes_bytes and input_kind(array.type).item == "string"
        check_unchanged(values, array, is_declared=is_text or type_ is not None)
        return array
    except UnicodeEncodeError as cause:
        point = ord(cause.object[cause.start])
        return DataError(
            f"{show(cause.object)} holds the lone surrogate U+{point:04X}, "
            "which UTF-8 cannot store. Repair or drop the row."
        )
    except (*CONVERSION_ERRORS, ValueError) as cause:
        others = " with the rows before it" if len(values) > 1 else ""
        return InputTypeError(
            f"{show(values[-1])} does not fit one column{others} ({cause}). "
            "Give every row the same plain type, such as str."
        )
