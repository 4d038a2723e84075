"""Formats batches as JSON objects and as CSV rows."""

import datetime
import decimal
import json
import math
import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from wordspan.core.errors import DataError, keyword, show, warn
from wordspan.files.notices import Tally
from wordspan.files.schemas import late_column

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Quoting any of the usual delimiters keeps a reader from guessing the wrong one.
_NEEDS_QUOTES = {
    ",": re.compile(r'[",;|\t\r\n]|^[ \ufeff]'),
    "\t": re.compile(r'["\t\r\n]|^\ufeff'),
}
_NAME_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[ \ufeff]')


def json_objects(batches: Iterable[pa.RecordBatch], name: str) -> Iterator[list[str]]:
    """For each batch, its rows as JSON."""
    encoder = _Encoder()
    row = 0
    for batch in batches:
        yield [encoder.encode(cells, row + index) for index, cells in enumerate(_rows(batch), 1)]
        row += len(batch)
    encoder.report(name)


def delimited_lines(
    batches: Iterable[pa.RecordBatch], delimiter: str, escape_formulas: bool, name: str
) -> Iterator[str]:
    """The header, then the lines of each batch. Types may vary between batches; names may not."""
    cells = _Cells(escape_formulas)
    names: list[str] = []
    row = 0
    for batch in batches:
        if not names and (names := batch.schema.names):
            yield _line([cells.text(cell, 0) for cell in names], delimiter, _NAME_NEEDS_QUOTES)
        for column in batch.schema.names:
            if column not in names and batch.column(column).null_count < len(batch):
                raise late_column(column)
        lines = []
        for values in _rows(batch):
            row += 1
            texts = [cells.text(values.get(column), row) for column in names]
            lines.append(_line(texts, delimiter, _NEEDS_QUOTES[delimiter]))
        yield "".join(lines)
    cells.report(name)


def _rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    names = batch.schema.names
    if len(set(names)) < len(names):
        raise DataError(f"The columns {show(names)} repeat a name; rename one.")
    try:
        return list(batch.to_pylist())
    except UnicodeDecodeError as error:
        raise DataError(f"The cell {show(error.object)} is not valid UTF-8.") from None


def _line(cells: list[str], delimiter: str, needs_quotes: re.Pattern[str]) -> str:
    # Unquoted, a row of empty cells would read back as a blank line.
    blank = not any(map(str.strip, cells))
    quoted = (
        '"' + cell.replace('"', '""') + '"' if blank or needs_quotes.search(cell) else cell
        for cell in cells
    )
    return delimiter.join(quoted) + "\n"


class _Encoder:
    def __init__(self) -> None:
        self._not_finite = Tally("row")
        self._encode = json.JSONEncoder(
            ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_as_string
        ).encode

    def encode(self, value: Any, row: int) -> str:
        try:
            return self._encode(value)
        except DataError:
            raise
        except ValueError:
            self._not_finite.add(row)
            return self._encode(_finite(value))

    def report(self, name: str) -> None:
        self._not_finite.report(name, "JSON has no NaN or infinity; wrote null in", "row")


class _Cells:
    def __init__(self, escape_formulas: bool) -> None:
        self._escape_formulas = escape_formulas
        self._encoder = _Encoder()
        self._formulas = 0
        self._first_formula = ""

    def text(self, value: Any, row: int) -> str:
        if isinstance(value, str):
            if value.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(value):
                if self._escape_formulas:
                    return "'" + value
                if not self._formulas:
                    self._first_formula = (
                        f"{show(value)} in {f'row {row}' if row else 'the header'}"
                    )
                self._formulas += 1
            return value
        if value is None:
            return ""
        if isinstance(value, list | dict | bool):
            return self._encoder.encode(value, row)
        return repr(value) if isinstance(value, int | float) else _as_string(value)

    def report(self, name: str) -> None:
        self._encoder.report(name)
        if self._formulas:
            warn(
                f"{name}: a spreadsheet would run {self._formulas} of the cells as formulas, "
                f"first {self._first_formula}. "
                + keyword("escape_formulas", True)
                + " puts ' before them."
            )


def _as_string(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | datetime.timedelta | uuid.UUID):
        return str(value)
    raise DataError(
        f"The value {show(value)} has no form in JSON or CSV; use the parquet or arrow format."
    )


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
