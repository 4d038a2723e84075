"""The same values in another of Arrow's layouts.

Arrow cannot always take from, join, cast or write views, dictionaries and runs, least of all inside
another type, so ``plain`` removes them. Polars wants views, and is slow to make them itself.
"""

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, python_values
from wordspan.columns.arrow import offsets_of, valid_of, validity_buffer
from wordspan.columns.strings import Array, offsets_from
from wordspan.core.backend import has_kernels
from wordspan.kernels import native


def plain_type(type_: pa.DataType, wide: bool = False) -> pa.DataType:
    """With ``wide``, texts and lists also get 64-bit offsets."""

    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(plain_type(field.type, wide))

    if isinstance(type_, pa.DictionaryType | pa.RunEndEncodedType):
        return plain_type(type_.value_type, wide)
    if type_ == pa.string_view() or (wide and type_ == pa.string()):
        return pa.large_string()
    if type_ == pa.binary_view() or (wide and type_ == pa.binary()):
        return pa.large_binary()
    if pa.types.is_map(type_):
        return pa.map_(inner(type_.key_field), inner(type_.item_field), type_.keys_sorted)
    if pa.types.is_fixed_size_list(type_):
        return pa.list_(inner(type_.value_field), type_.list_size)
    if arrow.is_list(type_):
        make = pa.list_ if pa.types.is_list(type_) and not wide else pa.large_list
        return make(inner(type_.value_field))
    return pa.struct(map(inner, type_)) if pa.types.is_struct(type_) else type_


def plain(array: pa.Array) -> pa.Array:
    """The array in its ``plain_type``."""
    source, target = array.type, plain_type(array.type)
    if source == target:
        return array
    if not len(array):
        return pa.nulls(0, target)
    if pa.types.is_dictionary(source):
        return plain(array.dictionary).take(array.indices)
    if pa.types.is_run_end_encoded(source):
        ends = arrow.numbers_in(array.run_ends, str(source.run_end_type))
        runs = ends.searchsorted(np.arange(len(array)) + array.offset, "right")
        return plain(array.values[runs[0] : runs[-1] + 1]).take(arrow.from_numbers(runs - runs[0]))
    if arrow.is_text(source):
        return array.cast(target)
    valid = arrow.valid_of(array)
    if pa.types.is_map(source):
        offsets = arrow.offsets_of(array)
        members = array.values[offsets[0] : offsets[-1]].flatten()
        return python_values.nested(target, valid, offsets - offsets[0], list(map(plain, members)))
    if pa.types.is_struct(source):
        children = [plain(array.field(number)) for number in range(source.num_fields)]
    elif pa.types.is_fixed_size_list(source):
        size = source.list_size
        children = [plain(array.values.slice(array.offset * size, len(array) * size))]
    else:
        rows, items = _plain_list_parts(array)
        return python_values.nested(target, valid, rows, [items])
    buffers = [arrow.validity_buffer(valid)]
    return pa.Array.from_buffers(target, len(array), buffers, children=children)


def _plain_list_parts(lists: pa.Array) -> tuple[Array, pa.Array]:
    """Where each list begins, and the items. Arrow's ``flatten`` fails on some nested views."""
    if python_values.is_plain_list(lists.type):
        offsets = arrow.offsets_of(lists)
        return offsets - offsets[0], plain(lists.values[offsets[0] : offsets[-1]])
    width, valid = str(lists.sizes.type), arrow.valid_of(lists)
    sizes = arrow.numbers_in(lists.sizes, width) * (True if valid is None else valid)
    rows = offsets_from(sizes)
    places = np.repeat(arrow.numbers_in(lists.offsets, width) - rows[:-1], sizes) + np.arange(
        rows[-1]
    )
    first, end = (places.min(), places.max() + 1) if len(places) else (0, 0)
    return rows, plain(lists.values[first:end]).take(arrow.from_numbers(places - first))


def holds_dictionary(type_: pa.DataType) -> bool:
    fields = (type_.field(number) for number in range(type_.num_fields))
    return pa.types.is_dictionary(type_) or any(holds_dictionary(field.type) for field in fields)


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
