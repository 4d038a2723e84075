"""Applies the ``types`` option."""

import json
from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from wordspan.core.errors import ColumnError, keyword, message_of, option, show
from wordspan.io.faults import Faults, Rows
from wordspan.io.options import LIST_TYPE
from wordspan.io.schema.column_choice import find_column
from wordspan.io.schema.string_arrays import without_rows

_UNFIT = (pa.ArrowException, ValueError, TypeError, OverflowError, RecursionError)
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def convert(rows: Rows, types: Mapping[str, str], faults: Faults) -> pa.RecordBatch:
    batch, places = rows
    if not batch.num_columns:
        return batch
    for wanted, type_name in types.items():
        try:
            name = find_column(wanted, batch.schema.names)
        except ColumnError as error:
            raise ColumnError(
                f"{faults.name}: " + option("types") + " cannot be applied. " + message_of(error)
            ) from None
        target = _arrow_type(type_name)
        column = _cast_or_none(batch.column(name), target)
        if column is None:
            bad = set()
            for row in _unfit_rows(batch.column(name), target):
                value = show(batch.column(name)[row].as_py())
                faults.reject(
                    places[row],
                    f"column {name!r} holds {value}, which is not {type_name}. "
                    "Mend the cell, or change " + keyword("types") + ".",
                )
                bad.add(row)
            batch, places = without_rows(Rows(batch, places), bad)
            column = _cast(batch.column(name), target)
        batch = batch.set_column(batch.schema.names.index(name), name, column)
    return batch


def _arrow_type(name: str) -> pa.DataType:
    nested = LIST_TYPE.fullmatch(name)
    return pa.list_(_arrow_type(nested[1])) if nested else pa.type_for_alias(name)


def _unfit_rows(column: pa.Array, target: pa.DataType, start: int = 0) -> Iterator[int]:
    if _cast_or_none(column, target) is not None:
        return
    if len(column) <= 1:
        yield from range(start, start + len(column))
        return
    half = len(column) // 2
    yield from _unfit_rows(column[:half], target, start)
    yield from _unfit_rows(column[half:], target, start + half)


def _cast_or_none(column: pa.Array, target: pa.DataType) -> pa.Array | None:
    try:
        return _cast(column, target)
    except _UNFIT:
        return None


def _cast(column: pa.Array, target: pa.DataType) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), target)
    if column.type not in _TEXT_TYPES or target == pa.string():
        return column.cast(target)
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    text = pc.if_else(pc.equal(text, ""), pa.scalar(None, pa.string()), text)
    if pa.types.is_list(target):
        return _lists(text.to_pylist(), target)
    if pa.types.is_integer(target):
        # pandas writes whole numbers as 1.0 once their column has a gap.
        text = pc.replace_substring_regex(text, r"^(?:\+|(-))?(\d+)(?:\.0{1,2})?$", r"\1\2")
    return text.cast(target)


def _lists(texts: list[str | None], target: pa.DataType) -> pa.Array:
    cells = [text and json.loads(text) for text in texts]
    if not all(cell is None or isinstance(cell, list) for cell in cells):
        raise ValueError("not a JSON array")
    item = target
    while pa.types.is_list(item):
        item = item.value_type
    if item == pa.string():
        for row, text in enumerate(texts):
            spelled = text and json.loads(text, parse_int=str, parse_float=str)
            if spelled != cells[row]:
                pa.array([cells[row]])  # refuses a mixture of strings and numbers
                cells[row] = spelled
    try:
        return pa.array(cells).cast(target)
    except _UNFIT:
        # Each cell may fit although they have no type in common, as with [true] and [1].
        if len(cells) == 1:
            if item != pa.uint64():
                raise
            return pa.array(cells, target)
        half = len(cells) // 2
        return pa.concat_arrays([_lists(texts[:half], target), _lists(texts[half:], target)])
