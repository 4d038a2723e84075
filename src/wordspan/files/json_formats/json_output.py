"""Writes rows as JSON, from Arrow's buffers where the type allows, with no Python string."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, repeat

import numpy as np
import pyarrow as pa

from wordspan.core.arrays import arrow, packing
from wordspan.core.backend import has_kernels
from wordspan.core.strings import Ints, Strings, Texts
from wordspan.core.support.limits import MAX_ROW_BYTES
from wordspan.files.json_formats.json_cells import Encoder, is_json_text
from wordspan.kernels import native

Block = bytes | memoryview


def json_blocks(batches: Iterable[pa.RecordBatch], name: str, *, as_array: bool) -> Iterator[Block]:
    """An object on each line; ``as_array`` puts commas between them and brackets around."""
    encoder, row = Encoder(), 0
    for batch in batches:
        if len(batch) and batch.num_columns:
            literals = _between_members(batch.schema.names)
            literals[0], literals[-1] = (
                (",\n" + literals[0], "}") if as_array else (literals[0], "}\n")
            )
            block = _objects(batch, literals, encoder, row)
            yield b"[" + block[1:] if as_array and not row else block
            encoder.end_batch()
            row += len(batch)
    if as_array:
        yield b"\n]\n" if row else b"[]\n"
    encoder.report(name)


def _between_members(names: Sequence[str]) -> list[str]:
    keys = [json.dumps(name, ensure_ascii=False) for name in names]
    return [f"{',' if number else '{'}{key}:" for number, key in enumerate(keys)] + ["}"]


def _objects(batch: pa.RecordBatch, literals: list[str], encoder: Encoder, row: int) -> Block:
    if has_kernels():
        with suppress(OverflowError):  # a row of hundreds of megabytes
            return woven(literals, [json_column(c, encoder, row) for c in batch.columns]).data.data
    columns = [encoder.cells(column, row) for column in batch.columns]
    parts = [part for pair in zip(map(repeat, literals), columns, strict=False) for part in pair]
    return "".join(map("".join, zip(*parts, repeat(literals[-1]), strict=False))).encode()


def json_column(column: pa.Array, encoder: Encoder, first_row: int) -> Strings:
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
    texts, valid = packing.from_arrow(column)
    if valid is not None:
        starts, ends = texts.strings.starts, texts.strings.ends
        texts = texts.holding(Strings(texts.strings.data, starts, np.where(valid, ends, starts)))
    return packing.with_checked_text(texts).strings.packed()


def _from_buffers(column: pa.Array) -> Strings:
    column = arrow.decoded(column)
    cells: Strings = Texts.pack([])
    if is_string(column.type):
        cells = _quoted(column, np.arange(len(column) + 1, dtype=np.int32), as_arrays=False)
    elif arrow.is_list(column.type):
        rows, items = packing.list_parts(column)
        if is_string(items.type) and not items.null_count:
            cells = _quoted(items, rows, as_arrays=True)
        else:
            cells = woven(["[", "]"], [_from_buffers(items).join(rows, ",")])
    elif pa.types.is_struct(column.type):
        members = [_from_buffers(column.field(n)) for n in range(column.type.num_fields)]
        cells = woven(_between_members(column.type.names), members)
    elif not pa.types.is_null(column.type):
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
