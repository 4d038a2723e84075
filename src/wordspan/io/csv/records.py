"""Splits CSV into records and cells, by a kernel or by its reference.

A cell is quoted if it starts with the quote, and must then close right before a delimiter or a
line end. Inside it, a doubled quote is one. An escape makes the next byte ordinary. A CR before a
line end is dropped. A record with a bad quote is its first line alone, so it swallows no other.

pyarrow's reader cannot stand in for this. It takes the rows after an unclosed quote for one cell
and raises nothing, ends a row at a stray CR, and knows no line numbers.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordspan.columns.strings import Array, Ints, Texts, as_ints
from wordspan.core.backend import has_kernels
from wordspan.kernels import native

BLANK, BAD_QUOTE = 1, 2  # as in kernels/files/records.h

_SPACES = b" \t\n\v\f\r"


class Dialect(NamedTuple):
    """A mark that the file lacks is empty."""

    delimiter: bytes
    quote: bytes = b'"'
    escape: bytes = b""
    newline: bytes = b"\n"
    is_spaced: bool = False  # spaces at the start of a cell are not part of it


class Records(NamedTuple):
    """For each record, and once more for the end: its first byte, line and cell, counted from 0."""

    starts: Ints
    lines: Ints
    first_cells: Ints
    flags: Array
    cells: Texts

    @property
    def widths(self) -> Ints:
        return np.diff(self.first_cells)

    def row(self, number: int) -> list[str]:
        edges = self.cells.offsets[self.first_cells[number] : self.first_cells[number + 1] + 1]
        cells = (self.cells.data[start:end].tobytes() for start, end in pairwise(edges))
        return [cell.decode(errors="replace") for cell in cells]

    def after(self, count: int) -> "Records":
        edges = self.starts[count:], self.lines[count:], self.first_cells[count:]
        return Records(*edges, self.flags[count:], self.cells)

    def filled_count(self) -> int:
        """How many there are without the blank ones at the end."""
        filled = np.flatnonzero(self.flags != BLANK)
        return int(filled[-1]) + 1 if len(filled) else 0


Record = tuple[int, int, int, Sequence[bytes]]  # its bytes, its lines, its flags and its cells


def gathered(records: Iterable[Record]) -> Records:
    sizes, lines, flags, rows = list(zip(*records, strict=True)) or [()] * 4

    def edges(steps: Iterable[int]) -> Ints:
        return np.fromiter(accumulate(steps, initial=0), np.int32)

    cells = list(chain.from_iterable(rows))
    texts = Texts(np.frombuffer(b"".join(cells), np.uint8), edges(map(len, cells)))
    return Records(edges(sizes), edges(lines), edges(map(len, rows)), np.array(flags, "u1"), texts)


def split(text: bytes, dialect: Dialect, is_last: bool = True, wants_cells: bool = True) -> Records:
    """Whole lines. A quote that is open at their end is bad if ``is_last``, and else is left."""
    delimiter, quote, escape, newline, is_spaced = dialect
    if not (has_kernels() and (delimiter + quote + escape).isascii()):
        return gathered(reference(text, dialect, is_last))
    marks = delimiter, newline, quote, escape
    count, buffers = native.split_records(
        text, *marks, is_spaced, is_last, wants_cells, pa.allocate_buffer
    )
    starts, lines, first_cells = (as_ints(buffer)[: count + 1] for buffer in buffers[:3])
    cells = Texts.of_buffers(*buffers[4:] or (bytes(4), b""))
    cells = Texts(cells.data, cells.offsets[: first_cells[-1] + 1])
    return Records(starts, lines, first_cells, np.frombuffer(buffers[3], np.uint8, count), cells)


class _Patterns(NamedTuple):
    cell: re.Pattern[bytes]  # its groups: a quoted cell's inside, a bare one, a line end, a fault
    in_quotes: re.Pattern[bytes]  # what stands for the character in its group
    escaped: re.Pattern[bytes]
    line: re.Pattern[bytes]


@lru_cache
def _patterns(dialect: Dialect) -> _Patterns:
    delimiter, quote, escape, newline = (re.escape(mark) or b"(?!)" for mark in dialect[:4])

    def run_without(*marks: bytes) -> bytes:
        """A mark may have several bytes, of which only the first ends the quick part."""
        present = [mark for mark in (*marks, dialect.escape) if mark]
        firsts, whole = b"".join(mark[:1] for mark in present), map(re.escape, present)
        if not present:
            return b"."
        return b"[^%b]++|%b.|(?!%b)." % (re.escape(firsts), escape, b"|".join(whole))

    end = rb"\r*+\n" if dialect.newline == b"\n" else newline
    inside = b"((?:%b%b|%b)*+)" % (quote, quote, run_without(dialect.quote))
    bare = rb"((?:%b|(?!%b)\r++)*+)" % (run_without(dialect.delimiter, dialect.newline, b"\r"), end)
    cell = rb"(?:%b%b%b?|%b)" % (quote, inside, quote, bare)
    patterns = (
        b" *+" * dialect.is_spaced + cell + b"(?:%b|(%b)|())" % (delimiter, end),
        b"%b(%b)|%b(.)" % (quote, quote, escape),
        b"%b(.)" % escape,
        b"(?:%b)*+%b?" % (run_without(dialect.newline), newline),
    )
    return _Patterns(*(re.compile(pattern, re.DOTALL) for pattern in patterns))


def reference(text: bytes, dialect: Dialect, is_last: bool) -> Iterator[Record]:
    patterns, at, bad_until = _patterns(dialect), 0, 0
    while (start := at) < len(text):
        cells, line = list[bytes](), patterns.line.match(text, start)
        assert line
        # A record that goes on past its line, where an earlier bad one did, ends as badly.
        stop = line.end() if line.end() <= bad_until else len(text)
        end = fault = None
        while end is None and fault is None:
            found = patterns.cell.match(text, at, stop)
            assert found
            (inside, bare, end, fault), at = found.groups(), found.end()
            is_quoted = inside is not None
            marks = patterns.in_quotes if is_quoted else patterns.escaped
            cells.append(marks.sub(lambda mark: mark[mark.lastindex or 0], inside or bare or b""))
        if fault is not None and at == len(text) and not is_last:
            return
        if fault is not None:
            bad_until = max(bad_until, text.rfind(dialect.newline, start, at) + 1)
            cells, at = [], line.end()
        is_blank = not text[start:at].replace(dialect.delimiter, b"").strip(_SPACES)
        flags = BAD_QUOTE if fault is not None else BLANK * is_blank
        yield at - start, text.count(dialect.newline, start, at), flags, cells
