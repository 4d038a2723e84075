"""Reads plain text: a line, a paragraph or a file per row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby

import pyarrow as pa

from wordspan.core.backend import has_kernels
from wordspan.core.errors import keyword, option
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.io import streams
from wordspan.io.decoding import TextFile
from wordspan.io.faults import Faults, Rows
from wordspan.io.options import ReadOptions
from wordspan.io.schema import string_arrays
from wordspan.kernels import native

_RETURNS = re.compile(rb"\r(?<!\r\r)\r*+\n")  # text mode on Windows makes CR CR LF of a CRLF


@dataclass(frozen=True)
class LineParser:
    name: str
    encoding: str

    def parse(self, block: bytes, faults: Faults) -> Iterator[Rows]:
        column = _split(_without_returns(block))
        places = range(faults.line, faults.line + len(column))
        faults.line = places.stop
        yield self.checked(column, places, faults)

    def checked(self, column: pa.Array, places: range | list[int], faults: Faults) -> Rows:
        rows = Rows(pa.RecordBatch.from_arrays([column], [self.name]), places)
        return string_arrays.with_valid_text(rows, faults, self.encoding)


def line_parser(text: TextFile, options: ReadOptions) -> LineParser:
    names = options.column_names or ["text"]
    if len(names) != 1:
        fix = "; pass " + keyword("format", "csv") + "."
        raise text.faults.error(
            1, "text has one column, but " + option("column_names") + f" has {len(names)}" + fix
        )
    return LineParser(names[0], text.encoding)


def read_passages(text: TextFile, options: ReadOptions, size: int | None) -> Iterator[Rows]:
    """A row for each paragraph, or one for the file, whose ``size`` may be known."""
    parser, faults = line_parser(text, options), text.faults
    too_large = faults.error(
        faults.line, "the row holds 2 GiB or more; pass " + keyword("unit", "line") + "."
    )

    def joined(parts: Iterable[bytes], separator: bytes) -> bytes:
        row = bytearray()
        for part in parts:
            row += part + separator
            if len(row) > MAX_ROW_BYTES:
                raise too_large
        return bytes(memoryview(row)[: len(row) - len(separator)])

    if options.unit == "file":
        if (size or 0) > MAX_ROW_BYTES:
            raise too_large
        yield parser.checked(
            string_arrays.from_cells([joined(text.chunks(), b"")]), [faults.line], faults
        )
        return
    lines = (line for block in text.blocks() for line in _without_returns(block).split(b"\n")[:-1])
    cells, places, held = list[bytes](), list[int](), 0
    for is_blank, run in groupby(enumerate(lines, faults.line), lambda pair: _is_blank(pair[1])):
        if not is_blank:
            place, first = next(run)
            cell = joined(chain([first], (line for _, line in run)), b"\n")
            if cells and held + len(cell) > streams.BATCH_BYTES:
                yield parser.checked(string_arrays.from_cells(cells), places, faults)
                cells, places, held = [], [], 0
            cells.append(cell)
            places.append(place)
            held += len(cell) + 1
    yield parser.checked(string_arrays.from_cells(cells), places, faults)


def _is_blank(line: bytes) -> bool:
    return not line.decode(errors="replace").strip()


def _without_returns(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    return _RETURNS.sub(b"\n", block) if b"\r\r" in block else block.replace(b"\r\n", b"\n")


def _split(block: bytes) -> pa.Array:
    """One string per line, without a Python object for any."""
    if not has_kernels() or not block:
        return string_arrays.from_cells(block.split(b"\n")[:-1])
    offsets, data = native.split_lines(block, pa.allocate_buffer)
    return pa.Array.from_buffers(pa.string(), len(offsets) // 4 - 1, [None, offsets, data])
