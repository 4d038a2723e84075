"""``from_columns``: rows from a frame or a dict, with every value unchanged or refused."""

import dataclasses
import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.chunks import cut_columns
from wordspan.columns.kinds import UNKNOWN
from wordspan.core.containers import (
    Container,
    holds_objects,
    is_arrow,
    is_instance,
    to_arrow,
    to_list,
    with_nulls,
)
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    WordspanError,
    message_of,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.rows import Cell, is_array
from wordspan.dataset.node import Batches, Node, Run
from wordspan.dataset.padding import nest
from wordspan.io.schema.schemas import empty_batch, refuse_repeated_names


def table_of(data: Any) -> pa.Table:
    if is_instance(data, "pandas", "DataFrame"):
        refuse_repeated_names(list(map(str, data.columns)))
        data = {str(name): column for name, column in data.items()}
    elif is_instance(data, "polars", "DataFrame") and any(map(holds_objects, data)):
        data = data.to_dict()  # as a stream, Polars would give the objects' addresses
    if not isinstance(data, Mapping):
        return _table_from_stream(data)
    columns = {name: column_of(name, column) for name, column in data.items()}
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise DataError(f"the columns' lengths are {lengths}; pass columns of one length.")
    return pa.table(columns)


def _table_from_stream(data: Any) -> pa.Table:
    if not hasattr(data, "__arrow_c_stream__"):
        raise InputTypeError(f"from_columns takes a dict of columns or a frame, not {show(data)}.")
    try:
        # A trip through the stream would leave empty slices with offsets past their buffers.
        table = data if isinstance(data, pa.Table) else pa.table(data)
    except pa.ArrowException as error:
        raise DataError(
            f"the {type(data).__name__} cannot be read as an Arrow table ({error}). Cast the "
            "column at fault, or pass a dict of columns."
        ) from error
    refuse_repeated_names(table.column_names)
    return table


def column_of(name: object, column: Container, first_row: int = 0) -> pa.ChunkedArray:
    """Any column as Arrow. NumPy's numbers keep their type and their shape."""
    if not isinstance(name, str):
        raise InputTypeError(f"a column is named {show(name)}; name it with a string.")
    if isinstance(column, str | bytes):
        raise InputTypeError(f"column {name!r} is the one text {show(column)}; put it in a list.")
    try:
        if _is_numeric(column) and column.ndim:
            return _nested(column.reshape(-1), np.tile(column.shape[1:], (len(column), 1)))
        is_typed = is_arrow(column) or is_instance(column, "pandas", "Series")
        if is_typed and not holds_objects(column):
            return to_arrow(column, first_row)
        return _from_cells(to_list(column), first_row)
    except WordspanError as error:
        raise type(error)(f"column {name!r}, " + message_of(error)) from None


def _from_cells(cells: list[Cell], first_row: int) -> pa.ChunkedArray:
    if any(issubclass(kind, np.ndarray) for kind in set(map(type, cells))):
        if _can_be_joined(cells):
            # An empty array is float64 unless told otherwise, and must not decide the type.
            parts = [cell.reshape(-1) for cell in cells if cell.size] or [cells[0].reshape(-1)]
            join = np.ma.concatenate if any(map(np.ma.isMaskedArray, parts)) else np.concatenate
            return _nested(join(parts), np.array([cell.shape for cell in cells]))
        cells = [_items_of(cell) if is_array(cell) else cell for cell in cells]
    return pa.chunked_array([arrow.from_values(with_nulls(cells), UNKNOWN, first_row)])


def _items_of(array: Cell) -> Cell:
    """``tolist`` would give nanoseconds as bare integers."""
    return array if array.dtype.kind in "mM" else array.tolist()


def _is_numeric(value: Cell) -> bool:
    return is_array(value) and value.dtype.kind in "biufmM"


def _can_be_joined(cells: Sequence[Cell]) -> bool:
    """NumPy would round large integers beside floats, and make numbers of booleans."""
    if not all(map(_is_numeric, cells)) or len({cell.ndim for cell in cells}) > 1:
        return False
    dtypes = {cell.dtype for cell in cells if cell.size}
    kinds = {dtype.kind for dtype in dtypes}
    return len(dtypes) < 2 or kinds in ({"i"}, {"u"}, {"f"})


def _nested(flat: Cell, shapes: Cell) -> pa.ChunkedArray:
    """Lists of lists, from the cells' items and a row of ``shapes`` for each cell."""
    try:
        array = pa.array(flat.astype(flat.dtype.newbyteorder("="), copy=False))
    except arrow.CONVERSION_ERRORS as error:
        raise InputTypeError(
            f"Arrow cannot hold NumPy's {flat.dtype} ({error}). Convert it with astype."
        ) from None
    shapes = shapes.astype(np.int64)
    for axis in reversed(range(shapes.shape[1])):
        array = nest(array, np.repeat(shapes[:, axis], shapes[:, :axis].prod(axis=1)))
    return pa.chunked_array([array])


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
        # Libraries differ in the layout that they choose for the same texts and lists.
        types = [re.sub(r"large_|_view|\b(item|element): ", "", str(c.type)) for c in self.table]
        return ["columns", self.table.column_names, types, self._digest]

    @property
    def name(self) -> str:
        return f"the columns {show(self.table.column_names)}"
