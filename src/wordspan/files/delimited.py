"""Reads CSV and TSV.

The standard library parses, not pyarrow: it knows the line of each row, and it refuses an
unclosed quote, which pyarrow lets swallow the rows below.
"""

import importlib.util
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from typing import Any

from wordspan.core.errors import keyword, show, warn
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.files import headers
from wordspan.files.decoding import Decoder
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.rows import Rows
from wordspan.files.tables import Record, read_table

DELIMITERS = ",\t;|"

_EXCEL_DECLARATION = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]*')
_SAMPLE_CHARACTERS = 2**20


def read_delimited(decoder: Decoder, options: ReadOptions, usual: str) -> Iterator[Rows]:
    """``usual`` is the delimiter that the format's name promises."""
    skipped = options.skip_rows or 0
    lines: Iterator[str] = islice(decoder.lines(), skipped, None)
    sample = _sample(lines)
    delimiter = options.delimiter
    if sample and (declared := _EXCEL_DECLARATION.fullmatch(sample[0])):
        delimiter = delimiter or declared[1]
        sample, skipped = sample[1:], skipped + 1
    known = delimiter is not None
    delimiter = delimiter or _find_delimiter(sample, usual, options, decoder.faults.name)
    records = _records(
        chain(sample, lines),
        skipped + 1,
        delimiter,
        decoder.faults,
        spaced=_is_spaced(sample, delimiter, decoder.faults.name),
        quoted=not _has_bare_quotes(sample, delimiter),
    )
    return read_table(records, options, decoder.faults, delimiter_known=known or delimiter == usual)


@cache
def _csv() -> Any:
    """A private instance of the parser, because its limit on a cell's size is module state."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_ROW_BYTES // 4)  # characters, of up to four bytes
    return module


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    size = 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= headers.SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(sample) > 20):
            break
    return sample


def _parse_sample(sample: list[str], delimiter: str) -> list[list[str]]:
    return list(_csv().reader(sample, delimiter=delimiter))


def _find_delimiter(sample: list[str], usual: str, options: ReadOptions, name: str) -> str:
    """The delimiter that splits the header, and most rows into as many cells."""
    scores: dict[str, tuple[float, bool, int]] = {}
    splits_every_row = None
    for delimiter in DELIMITERS:
        rows = _parse_sample(sample, delimiter)
        if options.skip_rows is None and not options.column_names:
            rows = rows[headers.find_header(rows, delimiter == usual) :]
        widths = [len(row) for row in rows if not headers.is_blank(row)]
        if not widths:
            continue
        width = len(options.column_names) if options.column_names else widths[0]
        share = widths.count(width) / len(widths)
        if width > 1:
            # A few bad rows must not hand the file to another delimiter.
            scores[delimiter] = (round(share, 1), delimiter == usual, width)
        elif len(widths) > 3 and len(set(widths[1:])) == 1 and widths[1] > 1:
            splits_every_row = delimiter
    if scores:
        return max(scores, key=scores.__getitem__)
    if splits_every_row not in (None, usual) and options.skip_rows is None:
        warn(
            f"{name}: read as one column, though every row holds {splits_every_row!r}. If the "
            "first line is a title, pass "
            + keyword("skip_rows", 1)
            + "; "
            + keyword("skip_rows", 0)
            + " confirms one column."
        )
    return usual


def _is_spaced(sample: list[str], delimiter: str, name: str) -> bool:
    """Whether a space follows every delimiter, as in a table typed by hand."""
    if delimiter not in ",;":
        return False
    # A space inside quotes is data, so only the raw lines can tell.
    lines = [re.sub(r'"[^"]*"', '""', line) for line in sample[:20] if line.strip()]
    lines = [line for line in lines if delimiter in line and line.count('"') % 2 == 0]
    tight = re.compile(f'{delimiter}[^ "\r\n]')
    spaced = (
        len(lines) > 1
        and f"{delimiter} " in sample[0]
        and f"{delimiter} " in lines[0]
        and not any(map(tight.search, lines))
    )
    if spaced:
        warn(f"{name}: a space follows every {delimiter!r}; it is not read as part of the cell.")
    return spaced


def _has_bare_quotes(sample: list[str], delimiter: str) -> bool:
    """Many TSV files never quote, so a cell may well be: "No," she said."""
    if delimiter != "\t" or len({line.count("\t") for line in sample if line.strip()}) != 1:
        return False
    # The added quote closes a cell that the end of the sample cuts.
    for ending in ([], ['"']) if len(sample) > 20 else ([],):
        with suppress(_csv().Error):
            list(_csv().reader([*sample, *ending], delimiter="\t", strict=True))
            return False
    return True


def _records(
    lines: Iterable[str], line: int, delimiter: str, faults: Faults, *, spaced: bool, quoted: bool
) -> Iterator[Record]:
    csv = _csv()
    lines = iter(lines)
    taken: list[str] = []  # the lines of the current row
    again: deque[str] = deque()  # lines that a bad quote had swallowed
    width = 0

    def feed() -> Iterator[str]:
        while again:
            taken.append(again.popleft())
            yield taken[-1]
        for text in lines:
            taken.append(text)
            yield text

    while True:
        quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=spaced, quoting=quoting
            ):
                blank = not (cells and cells[0].strip()) and headers.is_blank(cells)
                yield line, cells, blank and '"' not in taken[0]
                width = len(cells) or width
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            first, *swallowed = taken
            taken.clear()
            again.extendleft(reversed(swallowed))
            if "field limit" in str(error):
                faults.reject(line, "a cell is too large, or its quote is never closed.")
            elif delimiter == "\t" and first.count("\t") + 1 == width:
                warn(f"{faults.name}: from line {line} on, quotes are read as ordinary text.")
                quoted = False
                again.appendleft(first)
                continue
            else:
                faults.reject(
                    line,
                    f"a quote in {show(first.rstrip())} is not closed where its cell ends. "
                    'Close it, and write a quote inside a quoted cell as "".',
                )
            line += 1
