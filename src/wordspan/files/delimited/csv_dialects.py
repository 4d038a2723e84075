"""Works out from its first lines how a CSV or TSV file marks its cells."""

import importlib.util
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Literal, NamedTuple

from wordspan.core.errors import OptionError, keyword, option, warn
from wordspan.core.support.limits import MAX_ROW_BYTES
from wordspan.files.delimited import headers
from wordspan.files.options import ReadOptions

DELIMITERS = ",\t;|"


@cache
def csv_module() -> ModuleType:
    """A private instance of the parser, because its limit on a cell's size is module state."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_ROW_BYTES // 4)  # characters, of up to four bytes
    return module


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    spaced: bool = False  # a space after the delimiter is not part of the cell

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        csv = csv_module()
        rows: Iterator[list[str]] = csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced,
            strict=strict,
        )
        return rows

    def outcome(self, text: str) -> Literal["whole", "open", "bad"]:
        """What the parser makes of a record that starts with this line."""
        lines = iter([text, ""])
        try:
            next(self.parse(lines))
        except csv_module().Error:
            return "open" if next(lines, None) is None else "bad"
        return "whole"

    def find_bad_end(self, lines: Iterable[str], first_line: int) -> float:
        """From inside a quoted cell: the line at which the record fails, or 0 if it ends well.

        Only one line is held at a time. A quote that is never closed gives infinity.
        """
        assert self.quote is not None
        for line, text in enumerate(lines, first_line):
            if self.quote in text:
                outcome = self.outcome(self.quote + text)
                if outcome == "bad":
                    return line
                if outcome == "whole" or self.ends_in_escape(text):
                    return 0
        return math.inf

    def ends_in_escape(self, text: str) -> bool:
        """Such a line carries its record on whether or not a quote is open."""
        return self.escape is not None and text.rstrip("\r\n").endswith(self.escape)


def find_dialect(
    sample: list[str], delimiter: str | None, usual: str, options: ReadOptions, name: str
) -> Dialect:
    quote = '"' if options.quote == "auto" else options.quote
    escape = None if options.escape == quote else options.escape  # doubled quotes are always read
    dialect = Dialect(delimiter or usual, quote, escape)
    if dialect.delimiter in (quote, escape):
        raise OptionError(
            f"{name}: "
            + option("quote" if dialect.delimiter == quote else "escape")
            + f" is {dialect.delimiter!r}, which separates the cells; pass another, or "
            + keyword("delimiter")
            + "."
        )
    if delimiter is None:
        dialect = dialect._replace(delimiter=_find_delimiter(sample, dialect, options, name))
    if options.quote == "auto" and _has_bare_quotes(sample, dialect):
        return dialect._replace(quote=None)
    return dialect._replace(spaced=_is_spaced(sample, dialect, name))


def _find_delimiter(sample: list[str], usual: Dialect, options: ReadOptions, name: str) -> str:
    """The delimiter that splits the header, and most rows into as many cells."""
    tabs = {line.count("\t") for line in sample if line.strip()}
    if usual.delimiter == "\t" and len(tabs) == 1 and tabs != {0}:
        return "\t"  # whatever its quotes would join
    scores: dict[str, tuple[float, bool, int]] = {}
    splits_every_row = None
    for delimiter in DELIMITERS:
        if delimiter in (usual.quote, usual.escape):
            continue
        is_usual = delimiter == usual.delimiter
        rows = list(usual._replace(delimiter=delimiter).parse(sample, strict=False))
        if options.skip_rows is None and not options.column_names:
            rows = rows[headers.find_header(rows, is_usual) :]
        widths = [len(row) for row in rows if not headers.is_blank(row)]
        if not widths:
            continue
        width = len(options.column_names) if options.column_names else widths[0]
        share = widths.count(width) / len(widths)
        if width > 1:
            # A few bad rows must not hand the file to another delimiter.
            scores[delimiter] = (round(share, 1), is_usual, width)
        elif len(widths) > 3 and len(set(widths[1:])) == 1 and widths[1] > 1:
            splits_every_row = delimiter
    if scores:
        return max(scores, key=scores.__getitem__)
    if splits_every_row not in (None, usual.delimiter) and options.skip_rows is None:
        warn(
            f"{name}: read as one column, though every row holds {splits_every_row!r}. If the "
            "first line is a title, pass "
            + keyword("skip_rows", 1)
            + "; "
            + keyword("skip_rows", 0)
            + " confirms one column."
        )
    return usual.delimiter


def _is_spaced(sample: list[str], dialect: Dialect, name: str) -> bool:
    """Whether a space follows every delimiter, as in a table typed by hand."""
    delimiter = dialect.delimiter
    if delimiter not in ",;" or " " in (dialect.quote, dialect.escape):
        return False
    # A space inside quotes is data, so only the raw lines can tell.
    lines = [line.replace(dialect.quote or '"', '"') for line in sample[:20] if line.strip()]
    lines = [re.sub(r'"[^"]*"', '""', line) for line in lines]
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


def _has_bare_quotes(sample: list[str], dialect: Dialect) -> bool:
    """Many TSV files never quote, so a cell may well be: "No," she said."""
    if dialect.delimiter != "\t" or len({line.count("\t") for line in sample if line.strip()}) != 1:
        return False
    is_cut = len(sample) > 20 or len(sample) == headers.SAMPLE_ROWS
    # The added quote closes a cell that the end of the sample cuts.
    for ending in ([], ['"']) if is_cut else ([],):
        with suppress(csv_module().Error):
            list(dialect.parse([*sample, *ending]))
            return False
    return True
