"""Writing one column of number lists as NumPy's ``.npy``, or bare, as ``.bin``."""

import shutil
import struct
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any, BinaryIO

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.conversion import list_parts
from wordspan.columns.strings import Array, Ints
from wordspan.columns.types import widen
from wordspan.core.errors import ColumnError, DataError, OptionError, option, phrase, show
from wordspan.io.schema.column_choice import listed
from wordspan.io.streams import Borrowed

_MAGIC = b"\x93NUMPY\x01\x00"
_HEADER_BYTES = 128  # as NumPy's own, for a matrix


def _number_type(dtype: Any) -> pa.DataType:
    with suppress(TypeError):
        if np.dtype(dtype).kind in "iuf" and np.dtype(dtype).itemsize <= 8:
            return pa.from_numpy_dtype(np.dtype(dtype).newbyteorder("="))
    raise OptionError(option("dtype") + f" is {show(dtype)}; pass a number type, such as 'uint16'.")


class NumberWriter:
    """Writes the numbers end to end, little-endian, and learns their type and shape on the way."""

    def __init__(self, format: str, width: int = 0, dtype: Any = None) -> None:
        """``width`` is the length that rows would have, for a file that gets none."""
        self._format, self._width, self._is_stated = format, width, dtype is not None
        self._type: pa.DataType | None = None if dtype is None else _number_type(dtype)
        self._rows = 0
        self._axes: list[int] = []  # of one row

    def write_numbers(self, batches: Iterable[pa.RecordBatch], sink: IO[bytes] | Borrowed) -> None:
        for batch in batches:
            if batch.num_columns > 1:
                raise ColumnError(
                    f"The {self._format} format holds one column, but there are "
                    f"{listed(batch.schema.names)}; select one, or use a format such as parquet."
                )
            if batch.num_columns:
                numbers = self._numbers(batch.schema.names[0], batch.column(0))
                sink.write(numbers.view(np.uint8).data)
                self._rows += len(batch)

    def write_npy(self, batches: Iterable[pa.RecordBatch], sink: Borrowed) -> None:
        """The header comes first but counts the rows, so the numbers wait in a temporary file."""
        with tempfile.TemporaryFile() as spare:
            self.write_numbers(batches, spare)
            sink.write(self._header())
            spare.seek(0)
            shutil.copyfileobj(spare, sink)

    def write_npy_in_place(self, batches: Iterable[pa.RecordBatch], file: BinaryIO) -> None:
        """Into a new file, which leaves room for the header."""
        file.write(bytes(_HEADER_BYTES))
        self.write_numbers(batches, file)
        file.seek(0)
        file.write(self._header())

    def _header(self) -> bytes:
        shape = (self._rows, *(self._axes or [self._width]))
        text = repr({"descr": self._dtype().str, "fortran_order": False, "shape": shape})
        room = _HEADER_BYTES - len(_MAGIC) - 2
        if len(text) >= room:
            raise DataError(f"The shape {shape} has too many axes for npy; flatten the rows.")
        return _MAGIC + struct.pack("<H", room) + text.ljust(room - 1).encode() + b"\n"

    def _dtype(self) -> np.dtype[np.generic]:
        item = arrow.input_kind(self._type).item if self._type else "float64"
        return np.dtype(item).newbyteorder("<")

    def _numbers(self, name: str, column: pa.Array) -> Array:
        items = arrow.decoded(column)
        levels: list[Ints] = []
        while True:
            if (valid := arrow.valid_of(items)) is not None:
                raise DataError(
                    f"row {self._row_of(int(valid.argmin()), levels)}: column {name!r} has a null, "
                    f"which {self._format} cannot hold. Filter such rows out, or write parquet."
                )
            if not arrow.is_list(items.type):
                break
            offsets, inner = list_parts(items)
            if self._format == "npy" and len(items):
                self._check_lengths(name, np.diff(offsets), levels)
            levels.append(offsets)
            items = arrow.decoded(inner)
        is_number = pa.types.is_integer(items.type) or pa.types.is_floating(items.type)
        if len(column) and not (levels and (is_number or pa.types.is_null(items.type))):
            raise ColumnError(
                f"The {self._format} format holds lists of numbers, but column {name!r} holds "
                f"{column.type}; turn tokens into ids with Lookup, or write parquet."
            )
        if self._type is None and is_number:
            self._type = items.type
        if not len(items):
            return np.zeros(0, np.uint8)
        if self._is_stated:
            items = self._converted(name, items, levels)
        try:
            if self._format == "npy" and len(levels) != len(self._axes):
                raise ValueError("the rows differ in depth")
            items = items if items.type == self._type else widen(items, self._type)
        except (pa.ArrowException, TypeError, ValueError):
            raise DataError(
                f"row {self._rows}: column {name!r} holds {column.type} from here on, which does "
                f"not fit the rows of {self._type} before. Give every row the same type."
            ) from None
        numbers = arrow.numbers_in(items, self._dtype().newbyteorder("="))
        return numbers.astype(self._dtype(), copy=False)

    def _converted(self, name: str, items: pa.Array, levels: list[Ints]) -> pa.Array:
        """A float may be rounded to a narrower one. Any other change of a value is an error."""
        given = arrow.numbers_in(items, np.dtype(arrow.input_kind(items.type).item))
        with np.errstate(all="ignore"):
            numbers = given.astype(self._dtype().newbyteorder("="))
            is_changed = (numbers.astype(given.dtype) != given) | ((numbers < 0) != (given < 0))
        if given.dtype.kind == numbers.dtype.kind == "f":
            is_changed = np.isinf(numbers) & np.isfinite(given)
        if is_changed.any():
            place = int(is_changed.argmax())
            raise DataError(
                f"row {self._row_of(place, levels)}: column {name!r} holds {given[place]}, which "
                f"does not fit {numbers.dtype}. Pass a wider " + option("dtype") + "."
            )
        return arrow.from_numbers(numbers)

    def _check_lengths(self, name: str, lengths: Array, levels: list[Ints]) -> None:
        if len(self._axes) == len(levels):
            self._axes.append(int(lengths[0]))
        wanted = self._axes[len(levels)]
        if (differs := lengths != wanted).any():
            place = int(differs.argmax())
            raise DataError(
                f"row {self._row_of(place, levels)}: column {name!r} has a list of "
                f"{lengths[place]}, but those before have {wanted}, and npy needs one length. "
                + phrase(
                    python="Use PadEnd, or pack with drop_remainder=True, or write .bin.",
                    command_line="Use a --pipeline that ends with PadEnd, or write .bin.",
                )
            )

    def _row_of(self, place: int, levels: list[Ints]) -> int:
        for offsets in reversed(levels):
            place = int(offsets.searchsorted(place, "right")) - 1
        return self._rows + place
