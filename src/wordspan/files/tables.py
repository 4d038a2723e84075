"""Builds batches from rows of text cells, for CSV files and sheets alike."""

from collections.abc import Iterator
from itertools import chain, islice

import pyarrow as pa

from wordspan.core.errors import keyword, show, warn
from wordspan.files import headers, streams
from wordspan.files.decoding import SURROGATE
from wordspan.files.notices import Faults, Tally
from wordspan.files.options import ReadOptions
from wordspan.files.rows import Rows

# Where the row starts, its cells, and whether it is blank. A quoted empty cell is not.
Record = tuple[int, list[str], bool]


def read_table(
    records: Iterator[Record],
    options: ReadOptions,
    faults: Faults,
    *,
    delimiter_known: bool = True,
    is_sheet: bool = False,
) -> Iterator[Rows]:
    sample = list(islice(records, headers.SAMPLE_ROWS))
    if options.column_names:
        names = list(options.column_names)
    else:
        names, sample = _take_header(sample, options, faults, delimiter_known, is_sheet)
    rows: list[list[str]] = []
    places: list[int] = []
    size = 0
    for place, cells in _fitted(chain(sample, records), len(names), faults, is_sheet):
        rows.append(cells)
        places.append(place)
        size += sum(map(len, cells)) + 8 * len(cells)
        if size >= streams.BATCH_BYTES:
            yield Rows(_batch(rows, names), places)
            rows, places, size = [], [], 0
    yield Rows(_batch(rows, names), places)


def _take_header(
    sample: list[Record],
    options: ReadOptions,
    faults: Faults,
    delimiter_known: bool,
    is_sheet: bool,
) -> tuple[list[str], list[Record]]:
    rows = [cells for _, cells, _ in sample]
    filled = [index for index, (_, _, blank) in enumerate(sample) if not blank]
    if not filled:
        return [], []
    start = filled[0]
    if options.skip_rows is None and not headers.is_blank(rows[start]):
        start = headers.find_header(rows, delimiter_known)
    place, header, _ = sample[start]
    if start > filled[0]:
        warn(
            f"{faults.name}: took {faults.skipped.unit} {place} for the header and skipped the "
            f"title {show(rows[filled[0]][0])} above it. Pass "
            + keyword("skip_rows", place - 1)
            + " to confirm that, or "
            + keyword("skip_rows", 0)
            + " if there is no title."
        )
    if any(map(SURROGATE.search, header)):
        fix = keyword("encoding") + " or " + keyword("errors", "replace")
        raise faults.error(place, "the header has bad bytes; pass " + fix + ".")
    below = rows[start + 1 :]
    if is_sheet:
        header = header + [""] * (max(map(len, below), default=0) - len(header))
    # Spreadsheets save columns that were once touched, with no name and no cells.
    width = len(header)
    while width > 1 and all(headers.is_blank(row[width - 1 : width]) for row in [header, *below]):
        width -= 1
    if options.skip_rows is None:
        headers.question_header(header[:width], faults.name)
    return headers.header_names(header[:width], faults.name), sample[start + 1 :]


def _fitted(
    records: Iterator[Record], width: int, faults: Faults, is_sheet: bool
) -> Iterator[tuple[int, list[str]]]:
    """The rows of data, each of ``width`` cells."""
    emptied = Tally(faults.skipped.unit)
    gap: list[int] = []
    for place, cells, blank in records:
        if blank and width != 1:
            if len(cells) > 1 and not is_sheet:
                emptied.add(place)
            continue
        if blank and not any(cells):
            gap.append(place)  # with one column this is an empty cell, if more rows follow
            continue
        if gap:
            yield from ((empty, [""]) for empty in gap)
            gap = []
        if len(cells) != width:
            if is_sheet:
                cells = cells + [""] * (width - len(cells))
            if len(cells) < width or any(cells[width:]):
                faults.reject(place, _ragged(cells, width, is_sheet))
                continue
            cells = cells[:width]
        if faults.errors == "skip" and any(map(SURROGATE.search, cells)):
            faults.skipped.add(place)
            continue
        yield place, cells
    emptied.report(faults.name, "left out", "blank row")


def _ragged(cells: list[str], width: int, is_sheet: bool) -> str:
    fix = (
        "Name every column"
        if is_sheet
        else "Quote cells that hold the delimiter, pass " + keyword("delimiter")
    )
    return (
        f"expected {width} cell{'s' * (width != 1)} but found {len(cells)}: {show(cells)}. "
        + fix
        + ", or pass "
        + keyword("skip_rows")
        + " if a title stands above the header."
    )


def _batch(rows: list[list[str]], names: list[str]) -> pa.RecordBatch:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.RecordBatch.from_arrays([pa.array(cells, pa.string()) for cells in columns], names)
