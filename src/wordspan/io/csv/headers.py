"""Finds the header among the first rows of a CSV file or a sheet.

A row is taken for a title or for a header only where nothing speaks against that. Otherwise a row
of data would be lost, so the user is asked.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordspan.core.errors import DataError, keyword, show
from wordspan.core.limits import MAX_COLUMNS
from wordspan.io.csv.records import BLANK, Records
from wordspan.io.faults import Faults
from wordspan.io.options import ReadOptions
from wordspan.io.schema.column_choice import matching_columns

SAMPLE_ROWS = 200

_TITLE_ROWS = 20
_SAMPLE_CELLS = 50_000
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
_SENTENCE = re.compile(r"(?:\S+ ){4}.*[.!]$|.{8}[。！]$|.{120}")

Cells = Sequence[str]


class Header(NamedTuple):
    names: list[str]
    wanted: list[int]  # the columns to build
    least_width: int  # a row may leave out the unnamed columns at the right


def sample_rows(records: Records) -> list[Cells]:
    """The first records as text. One with a bad quote, or with too many cells, has none."""
    count = max(int(records.first_cells.searchsorted(_SAMPLE_CELLS)), 3)
    widths = records.widths[: min(count, SAMPLE_ROWS)].tolist()
    return [records.row(n) if width <= MAX_COLUMNS else [] for n, width in enumerate(widths)]


def find_start(rows: Sequence[Cells], options: ReadOptions) -> tuple[int, int | None]:
    """The index of the table's first row and, if it is in doubt, of the one that may be meant."""
    filled = [index for index, cells in enumerate(rows) if _filled(cells) or not cells]
    if not filled or options.skip_rows is not None or not _has_header(options):
        return (filled or [len(rows)])[0], None
    width = Counter(_used_width(rows[index]) for index in filled[-50:][::-1]).most_common(1)[0][0]
    for position, index in enumerate(filled[: _TITLE_ROWS * (width > 1)]):
        if _used_width(header := rows[index]) >= width and not _is_comment(header):
            above, below = (
                [rows[n] for n in filled[:position]],
                [rows[n] for n in filled[position + 1 :]],
            )
            is_set_apart = bool(above) and filled[position - 1] < index - 1
            are_titles = all(_filled(row) == 1 or _is_comment(row) for row in above)
            if not above or not (are_titles or is_set_apart) or _names_wanted(above[0], options):
                break
            has_proof = (
                is_set_apart or all(map(_is_comment, above)) or _is_proven(header, below, options)
            )
            return (index, None) if has_proof else (filled[0], index)
    return filled[0], None


def take_header(
    records: Records, options: ReadOptions, faults: Faults, is_sheet: bool = False
) -> tuple[Header, int]:
    """The columns, and how many records come before the data. ``records`` is the file's head."""
    rows = sample_rows(records)
    start, meant = find_start(rows, options)
    if start == len(rows) or not _has_header(options):
        width = max(map(len, rows[start : None if is_sheet else start + 1]), default=0)
        names = list(options.column_names or _unique_names([""] * width))
        return Header(names, _wanted(names, options), len(names)), 0
    header, line = list(rows[start]), faults.line + int(records.lines[start])
    if records.widths[start] > MAX_COLUMNS:
        raise too_many_columns(faults.name)
    if meant is not None:
        raise faults.error(
            line,
            f"{show(header[0])} may be a title or the header. If it is a title, pass "
            + keyword("skip_rows", line + int(records.lines[meant] - records.lines[start]) - 1)
            + "; if not, "
            + keyword("skip_rows", line - 1)
            + ".",
        )
    below = [row for row in rows[start + 1 :] if _filled(row)]
    if options.header == "auto" and _looks_like_data(header, below, options):
        raise faults.error(
            line,
            f"the first row, {show(header)}, looks like data. If the table has no header, pass "
            + keyword("column_names", [...])
            + "; if that is its header, "
            + keyword("header", True)
            + ".",
        )
    # Spreadsheets save columns that were once touched, with no name and no cells.
    filled_width = _filled_width(records.after(start))
    least = max(1, _used_width(header))
    width = max(least, filled_width if is_sheet else min(filled_width, len(header)))
    names = list(options.column_names or _unique_names((header + [""] * width)[:width]))
    return Header(names, _wanted(names, options), min(least, len(names))), start + 1


def too_many_columns(name: str) -> DataError:
    return DataError(
        f"{name} has a row of more than {MAX_COLUMNS:,} cells, which is the limit. If it is no "
        "table, pass " + keyword("format", "text") + "."
    )


def _has_header(options: ReadOptions) -> bool:
    return not options.column_names if options.header == "auto" else bool(options.header)


def _filled_width(records: Records) -> int:
    """How many columns it takes to hold every cell that is not empty."""
    first, last = records.first_cells[0], records.first_cells[-1]
    columns = np.arange(first, last) - np.repeat(records.first_cells[:-1], records.widths)
    is_filled = np.diff(records.cells.offsets[first : last + 1]) > 0
    is_filled &= np.repeat(records.flags != BLANK, records.widths)
    return int(columns[is_filled].max(initial=-1)) + 1


def _unique_names(cells: Cells) -> list[str]:
    names: list[str] = []
    taken, seen = set(cells), set[str]()
    for number, cell in enumerate(cells, 1):
        name = cell
        if not cell.strip() or cell in seen:
            name = f"{cell if cell.strip() else 'column'}_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
        seen.add(cell)
        names.append(name)
    return names


def _wanted(names: list[str], options: ReadOptions) -> list[int]:
    """All columns if a name matches none, so that the error for it can list them."""
    matches = [matching_columns(name, names) for name in options.columns or ()]
    chosen = {name for found in matches for name in found} if matches and all(matches) else None
    return [index for index, name in enumerate(names) if chosen is None or name in chosen]


def _columns(header: Cells, below: list[Cells]) -> list[tuple[str, list[str]]]:
    """Each name with the cells under it. Files that were joined repeat their header."""
    rows = [row for row in below if len(row) >= _used_width(header) and row != header]
    return [
        (name, list(filter(str.strip, cells))) for name, *cells in zip(header, *rows, strict=False)
    ]


def _names_wanted(cells: Cells, options: ReadOptions) -> bool:
    return any(matching_columns(name, list(cells)) for name in options.wanted)


def _is_proven(header: Cells, below: list[Cells], options: ReadOptions) -> bool:
    """Whether the row has a wanted column's name, or a name above numbers."""
    columns = _columns(header, below)
    return _names_wanted(header, options) or any(
        name.strip() and not _is_number(name) and _are_numbers(cells) for name, cells in columns
    )


def _looks_like_data(header: Cells, below: list[Cells], options: ReadOptions) -> bool:
    if _is_proven(header, below, options):
        return False
    columns = _columns(header, below)
    return any(
        (_is_number(name) and _are_numbers(cells))
        or (name in cells and len(columns) > 1)
        or _SENTENCE.match(name)
        for name, cells in columns
    )


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def _are_numbers(cells: Cells) -> bool:
    return bool(cells) and all(map(_is_number, cells))


def _is_comment(cells: Cells) -> bool:
    return bool(cells) and cells[0].startswith("# ") and not cells[0].startswith("# of ")


def _filled(cells: Cells) -> int:
    return sum(1 for cell in cells if cell.strip())


def _used_width(cells: Cells) -> int:
    return next((n + 1 for n in reversed(range(len(cells))) if cells[n].strip()), 0)
