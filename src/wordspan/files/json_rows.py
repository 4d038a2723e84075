"""Builds batches from JSON values, typed as JSON typed them."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from wordspan.core.errors import did_you_mean, keyword, option, show, warn
from wordspan.files import streams
from wordspan.files.columns import matching_columns
from wordspan.files.json_values import Item
from wordspan.files.notices import Faults
from wordspan.files.options import ReadOptions
from wordspan.files.rows import Rows

_UNFIT = (pa.ArrowException, OverflowError, TypeError, RecursionError)


def read_json_rows(items: Iterator[Item], options: ReadOptions, faults: Faults) -> Iterator[Rows]:
    """A batch has every key seen so far, so later batches may be wider."""
    declared = list(options.types or ())
    bare_name = options.column_names[0] if options.column_names else "text"
    types: dict[str, pa.DataType] = {}
    keys: dict[str, None] = {}
    for places, values in _groups(items):
        rows = [value if isinstance(value, dict) else {bare_name: value} for value in values]
        keys.update(dict.fromkeys(chain.from_iterable(rows)))
        # A declared column exists from the first batch on, even if its key comes late.
        as_text = [
            match for name in declared for match in matching_columns(name, list(keys)) or [name]
        ]
        columns = {}
        for name in dict.fromkeys([*keys, *as_text]):
            cells = [row.get(name) for row in rows]
            if name in as_text:
                column = pa.array(map(_as_text, cells), pa.string())
            else:
                column = _column(name, cells, places, faults)
            if pa.types.is_null(column.type) and name in types:
                column = pa.nulls(len(cells), types[name])
            columns[name], types[name] = column, column.type
        if rows and not columns:
            columns[bare_name] = pa.nulls(len(rows))  # a batch with no column has no rows
        yield Rows(pa.RecordBatch.from_pydict(columns), places)
    for name in declared:
        if keys and not matching_columns(name, list(keys)):
            hint = did_you_mean(name, keys)
            warn(
                f"{faults.name}: "
                + option("types")
                + f" names {name!r}, but no row has that key.{hint}"
            )


def _groups(items: Iterator[Item]) -> Iterator[tuple[list[int], list[Any]]]:
    places: list[int] = []
    values: list[Any] = []
    total = 0
    for line, value, size in items:
        places.append(line)
        values.append(value)
        total += size + 8
        if total >= streams.BATCH_BYTES:
            yield places, values
            places, values, total = [], [], 0
    yield places, values


def _as_text(cell: Any) -> str | None:
    """Declared columns pass through text, like CSV cells, so that one rule converts both."""
    if cell is None or isinstance(cell, str):
        return cell
    return None if cell != cell else json.dumps(cell, ensure_ascii=False)


def _column(name: str, cells: list[Any], places: list[int], faults: Faults) -> pa.Array:
    column = _convert(cells)
    if column is not None:
        return column
    bad = bisect_left(range(len(cells)), True, key=lambda row: _convert(cells[: row + 1]) is None)
    raise faults.error(
        places[bad],
        f"column {name!r} holds {show(cells[bad])}, which fits no one type with the rows above. "
        "Pass " + keyword("types", {name: "string"}) + " to read the column as text.",
    )


def _convert(cells: list[Any]) -> pa.Array | None:
    try:
        return pa.array(cells) if _is_uniform(cells) else None
    except _UNFIT:
        return None


def _is_uniform(cells: list[Any]) -> bool:
    """Left to itself, pyarrow turns ``true`` among floats into 1.0."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {list}:
        return _is_uniform(list(chain.from_iterable(filter(None, cells))))
    if kinds == {dict}:
        members: dict[str, list[Any]] = {}
        for cell in filter(None, cells):
            for key, value in cell.items():
                members.setdefault(key, []).append(value)
        return all(map(_is_uniform, members.values()))
    return len(kinds) <= 1 or kinds == {int, float}
