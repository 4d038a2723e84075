"""The rules for one row: nulls, bytes, NumPy arrays, and the row's number in an error."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from wordspan.columns.kinds import UNKNOWN, Kind, Kinds, plain_lists
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    WordspanError,
    check_nesting,
    message_of,
    show,
)
from wordspan.core.imports import np
from wordspan.core.limits import MAX_ROW_BYTES

Cell: TypeAlias = Any  # a row's value: users pass and return whatever they like
RowFunction = Callable[..., Cell]

_ITEM_TYPES = {str: "string", bytes: "string", int: "int64", float: "float64"}


def is_null(value: object) -> bool:
    if value is None or isinstance(value, float):
        return value is None or value != value
    return type(value).__name__ in ("NAType", "NaTType")  # pandas' own nulls


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(value, getattr(numpy, "ndarray", ()))


def as_text(value: object, transform: object) -> str:
    """The text in a cell."""
    if isinstance(value, str):
        return value if type(value) is str else "".join([value, ""])
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError as error:
            raise invalid_utf8(error) from None
    fix = (
        "A call takes one row: for many texts use .batch(texts), or Each(...) within a row."
        if isinstance(value, Iterable)
        else "Convert the column to text first."
    )
    message = value[0] if isinstance(value, list | tuple) and value else value
    if isinstance(message, dict) and not message.keys().isdisjoint(["role", "from"]):
        fix = "For a chat's messages, use ChatInputs(tokenizer), or --chat on the command line."
    raise InputTypeError(
        f"{name_of(transform)} takes a text, not the {type(value).__name__} {show(value)}. {fix}"
    )


def name_of(transform: object) -> str:
    """What messages call a transform. A name stands for itself."""
    if isinstance(transform, str):
        return transform
    return getattr(transform, "__wordspan_name__", type(transform).__name__)


def invalid_utf8(error: UnicodeDecodeError) -> DataError:
    near = bytes(error.object[max(error.start - 10, 0) : error.start + 10])
    return DataError(
        f"byte {error.start} (0x{error.object[error.start]:02x}, in {show(near)}) is not valid "
        "UTF-8. Decode the text from its real encoding first."
    )


def row_too_large() -> DataError:
    return DataError(
        f"the row or its result is larger than {MAX_ROW_BYTES:,} bytes. Split it into several rows."
    )


def locate(error: BaseException, row: int) -> None:
    """Add the row's number to an error, keeping its type and traceback."""
    if isinstance(error, WordspanError) and len(error.args) == 1:
        error.args = (f"row {row}: " + message_of(error),)
    else:
        error.add_note(f"raised on row {row}")


def as_outputs(result: Cell) -> tuple[Cell, ...]:
    """Several outputs are a tuple; anything else is one output."""
    return result if isinstance(result, tuple) else (result,)


def call_row(function: RowFunction, outputs: Kinds | None, values: Sequence[Cell]) -> Cell:
    """Run ``function`` on one row. NumPy arrays in give NumPy arrays out."""
    result = call_plain(function, outputs, values)
    if not any(map(is_array, values)):
        return result
    results = as_outputs(result)
    arrays = tuple(map(to_array, results, outputs or (UNKNOWN,) * len(results)))
    return arrays if isinstance(result, tuple) else arrays[0]


def call_plain(function: RowFunction, outputs: Kinds | None, values: Sequence[Cell]) -> Cell:
    """Run ``function`` on one row's plain Python values. A null in gives nulls out."""
    if len(values) == 1 and type(values[0]) is str:
        return function(values[0])
    values = [to_plain(value) for value in values]
    try:
        return null_row(outputs) if any(map(is_null, values)) else function(*values)
    except RecursionError:
        check_nesting(values)
        raise


def run_rows(
    function: RowFunction, outputs: Kinds | None, inputs: Sequence[list[Cell]], rows: Sequence[int]
) -> list[list[Cell]]:
    """One list per input column in, one per output column out. Errors name one of ``rows``."""
    results: list[Cell] = []
    try:
        for values in zip(*inputs, strict=True):
            results.append(call_plain(function, outputs, values))
    except Exception as error:
        locate(error, rows[len(results)])
        raise
    if outputs and len(outputs) == 1:
        return [results]
    first = next((result for result in results if result is not None), None)
    width = len(outputs or as_outputs(first))
    tuples = [(None,) * width if result is None else as_outputs(result) for result in results]
    for number, row in enumerate(tuples):
        if len(row) != width:
            raise InputTypeError(
                f"row {rows[number]}: {show(results[number])} is {len(row)} output(s), but "
                f"earlier rows gave {width}. A tuple is several outputs; return a list for one."
            )
    return [[row[n] for row in tuples] for n in range(width)]


def null_row(kinds: Kinds | None) -> Cell:
    return (None,) * len(kinds) if kinds and len(kinds) > 1 else None


def to_plain(value: Cell) -> Cell:
    if type(value).__module__ != "numpy" or not hasattr(value, "tolist"):
        return value
    return _decoded(value.tolist()) if value.dtype.kind == "S" else value.tolist()


def _decoded(value: Cell) -> Cell:
    return [_decoded(item) for item in value] if isinstance(value, list) else as_text(value, None)


def kind_of_array(array: Cell) -> Kind:
    if not is_array(array) or array.dtype.kind not in "USTiuf":
        return UNKNOWN
    item = "string" if array.dtype.kind in "UST" else array.dtype.name
    return Kind(item, plain_lists(array.ndim))


def kind_of_rows(rows: Iterable[Cell], most_levels: int = 32) -> Kind:
    """What the first row that holds an item shows. Other rows may differ, so the kind is open."""
    deepest = UNKNOWN
    for row in map(to_plain, rows):
        if type(row) in _ITEM_TYPES and not is_null(row):
            return Kind(_ITEM_TYPES[type(row)], is_open=True)
        if isinstance(row, list | tuple) and most_levels:
            kind = kind_of_rows(row, most_levels - 1).listed()
            if kind.item:
                return kind
            deepest = kind if kind.depth > deepest.depth else deepest
        elif not is_null(row):
            break
    return deepest


def to_array(value: Cell, kind: Kind) -> Cell:
    if value is None:
        return None
    # NumPy would call an empty list float64, which no later text step takes.
    is_text = kind.item == "string" or (kind.item is None and isinstance(value, list) and not value)
    try:
        array = np.array(value, dtype=str if is_text else kind.item)
    except ValueError:
        raise DataError(
            f"{show(value)} has lists of different lengths, which a NumPy array cannot hold. "
            "End with Flatten or PadEnd, or pass a str, a list or an Arrow column."
        ) from None
    if array.dtype.kind == "U":
        _refuse_trailing_nul(value)
    return array


def _refuse_trailing_nul(value: Cell) -> None:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            _refuse_trailing_nul(item)
        elif isinstance(item, str) and item.endswith("\0"):
            raise DataError(
                f"{show(item)} ends with NUL, which a NumPy string array would drop. "
                "Pass a str, a list or an Arrow column."
            )
