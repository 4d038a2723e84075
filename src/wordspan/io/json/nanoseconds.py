"""Times in nanoseconds as text. Python's own types hold only microseconds, and pyarrow needs
pandas to give them at all.
"""

import datetime

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core.rows import Cell

_EPOCH = datetime.datetime(1970, 1, 1)
_DAY = 86_400 * 10**9


def _is_in_nanoseconds(type_: pa.DataType) -> bool:
    return getattr(type_, "unit", None) == "ns"


def _as_integers(type_: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(type_):
        inner = _as_integers(type_.value_type)
        return type_ if inner == type_.value_type else inner
    if pa.types.is_map(type_):
        inner = [_as_integers(part) for part in (type_.key_type, type_.item_type)]
        return type_ if inner == [type_.key_type, type_.item_type] else pa.map_(*inner)
    if arrow.is_list(type_):
        inner = _as_integers(type_.value_type)
        return type_ if inner == type_.value_type else pa.large_list(inner)
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_as_integers(field.type)) for field in type_])
    return pa.int64() if _is_in_nanoseconds(type_) else type_


def has_nanoseconds(type_: pa.DataType) -> bool:
    return bool(_as_integers(type_) != type_)


def with_nanoseconds_as_text(column: pa.Array) -> list[Cell]:
    """The column's Python values, with such times as pandas would write them."""
    column = arrow.decoded(column)
    values = column.cast(_as_integers(column.type)).to_pylist()
    return [_restored(value, column.type) for value in values]


def _restored(value: Cell, type_: pa.DataType) -> Cell:
    if value is None:
        return None
    if pa.types.is_dictionary(type_):
        return _restored(value, type_.value_type)
    if pa.types.is_map(type_):
        return [(_restored(k, type_.key_type), _restored(v, type_.item_type)) for k, v in value]
    if arrow.is_list(type_):
        return [_restored(item, type_.value_type) for item in value]
    if pa.types.is_struct(type_):
        return {field.name: _restored(value[field.name], field.type) for field in type_}
    return _as_text(value, type_) if _is_in_nanoseconds(type_) else value


def _as_text(count: int, type_: pa.DataType) -> str:
    microseconds, rest = divmod(count, 1000)
    moment = _EPOCH + datetime.timedelta(microseconds=microseconds)
    if zone := getattr(type_, "tz", None):
        moment = moment.replace(tzinfo=datetime.UTC).astimezone(pa.lib.string_to_tzinfo(zone))
    text = moment.isoformat(timespec="microseconds" if rest else "auto")
    text = f"{text[:26]}{rest:03}{text[26:]}" if rest else text
    if pa.types.is_duration(type_):
        return f"{count // _DAY} days {'+' * (count < 0)}{text[11:]}"
    return text if pa.types.is_timestamp(type_) else text[11:]
