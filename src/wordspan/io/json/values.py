"""The cells of a column as JSON text, value by value. This defines what the writers write."""

import datetime
import decimal
import json
import math
import uuid

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core.errors import DataError, show
from wordspan.core.rows import Cell
from wordspan.io.json.nanoseconds import has_nanoseconds, with_nanoseconds_as_text


def is_json_text(type_: pa.DataType) -> bool:
    return isinstance(type_, pa.JsonType)


def values_of(column: pa.Array, first_row: int) -> list[Cell]:
    if has_nanoseconds(column.type):
        return with_nanoseconds_as_text(column)
    return arrow.to_values(column, first_row)


class JsonEncoder:
    """Remembers the rows in which it wrote null for a number that JSON lacks."""

    def __init__(self) -> None:
        self.not_finite: set[int] = set()
        self._encode = json.JSONEncoder(
            ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=as_string
        ).encode

    def cells(self, column: pa.Array, first_row: int) -> list[str]:
        values = values_of(column, first_row)
        if is_json_text(column.type):
            return ["null" if value is None else value for value in values]
        return [self.encode(value, row) for row, value in enumerate(values, first_row + 1)]

    def encode(self, value: Cell, row: int) -> str:
        try:
            return self._encode(value)
        except DataError:
            raise
        except ValueError:
            self.not_finite.add(row)
            return self._encode(_finite(value))


def as_string(value: object) -> str:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | datetime.timedelta | uuid.UUID):
        return str(value)
    raise DataError(
        f"The value {show(value)} has no form in JSON or CSV; use the parquet or arrow format."
    )


def _finite(value: Cell) -> Cell:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
