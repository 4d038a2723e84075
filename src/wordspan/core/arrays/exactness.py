"""Whether an Arrow array holds the Python values that it was made from.

``pa.array`` takes a type from some values and bends the others to it: it drops a ``datetime``'s
time beside a ``date``, makes 1.0 of ``True``, and cuts a text into a list of characters.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from wordspan.core.errors import show
from wordspan.core.rows import Cell

_NULL = type(None)
_MOST_LEVELS = 60  # Arrow's own files stop at 64
# The types that Arrow never changes, if all the values have the same one.
_SAFE = {
    str: pa.string(),
    bytes: pa.binary(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
}
_NUMPY_TIMES = np.datetime64 | np.timedelta64


def check_convertible(values: Sequence[Cell], levels: int = _MOST_LEVELS) -> None:
    """Raises TypeError for values on which ``pa.array`` can end the process.

    Those are lists that hold themselves, and NumPy's times beside values of another type.
    """
    kinds = set(map(type, values)) - {_NULL}
    if len(kinds) > 1 and kinds & {np.datetime64, np.timedelta64}:
        raise TypeError("NumPy's times are mixed with other types")
    lists = {kind for kind in kinds if issubclass(kind, list | tuple | set | np.ndarray)}
    dicts = {kind for kind in kinds if issubclass(kind, dict)}
    if (lists or dicts) and not levels:
        raise TypeError(f"it is nested more than {_MOST_LEVELS} levels deep")
    if lists:
        rows = [value for value in values if type(value) in lists]
        if np.ndarray in lists:  # the first item of a typed array shows the type of all
            rows = [row.flat[:1] if _is_typed(row) else row for row in rows]
        check_convertible(list(chain.from_iterable(rows)), levels - 1)
    if dicts:
        members: dict[Cell, list[Cell]] = {}
        for value in values:
            for key, member in value.items() if type(value) in dicts else ():
                members.setdefault(key, []).append(member)
        for cells in members.values():
            check_convertible(cells, levels - 1)


def check_unchanged(values: Sequence[Cell], array: pa.Array, is_declared: bool = False) -> None:
    """Raises TypeError if a value has changed. A tuple or a set may become a list.

    A declared type asks for rounded floats and decoded bytes, but not for cut integers.
    """
    kinds, type_ = set(map(type, values)) - {_NULL}, array.type
    if not kinds or (len(kinds) == 1 and type_ == _SAFE.get(next(iter(kinds)))):
        return
    if pa.types.is_list(type_):
        _refuse_kinds(
            values, {k for k in kinds if issubclass(k, str | bytes | bytearray | Mapping)}
        )
        rows = [value for value in values if value is not None]
        if kinds != {np.ndarray} or not _are_vectors_of(rows, type_.value_type):
            check_unchanged(list(chain.from_iterable(rows)), array.flatten(), is_declared)
    elif pa.types.is_struct(type_):
        _refuse_kinds(values, {kind for kind in kinds if not issubclass(kind, dict)})
        for key in set(chain.from_iterable(filter(None, values))):
            if not isinstance(key, str):
                raise TypeError(f"the key {show(key)} is not a string")
        for name, field in zip(type_.names, array.flatten(), strict=True):
            check_unchanged([value.get(name) if value else None for value in values], field)
    elif not is_declared or (pa.types.is_integer(type_) and kinds != {int}):
        _compare(values, array, is_declared)


def _is_typed(value: Cell) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind != "O"


def _refuse_kinds(values: Sequence[Cell], kinds: set[type]) -> None:
    if kinds:
        odd = next(value for value in values if type(value) in kinds)
        raise TypeError(f"the {type(odd).__name__} {show(odd)} would be taken apart")


def _are_vectors_of(rows: Sequence[Cell], item: pa.DataType) -> bool:
    dtypes = {row.dtype for row in rows}
    return all(d.kind in "biuf" and pa.from_numpy_dtype(d) == item for d in dtypes)


def _compare(values: Sequence[Cell], array: pa.Array, is_declared: bool) -> None:
    if all(value is None or isinstance(value, _NUMPY_TIMES) for value in values):
        return  # Arrow itself refuses a mixture of their units
    for value, stored in zip(values, array.to_pylist(), strict=True):
        if isinstance(value, pa.Scalar):
            continue
        if isinstance(value, np.generic) and not isinstance(value, _NUMPY_TIMES):
            value = value.item()  # NumPy would compare in the narrower type
        is_same_sort = is_declared or isinstance(value, bool) == isinstance(stored, bool)
        if not (is_same_sort and _is_equal(value, stored)):
            raise TypeError(f"{show(value)} would become {show(stored)}")


def _is_equal(value: Cell, stored: Cell) -> bool:
    if value == stored or (value != value and stored != stored):
        return True
    # In the hour that a change of the clocks repeats or skips, Python calls no two zones equal.
    if hasattr(value, "astimezone") and value.tzinfo and getattr(stored, "tzinfo", None):
        return bool(value.timestamp() == stored.timestamp() and not getattr(value, "nanosecond", 0))
    return False
