"""Writes rows as JSON, from Arrow's buffers where the type allows, with no Python string."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, conversion
from wordspan.columns.strings import Ints, Strings, Texts
from wordspan.core.backend import has_kernels
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.io.json.values import JsonEncoder, is_json_text
from wordspan.kernels import native

Block = bytes | memoryview


def json_lines(
    batch: pa.RecordBatch, encoder: JsonEncoder, first_row: int, end: str = "\n"
) -> Block:
    """An object for each row. A null in a column of JSON text is a key that the row lacks."""
    literals = _between_members(batch.schema.names)
    literals[-1] += end
    present: dict[int, Any] = {
        number: arrow.valid_of(column)
        for number, column in enumerate(batch.columns)
        if is_json_text(column.type) and column.null_count
    }
    if has_kernels():
        with suppress(OverflowError):  # a row of hundreds of megabytes
            cells = [json_column(column, encoder, first_row) for column in batch.columns]
            return _woven_members(literals, cells, present).data.data
    keys = [literal[1:] for literal in literals[:-1]]
    rows = zip(*(encoder.cells(column, first_row) for column in batch.columns), strict=True)
    members = (
        (keys[n] + cell for n, cell in enumerate(cells) if n not in present or present[n][row])
        for row, cells in enumerate(rows)
    )
    return "".join("{" + ",".join(row) + literals[-1] for row in members).encode()


def _between_members(names: Sequence[str]) -> list[str]:
    keys = [json.dumps(name, ensure_ascii=False) for name in names]
    return [f"{',' if number else '{'}{key}:" for number, key in enumerate(keys)] + ["}"]


def _woven_members(literals: list[str], cells: list[Strings], present: dict[int, Any]) -> Texts:
    if not present:
        return woven(literals, cells)
    # Each key becomes a column of its own: empty where it is absent, and with no comma if first.
    keys, parts = Texts.pack(["," + literal[1:] for literal in literals[:-1]]), []
    has_begun = np.zeros(len(cells[0]), np.bool_)
    for number, column in enumerate(cells):
        has_key = present.get(number, True)
        key = keys.data[keys.starts[number] : keys.ends[number]]
        ends = np.full(len(column), len(key), np.int32) * has_key
        parts += [
            Strings(key, np.minimum(~has_begun, ends), ends),
            Strings(column.data, column.starts, np.where(has_key, column.ends, column.starts)),
        ]
        has_begun |= has_key
    return woven(["{", *[""] * (len(parts) - 1), literals[-1]], parts)


def json_column(column: pa.Array, encoder: JsonEncoder, first_row: int) -> Strings:
    """As ``encoder.cells``."""
    if has_buffer_form(column.type):
        with suppress(ValueError):  # the encoder names the row whose text is not UTF-8
            return _from_buffers(column)
    return Texts.pack(encoder.cells(column, first_row))


def has_buffer_form(type_: pa.DataType) -> bool:
    """Floats are left to Python, since Arrow would write 1.0 as 1."""
    if pa.types.is_dictionary(type_) or arrow.is_list(type_):
        return has_buffer_form(type_.value_type)
    if pa.types.is_struct(type_):
        return type_.num_fields > 0 and all(has_buffer_form(field.type) for field in type_)
    is_plain = pa.types.is_integer(type_) or pa.types.is_boolean(type_) or pa.types.is_null(type_)
    return is_plain or is_string(type_) or is_json_text(type_)


def is_string(type_: pa.DataType) -> bool:
    return type_ in (pa.string(), pa.large_string(), pa.string_view())


def texts_of(column: pa.Array) -> Texts:
    """A column's strings; a null is empty. Raises ValueError unless they are valid UTF-8."""
    texts, valid = conversion.from_arrow(column)
    if valid is not None:
        starts, ends = texts.strings.starts, texts.strings.ends
        texts = texts.holding(Strings(texts.strings.data, starts, np.where(valid, ends, starts)))
    return conversion.with_checked_text(texts).strings.packed()


def _from_buffers(column: pa.Array) -> Strings:
    column = arrow.decoded(column)
    cells: Strings
    if is_string(column.type):
        cells = _quoted(column, np.arange(len(column) + 1, dtype=np.int32), as_arrays=False)
    elif arrow.is_list(column.type):
        rows, items = conversion.list_parts(column)
        if is_string(items.type) and not items.null_count:
            cells = _quoted(items, rows, as_arrays=True)
        else:
            cells = woven(["[", "]"], [_from_buffers(items).join(rows, ",")])
    elif pa.types.is_struct(column.type):
        members = [_from_buffers(column.field(n)) for n in range(column.type.num_fields)]
        cells = woven(_between_members(column.type.names), members)
    elif pa.types.is_null(column.type):
        cells = Texts.pack([])
    else:
        cells = texts_of(column.storage if is_json_text(column.type) else column.cast(pa.string()))
    if (valid := arrow.valid_of(column)) is None:
        return cells
    return cells.followed_by(["null"]).take(np.where(valid, np.arange(len(valid)), len(cells)))


def _quoted(strings: pa.Array, rows: Ints, *, as_arrays: bool) -> Texts:
    texts = texts_of(strings)
    quoted = native.quote_json(texts.data, texts.offsets, rows, as_arrays, pa.allocate_buffer)
    return Texts.of_buffers(*quoted)


def woven(literals: Sequence[str], columns: Sequence[Strings]) -> Texts:
    """For each row, the first literal, its cell of the first column, the second literal..."""
    fixed = Texts.pack(literals)
    buffers = [fixed.data, *(column.data for column in columns)]
    bases = list(accumulate(map(len, buffers)))
    if bases[-1] > MAX_ROW_BYTES:
        raise OverflowError("the strings do not fit 32-bit offsets")
    starts, ends = np.empty((2, len(columns[0]), 2 * len(columns) + 1), np.int32)
    starts[:, ::2], ends[:, ::2] = fixed.starts, fixed.ends
    for number, (column, base) in enumerate(zip(columns, bases, strict=False)):
        starts[:, 2 * number + 1], ends[:, 2 * number + 1] = (
            column.starts + base,
            column.ends + base,
        )
    data = np.concatenate(buffers, out=np.frombuffer(pa.allocate_buffer(bases[-1]), np.uint8))
    parts = Strings(data, starts.ravel(), ends.ravel()).packed()
    return Texts(parts.data, parts.offsets[:: starts.shape[1]].copy())
