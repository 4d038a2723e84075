"""Finds the header among the first rows of a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence

from wordspan.core.errors import keyword, show, warn

SAMPLE_ROWS = 200

_TITLE_ROWS = 20
_LONGEST_NAME = 64
_NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*")

Cells = Sequence[str]


def is_blank(cells: Cells) -> bool:
    return not any(map(str.strip, cells))


def find_header(rows: Sequence[Cells], delimiter_known: bool = True) -> int:
    """The index of the header: the first row that is not blank, unless that is a title.

    A title is accepted only on evidence, since a one-column table also starts with one cell.
    """
    filled = [index for index, cells in enumerate(rows) if not is_blank(cells)]
    if not filled:
        return len(rows)
    first = filled[0]
    width = Counter(used_width(rows[index]) for index in filled[-50:][::-1]).most_common(1)[0][0]
    if width < 2:
        return first
    for position, index in enumerate(filled[:_TITLE_ROWS]):
        if used_width(rows[index]) >= width and not _is_comment(rows[index]):
            above = [rows[row] for row in filled[:position]]
            below = [rows[row] for row in filled[position + 1 :]]
            set_apart = bool(above) and filled[position - 1] < index - 1
            if above and _is_title(above, rows[index], below, set_apart, delimiter_known):
                return index
            break
    return first


def header_names(cells: Cells, file_name: str) -> list[str]:
    """Give every column a name of its own."""
    names: list[str] = []
    taken = set(cells)
    seen: set[str] = set()
    for number, cell in enumerate(cells, 1):
        name = cell
        if not cell.strip() or cell in seen:
            name = f"{cell if cell.strip() else 'column'}_{number}"
            while name in taken:
                name += "_"
            taken.add(name)
            if cell.strip():
                warn(f"{file_name}: the header repeats {show(cell)}; the repeat is {name!r}.")
        seen.add(cell)
        names.append(name)
    return names


def question_header(cells: Cells, file_name: str) -> None:
    """Speak up if the first row of data may have been taken for the header."""
    if _is_number(cells[0]) or _is_number(cells[-1]):
        warn(
            f"{file_name}: the header {show(list(cells))} looks like data. If the table has no "
            "header, pass "
            + keyword("column_names", [...])
            + "; "
            + keyword("skip_rows", 0)
            + " confirms that it has."
        )
    elif _filled(cells[1:]) < len(cells) - 1:  # pandas leaves the first column unnamed
        warn(
            f"{file_name}: the header {show(list(cells))} leaves a column unnamed. If the names "
            "are further down, pass "
            + keyword("skip_rows")
            + "; "
            + keyword("skip_rows", 0)
            + " confirms this header."
        )


def _is_title(
    above: list[Cells], header: Cells, below: list[Cells], set_apart: bool, delimiter_known: bool
) -> bool:
    if not _looks_like_names(header):
        return False
    if not set_apart and not all(_filled(row) == 1 or _is_comment(row) for row in above):
        return False
    columns = zip(*(row for row in below if len(row) >= used_width(header)), strict=False)
    if any(all(map(_is_number, column)) for column in columns):
        return True  # names above numbers
    could_be_name = len(above) == 1 and above[0][0].strip().isidentifier()
    padded = len(above[0]) == len(header)
    if set_apart:
        return delimiter_known or padded or not could_be_name
    reads_as_prose = any(cell.startswith(" ") for cell in header)
    return (delimiter_known or padded) and not could_be_name and not reads_as_prose


def _looks_like_names(cells: Cells) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    return not any(len(name) > _LONGEST_NAME or _is_number(name) for name in names)


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def _is_comment(cells: Cells) -> bool:
    return cells[0].startswith("# ") and not cells[0].startswith("# of ")


def _filled(cells: Cells) -> int:
    return sum(1 for cell in cells if cell.strip())


def used_width(cells: Cells) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width
