"""The fast reader of CSV and TSV: pyarrow, on records that the careful reader would read alike.

pyarrow knows no line numbers, lets a bad quote swallow the rows below, and keeps rows of bare
delimiters. So a scan first finds how far a block consists of plain records. Such a record ends in
LF or CRLF, closes each quoted cell right before a delimiter or its end, and is not blank.
"""

import codecs
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from wordspan.core.backend import has_kernels
from wordspan.core.support.limits import MAX_ROW_BYTES
from wordspan.files.delimited.cell_rows import Layout
from wordspan.files.delimited.csv_dialects import Dialect
from wordspan.files.schema.string_arrays import is_utf8
from wordspan.kernels import native

_LAST_SPACE = 0x3000
_PARSED_BYTES = 2**17  # pyarrow parses a third faster in steps that stay in the processor's cache


class PlainRecords(NamedTuple):
    """The start of a block. Empty lines are rows only in one column, and never at its end."""

    size: int
    lines: int
    starts: Sequence[int]  # the line of each row, from 0
    joined: bool  # whether a quoted cell holds a line end


def parse_block(
    block: bytes, dialect: Dialect, layout: Layout
) -> tuple[pa.RecordBatch, PlainRecords] | None:
    """The rows at the start of the block, or None if the careful reader must read it."""
    marks = dialect.delimiter + (dialect.quote or "")
    if (
        dialect.spaced
        or not layout.names
        or not marks.isascii()
        or "\0" in marks
        or len(block) > MAX_ROW_BYTES
        or (dialect.escape and dialect.escape.encode() in block)
        or block.startswith(codecs.BOM_UTF8)  # pyarrow would drop it
        or b"\0" in block  # pyarrow's vector search takes it for the end of the text
    ):
        return None
    one_column = len(layout.names) == 1
    scan = scan_with_kernel if has_kernels() else scan_in_python
    plain = scan(block, dialect, one_column)
    if not plain.size:
        return None
    dropped = range(len(layout.names), layout.header_width)
    try:
        columns = _parse(block, plain, dialect, layout, [*layout.wanted, *dropped])
    except pa.ArrowInvalid:
        return None
    columns, unnamed = columns[: len(layout.wanted)], columns[len(layout.wanted) :]
    if (
        len(columns[0]) != len(plain.starts)
        or any(np.frombuffer(column.buffers()[1], np.int32)[len(column)] for column in unnamed)
        or not all(map(is_utf8, columns))
    ):
        return None
    return pa.RecordBatch.from_arrays(columns, layout.wanted_names), plain


def _parse(
    block: bytes, plain: PlainRecords, dialect: Dialect, layout: Layout, wanted: list[int]
) -> list[pa.Array]:
    size, is_joined = plain.size, plain.joined
    # One of Arrow's threads may be the last to hold its input. If Python owned that memory, the
    # thread would need the GIL to free it, which ends the process if Python is shutting down.
    data = pa.allocate_buffer(size)
    memoryview(data).cast("B")[:] = memoryview(block)[:size]
    names = list(map(str, range(layout.header_width)))
    included = [names[index] for index in wanted]

    def read(block_size: int) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=block_size, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=True,
                ignore_empty_lines=len(layout.names) > 1,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(included, pa.string()),
                include_columns=included,
                check_utf8=False,
            ),
        )

    try:
        # Where pyarrow cuts between a quoted CR and its LF, it drops the LF.
        table = read(size + 1 if is_joined or size < _PARSED_BYTES else _PARSED_BYTES)
    except pa.ArrowInvalid:  # a row may be longer than that
        table = read(size + 1)
    return [
        column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays(column.chunks)
        for column in table.columns
    ]


@cache
def _fillers(delimiter: str) -> bytes:
    """The bytes of which a blank row can consist."""
    spaces = filter(str.isspace, map(chr, range(_LAST_SPACE + 1)))
    return bytes(set((delimiter + "".join(spaces)).encode()))


@cache
def _filler_table(delimiter: str) -> bytes:
    return bytes(byte in _fillers(delimiter) for byte in range(256))


def scan_with_kernel(block: bytes, dialect: Dialect, one_column: bool) -> PlainRecords:
    size, lines, starts, joined = native.plain_records(
        block,
        ord(dialect.delimiter),
        ord(dialect.quote) if dialect.quote else None,
        _filler_table(dialect.delimiter),
        one_column,
        bytearray,
    )
    return PlainRecords(size, lines, memoryview(starts).cast("i"), joined)


def scan_in_python(block: bytes, dialect: Dialect, one_column: bool) -> PlainRecords:
    delimiter = re.escape(dialect.delimiter)
    cell = rf"[^{delimiter}\r\n]*+"
    if dialect.quote:
        quote = re.escape(dialect.quote)
        cell = rf"(?:{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}|(?!{quote}){cell})"
    record = re.compile(rf"({cell}(?:{delimiter}{cell})*)\r?\n".encode())
    fillers = _fillers(dialect.delimiter)
    starts: list[int] = []
    position = line = size = lines = rows = 0
    joined = False
    while found := record.match(block, position):
        cells = found[1]
        if cells and not one_column and not cells.lstrip(fillers):
            break
        if cells or one_column:
            starts.append(line)
        inner_ends = cells.count(b"\n") + cells.count(b"\r") - cells.count(b"\r\n")
        position, line, joined = found.end(), line + inner_ends + 1, joined or inner_ends > 0
        if cells:
            size, lines, rows = position, line, len(starts)
    return PlainRecords(size, lines, starts[:rows], joined)
