"""The one type that holds the values of two, and arrays in it, with no value changed."""

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, python_values
from wordspan.columns.layouts import plain, plain_type
from wordspan.columns.python_values import JSON, is_object_map, is_plain_list
from wordspan.columns.strings import offsets_from

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def merge_types(earlier: pa.DataType, later: pa.DataType) -> pa.DataType | None:
    """None if there is no such type. Whether each number fits shows only in ``widen``."""
    if earlier == later or pa.types.is_null(later):
        return earlier
    if pa.types.is_null(earlier):
        return later
    earlier, later = _plain(earlier), _plain(later)
    pair = (earlier, later)
    if earlier == later:
        return plain_type(earlier)
    if all(type_ in _TEXT_TYPES for type_ in pair):
        return pa.large_string()
    if JSON in pair and all(map(_has_json_form, pair)):
        return JSON
    if pa.uint64() in pair and pa.int64() in pair:
        return pa.uint64()
    if all(map(is_plain_list, pair)):
        item = merge_types(earlier.value_type, later.value_type)
        make = pa.large_list if any(map(pa.types.is_large_list, pair)) else pa.list_
        return None if item is None else make(_widened(earlier.value_field, item))
    if all(map(pa.types.is_struct, pair)):
        return _merge_structs(earlier, later)
    if any(map(is_object_map, pair)) and all(map(_is_object, pair)):
        return _map_for([*_member_types(earlier), *_member_types(later)])
    if list(map(plain_type, pair)) != list(pair):
        return merge_types(*map(plain_type, pair))
    if _would_change(earlier, later) or _would_change(later, earlier):
        return None
    if all(map(arrow.is_list, pair)) and merge_types(earlier.value_type, later.value_type) is None:
        return None
    try:
        schemas = [pa.schema({"column": type_}) for type_ in pair]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return None


def _would_change(source: pa.DataType, target: pa.DataType) -> bool:
    """Arrow offers to make bytes of texts, and floats of decimals."""
    if source in _TEXT_TYPES:
        is_bytes = arrow.is_text(target) or pa.types.is_fixed_size_binary(target)
        return is_bytes and target not in _TEXT_TYPES
    return bool(pa.types.is_decimal(source) and pa.types.is_floating(target))


def _merge_structs(earlier: pa.DataType, later: pa.DataType) -> pa.DataType | None:
    if any(len(set(type_.names)) < type_.num_fields for type_ in (earlier, later)):
        return None  # fields are matched by name
    fields = {field.name: field.with_nullable(True) for field in earlier}
    count = len(fields.keys() | {field.name for field in later})
    # Wide structs are the user's own, since we would have made maps of them.
    if max(earlier.num_fields, later.num_fields) < python_values.MAP_KEYS <= count:
        as_map = _map_for([*_member_types(earlier), *_member_types(later)])
        if as_map is not None:
            return as_map
    for field in later:
        known = fields.get(field.name, field)
        merged = merge_types(known.type, field.type)
        if merged is None:
            return None
        fields[field.name] = _widened(known, merged)
    return pa.struct(fields.values())


def _widened(field: pa.Field, type_: pa.DataType) -> pa.Field:
    return field.with_type(type_).with_nullable(True)


def _is_object(type_: pa.DataType) -> bool:
    return isinstance(type_, pa.StructType) or (
        isinstance(type_, pa.MapType) and type_.key_type == pa.string()
    )


def _member_types(type_: pa.DataType) -> list[pa.DataType]:
    return [type_.item_type] if pa.types.is_map(type_) else [field.type for field in type_]


def _map_for(members: list[pa.DataType]) -> pa.DataType | None:
    item = pa.null()
    for member in members:
        if (item := merge_types(item, member)) is None:
            return python_values.map_of(JSON) if all(map(_has_json_form, members)) else None
    return python_values.map_of(item)


def _has_json_form(type_: pa.DataType) -> bool:
    if _is_object(type_):
        return all(map(_has_json_form, _member_types(type_)))
    if is_plain_list(type_):
        return _has_json_form(type_.value_type)
    is_number = pa.types.is_integer(type_) or pa.types.is_floating(type_)
    return is_number or type_ in (JSON, pa.null(), pa.bool_(), *_TEXT_TYPES)


def _plain(type_: pa.DataType) -> pa.DataType:
    return type_.value_type if pa.types.is_dictionary(type_) else type_


