"""Python's values in Arrow, unchanged or refused.

A dict becomes a struct if it is a record, and a map if its keys are data.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from wordspan.columns.strings import Array, offsets_from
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


MAP_KEYS = 200  # objects with this many distinct keys become maps
JSON = pa.json_(pa.string())

_MARK = {b"wordspan": b"object"}
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Shape:
    """The keys that the objects at one place in a column have shown so far."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._inner: dict[str | None, Shape] = {}

    def is_map(self, keys: Iterable[str]) -> bool:
        """Take note of more keys."""
        if len(self._keys) < MAP_KEYS:
            self._keys.update(keys)
        return len(self._keys) >= MAP_KEYS

    def copy(self) -> "Shape":
        new = Shape()
        new._keys = set(self._keys)
        new._inner = {key: inner.copy() for key, inner in self._inner.items()}
        return new

    def inner(self, key: str | None = None) -> "Shape":
        """The shape under a key; without one, that of a list's items or a map's values."""
        if key not in self._inner:
            self._inner[key] = Shape()
        return self._inner[key]


def map_of(item: pa.DataType) -> pa.DataType:
    return pa.map_(pa.string(), pa.field("value", item, metadata=_MARK))


def is_object_map(type_: pa.DataType) -> bool:
    return isinstance(type_, pa.MapType) and _MARK.items() <= (
        (type_.item_field.metadata or {}).items()
    )


def is_plain_list(type_: pa.DataType) -> bool:
    return isinstance(type_, pa.ListType | pa.LargeListType)


def holds_object_map(type_: pa.DataType) -> bool:
    if pa.types.is_struct(type_):
        return any(holds_object_map(field.type) for field in type_)
    return holds_object_map(type_.value_type) if is_plain_list(type_) else is_object_map(type_)


def infer_type(
    values: Sequence[Cell], shape: Shape, leaf_type: Callable[[Sequence[Cell]], pa.DataType]
) -> pa.DataType:
    """``leaf_type`` types all but lists and dicts, and raises TypeError if values are mixed."""
    kinds = set(map(type, values)) - {_NULL}
    if kinds and all(issubclass(kind, list | tuple) for kind in kinds):
        return pa.list_(infer_type(_items(values), shape.inner(), leaf_type))
    if not kinds or not all(issubclass(kind, dict) for kind in kinds):
        return leaf_type(values)
    members: dict[str, list[Cell]] = {}
    for value in filter(None, values):
        for key, member in value.items():
            members.setdefault(key, []).append(member)
    if not all(isinstance(key, str) for key in members):
        raise TypeError("a key is not a string")
    if not shape.is_map(members):
        return pa.struct(
            {key: infer_type(cells, shape.inner(key), leaf_type) for key, cells in members.items()}
        )
    try:
        return map_of(infer_type(_items(members.values()), shape.inner(), leaf_type))
    except TypeError:
        return map_of(JSON)


def build(values: Sequence[Cell], type_: pa.DataType) -> pa.Array:
    """As ``pa.array``, also for our maps."""
    if type_ == JSON:
        texts = [None if value is None else _ENCODER.encode(value) for value in values]
        return pa.ExtensionArray.from_storage(JSON, pa.array(texts, pa.string()))
    if not holds_object_map(type_):
        return pa.array(values, type_)
    valid = np.array([value is not None for value in values], np.bool_)
    if pa.types.is_struct(type_):
        fields = [build([v and v.get(f.name) for v in _or_none(values)], f.type) for f in type_]
        return nested(type_, valid, None, fields)
    offsets = offsets_from(np.array([len(value or ()) for value in values], np.int64))
    if is_plain_list(type_):
        return nested(type_, valid, offsets, [build(_items(values), type_.value_type)])
    items = build(_items(value.values() for value in values if value), type_.item_type)
    return nested(type_, valid, offsets, [pa.array(_items(values), pa.string()), items])


def nested(
    type_: pa.DataType, valid: "Array | None", offsets: "Array | None", children: list[pa.Array]
) -> pa.Array:
    """A struct of fields, a list of items, or a map of keys and values. Structs need ``valid``."""
    buffers = [None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))]
    if offsets is None:
        assert valid is not None
        return pa.Array.from_buffers(type_, len(valid), buffers, children=children)
    if pa.types.is_map(type_):
        children = [pa.StructArray.from_arrays(children, fields=list(type_.field(0).type))]
    width = np.int64 if pa.types.is_large_list(type_) else np.int32
    buffers.append(pa.py_buffer(np.ascontiguousarray(offsets, width)))
    return pa.Array.from_buffers(type_, len(offsets) - 1, buffers, children=children)


def with_maps(values: Sequence[Cell]) -> pa.Array | None:
    """A function's results, if they hold dicts that should be maps and can be."""
    try:
        if not isinstance(_first_leaf(values), dict):
            return None
        type_ = infer_type(values, Shape(), _python_type)
        if not holds_object_map(type_):
            return None
        _check_keys(values)
        return build(values, type_)
    except (pa.ArrowException, ValueError, OverflowError, TypeError, RecursionError):
        return None


def to_python(array: pa.Array) -> list[Cell]:
    """As ``to_pylist``, with dicts for our maps."""
    values: list[Cell] = array.to_pylist()
    return list(map(_restorer(array.type), values)) if holds_object_map(array.type) else values


def _restorer(type_: pa.DataType) -> Callable[[Cell], Cell]:
    if not holds_object_map(type_):
        return lambda value: value
    if pa.types.is_struct(type_):
        fields = {field.name: _restorer(field.type) for field in type_}
        return lambda value: value and {key: fields[key](cell) for key, cell in value.items()}
    if is_plain_list(type_):
        item = _restorer(type_.value_type)
        return lambda value: value and list(map(item, value))
    member = _parsed if type_.item_type == JSON else _restorer(type_.item_type)
    return lambda pairs: None if pairs is None else {key: member(cell) for key, cell in pairs}


def _parsed(text: str | None) -> Cell:
    return text and json.loads(text)


def _items(groups: Iterable[Cell]) -> list[Cell]:
    return list(chain.from_iterable(filter(None, groups)))


def _or_none(values: Sequence[Cell]) -> list[Cell]:
    return [value or None for value in values]


def _check_keys(values: Iterable[Cell]) -> None:
    """JSON text would make a string of any key."""
    for value in values:
        if isinstance(value, dict):
            if not all(isinstance(key, str) for key in value):
                raise TypeError("a key is not a string")
            _check_keys(value.values())
        elif isinstance(value, list | tuple):
            _check_keys(value)


def _first_leaf(values: Sequence[Cell]) -> Cell:
    for value in values:
        leaf = _first_leaf(value) if isinstance(value, list | tuple) else value
        if leaf is not None:
            return leaf
    return None


def _python_type(values: Sequence[Cell]) -> pa.DataType:
    kinds = set(map(type, values)) - {_NULL}
    if len(kinds) > 1 and any(issubclass(kind, bool | dict) for kind in kinds):
        raise TypeError("the values are of mixed types")
    try:
        check_convertible(values)
        array = pa.array(values)
        check_unchanged(values, array)
        return array.type
    except pa.ArrowInvalid as error:
        raise TypeError("the values are of mixed types") from error
