"""Turning runs of rows into batches, padded if wanted."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.sizes import bytes_before
from wordspan.core.errors import (
    ColumnError,
    DataError,
    InputTypeError,
    OptionError,
    check_count,
    keyword,
    option,
    show,
)
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.core.values import PickledByName
from wordspan.dataset.node import Batches
from wordspan.dataset.row_pool import PART_BYTES, Indexes
from wordspan.io.schema.column_choice import find_column, matching_columns


def list_lengths(column: pa.Array) -> Indexes:
    return arrow.numbers_in(column.value_lengths().cast(pa.int64()), np.int64)


def nest(items: pa.Array, lengths: Any) -> pa.Array:
    """Lists of these lengths."""
    offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    if offsets[-1] >= 2**31:
        raise DataError("a batch has more than 2 billion cells; truncate rows, or make it smaller.")
    buffers = [None, pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(items.type), len(lengths), buffers, children=[items])


def stack(rows: pa.RecordBatch, sizes: Indexes) -> pa.RecordBatch:
    """One element for each run of rows."""
    return pa.RecordBatch.from_arrays([nest(c, sizes) for c in rows.columns], rows.schema.names)


@dataclass(frozen=True)
class Padding(PickledByName):
    """Every column of lists is padded: by ``values``, or else by its pad id, or with 0 or ""."""

    values: dict[str, Any]
    length_columns: dict[str, str]
    widths: dict[str, int]  # the others are padded to the longest row of each batch
    pad_ids: tuple[tuple[str | None, int | None], ...] = ()  # as ``lineage.pad_ids`` gives them

    @classmethod
    def of(
        cls,
        pad_ids: Mapping[str | None, int | None],
        values: Any,
        length_columns: Any,
        pad_info: Any = None,
    ) -> "Padding":
        for name, given in [
            ("pad_values", values),
            ("length_columns", length_columns),
            ("pad_info", pad_info),
        ]:
            if not isinstance(given, Mapping | None):
                raise InputTypeError(
                    option(name) + f" is {show(given)}; pass a dict by column name."
                )
        values, widths = dict(values or {}), {}
        for name, info in (pad_info or {}).items():
            if not isinstance(info, tuple | list) or len(info) != 2 or len(info[0] or [0]) != 1:
                raise OptionError(
                    option("pad_info") + f" has {show(info)}; pass ([length] or None, value)."
                )
            if info[0] and info[0][0] is not None:
                widths[name] = check_count(
                    f"the padded length of {name!r}", info[0][0], maximum=MAX_ROW_ITEMS
                )
            if info[1] is not None:
                values[name] = info[1]
        values = {
            name: getattr(value, "item", lambda v=value: v)() for name, value in values.items()
        }
        return cls(values, dict(length_columns or {}), widths, tuple(pad_ids.items()))

    def settings(self) -> list[Any]:
        return [sorted(d.items()) for d in (self.values, self.length_columns, self.widths)]

    def check(self, rows: pa.RecordBatch, first_row: int) -> None:
        """Refuse what cannot be padded, while the rows still have their numbers."""
        names = rows.schema.names
        named = {find_column(n, names) for n in (*self.values, *self.length_columns, *self.widths)}
        widths = _by_column(self.widths, names)
        for name, column in zip(names, rows.columns, strict=True):
            is_list = arrow.is_list(column.type)
            if (is_list or name in named) and (valid := arrow.valid_of(column)) is not None:
                raise DataError(
                    f"row {first_row + valid.argmin()}: column {name!r} is null, which cannot be "
                    "padded. Filter such rows out first."
                )
            if name in named and not is_list and len(rows):
                raise ColumnError(
                    f"column {name!r} holds {column.type}, not lists; tokenize it first."
                )
            if (
                name in widths
                and len(rows)
                and (lengths := list_lengths(column)).max() > widths[name]
            ):
                raise DataError(
                    f"row {first_row + lengths.argmax()}: column {name!r} has {lengths.max()} "
                    f"items, more than its padded length {widths[name]}. Truncate it first."
                )
        if taken := set(self.length_columns.values()) & set(names):
            raise ColumnError(
                f"there is already a column {min(taken)!r}; name the lengths otherwise."
            )

    def stacked(
        self, rows: pa.RecordBatch, sizes: Indexes, least: Mapping[str, Indexes]
    ) -> Batches:
        """An element for each run of rows, padded a few at a time, since they may grow a lot."""
        starts, widths = bytes_before(sizes), _by_column(self.widths, rows.schema.names)
        padded_bytes = np.zeros(len(sizes))
        for name, column in zip(rows.schema.names, rows.columns, strict=True):
            if len(rows) and arrow.is_list(column.type):
                lengths = list_lengths(column)
                longest = np.maximum.reduceat(lengths, starts[:-1])
                wanted = np.maximum(longest, widths.get(name, least.get(name, 0)))
                padded_bytes += (
                    wanted * sizes * (column.nbytes / (lengths.sum() + len(lengths)) + 1)
                )
        parts = np.cumsum(padded_bytes) // PART_BYTES
        for first, end in pairwise([0, *(np.flatnonzero(np.diff(parts)) + 1), len(sizes)]):
            part = rows.slice(starts[first], starts[end] - starts[first])
            own = {name: widths[first:end] for name, widths in least.items()}
            yield stack(self.apply(part, sizes[first:end], own), sizes[first:end])

    def apply(
        self, rows: pa.RecordBatch, sizes: Indexes, least: Mapping[str, Indexes]
    ) -> pa.RecordBatch:
        """Pad runs of rows. ``least`` gives some columns a width for each run."""
        names = rows.schema.names
        values, widths = _by_column(self.values, names), _by_column(self.widths, names)
        columns = dict(zip(names, rows.columns, strict=True))
        for name, length_name in _by_column(self.length_columns, names).items():
            lengths = list_lengths(rows[name]) if len(rows) else np.zeros(0, np.int64)
            columns[length_name] = arrow.from_numbers(lengths)
        for name in names:
            if len(rows) and arrow.is_list(rows[name].type):
                lengths = list_lengths(rows[name])
                longest = np.maximum.reduceat(lengths, np.cumsum(sizes) - sizes)
                wanted = np.repeat(np.maximum(longest, widths.get(name, least.get(name, 0))), sizes)
                items, value = rows[name].flatten(), values.get(name)
                if value is None and pa.types.is_integer(_innermost(items.type)):
                    value = self._pad_id(name, names)
                items = _padded(name, items, lengths, wanted, value)
                columns[name] = nest(items, wanted)
        return pa.RecordBatch.from_pydict(columns)

    def _pad_id(self, name: str, names: list[str]) -> int:
        known = dict(self.pad_ids)
        own = [n for key, n in known.items() if key and matching_columns(key, names) == [name]]
        number = own[-1] if own else known.get(None, 0)
        if number is None and name not in _by_column(self.length_columns, names):
            raise OptionError(
                f"the ids in column {name!r} have no pad token, and 0 may be a real token. Add "
                "'<pad>' to the vocabulary, or pass "
                + keyword("pad_values", {name: ...})
                + " or "
                + keyword("length_columns", {name: "length"})
                + "."
            )
        return number or 0


def _innermost(type_: pa.DataType) -> pa.DataType:
    return _innermost(type_.value_type) if arrow.is_list(type_) else type_


def _by_column(options: Mapping[str, Any], names: list[str]) -> dict[str, Any]:
    return {find_column(name, names): given for name, given in options.items()}


def _padded(name: str, items: pa.Array, lengths: Indexes, wanted: Indexes, value: Any) -> pa.Array:
    if not wanted.any():  # rows that are all empty may show no type, but the padding does
        is_untyped = pa.types.is_null(items.type) and value is not None
        return pa.array([value])[:0] if is_untyped else items
    runs = np.stack([lengths, wanted - lengths], axis=1).ravel()
    is_real = np.repeat(np.arange(len(runs)) % 2 == 0, runs)
    filler, kind = _filler(name, items, value), arrow.kind_of(items.type)
    if kind and kind.depth == 0 and kind.item != "string" and not items.null_count:
        numbers = np.full(len(is_real), filler[0].as_py(), kind.item)
        numbers[is_real] = arrow.numbers_in(items, kind.item)
        return arrow.from_numbers(numbers)
    indexes = np.full(len(is_real), len(items))
    indexes[is_real] = np.arange(len(items))
    return pa.concat_arrays([items, filler]).take(arrow.from_numbers(indexes))


def exact_item(value: object, type_: pa.DataType | None) -> pa.Array | None:
    """An array of this one value, or None if the type cannot hold it."""
    if type_ is not None and pa.types.is_integer(type_) and type(value) is int:
        bounds = np.iinfo(str(type_))  # this way spares importing pandas
        fits = bounds.min <= value <= bounds.max
        return arrow.from_numbers(np.array([value], str(type_))) if fits else None
    try:
        item = pa.array([value], type_)
    except arrow.CONVERSION_ERRORS:
        return None
    return item if pa.types.is_floating(item.type) or item[0].as_py() == value else None


def _filler(name: str, items: pa.Array, value: Any) -> pa.Array:
    """One item of padding. Where items are vectors, it is a vector of their width."""
    if arrow.is_list(items.type):
        width = int(list_lengths(items).max(initial=0))
        return pa.array([_filler(name, items.flatten(), value).to_pylist() * width], items.type)
    if value is None:
        value = "" if arrow.is_text(items.type) else False if items.type == pa.bool_() else 0
    if (filler := exact_item(value, items.type)) is not None:
        return filler
    raise OptionError(
        f"column {name!r} holds {items.type}, which cannot be padded with {show(value)}; "
        "pass a value of that type in " + option("pad_values") + ", or select the other columns."
    )