def widen(column: pa.Array, target: pa.DataType) -> pa.Array:
    """Raises TypeError or ValueError, as Arrow's errors also are, if a value would change.

    Arrow's safe cast checks ranges, but still parses text, rounds floats and drops fields.
    """
    if column.type == target:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), target)
    if (column := plain(column)).type == target:
        return column
    source = column.type
    if target == JSON and _has_json_form(source):
        return python_values.build(python_values.to_python(_marked(column)), JSON)
    if pa.types.is_fixed_size_list(source) and getattr(target, "list_size", -1) == source.list_size:
        return _widen_fixed_lists(column, target)
    if is_plain_list(source) and is_plain_list(plain_type(target)):
        return _widen_lists(column, target)
    if pa.types.is_struct(source) and pa.types.is_struct(target):
        return _widen_structs(column, target)
    if pa.types.is_map(source) and pa.types.is_map(target):
        return _widen_maps(column, target)
    if pa.types.is_struct(source) and is_object_map(target):
        return _structs_as_maps(column, target)
    are_floats = pa.types.is_floating(source) and pa.types.is_floating(_plain(target))
    if are_floats and source.bit_width > _plain(target).bit_width:
        raise TypeError(f"{target} would round {source}")
    if source == JSON or merge_types(source, target) is None:
        raise TypeError(f"{source} is not {target}")
    if not pa.types.is_dictionary(target):
        return column.cast(target)
    coded = column.cast(plain_type(target)).dictionary_encode()
    parts = coded.indices.cast(target.index_type), coded.dictionary.cast(target.value_type)
    return pa.DictionaryArray.from_arrays(*parts, ordered=target.ordered)


def _marked(column: pa.Array) -> pa.Array:
    """Parquet may not keep the mark of a map, without which it would come out as pairs."""
    marked = _marked_type(column.type)
    return column.view(marked) if python_values.holds_object_map(marked) else column


def _marked_type(type_: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_marked_type(field.type)) for field in type_])
    if pa.types.is_list(type_):
        return pa.list_(_marked_type(type_.value_type))
    return python_values.map_of(_marked_type(type_.item_type)) if pa.types.is_map(type_) else type_


def _widen_lists(column: pa.Array, target: pa.DataType) -> pa.Array:
    valid = arrow.valid_of(column)
    lengths = np.diff(arrow.offsets_of(column)) * (True if valid is None else valid)
    items = widen(column.flatten(), target.value_type)
    if is_plain_list(target):
        return python_values.nested(target, valid, offsets_from(lengths), [items])
    width = np.int32 if pa.types.is_list_view(target) else np.int64
    views = [pa.py_buffer(part.astype(width)) for part in (offsets_from(lengths), lengths)]
    buffers = [arrow.validity_buffer(valid), *views]
    return pa.Array.from_buffers(target, len(column), buffers, children=[items])


def _widen_fixed_lists(column: pa.Array, target: pa.DataType) -> pa.Array:
    size = target.list_size
    items = column.values.slice(column.offset * size, len(column) * size)
    return python_values.nested(target, _present(column), None, [widen(items, target.value_type)])


def _widen_maps(column: pa.Array, target: pa.DataType) -> pa.Array:
    offsets = arrow.offsets_of(column)
    keys, items = column.values[offsets[0] : offsets[-1]].flatten()
    children = [widen(keys, target.key_type), widen(items, target.item_type)]
    return python_values.nested(target, arrow.valid_of(column), offsets - offsets[0], children)


def _widen_structs(column: pa.Array, target: pa.DataType) -> pa.Array:
    members = dict(zip(column.type.names, column.flatten(), strict=True))
    if lost := members.keys() - set(target.names):
        raise TypeError(f"{target} lacks {sorted(lost)}")
    absent = pa.nulls(len(column))
    fields = [widen(members.get(field.name, absent), field.type) for field in target]
    return python_values.nested(target, _present(column), None, fields)


def _structs_as_maps(column: pa.Array, target: pa.DataType) -> pa.Array:
    """A struct cannot tell a null from a missing key, so a row keeps the keys that have values."""
    members = column.flatten()
    rows = [np.flatnonzero(_present(member)) for member in members]
    owners = np.concatenate([np.zeros(0, np.int64), *rows])
    order = np.argsort(owners, kind="stable")
    numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))[order]
    keys = pa.array(column.type.names, pa.string()).take(arrow.from_numbers(numbers))
    parts = [widen(member.drop_null(), target.item_type) for member in members]
    items = pa.concat_arrays([pa.nulls(0, target.item_type), *parts])
    offsets = offsets_from(np.bincount(owners, minlength=len(column)))
    children = [keys, items.take(arrow.from_numbers(order))]
    return python_values.nested(target, arrow.valid_of(column), offsets, children)


def _present(column: pa.Array) -> np.typing.NDArray[np.bool_]:
    valid = arrow.valid_of(column)
    return np.ones(len(column), np.bool_) if valid is None else valid
