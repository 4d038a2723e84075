"""Python's dicts in Arrow: a struct for records, a map where the keys are data.

A struct stores every key for every row, so word counts would cost rows times words. Our maps carry
a mark and come back as dicts; a map from the user comes back as pairs, as Arrow gives it. Where the
values of a map fit no one type, each is stored as JSON text.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from wordspan.core.arrays.exactness import check_convertible, check_unchanged
from wordspan.core.rows import Cell
from wordspan.core.strings import Array, offsets_from

MAP_KEYS = 200  # objects with this many distinct keys become maps
JSON = pa.json_(pa.string())

_MARK = {b"wordspan": b"object"}
_NULL = type(None)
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
