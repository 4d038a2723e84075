"""Writes rows as CSV or TSV, from Arrow's buffers where the type allows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.code_points import class_table, ranges_of
from wordspan.columns.strings import Mask, Strings, Texts
from wordspan.core.backend import has_kernels
from wordspan.core.rows import Cell
from wordspan.io.json.values import JsonEncoder, as_string, values_of
from wordspan.io.json.writer import (
    Block,
    has_buffer_form,
    is_string,
    json_column,
    texts_of,
    woven,
)
from wordspan.kernels import native

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Quoting any of the usual delimiters keeps a reader from guessing the wrong one.
_SPECIAL = {",": '",;|\t\r\n', "\t": '"\t\r\n'}
_SPECIAL_STARTS = {",": (" ", "\ufeff"), "\t": ("\ufeff",)}


class CsvFormat:
    """The lines of one batch. ``formulas`` has the row and column of each cell that it escaped."""

    def __init__(
        self, delimiter: str, escape_formulas: bool, encoder: JsonEncoder, row: int
    ) -> None:
        self._delimiter, self._escape_formulas = delimiter, escape_formulas
        self._encoder, self._row = encoder, row
        self.formulas: set[tuple[int, int]] = set()

    def header(self, names: Sequence[str]) -> bytes:
        cells = [self._guarded(name, 0, number) for number, name in enumerate(names)]
        return self._line(cells, ",").encode()

    def lines(self, columns: Sequence[pa.Array]) -> Block:
        block: Block | None = None
        if has_kernels():
            # The other way names a row whose text is not UTF-8, and takes one of any size.
            with suppress(ValueError, OverflowError):
                block = self._from_buffers(columns)
        if block is None:
            rows = zip(*map(self._cells, columns, range(len(columns))), strict=True)
            block = "".join(self._line(cells, self._delimiter) for cells in rows).encode()
        return block

    def _line(self, cells: Sequence[str], rules: str) -> str:
        # Unquoted, a row of empty cells would read back as a blank line.
        is_blank, special = not any(map(str.strip, cells)), frozenset(_SPECIAL[rules])
        quoted = (
            '"' + cell.replace('"', '""') + '"'
            if is_blank or cell.startswith(_SPECIAL_STARTS[rules]) or not special.isdisjoint(cell)
            else cell
            for cell in cells
        )
        return self._delimiter.join(quoted) + "\n"

    def _cells(self, column: pa.Array, number: int) -> list[str]:
        values = enumerate(values_of(column, self._row), self._row + 1)
        return [self._text(value, row, number) for row, value in values]

    def _text(self, value: Cell, row: int, column: int) -> str:
        if isinstance(value, str):
            return self._guarded(value, row, column)
        if value is None:
            return ""
        if isinstance(value, list | dict | bool):
            return self._encoder.encode(value, row)
        return repr(value) if isinstance(value, int | float) else as_string(value)

    def _guarded(self, text: str, row: int, column: int) -> str:
        is_formula = text.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text)
        if not (is_formula and self._escape_formulas):
            return text
        self.formulas.add((row, column))
        return "'" + text

    def _from_buffers(self, columns: Sequence[pa.Array]) -> Block:
        cells = [self._column(column, number) for number, column in enumerate(columns)]
        is_blank = np.logical_and.reduce([_are_blank(column) for column in cells])
        special = np.zeros(256, np.uint8)
        special[list(_SPECIAL[self._delimiter].encode())] = 1
        quoted = []
        for texts in cells:
            forced = is_blank | _start_with(texts, _SPECIAL_STARTS[self._delimiter])
            flags = special, forced.view(np.uint8)
            buffers = native.quote_csv(texts.data, texts.offsets, *flags, pa.allocate_buffer)
            quoted.append(Texts.of_buffers(*buffers))
        return woven(["", *[self._delimiter] * (len(cells) - 1), "\n"], quoted).data.data

    def _column(self, column: pa.Array, number: int) -> Texts:
        """As ``_cells``."""
        column = arrow.decoded(column)
        if not has_buffer_form(column.type):
            return Texts.pack(self._cells(column, number))
        if not is_string(column.type):
            cells, valid = json_column(column, self._encoder, self._row), arrow.valid_of(column)
            ends = cells.ends if valid is None else np.where(valid, cells.ends, cells.starts)
            return Strings(cells.data, cells.starts, ends).packed()
        texts = texts_of(column)
        rows = np.flatnonzero(_start_with(texts, _FORMULA_STARTS))
        old = texts.take(rows).tolist()
        new = list(map(self._guarded, old, (rows + self._row + 1).tolist(), [number] * len(old)))
        if new == old:
            return texts
        chosen = np.arange(len(texts))
        chosen[rows] = len(texts) + np.arange(len(rows))
        return texts.followed_by(new).take(chosen).packed()


@cache
def _spaces() -> "native.RunScanner":
    return native.RunScanner(class_table(ranges_of(filter(str.isspace, map(chr, range(0x3001))))))


def _are_blank(texts: Texts) -> Mask:
    is_empty: Mask = texts.starts == texts.ends
    return texts.are_runs_of(_spaces()) | is_empty


def _start_with(texts: Texts, prefixes: Iterable[str]) -> Mask:
    found = np.zeros(len(texts), np.bool_)
    for prefix in map(str.encode, prefixes) if len(texts.data) else ():
        matches = texts.ends - texts.starts >= len(prefix)
        for at, byte in enumerate(prefix):
            matches &= texts.data.take(texts.starts + at, mode="clip") == byte
        found |= matches
    return found


def with_more_cells(blocks: Iterable[bytes], delimiter: str, count: int) -> Iterator[Block]:
    """Lines that ``CsvFormat`` wrote, each with empty cells added."""
    added, is_quoted = np.frombuffer(delimiter.encode() * count, np.uint8), False
    for block in blocks:
        data = np.frombuffer(block, np.uint8)
        inside = np.logical_xor.accumulate(data == ord('"')) ^ is_quoted
        ends, is_quoted = np.flatnonzero((data == ord("\n")) & ~inside), bool(inside[-1])
        yield np.insert(data, np.repeat(ends, count), np.tile(added, len(ends))).data
