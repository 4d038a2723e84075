"""Where rows come from: files, and columns in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from wordspan.core import arrow
from wordspan.core.containers import is_instance, to_arrow
from wordspan.core.errors import DataError, InputTypeError, WordspanError, show
from wordspan.core.pieces import cut_columns
from wordspan.core.rows import is_array, is_null
from wordspan.dataset.node import Batches, Node, Run
from wordspan.files.options import ReadOptions
from wordspan.files.reading import read_batches


@dataclass(frozen=True)
class Files(Node):
    paths: tuple[str, ...]
    options: ReadOptions

    def batches(self, run: Run) -> Batches:
        for path in self.paths:
            yield from read_batches(path, self.options, run.on_bytes)


@dataclass(frozen=True, eq=False)
class Memory(Node):
    table: pa.Table

    def batches(self, run: Run) -> Batches:
        if not len(self.table):
            yield pa.RecordBatch.from_pylist([], self.table.schema)
            return
        for _, arrays in cut_columns(self.table.columns):
            yield pa.RecordBatch.from_arrays(arrays, self.table.column_names)


@dataclass(frozen=True, eq=False)
class Stream(Node):
    """Batches that are already under way, for one pass."""

    rest: Batches

    def batches(self, run: Run) -> Batches:
        return self.rest


def table_of(data: Any) -> pa.Table:
    if is_instance(data, "pandas", "DataFrame"):
        if not data.columns.is_unique:
            raise DataError(f"the frame repeats a column name in {show(list(data))}; rename one.")
        data = {str(name): column for name, column in data.items()}
    if not isinstance(data, Mapping):
        if hasattr(data, "__arrow_c_stream__"):
            return pa.table(data)
        raise InputTypeError(f"from_columns takes a dict of columns or a frame, not {show(data)}.")
    columns = {name: _column_of(name, column) for name, column in data.items()}
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise DataError(f"the columns' lengths are {lengths}; pass columns of one length.")
    return pa.table(columns)


def _column_of(name: object, column: Any) -> Any:
    if not isinstance(name, str):
        raise InputTypeError(f"a column is named {show(name)}; name it with a string.")
    if isinstance(column, str | bytes):
        raise InputTypeError(f"column {name!r} is the one text {show(column)}; put it in a list.")
    if is_instance(column, "pandas", "Series") and column.dtype == object:
        column = column.tolist()
    if is_array(column) and column.ndim and column.dtype.kind in "biufM":
        return _nested(column)
    if is_array(column) or isinstance(column, list | tuple):
        column = column.tolist() if is_array(column) else column
        if any(isinstance(cell, str | bytes | list) for cell in column):
            column = [None if is_null(cell) else cell for cell in column]
    try:
        return to_arrow(column)
    except WordspanError as error:
        raise type(error)(f"column {name!r}, {error}") from None


def _nested(numbers: Any) -> pa.Array:
    """An array of any rank as lists of lists, in its own item type."""
    import numpy as np

    array = pa.array(numbers.reshape(-1))
    for axis in range(numbers.ndim - 1, 0, -1):
        offsets = np.arange(np.prod(numbers.shape[:axis]) + 1) * numbers.shape[axis]
        array = pa.ListArray.from_arrays(arrow.from_numbers(offsets).cast(pa.int32()), array)
    return array
