"""Finds the rows of a JSON document, in the layouts that pandas, Polars and web services write."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from wordspan.columns.python_values import Shape
from wordspan.core.errors import keyword, option, show
from wordspan.core.rows import Cell
from wordspan.io.decoding import TextFile
from wordspan.io.faults import Faults
from wordspan.io.json.columns import in_one_type
from wordspan.io.json.parser import Item, ValueScanner, parser_for
from wordspan.io.options import ReadOptions
from wordspan.io.schema.column_choice import matching_columns

Object = dict[str, Cell]

_PROSE = re.compile(r"\S\s+\S|[\u3001-\u9fff]{4}")


def document_items(file: TextFile, options: ReadOptions) -> Iterator[Item]:
    """The elements of an array, a table in one object, or values one after another."""
    scanner = ValueScanner(file, parser_for(options))
    if scanner.peek() == "[":
        yield from _array_rows(scanner.elements(), options, file.faults)
        if scanner.peek():
            raise scanner.error(
                "more follows the array; for a value per line pass " + keyword("format", "jsonl")
            )
        return
    values = scanner.values()
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        line, members, size = first[0]
        rows = _object_rows(members, options, file.faults)
        yield from ((line, row, size // len(rows)) for row in rows)
    else:
        yield from chain(first, values)


def _array_rows(items: Iterator[Item], options: ReadOptions, faults: Faults) -> Iterator[Item]:
    """Arrays are lists, such as of tokens, unless they can only be pandas' ``orient="values"``."""
    head = list(islice(items, 1))
    items = chain(head, items)
    cells = head[0][1] if head else None
    names = list(options.column_names or ())
    is_named = isinstance(cells, list) and len(cells) == len(names) > 1
    is_declared = (names or ["text"])[0] in (options.types or ())
    if not isinstance(cells, list) or not (is_named or not (is_declared or _fit(cells))):
        yield from items
        return
    if not is_named:
        names = list(map(str, range(len(cells))))
    for line, value, size in items:
        if isinstance(value, list) and len(value) == len(names):
            yield line, dict(zip(names, value, strict=True)), size
        else:
            faults.reject(line, f"{show(value)} is not an array of {len(names)} cells.")


def _object_rows(members: Object, options: ReadOptions, faults: Faults) -> list[Object]:
    """The rows of a document that is one object."""
    rows = _split_rows(members)
    if rows is not None or (rows := _polars_rows(members)) is not None:
        return rows
    tables = [key for key, value in members.items() if _is_list_of(value, dict) and value]
    if len(tables) == 1:
        return _wrapped_rows(members, tables[0], options, faults)
    rows = None if tables else _column_rows(members)
    if rows is not None:
        return rows
    return _labelled_rows(members) or [members]


def _wrapped_rows(members: Object, key: str, options: ReadOptions, faults: Faults) -> list[Object]:
    """An object with one list of objects may wrap a table, or be a document that has comments."""
    outer = list(members)
    if any(matching_columns(part, outer) for n in options.wanted for part in (n, n.split(".")[0])):
        return [members]
    for name, value in members.items() if not options.wanted else ():
        if isinstance(value, str) and (_PROSE.search(value) or name in members[key][0]):
            raise faults.error(
                1,
                f"the object may be one row, or hold its rows under {key!r}, in which case its "
                f"{name!r} would be lost. Name the keys that you want with "
                + option("columns")
                + ".",
            )
    rows: list[Object] = members[key]
    return rows


def _column_rows(members: Object) -> list[Object] | None:
    values = list(members.values())
    if values and _is_list_of(values, dict):
        index = list(values[0])  # pandas writes {column: {row number: cell}}
        if all(map(str.isdigit, index)) and all(list(value) == index for value in values):
            values = [list(value.values()) for value in values]
    if values and _is_list_of(values, list) and len(set(map(len, values))) == 1:
        return _zipped(members, zip(*values, strict=True))
    return None


def _split_rows(members: Object) -> list[Object] | None:
    """pandas' ``orient="split"``, of a frame or a series, and ``"table"`` when it has no rows."""
    keys, data = members.keys() - {"index"}, members.get("data")
    if not isinstance(data, list):
        return None
    if keys == {"schema", "data"} and not data and isinstance(members["schema"], dict):
        return []
    if keys == {"name", "data"} and "index" in members and not _is_list_of(data, dict):
        header, data = [members["name"]], [[cell] for cell in data]
    elif keys == {"columns", "data"}:
        header = members["columns"]
    else:
        return None
    index = members.get("index", list(range(len(data))))
    if not (isinstance(header, list) and isinstance(index, list) and _is_list_of(data, list)):
        return None
    names = ["text" if name is None else str(name) for name in header]
    if len(index) != len(data) or not {len(set(names)), *map(len, data)} <= {len(names)}:
        return None
    return _with_index(_zipped(names, data), index)


def _polars_rows(members: Object) -> list[Object] | None:
    """Polars' column-oriented layout: ``{"columns": [{"name", "datatype", "values"}]}``."""
    columns = members.get("columns")
    if len(members) > 1 or not isinstance(columns, list) or not columns:
        return None
    if not all(map(_is_series, columns)):
        return None
    cells = {str(column["name"]): _series_values(column) for column in columns}
    if len(cells) < len(columns) or len(set(map(len, cells.values()))) > 1:
        return None
    return _zipped(cells, zip(*cells.values(), strict=True))


def _is_series(value: Cell) -> bool:
    is_named = isinstance(value, dict) and {"name", "datatype"} <= value.keys()
    return is_named and isinstance(value.get("values"), list)


def _series_values(series: Object) -> list[Cell]:
    values = series["values"]
    if isinstance(series["datatype"], dict) and "Struct" in series["datatype"]:
        return _polars_rows({"columns": values}) or list(values)
    return [_series_values(value) if _is_series(value) else value for value in values]


def _labelled_rows(members: Object) -> list[Object] | None:
    """pandas' ``orient="index"``, and ``"columns"`` when the rows have labels."""
    values = list(members.values())
    if not values or not _is_list_of(values, dict) or not values[0]:
        return None
    inner = list(values[0])
    if not all(map(str.isdigit, members)):
        if len(values) < 2 or any(list(value) != inner for value in values):
            return None
        # A column has one type. Where that does not tell, tables are longer than wide.
        keys_fit = all(_fit(list(value.values())) for value in values)
        inner_keys_fit = all(map(_fit, _columns_of(values)))
        if keys_fit and (not inner_keys_fit or len(inner) >= len(values)):
            rows = _zipped(members, _columns_of(values))
            return _with_index(rows, inner)
    return _with_index(values, list(members))


def _with_index(rows: list[Object], index: list[Cell]) -> list[Object]:
    """Labels that are more than the rows' numbers become a column."""
    if list(map(str, index)) == list(map(str, range(len(rows)))):
        return rows
    name, taken = "index", set(chain.from_iterable(rows))
    while name in taken:
        name = "_" + name
    return [{name: label, **row} for label, row in zip(index, rows, strict=True)]


def _zipped(names: Iterable[str], rows: Iterable[Iterable[Cell]]) -> list[Object]:
    return [dict(zip(names, cells, strict=True)) for cells in rows]


def _columns_of(rows: list[Object]) -> list[list[Cell]]:
    return [[row.get(key) for row in rows] for key in dict.fromkeys(chain.from_iterable(rows))]


def _is_list_of(value: Cell, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _fit(cells: list[Cell]) -> bool:
    return in_one_type(cells, Shape()) is not None
