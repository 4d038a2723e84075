"""Reads one sheet of an xlsx workbook, with every cell as text."""

import datetime
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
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
    warn,
)
from wordspan.files.delimited.cell_rows import LATE_COLUMN, Record, RowBuilder, take_header
from wordspan.files.delimited.headers import SAMPLE_ROWS, is_blank
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.row_batches import Rows
from wordspan.files.schema.column_choice import listed, matching_columns

# XML cannot hold most control characters, so Excel writes CR as _x000D_.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# Excel's built-in East Asian and Thai formats of dates and times, which openpyxl takes for numbers.
_LOCAL_DATE_FORMATS = frozenset([*range(27, 37), *range(50, 59), *range(71, 82)])
_LOCAL_DATES = "dates in East Asian formats are now read as dates"


def read_sheet(file: BinaryIO, options: ReadOptions, faults: Faults) -> Iterator[Rows]:
    try:
        with ExitStack() as stack:
            book = stack.enter_context(closing(_open(file, results=False)))
            declared = {sheet.title: _declared_columns(sheet) for sheet in book.worksheets}
            sheet = _choose(book, options.sheet, faults.name)

            def open_results() -> Iterator[tuple[int, Any]]:
                results = stack.enter_context(closing(_open(file, results=True)))
                return _numbered(results[sheet.title])

            records = _cells(sheet, open_results, options.skip_rows or 0, faults)
            yield from _read_cells(records, sheet, declared[sheet.title], options, faults)
    except (WordspanError, Warning, ImportError, MemoryError):
        raise
    except Exception as error:  # the zip and XML layers raise many classes
        raise DataError(
            f"{faults.name} cannot be read as an xlsx workbook ({error}); "
            "save it again as .xlsx without a password, or pass the right "
            + keyword("format")
            + "."
        ) from error


def _read_cells(
    records: Iterator[Record],
    sheet: Any,
    declared: range | None,
    options: ReadOptions,
    faults: Faults,
) -> Iterator[Rows]:
    sample = list(islice(records, SAMPLE_ROWS))
    filled = sampled = _filled_columns(cells for _, cells, blank in sample if not blank)
    if len(sample) == SAMPLE_ROWS and declared != sampled and not options.column_names:
        # An unnamed column may fill further down, which only one more pass can tell.
        rows = (row for number, row in _numbered(sheet) if number >= sample[0][0])
        texts = ([_text(cell).strip() for cell in row] for row in rows)
        filled = _filled_columns(chain(texts, (cells for _, cells, blank in sample if not blank)))
    if filled.start < sampled.start and faults.errors == "skip":
        faults.corrections.append(LATE_COLUMN)
    records = _without_margin(chain(sample, records), filled.start, faults)
    layout, first = take_header(
        list(islice(records, SAMPLE_ROWS)),
        options,
        faults,
        lambda _: len(filled) if filled.stop > sampled.stop else 0,
    )
    builder = RowBuilder(layout, faults)
    yield from builder.build(chain(first, records))
    yield builder.finish()


def _filled_columns(rows: Iterable[list[str]]) -> range:
    filled = {index for cells in rows for index, cell in enumerate(cells) if cell}
    return range(min(filled, default=0), max(filled, default=-1) + 1)


def _declared_columns(sheet: Any) -> range | None:
    return range(sheet.min_column - 1, sheet.max_column) if sheet.max_column else None


def _without_margin(records: Iterator[Record], margin: int, faults: Faults) -> Iterator[Record]:
    """Drop the empty columns to the left of a table that does not start in column A."""
    for number, cells, blank in records:
        if is_blank(cells[:margin]):
            yield number, cells[margin:], blank
        else:
            faults.reject(number, f"{show(cells[:margin])} is left of the table; name its column.")


def _open(file: BinaryIO, results: bool) -> Any:
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which go unused
        return openpyxl.load_workbook(file, read_only=True, data_only=results)


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs record too small a range, which would hide cells
    return enumerate(sheet.iter_rows(), 1)


def _choose(book: Any, wanted: str | int | None, name: str) -> Any:
    titles = [sheet.title for sheet in book.worksheets]
    if wanted is None:
        filled = [
            sheet
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
            and any(cell.value is not None for _, row in _numbered(sheet) for cell in row)
        ]
        if len(filled) > 1:
            others = listed([sheet.title for sheet in filled[1:]])
            warn(
                f"{name}: read the sheet {filled[0].title!r}, not {others}; "
                + keyword("sheet")
                + " chooses."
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
) -> Iterator[Record]:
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
                continue
        if _LOCAL_DATES not in faults.corrections and any(map(_local_date, row)):
            faults.corrections.append(_LOCAL_DATES)
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells, is_blank(cells)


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
