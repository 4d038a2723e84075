"""DuckDB: a transform as a function of SQL, and mapped over a relation."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import Parameter, Signature
from typing import Any

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.kinds import TOKENS
from wordspan.core.base_transform import (
    as_transform,
    output_names,
    outputs_of,
    planner,
    usual_inputs,
)
from wordspan.core.context import unwrapped
from wordspan.core.errors import InputTypeError, show
from wordspan.core.executor import thread_count
from wordspan.core.expressions import one_column, sample_of
from wordspan.core.rows import name_of
from wordspan.dataset.map import Mapper
from wordspan.integrations.dicts import distinct_inputs
from wordspan.integrations.output_types import with_types

_TAKE_A_LONE_TOKEN_TOO = ("Lookup", "MapTokens", "Stem", "ToVectors", "WordpieceTokenizer")
_NOT_IN_ARROW = re.compile(r"\b(U?HUGEINT|TIME WITH TIME ZONE|BIT|BIGNUM|VARINT)\b")


def register_duckdb(connection: Any, name: str, transform: Callable[..., Any]) -> None:
    """Make a transform a vectorized function of SQL. It replaces an earlier one of that name.

    Args:
        connection: A DuckDB connection, or the module ``duckdb`` for its default one.
        name: The function's name in queries.
        transform: A transform or a function. It takes a text, or a list if it is a step for tokens
            or ids. Several outputs are a struct, and a null gives null.

    Example:
        >>> import wordspan as ws
        >>> import duckdb
        >>> connection = duckdb.connect()
        >>> ws.register_duckdb(connection, "words", ws.simple_space_split)
        >>> connection.sql("select words('to be')").fetchall()
        [(['to', 'be'],)]
    """
    if not hasattr(connection, "create_function") or not isinstance(name, str):
        raise InputTypeError(
            f"register_duckdb takes a connection and a name, not {show((connection, name))}. "
            "Pass what duckdb.connect() gives."
        )
    step = as_transform(transform)
    run = partial(one_column, planner(step), partial(output_names, step))
    kinds = usual_inputs(step)
    first = unwrapped([step])[:1]
    if first and name_of(first[0]) in _TAKE_A_LONE_TOKEN_TOO:
        kinds = (TOKENS,)
    if kinds[0].item is None:  # a chat
        inputs = [pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))]
    else:
        inputs = list(map(arrow.type_of, kinds))
    rows = int(outputs_of(step, *kinds) is None)
    output = run([pa.array([sample_of(type_)] * rows, type_) for type_ in inputs]).type

    def function(*columns: Any) -> pa.ChunkedArray:
        return with_types(pa.table({name: run(columns)}), {name: output})[name]

    # DuckDB counts a function's arguments by its signature.
    places = [Parameter(f"input_{n}", Parameter.POSITIONAL_ONLY) for n in range(len(inputs))]
    function.__signature__ = Signature(places)  # type: ignore[attr-defined]
    fields = {str(number): type_ for number, type_ in enumerate([*inputs, output])}
    *parameters, result = connection.from_arrow(pa.schema(fields).empty_table()).types
    with suppress(Exception):  # there is none yet
        connection.remove_function(name)
    connection.create_function(
        name, function, parameters, result, type="arrow", null_handling="special"
    )


def map_relation(relation: Any, mapper: Mapper, threads: int | None) -> Any:
    """A relation does not give away its connection, on which a lazy function would be made.

    So its rows are mapped now, and handed back to that connection by way of a query on it.
    """
    names, types = relation.columns, relation.types
    inputs = distinct_inputs(mapper, names)
    # Arrow would round a huge integer, and drop the offset of a time. As text they stay whole.
    as_text = [bool(_NOT_IN_ARROW.search(str(type_))) for type_ in types]
    cells = (f"#{n}" + "::VARCHAR" * is_text for n, is_text in enumerate(as_text, 1))
    table = pa.table(relation.project(", ".join(cells))).rename_columns(names)
    mapped = mapper.map_table(table, 0, thread_count(threads))
    written, columns = mapper.outputs or inputs, []
    for number, name in enumerate(mapped.column_names):
        cast = "" if name in written else f"::{types[number]}"
        columns.append(f'#{number + 1}{cast} as "{name.replace(chr(34), chr(34) * 2)}"')
    # DuckDB finds this variable by its name.
    wordspan_rows = mapped.rename_columns(list(map(str, range(len(columns)))))  # noqa: F841
    view = f"wordspan_{os.urandom(8).hex()}"
    result = relation.query(view, f"select {', '.join(columns)} from wordspan_rows")
    relation.query(view, f"drop view {view}")
    return result
