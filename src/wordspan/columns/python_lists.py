"""Python lists of a column's items, in which equal tokens are one object.

Making a ``str`` costs ten times as much as finding a token, and takes 50 bytes or more. Most tokens
of a text are repeats, so each distinct one is made once.
"""

import numpy as np
import pyarrow as pa

from wordspan.columns import conversion
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import Array, Ints, SeenTokens, Strings
from wordspan.core.backend import has_kernels
from wordspan.core.rows import Cell
from wordspan.kernels import native

# Looking a token up is wasted if it is new. A sample of each chunk tells whether most are.
_SAMPLE_SHARE, _LARGEST_SAMPLE, _MOST_NEW = 1 / 8, 2048, 0.85
_FEWEST_ITEMS = 256  # fewer are made sooner than a table is
_MOST_KNOWN_BYTES = 2**25  # then the table starts anew, which bounds its own memory
_LIST_TYPES = pa.list_(pa.string()), pa.list_(pa.int32())


class ListMaker:
    """It remembers objects from chunk to chunk, and belongs to one thread."""

    def __init__(self, expected_rows: int = 0) -> None:
        self._expected_rows = expected_rows
        self._empty_lists: list[list[Cell]] = []
        self._seen: SeenTokens | None = None
        self._strings: list[str] = []  # by position in the table
        self._numbers: list[int] = []  # each at its own position

    def rows_of(self, column: Column) -> list[Cell]:
        if not isinstance(column.values, Lists):
            return column.values.tolist()
        rows, items = column.values
        if len(items) >= _FEWEST_ITEMS and not isinstance(items.values, Lists):
            if isinstance(items.values, Strings):
                lists = self._string_lists(items.values, rows)
            else:
                lists = self._number_lists(items.values, rows)
            if lists is not None:
                return lists
        return self._lists(self.rows_of(items), np.arange(len(items), dtype=np.int32), rows)

    def arrow_rows(self, array: pa.Array) -> list[Cell] | None:
        """The rows of a column of tokens or ids; None if it is of another type, or has a fault."""
        if array.type not in _LIST_TYPES or not has_kernels():
            return None
        column, valid = conversion.from_arrow(array)
        try:
            rows = self.rows_of(column) if column.fallback is None else None
        except UnicodeDecodeError:
            self._seen = None
            return None
        if rows and valid is not None:
            for number in np.flatnonzero(~valid).tolist():
                rows[number] = None
        return rows

    def _lists(self, objects: list[Cell], positions: Ints, rows: Ints) -> list[Cell]:
        # Making lists sets off the garbage collector, which visits every item of the newer ones.
        # So the lists for a whole batch are made at once, and grow old while they are empty.
        if len(self._empty_lists) < (count := len(rows) - 1):
            self._empty_lists += [[] for _ in range(max(count, self._expected_rows))]
        lists = self._empty_lists[len(self._empty_lists) - count :]
        del self._empty_lists[len(self._empty_lists) - count :]
        native.fill_lists(lists, objects, positions, rows)
        return lists

    def _string_lists(self, tokens: Strings, rows: Ints) -> list[Cell] | None:
        if self._seen is None or self._seen.table.size() > _MOST_KNOWN_BYTES:
            self._seen, self._strings = SeenTokens(), []
        seen, known = self._seen, len(self._seen)
        size = min(int(len(tokens) * _SAMPLE_SHARE), _LARGEST_SAMPLE)
        seen.numbers(Strings(tokens.data, tokens.starts[:size], tokens.ends[:size]))
        if len(seen) - known > _MOST_NEW * size:
            return None
        positions = seen.numbers(tokens)
        self._strings += seen.table.strings(len(self._strings))
        return self._lists(self._strings, positions, rows)

    def _number_lists(self, numbers: Array, rows: Ints) -> list[Cell] | None:
        if numbers.dtype.kind not in "iu" or numbers.min() < 0:
            return None
        # Every number up to the largest is made, which pays only if they are not spread thin.
        if (largest := int(numbers.max())) >= len(self._numbers) + len(numbers):
            return None
        self._numbers += range(len(self._numbers), largest + 1)
        return self._lists(self._numbers, np.ascontiguousarray(numbers, np.int32), rows)
