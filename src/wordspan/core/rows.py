"""The rules for one row: nulls, bytes, NumPy arrays, and the row's number in an error."""

import sys
from collections.abc import Callable, Iterable, Sequence
from inspect import CO_VARARGS
from typing import TYPE_CHECKING, Any

from wordspan.core.errors import DataError, InputTypeError, WordspanError, show
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.limits import MAX_ROW_BYTES

if TYPE_CHECKING:
    from wordspan.core.transform import Transform

RowFunction = Callable[..., Any]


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
        "A call takes one row; for many texts use .batch(texts)."
        if isinstance(value, Iterable)
        else "Convert the column to text first."
    )
    raise InputTypeError(
        f"{name_of(transform)} takes a text, not the {type(value).__name__} {show(value)}. {fix}"
    )


def name_of(transform: object) -> str:
    return getattr(transform, "_name", None) or type(transform).__name__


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
        error.args = (f"row {row}: {error.args[0]}",)
    else:
        error.add_note(f"raised on row {row}")


def as_outputs(result: Any) -> tuple[Any, ...]:
    """Several outputs are a tuple; anything else is one output."""
    return result if isinstance(result, tuple) else (result,)


def check_input_count(transform: "Transform", count: int) -> None:
    """Built-in transforms take a fixed number of inputs."""
    first = transform._steps()[0]
    code = type(first).apply.__code__
    is_fixed = type(first).__module__.startswith("wordspan.") and not code.co_flags & CO_VARARGS
    if is_fixed and count != code.co_argcount - 1:
        raise InputTypeError(
            f"{name_of(first)} takes {code.co_argcount - 1} input(s), but got {count}. "
            "Pass that many values or columns; to transform several columns, map each in turn."
        )


def call_row(transform: "Transform", function: RowFunction, values: Sequence[Any]) -> Any:
    """Run ``function`` on one row. NumPy arrays in give NumPy arrays out."""
    check_input_count(transform, len(values))
    if not any(map(is_array, values)):
        return call_plain(transform, function, values)
    result = call_plain(transform, function, values)
    outputs = as_outputs(result)
    kinds = transform._outputs(*map(kind_of_array, values)) or (None,) * len(outputs)
    arrays = tuple(map(to_array, outputs, kinds))
    return arrays if isinstance(result, tuple) else arrays[0]


def call_plain(transform: "Transform", function: RowFunction, values: Sequence[Any]) -> Any:
    """Run ``function`` on one row's plain Python values. A null in gives nulls out."""
    if len(values) == 1 and type(values[0]) is str:
        return function(values[0])
    values = [to_plain(value) for value in values]
    if any(map(is_null, values)):
        return null_row(transform._outputs(*[None] * len(values)))
    return function(*values)


def null_row(kinds: Kinds | None) -> Any:
    return (None,) * len(kinds) if kinds and len(kinds) > 1 else None


def to_plain(value: Any) -> Any:
    if type(value).__module__ != "numpy" or not hasattr(value, "tolist"):
        return value
    return _decoded(value.tolist()) if value.dtype.kind == "S" else value.tolist()


def _decoded(value: Any) -> Any:
    return [_decoded(item) for item in value] if isinstance(value, list) else as_text(value, None)


def kind_of_array(array: Any) -> Kind | None:
    if not is_array(array) or array.dtype.kind == "O":
        return None
    return Kind("string" if array.dtype.kind in "UST" else array.dtype.name, array.ndim)


def to_array(value: Any, kind: Kind | None) -> Any:
    import numpy as np

    if value is None:
        return None
    if kind is None:
        # NumPy would call an empty list float64, which no later text step takes.
        array = np.array(value, dtype=str if isinstance(value, list) and not value else None)
    else:
        array = np.array(value, dtype=str if kind.item == "string" else kind.item)
    if array.dtype.kind == "U":
        _refuse_trailing_nul(value)
    return array


def _refuse_trailing_nul(value: Any) -> None:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            _refuse_trailing_nul(item)
        elif isinstance(item, str) and item.endswith("\0"):
            raise DataError(
                f"{show(item)} ends with NUL, which a NumPy string array would drop. "
                "Pass a str, a list or an Arrow column."
            )
