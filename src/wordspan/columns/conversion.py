"""Between a chunk of Arrow or of Python rows and the ``Column`` that steps take."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.arrow import Valid
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import Array, Ints, Strings, Texts, offsets_from
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.rows import Cell, is_null, kind_of_rows
from wordspan.kernels import native


def from_arrow(array: pa.Array) -> tuple[Column, Valid]:
    """The column, and which rows are not null. A row with a null inside it falls back.

    The text is not yet checked, since the bytes under a null may be anything.
    """
    array = arrow.decoded(array)
    valid = arrow.valid_of(array)
    if arrow.is_text(array.type):
        offsets = arrow.offsets_of(array)
        first, last = int(offsets[0]), int(offsets[-1])
        if last - first > MAX_ROW_BYTES:
            raise OverflowError("the strings do not fit 32-bit offsets")
        data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[first:last]
        return Column(Texts(data, (offsets - first).astype(np.int32, copy=False))), valid
    if not arrow.is_list(array.type):
        return Column(arrow.numbers_in(array, arrow.input_kind(array.type).item)), valid
    rows, items = list_parts(array)
    inner, present = from_arrow(items)
    if present is not None:
        inner = replace(
            inner, fallback=~present if inner.fallback is None else inner.fallback | ~present
        )
    return Column(Lists(rows, inner)).with_items(inner), valid


def list_parts(lists: pa.Array) -> tuple[Ints, pa.Array]:
    """Where each list begins, and the items. A null list is empty."""
    valid = arrow.valid_of(lists)
    if pa.types.is_list(lists.type):  # this way spares importing pyarrow.compute
        offsets = arrow.offsets_of(lists)
        if valid is None or not np.diff(offsets)[~valid].any():
            return offsets - offsets[0], lists.values[offsets[0] : offsets[-1]]
    lengths = arrow.numbers_in(lists.value_lengths().cast(pa.int64()), np.int64)
    return offsets_from(lengths if valid is None else lengths * valid), lists.flatten()


def with_checked_text(column: Column) -> Column:
    """Raises ValueError unless the strings are valid UTF-8, which all steps rely on."""
    if isinstance(column.values, Lists):
        return column.with_items(with_checked_text(column.values.items))
    if not isinstance(column.values, Strings):
        return column
    texts = column.values.packed()
    if not native.is_utf8(texts.data, texts.offsets):
        raise ValueError("the text is not valid UTF-8")
    return Column(texts)


def from_rows(rows: list[Cell]) -> tuple[Column, Valid]:
    """As ``from_arrow``, for texts or lists of tokens. Any other row is marked for the fallback."""
    pack, empty = (_pack_lists, []) if kind_of_rows(rows).depth else (Texts.pack, "")
    try:
        return Column(pack(rows)), None
    except (TypeError, UnicodeEncodeError):
        pass
    valid = np.array([type(row) is str or not is_null(row) for row in rows])
    fits = np.array([type(row) is type(empty) and _is_text(row) for row in rows])
    usable = [row if fit else empty for row, fit in zip(rows, fits.tolist(), strict=True)]
    return Column(pack(usable), fallback=valid & ~fits), valid


def _pack_lists(rows: list[Cell]) -> Lists:
    if set(map(type, rows)) != {list}:
        raise TypeError("a row is not a list")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return Lists(offsets_from(lengths), Column(Texts.pack(list(chain.from_iterable(rows)))))


def _is_text(row: str | list[Cell]) -> bool:
    try:
        text = row if isinstance(row, str) else "".join(row)
        return text.isascii() or bool(text.encode())
    except (TypeError, UnicodeEncodeError):
        return False


def to_arrow(column: Column, valid: Valid = None) -> pa.Array:
    """With ``valid``, the column's entries go where that is true, and the other rows are null."""
    values, count = column.values, len(column) if valid is None else len(valid)
    if isinstance(values, np.ndarray):
        if valid is not None:
            values = np.zeros(count, values.dtype)
            values[valid] = column.numbers
        return arrow.from_numbers(_snug(values), valid)
    if isinstance(values, Lists):
        children = [to_arrow(values.items)]
        type_, offsets, data = pa.list_(children[0].type), values.rows, []
    else:
        texts = values.packed()
        type_, offsets, data, children = pa.string(), texts.offsets, [texts.data], None
    offsets = offsets if valid is None else offsets.take(offsets_from(valid))
    buffers = [arrow.validity_buffer(valid), *map(pa.py_buffer, (_snug(offsets), *data))]
    return pa.Array.from_buffers(type_, count, buffers, children=children)


def _snug(numbers: Array) -> Array:
    """A kernel's results lie in roomy scratch blocks, which must not outlive the call."""
    owner: object = numbers
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    if owner is None or not isinstance(owner, native.Numbers):
        return numbers
    copy = np.frombuffer(pa.allocate_buffer(numbers.nbytes), numbers.dtype)
    copy[:] = numbers
    return copy
