"""Formats a column as lines of text."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from wordspan.columns.arrow import decoded, is_list, offsets_of
from wordspan.columns.strings import Strings
from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError

_TEXT = pa.large_string()  # the lines of one batch may pass 2 GiB


def format_lines(column: pa.Array, delimiter: str) -> memoryview:
    """One line per row, with tokens joined by ``delimiter``.

    CR and LF inside a token become ``\\r`` and ``\\n``; a null row or token is empty.
    """
    if not len(column):
        return memoryview(b"")
    if has_kernels() and column.type == pa.list_(pa.string()):
        with suppress(OverflowError):
            if (lines := _by_kernel(column, delimiter)) is not None:
                return lines
    return _by_arrow(column, delimiter)


def _by_kernel(column: pa.Array, delimiter: str) -> memoryview | None:
    if column.null_count or column.values.null_count:
        return None
    rows = offsets_of(column)
    edges = offsets_of(column.values)[rows[0] : rows[-1] + 1]
    data = np.frombuffer(column.values.buffers()[2] or b"", np.uint8)
    text = data[edges[0] : edges[-1]].tobytes()
    if b"\n" in text or b"\r" in text:
        return None
    tokens = Strings(data, edges[:-1], edges[1:])
    return tokens.join(rows - rows[0], delimiter, newline=True).data.data


def _by_arrow(column: pa.Array, delimiter: str) -> memoryview:
    import pyarrow.compute as pc

    if is_list(column.type):
        lists = column.cast(pa.large_list(column.type.value_type))
        offsets = lists.offsets
        first, last = offsets[0].as_py(), offsets[-1].as_py()
        tokens = _escaped(lists.values[first:last], column.type)
        rows = pa.LargeListArray.from_arrays(pc.subtract(offsets, first), tokens)
        lines = pc.binary_join(rows, pa.scalar(delimiter, _TEXT))
        if column.null_count:  # a null slot may still span tokens
            lines = pc.if_else(column.is_valid(), lines, pa.scalar("", _TEXT))
    else:
        lines = _escaped(column, column.type)
    lines = pc.binary_join_element_wise(lines, pa.scalar("", _TEXT), pa.scalar("\n", _TEXT))
    _, ends, data = lines.buffers()
    return memoryview(data).cast("B")[: memoryview(ends).cast("q")[len(lines)]]


def _escaped(values: pa.Array, column_type: pa.DataType) -> pa.Array:
    import pyarrow.compute as pc

    try:
        text = decoded(values).cast(_TEXT).fill_null("")
    except pa.ArrowException:
        raise InputTypeError(
            f"The text format holds strings, numbers or lists of them, not {column_type}; "
            "use the jsonl or parquet format."
        ) from None
    return pc.replace_substring(pc.replace_substring(text, "\r", r"\r"), "\n", r"\n")
