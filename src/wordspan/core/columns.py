"""The pieces that flow between column paths.

A piece is an Arrow array, ``Texts`` or ``Lists``. The last two keep tokens as spans of the
text, so strings are copied once, at the end, or never.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.core import arrow
from wordspan.core.arrow import Valid
from wordspan.core.backend import has_kernels
from wordspan.core.kinds import TEXT, Kind
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.scanning import Scanner
from wordspan.core.transform import RowByRow
from wordspan.kernels import native

Ints = NDArray[np.int32]
Bytes = NDArray[np.uint8]


def as_ints(buffer: Any) -> Ints:
    return np.frombuffer(buffer, np.int32)


def offsets_from(lengths: NDArray[Any]) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    if offsets[-1] > MAX_ROW_BYTES:
        raise RowByRow
    return offsets.astype(np.int32)


@dataclass(frozen=True)
class Texts:
    """Strings end to end, as valid UTF-8. A null row is empty."""

    data: Bytes
    offsets: Ints
    valid: Valid = None

    @classmethod
    def of(cls, piece: Any) -> "Texts":
        if isinstance(piece, Texts):
            return piece
        if not has_kernels() or not isinstance(piece, pa.Array):
            raise RowByRow
        array = arrow.decoded(piece)
        if not arrow.is_text(array.type):
            raise RowByRow
        valid, offsets = arrow.valid_of(array), arrow.offsets_of(array)
        if valid is not None and np.diff(offsets)[~valid].any():  # null slots may hold bytes
            return cls.of(array.take(arrow.from_numbers(np.arange(len(array)), valid)))
        first, last = int(offsets[0]), int(offsets[-1])
        if last - first > MAX_ROW_BYTES:
            raise RowByRow
        data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[first:last]
        texts = cls(data, (offsets - first).astype(np.int32, copy=False), valid)
        if not native.is_utf8(texts.data, texts.offsets):
            raise RowByRow
        return texts

    @classmethod
    def from_buffers(cls, offsets: Any, data: Any) -> "Texts":
        return cls(np.frombuffer(data, np.uint8), as_ints(offsets))

    @classmethod
    def pack(cls, values: Sequence[str | None]) -> "Texts":
        try:
            encoded = [b"" if value is None else str.encode(value) for value in values]
        except (TypeError, UnicodeEncodeError):
            raise RowByRow from None
        offsets = offsets_from(np.fromiter(map(len, encoded), np.int64, len(encoded)))
        valid = np.array([value is not None for value in values]) if None in values else None
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets, valid)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def slices(self) -> "Slices":
        return Slices(self.data, self.offsets[:-1], self.offsets[1:])

    def scan(self, scanner: Scanner) -> "Lists":
        rows, starts, ends, _ = map(as_ints, scanner.column(self.data, self.offsets))
        tokens = Slices(self.data, starts, ends)
        return Lists(rows, tokens, self.valid, origin=tokens)

    def scan_to_arrow(self, scanner: "native.PackingScanner") -> pa.Array:
        """As ``scan(scanner).to_arrow()``, in one pass."""
        rows, offsets, data = scanner.pack(self.data, self.offsets, pa.allocate_buffer)
        tokens = Texts.from_buffers(offsets, data)
        if len(data) < len(self.data) // 2:  # few tokens must not hold a buffer of the text's size
            tokens = tokens.slices().gather()
        return Lists(as_ints(rows), tokens, self.valid).to_arrow()

    def locate(self, tokens: Any, unit: str) -> tuple["Lists", "Lists"]:
        """The starts and the ends, within each row, of tokens that were found in these texts."""
        origin = tokens.origin if isinstance(tokens, Lists) else None
        if origin is None or origin.data is not self.data:
            raise RowByRow
        if unit == "char":
            starts, ends = origin.starts.copy(), origin.ends.copy()
            native.count_characters(self.data, self.offsets, tokens.rows, starts, ends)
        else:
            row_starts = np.repeat(self.offsets[:-1], tokens.lengths())
            starts, ends = (np.maximum(at - row_starts, -1) for at in (origin.starts, origin.ends))
        return (
            Lists(tokens.rows, starts.astype(np.int64), self.valid),
            Lists(tokens.rows, ends.astype(np.int64), self.valid),
        )

    def to_arrow(self) -> pa.Array:
        buffers = [arrow.validity_buffer(self.valid), *map(pa.py_buffer, (self.offsets, self.data))]
        return pa.Array.from_buffers(pa.string(), len(self), buffers)

    def to_values(self) -> list[Any]:
        return _with_nulls(self.slices().tolist(), self.valid)


class Slices:
    """Strings that lie anywhere in one buffer. Indexed like a NumPy array."""

    def __init__(self, data: Bytes, starts: Ints, ends: Ints) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    @classmethod
    def of_table(cls, table: "native.Words") -> "Slices":
        data, offsets, _ = table.export()
        return Texts.from_buffers(offsets, data).slices()

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: NDArray[Any]) -> "Slices":
        return Slices(self.data, _pick(self.starts, chosen), _pick(self.ends, chosen))

    def tolist(self) -> list[str]:
        return native.strings(self.data, self.starts, self.ends)

    def positions_in(self, table: "native.Words") -> Ints:
        """Each string's position in the table, or -1."""
        return as_ints(table.find(self.data, self.starts, self.ends, pa.allocate_buffer))

    def gather(self) -> Texts:
        offsets, data = native.gather(self.data, self.starts, self.ends, pa.allocate_buffer)
        return Texts.from_buffers(offsets, data)

    def join(self, rows: Ints, separator: bytes, *, newline: bool = False) -> Texts:
        offsets, data = native.join(
            self.data, self.starts, self.ends, rows, separator, newline, pa.allocate_buffer
        )
        return Texts.from_buffers(offsets, data)


