"""Settles from its head how a CSV or TSV file marks its cells."""

import re

import numpy as np

from wordspan.core.errors import OptionError, keyword, option
from wordspan.io.csv import headers
from wordspan.io.csv.records import BAD_QUOTE, BLANK, Dialect, Records, split
from wordspan.io.decoding import HEAD_BYTES, TextFile
from wordspan.io.options import ReadOptions

_DELIMITERS = (b",", b"\t", b";", b"|")
_EXCEL_DECLARATION = re.compile(rb'"?sep=([^"\r\n])"?[,;\t]*(?:\r*\n|\r)')
# The quote stands first so that the search can skip to it. Excel quotes a comma in a TSV too.
_NEEDLESS_QUOTES = re.compile(rb'"(?<![^\t\r\n]")(?! *"|\xef\xbb\xbf)[^"\t\r\n,]++"(?![^\t\r\n])')
_QUOTED = re.compile(rb'"[^"]*"')


def head_lines(text: TextFile, most: int | None = None) -> bytes:
    """The whole lines of the head. A first line that is longer than it is cut short."""
    head = text.head[:HEAD_BYTES]
    if most and len(lines := head.split(text.newline, most)) > most:
        return head[: len(head) - len(lines[-1])]
    end = len(head) if text.is_whole else head.rfind(text.newline) + 1 or len(head)
    return head[:end].removesuffix(text.newline) + text.newline if head else b""


def find_dialect(text: TextFile, options: ReadOptions, usual: bytes) -> tuple[Dialect, bool]:
    """Also tells whether it is a TSV whose head does not show if its quotes enclose cells.

    ``usual`` is the delimiter that the format's name promises.
    """
    stated = (options.delimiter or "").encode()
    if declared := _EXCEL_DECLARATION.match(text.head):
        stated = stated or declared[1]
        text.advance(declared.end(), 1)
    quote = ('"' if options.quote == "auto" else options.quote or "").encode()
    escape = (options.escape or "").encode().replace(quote, b"")  # doubled quotes are always read
    if b"\r" in text.head and b'"' in text.head:  # a cell may hold an LF where rows end in CR
        text.newline = text.newline_of(_outside_quotes(text.head[:HEAD_BYTES]))
    dialect = Dialect(stated or usual, quote, escape, text.newline)
    if dialect.delimiter in (quote, escape):
        raise OptionError(
            f"{text.faults.name}: "
            + option("quote" if dialect.delimiter == quote else "escape")
            + f" is {dialect.delimiter.decode()!r}, which separates the cells; pass another, or "
            + keyword("delimiter")
            + "."
        )
    sample = head_lines(text, headers.SAMPLE_ROWS)
    if not stated:
        dialect = dialect._replace(delimiter=_find_delimiter(sample, dialect, options))
    if dialect.delimiter != b"\t" or options.quote != "auto":
        return dialect._replace(is_spaced=_is_spaced(sample, dialect)), False
    return _find_quoting(head_lines(text), dialect, text.is_whole, options)


def _outside_quotes(head: bytes) -> bytes:
    """A stray quote makes this a guess, so only CR with no LF at all in it counts for anything."""
    outside = b"".join(head.split(b'"')[::2])
    return outside if b"\r" in outside else head


def _find_delimiter(sample: bytes, usual: Dialect, options: ReadOptions) -> bytes:
    """The delimiter that splits the header, and most rows into as many cells."""
    tabs = {line.count(b"\t") for line in sample.split(usual.newline) if line.strip()}
    if usual.delimiter == b"\t" and len(tabs) == 1 and tabs != {0}:
        return b"\t"  # whatever its quotes would join
    scores: dict[bytes, tuple[float, bool, int]] = {}
    for delimiter in _DELIMITERS:
        if delimiter in sample and delimiter not in (usual.quote, usual.escape):
            dialect, is_usual = usual._replace(delimiter=delimiter), delimiter == usual.delimiter
            records = split(sample, dialect, False)
            if delimiter == b"\t" and (records.flags == BAD_QUOTE).any():
                records = split(sample, dialect._replace(quote=b""))
            widths = _table_widths(records, options)
            if widths and (width := len(options.column_names or ()) or widths[0]) > 1:
                # A few bad rows must not hand the file to another delimiter.
                scores[delimiter] = (round(widths.count(width) / len(widths), 1), is_usual, width)
    return max(scores, key=scores.__getitem__, default=usual.delimiter)


def _table_widths(records: Records, options: ReadOptions) -> list[int]:
    """How many cells each record has, from the header on, and without the blank ones."""
    table = records.after(headers.find_start(headers.sample_rows(records), options)[0])
    widths: list[int] = table.widths[table.flags != BLANK].tolist()
    return widths


def _find_quoting(
    head: bytes, quoted: Dialect, is_whole: bool, options: ReadOptions
) -> tuple[Dialect, bool]:
    """Many TSV files never quote, so a cell may well be: "No," she said."""
    bare = quoted._replace(quote=b"")
    if b'"' not in head:
        return quoted, True
    bare_fits, quoted_fits = (
        len(set(widths := _table_widths(split(head, dialect, is_whole), options))) <= 1
        and 0 not in widths
        for dialect in (bare, quoted)
    )
    if bare_fits and not quoted_fits:
        return bare, False
    # A writer that quotes the first name quotes others needlessly too.
    return quoted, bare_fits and not head.startswith(b'"')


def first_ambiguous(block: bytes, records: Records, width: int, newline: bytes) -> int | None:
    """The first record of a TSV that is as likely to be from a file that never quotes.

    That is one whose every line has the header's number of cells, and whose quotes either join
    lines, or enclose what no program would quote.
    """
    found = []
    if needless := _NEEDLESS_QUOTES.search(block):
        found.append(int(records.starts.searchsorted(needless.start(), "right")) - 1)
    for number in np.flatnonzero(np.diff(records.lines) > 1).tolist():
        lines = block[records.starts[number] : records.starts[number + 1]].split(newline)
        if all(line.count(b"\t") == width - 1 for line in lines if line.strip()):
            found.append(number)
            break
    return min((number for number in found if number >= 0), default=None)


def _is_spaced(sample: bytes, dialect: Dialect) -> bool:
    """Whether a space follows every delimiter, as in a table typed by hand."""
    delimiter = dialect.delimiter
    if delimiter not in (b",", b";") or b" " in (dialect.quote, dialect.escape):
        return False
    # A space inside quotes is data, so only the raw lines can tell.
    lines = sample.replace(dialect.quote or b'"', b'"').split(dialect.newline)[:20]
    cut = [_QUOTED.sub(b'""', line) for line in lines if line.strip()]
    tight = re.compile(delimiter + b'[^ "\r]')
    whole = [line for line in cut if delimiter in line and line.count(b'"') % 2 == 0]
    return len(whole) > 1 and delimiter + b" " in cut[0] and not any(map(tight.search, whole))
