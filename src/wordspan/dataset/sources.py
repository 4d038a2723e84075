"""Where rows come from: files, and columns in memory."""

import dataclasses
import hashlib
import os
import threading
from collections.abc import Mapping
from functools import cached_property
from itertools import tee
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.core.chunks import cut_columns
from wordspan.core.containers import is_instance, to_arrow
from wordspan.core.errors import (
    DataError,
    ExhaustedError,
    InputTypeError,
    WordspanError,
    message_of,
    show,
)
from wordspan.core.rows import is_array, is_null
from wordspan.dataset.fingerprints import changed_options, describe_file
from wordspan.dataset.node import Batches, Node, Run
from wordspan.dataset.padding import nest
from wordspan.dataset.tables import empty_batch
from wordspan.files.options import ReadOptions
from wordspan.files.paths import display_name
from wordspan.files.reading import read_batches

_peeking = threading.RLock()


class Source(Node):
    """It may be unable to start again, so what a peek reads is kept for the next pass."""

    _peeked: Batches | None = None

    def _read(self, run: Run) -> Batches:
        raise NotImplementedError

    def batches(self, run: Run) -> Batches:
        with _peeking:
            batches, self._peeked = self._peeked or self._read(run), None
            if run.is_peek:
                batches, self._peeked = tee(batches)
        return batches

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class Files(Source):
    _has_begun = False

    def __init__(self, paths: list[str], options: ReadOptions) -> None:
        self.paths, self.options = paths, options
        self.streams = [path for path in paths if not os.path.isfile(path)]

    def batches(self, run: Run) -> Batches:
        return super().batches(run) if self.streams else self._read(run)

    def _read(self, run: Run) -> Batches:
        if self.streams and self._has_begun:
            raise ExhaustedError(
                f"{display_name(self.streams[0])} is exhausted: a pipe can be read only once. "
                "Save it to a file, which can restart."
            )
        self._has_begun = True
        for path in self.paths:
            yield from read_batches(path, self.options, run.on_bytes)

    def describe(self) -> Any:
        options = changed_options(ReadOptions, dataclasses.asdict(self.options))
        return ["files", list(map(describe_file, self.paths)), options]

    @property
    def name(self) -> str:
        more = f" and {len(self.paths) - 1} more files" if len(self.paths) > 1 else ""
        return display_name(self.paths[0]) + more


@dataclasses.dataclass(frozen=True, eq=False)
class Memory(Node):
    table: pa.Table

    def batches(self, run: Run) -> Batches:
        if not len(self.table):
            yield empty_batch(self.table.schema)
            return
        for _, arrays in cut_columns(self.table.columns):
            yield pa.RecordBatch.from_arrays(arrays, self.table.column_names)

    @cached_property
    def _digest(self) -> str:
        """Of the values, since their layout in memory depends on the libraries' versions."""
        hashed = [hashlib.sha256() for _ in self.table.columns]
        for batch in self.batches(Run()):
            for column_hash, column in zip(hashed, batch.columns, strict=True):
                column_hash.update("".join(f"{v!a}," for v in column.to_pylist()).encode())
        return "".join(column_hash.hexdigest() for column_hash in hashed)

    def describe(self) -> Any:
        return ["columns", self.table.column_names, self._digest]

    @property
    def name(self) -> str:
        return f"the columns {show(self.table.column_names)}"


@dataclasses.dataclass(frozen=True, eq=False)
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
    columns = {name: column_of(name, column) for name, column in data.items()}
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise DataError(f"the columns' lengths are {lengths}; pass columns of one length.")
    return pa.table(columns)


def column_of(name: object, column: Any, first_row: int = 0) -> Any:
    """Any column as Arrow. NumPy's numbers keep their type and their shape."""
    if not isinstance(name, str):
        raise InputTypeError(f"a column is named {show(name)}; name it with a string.")
    if isinstance(column, str | bytes):
        raise InputTypeError(f"column {name!r} is the one text {show(column)}; put it in a list.")
    if is_instance(column, "pandas", "Series") and column.dtype == object:
        column = column.tolist()
    if _is_numeric(column) and column.ndim:
        return _nested(column.reshape(-1), np.tile(column.shape[1:], (len(column), 1)))
    if is_array(column) or isinstance(column, list | tuple):
        column = column.tolist() if is_array(column) else column
        if column and all(map(_is_numeric, column)) and len({c.ndim for c in column}) == 1:
            flat = np.concatenate([cell.reshape(-1) for cell in column])
            return _nested(flat, np.array([cell.shape for cell in column]))
        column = [cell.tolist() if is_array(cell) else cell for cell in column]
        if any(isinstance(cell, str | bytes | list) for cell in column):
            column = [None if is_null(cell) else cell for cell in column]
    try:
        return to_arrow(column, first_row)
    except WordspanError as error:
        raise type(error)(f"column {name!r}, " + message_of(error)) from None


def _is_numeric(value: Any) -> bool:
    return is_array(value) and value.dtype.kind in "biufM"


def _nested(flat: Any, shapes: Any) -> pa.ChunkedArray:
    """Lists of lists, from the cells' items and a row of ``shapes`` for each cell."""
    array, shapes = pa.array(flat), shapes.astype(np.int64)
    for axis in reversed(range(shapes.shape[1])):
        array = nest(array, np.repeat(shapes[:, axis], shapes[:, :axis].prod(axis=1)))
    return pa.chunked_array([array])
