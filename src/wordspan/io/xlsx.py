"""Reads one sheet of an xlsx workbook, with every cell as text."""

import datetime
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import Any, BinaryIO

from wordspan.core.errors import (
    DataError,
    OptionError,
    WordspanError,
    did_you_mean,
    keyword,
    show,
)
from wordspan.core.limits import MAX_SHEET_ROWS
from wordspan.io.csv.headers import take_header
from wordspan.io.csv.records import BLANK, Records, gathered
from wordspan.io.csv.tables import as_rows
from wordspan.io.decoding import HEAD_BYTES
from wordspan.io.faults import Faults, Rows
from wordspan.io.options import ReadOptions
from wordspan.io.schema.column_choice import listed, matching_columns

# XML cannot hold most control characters, so Excel writes CR as _x000D_.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# Excel's built-in East Asian and Thai formats of dates and times, which openpyxl takes for numbers.
_LOCAL_DATE_FORMATS = frozenset([*range(27, 37), *range(50, 59), *range(71, 82)])
_HEADER_ROWS = 25  # in which a wanted column's name is looked for


def read_sheet(file: BinaryIO, options: ReadOptions, faults: Faults) -> Iterator[Rows]:
    try:
        with ExitStack() as stack:
            book = stack.enter_context(closing(_open(file, results=False)))
            sheet = _choose(book, options, faults.name)

            def open_results() -> Iterator[tuple[int, Any]]:
                results = stack.enter_context(closing(_open(file, results=True)))
                return _numbered(results[sheet.title])

            faults.line += (skip := options.skip_rows or 0)
            yield from _read_cells(_cells(sheet, open_results, skip, faults), options, faults)
    except (WordspanError, Warning, ImportError, MemoryError):
        raise
    except Exception as error:  # the zip and XML layers raise many classes
        raise DataError(
            f"{faults.name} cannot be read as an xlsx workbook ({error}); "
            "save it again as .xlsx without a password, or pass the right "
            + keyword("format")
            + "."
        ) from error


def _read_cells(rows: Iterator[list[str]], options: ReadOptions, faults: Faults) -> Iterator[Rows]:
    groups = _in_groups(rows)
    head = next(groups)
    # A table need not start in column A.
    margin = min((next(n for n, cell in enumerate(row) if cell) for row in head if row), default=0)

    def records_of(group: list[list[str]]) -> Records:
        # A cell in the margin goes past the last column, where it makes its row a bad one.
        cut = (
            row[margin:] + [""] * width + row[:margin] if any(row[:margin]) else row[margin:]
            for row in group
        )
        return gathered(
            (0, 1, BLANK * (not "".join(row).strip()), [*map(str.encode, row or [""])])
            for row in cut
        )

    width = 0
    header, count = take_header(records_of(head), options, faults, is_sheet=True)
    header, width = header._replace(least_width=0), len(header.names)
    faults.line += count
    for group in chain([head[count:]], groups):
        problem = "a cell lies outside the table's columns. Name its column in the header."
        yield as_rows(records_of(group), header, faults, lambda _: problem)  # noqa: B023


def _in_groups(rows: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    """Only the last group may end in a blank row."""
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(map(len, row)) + 8 * len(row)
        if size >= HEAD_BYTES and "".join(row).strip():
            yield group
            group, size = [], 0
    yield group


def _open(file: BinaryIO, results: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which go unused
        return openpyxl.load_workbook(file, read_only=True, data_only=results)


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs record too small a range, which would hide cells
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_SHEET_ROWS:
            raise ValueError(f"it has a row past Excel's limit of {MAX_SHEET_ROWS:,}")
        yield number, row


def _has_column(sheet: Any, name: str) -> bool:
    rows = islice(_numbered(sheet), _HEADER_ROWS)
    return bool(matching_columns(name, [_text(cell) for _, row in rows for cell in row]))


def _choose(book: Any, options: ReadOptions, name: str) -> Any:
    titles, wanted = [sheet.title for sheet in book.worksheets], options.sheet
    if wanted is None:
        filled = [
            sheet
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
            and any(cell.value is not None for _, row in _numbered(sheet) for cell in row)
        ]
        if len(filled) > 1 and options.wanted:
            filled = [s for s in filled if all(_has_column(s, n) for n in options.wanted)] or filled
        if len(filled) > 1:
            raise OptionError(
                f"{name} has cells on the sheets {listed([sheet.title for sheet in filled])}; "
                "choose one with " + keyword("sheet") + "."
            )
        return (filled or book.worksheets)[0]
    if isinstance(wanted, int) and wanted < len(titles):
        return book.worksheets[wanted]
    if isinstance(wanted, str) and (matches := matching_columns(wanted, titles)):
        return book[matches[0]]
    hint = did_you_mean(str(wanted), titles)
    raise OptionError(f"{name} has no sheet {show(wanted)}; it has {listed(titles)}.{hint}")


def _cells(
    sheet: Any, open_results: Callable[[], Iterator[tuple[int, Any]]], skip: int, faults: Faults
) -> Iterator[list[str]]:
    """Formulas and their results come from two passes; the second starts only if needed."""
    results = None
    for number, row in _numbered(sheet):
        if number <= skip:
            continue
        formulas = [index for index, cell in enumerate(row) if cell.data_type == "f"]
        if formulas:
            results = results or open_results()
            row = next(computed for place, computed in results if place == number)
            if any(row[index].value is None and row[index].data_type == "n" for index in formulas):
                faults.reject(number, "a formula has no saved result; save the file in Excel.")
                row = ()
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _local_date(cell: Any) -> datetime.datetime | datetime.time | None:
    if type(cell.value) not in (int, float) or cell.style_array.numFmtId not in _LOCAL_DATE_FORMATS:
        return None
    from openpyxl.utils.datetime import from_excel

    try:
        moment: datetime.datetime | datetime.time = from_excel(cell.value, cell.parent.parent.epoch)
    except (OverflowError, ValueError):  # no date has this number
        return None
    return moment if cell.value >= 0 else None


def _text(cell: Any) -> str:
    value = _local_date(cell) or cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # a code that is shown as 007
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return str(value)
