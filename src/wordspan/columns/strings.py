"""Many strings in one buffer of valid UTF-8, and finding spans in them.

Tokens stay spans of the text from step to step, so they are copied once, at the end, or never.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from wordspan.core.forking import cached_property
from wordspan.core.imports import np, pa
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.kernels import native

if TYPE_CHECKING:
    from numpy.typing import NDArray


Array: TypeAlias = "NDArray[Any]"  # of numbers, whose type only the data tells
Ints: TypeAlias = "NDArray[np.int32]"
Bytes: TypeAlias = "NDArray[np.uint8]"
Mask: TypeAlias = "NDArray[np.bool_]"
Buffer: TypeAlias = "bytes | memoryview | Ints"
Span = tuple[int, int]

RowScan = tuple[list[int], list[int], list[int]]
ColumnScan: TypeAlias = "tuple[Buffer, Buffer, Buffer, Buffer]"


class ColumnScanner(Protocol):
    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        """The fields of ``Found``, as buffers of int32."""


class Scanner(ColumnScanner, Protocol):
    """What a tokenizer's fast path offers, be it one kernel or several put together."""

    def tokens(self, text: str) -> list[str]:
        """One text's tokens."""

    def row(self, text: str) -> RowScan:
        """One text's starts and ends in characters, and its labels if the scanner has any."""


class Found(NamedTuple):
    """Spans in bytes. String ``n`` has those from ``rows[n]`` to ``rows[n + 1]``."""

    rows: Ints
    starts: Ints
    ends: Ints
    labels: Ints  # a number for each span; empty if the scanner gives none

    def counts(self) -> Ints:
        return np.diff(self.rows)

    def keep(self, mask: Mask) -> Found:
        chosen = np.flatnonzero(mask)
        labels = self.labels.take(chosen) if len(self.labels) else self.labels
        rows = np.searchsorted(chosen, self.rows).astype(np.int32)
        return Found(rows, self.starts.take(chosen), self.ends.take(chosen), labels)


def having(rows: Ints, mask: Mask) -> Mask:
    """Which rows have an item for which ``mask`` is true."""
    return np.diff(np.searchsorted(np.flatnonzero(mask), rows)) > 0


def row_scan(spans: Sequence[Span]) -> RowScan:
    return [start for start, _ in spans], [end for _, end in spans], []


def as_ints(buffer: Buffer) -> Ints:
    return np.frombuffer(buffer, np.int32)


def offsets_from(lengths: Array) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    if offsets[-1] > MAX_ROW_BYTES:
        raise OverflowError("the items do not fit 32-bit offsets")
    return offsets.astype(np.int32)


def ranges(firsts: Array, rows: Ints) -> Ints:
    """For each row, as many numbers as it has items, counting up from its entry in ``firsts``."""
    return as_ints(native.ranges(np.ascontiguousarray(firsts, np.int32), rows, pa.allocate_buffer))


class Strings:
    """Strings that lie anywhere in one buffer."""

    def __init__(self, data: Bytes, starts: Ints, ends: Ints) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Array) -> Strings:
        return Strings(self.data, self.starts.take(chosen), self.ends.take(chosen))

    def at(self, found: Found) -> Strings:
        """The spans that were found in these strings, as strings."""
        return Strings(self.data, found.starts, found.ends)

    def tolist(self) -> list[str]:
        return native.strings(self.data, self.starts, self.ends)

    def character_counts(self) -> Ints:
        texts = self.packed()
        spans = np.arange(len(texts) + 1, dtype=np.int32), texts.starts, texts.ends
        _, ends = native.positions(texts.data, texts.offsets, *spans, True, pa.allocate_buffer)
        return np.frombuffer(ends, np.int64).astype(np.int32)

    def are_runs_of(self, scanner: native.RunScanner) -> Mask:
        """Which strings have characters, and only those of the scanner's class."""
        verdicts = scanner.covers(self.data, self.starts, self.ends, pa.allocate_buffer)
        return np.frombuffer(verdicts, np.bool_)

    def packed(self) -> Texts:
        """End to end. Strings that already lie so, as sentences do, are not copied."""
        starts, ends = self.starts, self.ends
        if len(self) and all(np.array_equal(starts[1 : n + 1], ends[:-1][:n]) for n in (9, 2**31)):
            return Texts(self.data[starts[0] : ends[-1]], np.append(starts, ends[-1]) - starts[0])
        return Texts.of_buffers(*native.gather(self.data, starts, ends, pa.allocate_buffer))

    def scan(self, scanner: ColumnScanner) -> Found:
        """Cut each string again, as if it were a whole text. The spans index this same buffer."""
        texts = self.packed()
        found = Found(*map(as_ints, scanner.column(texts.data, texts.offsets)))
        if texts is self or not (shifts := self.starts - texts.starts).any():
            return found
        shifts = np.repeat(shifts, found.counts())
        return found._replace(starts=found.starts + shifts, ends=found.ends + shifts)

    def join(self, rows: Ints, separator: str, *, newline: bool = False) -> Texts:
        spans, between = (self.data, self.starts, self.ends), separator.encode()
        return Texts.of_buffers(*native.join(*spans, rows, between, newline, pa.allocate_buffer))

    def followed_by(self, more: Sequence[str]) -> Strings:
        added, size = Texts.pack(more), len(self.data)
        if size + len(added.data) > MAX_ROW_BYTES:
            raise OverflowError("the strings do not fit 32-bit offsets")
        return Strings(
            np.concatenate([self.data, added.data]),
            np.concatenate([self.starts, added.starts + size]),
            np.concatenate([self.ends, added.ends + size]),
        )

    def positions_in(self, table: native.Words) -> Ints:
        """Each string's position in the table, or -1."""
        return as_ints(table.find(self.data, self.starts, self.ends, pa.allocate_buffer))

    def distinct(self) -> tuple[Texts, Ints]:
        """Each distinct string once, and for every string its position among those."""
        positions = (seen := SeenTokens()).numbers(self)
        return Texts.of_table(seen.table), positions


