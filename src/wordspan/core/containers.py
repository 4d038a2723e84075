"""``batch``: taking a column out of its container, and putting the result in the same kind."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence, Sized
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from wordspan.columns.kinds import IDS, TEXT, TOKENS, UNKNOWN, Kind
from wordspan.columns.strings import Array
from wordspan.core import limits
from wordspan.core.backend import warn_if_kernels_are_missing
from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.core.executor import thread_count
from wordspan.core.imports import LazyModule, np, pa
from wordspan.core.plan import ColumnPath, Plan, Planner, RowPath
from wordspan.core.rows import (
    Cell,
    is_array,
    is_null,
    kind_of_array,
    kind_of_rows,
    locate,
    run_rows,
    to_array,
)
from wordspan.kernels import native

if TYPE_CHECKING:
    from wordspan.columns import arrow, layouts
    from wordspan.core import engine
else:  # a short list needs neither NumPy nor pyarrow
    arrow = LazyModule("wordspan.columns.arrow")
    layouts = LazyModule("wordspan.columns.layouts")
    engine = LazyModule("wordspan.core.engine")

Container: TypeAlias = Any  # a column of any library, most of which need not be installed
Rows = TypeVar("Rows", bound=Sized)


def is_instance(value: object, module: str, *classes: str) -> bool:
    """As ``isinstance``, without importing a library that the user has not."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def run_batch(plan_for: Planner, columns: Sequence[Container], threads: int | None) -> Container:
    if not columns:
        raise InputTypeError("batch needs a column, such as a list of texts.")
    threads, first = thread_count(threads), columns[0]
    if is_instance(first, "pandas", "Series"):
        series = sys.modules["pandas"].Series
        lists = _run_lists(plan_for, columns, threads)
        # Given a list of lists, pandas would look into each for a second dimension.
        cells = [np.fromiter(rows, object, len(rows)) for rows in lists]
        outputs = [series(rows, first.index, object, first.name, copy=False) for rows in cells]
    elif is_instance(first, "polars", "Series"):
        series, arrays = sys.modules["polars"].Series, _run_arrow(plan_for, columns, threads)
        outputs = [series(first.name, layouts.tokens_as_views(array)) for array in arrays]
    elif is_array(first):
        lists = _run_lists(plan_for, columns, threads)
        kinds = plan_for(tuple(kind_of_array(column).inner() for column in columns)).outputs
        outputs = list(map(_object_array, lists, kinds or [UNKNOWN] * len(lists)))
    elif is_arrow(first):
        outputs = _run_arrow(plan_for, columns, threads)
    else:
        outputs = _run_lists(plan_for, columns, threads)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _run_arrow(
    plan_for: Planner, columns: Sequence[Container], threads: int
) -> list[pa.ChunkedArray]:
    outputs = engine.map_arrow(plan_for, _same_length([to_arrow(c) for c in columns]), threads)
    # If a user's function gave only empty lists, tokens are the likeliest meaning.
    untyped, tokens = pa.list_(pa.null()), pa.list_(pa.string())
    return [output.cast(tokens) if output.type == untyped else output for output in outputs]


def _run_lists(plan_for: Planner, columns: Sequence[Container], threads: int) -> list[list[Cell]]:
    if len(columns) == 1 and holds_arrow_text(columns[0]):
        plan = plan_for((TEXT,))
        if _is_worth_a_column(plan, len(columns[0])):
            return engine.map_texts(plan, to_arrow(columns[0]), threads)
    lists = _same_length([to_list(column) for column in columns])
    # An empty list shows neither its depth nor its items' type, but the other rows do.
    kinds = tuple(TEXT if kind[:2] == TEXT[:2] else kind for kind in map(kind_of_rows, lists))
    plan = plan_for(kinds)
    if _is_worth_a_column(plan, len(lists[0])):
        first = plan.flat()[0]
        makes_texts = isinstance(first.column, RowPath) and first.outputs == (TOKENS,)
        if kinds == (TEXT,) or (makes_texts and len(lists) == 1):
            return engine.map_texts(plan, lists[0], threads)
        if len(lists) == 1 and plan.outputs == (TEXT,) and (ids := _as_ids(lists[0])) is not None:
            return engine.map_texts(plan_for((IDS,)), ids, threads)
    return run_rows(plan.row, plan.outputs, lists, range(len(lists[0])))


def _as_ids(rows: list[Cell]) -> pa.ChunkedArray | None:
    """The rows in Arrow, if all are lists of ids."""
    if (packed := native.pack_ids(rows, pa.allocate_buffer)) is None:
        return None
    offsets, ids = (pa.array(np.frombuffer(buffer, np.int32)) for buffer in packed)
    return pa.chunked_array([pa.ListArray.from_arrays(offsets, ids)])


