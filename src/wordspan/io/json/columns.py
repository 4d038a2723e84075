"""Makes a column of JSON values, which come as Python's values or as spans of a block."""

import json
import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, python_values
from wordspan.columns.python_values import JSON, Shape
from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError, keyword, show
from wordspan.core.rows import Cell
from wordspan.io.json import spans
from wordspan.io.json.parser import Literal
from wordspan.io.json.spans import Is, Spans

Cells: TypeAlias = list[Cell] | Spans
# The error for a problem in the row with this index.
Blame: TypeAlias = Callable[[int, str], Exception]

ABSENT: Cell = object()  # in a list of cells, for a row that lacks the key

_UNFIT = (pa.ArrowException, OverflowError, TypeError, RecursionError)
_SCALAR_TYPES = {str: pa.string(), bool: pa.bool_(), float: pa.float64(), Literal: pa.float64()}
_dump = json.JSONEncoder(ensure_ascii=False).encode


def typed_json(column: pa.Array, name: str) -> pa.Array:
    """A column of JSON text in the type that it has without ``keeps_json``; others as they are."""
    if column.type != JSON:
        return column
    texts = column.storage
    found = None
    if has_kernels() and len(texts):
        offsets, valid = arrow.offsets_of(texts), arrow.valid_of(texts)
        ends = offsets[1:] if valid is None else np.where(valid, offsets[1:], offsets[:-1])
        data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
        found = spans.split(data, offsets[:-1], ends)
    cells = found[0] if found else _parsed(texts)
    return typed_column(cells, name, Shape(), lambda _, problem: DataError("The " + problem))


def typed_column(cells: Cells, name: str, shape: Shape, blame: Blame) -> pa.Array:
    if isinstance(cells, Spans) and (column := spans.typed(cells, shape)) is not None:
        return column
    values = as_values(cells)
    if (column := in_one_type(values, shape)) is not None:
        return column
    bad = bisect_left(
        range(len(values) - 1),
        True,
        key=lambda row: in_one_type(values[: row + 1], shape.copy()) is None,
    )
    if in_one_type([values[bad]], shape.copy()) is not None:
        problem = "fits no one type with the rows above"
    elif isinstance(values[bad], int):
        problem = "does not fit 64 bits"
    else:
        problem = "holds values that fit no one type"
    raise blame(
        bad,
        f"column {name!r} holds {show(values[bad])}, which {problem}. "
        "Pass " + keyword("types", {name: "string"}) + " to read the column as text.",
    )


def in_one_type(values: list[Cell], shape: Shape) -> pa.Array | None:
    try:
        return python_values.build(values, python_values.infer_type(values, shape, _scalar_type))
    except _UNFIT:
        return None


def _scalar_type(values: Sequence[Cell]) -> pa.DataType:
    """Left to itself, pyarrow turns ``true`` among floats into 1.0, and knows no uint64."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int}:
        return pa.uint64() if max(filter(None, values), default=0) >= 2**63 else pa.int64()
    types = {pa.float64() if kind is int else _SCALAR_TYPES.get(kind) for kind in kinds}
    if len(types) > 1 or None in types:
        raise TypeError("the values are of mixed types")
    return types.pop() if types else pa.null()


def declared_column(cells: Cells, type_name: str) -> pa.Array:
    """Declared columns pass through text, like CSV cells, so that one rule converts both."""
    as_written = "string" in type_name
    if isinstance(cells, Spans):
        if cells.kinds_present <= {Is.STRING}:
            return cells.texts(unquote=True)
        if cells.kinds_present <= {Is.BOOL, Is.INTEGER, Is.FLOAT if as_written else Is.INTEGER}:
            return cells.texts()

    def text(cell: Cell) -> str | None:
        if cell is None or isinstance(cell, str):
            return cell
        if cell != cell:
            return None
        return _written(cell, " ", _dump) if as_written else _dump(cell)

    return pa.array(map(text, as_values(cells)), pa.string())


def kept_column(cells: Cells, not_finite: set[int], keeps_absence: bool) -> pa.Array:
    """Strings as they are, else JSON text. Rows with NaN or an infinity join ``not_finite``.

    In JSON text, a null of Arrow's stands for a key that the row lacks, if ``keeps_absence``.
    """
    if isinstance(cells, Spans):
        if cells.all_kinds == {Is.STRING}:
            return cells.texts(unquote=True)
        if keeps_absence or Is.BLANK not in cells.all_kinds:
            return pa.ExtensionArray.from_storage(JSON, cells.texts(spells_null=True))
    values = as_values(cells)
    if values and all(isinstance(value, str) for value in values):
        return pa.array(values)
    texts: list[str | None] = []

    def as_null(_: float) -> str:
        not_finite.add(len(texts))
        return "null"

    for value, is_present in zip(values, presence(cells), strict=True):
        texts.append(_written(value, "", as_null) if is_present or not keeps_absence else None)
    return pa.ExtensionArray.from_storage(JSON, pa.array(texts, pa.string()))


def _written(value: Cell, space: str, not_finite: Callable[[float], str]) -> str:
    """JSON text in which numbers are spelled as in the file."""
    if isinstance(value, Literal):
        return value.text
    if isinstance(value, float) and not math.isfinite(value):
        return not_finite(value)
    parts = []
    if isinstance(value, list):
        for item in value:
            parts.append(_written(item, space, not_finite))
        return "[" + f",{space}".join(parts) + "]"
    if isinstance(value, dict):
        for key, item in value.items():
            parts.append(f"{_dump(key)}:{space}{_written(item, space, not_finite)}")
        return "{" + f",{space}".join(parts) + "}"
    return _dump(value)


def as_values(cells: Cells) -> list[Cell]:
    if isinstance(cells, Spans):
        return _parsed(cells.texts())
    return [None if cell is ABSENT else cell for cell in cells]


def presence(cells: Cells) -> list[bool]:
    """Which rows have the key at all."""
    if isinstance(cells, Spans):
        return list(map(bool, cells.kinds.tolist()))
    return [cell is not ABSENT for cell in cells]


def _parsed(texts: pa.Array) -> list[Cell]:
    joined = ",".join(text or "null" for text in texts.to_pylist())
    values: list[Cell] = json.loads(f"[{joined}]", parse_float=Literal)
    return values
