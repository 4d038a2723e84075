"""Reads CSV and TSV. The head settles the dialect and the header; then each block stands alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from wordspan.core.errors import keyword, show
from wordspan.core.limits import MAX_COLUMNS, MAX_RECORD_BYTES
from wordspan.io.csv import dialects, headers
from wordspan.io.csv.records import BAD_QUOTE, Dialect, Records, split
from wordspan.io.csv.tables import as_rows
from wordspan.io.decoding import TextFile, decode, whole_records
from wordspan.io.faults import Faults, Rows
from wordspan.io.options import ReadOptions
from wordspan.io.schema.string_arrays import with_valid_text

_ESCAPE_ADVICE = "If a backslash escapes the next character, pass " + keyword("escape", "\\") + "."
_QUOTE_ADVICE = "If the file never quotes, pass " + keyword("quote", None)


@dataclass(frozen=True)
class CsvParser:
    dialect: Dialect
    header: headers.Header
    encoding: str
    doubts_quotes: bool

    def blocks(self, chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
        """Whole records. Blank ones wait for the next block, since the file's last are no rows."""

        def whole_part(lines: bytes) -> int:
            records = split(lines, self.dialect, is_last=False, wants_cells=False)
            if records.widths.max(initial=0) > MAX_COLUMNS:
                raise headers.too_many_columns(name)
            return int(records.starts[records.filled_count()])

        too_long = (
            f"a row of more than {MAX_RECORD_BYTES >> 20} MiB, which is the limit, or a quote that "
            "is never closed. " + _QUOTE_ADVICE + "."
        )
        newline = self.dialect.newline
        return whole_records(chunks, name, newline, whole_part, MAX_RECORD_BYTES, too_long)

    def parse(self, block: bytes, faults: Faults) -> Iterator[Rows]:
        records, width = split(block, self.dialect), len(self.header.names)
        if self.doubts_quotes and b'"' in block:
            doubt = dialects.first_ambiguous(block, records, width, self.dialect.newline)
            if doubt is not None:
                raise faults.error(
                    faults.line + int(records.lines[doubt]),
                    f"the quotes in {show(_text_of(block, records, doubt))} may enclose a cell, or "
                    "be part of the text. If they enclose cells, pass "
                    + keyword("quote", '"')
                    + ". "
                    + _QUOTE_ADVICE
                    + ".",
                )
        problem = partial(self._problem, block, records, replace(faults))
        yield with_valid_text(as_rows(records, self.header, faults, problem), faults, self.encoding)

    def _problem(self, block: bytes, records: Records, start: Faults, number: int) -> str:
        text, width = _text_of(block, records, number), len(self.header.names)
        if start.errors == "strict":  # a wrong encoding can make a row ragged, and is the cause
            start.line += int(records.lines[number])
            decode(block[records.starts[number] : records.starts[number + 1]], self.encoding, start)
        quote, has_escape = self.dialect.quote.decode(), bool(self.dialect.escape)
        if records.flags[number] != BAD_QUOTE:
            cells = records.row(number) if records.widths[number] <= MAX_COLUMNS else [text]
            seems_escaped = not has_escape and any(cell.endswith("\\") for cell in cells)
            return (
                f"expected {width} cell{'s' * (width != 1)} but found {records.widths[number]}: "
                f"{show(cells)}. Name every column, quote cells that hold the delimiter, pass "
                + keyword("delimiter")
                + ", or pass "
                + keyword("skip_rows")
                + " if a title stands above the header."
                + (" " + _ESCAPE_ADVICE if seems_escaped else "")
            )
        if not quote or quote not in text:
            return f"the file ends after the escape in {show(text)}; double it."
        seems_escaped = not has_escape and "\\" + quote in text
        return (
            f"a quote in {show(text)} is not closed where its cell ends. Close it, and write a "
            f"quote inside a quoted cell as {quote * 2}. "
            + (_ESCAPE_ADVICE if seems_escaped else _QUOTE_ADVICE + ".")
        )


def _text_of(block: bytes, records: Records, number: int) -> str:
    start, end = records.starts[number : number + 2]
    return block[start : min(end, start + 10_000)].decode(errors="replace").rstrip()


def csv_parser(text: TextFile, options: ReadOptions, usual: bytes) -> CsvParser:
    """Passes over all that comes before the data."""
    dialect, doubts_quotes = dialects.find_dialect(text, options, usual)
    faults, head = text.faults, dialects.head_lines(text)
    records = split(head, dialect, text.is_whole)
    if head and not records.filled_count() and not text.is_whole:
        records = split(head, dialect)
    header, count = headers.take_header(records, options, faults)
    parser = CsvParser(dialect, header, text.encoding, doubts_quotes)
    if count:
        line, size = faults.line + int(records.lines[count - 1]), int(records.starts[count])
        if records.flags[count - 1] == BAD_QUOTE:
            raise faults.error(line, parser._problem(head, records, replace(faults), count - 1))
        if not text.is_whole and head[:size] != text.head[:size]:
            raise faults.error(line, "the header is longer than 1 MiB, which is the limit.")
        names = head[records.starts[count - 1] : size]
        errors = "replace" if faults.errors == "replace" else "strict"
        decode(names, text.encoding, replace(faults, errors=errors, line=line))
        text.advance(size, int(records.lines[count]))
    text.end_last_line()
    return parser
