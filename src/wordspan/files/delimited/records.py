"""The careful reader of CSV and TSV, which knows the line of each row and refuses bad quotes."""

import math
from collections.abc import Iterator

from wordspan.core.errors import keyword, show, warn
from wordspan.files.delimited import headers
from wordspan.files.delimited.cell_rows import ESCAPE_ADVICE, Record
from wordspan.files.delimited.csv_dialects import Dialect, csv_module
from wordspan.files.delimited.tsv_quotes import QuoteGuess
from wordspan.files.notices import Faults
from wordspan.files.plain_text.cursor import Cursor
from wordspan.files.plain_text.text_decoding import StrayReturns
from wordspan.files.storage import streams

# A record of more blocks than this is held in memory only once its end has been seen.
_BLOCKS_ON_TRUST = 4


class RecordReader:
    """``guess`` is given for a TSV file whose quoting was not stated."""

    def __init__(
        self,
        cursor: Cursor,
        dialect: Dialect,
        faults: Faults,
        guess: QuoteGuess | None = None,
        quiet: bool = False,
    ) -> None:
        self.dialect = dialect
        self._returns = StrayReturns(faults.name, "Quote the cell if the CR belongs to it.")
        self._returns.may_notify = not quiet
        self._cursor = cursor
        self._faults = faults
        self._guess = guess
        self._taken: list[str] = []  # the lines of the current record
        self._width = 0
        self._ended_by_return = False
        # A quote that is open at the end of a line above this one is known to end badly. Without
        # this, each of many such lines would be followed to that same end.
        self._bad_end: float = 0

    def records(self, stop: float = math.inf) -> Iterator[Record]:
        """The records that start above line ``stop``. The cursor is never left inside one."""
        cursor, taken, guess = self._cursor, self._taken, self._guess
        rows = self.dialect.parse(self._feed())
        while (line := cursor.line) < stop:
            if guess and guess.is_bare_from_here() and self.dialect.quote:
                self.dialect = self.dialect._replace(quote=None)
                rows = self.dialect.parse(self._feed())
            taken.clear()
            try:
                cells = next(rows, None)
            except csv_module().Error as error:
                self._recover(line, error)
                rows = self.dialect.parse(self._feed())
                continue
            if cells is None:
                return
            if guess and len(taken) > 1 and self.dialect.quote:
                guess.question_join(line, taken)
            self._note_line_end(bool(cells), line)
            self._width = len(cells) or self._width
            blank = not (cells and cells[0].strip()) and headers.is_blank(cells)
            yield line, cells, blank and (self.dialect.quote or '"') not in taken[0]

    def skip_plain_records(self, width: int) -> None:
        """The fast reader takes the records at the cursor, which all end in LF."""
        if self._ended_by_return:
            self._returns.saw_return(self._cursor.line - 1)
        self._ended_by_return, self._width = False, width
        self._returns.saw_line_feed()

    def _note_line_end(self, has_cells: bool, line: int) -> None:
        if self._ended_by_return and (has_cells or self._width == 1):
            self._returns.saw_return(line - 1)
        self._ended_by_return = self._taken[-1].endswith("\r")
        if self._taken[-1].endswith("\n"):
            self._returns.saw_line_feed()

    def _feed(self) -> Iterator[str]:
        """Lines for the parser. They end early inside a record that is known to end badly."""
        cursor, taken = self._cursor, self._taken
        room: float = 0
        for text in cursor.lines():
            if not taken:
                room = _BLOCKS_ON_TRUST * streams.BATCH_BYTES
            taken.append(text)
            room -= len(text)
            yield text
            if taken and self.dialect.quote and not self.dialect.ends_in_escape(text):
                if room < 0 and cursor.line > self._bad_end:
                    self._bad_end = self.dialect.find_bad_end(cursor.lines_ahead(), cursor.line)
                    room = math.inf
                if cursor.line <= self._bad_end:
                    return

    def _recover(self, line: int, error: Exception) -> None:
        """Reject the record's first line, and read again the lines that its quote swallowed."""
        first, *swallowed = self._taken
        too_large = "field limit" in str(error)
        if swallowed and not too_large:
            at_end = "end of data" in str(error) and self._cursor.line > self._bad_end
            self._bad_end = math.inf if at_end else max(self._bad_end, self._cursor.line - 1)
        self._cursor.put_back(swallowed)
        if too_large:
            self._faults.reject(line, "a cell is too large, or its quote is never closed.")
        elif self._guess and self.dialect.quote and first.count("\t") + 1 == self._width:
            warn(
                f"{self._faults.name}: from line {line} on, quotes are read as ordinary text. "
                + keyword("quote", None)
                + " reads the whole file so."
            )
            self.dialect = self.dialect._replace(quote=None)
            self._guess.give_up_quotes()
            self._cursor.put_back([first])
        else:
            self._faults.reject(line, self._bad_quote(first))

    def _bad_quote(self, first: str) -> str:
        quote, escape = self.dialect.quote, self.dialect.escape
        if quote is None or (escape and quote not in first):
            return f"the file ends after the escape in {show(first.rstrip())}; double it."
        problem = (
            f"a quote in {show(first.rstrip())} is not closed where its cell ends. "
            f"Close it, and write a quote inside a quoted cell as {quote * 2}. "
        )
        if not escape and any("\\" + quote in text for text in self._taken):
            return problem + ESCAPE_ADVICE
        return problem + "If the file never quotes, pass " + keyword("quote", None) + "."