class Texts(Strings):
    """Strings end to end, as scanners and Arrow take them."""

    def __init__(self, data: Bytes, offsets: Ints) -> None:
        super().__init__(data, offsets[:-1], offsets[1:])
        self.offsets = offsets

    @staticmethod
    def of_buffers(offsets: Buffer, data: Buffer) -> Texts:
        return Texts(np.frombuffer(data, np.uint8), as_ints(offsets))

    @staticmethod
    def of_table(table: native.Words) -> Texts:
        data, offsets, _ = table.export()
        return Texts.of_buffers(offsets, data)

    @staticmethod
    def pack(values: Sequence[object]) -> Texts:
        """Raises TypeError for what is not a ``str``, and UnicodeEncodeError for a surrogate."""
        if packed := native.pack(tuple(values), pa.allocate_buffer):
            return Texts.of_buffers(*packed)
        parts = list(map(str.encode, values))  # type: ignore[arg-type]
        offsets = offsets_from(np.fromiter(map(len, parts), np.int64, len(parts)))
        return Texts.of_buffers(offsets, b"".join(parts))

    def packed(self) -> Texts:
        return self


class Coded(Strings):
    """Strings given by their positions in a list of names, so that work is done once a name."""

    def __init__(self, names: Strings, codes: Ints, table: native.Words | None = None) -> None:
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

    def take(self, chosen: Array) -> Coded:
        return Coded(self._names, self._codes.take(chosen), self._table)

    def positions_in(self, table: native.Words) -> Ints:
        if table is self._table:
            return self._codes
        if len(self._names) < len(self):
            return self._names.positions_in(table).take(self._codes)
        return super().positions_in(table)


class PythonScanner(NamedTuple):
    """A function that finds spans in one text, in the place of a kernel."""

    spans: Callable[[str], Sequence[Span]]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        spans = list(map(self.spans, Texts(data, offsets).tolist()))
        rows = offsets_from(np.fromiter(map(len, spans), np.int64, len(spans)))
        flat = chain.from_iterable(chain.from_iterable(spans))
        in_characters = np.fromiter(flat, np.int64, 2 * int(rows[-1])).reshape(-1, 2).T
        edges = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data)).astype(np.int32)
        before_row = np.repeat(np.searchsorted(edges, offsets[:-1]), np.diff(rows))
        starts, ends = (edges.take(places + before_row) for places in in_characters)
        return rows, starts, ends, b""


class SeenTokens:
    """Numbers tokens in the order in which they first come. It is for one thread at a time."""

    def __init__(self) -> None:
        self.table = native.Words()

    def __len__(self) -> int:
        return len(self.table)

    def numbers(self, tokens: Strings) -> Ints:
        return as_ints(self.table.add(tokens.data, tokens.starts, tokens.ends, pa.allocate_buffer))

    def add(self, tokens: Strings) -> tuple[Ints, list[str]]:
        """Each token's number, and the tokens that were not seen before, by their numbers."""
        known = len(self)
        return self.numbers(tokens), self.table.strings(known)
