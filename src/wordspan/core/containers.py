"""``batch``: taking a column out of its container, and putting the result in the same kind."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wordspan.core import limits
from wordspan.core.backend import warn_if_kernels_are_missing
from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.core.kinds import Kind
from wordspan.core.loops import run_rows
from wordspan.core.parallel import thread_count
from wordspan.core.rows import check_input_count, is_array, kind_of_array, locate, to_array
from wordspan.core.transform import Transform


def is_instance(value: object, module: str, *classes: str) -> bool:
    """As ``isinstance``, without importing a library that the user has not."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def run_batch(transform: Transform, columns: Sequence[Any], threads: int | None) -> Any:
    if not columns:
        raise InputTypeError("batch needs a column, such as a list of texts.")
    check_input_count(transform, len(columns))
    threads, first = thread_count(threads), columns[0]
    if is_instance(first, "pandas", "Series"):
        series = sys.modules["pandas"].Series
        lists = _run_lists(transform, columns, threads)
        outputs = [series(rows, first.index, object, first.name) for rows in lists]
    elif is_instance(first, "polars", "Series"):
        from wordspan.core.views import tokens_as_views

        series, arrays = sys.modules["polars"].Series, run_arrow(transform, columns, threads)
        outputs = [series(first.name, tokens_as_views(array)) for array in arrays]
    elif is_array(first):
        lists = _run_lists(transform, columns, threads)
        inputs = [kind and Kind(kind.item, kind.depth - 1) for kind in map(kind_of_array, columns)]
        kinds = transform._outputs(*inputs) or [None] * len(lists)
        outputs = list(map(_object_array, lists, kinds))
    elif is_arrow(first):
        outputs = run_arrow(transform, columns, threads)
    else:
        outputs = _run_lists(transform, columns, threads)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def run_arrow(transform: Transform, columns: Sequence[Any], threads: int) -> list[Any]:
    import pyarrow as pa

    from wordspan.core.engine import map_arrow

    outputs = map_arrow(transform, _same_length([to_arrow(column) for column in columns]), threads)
    # If a user's function gave only empty lists, tokens are the likeliest meaning.
    untyped, tokens = pa.list_(pa.null()), pa.list_(pa.string())
    return [output.cast(tokens) if output.type == untyped else output for output in outputs]


def _run_lists(transform: Transform, columns: Sequence[Any], threads: int) -> list[list[Any]]:
    lists = _same_length([to_list(column) for column in columns])
    if len(lists[0]) >= limits.LARGE_BATCH_ROWS:
        warn_if_kernels_are_missing()
        if len(lists) == 1 and transform._is_columnar():
            from wordspan.core.engine import map_texts

            return map_texts(transform, lists[0], threads)
    return run_rows(transform, lists, 0)


def _same_length(columns: list[Any]) -> list[Any]:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise DataError(f"the columns have {lengths} rows; pass columns of the same length.")
    return columns


def is_arrow(column: object) -> bool:
    return hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")


def to_list(column: Any) -> list[Any]:
    if type(column) is list:
        return column
    is_scalar = is_array(column) and column.ndim == 0
    if is_scalar or isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable):
        raise InputTypeError(
            f"batch takes a column, not the {type(column).__name__} {show(column)}. "
            "For one row, call the transform itself."
        )
    if is_array(column) or is_instance(column, "pandas", "Series"):
        rows: list[Any] = column.tolist()  # type: ignore[attr-defined]
        return rows
    if is_arrow(column):
        from wordspan.core.arrow import to_values

        return to_values(to_arrow(column), 0)
    return list(column)


def to_arrow(column: Any, first_row: int = 0) -> Any:
    """Any column as a ``ChunkedArray``."""
    import pyarrow as pa

    from wordspan.core.arrow import from_values

    if isinstance(column, pa.ChunkedArray | pa.Array):
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    if not is_arrow(column) or str(getattr(column, "dtype", "")) == "Object":
        rows = column.to_list() if is_arrow(column) else to_list(column)
        return pa.chunked_array([from_values(rows, None, first_row)])
    streams = hasattr(column, "__arrow_c_stream__")
    array = pa.chunked_array(column if streams else [pa.array(column)])
    if not pa.types.is_struct(array.type) or is_instance(column, "polars", "Series"):
        return array
    if array.type.num_fields != 1:  # tables and query results arrive as a struct of columns
        raise InputTypeError(
            f"batch takes one column, not a table of {show(array.type.names, 200)}. Select one."
        )
    return array.flatten()[0]


def _object_array(rows: list[Any], kind: Kind | None) -> Any:
    import numpy as np

    array = np.empty(len(rows), object)
    for number, row in enumerate(rows):
        try:
            array[number] = to_array(row, kind) if isinstance(row, list) else row
        except DataError as error:
            locate(error, number)
            raise
    return array