class Coded(Slices):
    """Strings given by their numbers in a list, so that looking them up again costs nothing."""

    def __init__(self, names: Slices, codes: Ints, table: "native.Words | None") -> None:
        """``table``, if any, holds the names at the same positions."""
        self.data, self._names, self._codes, self._table = names.data, names, codes, table

    @cached_property
    def starts(self) -> Ints:  # type: ignore[override]
        return self._names.starts.take(self._codes)

    @cached_property
    def ends(self) -> Ints:  # type: ignore[override]
        return self._names.ends.take(self._codes)

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, chosen: NDArray[Any]) -> "Coded":
        return Coded(self._names, self._codes[chosen], self._table)

    def positions_in(self, table: "native.Words") -> Ints:
        if table is self._table:
            return self._codes
        if len(self._names) < len(self):
            return self._names.positions_in(table).take(self._codes)
        return super().positions_in(table)


@dataclass(frozen=True)
class Lists:
    """A list per row: ``items[rows[r]:rows[r + 1]]``. A null row is empty."""

    rows: Ints
    items: Any  # Slices, a NumPy array of numbers, or Lists
    valid: Valid = None
    origin: Slices | None = None  # where in the text each item was found

    @classmethod
    def of(cls, piece: Any) -> "Lists":
        """Lists of strings or of numbers, with no null among them."""
        if isinstance(piece, Lists) and not isinstance(piece.items, Lists):
            return piece
        kind = kind_of(piece)
        if kind is None or kind.depth != 1 or not has_kernels():
            raise RowByRow
        valid = arrow.valid_of(piece)
        if valid is None and pa.types.is_list(piece.type):  # spares importing pyarrow.compute
            offsets = arrow.offsets_of(piece)
            rows, items = offsets - offsets[0], piece.values[offsets[0] : offsets[-1]]
        else:
            lengths = arrow.numbers_in(piece.value_lengths().cast(pa.int64()), np.int64)
            rows = offsets_from(lengths if valid is None else lengths * valid)
            items = piece.flatten()
        items = arrow.decoded(items)
        if items.null_count:
            raise RowByRow
        if kind.item == "string":
            return cls(rows, Texts.of(items).slices(), valid)
        return cls(rows, arrow.numbers_in(items, kind.item), valid)

    def __len__(self) -> int:
        return len(self.rows) - 1

    def lengths(self) -> Ints:
        return np.diff(self.rows)

    def keep(self, mask: NDArray[np.bool_]) -> "Lists":
        """Only the items where ``mask`` is true."""
        chosen = np.flatnonzero(mask)
        items = self.items[chosen]
        origin = items if self.origin is self.items else None
        if origin is None and self.origin is not None:
            origin = self.origin[chosen]
        rows = np.searchsorted(chosen, self.rows).astype(np.int32)
        return replace(self, rows=rows, items=items, origin=origin)

    def to_arrow(self) -> pa.Array:
        if isinstance(self.items, np.ndarray):
            items = arrow.from_numbers(self.items)
        else:
            items = (
                self.items.gather() if isinstance(self.items, Slices) else self.items
            ).to_arrow()
        buffers = [arrow.validity_buffer(self.valid), pa.py_buffer(self.rows)]
        return pa.Array.from_buffers(pa.list_(items.type), len(self), buffers, children=[items])

    def to_values(self) -> list[Any]:
        items = self.items.to_values() if isinstance(self.items, Lists) else self.items.tolist()
        return _with_nulls([items[a:b] for a, b in pairwise(self.rows.tolist())], self.valid)


def _pick(values: Ints, chosen: Any) -> Ints:
    is_indexes = isinstance(chosen, np.ndarray) and chosen.dtype.kind == "i"
    picked: Ints = values.take(chosen) if is_indexes else values[chosen]  # take is the faster
    return picked


def _with_nulls(values: list[Any], valid: Valid) -> list[Any]:
    if valid is not None:
        for row in np.flatnonzero(~valid).tolist():
            values[row] = None
    return values


def kind_of(piece: Any) -> Kind | None:
    if isinstance(piece, Texts | Slices):
        return TEXT
    if isinstance(piece, np.ndarray):
        return Kind(piece.dtype.name, 0)
    if isinstance(piece, Lists):
        inner = kind_of(piece.items)
        return inner and Kind(inner.item, inner.depth + 1)
    return arrow.kind_of(piece.type) if isinstance(piece, pa.Array) else None
