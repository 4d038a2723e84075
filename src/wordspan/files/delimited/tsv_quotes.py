"""Decides whether the quotes of a TSV file enclose cells or are ordinary text.

Many TSV files never quote. In one of them, a cell that starts with a quote would swallow the rows
down to the next quote. So quotes count only while they enclose a cell on its line, or once a line
shows by its number of tabs that the file cannot be read a row to a line.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from wordspan.core.errors import keyword, warn
from wordspan.files.delimited import headers
from wordspan.files.delimited.csv_dialects import Dialect, csv_module
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.plain_text.cursor import Cursor, as_bytes, as_text
from wordspan.files.plain_text.text_decoding import count_line_ends

# The quote stands first so that the search can skip to it.
_OPENING = r'"(?<![^\t\r\n]")'
_QUOTED_CELL = re.compile(_OPENING)
_UNCLOSED_IN_CELL = re.compile(_OPENING + r'(?!(?:[^"\t\r\n]++|"")*+"(?![^\t\r\n]))')
_UNCLOSED_IN_LINE = re.compile((_OPENING + r'(?:[^"\r\n]++|"")*+[\r\n]').encode())
_TAB = 9


class QuoteGuess:
    """Follows the cursor, and looks through the rest of the file when a quote is in doubt."""

    def __init__(
        self,
        cursor: Cursor,
        sample: list[str],
        dialect: Dialect,
        options: ReadOptions,
        faults: Faults,
    ) -> None:
        self._cursor = cursor
        self._faults = faults
        self._escape = dialect.escape
        header, self._width = _find_header(sample, options)
        self._first_line = cursor.line
        self._header_line = cursor.line + header
        self._unseen = cursor.line  # the first line that has not been examined
        self._bare_from = None if dialect.quote else cursor.line
        self._undecided = dialect.quote is not None and self._width > 1
        self._may_notify = self._width > 1
        self._open_line: int | None = None
        self._has_joined_unevenly = False  # which shows that the file's cells do span lines

    def is_bare_from_here(self) -> bool:
        """To be asked before each record that the careful reader takes."""
        line = self._cursor.line
        if line >= self._unseen and (self._undecided or (self._bare_from and self._may_notify)):
            lines = list(self._cursor.held_lines())
            self._unseen = line + len(lines)
            if self._undecided:
                self._examine(lines, line)
            if self._bare_from:
                self._notify_of_open_quote(as_bytes("".join(lines)), line)
        return self._bare_from is not None and line >= self._bare_from

    def allows(self, block: bytes, size: int, rows: int, joined: bool) -> bool:
        """Whether the rows that pyarrow found in ``block[:size]`` need no closer look."""
        if self._bare_from:
            if self._cursor.line < self._bare_from:
                return False
            self._notify_of_open_quote(block[:size], self._cursor.line)
            return True
        if not (self._undecided or (joined and self._may_notify)):
            return True
        tabs = np.count_nonzero(np.frombuffer(block, np.uint8, size) == _TAB)
        return tabs == rows * (self._width - 1) and not (joined and self._undecided)

    def question_join(self, line: int, lines: Sequence[str]) -> None:
        """Speak up if a record of several lines could as well be several rows."""
        self._has_joined_unevenly |= not self._all_fit(lines)
        if self._may_notify and not self._has_joined_unevenly:
            self._may_notify = False
            warn(
                f"{self._faults.name}: quotes join lines {line} to {line + len(lines) - 1} into "
                "one row, though each has the header's number of cells. If the file never quotes, "
                "pass " + keyword("quote", None) + "; " + keyword("quote", '"') + " confirms them."
            )

    def give_up_quotes(self) -> None:
        """The careful reader has met a bad quote, and has said that it reads on without any."""
        self._bare_from, self._undecided, self._may_notify = self._cursor.line, False, False

    def _examine(self, lines: list[str], line: int) -> None:
        title = max(0, self._header_line - line)
        if not self._all_fit(lines[title:]):
            self._undecided = False
            return
        text = self._without_escapes("".join(lines))
        doubt = _UNCLOSED_IN_CELL.search(text)
        if doubt is None:
            return
        self._undecided = False
        if not self._all_fit(islice(self._cursor.lines_ahead(), len(lines), None)):
            return
        doubt_line = line + count_line_ends(text[: doubt.start()])
        at_start = line == self._first_line
        self._bare_from = line if at_start else doubt_line
        if self._was_misread(lines, doubt_line - line):
            self._faults.corrections.append("quotes no longer join the lines of a TSV file")
        elif at_start and _QUOTED_CELL.search(text, 0, _line_start(text, doubt.start())):
            self._faults.corrections.append("a TSV file that never quotes now keeps all its quotes")
        if not at_start:
            self._may_notify = False
            warn(
                f"{self._faults.name}: from line {doubt_line} on, quotes are read as ordinary "
                "text, since every line has the header's number of cells. Any quotes around a "
                "cell above it were dropped; "
                + keyword("quote", None)
                + " keeps those too, and "
                + keyword("quote", '"')
                + " lets quotes join lines."
            )

    def _was_misread(self, lines: list[str], index: int) -> bool:
        """Whether release 0.1.0 joined or skipped this line, rather than give up quotes at it."""
        quoted, skips = Dialect("\t"), self._faults.errors == "skip"
        outcome = quoted.outcome(lines[index])
        below = islice(self._cursor.lines_ahead(), index + 1, None)
        if outcome == "open" and not quoted.find_bad_end(below, 1):
            return True
        # It gave up only at a bad quote in a line as wide as the one above, even a blank one.
        above = next((text for text in reversed(lines[:index]) if text.strip("\r\n")), lines[index])
        return skips and (outcome == "whole" or above.count("\t") != self._width - 1)

    def _notify_of_open_quote(self, block: bytes, line: int) -> None:
        if not self._may_notify:
            return
        if self._open_line is None and b'"' in block and (found := _UNCLOSED_IN_LINE.search(block)):
            self._open_line = line + count_line_ends(as_text(block[: found.start()]))
            block = block[found.end() :]
        if self._open_line is not None and block.strip():
            self._may_notify = False
            warn(
                f"{self._faults.name}: read a row to a line, with quotes as ordinary text, though "
                f"the quote in line {self._open_line} would join lines. Pass "
                + keyword("quote", None)
                + " to confirm that, or "
                + keyword("quote", '"')
                + " if cells do span lines."
            )

    def _all_fit(self, lines: Iterable[str]) -> bool:
        if self._escape:
            lines = map(self._without_escapes, lines)
        tabs = self._width - 1
        return all(line.count("\t") == tabs or line.isspace() for line in lines)

    def _without_escapes(self, text: str) -> str:
        return re.sub(re.escape(self._escape) + r"[^\r\n]", "_", text) if self._escape else text


def _line_start(text: str, position: int) -> int:
    return max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1


def _find_header(sample: list[str], options: ReadOptions) -> tuple[int, int]:
    """The index of the header's line and its number of cells, if each line is a row."""
    if options.column_names:
        return 0, len(options.column_names)
    rows = [line.rstrip("\r\n").split("\t") for line in sample]
    filled = [index for index, cells in enumerate(rows) if not headers.is_blank(cells)]
    if not filled:
        return 0, 0
    header = filled[0] if options.skip_rows is not None else headers.find_header(rows)
    if _UNCLOSED_IN_CELL.search("".join(sample[:header])):
        header = filled[0]  # what looks like a title is the start of a quoted name
    width = len(rows[header])
    # A name that holds a tab inside quotes makes the line seem wider than it is.
    with suppress(csv_module().Error):
        width = len(next(Dialect("\t").parse([sample[header]])))
    return header, width
