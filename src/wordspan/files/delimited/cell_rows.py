"""Builds batches from rows of text cells, for CSV files and sheets alike."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from wordspan.core.errors import keyword, show, warn
from wordspan.files.delimited import headers
from wordspan.files.notices import Faults, Tally
from wordspan.files.options import ReadOptions
from wordspan.files.plain_text.cursor import as_bytes
from wordspan.files.plain_text.text_decoding import SURROGATE, Decoder
from wordspan.files.row_batches import Rows
from wordspan.files.schema import string_arrays
from wordspan.files.schema.column_choice import matching_columns
from wordspan.files.storage import streams

# Where the row starts, its cells, and whether it is blank. A quoted empty cell is not.
Record = tuple[int, list[str], bool]

ESCAPE_ADVICE = "If a backslash escapes the next character, pass " + keyword("escape", "\\") + "."
LATE_COLUMN = "rows that fill an unnamed column are no longer skipped"


class Layout(NamedTuple):
    names: list[str]
    wanted: list[int]  # the columns to build
    header_width: int  # with the unnamed, empty columns at the right
    least_width: int  # a row may leave out the unnamed columns that fill late

    @property
    def wanted_names(self) -> list[str]:
        return [self.names[index] for index in self.wanted]


def take_header(
    sample: list[Record],
    options: ReadOptions,
    faults: Faults,
    later_width: Callable[[int], int],
    decoder: Decoder | None = None,
    *,
    delimiter_known: bool = True,
) -> tuple[Layout, list[Record]]:
    """The columns, and the rows of data in the sample. A sheet has no ``decoder``.

    Given the header's width, ``later_width`` says how many columns the rows after the sample fill.
    """
    if options.column_names:
        names = list(options.column_names)
        return Layout(names, _wanted(names, options), len(names), len(names)), sample
    if all(blank for _, _, blank in sample):
        return Layout([], [], 0, 0), []
    start = _find_header(sample, options, faults, delimiter_known)
    place, header, _ = sample[start]
    if decoder and any(map(SURROGATE.search, header)):
        if faults.errors == "skip":
            fix = keyword("encoding") + " or " + keyword("errors", "replace")
            raise faults.error(place, "the header has bad bytes; pass " + fix + ".")
        header = _without_bad_bytes(header, range(len(header)), place, decoder)
    below = [cells for _, cells, _ in sample[start + 1 :]]
    # Spreadsheets save columns that were once touched, with no name and no cells.
    rows = [cells[: len(header)] for cells in below] if decoder else below
    width = least_width = max(1, *map(headers.used_width, [header, *rows]))
    if width < len(header) or not decoder:
        width = max(width, later_width(len(header)))
    if width > least_width and faults.errors == "skip":
        faults.corrections.append(LATE_COLUMN)
    header = header + [""] * (width - len(header))
    if options.skip_rows is None:
        headers.question_header(header[:width], faults.name)
    names = headers.header_names(header[:width], faults.name)
    return Layout(names, _wanted(names, options), len(header), least_width), sample[start + 1 :]


def _find_header(
    sample: list[Record], options: ReadOptions, faults: Faults, delimiter_known: bool
) -> int:
    rows = [cells for _, cells, _ in sample]
    start = first = next(index for index, (_, _, blank) in enumerate(sample) if not blank)
    if options.skip_rows is None and not headers.is_blank(rows[first]):
        start = headers.find_header(rows, delimiter_known)
    if start > first:
        place = sample[start][0]
        warn(
            f"{faults.name}: took {faults.skipped.unit} {place} for the header and skipped the "
            f"title {show(rows[first][0])} above it. Pass "
            + keyword("skip_rows", place - 1)
            + " to confirm that, or "
            + keyword("skip_rows", 0)
            + " if there is no title."
        )
    return start


def _wanted(names: list[str], options: ReadOptions) -> list[int]:
    """All columns if a name matches none, so that the error for it can list them."""
    matches = [matching_columns(name, names) for name in options.columns or ()]
    chosen = {name for found in matches for name in found} if matches and all(matches) else None
    return [index for index, name in enumerate(names) if chosen is None or name in chosen]


def _without_bad_bytes(
    cells: list[str], wanted: Iterable[int], place: int, decoder: Decoder
) -> list[str]:
    """Raises, or counts the lines, as ``errors`` says; but only for bytes in the wanted cells."""
    mended = [as_bytes(cell).decode(errors="replace") for cell in cells]
    judged = list(mended)
    for index in wanted:
        judged[index] = cells[index]
    decoder.decode(as_bytes(",".join(judged)), place)
    return mended


class RowBuilder:
    """Fits records to the header, and gathers them into batches. A sheet has no ``decoder``."""

    def __init__(self, layout: Layout, faults: Faults, decoder: Decoder | None = None) -> None:
        self.layout = layout
        self._faults = faults
        self._decoder = decoder
        self._emptied = Tally(faults.skipped.unit)
        self._gap: list[int] = []  # with one column these are empty cells, if more rows follow

    @property
    def has_gap(self) -> bool:
        return bool(self._gap)

    def build(self, records: Iterable[Record]) -> Iterator[Rows]:
        rows: list[list[str]] = []
        places: list[int] = []
        size = 0
        for place, cells in self._fitted(records):
            rows.append(cells)
            places.append(place)
            size += sum(map(len, cells)) + 8 * len(cells)
            if size >= streams.BATCH_BYTES:
                yield Rows(self._batch(rows), places)
                rows, places, size = [], [], 0
        if rows:
            yield Rows(self._batch(rows), places)

    def finish(self) -> Rows:
        """An empty batch, which gives a table without rows its columns."""
        self._emptied.report(self._faults.name, "left out", "blank row")
        return Rows(self._batch([]), [])

    def _fitted(self, records: Iterable[Record]) -> Iterator[tuple[int, list[str]]]:
        faults, decoder, width = self._faults, self._decoder, len(self.layout.names)
        for place, cells, blank in records:
            if blank and width != 1:
                if len(cells) > 1 and decoder:
                    self._emptied.add(place)
                continue
            if blank and not any(cells):
                self._gap.append(place)
                continue
            if self._gap:
                yield from ((empty, [""]) for empty in self._gap)
                self._gap = []
            too_short = decoder is not None and len(cells) < self.layout.least_width
            is_ragged = too_short or any(cells[width:])
            if not is_ragged and len(cells) != width:
                cells = cells[:width] + [""] * (width - len(cells))
            if decoder and _has_bad_bytes(cells):
                # A wrong encoding can make a row ragged, and is then the better thing to name.
                wanted = range(len(cells)) if is_ragged else self.layout.wanted
                if faults.errors != "skip":
                    cells = _without_bad_bytes(cells, wanted, place, decoder)
                elif _has_bad_bytes(cells[index] for index in wanted):
                    faults.skipped.add(place)
                    continue
            if is_ragged:
                faults.reject(place, _ragged(cells, width, is_sheet=decoder is None))
            else:
                yield place, cells

    def _batch(self, rows: list[list[str]]) -> pa.RecordBatch:
        columns = [
            string_arrays.from_cells([cells[index].encode() for cells in rows])
            for index in self.layout.wanted
        ]
        return pa.RecordBatch.from_arrays(columns, self.layout.wanted_names)


def _has_bad_bytes(cells: Iterable[str]) -> bool:
    try:
        "".join(cells).encode()  # many times faster than a search for surrogates
    except UnicodeEncodeError:
        return True
    return False


def _ragged(cells: list[str], width: int, is_sheet: bool) -> str:
    fix = (
        "Name every column"
        if is_sheet
        else "Quote cells that hold the delimiter, pass " + keyword("delimiter")
    )
    problem = (
        f"expected {width} cell{'s' * (width != 1)} but found {len(cells)}: {show(cells)}. "
        + fix
        + ", or pass "
        + keyword("skip_rows")
        + " if a title stands above the header."
    )
    if not is_sheet and any(cell.endswith("\\") for cell in cells):
        return problem + " " + ESCAPE_ADVICE
    return problem