def _is_worth_a_column(plan: Plan, rows: int) -> bool:
    if rows < limits.LARGE_BATCH_ROWS:
        return False
    warn_if_kernels_are_missing()
    paths = [step.column for step in plan.flat()]
    return any(isinstance(path, ColumnPath) and path.is_compiled for path in paths)


def holds_arrow_text(column: Container) -> bool:
    """Whether a pandas Series keeps its texts in Arrow, as ``str`` does since pandas 3."""
    if not is_instance(column, "pandas", "Series"):
        return False
    if (type_ := getattr(column.dtype, "pyarrow_dtype", None)) is not None:
        is_text = pa.types.is_string(type_) or pa.types.is_large_string(type_)
    else:
        is_text = str(getattr(column.dtype, "storage", "")).startswith("pyarrow")
    return bool(is_text and column.count())  # nulls alone do not show that the rows are texts


def _same_length(columns: list[Rows]) -> list[Rows]:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise DataError(f"the columns have {lengths} rows; pass columns of the same length.")
    return columns


def is_arrow(column: object) -> bool:
    return hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")


def to_list(column: Container) -> list[Cell]:
    if type(column) is list:
        return column
    is_scalar = is_array(column) and column.ndim == 0
    if is_scalar or isinstance(column, str | bytes | Mapping) or not isinstance(column, Iterable):
        raise InputTypeError(
            f"batch takes a column, not the {type(column).__name__} {show(column)}. "
            "For one row, call the transform itself."
        )
    if is_array(column) or is_instance(column, "pandas", "Series"):
        rows: list[Cell] = column.tolist()  # type: ignore[attr-defined]
        return rows
    if holds_objects(column):
        return list(column)
    if is_arrow(column):
        return arrow.to_values(to_arrow(column), 0)
    return list(column)


def holds_objects(column: Container) -> bool:
    """Whether a Series holds Python's own values, which its library would convert unchecked."""
    if is_instance(column, "polars", "Series"):
        return str(column.dtype) == "Object"
    if not is_instance(column, "pandas", "Series"):
        return False
    if (categories := getattr(column.dtype, "categories", None)) is not None:
        return categories.dtype == object and categories.inferred_type not in ("string", "empty")
    return bool(column.dtype == object or str(column.dtype).startswith("Sparse"))


def with_nulls(rows: list[Cell]) -> list[Cell]:
    """With ``None`` for each mark of a missing value. Among numbers alone, NaN is a number."""
    kinds = set(map(type, rows)) - {type(None)}
    if len(kinds) == 1 and not is_null(next(row for row in rows if row is not None)):
        return rows
    marks = {kind for kind in kinds if kind.__name__ in ("NAType", "NaTType")}
    if bool not in kinds and all(issubclass(kind, Real) for kind in kinds - marks):
        return [None if type(row) in marks else row for row in rows] if marks else rows
    return [None if is_null(row) else row for row in rows]


def to_arrow(column: Container, first_row: int = 0) -> pa.ChunkedArray:
    """Any column as a ``ChunkedArray``, for a transform, to which bytes are text."""
    if isinstance(column, pa.ChunkedArray | pa.Array):
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    is_pandas = is_instance(column, "pandas", "Series")
    if holds_objects(column) or not (is_pandas or is_arrow(column)):
        rows = with_nulls(to_list(column))
        return pa.chunked_array([arrow.from_values(rows, UNKNOWN, first_row, mixes_bytes=True)])
    try:
        # A Series of pandas 2 is no Arrow stream.
        streams = hasattr(column, "__arrow_c_stream__") and not is_pandas
        array = column if streams else pa.array(column)
        array = pa.chunked_array([array] if isinstance(array, pa.Array) else array)
    except arrow.CONVERSION_ERRORS as error:
        raise InputTypeError(
            f"Arrow cannot hold the {getattr(column, 'dtype', type(column).__name__)} values "
            f"({error}). Cast them to a plain type."
        ) from error
    if not pa.types.is_struct(array.type) or is_pandas or is_instance(column, "polars", "Series"):
        return array
    if array.type.num_fields != 1:  # tables and query results arrive as a struct of columns
        raise InputTypeError(
            f"batch takes one column, not a table of {show(array.type.names, 200)}. Select one."
        )
    return array.flatten()[0]


def _object_array(rows: list[Cell], kind: Kind) -> Array:
    array = np.empty(len(rows), object)
    for number, row in enumerate(rows):
        try:
            array[number] = to_array(row, kind) if isinstance(row, list) else row
        except DataError as error:
            locate(error, number)
            raise
    return array
