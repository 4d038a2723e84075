"""Applies the ``columns`` option, whose names may lead into nested values."""

from collections.abc import Collection, Sequence

import pyarrow as pa

from wordspan.core.errors import ColumnError, message_of, option, show
from wordspan.io.schema.column_choice import find_column, matching_columns

Route = tuple[str, ...]  # a column's name, and then the field or the key at each level


class Selection:
    """The columns that are wanted of one file; all of them if ``names`` is ``None``.

    The file need not have those in ``optional``, which its path gives.
    """

    def __init__(self, names: Sequence[str] | None, optional: Collection[str], file: str) -> None:
        self._names, self._optional, self._file = names, optional, file

    def routes(self, schema: pa.Schema) -> list[Route] | None:
        """The way to each wanted column, or ``None`` if the file must be read whole."""
        return list(self._find(schema).values()) or None

    def apply(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        if self._names is None or list(self._names) == batch.schema.names:
            return batch
        if not (routes := self._find(batch.schema)):
            return batch  # something has to count the rows
        fields, columns = [], []
        for name, (first, *steps) in routes.items():
            column = batch.column(first)
            if steps:
                column.validate()
            for step in steps:
                column = _descend(column, step)
            fields.append(pa.field(name, column.type) if steps else batch.field(first))
            columns.append(column)
        return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields))

    def arrange(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Put the path's columns where they were named, and the rest of them last."""
        if self._names is None or not self._optional or not batch.num_columns:
            return batch
        present = batch.schema.names
        named = [find_column(name, present) for name in self._names]
        added = [name for name in self._optional if name in present]
        return batch.select(list(dict.fromkeys([*named, *added])))

    def _find(self, schema: pa.Schema) -> dict[str, Route]:
        routes: dict[str, Route] = {}
        if self._names is None or not schema.names:  # an empty file lacks nothing
            return routes
        for name in self._names:
            if name in self._optional and name not in schema.names:
                continue
            try:
                route = _route(name, list(schema))
                label = name if len(route) > 1 else route[0]
                if label in routes or schema.names.count(route[0]) > 1:
                    raise ColumnError(f"Column {show(label)} would come twice.")
            except ColumnError as error:
                raise ColumnError(
                    f"{self._file}: "
                    + option("columns")
                    + f" names {show(name)}, which cannot be read. "
                    + message_of(error)
                ) from None
            routes[label] = route
        return routes


def _route(name: str, fields: list[pa.Field]) -> Route:
    """A field that is literally so named wins; after it, the one that takes most of the name."""
    types = {field.name: field.type for field in fields}
    failure = None
    if not matching_columns(name, list(types)):
        for dot in reversed([at for at, character in enumerate(name) if character == "."]):
            for outer in matching_columns(name[:dot], list(types))[:1]:
                try:
                    outer = find_column(name[:dot], types)
                    return (outer, *_route_within(name[dot + 1 :], types[outer]))
                except ColumnError as error:
                    failure = failure or ColumnError(f"In {show(outer)}: " + message_of(error))
    if failure:
        raise failure
    return (find_column(name, types),)


def _route_within(name: str, type_: pa.DataType) -> Route:
    if pa.types.is_struct(type_):
        return _route(name, list(type_))
    if pa.types.is_map(type_) and type_.key_type in (pa.string(), pa.large_string()):
        key, dot, rest = name.partition(".")
        if dot and pa.types.is_nested(type_.item_type):
            return (key, *_route_within(rest, type_.item_type))
        return (name,)
    if pa.types.is_list(type_) or pa.types.is_large_list(type_):
        return _route_within(name, type_.value_type)
    raise ColumnError(f"Its values are {type_}, and have no fields.")


def _descend(column: pa.Array, step: str) -> pa.Array:
    """One field of each value, null where the value is. Lists of records give lists."""
    if pa.types.is_struct(column.type):
        return column.flatten()[[field.name for field in column.type].index(step)]
    if pa.types.is_map(column.type):
        import pyarrow.compute as pc

        key = step.encode()
        ends = pa.py_buffer(bytes(4) + len(key).to_bytes(4, "little"))
        keys = pa.Array.from_buffers(pa.string(), 1, [None, ends, pa.py_buffer(key)])
        return pc.map_lookup(column, keys.cast(column.type.key_type)[0], "last")
    items = _descend(column.values, step)
    list_of = pa.list_ if pa.types.is_list(column.type) else pa.large_list
    return pa.Array.from_buffers(
        list_of(items.type), len(column), column.buffers()[:2], -1, column.offset, [items]
    )
